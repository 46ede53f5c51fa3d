"""A plate's readings as matrices. Its wells mostly share their x, and so are worked on together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats


class Block(NamedTuple):
    wells: list[int]
    x: Floats  # in order; it may repeat
    y: Floats  # [well, point], with none missing


def blocks(wells: Wells, chosen: Iterable[int]) -> Iterator[Block]:
    """Those wells, gathered by the x at which they have readings. Any without one is left out."""
    alike = defaultdict(list)
    for well in chosen:
        points = wells.points(well)
        alike[wells.x_of_readings[points].tobytes()].append(well)
    for places, members in alike.items():
        x = np.frombuffer(places)
        order = x.argsort(kind="stable")[: np.count_nonzero(~np.isnan(x))]
        if order.size:
            yield Block(members, x[order], wells.y[wells.offsets[members, None] + order])


def averaged_blocks(wells: Wells, chosen: Iterable[int]) -> Iterator[Block]:
    """With each x once, and the mean of a well's readings there."""
    for block in blocks(wells, chosen):
        if np.count_nonzero(block.x[1:] == block.x[:-1]):
            x, starts, counts = np.unique(block.x, return_index=True, return_counts=True)
            block = Block(block.wells, x, np.add.reduceat(block.y, starts, axis=1) / counts)
        yield block


def at_most(count: int, values: Floats) -> Floats:
    """So many of them, evenly spread from the first to the last."""
    places = np.linspace(0, values.size - 1, min(values.size, count)).round().astype(int)
    chosen: Floats = values[places]
    return chosen
