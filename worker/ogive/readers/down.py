"""Tables whose points run down the sheet, under a header."""

from functools import cache
from itertools import pairwise

from ogive.experiment.positions import well_position
from ogive.readers import grids
from ogive.readers.facts import MAP_HEADINGS, REPLICATE, unlabelled
from ogive.readers.messages import FileError, quoted
from ogive.readers.names import AXES, TIME_AXES, Heading, heading_of, is_summary, unit_in
from ogive.readers.numbers import is_marker, is_number
from ogive.readers.reads import reads_under_header, table_of_reads
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, table_under
from ogive.readers.times import is_time, is_value, is_word
from ogive.readers.titles import titles_above

MAX_HEADER_ROWS = 8  # of units, sample names or derived results, between the names and the points
MAX_REMARKS = 3  # rows of text in the middle of a table


def axis_columns(row: Row, x_column: str | None) -> list[int]:
    """Where a row has a name for x."""
    found = {column for column, name in row.names().items() if heading_of(name) in AXES}
    if wanted := (x_column or "").strip().casefold():
        found |= {at for at, cell in enumerate(row.cells) if text_of(cell).casefold() == wanted}
    return sorted(found)


def first_point(rows: list[Row], header: int, anchors: list[int]) -> int | None:
    """The first row under a header with a value in an anchor column, if a table starts there."""
    width = len(rows[header].texts())
    counts = heading_of(text_of(rows[header].at(anchors[0]))) is Heading.CYCLE  # before "18S"
    if width < 2 or (is_time(rows[header].at(anchors[0] + 1)) and not counts):
        return None  # a setting, such as the time of day
    for position in range(header + 1, min(header + 1 + MAX_HEADER_ROWS, len(rows))):
        row = rows[position]
        if any(is_value(row.at(column)) for column in anchors):
            return position if width > 2 or len(row.texts()) > 1 or not row.gap else None
        if not _adds_to_header(row, rows[header], anchors[0]):
            return None
    return None


def _adds_to_header(row: Row, header: Row, x: int) -> bool:
    """Whether a row says more of the header's columns, and is not a header itself."""
    label = row.at(x)
    heading = heading_of(text_of(label))
    if _is_unit(label) or heading in MAP_HEADINGS - {Heading.CONCENTRATION}:
        return True
    if heading in (*TIME_AXES, Heading.X) or 2 * len(row.texts()) < len(header.texts()):
        return _wells_in(header) > 1 and heading is Heading.OTHER and not row.gap
    if heading is Heading.CONCENTRATION:
        amounts = any(text[0].isdigit() for text in row.texts())
        return amounts and len(row.cells) <= len(header.cells)
    if heading is Heading.OTHER and is_word(label):
        return _wells_in(header) > 1 or any(map(is_number, row.cells))
    return True


def _is_unit(cell: Cell) -> bool:
    text = text_of(cell).strip("()[]")
    return text.isalpha() and unit_in(text) is not None


def last_point(rows: list[Row], first: int, anchors: list[int]) -> int:
    """The row after the table. Empty rows, remarks and rows without an x do not end it."""
    width = len(rows[first].texts())
    end = first + 1
    latest = first  # with an x
    stride = 1  # rows from one x to the next, which is the height of a grid
    remarks = 0
    x, *others = anchors
    is_x, is_sum = cache(is_value), cache(sums_up)  # a long table repeats its times and labels
    for position in range(first + 1, len(rows)):
        row = rows[position]
        adjoins = position == end and not row.gap
        label, last = row.cells[0], len(row.cells) - 1
        if is_sum(label) or (not adjoins and _lists_wells(row) and not _lists_wells(rows[first])):
            break
        if (x <= last and is_x(row.cells[x])) or any(map(is_x, map(row.at, others))):
            if not adjoins or (last <= x and width > 1):
                filled = len(row.texts())
                is_title = filled == 1 < width and not is_time(row.cells[-1])  # such as 600
                if (is_title and _heads(rows, position + 1)) or (
                    not adjoins and grids.lettered_grids(rows, position)[0]
                ):
                    break
                if not (adjoins or 2 * filled > width or (position == end and filled > 1)):
                    continue
            end, latest, stride, remarks = position + 1, position, position - latest, 0
            continue
        words = sum(map(is_word, row.cells))
        if _heads(rows, position) or grids.lettered_grids(rows, position)[0]:
            break
        in_grid = position == end and position - latest < stride and not text_of(label)
        if (adjoins or in_grid) and words < len(row.texts()) and words <= width // 2:
            end += 1  # readings without an x, which are reported later
        elif (remarks := remarks + (words > 0)) > MAX_REMARKS or (
            2 * words > width > 1 and words > 1 and is_word(row.at(x))
        ):
            break
    return end


def _lists_wells(row: Row) -> bool:
    label = text_of(row.cells[0])
    return well_position(label) is not None or heading_of(label) is Heading.WELL


def sums_up(label: Cell) -> bool:
    return isinstance(label, str) and is_summary(label.strip())


def _heads(rows: list[Row], position: int) -> bool:
    """Whether a row is the header of another table."""
    if position >= len(rows) or len(rows[position].texts()) < 2:
        return False
    texts = rows[position].texts()
    return bool(axis_columns(rows[position], None)) or all(map(well_position, texts[-2:]))


def tables_down(
    sheet: Sheet, header: int | None, first: int, end: int, anchors: list[int], floor: int
) -> list[Table]:
    """`header` is None for bare numbers. Rows before `floor` belong to an earlier table."""
    rows = sheet.rows
    if header is None:
        names = [f"column {at + 1}" for at in range(max(len(row.cells) for row in rows[first:end]))]
        return [_table(sheet, names, [], rows[first:end], titles_above(rows, first, floor))]
    top = header
    if header > floor and _wells_in(rows[header - 1]) > max(1, _wells_in(rows[header])):
        top -= 1
    top = _top_of_map(rows, top, anchors[0], floor)
    titles = titles_above(rows, top, floor)
    channels = reads_under_header(sheet, rows[header], rows[first:end], anchors[0])
    if channels:
        tables = list(map(table_of_reads, channels))
        tables[0].titles = titles
        return tables
    between = rows[header + 1 : first]
    untimed = [row for row in between if _holds_readings(row, anchors[0])]
    if _are_a_map(rows[header], between, anchors[0]):
        untimed = []
    headers = [*rows[top : header + 1], *(row for row in between if row not in untimed)]
    for row in headers:
        row.is_read = True
    margin = anchors[0] - 1
    if untimed and is_word(untimed[-1].at(margin)) and not text_of(rows[first].at(margin)):
        titles = [text_of(untimed[-1].at(margin))]  # a label where the readings begin
    naming = max(headers, key=lambda row: (_wells_in(row) * _may_name(row), row is rows[header]))
    names = [
        text_of(naming.at(column)) or text_of(rows[header].at(column))
        for column in range(max(len(row.cells) for row in headers))
    ]
    for column in (column for column in anchors if column < len(names)):
        units = [text_of(row.at(column)) for row in between if _is_unit(row.at(column))]
        names[column] = " ".join([text_of(rows[header].at(column)), *units])
    described = [row for row in headers if row is not naming and not _is_unit(row.at(anchors[0]))]
    if top < header and _holds_amounts(rows[header]):  # the map's last row, and x has no name
        names, described = ["", *map(text_of, rows[top].cells[1:])], headers[1:]
    body = [*untimed, *rows[first:end]]
    return [
        _table(sheet, _cover(sheet, names, body, rows[header]), described, body, titles, anchors[0])
    ]


def _label_of(row: Row, x: int) -> str:
    label = text_of(row.at(x)) or text_of(row.at(0))
    return "" if is_marker(label) else label


def _holds_amounts(row: Row) -> bool:
    label, *cells = row.texts()
    return heading_of(label) is Heading.CONCENTRATION and all(map(is_number, cells))


def _may_name(row: Row) -> bool:
    """Samples too are called S1 and S2."""
    return heading_of(text_of(row.at(0))) not in MAP_HEADINGS


def is_in_a_header(rows: list[Row], position: int) -> bool:
    """Whether a row such as "replicate, 1, 2, 3" is of a map, over a header with times under it."""
    for at in range(position, min(position + MAX_HEADER_ROWS, len(rows) - 1)):
        if not is_word(label := rows[at].at(0)):
            return False
        if heading_of(text_of(label)) in TIME_AXES:
            return at > position and not is_value(rows[at].at(1)) and is_value(rows[at + 1].at(0))
    return False


def _top_of_map(rows: list[Row], header: int, x: int, floor: int) -> int:
    """The first of the labelled rows that stand on a header and are as wide, if they are a map."""
    top = header
    while (
        top > max(floor, header - MAX_HEADER_ROWS)
        and is_word(_label_of(rows[top - 1], x))
        and 2 * len(rows[top - 1].texts()) > len(rows[header].texts())
        and x + 2 < len(rows[top - 1].cells) <= len(rows[header].cells)
    ):
        top -= 1
    headings = {heading_of(_label_of(row, x)) for row in rows[top:header]}
    return top if headings & MAP_HEADINGS else header


def _are_a_map(header: Row, between: list[Row], x: int) -> bool:
    """Whether the rows under the names describe the series, and are not readings without an x."""
    labels = [_label_of(row, x) for row in between]
    if any(heading_of(label) in (Heading.REPLICATE, Heading.CONCENTRATION) for label in labels):
        return True
    if not between or any(labels) or len(between) > 2 or _wells_in(header) > 1:
        return False
    # Without labels, the first row counts replicates.
    counts = [text for text in between[0].texts() if not is_marker(text)]
    return "1" in counts and all(map(REPLICATE.fullmatch, counts))


def _holds_readings(row: Row, x: int) -> bool:
    return any(map(is_number, row.cells)) and heading_of(text_of(row.at(x))) is Heading.OTHER


def _wells_in(row: Row) -> int:
    """How many different wells it names, if it names little else."""
    texts = row.texts()
    sample = texts[-MAX_HEADER_ROWS:]
    return len(set(texts)) if 2 * sum(map(bool, map(well_position, sample))) > len(sample) else 0


def _cover(sheet: Sheet, names: list[str], body: list[Row], header: Row) -> list[str]:
    """A name, if only an empty one, for every column that the body fills."""
    longer = [row for row in body if len(row.cells) > len(names)]
    if not longer:
        return names
    if sheet.name is None:
        extra = {len(row.cells) - len(names) for row in body}
        if extra == {1} and all(text_of(row.at(0)) == str(at) for at, row in enumerate(body, 1)):
            return ["", *names]  # R gives its row numbers no header
        width = max(len(names), len(header.cells) + header.padding)
        for row in longer:
            if is_number(cell := row.at(width)):
                raise FileError(
                    "file",
                    f"line {row.line} has {len(row.cells)} cells but the header has {width}, "
                    f"which leaves {quoted(text_of(cell))} without a name; name every column, and "
                    "quote any cell that holds the separator",
                )
    return names + [""] * (max(len(row.cells) for row in longer) - len(names))


def _table(
    sheet: Sheet,
    names: list[str],
    described: list[Row],
    body: list[Row],
    titles: list[str],
    x: int = 0,
) -> Table:
    if len(names) == 1:
        body = _with_empty_rows(body)
    table = table_under(sheet, names, body)
    for at, row in enumerate(described):
        label = _label_of(row, x)
        if heading_of(label) in TIME_AXES:
            label = text_of(row.at(0)) if x else ""
        key = label or unlabelled(at)
        for column, text in zip(table.columns[1:], map(text_of, row.cells[1:]), strict=False):
            if text and not is_marker(text):
                column.facts[key] = text
    table.titles = titles
    return table


def _with_empty_rows(body: list[Row]) -> list[Row]:
    """In a lone column an empty row is a missing reading, unless every other row is one."""
    if all(row.gap for row in body[1:]):
        return body
    rows = body[:1]
    for before, row in pairwise(body):
        for line in range(before.line + 1, row.line):
            rows.append(Row(line, [""], 0))
        rows.append(row)
    return rows
