"""The formats whose structure means something that the table finder cannot see.

Each is a function that returns the tables of its own files, with all that they say of them, and
nothing for any other file.
"""

from collections.abc import Callable

from ogive.readers.documents import Document
from ogive.readers.formats import allotrope, biolector, cyclers, incucyte, omnilog, rdml, softmax
from ogive.readers.sheets import Sheet
from ogive.readers.tables import Table
from ogive.schemas.files import FileOptions

STANDARDS: list[Callable[[Document], list[Table]]] = [rdml.read, allotrope.read]
"""These have no rows and columns."""
EXPORTS: list[Callable[[list[Sheet]], list[Table]]] = [
    softmax.read,
    biolector.read,
    cyclers.read,
    incucyte.read,
    omnilog.read,
]


def tables_in_standard(document: Document) -> list[Table]:
    return next(filter(None, (standard(document) for standard in STANDARDS)), [])


def tables_in_sheets(sheets: list[Sheet], options: FileOptions) -> list[Table]:
    """With `id_columns` the user has said how the rows go together, which overrides the format."""
    found = (export(sheets) for export in EXPORTS if options.id_columns is None)
    return next(filter(None, found), [])
