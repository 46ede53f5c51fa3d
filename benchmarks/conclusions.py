"""How often a conclusion across wells is right. Run as `python -m benchmarks.conclusions`."""

import csv
from collections import defaultdict

import numpy as np

import ogive
from benchmarks import reference
from benchmarks.assays import holds
from ogive.experiment.wells import Wells
from ogive.operations import FIT

AMOUNTS = np.repeat(1000 / 3.0 ** np.arange(7), 2)


def experiment(series, x=(0,)):
    return ogive.Experiment(Wells.from_request(FIT.request(x=list(x), series=series)))


def endpoint(rows, **options):
    """The analysis of readings, each with what a plate map says of its well."""
    series = [{"y": [reading], **well} for reading, well in rows]
    return ogive.fit(experiment(series), assay="endpoint", **options)


def false_alarms(plates, trials, seed=0):
    """Five strains are no different from the control, but each plate moves each in its own way."""
    random, rows = np.random.default_rng(seed), []
    for trial in range(trials):
        for plate in range(plates):
            shift = random.normal(0, 5) * (plates > 1)
            for sample in ("control", *"abcde"):
                level = 100 + shift + random.normal(0, 2) * (plates > 1)
                well = {"sample": sample, "plate": str(plate), "factors": {"trial": trial}}
                rows += [(reading, well) for reading in random.normal(level, 1, 3)]
    size, single, family, held = len(rows) // trials, [], [], []
    for first in range(0, len(rows), size):
        found = endpoint(rows[first : first + size], control="control").plate.comparisons
        found = [each for each in found if each.metric == "reading"]
        single += [each.p_value < 0.05 for each in found]
        held += [holds(each.ratio, 1) for each in found]
        family.append(any(each.adjusted_p_value < 0.05 for each in found))
    return {
        "p under 0.05": np.mean(single),
        "any adjusted p": np.mean(family),
        "ratios held": np.mean(held),
    }


def _standards(amounts, readings):
    pairs = zip(readings, amounts, strict=True)
    return [(y, {"role": "standard", "concentration": amount}) for y, amount in pairs]


def simulated_read_back(trials, seed=0):
    """A 4PL with noise of 4 % and a little more at the bottom, and ten unknowns."""
    random, held = np.random.default_rng(seed), []
    for _ in range(trials):
        truths = np.exp(random.uniform(np.log(3), np.log(700), 10))
        amounts = np.r_[AMOUNTS, truths]
        mean = 0.08 + 3 / (1 + (200 / amounts) ** 1.1)
        y = random.normal(mean, np.hypot(0.003, 0.04 * mean))
        rows = _standards(AMOUNTS, y[: AMOUNTS.size]) + [(each, {}) for each in y[AMOUNTS.size :]]
        found = zip(endpoint(rows)[AMOUNTS.size :], truths, strict=True)
        held += [holds(result.quantity, truth) for result, truth in found if result.quantity.value]
    return np.mean(held)


def standards_left_out():
    """Each inner standard of gtools' four plates, in duplicate, is read back from the others."""
    plates, held = defaultdict(list), []
    for row in csv.DictReader(
        (reference.EXPERIMENTS / "elisa_gtools.csv").read_text().splitlines()
    ):
        if (row["Description"], row["Read"]) == ("Standard", "1"):
            plates[row["PlateDay"]].append((float(row["Concentration"]), float(row["Signal"])))
    for amounts, readings in (np.transpose(each) for each in plates.values()):
        for amount in np.unique(amounts)[1:-1]:
            out = amounts == amount
            rows = _standards(amounts[~out], readings[~out]) + [(y, {}) for y in readings[out]]
            held += [holds(result.quantity, amount) for result in endpoint(rows)[-2:]]
    return np.mean(held)


def main():
    for plates in (1, 3):
        print(f"Comparisons on {plates} plates:", false_alarms(plates, 1000))
    print("Read-back intervals that hold, simulated:", simulated_read_back(300))
    if reference.EXPERIMENTS.exists():
        print("The same, with real standards left out:", standards_left_out())


if __name__ == "__main__":
    main()
