"""What the command prints of a job."""

from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ogive.assays import ASSAYS
from ogive.assays.general import GENERAL
from ogive.reports import Document, lookup, metrics_of, outcome

_MOST_ROWS = 24
_MOST_METRICS = 3


def printable(text: object) -> Text:
    """A file's text must not steer the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in str(text)))


def print_summary(job: Document, results: list[Document], console: Console) -> None:
    tally: Counter[str] = Counter(job["summary"])
    counts = ", ".join(f"{n:,} {name}" for name, n in tally.most_common())
    console.print(printable(f"{len(results):,} series: {counts}"))

    shown = results[:_MOST_ROWS]
    metrics = [metrics_of(result) for result in shown]
    headline = ASSAYS.get(lookup(job, "assay.name"), GENERAL).headline
    names = [name for name in headline if any(name in each for each in metrics)][:_MOST_METRICS]
    table = Table("id", "result", *names, box=None)
    for result, found in zip(shown, metrics, strict=True):
        verdict = result["error"]["code"] if result["error"] else outcome(job, result)
        table.add_row(printable(result["id"]), verdict, *(_text(found.get(n)) for n in names))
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
    responses = lookup(job, "plate.dose_responses") or []
    for response in [each for each in responses if each["fit"]][:_MOST_ROWS]:
        ec50, sample = (
            _text(metrics_of(response)["ec50"]),
            response.get("name") or response["sample"] or "the plate",
        )
        suffix = "".join(f"; {warning['code']}" for warning in response["warnings"])
        console.print(printable(f"EC50 of {sample} by {response['metric']}: {ec50}{suffix}"))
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


def _text(estimate: dict[str, float | None] | None) -> str:
    if estimate is None or estimate["value"] is None:
        return "-"
    error = "" if estimate["stderr"] is None else f" ± {estimate['stderr']:.2g}"
    return f"{estimate['value']:.4g}{error}"
