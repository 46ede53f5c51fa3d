"""Thermal cyclers' long exports: Applied Biosystems' sections and sheets, and LightCycler's.

A run has stages, of which one amplifies and another may melt. Reads before and after those belong
to no curve. The normalised reporter of the amplification is the default channel.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise

import numpy as np

from ogive.experiment.positions import well_position
from ogive.readers.choice import MIN_RAMP
from ogive.readers.columns import Column
from ogive.readers.curves import channel_of, curves_in, read_numbers, table_of_curves
from ogive.readers.formats.headers import column_named, headers_with, key_of, names_in
from ogive.readers.names import Heading
from ogive.readers.numbers import is_number, rough_number
from ogive.readers.sheets import Cell, Row, Sheet, text_of
from ogive.readers.spelling import spelling_key
from ogive.readers.tables import Curve, Table, check_parts, table_under

WELL = ("wellposition", "welllocation", "samplepos", "well")
CYCLE = ("cycle", "cyclenumber")
TEMPERATURE = ("temperature", "temp")
STAGE = ("prog", "stage", "stagenumber", "seg", "step", "stepnumber")
TARGET = ("targetname", "target", "detectorname", "detector")
FACTS = {
    "sample": ("samplename", "sample"),
    "target": TARGET,
    "role": ("task",),
    "concentration": ("quantity",),
    "omit": ("omit",),
    "dye": ("reporter",),
}
NOT_READINGS = frozenset(
    {*WELL, *CYCLE, *TEMPERATURE, *STAGE, "reading", "readingnumber", "time", "acq"}.union(
        *FACTS.values()
    )
)
SIGNS = frozenset({"rn", "derivative", "prog", "stagenumber"})  # columns that only a cycler writes
TITLES = frozenset(
    {"amplificationdata", "multicomponentdata", "multicomponent", "meltcurverawdata"}
)
MIN_CURVE = 3  # reads of a well in one stage

_NUMBERED_READING = re.compile(r"reading\d+")
_FILTERS = re.compile(r"x\dm\d")


class Rank(IntEnum):
    """Only the channels of the first rank that a file has are primary."""

    REPORTER = auto()
    DYE = auto()
    FILTER = auto()
    MELT = auto()
    DERIVED = auto()


@dataclass
class _Section:
    sheet: Sheet
    title: str
    names: list[str]
    keys: list[str]
    rows: list[Row]

    def has(self, *keys: str) -> bool:
        return not set(keys).isdisjoint(self.keys)

    @property
    def has_curves(self) -> bool:
        return self.has(*CYCLE) or (self.has(*TEMPERATURE) and self.has("fluorescence"))

    @property
    def reads_from(self) -> int | None:
        """The column where they begin, if each well has a row of them."""
        return next(
            (at for at, key in enumerate(self.keys) if _NUMBERED_READING.fullmatch(key)), None
        )


def read(sheets: list[Sheet]) -> list[Table]:
    sections = [section for sheet in sheets if _may_be_ours(sheet) for section in _sections(sheet)]
    long = [section for section in sections if section.has_curves]
    if not any(
        s.has(*SIGNS) or s.title in TITLES or any(map(_FILTERS.fullmatch, s.keys)) for s in long
    ):
        long = []
    check_parts(sum(len(section.keys) for section in long))
    ranked = [found for section in long for found in _stages(section)]
    ranked += _melt_regions(sections)
    if not ranked:
        return []
    setup = _Setup([s for s in sections if not s.has_curves and s.reads_from is None])
    last_cycle = max((_last(table) for rank, table in ranked if rank is Rank.REPORTER), default=0)
    best = min(rank for rank, _ in ranked)
    for rank, table in ranked:
        table.curves = list(map(setup.complete, table.curves))
        table.is_secondary = rank > best
        if last_cycle and rank in (Rank.DYE, Rank.FILTER):
            _end_at(table, last_cycle)
    return [table for _, table in sorted(ranked, key=lambda pair: pair[0])]


def _may_be_ours(sheet: Sheet) -> bool:
    if any(text.startswith(("[", "* ")) for _, text in sheet.opening()):
        return True
    headers = (sheet.rows[at] for at in headers_with(sheet, WELL))
    # A sheet of a workbook may hold the samples alone.
    return any(
        sheet.name or not (SIGNS | {"reading1"}).isdisjoint(map(key_of, row.cells))
        for row in headers
    )


def _sections(sheet: Sheet) -> Iterator[_Section]:
    rows = sheet.rows
    for start, end in pairwise([*headers_with(sheet, WELL, anywhere=True), len(rows)]):
        above = rows[start - 1].texts() if start else []
        title = above[0] if len(above) == 1 and above[0].startswith("[") else sheet.name or ""
        names = names_in(rows[start])
        keys = [key_of(name.replace("Δ", "delta")) for name in names]
        # Results are followed by settings, and a plate column shows a table of the user's own.
        well = next(at for at, key in enumerate(keys) if key in WELL)
        body = [row for row in rows[start + 1 : end] if _names_a_well(row.at(well))]
        if body and not any(key.startswith("plate") for key in keys):
            yield _Section(sheet, key_of(title), names, keys, body)


def _names_a_well(cell: Cell) -> bool:
    return is_number(cell) or well_position(text_of(cell)) is not None


def _stages(section: _Section) -> list[tuple[Rank, Table]]:
    places = [at for at, key in enumerate(section.keys) if key in STAGE]
    stages = defaultdict(list)
    for row in section.rows:
        stages[tuple(text_of(row.at(at)) for at in places)].append(row)
    check_parts(len(stages) * len(section.keys), len(section.rows))
    tables = {name: _table(section, rows) for name, rows in stages.items()}
    short = [name for name, t in tables.items() if max(len(c.points) for c in t.curves) < MIN_CURVE]
    left_out = short if len(short) < len(tables) else []
    kept = {name: table for name, table in tables.items() if name not in left_out}
    kinds = {name: _choose_x(table) for name, table in kept.items()}
    found = []
    for name, table in kept.items():
        if left_out:
            places_left = ", ".join(
                tables[stage].columns[0].place(0) for stage in left_out[:MIN_CURVE]
            )
            message = f"The single reads of other stages, from {places_left}, were left out."
            table.warn("unread_stages", message)
        kind = kinds[name]
        stage = f"stage {'.'.join(name)}" if list(kinds.values()).count(kind) > 1 else ""
        for y, key in zip(table.columns, section.keys, strict=True):
            if (
                key
                and key not in NOT_READINGS
                and y.heading is not Heading.CHANNEL
                and any(map(is_number, y.cells))
            ):
                rank = _rank(key, kind)
                channel = channel_of(table, y, " ".join(filter(None, [kind, stage, y.name])))
                channel.y_unit = "RFU" if rank in (Rank.DYE, Rank.FILTER, Rank.MELT) else None
                found.append((rank, channel))
    return found


def _rank(key: str, kind: str) -> Rank:
    if (
        key in ("deltarn", "drn", "derivative")
        or (key.endswith("rn") and key != "rn")
        or kind == "other"
    ):
        return Rank.DERIVED
    if kind == "melt":
        return Rank.MELT
    return Rank.REPORTER if key == "rn" else Rank.FILTER if _FILTERS.fullmatch(key) else Rank.DYE


def _table(section: _Section, rows: list[Row]) -> Table:
    table = table_under(section.sheet, section.names, rows)
    labels = _labels(table.columns)
    well = column_named(table.columns, *WELL) or table.columns[0]
    if "target" not in labels and (dye := column_named(table.columns, "dye", "dyename")):
        labels["target"] = dye
    if target := labels.get("target"):  # one misspelt row would make a curve of its own
        levels, codes = target.factor()
        usual = {spelling_key(level): level for level in reversed(levels)}
        spelt = [usual[spelling_key(level)] for level in levels]
        target.refill([spelt[code] for code in codes.tolist()])
    table.curves = curves_in(table, [well, *filter(None, [labels.get("target")])], labels)
    return table


def _labels(columns: list[Column]) -> dict[str, Column]:
    return {
        fact: column for fact, keys in FACTS.items() if (column := column_named(columns, *keys))
    }


def _choose_x(table: Table) -> str:
    """Returns "melt", "other", or nothing for an amplification."""
    cycle, temperature = (column_named(table.columns, *keys) for keys in (CYCLE, TEMPERATURE))
    points = max((curve.points for curve in table.curves), key=len)
    if temperature:
        degrees = table.numbers.read(temperature)[points]
        if not cycle or degrees[-1] - degrees[0] > MIN_RAMP:
            table.x = temperature
            return "melt"
    assert cycle is not None
    table.x = cycle
    if len(points) < MIN_CURVE or len({cycle.text(point) for point in points.tolist()}) > 1:
        return ""
    # A melt whose temperatures were not exported, or a hold.
    table.x = read_numbers(table)
    return "other"


def _cycles(table: Table) -> list[float]:
    assert table.x is not None
    levels, codes = table.x.factor()
    return list(np.array([rough_number(level) or 0.0 for level in levels])[codes])


def _last(table: Table) -> float:
    return max(_cycles(table))


def _end_at(table: Table, last_cycle: float) -> None:
    """Without a column of stages, the reads of the melt are numbered as further cycles."""
    inside = np.array(_cycles(table)) <= last_cycle
    if not inside.all():
        table.curves = [c._replace(points=c.points[inside[c.points]]) for c in table.curves]
        message = (
            f"The reads after cycle {last_cycle:g} are not of the amplification, and were left out."
        )
        table.warn("unread_stages", message)


def _melt_regions(sections: list[_Section]) -> list[tuple[Rank, Table]]:
    """StepOne and the 7500 give a row for each well: of temperatures in one section, and of
    readings in the next."""
    regions = {s.title: s for s in sections if s.reads_from and s.title.startswith("meltregion")}
    temperatures = regions.pop("meltregiontemperaturedata", None)
    if temperatures is None:
        return []
    x = {(well, *facts.values()): values for well, facts, values in _rows_of(temperatures)}
    found = []
    for title, section in regions.items():
        listed = [
            (well, own[: len(y)], y[: len(own)], facts)
            for well, facts, y in _rows_of(section)
            if (own := x.get((well, *facts.values())))
        ]
        is_derived = "derivative" in title
        if listed:
            name = "melt Derivative" if is_derived else "melt Fluorescence"
            table = table_of_curves("Temperature", name, listed)
            found.append((Rank.DERIVED if is_derived else Rank.MELT, table))
    return found


def _rows_of(section: _Section) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    labels = table_under(section.sheet, section.names[: section.reads_from], section.rows).columns
    well, target = column_named(labels, *WELL) or labels[0], column_named(labels, *TARGET)
    for at, row in enumerate(section.rows):
        facts = {"target": target.text(at)} if target else {}
        yield well.text(at), facts, names_in(row)[section.reads_from :]


class _Setup:
    """What the sections of samples and results say of each well and target."""

    def __init__(self, sections: list[_Section]) -> None:
        self.positions: dict[str, str] = {}
        self.facts: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        for section in sections:
            columns = table_under(section.sheet, section.names, section.rows).columns
            well, labels = column_named(columns, *WELL) or columns[0], _labels(columns)
            numbers = column_named(columns, "well") or well
            for at, position in enumerate(well.texts()):
                self.positions[numbers.text(at)] = position
                row = {fact: text for fact, column in labels.items() if (text := column.text(at))}
                targets = self.facts[position]
                targets[row.get("target", "")] = row | targets.get(row.get("target", ""), {})

        # What holds for all of a well's targets also holds for a dye or a filter.
        self.shared = {
            well: dict(sorted(set.intersection(*({*row.items()} for row in targets.values()))))
            for well, targets in self.facts.items()
        }

    def complete(self, curve: Curve) -> Curve:
        well = self.positions.get(curve.well) or curve.well
        targets = self.facts.get(well, {})
        known = targets.get(curve.facts.get("target", ""), self.shared.get(well, {}))
        facts = known | {fact: text for fact, text in curve.facts.items() if text}
        if facts.get("role", "").casefold() != "standard":
            facts.pop("concentration", None)  # that of an unknown is the instrument's estimate
        return Curve(well, curve.points, facts)
