"""A preview shows what a job reads."""

import pytest

from ogive.operations import CATEGORIZE, FORECAST, OPERATIONS
from ogive.readers import File, FileError, Upload
from ogive.readers.preview import listed, preview_of
from ogive.schemas.files import FileOptions
from ogive.submission import Submission
from tests.ogive.exports import warnings_of

# Each operation reads its first column in another way.
REPLICATES = b"depth,a,b\n1,5,6\n1,6,7\n2,7,9\n2,8,9\n"
OWN_TIMES = b"well,hours,od\nA1,0,1\nA2,1,2\nA1,2,3\nA2,3,4\n"


def upload(data):
    return Upload([File(None, data)], None, FileOptions())


@pytest.mark.parametrize("data", [REPLICATES, OWN_TIMES])
@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_a_preview_has_the_series_of_the_job(operation, data):
    options = {"horizon": 1} if operation is FORECAST else {}
    job = Submission.of_upload(operation, upload(data), {"options": options})
    (channel,) = preview_of(upload(data).channels(operation.x_mode)).channels
    assert listed(job.experiment.wells) == channel.series


@pytest.mark.parametrize(
    ("heading", "axis", "unit"),
    [
        ("Time [min]", "time", "h"),
        ("Time", "time", None),
        ("Cycle", "cycle", "cycle"),
        ("Concentration (nM)", "dose", "nM"),
        ("Temperature (C)", "temperature", "°C"),
        ("depth", None, None),
    ],
)
def test_the_experiment_knows_what_x_is(heading, axis, unit):
    experiment = upload(f"{heading},a,b\n1,5,6\n2,6,7\n3,7,9\n".encode()).experiment("required")
    assert (experiment.axis, experiment.units.x) == (axis, unit)


def test_by_default_it_is_that_of_a_categorization():
    preview = preview_of(upload(REPLICATES).channels(None))
    assert preview == preview_of(upload(REPLICATES).channels(CATEGORIZE.x_mode))
    assert [one.x for one in preview.channels[0].series] == [[1, 1, 2, 2]] * 2


def test_a_file_without_an_x_is_shown_with_the_reason_why_it_cannot_be_fitted():
    lone = upload(b"y\n3\n1\n2\n")
    assert "only one column" in warnings_of(lone.experiment(None))["no_x"]
    with pytest.raises(FileError, match="only one column"):
        lone.channels(CATEGORIZE.x_mode)
