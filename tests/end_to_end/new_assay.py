"""All that a new assay takes. Run as a program, this is `ogive` with it and a new model."""

import sys

import numpy as np

from ogive import assays
from ogive.assays.assay import Assay, Call, Findings, Survey
from ogive.models import catalogue
from ogive.numerics.scaling import Dimension
from ogive_service.cli import main
from tests.end_to_end.new_model import PROBIT


def recognise(experiment):
    return "The channel is luminescence." if experiment.units.y == "RLU" else None


def survey(plate, options):
    return Survey({"brightest": np.nanmax(plate.y)})


def measure(curves, facts, options):
    table = np.full((len(curves), 1, 4), np.nan)
    table[:, 0, 0] = curves.max(curves.y) / facts["brightest"]
    return Findings(table, [Call("glows", signal=True)] * len(curves))


GLOW = Assay(
    "glow",
    "Each well's peak, beside the brightest of its plate.",
    recognise,
    headline=("relative_peak",),
    metrics={"relative_peak": Dimension.RATIO},
    measure=measure,
    survey=survey,
)


def register():
    assays.register(GLOW)
    catalogue.register(PROBIT)


if __name__ == "__main__":
    register()
    sys.exit(main())
