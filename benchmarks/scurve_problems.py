"""The test problems for S-curve sums, and the RSS that the paper's method reaches on them."""

import csv

import numpy as np
from scipy.special import erf, expit

from benchmarks.reference import SHARED


def gompertz(x):
    return 0.05 + np.exp(-np.exp(-0.5 * (x - 8)))


def diauxic(x):
    return 0.05 + 0.5 * expit(1.2 * (x - 6)) + 0.45 * expit(0.8 * (x - 18))


def _sampled(function, start, stop, count, seed=None):
    x = np.linspace(start, stop, count)
    noise = 0 if seed is None else 0.01 * np.random.RandomState(seed).standard_normal(count)
    return x, function(x) + noise


# The height of Montbeillard's son, after Scammon (1927).
_YEARS = """0 0.5 1 1.5 2 2.5 3 3.5 4 4.59 5.01 5.59 6.01 6.56 7.01 7.25 7.51 8.01 8.51 9.01 9.63
10.01 11.51 12.01 12.68 13.01 13.51 14.01 14.54 15.02 15.53 16.2 16.53 17.02 17.12 17.45 17.6"""
_CENTIMETRES = """51.4 65 73.1 81.2 90 92.8 98.8 100.4 105.2 109.5 111.7 115.5 117.8 122.9 124.3 127
128.9 130.8 134.4 137 140.1 141.9 148.6 149.9 154.1 155.3 158.6 162.9 169.2 175 177.5 181.4 183.3
184.6 185.4 186.5 186.8"""

CURVES = {
    "logistic": _sampled(expit, -5, 5, 101),
    "erf": _sampled(erf, -3, 3, 101),
    "gompertz": _sampled(gompertz, 0, 24, 145, seed=1),
    "diauxic": _sampled(diauxic, 0, 30, 181, seed=2),
    "height": tuple(np.array(text.split(), dtype=float) for text in (_YEARS, _CENTIMETRES)),
}

# For a curve and a number of components: the RSS of the paper's method from 20 starts (from one,
# where 20 were not run), and the lowest known with the paper's centres and with free ones.
CURVE_RSS = {
    ("logistic", 1): (0.05030, 0.05030, 0.04897),
    ("logistic", 3): (2.53e-5, 1.41e-6, 1.24e-10),
    ("logistic", 5): (5.91e-7, 1.91e-10, 2.30e-13),
    ("logistic", 7): (4.04e-8, 4.49e-11, 2.57e-14),
    ("logistic", 11): (1.01e-8, 1.81e-13, 7.80e-16),
    ("erf", 3): (3.36e-3, 1.44e-4, 2.03e-5),
    ("erf", 5): (1.86e-4, 4.65e-6, 5.49e-9),
    ("erf", 7): (2.10e-4, 3.76e-7, 5.83e-13),
    ("gompertz", 3): (0.01394, 0.01394, 0.01116),
    ("gompertz", 5): (0.01197, 0.01169, 0.01058),
    ("diauxic", 3): (0.6209, 0.5951, 0.02351),
    ("diauxic", 5): (0.04907, 0.03988, 0.02079),
    ("height", 3): (101.1, 89.00, 15.05),
    ("height", 5): (18.03, 15.09, 7.859),
}
# The largest error allowed on the logistic, by centres and number of components.
LOGISTIC_ERRORS = {
    "free": {3: 1e-5, 5: 1e-6, 7: 5e-7},
    "steepest": {3: 5e-4, 5: 3e-5, 7: 5e-6},
}

MEASURES = ("sepal_length", "sepal_width", "petal_length", "petal_width")
# The RSS of the paper's method from 20 starts, on the ECDF with the mode rule.
IRIS_RSS = {
    (species, measure): rss / 1000
    for species, row in {
        "setosa": (3.067, 6.433, 0.1351, 37.38),
        "versicolor": (4.986, 1.274, 2.071, 3.223),
        "virginica": (4.701, 6.459, 5.044, 5.073),
    }.items()
    for measure, rss in zip(MEASURES, row, strict=True)
}


def iris(species, measure):
    rows = csv.DictReader((SHARED / "data" / "iris.csv").read_text().splitlines())
    return np.array([float(row[measure]) for row in rows if row["species"] == species])


def iris_components(sample):
    """Three, unless the sample has too few different values for seven unknowns."""
    return 3 if np.unique(sample).size > 7 else 1
