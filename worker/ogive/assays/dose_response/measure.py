"""Fit a 4PL, and report it only for an effect that is both real and large enough to matter."""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc

from ogive.assays.assay import Call, Facts, Findings
from ogive.assays.dose_response import DOSE_RESPONSE
from ogive.fitting.estimates import Estimates, Quantities
from ogive.fitting.metrics import Metrics
from ogive.fitting.notices import warnings_where
from ogive.fitting.potency import BEYOND_DOSES, censor
from ogive.fitting.reporting import fitted_curves
from ogive.fitting.robust import find_outliers
from ogive.models.catalogue import CATALOGUE
from ogive.models.dose_response import BELL
from ogive.models.regression import Candidate, Regression
from ogive.models.sharing import fit_family
from ogive.models.statistics import CLOSE_FIT
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import VALUE, Dimension, Scale, scaled
from ogive.schemas.models import ModelOptions
from ogive.schemas.requests import AssayOptions

SIGNIFICANT = 0.01
# An effect matters if it is this share of the response. A smaller one must be so many times its
# noise, and the same share of the plate's real effects.
MATTERS, UNMISTAKABLE = 0.2, 20.0
# A bell comes back by this share of its height, and at least two doses stand on its upper half.
RETURN, LEAST_DOSES = 0.5, 2

SCREEN = 24  # series

ACTIVE = Call("active", True, "4pl")
BEYOND = Call("beyond_doses", True, "4pl")
BELL_SHAPED = Call("bell_shaped", True, "bell")
INACTIVE = Call("inactive", False, "4pl", "the dose has no effect that is both clear and large")
TOO_FEW = Call(None, None, "4pl")
_METRICS = list(DOSE_RESPONSE.metrics)


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    table = np.full((len(readings), len(_METRICS), 4), np.nan)
    calls, spikes = [TOO_FEW] * len(readings), np.zeros(readings.x.size, dtype=bool)
    is_dose = readings.x[readings.first] >= 0
    if not is_dose.any():
        return Findings(table, calls)
    asked, doses = _dose_model(options), readings.select(is_dose)
    if asked.loss == "robust":
        spikes[readings.each(is_dose)] = outliers = find_outliers(doses, asked)
        doses = doses.keep(~outliers)
    curves, scale = scaled(doses, log_x=True)

    fits = []
    for members, fit in _fits(curves, scale, asked, facts["apart"][is_dose] == 1):
        places, own = np.flatnonzero(is_dose)[members], scale.select(members)
        fits.append(Candidate(np.isin(np.arange(len(readings)), places), fit))
        table[places] = _estimates(fit, own, options.level, "hill")
        beyond = censor(table[:, 0], places, own)
        active = _matters(
            fit, fit["highest"] - fit["lowest"], own, facts["effect"][places]
        ) & _beats(fit, None)
        table[places[~active], :2] = np.nan
        table[places[beyond], 1] = np.nan
        for place, acts, is_beyond in zip(places.tolist(), active, beyond, strict=True):
            calls[place] = (BEYOND if is_beyond else ACTIVE) if acts else INACTIVE
        if asked.model == "4pl" and not (asked.parameters or asked.share):
            bells, estimates = _bells(fit, own, facts["effect"][places], asked)
            table[places[bells]] = estimates
            for place in places[bells].tolist():
                calls[place] = BELL_SHAPED

    def called(call: Call) -> Flags:
        return np.array([each is call for each in calls])

    # In a screen it is routine, and the call says enough.
    is_screen = facts["series"] >= SCREEN
    warnings = [
        *warnings_where(
            called(BEYOND) & ~is_screen,
            "ec50_outside_doses",
            BEYOND_DOSES,
        ),
        *warnings_where(
            called(BELL_SHAPED),
            "bell_shaped",
            "The response is bell-shaped: ec50 is half-way out and second_ec50 half-way back. "
            "Look for toxicity or precipitation at the high doses.",
        ),
    ]
    is_as_asked = asked is options or options.start_count(quick=None) is None
    return Findings(table, calls, spikes, warnings=warnings, fits=fits * is_as_asked)


def _fits(
    curves: Curves, scale: Scale, options: ModelOptions, apart: Flags
) -> Iterator[tuple[Flags, Regression]]:
    """With the curves of each. Those that stand `apart` share nothing."""
    for among, share in ((~apart, options.share), (apart, [])):
        some, own = (
            (curves.select(among), scale.select(among)),
            options.model_copy(update={"share": share}),
        )
        for fitted, fit, _ in fit_family(CATALOGUE[own.model], *some, own) if among.any() else ():
            members = among.copy()
            members[among] = fitted
            yield members, fit


def _dose_model(options: AssayOptions) -> ModelOptions:
    """A user who names a 4PL or 5PL, or holds a plateau fixed, means the EC50 of that."""
    if not isinstance(options, ModelOptions):
        return ModelOptions(model="4pl")
    if options.model in ("4pl", "5pl"):
        return options
    return ModelOptions(model="4pl", loss=options.loss)


def _estimates(fit: Regression, scale: Scale, level: float, steepness: str) -> Floats:
    fitted = fitted_curves(fit, np.arange(len(fit.curves)), scale, level)
    forms = Metrics(fitted, ("midpoint", "decline_midpoint")[: 1 + (fit.model is BELL)])
    # The effect is that within the doses, since a plateau beyond them may be anywhere.
    x = fit.curves.x[np.array([fit.curves.first, fit.curves.last]).T]
    if fit.model is BELL:
        effect = fitted.perturbed[..., 1]
    else:
        change = np.diff(fitted.rows(x))[..., 0]
        effect = change[:, -1:] + np.c_[np.zeros(len(x)), change[:, :-1] * fitted.perturbations]
    metrics = {
        "ec50": forms["midpoint"],
        "hill": np.abs(fitted.perturbed[..., list(fit.model.parameters).index(steepness)]),
        "effect": effect,
        "second_ec50": forms["decline_midpoint"] if fit.model is BELL else np.nan * effect,
    }
    dimensions = {**DOSE_RESPONSE.metrics, "hill": Dimension.RATE}
    estimates = Estimates(fitted, Quantities.of(metrics, dimensions))
    # Where it is vague, an EC50 is still known to lie on one side of the doses.
    vague = np.isnan(estimates.metrics[:, 0, VALUE])
    place = np.exp(scale.x_origin + scale.x_span * forms["midpoint"][:, 0])
    estimates.metrics[vague, 0, VALUE] = place[vague]
    return estimates.metrics


def _beats(fit: Regression, simpler: Regression | None) -> Flags:
    """Whether it fits clearly better than that, or than a flat line."""
    rss, count = (
        (fit["flat_rss"], 1) if simpler is None else (simpler["rss"], simpler["free_count"])
    )
    added = np.maximum(fit["free_count"] - count, 1)
    p = fdtrc(
        added, fit["degrees_of_freedom"], (rss - fit["rss"]).clip(min=0) / added / fit["variance"]
    )
    beats: Flags = (p < SIGNIFICANT) | (fit["rss"] < CLOSE_FIT * rss)
    return beats & (fit["flat_rss"] > 0)


def _matters(fit: Regression, change: Floats, scale: Scale, strong: Floats) -> Flags:
    effect = change * scale.y_span
    response = np.abs(
        scale.y_origin + scale.y_span * np.array([fit["lowest"], fit["highest"]])
    ).max(0)
    is_precise = (change > UNMISTAKABLE * np.sqrt(fit["variance"])) & ~(effect < MATTERS * strong)
    matters: Flags = (effect > MATTERS * response) | is_precise
    return matters


def _bells(
    monotone: Regression, scale: Scale, strong: Floats, options: ModelOptions
) -> tuple[Integers, Floats]:
    """The places of the responses that go out and come back, and their estimates."""
    curves = monotone.curves
    ends = np.array([curves.y[curves.first], curves.y[curves.last]])
    may_be = np.maximum(1 - ends.max(axis=0), ends.min(axis=0)) > RETURN * RETURN
    may_be &= monotone["rss"] > CLOSE_FIT * monotone["flat_rss"]
    for members, fit, _ in (
        may_be.any() and BELL.fit(curves.select(may_be), scale.select(may_be), options)
    ) or ():
        may_be[may_be] = members
        own, each = scale.select(may_be), fit.curves.each
        is_bell = _beats(fit, monotone.select(may_be)) & _beats(fit, None)
        baseline, amplitude = fit.parameter("baseline"), fit.parameter("amplitude")
        swings = (baseline + amplitude - np.array([fit["first"], fit["last"]])) * np.sign(amplitude)
        is_bell &= swings.min(axis=0) > RETURN * swings.max(axis=0)
        is_bell &= _matters(fit, swings.min(axis=0), own, strong[may_be])
        share = (fit.curves.y - each(baseline)) / each(amplitude)
        is_bell &= fit.curves.count((share > 0.5) & fit.curves.is_new_x) >= LEAST_DOSES
        if is_bell.any():
            found = fit.select(is_bell), own.select(is_bell), options.level, "rate"
            return np.flatnonzero(may_be)[is_bell], _estimates(*found)
    return np.empty(0, dtype=int), np.empty((0, len(_METRICS), 4))
