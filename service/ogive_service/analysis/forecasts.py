"""What the command prints of a forecast: which wells reach the threshold when."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta

from rich.console import Console

from ogive.operations.forecast.schemas import LEAST_CHANCE
from ogive.reports import Document, lookup, metrics_of
from ogive.reports.headlines import titled, unit
from ogive.schemas.results import name_some
from ogive_service.analysis.cells import print_table, printable, with_interval


def print_forecasts(
    job: Document, results: list[Document], console: Console, written: float | None
) -> None:
    """`written` is the time of the last reading, if the file is being followed."""
    results = [
        result
        for result in results
        if result["status"] == "ok" and not lookup(result, "well.blank")
    ]
    threshold = lookup(job, "provenance.options.threshold")
    columns: dict[str, Callable[[Document], str]] = {"id": lambda result: result["id"]}
    if any(lookup(result, "well.sample") for result in results):
        columns["sample"] = lambda result: lookup(result, "well.sample") or ""
    if threshold is None:
        columns[titled("last step", lookup(job, "units.y"))] = _last_step
    elif results:
        now = max(result["forecast"]["x"][0] - result["step"] for result in results)
        results = _still_to_cross(results, threshold, console)
        title = titled(f"reaches {threshold:g} at", unit(job, "x_at_threshold"))
        columns[title] = lambda result: _estimate(result, in_full="by the clock" not in columns)
        if any(result["crossing"]["time"] for result in results):
            columns["by the clock"] = lambda result: _by_the_file(result["crossing"])
        elif written is not None and lookup(job, "units.x") == "h":
            start = datetime.fromtimestamp(written) - timedelta(hours=now)
            columns["by the clock"] = lambda result: _since(start, result)
        columns["chance"] = lambda result: f"{min(result['crossing']['probability'], 0.99):.0%}"
    plateaus = (
        name for name in ("maximum", "final_level") for r in results if name in metrics_of(r)
    )
    if plateau := next(plateaus, None):
        columns[titled(plateau, unit(job, plateau))] = lambda result: with_interval(
            result["metrics"].get(plateau)
        )
    rows = ([cell(result) for cell in columns.values()] for result in results)
    if results:
        print_table(console, [*columns], rows, len(results), "-o writes them all")


def _still_to_cross(results: list[Document], threshold: float, console: Console) -> list[Document]:
    """The soonest first. The others are named."""

    done, unlikely, coming = [], [], []
    for result in results:
        if any(each["code"] == "threshold_already_crossed" for each in result["warnings"]):
            done.append((result["metrics"]["x_at_threshold"]["value"], result["id"]))
        elif result["crossing"]["probability"] < LEAST_CHANCE:
            unlikely.append(result["id"])
        else:
            coming.append(result)
    latest = [f"{name} at {when:.3g}" for when, name in sorted(done, reverse=True)]
    for words, wells in (("Have crossed", latest), ("Are unlikely to cross", unlikely)):
        if wells:
            console.print(printable(f"{words} {threshold:g}: {name_some(wells)}"))
    return sorted(coming, key=lambda each: lookup(each, "metrics.x_at_threshold.value") or math.inf)


def _estimate(result: Document, *, in_full: bool) -> str:
    ends = [each is not None and f"{each:.4g}" for each in _ends(result)]
    return _span(*ends) if in_full else ends[0] or "-"


def _ends(result: Document) -> list[float | None]:
    return [result["metrics"]["x_at_threshold"][key] for key in ("value", "low", "high")]


def _span(value: object, low: object, high: object) -> str:
    if not value:
        return f"not before {low}" if low else "-"
    return f"{value} ({low} to {high})" if high else f"{value} ({low} or later)"


def _last_step(result: Document) -> str:
    value, low, high = (result["forecast"][key][-1] for key in ("y", "low", "high"))
    return _span(*(f"{each:.4g}" for each in (value, low, high)))


def _by_the_file(crossing: Document) -> str:
    times = [crossing[key] for key in ("time", "earliest", "latest")]
    if "T" not in "".join(filter(None, times)):
        return _span(*(each and each[:5] for each in times))
    return _clock([each and datetime.fromisoformat(each) for each in times])


def _since(start: datetime, result: Document) -> str:
    hours = _ends(result)
    return _clock([None if each is None else start + timedelta(hours=each) for each in hours])


def _clock(moments: list[datetime | None]) -> str:
    """With the day of the week where it changes."""
    texts, day = [], None
    for moment in moments:
        texts.append(moment and moment.strftime("%H:%M" if moment.date() == day else "%a %H:%M"))
        day = day or (moment and moment.date())
    return _span(*texts)
