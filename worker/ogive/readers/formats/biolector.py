"""The logs of the BioLector I and Pro, and BioLection's export with a row for each well.

A log has a row for each well, filter set and cycle, among rows of references, process values and
comments. Each filter set is a channel.
"""

import re
from collections import defaultdict

from ogive.experiment.positions import well_position
from ogive.readers.across import table_across
from ogive.readers.columns import Column
from ogive.readers.curves import channel_of, curves_in
from ogive.readers.formats.headers import column_named, headers_with, key_of, names_in
from ogive.readers.messages import FileError
from ogive.readers.names import Heading, heading_of
from ogive.readers.sheets import Row, Sheet, text_of
from ogive.readers.tables import Table, check_parts, distinct, table_under

LOG_HEADERS = ({"reading", "wellnum", "filterset"}, {"type", "cycle", "well", "filterset"})
LOG_COLUMNS = 12  # any further ones are of the instrument's own state
LABELS = 4  # columns before the readings, in BioLection's export

_SETTING = re.compile(r"\[(\d{1,4})_(name|well)\] *(.+)")
_MEASUREMENT = re.compile(r"M|C\d+", re.IGNORECASE)
_OPTODE = re.compile(r"(?:ph|do|po2)(?![a-z])", re.IGNORECASE)


def read(sheets: list[Sheet]) -> list[Table]:
    tables = []
    for sheet in sheets:
        # The Pro's settings run to thousands of lines.
        is_pro = any(text.startswith("=====") for _, text in sheet.opening())
        for at in headers_with(sheet, ["filterset", "channel"], anywhere=is_pro):
            keys = list(map(key_of, sheet.rows[at].cells[:LOG_COLUMNS]))
            if any(log <= set(keys) for log in LOG_HEADERS):
                tables += _log(sheet, at)
                break
            if keys[1:LABELS] == ["content", "description", "channel"]:
                tables += _in_rows(sheet, at)
                break
    return tables


def _number(text: str) -> str:
    """A spreadsheet drops the zeros of 001."""
    return text.lstrip("0")


def _names(settings: list[Row]) -> tuple[dict[str, str], dict[str, str]]:
    """Of the filter sets and of the wells, by their numbers."""
    found: dict[str, dict[str, str]] = {"name": {}, "well": {}}
    in_table = False
    for row in settings:
        first = text_of(row.cells[0])
        if match := _SETTING.fullmatch(first):
            found[match[2]].setdefault(_number(match[1]), match[3])
        elif in_table and first.isdigit():
            found["name"][_number(first)] = text_of(row.at(1))
        elif first:
            in_table = list(map(key_of, row.cells[:2])) == ["filterset", "filtername"]
    filters = found["name"]
    return dict(zip(filters, distinct(filters.values()), strict=True)), found["well"]


def _log(sheet: Sheet, header: int) -> list[Table]:
    filters, wells = _names(sheet.rows[:header])
    names = names_in(sheet.rows[header])[:LOG_COLUMNS]
    keys = list(map(key_of, names))
    measured, at = defaultdict(list), keys.index("filterset")
    kinds = keys.index("reading" if "reading" in keys else "type")
    for row in sheet.rows[header + 1 :]:
        if _MEASUREMENT.fullmatch(text_of(row.at(kinds))):
            measured[_number(text_of(row.at(at)))].append(row)
    if not measured:
        message = "the BioLector's log has no measurements; export it after its first cycle"
        raise FileError("file", message)
    check_parts(len(measured))
    tables = []
    for number, rows in measured.items():
        table = table_under(sheet, names, rows)
        columns = table.columns
        x = next((column for column in columns if column.heading is Heading.TIME), None)
        well, y = (
            column_named(columns, "wellnum", "well"),
            column_named(columns, "amplitude", "amp1"),
        )
        if not (x and well and y):
            return []
        x.unit = "s"
        sample = column_named(columns, "description")
        curves = curves_in(table, [well], {"sample": sample} if sample else {})
        table.x = x
        table.curves = [c._replace(well=wells.get(_number(c.well), c.well)) for c in curves]
        name = filters.get(number) or f"filter set {number}"
        # An optode's signal is its phase, which the Pro also calibrates.
        optode = (column_named(columns, key) for key in ("cal", "phase") if _OPTODE.match(name))
        if signals := [*filter(None, optode)]:
            tables += [channel_of(table, each, f"{name}/{each.name}") for each in (*signals, y)]
        else:
            tables.append(channel_of(table, y, name))
    return tables


def _in_rows(sheet: Sheet, header: int) -> list[Table]:
    """Rows of temperatures and comments follow those of the wells."""
    filters, _ = _names(sheet.rows[:header])
    channels: dict[str, list[Row]] = {}
    times = None
    for row in sheet.rows[header + 1 :]:
        label = text_of(row.at(LABELS - 1))
        if well_position(text_of(row.cells[0])) and times and len(row.cells) > LABELS:
            channels.setdefault(label, [times]).append(row)
        elif not text_of(row.cells[0]) and heading_of(label) is Heading.TIME:
            times = row
    widest = max((len(rows[0].cells) for rows in channels.values()), default=0)
    check_parts(len(channels), len(sheet.rows), widest)
    tables = []
    for label, rows in channels.items():
        part = Sheet(rows, sheet.name, sheet.separator, sheet.may_mislead)
        table = table_across(part, 0, len(rows), LABELS, 0)
        table.x, table.titles = table.columns[0], [filters.get(_number(label), label)]
        table.x.unit = "h"
        for column, row in zip(table.columns[1:], rows[1:], strict=True):
            _describe(column, row)
        tables.append(table)
    return tables


def _describe(column: Column, row: Row) -> None:
    column.name = text_of(row.cells[0])
    column.facts = {"sample": sample} if (sample := text_of(row.at(2))) else {}
