"""What the pipeline asks of an assay, and what it is told."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, NamedTuple

from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Dimension
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice

if TYPE_CHECKING:  # fitting needs numba and SciPy
    from ogive.models.regression import Candidate

Facts = Mapping[str, Floats]
"""By name, a number for each curve: NaN for one that is judged alone."""


class Survey(NamedTuple):
    facts: Mapping[str, Floats | float]  # one number for the plate, or one for each of its wells
    warnings: Sequence[Notice] = ()


class Call(NamedTuple):
    """What an assay makes of one well."""

    name: str | None
    signal: bool | None  # None leaves that to the operation
    model: str = "auto"  # what is fitted, unless the user names one
    cause: str = ""  # why there is no signal, to end a sentence
    sigmoidal: str = ""  # a reason for which the well is never `ambiguous`


UNDECIDED = Call(None, signal=None)


class Phases(NamedTuple):
    curves: Integers  # the curve of each, rising
    names: Sequence[str]
    table: Floats  # [phase, name, field]


@dataclass(frozen=True)
class Findings:
    """Of each curve, in the user's units."""

    table: Floats  # [curve, metric, field]; the fields are value, stderr, low and high
    calls: Sequence[Call]
    spikes: Flags | None = None  # the readings that were left out
    phases: Phases | None = None
    warnings: Sequence[tuple[int, Notice]] = ()
    # What it fitted to the other readings, just as `fit` would with these options.
    fits: Sequence["Candidate"] = ()


Measure = Callable[[Curves, Facts, AssayOptions], Findings | None]


@dataclass(frozen=True)
class Assay:
    name: str
    description: str
    # For `auto`: why an experiment is of this kind, or None if it is not.
    recognise: Callable[[Experiment], str | None]
    # The metrics that a summary shows, of those that the results have.
    headline: tuple[str, ...]
    # Its own answers, and how it finds them from clean readings.
    metrics: Mapping[str, Dimension]
    measure: Measure
    # What it needs to know of one plate, whose blanks have been subtracted. It runs in the API, so
    # on NumPy alone.
    survey: Callable[[Wells, AssayOptions], Survey] | None = None
    logarithmic: Literal["x", "y"] | None = None  # the axis that its pictures draw so
    has_curves: bool = True  # if not, nothing is fitted to a well
    fits_one_model: bool = False  # in place of `auto`'s choice among several
    dose_metric: str | None = None  # in place of the default of that option
    standard_metric: str | None = None  # what a standard curve is of
    units: Mapping[str, str] = field(default_factory=dict)  # of x and y, where a file gives none


def deferred(name: str) -> Measure:
    """The function "module:name", which needs SciPy and so is imported only when it is called."""

    def measure(curves: Curves, facts: Facts, options: AssayOptions) -> Findings | None:
        function: Measure = resolve_name(name)
        return function(curves, facts, options)

    return measure
