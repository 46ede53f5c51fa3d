"""Reads damaged files of every format, under a cap on memory and time. Run with a seed and a count.

It fails on anything but valid series or a `FileError`.
"""

import gzip
import random
import re
import resource
import sys

from ogive.readers import FileError
from ogive.schemas.files import Preview
from tests.ogive import instruments
from tests.ogive.exports import as_text, as_workbook, read
from tests.ogive.instruments import FILES, allotrope, in_sections, measurement, rdml

MEMORY = 2**31  # bytes
SECONDS = 60  # of processor time, for each thousand files
PIECES = re.compile(rb"[\w.:#-]+|.", re.DOTALL)
ODD = [
    *(b"", b"0", b"1", b"-1", b"1e308", b"1e999", b"nan", b"9" * 30, b"0:20", b"A", b"A1", b"a1"),
    *(b"Time", b"Well", b"Cycle", b"Plate:", b"~End", b"Reading 1", b"sample", b"x" * 300),
    *(b"\n", b"\t", b",", b";", b'"', b"\0", "²".encode(), b"null", b"[]", b"{}", b"true"),
]
OPTIONS = [{}] * 6 + [
    {"interval": "5 min"},
    {"x_column": "Time"},
    {"y_column": "Rn"},
    {"x_unit": "s"},
]


def samples():
    texts = [
        path.read_bytes()[:1500]
        for path in sorted(FILES.iterdir())
        if path.suffix in (".csv", ".txt", ".asc")
    ]
    softmax = [instruments.softmax_plate(), *instruments.softmax_grids([1, 2])]
    return [
        *texts,
        instruments.tabbed(
            [*softmax, *softmax, ["Group:", "Standards"], ["Sample", "Wells"], ["a", "B1"]]
        ),
        in_sections(instruments.quantstudio()),
        in_sections(instruments.stepone_melt()),
        instruments.biolector_pro().replace(b"[001_01_x] 16\n", b""),
        instruments.omnilog_old(),
        as_text([["Time", "wt", "wt"], ["", 1, 2], ["", 0, 5], [0, 1, 2], [1, 3, 4]]),
        as_text(
            [["plate", "well", "sample", "od"], *([1, f"A{n}", "wt", n / 2] for n in range(1, 6))]
        ),
        *[rdml([("a", "18S"), ("b", "18S")])] * 2,
        *[allotrope(measurement("A1", [1, 2, 3]), measurement("A2", 0.5))] * 3,
    ]


def damaged(data, rng):
    """Words are replaced more often than marks, so that XML and JSON mostly stay well formed."""
    pieces = PIECES.findall(data)
    for _ in range(rng.randint(1, 4)):
        at = min(rng.sample(range(len(pieces)), 2), key=lambda at: not pieces[at][:1].isalnum())
        pieces[at] = rng.choice(rng.choice([ODD, pieces]))
    lines = b"".join(pieces).splitlines(keepends=True)
    first = rng.randrange(len(lines))
    end = first + rng.randint(1, 8)
    lines[first:end] = lines[first:end] * rng.choice([0, 1, 1, 1, 2] if lines[1:] else [1])
    return b"".join(lines)


def scrambled(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        data[rng.randrange(2, len(data))] = rng.randrange(256)
    return bytes(data)


def files(rng, count):
    texts = samples()
    packed = [
        gzip.compress(texts[0], mtime=0),
        instruments.zipped(rdml_data=rdml()),
        as_workbook(Plate=instruments.grid()),
    ]
    slow = [(FILES / "plate.xls").read_bytes(), instruments.ods(instruments.grid())]
    for at in range(count):
        binary = slow if at % 200 == 0 else packed if at % 10 == 0 else None
        yield scrambled(rng.choice(binary), rng) if binary else damaged(rng.choice(texts), rng)


def check(data, rng):
    """Returns whether it was read."""
    try:
        preview = read(
            data, rng.choice(["required"] * 4 + ["optional", "absent"]), **rng.choice(OPTIONS)
        )
    except FileError:
        return False
    for channel in Preview.model_validate_json(preview.model_dump_json()).channels:
        assert len({one.id for one in channel.series}) == len(channel.series) > 0
        assert all(one.x is None or len(one.x) == len(one.y) for one in channel.series)
    return True


def main(seed, count):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds := SECONDS * (count // 1000 + 1), seconds))
    rng = random.Random(seed)
    accepted = 0
    for data in files(rng, count):
        try:
            accepted += check(data, rng)
        except Exception as error:
            error.add_note(repr(data))
            raise
    print(accepted)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
