"""All that the wells of an experiment say together."""

import numpy as np

from ogive.assays.assay import Assay
from ogive.conclusions.comparisons import compare
from ogive.conclusions.dose_responses import dose_responses
from ogive.conclusions.expression import express
from ogive.conclusions.groups import replicates, summarise
from ogive.conclusions.measures import Measures
from ogive.conclusions.moments import statistic
from ogive.conclusions.quality import quality
from ogive.conclusions.standards import quantify
from ogive.experiment.controls import controls_of
from ogive.operations import FIT
from ogive.operations.options import OperationOptions
from ogive.schemas.plates import Blank, PlateSummary, ReplicateGroup
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice, name_some
from ogive.schemas.wells import OBSERVED_METRICS

OBSERVED_AUC, OBSERVED_MAXIMUM, _ = OBSERVED_METRICS


def summary_of(
    measures: Measures, blanks: list[Blank], assay: Assay, options: OperationOptions
) -> PlateSummary:
    groups, level = replicates(measures), options.level
    asked = options if isinstance(options, AssayOptions) else AssayOptions(level=level)
    headline = [name for name in assay.headline if measures.has(name)] or [OBSERVED_MAXIMUM]
    standard = assay.standard_metric if measures.has(assay.standard_metric or "") else None
    is_endpoint = bool(standard) and not assay.has_curves

    metric = _dose_metric(measures, assay, options.dose_metric, is_endpoint)
    vehicle = controls_of(measures.contents, asked.control).negative if is_endpoint else []
    has_standards = standard and any(each.role == "standard" for each in groups)
    summary = PlateSummary(
        blanks=blanks,
        groups=summarise(measures, groups, headline[0] if assay.metrics else OBSERVED_MAXIMUM),
        # Beside standards, a concentration is a known amount and no dose.
        dose_responses=dose_responses(
            measures, {} if has_standards else groups, metric, asked, vehicle
        ),
    )
    summary.warnings += _replicate_warnings(summary.groups)
    if asked.control is not None:
        summary.comparisons, warnings = compare(measures, groups, asked.control, headline, level)
        summary.warnings += warnings
    if standard:
        curves, summary.quantities, warnings = quantify(
            measures, standard, asked.standard_model, level
        )
        summary.standard_curves = curves
        _average_quantities(summary)
        summary.warnings += warnings
        if is_endpoint:
            summary.quality = quality(measures, standard, asked.control)
    if asked.reference_targets and standard == "cq":
        summary.expression, warnings = express(
            measures, groups, summary.standard_curves, asked.control, asked.reference_targets, level
        )
        summary.warnings += warnings
    if options.is_joint:  # again, which is quicker than to store it
        summary.joint_fit = FIT.run(measures.wells, options, assay).joint_fit
    return summary


def _dose_metric(measures: Measures, assay: Assay, asked: str, is_endpoint: bool) -> str:
    if asked == OBSERVED_AUC and assay.dose_metric and measures.has(assay.dose_metric):
        return assay.dose_metric
    if not (is_endpoint and asked in OBSERVED_METRICS):  # one reading has no area
        return asked
    dosed = np.array([bool(well.concentration) and well.is_counted for well in measures.contents])
    read = dosed & np.isfinite(measures.counted("reading"))
    has_controls = np.isfinite(measures.counted("percent_of_control")[read]).all()
    return "percent_of_control" if has_controls else "reading"


def _replicate_warnings(groups: list[ReplicateGroup]) -> list[Notice]:
    warnings = []
    if odd := [well for group in groups for well in group.odd_wells]:
        message = (
            f"These disagree with their replicates: {name_some(odd)}. They are counted; look at "
            "them, and exclude in the map any that failed."
        )
        warnings.append(Notice(code="odd_replicates", message=message))
    mixed = (g for g in groups if g.role != "blank" and len(g.wells_without_growth) < g.n)
    if failed := [well for group in mixed for well in group.wells_without_growth]:
        message = (
            f"These did not grow, though a replicate did: {name_some(failed)}. They count with a "
            "growth rate of 0, while the mean doubling time and lag are of the wells that grew. "
            "Exclude in the map any that was not inoculated."
        )
        warnings.append(Notice(code="partial_growth", message=message))
    return warnings


def _average_quantities(summary: PlateSummary) -> None:
    quantities = {each.well: each.quantity.value for each in summary.quantities}
    for group in summary.groups:
        if found := [quantities[well] for well in group.wells if well in quantities]:
            group.metrics["quantity"] = statistic([each for each in found if each is not None])
