"""What was read, as lists of numbers: for a look before the analysis, or for a program to use."""

from itertools import pairwise

import numpy as np

from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import NOTHING, Wells, contents_of
from ogive.numerics.arrays import nullable
from ogive.numerics.collector import collector_paused
from ogive.readers.experiments import Upload, default_channel, describe_wells
from ogive.readers.plates import File
from ogive.readers.traces import Signal, Trace
from ogive.schemas.files import Channel, FileOptions, FileSeries, Preview
from ogive.schemas.requests import XMode
from ogive.schemas.results import Notice
from ogive.schemas.wells import Well

_TEMPLATE = FileSeries(id="", x=None, y=[])


def read_file(data: bytes, options: FileOptions, *, x: XMode = "required") -> Preview:
    """Every channel of a text file or workbook, or only `options.channel`."""
    return preview_of(Upload([File(None, data)], None, options).channels(x))


def only_channel(preview: Preview) -> Channel:
    channels = preview.channels
    return channels[default_channel([c.name for c in channels], [c.secondary for c in channels])]


def apply_layout(series: list[FileSeries], data: bytes) -> list[Notice]:
    """Sets the plate map's fields of each series, and adds to its metadata."""
    traces = [
        Trace(
            one.id.removeprefix(f"{one.plate}/"),
            None,
            np.empty(0),
            one.metadata,
            contents_of(one) or NOTHING,
            id=one.id,
        )
        for one in series
    ]
    notices = describe_wells([Signal(None, None, traces)], data)
    for one, trace in zip(series, traces, strict=True):
        one.metadata = trace.metadata
        for name in Well.model_fields:
            setattr(one, name, getattr(trace.contents, name))
    return notices


def preview_of(channels: list[Experiment]) -> Preview:
    return Preview.model_construct(
        channels=[
            Channel.model_construct(
                name=one.channel,
                x_unit=one.source.x_unit if one.source else None,
                series=listed(one.wells),
                secondary=one.is_secondary,
                concentration_unit=one.units.concentration,
            )
            for one in channels
        ],
        warnings=list(channels[0].warnings),
        map_columns=list(channels[0].map_columns),
    )


@collector_paused()
def listed(wells: Wells) -> list[FileSeries]:
    """With their readings as they were read. Series with the same x may share one list."""
    readings = wells.y if wells.as_read is None else wells.as_read
    y = readings.tolist() if np.isfinite(readings).all() else nullable(readings)
    series, known, x = [], b"", None
    for place, (first, end) in enumerate(pairwise(wells.offsets.tolist())):
        if (own := wells.x[first:end]).tobytes() != known:
            known, x = own.tobytes(), None if np.isnan(own).all() else nullable(own)
        fields: dict[str, object] = {
            "id": wells.ids[place],
            "x": x,
            "y": y[first:end],
            "factors": {},
        }
        if well := wells.contents and wells.contents[place]:
            fields |= {name: getattr(well, name) for name in Well.model_fields}
        # A copy is several times quicker than model_construct.
        series.append(_TEMPLATE.model_copy(update=fields | {"metadata": wells.metadata[place]}))
    return series
