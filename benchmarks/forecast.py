"""Score forecasts beside statsforecast's: `python -m benchmarks.forecast [--tuning] [PART ...]`."""

import argparse
import time
from collections import defaultdict

import numpy as np

import ogive
from benchmarks import forecast_peers as peers
from benchmarks import forecast_sets as sets
from benchmarks import reference
from benchmarks.survey import markdown
from benchmarks.timing import one_core

# The paper's MAE with fitnet over steps 1-500 and 501-1000 (Table 1), and its MSE (Table 2).
TABLE_1 = {
    "f1": (55.95, 396.85),
    "f2": (1.41e9, 6.15e10),
    "f3": (0.0019, 0.0024),
    "f4": (120.17, 120.29),
    "f5": (0.04, 0.05),
    "f6": (0.12, 0.35),
    "f6, inside": (0.12, 0.35),
}
TABLE_2 = dict(zip(sets.PERIODS, (0.0289, 0.1309, 0.0406, 1.2271, 0.1080, 0.5084), strict=True))
OURS = {"auto": {}, "lrf": {"method": "lrf"}}
GROWTH = {"assay: growth": {"assay": "growth"}}
NOISE, NOISY_RUNS = 0.01, 10


def forecast(name, case):
    """The forecast and its 95 % band."""
    if (options := (OURS | GROWTH).get(name)) is None:
        return peers.forecast(name, case)
    found = ogive.forecast(case.history, case.future.size, period=case.period, **options).forecast
    return np.array([found.y, found.low, found.high])


def row(*cells):
    markdown.row(*(f"{c:.4g}" if isinstance(c, float) else c for c in cells))


def compare(title, cases, rivals, power=1, ours=OURS):
    """Rivals take turns on each case, after one untimed turn. Errors are means of a `power`."""
    cases, names = list(cases), (*ours, *rivals)
    for name in names:
        forecast(name, cases[0])
    errors, covered, seconds = np.zeros((3, len(cases), len(names)))
    for i, case in enumerate(cases):
        for j, name in enumerate(names):
            start = time.process_time()
            answer = forecast(name, case)
            seconds[i, j] = time.process_time() - start
            errors[i, j] = np.mean(np.abs((answer[0] - case.truth) / case.scale) ** power)
            covered[i, j] = case.coverage(*answer[1:])
    print()
    row(title, *names)
    groups = np.array([case.group for case in cases])
    for group in dict.fromkeys(groups):
        paper = [f"paper: {TABLE_2[group]}"] if group in TABLE_2 else []
        row(f"{group} ({np.sum(groups == group)})", *errors[groups == group].mean(axis=0), *paper)
    means = errors.mean(axis=0)
    row(f"All ({len(cases)})", *means)
    row("Of the best peer's", *means / means[len(ours) :].min())
    row("In the band, %", *100 * covered.mean(axis=0))
    row("CPU, ms", *1000 * seconds.mean(axis=0))


def functions(tuning):
    def halves(case, answer):
        return np.abs(answer[0] - case.truth).reshape(2, -1).mean(axis=1)

    def pair(values):
        return " / ".join(f"{value:.2g}" for value in values)

    errors, covered = defaultdict(list), defaultdict(list)
    for case in sets.functions(NOISE, NOISY_RUNS, tuning=tuning):
        for name in OURS:
            answer = forecast(name, case)
            errors[case.group, name].append(halves(case, answer))
            covered[case.group, name].append(100 * case.coverage(*answer[1:]))
    print()
    noisy = [f"noisy {name}{more}" for name in OURS for more in ("", ", worst", ", % in band")]
    row("MAE", "paper", "AutoETS", *OURS, *noisy)
    for case in sets.functions():
        cells = [pair(halves(case, forecast(name, case))) for name in ("AutoETS", *OURS)]
        for name in OURS:
            runs = errors[case.group, name]
            cells += [pair(np.median(runs, axis=0)), pair(np.max(runs, axis=0))]
            cells.append(np.mean(covered[case.group, name]))
        row(case.group, pair(TABLE_1.get(case.group, ())), *cells)
    for name in OURS:
        row(f"In the band of {name}, %", np.mean([covered[each, name] for each in sets.FUNCTIONS]))


def growth(tuning):
    rivals = ("Naive", "AutoETS", "AutoTheta", "AutoARIMA")
    cases = list(sets.simulated_growth(tuning=tuning))
    compare("Simulated growth, MAE in % of the rise", cases, rivals, ours=OURS | GROWTH)
    if _has_reference_files("Measured growth"):
        measured = sets.measured_growth(tuning=tuning)
        compare("Measured growth, MAE in % of the rise", measured, rivals)

    # A drifting curve has no plateau. The threshold is halfway through what is still to come.
    plateaus, crossings = [], []
    for case in (case for case in cases if case.group != "drift"):
        threshold = (case.truth[0] + case.truth[-1]) / 2
        step = case.history.size + np.interp(threshold, case.truth, np.arange(case.truth.size))
        metrics = ogive.forecast(case.history, 2 * case.truth.size, threshold=threshold).metrics
        plateaus.append((metrics.get("maximum"), sets.BASELINE + 1))
        crossings.append((metrics["x_at_threshold"], step))
    print()
    row("Simulated growth", "Given, %", "Median error", "In the interval, %")
    for title, pairs in (("Plateau, in rises", plateaus), ("Crossing, in steps", crossings)):
        given = [(found, true) for found, true in pairs if found and found.value is not None]
        error = np.median([abs(found.value - true) for found, true in given])
        held = np.mean([found.low <= true <= (found.high or np.inf) for found, true in given])
        row(title, 100 * len(given) / len(pairs), error, 100 * held)


def m3(tuning):
    cases = sets.m3(tuning=tuning)
    compare("M3, MASE", cases, ("Naive", "AutoETS", "AutoTheta"))
    yearly = [ogive.forecast(each.history, 1) for each in cases if each.group == "yearly"]
    print(f"Yearly series taken for cultures: {sum(each.lrf is None for each in yearly)}")


def real(tuning):
    rivals = ("Naive", "AutoETS", "AutoTheta", "MSTL")
    if _has_reference_files("Real series"):
        compare("Real series, MSE", sets.real_series(tuning=tuning), rivals, power=2)


def _has_reference_files(part):
    if not reference.SHARED.exists():
        print(f"{part}: left out, since OGIVE_REFERENCE_DIR names no folder")
    return reference.SHARED.exists()


def main():
    parts = {part.__name__: part for part in (functions, growth, m3, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--tuning", action="store_true", help="use the series meant for tuning")
    arguments = parser.parse_args()
    with one_core():
        for name in arguments.parts or parts:
            parts[name](arguments.tuning)


if __name__ == "__main__":
    main()
