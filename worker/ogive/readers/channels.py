"""The tables of one plate as named channels."""

from collections import Counter
from itertools import chain

import numpy as np

from ogive.readers.axis import Quantity
from ogive.readers.cells import common_unit
from ogive.readers.intervals import apply_interval
from ogive.readers.messages import FileError, named, too_large
from ogive.readers.parts import Part
from ogive.readers.series import read_table
from ogive.readers.tables import Table, check_parts, distinct
from ogive.readers.traces import Signal
from ogive.schemas import limits
from ogive.schemas.files import FileOptions
from ogive.schemas.requests import XMode
from ogive.schemas.results import Notice


def read_channels(
    tables: list[Table], options: FileOptions, x: XMode
) -> tuple[list[Signal], list[Notice]]:
    """All of them, and the warnings that belong to none."""
    notices = []
    parts: list[Part] = []
    refusals = []
    for table in tables:
        try:
            parts += read_table(table, options, x)
        except FileError as error:
            refusals.append((table, error))
    # A table beside the readings, such as a plate map, need not have their columns.
    largest = max(tables, key=lambda t: (not t.is_secondary, t.length * len(t.columns)))
    for table, refusal in refusals:
        if not parts or (table is largest and not options.channel):
            raise refusal
        message = f"The table at {table.columns[0].place(0)} was not read: {refusal.message}."
        notices.append(Notice(code="unread_table", message=message))
    if not parts:
        raise FileError("file", "the table has no readings; export the run after its first reads")
    channels = _gather(parts)
    check_parts(len(channels))
    if x == "absent":  # only now, since pages are known by their times
        for part in parts:
            part.x_unit, part.quantity = None, Quantity()
            for trace in part.traces:
                trace.x = None
    signals = list(map(_signal, _names(channels), channels))
    for signal in signals:
        apply_interval(signal, options)
    return signals, notices


def _gather(parts: list[Part]) -> list[list[Part]]:
    """Exports cut a wide plate into blocks of wells, and a long run into pages."""
    channels: list[list[list[Part]]] = []  # of blocks, of pages
    ids: set[tuple[str | None, str]] = set()
    for part in parts:
        own = {(trace.plate, trace.name) for trace in part.traces}
        belongs = bool(channels) and _is_alike(channels[-1][0][0], part)
        if belongs and ids.isdisjoint(own):
            channels[-1].append([part])
            ids |= own
        elif belongs and _continues(channels[-1][-1][-1], part):
            channels[-1][-1].append(part)
        else:
            channels.append([[part]])
            ids = own
    for pages in chain.from_iterable(channels):
        _join(*pages)
    return [list(chain.from_iterable(blocks)) for blocks in channels]


def _is_alike(first: Part, part: Part) -> bool:
    same_sheet = part.table.sheet is first.table.sheet
    return same_sheet and part.name in (None, first.name) and part.x_unit == first.x_unit


def _continues(before: Part, page: Part) -> bool:
    """Whether a page has the same series as the one before, at later points."""
    return len(before.traces) == len(page.traces) and all(
        (old.plate, old.name) == (new.plate, new.name)
        and old.x is not None
        and new.x is not None
        and old.x[-1] < new.x[0]
        for old, new in zip(before.traces, page.traces, strict=True)
    )


def _join(first: Part, *pages: Part) -> None:
    """Moves all points to the series of the first page."""
    for at, trace in enumerate(first.traces if pages else ()):
        pieces = [trace, *(page.traces[at] for page in pages)]
        trace.x = np.concatenate([piece.x for piece in pieces if piece.x is not None])
        trace.y = np.concatenate([piece.y for piece in pieces])
    for page in pages:
        page.traces = []


def _names(channels: list[list[Part]]) -> list[str | None]:
    firsts = [channel[0] for channel in channels]
    if len(firsts) == 1:
        return [firsts[0].name]
    uses = Counter(part.name for part in firsts)
    several_sheets = len({part.table.sheet.name for part in firsts}) > 1
    names = []
    for position, part in enumerate(firsts, start=1):
        sheet = part.table.sheet.name if several_sheets else None
        if part.name and sheet and uses[part.name] > 1:
            names.append(f"{sheet}: {part.name}")
        else:
            names.append(part.name or sheet or f"table {position}")
    return list(distinct(names))


def _signal(name: str | None, parts: list[Part]) -> Signal:
    traces = [trace for part in parts for trace in part.traces]
    if len(traces) > limits.MAX_SERIES:
        raise too_large("the file", limits.MAX_SERIES, "series")
    signal = Signal(name, parts[0].x_unit, traces, quantity=parts[0].quantity)
    signal.y_unit, signal.is_secondary = parts[0].table.y_unit, parts[0].table.is_secondary
    for part in parts:
        signal.names_give_way |= part.names_give_way
        signal.notices += [*part.table.notices, *part.notices]
        if part.description:
            signal.add_columns(part.description.columns)
            signal.concentration_unit = common_unit(
                signal.concentration_unit,
                part.description.concentration_unit,
                f"the table at {part.table.columns[0].place(0)}",
            )
    repeated = []
    for trace, unique in zip(traces, distinct(f"{t.plate}\0{t.name}" for t in traces), strict=True):
        if (unique := unique.partition("\0")[2]) != trace.name:
            trace.name = unique
            repeated.append(unique)
    if repeated:
        message = f"Some series share a name, so the later ones were numbered: {named(repeated)}."
        signal.notices.append(Notice(code="repeated_names", message=message))
    return signal
