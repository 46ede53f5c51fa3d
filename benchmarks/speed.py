"""Categorization beside the fastest peers. Run as `python -m benchmarks.speed`.

The curves have 100 points and noise of 1, 5 or 10 %; half are sigmoids and half rise and fall.
"""

import argparse
import json
import warnings

import numpy as np

import ogive
from benchmarks import peers, shapes
from benchmarks.client import Server
from benchmarks.timing import median_seconds, one_core, settle_heap
from ogive.experiment.wells import Wells
from tests import servers

CURVES, POINTS = 10_000, 100
PEER_CURVES, PLATE = 384, 96  # the peers' time per curve does not fall beyond a plate
TARGETS = {
    "every estimate read": 45,
    "as a data frame": 45,
    "library, singly": 5.5,
    "HTTP, 10,000": 27,
}


def make_curves(seed):
    """x, and rows in which sigmoids and double sigmoids alternate."""
    rng = np.random.default_rng(seed)
    u = np.linspace(0, 1, POINTS)
    kinds = (shapes.logistic, shapes.rise_and_fall)
    clean = np.array([kinds[row % 2](u, rng) for row in range(CURVES)])
    noise = rng.choice([0.01, 0.05, 0.1], (CURVES, 1)) * rng.normal(size=clean.shape)
    return 24 * u, (clean + noise).round(6)


def ogive_rss(x, rows, **options):
    """The peers' problem, solved by Ogive: scaled RSS as [model, curve]."""
    results = ogive.categorize(x, rows, rules="sicegar", detail=True, **options)
    rss = [(r.candidates.sigmoidal.rss, r.candidates.double_sigmoidal.rss) for r in results]
    return np.transpose(rss) / np.ptp(rows, axis=1) ** 2


def print_optima(found, best):
    print("Within 0.1 % of a 200-start search: sigmoid; double on doubles; double on sigmoids")
    for name, rss in found.items():
        single, double = rss < 1.001 * best
        print(f"  {name:12}{single.mean():7.1%}{double[1::2].mean():8.1%}{double[::2].mean():8.1%}")


def print_default_optima(x, rows):
    """The default rules, which are the ones timed, fit a baseline too and cut more starts."""
    quick, best = (ogive.categorize(x, rows, starts=starts) for starts in (None, 200))
    pairs = list(zip(quick, best, strict=True))
    same = np.mean([a.category == b.category for a, b in pairs])
    near = np.mean([a.fit.rss < 1.001 * b.fit.rss for a, b in pairs if a.fit and b.fit])
    print(f"Default rules beside 200 starts: same category {same:.1%}; RSS within 0.1 % {near:.1%}")


def every_estimate(results):
    return [(*r.fit.parameters.values(), *r.fit.metrics.values()) for r in results if r.fit]


def as_frame(x, rows):
    wells = Wells.from_rows(np.array(np.broadcast_arrays(x, rows, 1.0)))
    return ogive.categorize(ogive.Experiment(wells)).to_pandas()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--quick", action="store_true", help="beside MINPACK alone")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Number of calls to function has reached maxfev")
    x, rows = make_curves(options.seed)
    body = json.dumps({"x": x.tolist(), "series": [{"y": y} for y in rows.tolist()]}).encode()
    few = rows[:PEER_CURVES]
    plates = [peers.problems(x, plate) for plate in np.split(few, PEER_CURVES // PLATE)]

    with servers.serve(workers=2) as url, one_core():
        rivals = {"MINPACK": lambda: np.hstack([peers.minpack(*plate) for plate in plates])}
        if not options.quick:
            optimistix = peers.optimistix_solver()
            rivals["Optimistix"] = lambda: np.hstack([optimistix(*plate) for plate in plates])
        found = {name: solve() for name, solve in rivals.items()}
        print_optima(found | {"Ogive": ogive_rss(x, few, starts=6)}, ogive_rss(x, few, starts=200))
        print_default_optima(x, few)
        server = Server(url)
        ours = {
            "library, 10,000": (CURVES, lambda: ogive.categorize(x, rows)),
            "library, 384": (len(few), lambda: ogive.categorize(x, few)),
            "every estimate read": (len(few), lambda: every_estimate(ogive.categorize(x, few))),
            "as a data frame": (CURVES, lambda: as_frame(x, rows)),
            "sicegar's rules": (len(few), lambda: ogive.categorize(x, few, rules="sicegar")),
            "library, singly": (len(few), lambda: [ogive.categorize(x, y) for y in few]),
            "HTTP, 10,000": (CURVES, lambda: server.run("categorize", body)),
        }
        timed = rivals | {name: function for name, (_, function) in ours.items()}
        settle_heap()
        seconds = median_seconds(timed, options.turns)

    counts = dict.fromkeys(rivals, len(few)) | {name: count for name, (count, _) in ours.items()}
    each = {name: seconds[name] / counts[name] for name in timed}
    peer = min(each[name] for name in rivals)
    for name, cost in each.items():
        target = f" (target {TARGETS[name]})" if name in TARGETS else ""
        print(f"{name:20}{cost * 1e6:8.0f} µs a curve{peer / cost:7.1f}x the faster peer{target}")


if __name__ == "__main__":
    main()
