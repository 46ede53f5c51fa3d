"""Finds a plate map in a file, as a list of wells or as grids."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from ogive.experiment.positions import well_position
from ogive.readers import grids
from ogive.readers.columns import Column
from ogive.readers.down import axis_columns
from ogive.readers.long import row_and_column
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.names import TIME_AXES, Heading, heading_of
from ogive.readers.numbers import is_marker, is_number
from ogive.readers.sections import by_plate
from ogive.readers.sheets import Row, Sheet, text_of
from ogive.readers.spelling import spelling_key
from ogive.readers.tables import Table, distinct, table_under
from ogive.readers.times import is_word
from ogive.schemas.results import Notice

MAX_TITLE_ROWS = 50  # above a list
MAX_FACTS = 100  # columns of a list; a table that is wider holds readings
PROBED = 5  # rows under a header

_MAP_HEADINGS = frozenset(Heading) - {
    Heading.OTHER,
    Heading.TIME,
    Heading.CYCLE,
    Heading.X,
    Heading.CHANNEL,
}

Key = tuple[int, int] | str


def well_key(name: str) -> Key:
    """The same for all spellings of a well or an id."""
    return well_position(name) or spelling_key(name)


def find_map(sheets: list[Sheet], ids: set[Key]) -> tuple[Table, list[Notice]]:
    """Its first column is the wells. The maps of several plates become one, with a plate column."""
    plates = {name: found for name, own in by_plate(sheets).items() if (found := _find(own, ids))}
    if len(plates) > 1:
        notices = [notice for _, own in plates.values() for notice in own]
        return _stacked({name: table for name, (table, _) in plates.items()}), notices
    if found := _find(sheets, ids):
        return found
    raise FileError(
        "layout",
        'the file holds no plate map; send a list with a "well" column, or a grid with '
        "column numbers above and row letters beside it",
    )


def _stacked(plates: dict[str, Table]) -> Table:
    tables = list(plates.values())
    starts = list(accumulate((table.length for table in tables), initial=0))
    shares: dict[str, dict[int, Column]] = {}
    for number, table in enumerate(tables):
        for column in table.columns:
            shares.setdefault(spelling_key(column.name), {})[number] = column

    def joined(parts: dict[int, Column]) -> Column:
        def place(point: int) -> str:
            number = bisect(starts, point) - 1
            return parts.get(number, tables[number].columns[0]).place(point - starts[number])

        pieces = (parts[n].cells if n in parts else [""] * t.length for n, t in enumerate(tables))
        first = next(iter(parts.values()))
        column = Column(first.name, [cell for piece in pieces for cell in piece], place)
        column.heading, column.is_result = first.heading, first.is_result
        return column

    wells, *others = map(joined, shares.values())
    names = [name for name, table in plates.items() for _ in range(table.length)]
    return Table(tables[0].sheet, [wells, Column("plate", names, wells.place), *others])


def _find(sheets: list[Sheet], ids: set[Key]) -> tuple[Table, list[Notice]] | None:
    """A list wins over grids, which exports also use for results."""
    lists = [table for sheet in sheets if (table := _list_in(sheet, ids))]
    lists.sort(
        key=lambda table: not any(column.heading in _MAP_HEADINGS for column in table.columns[1:])
    )
    found = lists[0] if lists else _grids_in(sheets)
    if found is None:
        return None
    notices = []
    if len(lists) > 1:
        message = (
            f"The plate map was taken from sheet {quoted(lists[0].sheet.name or '')}, and not from "
            f"{named(other.sheet.name or '' for other in lists[1:])}."
        )
        notices.append(Notice(code="several_layouts", message=message))
    return found, notices


def _list_in(sheet: Sheet, ids: set[Key]) -> Table | None:
    for position, header in enumerate(sheet.rows[:MAX_TITLE_ROWS]):
        names = [text_of(cell) for cell in header.cells]
        if not 2 <= len(header.texts()) <= MAX_FACTS or any(map(is_number, names)):
            continue
        body, units = sheet.rows[position + 1 :], Row(0, [], 0)
        keys = _well_columns(table_under(sheet, names, body[1 : 1 + PROBED]).columns, ids)
        if body[1:] and keys and _states_units(body[0], keys):
            units, *body = body
        elif not body or not (
            keys := _well_columns(table_under(sheet, names, body[:PROBED]).columns, ids)
        ):
            continue
        if well_key(names[keys[0]]) in ids or well_position(names[keys[0]]):
            raise FileError(
                "layout",
                f"the list of wells in {sheet.span(header.line, header.line)} has no header; add "
                'one such as "well, sample, concentration"',
            )
        body = [row for row in body if len(row.texts()) > 1]
        columns = table_under(sheet, names, body).columns
        for at, column in enumerate(columns):
            if column.name and (unit := text_of(units.at(at)).strip("()[] -")):
                column.name += f" ({unit})"
        texts = [
            "".join(cells) for cells in zip(*(columns[at].texts() for at in keys), strict=True)
        ]
        if _is_timed(header) and 2 * len(set(texts)) <= len(texts):
            return None  # readings in long form
        if longer := [row for row in body if len(row.cells) > len(names) and sheet.name is None]:
            raise FileError(
                "layout",
                f"line {longer[0].line} has more cells than the header; name every column, and "
                "quote any cell that holds the separator",
            )
        rest = [column for at, column in enumerate(columns) if at not in keys and column.name]
        return Table(sheet, [Column("well", texts, columns[keys[0]].place), *rest])
    return None


def _is_timed(row: Row) -> bool:
    headings = (heading_of(text_of(row.at(at))) for at in axis_columns(row, None))
    return any(heading in TIME_AXES for heading in headings)


def _states_units(row: Row, keys: list[int]) -> bool:
    """Whether the row under a list's header names no well, and so says more of the columns."""
    margin = {text_of(row.at(at)).casefold().strip("()[] -:") for at in keys}
    return margin <= {"", "unit", "units"} and not any(map(is_number, row.cells))


def _well_columns(columns: list[Column], ids: set[Key]) -> list[int]:
    """The column that names the wells, or the two that give their rows and columns."""

    def names_series(column: Column) -> bool:
        keys = [well_key(text) for text in column.texts()]
        known = [key in ids or isinstance(key, tuple) for key in keys]
        return bool(column.name) and known[:1] == [True] and 2 * sum(known) > len(known)

    wells = [column for column in columns if column.heading is Heading.WELL]
    keys = (
        [column for column in wells if names_series(column)][:1]
        or row_and_column(columns)
        or [column for column in wells if not {column.name, ""} & set(column.texts()[:1])][:1]
        or [column for column in columns if names_series(column)][:1]
    )
    return [columns.index(column) for column in keys]


def _layers(sheet: Sheet) -> Iterator[tuple[str, grids.Grid]]:
    """Each grid with its label: in the right margin, in the corner, or in the row above."""
    position = floor = 0
    while position < len(sheet.rows):
        found, end = grids.lettered_grids(sheet.rows, position)
        for grid in found:
            margin, last = min(grid.columns) - 1, max(grid.columns)
            above = sheet.rows[position - 1].cells if position > floor else []
            captions = [
                text for text in map(text_of, above[margin * (len(found) > 1) : last + 1]) if text
            ]
            labels = [*filter(None, [grid.label()]), *(captions if len(captions) == 1 else ())]
            labels.sort(key=lambda label: _heading(label) is Heading.OTHER)
            if sheet.name and _heading(sheet.name) is not Heading.OTHER:
                labels.append(sheet.name)
            for beside, layer in grid.layers(is_alone=len(found) == 1).items():
                if not layer.has_rows_once():
                    raise FileError(
                        "layout",
                        f"the grid in {sheet.span(grid.header.line, layer.rows[-1][1].line)} has a "
                        "row without a letter; give each row its letter",
                    )
                yield beside or next(iter(labels), ""), layer
        position, floor = (end, end) if found else (position + 1, floor)


def _heading(label: str) -> Heading:
    """Exports number their grids, as in "4. Sample IDs"."""
    return heading_of(label.lstrip("0123456789. "))


def _grids_in(sheets: list[Sheet]) -> Table | None:
    layers = [(label, sheet, grid) for sheet in sheets for label, grid in _layers(sheet)]
    if not layers:
        return None
    filled = (well for *_, grid in layers for well, cell in grid.cells().items() if text_of(cell))
    wells = list(dict.fromkeys(filled))
    exports = {sheet.name for sheet in sheets if any(map(_is_timed, sheet.rows))}

    def column(label: str, sheet: Sheet, grid: grids.Grid) -> Column:
        cells = grid.cells()
        made = Column(
            label, [cells.get(well, "") for well in wells], lambda at: grid.place(sheet, wells[at])
        )
        made.heading = _heading(label)
        if made.heading in (Heading.OTHER, Heading.TIME) and sheet.name in exports:
            made.is_result = not any(is_word(c) and not is_marker(text_of(c)) for c in made.cells)
        return made

    columns = [column(*layer) for layer in layers]
    for made, name in zip(columns, distinct(c.name or "grid" for c in columns), strict=True):
        made.name = name
    places = Column("well", wells, lambda point: f"well {wells[point]}")
    return Table(layers[0][1], [places, *columns])
