"""The results of a chunk of wells, as columns. They become objects or JSON only at the edge."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from operator import itemgetter, methodcaller
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import PydanticUndefined

from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns, MetricColumns
from ogive.fitting.curve import FittedCurve
from ogive.fitting.notices import Notices
from ogive.fitting.rivals import Rival
from ogive.schemas.plates import JointFit
from ogive.schemas.results import Result, assembled

_USUAL: dict[str, Any] = {"metadata": {}, "status": "ok", "metrics": {}}  # beyond the defaults


class Results:
    """All by the place of the well. One without an error has been analysed."""

    def __init__(self, wells: Wells) -> None:
        self.wells = wells
        self.notices = Notices(len(wells))
        self.fits: list[FitColumns] = []  # a well is in one at most
        self.rivals: list[Rival] = []
        self.metrics: list[MetricColumns] = []  # those that belong to no fit
        self.joint_fit: JointFit | None = None
        # The operation's own fields of a result, by their name. Each value has its field's type.
        self.fields: dict[str, dict[int, object]] = defaultdict(dict)

    def outcomes(self, tally: str) -> list[str]:
        """What a job's summary counts each well as, given the field that it goes by."""
        outcomes: dict[int, object] = dict(self.fields.get(tally, {}))
        for columns in self.fits if tally == "fit.model" else ():
            outcomes |= dict.fromkeys(columns.fit.wells.tolist(), columns.fit.model.name)
        outcomes |= dict.fromkeys(self.notices.errors, "error")
        return [str(outcomes.get(well, "ok")) for well in range(len(self.wells))]

    def curve(self, well: int) -> FittedCurve | None:
        return FittedCurve.of(well, (columns.fit for columns in self.fits), self.rivals)

    def objects(self, kind: type[Result]) -> list[Result]:
        usual, rows = _usual_row(kind), []
        for name, metadata in zip(self.wells.ids, self.wells.metadata, strict=True):
            row = usual.copy()
            row["id"], row["metadata"], row["warnings"] = name, metadata.copy(), []
            if "notes" in usual:
                row["metrics"], row["notes"] = {}, []
            rows.append(row)
        for name, values in self._cells(methodcaller("rows")):
            for well, value in values if name in usual else ():
                rows[well][name] = value
        return assembled(kind, rows)

    def json(self, kind: type[Result]) -> bytes:
        """What pydantic would write of `objects`, without the brackets around them."""
        columns: dict[str, dict[int, object]] = {name: {} for name in kind.model_fields}
        columns["id"].update(enumerate(self.wells.ids))
        columns["metadata"].update(filter(itemgetter(1), enumerate(self.wells.metadata)))
        for name, values in self._cells(methodcaller("texts")):
            columns.get(name, {}).update(values)
        members = [
            _writer(kind, name).members(values, len(self.wells)) for name, values in columns.items()
        ]
        return b",".join([b"{%b}" % b"".join(row)[1:] for row in zip(*members, strict=True)])

    def _cells(
        self, spell: Callable[[FitColumns | MetricColumns], Sequence[object]]
    ) -> Iterator[tuple[str, Iterable[tuple[int, object]]]]:
        """Fields by name, with their values by well. A later value replaces an earlier one."""
        errors = self.notices.errors
        yield "well", enumerate(self.wells.contents or ())
        yield "warnings", self.notices.warnings.items()
        yield from ((name, values.items()) for name, values in self.fields.items())
        for fit in self.fits:
            yield "fit", zip(fit.fit.wells.tolist(), spell(fit), strict=True)
        for metrics in self.metrics:
            yield "metrics", zip(metrics.wells.tolist(), spell(metrics), strict=True)
        if errors:
            yield "status", zip(errors, repeat("error"))
            yield "error", errors.items()
            yield "metrics", zip(errors, repeat(None))


class _Writer:
    """Checks and writes one field of a kind of result. Bytes are JSON already."""

    def __init__(self, kind: type[Result], name: str) -> None:
        field = kind.model_fields[name]
        self._key, self._is_left_out = b',"%b":' % name.encode(), field.exclude_if
        self._adapter: TypeAdapter[Any] = TypeAdapter(field.rebuild_annotation())
        usual = _usual_row(kind)[name]
        self._usual = b"" if usual is PydanticUndefined else self._member(usual)

    def members(self, values: dict[int, object], count: int) -> list[bytes]:
        """For each well, with a comma in front."""
        members, words = [self._usual] * count, cache(self._member)
        for well, value in values.items():
            if isinstance(value, bytes):
                members[well] = self._key + value
            else:
                members[well] = words(value) if type(value) is str else self._member(value)
        return members

    def _member(self, value: object) -> bytes:
        checked = self._adapter.validator.validate_python(value)
        if self._is_left_out and self._is_left_out(checked):
            return b""
        return self._key + self._adapter.serializer.to_json(checked)


_writer = cache(_Writer)


@cache
def _usual_row(kind: type[Result]) -> dict[str, Any]:
    return {
        name: _USUAL.get(name, field.get_default(call_default_factory=True))
        for name, field in kind.model_fields.items()
    }
