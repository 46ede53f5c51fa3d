"""What a job concludes from its wells together, if they came with a plate map."""

from ogive.schemas.results import Estimate, Fit, NamedEstimates, Notice, Output, absent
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


class MeanCurve(Output):
    """The mean and standard deviation of replicates' readings."""

    x: list[float]
    y: list[float | None]
    sd: list[float | None]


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
    curve: MeanCurve | None = None
    odd_wells: list[str] = []
    """Those that disagree with the rest. They are counted all the same."""
    wells_without_growth: list[str] = []
    """Cultures that count with a `growth_rate` of 0, and have no doubling time or lag."""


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
    ec50_ratio: Estimate | None = absent()
    """Over that of the `control` with the same factors."""
    mic: Estimate | None = absent()
    """For cultures: the lowest concentration from which none grows."""
    fit: Fit | None
    error: Notice | None
    warnings: list[Notice]


class Comparison(Output):
    """One metric of a group, against the control that has the same other factors."""

    metric: str
    name: str
    sample: str | None
    concentration: float | None
    factors: dict[str, Level]
    control: str | None
    unit: str
    """What `n` counts: `well`, or `plate` where there are several."""
    n: int
    control_n: int
    difference: Estimate
    ratio: Estimate
    p_value: float | None
    adjusted_p_value: float | None
    """Holm's, over all the comparisons of this metric."""


class Quality(Output):
    """Of one plate's negative controls."""

    plate: str | None
    against: str
    """`positive`, or `blank` where there are no positive controls."""
    z_prime: float | None
    signal_to_background: float | None


class Standard(Output):
    well: str
    concentration: float
    value: float
    recovery: float | None
    """What is read back, in percent of the concentration."""


class StandardCurve(Output):
    plate: str | None
    factors: dict[str, Level]
    metric: str
    model: str
    parameters: dict[str, float | None]
    efficiency: float | None
    """For qPCR; 2 is doubling."""
    lowest: float | None
    highest: float | None
    """With `lowest`, the quantifiable range."""
    standards: list[Standard]
    x: list[float]
    y: list[float]


class Quantity(Output):
    """A well as read back from its standard curve, times its dilution."""

    well: str
    sample: str | None
    plate: str | None
    dilution: float | None
    curve: int
    """Its place among the standard curves, from 0."""
    value: float | None
    """Its reading or Cq."""
    quantity: Estimate


class Expression(Output):
    """Of a target in a sample, over that in the control."""

    sample: str | None
    concentration: float | None
    factors: dict[str, Level]
    target: str
    efficiency: float
    ratio: Estimate


class JointFit(Output):
    """Of the series that `share` parameters, against fits of each alone."""

    rss: float | None
    separate_rss: float | None
    f: float | None
    p_value: float | None
    """A low one says that they do not share them."""
    reference: str
    ec50_ratios: dict[str, Estimate]
    """For a 4PL: each series' over that of `reference`, which is the `control` or the first."""


class PlateSummary(Output):
    blanks: list[Blank]
    groups: list[ReplicateGroup]
    dose_responses: list[DoseResponse]
    comparisons: list[Comparison] = []
    quality: list[Quality] = []
    standard_curves: list[StandardCurve] = []
    quantities: list[Quantity] = []
    expression: list[Expression] = []
    joint_fit: JointFit | None = absent()
    warnings: list[Notice] = []
    """What the design could not answer, and why."""
