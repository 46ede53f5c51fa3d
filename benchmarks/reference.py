"""Readers for the reference files, which are kept beside the repository and not in it."""

import csv
import json
import os
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np

SHARED = Path(os.environ.get("OGIVE_REFERENCE_DIR", Path(__file__).parents[2] / "shared"))
SICEGAR_RUNS = SHARED / "reference" / "sicegar-0.2.4.jsonl"
SIMULATION = SHARED / "reference" / "simulation.jsonl"
CULTURES = SHARED / "reference" / "cultures.jsonl"
EXPERIMENTS = SHARED / "data" / "experiments"
ASSAYS = SHARED / "data" / "assays"
PLATES = SHARED / "data" / "plates"
NIST = SHARED / "data" / "nist"

# Guo et al. 2017, Cell Reports.
POLIOVIRUS_THRESHOLDS = {
    "minimum_for_intensity_maximum": 0.05,
    "intensity_range": 0.1,
    "aic": -10,
    "t0_max_int": 0.05,
    "sm_tmax_intensity_ratio": 0.85,
    "dsm_tmax_intensity_ratio": 0.75,
}
# sicegar 0.2.4 documents 0.85 for this test but runs it with 0.75.
AS_SICEGAR_RUNS = {"rules": "sicegar", "thresholds": {"sm_tmax_intensity_ratio": 0.75}}


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def series_of(curves):
    return [{"x": curve["time"], "y": curve["intensity"]} for curve in curves]


def table(name, delimiter=","):
    return list(csv.reader((ASSAYS / name).read_text().splitlines(), delimiter=delimiter))


def poliovirus():
    """The cells as series, and the published row for each."""
    (_, *ids), *rows = table("poliovirus_gfp.csv")
    hours, *cells = np.array(rows[:-4], dtype=float).T.tolist()  # the last rows are flags
    header, *calls = table("poliovirus_gfp_sicegar.csv")
    published = {row[1]: dict(zip(header, row, strict=True)) for row in calls}
    series = [{"id": name, "x": hours, "y": y} for name, y in zip(ids, cells, strict=True)]
    return series, [published[name] for name in ids]


def lightcycler():
    """The wells as series, and whether the instrument gave each a Cp."""
    wells = {}
    for row in filter(None, table("qpcr_lightcycler480_raw.txt", "\t")[2:]):
        well = wells.setdefault(row[0], {"id": row[0], "x": [], "y": []})
        well["x"].append(float(row[4]))
        well["y"].append(float(row[7]))
    cp = {row[2]: row[4] for row in filter(None, table("qpcr_lightcycler480_cp.txt", "\t")[2:])}
    return list(wells.values()), [bool(cp[name]) for name in wells]


def assay_columns(name):
    header, *rows = table(name)
    return dict(zip(header, np.array(rows, dtype=float).T, strict=True))


def published_fits(name):
    return json.loads((ASSAYS / "reference.json").read_text())[name]


def nist(name):
    """One of NIST's nonlinear regression sets, with its two starts and certified values."""
    text = (NIST / f"{name}.dat").read_text()
    formula = re.search(r"^\s*(y\s*=.*?)\+\s*e\s*$", text, re.MULTILINE | re.DOTALL)[1]
    rows = re.findall(r"^\s*(b\d) =(.*)", text, re.MULTILINE)
    *starts, values, stderrs = np.array([row.split() for _, row in rows], dtype=float).T.tolist()
    y, x = np.loadtxt(text.splitlines()[60:]).T.tolist()
    return SimpleNamespace(
        series=[{"x": x, "y": y}],
        formula=formula.translate(str.maketrans("[]", "()")),
        names=[name for name, _ in rows],
        starts=starts,
        values=values,
        stderrs=stderrs,
        rss=float(re.search(r"Residual Sum of Squares:(.*)", text)[1]),
    )


def nist_names():
    """Nelson has two predictors."""
    return sorted(path.stem for path in NIST.glob("*.dat") if path.stem != "Nelson")
