"""What the pipeline, the routes and the workers know of an operation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ogive.assays import ASSAYS
from ogive.assays.assay import Assay
from ogive.assays.general import GENERAL
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.collector import collector_paused
from ogive.operations.cleaning import clean
from ogive.operations.examination import examine
from ogive.operations.options import OperationOptions
from ogive.operations.results import Results
from ogive.schemas.requests import AssayOptions, Order, Request, XMode
from ogive.schemas.results import AssayResult, Result

ASSAY_WORKLOAD = 5  # in starts


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    request: type[Request[Any]]
    options: type[OperationOptions]
    result: type[Result]
    function: str  # "module:name" of a function of wells, options and an assay, for `Results`
    tally: str  # the field of a result whose values a job's summary counts
    seconds_per_point: float  # for one start, on one core; only sizes chunks and deadlines
    warm_up_options: tuple[dict[str, Any], ...] = ({},)  # between them, they use every kernel
    # What it needs to know of whole plates, as facts of each well. Given this, it takes references.
    survey: Callable[[Experiment, Wells, Assay, Any], dict[str, Floats]] | None = None

    @property
    def x_mode(self) -> XMode:
        return self.request.x_mode

    @cached_property
    def order(self) -> type[Order[Any]]:
        """The fields of its request other than the series."""
        return Order[self.options]  # type: ignore[name-defined]

    @cached_property
    def _function(self) -> Callable[[Wells, OperationOptions, Assay], Results]:
        function: Callable[[Wells, OperationOptions, Assay], Results] = resolve_name(self.function)
        return function

    @property
    def examines(self) -> bool:
        """Whether its results hold the assay's answers."""
        return issubclass(self.result, AssayResult)

    def run(self, wells: Wells, options: OperationOptions, assay: Assay = GENERAL) -> Results:
        """Each well's result is independent of the other wells of the chunk."""
        if assay.has_curves or not isinstance(options, AssayOptions):
            return self._function(wells, options, assay)
        results = Results(wells)
        series, readings = clean(wells, results.notices, least_distinct_x=1)
        if series.size:
            examine(results, series, readings, assay, options)
        return results

    def cost(self, lengths: Integers, options: OperationOptions, assay: Assay = GENERAL) -> Floats:
        """Roughly the seconds that wells with so many readings take."""
        starts = max(options.start_count(quick=None) or 0, 5) * options.workload
        if self.examines and assay is not GENERAL:
            starts += ASSAY_WORKLOAD
        # Building a result costs about as much as 50 points, and each curve point as one.
        points = (lengths + 50) * starts + options.curve_points
        return points * self.seconds_per_point * options.share_of_work(assay)

    @collector_paused()  # it would take a tenth of the compiler's time
    def warm_up(self) -> None:
        """Compile this operation's kernels, or load them from the cache."""
        x = np.linspace(0, 1, 20)
        wells = Wells.from_rows(np.array([[x, x], [np.tanh(10 * x - 5), x], np.ones((2, x.size))]))
        for options in self.warm_up_options:
            self.run(wells, self.options(**options))
        for assay in ASSAYS.values() if self.examines else ():
            self.run(wells, self.options(), assay)
