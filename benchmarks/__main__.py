"""Times every operation, model and assay through every interface, and prints Markdown."""

import argparse
import os
import platform
import secrets
import sys
from itertools import product

import ogive
from benchmarks.survey.analyses import ANALYSES
from benchmarks.survey.cells import FAILED
from benchmarks.survey.conclusions import print_conclusions
from benchmarks.survey.files import print_files
from benchmarks.survey.growth import print_growth
from benchmarks.survey.interfaces import INTERFACES
from benchmarks.survey.readers import print_readers
from benchmarks.survey.start_up import print_start_up
from benchmarks.survey.tables import print_tables
from benchmarks.survey.worst import print_worst

SECTIONS = ("start-up", "files", "readers", "synthetic", "real", "conclusions", "growth")


def _parser():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)

    def add_filter(flag, names, text):
        names = list(dict.fromkeys(names))
        text = f"{text}: {', '.join(filter(None, names))} (default: all)"
        parser.add_argument(
            flag, nargs="+", choices=names, default=names, metavar="NAME", help=text
        )

    add_filter("--section", SECTIONS, "parts of the report")
    add_filter("--operation", (each.operation for each in ANALYSES), "operations")
    add_filter("--model", (each.model for each in ANALYSES), "models, rules or methods")
    add_filter("--assay", (each.assay for each in ANALYSES), "assays of the default fit")
    add_filter("--interface", (each.name for each in INTERFACES), "interfaces")
    for flag, sizes in (("--series", [1, 384, 10_000]), ("--points", [20, 200, 5_000])):
        text = "sizes of the synthetic inputs (default: %(default)s)"
        parser.add_argument(flag, nargs="+", type=int, default=sizes, metavar="N", help=text)
    parser.add_argument(
        "--budget",
        type=float,
        default=1,
        metavar="SECONDS",
        help="skip a cell that should take longer, unless it is one of the few that cover every "
        "model, interface and size; more also buys repeats (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one"
    )
    parser.add_argument("--cold", action="store_true", help="also start with nothing compiled")
    return parser


def main():
    parser = _parser()
    options = parser.parse_args()
    sections, seed, budget = options.section, options.seed, options.budget
    interfaces = [each for each in INTERFACES if each.name in options.interface]
    analyses = [
        a
        for a in ANALYSES
        if a.operation in options.operation
        and a.model in options.model
        and a.assay in options.assay
    ]
    if not analyses:
        parser.error("none of these operations has any of these models and assays")

    print(
        f"Ogive {ogive.__version__} with Python {platform.python_version()} on "
        f"{os.cpu_count()} cores; `--seed {seed} --budget {budget:g}`."
    )
    if "start-up" in sections:
        print_start_up(options.cold)
    if "files" in sections:
        print_files(seed, budget)
    if "readers" in sections:
        print_readers()
    rows = []
    if "synthetic" in sections or "real" in sections:
        sizes = list(product(options.series, options.points)) if "synthetic" in sections else []
        rows = print_tables(analyses, interfaces, sizes, "real" in sections, seed, budget)
        print_worst(rows, interfaces)
    if "conclusions" in sections:
        print_conclusions(seed)
    if "growth" in sections:
        print_growth(analyses, max(options.series), max(options.points), seed, budget)
    return any(FAILED in row.cells.values() for row in rows)


if __name__ == "__main__":
    sys.exit(main())
