"""Microbial growth, measured on the logarithm of the reading less the blank."""

from ogive.assays.assay import Assay, deferred
from ogive.assays.growth.plate import recognise, survey
from ogive.numerics.scaling import Dimension

GROWTH = Assay(
    "growth",
    "Cultures read by optical density: the specific growth rate, lag, yield, phases and death.",
    recognise,
    headline=("growth_rate", "doubling_time", "lag", "maximum"),
    metrics={
        "growth_rate": Dimension.RATE,
        "doubling_time": Dimension.DURATION,
        "lag": Dimension.POSITION,
        "maximum": Dimension.LEVEL,
        "auc": Dimension.AREA,
        "onset": Dimension.POSITION,
        "death_rate": Dimension.RATE,
        "inoculum": Dimension.HEIGHT,
        "blank_level": Dimension.LEVEL,
    },
    measure=deferred("ogive.assays.growth.measure:measure"),
    survey=survey,
    logarithmic="y",
    units={"y": "OD"},
)
