"""The compiled models beside SciPy's MINPACK. Run as `python -m benchmarks.fit_speed`.

MINPACK gets the same starts and the same compiled function and Jacobian, and no bounds to slow it.
It only fits; Ogive's time includes every metric, interval and result object.
"""

import argparse
import json
import warnings
from pkgutil import resolve_name

import numba
import numpy as np
from scipy.optimize import leastsq

import ogive
from benchmarks.fit_accuracy import DOSES, TRUTHS
from benchmarks.timing import median_seconds, one_core
from ogive.curves import Curves
from ogive.fitting.compiled import guesses_for
from ogive.models.catalogue import CATALOGUE
from ogive.units import scaled
from tests import servers

CURVES, PEER_CURVES, POINTS = 3840, 384, 100


def make_curves(name, rng):
    """Each is stretched and shifted at random, with noise of 1, 3 or 5 %."""
    is_dose = CATALOGUE[name].doses
    x = DOSES if is_dose else np.linspace(0, 24, POINTS)
    places = x * rng.lognormal(0, 1 if is_dose else 0.15, (CURVES, 1))
    if name == "double_sigmoid":
        clean = TRUTHS["logistic"][1](2 * places) * (1 - 0.6 * TRUTHS["logistic"][1](places - 5))
    else:
        clean = TRUTHS[name][1](places)
    return x, clean + rng.choice([0.01, 0.03, 0.05], (CURVES, 1)) * rng.normal(size=clean.shape)


def minpack(name, x, rows):
    """A function that returns each curve's lowest RSS."""
    model = resolve_name(CATALOGUE[name].location)
    evaluate = model.evaluate
    offsets = np.arange(len(rows) + 1) * x.size
    readings = Curves(offsets, np.tile(x, len(rows)), rows.ravel(), np.ones(rows.size))
    curves, scale = scaled(readings, doses=CATALOGUE[name].doses)
    u, scaled_rows = curves.x[: x.size], curves.y.reshape(rows.shape)
    guesses = guesses_for(model, curves, both_ways=False)

    @numba.njit
    def jacobian(parameters, u, y):
        block = np.empty((parameters.size + 1, u.size))
        evaluate(parameters, u, block)
        return block[:-1]

    @numba.njit
    def residuals(parameters, u, y):
        block = np.empty((parameters.size + 1, u.size))
        evaluate(parameters, u, block)
        return block[-1] - y

    def lowest(y, starts):
        ends = (leastsq(residuals, s, (u, y), jacobian, col_deriv=True)[0] for s in starts)
        return np.nanmin([errors @ errors for errors in (residuals(end, u, y) for end in ends)])

    starts = [each[~np.isnan(each[:, 0])] for each in guesses]
    return lambda: np.array(list(map(lowest, scaled_rows, starts))) * scale.y_span**2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=7)
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    rng = np.random.default_rng(2027)
    print("µs a curve      MINPACK  library  ratio  RSS no worse   singly     HTTP")
    with servers.serve(workers=2) as url, one_core():
        for name in (*TRUTHS, "double_sigmoid"):
            print_row(name, *make_curves(name, rng), url, options.turns)


def print_row(name, x, rows, url, turns):
    few = rows[:PEER_CURVES]
    peer = minpack(name, x, few)
    no_worse = np.mean([r.fit.rss for r in ogive.fit(x, few, model=name)] < 1.001 * peer())
    series = [{"y": y} for y in rows.round(6).tolist()]
    body = json.dumps({"x": x.tolist(), "series": series, "options": {"model": name}}).encode()
    rivals = {
        "peer": peer,
        "library": lambda: ogive.fit(x, rows, model=name),
        "singly": lambda: [ogive.fit(x, y, model=name) for y in rows[:20]],
        "http": lambda: servers.raw_pages(url, "fit", body),
    }
    seconds = np.array(list(median_seconds(rivals, turns).values()))
    theirs, ours, singly, http = 1e6 * seconds / [len(few), len(rows), 20, len(rows)]
    print(
        f"{name:15}{theirs:8.0f}{ours:9.0f}{theirs / ours:7.1f}{no_worse:14.1%}"
        f"{singly:9.0f}{http:9.0f}"
    )


if __name__ == "__main__":
    main()
