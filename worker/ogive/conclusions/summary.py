"""All that the wells of an experiment say together."""

import numpy as np

from ogive.assays.assay import Assay
from ogive.conclusions.comparisons import compare
from ogive.conclusions.dose_responses import dose_responses
from ogive.conclusions.expression import express
from ogive.conclusions.groups import replicates, statistic, summarise
from ogive.conclusions.measures import Measures
from ogive.conclusions.quality import quality
from ogive.conclusions.standards import quantify
from ogive.experiment.controls import controls_of
from ogive.operations import FIT
from ogive.operations.options import OperationOptions
from ogive.schemas.plates import Blank, PlateSummary
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice, name_some
from ogive.schemas.wells import OBSERVED_METRICS

_, OBSERVED_MAXIMUM, _ = OBSERVED_METRICS


def summary_of(
    measures: Measures, blanks: list[Blank], assay: Assay, options: OperationOptions
) -> PlateSummary:
    groups, level = replicates(measures), options.level
    asked = options if isinstance(options, AssayOptions) else AssayOptions(level=level)
    headline = [name for name in assay.headline if measures.has(name)] or [OBSERVED_MAXIMUM]
    standard = assay.standard_metric if measures.has(assay.standard_metric or "") else None
    is_endpoint = bool(standard) and not assay.has_curves

    metric, vehicle = options.dose_metric, []
    if assay.dose_metric and metric == OBSERVED_METRICS[0] and measures.has(assay.dose_metric):
        metric = assay.dose_metric
    if is_endpoint:
        vehicle = controls_of(measures.contents, asked.control).negative
        if metric in OBSERVED_METRICS:  # one reading has no area
            dosed = [bool(well.concentration) for well in measures.contents]
            has_controls = np.isfinite(measures.counted("percent_of_control")[dosed]).all()
            metric = "percent_of_control" if has_controls else "reading"
    has_standards = standard and any(each.role == "standard" for each in groups)
    summary = PlateSummary(
        blanks=blanks,
        groups=summarise(measures, groups, headline[0] if assay.metrics else OBSERVED_MAXIMUM),
        # Beside standards, a concentration is a known amount and no dose.
        dose_responses=dose_responses(
            measures, {} if has_standards else groups, metric, asked, vehicle
        ),
    )
    if odd := [well for group in summary.groups for well in group.odd_wells]:
        message = (
            f"These disagree with their replicates: {name_some(odd)}. They are counted; look at "
            "them, and exclude in the map any that failed."
        )
        summary.warnings.append(Notice(code="odd_replicates", message=message))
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


def _average_quantities(summary: PlateSummary) -> None:
    quantities = {each.well: each.quantity.value for each in summary.quantities}
    for group in summary.groups:
        if found := [quantities[well] for well in group.wells if well in quantities]:
            group.metrics["quantity"] = statistic([each for each in found if each is not None])
