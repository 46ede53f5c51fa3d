"""Categorize wells: clean, fit, test, report."""

from dataclasses import replace
from itertools import filterfalse

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.metrics import Metrics
from ogive.fitting.notices import extrapolation_warnings, outlier_warnings
from ogive.fitting.reporting import fit_columns, fit_warnings, fitted_curves
from ogive.models.regression import Regression
from ogive.numerics.arrays import Flags
from ogive.operations.categorize.decision import NEITHER, decide
from ogive.operations.categorize.fitting import DOUBLE, SINGLE, finish_double, fit_both
from ogive.operations.categorize.reasons import outcomes, reasons
from ogive.operations.categorize.rules import Rules, rules_for
from ogive.operations.categorize.schemas import Candidates, CategorizeOptions
from ogive.operations.categorize.warnings import marked_warnings
from ogive.operations.cleaning import clean, refuse_lopsided
from ogive.operations.examination import Examination, examine
from ogive.operations.results import Results
from ogive.schemas.results import Fit


# Flat, exact and extreme series divide by zero or overflow. The NaN fails a test or becomes null.
@np.errstate(all="ignore")
def categorize(wells: Wells, options: CategorizeOptions, assay: Assay) -> Results:
    rules, results = rules_for(options), Results(wells)
    notices = results.notices
    series, readings = clean(wells, notices)
    usable = refuse_lopsided(series, readings, notices)
    if not rules.from_first_reading:
        scalable = readings.x[readings.last] > 0
        message = "These rules divide x by its largest value, which must be positive."
        notices.fail(series[~scalable], "x_not_positive", message)
        usable &= scalable
    if np.count_nonzero(usable):
        readings = readings.select(usable)
        examined = examine(results, series[usable], readings, assay, options)
        if rules.heeds_assay:
            _decide(examined, rules, options)
            examined.file_notes()
        else:
            unheeded = replace(examined, readings=readings, calls=[UNDECIDED] * len(readings))
            _decide(unheeded, rules, options)
    return results


def _decide(examined: Examination, rules: Rules, options: CategorizeOptions) -> None:
    results, wells, readings = examined.results, examined.wells, examined.readings
    fits, notices, places = fit_both(readings, rules, options), results.notices, wells.tolist()
    background = results.wells.subtracted()[wells]
    decision = decide(readings, fits, rules, examined.calls, background, options.detail)
    categories, reasons_given = zip(*reasons(decision, examined.calls), strict=True)
    results.fields["category"] = dict(zip(places, categories, strict=True))
    results.fields["reason"] = dict(zip(places, reasons_given, strict=True))
    if fits.curves.x.size < readings.x.size:
        notices.warn(wells, outlier_warnings(readings, fits.spikes))
    notices.warn(wells, marked_warnings(decision.warnings))
    if options.at:
        has_fit = decision.models != NEITHER
        notices.warn(wells, extrapolation_warnings(readings, options.at, has_fit))

    def measure(of_all: Regression, curves: Flags) -> tuple[Regression, Estimates, FitColumns]:
        regression, names = of_all.select(curves), of_all.model.closed_forms
        fit = fitted_curves(regression, wells[curves], fits.scale.select(curves), options.level)
        metrics = Metrics(fit, tuple(filterfalse(examined.names.__contains__, names))).quantities
        estimates = Estimates(fit, metrics, keep_undetermined=rules.keeps_undetermined)
        columns = fit_columns(regression, estimates, options.at, [])
        return regression, estimates, examined.adopted(columns, names)

    def by_well(of_all: Regression) -> dict[int, Fit]:
        rows = measure(of_all, of_all.exists)[2].rows() if of_all.exists.any() else []
        return dict(zip(wells[of_all.exists].tolist(), rows, strict=True))

    for model in (SINGLE, DOUBLE):
        if np.count_nonzero(chosen := decision.models == model):
            regression, estimates, columns = measure(fits.regression(model), chosen)
            results.fits.append(columns)
            notices.warn(columns.fit.wells, fit_warnings(regression, estimates, columns))
    if options.detail:
        single = by_well(fits.regression(SINGLE))
        double = by_well(finish_double(fits, decision.models != DOUBLE, rules, options))
        results.fields["tests"] = dict(zip(places, map(outcomes, decision.sheets), strict=True))
        results.fields["candidates"] = {
            well: Candidates(sigmoidal=single.get(well), double_sigmoidal=double.get(well))
            for well in places
        }
