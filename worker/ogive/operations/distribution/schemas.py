"""The request, options and result of estimating a distribution from a sample."""

from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from ogive.operations.options import OperationOptions
from ogive.schemas import limits
from ogive.schemas.fields import Deviations, Number, Readings
from ogive.schemas.requests import Request, Series, XMode
from ogive.schemas.results import Estimate, Fit, Output, Result

# Those whose quantiles a result gives, each under its own spelling.
PROBABILITIES = (0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975)


class DistributionOptions(OperationOptions):
    """Which sum of S-curves is fitted to the cumulative distribution, and over what range."""

    components: int | None = Field(None, strict=True, ge=1, le=limits.MAX_COMPONENTS)
    """The number of S-curves. By default it is chosen by likelihood."""
    centers: Literal["free", "mode"] = "free"
    """`mode` is the paper's rule, which fixes them at the most frequent values."""
    anchored: bool = Field(False, strict=True)
    """With `mode` and one component: the paper's two-parameter curve, through its centre."""
    support: tuple[Number | None, Number | None] | None = None
    """The least and greatest possible values. A null end lies a little beyond the sample, but
    not below 0 if no value does."""
    raw: bool = Field(False, strict=True)
    """Return the paper's plain fit to the ECDF, which need not be a valid distribution."""

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        return "max_slope", "x_at_max_slope"

    @property
    def workload(self) -> float:
        return max(self.components or 0, 5) ** 2

    @property
    def result_bytes(self) -> int:
        return super().result_bytes + 55_000  # the density's grid, and a dozen S-curves

    @property
    def stored_fit_bytes(self) -> int:
        return 6_500

    @model_validator(mode="after")
    def _check_support(self) -> Self:
        lower, upper = self.support or (None, None)
        if lower is not None and upper is not None and lower >= upper:
            raise ValueError("support must be [lower, upper], with lower below upper")
        if self.raw and self.support is not None:
            raise ValueError("a raw fit spans the sample's own range; leave out support or raw")
        return self

    @model_validator(mode="after")
    def _check_anchored(self) -> Self:
        if self.anchored and (self.centers, self.components) != ("mode", 1):
            raise ValueError('anchored applies only with "centers": "mode" and "components": 1')
        return self


class Sample(Series):
    """One sample."""

    y: Readings
    """The values, in any order; null is a missing one."""
    x: SkipJsonSchema[Readings | None] = None
    sigma: SkipJsonSchema[Deviations | None] = None


class DistributionRequest(Request[DistributionOptions]):
    """Samples whose distributions are wanted."""

    x_mode: ClassVar[XMode] = "absent"

    x: SkipJsonSchema[Readings | None] = None
    series: list[Sample] = Field(  # type: ignore[assignment]  # narrowed only to document it
        min_length=1, max_length=limits.MAX_SERIES, fail_fast=True
    )
    options: DistributionOptions = Field(default_factory=DistributionOptions)

    @model_validator(mode="after")
    def _check_lengths(self, info: ValidationInfo) -> Self:
        remedy = "is not used for a distribution; send each sample as y alone"
        if self.x is not None:
            raise ValueError(f"x {remedy}")
        for position, sample in self._numbered(info):
            for name, values in (("x", sample.x), ("sigma", sample.sigma)):
                if values is not None:
                    raise ValueError(f"series[{position}].{name} {remedy}")
        return self


class Mode(Output):
    """A peak of the density."""

    x: float
    density: float


class NormalizedPeak(Output):
    """The paper's m̄: the peak density over the sum of the densities at a histogram's edges."""

    value: float | None
    """It halves when the bins double, so compare it only between equal numbers of bins."""
    edges: list[float]
    counts: list[int]
    """The number of values in each bin."""


class Distribution(Output):
    """An estimated distribution. `x` spans the support, more closely where the density bends."""

    x: list[float]
    density: list[float]
    cdf: list[float]
    support: tuple[float, float]
    quantiles: dict[str, Estimate]
    """By probability, from "0.025" to "0.975". The intervals come from order statistics."""
    modes: list[Mode]
    """From left to right."""
    peak_density: float
    normalized_peak: NormalizedPeak
    negative_mass: float
    """How far the fitted sum falls in all. That is removed, unless the fit is `raw`."""
    ecdf_distance: float
    """The largest distance of `cdf` from the middle of a step of the ECDF (its top, if `raw`)."""


class DistributionResult(Result):
    """The distribution of one sample. With `status` "error", all of these are null."""

    components: int | None = None
    fit: Fit | None = None
    """The sum of S-curves. Its `curve` holds the CDF as `y` and the density as `slope`."""
    distribution: Distribution | None = None
