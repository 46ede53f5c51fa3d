"""The paper's method: its sum in Cardano's form on standardised data, fitted by lmfit."""

import lmfit
import numpy as np

from ogive.models.scurve.centers import steepest

MOST_EVALUATIONS = 2000  # from a random start


def s_curve(u, a, m):
    """The real root of a·S³ + S = m·u."""
    half = m * u / (2 * a)
    root = np.sqrt(half * half + 1 / (27 * a**3))
    return np.cbrt(half + root) + np.cbrt(half - root)


def _residuals(parameters, x, y, centers):
    values = parameters.valuesdict()
    total = -y
    for i, (x_center, y_center) in enumerate(centers):
        component = s_curve(x - x_center, values["a"], values[f"m{i}"])
        total = total + values[f"p{i}"] * (component + y_center)
    return total


@np.errstate(all="ignore")
def paper_rss(x, y, components, starts=20):
    """The first start is a = 1, p = 0 and m = the local slope, and the rest are random."""
    spread = y.std()
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / spread
    centers = steepest(x, y, np.ones(x.size))[:, :components]
    slopes = (np.diff(y) / np.diff(x))[np.searchsorted(x, centers[0]) - 1]
    random, best = np.random.default_rng(0), np.inf
    for start in range(starts):
        parameters = lmfit.Parameters()
        parameters.add("a", 10 ** random.uniform(-2, 2) if start else 1, min=1e-9)
        for i, slope in enumerate(slopes):
            parameters.add(f"m{i}", slope * (10 ** random.uniform(-1, 1) if start else 1))
            parameters.add(f"p{i}", random.normal(0, 1 / components) if start else 0)
        try:
            fit = lmfit.minimize(
                _residuals,
                parameters,
                args=(x, y, centers.T.tolist()),
                max_nfev=MOST_EVALUATIONS if start else None,
            )
        except (ValueError, OverflowError):  # Cardano's form gave no number
            continue
        best = min(best, fit.residual @ fit.residual)
    return best * spread**2
