"""The speed of fitting, beside its peers and targets. Run as `python -m benchmarks.fitting`.

Times are CPU time on one core, as medians of turns that the rivals take. A peer only finds the
curve; Ogive's time includes every metric, interval and result.
"""

import argparse
import secrets
import time
import warnings
from functools import partial

import numpy as np

import ogive
from benchmarks import assays, cultures, peers, reference, speed
from benchmarks.survey import markdown, real, rivals, synthetic
from benchmarks.survey.analyses import ANALYSES
from benchmarks.survey.markdown import duration, times
from benchmarks.timing import median_seconds, one_core, settle_heap

PLATE, PEER_CURVES, PROCESS_CURVES = 384, 96, 2
STANDARD = ("logistic", "gompertz", "richards", "baranyi", "double_sigmoid", "4pl", "5pl")
GROWTH_TARGET, PROCESS_TARGET = 4, 2000


def _row(work, ours, peer, theirs, target):
    ratio = theirs / ours
    verdict = f"{target:,}x" + ("" if ratio >= target else ", missed")
    markdown.row(work, duration(ours), peer, duration(theirs), times(ratio), verdict)


def _synthetic(name, peer, target, size, options):
    analysis = next(each for each in ANALYSES if each.name == name)
    _beside_peer(analysis, synthetic.dataset(analysis, *size, options.seed), peer, target, options)


def _beside_peer(analysis, dataset, peer, target, options):
    x, y = dataset.arrays
    calls = [analysis.peer.prepare(x, row, None) for row in y[:PEER_CURVES]]
    timed = {"ours": partial(analysis.run, x, y), "theirs": lambda: [call() for call in calls]}
    ours, theirs = _seconds(timed, options.turns).values()
    _row(f"{analysis.name}, {dataset.name}", ours / len(y), peer, theirs / len(calls), target)


def _seconds(timed, turns):
    for function in timed.values():
        function()
    settle_heap()
    return median_seconds(timed, turns, time.process_time, warm=False)


def formula(options):
    _synthetic("fit formula", "lmfit", 5, (PLATE, 200), options)
    if reference.PLATES.exists():
        analysis = next(each for each in ANALYSES if each.name == "fit formula")
        _beside_peer(analysis, next(real.datasets(analysis)), "lmfit", 5, options)


def distribution(options):
    _synthetic("distribution", "`gaussian_kde`", 1, (PLATE, 200), options)


def standard(options):
    for model in STANDARD:
        _synthetic(f"fit {model}", "MINPACK", 10, (10 * PLATE, 100), options)


def growth(options):
    """The default fit of each real plate, beside what MINPACK takes in `benchmarks.speed`."""
    if not reference.EXPERIMENTS.exists():
        print("The growth plates need OGIVE_REFERENCE_DIR")
        return
    plates = {name: assays.read(name) for name in assays.GROWTH_PLATES + assays.OTHER_GROWTH_PLATES}
    x, rows = speed.make_curves(options.seed)
    timed = {name: lambda plate=plate: ogive.fit(plate).results for name, plate in plates.items()}
    timed["peer"] = partial(peers.minpack, *peers.problems(x, rows[:PEER_CURVES]))
    seconds = _seconds(timed, options.turns)
    peer, wells = (
        seconds.pop("peer") / PEER_CURVES,
        sum(len(each.wells) for each in plates.values()),
    )
    for name, plate in plates.items():
        sums = ogive.fit(plate).summary.get("scurve", 0)
        work = f"{name}, {len(plate.wells)} x {plate.wells.lengths[0]}, {sums} sums"
        _row(work, seconds[name] / len(plate.wells), "P", peer, GROWTH_TARGET)
    ours = sum(seconds.values()) / wells
    _row("All growth plates", ours, "P", peer, GROWTH_TARGET)
    if not cultures.has_gaussian_process():
        print("The Gaussian process needs the package gaussianprocessderivatives")
        return
    theirs = sum(len(plate.wells) * _process_seconds(plate) for plate in plates.values()) / wells
    _row("All growth plates", ours, "Gaussian process", theirs, PROCESS_TARGET)


def _process_seconds(plate):
    """For one culture, from the few that rise most."""
    x, rows = plate.wells.x[plate.wells.points(0)], plate.wells.y.reshape(len(plate.wells), -1)
    some = rows[np.argsort(-np.ptp(rows, axis=1))[:PROCESS_CURVES]]
    calls = {number: rivals.GROWTH.prepare(x, y, None) for number, y in enumerate(some)}
    return np.mean([*median_seconds(calls, 1, time.process_time, warm=False).values()])


SECTIONS = {each.__name__: each for each in (formula, distribution, growth, standard)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--turns", type=int, default=9)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: new")
    options = parser.parse_args()
    print(f"With `--seed {options.seed}`; a time is for one series.\n")
    markdown.header("Work", "Ogive", "Peer", "Its time", "Times faster", "Target")
    with one_core(), warnings.catch_warnings(action="ignore"):
        for name in options.sections or SECTIONS:
            SECTIONS[name](options)


if __name__ == "__main__":
    main()
