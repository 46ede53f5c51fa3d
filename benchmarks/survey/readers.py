"""Reading instruments' own exports, beside a bare call that only splits the same bytes."""

import csv
import io
import json
import time
import zipfile
from functools import partial
from xml.etree import ElementTree

from benchmarks.survey import floors, markdown, real
from benchmarks.survey.markdown import duration, times
from benchmarks.timing import median_seconds
from ogive.readers import read_file
from ogive.schemas.files import FileOptions

TURNS = 5


def _read_text(data):
    """Into cells, of which none is made a number."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "latin-1")
    return list(csv.reader(text.splitlines(), delimiter=max(",;\t", key=text.count)))


def _read_rdml(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return [
        ElementTree.fromstring(archive.read(name))
        for name in archive.namelist()
        if name.endswith(".xml")
    ]


BARE = {".xlsx": floors.read_xlsx, ".json": json.loads, ".rdml": _read_rdml}


def print_readers():
    markdown.heading(
        "Readers",
        "CPU time to read every channel of a real export. The bare call (`csv`, calamine,\n"
        "`json` or ElementTree) finds nothing, and makes no numbers of a text's cells.",
    )
    if not real.DATA.exists():
        print("They are left out: OGIVE_REFERENCE_DIR does not name their folder.")
        return
    markdown.header("File", "Size", "Time", "Beside the bare call")
    paths = (path for folder in ("plates", "standards") for path in (real.DATA / folder).iterdir())
    for path in sorted(path for path in paths if path.name != "expected.json"):
        data = path.read_bytes()
        calls = {
            "ours": partial(read_file, data, FileOptions(), x="required"),
            "bare": floors.uncollected(partial(BARE.get(path.suffix, _read_text), data)),
        }
        ours, bare = median_seconds(calls, TURNS, time.process_time).values()
        markdown.row(
            f"`{path.name}`", f"{len(data) / 1e3:,.0f} kB", duration(ours), times(ours / bare)
        )
