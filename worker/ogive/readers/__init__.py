"""Reads instrument exports, plain tables and plate maps. It loads neither numba nor SciPy.

Bytes become sheets of cells (`text`, `workbooks`), tables are found in the sheets (`finder`,
`grids`), and each table's columns become series (`axis`, `series`) and then channels (`channels`).
"""

from ogive.readers.channels import only_channel, read_file
from ogive.readers.layout import apply_layout
from ogive.readers.messages import FileError

__all__ = ["FileError", "apply_layout", "only_channel", "read_file"]
