"""Writes the web page's synthetic plate and its map: python examples/make_example_plate.py

Three strains grow in a twofold dilution series of an antibiotic, which lowers their yield and slows
them. The lysogen lyses after its peak. Column 11 has no antibiotic, and column 12 only medium.
"""

import csv
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent.parent / "service" / "ogive_service" / "web"
SEED = 1
MINUTES = np.arange(0, 24 * 60 + 1, 20)
CONCENTRATIONS = [*(64 / 2**step for step in range(10)), 0]
MEDIUM, NOISE, WELL_TO_WELL = 0.085, 0.004, 0.03
HILL = 2
# The rows of each strain, the concentration that halves its yield, and the share that lyses.
STRAINS = {"wild type": ("ABC", 1.5, 0), "resistant": ("DEF", 12, 0), "lysogen": ("GH", 4, 0.6)}


def culture(hours, vigour, lysis, random):
    height, rate, center = random.normal(1, WELL_TO_WELL, 3) * (
        1.1 * vigour,
        0.6 + 0.4 * vigour,
        10 - 4 * vigour,
    )
    grown = height / (1 + np.exp(-rate * (hours - center)))
    return grown * (1 - lysis / (1 + np.exp(-0.9 * (hours - center - 9))))


def main(folder=FOLDER):
    random, hours = np.random.default_rng(SEED), MINUTES / 60
    wells, plate_map = {}, [("well", "sample", "concentration")]
    for strain, (rows, ec50, lysis) in STRAINS.items():
        for row in rows:
            for column, concentration in enumerate(CONCENTRATIONS, start=1):
                vigour = 1 / (1 + (concentration / ec50) ** HILL)
                wells[f"{row}{column}"] = culture(hours, vigour, lysis, random)
                plate_map.append((f"{row}{column}", strain, f"{concentration:g}"))
            wells[f"{row}12"] = np.zeros(hours.size)
            plate_map.append((f"{row}12", "blank", ""))
    readings = MEDIUM + random.normal(list(wells.values()), NOISE)
    plate = [("Time", *wells)] + [
        (f"{minute // 60}:{minute % 60:02}:00", *(f"{value:.3f}" for value in read))
        for minute, read in zip(MINUTES, readings.T, strict=True)
    ]
    for name, rows in (("example_plate.csv", plate), ("example_map.csv", plate_map)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
