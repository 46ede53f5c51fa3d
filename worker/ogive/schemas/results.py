"""What every operation returns. All numbers are in the user's units; an unknown one is null."""

from collections.abc import ItemsView, Iterator, KeysView, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from itertools import starmap
from typing import Annotated, Any, Literal, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, GetPydanticSchema
from pydantic_core import core_schema

from ogive.schemas.wells import AnalysedWell

_NAMED_IN_A_MESSAGE = 8


class Output(BaseModel):
    """Something Ogive returns."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


Kind = TypeVar("Kind", bound=Output)
_SLOTS = "__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__"
_set_fields, _set_names, _set_extra, _set_private = (vars(BaseModel)[s].__set__ for s in _SLOTS)


def assembled(kind: type[Kind], rows: list[dict[str, Any]]) -> list[Kind]:
    """From sound values of all its fields, in their order. The models keep the dictionaries.

    This is all that `model_construct` would do, in a fifth of the time that validation takes.
    """
    models, names = [], set(rows[0] if rows else ())  # it is full, so nothing is ever added
    for row in rows:
        models.append(model := object.__new__(kind))
        _set_fields(model, row)
        _set_names(model, names)
        _set_extra(model, None)
        _set_private(model, None)
    return models


def absent() -> Any:
    """A field that is left out where it is null."""
    return Field(None, exclude_if=lambda value: value is None)


class Notice(Output):
    """An error or a warning: a stable code for programs and a sentence for people."""

    code: str
    message: str


def name_some(names: Sequence[str]) -> str:
    """For a message, which must stay short."""
    more = len(names) - _NAMED_IN_A_MESSAGE
    return ", ".join(names[:_NAMED_IN_A_MESSAGE]) + (f" and {more:,} more" if more > 0 else "")


# A result holds a score of these. As models they would cost more than the fit itself.
@dataclass(slots=True)
class Estimate:
    """A fitted value with its standard error and confidence interval."""

    value: float | None
    stderr: float | None
    low: float | None
    high: float | None


class EstimateRows(Mapping[str, Estimate]):
    """Estimates by name, made only as they are read. Few callers want more than two or three."""

    __slots__ = ("_places", "_rows")

    def __init__(self, places: dict[str, int], rows: NDArray[Any]) -> None:
        """`places` count up through some of the `rows`, which hold None for an unknown number."""
        self._places, self._rows = places, rows

    def __getitem__(self, name: str) -> Estimate:
        return Estimate(*self._rows[self._places[name]].tolist())

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def keys(self) -> KeysView[str]:
        return self._places.keys()

    def values(self) -> ValuesView[Estimate]:
        return _Values(self)

    def items(self) -> ItemsView[str, Estimate]:
        return dict(zip(self._places, self.values(), strict=True)).items()

    def _lists(self) -> Any:
        first = next(iter(self._places.values()), 0)
        return self._rows[first : first + len(self._places)].tolist()

    def __or__(self, other: Mapping[str, Estimate]) -> dict[str, Estimate]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, Estimate]) -> dict[str, Estimate]:
        return {**other, **self}

    def __repr__(self) -> str:
        return repr(dict(self))

    @staticmethod
    def dump(estimates: Mapping[str, Estimate]) -> Mapping[str, Any]:
        """Straight to dictionaries, which take half as long to make and write as `Estimate`s."""
        if type(estimates) is not EstimateRows:
            return estimates
        rows = estimates._lists()
        return {
            name: {"value": value, "stderr": stderr, "low": low, "high": high}
            for name, (value, stderr, low, high) in zip(estimates._places, rows, strict=True)
        }


class _Values(ValuesView[Estimate]):
    _mapping: EstimateRows

    def __iter__(self) -> Iterator[Estimate]:
        return starmap(Estimate, self._mapping._lists())


def _rows_or_dictionary(_: object, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
    plain = handler.generate_schema(dict[str, Estimate])
    rows = core_schema.is_instance_schema(EstimateRows)
    return core_schema.json_or_python_schema(
        plain,
        core_schema.union_schema([rows, plain], mode="left_to_right"),
        serialization=core_schema.plain_serializer_function_ser_schema(EstimateRows.dump),
    )


NamedEstimates = Annotated[Mapping[str, Estimate], GetPydanticSchema(_rows_or_dictionary)]


class Curve(Output):
    """The fitted curve, its slope and its pointwise confidence band."""

    x: list[float]
    y: list[float | None]
    slope: list[float | None]
    low: list[float | None]
    high: list[float | None]


class Fit(Output):
    """One model fitted to one series."""

    model: str
    parameters: NamedEstimates
    metrics: NamedEstimates
    rss: float | None
    """The unweighted residual sum of squares of the readings that were fitted."""
    aic: float | None
    bic: float | None
    r_squared: float | None
    converged: bool
    curve: Curve | None
    """Given the option `at`."""


class Rank(Output):
    """One candidate of `auto`."""

    model: str
    bic: float | None
    """Allowing for correlated noise, where that is worth its parameter."""
    delta_bic: float
    """Above the best. Under 2, the readings hardly tell the two apart."""
    parameters: int


class Phase(Output):
    """One rise or fall, at its steepest point."""

    x: Estimate
    y: Estimate
    slope: Estimate
    growth_rate: Estimate | None = absent()
    """For the assay `growth`: the highest sustained specific rate."""
    gain: Estimate | None = absent()
    """For the assays `growth` and `melt`: by how much the reading changes."""


class Result(Output):
    """The answer for one series."""

    id: str
    metadata: dict[str, Any]
    well: AnalysedWell | None = None
    """What the plate map says of the series, if anything."""
    status: Literal["ok", "error"]
    error: Notice | None = None
    warnings: list[Notice] = []


class AssayResult(Result):
    """The answer of an operation that also measures each well as its assay says."""

    metrics: NamedEstimates | None = None
    """The assay's own answers, which depend on neither the operation nor the model."""
    call: str | None = None
    """The assay's verdict, such as `no_growth` or `amplified`."""
    quantity: Estimate | None = absent()
    """Read back from a standard curve, times the dilution."""
    phases: list[Phase] | None = None
    """From left to right: a culture's phases, a melt's transitions, or those of a fit `scurve`."""
    notes: list[Notice] = []
    """Remarks on `fit` that ask for no action, since the assay's answers do not rest on it."""
