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


def tables_in(document: Document, options: FileOptions) -> list[Table]:
    """None if no format knows the file, or if the user has said how to group its rows."""
    for standard in STANDARDS:
        if tables := standard(document):
            return tables
    for export in EXPORTS if options.id_columns is None else ():
        if tables := export(document.sheets):
            return tables
    return []
