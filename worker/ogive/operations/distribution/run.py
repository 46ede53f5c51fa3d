"""Estimate the distribution of each well's values."""

from collections.abc import Iterator

import numpy as np

from ogive.assays.assay import Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns
from ogive.fitting.estimates import Estimates
from ogive.fitting.fitted import FittedCurves
from ogive.fitting.notices import OUT_OF_RANGE, warnings_where
from ogive.models.scurve.density import density_of
from ogive.models.scurve.family import cdf_model, in_order, sum_model
from ogive.numerics.arrays import Floats
from ogive.numerics.scaling import VALUE, Scale
from ogive.operations.distribution.fitting import EcdfFits, even_shares, fit_ecdfs
from ogive.operations.distribution.intake import samples_of
from ogive.operations.distribution.sample import Samples
from ogive.operations.distribution.schemas import DistributionOptions
from ogive.operations.distribution.summary import curve, summarize
from ogive.operations.results import Results
from ogive.schemas.results import Notice

FEW_VALUES = 20
NOTABLE_MASS = 0.02


# Extreme samples overflow in the user's units. What is not finite becomes null.
@np.errstate(all="ignore")
def distribution(wells: Wells, options: DistributionOptions, _: Assay) -> Results:
    results = Results(wells)
    notices = results.notices
    if not (samples := samples_of(wells, options, notices)):
        return results
    fits = fit_ecdfs(samples, options, notices)
    if not (sound := notices.sound(samples.wells)).any():
        return results
    samples, fits = samples.select(sound), fits.select(sound)
    peaks = np.full((samples.wells.size, len(options.reported_metrics)), np.nan)
    summaries = summarize(samples, fits, even_shares(samples, options), options.level)
    for number, (well, found) in enumerate(zip(samples.wells.tolist(), summaries, strict=True)):
        if found is None:
            message = "The density is too high for 64-bit numbers; use smaller units."
            notices.fail(np.array([well]), "out_of_range", message)
            continue
        results.fields["components"][well] = int(fits.components[number])
        results.fields["distribution"][well] = found
        if peak := max(found.modes, key=lambda mode: mode.density, default=None):
            peaks[number] = peak.density, peak.x
    sound = notices.sound(samples.wells)
    for size in np.unique(fits.components[sound]):
        alike = sound & (fits.components == size)
        some = samples.select(alike), fits.select(alike)
        results.fits.append(columns := _columns(*some, peaks[alike], options))
        notices.warn(columns.fit.wells, _warnings(*some, columns, options))
    return results


def _columns(
    samples: Samples, fits: EcdfFits, peaks: Floats, options: DistributionOptions
) -> FitColumns:
    """Standard errors, AIC and BIC are null: they would take an ECDF's residuals as independent."""
    count, size, at = samples.wells.size, int(fits.components[0]), options.at
    parameters, unknown = in_order(fits.parameters[:, : 3 * size + 1]), np.full(count, np.nan)
    fitted = FittedCurves(
        model=(sum_model if options.raw else cdf_model)(size),
        wells=samples.wells,
        scale=Scale(samples.support[:, 0], samples.span, np.zeros(count), np.ones(count)),
        parameters=parameters,
        covariance_root=np.full((*parameters.shape, parameters.shape[1]), np.nan),
        critical_value=unknown,
        constants=None if options.raw else samples.size[:, None] * 1.0,
    )
    estimates, metrics = Estimates(fitted), np.full((*peaks.shape, 4), np.nan)
    metrics[..., VALUE], curves = peaks, None
    if at is not None:
        shares = enumerate(even_shares(samples, options))
        curves = np.array(
            [curve(samples, i, fits.sum_of(i), e, at, options.level) for i, e in shares]
        )
    return FitColumns(
        fitted,
        estimates.parameter_names,
        list(options.reported_metrics),
        table=np.hstack([estimates.table, metrics]),
        quality=np.array([fits.rss, unknown, unknown, fits.r_squared]),
        converged=fits.converged,
        at=at,
        curves=curves,
    )


def _warnings(
    samples: Samples, fits: EcdfFits, columns: FitColumns, options: DistributionOptions
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its sample."""
    falls = fits.negative_mass
    if options.raw:
        for i, share in enumerate(even_shares(samples, options)):
            levels = density_of(fits.sum_of(i), share).levels
            message = (
                f"A raw fit need not be a distribution. This one runs between {levels.min():.3g} "
                f"and {levels.max():.3g}, and falls by {falls[i]:.3g} on the way."
            )
            yield i, Notice(code="raw_fit", message=message)
        at, (lower, upper) = options.at or [], samples.support.T
        least, greatest = min(at, default=np.inf), max(at, default=-np.inf)
        message = "Outside the sample's range, a raw fit means nothing."
        yield from warnings_where((least < lower) | (greatest > upper), "extrapolation", message)
    for i in np.flatnonzero((falls > NOTABLE_MASS) & (not options.raw)).tolist():
        message = f"A negative mass of {falls[i]:.3g} was removed from the fitted density."
        yield i, Notice(code="negative_mass", message=message)
    for i in np.flatnonzero(fits.distance > samples.chance_distance).tolist():
        message = (
            f"The CDF is up to {fits.distance[i]:.3g} from the sample's, which is more than "
            "chance. For a skewed sample, give the support or send logarithms."
        )
        yield i, Notice(code="poor_fit", message=message)
    message = "The sample needed narrow components, so a minor mode may be chance."
    yield from warnings_where(fits.is_fine, "rough", message)
    message = f"With fewer than {FEW_VALUES} values, the shape is mostly chance."
    yield from warnings_where(samples.size < FEW_VALUES, "few_readings", message)
    values = columns.table[:, : len(columns.parameter_names), VALUE]
    yield from warnings_where(np.sum(~np.isfinite(values), axis=1) > 0, *OUT_OF_RANGE)
