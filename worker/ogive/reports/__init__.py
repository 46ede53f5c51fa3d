"""Spreadsheets and pictures of a job, made from its JSON without numba or SciPy."""

from typing import Any, Literal

from ogive.operations import OPERATIONS

Document = dict[str, Any]
"""A job or a result, as the API sends it."""
Format = Literal["svg", "png"]
View = Literal["curves", "groups", "doses", "standards"]
NOT_ANALYSED = "not analysed"


class TooLargeError(ValueError):
    """A report would pass a limit of its format. The message gives the remedy."""


class NothingToDrawError(ValueError):
    """A job lacks what a view shows."""


def lookup(document: Any, path: str) -> Any:
    """The value at a dotted path, or None if a step is absent. An empty path is the document."""
    for key in path.split(".") if path else ():
        if document is None:
            break
        document = document.get(key)
    return document


def outcome(job: Document, result: Document | None) -> str:
    """What the job's summary counts a result as."""
    if result is None:
        return NOT_ANALYSED
    path = "status" if result["status"] == "error" else OPERATIONS[job["operation"]].tally
    return str(lookup(result, path) or result["status"])


def metrics_of(result: Document) -> Document:
    """Its own estimates, over those of its fit."""
    quantity = {"quantity": result["quantity"]} if result.get("quantity") else {}
    return (lookup(result, "fit.metrics") or {}) | (result.get("metrics") or {}) | quantity


def with_quantities(results: list[Document], plate: Document | None) -> list[Document]:
    """A well's quantity is known only once all the standards are, after its result was made."""
    quantities = {each["well"]: each["quantity"] for each in lookup(plate, "quantities") or ()}
    for result in results if quantities else ():
        if result["id"] in quantities:
            result["quantity"] = quantities[result["id"]]
    return results
