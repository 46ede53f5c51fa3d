"""Thousands of short names in one picture. A matplotlib `Text` for each would take seconds."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from ogive.numerics.arrays import Floats
from ogive.reports.canvas import INK, POINTS_PER_INCH


@lru_cache(maxsize=1024)
def _glyph(letter: str) -> tuple[Path, float]:
    """Its outline and how far it advances the pen, both for a font of size 1."""
    # An outline shows only the ink, so the advance is what the letter adds between two bars.
    apart, together = (TextPath((0, 0), text, size=1) for text in (f"|{letter}|", "||"))
    points, bars = np.asarray(apart.vertices), np.asarray(together.vertices)
    second = len(bars) // 2
    own, origin = slice(second, -second), bars[second] - bars[0]
    outline = Path(points[own] - origin, np.asarray(apart.codes)[own])
    return outline, points[-second, 0] - bars[second, 0]


def write_names(axes: Axes, places: Floats, names: Sequence[str], size: float) -> None:
    """Centres each name above its place. All lengths are in inches, the font's size too."""
    spots = defaultdict(list)
    for (x, y), name in zip(places.tolist(), names, strict=True):
        advances = [size * _glyph(each)[1] for each in name]
        x -= sum(advances) / 2
        for each, advance in zip(name, advances, strict=True):
            spots[each].append((x, y))
            x += advance
    for each, origins in spots.items():
        if len(outline := _glyph(each)[0]):
            # A marker is scaled so that its furthest point is half its size from the origin.
            points = 2 * np.abs(outline.vertices).max() * size * POINTS_PER_INCH
            stamps = Line2D(
                *np.transpose(origins), ls="", marker=outline, ms=points, mew=0, color=INK
            )
            axes.add_artist(stamps)
