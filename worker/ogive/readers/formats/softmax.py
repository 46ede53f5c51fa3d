"""SoftMax Pro's text export.

Each plate has a line of settings, a header, and then its reads: in columns, or as grids whose rows
have no letters. A well is therefore known only by counting lines, empty ones too.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ogive.experiment.positions import MAX_COLUMNS, ROW_NAMES, row_position, well_position
from ogive.readers import times
from ogive.readers.formats.headers import key_of, names_in, starting_with
from ogive.readers.grids import Grid
from ogive.readers.messages import FileError, counted, quoted
from ogive.readers.names import READ, Heading, heading_of
from ogive.readers.numbers import is_number, rough_number
from ogive.readers.reads import Read, table_of_reads, uneven
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.tables import Table, check_parts, distinct, table_under

UNITS = {"absorbance": "OD", "fluorescence": "RFU", "timeresolved": "RFU", "luminescence": "RLU"}
MARGIN = 2  # columns, for the time and the temperature
WRONG_CLOCK = 30  # times the announced interval: minutes and seconds have become hours and minutes

_WAVELENGTHS = re.compile(r"(?:0|\d{3,4})(?: +(?:0|\d{3,4}))*")


@dataclass
class _Settings:
    """What a plate's first line announces."""

    name: str = ""
    kind: str = ""  # kinetic, endpoint, spectrum or wellscan
    unit: str | None = None
    reads: int = 0
    interval: int = 0  # seconds
    wavelengths: list[str] = field(default_factory=list)
    rows: range | None = None


def read(sheets: list[Sheet]) -> list[Table]:
    plates = [(sheet, *plate) for sheet in sheets for plate in _plates(sheet)]
    check_parts(len(plates))
    has_curves = any(settings.kind == "kinetic" for _, settings, _ in plates)
    names = distinct(settings.name for _, settings, _ in plates)
    tables = []
    for name, (sheet, settings, rows) in zip(names, plates, strict=True):
        own = _read_plate(sheet, settings, rows)
        for at, table in enumerate(own):
            title = " ".join(settings.wavelengths[at : at + 1])
            table.is_secondary = has_curves and settings.kind != "kinetic"
            if table.is_secondary:
                title = f"{title} {settings.kind}".strip()
            table.titles = [title] if title else []
            table.plate, table.y_unit = settings.name and name, settings.unit
        tables += own
    if len(plates) == 1:
        samples = _samples(plates[0][0])
        for column in (column for table in tables for column in table.columns):
            column.facts = dict(samples.get(well_position(column.name), {}))
    return tables


def _plates(sheet: Sheet) -> list[tuple[_Settings, list[Row]]]:
    """Each with its rows, from the header on."""
    rows = sheet.rows
    is_export = any(key_of(text).startswith(("blocks", "plate")) for _, text in sheet.opening())
    starts = [
        at + 1
        for at in (starting_with(sheet, ["plate"]) if is_export else ())
        if text_of(rows[at].cells[0]).endswith(":")
        and len(rows[at].cells) > MARGIN + 2
        and rows[at + 1 : at + 2]
        and _is_header(rows[at + 1])
    ]
    settings = [_settings(rows[start - 1]) for start in starts]
    if not starts:  # the grids may have been copied out alone
        # A header stands two rows above the first row that has no time.
        bare = (at - 2 for at, text in sheet.opening() if at > 1 and not text)
        starts = [at for at in bare if _heads_grids(rows, at)][:1]
        settings = [_Settings() for _ in starts]
    ends = [*starts[1:], len(rows)][: len(starts)]
    return [(own, rows[a:b]) for own, a, b in zip(settings, starts, ends, strict=True)]


def _settings(row: Row) -> _Settings:
    texts = names_in(row)
    keys = list(map(key_of, texts))
    unit = next((UNITS[key] for key in keys[:8] if key in UNITS), None)
    found = _Settings(texts[1], keys[4], unit)

    def number(at: int) -> int:
        return int(min(abs(rough_number(row.at(at)) or 0), 1e9))

    # Fluorescence has a field more than the other modes, before all of these.
    start = next((at + 2 for at in range(5, 9) if key_of(row.at(at)) in ("raw", "both")), 0)
    found.reads, found.interval = (number(start), number(start + 2)) if start else (0, 0)
    for at in range(13, min(len(texts), 18)):
        if _WAVELENGTHS.fullmatch(texts[at]) and number(at - 1) == len(texts[at].split()):
            found.wavelengths = [text for text in texts[at].split() if int(text)]
            rows = at + (4 if unit == "OD" else 13)
            if (first := number(rows)) and 0 < number(rows + 1) <= len(ROW_NAMES) + 1 - first:
                found.rows = range(first - 1, first - 1 + number(rows + 1))
            break
    return found


def _runs(row: Row) -> list[dict[int, int]]:
    """A grid's column numbers for each wavelength, if the row holds nothing else."""
    runs: list[dict[int, int]] = []
    for column, cell in enumerate(row.cells[1:], start=1):
        number = rough_number(cell) or 0.0
        if number.is_integer() and 1 <= number <= MAX_COLUMNS:
            if not runs or column - 1 not in runs[-1] or number < runs[-1][column - 1]:
                runs.append({})
            elif runs[-1][column - 1] != number - 1:
                return []
            runs[-1][column] = int(number)
        elif column >= MARGIN and text_of(cell):
            return []
    return runs


def _is_header(row: Row) -> bool:
    if any(is_number(cell) for cell in row.cells[:1]) or times.is_time(row.cells[0]):
        return False
    return bool(_runs(row) or well_position(text_of(row.cells[-1])))


def _heads_grids(rows: list[Row], at: int) -> bool:
    header, first, second = rows[at : at + 3]
    is_named = heading_of(text_of(header.at(0))) is Heading.TIME or (
        not text_of(header.at(0)) and heading_of(text_of(header.at(1))) is Heading.AMBIENT
    )
    if not (is_named and times.is_value(first.at(0)) and (runs := _runs(header))):
        return False
    margin = min(runs[0])
    return (
        not any(map(text_of, second.cells[:margin]))
        and row_position(text_of(first.at(margin - 1))) is None
    )


def _read_plate(sheet: Sheet, settings: _Settings, rows: list[Row]) -> list[Table]:
    """A table for each wavelength."""
    header, *body = rows
    if settings.kind == "wellscan":
        message = f"{quoted(settings.name)} is a scan across each well; export its reduced values"
        raise FileError("file", message)
    is_wide = not _runs(header)
    end = next((at for at, row in enumerate(body) if _ends_reads(row, header)), len(body))
    after = body[end].line if body[end:] else None
    reduced = list(takewhile(lambda row: not text_of(row.cells[0]), body[end:]))
    if not (body := body[:end]):
        return []
    tables = (
        _in_columns(sheet, header, body)
        if is_wide
        else _in_grids(sheet, settings, header, body, after)
    )
    tables = [
        t
        for t in tables
        if any(any(column.texts()) for column in t.columns[1:] if well_position(column.name))
    ]
    for table in tables:
        _name_x(table, settings, text_of(header.at(0)))
        if reduced:
            span = sheet.span(reduced[0].line, reduced[-1].line)
            table.warn("unread_rows", f"The reduced values in {span} were not read.")
    return tables


def _ends_reads(row: Row, header: Row) -> bool:
    """As "~End" does, or the header of the reduced values, which is the same without a margin."""
    if times.is_word(row.cells[0]):
        return True
    own = [text_of(cell) for cell in row.cells[MARGIN:]]
    return not text_of(row.at(0)) and len(own) > 1 and own == names_in(header)[MARGIN:][: len(own)]


def _in_columns(sheet: Sheet, header: Row, body: list[Row]) -> list[Table]:
    """Each wavelength begins again at the first time."""
    first = text_of(body[0].at(0))
    starts = [at for at, row in enumerate(body) if text_of(row.at(0)) == first]
    if first:  # a stopped run is padded with rows at time 0
        starts = [at for at in starts if not at or (len(body[at].cells) > MARGIN and body[at].gap)]
    check_parts(len(starts), len(body), len(header.cells))
    return [
        table_under(sheet, names_in(header), body[a:b]) for a, b in pairwise([*starts, len(body)])
    ]


def _in_grids(
    sheet: Sheet, settings: _Settings, header: Row, body: list[Row], after: int | None
) -> list[Table]:
    runs = _runs(header)
    check_parts(len(runs), len(body), len(header.cells))
    margin = min(runs[0])
    numbered = set(range(margin)).union(*runs)
    for row in body:
        if len(row.cells) > max(runs[-1]) + 1 or runs[1:]:
            for column in (at for at in range(len(row.cells)) if at not in numbered):
                if is_number(row.cells[column]):
                    raise FileError(
                        "file",
                        f"{sheet.place(header.line, column)} does not number the plate's column "
                        "under it; number the columns 1, 2, 3 and so on",
                    )
    starts = [at for at, row in enumerate(body) if not at or any(map(text_of, row.cells[:margin]))]
    blocks = [body[a:b] for a, b in pairwise([*starts, len(body)])]
    plate_rows = _plate_rows(sheet, settings, header, blocks, after, margin)
    # Wavelengths stand side by side, or else one after the other.
    first = text_of(body[0].at(0))
    again = [at for at, block in enumerate(blocks) if text_of(block[0].at(0)) == first]
    if first:  # a stopped run is padded with reads at time 0
        moving = {at - 1 for at, block in enumerate(blocks) if text_of(block[0].at(0)) != first}
        again = [at for at in again if not at or at in moving]
    check_parts(len(again) * len(runs))
    return [
        table_of_reads(
            [
                Read(sheet, Grid(header, columns, rows), top.at(0), "", sheet.place(top.line, 0))
                for (top, *_), rows in zip(blocks[a:b], plate_rows[a:b], strict=True)
            ]
        )
        for a, b in pairwise([*again, len(blocks)])
        for columns in runs
    ]


def _plate_rows(
    sheet: Sheet,
    settings: _Settings,
    header: Row,
    blocks: list[list[Row]],
    after: int | None,
    margin: int,
) -> list[list[tuple[int, Row]]]:
    """A plate row that was not read is an empty line, but so is one that an editor slipped in."""

    shapes = [tuple(row.line - block[0].line for row in block) for block in blocks]
    tried = [s for s, b in zip(shapes, blocks, strict=True) if s[1:] or len(b[0].cells) > margin]
    usual = Counter(tried or shapes).most_common(1)[0][0]
    spacing = 1
    if (usual[1:] or header.gap) and all(row.gap for block in blocks for row in block):
        spacing = 2
    if any(offset % spacing for offset in usual):
        spacing = 1
    model = blocks[shapes.index(usual)]
    # The time stands beside the first row that was read, under the empty lines of those before.
    lead = min([blocks[0][0].gap, *(block[0].gap - 1 for block in blocks[1:])])
    places = [max(lead, 0) // spacing + offset // spacing for offset in usual]
    if announced := settings.rows:
        filled = [at for at, row in zip(places, model, strict=True) if len(row.cells) > margin]
        following = blocks[1][0].line - blocks[0][0].gap if blocks[1:] else after
        room = (following - header.line - 1) // spacing if following else len(announced)
        if len(places) == len(announced):
            places = list(announced)
        elif filled:
            places = [at + max(0, announced.start - filled[0]) for at in places]
            if room < len(announced) or places[-1] >= announced.stop:
                raise FileError(
                    "file",
                    f"the grid in {sheet.span(model[0].line, model[-1].line)} does not fill the "
                    f"{counted(len(announced), 'row')} that its plate announces, so its wells "
                    "cannot be told; keep its empty lines, or export it in columns",
                )
    plate_rows = []
    for block, shape in zip(blocks, shapes, strict=True):
        # Only the last read can have been cut short; elsewhere a lost line would shift the wells.
        cut_short = block is blocks[-1] and shape == usual[: len(shape)]
        is_empty = shape == (0,) and len(block[0].cells) <= margin
        # Older versions put the reduced values under the last read, without a header.
        runs_on = block is blocks[-1] and shape[: len(usual)] == usual
        is_whole = len(shape) == len(usual) or (runs_on and block[len(usual)].gap >= spacing)
        if not (is_whole or cut_short or is_empty) or places[-1] >= len(ROW_NAMES):
            raise uneven(sheet, block)
        plate_rows.append(list(zip(places, block, strict=False)))
    return plate_rows


def _name_x(table: Table, settings: _Settings, name: str) -> None:
    x = table.x = table.columns[0]
    cells: list[Cell]
    if not any(x.texts()):
        x.name, cells = READ, list(map(str, range(table.length)))
    elif settings.kind == "spectrum":
        x.name, cells = name or "Wavelength", list(x.cells)
    else:
        x.name, cells = name or "Time", [_full_clock(cell) for cell in x.cells]
        seconds = [times.seconds_of(cell) or 0 for cell in cells[:2]]
        if 0 < WRONG_CLOCK * settings.interval < seconds[-1] - seconds[0]:
            raise FileError(
                "file",
                f"the plate was read every {settings.interval} s, but {x.place(1)} is far later; a "
                "spreadsheet takes m:ss for h:mm, so send the export as it was saved",
            )
        if table.length < settings.reads:
            message = f"{quoted(settings.name)} has {table.length} of its {settings.reads} reads."
            table.warn("fewer_reads", message)
    x.refill(cells)
    x.heading = heading_of(x.name)


def _full_clock(cell: Cell) -> Cell:
    """Its first hour is in minutes and seconds, whatever the header says."""
    return f"0:{text_of(cell)}" if times.clock_fields(cell) == 2 else cell


def _samples(sheet: Sheet) -> dict[tuple[int, int] | None, dict[str, str]]:
    """From the tables of groups. Each sample is named in the row of its first well."""
    found: dict[tuple[int, int] | None, dict[str, str]] = {}
    starts = starting_with(sheet, ["group"])
    for start, end in pairwise([*starts, len(sheet.rows)]):
        title, *rows = sheet.rows[start:end]
        keys = [key_of(cell) for row in rows[:1] for cell in row.cells]
        wells = next((at for at, key in enumerate(keys) if key in ("well", "wells")), None)
        if keys[:1] != ["sample"] or wells is None:
            continue
        group = text_of(title.at(1))
        amount = next(
            (at for at, key in enumerate(keys) if key.startswith(("conc", "standardv"))), -1
        )
        known: dict[str, str] = {}
        for row in rows[1:]:
            if not (well := well_position(text_of(row.at(wells)))):
                break
            if sample := text_of(row.at(0)):
                known = {"sample": sample, "group": group}
                if key_of(group).startswith("standard"):
                    known |= {"role": "standard", "concentration": text_of(row.at(amount))}
            found[well] = known
    return found
