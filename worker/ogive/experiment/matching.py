"""Which of a plate's blanks serve a well: those of its own medium that are most like it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from ogive.experiment.conditions import Condition
from ogive.experiment.vocabulary import MEDIA, adds_nothing, is_medium, qualifiers, words
from ogive.schemas import limits
from ogive.schemas.errors import InputError


class Match(NamedTuple):
    blanks: tuple[Condition, ...] = ()
    differs: bool = False  # they hold something that other wells do, and this one does not


class _Traits(NamedTuple):
    marks: frozenset[object]  # each field or factor with its level, and the words of a name
    medium: frozenset[str]  # as words

    @classmethod
    def of(cls, condition: Condition, name: Iterable[str]) -> Self:
        factors = {pair for pair in condition.factors if not adds_nothing(pair[1])}
        spoken = {*name, *(word for _, level in factors for word in words(level))}
        medium = {word for factor, level in factors if is_medium(factor) for word in words(level)}
        fields = enumerate((condition.group, condition.concentration, condition.dilution))
        marks = {*factors, *(pair for pair in fields if pair[1]), *name}
        return cls(frozenset(marks), frozenset(medium | (spoken & MEDIA)))


def match_blanks(
    wells: Iterable[Condition], blanks: Iterable[Condition], samples: set[str | None]
) -> dict[Condition, Match]:
    """A blank that is named as one of the `samples` serves that sample alone."""
    traits = {}
    for well in wells:
        levels = well.sample, well.group, *(level for _, level in well.factors)
        traits[well] = _Traits.of(well, [word for level in levels for word in words(level)])
    in_use = frozenset().union(*(each.marks for each in traits.values()))
    media = frozenset().union(*(each.medium for each in traits.values()))

    by_sample: dict[str | None, dict[Condition, _Traits]] = defaultdict(dict)
    for blank in blanks:
        sample = blank.sample if blank.sample in samples else None
        name = frozenset() if sample else qualifiers(blank.sample)
        marks, medium = _Traits.of(blank, name)
        by_sample[sample][blank] = _Traits(marks, medium | (name & media))
    if max(map(len, by_sample.values()), default=0) > limits.MAX_KINDS_OF_BLANK:
        message = f"Over {limits.MAX_KINDS_OF_BLANK} kinds of blank could serve one well"
        raise InputError("series", f"{message}; give each series its plate")

    matches = {}
    for well, own in traits.items():
        match = _nearest(own, by_sample[well.sample], in_use)
        matches[well] = match if match.blanks else _nearest(own, by_sample[None], in_use)
    return matches


def _nearest(well: _Traits, blanks: dict[Condition, _Traits], in_use: frozenset[object]) -> Match:
    distances = {}
    for blank, (marks, medium) in blanks.items():
        if medium <= well.medium or not well.medium:
            others = marks - well.marks
            strange = others - in_use - medium
            distances[blank] = len(others & in_use), -len(marks & well.marks), len(strange)
    if not distances:
        return Match()
    least = min(distances.values())
    nearest = tuple(blank for blank, distance in distances.items() if distance == least)
    if len({(blanks[blank].medium, qualifiers(blank.sample)) for blank in nearest}) > 1:
        return Match()  # nothing says which of them is this well's medium
    return Match(nearest, differs=least[0] > 0)
