"""Fit wells: clean, fit the candidates, measure the best, report."""

from dataclasses import replace

import numpy as np

from ogive.assays.assay import Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns, as_phases
from ogive.fitting.estimates import Estimates
from ogive.fitting.metrics import Metrics
from ogive.fitting.notices import extrapolation_warnings, outlier_warnings
from ogive.fitting.phases import FIELDS, find_phases
from ogive.fitting.potency import censor
from ogive.fitting.reporting import fit_columns, fit_warnings, fitted_curves, uncertainty
from ogive.fitting.rivals import Rival, widened
from ogive.fitting.robust import find_outliers
from ogive.fitting.selection import Selection
from ogive.models.catalogue import candidates, takes_doses
from ogive.models.model import Family, potencies
from ogive.models.regression import Regression
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import HIGH, LOW, STDERR, scaled
from ogive.operations.cleaning import clean, refuse_lopsided
from ogive.operations.examination import Examination, examine
from ogive.operations.fit.joint import joint_fit
from ogive.operations.fit.schemas import FitOptions
from ogive.operations.fit.warnings import model_warnings, shape_warnings
from ogive.operations.results import Results

LEAST_DISTINCT_X = 3
_WEIGHT_POWERS = {"1": 0, "1/y": 0.5, "1/y^2": 1}
LEAST_WEIGHED = 0.001  # of the largest reading: a smaller one counts for no more
# These mean something even for a flat line.
LEVEL_METRICS = ("baseline", "maximum", "final_level", "auc")

_NOT_FITTED = (
    "The model needs more readings than it has free parameters, as many different x, "
    "and a start at which it is finite at every x."
)


# Exact and extreme series divide by zero or overflow. The NaN becomes null, with a warning.
@np.errstate(all="ignore")
def fit(wells: Wells, options: FitOptions, assay: Assay) -> Results:
    results = Results(wells)
    notices = results.notices
    if options.is_joint and options.model == "auto":  # they must all have the same
        options = options.model_copy(
            update={"model": "4pl" if assay.logarithmic == "x" else "logistic"}
        )
    series, readings = clean(wells, notices, LEAST_DISTINCT_X)
    # On a plate, or to an assay, a flat well is an ordinary finding.
    if not (wells.plate_facts or assay.metrics):
        constant = readings.min(readings.y) == readings.max(readings.y)
        notices.fail(series[constant], "constant", "All the readings are equal: there is no curve.")
    if takes_doses(options.model) or (options.model == "auto" and assay.logarithmic == "x"):
        message = "A dose cannot be negative. For logarithms of doses, fit the logistic."
        notices.fail(series[readings.x[readings.first] < 0], "negative_dose", message)
    elif options.model != "formula":
        refuse_lopsided(series, readings, notices)
    if not (usable := notices.sound(series)).any():
        return results

    series, readings = (
        series[usable],
        _weighted(readings.select(usable), wells, series[usable], options),
    )
    examined = examine(results, series, readings, assay, options)
    is_blanked = (
        wells.subtracted()[series] != 0 if wells.plate_facts else np.zeros(series.size, bool)
    )
    is_tied = np.zeros(series.size, dtype=bool)
    if options.is_joint:
        is_tied = np.array([well.is_counted for well in wells.mapped])[series]
        is_blanked[is_tied] = is_blanked[is_tied].all()  # they go one way
    # A model that the user names is measured whatever the assay thinks, as that may be a bad guess.
    models, is_silent = [options.model] * series.size, np.zeros(series.size, dtype=bool)
    if options.model == "auto":
        models = [call.model for call in examined.calls]
        is_silent[:] = [bool(call.name) and call.signal is False for call in examined.calls]
    ways = list(zip(models, is_blanked.tolist(), is_tied.tolist(), strict=True))
    for model, blanked, tied in (kinds := dict.fromkeys(ways)):
        blank, share = 0.0 if blanked else options.blank, options.share * tied
        own = options.model_copy(update={"model": model, "blank": blank, "share": share})
        among = np.ones(series.size, dtype=bool)
        if len(kinds) > 1:
            among[:] = [way == (model, blanked, tied) for way in ways]
        _fit(examined, among, is_silent[among], own, x_is_dose=assay.logarithmic == "x")
    if options.model == "auto":
        examined.file_notes()
    return results


def _weighted(readings: Curves, wells: Wells, series: Integers, options: FitOptions) -> Curves:
    """By the option `weights`. Series that are fitted together also get weights on one scale."""
    if options.weights == "1" and not options.is_joint:
        return readings
    size = np.abs(readings.y)
    size = np.fmax(size, LEAST_WEIGHED * readings.each(readings.max(size)))
    least_sigma = np.array([np.nanmin(wells.sigma[wells.points(well)]) for well in series])
    weight = readings.weight / readings.each(least_sigma)
    weight /= np.where(size > 0, size, 1) ** _WEIGHT_POWERS[options.weights]
    return replace(
        readings,
        weight=weight / (weight.max() if options.is_joint else readings.each(readings.max(weight))),
    )


def _fit(
    examined: Examination, among: Flags, is_silent: Flags, options: FitOptions, *, x_is_dose: bool
) -> None:
    results, wells = examined.results, examined.wells[among]
    readings = examined.readings.select(among)
    results.notices.warn(wells, extrapolation_warnings(readings, options.at))
    doses = takes_doses(options.model)
    if options.loss == "robust" and not (doses and "ec50" in examined.names):  # not twice
        outliers = find_outliers(readings, options)
        results.notices.warn(wells, outlier_warnings(readings, outliers))
        readings = readings.keep(~outliers)
    curves, scale = scaled(readings, log_x=doses, exact=options.model == "formula")
    plain = None if examined.phase_counts is None else examined.phase_counts[among] < 2
    fitted = examined.fitted(options.model, among)
    selection = Selection(candidates(options.model), curves, scale, options, plain, fitted)
    results.notices.fail(wells[~selection.is_fitted], "not_fitted", _NOT_FITTED)
    if options.model == "auto":
        rankings = zip(wells.tolist(), selection.rankings(), strict=True)
        results.fields["ranking"] |= {well: ranking for well, ranking in rankings if ranking}
    is_timed = (results.wells.plate_facts.get("timed", np.zeros(1)) == 1).any()

    def names_of(family: Family) -> list[str]:
        names = ["midpoint" if is_timed and name == "ec50" else name for name in family.metrics]
        if doses and family.name != "bell" and not is_timed:
            names += potencies(options.ecp)
        return names + ["x_at_threshold"] * (options.threshold is not None)

    def measure(family: Family, regression: Regression, chosen: Flags) -> tuple[Metrics, Estimates]:
        fit = fitted_curves(regression, wells[chosen], scale.select(chosen), options.level)
        names = tuple(name for name in names_of(family) if name not in examined.names)
        metrics = Metrics(fit, names, options.blank, options.threshold)
        quantities = metrics.quantities
        if np.count_nonzero(flat := regression.lacks_signal | is_silent[chosen]):
            is_void = np.outer([name not in LEVEL_METRICS for name in names], flat)[..., None]
            quantities = quantities._replace(table=np.where(is_void, np.nan, quantities.table))
        return metrics, Estimates(fit, quantities)

    rivals, theirs, winners = [], [], []
    for family, regression, own, won, reach in selection.contenders():
        metrics, estimates = measure(family, regression, own)
        if not won.all():
            theirs.append(estimates.select(~won))
            rivals.append(Rival(theirs[-1].fit, reach[~won]))
        if won.any():
            shapes = shape_warnings(
                regression, metrics, estimates.metric_names, x_is_dose=x_is_dose
            )
            results.notices.warn(wells[own], (each for each in shapes if won[each[0]]))
            winners.append((family, regression.select(won), estimates.select(won)))
    results.rivals += rivals
    for family, regression, estimates in winners:
        _widen(estimates, rivals, theirs)
        if options.model == "auto" and options.blank is None:
            _allow_for_inoculum(estimates)
        columns = _report(examined, regression, estimates, options, rivals)
        results.fits.append(columns := examined.adopted(columns, names_of(family)))
        if regression.joint:
            ids = [results.wells.ids[well] for well in estimates.fit.wells]
            results.joint_fit = joint_fit(
                regression, estimates.fit.scale, ids, options.control, options.level
            )
        if doses and not is_timed:
            _withhold_potency(columns, examined)


def _allow_for_inoculum(estimates: Estimates) -> None:
    """The baseline was taken for the blank, which may lie anywhere between that and 0."""
    if "growth_rate" not in estimates.metric_names:
        return
    fit, names = estimates.fit, ("growth_rate", "doubling_time")
    slowest = Estimates(fit, Metrics(fit, names, blank=0).quantities).metrics
    slowest[fit.scale.y_origin <= 0] = np.nan
    rate, doubling = (estimates.metrics[:, estimates.metric_names.index(name)] for name in names)
    np.copyto(rate[:, LOW], slowest[:, 0, LOW], where=slowest[:, 0, LOW] < rate[:, LOW])
    np.copyto(doubling[:, HIGH], slowest[:, 1, HIGH], where=slowest[:, 1, HIGH] > doubling[:, HIGH])


def _withhold_potency(columns: FitColumns, examined: Examination) -> None:
    """A parameter says no more than the metric of its name does."""
    for place, name in enumerate([*columns.parameter_names, *columns.metric_names]):
        estimates = columns.table[:, place]
        if name in ("ec50", "hill") and name in examined.names:
            rows, bounds = examined.withheld(columns, name)
            estimates[rows] = bounds
        elif name == "ec50":
            censor(estimates, np.arange(len(estimates)), columns.fit.scale)


def _widen(estimates: Estimates, rivals: list[Rival], theirs: list[Estimates]) -> None:
    def same_metrics(number: int, _: Integers, rows: Integers) -> Floats:
        names = theirs[number].metric_names
        places = [names.index(name) if name in names else -1 for name in estimates.metric_names]
        table: Floats = theirs[number].metrics[rows].take(places, axis=1)
        if -1 in places:
            table[:, np.equal(places, -1)] = np.nan
        return table

    estimates.metrics[:] = widened(estimates.metrics, estimates.fit, rivals, same_metrics)


def _report(
    examined: Examination,
    regression: Regression,
    estimates: Estimates,
    options: FitOptions,
    rivals: list[Rival],
) -> FitColumns:
    results, fit = examined.results, estimates.fit
    if fit.frame:
        # A formula has the conventional standard errors, which NIST certifies and others print.
        root, _ = uncertainty(regression, options.level, correlated=False)
        stderr = estimates.table[:, : root.shape[2], STDERR]
        np.copyto(stderr, np.linalg.norm(root, axis=1) * fit.frame.size, where=~np.isnan(stderr))
    for place, name in enumerate(fit.model.parameters):
        if name in options.parameters and options.parameters[name].is_fixed:
            # As given, without the rounding of two scalings.
            estimates.table[:, place] = options.parameters[name].limits[0], np.nan, np.nan, np.nan
    columns = fit_columns(regression, estimates, options.at, rivals)
    results.notices.warn(fit.wells, fit_warnings(regression, estimates, columns))
    results.notices.warn(fit.wells, model_warnings(regression, fit, options.at))
    if fit.model.components:
        results.fields["components"] |= dict.fromkeys(fit.wells.tolist(), fit.model.components)
        if examined.phase_counts is None:
            phases = (as_phases(FIELDS, table) for table in find_phases(regression, fit, rivals))
            results.fields["phases"].update(zip(fit.wells.tolist(), phases, strict=True))
    return columns
