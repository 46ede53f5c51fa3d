"""Cells from xlsx workbooks, within limits that are checked before calamine sees them."""

import io
import re
import zipfile
import zlib
from typing import Any
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from ogive.readers.messages import FileError, too_large
from ogive.readers.sheets import Sheet, filled_rows
from ogive.schemas import limits

MAX_SHARED_TEXT = 1_000_000_000  # bytes, were every text cell a copy of the longest text

# Each finds a cell that may lie outside a box of a few million cells, from tall to wide.
_BOXES = (
    (rb"[A-Z]", 5),
    (rb"[A-Z]{1,2}+", 4),
    (rb"[A-J]?[A-Z]{1,2}", 3),
    (rb"[A-Z]{1,3}+", 2),
)
_OUTSIDE_BOX = [
    re.compile(rb'c(?! r="%b[0-9]{1,%d}+")(?<=[<:]c)[\s/>]' % columns_and_digits)
    for columns_and_digits in _BOXES
]
_REFERENCE = re.compile(r"([A-Za-z]*)(\d*)")


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        parts = _sheet_parts(data)
        return _read_sheets(data, any(b"#" in xml or b't="b"' in xml for xml in parts))
    except FileError:
        raise
    except (
        CalamineError,
        EOFError,
        RuntimeError,
        ValueError,
        expat.ExpatError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise FileError(
            "file", f"the workbook is damaged ({error}); save it again as xlsx or CSV"
        ) from None


def _read_sheets(data: bytes, has_errors_or_truths: bool) -> list[Sheet]:
    sheets = []
    cells = 0
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        for entry in workbook.sheets_metadata:
            if entry.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
            if sheet.end is None:
                continue
            cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
            _check_cells(cells)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            if has_errors_or_truths:
                rows = [list(map(_plain, row)) for row in rows]
            sheets.append(Sheet(filled_rows(enumerate(rows, start=1)), entry.name))
    return sheets


def _plain(cell: Any) -> Any:
    """#DIV/0! and TRUE as text. Python would take the latter for 1."""
    return cell.value if type(cell) is CellError else str(cell) if type(cell) is bool else cell


def _check_cells(cells: int) -> None:
    if cells > limits.MAX_FILE_CELLS:
        raise too_large(
            "the workbook", limits.MAX_FILE_CELLS, "cells, counting from A1 to each sheet's last"
        )


def _sheet_parts(data: bytes) -> list[bytes]:
    """The XML of each sheet, once it is known to be within the limits.

    Calamine allocates a sheet's whole rectangle at once, and ends the process if it cannot.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {name.lower() for name in archive.namelist()}
        if "xl/workbook.xml" not in names or names & {"xl/workbook.bin", "content.xml"}:
            raise FileError("file", "the file is not an xlsx workbook; save it as xlsx or CSV")
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise too_large("the unpacked workbook", limits.MAX_UNPACKED_BYTES, "bytes")
        sheets = []
        longest_text = 0
        for part in archive.infolist():
            with archive.open(part) as stream:
                xml = stream.read(part.file_size + 1)  # reaching the end verifies the checksum
            if part.filename.lower().endswith("sharedstrings.xml"):
                longest_text = max(map(len, xml.split(b"si>")))
            elif b"sheetData" in xml:
                sheets.append(xml)
    for xml in sheets:
        if all(pattern.search(xml) for pattern in _OUTSIDE_BOX):
            _Extent().check(xml)
        if longest_text * len(xml) > MAX_SHARED_TEXT < longest_text * xml.count(b't="s"'):
            raise too_large("the workbook", MAX_SHARED_TEXT, "bytes of text")
    return sheets


class _Extent:
    """Follows a sheet's cells one by one, since the size that it declares may be wrong."""

    def __init__(self) -> None:
        self.row = self.column = self.height = self.width = 0

    def check(self, xml: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.Parse(xml, True)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "c":
            self._move(attributes.get("r", ""))
        elif tag in ("v", "is"):  # a cell that is only formatted takes no room
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            _check_cells(self.height * self.width)

    def _move(self, reference: str) -> None:
        match = _REFERENCE.fullmatch(reference)
        if match is None or len(reference) > len("XFD1048576"):
            raise ValueError("a cell has an impossible address")
        column = 0
        for letter in match[1].upper():
            column = 26 * column + ord(letter) - ord("A") + 1
        self.row, self.column = int(match[2] or self.row), column or self.column + 1
