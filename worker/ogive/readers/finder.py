"""Finds the tables among a file's titles, settings and results.

A table is known by its x: a name such as Time with values under it or beside it, a row of times,
or grids or lists of wells with a time each. Only in a file that has none of these are grids and
lists without times read, or any other block of numbers.
"""

import re
from dataclasses import dataclass

from ogive.readers import across, down, grids, lists
from ogive.readers.choice import is_time_course
from ogive.readers.facts import MAP_HEADINGS
from ogive.readers.messages import FileError
from ogive.readers.names import TIME_AXES, Heading, heading_of, names_a_temperature
from ogive.readers.numbers import is_marker, is_number
from ogive.readers.reads import Read, TimedReads, UntimedReads, holds_numbers, table_of_reads
from ogive.readers.sheets import Row, Sheet, text_of
from ogive.readers.tables import Table
from ogive.readers.times import is_value, is_word
from ogive.readers.titles import names_a_signal
from ogive.schemas.results import Notice, name_some

MIN_POINTS = 2
MIN_SHARE = 0.05  # of the largest table's cells; a smaller block is a summary or settings
MIN_PLATE_CELLS = 24

_DECIMAL = re.compile(r"(?<![^\s~])\d+[.,\uff0e]\d")


class NoTableError(FileError):
    """The sheets hold no readings at all."""


@dataclass(slots=True)
class _Block:
    """Tables, with the rows of the sheet that they account for."""

    tables: list[Table]
    rows: list[Row]

    @property
    def size(self) -> int:
        return sum(table.length * len(table.columns) for table in self.tables)

    @property
    def numbers(self) -> int:
        return sum(is_number(cell) for row in self.rows for cell in row.cells)


def find_tables(
    sheets: list[Sheet], x_column: str | None, has_x: bool
) -> tuple[list[Table], list[Notice]]:
    blocks = _Scan(x_column, has_x=True, plain=False).of(sheets)
    if not has_x:
        blocks = [block for block in blocks if is_time_course(block.tables[0])]
    blocks = [block for block in blocks if not _is_plate_map(block)] or blocks
    # A small table with a named x may be a setting, and a list of doses an endpoint's results.
    is_small = max((block.size for block in blocks), default=0) < MIN_PLATE_CELLS
    if is_small or _is_plate_map(blocks[0]):
        scan = _Scan(x_column, has_x, plain=True)
        others = scan.of(sheets)
        share = MIN_SHARE * sum(len(sheet.rows) for sheet in sheets)
        if is_small and sum(len(block.rows) for block in blocks) < share:
            blocks = others or blocks
        elif x_column is None and scan.largest_grid >= MIN_PLATE_CELLS:
            blocks = scan.untimed_blocks() or blocks
    if not blocks:
        raise NoTableError("file", _why_none(sheets))
    largest = max(block.size for block in blocks)
    blocks = [block for block in blocks if block.size >= min(MIN_SHARE * largest, MIN_PLATE_CELLS)]
    tables = [table for block in blocks for table in block.tables]
    first = tables[0]
    if len(tables) == 1 and first.titles and not names_a_signal(first.titles[0], first.sheet.rows):
        first.titles = []
    return tables, _unread(sheets, blocks)


def _is_plate_map(block: _Block) -> bool:
    """A list of wells with their concentrations would pass for a dose response."""
    headings = {column.heading for column in block.tables[0].columns}
    return {Heading.WELL, Heading.CONCENTRATION} <= headings and headings.isdisjoint(TIME_AXES)


class _Scan:
    def __init__(self, x_column: str | None, has_x: bool, plain: bool) -> None:
        self.x_column = x_column
        self.has_x = has_x
        self.plain = plain
        self.blocks: list[_Block] = []
        self.timed, self.untimed = TimedReads(), UntimedReads()
        self.lists: list[_Block] = []
        self.largest_grid = 0
        self.listed = 0  # the row after the last list of wells
        self.passed = 0  # and after the last block that had no time

    def of(self, sheets: list[Sheet]) -> list[_Block]:
        for sheet in sheets:
            position = floor = self.listed = self.passed = 0
            while (position := self._next_head(sheet.rows, position)) < len(sheet.rows):
                end = (
                    self._grid(sheet, position, floor)
                    or self._across(sheet, position, floor)
                    or self._list(sheet, position, floor)
                    or self._down(sheet, position, floor)
                )
                position, floor = (end, end) if end else (position + 1, floor)
        self.blocks += map(_block_of, self.timed.courses())
        # Beside readings without times, a lesser block of numbers is the settings.
        untimed = self.untimed_blocks()
        least = max([self.largest_grid, *(block.numbers for block in untimed)])
        return [block for block in self.blocks if not least or block.numbers > least] or untimed

    def untimed_blocks(self) -> list[_Block]:
        blocks = list(map(_block_of, self.untimed.courses()))
        for column in (column for block in blocks for column in block.tables[0].columns):
            if sample := self.untimed.samples.get(column.name):
                column.facts["sample"] = sample
        for row in self.untimed.map_rows:
            row.is_read = True
        return [*blocks, *self.lists]

    def _next_head(self, rows: list[Row], position: int) -> int:
        """Passes over rows that are numbers from end to end, as the row after them is too."""
        if self.plain or is_number(self.x_column or ""):
            return position
        for at in range(position, len(rows)):
            cells = rows[at].cells
            if not (is_number(cells[0]) and (len(cells) == 1 or is_number(cells[-1]))):
                return max(position, at - 1)
        return len(rows)

    def _grid(self, sheet: Sheet, position: int, floor: int) -> int | None:
        found, end = grids.lettered_grids(sheet.rows, position)
        if not found or not self.has_x:
            return None
        whole = [grid for grid in found if grid.has_rows_once()]
        if not self.plain and self.timed.add(sheet, whole, floor, position, end):
            return end
        if self._holds_series(found):
            return None
        if self.plain:
            self.untimed.add_grids(sheet, found, sheet.rows[self.passed : position])
            self.passed = end
            self.largest_grid = max(self.largest_grid, len(found[0].wells()))
        return end

    def _holds_series(self, found: list[grids.Grid]) -> bool:
        """Named A, B and C, under an x that happens to begin 1, 2."""
        grid, corner = found[0], found[0].corner()
        headings = set(map(heading_of, corner.texts()))
        is_small = len(grid.wells()) < MIN_PLATE_CELLS
        if down.axis_columns(corner, self.x_column):
            return is_small or headings != {Heading.CONCENTRATION} or self.x_column is not None
        return is_number(grid.header.at(max(grid.columns) + 1)) or (
            is_small and not headings.isdisjoint(MAP_HEADINGS) and holds_numbers(grid)
        )

    def _list(self, sheet: Sheet, position: int, floor: int) -> int | None:
        if not self.has_x or position < self.listed:
            return None
        if (found := lists.list_at(sheet.rows, position, floor)) is None:
            return None
        end = self.listed = position + len(found.body)
        if not lists.is_of_a_plate(found):
            return None
        if not self.plain:
            is_read = found.is_one_read() and self.timed.add(sheet, [found], floor, position, end)
            return end if is_read else None
        if found.is_one_read() and holds_numbers(found):
            self.untimed.add_list(sheet, found, sheet.rows[self.passed : end - len(found.lines())])
            self.passed = end
        elif tables := lists.tables_of_list(sheet, found):
            self.lists.append(_Block(tables, found.lines()))
        else:
            return None
        return end

    def _across(self, sheet: Sheet, position: int, floor: int) -> int | None:
        if pair := across.split_header(sheet.rows[position]):
            sheet.rows[position : position + 1] = pair
            return None
        start = across.first_column(sheet.rows, position, self.x_column, self.plain)
        if start is None or not self.has_x:
            return None
        end = across.last_series(sheet.rows, position, start)
        if end == position + 1:
            return None
        table = across.table_across(sheet, position, end, start, floor)
        self.blocks.append(_Block([table], sheet.rows[position:end]))
        return end

    def _down(self, sheet: Sheet, position: int, floor: int) -> int | None:
        rows = sheet.rows
        header: int | None = position
        if self.plain:
            first = position
            header, anchors = _plain_header(rows, position, floor)
            anchors = anchors[:1] if self.has_x else anchors
        else:
            anchors = down.axis_columns(rows[position], self.x_column)
            if not anchors:
                return None
            first = down.first_point(rows, position, anchors) or 0
            anchors = [at for at in anchors if first and is_value(rows[first].at(at))]
        if not anchors:
            return None
        end = down.last_point(rows, first, anchors)
        if end - first < MIN_POINTS:
            return None
        if self.plain and header is not None:
            first = header + 1
        if not self.plain and not any(
            is_number(cell)
            for row in rows[first:end]
            for at, cell in enumerate(row.cells)
            if at != anchors[0]
        ):
            return end
        tables = down.tables_down(sheet, header, first, end, anchors, floor)
        self.blocks.append(_Block(tables, rows[first if header is None else header : end]))
        return end


def _block_of(reads: list[Read]) -> _Block:
    return _Block([table_of_reads(reads)], [row for read in reads for row in read.block.lines()])


def _plain_header(rows: list[Row], first: int, floor: int) -> tuple[int | None, list[int]]:
    """For a row that may be a table's first: its header if it has one, and its value columns."""
    row = rows[first]
    values = [at for at, cell in enumerate(row.cells) if is_value(cell)]
    if not values or first + 1 == len(rows):
        return None, []
    below = rows[first + 1]
    if heading_of(text_of(row.at(0))) is Heading.WELL:
        return None, []  # as in "Well, 450"
    if any(is_value(below.at(at)) and is_word(row.at(at)) for at in range(values[0])):
        return None, []  # itself a header, with numbers for names
    header = first - 1
    while (
        header > floor
        and not rows[header].gap
        and (
            _is_unreadable_point(rows[header]) or _outranks(rows[header - 1], rows[header], values)
        )
    ):
        header -= 1
    if header >= floor:
        named = sum(bool(text_of(rows[header].at(at))) for at in values)
        if 2 * named > len(values) and not is_value(rows[header].at(values[0])):
            return header, values
    return None, values


def _is_unreadable_point(row: Row) -> bool:
    """A row such as "NA" or "about 0.3", which must not be taken for the header."""
    return all(is_marker(text) or _DECIMAL.search(text) for text in row.texts())


def _outranks(above: Row, row: Row, values: list[int]) -> bool:
    """Whether `above` has the names, and `row` their units or a first point with a word for x."""
    if not all(is_word(above.at(at)) for at in values):
        return False
    x, *readings = values
    is_point = 2 * sum(is_number(row.at(at)) for at in readings) > len(readings)
    return is_point or names_a_temperature(text_of(above.at(x)))


def _why_none(sheets: list[Sheet]) -> str:
    if not any(sheet.rows for sheet in sheets):
        return "the file is empty; send the export that holds the readings"
    for sheet in sheets:
        for position, row in enumerate(sheet.rows):
            if grids.lettered_grids(sheet.rows, position)[0]:
                return (
                    f"the file holds a plate grid ({sheet.span(row.line, row.line)}) but no "
                    "readings in it; if it is a plate map, send it as the layout"
                )
    return (
        "the file holds no table of numbers with two points or more; send one with a header row, "
        "a column for x and a column for each series"
    )


def _unread(sheets: list[Sheet], blocks: list[_Block]) -> list[Notice]:
    """Names the rows of numbers that belong to no table."""
    for block in blocks:
        for row in block.rows:
            row.is_read = True
    titles = {title for block in blocks for table in block.tables for title in table.titles}
    spans = []
    for sheet in sheets:
        runs: list[list[int]] = []
        in_run = False
        for position, row in enumerate(sheet.rows):
            if row.is_read:
                in_run = False
            elif _looks_like_readings(row, titles, sheet.rows[position - 1]):
                if not in_run:
                    runs.append([row.line, row.line])
                runs[-1][1], in_run = row.line, True
        spans += [sheet.span(*run) for run in runs]
    if not spans:
        return []
    message = (
        f"The numbers in {name_some(spans)} are outside the tables of series and were not read."
    )
    return [Notice(code="unread_rows", message=message)]


def _looks_like_readings(row: Row, titles: set[str], before: Row) -> bool:
    """Unlike a setting, which is a name and one number, away from any table."""
    texts = row.texts()
    numbers = sum(map(is_number, texts))
    if len(texts) == 1:
        return numbers == 1 and texts[0] not in titles
    if texts[0].endswith(":"):
        return False
    return (numbers > 1 and 2 * numbers > len(texts)) or (numbers > 0 and before.is_read)
