"""Cells from delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from ogive.experiment.positions import row_position, well_position
from ogive.readers.messages import FileError, too_large
from ogive.readers.sheets import Sheet, filled_rows
from ogive.readers.times import is_value
from ogive.schemas import limits

# A file of numbers holds too little language to tell code pages apart: left to choose among all
# of them, the detector takes a degree sign for Thai.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1"]
SEPARATORS = "\t;,| "  # the earlier wins a tie
SPACE_HANDICAP = 2
WIDE_ROW = 6  # cells; a narrower table may have been typed, and be ragged
SAMPLED_LINES = 40
SAMPLED_CHARACTERS = 120  # at each end of a line

_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+(,\d+([eE][-+]?\d+)?)?\s*")
_SWALLOWED_ROW = re.compile(r"\n.*\d[\t;,|]-?\d")


@dataclass(frozen=True)
class Text:
    lines: list[str]
    separator: str
    may_mislead: bool

    def sheet(self, end: int | None = None) -> Sheet:
        """Of the lines up to `end`."""
        rows = filled_rows(_records(self.lines[:end], self.separator))
        return Sheet(rows, None, self.separator, self.may_mislead)

    def columns_from(self, start: int) -> list[list[Any]] | None:
        """Of the further lines. None unless each of them is one row, and all are as wide."""
        lines = self.lines[start:]
        while lines and lines[-1].isspace():
            lines.pop()
        if not lines:
            return None
        text = "".join(lines).removesuffix("\n")
        if '"' in text:
            return _quoted_columns(lines, self.separator)
        # The end of each line becomes a cell, so that a column of those shows all to be as wide.
        cells = text.replace("\n", f"{self.separator}\n{self.separator}").split(self.separator)
        step = lines[0].count(self.separator) + 2
        if (
            len(cells) != step * len(lines) - 1
            or cells[step - 1 :: step].count("\n") != len(lines) - 1
        ):
            return None
        return [cells[column::step] for column in range(step - 1)]


def _quoted_columns(lines: list[str], separator: str) -> list[list[str]] | None:
    try:
        rows = list(_reader(lines, separator))
    except csv.Error:
        return None
    if len(rows) != len(lines) or len(set(map(len, rows))) > 1:
        return None
    return [list(map(itemgetter(column), rows)) for column in range(len(rows[0]))]


def read_text(data: bytes) -> Text:
    import chardet

    detected = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    if detected["encoding"] is None:
        raise FileError("file", "the file is neither text nor a workbook; save it as CSV or xlsx")
    # Files that were joined end to end have a byte-order mark at each seam.
    text = data.decode(detected["encoding"], "replace").replace("\ufeff", "").rstrip("\0\x1a")
    for line_end in "\n\r":
        _check_count(text, line_end, limits.MAX_FILE_LINES, "lines")
    # str.splitlines() would also split at characters that may be part of a cell.
    lines = io.TextIOWrapper(io.BytesIO(text.replace("\r\r\n", "\n").encode()), "utf-8").readlines()
    separator = _separator(lines)
    if separator == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
        text = "".join(lines)
    _check_count(text, separator, limits.MAX_FILE_CELLS, "cells")
    may_mislead = separator == ";" or "_" in text or ('"' if separator == "," else ",") in text
    if len(lines) > 2 and _ends_in_mid_number(lines[-3:], separator):
        lines[-1] = lines[-1].rpartition(separator)[0]
    return Text(lines, separator, may_mislead)


def _ends_in_mid_number(lines: list[str], separator: str) -> bool:
    """Whether the file was copied while a row was being written, as 0.5 of 0.523 would be."""
    earlier, before, last = (line.split(separator) for line in lines)
    if lines[-1].endswith("\n") or not len(last) < len(before) == len(earlier) >= WIDE_ROW:
        return False
    at = len(last) - 1
    return is_value(before[at]) and len(last[at]) < min(len(before[at]), len(earlier[at]))


def _check_count(text: str, mark: str, limit: int, unit: str) -> None:
    if len(text) > limit and text.count(mark) > limit:
        raise too_large("the file", limit, unit)


def _reader(lines: list[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[Any]]]:
    reader = _reader(lines, separator)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(map(_SWALLOWED_ROW.search, cells)):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise FileError(
            "file",
            f"line {line} opens a quotation mark that it does not close, or is not a row of a "
            "table; correct that line",
        ) from None


def _separator(lines: list[str]) -> str:
    """The one that leaves most of the text in cells that are numbers, times or wells.

    csv.Sniffer looks for equal counts in every line, which title rows and decimal commas defeat.
    """
    filled = list(filterfalse(str.isspace, lines))
    if _is_one_column(filled):
        return SEPARATORS[0]
    step = len(filled) // SAMPLED_LINES + 1
    sample = [_ends(line.rstrip("\n")) for line in filled[::step]]

    used = [mark for mark in SEPARATORS if any(mark in line for line in sample[1:])]
    if len(used) == 1 and used != [" "]:
        return used[0]

    scores = {
        mark: sum(_score(line, mark) for line in sample if mark in line) for mark in SEPARATORS
    }
    # Spaces also part the words of titles and labels, so they must do far better than the rest.
    spaces = scores.pop(" ")
    wins = spaces > SPACE_HANDICAP * max(scores.values())
    if wins and (2 * spaces > sum(map(len, sample)) or _are_aligned(sample)):
        return " "
    if not any(scores.values()):
        scores = {mark: sum(mark in line for line in sample) for mark in scores}
    return max(scores, key=scores.__getitem__)


def _ends(line: str) -> str:
    """A long line may begin with labels and a path, and have its numbers only after those."""
    if len(line) <= 2 * SAMPLED_CHARACTERS:
        return line
    return line[:SAMPLED_CHARACTERS] + line[-SAMPLED_CHARACTERS:]


def _score(line: str, separator: str) -> int:
    return sum(len(cell) + 1 for cell in line.split(separator) if cell and _is_plain(cell))


def _is_plain(cell: str) -> bool:
    cell = cell.strip(' "')
    return is_value(cell) or well_position(cell) is not None or row_position(cell) is not None


def _are_aligned(lines: list[str]) -> bool:
    """Whether most lines have the same number of words, and more than one."""
    counts = sorted(len(line.split()) for line in lines) or [0]
    usual = counts[len(counts) // 2]
    return usual > 1 and 2 * counts.count(usual) > len(counts)


def _is_one_column(lines: list[str]) -> bool:
    """Whether a header without a comma stands over numbers, so that any comma is a decimal one."""
    first = len(lines)
    while first and _DECIMAL_COMMA.fullmatch(lines[first - 1]):
        first -= 1
    return 0 < 2 * first <= len(lines) and not any(mark in lines[first - 1] for mark in "\t;,|")
