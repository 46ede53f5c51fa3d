"""What all pictures share. Each is its own Figure, so that threads can draw side by side."""

import io
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ogive.numerics.arrays import Floats
from ogive.reports import NOT_ANALYSED, Document, Format, lookup
from ogive.reports.headlines import bound

DOTS_PER_INCH, POINTS_PER_INCH = 160, 72
INK, GREY, PALE = "#1f2933", "#66707a", "#d5dade"
# Okabe and Ito's colours, which most colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PINK, SKY = (
    *("#0072b2", "#d55e00", "#009e73"),
    *("#e69f00", "#cc79a7", "#56b4e9"),
)
LEGEND_CHARACTERS = 26
_LEAST_DIGITS, _MOST_DIGITS = 4, 12
# The usual level of compression is much slower, and saves few bytes.
_SAVING: dict[Format, dict[str, Any]] = {"png": {"pil_kwargs": {"compress_level": 2}}, "svg": {}}


@dataclass(frozen=True)
class Look:
    """The marker tells outcomes apart where there is no colour."""

    colour: str
    marker: str


LOOKS = {
    "sigmoidal": Look(BLUE, "o"),
    "double_sigmoidal": Look(RED, "^"),
    "ambiguous": Look(GREEN, "D"),
    "no_signal": Look(GREY, "_"),
    "logistic": Look(BLUE, "o"),
    "gompertz": Look(GREEN, "s"),
    "richards": Look(ORANGE, "D"),
    "baranyi": Look(SKY, "v"),
    "double_sigmoid": Look(RED, "^"),
    "scurve": Look(PINK, "*"),
    **dict.fromkeys(("growth", "amplified", "transition", "active"), Look(BLUE, "o")),
    **dict.fromkeys(("declines", "beyond_doses"), Look(GREEN, "D")),
    "bell_shaped": Look(RED, "^"),
    **dict.fromkeys(("no_growth", "not_amplified", "no_transition", "inactive"), Look(GREY, "_")),
    "error": Look(INK, "x"),
    NOT_ANALYSED: Look(GREY, "|"),
}
# For the outcomes that share a picture only with errors, such as `4pl` and `ok`.
PLAIN_LOOK = Look(BLUE, "o")


def readings(job: Document, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Those that are complete, from left to right. Without any x, they are at 0, 1, 2 and so on."""
    if job["operation"] in ("forecast", "distribution") and np.isnan(x).all():
        x = np.arange(y.size, dtype=float)
    complete = np.isfinite(x) & np.isfinite(y)
    x, y = x[complete], y[complete]
    order = x.argsort(kind="stable")
    return x[order], y[order]


def thinned(x: Floats, y: Floats, stretches: int) -> tuple[Floats, Floats]:
    """A long line as its ends and the extremes of each stretch, so that no spike is lost."""
    if x.size <= 4 * stretches:
        return x, y
    length = -(-x.size // stretches)
    places = np.arange(stretches * length).clip(max=x.size - 1).reshape(stretches, length)
    extremes = np.column_stack([y[places].argmin(axis=1), y[places].argmax(axis=1)])
    kept = np.union1d(np.take_along_axis(places, extremes, axis=1), [0, x.size - 1])
    return x[kept], y[kept]


def printable(text: str, most: int) -> str:
    """A user's text on one line of at most so many characters, all of which XML allows."""
    text = "".join(each if each.isprintable() else " " for each in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 - most + 1 :]}"


def spelled(*values: float) -> list[str]:
    """With four digits, or as many as tell them apart. Counts and times get no exponent."""
    for digits in range(_LEAST_DIGITS, _MOST_DIGITS + 1):
        texts = [
            f"{value:.0f}" if 10**digits <= abs(value) < 10**_MOST_DIGITS else f"{value:.{digits}g}"
            for value in values
        ]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def describe(name: str, estimate: Document, unit: str = "") -> str:
    """An entry of a legend, with the interval in brackets."""
    unit = printable(unit, 16).replace("$", r"\$")
    if estimate["value"] is None:
        return f"{name} {bound(estimate)} {unit}".strip()
    known = [key for key in ("value", "low", "high") if estimate[key] is not None]
    text = dict(zip(known, spelled(*(estimate[key] for key in known)), strict=True))
    lines = [f"{name} {text['value']} {unit}".strip()]
    if len(known) > 1:
        lines.append(f"({text.get('low', 'unknown')} to {text.get('high', 'unknown')})")
    return "\n".join(textwrap.fill(line, LEGEND_CHARACTERS) for line in lines)


def write(figure: Figure, x: float, y: float, text: str, **style: Any) -> Text:
    """At inches from the top left corner. Dollar signs do not start mathematics."""
    width, height = figure.get_size_inches()
    style = {"color": INK, "va": "baseline"} | style
    return figure.text(x / width, 1 - y / height, text, parse_math=False, usetex=False, **style)


def draw_band(axes: Axes, x: Floats, low: Floats, high: Floats, colour: str, label: str) -> None:
    if np.isfinite(low + high).any():
        axes.fill_between(x, low, high, color=colour, alpha=0.22, lw=0, label=label)


def source(job: Document, key: str) -> str:
    """The `filename`, `channel` or `x_unit` of an uploaded file, or nothing."""
    return printable(lookup(job, f"provenance.source.{key}") or "", 48)


def x_unit(job: Document) -> str:
    return printable(lookup(job, "units.x") or source(job, "x_unit"), 48)


def render(figure: Figure, format: Format) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=format, dpi=DOTS_PER_INCH, facecolor="white", **_SAVING[format])
    return file.getvalue()
