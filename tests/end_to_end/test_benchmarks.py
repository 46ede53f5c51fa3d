"""A thin slice of `python -m benchmarks`, so that the command keeps up with the product."""

import re
import sys

import numpy as np
import pytest

from benchmarks.survey import conclusions, real
from benchmarks.survey.analyses import ANALYSES
from benchmarks.survey.growth import tenfold
from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.operations import OPERATIONS
from tests import servers
from tests.marks import needs_reference_files

TIME = r"[\d,.]+ (µs|ms|s)"


def tables_of(text):
    """Each as a list of rows, and each row by its columns' names."""
    blocks = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)
    tables = ([line[2:-2].split(" | ") for line in block.splitlines()] for block in blocks)
    return [[dict(zip(names, row, strict=True)) for row in rows] for names, _, *rows in tables]


def test_a_slice_is_timed_through_every_interface(tmp_path):
    flags = "--section synthetic real growth --model logistic --budget 0 --seed 7"
    sizes = "--series 1 100000 --points 200 5000"
    command = sys.executable, "-m", "benchmarks", *flags.split(), *sizes.split()
    with servers.running(*command, OGIVE_REFERENCE_DIR=tmp_path) as program:
        assert program.process.wait(servers.START_SECONDS) == 0
        output = program.output
    (one, longer, _, largest), worst_peers, worst_floors, (growth,) = tables_of(output)

    assert "--seed 7" in output
    assert "The real files are left out" in output
    assert (one["Input"], one["Notes"]) == ("1 x 200", "RSS no worse in 1 of 1")
    assert re.fullmatch(TIME, one["Peer"])
    for name in ("library", "json", "upload", "command"):
        assert re.fullmatch(rf"{TIME}, [\d,.]+x \({TIME}\)", one[name]), name
    for name in ("csv", "xlsx", "png", "svg"):
        assert re.fullmatch(rf"{TIME} \({TIME}\)", one[name]), name
    assert (longer["library"], longer["json"]) == ("skipped", "skipped")
    assert (largest["library"], largest["json"]) == ("skipped", "over the limit")
    assert [row["Input"] for row in worst_peers] == ["1 x 200"]
    assert len(worst_floors) == 7
    assert (growth["Analysis"], growth["Points"]) == ("fit logistic", "500 to 5,000, in 6 series")


def test_every_operation_and_model_is_among_the_analyses():
    assert {each.operation for each in ANALYSES} == OPERATIONS.keys()
    assert {each.model for each in ANALYSES if each.operation == "fit"} == {"auto", *CATALOGUE}
    with_curves = {name for name, assay in ASSAYS.items() if assay.has_curves}
    assert {each.assay or "general" for each in ANALYSES} == with_curves


@pytest.mark.parametrize("name", conclusions.CASES)
def test_each_plate_that_is_timed_comes_to_its_conclusion(name):
    field, make = conclusions.CASES[name]
    assert getattr(conclusions.stages(*make(1, np.random.default_rng(0)))["conclude"](), field)


@needs_reference_files
def test_every_analysis_has_real_files():
    for analysis in ANALYSES:
        assert sum(dataset.series for dataset in real.datasets(analysis)) > 0, analysis.name


@pytest.mark.parametrize(("factor", "is_flagged"), [(10, False), (100, True)])
def test_memory_that_outgrows_the_input_is_flagged(factor, is_flagged):
    _, memory = tenfold(lambda: bytearray(10**5), lambda: bytearray(factor * 10**5))
    assert ("superlinear" in memory) == is_flagged
