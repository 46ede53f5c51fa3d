"""What the command prints of a job's wells together."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from ogive.reports import Document, lookup, metrics_of
from ogive.reports.headlines import titled, unit
from ogive_service.analysis.cells import (
    MOST_ROWS,
    print_table,
    printable,
    spelled,
    with_error,
    with_interval,
)

_REST = "a workbook holds them all"


def print_conclusions(job: Document, metrics: Sequence[str], console: Console) -> None:
    """`metrics` are those of the summary's headline."""
    plate = job["plate"]
    if groups := plate["groups"]:
        sizes = sorted({group["n"] for group in groups})
        wells = f"{sizes[0]} to {sizes[-1]}" if sizes[1:] else sizes[0]
        console.print(printable(f"Replicate groups: {len(groups):,}; wells in each: {wells}"))
    if metrics and (groups := [group for group in groups if group["n"] > 1]):
        titles = ["group", "n", *(titled(name, unit(job, name)) for name in metrics)]
        print_table(console, titles, (_means(each, metrics) for each in groups), len(groups), _REST)
    if found := plate.get("comparisons"):
        metric = found[0]["metric"]
        found = [each for each in found if each["metric"] == metric]
        titles = [
            f"{metric} against {found[0]['control']}",
            "difference",
            "ratio",
            "p",
            "adjusted p",
        ]
        print_table(console, titles, map(_comparison, found), len(found), _REST)
    if found := plate.get("expression"):
        rows = ([each["sample"], each["target"], with_interval(each["ratio"])] for each in found)
        print_table(console, ["sample", "target", "relative expression"], rows, len(found), _REST)
    for line in (*_doses(job), *_plates(plate), *_joint_fit(plate.get("joint_fit"))):
        console.print(printable(line), soft_wrap=True)


def _means(group: Document, metrics: Sequence[str]) -> list[object]:
    found = [group["metrics"].get(name) or {} for name in metrics]
    cells = [with_error(each.get("mean"), each.get("sd")) for each in found]
    for place, each in enumerate(found):
        if 0 < each.get("n", 0) < group["n"]:
            cells[place] += f" ({each['n']} of {group['n']})"
    return [group.get("name") or group["sample"], group["n"], *cells]


def _comparison(found: Document) -> list[object]:
    p_values = (found[key] for key in ("p_value", "adjusted_p_value"))
    return [
        found["name"],
        *(with_interval(found[key]) for key in ("difference", "ratio")),
        *("-" if p is None else f"{p:.2g}" for p in p_values),
    ]


def _doses(job: Document) -> Iterator[str]:
    responses, units = job["plate"]["dose_responses"], lookup(job, "units.concentration") or ""
    for response in responses[:MOST_ROWS]:
        metrics, name = metrics_of(response), response.get("name") or response["sample"]
        name = name or "the plate"
        codes = "".join(f"; {warning['code']}" for warning in response["warnings"])
        if "ec50" in metrics:
            ec50 = f"{spelled(metrics['ec50'])} {units}".strip()
            if response.get("call") == "inactive":
                ec50 = "none, as it has no clear effect"
            elif lookup(metrics, "hill.value") is not None:
                ec50 += f", Hill slope {spelled(metrics['hill'])}"
            if ratio := response.get("ec50_ratio"):
                ec50 += f", {with_interval(ratio)} times the control's"
            yield f"EC50 of {name} by {response['metric']}: {ec50}{codes}"
        elif fit := response["fit"]:
            found = ", ".join(f"{key} {spelled(each)}" for key, each in fit["parameters"].items())
            yield f"{response['metric']} of {name}: {found}{codes}"
        if mic := response.get("mic"):
            dose = with_error(mic["value"], None) if mic["value"] else with_interval(mic)
            yield f"MIC of {name}: {dose.replace('<', '≤')} {units}"
    if unfitted := sum(each["fit"] is None for each in responses):
        yield f"Samples with too few doses for an EC50: {unfitted}"


def _plates(plate: Document) -> Iterator[str]:
    for each in (plate.get("quality") or [])[:MOST_ROWS]:
        z_prime, ratio = (
            with_error(each[key], None) for key in ("z_prime", "signal_to_background")
        )
        name = each["plate"] or "the plate"
        yield f"Z' of {name}, by its {each['against']}s: {z_prime}; signal to background {ratio}"
    for each in (plate.get("standard_curves") or [])[:MOST_ROWS]:
        name = ", ".join(map(str, filter(None, [each["plate"], *each["factors"].values()])))
        span = f"from {each['lowest']:g} to {each['highest']:g}" if each["lowest"] else "nothing"
        efficiency = f", efficiency {each['efficiency']:.3f}" if each["efficiency"] else ""
        found = f"{each['model']}, quantifies {span}{efficiency}"
        yield f"Standard curve of {name or 'the plate'}: {found}"


def _joint_fit(joint: Document | None) -> Iterator[str]:
    if joint:
        f, p = (with_error(joint[key], None) for key in ("f", "p_value"))
        yield f"Joint fit against separate ones: F = {f}, p = {p}"
        for name, ratio in list(joint["ec50_ratios"].items())[:MOST_ROWS]:
            yield f"EC50 of {name} over that of {joint['reference']}: {with_interval(ratio)}"
