"""Forecasts of real cultures that were cut short: `python -m benchmarks.running_cultures`."""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

import ogive
from benchmarks import reference
from benchmarks.survey import markdown
from benchmarks.timing import one_core

# The simulator was shaped by these runs.
RUNS = ("phage_rep1", "cdiff_r1", "cdiff_r3", "yields", "run_vub", "run_clariostar", "run_biolog")
# It was not by these, which are given with their channel.
OTHER_RUNS = {
    "bioscreen_c.csv": None,
    "gen5_mixed_time_cells.xlsx": None,
    "gen5_od_gfp_overflow.xlsx": "Read 3:630",
    "tecan_icontrol_3_channels.xlsx": "OD",
    "tecan_spark_4_channels.csv": "OD600",
}
WELLS, LEAST_RANGE = 24, 0.15
SHARES, CROSSED_SHARES, THRESHOLD = (0.1, 0.25, 0.5, 0.75, 0.9), 3, 0.25
LEAST_BEFORE, LEAST_AFTER, LEAST_LEFT = 10, 5, 9
GAPS, MISSING_SHARES = ("at random", "in one gap", "before the last"), (0.2, 0.6)


class Cut(NamedTuple):
    well: int
    x: np.ndarray
    y: np.ndarray
    count: int  # of the readings that are shown
    rise: float
    threshold: float | None
    crossing: float | None

    @property
    def future(self):
        return self.y[self.count : 2 * self.count]


def read(name):
    if name in OTHER_RUNS:
        return ogive.read(reference.PLATES / name, channel=OTHER_RUNS[name])
    return ogive.read(reference.EXPERIMENTS / f"{name}.csv")


def cuts(experiment):
    """Of evenly spaced wells, one read after they have made each share of their rise."""
    wells = experiment.wells
    curves = [(i, wells.x[wells.points(i)], wells.y[wells.points(i)]) for i in range(len(wells))]
    curves = [(i, x, y) for i, x, y in curves if np.ptp(y) > LEAST_RANGE]
    for at in np.linspace(0, len(curves) - 1, min(WELLS, len(curves))).astype(int):
        well, x, y = curves[at]
        smooth = np.r_[y[0], np.median([y[:-2], y[1:-1], y[2:]], axis=0), y[-1]]
        start = smooth[:3].min()
        rise = smooth.max() - start
        for place, share in enumerate(SHARES):
            count = int(np.argmax(smooth >= start + share * rise)) + 2
            if count < LEAST_BEFORE or y.size - count < LEAST_AFTER:
                continue
            threshold = start + (share + THRESHOLD) * rise
            after = int(np.argmax(smooth >= threshold))
            if place < CROSSED_SHARES and count <= after < 2 * count:
                when = np.interp(threshold, smooth[after - 1 : after + 1], x[after - 1 : after + 1])
                yield Cut(well, x, y, count, rise, threshold, when)
            else:
                yield Cut(well, x, y, count, rise, None, None)


def until(experiment, end):
    """As the export stood at that time."""
    wells = experiment.wells
    return replace(experiment, wells=replace(wells, y=np.where(wells.x <= end, wells.y, np.nan)))


def alone(cut, _, more=0, **options):
    n = cut.count + more
    options = {"assay": "growth", "threshold": cut.threshold, **options}
    return ogive.forecast(cut.y[:n], cut.future.size, x=cut.x[:n], **options)


def with_gaps(cut, _, more=0, *, where, share, **options):
    """A share of the readings is missing: at random, in one gap, or in one before the last."""
    n, random = cut.count, np.random.default_rng([cut.well, cut.count])
    count = min(round(share * n), n - LEAST_LEFT)
    missing = {
        "at random": 1 + random.permutation(n - 2)[:count],
        "in one gap": random.integers(1, n - count - 2) + np.arange(count),
        "before the last": np.arange(n - 1 - count, n - 1),
    }
    y = cut.y.copy()
    y[missing[where]] = np.nan
    return alone(cut._replace(y=y), None, more, **options)


def on_plate(cut, experiment, more=0, **options):
    running = until(experiment, cut.x[cut.count + more - 1])
    options = {"assay": "growth", "threshold": cut.threshold, **options}
    return ogive.forecast(running, cut.future.size, **options)[cut.well]


def scores(names, forecast, every=1, **options):
    """By column, a value for each cut that has one. Errors and widths are in % of the rise."""
    found = defaultdict(list)
    for experiment in map(read, names):
        for cut in list(cuts(experiment))[::every]:
            result = forecast(cut, experiment, **options)
            x, *path = vars(result.forecast).values()
            y, low, high = (np.interp(cut.x[cut.count : 2 * cut.count], x, each) for each in path)
            found["error"].append(100 * np.abs(y - cut.future).mean() / cut.rise)
            found["held"].append(100 * np.mean((low <= cut.future) & (cut.future <= high)))
            found["width"].append(100 * (high - low).mean() / cut.rise)
            later = forecast(cut, experiment, more=1, **options).metrics
            for name in {"maximum", "final_level"} & {*later} & {*result.metrics}:
                plateau = result.metrics[name]
                found["steady"].append(100 * (plateau.low <= later[name].value <= plateau.high))
            if plateau := result.metrics.get("maximum"):
                found["plateau"].append(100 * (plateau.low <= np.sort(cut.y)[-3] <= plateau.high))
            if cut.threshold is not None:
                when = result.metrics["x_at_threshold"]
                found["timed"].append(100 * (when.value is not None))
                if when.value is not None:
                    found["minutes"].append(60 * abs(when.value - cut.crossing))
                    found["within"].append(
                        100 * (when.low <= cut.crossing <= (when.high or np.inf))
                    )
    return found


COLUMNS = {
    "Cuts": ("error", len),
    "Mean error": ("error", np.mean),
    "In the band, %": ("held", np.mean),
    "Median width": ("width", np.median),
    "Crossings with a time, %": ("timed", np.mean),
    "Their median error, min": ("minutes", np.median),
    "In their interval, %": ("within", np.mean),
    "Highest reading in the plateau's interval, %": ("plateau", np.mean),
    "Next plateau in it, %": ("steady", np.mean),
}


def report(title, found):
    cells = (
        f"{of(found[key]):.{4 if of is len else 3}g}" if found[key] else ""
        for key, of in COLUMNS.values()
    )
    markdown.row(title, *cells)


def chances(names, rises=(0.1, 0.25, 0.5)):
    """How often thresholds so far above the last reading were crossed, by their stated chance."""
    stated, crossed = [], []
    for cut in (cut for name in names for cut in cuts(read(name))):
        for threshold in cut.y[cut.count - 1] + np.array(rises):
            stated.append(alone(cut, None, threshold=threshold).crossing.probability)
            crossed.append(np.sort(cut.future)[-2] >= threshold)
    fifths = np.minimum(5 * np.array(stated), 4).astype(int)
    counts = np.bincount(fifths)
    print()
    markdown.row("Stated chance, %", *(f"{20 * each} to {20 * each + 20}" for each in range(5)))
    markdown.row("Thresholds", *counts)
    markdown.row(
        "Crossed, %", *(f"{each:.0f}" for each in 100 * np.bincount(fifths, crossed) / counts)
    )


def speed(name="cdiff_r1", hours=8, repeats=5):
    """Beside AutoETS, with results as objects."""
    from benchmarks import forecast_peers
    from benchmarks.forecast_sets import Case

    running = until(read(name), hours)
    rows = [y[~np.isnan(y)] for y in running.wells.y.reshape(len(running.wells), -1)]
    rivals = {
        "Ogive": lambda: ogive.forecast(running, rows[0].size).results,
        "AutoETS": lambda: [forecast_peers.forecast("AutoETS", Case("", y, y, y)) for y in rows],
    }
    seconds = defaultdict(list)
    for _ in range(repeats + 1):
        for rival, work in rivals.items():
            start = time.process_time()
            work()
            seconds[rival].append(time.process_time() - start)
    ours, theirs = (1000 * np.median(each[1:]) / len(rows) for each in seconds.values())
    print(f"\nA well of {name}: {ours:.3f} ms; AutoETS {theirs:.2f} ms; {theirs / ours:.0f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", action="store_true", help="add a row for each run")
    with one_core():
        markdown.row("Runs", *COLUMNS)
        for title, names in (
            ("Seven that shaped the simulator", RUNS),
            ("Five others", OTHER_RUNS),
        ):
            report(f"{title}, each well alone", scores(names, alone))
            for name in names if parser.parse_args().each else ():
                report(f"… {name}", scores([name], alone))
            report("… with its plate", scores(names, on_plate))
            report("… as bare numbers", scores(names, alone, assay="general"))
        for now, earlier in (("cdiff_r3", "cdiff_r1"), ("cdiff_r1", "cdiff_r3")):
            report(f"{now} alone", scores([now], alone))
            report(f"… given {earlier}", scores([now], alone, references=read(earlier)))
            report("… with its plate too", scores([now], on_plate, references=read(earlier)))
        for where, share in product(GAPS, MISSING_SHARES):
            found = scores([*RUNS, *OTHER_RUNS], with_gaps, where=where, share=share)
            report(f"All twelve, {share:.0%} missing {where}", found)
        chances([*RUNS, *OTHER_RUNS])
        speed()


if __name__ == "__main__":
    main()
