"""How right the assays are with no option set. Run as `python -m benchmarks.assays`.

Every set is read from a file, as an upload is. Without the reference files, only the simulated
cultures of `benchmarks.cultures` are scored.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import ogive
from benchmarks import cultures, reference
from benchmarks.reference import EXPERIMENTS
from benchmarks.timing import median_seconds, one_core

GROWTH_PLATES = ("phage_rep1", "yields", "tetracycline", "cdiff_r1")
OTHER_GROWTH_PLATES = ("cdiff_r3", "run_vub", "run_biolog", "run_clariostar")
UNSEEN_GROWTH_PLATES = (
    "bioscreen_c.csv",
    "gen5_mixed_time_cells.xlsx",
    "tecan_magellan_growth_death.asc",
    "wide_quoted.csv",
)
REPLICATED_QPCR = ("qpcr_vimcfx96_60", "qpcr_lievens1", "qpcr_rutledge")
RATED_QPCR = ("qpcr_kb_a", "qpcr_ras002")
SEEDING = ("rtquic_1", "rtquic_3")


def read(name):
    layout = EXPERIMENTS / f"{name}.map.csv"
    return ogive.read(EXPERIMENTS / f"{name}.csv", layout=layout if layout.exists() else None)


def answers(name):
    rows = csv.DictReader((EXPERIMENTS / f"{name}.answers.csv").read_text().splitlines())
    return {row["well"]: row for row in rows}


def value(result, name):
    found = result.metrics and result.metrics[name].value
    return np.nan if found is None else found


def holds(estimate, truth):
    """An open end holds anything."""
    low, high = estimate.low, estimate.high
    return (low is None or low <= truth) and (high is None or truth <= high)


def simulated(curves):
    """Each culture is well A1 of a file, beside a constant blank that a map names."""
    rows, withheld = [], []
    with tempfile.TemporaryDirectory() as folder:
        plate, layout = Path(folder, "plate.csv"), Path(folder, "map.csv")
        layout.write_text("well,sample\nA1,culture\nA2,blank\n")
        for curve in curves:
            pairs = zip(curve["hours"], curve["od"], strict=True)
            lines = [f"{hour},{od},{curve['blank']}" for hour, od in pairs]
            plate.write_text("\n".join(["Time (h),A1,A2", *lines]))
            result, truth = (
                ogive.categorize(ogive.read(plate, layout=layout))["A1"],
                curve["growth_rate"],
            )
            rate = result.metrics["growth_rate"]
            doublings = (value(result, "lag") - curve["lag"]) * truth / np.log(2)
            width = (rate.high - rate.low) / truth
            rows.append((rate.value / truth - 1, holds(rate, truth), width, doublings))
            alone = ogive.categorize(curve["hours"], curve["od"], assay="growth")
            withheld.append(
                (
                    holds(alone.metrics["growth_rate"], truth),
                    value(alone, "growth_rate") / truth - 1,
                )
            )
    errors, held, widths, lags = np.abs(rows).T
    held_alone, errors_alone = np.abs(withheld).T
    return {
        "mean error of the rate": errors.mean(),
        "intervals that hold it": held.mean(),
        "their median width": np.median(widths),
        "median error of the lag, in doublings": np.median(lags),
        "blank withheld: intervals that hold the rate": held_alone.mean(),
        "blank withheld: median error of the rate": np.median(errors_alone),
    }


def yardstick(x, n):
    """What labs do by hand: the steepest regression of ln N over a few reads."""
    reads = 5 if x.size < 70 else 7 if x.size < 120 else 9
    windows = np.lib.stride_tricks.sliding_window_view(np.array([x, n]), reads, axis=1)
    x, n = windows[:, (windows[1] > 0.02 * n.max()).all(axis=1)]
    x = x - x.mean(axis=1, keepdims=True)
    return ((x * np.log(n)).sum(axis=1) / (x * x).sum(axis=1)).max()


def growth_plates(names):
    close, scatter, sterile, lags = [], [], 0, 0
    for name in names:
        experiment = read(name)
        fitted, called, wells = (
            ogive.fit(experiment),
            ogive.categorize(experiment),
            experiment.wells,
        )
        blanks = [wells.y[wells.points(i)] for i, well in enumerate(wells.mapped) if well.blank]
        blank, pairs = np.mean(blanks, axis=0) if blanks else 0, {}
        for i, (result, other) in enumerate(zip(fitted, called, strict=True)):
            x, n = wells.x[wells.points(i)], wells.y[wells.points(i)] - blank
            rate, rise = value(result, "growth_rate"), n.max() - n[0]
            lags += result.metrics["lag"] != other.metrics["lag"]
            if wells.mapped[i].blank or rise < 0.01:
                sterile += not np.isnan(rate)
            elif rise > (0.04 if name == "tetracycline" else 0.15):
                pairs[result.id] = rate, yardstick(x, n)
        close += [abs(rate / by_hand - 1) <= 0.25 for rate, by_hand in pairs.values()]
        for group in fitted.plate.groups:
            if len(rates := [pairs[well] for well in group.wells if well in pairs]) > 1:
                scatter.append(np.std(rates, axis=0, ddof=1) / np.mean(rates, axis=0))
    scores = {"rates within 25 % of the yardstick": np.mean(close)}
    for name, average in (("median", np.median), ("mean", np.mean)) if scatter else ():
        ours, theirs = average(scatter, axis=0)
        scores[f"replicates' {name} CV, over the yardstick's"] = ours / theirs
    return scores | {"sterile wells with a rate": sterile, "lags that differ by operation": lags}


def unseen_growth_plates():
    """Exports without a map, whose flat wells give the option `blank`."""
    close = []
    for name in UNSEEN_GROWTH_PLATES:
        experiment = ogive.read(reference.PLATES / name)
        wells = experiment.wells
        curves = [(wells.x[wells.points(i)], wells.y[wells.points(i)]) for i in range(len(wells))]
        blank = np.median([np.median(y) for _, y in curves if np.ptp(y) < 0.03])
        for result, (x, y) in zip(ogive.categorize(experiment, blank=blank), curves, strict=True):
            if y.max() - y[0] > 0.15:
                close.append(
                    abs(value(result, "growth_rate") / yardstick(x, y - blank) - 1) <= 0.25
                )
    return {f"of {len(close)} rates, within 25 % of the yardstick": np.mean(close)}


def unseen_qpcr():
    results = ogive.fit(ogive.read(reference.ASSAYS / "qpcr_lightcycler480_raw.txt"))
    rows = filter(None, reference.table("qpcr_lightcycler480_cp.txt", "\t")[2:])
    ours, theirs = np.array(
        [(value(results[row[2]], "cq"), float(row[4] or "nan")) for row in rows]
    ).T
    return {
        f"of {ours.size} calls, as the instrument's": np.sum(np.isnan(ours) == np.isnan(theirs)),
        "median distance of Cq from its Cp": np.nanmedian(np.abs(ours - theirs)),
    }


def qpcr():
    ratios, false, missed = [], [], []
    for name in REPLICATED_QPCR:
        results, groups = ogive.fit(read(name)), defaultdict(list)
        for well, row in answers(name).items():
            groups[row["replicates"]].append((value(results[well], "cq"), float(row["cpD2"])))
        ours, theirs = np.mean([np.var(each, axis=0, ddof=1) for each in groups.values()], axis=0)
        ratios.append(np.sqrt(ours / theirs))
    for name in RATED_QPCR:
        results = ogive.categorize(read(name))
        for well, row in answers(name).items():
            signs = results[well].category != "no_signal", not np.isnan(value(results[well], "cq"))
            false += [any(signs)] * (set(row["votes"]) == {"n"})
            missed += [not all(signs)] * (set(row["votes"]) == {"y"})
    return {
        "SD of Cq, over that of qpcR's cpD2": np.exp(np.log(ratios).mean()),
        f"of {len(false)} negatives, called": sum(false),
        f"of {len(missed)} positives, missed": sum(missed),
    }


def seeding():
    called = defaultdict(list)
    for name in SEEDING:
        results = ogive.categorize(read(name))
        for well, row in answers(name).items():
            called[row["call"]].append(results[well].category != "no_signal")
    return {
        f"of {len(called['neg'])} flat wells, called": sum(called["neg"]),
        f"of {len(called['pos'])} positives, missed": called["pos"].count(False),
    }


def melts():
    results = ogive.fit(read("melt_a"))
    errors = [
        value(results[well], "tm") - float(row["tm"]) for well, row in answers("melt_a").items()
    ]
    return {
        "within 2 °C": np.mean(np.abs(errors) <= 2),
        "median error": np.nanmedian(np.abs(errors)),
    }


def doses():
    experiment = read("screen_sarcoma_a")
    results, tested = ogive.fit(experiment), experiment.wells.x[experiment.wells.x > 0]
    close, false = [], []
    for well, row in answers("screen_sarcoma_a").items():
        ec50 = value(results[well], "ec50")
        if row["call"] == "not":
            false.append(not np.isnan(ec50))
        elif (
            row["call"] == "down"
            and tested.min() <= (theirs := 10 ** (9 - float(row["pEC50"]))) <= tested.max()
        ):
            close.append(0.5 <= ec50 / theirs <= 2)
    return {
        f"of {len(close)} actives, within twofold": np.mean(close),
        f"of {len(false)} inactives, with an EC50": np.mean(false),
    }


def warned():
    """The share of each plate's wells with a warning, in whichever operation gives more."""
    names = *GROWTH_PLATES, *OTHER_GROWTH_PLATES, *REPLICATED_QPCR, *RATED_QPCR, *SEEDING
    shares = {}
    for name in (*names, "melt_a", "screen_sarcoma_a"):
        analyses = [operation(read(name)) for operation in (ogive.fit, ogive.categorize)]
        shares[name] = max(np.mean([bool(r.warnings) for r in each]) for each in analyses)
    return shares


def chosen_models():
    fitted = (ogive.fit(read(name)) for name in GROWTH_PLATES)
    return Counter(r.fit.model for each in fitted for r in each if r.call == "growth")


def against_gaussian_process(curves):
    """Its stored answers, and if `gaussianprocessderivatives` is installed, its time."""
    truth, rate, stderr = np.array(
        [[each[key] for key in ("growth_rate", "gp_growth_rate", "gp_stderr")] for each in curves]
    ).T
    scores = {
        "its mean error": np.abs(rate / truth - 1).mean(),
        "its intervals that hold": np.mean(np.abs(rate - truth) < 1.96 * stderr),
    }
    some = curves[::10]
    rivals = {
        "in a plate of 96": lambda: [cultures.estimate([each] * 96) for each in some],
        "alone": lambda: [cultures.estimate([each]) for each in some],
    }
    if cultures.has_gaussian_process():
        rivals["the process"] = lambda: [cultures.gaussian_process(each) for each in some]
    with one_core():
        seconds = median_seconds(rivals, 3, time.process_time)
    seconds["in a plate of 96"] /= 96
    return scores | {f"ms a curve, {name}": 1e3 * s / len(some) for name, s in seconds.items()}


def main():
    published = reference.CULTURES
    sections = {
        "fresh": lambda: simulated(cultures.simulate(300, seed=12)),
        "cultures": lambda: simulated(reference.records(published)),
        "process": lambda: against_gaussian_process(reference.records(published)),
        "plates": lambda: growth_plates(GROWTH_PLATES),
        "cdiff_r3": lambda: growth_plates(["cdiff_r3"]),
        "unseen": lambda: unseen_growth_plates() | unseen_qpcr(),
        "qpcr": qpcr,
        "seeding": seeding,
        "melts": melts,
        "doses": doses,
        "warned": warned,
        "models": chosen_models,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)} (default: all)")
    for name in parser.parse_args().sections or (sections if published.exists() else ["fresh"]):
        print(name)
        for label, score in sections[name]().items():
            print(f"  {label}: {score:.4g}")


if __name__ == "__main__":
    main()
