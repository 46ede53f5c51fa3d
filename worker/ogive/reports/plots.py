"""Pictures of a job. matplotlib is loaded only when one is drawn."""

from collections.abc import Callable, Sequence

import numpy as np

from ogive.experiment.blocks import at_most
from ogive.experiment.wells import Wells
from ogive.fitting.curve import FittedCurve
from ogive.numerics.arrays import Floats
from ogive.reports import Document, Format, TooLargeError, View
from ogive.reports.doses import DoseAxis, has_doses
from ogive.schemas.results import Curve

MAX_SERIES = 10_000
MOST_CURVES = 24  # in one panel
_EVEN_PLACES, _MOST_OWN_PLACES = 400, 1_000


def check_count(series: int) -> None:
    """Whether `plate` can draw so many, which a caller may want to know before it gathers them."""
    if series > MAX_SERIES:
        raise TooLargeError(
            f"One picture holds at most {MAX_SERIES:,} series, and this job has {series:,}. "
            "Draw one series, or send a plate at a time."
        )


def plate(job: Document, results: Sequence[Document], wells: Wells, format: Format) -> bytes:
    """Every well as a small curve."""
    check_count(len(wells))
    from ogive.reports.plate_plot import draw_plate

    return draw_plate(job, results, wells, format)


def view(
    job: Document,
    results: Sequence[Document],
    wells: Wells,
    fit_of: Callable[[str], FittedCurve | None],
    name: View,
    format: Format,
) -> bytes:
    """What the wells say together. `fit_of` gives the stored fit of a well."""
    from ogive.reports.views import draw_view

    results = list(results)
    if name == "doses" and has_doses(job):
        for place, result in enumerate(results[:MOST_CURVES]):
            x = wells.x[wells.points(wells.ids.index(result["id"]))]
            results[place] = _with_curve(job, result, x, fit_of(result["id"]))
    return draw_view(job, results, wells, name, format)


def _with_curve(job: Document, result: Document, x: Floats, fit: FittedCurve | None) -> Document:
    if not fit or job["operation"] == "distribution":
        return result
    return result | {"fit": result["fit"] | {"curve": fit.predict(_places(job, x)).model_dump()}}


def series(
    job: Document, result: Document, one: Wells, fit: FittedCurve | None, format: Format
) -> bytes:
    """One well, with the curve of its stored `fit`."""
    from ogive.reports.series_plot import draw_series

    return draw_series(job, _with_curve(job, result, one.x, fit), one.x, one.y, format)


def curve_of(job: Document, result: Document, one: Wells, fit: FittedCurve | None) -> Curve | None:
    """What the picture of a well draws: a fit, a forecast, or a CDF whose slope is the density."""
    if found := result.get("forecast"):
        return Curve(**found, slope=[None] * len(found["x"]))
    if found := result.get("distribution"):
        none = [None] * len(found["x"])
        return Curve(x=found["x"], y=found["cdf"], slope=found["density"], low=none, high=none)
    return fit.predict(_places(job, one.x)) if fit else None


def format_of(suffix: str) -> Format:
    formats: dict[str, Format] = {".png": "png", ".svg": "svg"}
    if suffix.lower() not in formats:
        raise ValueError(f"a picture's name must end in {' or '.join(formats)}")
    return formats[suffix.lower()]


def _places(job: Document, x: Floats) -> Floats:
    """Where a curve is drawn."""
    readings = np.unique(x[np.isfinite(x)])
    if has_doses(job) and (axis := DoseAxis.of(readings)):
        even = np.geomspace(10**axis.start, readings[-1], _EVEN_PLACES)
    else:
        share = np.linspace(0, 1, _EVEN_PLACES)
        even = readings[0] * (1 - share) + readings[-1] * share
    # The readings' own x are among them, so that residuals are exact in all but the longest series.
    own = at_most(_MOST_OWN_PLACES, readings)
    places: Floats = np.union1d(even.clip(readings[0], readings[-1]), own)
    return places
