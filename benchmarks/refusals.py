"""Input beyond each limit, sent to an API under a memory cap.

Run as `python -m benchmarks.refusals`.
"""

import io
import json
import resource
import time
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
import openpyxl

from tests import servers

MEMORY_CAP = 2 * 2**30  # of data, for the whole API process
JSON = {"Content-Type": "application/json"}
SERIES = {"x": [1, 2, 3], "y": [1, 2, 3]}


def _json(operation="categorize", **fields):
    return operation, {"content": json.dumps({"series": [SERIES]} | fields), "headers": JSON}


def _raw(text):
    return "categorize", {"content": text, "headers": JSON}


def _file(data):
    return "categorize/file", {"files": {"file": ("plate", data)}}


def _workbook(far_cell=None, padding=0):
    book, plain, padded = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["Time", "A1"])
    if far_cell:
        book.active[far_cell] = 1
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(padded, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name) + b" " * padding * ("sheet1" in name))
    return padded.getvalue()


def _formula(text, points=3):
    series = [{"x": list(range(points)), "y": list(range(points))}]
    return _json("fit", series=series, options={"model": "formula", "formula": text})


CASES = {
    "body": lambda: _raw(" " * (2**27 + 1)),
    "series": lambda: _json(series=[SERIES] * 100_001),
    "points": lambda: _json(series=[{"x": [0] * 100_001, "y": [0] * 100_001}]),
    "a body full of series": lambda: _raw('{"series":[' + "{}," * 40_000_000 + "{}]}"),
    "a body full of points": lambda: _raw('{"x":[' + "0," * 60_000_000 + "0]}"),
    "JSON nesting": lambda: _raw("[" * 1_000_000),
    "metadata size": lambda: _json(metadata={"note": "x" * 1_000_000}),
    "metadata nesting": lambda: _json(metadata=json.loads('{"a":' * 20 + "1" + "}" * 20)),
    "groups": lambda: _json(series=[SERIES | {"sample": n} for n in range(10_001)]),
    "starts": lambda: _json(options={"starts": 10**9}),
    "curve points": lambda: _json(series=[SERIES] * 501, options={"at": [0] * 10_000}),
    "horizon": lambda: _json("forecast", options={"horizon": 10**9}),
    "formula length": lambda: _formula("a" + "+x" * 1_000_000),
    "formula nesting": lambda: _formula("(" * 490 + "a*x" + ")" * 490),
    "formula work": lambda: _formula("+".join(f"a{n}*x" for n in range(20)), 100_000),
    "cells in text": lambda: _file(b"Time,A1\n" + b"1,1\n" * 30_000_000),
    "a far cell": lambda: _file(_workbook(far_cell="XFD1048576")),
    "unpacked size": lambda: _file(_workbook(padding=2**29)),
}


def refuse(url, case):
    """The status, and the seconds from the request's last byte to the reply."""
    path, arguments = CASES[case]()
    request = httpx.Request("POST", f"{url}/v1/{path}", **arguments)
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", request.url.path, request.read(), dict(request.headers))
        start = time.perf_counter()
        return connection.getresponse().status, time.perf_counter() - start


def main():
    with (
        servers.redis_server() as redis_url,
        servers.api(redis_url, OPENBLAS_NUM_THREADS=1) as api,
    ):
        url = api.url
        resource.prlimit(api.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for case in CASES:
            status, seconds = refuse(url, case)
            print(f"{case:24}{status}{seconds:7.2f} s", flush=True)


if __name__ == "__main__":
    main()
