"""What a job says of its plate as a whole, if its series came with a plate map."""

from ogive.schemas.results import Fit, Notice, Output


class Blank(Output):
    """The mean of some blank wells, which was subtracted from the others."""

    sample: str | None
    """The one sample that it served, or null if it served all that have no blank of their own."""
    wells: list[str]
    x: list[float]
    y: list[float]


class Statistic(Output):
    """Over the wells of a group that have this metric."""

    n: int
    mean: float | None
    sd: float | None


class ReplicateGroup(Output):
    name: str
    sample: str | None
    concentration: float | None
    wells: list[str]
    n: int
    counts: dict[str, int]
    """Wells by outcome, as in a job's summary."""
    metrics: dict[str, Statistic]


class DoseResponse(Output):
    """A 4PL of one metric of a sample's wells against their concentration."""

    sample: str | None
    metric: str
    wells: list[str]
    x: list[float]
    y: list[float]
    fit: Fit | None
    error: Notice | None
    warnings: list[Notice]


class Plate(Output):
    blanks: list[Blank]
    groups: list[ReplicateGroup]
    dose_responses: list[DoseResponse]
