"""What the command prints of a job."""

from collections import Counter

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ogive.reports import Document, lookup, metrics_of
from ogive.reports.headlines import bound, headline, titled, unit, verdict

_MOST_ROWS = 24
_MOST_METRICS = 3


def printable(text: object) -> Text:
    """A file's text must not steer the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in str(text)))


def print_summary(job: Document, results: list[Document], console: Console) -> None:
    tally = Counter(verdict(job, result) for result in results)
    counts = ", ".join(f"{n:,} {name}" for name, n in tally.most_common())
    console.print(printable(f"{len(results):,} series: {counts}"))

    if assay := job.get("assay"):
        console.print(printable(f"Assay: {assay['name']}. {assay['reason']}"), soft_wrap=True)

    shown = results[:_MOST_ROWS]
    names = headline(job, results)[:_MOST_METRICS]
    titles = [printable(titled(name, unit(job, name)).replace(" ", "\n")) for name in names]
    table = Table("id", "result", *map(Column, titles), box=None)
    for result in shown:
        found, metrics = lookup(result, "error.code") or verdict(job, result), metrics_of(result)
        table.add_row(printable(result["id"]), found, *(_text(metrics.get(n)) for n in names))
    console.print(table)
    if len(results) > len(shown):
        console.print(
            f" and {len(results) - len(shown):,} more; -o writes them all", highlight=False
        )

    if columns := job.get("map_columns"):
        listed = ", ".join(f"{column['name']} ({column['taken_as']})" for column in columns)
        console.print(printable(f"Map columns: {listed}"))
    if groups := lookup(job, "plate.groups"):
        sizes = sorted({group["n"] for group in groups})
        wells = f"{sizes[0]} to {sizes[-1]}" if sizes[1:] else sizes[0]
        console.print(printable(f"Replicate groups: {len(groups):,}; wells in each: {wells}"))
        _print_groups(groups, names, titles, console)
    responses = lookup(job, "plate.dose_responses") or []
    for response in [each for each in responses if each["fit"]][:_MOST_ROWS]:
        metrics, name = metrics_of(response), response.get("name") or response["sample"]
        ec50 = f"{_text(metrics['ec50'])} {lookup(job, 'units.concentration') or ''}".strip()
        if response.get("call") == "inactive":
            ec50 = "none, as it has no clear effect"
        elif lookup(metrics, "hill.value") is not None:
            ec50 += f", Hill slope {_text(metrics['hill'])}"
        suffix = "".join(f"; {warning['code']}" for warning in response["warnings"])
        line = f"EC50 of {name or 'the plate'} by {response['metric']}: {ec50}{suffix}"
        console.print(printable(line))
    if unfitted := sum(each["fit"] is None for each in responses):
        console.print(f"Samples with too few doses for an EC50, or no change: {unfitted}")
    for warning in job["warnings"]:
        console.print(printable(f"Warning: {warning['message']}"))
    if codes := Counter(warning["code"] for result in results for warning in result["warnings"]):
        listed = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        console.print(printable(f"Series with warnings: {listed}"))
    errors = {result["error"]["code"]: result for result in reversed(results) if result["error"]}
    for result in errors.values():
        console.print(printable(f"Error, as in {result['id']}: {result['error']['message']}"))


def _print_groups(
    groups: list[Document], names: list[str], titles: list[Text], console: Console
) -> None:
    """Those of replicates, as mean ± SD."""
    if not (names and (groups := [group for group in groups if group["n"] > 1])):
        return
    table = Table("group", "n", *map(Column, titles), box=None)
    for group in groups[:_MOST_ROWS]:
        found = [group["metrics"].get(name) or {} for name in names]
        cells = (_with_error(each.get("mean"), each.get("sd")) for each in found)
        table.add_row(printable(group.get("name") or group["sample"]), str(group["n"]), *cells)
    console.print(table)
    if (more := len(groups) - _MOST_ROWS) > 0:
        console.print(f" and {more:,} more; a workbook holds them all", highlight=False)


def _text(estimate: Document | None) -> str:
    """With its standard error, or its interval where that is the only honest account."""
    if estimate is None or (value := estimate["value"]) is None:
        return (estimate and bound(estimate)) or "-"
    if estimate["stderr"] is None and None not in (estimate["low"], estimate["high"]):
        return f"{value:.3g} ({estimate['low']:.2g}-{estimate['high']:.2g})"
    return _with_error(value, estimate["stderr"])


def _with_error(value: float | None, error: float | None) -> str:
    return "-" if value is None else f"{value:.4g}" + ("" if error is None else f" ± {error:.2g}")
