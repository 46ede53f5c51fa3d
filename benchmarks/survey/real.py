"""Other people's files, each with the analyses that suit it."""

import json

import numpy as np

from benchmarks import forecast_sets
from benchmarks.reference import ASSAYS, EXPERIMENTS, PLATES, SHARED
from benchmarks.survey import synthetic
from benchmarks.survey.datasets import Dataset
from ogive.readers import only_channel, read_file
from ogive.schemas.files import FileOptions

DATA = SHARED / "data"
# This plate gets every analysis of a time course; the others get the defaults.
TYPICAL_PLATE = "gen5_od600.csv"
DEFAULTS = ("categorize adaptive", "fit auto")
OF_ASSAYS = {
    "growth": "yields.csv",
    "qpcr": "qpcr_vimcfx96_60.csv",
    "dose_response": "screen_sarcoma_a.csv",
    "melt": "melt_a.csv",
}
TIME_COURSES = (
    "growthcurver_plate.csv",
    "poliovirus_gfp.csv",
    "qpcr_dilution_series.csv",
    "qpcr_lightcycler480_raw.txt",
)


def datasets(analysis):
    if analysis.operation == "distribution":
        fields = {"y_column": "petal_length", "id_columns": "species"}
        yield _read(DATA / "iris.csv", "absent", fields)
    elif analysis.assay in OF_ASSAYS:
        yield _read(EXPERIMENTS / OF_ASSAYS[analysis.assay])
    elif analysis.axis is synthetic.doses:
        yield _read(ASSAYS / "ryegrass.csv")
    else:
        yield _read(PLATES / TYPICAL_PLATE)
    if analysis.operation == "forecast":
        for path in sorted((DATA / "series").glob("*.csv")):
            yield _read(path, "optional", period=forecast_sets.PERIODS.get(path.stem))
    if analysis.name in DEFAULTS:
        plates = json.loads((PLATES / "expected.json").read_text())
        for name in sorted(plates.keys() - {TYPICAL_PLATE}):
            first, *others = plates[name]["channels"]
            fields = {"channel": first["channel"]} if others else {}
            yield _read(PLATES / name, fields=fields)
        yield from (_read(ASSAYS / name) for name in TIME_COURSES)


def _read(path, x="required", fields=None, period=None):
    fields = fields or {}
    options = FileOptions(
        **{k: v.split(",") if k == "id_columns" else v for k, v in fields.items()}
    )
    series = only_channel(read_file(path.read_bytes(), options, x=x)).series
    y = np.array([one.y for one in series], dtype=float)
    arrays = series[0].x and np.array(series[0].x), y
    name = f"`{path.name}`, {len(y):,} x {y.shape[1]:,}"
    return Dataset(name, *y.shape, lambda: arrays, path, fields, period)
