"""The ways in which a user reaches an analysis, each with its floor."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from pydantic_core import from_json, to_json

from benchmarks.client import Server, form_request, json_request
from benchmarks.survey import floors
from benchmarks.survey.analyses import Analysis
from benchmarks.survey.datasets import Dataset
from ogive.schemas import limits
from tests import servers

SOME_SERIES_HAVE_ERRORS = 3  # an exit status


@dataclass
class Case:
    """An analysis of a dataset, and where it can be run."""

    analysis: Analysis
    dataset: Dataset
    server: Server | None
    folder: Path

    @cached_property
    def submit(self):
        request = json_request(self.dataset.request(self.analysis.options))
        return partial(self.server.run, self.analysis.operation, *request)

    @cached_property
    def job(self):
        return self.submit()[0]


def run_command(*words, **variables):
    environment = servers.environment(**variables)
    done = subprocess.run(words, capture_output=True, text=True, env=environment, check=False)
    if done.returncode not in (0, SOME_SERIES_HAVE_ERRORS):
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])


# Each of these returns the call to time, and a function from its output to the floor's calls.


def _library(case):
    x, y = case.dataset.arrays
    return partial(case.analysis.run, x, y), lambda results: [y.copy]


def _writing_pages(answer):
    _, pages = answer
    return partial(to_json, [from_json(page) for page in pages])


def _json(case):
    def submit():
        case.job, _ = answer = case.submit()  # the exports need not run it again
        return answer

    _, body, _ = case.submit.args
    return submit, lambda answer: [partial(from_json, body), _writing_pages(answer)]


def _upload(case):
    fields = case.dataset.fields | {"options": json.dumps(case.analysis.options)}
    request = form_request(case.dataset.file(), fields)
    upload = partial(case.server.run, f"{case.analysis.operation}/file", *request)
    return upload, lambda answer: [floors.reader_of(case.dataset), _writing_pages(answer)]


def _command(case):
    name, data = case.dataset.file()
    file, output = case.folder / name, case.folder / "results.csv"
    file.write_bytes(data)
    words = [*servers.OGIVE, case.analysis.operation, file, "-o", output]
    for field, value in (
        case.dataset.fields | {"options": json.dumps(case.analysis.options)}
    ).items():
        words += f"--{field.replace('_', '-')}", value

    def floor(_):
        python = partial(run_command, sys.executable, "-c", "")
        return [python, floors.reader_of(case.dataset), floors.csv_like(output.read_bytes())]

    return partial(run_command, *words), floor


def _export(format, case):
    like = floors.csv_like if format == "csv" else floors.xlsx_like
    download = partial(case.server.send, "GET", f"{case.job}/results.{format}")
    return download, lambda data: [like(data)]


def _plot(format, case):
    download = partial(case.server.send, "GET", f"{case.job}/plot.{format}")
    return download, lambda data: [floors.picture_like(data, format, case.dataset.arrays[1])]


@dataclass(frozen=True)
class Interface:
    name: str
    prepare: Callable
    # Roughly what it and its floor add, at once, for each series and for each reading. These only
    # decide which cells there is time for.
    seconds: tuple[float, float, float]
    most_readings: float = limits.MAX_VALUES
    analyses: bool = True  # its time includes the analysis, and not only a finished job's report
    served: bool = True
    clock: Callable[[], float] = time.perf_counter


_FILE = limits.MAX_FILE_CELLS
INTERFACES = (
    Interface("library", _library, (0, 0, 0), math.inf, served=False, clock=time.process_time),
    Interface("json", _json, (0.01, 1e-4, 3e-7)),
    Interface("upload", _upload, (0.01, 1e-4, 6e-7), _FILE),
    Interface("command", _command, (1.5, 2e-4, 6e-7), _FILE, served=False),
    Interface("csv", partial(_export, "csv"), (0.01, 2e-4, 3e-7), analyses=False),
    Interface("xlsx", partial(_export, "xlsx"), (0.02, 7e-4, 3e-7), analyses=False),
    Interface("png", partial(_plot, "png"), (0.2, 5e-4, 1e-6), analyses=False),
    Interface("svg", partial(_plot, "svg"), (0.1, 5e-4, 1e-6), analyses=False),
)
