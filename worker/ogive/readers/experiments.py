"""From files and their plate map to an experiment for each channel."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ogive.experiment.experiment import Experiment
from ogive.numerics.collector import collector_paused
from ogive.readers.documents import Document
from ogive.readers.layout import apply_map
from ogive.readers.map_edits import apply_edits
from ogive.readers.messages import FileError, named, quoted
from ogive.readers.plates import File, prefixed, read_plates
from ogive.readers.spelling import unify_spellings
from ogive.readers.titles import unit_of
from ogive.readers.traces import Signal
from ogive.schemas import limits
from ogive.schemas.files import FileOptions, Source, SourceFile
from ogive.schemas.jobs import Units
from ogive.schemas.requests import XMode
from ogive.schemas.results import Notice


@dataclass(frozen=True)
class Upload:
    files: Sequence[File]
    layout: bytes | None
    reading: FileOptions
    references: Sequence[File] = ()  # finished runs
    map_edits: bytes | None = None  # as JSON

    @collector_paused()
    def channels(self, x: XMode | None) -> list[Experiment]:
        """With x "optional", a table may have no x. With "absent", each series is a sample, and
        times are left out. With None, x is read as if required wherever there is one.

        Raises `FileError` if a file cannot be read, or leaves a choice open.
        """
        try:
            signals, notices = read_plates(self.files, self.reading, x or "required")
        except FileError as refusal:
            if x:
                raise
            signals, notices = read_plates(self.files, self.reading, "optional")
            message = f"Only a forecast or a distribution can be made of this file: {refusal}."
            notices.append(Notice(code="no_x", message=message))
        for signal in signals:
            notices += prefixed(signal.name, signal.notices) if signals[1:] else signal.notices
        notices += describe_wells(signals, self.layout, self.map_edits)
        warnings = tuple({notice.message: notice for notice in notices}.values())

        files = [SourceFile(filename=name, sha256=_digest(data)) for name, data in self.files]
        digests = "".join(file.sha256 for file in files)
        return [
            Experiment(
                signal.packed(),
                signal.name,
                Units(
                    x=signal.quantity.unit,
                    y=signal.y_unit or unit_of(signal.name),
                    concentration=signal.concentration_unit,
                ),
                tuple(signal.columns),
                warnings,
                Source(
                    filename=files[0].filename,
                    channel=signal.name,
                    x_unit=signal.x_unit,
                    reading=self.reading.model_dump(exclude_none=True),
                    layout_sha256=None if self.layout is None else _digest(self.layout),
                    map_edits_sha256=_digest(self.map_edits) if self.map_edits else None,
                    files=files if files[1:] else [],
                ),
                _digest(digests.encode()) if files[1:] else digests,
                signal.quantity.kind,
                signal.is_secondary,
                [trace.start for trace in signal.traces],
            )
            for signal in signals
        ]

    def experiment(
        self, x: XMode | None, suits: Callable[[Experiment], object] = lambda _: False
    ) -> Experiment:
        """That of the channel that was named, or the default among any that an assay `suits`."""
        channels = self.channels(x)
        names = [each.channel for each in channels]
        suited = [each for each in channels if channels[1:] and suits(each)] or channels
        secondary = [each.is_secondary for each in suited]
        chosen = suited[default_channel([each.channel for each in suited], secondary)]
        if self.references:
            try:
                earlier = Upload(self.references, None, self.reading).experiment(x, suits)
            except FileError as error:
                raise FileError("references", error.message) from None
            chosen = with_references(chosen, earlier)
        if others := [name or "" for name in names if name != chosen.channel]:
            message = (
                f"{quoted(chosen.channel or '')} was read; set channel to read {named(others)}."
            )
            notice = Notice(code="other_channels", message=message)
            return replace(chosen, warnings=(*chosen.warnings, notice))
        return chosen


def with_references(experiment: Experiment, earlier: Experiment) -> Experiment:
    if len(earlier.wells) > limits.MAX_REFERENCES:
        raise FileError("references", f"there are over {limits.MAX_REFERENCES:,}; send fewer")
    if earlier.units.x != experiment.units.x:
        units = (each.units.x or "no stated unit" for each in (earlier, experiment))
        message = "their x is in {}, and the series' in {}; state the same unit in both files"
        raise FileError("references", message.format(*units))
    digest = _digest((experiment.sha256 + earlier.sha256).encode())
    return replace(experiment, references=earlier.wells, sha256=digest)


def describe_wells(
    signals: list[Signal], layout: bytes | None, edits: bytes | None = None
) -> list[Notice]:
    notices = []
    if layout is not None:
        try:
            sheets = Document(layout).sheets
            notices = [notice for signal in signals for notice in apply_map(signal, sheets)]
        except FileError as error:
            raise FileError("layout", error.message, error.choices) from None
    if edits:
        notices += apply_edits(signals, edits)
    return notices + [notice for signal in signals for notice in unify_spellings(signal.traces)]


def default_channel(names: list[str | None], secondary: list[bool]) -> int:
    """The place of the only channel, or of the only one that is not secondary."""
    if len(names) > 1 and secondary.count(False) != 1:
        choices = [name or "" for name in names]
        message = f"the file has {len(names)} channels; set channel to one of {named(choices)}"
        raise FileError("channel", message, choices)
    return secondary.index(False) if names[1:] else 0


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
