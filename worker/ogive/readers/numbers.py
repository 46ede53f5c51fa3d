"""Numbers as they are spelt in cells: decimal points or commas, and grouped thousands."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ogive.readers.messages import FileError, quoted
from ogive.readers.sheets import Cell, Sheet

Floats = NDArray[np.float64]

MAX_FAILURES = 1000  # in one line of cells, after which it is likely to hold words

_SPACES = " \u00a0\u202f\u2009'\u2019"  # these only ever group thousands
_TIDY = str.maketrans({"\u2212": "-", "\u2013": "-"} | dict.fromkeys(_SPACES))


def _spelling(point: str, group: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+)"
    return rf"[-+\u2212\u2013]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"


_SPELLINGS = {".": re.compile(_spelling(".", ",")), ",": re.compile(_spelling(",", "."))}
_OTHER = {".": ",", ",": "."}
_NUMBER = re.compile("|".join(pattern.pattern for pattern in _SPELLINGS.values()))
# A line that is a number with this decimal mark, and none with the other.
_PROOFS = {
    mark: re.compile(
        rf"^ *(?!(?:{_SPELLINGS[other].pattern}) *$)(?:{_SPELLINGS[mark].pattern}) *$", re.MULTILINE
    )
    for mark, other in _OTHER.items()
}
_MARKER = re.compile(
    r"[-+]?(?:ovrflw|over(?:flow)?|under(?:flow)?|sat(?:urated)?|n[./]?[ad]\.?|nan|null|none"
    r"|inf(?:inity)?|missing|missed|masked|invalid|error|err|range\?|undetermined)"
    r"|#[a-z/0]+[!?]?|[-?*#.\u2013\u2014]+|[<>] ?[\d.,]+|\*[-\d.,]+\*",
    re.IGNORECASE,
)


def is_number(cell: Cell) -> bool:
    if isinstance(cell, str):
        plain = cell.replace(".", "", 1).isdecimal()
        return plain or _NUMBER.fullmatch(cell.strip()) is not None
    return type(cell) in (float, int)


def is_marker(text: str) -> bool:
    """Whether it is what instruments and people write in place of a reading."""
    return _MARKER.fullmatch(text) is not None


def rough_number(cell: Cell) -> float | None:
    """For judging the shape of a table, before its decimal mark is known."""
    if isinstance(cell, str):
        readings = (_parse(cell.strip(), mark) for mark in _OTHER)
        return next((value for value in readings if value is not None), None)
    return float(cast(float, cell)) if is_number(cell) else None


def _parse(text: str, mark: str) -> float | None:
    if _SPELLINGS[mark].fullmatch(text) is None:
        return None
    value = float(text.translate(_TIDY).replace(_OTHER[mark], "").replace(mark, "."))
    return value if math.isfinite(value) else None


def _joined(cells: Sequence[Cell]) -> str:
    try:
        return "\n".join(cast(Sequence[str], cells))
    except TypeError:
        return "\n".join([cell for cell in cells if isinstance(cell, str)])


def _proven_marks(text: str) -> list[str]:
    return [mark for mark, proof in _PROOFS.items() if mark in text and proof.search(text)]


def _floats(cells: Sequence[str]) -> Floats:
    try:
        return np.fromiter(cells, float, len(cells))
    except ValueError:
        values: list[float] = []
        remaining = iter(cells)
        for _ in range(MAX_FAILURES):
            try:
                values.extend(map(float, remaining))  # keeps those before a failure
                break
            except ValueError:
                values.append(math.nan)
        return np.array(values + [math.nan] * (len(cells) - len(values)))


class Numbers:
    """Reads the numbers of one table, whose plain cases (0,5) settle its doubtful ones (1,234)."""

    def __init__(self, lines: Iterable[Sequence[Cell]], sheet: Sheet) -> None:
        self._lines = lines
        self._separator = sheet.separator
        self._may_mislead = sheet.may_mislead
        self.doubt: str | None = None
        """How a cell was read that nothing in the table settles."""

    @cached_property
    def _text(self) -> str:
        return "\n".join(map(_joined, self._lines))

    @cached_property
    def _marks(self) -> list[str]:
        return _proven_marks(self._text)

    def draft(self, cells: Sequence[Cell]) -> Floats:
        """The plain numbers, without a step of Python for each. Any other cell is not finite."""
        if self._separator is None:
            if set(map(type, cells)) != {float}:
                cells = [cell if type(cell) is float else math.nan for cell in cells]
            return np.fromiter(cells, float, len(cells))
        texts = cast(Sequence[str], cells)
        if self._may_mislead and self._respelling:
            texts = "\0".join(texts).translate(self._respelling).split("\0")
        return _floats(texts)

    @cached_property
    def _respelling(self) -> dict[int, str]:
        """Makes float() read a decimal comma, and fail where it could be wrong (1_2, 1.234)."""
        changes = {"_": "?"}
        if "," in self._marks or (not self._marks and self._separator == ";"):
            changes["."] = "?"
        if self._marks == [","]:
            changes[","] = "."
        return {ord(old): new for old, new in changes.items() if old in self._text}

    def read(
        self, cells: Sequence[Cell], place: Callable[[int], str], draft: Floats | None
    ) -> list[float | None]:
        """None for each cell that is not a number."""
        draft = self.draft(cells) if draft is None else draft
        values: list[float | None] = draft.tolist()
        finite = np.isfinite(draft)
        if np.count_nonzero(finite) < len(values):
            marks = self._marks if len(self._marks) < 2 else _proven_marks(_joined(cells))
            known: dict[Cell, float | None] = {}
            for at in np.flatnonzero(~finite).tolist():
                if (cell := cells[at]) not in known:
                    known[cell] = self._read_cell(cell, marks, place, at)
                values[at] = known[cell]
        return values

    def _read_cell(
        self, cell: Cell, marks: list[str], place: Callable[[int], str], at: int
    ) -> float | None:
        if not isinstance(cell, str):
            value = rough_number(cell)
            return value if value is not None and math.isfinite(value) else None
        text = cell.strip()
        if not text:
            return None
        point = _parse(text, ".")
        comma = _parse(text, ",") if "," in text or "." in text else None
        if point is None or comma is None or point == comma:
            return comma if point is None else point
        if len(marks) == 1:
            return point if marks == ["."] else comma
        if "." in text and not marks and self._separator != ";":
            return point
        if marks or self._separator not in (";", ","):
            raise FileError(
                "file",
                f"{quoted(text)} in {place(at)} may be {point:g} or {comma:g}; save the file "
                "with one decimal mark and no thousands separators",
            )
        # Semicolons part the cells where the comma is the decimal mark.
        value = comma if self._separator == ";" and "," in text else point
        self.doubt = self.doubt or f"{quoted(text)} in {place(at)} was read as {value:g}"
        return value
