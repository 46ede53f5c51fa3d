"""The request, options and result of a forecast."""

from typing import ClassVar, Literal

from pydantic import Field

from ogive.operations.options import OperationOptions
from ogive.schemas import limits
from ogive.schemas.fields import Number
from ogive.schemas.requests import Request, XMode
from ogive.schemas.results import NamedEstimates, Output, Result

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

# A regressor is trained at every origin, and then asked one step at a time.
_REGRESSOR_WORKLOAD, _STEPS_PER_WORKLOAD = 10, 100


class ForecastOptions(OperationOptions):
    """How far to forecast, and how."""

    curve_option: ClassVar[str] = "horizon"

    horizon: int = Field(strict=True, ge=1, le=limits.MAX_HORIZON)
    """The steps to forecast, beyond the last reading."""
    method: Literal["auto", "lrf"] = "auto"
    """`lrf` is the linear-regression-feature network; `auto` combines it with other members."""
    regressor: Literal["auto", Regressor] = "auto"
    """What fine-tunes the network. `auto` leaves that to the backtest."""
    period: int | None = Field(None, strict=True, ge=1, le=limits.MAX_POINTS)
    """The steps in a season; 1 for none. By default it is found from the readings."""
    threshold: Number | None = None
    """Adds the metric `x_at_threshold`: where the series crosses this level."""
    effort: Literal["quick", "thorough"] = "quick"
    """`thorough` has the regressor `auto` try all three on a series of 200 steps or more."""
    starts: None = None
    """Does not apply to a forecast."""
    at: None = None
    """Does not apply to a forecast."""

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        return FORECAST_METRICS

    @property
    def curve_points(self) -> int:
        return self.horizon

    @property
    def workload(self) -> float:
        if self.regressor in ("auto", "linear"):
            return 1
        return _REGRESSOR_WORKLOAD + self.horizon / _STEPS_PER_WORKLOAD


class ForecastRequest(Request[ForecastOptions]):
    """Series to continue. Without any x, the readings are at 0, 1, 2 and so on."""

    x_mode: ClassVar[XMode] = "optional"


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


class ForecastResult(Result):
    """The forecast of one series. With `status` "error", all of these are null."""

    forecast: Forecast | None = None
    metrics: NamedEstimates | None = None
    backtest: BacktestError | None = None
    members: list[Member] | None = None
    lrf: NetworkChoice | None = None
    """Null for a constant series."""
    period: int | None = None
    """The steps in the season that was used; 1 for none."""
    step: float | None = None
    """The spacing of x."""
