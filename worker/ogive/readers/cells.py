"""The cells of a plate map or of a long table's labels, as names, flags and quantities."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ogive.experiment.vocabulary import NOT_GIVEN, names_a_blank
from ogive.readers.columns import Column
from ogive.readers.messages import FileError, quoted
from ogive.readers.names import Heading
from ogive.readers.numbers import is_number, rough_number
from ogive.readers.sheets import Cell
from ogive.readers.tables import Table
from ogive.schemas import limits

_ANSWERS = dict.fromkeys(["1", "x", "y", "yes", "t", "true", "ja", "wahr"], True) | dict.fromkeys(
    [*NOT_GIVEN, "0", "n", "no", "f", "false", "nein", "falsch"], False
)
_LEFT_OUT = {"exclude": True, "excluded": True, "include": False, "included": False}
_FLAGS = {
    Heading.BLANK: _ANSWERS | {"blank": True},
    Heading.EXCLUDED: _ANSWERS | _LEFT_OUT,
    Heading.INCLUDED: _ANSWERS | {word: not flag for word, flag in _LEFT_OUT.items()},
}
_UNDILUTED = frozenset({"neat", "undiluted"})
PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9, "p": 1e-12}

_QUANTITY = re.compile(r"([-+]?[\d.,]+(?:[eE][-+]?\d+)?) ?([^\d\s.,:/+-][^\d\s]*)")
_UNIT = re.compile(r"([muµμnp]?)(M|(?:g|mol)/[a-zA-Zµμ]+)")


_STATED_UNIT = re.compile(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]|[ _]([pnuµμm]M|[pnuµμm]?g/\w+)$")
_DILUTION = re.compile(r"1 ?(?:[:/]|in) ?(.+)|(.+?) ?(?:x|-? ?fold)?", re.IGNORECASE)


class Concentrations(NamedTuple):
    values: list[float | None]
    unit: str | None


def labels_of(column: Column) -> list[str]:
    texts = column.texts()
    for point, text in enumerate(texts):
        if len(text) > limits.MAX_ID_LENGTH:
            raise FileError(
                "file",
                f"{quoted(text)} in {column.place(point)} is longer than {limits.MAX_ID_LENGTH} "
                "characters; shorten it",
            )
    return texts


def echoed(table: Table, column: Column) -> Sequence[str | float | None]:
    """Numbers if the column holds nothing else, but a code such as 007 stays as it is."""
    texts = column.texts()
    if not all(is_number(text) and not re.match(r"0\d|\d{16}", text) for text in texts if text):
        return texts
    return [
        int(value) if value is not None and value.is_integer() else value
        for value in _numbers(table, column)
    ]


def _numbers(table: Table, column: Column) -> list[float | None]:
    return [None if math.isnan(value) else value for value in table.numbers.read(column).tolist()]


def _bare_numbers(table: Table, column: Column, cells: list[Cell]) -> list[float | None]:
    """Of a column's cells without their units, which may then show the decimal mark too."""
    bare = Column(column.name, cells, column.place)
    if cells == list(column.cells):
        return _numbers(table, bare)
    wider = Table(table.sheet, [bare, *table.columns])
    values = _numbers(wider, bare)
    table.numbers.doubt = table.numbers.doubt or wider.numbers.doubt
    return values


def _is_absent(text: str) -> bool:
    return text.lower() in NOT_GIVEN or names_a_blank(text)


def flags_of(column: Column) -> list[bool]:
    flags = _FLAGS[column.heading]
    texts = [text.lower() for text in column.texts()]
    for point, text in enumerate(texts):
        if text not in flags:
            raise FileError(
                "file",
                f"{quoted(column.text(point))} in {column.place(point)} is neither yes nor no; "
                f"write yes, no or nothing under {quoted(column.name)}",
            )
    return [flags[text] for text in texts]


def dilutions_of(table: Table, column: Column) -> list[float | None] | None:
    """From 10, 1:10, 10x or neat. None, with a warning, if any is not such a number."""
    texts = ["1" if text.lower() in _UNDILUTED else text for text in column.texts()]
    matches = (_DILUTION.fullmatch(text) for text in texts)
    values = _bare_numbers(table, column, [m[1] or m[2] if m else "" for m in matches])
    for point, (text, value) in enumerate(zip(texts, values, strict=True)):
        if (value or 0) < 1 and not _is_absent(text):
            table.warn(
                "unread_dilutions",
                f"{quoted(text)} in {column.place(point)} is not a dilution such as 10, 1:10 or "
                f"10x, so {quoted(column.name)} is a factor and no quantity is multiplied by it.",
            )
            return None
    return values


def spells_doses(column: Column) -> bool:
    """Whether it has concentrations with their units, of which "1 M" would pass for a minute."""
    return column.heading is Heading.CONCENTRATION and any(map(_quantity, column.factor().levels))


def _quantity(text: str) -> re.Match[str] | None:
    return None if is_number(text) else _QUANTITY.fullmatch(text)


def holds_levels(column: Column) -> bool:
    """Whether it has words such as Low and High, and no amount other than 0."""
    texts = [text for text in set(column.texts()) if not _is_absent(text)]
    amounts = [rough_number(m[1] if (m := _QUANTITY.fullmatch(t)) else t) for t in texts]
    return None in amounts and not any(amounts)


def with_units(column: Column, units: Column) -> Column:
    """Each number with the unit that stands beside it."""
    pairs = zip(column.texts(), units.texts(), strict=True)
    cells = [f"{size} {unit}".strip() if is_number(size) else size for size, unit in pairs]
    return Column(column.name, cells, column.place)


def stated_unit(heading: str) -> str | None:
    return next((match[1] or match[2] for match in _STATED_UNIT.finditer(heading)), None)


def concentrations_of(table: Table, column: Column) -> Concentrations:
    """In the unit of the heading, or else of the first that has one."""
    stated = stated_unit(column.name)
    texts = column.texts()
    matches = list(map(_quantity, texts))
    sizes = [match[1] if match else cell for match, cell in zip(matches, column.cells, strict=True)]
    values = _bare_numbers(table, column, sizes)
    unit = next((match[2] for match in matches if match), stated)
    unit = stated if stated and _conversion(unit, stated) else unit
    converted = False
    for point, (text, match, value) in enumerate(zip(texts, matches, values, strict=True)):
        if value is None and _is_absent(text):
            continue
        factor = _conversion(match[2] if match else stated, unit) if value else 1.0
        if value is None or value < 0 or factor is None:
            raise FileError(
                "file",
                f"{quoted(text)} in {column.place(point)} is not a concentration"
                f"{f' in {unit}' if unit else ''}; write a number from 0 up, all in one unit",
            )
        if factor != 1:
            values[point] = float(f"{value * factor:.12g}")
            converted = True
    if converted:
        message = f"The concentrations under {quoted(column.name)} were converted to {unit}."
        table.warn("converted_concentrations", message)
    return Concentrations(values, unit)


def common_unit(first: str | None, second: str | None, whose: str) -> str | None:
    """Of the concentrations of two sets of wells that become one experiment."""
    if first and second and _conversion(first, second) != 1:
        message = f"the concentrations of {whose} are in {second}, and not in {first}"
        raise FileError("file", f"{message}; write all in one unit")
    return first or second


def _conversion(unit: str | None, wanted: str | None) -> float | None:
    if unit == wanted:
        return 1.0
    source, target = _UNIT.fullmatch(unit or ""), _UNIT.fullmatch(wanted or "")
    if source is None or target is None or source[2].lower() != target[2].lower():
        return None
    return PREFIXES[source[1]] / PREFIXES[target[1]]
