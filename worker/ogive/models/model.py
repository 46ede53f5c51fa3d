"""The one protocol of standard curves, sums of S-curves and formulas.

A `Family` is what a user names. It fits itself to curves, and each fit has one of its members, a
`Model`, which is a function of so many parameters. A standard curve is a family of one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ogive.models.metrics import LEVELS
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import POSITIVE_DIMENSIONS, Dimension, Scale
from ogive.numerics.solver.interface import Bounds, Evaluate
from ogive.schemas.models import ModelOptions

if TYPE_CHECKING:  # fitting needs numba and SciPy; describing or drawing a model does not
    from ogive.models.regression import Candidate

Ranges = Mapping[str, tuple[float, float]]

# The metrics that each kind of model reports.
_RISE = ("midpoint", "slope", "max_slope", "x_at_max_slope", "lag")
TIME_COURSE = (*LEVELS, *_RISE, "auc", "growth_rate", "doubling_time", "cq")
DOSE_RESPONSE = (*LEVELS, "ec50", "cq")
ANY_SHAPE = (*TIME_COURSE, "x_at_maximum", "nonlinearity")


def potencies(percents: Collection[int]) -> list[str]:
    """The metrics that the option `ecp` adds to a monotone model of doses."""
    return ["ic50"] * bool(percents) + [f"ec{each}" for each in sorted({*percents} - {50})]


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """What the catalogue says of a model, and how it is fitted."""

    name: str
    parameters: dict[str, Dimension]  # in the order of `evaluate`; empty if the members differ
    _: KW_ONLY
    description: str = ""
    formula: str = ""
    metrics: tuple[str, ...] = TIME_COURSE
    doses: bool = False  # x is a dose, and the model is one of its logarithm
    ranked: bool = False  # it is a candidate for `auto`
    flexible: bool = False  # it can follow any curve, and the wander of a real well too
    workload: float = 1  # a fit's time beside a logistic's, for sizing chunks

    @abstractmethod
    def fit(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        """One candidate for each member that was used. A curve in none could not be fitted."""

    def summarise(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        """As `fit`, without the last digits: for `auto`, where an assay has given the answers."""
        return self.fit(curves, scale, options)

    @abstractmethod
    def member(self, variant: str) -> "Model":
        """The model that a stored fit names."""


class Frame(NamedTuple):
    """As [curve, parameter]: the user's parameter is origin + size · the fitted one."""

    origin: Floats
    size: Floats
    reach: Floats  # the change in the fitted one that moves the curve by about its range


@dataclass(frozen=True, eq=False)
class Model(Family):
    """A model of scaled curves: x and y both run from about 0 to 1."""

    evaluate: Evaluate
    # For a curve that rises, as [curve, start, parameter], the most promising start first.
    guess: Callable[[Curves], Floats] | None = None
    # From [column, parameter], it fills in those rows of [metric, column] that are `closed_forms`.
    measure: Callable[[Floats, Floats], None] | None = None
    closed_forms: tuple[str, ...] = ()
    # Each parameter's usual range, where random starts are drawn, and its outer limits.
    usual: Ranges = field(default_factory=dict)
    limits: Ranges = field(default_factory=dict)
    monotone: bool = False  # it makes one rise or one fall
    growth_parameter: str | None = None  # the one that is the specific rate of a sparse culture

    variant: str = ""  # tells it from the other members of its family
    components: int | None = None  # of a sum
    redundant: bool = False  # its parameters make up for one another, so a vague one says nothing
    # Further parameters that follow from the fitted ones, and how, from [curve, parameter].
    derived: dict[str, Dimension] = field(default_factory=dict)
    derive: Callable[[Floats], dict[str, Floats]] | None = None
    # For parameters of unknown dimension: how they were scaled, from [curve, constant].
    frame: Callable[[Floats], Frame] | None = None

    def fit(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        from ogive.models.least_squares import fit_standard

        return fit_standard(self, curves, scale, options)

    def summarise(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        from ogive.models.least_squares import fit_standard
        from ogive.numerics.solver.multistart import FINE_GAIN

        return fit_standard(self, curves, scale, options, FINE_GAIN)

    def member(self, variant: str) -> "Model":
        return self

    @cached_property
    def logarithmic(self) -> Flags:
        """Which parameters are positive, and so are varied by factors."""
        return np.array([each in POSITIVE_DIMENSIONS for each in self.parameters.values()])

    def bounds(self, count: int, ranges: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Bounds:
        """For `count` curves. Each end of a range is one number, or one for each curve."""
        lower, upper = np.empty((2, count, len(self.parameters)))
        for column, name in enumerate(self.parameters):
            lower[:, column], upper[:, column] = ranges[name]
        return Bounds(lower, upper, self.logarithmic)
