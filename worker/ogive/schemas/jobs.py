"""What is known of an analysis before any well is fitted, wherever it runs."""

from typing import Any

from ogive.schemas.files import MapColumn, Source
from ogive.schemas.results import Notice, Output, absent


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
    metrics: dict[str, str | None] = {}
    """Of every metric that the results may hold. A plain number has an empty one."""


class Description(Output):
    operation: str
    metadata: dict[str, Any]
    warnings: list[Notice] = []
    """About the files, the plate map or the blanks."""
    provenance: Provenance
    # Jobs of stored format 1 have none of these.
    assay: AssayChoice | None = absent()
    units: Units | None = absent()
    map_columns: list[MapColumn] | None = absent()
