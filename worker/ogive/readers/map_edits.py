"""Changes to single wells, which are made word for word after the files and their map are read.

A map cannot do that: its headings are interpreted, and an empty cell leaves a well as it was.
"""

from pydantic import ValidationError

from ogive.experiment.wells import NOTHING
from ogive.readers.description import role_by_name
from ogive.readers.messages import FileError, named
from ogive.readers.traces import Signal, Trace
from ogive.schemas.files import MapColumn, MapEdits, Use, WellEdit
from ogive.schemas.results import Notice, name_some

_FIELDS: tuple[Use, ...] = (
    *("plate", "sample", "role", "group"),
    *("concentration", "dilution", "excluded"),
)


def apply_edits(signals: list[Signal], data: bytes) -> list[Notice]:
    edits = _parse(data)
    ids = dict.fromkeys(trace.id for signal in signals for trace in signal.traces)
    unread = [name for name in edits.wells if name not in ids]
    if len(unread) == len(edits.wells):
        message = f"the edits are of {named(unread)} but the file has {named(ids)}; remove them"
        raise FileError("map_edits", message)
    for signal in signals:
        for trace in signal.traces:
            if edit := edits.wells.get(trace.id):
                _edit(trace, edit)
        _add_columns(signal)
        if "concentration_unit" in edits.model_fields_set:
            signal.concentration_unit = edits.concentration_unit
    message = f"The file has no readings of {name_some(unread)}, which were edited in the map."
    return [Notice(code="wells_not_in_file", message=message)] * bool(unread)


def _parse(data: bytes) -> MapEdits:
    try:
        return MapEdits.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the JSON"
        raise FileError("map_edits", f"{place[:100]} is wrong: {fault['msg']}") from None


def _edit(trace: Trace, edit: WellEdit) -> None:
    old, given = trace.contents, edit.model_fields_set
    levels = old.factors | edit.factors
    fields = {name: getattr(edit, name) for name in given - {"role"}}
    trace.update(**fields | {"factors": {k: v for k, v in levels.items() if v is not None}})
    # A role that only came from a name such as "blank" goes with that name.
    was_named = old.role in ("sample", role_by_name(old.sample or "", old.concentration))
    if "role" in given or (was_named and not given.isdisjoint(("sample", "concentration"))):
        by_name = role_by_name(trace.contents.sample or "", trace.contents.concentration)
        trace.update(role=edit.role or by_name or "sample")
    echoed = trace.metadata | edit.factors
    trace.metadata = {k: v for k, v in echoed.items() if v is not None or k not in edit.factors}


def _add_columns(signal: Signal) -> None:
    wells = [trace.contents for trace in signal.traces]
    uses = {column.taken_as for column in signal.columns}
    for use in _FIELDS:
        if use not in uses and any(getattr(well, use) != getattr(NOTHING, use) for well in wells):
            signal.columns.append(MapColumn(name=use, taken_as=use))
    factors = dict.fromkeys(name for well in wells for name in well.factors)
    signal.add_columns([MapColumn(name=name, taken_as="factor") for name in factors])
