"""The unit of each metric, from those of x and y."""

from ogive.experiment.experiment import Experiment
from ogive.models.metrics import METRIC_DIMENSIONS
from ogive.numerics.scaling import Dimension
from ogive.pipeline import Plan
from ogive.schemas.jobs import Units
from ogive.schemas.wells import OBSERVED_METRICS

ARBITRARY = "a.u."  # of an instrument's readings, where its file names no unit

_OBSERVED = dict(zip(OBSERVED_METRICS, (Dimension.AREA, *[Dimension.LEVEL] * 2), strict=True))
_SPELLINGS = {
    **dict.fromkeys((Dimension.POSITION, Dimension.DISTANCE, Dimension.DURATION), "{x}"),
    **dict.fromkeys((Dimension.RATE, Dimension.SIGNED_RATE), "1/{x}"),
    **dict.fromkeys((Dimension.LEVEL, Dimension.HEIGHT), "{y}"),
    **dict.fromkeys((Dimension.RATIO, Dimension.SHAPE), ""),
    Dimension.SLOPE: "{y}/{x}",
    Dimension.AREA: "{y}·{x}",
    Dimension.PERCENT: "%",
}


def units_of(experiment: Experiment, plan: Plan) -> Units:
    operation, options, assay = plan
    x = experiment.units.x or assay.units.get("x")
    y = experiment.units.y or assay.units.get("y") or (ARBITRARY if experiment.source else None)
    own = assay.metrics if operation.examines else {}
    observed = OBSERVED_METRICS if experiment.wells.contents else ()
    dimensions = {**METRIC_DIMENSIONS, **_OBSERVED, **own}
    names = (*own, *options.reported_metrics, *observed)
    metrics = {name: _spelled(dimensions[name], x, y) for name in names}
    if assay.standard_metric and own:
        metrics["quantity"] = experiment.units.concentration
    if operation.x_mode == "absent":  # the curve is a probability against the readings
        metrics |= {name: _spelled(dimensions[name], y, "1") for name in options.reported_metrics}
    return experiment.units.model_copy(update={"x": x, "y": y, "metrics": metrics})


def _spelled(dimension: Dimension, x: str | None, y: str | None) -> str | None:
    spelling = _SPELLINGS[dimension]
    if ("{x}" in spelling and not x) or ("{y}" in spelling and not y):
        return None
    return spelling.format(x=f"({x})" if x and "/" in x and spelling != "{x}" else x, y=y)
