"""Writes the synthetic files of the assays' pages: python examples/make_assay_examples.py"""

import csv
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
SEED = 3
MEDIUM, INOCULUM = 0.086, 0.012


def expit(z):
    return 1 / (1 + np.exp(-z))


def culture(hours, rate, lag, top):
    """Baranyi and Roberts' growth."""
    grown = np.log1p(np.exp(rate * (hours - lag)) - np.exp(-rate * lag))
    return top * expit(grown + np.log(INOCULUM / (top - INOCULUM)))


def growth(random):
    """Rows of three replicates: three strains, one that does not grow, and medium."""
    hours = np.arange(0, 24.1, 0.25)
    kinds = {
        "wild type": lambda f: culture(hours, 0.8 * f, 2, 1.1),
        "slow": lambda f: culture(hours, 0.45 * f, 4, 0.7),
        "diauxic": lambda f: culture(hours, 0.8 * f, 2, 0.45) + 0.5 * expit(1.1 * (hours - 15)),
        "auxotroph": lambda f: np.full(hours.size, INOCULUM),
        "blank": lambda f: np.zeros(hours.size),
    }
    wells, layout = {}, [("well", "sample")]
    for row, (name, curve) in zip("ABCDE", kinds.items(), strict=True):
        for column in (1, 2, 3):
            n = curve(random.normal(1, 0.02))
            wells[f"{row}{column}"] = random.normal(MEDIUM + n, np.hypot(0.0007, 0.008 * n))
            layout.append((f"{row}{column}", name))
    wells["A2"][30] += 0.4  # a bubble
    return {"growth": table("Time (h)", hours, wells, 3), "growth_map": layout}


def running(random):
    """The first hours of another run of `growth`, with a shorter lag and times by the clock."""
    header, *rows = growth(random.spawn(1)[0])["growth"]
    start = datetime(2025, 3, 4, 9, 0)
    times = (f"{start + timedelta(minutes=15 * i):%Y-%m-%d %H:%M}" for i in range(17))
    later = ((time, *row[1:]) for time, row in zip(times, rows[6:], strict=False))
    return {"running": [("Time", *header[1:]), *later]}


def qpcr(random):
    """Duplicates of a tenfold series, and of no template, on sloping baselines."""
    cycles, wells = np.arange(1, 41), {}
    for row in "AB":
        for column, center in enumerate([*(21 + 3.4 * np.arange(5)), np.inf], start=1):
            product = random.normal(2500, 200) * expit(
                0.65 * (cycles - random.normal(center, 0.05))
            )
            baseline = random.normal(2000, 60) + 3 * cycles - 80 * np.exp(-cycles / 1.5)
            wells[f"{row}{column}"] = random.normal(baseline + product, 5)
    return {"qpcr": table("Cycle", cycles, wells, 0)}


def melt(random):
    degrees = np.arange(25, 95.1, 0.5)
    fading, aggregation = np.exp(-(degrees - 25) / 20), 1 - 0.7 * expit((degrees - 78) / 5)
    unfolded = {
        "apo": expit((degrees - 52) / 1.8),
        "with ligand": expit((degrees - 58.5) / 1.6),
        "two domains": 0.6 * expit((degrees - 47) / 1.5) + 0.4 * expit((degrees - 63) / 1.5),
        "no protein": 0 * degrees,
    }
    wells = {
        name: random.normal(800 + 2500 * fading + 12_000 * share * aggregation, 40)
        for name, share in unfolded.items()
    }
    return {"melt": table("Temperature (C)", degrees, wells, 0)}


def doses(random):
    """Viability, in triplicate."""
    dose = np.repeat([0, *(10_000 / 3.0 ** np.arange(9, -1, -1)).round(2)], 3)
    alive = {
        "potent": 100 - 95 / (1 + (40 / np.maximum(dose, 1e-9)) ** 1.2),
        "weak": 100 / (1 + dose / 25_000),
        "inert": np.full(dose.size, 100),
        "bell": 100 + 90 * (dose / (dose + 8) - dose**1.5 / (dose**1.5 + 1500**1.5)),
    }
    wells = {name: random.normal(mean, 3) for name, mean in alive.items()}
    return {"doses": table("Concentration (nM)", dose, wells, 1)}


def elisa(random):
    """Duplicates of a threefold series of standards, of a blank, and of three sera."""
    amounts = [*(1000 / 3.0 ** np.arange(7)).round(2)]
    sera = [("serum 1", 820, 10), ("serum 2", 95, 2), ("serum 3", 0.4, 2)]
    wells = [("standard", each, "", each) for each in amounts] + [("blank", "", "", 0)]
    wells += [(name, "", dilution, amount / dilution) for name, amount, dilution in sera]
    readings, layout = [("well", "OD450")], [("well", "sample", "concentration", "dilution")]
    random = random.spawn(1)[0]
    for row in "AB":
        for column, (*labels, amount) in enumerate(wells, start=1):
            od = (0.06 + 3 * amount / (amount + 250)) * random.normal(1, 0.025)
            readings.append((f"{row}{column}", f"{od:.3f}"))
            layout.append((f"{row}{column}", *labels))
    return {"elisa": readings, "elisa_map": layout}


def enzyme(random):
    """Progress curves at six concentrations of substrate, with a Vmax of 6 OD/h and a Km of 20."""
    minutes, wells, layout = np.arange(0, 10.1, 0.5), {}, [("well", "sample", "concentration (uM)")]
    for column, substrate in enumerate([2.5, 5, 10, 20, 40, 160], start=1):
        rate = 0.1 * substrate / (20 + substrate)
        wells[f"A{column}"] = random.normal(0.05 + 12 * rate * -np.expm1(-minutes / 12), 0.0005)
        layout.append((f"A{column}", "enzyme", substrate))
    return {"enzyme": table("Time (min)", minutes, wells, 4), "enzyme_map": layout}


def table(heading, x, wells, decimals):
    rows = zip(x, *wells.values(), strict=True)
    return [(heading, *wells), *((f"{x:g}", *(f"{y:.{decimals}f}" for y in ys)) for x, *ys in rows)]


def main(folder=FOLDER):
    for make in (growth, running, qpcr, melt, doses, elisa, enzyme):
        for name, rows in make(np.random.default_rng(SEED)).items():
            with (folder / f"{name}.csv").open("w", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
