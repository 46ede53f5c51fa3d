"""The request, options and result of categorization."""

from typing import Annotated, Literal

from pydantic import Field

from ogive.operations.options import OperationOptions
from ogive.schemas.fields import Input, Number
from ogive.schemas.requests import AssayOptions, Request
from ogive.schemas.results import AssayResult, Fit, Output

Category = Literal["no_signal", "sigmoidal", "double_sigmoidal", "ambiguous"]
Ratio = Annotated[Number, Field(ge=0, le=1)]

CATEGORIZE_METRICS = (
    *("baseline", "maximum", "midpoint", "midpoint_level", "slope", "lag", "rise_time"),
    *("reach_maximum", "final_level", "x_at_maximum", "decline_start", "decline_midpoint"),
    *("decline_midpoint_level", "decline_slope", "decline_time", "decline_end"),
)


class Thresholds(Input):
    """sicegar's thresholds. One that is given applies as sicegar defines it, under either rules."""

    minimum_for_intensity_maximum: Number | None = None
    """No signal unless the highest reading exceeds this."""
    intensity_range: Number | None = None
    """No signal unless the range of the readings exceeds this."""
    aic: Number | None = None
    """A model's AIC, on readings scaled to [0, 1], must be below this."""
    t0_max_int: Number | None = None
    """A model, put on a floor of 0, must be below this at x = 0."""
    sm_tmax_intensity_ratio: Ratio | None = None
    """A sigmoid must have made more than this fraction of its rise by the last reading."""
    dsm_tmax_intensity_ratio: Ratio | None = None
    """A double sigmoid must be below this fraction of its rise at the last reading."""
    bonus_sigmoidal_aic: Number | None = None
    """Added to the sigmoid's AIC when both models pass; a negative value favours the sigmoid."""


class CategorizeOptions(AssayOptions, OperationOptions):
    """Which rules decide, and how much of their working to return."""

    rules: Literal["adaptive", "sicegar"] = "adaptive"
    """`adaptive` depends on neither units nor time origin; `sicegar` decides as that package."""
    thresholds: Thresholds = Field(default_factory=Thresholds)
    detail: bool = Field(False, strict=True)
    """Also return every test and both fits."""

    @property
    def forbids_assays(self) -> str | None:
        return "sicegar's rules judge each curve alone." if self.rules == "sicegar" else None

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        return CATEGORIZE_METRICS

    @property
    def result_bytes(self) -> int:
        return super().result_bytes * (3 if self.detail else 1)  # with both candidates


class CategorizeRequest(Request[CategorizeOptions]):
    """Time courses to categorize."""

    options: CategorizeOptions = Field(default_factory=CategorizeOptions)


class TestOutcome(Output):
    """One test of the decision."""

    name: str
    passed: bool
    value: float | None
    threshold: float | None


class Candidates(Output):
    """Both fits, whichever was chosen. One that could not be made is null."""

    sigmoidal: Fit | None
    double_sigmoidal: Fit | None


class CategorizeResult(AssayResult):
    """The category of one series. With `status` "error", all of these are null."""

    category: Category | None = None
    reason: str | None = None
    fit: Fit | None = None
    """The chosen model; null for `no_signal` and `ambiguous`."""
    tests: list[TestOutcome] | None = None
    """Given the option `detail`."""
    candidates: Candidates | None = None
    """Given the option `detail`."""
