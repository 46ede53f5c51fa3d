"""Spreadsheets and pictures of a job, made from its JSON without numba or SciPy."""

from collections.abc import Mapping
from typing import Any

Document = Mapping[str, Any]
"""A job or a result, as the API sends it."""


class TooLargeError(ValueError):
    """A report would pass a limit of its format. The message gives the remedy."""


def lookup(document: Any, path: str) -> Any:
    """The value at a dotted path, or None if a step is absent. An empty path is the document."""
    for key in path.split(".") if path else ():
        if document is None:
            break
        document = document.get(key)
    return document
