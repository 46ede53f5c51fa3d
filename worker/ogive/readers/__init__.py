"""Reads instrument exports, plain tables and plate maps into experiments, without numba or SciPy.

Bytes become sheets of cells (`documents`). One of the `formats` may know the file and give its
tables. Otherwise `sections` parts it by plate and `finder` finds the tables, whether these run
`down`, `across`, in `lists` of wells or in grids (`reads`). A table's columns become an x
(`choice`, `axis`), labels (`long`, `facts`) and `series`, or the `curves` that its format states.
`channels` gathers those and `plates` joins them. A map is found by `maps`, understood by
`description` and applied by `layout`.
"""

from ogive.readers.experiments import Upload
from ogive.readers.messages import FileError
from ogive.readers.plates import File
from ogive.readers.preview import apply_layout, only_channel, read_file

__all__ = ["File", "FileError", "Upload", "apply_layout", "only_channel", "read_file"]
