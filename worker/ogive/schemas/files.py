"""How to read an instrument's file, and what was found in it."""

from typing import Any

from pydantic import Field

from ogive.schemas.fields import Input
from ogive.schemas.results import Notice, Output
from ogive.schemas.wells import Well


class FileOptions(Input):
    """Settle what a file leaves open. Each is needed only if Ogive asks for it."""

    channel: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    id_columns: list[str] | None = None
    x_unit: str | None = None


class FileSeries(Well):
    id: str
    x: list[float] | None
    """Null only for a table without an x."""
    y: list[float | None]
    metadata: dict[str, Any] = Field(default_factory=dict)


class Channel(Output):
    name: str | None
    x_unit: str | None
    """`h` for times whose unit is known."""
    series: list[FileSeries]


class Preview(Output):
    """What a file holds."""

    channels: list[Channel]
    warnings: list[Notice]


class Source(Output):
    """The file that a job's series came from."""

    filename: str | None
    channel: str | None
    x_unit: str | None
    reading: dict[str, Any]
    """The form fields that said how to read it."""
    layout_sha256: str | None
