"""The condition of a well: all that was written of it but its plate. Replicates share one."""

from typing import NamedTuple, Self

from ogive.schemas.wells import Level, Role, Well


class Condition(NamedTuple):
    sample: str | None = None
    group: str | None = None
    concentration: float | None = None
    dilution: float | None = None
    role: Role = "sample"
    factors: frozenset[tuple[str, Level]] = frozenset()

    @classmethod
    def of(cls, well: Well) -> Self:
        factors = frozenset(well.factors.items())
        return cls(well.sample, well.group, well.concentration, well.dilution, well.role, factors)


UNKNOWN = Condition()  # a well of which nothing was written is nobody's replicate
