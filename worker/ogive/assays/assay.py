"""What the pipeline asks of an assay."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.schemas.requests import Options


@dataclass(frozen=True)
class Assay:
    name: str
    description: str
    # For `auto`: why an experiment is of this kind, or None if it is not.
    recognise: Callable[[Experiment], str | None]
    # The metrics that a summary shows, of those that the results have.
    headline: tuple[str, ...]
    # What it needs to know of one plate, whose blanks have been subtracted. It runs in the API, so
    # on NumPy alone.
    survey: Callable[[Wells], Mapping[str, float]] | None = None
    # Its own answers, and how to get them as [curve, metric, field], from clean readings in the
    # user's units and the facts of each curve's plate. The fields are value, stderr, low and high.
    metrics: tuple[str, ...] = ()
    measure: Callable[[Curves, Mapping[str, Floats], Options], Floats] | None = None
