"""OmniLog's kinetic export. A plate is known by its position in the incubator.

That is a column of each row in newer files, and a line above each plate's table in older ones.
"""

from collections import defaultdict

from ogive.experiment.positions import well_position
from ogive.readers.down import sums_up
from ogive.readers.formats.headers import key_of, names_in, opening_with
from ogive.readers.numbers import is_number
from ogive.readers.sheets import Row, Sheet, text_of
from ogive.readers.tables import Table, check_parts, distinct, table_under
from ogive.schemas import limits

FIRST_FIELDS = ("datafile", "platefile")
PLATE_FIELDS = (*FIRST_FIELDS, "setuptime", "position")
NOTED_FIELDS = ("platetype", "strainname", "strainnumber", "samplenumber")


def read(sheets: list[Sheet]) -> list[Table]:
    known = [sheet for sheet in sheets if opening_with(sheet, FIRST_FIELDS)]
    tables = [table for sheet in known for table in _tables(sheet)]
    for table, name in zip(tables, distinct(table.plate or "" for table in tables), strict=True):
        table.plate = name
        table.titles = [name] if name and len(tables) == 1 else []
    return tables


def _tables(sheet: Sheet) -> list[Table]:
    plates: dict[tuple[str | None, ...], list[Row]] = defaultdict(list)
    described: dict[tuple[str | None, ...], tuple[list[str], int, dict[str, str]]] = {}
    settings: dict[str, str] = {}
    header: list[str] = []
    keys: list[str] = []
    for row in sheet.rows:
        if keys and any(map(is_number, row.cells[len(keys) - 1 :])) and not sums_up(row.cells[0]):
            fields = settings | {
                key: text_of(cell) for key, cell in zip(keys, row.cells, strict=False)
            }
            plate = tuple(map(fields.get, PLATE_FIELDS))
            plates[plate].append(row)
            described.setdefault(plate, (header, len(keys) - 1, fields))
        elif "hour" in (own := list(map(key_of, row.cells))) and well_position(
            text_of(row.cells[-1])
        ):
            header, keys = names_in(row), own[: own.index("hour") + 1]
        elif own[0] in (*PLATE_FIELDS, *NOTED_FIELDS):
            settings[own[0]], keys = text_of(row.at(1)), []
    widest = max((len(header) for header, _, _ in described.values()), default=0)
    check_parts(len(plates), len(sheet.rows), widest)
    tables = []
    for plate, rows in plates.items():
        header, hour, fields = described[plate]
        table = table_under(sheet, header, rows)
        table.columns = table.columns[hour:]
        table.x, table.plate = table.columns[0], fields.get("position")
        # A strain is no sample here, since its wells differ in their substrates.
        if note := ", ".join(filter(None, map(fields.get, NOTED_FIELDS))):
            for column in table.columns[1:]:
                column.facts = {"notes": note[: limits.MAX_ID_LENGTH]}
        tables.append(table)
    return tables
