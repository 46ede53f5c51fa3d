"""Which wells are a plate's controls."""

from collections.abc import Sequence
from typing import NamedTuple

from ogive.experiment.vocabulary import names_a_vehicle
from ogive.schemas.wells import Well


class Controls(NamedTuple):
    """The places of the wells that count."""

    negative: list[int]  # nothing was done to them
    positive: list[int]  # they have the full effect
    blank: list[int]


def is_named(sample: str | None, control: str | None) -> bool:
    return control is not None and (sample or "").casefold() == control.casefold()


def controls_of(wells: Sequence[Well], control: str | None) -> Controls:
    """The negatives have that role; or else are the sample `control`, a vehicle, or at dose 0."""
    counted = [(place, well) for place, well in enumerate(wells) if not well.excluded]
    samples = [(place, well) for place, well in counted if well.role == "sample"]
    undosed = [(place, well) for place, well in samples if not well.concentration]
    negative = (
        [place for place, well in counted if well.role == "negative"]
        or [place for place, well in undosed if is_named(well.sample, control)]
        or [place for place, well in samples if names_a_vehicle(well.sample)]
        or [place for place, well in samples if well.concentration == 0]
    )
    positive, blank = (
        [place for place, well in counted if well.role == role] for role in ("positive", "blank")
    )
    return Controls(negative, positive, blank)
