"""Readings that are one grid, or one list of wells, for each read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat

from ogive.experiment.positions import row_position
from ogive.readers.captions import number_in, time_in, titles_in
from ogive.readers.facts import MAP_HEADINGS
from ogive.readers.grids import Grid, numbered_runs
from ogive.readers.lists import WellList
from ogive.readers.messages import FileError
from ogive.readers.names import READ, Heading, heading_of, unit_in
from ogive.readers.numbers import is_marker, is_number
from ogive.readers.sections import without_plate
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, check_parts, check_size, table_of
from ogive.readers.times import is_value
from ogive.readers.titles import label_in, names_a_reading

CAPTION_ROWS = 4  # above a grid, in which its time may stand
SETTING_ROWS = 12  # above a list
MIN_READS = 3  # blocks that nothing tells apart; two may be two plates

_LAYOUT = re.compile(r"\b(?:layout|map)\b", re.IGNORECASE)

Block = Grid | WellList


@dataclass(slots=True)
class Read:
    sheet: Sheet
    block: Block
    time: Cell
    """Or its number, if `time_name` is READ. Empty if it has neither."""
    time_name: str
    time_place: str
    title: str = ""
    tag: str = ""


class TimedReads:
    """Gathers the blocks whose time is in a caption or in the corner."""

    def __init__(self) -> None:
        self.reads: list[Read] = []
        self._title = ""  # which only the first read may have
        self._end: tuple[str | None, int] | None = None  # of the last read

    def add(self, sheet: Sheet, blocks: Sequence[Block], floor: int, first: int, end: int) -> bool:
        """The blocks span the rows `first` to `end`. Returns whether any is timed."""
        count = len(self.reads)
        for block in blocks:
            is_grid = isinstance(block, Grid)
            above = sheet.rows[
                max(floor, first - (CAPTION_ROWS if is_grid else SETTING_ROWS)) : first
            ]
            corner = [block.corner()] if isinstance(block, Grid) else []
            stated = ((row, time_in(row)) for row in (*corner, *reversed(above)))
            if found := next(((row, moment) for row, moment in stated if moment), None):
                row, moment = found
                titles = titles_in([other for other in above if other is not row])
                self._title = moment.rest or (titles[-1] if titles else self._title)
                name = moment.name if unit_in(moment.name) or ":" in moment.name else "Time"
                place = sheet.span(row.line, row.line)
                self.reads.append(
                    Read(sheet, block, moment.value, name, place, self._title, moment.tag)
                )
            elif self._end == (sheet.name, first - 1) and (titles := titles_in(above)):
                # Another channel of the last read has only its title.
                self.reads.append(replace(self.reads[-1], block=block, title=titles[0]))
        if len(self.reads) > count:
            self._end = sheet.name, end
        return len(self.reads) > count

    def courses(self) -> list[list[Read]]:
        reads = self.reads
        if 1 < len({read.tag for read in reads}) <= len(reads) // MIN_READS:
            reads = [replace(read, title=f"{read.title} {read.tag}".strip()) for read in reads]
        return [course for course in _by_channel(reads) if len(course) > 1]


class UntimedReads:
    """Gathers blocks that have at most a number. What one's captions say holds for the next."""

    def __init__(self) -> None:
        self.reads: list[Read] = []
        self.samples: dict[str, str] = {}  # by well, from a grid of them
        self.map_rows: list[Row] = []
        self._number = self._signal = self._caption = self._wording = ""
        self._wordings: list[str] = []  # of the rows above each read, without their numbers

    def add_grids(self, sheet: Sheet, grids: list[Grid], above: list[Row]) -> None:
        is_layout = any(_LAYOUT.search(title) for title in titles_in(above[-1:]))
        self._note(above[: len(above) - is_layout])
        for grid in grids:
            for beside, layer in grid.layers(is_alone=len(grids) == 1).items():
                heading = heading_of(beside or grid.label())
                if heading is Heading.SAMPLE:
                    self.samples |= {well: text_of(name) for well, name in layer.cells().items()}
                    self.map_rows += layer.lines()
                elif is_layout or heading in MAP_HEADINGS - {Heading.CONCENTRATION}:
                    continue
                elif layer.has_rows_once() and holds_numbers(layer):
                    self._add(sheet, layer, beside or grid.label(), is_enough=bool(beside))

    def add_list(self, sheet: Sheet, wells: WellList, above: list[Row]) -> None:
        self._note(above)
        self._add(sheet, wells, wells.label, is_enough=False)

    def _note(self, above: list[Row]) -> None:
        self._wording = "".join(filter(str.isalpha, "".join(t for r in above for t in r.texts())))
        titles = titles_in([row for row in above if not number_in(row)])
        if numbered := next(filter(None, map(number_in, reversed(above[-CAPTION_ROWS:]))), None):
            self._number, self._caption = str(numbered[0]), numbered[1]
        elif titles and titles[-1] in above[-1].texts():
            self._number, self._caption = "", label_in(titles[-1]) or titles[-1]
        signals = [*filter(names_a_reading, titles), *filter(None, map(label_in, titles))]
        self._signal = signals[-1] if signals else self._signal

    def _add(self, sheet: Sheet, block: Block, label: str, is_enough: bool) -> None:
        """`is_enough` says that the label names the channel without the captions."""
        number = self._number
        if numbered := number_in(Row(0, [label], 0)):
            number, label, is_enough = str(numbered[0]), numbered[1], False
        caption = without_plate(self._caption)
        names = (
            [label] if is_enough else [self._signal, "" if caption.isdigit() else caption, label]
        )
        title = "/".join(dict.fromkeys(filter(None, names)))
        lines = block.lines()
        place = sheet.span(lines[0].line, lines[-1].line)
        self.reads.append(Read(sheet, block, number, READ, place, title))
        self._wordings.append(self._wording)

    def courses(self) -> list[list[Read]]:
        """An endpoint is a course of one read, at 0."""
        courses = _by_channel([read for read in self.reads if read.time])
        alike: dict[tuple[str | None, str], list[int]] = {}
        for at, read in enumerate(self.reads):
            if not read.time:
                alike.setdefault((read.sheet.name, read.title), []).append(at)
        for places in alike.values():
            reads = [self.reads[at] for at in places]
            if len(reads) < MIN_READS or len({self._wordings[at] for at in places[1:]}) > 1:
                courses += [[read] for read in reads]
            else:
                courses.append([replace(read, time=str(at)) for at, read in enumerate(reads)])
        check_parts(len(courses))
        return [course if course[1:] else [replace(course[0], time="0")] for course in courses]


def holds_numbers(block: Block) -> bool:
    texts = [text for text in map(text_of, block.cells().values()) if text and not is_marker(text)]
    return 2 * sum(map(is_number, texts)) > len(texts)


def _by_channel(reads: list[Read]) -> list[list[Read]]:
    """A time that comes again under one title is another channel's."""
    seen: Counter[tuple[str, ...]] = Counter()
    channels: dict[tuple[str, int], list[Read]] = {}
    for read in reads:
        seen[key := (read.title, text_of(read.time))] += 1
        channels.setdefault((read.title, seen[key]), []).append(read)
    return list(channels.values())


def table_of_reads(reads: list[Read]) -> Table:
    """With a column for each well."""
    wells = list(dict.fromkeys(chain.from_iterable(read.block.wells() for read in reads)))
    check_size(len(reads), len(wells))
    rows = [[read.time, *map(read.block.cells().get, wells, repeat(""))] for read in reads]

    def place(column: int, point: int) -> str:
        read = reads[point]
        if not column:
            return read.time_place
        if wells[column - 1] not in read.block.wells():
            return f"the read at {read.time_place}"
        return read.block.place(read.sheet, wells[column - 1])

    table = table_of(reads[0].sheet, [reads[0].time_name, *wells], rows, place)
    table.x = table.columns[0]
    table.titles = [reads[0].title] if reads[0].title else []
    return table


def reads_under_header(sheet: Sheet, header: Row, body: list[Row], x: int) -> list[list[Read]]:
    """The reads of each channel, if the rows under a time and column numbers have row letters."""
    runs = numbered_runs(header)
    if not runs or len(body) < 2:
        return []
    margin = min(runs[0]) - 1
    if any(row_position(text_of(row.at(margin))) is None for row in body[:3]):
        return []
    # The time may be repeated in each row.
    starts = [
        at
        for at, row in enumerate(body)
        if is_value(row.at(x)) and (not at or row.at(x) != body[at - 1].at(x))
    ]
    channels: list[list[Read]] = [[] for _ in runs]
    for start, end in pairwise([*starts, len(body)]):
        block = body[start:end]
        letters = [row_position(text_of(row.at(margin))) for row in block]
        if None in letters or len(set(letters)) < len(letters):
            raise uneven(sheet, block)
        rows = [(letter or 0, row) for letter, row in zip(letters, block, strict=True)]
        moment = block[0].at(x), text_of(header.at(x)), sheet.place(block[0].line, x)
        for reads, columns in zip(channels, runs, strict=True):
            reads.append(Read(sheet, Grid(header, columns, rows), *moment))
    return channels


def uneven(sheet: Sheet, block: list[Row]) -> FileError:
    return FileError(
        "file",
        f"the grid in {sheet.span(block[0].line, block[-1].line)} has other rows than the rest, so "
        "its wells cannot be told; restore its rows or remove that read",
    )
