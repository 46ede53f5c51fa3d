"""Sorts a table's points into groups by their labels."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ogive.numerics.arrays import Integers
from ogive.readers.columns import Column

Groups = dict[tuple[str, ...], Integers]


def grouped(columns: list[Column], points: Integers) -> Groups:
    """The points that have each combination of labels, in order of first appearance."""
    if not columns:
        return {(): points}
    order, starts = _sorted_by([column.factor().codes[points] for column in columns])
    members = points[order]
    groups = [members[start:end] for start, end in pairwise([*starts.tolist(), len(members)])]
    groups.sort(key=lambda group: group[0])
    return {tuple(column.text(group[0]) for column in columns): group for group in groups}


def one_of_each(*codes: Integers) -> Integers:
    """The first place at which each combination of codes stands."""
    order, starts = _sorted_by(codes)
    return order[starts]


def _sorted_by(codes: Sequence[Integers]) -> tuple[Integers, Integers]:
    """A stable order that brings equal combinations together, and where in it each begins."""
    # NumPy sorts integers of up to 16 bits in linear time.
    narrow = [each.astype(np.min_scalar_type(each.max())) for each in codes]
    order = np.lexsort(narrow)
    changes = np.any([np.diff(each[order]) for each in narrow], axis=0)
    return order, np.flatnonzero(np.append(True, changes))
