"""What the columns of a plate map, or the labels of a long table, say of each well.

A column is a factor unless it is known to be something else, so that wells which differ in
anything that was written of them are never taken for replicates.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ogive.experiment.vocabulary import NOT_GIVEN, is_medium, names_a_blank
from ogive.readers import cells, replicates
from ogive.readers.columns import Column, first_with
from ogive.readers.messages import FileError, quoted
from ogive.readers.names import MAX_NAME_LENGTH, Heading, names_a_logarithm, words_of
from ogive.readers.tables import Table, distinct
from ogive.readers.times import is_word
from ogive.schemas import limits
from ogive.schemas.files import MapColumn, Use
from ogive.schemas.wells import Level, Role

_ROLES: dict[Role, re.Pattern[str]] = {
    "sample": re.compile(r"(?:samples?|unknowns?|unkn?|spl|test)?"),
    "negative": re.compile(r"neg(?:ative)?(?: (?:control|ctrl))?|ntc"),
    "positive": re.compile(r"pos(?:itive)?(?: (?:control|ctrl))?"),
    "standard": re.compile(r"standards?|std|calibrator"),
}
_UNIT = re.compile(r"(?:(?:conc|concentration|dose) )?units?")
_MAY_NAME_SAMPLES = (Heading.OTHER, Heading.WELL, Heading.PLATE, Heading.TARGET)
_DILUTION = re.compile(r"(?:fold )?dil(?:ution)?(?: factor)?")


@dataclass
class Description:
    """Columns, with a cell for each well."""

    count: int
    fields: dict[str, Sequence[Any]] = field(default_factory=dict)  # of a `Well`
    factors: dict[str, Sequence[Level | None]] = field(default_factory=dict)
    metadata: dict[str, Sequence[Level | None]] = field(default_factory=dict)
    columns: list[MapColumn] = field(default_factory=list)
    concentration_unit: str | None = None

    def row(self, columns: dict[str, Sequence[Any]], well: int) -> dict[str, Any]:
        return {name: each[well] for name, each in columns.items() if each[well] not in (None, "")}


def describe(
    table: Table, columns: list[Column], plate: Column | None, *, is_map: bool, has_sample: bool
) -> Description:
    """Unless the wells already have their samples, a map's likeliest column is taken for those."""
    reader = _Reader(table, columns, plate)
    reader.take_flags()
    reader.take_amounts(strictly=is_map)
    reader.take_names(any_heading=is_map and not has_sample)
    reader.take_roles()
    return reader.take_factors(echo_all=not is_map)


class _Reader:
    def __init__(self, table: Table, columns: list[Column], plate: Column | None) -> None:
        self.table, self.columns = table, columns
        self.found = Description(len((columns or table.columns)[0].cells))
        self.uses: dict[Column, Use] = {} if plate is None else {plate: "plate"}
        for column in self.free:
            if column.is_result or replicates.holds_remarks(column):
                self.uses[column] = "remark"
            elif replicates.holds_places(column) or replicates.speaks_of_replicates(column):
                self.uses[column] = "replicate"

    @property
    def free(self) -> list[Column]:
        return [column for column in self.columns if column not in self.uses]

    def _named(self, pattern: re.Pattern[str]) -> Column | None:
        return next((c for c in self.free if pattern.fullmatch(" ".join(words_of(c.name)))), None)

    def _set(self, column: Column, use: Use, values: Sequence[Any]) -> None:
        self.uses[column], self.found.fields[use] = use, values

    def take_flags(self) -> None:
        if column := first_with(self.free, Heading.EXCLUDED):
            self._set(column, "excluded", cells.flags_of(column))
        elif column := first_with(self.free, Heading.INCLUDED):
            flags = zip(cells.flags_of(column), column.texts(), strict=True)
            self._set(column, "excluded", [bool(text) and not flag for flag, text in flags])

    def take_amounts(self, *, strictly: bool) -> None:
        column = self._named(_DILUTION)
        if column and (dilutions := cells.dilutions_of(self.table, column)):
            self._set(column, "dilution", dilutions)
        named = (column for column in self.free if column.heading is Heading.CONCENTRATION)
        doses = [
            column
            for column in named
            if not (cells.holds_levels(column) or names_a_logarithm(column.name))
        ]
        if not doses or (doses[1:] and not strictly):
            return
        if doses[1:]:
            message = (
                f"The concentrations are those under {quoted(doses[0].name)}, the first of several."
            )
            self.table.warn("assumed_concentrations", message)
        units = self._named(_UNIT)
        try:
            values, self.found.concentration_unit = cells.concentrations_of(
                self.table, cells.with_units(doses[0], units) if units else doses[0]
            )
        except FileError as error:
            if strictly:
                raise
            self.table.warn(
                "unread_concentrations", f"No concentrations were set: {error.message}."
            )
            return
        self._set(doses[0], "concentration", values)
        if units:
            self.uses[units] = "unit"

    def take_names(self, *, any_heading: bool) -> None:
        if group := first_with(self.free, Heading.GROUP):
            self._set(group, "group", cells.labels_of(group))
        samples = [column for column in self.free if column.heading is Heading.SAMPLE]
        # Beside a strain, a column of sample ids may only number the wells.
        samples.sort(key=lambda column: replicates.is_serial(column, range(self.found.count)))
        sample = first_with(samples, Heading.SAMPLE)
        if any_heading or any(map(_names_standards, self.free)):
            sample = sample or first_with(self.free, Heading.ID) or self._likeliest_sample()
        if sample:
            self._set(sample, "sample", cells.labels_of(sample))

    def _likeliest_sample(self) -> Column | None:
        """Under a heading that is not known: a column of words, and best one that names blanks."""
        unknown = [c for c in self.free if c.heading in _MAY_NAME_SAMPLES]
        worded = [c for c in unknown if any(map(is_word, c.cells)) and not is_medium(c.name)]
        worded.sort(key=lambda column: not any(map(names_a_blank, column.texts())))
        choices = worded or (unknown if len(self.columns) == 1 else [])
        if choices and (worded[1:] or not worded):
            message = (
                f"{quoted(choices[0].name)} was taken to name the samples; label a column or grid "
                '"sample" or "concentration" to say what it holds.'
            )
            self.table.warn("assumed_samples", message)
        return choices[0] if choices else None

    def take_roles(self) -> None:
        roles: list[Role | None] = [None] * self.found.count
        naming = [c for c, use in self.uses.items() if use in ("sample", "group", "concentration")]
        for column in [column for column in self.free if column.heading is Heading.KIND]:
            known = [role_of(text) for text in column.texts()]
            roles = [
                new if new and new != "sample" else old
                for old, new in zip(roles, known, strict=True)
            ]
            if None not in known:  # or else it also tells controls or treatments apart
                self.uses[column] = "role"
        signs = [list(map(names_a_blank, column.texts())) for column in naming]
        if flagged := first_with(self.free, Heading.BLANK):
            self.uses[flagged] = "role"
            signs.append(cells.flags_of(flagged))
        # Beside a strain, a treatment "blank" is its untreated control.
        samples = self.found.fields.get("sample") or [""] * self.found.count
        for column in self.free:
            pairs = zip(samples, column.texts(), strict=True)
            signs.append([name.lower() in NOT_GIVEN and names_a_blank(t) for name, t in pairs])
        amounts = self.found.fields.get("concentration") or [None] * self.found.count
        named = map(role_by_name, samples, amounts)
        roles = [role or by_name for role, by_name in zip(roles, named, strict=True)]
        rows = zip(roles, *signs, strict=True)
        self.found.fields["role"] = ["blank" if any(flags) else role for role, *flags in rows]

    def take_factors(self, *, echo_all: bool) -> Description:
        found = self.found
        for column in self.free:
            if replicates.is_serial(column, self._conditions(without=column)):
                self.uses[column] = "replicate"
        conditions = self._conditions()
        for column, use in list(self.uses.items()):
            if use == "replicate" and self._names_groups(column, conditions):
                if "group" in found.fields:
                    del self.uses[column]
                else:
                    self._set(column, "group", cells.labels_of(column))
        if len(self.free) > limits.MAX_FACTORS:
            raise FileError("file", f"there are over {limits.MAX_FACTORS} factors; leave some out")
        names = distinct(c.name[:MAX_NAME_LENGTH] or "label" for c in self.columns)
        for name, column in zip(names, self.columns, strict=True):
            use = self.uses.get(column, "factor")
            found.columns.append(MapColumn(name=name, taken_as=use))
            is_field = use in found.fields and column.heading is not Heading.KIND
            if echo_all or not is_field:
                found.metadata[name] = cells.echoed(self.table, column)
            if use == "factor":
                cells.labels_of(column)
                found.factors[name] = found.metadata[name]
        return found

    def _conditions(self, without: Column | None = None) -> list[tuple[Any, ...]]:
        factors = [column.texts() for column in self.free if column is not without]
        return list(zip(*self.found.fields.values(), *factors, strict=True))

    def _names_groups(self, column: Column, conditions: list[tuple[Any, ...]]) -> bool:
        """As "wt low" and "wt high" do, unlike "bio rep 1" or "Monday"."""
        if replicates.holds_places(column) or not replicates.speaks_of_replicates(column):
            return False
        return not (
            replicates.only_counts(column) or replicates.is_once_in_each(column, conditions)
        )


def _names_standards(column: Column) -> bool:
    """As that of an immunoassay's samples does, whatever its heading."""
    return column.heading is Heading.OTHER and "standard" in map(role_of, column.factor().levels)


def role_by_name(sample: str, concentration: float | None) -> Role | None:
    """A "calibrator" without an amount is the sample against which expression is measured."""
    role = role_of(sample) if sample else None
    return None if role == "standard" and concentration is None else role


def role_of(text: str) -> Role | None:
    if names_a_blank(text):
        return "blank"
    words = " ".join(word for word in words_of(text) if not word.isdigit())
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)
