"""What the command prints of a job."""

from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ogive.operations import OPERATIONS
from ogive.plates.groups import metrics_of
from ogive_service.analysis.job import Job

_MOST_ROWS = 24
# The first few of these that any result has are shown.
_METRICS = ("ec50", "x_at_threshold", "lag", "max_slope", "maximum", "slope")
_MOST_METRICS = 3


def printable(text: object) -> Text:
    """A file's text must not steer the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in str(text)))


def print_summary(job: Job, console: Console) -> None:
    fields, results = job.fields, job.results
    operation = OPERATIONS[fields["operation"]]
    counts = ", ".join(f"{n:,} {name}" for name, n in Counter(fields["summary"]).most_common())
    console.print(printable(f"{len(results):,} series: {counts}"))

    shown = results[:_MOST_ROWS]
    metrics = [metrics_of(result) for result in shown]
    names = [name for name in _METRICS if any(name in each for each in metrics)][:_MOST_METRICS]
    table = Table("id", "result", *names, box=None)
    for result, found in zip(shown, metrics, strict=True):
        outcome = result["error"]["code"] if result["error"] else operation.outcome(result)
        table.add_row(printable(result["id"]), outcome, *(_text(found.get(n)) for n in names))
    console.print(table)
    if len(results) > len(shown):
        console.print(
            f" and {len(results) - len(shown):,} more; -o writes them all", highlight=False
        )

    responses = (fields["plate"] or {}).get("dose_responses", [])
    for response in [each for each in responses if each["fit"]][:_MOST_ROWS]:
        ec50, sample = _text(metrics_of(response)["ec50"]), response["sample"] or "the plate"
        doubts = "".join(f"; {warning['code']}" for warning in response["warnings"])
        console.print(printable(f"EC50 of {sample} by {response['metric']}: {ec50}{doubts}"))
    if unfitted := sum(each["fit"] is None for each in responses):
        console.print(f"Samples with too few doses for an EC50, or no change: {unfitted}")
    for warning in fields["warnings"]:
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
