"""How long the command takes to give its help and its first answer."""

import json
import statistics
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import Server, form_request
from benchmarks.survey import markdown
from benchmarks.survey.interfaces import run_command
from benchmarks.survey.markdown import duration, times
from benchmarks.timing import median_seconds, seconds_for
from tests import servers
from tests.ogive_service import jobs

OGIVE = Path(sysconfig.get_path("scripts")) / "ogive"
PLATE = servers.ROOT / "service" / "ogive_service" / "web" / "example_plate.csv"
TURNS = 15


def _categorize(**variables):
    return seconds_for(run_command, OGIVE, "categorize", PLATE, **variables)


def _serve(**variables):
    request = form_request((PLATE.name, PLATE.read_bytes()), {})
    start = time.perf_counter()
    with TemporaryDirectory() as folder, servers.supervisor(folder, 2, **variables) as program:
        Server(program.url).run("categorize/file", *request)
        return time.perf_counter() - start


def _print_first_requests():
    upload = form_request((PLATE.name, PLATE.read_bytes()), {})
    body = json.dumps(jobs.plate(200, points=100)).encode()
    with servers.serve() as url:
        server = Server(url)
        (seconds,) = median_seconds(
            {0: lambda: server.run("categorize/file", *upload)}, 40
        ).values()
        markdown.row("An upload of that file", duration(seconds), "")
        first, *later = (seconds_for(server.run, "categorize", body) for _ in range(TURNS))
        cell = f"{duration(first)}, and later ones {duration(statistics.median(later))}"
        markdown.row(f"A server's first body of {len(body) // 1000} kB", cell, "")


def print_start_up(cold):
    markdown.heading("Start-up", "By the clock. The answer is for the page's example plate.")
    markdown.header("Command", "Time", "Target")
    calls = {
        "help": partial(run_command, OGIVE, "--help"),
        "parser": partial(run_command, sys.executable, "-c", "import argparse"),
        "ogive": partial(run_command, sys.executable, "-c", "import ogive"),
        "needs": partial(run_command, sys.executable, "-c", "import numpy, pydantic.main"),
    }
    ours, parser, library, needs = median_seconds(calls, TURNS).values()
    markdown.row('`python -c "import argparse"`', duration(parser), "")
    markdown.row("`ogive --help`", f"{duration(ours)}, {times(ours / parser)} that", "3x")
    cell = f"{duration(library)}, {times(library / needs)} that of NumPy and pydantic"
    markdown.row("`import ogive`", cell, "")

    run_command(OGIVE, "compile")
    answers = {"`ogive categorize FILE`": _categorize, "`ogive serve`, to its first answer": _serve}
    for name, seconds in answers.items():
        markdown.row(name, duration(seconds()), "")
        if cold:
            with TemporaryDirectory() as cache:
                first = seconds(NUMBA_CACHE_DIR=cache)
            markdown.row("The same with nothing compiled", duration(first), "30 s")
    _print_first_requests()
