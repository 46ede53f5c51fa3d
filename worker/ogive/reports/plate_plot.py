"""Whole plates as small curves. They share one axes, since an axes costs more than its curve."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.reports import Document, Format, lookup
from ogive.reports.arrangement import Arrangement, arrange
from ogive.reports.canvas import (
    GREY,
    INK,
    LOOKS,
    PLAIN_LOOK,
    POINTS_PER_INCH,
    Look,
    printable,
    render,
    source,
    write,
)
from ogive.reports.headlines import assay_of, bound, titled, unit, verdict
from ogive.reports.lettering import write_names
from ogive.reports.sketches import Sketches, sketch
from ogive.schemas import limits

# Lengths are in inches, from the top left corner.
_USUAL_WIDTH, _LEAST_WIDTH, _MOST_WIDTH = 10.0, 7.5, 45.0
_NARROWEST_WELL, _WIDEST_WELL = 0.36, 2.0
_SMALLEST_NAME, _LARGEST_NAME = 5, 8  # in points
_NAME_ROOM = 8  # characters, for which a well of a grid is widened
_LEFT, _RIGHT, _TOP, _LINE = 0.45, 0.2, 0.7, 0.24
_CHARACTER = 0.009  # its usual width, for each point of the font's size
# As shares of a well.
_ASPECT, _GAP, _PADDING = 0.75, 0.035, 0.1
_NAME_CENTRE, _NAME_WIDTH = 0.58, 0.63  # beside the marker
_TINT = 0.11
_PLATE_TITLE, _BETWEEN_PLATES = 0.3, 0.25
# A path for each curve is slow, and one for all of a large, noisy plate overflows the renderer.
_LINES_PER_PATH = 128
_PEN_UP = np.full((1, 2), np.nan)
_ROLES = {"blank": Look(INK, "s"), "excluded": Look(INK, "X")}


@dataclass(frozen=True)
class _Wells:
    corners: Floats  # [series, x or y] of the top left
    size: Floats

    def at(self, x: float, y: float) -> Floats:
        """The same spot in each, as shares of its width and height."""
        return self.corners + self.size * (x, y)


def draw_plate(
    job: Document, results: Sequence[Document], readings: Wells, format: Format
) -> bytes:
    by_id = {result["id"]: result for result in results}
    matched = [by_id.get(name) for name in readings.ids]
    outcomes = [verdict(job, result) for result in matched]
    roles = {role: [bool(lookup(each, f"well.{role}")) for each in matched] for role in _ROLES}
    layout = arrange(readings.ids, [well.plate for well in readings.mapped])
    is_plate = bool(layout.row_names)
    sketches = sketch(job, matched, readings, is_plate)

    rows, columns = layout.shape
    well_width = _well_width(columns * layout.panels_across, [] if is_plate else layout.names)
    size = well_width * np.array([1, _ASPECT])
    down, across = np.divmod(np.arange(len(layout.titles) or 1), layout.panels_across)
    pitch = (columns, rows) * size + (_LEFT, _BETWEEN_PLATES + _PLATE_TITLE)
    origins = np.c_[across, down] * pitch + (_LEFT, _TOP + _PLATE_TITLE * bool(layout.titles))
    wells = _Wells(np.c_[layout.columns, layout.rows] * size + origins[layout.panels], size)
    right, bottom = origins.max(axis=0) + (columns, rows) * size
    width = max(right + _RIGHT, _LEAST_WIDTH)
    key = _key(outcomes, roles, width, top=bottom + _LINE)
    height = key[-1][1] + 2 * _LINE

    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    _draw_wells(axes, wells, outcomes, roles)
    if is_plate:
        _name_rows_and_columns(axes, wells, layout, origins)
    headroom = 0 if is_plate else _name_series(axes, wells, layout.names)
    if layout.titles:
        room = round(columns * size[0] / (9 * _CHARACTER))
        titles = [printable(title, room) for title in layout.titles]
        above = origins + np.array([columns * size[0] / 2, -0.28 if is_plate else -0.08])
        write_names(axes, above, titles, 10 / POINTS_PER_INCH)
    _draw_curves(axes, wells, outcomes, sketches, headroom)
    for x, y, name, label in key:
        _mark(axes, np.array([[x, y]]), name, 6)
        write(figure, x + 0.11, y + 0.04, label, size=9)
    filename = "" if lookup(job, "provenance.source.files") else source(job, "filename")
    title = (filename, source(job, "channel"), job["operation"])
    write(figure, _LEFT, 0.32, " · ".join(filter(None, title)), size=11, weight="bold")
    answer = _write_answers(axes, job, matched, wells)
    subtracted = any(lookup(each, "well.subtracted") is not None for each in matched)
    subtracted &= assay_of(job).logarithmic != "y"
    caption = sketches.caption + " Blanks were subtracted from the samples." * subtracted + answer
    write(figure, _LEFT, height - 0.7 * _LINE, caption, size=8, color=GREY)

    picture = render(figure, format)
    if format == "png":
        return picture
    drawing, closing, _ = picture.rpartition(b"</svg>")
    return drawing + _targets(wells, readings.ids, outcomes, width, height).encode() + closing


def _write_answers(
    axes: Axes, job: Document, results: Sequence[Document | None], wells: _Wells
) -> str:
    """The assay's first headline metric in a corner of each well. Returns its caption."""
    assay = assay_of(job)
    if (name := assay.headline[0]) not in assay.metrics:
        return ""
    estimates = [lookup(result, f"metrics.{name}") for result in results]
    texts = [_brief(each) if each else "" for each in estimates]
    size = float(np.clip(wells.size[0] * 8, _SMALLEST_NAME, _LARGEST_NAME)) / POINTS_PER_INCH
    corner = {"y": (0.76, 0.9), "x": (0.3, 0.9), None: (0.27, 0.5)}[assay.logarithmic]
    write_names(axes, wells.at(*corner), texts, size)
    return f" Numbers: {titled(name, printable(unit(job, name), 16))}."


def _brief(estimate: Document) -> str:
    if estimate["value"] is None:
        return bound(estimate)
    return f"{float(format(estimate['value'], '.3g')):g}"  # three digits, without an exponent


def _well_width(columns: int, names: Sequence[str]) -> float:
    letters = min(max(map(len, names), default=0), _NAME_ROOM)
    legible = min(letters * _SMALLEST_NAME * _CHARACTER / _NAME_WIDTH, _MOST_WIDTH / columns)
    return min(max(_USUAL_WIDTH / columns, legible, _NARROWEST_WELL), _WIDEST_WELL)


def _look(name: str) -> Look:
    return _ROLES.get(name) or LOOKS.get(name, PLAIN_LOOK)


def _key(
    outcomes: list[str], roles: dict[str, list[bool]], width: float, top: float
) -> list[tuple[float, float, str, str]]:
    """The x, y, name and label of each entry of the legend."""
    found = Counter(outcomes)
    counts = {name: found[name] for name in (*sorted(found.keys() - LOOKS), *LOOKS)}
    counts |= {role: sum(flags) for role, flags in roles.items()}
    entries, x, y = [], _LEFT, top
    for name, count in counts.items():
        if count:
            label = f"{name} ({count:,})"
            length = 0.3 + len(label) * 9 * _CHARACTER
            if x + length > width:
                x, y = _LEFT, y + _LINE
            entries.append((x + 0.07, y, name, label))
            x += length
    return entries


def _mark(axes: Axes, places: Floats, name: str, size: float) -> None:
    look = _look(name)
    face = "white" if name in _ROLES else look.colour
    marks = Line2D(*places.T, ls="", marker=look.marker, ms=size, mfc=face, mec=look.colour)
    marks.set(markeredgewidth=size / (9 if name in _ROLES else 6), zorder=3)
    axes.add_artist(marks)


def _draw_wells(
    axes: Axes, wells: _Wells, outcomes: list[str], roles: dict[str, list[bool]]
) -> None:
    near, far = _GAP, 1 - _GAP
    ring = [(near, near), (far, near), (far, far), (near, far)]
    boxes = np.stack([wells.at(*corner) for corner in ring], axis=1)
    size = float(np.clip(wells.size[0] * 6.5, 3, 6))
    inset = size / POINTS_PER_INCH
    for name in dict.fromkeys(outcomes):
        chosen = np.array(outcomes) == name
        red, green, blue = 1 - _TINT * (1 - np.array(to_rgb(_look(name).colour)))
        outline = Path.make_compound_path_from_polys(boxes[chosen])
        axes.add_artist(PathPatch(outline, facecolor=(red, green, blue), linewidth=0))
        _mark(axes, wells.at(near, near)[chosen] + inset, name, size)
    for place, (role, flags) in enumerate(roles.items()):
        spots = wells.at(far, near) + np.array([-1 - 1.5 * place, 1]) * inset
        _mark(axes, spots[flags], role, size)


def _draw_curves(
    axes: Axes, wells: _Wells, outcomes: list[str], sketches: Sketches, headroom: float
) -> None:
    origins = wells.at(_PADDING, 1 - _PADDING)
    extent = wells.size * (1 - 2 * _PADDING, 2 * _PADDING + headroom - 1)
    by_colour = defaultdict(list)
    each = zip(origins, outcomes, sketches.lines, sketches.forecast_starts, strict=True)
    for origin, name, line, start in each:
        by_colour[_look(name).colour].append(origin + line[:start] * extent)
        if start < len(line):
            by_colour[INK].append(origin + line[start - 1 :] * extent)
    width = float(np.clip(wells.size[0] * 1.4, 0.7, 1.3))
    marks = zip(origins, sketches.marks, strict=False)
    pens = [(INK, width / 2, [origin + mark * extent for origin, mark in marks if mark.size])]
    for colour, pen, lines in [*pens, *((colour, width, own) for colour, own in by_colour.items())]:
        for first in range(0, len(lines), _LINES_PER_PATH):
            joined = lines[first : first + _LINES_PER_PATH]
            points = np.concatenate([part for line in joined for part in (line, _PEN_UP)])
            axes.add_artist(Line2D(*points.T, color=colour, linewidth=pen))


def _name_rows_and_columns(axes: Axes, wells: _Wells, layout: Arrangement, origins: Floats) -> None:
    (width, height), (rows, columns) = wells.size, layout.shape
    places = [(-0.15, (row + 0.5) * height + 0.04) for row in range(rows)]
    places += [((column + 0.5) * width, -0.06) for column in range(columns)]
    names = [*layout.row_names, *layout.column_names] * len(origins)
    write_names(axes, (origins[:, None] + places).reshape(-1, 2), names, 9 / POINTS_PER_INCH)


def _name_series(axes: Axes, wells: _Wells, ids: Sequence[str]) -> float:
    """Returns the share of a well's height that the names take."""
    width, height = wells.size.tolist()
    points: float = min(max(width * 7, _SMALLEST_NAME), _LARGEST_NAME)
    room, size = round(_NAME_WIDTH * width / (points * _CHARACTER)), points / POINTS_PER_INCH
    names = [printable(name, room) for name in ids]
    write_names(axes, wells.at(_NAME_CENTRE, _GAP) + np.array([0, 1.1 * size]), names, size)
    return float(1.2 * size / height)


def _targets(wells: _Wells, ids: list[str], outcomes: list[str], *page: float) -> str:
    """An invisible layer with a rectangle for each series. Ids are percent-encoded, as in a URL."""
    width, height = wells.size
    rectangles = (
        f'<rect data-series="{quote(name, safe="")}" x="{x:.3f}" y="{y:.3f}" width="{width:.3f}" '
        f'height="{height:.3f}"><title>{escape(printable(name, limits.MAX_ID_LENGTH))}: {found}'
        "</title></rect>\n"
        for (x, y), name, found in zip(wells.corners.tolist(), ids, outcomes, strict=True)
    )
    return (
        f'<svg id="wells" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {page[0]:.3f} '
        f'{page[1]:.3f}" fill="none" pointer-events="all">\n{"".join(rectangles)}</svg>\n'
    )
