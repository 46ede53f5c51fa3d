"""A small plate with a map: a dilution series in duplicate, two blanks and a spoilt well."""

import numpy as np
from scipy.special import expit

HOURS = np.linspace(0, 24, 49)
DOSES = (0, 0.1, 0.3, 1, 3, 10, 30, 100)
EC50, MEDIUM = 2.0, 0.09 + 0.0005 * HOURS


def series():
    rng = np.random.default_rng(0)

    def well(name, height, **facts):
        y = MEDIUM + height * expit(HOURS - 10) + rng.normal(0, 0.001, HOURS.size)
        return {"id": name, "y": y.round(5).tolist(), **facts}

    wells = [
        well(f"{row}{column}", 1 / (1 + (dose / EC50) ** 2), sample="wt", concentration=dose)
        for row in "AB"
        for column, dose in enumerate(DOSES, 1)
    ]
    spoilt = well("C3", 5, sample="wt", concentration=100, excluded=True)
    return [*wells, well("C1", 0, blank=True), well("C2", 0, blank=True), spoilt]


def request(**options):
    return {"x": HOURS.tolist(), "series": series(), "options": options}


def export():
    """The readings as CSV."""
    columns = [["Time (h)", *HOURS], *([well["id"], *well["y"]] for well in series())]
    return "\n".join(",".join(map(str, row)) for row in zip(*columns, strict=True)).encode()


def layout():
    names = ("sample", "concentration", "blank", "excluded")
    rows = [[well["id"], *(well.get(name, "") for name in names)] for well in series()]
    return "\n".join(",".join(map(str, row)) for row in [["well", *names], *rows]).encode()
