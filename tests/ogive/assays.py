"""What the tests of the assays share."""

from pathlib import Path

import numpy as np

import ogive
from tests.servers import ROOT

DEFAULTS = Path(__file__).parent / "defaults"
EXAMPLES = ROOT / "examples"


def expit(z):
    return 1 / (1 + np.exp(-z))


def plate(folder, heading, x, wells, layout=None):
    """The experiment of a file with these columns."""
    path, map_path = folder / "plate.csv", folder / "map.csv"
    header = ",".join([heading, *wells])
    np.savetxt(path, np.c_[x, *wells.values()], "%.10g", ",", header=header, comments="")
    if layout:
        map_path.write_text("\n".join(["well,sample", *map(",".join, layout.items())]))
    return ogive.read(path, layout=layout and map_path)


def values(result):
    return {name: estimate.value for name, estimate in result.metrics.items()}


def codes(result):
    return [warning.code for warning in result.warnings]
