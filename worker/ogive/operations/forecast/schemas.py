"""The request, options and result of a forecast."""

from typing import ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from ogive.assays.assay import Assay
from ogive.assays.growth import GROWTH
from ogive.operations.options import OperationOptions
from ogive.schemas import limits
from ogive.schemas.fields import Number
from ogive.schemas.requests import Reference, Request, XMode
from ogive.schemas.results import NamedEstimates, Output, Result, absent

Transform = Literal[
    "none",
    "difference",
    "drift",
    "log",
    "reciprocal",
    "log_difference",
    "reciprocal_difference",
    "trend",
]
Regressor = Literal["linear", "fitnet", "lsboost", "xgboost"]
MemberName = Literal["lrf", "theta", "damped_trend", "drift", "level", "growth"]

FORECAST_METRICS = ("maximum", "final_level", "x_at_threshold")
LEAST_READINGS = 5
LEAST_CHANCE = 0.2  # a culture's less likely crossing gets only its earliest time
# Without a horizon, a threshold is sought so many times the readings ahead, up to so many steps.
SOUGHT_HISTORIES, SOUGHT_STEPS = 10, 1_000

# A regressor is trained at every origin, and then asked one step at a time.
_REGRESSOR_WORKLOAD, _STEPS_PER_WORKLOAD = 10, 100
_CULTURE_SHARE = 0.1  # of the time that a general series takes


class ForecastOptions(OperationOptions):
    """How far to forecast, and how."""

    curve_option: ClassVar[str] = "horizon"

    threshold: Number | None = None
    """Adds the metric `x_at_threshold`: where the series crosses this level."""
    horizon: int | None = Field(
        None, strict=True, ge=1, le=limits.MAX_HORIZON, validate_default=True
    )
    """The steps to forecast, beyond the last reading. With a threshold, it may be left out."""
    method: Literal["auto", "lrf"] = "auto"
    """`lrf` is the linear-regression-feature network; `auto` combines it with other members."""
    regressor: Literal["auto", Regressor] = "auto"
    """What fine-tunes the network. `auto` leaves that to the backtest."""
    period: int | None = Field(None, strict=True, ge=1, le=limits.MAX_POINTS)
    """The steps in a season; 1 for none. By default it is found from the readings."""
    effort: Literal["quick", "thorough"] = "quick"
    """`thorough` has the regressor `auto` try all three on a series of 200 steps or more."""
    starts: None = None
    """Does not apply to a forecast."""
    at: None = None
    """Does not apply to a forecast."""

    @field_validator("horizon")
    @classmethod
    def _check_horizon(cls, horizon: int | None, info: ValidationInfo) -> int | None:
        # A threshold that was refused is not in the data, and has its own error.
        if horizon is None and info.data.get("threshold", 0) is None:
            raise ValueError("is required, unless a threshold is given")
        return horizon

    def steps(self, readings: int) -> int:
        return self.horizon or min(SOUGHT_HISTORIES * readings, SOUGHT_STEPS)

    @property
    def allows_cultures(self) -> bool:
        """Whether nothing was asked for that only a general series has."""
        return self.method == self.regressor == "auto" and self.period in (None, 1)

    def share_of_work(self, assay: Assay) -> float:
        return _CULTURE_SHARE if assay is GROWTH and self.allows_cultures else 1

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        return FORECAST_METRICS

    @property
    def curve_points(self) -> int:
        return self.horizon or SOUGHT_STEPS

    @property
    def workload(self) -> float:
        if self.regressor in ("auto", "linear"):
            return 1
        return _REGRESSOR_WORKLOAD + self.curve_points / _STEPS_PER_WORKLOAD


class ForecastRequest(Request[ForecastOptions]):
    """Series to continue. Without any x, the readings are at 0, 1, 2 and so on."""

    x_mode: ClassVar[XMode] = "optional"

    references: list[Reference] = Field([], max_length=limits.MAX_REFERENCES, fail_fast=True)
    """Finished growth curves of the same kind, from an earlier run."""


class Forecast(Output):
    """The forecast, and the band in which each reading to come should fall."""

    x: list[float]
    y: list[float]
    low: list[float]
    high: list[float]


class BacktestError(Output):
    """How the same members, with the same weights, forecast the last readings."""

    horizon: int
    origins: int
    """The number of earlier ends from which they forecast."""
    mae: float
    rmse: float
    naive_mae: float
    """Of repeating the last reading."""


class Member(Output):
    """One forecaster of the combination."""

    name: MemberName
    weight: float
    rmse: float | None
    """In the backtest."""


class NetworkChoice(Output):
    """The network's best candidate."""

    transform: Transform
    order: int
    """The number of stacked features, m. They reach 2m steps back."""
    regressor: Regressor
    block: int
    """The number of steps that were averaged into one."""


class Crossing(Output):
    """How sure the crossing of the threshold is, and when by the clock."""

    probability: float
    """That it is crossed within the horizon. It is 1 if that has happened."""
    time: str | None = None
    """`x_at_threshold` in ISO 8601, if the file has dates or times of day."""
    earliest: str | None = None
    latest: str | None = None


class ForecastResult(Result):
    """The forecast of one series. With `status` "error", all of these are null."""

    forecast: Forecast | None = None
    metrics: NamedEstimates | None = None
    crossing: Crossing | None = absent()
    """Given a threshold."""
    backtest: BacktestError | None = None
    """Null for a constant series, and where gaps leave nothing to test."""
    members: list[Member] | None = None
    lrf: NetworkChoice | None = None
    """Null for a culture, and for a constant series."""
    period: int | None = None
    """The steps in the season that was used; 1 for none."""
    step: float | None = None
    """The spacing of x."""
