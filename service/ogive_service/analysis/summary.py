"""What the command prints of a job."""

from collections import Counter

from rich.console import Console

from ogive.reports import Document, lookup, metrics_of
from ogive.reports.headlines import headline, titled, unit, verdict
from ogive_service.analysis.cells import print_table, printable, spelled
from ogive_service.analysis.conclusions import print_conclusions
from ogive_service.analysis.forecasts import print_forecasts

_MOST_METRICS = 3


def print_summary(
    job: Document, results: list[Document], console: Console, written: float | None = None
) -> None:
    """`written` is when a file that is being followed last changed."""
    tally = Counter(verdict(job, result) for result in results)
    counts = ", ".join(f"{n:,} {name}" for name, n in tally.most_common())
    console.print(printable(f"{len(results):,} series: {counts}"))
    if assay := job.get("assay"):
        console.print(printable(f"Assay: {assay['name']}. {assay['reason']}"), soft_wrap=True)

    names = headline(job, results)[:_MOST_METRICS]
    names += ["quantity"] * bool(lookup(job, "plate.quantities"))
    if job["operation"] == "forecast":
        print_forecasts(job, results, console, written)
    else:
        _print_results(job, results, names, console)

    if columns := job.get("map_columns"):
        listed = ", ".join(f"{column['name']} ({column['taken_as']})" for column in columns)
        console.print(printable(f"Map columns: {listed}"))
    if job.get("plate") and written is None:
        print_conclusions(job, names, console)
    for warning in (*job["warnings"], *(lookup(job, "plate.warnings") or ())):
        console.print(printable(f"Warning: {warning['message']}"))
    if codes := Counter(warning["code"] for result in results for warning in result["warnings"]):
        listed = ", ".join(f"{count:,} {code}" for code, count in codes.most_common())
        console.print(printable(f"Series with warnings: {listed}"))
    errors = {result["error"]["code"]: result for result in reversed(results) if result["error"]}
    for result in errors.values():
        console.print(printable(f"Error, as in {result['id']}: {result['error']['message']}"))


def _print_results(
    job: Document, results: list[Document], metrics: list[str], console: Console
) -> None:
    rows = (
        [
            result["id"],
            lookup(result, "error.code") or verdict(job, result),
            *(spelled(metrics_of(result).get(name)) for name in metrics),
        ]
        for result in results
    )
    titles = ["id", "result", *(titled(name, unit(job, name)) for name in metrics)]
    print_table(console, titles, rows, len(results), "-o writes them all")
