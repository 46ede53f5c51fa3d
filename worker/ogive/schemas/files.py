"""How to read an instrument's file, and what was found in it."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from ogive.schemas import limits
from ogive.schemas.fields import Input, Number
from ogive.schemas.results import Notice, Output, absent
from ogive.schemas.wells import Label, Level, Role, Text, Well


class FileOptions(Input):
    """Settle what a file leaves open. Each is needed only if Ogive asks for it."""

    channel: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    sd_column: str | None = None
    """The standard deviation of each reading, by which it is weighted."""
    id_columns: list[str] | None = None
    x_unit: str | None = None
    interval: str | None = Field(None, coerce_numbers_to_str=True)
    """The time between reads, for a file without times: `10 min`, or a number in `x_unit`."""


class FileSeries(Well):
    id: str
    x: list[float] | None
    """Null only for a table without an x."""
    y: list[float | None]
    metadata: dict[str, Any] = Field(default_factory=dict)


class WellEdit(Input):
    """Fields of a `Well`. One that is left out stays as it is, and null empties one."""

    sample: Label | None = None
    role: Role | None = None
    """Null is the role that the sample's name implies."""
    group: Label | None = None
    concentration: Annotated[Number, Field(ge=0)] | None = None
    dilution: Annotated[Number, Field(gt=0)] | None = None
    excluded: StrictBool = False
    plate: Label | None = None
    factors: dict[Text, Level | None] = Field(default_factory=dict, max_length=limits.MAX_FACTORS)


class MapEdits(Input):
    wells: dict[str, WellEdit] = Field(min_length=1, max_length=limits.MAX_SERIES)
    """By the id of the series."""
    concentration_unit: Label | None = None


class Channel(Output):
    name: str | None
    x_unit: str | None
    """`h` for times whose unit is known."""
    series: list[FileSeries]
    secondary: bool = False
    """Such as a melt after an amplification. It is analysed only if `channel` names it."""
    concentration_unit: str | None = None
    assay: str | None = None
    """The one that `auto` would choose. Only the service says."""


Use = Literal[
    "plate",
    "sample",
    "group",
    "concentration",
    "unit",
    "dilution",
    "role",
    "excluded",
    "factor",
    "replicate",
    "remark",
]


class MapColumn(Output):
    """How a column or grid of the plate map, or a label of a long table, was taken."""

    name: str
    taken_as: Use
    """A `replicate` or a `remark` goes into the metadata, and keeps no wells apart."""


class Preview(Output):
    """What the files hold."""

    channels: list[Channel]
    warnings: list[Notice]
    map_columns: list[MapColumn] = []


class SourceFile(Output):
    filename: str | None
    sha256: str


class Source(Output):
    """The files that a job's series came from."""

    filename: str | None
    """Of the first."""
    channel: str | None
    x_unit: str | None
    reading: dict[str, Any]
    """The form fields that said how to read them."""
    layout_sha256: str | None
    map_edits_sha256: str | None = absent()
    files: list[SourceFile] = Field([], exclude_if=lambda files: not files)
    """If there are several."""
