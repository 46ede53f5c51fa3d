"""How the summary writes a user's text, a number and a table."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ogive.reports import Document
from ogive.reports.headlines import bound

MOST_ROWS = 24


def printable(text: object) -> Text:
    """A file's text must not steer the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in str(text)))


def print_table(
    console: Console, titles: Sequence[str], rows: Iterable[Sequence[object]], count: int, rest: str
) -> None:
    """The first of `count` rows. `rest` says where the others are."""
    table = Table(*(Column(printable(title.replace(" (", "\n("))) for title in titles), box=None)
    for _, row in zip(range(MOST_ROWS), rows, strict=False):
        table.add_row(*map(printable, row))
    console.print(table)
    if count > MOST_ROWS:
        console.print(f" and {count - MOST_ROWS:,} more; {rest}", highlight=False)


def spelled(estimate: Document | None) -> str:
    """With its standard error, or its interval where that is the only honest account."""
    if estimate is None or estimate["value"] is None or estimate["stderr"] is None:
        return with_interval(estimate)
    return with_error(estimate["value"], estimate["stderr"])


def with_interval(estimate: Document | None) -> str:
    if estimate is None or (value := estimate["value"]) is None:
        return (estimate and bound(estimate)) or "-"
    if None in (low := estimate["low"], high := estimate["high"]):
        return with_error(value, None)
    return f"{value:.3g} ({low:.2g}{'-' if low >= 0 else ' to '}{high:.2g})"


def with_error(value: float | None, error: float | None) -> str:
    return "-" if value is None else f"{value:.4g}" + ("" if error is None else f" ± {error:.2g}")
