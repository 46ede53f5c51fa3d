"""Several plates as one experiment, whether they are files, or blocks or sheets of one file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from ogive.readers import formats
from ogive.readers.cells import common_unit
from ogive.readers.channels import read_channels
from ogive.readers.curves import with_columns_named
from ogive.readers.documents import Document
from ogive.readers.finder import NoTableError, find_tables
from ogive.readers.messages import FileError, named, quoted, too_large
from ogive.readers.sections import by_plate, without_plate
from ogive.readers.sheets import Sheet
from ogive.readers.tables import Table, check_parts, choice_meant, distinct
from ogive.readers.titles import may_be_one_signal
from ogive.readers.traces import Signal
from ogive.readers.uniform import find_uniform
from ogive.schemas import limits
from ogive.schemas.files import FileOptions
from ogive.schemas.requests import XMode
from ogive.schemas.results import Notice


class File(NamedTuple):
    name: str | None
    data: bytes


class Found(NamedTuple):
    signals: list[Signal]
    notices: list[Notice]  # those that belong to no one channel


def read_plates(files: Sequence[File], options: FileOptions, x: XMode) -> Found:
    """Every channel of the files, or only `options.channel`, with the ids of their series."""
    if len(files) > limits.MAX_FILES:
        raise too_large("the upload", limits.MAX_FILES, "files")
    found = _read_file(files[0], options, x) if len(files) == 1 else _read_files(files, options, x)
    for signal in found.signals:
        if len(signal.traces) > limits.MAX_SERIES:
            raise too_large("the upload", limits.MAX_SERIES, "series")
        several = len({trace.plate for trace in signal.traces}) > 1
        ids = (
            f"{t.plate}/{t.name}" if several and t.plate and not t.name_has_plate else t.name
            for t in signal.traces
        )
        for trace, unique in zip(signal.traces, distinct(ids), strict=True):
            trace.id = unique
            if len(unique) > limits.MAX_ID_LENGTH:
                raise too_large(f"the name {quoted(unique)}", limits.MAX_ID_LENGTH, "characters")
            if trace.y.size > limits.MAX_POINTS:
                raise too_large(f"the series {quoted(unique)}", limits.MAX_POINTS, "points")
    return found


def _read_files(files: Sequence[File], options: FileOptions, x: XMode) -> Found:
    stems = (PurePath(file.name or f"plate {at}").stem for at, file in enumerate(files, start=1))
    parts, points = {}, 0
    for stem, file in zip(distinct(stems), files, strict=True):
        try:
            parts[stem] = _read_file(file, options, x)
        except FileError as error:
            message = f"in {quoted(file.name or stem)}, {error.message}"
            raise FileError(error.field, message, error.choices) from None
        points += sum(trace.y.size for signal in parts[stem].signals for trace in signal.traces)
        if points > limits.MAX_VALUES:
            raise too_large("the upload", limits.MAX_VALUES, "readings")
    traces = {stem: [t for s in part.signals for t in s.traces] for stem, part in parts.items()}
    uses = Counter(plate for own in traces.values() for plate in {trace.plate for trace in own})
    for stem, own in traces.items():
        plates = {trace.plate for trace in own}
        # Exports all call their plate "Plate 1".
        if None in plates or any(uses[plate] > 1 or plate in parts for plate in plates):
            for trace in own:
                trace.update(plate=f"{stem}/{trace.plate}" if len(plates) > 1 else stem)
                trace.name_has_plate = False
    return _merged(parts)


def _read_file(file: File, options: FileOptions, x: XMode) -> Found:
    found = _read_document(Document(file.data), options, x)
    if options.channel is not None:
        if not (chosen := _chosen(found, options.channel)):
            names = [signal.name for signal in found.signals if signal.name]
            remedy = f"choose from {named(names)}" if names else "the file has only one; name none"
            message = f"no channel is named {quoted(options.channel)}; {remedy}"
            raise FileError("channel", message, names)
        found = Found(chosen, found.notices)
    for trace in (trace for signal in found.signals for trace in signal.traces):
        trace.file = file.name
    return found


def _chosen(found: Found, channel: str) -> list[Signal]:
    wanted = choice_meant(channel, [signal.name for signal in found.signals if signal.name])
    if wanted is not None:
        return [signal for signal in found.signals if signal.name == wanted]
    alone = (replace(s, traces=[t for t in s.traces if t.plate == channel]) for s in found.signals)
    held = [signal for signal in alone if signal.traces]
    return held if len(held) == 1 else []


def _read_document(document: Document, options: FileOptions, x: XMode) -> Found:
    if tables := formats.tables_in_standard(document):
        return _read_tables(tables, options, x)
    if x != "absent" and (uniform := find_uniform(document, options)):
        return _read_found(*uniform, options, x)
    if tables := formats.tables_in_sheets(document.sheets, options):
        return _read_tables(tables, options, x)
    return _read_sheets(document.sheets, options, x)


def _read_tables(tables: list[Table], options: FileOptions, x: XMode) -> Found:
    check_parts(sum(table.x is not None for table in tables))
    tables = with_columns_named(tables, options)
    plates: dict[str | None, list[Table]] = {}
    for table in tables:
        plates.setdefault(table.plate, []).append(table)
    if len(plates) < 2:
        return Found(*read_channels(tables, options, x))
    names = distinct((name or "plate")[: limits.MAX_ID_LENGTH] for name in plates)
    parts = (Found(*read_channels(own, options, x)) for own in plates.values())
    return _as_plates(dict(zip(names, parts, strict=True)))


def _find(sheets: list[Sheet], options: FileOptions, x: XMode) -> Found:
    return _read_found(*find_tables(sheets, options.x_column, has_x=x != "absent"), options, x)


def _read_found(tables: list[Table], unread: list[Notice], options: FileOptions, x: XMode) -> Found:
    signals, notices = _read_tables(tables, options, x)
    return Found(signals, unread + notices)


def _read_sheets(sheets: list[Sheet], options: FileOptions, x: XMode) -> Found:
    parts, empty = {}, []
    for plate, own in by_plate(sheets).items():
        try:
            parts[plate] = _find(own, options, x)
        except NoTableError:
            empty.append(plate)
    # Beside time courses, a plate that has only a grid has its results there, or its map.
    timed = {
        plate: part for plate, part in parts.items() if part.signals[0].quantity.kind != "read"
    }
    empty += [plate for plate in parts if timed and plate not in timed]
    if len(parts := timed or parts) > 1:
        found = _as_plates(parts)
        if empty:
            message = f"No table of readings was found for {named(empty)}."
            found.notices.append(Notice(code="unread_table", message=message))
        # A block can still be chosen alone, by the name that it has as a channel.
        if options.channel is None or _chosen(found, options.channel):
            return found
    return _find(sheets, options, x)


def _as_plates(parts: dict[str, Found]) -> Found:
    for plate, part in parts.items():
        for signal in part.signals:
            signal.name = None if signal.name == plate else without_plate(signal.name or "") or None
            for trace in signal.traces:
                trace.update(plate=trace.plate or plate)
    return _merged(parts)


def _merged(parts: dict[str, Found]) -> Found:
    """Channels go together by name, or else by their order where that can be right."""
    lists = [part.signals for part in parts.values()]
    by_name: dict[object, dict[str, Signal]] = {}
    for source, part in parts.items():
        for at, signal in enumerate(part.signals):
            by_name.setdefault((signal.name or "").casefold() or at, {})[source] = signal
    channels = list(by_name.values())
    if len({len(channels), *map(len, lists)}) > 1 and len(set(map(len, lists))) == 1:
        in_order = [dict(zip(parts, row, strict=True)) for row in zip(*lists, strict=True)]
        names = [{signal.name for signal in channel.values()} for channel in in_order]
        ranks = [{signal.is_secondary for signal in channel.values()} for channel in in_order]
        if max(map(len, ranks)) == 1 and all(
            may_be_one_signal(a, b) for alike in names for a in alike for b in alike
        ):
            channels = in_order
    notices = [n for source, part in parts.items() for n in prefixed(source, part.notices)]
    signals = [_joined(channel, [s for s in parts if s not in channel]) for channel in channels]
    if len(signals) > 1:
        titles = (signal.name or f"table {at}" for at, signal in enumerate(signals, start=1))
        signals = [replace(s, name=name) for s, name in zip(signals, distinct(titles), strict=True)]
    return Found(signals, notices)


def _joined(channel: dict[str, Signal], lacking: list[str]) -> Signal:
    (first, signal), *_ = channel.items()
    names = list(dict.fromkeys(each.name for each in channel.values() if each.name))
    joined = replace(signal, name=next(iter(names), None), traces=[], columns=[], notices=[])
    for source, each in channel.items():
        if each.quantity.unit != signal.quantity.unit:
            message = (
                f"x is not in one unit in {named([first, source])}; state it in both, or set x_unit"
            )
            raise FileError("x_unit", message)
        joined.concentration_unit = common_unit(
            joined.concentration_unit, each.concentration_unit, quoted(source)
        )
        joined.traces += each.traces
        joined.add_columns(each.columns)
        joined.notices += prefixed(source, each.notices)
    if len({name.casefold() for name in names}) > 1:
        message = f"The plates' channels {named(names)} were taken for one."
        joined.notices.append(Notice(code="channels_differ", message=message))
    if lacking:
        message = f"There are no readings of this channel in {named(lacking)}."
        joined.notices.append(Notice(code="channels_differ", message=message))
    return joined


def prefixed(source: str | None, notices: list[Notice]) -> list[Notice]:
    return [Notice(code=notice.code, message=f"{source}: {notice.message}") for notice in notices]
