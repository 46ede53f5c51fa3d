"""Gives each series what a plate map says of its well."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath

from ogive.experiment.positions import in_capitals, well_position
from ogive.readers.cells import common_unit, echoed, labels_of
from ogive.readers.checks import check_decimal_mark
from ogive.readers.columns import Column
from ogive.readers.description import Description, describe
from ogive.readers.maps import Key, find_map, well_key
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.names import Heading, words_of
from ogive.readers.sheets import Sheet
from ogive.readers.spelling import spelling_key
from ogive.readers.traces import Signal, Trace
from ogive.schemas.fields import check_metadata
from ogive.schemas.files import MapColumn
from ogive.schemas.results import Notice, name_some

_NUMBERS = re.compile(r"\d{1,9}")
_GUARD = re.compile(r"^'(?=[=+\-@])")
_NUMBERED_PLATE = re.compile(r"(?:p|plate)?[ _#-]*0*(\d{1,9})")


def apply_map(signal: Signal, sheets: list[Sheet]) -> list[Notice]:
    traces = signal.traces
    table, notices = find_map(sheets, {well_key(name) for t in traces for name in (t.id, t.name)})
    for column in table.columns:
        _unguard(column)
    wells, *columns = table.columns
    plate = _plate_column(wells, columns, traces)
    plates = [""] * table.length
    if plate and labels_of(plate):  # a spreadsheet may have written plate 1 as 1.0
        plates = ["" if name is None else str(name) for name in echoed(table, plate)]
    if plate and "" in plates:
        raise FileError("layout", f"{plate.place(plates.index(''))} names no plate; fill it in")
    names = [trace.name for trace in traces]
    own = in_capitals(names, beside=wells.texts())
    wells.refill(in_capitals(wells.texts(), beside=names))
    rows = _index(wells, plates, [column for column in columns if column is not plate])
    has_sample = not signal.names_give_way and any(trace.contents.sample for trace in traces)
    found = describe(table, columns, plate, is_map=True, has_sample=has_sample)

    # Series that tell their own wells apart need no plate to be found, and take theirs from it.
    by_well = {key: row for (_, key), row in rows.items()}
    is_enough = len(by_well) == len(rows)
    if plate is None or (is_enough and not any(trace.plate for trace in traces)):
        matched = [_first(by_well, t, name) for t, name in zip(traces, own, strict=True)]
        if plate:
            firsts: dict[str, str] = {}
            found.fields["plate"] = [firsts.setdefault(spelling_key(name), name) for name in plates]
    else:
        meant = _plates_meant(traces, list(dict.fromkeys(plates)), notices)
        by_plate: dict[str, dict[Key, int]] = defaultdict(dict)
        for label, key in rows:
            by_plate[label][key] = rows[label, key]
        matched = [
            _first(by_plate[meant.get(t.plate, "")], t, name)
            for t, name in zip(traces, own, strict=True)
        ]
    if matched.count(None) == len(matched):
        raise FileError(
            "layout",
            f"the plate map names {named(wells.texts())} but the file has "
            f"{named(trace.id for trace in traces)}; name the wells as the file does",
        )

    if has_sample and "sample" in found.fields:
        _keep_samples(signal, found.columns)
    _take_unit(signal, found, matched)
    for trace, row in zip(traces, matched, strict=True):
        if row is not None:
            trace.describe(found, row)
            try:
                check_metadata(trace.metadata)
            except ValueError as error:
                raise FileError("layout", f"the cells beside {wells.place(row)} {error}") from None
    signal.add_columns(found.columns)
    check_decimal_mark(table)

    if unmapped := [trace.id for trace, row in zip(traces, matched, strict=True) if row is None]:
        message = f"The plate map says nothing of {name_some(unmapped)}."
        notices.append(Notice(code="wells_not_in_layout", message=message))
    if unread := sorted(set(rows.values()).difference(matched)):
        absent = name_some([f"{plates[row]}/{wells.text(row)}".lstrip("/") for row in unread])
        message = f"The file has no readings of {absent}, which the plate map names."
        notices.append(Notice(code="wells_not_in_file", message=message))
    return notices + table.notices


def _take_unit(signal: Signal, found: Description, matched: list[int | None]) -> None:
    """The map's, which must be the file's too if any well keeps its concentration from there."""
    if not found.concentration_unit:
        return
    doses = found.fields["concentration"]
    is_mixed = any(
        trace.contents.concentration and (row is None or doses[row] is None)
        for trace, row in zip(signal.traces, matched, strict=True)
    )
    own = signal.concentration_unit if is_mixed else None
    signal.concentration_unit = common_unit(own, found.concentration_unit, "the plate map")


def _unguard(column: Column) -> None:
    """A CSV file from Ogive has an apostrophe before +IPTG, lest a spreadsheet calculate it."""
    if any(isinstance(cell, str) and _GUARD.match(cell) for cell in column.cells):
        column.refill([_GUARD.sub("", c) if isinstance(c, str) else c for c in column.cells])


def _first(rows: dict[Key, int], trace: Trace, name: str) -> int | None:
    """The row for its id or its name, or for its well if that has several targets."""
    names = [name] if trace.id == trace.name else [trace.id, name]
    names += filter(well_position, name.split("/")[:1])
    return next((rows[key] for key in map(well_key, names) if key in rows), None)


def _plate_column(wells: Column, columns: list[Column], traces: list[Trace]) -> Column | None:
    """A run, a batch or a file is a plate only if that is what tells the wells apart."""
    repeats = len(set(map(well_key, wells.texts()))) < len(wells.cells)
    known = {spelling_key(name) for t in traces for name in (t.plate, t.file) if name}
    for column in columns:
        words = words_of(column.name)
        if column.heading is Heading.PLATE and "plate" in words and any(column.texts()):
            return column
    for column in columns:
        may_be = column.heading is Heading.PLATE or words_of(column.name)[:1] in (
            ["file"],
            ["filename"],
            ["barcode"],
        )
        if may_be and (repeats or known & set(map(spelling_key, column.texts()))):
            return column
    return None


def _index(wells: Column, plates: list[str], columns: list[Column]) -> dict[tuple[str, Key], int]:
    rows: dict[tuple[str, Key], int] = {}
    for row, (plate, name) in enumerate(zip(plates, wells.texts(), strict=True)):
        if not name:
            raise FileError("layout", f"{wells.place(row)} names no well; fill it in")
        first = rows.setdefault((spelling_key(plate), well_key(name)), row)
        if first != row and any(column.cells[first] != column.cells[row] for column in columns):
            raise FileError(
                "layout",
                f"{quoted(name)} in {wells.place(row)} is also in {wells.place(first)}, with "
                'other contents; list each well once, or add a column "plate"',
            )
    return rows


def _plates_meant(
    traces: list[Trace], labels: list[str], notices: list[Notice]
) -> dict[str | None, str]:
    """The map's key for each plate: by its name or its file's, or else by a number in those."""
    files = {trace.plate: trace.file or "" for trace in traces}
    keys = list(dict.fromkeys(map(spelling_key, labels)))
    numbered = {int(m[1]): key for key in keys if (m := _NUMBERED_PLATE.fullmatch(key))}

    def by_name(plate: str | None) -> set[str]:
        names = plate or "", files[plate], PurePath(files[plate]).stem
        return set(keys).intersection(map(spelling_key, names))

    def by_number(plate: str | None) -> set[str]:
        numbers = map(int, _NUMBERS.findall(plate or PurePath(files[plate]).stem)[-1:])
        return {numbered[number] for number in numbers if number in numbered}

    def matches(rule: Callable[[str | None], set[str]]) -> dict[str | None, str]:
        return {plate: found.pop() for plate in files if len(found := rule(plate)) == 1}

    if meant := matches(by_name):
        return meant
    meant = matches(by_number)
    if len(set(meant.values())) == len(files) and all(
        _NUMBERED_PLATE.fullmatch(spelling_key(p or "")) for p in files
    ):
        return meant
    names = [plate or file or "the file" for plate, file in files.items()]
    if len(set(meant.values())) < len(files):
        if len(files) != len(keys) or (keys[1:] and sorted(numbered) != [*range(1, len(keys) + 1)]):
            raise FileError(
                "layout",
                f"the map's plates are {named(labels)} but those of the readings are "
                f"{named(names)}; name them alike",
            )
        meant = dict(zip(files, [numbered[n] for n in sorted(numbered)] or keys, strict=True))
    pairs = [f"{quoted(name)} for {quoted(meant[p])}" for name, p in zip(names, files, strict=True)]
    message = (
        f"No plate of the map has the name of one that was read; {name_some(pairs)} was assumed."
    )
    notices.append(Notice(code="assumed_plates", message=message))
    return meant


def _keep_samples(signal: Signal, columns: list[MapColumn]) -> None:
    """A file's strains stay, as a factor, where the map gives compounds. Its "samples" give way."""
    own, new = (
        next((c.name for c in each if c.taken_as == "sample"), "")
        for each in (signal.columns, columns)
    )
    if own and "sample" not in own.casefold() and spelling_key(own) != spelling_key(new):
        signal.columns = [
            MapColumn(name=own, taken_as="factor") if c.name == own else c for c in signal.columns
        ]
        for trace in signal.traces:
            if trace.contents.sample:
                trace.update(factors=trace.contents.factors | {own: trace.contents.sample})
