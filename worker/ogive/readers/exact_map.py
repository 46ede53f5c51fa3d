"""A plate map in JSON, which is taken word for word and replaces all that a file says of a well.

A table cannot do that: its headings are interpreted, and an empty cell leaves a well as it was.
"""

from pydantic import ValidationError

from ogive.experiment.wells import NOTHING, contents_of
from ogive.readers.description import role_by_name
from ogive.readers.messages import FileError, named
from ogive.readers.traces import Signal
from ogive.schemas.files import ExactMap, MapColumn, Use
from ogive.schemas.results import Notice, name_some

_FIELDS: tuple[Use, ...] = (
    *("plate", "sample", "role", "group"),
    *("concentration", "dilution", "excluded"),
)


def parse_exact_map(data: bytes) -> ExactMap | None:
    """None for a map of any other kind."""
    if not data.lstrip().startswith(b"{"):
        return None
    try:
        return ExactMap.model_validate_json(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the file"
        raise FileError("layout", f"{place[:100]} is wrong: {fault['msg']}") from None


def apply_exact_map(signal: Signal, exact: ExactMap) -> list[Notice]:
    ids = [trace.id for trace in signal.traces]
    if exact.wells.keys().isdisjoint(ids):
        message = (
            f"the plate map names {named(exact.wells)} but the file has {named(ids)}; name the "
            "wells as the file does"
        )
        raise FileError("layout", message)
    for trace in signal.traces:
        if well := exact.wells.get(trace.id):
            plate, trace.contents = trace.plate or well.plate, contents_of(well) or NOTHING
            trace.update(plate=plate)
            if well.model_fields_set.isdisjoint(("role", "blank")):
                trace.update(role=role_by_name(well.sample or "", well.concentration) or "sample")
            trace.metadata = trace.metadata | well.metadata | well.factors
    signal.columns = _columns(signal, exact)
    signal.concentration_unit = exact.concentration_unit
    unread = exact.wells.keys() - set(ids)
    return mismatches([name for name in ids if name not in exact.wells], sorted(unread))


def mismatches(unmapped: list[str], unread: list[str]) -> list[Notice]:
    """For any kind of map: the wells that only the file has, and those that only the map has."""
    notices = []
    if unmapped:
        message = f"The plate map says nothing of {name_some(unmapped)}."
        notices.append(Notice(code="wells_not_in_layout", message=message))
    if unread:
        message = f"The file has no readings of {name_some(unread)}, which the plate map names."
        notices.append(Notice(code="wells_not_in_file", message=message))
    return notices


def _columns(signal: Signal, exact: ExactMap) -> list[MapColumn]:
    wells = [trace.contents for trace in signal.traces]
    uses: dict[str, Use] = {
        name: name
        for name in _FIELDS
        if any(getattr(well, name) != getattr(NOTHING, name) for well in wells)
    }
    remarks: dict[str, Use] = {n: "remark" for well in exact.wells.values() for n in well.metadata}
    factors: dict[str, Use] = {name: "factor" for well in wells for name in well.factors}
    pairs = *uses.items(), *(remarks | factors).items()
    return [MapColumn(name=name, taken_as=use) for name, use in pairs]
