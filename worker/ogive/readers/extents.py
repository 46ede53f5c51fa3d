"""The size of an xlsx workbook's sheets, measured before their cells are made."""

import re
from xml.parsers import expat

from ogive.readers.messages import too_large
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


def check_cells(cells: int) -> None:
    if cells > limits.MAX_FILE_CELLS:
        raise too_large(
            "the workbook", limits.MAX_FILE_CELLS, "cells, counting from A1 to each sheet's last"
        )


def check_xlsx(parts: dict[str, bytes]) -> list[bytes]:
    """Returns the XML of each sheet. Raises `ValueError` if that is damaged."""
    sheets = []
    longest_text = 0
    for name, xml in parts.items():
        if name.lower().endswith("sharedstrings.xml"):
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
        try:
            parser.Parse(xml, True)
        except (expat.ExpatError, LookupError) as error:
            raise ValueError(error) from None

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "c":
            self._move(attributes.get("r", ""))
        elif tag in ("v", "is"):  # a cell that is only formatted takes no room
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            check_cells(self.height * self.width)

    def _move(self, reference: str) -> None:
        match = _REFERENCE.fullmatch(reference)
        if match is None or len(reference) > len("XFD1048576"):
            raise ValueError("a cell has an impossible address")
        column = 0
        for letter in match[1].upper():
            column = 26 * column + ord(letter) - ord("A") + 1
        self.row, self.column = int(match[2] or self.row), column or self.column + 1
