"""What an assay finds of a chunk's wells, and how that enters the results of an operation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ogive.assays.assay import UNDECIDED, Assay, Call, Findings
from ogive.fitting.columns import FitColumns, MetricColumns, as_phases
from ogive.fitting.notices import outlier_warnings
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import VALUE
from ogive.operations.results import Results
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice, Phase

if TYPE_CHECKING:  # fitting needs numba and SciPy, and the API imports this module
    from ogive.models.regression import Candidate

# Warnings that concern what was asked for, whichever model answers.
_ALWAYS = frozenset({"extrapolation", "threshold_not_crossed", "out_of_range"})
# Those that concern only how the fit was found.
_TECHNICAL = frozenset({"weighted", "at_bound", "undetermined", "not_converged"})


@dataclass(frozen=True)
class Examination:
    results: Results
    wells: Integers
    readings: Curves  # without those that the assay left out
    calls: list[Call]
    answers: MetricColumns | None = None  # None if the assay has nothing to say of these wells
    warned: dict[int, int] | None = None  # how many warnings each well had before any fit
    phase_counts: Integers | None = None  # if the assay finds phases
    fits: Sequence["Candidate"] = ()  # that the assay has already made

    @property
    def names(self) -> list[str]:
        """The metrics that are the assay's to give, and so are no fit's."""
        return self.answers.names if self.answers else []

    def fitted(self, model: str, among: Flags) -> list["Candidate"]:
        """The assay's own fits of that model to some of the wells."""
        return [
            each._replace(
                members=each.members[among], regression=each.regression.select(among[each.members])
            )
            for each in self.fits
            if each.regression.model.name == model and each.members[among].any()
        ]

    def adopted(self, columns: FitColumns, names: Sequence[str]) -> FitColumns:
        """With the assay's answers among the fit's metrics, for those of `names` that it gives."""
        if not self.answers or not (shared := [name for name in names if name in self.names]):
            return columns
        table = self._rows(columns)[:, [self.names.index(name) for name in shared]]
        metric_names = [*columns.metric_names, *shared]
        return replace(columns, metric_names=metric_names, table=np.hstack([columns.table, table]))

    def withheld(self, columns: FitColumns, name: str) -> tuple[Integers, Floats]:
        """The rows of `columns` to whose wells the assay gives no value of that name, and what."""
        estimates = self._rows(columns)[:, self.names.index(name)]
        rows = np.flatnonzero(np.isnan(estimates[:, VALUE]))
        return rows, estimates[rows]

    def _rows(self, columns: FitColumns) -> Floats:
        assert self.answers
        return self.answers.table[np.searchsorted(self.wells, columns.fit.wells)]

    def file_notes(self) -> None:
        """Make notes of the fits' warnings, where the answers do not rest on the fits."""
        if self.warned is None:
            return
        warnings, notes = self.results.notices.warnings, self.results.fields["notes"]
        for well, call in zip(self.wells.tolist(), self.calls, strict=True):
            earlier, is_answered = self.warned.get(well, 0), self.names or call.signal is False
            kept, filed = warnings[well][:earlier], list[Notice]()
            for each in warnings[well][earlier:]:
                is_note = each.code not in _ALWAYS if is_answered else each.code in _TECHNICAL
                (filed if is_note else kept).append(each)
            warnings[well], notes[well] = kept, filed


@np.errstate(all="ignore")
def examine(
    results: Results, wells: Integers, readings: Curves, assay: Assay, options: AssayOptions
) -> Examination:
    """`readings` are the clean curves of those `wells`."""
    known = {name: values[wells] for name, values in results.wells.plate_facts.items()}
    if results.wells.contents:
        known["apart"] = 1.0 - np.array([well.is_counted for well in results.wells.mapped])[wells]
    found = assay.measure(
        readings, defaultdict(lambda: np.full(wells.size, np.nan), known), options
    )
    if found is None:
        return Examination(results, wells, readings, [UNDECIDED] * wells.size)
    answers, places = MetricColumns(wells, list(assay.metrics), found.table), wells.tolist()
    if answers.names:
        results.metrics.append(answers)
    results.fields["call"] = {
        well: call.name for well, call in zip(places, found.calls, strict=True)
    }
    results.fields["phases"] = _phases(found, places)
    if found.spikes is not None:
        named = outlier_warnings(readings, found.spikes)
        # Beside the range of a flat well, any speck is a spike.
        named = (each for each in named if found.calls[each[0]].signal is not False)
        results.notices.warn(wells, named)
        readings = readings.keep(~found.spikes)
    results.notices.warn(wells, found.warnings)
    warned = {well: len(warnings) for well, warnings in results.notices.warnings.items()}
    counts = found.phases and np.bincount(found.phases.curves, minlength=wells.size)
    calls = list(found.calls)
    return Examination(results, wells, readings, calls, answers, warned, counts, found.fits)


def _phases(found: Findings, wells: list[int]) -> dict[int, object]:
    if found.phases is None:
        return {}
    curves, names, table = found.phases
    phases: list[list[Phase]] = [[] for _ in wells]
    for curve, phase in zip(curves.tolist(), as_phases(names, table), strict=True):
        phases[curve].append(phase)
    return dict(zip(wells, phases, strict=True))
