"""The Allotrope Simple Model, as JSON, for plate readers and real-time PCR.

A measurement is one well in one channel. It holds data cubes, or else a single reading. The nesting
above and within a measurement differs by version, so keys are sought at any depth.
"""

import codecs
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic_core import from_json

from ogive.readers.curves import Listed, table_of_curves
from ogive.readers.documents import Document
from ogive.readers.messages import FileError, quoted, too_large
from ogive.readers.names import READ
from ogive.readers.sheets import Cell
from ogive.readers.tables import Table, check_parts
from ogive.schemas import limits

Node = dict[str, Any]

SINGLE_READINGS = ("absorbance", "fluorescence", "luminescence")
ROLES = ("blank", "standard", "negative", "positive")
REPORTER = "normalized reporter"
MOST_OD = 10
"""Converters write optical densities under the unit mAU, in which no plate stays below this."""

_SIGNS = (b'"$asm.manifest"', b' aggregate document"')


class _Channel(NamedTuple):
    title: str
    x_name: str
    unit: str


def is_document(data: bytes) -> bool:
    starts = data[:100].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return starts and any(sign in data for sign in _SIGNS)


def read(document: Document) -> list[Table]:
    if not is_document(document.data):
        return []
    channels: dict[_Channel, dict[str, list[Listed]]] = defaultdict(lambda: defaultdict(list))
    for aggregate in _all(_parse(document.data), "measurement aggregate document"):
        for measurement in _all(aggregate, "measurement document"):
            fields = _fields(measurement)
            well = _text(fields, "well location identifier") or _text(fields, "location identifier")
            plate = _text(fields, "well plate identifier")
            when = _text(fields, "measurement time") or _text(aggregate, "measurement time")
            for channel, x, y in _readings(fields, when) if well else ():
                channels[channel][plate].append((well, x, y, _facts(fields, well, plate)))
    if not channels:
        message = "the Allotrope file holds no readings of wells; send a plate reader's or a qPCR's"
        raise FileError("file", message)
    check_parts(sum(map(len, channels.values())))
    leading = (
        [c for c in channels if c.title == REPORTER]
        or [c for c in channels if c.x_name]
        or channels
    )
    return [
        _table(channel, plate, listed, is_secondary=channel not in leading)
        for channel in sorted(channels, key=lambda channel: channel not in leading)
        for plate, listed in channels[channel].items()
    ]


def _parse(data: bytes) -> Any:
    if data.count(b",") + data.count(b"[") + data.count(b"{") > limits.MAX_FILE_CELLS:
        raise too_large("the Allotrope file", limits.MAX_FILE_CELLS, "values")
    try:
        return from_json(data.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        message = f"the Allotrope file is not valid JSON ({error}); convert it again"
        raise FileError("file", message) from None


def _children(value: Any) -> list[Node]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def _all(node: Any, key: str) -> Iterator[Node]:
    for each in _children(node):
        for name, value in each.items():
            yield from _children(value) if name == key else _all(value, key)


def _fields(node: Node) -> Node:
    """With those of the documents in it. The outermost of a name wins."""
    found: Node = {}
    for name, value in node.items():
        if name.endswith(" document") and not name.startswith(("custom", "calculated")):
            for child in _children(value):
                found |= _fields(child)
    return found | node


def _plain(value: Any) -> Any:
    """A value may stand with its unit or type."""
    return value.get("value") if isinstance(value, dict) else value


def _text(node: Node, key: str) -> str:
    value = _plain(node.get(key))
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).strip() if isinstance(value, str | int) and value != "N/A" else ""


def _cell(value: Any) -> Cell:
    if type(value) is float or (type(value) is int and value.bit_length() < 64):
        return float(value)
    return value if isinstance(value, str) else ""


def _facts(fields: Node, well: str, plate: str) -> dict[str, str]:
    sample, kind = _text(fields, "sample identifier"), _text(fields, "sample role type").casefold()
    # The model requires a sample, so converters make one up from the well.
    is_made_up = sample.removeprefix(plate).strip(" _-") in ("", well)
    return {
        "sample": "" if is_made_up else sample,
        "target": _text(fields, "target DNA description"),
        "dye": _text(fields, "reporter dye setting"),
        "role": "ntc" if kind == "ntc" else next((role for role in ROLES if role in kind), ""),
    }


def _readings(fields: Node, when: str) -> Iterator[tuple[_Channel, list[Cell], list[Cell]]]:
    wavelengths = (_text(fields, f"{end} wavelength setting") for end in ("excitation", "detector"))
    optics = "/".join(filter(None, wavelengths))
    for name, cube in fields.items():
        if name.endswith("data cube") and isinstance(cube, dict):
            yield from _cube(cube, name.removesuffix(" data cube"), optics)
        elif name in SINGLE_READINGS and isinstance(cube, dict):
            value = _cell(cube.get("value"))
            # A converter writes -0.0 in place of a reading that failed.
            if "error document" in fields and str(value) == "-0.0":
                value = "error"
            yield _Channel(f"{name} {optics}".strip(), "", _text(cube, "unit")), [when], [value]


def _cube(cube: Node, name: str, optics: str) -> Iterator[tuple[_Channel, list[Cell], list[Cell]]]:
    structure, data = (
        next(iter(_children(cube.get(key))), {}) for key in ("cube-structure", "data")
    )
    axes, measures = _children(structure.get("dimensions")), _children(structure.get("measures"))
    xs, ys = data.get("dimensions"), data.get("measures")
    if not (len(axes) == 1 and isinstance(xs, list) and xs and isinstance(ys, list)):
        return
    concept, unit = _text(axes[0], "concept"), _text(axes[0], "unit")
    x_name = "Cycle" if concept.startswith("cycle") else f"{concept} ({unit})"
    for measure, y in zip(measures, ys, strict=False):
        x = xs[0]
        if isinstance(x, dict) and isinstance(y, list):  # evenly spaced
            start, step = _cell(x.get("start", 1)), _cell(x.get("incr", 1))
            if isinstance(start, float) and isinstance(step, float):
                x = [start + at * step for at in range(len(y))]
        if not (isinstance(x, list) and isinstance(y, list) and len(x) == len(y)):
            message = f"a cube of {quoted(name)} has not one x for each reading; convert it again"
            raise FileError("file", message)
        quantity = _text(measure, "concept")
        title = f"{quantity} {optics}" if optics else name
        title = f"{title}/{quantity}" if measures[1:] and not optics else title
        yield (
            _Channel(title, x_name, _text(measure, "unit")),
            list(map(_cell, x)),
            list(map(_cell, y)),
        )


def _table(channel: _Channel, plate: str, listed: list[Listed], is_secondary: bool) -> Table:
    x_name = channel.x_name
    if not x_name:
        x_name, listed = _joined(listed)
    table = table_of_curves(x_name, channel.title, listed)
    table.plate, table.is_secondary = plate or None, is_secondary
    table.y_unit = channel.unit if channel.unit in ("RFU", "RLU", "mAU") else None
    readings = (y for _, _, own, _ in listed for y in own if isinstance(y, float))
    if channel.unit == "mAU" and all(abs(y) < MOST_OD for y in readings):
        table.y_unit = "OD"
    return table


def _joined(listed: list[Listed]) -> tuple[str, list[Listed]]:
    """Single readings are an endpoint, unless a well has several, each with its own stamp."""
    wells: dict[str, list[Listed]] = defaultdict(list)
    for one in listed:
        wells[one[0]].append(one)
    if len(wells) == len(listed) or len({(well, x[0]) for well, x, _, _ in listed}) < len(listed):
        return READ, [(well, [0.0], y, facts) for well, _, y, facts in listed]
    return "Time", [
        (well, [x[0] for _, x, _, _ in own], [y[0] for _, _, y, _ in own], own[0][3])
        for well, own in wells.items()
    ]
