"""Categorize wells: clean, fit, test, report."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.metrics import Metrics
from ogive.fitting.reporting import fit_columns, fit_warnings, fitted_curves
from ogive.models.regression import Regression
from ogive.numerics.arrays import Flags, nullable
from ogive.operations.categorize.decision import Decision
from ogive.operations.categorize.evidence import Evidence
from ogive.operations.categorize.fitting import finish_double, fit_both
from ogive.operations.categorize.rules import Rules, rules_for
from ogive.operations.categorize.schemas import Candidates, CategorizeOptions, TestOutcome
from ogive.operations.categorize.warnings import warnings_of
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
    if usable.any():
        readings = readings.select(usable)
        examined = examine(results, series[usable], readings, assay, options)
        if rules.heeds_assay:
            _decide(examined, rules, options)
            examined.file_notes()
        else:
            _decide(
                replace(examined, readings=readings, calls=[UNDECIDED] * len(readings)),
                rules,
                options,
            )
    return results


def _decide(examined: Examination, rules: Rules, options: CategorizeOptions) -> None:
    results, wells, readings = examined.results, examined.wells, examined.readings
    fits = fit_both(readings, rules, options)
    evidence = Evidence(readings, fits, results.wells.subtracted()[wells], options.detail)
    decision, places = Decision(evidence, rules.thresholds, examined.calls), wells.tolist()
    categories, reasons = zip(*decision.verdicts(), strict=True)
    results.fields["category"] = dict(zip(places, categories, strict=True))
    results.fields["reason"] = dict(zip(places, reasons, strict=True))
    results.notices.warn(wells, warnings_of(evidence, decision, options.at))

    def measure(of_all: Regression, curves: Flags) -> tuple[Regression, Estimates, FitColumns]:
        regression = of_all.select(curves)
        fit = fitted_curves(regression, wells[curves], fits.scale.select(curves), options.level)
        metrics = Metrics(fit).closed_forms
        own = {name: values for name, values in metrics.items() if name not in examined.names}
        estimates = Estimates(fit, own, keep_undetermined=rules.keeps_undetermined)
        columns = fit_columns(regression, estimates, options.at, [])
        return regression, estimates, examined.adopted(columns, list(metrics))

    def by_well(of_all: Regression) -> dict[int, Fit]:
        rows = measure(of_all, of_all.exists)[2].rows() if of_all.exists.any() else []
        return dict(zip(wells[of_all.exists].tolist(), map(Fit.model_validate, rows), strict=True))

    for of_all, chosen in zip(fits.both, (decision.is_single, decision.is_double), strict=True):
        if np.count_nonzero(chosen):
            regression, estimates, columns = measure(of_all, chosen)
            results.fits.append(columns)
            results.notices.warn(wells[chosen], fit_warnings(regression, estimates, columns))
    if options.detail:
        single = by_well(fits.single)
        double = by_well(finish_double(fits, ~decision.is_double, rules, options))
        results.fields["tests"] = dict(zip(places, _outcomes(decision), strict=True))
        results.fields["candidates"] = {
            well: Candidates(sigmoidal=single.get(well), double_sigmoidal=double.get(well))
            for well in places
        }


def _outcomes(decision: Decision) -> Iterator[list[TestOutcome]]:
    """Each curve's tests: `assay` only if it has called, and the last if both models passed."""
    named = [
        *((test.name, test) for test in decision.signal_tests),
        *((f"sigmoidal.{test.name}", test) for test in decision.single_tests),
        *((f"double_sigmoidal.{test.name}", test) for test in decision.double_tests),
        (decision.tie_break.name, decision.tie_break),
    ]
    columns = [
        (name, test.passed.tolist(), nullable(test.value), test.thresholds.tolist())
        for name, test in named
    ]
    for curve, both_pass in enumerate(decision.both_pass.tolist()):
        yield [
            TestOutcome(name=name, passed=passed[curve], value=value[curve], threshold=limit[curve])
            for name, passed, value, limit in (columns if both_pass else columns[:-1])
            if name != "assay" or value[curve] is not None
        ]
