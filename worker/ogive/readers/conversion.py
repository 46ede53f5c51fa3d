"""A table's cells as numbers, all with one decimal mark."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import cast

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.readers.columns import Column
from ogive.readers.messages import FileError, quoted
from ogive.readers.numbers import parse_number, proven_marks
from ogive.readers.sheets import Cell, Sheet

MAX_FAILURES = 1000  # in one line of cells, after which it is likely to hold words


def _joined(cells: Sequence[Cell]) -> str:
    try:
        return "\n".join(cast(Sequence[str], cells))
    except TypeError:
        return "\n".join([cell for cell in cells if isinstance(cell, str)])


def _floats(cells: Sequence[str]) -> Floats:
    try:
        return np.fromiter(cells, float, len(cells))
    except ValueError:
        values: list[float] = []
        remaining = (cell or "nan" for cell in cells)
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
        self._own_marks: dict[Column, list[str]] = {}  # where the table has both
        self.doubt: str | None = None
        """How a cell was read that nothing in the table settles."""

    @cached_property
    def _text(self) -> str:
        return _joined(list(chain.from_iterable(self._lines)))

    @cached_property
    def _marks(self) -> list[str]:
        return proven_marks(self._text)

    def draft(self, cells: Sequence[Cell]) -> Floats:
        """The plain numbers, without a step of Python for each. Any other cell is not finite."""
        if self._separator is None:
            if set(map(type, cells)) != {float}:
                cells = [cell if type(cell) in (float, int) else math.nan for cell in cells]
            return np.fromiter(cells, float, len(cells))
        texts = cast(Sequence[str], cells)
        if self._may_mislead and self._respelling:
            texts = "\r".join(texts).translate(self._respelling).split("\r")  # no cell has one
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

    def read(self, column: Column) -> Floats:
        """NaN for each cell that is not a number."""
        values = self.draft(column.cells) if column.draft is None else column.draft
        if column.is_plain or np.count_nonzero(plain := np.isfinite(values)) == len(values):
            return values
        texts, codes = column.part(np.flatnonzero(~plain)).factor()
        numbers = [self._read_text(text, column) for text in texts]
        values = values.copy()
        values[~plain] = np.array(numbers, dtype=float)[codes]
        return values

    def _marks_for(self, column: Column) -> list[str]:
        if len(self._marks) < 2:
            return self._marks
        if column not in self._own_marks:
            self._own_marks[column] = proven_marks(_joined(column.cells))
        return self._own_marks[column]

    def _read_text(self, text: str, column: Column) -> float | None:
        point = parse_number(text, ".")
        comma = parse_number(text, ",") if "," in text or "." in text else None
        if point is None or comma is None or point == comma:
            return comma if point is None else point
        marks = self._marks_for(column)
        if len(marks) == 1:
            return point if marks == ["."] else comma
        if "." in text and not marks and self._separator != ";":
            return point

        def cell() -> str:
            return f"{quoted(text)} in {column.place(column.texts().index(text))}"

        if marks or self._separator not in (";", ","):
            raise FileError(
                "file",
                f"{cell()} may be {point:g} or {comma:g}; save the file with one decimal mark and "
                "no thousands separators",
            )
        # Semicolons part the cells where the comma is the decimal mark.
        value = comma if self._separator == ";" and "," in text else point
        self.doubt = self.doubt or f"{cell()} was read as {value:g}"
        return value
