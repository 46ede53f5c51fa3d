"""What a job's assay puts first, and in which units."""

from collections import defaultdict
from collections.abc import Iterable

from ogive.assays import ASSAYS
from ogive.assays.assay import Assay
from ogive.assays.general import GENERAL
from ogive.operations import OPERATIONS
from ogive.reports import Document, lookup, metrics_of, outcome


def assay_of(job: Document) -> Assay:
    """The one whose answers the results hold. A forecast's hold none."""
    examines = OPERATIONS[job["operation"]].examines
    return ASSAYS.get(lookup(job, "assay.name"), GENERAL) if examines else GENERAL


def headline(job: Document, results: Iterable[Document]) -> list[str]:
    """Those of its headline metrics that these results have. Only the first may be all null."""
    present: dict[str, bool] = defaultdict(bool)
    for result in results:
        for name, estimate in metrics_of(result).items():
            present[name] |= estimate["value"] is not None
    first, *others = [name for name in assay_of(job).headline if name in present] or [""]
    return [first] * bool(first) + [name for name in others if present[name]]


def unit(job: Document, metric: str) -> str:
    return (lookup(job, "units.metrics") or {}).get(metric) or ""


def titled(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name


def verdict(job: Document, result: Document | None) -> str:
    """Its outcome, except that the assay's call says more than the name of a fitted model."""
    is_called = job["operation"] == "fit" and result and result["status"] == "ok"
    return (is_called and lookup(result, "call")) or outcome(job, result)


def bound(estimate: Document) -> str:
    """For an estimate without a value: the side on which it lies, or nothing."""
    low, high = estimate["low"], estimate["high"]
    if (low is None) == (high is None):
        return ""
    return f"< {high:.4g}" if low is None else f"> {low:.4g}"
