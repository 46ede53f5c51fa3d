"""Which condition of the control a sample is measured against."""

from collections import defaultdict
from collections.abc import Iterable

from ogive.experiment.conditions import Condition
from ogive.experiment.controls import is_named

Alike = tuple[Condition, ...]  # they differ only in role, or as a dose of 0 does from none


class Pairing:
    def __init__(self, conditions: Iterable[Condition], control: str | None) -> None:
        self.controls = {each: None for each in conditions if is_named(each.sample, control)}
        self._is_dosed = any(each.concentration for each in self.controls)
        self._groups: dict[object, dict[str | None, Alike]] = defaultdict(dict)
        for each in self.controls:
            groups = self._groups[self._key(each)]
            groups[each.group] = (*groups.get(each.group, ()), each)

    def _key(self, condition: Condition) -> object:
        """A control that is never dosed, as a vehicle is, serves every dose."""
        dose = self._is_dosed and (condition.concentration or 0)
        return dose, condition.dilution, condition.factors

    def control_of(self, condition: Condition) -> Alike:
        """That with its dose, dilution and factors; and of several groups, that of its own."""
        groups = self._groups.get(self._key(condition), {})
        return next(iter(groups.values())) if len(groups) == 1 else groups.get(condition.group, ())
