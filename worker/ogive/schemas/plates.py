"""What a job concludes from its wells together, if they came with a plate map."""

from ogive.schemas.results import Fit, NamedEstimates, Notice, Output, absent
from ogive.schemas.wells import Level, Role


class Blank(Output):
    """The mean of some blank wells, which was subtracted from others of their plate."""

    sample: str | None
    """The one sample that it served, or null if it served all that have no blank of their own."""
    plate: str | None = None
    factors: dict[str, Level] = {}
    """Those that its wells share."""
    wells: list[str]
    x: list[float]
    y: list[float]


class Statistic(Output):
    """Over the wells of a group that have this metric."""

    n: int
    mean: float | None
    sd: float | None


class ReplicateGroup(Output):
    """The wells, of any plate, that agree in everything but a replicate's label or a remark."""

    name: str
    sample: str | None
    concentration: float | None
    group: str | None
    role: Role
    dilution: float | None
    factors: dict[str, Level]
    plates: list[str]
    """Those that have a name."""
    wells: list[str]
    n: int
    counts: dict[str, int]
    """Wells by outcome, as in a job's summary."""
    metrics: dict[str, Statistic]


class DoseResponse(Output):
    """A 4PL of one metric of a sample's wells against their concentration."""

    name: str
    sample: str | None
    group: str | None
    factors: dict[str, Level]
    """Each combination of them has a dose response of its own."""
    metric: str
    wells: list[str]
    x: list[float]
    y: list[float]
    call: str | None = absent()
    metrics: NamedEstimates | None = absent()
    """Those of the assay `dose_response`."""
    fit: Fit | None
    error: Notice | None
    warnings: list[Notice]


class PlateSummary(Output):
    blanks: list[Blank]
    groups: list[ReplicateGroup]
    dose_responses: list[DoseResponse]
