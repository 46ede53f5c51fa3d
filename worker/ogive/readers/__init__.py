"""Reads instrument exports, plain tables and plate maps into experiments, without numba or SciPy.

Bytes become sheets of cells (`formats`), which `sections` parts by plate. `finder` finds the tables
in them, whether these run `down`, `across` or in grids (`reads`). A table's columns become an x
(`choice`, `axis`), labels (`long`) and `series`, which `channels` gathers and `plates` joins. A map
is found by `maps`, understood by `description` and applied by `layout`.
"""

from ogive.readers.experiments import Upload
from ogive.readers.messages import FileError
from ogive.readers.plates import File
from ogive.readers.preview import apply_layout, only_channel, read_file

__all__ = ["File", "FileError", "Upload", "apply_layout", "only_channel", "read_file"]
