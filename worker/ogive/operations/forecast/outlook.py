"""The forecast of one series, in the user's units but with time in steps from its last reading."""

from dataclasses import dataclass, field

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.schemas import BacktestError, Member, NetworkChoice
from ogive.schemas.results import Notice


@dataclass(slots=True)
class Outlook:
    rows: Floats  # the forecast, and the low and high edge of its band
    members: list[Member]
    period: int = 1
    backtest: BacktestError | None = None
    lrf: NetworkChoice | None = None
    plateaus: dict[str, Floats] = field(default_factory=dict)  # each is its value, low and high
    crossing: Floats | None = None  # those of the step, and then its chance
    warnings: list[Notice] = field(default_factory=list)
    is_exact: bool = False  # the readings follow a recurrence, without noise
