"""Reads instrument exports, plain tables and plate maps. It loads neither numba nor SciPy.

Bytes become sheets of cells (`text`, `workbooks`), tables are found in the sheets (`finder`),
and each table's columns become an x (`choice`, `axis`), series (`series`) and channels.
"""

from ogive.readers.channels import only_channel, read_file
from ogive.readers.layout import apply_layout
from ogive.readers.messages import FileError

__all__ = ["FileError", "apply_layout", "only_channel", "read_file"]
