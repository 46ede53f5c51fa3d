"""What is known of an analysis before any well is fitted, wherever it runs."""

from typing import Any

from pydantic import Field

from ogive.schemas.files import MapColumn, Source
from ogive.schemas.results import Notice, Output


class Provenance(Output):
    """What produced the results."""

    version: str
    """The release of Ogive that accepted the job."""
    libraries: dict[str, str]
    """The versions of the numerical libraries installed beside it."""
    options: dict[str, Any]
    """Every option, defaults included."""
    input_sha256: str
    """The SHA-256 of the request body as sent, or of the file, or of several files' digests."""
    source: Source | None = None
    """For uploaded files."""


class AssayChoice(Output):
    name: str
    reason: str


class Units(Output):
    """Null where the input does not say."""

    x: str | None = None
    y: str | None = None
    concentration: str | None = None


def _absent() -> Any:
    """Jobs of stored format 1 have no such field."""
    return Field(None, exclude_if=lambda value: value is None)


class Description(Output):
    operation: str
    metadata: dict[str, Any]
    warnings: list[Notice] = []
    """About the files, the plate map or the blanks."""
    provenance: Provenance
    assay: AssayChoice | None = _absent()
    units: Units | None = _absent()
    map_columns: list[MapColumn] | None = _absent()
