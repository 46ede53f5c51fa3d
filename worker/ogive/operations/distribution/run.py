"""Estimate the distribution of each well's values."""

from collections.abc import Iterator

import numpy as np

from ogive.assays.assay import Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import VALUE, FittedCurves
from ogive.fitting.notices import OUT_OF_RANGE
from ogive.models.scurve.family import cdf_model, in_order, sum_model
from ogive.numerics.scaling import Scale
from ogive.operations.cleaning import note_missing
from ogive.operations.distribution.fitting import EcdfFit, fit_ecdf
from ogive.operations.distribution.sample import Tally, UnusableSampleError, tally
from ogive.operations.distribution.schemas import Distribution, DistributionOptions
from ogive.operations.distribution.summary import curve, summarize
from ogive.operations.results import Results
from ogive.schemas.results import Notice

FEW_VALUES = 20
NOTABLE_MASS = 0.02


# Extreme samples overflow in the user's units. What is not finite becomes null.
@np.errstate(all="ignore")
def distribution(wells: Wells, options: DistributionOptions, _: Assay) -> Results:
    results = Results(wells)
    samples = [wells.y[wells.points(well)] for well in range(len(wells))]
    samples = [sample[~np.isnan(sample)] for sample in samples]
    note_missing(wells, np.array([sample.size for sample in samples]), results.notices)
    for well, values in enumerate(samples):
        try:
            sample = tally(values, options)
            fit = fit_ecdf(sample, options)
            found = summarize(sample, fit, options.level)
        except UnusableSampleError as error:
            results.notices.fail(np.array([well]), *error.args)
            continue
        results.fits.append(columns := _columns(well, sample, fit, found, options))
        results.fields["components"][well] = fit.best.components
        results.fields["distribution"][well] = found
        results.notices.warnings[well] += [
            Notice(code=code, message=message)
            for code, message in _warnings(sample, fit, columns, options)
        ]
    return results


def _columns(
    well: int, sample: Tally, fit: EcdfFit, found: Distribution, options: DistributionOptions
) -> FitColumns:
    """Standard errors, AIC and BIC are null: they would take an ECDF's residuals as independent."""
    best, at = fit.best, options.at
    fitted = FittedCurves(
        model=(sum_model if options.raw else cdf_model)(best.components),
        wells=np.array([well]),
        scale=Scale(*np.array([[sample.origin], [sample.span], [0], [1]])),
        parameters=in_order(best.parameters[None]),
        covariance_root=np.full((1, best.parameters.size, best.parameters.size), np.nan),
        critical_value=np.full(1, np.nan),
        constants=None if options.raw else np.array([[sample.size]], dtype=float),
    )
    estimates = Estimates(fitted, {})
    metrics = np.full((1, len(options.reported_metrics), 4), np.nan)
    if peak := max(found.modes, key=lambda mode: mode.density, default=None):
        metrics[0, :, VALUE] = peak.density, peak.x
    return FitColumns(
        fitted,
        estimates.parameter_names,
        list(options.reported_metrics),
        table=np.hstack([estimates.table, metrics]),
        quality=np.array([[best.rss], [np.nan], [np.nan], [1 - best.rss / fit.total_squares]]),
        converged=np.array([best.converged]),
        at=at,
        curves=None if at is None else curve(sample, fit.density, at, options.level)[None],
    )


def _warnings(
    sample: Tally, fit: EcdfFit, columns: FitColumns, options: DistributionOptions
) -> Iterator[tuple[str, str]]:
    levels, fall = fit.density.levels, fit.density.negative_mass
    if options.raw:
        yield (
            "raw_fit",
            f"A raw fit need not be a distribution. This one runs between {levels.min():.3g} and "
            f"{levels.max():.3g}, and falls by {fall:.3g} on the way.",
        )
        if any(not sample.support[0] <= x <= sample.support[1] for x in options.at or ()):
            yield "extrapolation", "Outside the sample's range, a raw fit means nothing."
    elif fall > NOTABLE_MASS:
        yield "negative_mass", f"A negative mass of {fall:.3g} was removed from the fitted density."
    if fit.distance > sample.chance_distance:
        yield (
            "poor_fit",
            f"The CDF is up to {fit.distance:.3g} from the sample's, which is more than chance. "
            "For a skewed sample, give the support or send logarithms.",
        )
    if fit.is_fine:
        yield "rough", "The sample needed narrow components, so a minor mode may be chance."
    if sample.size < FEW_VALUES:
        yield "few_readings", f"With fewer than {FEW_VALUES} values, the shape is mostly chance."
    if not np.isfinite(columns.table[0, : len(columns.parameter_names), VALUE]).all():
        yield OUT_OF_RANGE
