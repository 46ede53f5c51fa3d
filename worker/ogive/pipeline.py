"""The three stages that every analysis passes, in the library, the command line and the worker.

`prepare` sees whole plates, and needs NumPy alone. `analyse` sees a chunk of wells, and gives the
same results however they are cut. `conclude` sees what was measured of all the wells.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ogive.assays import ASSAYS, choose
from ogive.assays.assay import Assay
from ogive.assays.general import GENERAL
from ogive.conclusions.measures import Measures
from ogive.experiment.blanks import subtract_blanks
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.collector import collector_paused
from ogive.operations import Operation
from ogive.operations.options import OperationOptions
from ogive.operations.results import Results
from ogive.schemas.jobs import AssayChoice
from ogive.schemas.plates import Blank, PlateSummary
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice


class Plan(NamedTuple):
    """What is done to every chunk."""

    operation: Operation
    options: OperationOptions
    assay: Assay


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    choice: AssayChoice
    wells: Wells  # less their blanks, and with the facts of their plates
    blanks: list[Blank]
    warnings: list[Notice]

    @property
    def has_conclusions(self) -> bool:
        return self.wells.contents is not None or self.plan.options.is_joint


def prepare(experiment: Experiment, operation: Operation, options: OperationOptions) -> Prepared:
    choice = choose(options.assay, experiment)
    if options.assay == "auto" and (reason := options.forbids_assays):
        choice = AssayChoice(name=GENERAL.name, reason=reason)
    plan = Plan(operation, options, ASSAYS[choice.name])
    wells, blanks, warnings = subtract_blanks(experiment, operation.x_mode)
    if isinstance(options, AssayOptions) and experiment.plates:
        facts, found = _survey(experiment, wells, plan.assay, options)
        wells, warnings = replace(wells, plate_facts=facts), warnings + found
    if operation.survey and (facts := operation.survey(experiment, wells, plan.assay, options)):
        wells = replace(wells, plate_facts=facts)
    if isinstance(options, AssayOptions):
        warnings += _unanswerable(options, plan, has_map=wells.contents is not None)
    return Prepared(plan, choice, wells, blanks, [*experiment.warnings, *warnings])


def _unanswerable(options: AssayOptions, plan: Plan, *, has_map: bool) -> list[Notice]:
    needs = {
        "control": has_map or plan.options.is_joint,
        "dose_formula": has_map,
        "reference_targets": has_map and plan.assay.standard_metric == "cq",
    }
    unused = [name for name, is_met in needs.items() if getattr(options, name) and not is_met]
    if not unused:
        return []
    message = (
        f"Nothing was made of {' and '.join(unused)}. These options need a plate map, and "
        "reference_targets the assay qpcr."
    )
    return [Notice(code="option_not_used", message=message)]


def analyse(wells: Wells, plan: Plan) -> Results:
    return plan.operation.run(wells, plan.options, plan.assay)


def measures_of(results: Results, plan: Plan) -> Measures:
    """What `conclude` needs of a chunk."""
    operation, options, _ = plan
    metrics = [*(columns.metrics for columns in results.fits), *results.metrics]
    outcomes = results.outcomes(operation.tally)
    return Measures.of(results.wells, operation.x_mode, outcomes, options.metric_names, metrics)


@collector_paused()
def conclude(chunks: Sequence[Measures], blanks: list[Blank], plan: Plan) -> PlateSummary:
    from ogive.conclusions.summary import summary_of

    return summary_of(Measures.join(chunks), blanks, plan.assay, plan.options)


def _survey(
    experiment: Experiment, wells: Wells, assay: Assay, options: AssayOptions
) -> tuple[dict[str, Floats], list[Notice]]:
    facts: dict[str, Floats] = defaultdict(lambda: np.full(len(wells), np.nan))
    facts["subtracted"] = wells.subtracted()
    facts["timed"][:] = experiment.axis not in (None, "dose")
    warnings: dict[str, Notice] = {}
    for plate in experiment.plates if assay.survey else ():
        assert assay.survey
        with np.errstate(all="ignore"):
            survey = assay.survey(wells.select(plate.wells), options)
        warnings |= {warning.code: warning for warning in survey.warnings}
        for name, value in survey.facts.items():
            facts[name][plate.wells] = value
    return dict(facts), list(warnings.values())


@dataclass(frozen=True)
class Span:
    """Wells `start` to `stop`, and the seconds that they should take."""

    start: int
    stop: int
    seconds: float


def split(costs: Floats, seconds: float, first: int = 0) -> list[Span]:
    """Spans of nearly equal cost, about `seconds` each at most. Wells count from `first`."""
    spent = np.concatenate(([0.0], np.cumsum(costs)))
    count = max(1, int(np.ceil(spent[-1] / seconds)))
    cuts = np.searchsorted(spent, spent[-1] * np.arange(1, count) / count)
    edges = sorted({0, *cuts.tolist(), len(costs)})
    return [Span(first + a, first + b, float(spent[b] - spent[a])) for a, b in pairwise(edges)]
