"""The parts of a file that belong to each of several plates, known by captions and sheet names."""

import re
from dataclasses import replace

from ogive.readers.grids import lettered_grids
from ogive.readers.sheets import Row, Sheet, text_of
from ogive.readers.spelling import spelling_key
from ogive.schemas import limits

INDENT = 3  # columns, within which a caption begins

_NAMED = re.compile(
    r"(?<![a-z])plate[ _#:.-]*(?:(?:no|nr|number|id)\b[ .:#]*)?"
    r"(?:[a-z]?\d+[a-z]?(?![ -]?well)|(?<=[ _-])[a-z])(?![a-z\d])",
    re.IGNORECASE,
)
_SETTING = re.compile(r"(?:plate ?(?:number|no|nr|id|name|barcode)\.?|barcode):?|plate:", re.I)
_STARTS = re.compile(r"plate|barcode", re.IGNORECASE)


def by_plate(sheets: list[Sheet]) -> dict[str, list[Sheet]]:
    """Empty unless several plates are named. What comes before the first goes with it."""
    captions = [_captions(sheet) for sheet in sheets]
    names: dict[str, str] = {}
    for name, _ in (caption for found in captions for caption in found.values()):
        names.setdefault(spelling_key(name), name[: limits.MAX_ID_LENGTH])
    if len(names) < 2:
        return {}
    plates: dict[str, list[Sheet]] = {name: [] for name in names.values()}
    for sheet, found in zip(sheets, captions, strict=True):
        shares: dict[str, list[Row]] = {}
        name = next(iter(found.values()))[0] if found else next(iter(plates))
        rows = shares.setdefault(names[spelling_key(name)], [])
        for position, row in enumerate(sheet.rows):
            if position in found:
                name, rest = found[position]
                rows = shares.setdefault(names[spelling_key(name)], [])
                rows += [rest] if rest.cells else []
            else:
                rows.append(row)
        for name, rows in shares.items():
            plates[name] += [replace(sheet, rows=rows)] if rows else []
    return {name: parts for name, parts in plates.items() if parts}


def without_plate(text: str) -> str:
    return _NAMED.sub("", text).strip(" _-:,()") if _NAMED.search(text) else text


def _captions(sheet: Sheet) -> dict[int, tuple[str, Row]]:
    """By position, the plate that a row names and what else it says. The sheet's name is at -1."""
    found = {}
    for position, row in enumerate(sheet.rows):
        cell = row.cells[0] or next(filter(None, row.cells[:INDENT]), "")
        if not isinstance(cell, str) or len(cell) < len("plate") or not _STARTS.search(cell):
            continue
        texts, named = row.texts(), _NAMED.search(cell)
        if texts[1:] and _SETTING.fullmatch(texts[0]):
            found[position] = texts[1], row
        elif named and (len(texts) == 1 or lettered_grids(sheet.rows, position)[0]):
            cells = [without_plate(cell) if each is cell else each for each in row.cells]
            found[position] = named[0], Row(row.line, cells * any(map(text_of, cells)), row.gap + 1)
    named = _NAMED.search(sheet.name or "")
    # Each sheet of an export may call its own plate the first.
    if named and len({name for name, _ in found.values()}) < 2:
        return {-1: (named[0], Row(0, [], 0))} | {
            at: (named[0], row) for at, (_, row) in found.items()
        }
    return found
