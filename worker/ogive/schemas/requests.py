"""What every operation is sent: series, options and metadata."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import Field, ValidationInfo, model_validator

from ogive.schemas import limits
from ogive.schemas.fields import Deviations, Input, Metadata, Number, Readings
from ogive.schemas.wells import Label, Well

THOROUGH_STARTS = 40

XMode = Literal["required", "optional", "absent"]


class Series(Well):
    """One time course."""

    id: str | None = Field(
        None, min_length=1, max_length=limits.MAX_ID_LENGTH, coerce_numbers_to_str=True
    )
    """Unique in the request. Defaults to the position, counted from 0."""
    y: Readings
    """The readings; null is a missing one."""
    x: Readings | None = None
    """This series' own x, in place of the request's."""
    sigma: Deviations | None = None
    """The standard deviation of each reading. Only their ratios matter."""
    metadata: Metadata = Field(default_factory=dict)
    """Echoed in the result."""


class Reference(Series):
    """A finished time course. Without its own x, it was read as often as the series are."""

    id: str | None = Field(
        None, min_length=1, max_length=limits.MAX_ID_LENGTH, coerce_numbers_to_str=True
    )
    """The series of this id, and its replicates, are expected to follow it most closely."""

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.x is not None and len(self.x) != len(self.y):
            raise ValueError(f"y has {len(self.y)} values but its x has {len(self.x)}")
        self.sigma = None  # it is not fitted
        return self


class Options(Input):
    """How hard to search, and what to report."""

    effort: Literal["quick", "thorough"] = "quick"
    """`quick` starts from guesses taken from the data; `thorough` adds random starts."""
    starts: int | None = Field(None, strict=True, ge=1, le=limits.MAX_STARTS)
    """Starts per model, in place of the number that `effort` sets."""
    seed: int = Field(0, strict=True, ge=0, lt=2**63)
    """Seeds the random starts."""
    level: Annotated[Number, Field(gt=0, lt=1)] = 0.95
    """The confidence level of intervals and bands."""
    at: Annotated[list[Number], Field(max_length=limits.MAX_AT, fail_fast=True)] | None = None
    """The x values at which to return each fitted curve."""

    def start_count(self, quick: int | None) -> int | None:
        """The starts to make, given the number for quick effort."""
        return self.starts or (THOROUGH_STARTS if self.effort == "thorough" else quick)


class AssayOptions(Options):
    """What an assay may be told of the wells."""

    blank: Number | None = None
    """The reading without cells, for wells to which no plate map gives a blank."""
    control: Label | None = None
    """The sample with which the others of a plate map are compared."""
    reference_targets: list[Label] = Field(default_factory=list, max_length=limits.MAX_FACTORS)
    """For qPCR: the targets against which the others' expression is measured."""
    ecp: list[Annotated[int, Field(strict=True, gt=0, lt=100)]] = Field(
        default_factory=list, max_length=9
    )
    """Percentages, such as 10 and 90. A fit of doses then has `ec10`, `ec90` and `ic50`."""
    dose_formula: str | None = Field(None, max_length=limits.MAX_FORMULA_LENGTH)
    """What a plate's `dose_metric` follows against concentration, in place of the 4PL."""
    standard_model: Literal["auto", "line", "4pl", "5pl"] = "auto"
    """For an endpoint plate. `auto` takes a 4PL or a line, whichever leaves less noise."""


OptionsT = TypeVar("OptionsT", bound=Options)


class Order(Input, Generic[OptionsT]):
    """What is asked of an experiment, whether that comes as series or as files."""

    options: OptionsT
    metadata: Metadata = Field(default_factory=dict)
    """Echoed in the job."""
    webhook_url: str | None = Field(None, min_length=1, max_length=limits.MAX_URL_LENGTH)
    """Is sent a signed POST when the job ends. The server must allow its host."""

    def __class_getitem__(cls, options: Any) -> Any:
        """The class that this makes has no source. pydantic's search for its docstrings, through
        every frame of the stack and every module, would take a tenth of Ogive's import time.
        """
        cls.model_config["use_attribute_docstrings"] = False
        try:
            made: Any = super().__class_getitem__(options)
        finally:
            cls.model_config["use_attribute_docstrings"] = True
        made.model_config["use_attribute_docstrings"] = True
        return made


class Request(Order[OptionsT], Generic[OptionsT]):
    """Series to be analysed with one set of options."""

    x_mode: ClassVar[XMode] = "required"

    x: Readings | None = None
    """The x of every series that brings none. Any order; values may repeat."""
    series: list[Series] = Field(min_length=1, max_length=limits.MAX_SERIES, fail_fast=True)

    def ids(self, first: int = 0) -> list[str]:
        return [series.id or str(position) for position, series in enumerate(self.series, first)]

    def _numbered(self, info: ValidationInfo) -> Iterator[tuple[int, Series]]:
        """A long request is checked in parts. The context then has the `earlier` ids' positions."""
        return enumerate(self.series, len(_earlier(info)))

    @model_validator(mode="after")
    def _check_lengths(self, info: ValidationInfo) -> Self:
        for position, series in self._numbered(info):
            x = self.x if series.x is None else series.x
            if x is None and self.x_mode == "required":
                raise ValueError(f"series[{position}].x is missing, and the request has no x")
            guide, count = ("y", len(series.y)) if x is None else ("x", len(x))
            for name, values in (("y", series.y), ("sigma", series.sigma)):
                if values is not None and len(values) != count:
                    raise ValueError(
                        f"series[{position}].{name} has {len(values)} values but its {guide} has "
                        f"{count}; send null for a missing reading"
                    )
        return self

    @model_validator(mode="after")
    def _check_ids(self, info: ValidationInfo) -> Self:
        earlier, first_use = _earlier(info), dict[str, int]()
        for position, name in enumerate(self.ids(len(earlier)), len(earlier)):
            if first_use.setdefault(name, earlier.get(name, position)) != position:
                raise ValueError(
                    f"series[{position}].id is also the id of series[{first_use[name]}]; "
                    "give each series its own"
                )
        return self

    @model_validator(mode="after")
    def _check_roles(self, info: ValidationInfo) -> Self:
        for position, series in self._numbered(info):
            if series.blank and series.role != "blank" and "role" in series.model_fields_set:
                raise ValueError(f"series[{position}].role contradicts blank; give one of them")
        return self


def _earlier(info: ValidationInfo) -> dict[str, int]:
    earlier: dict[str, int] = (info.context or {}).get("earlier", {})
    return earlier
