"""The operations as plain functions, of an experiment or of array-likes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ogive import pipeline
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats, nullable
from ogive.numerics.collector import collector_paused
from ogive.operations import CATEGORIZE, DISTRIBUTION, FIT, FORECAST, OPERATIONS, Operation
from ogive.schemas.files import FileOptions
from ogive.schemas.requests import Reference
from ogive.schemas.results import Result

Location = str | PathLike[str]

# Points per call of an operation: enough to hide its overhead, few enough to stay in the cache.
_POINTS_PER_CALL = 100_000


def read(
    *paths: Location | Iterable[Location],
    layout: Location | None = None,
    operation: str | None = None,
    **reading: Any,
) -> Experiment:
    """Read instruments' exports, each one plate or several, and their plate map `layout`.

    `reading` are the fields of `FileOptions`, such as `channel`. Give the `operation` "forecast" or
    "distribution" if the table has no column of x. A file that cannot be read, or leaves a choice
    open, raises a `ValueError` that says what to do.
    """
    from ogive.readers import File, Upload

    if operation is not None and operation not in OPERATIONS:
        raise ValueError(f"operation must be one of {', '.join(OPERATIONS)}")
    listed = ([each] if isinstance(each, str | PathLike) else each for each in paths)
    files = [File(path.name, path.read_bytes()) for each in listed for path in map(Path, each)]
    if not files:
        raise ValueError("read needs at least one file")
    upload = Upload(
        files, None if layout is None else Path(layout).read_bytes(), FileOptions(**reading)
    )
    return upload.experiment(OPERATIONS[operation].x_mode if operation else None)


def categorize(
    x: Experiment | ArrayLike,
    y: ArrayLike | None = None,
    *,
    sigma: ArrayLike | None = None,
    **options: Any,
) -> Any:
    """Call each time course no_signal, sigmoidal, double_sigmoidal or ambiguous.

    An experiment gives an `Analysis`. Numbers give a `CategorizeResult`, or a list of them if `y`
    has one row per series. `x` and `sigma` have the shape of `y` or of one row. NaN, None or a
    masked value is a missing reading. `options` are the fields of `CategorizeOptions`. Malformed
    arguments raise `ValueError`; a series that cannot be analysed gets the `status` "error".
    """
    return _run(CATEGORIZE, x, y, sigma, options)


def fit(
    x: Experiment | ArrayLike,
    y: ArrayLike | None = None,
    *,
    sigma: ArrayLike | None = None,
    **options: Any,
) -> Any:
    """Fit a model, by default the best of several, and measure its curve with intervals.

    Numbers give a `FitResult`, or a list of them. `options` are the fields of `FitOptions`; all
    else is as for `categorize`.
    """
    return _run(FIT, x, y, sigma, options)


def distribution(y: Experiment | ArrayLike, **options: Any) -> Any:
    """Estimate the density, CDF, quantiles and modes of each sample.

    Numbers give a `DistributionResult`, or a list of them if `y` has one row per sample. NaN, None
    or a masked value is left out. `options` are the fields of `DistributionOptions`.
    """
    return _run(DISTRIBUTION, *_without_x(y, None), None, options)


def forecast(
    y: Experiment | ArrayLike,
    horizon: int | None = None,
    *,
    x: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    references: Experiment | Iterable[Any] | None = None,
    **options: Any,
) -> Any:
    """Continue each series by `horizon` steps, with a band and, for a growth curve, its plateau.

    Numbers give a `ForecastResult`, or a list of them. Without `x`, the readings are at 0, 1, 2 and
    so on. With a `threshold`, no horizon is needed. `references` are finished growth curves: an
    experiment, rows of readings at the same interval, or series as in a request. `options` are the
    fields of `ForecastOptions`; all else is as for `categorize`.
    """
    if isinstance(y, Experiment) and isinstance(references, Experiment):
        from ogive.readers.experiments import with_references

        y, references = with_references(y, references), None
    options = {"horizon": horizon, **options}
    return _run(FORECAST, *_without_x(y, x), sigma, options, _references(references))


def _references(given: Experiment | Iterable[Any] | None) -> Wells | None:
    if given is None or isinstance(given, Experiment):
        return given.wells if given else None
    rows = list(given)
    listed = []
    for row in [rows] if rows and np.isscalar(rows[0]) else rows:
        series = dict(row) if isinstance(row, Mapping) else {"y": row}
        for name in {"x", "y"} & {name for name in series if series[name] is not None}:
            series[name] = nullable(_numbers(f"a reference's {name}", series[name]))
        listed.append(Reference.model_validate(series))
    return Wells.from_references(listed)


def _without_x(
    y: Experiment | ArrayLike, x: ArrayLike | None
) -> tuple[Experiment | ArrayLike, ArrayLike | None]:
    """The first two arguments of `_run`, for an operation that needs no x."""
    if isinstance(y, Experiment):
        return y, x
    readings = _numbers("y", y)
    return np.full(readings.shape[-1:], np.nan) if x is None else x, readings


def _run(
    operation: Operation,
    x: Experiment | ArrayLike,
    y: ArrayLike | None,
    sigma: ArrayLike | None,
    options: dict[str, Any],
    references: Wells | None = None,
) -> Any:
    checked = operation.options.model_validate(
        {name: v.tolist() if hasattr(v, "tolist") else v for name, v in options.items()}
    )
    if isinstance(x, Experiment):
        if y is not None or sigma is not None:
            raise ValueError("an experiment brings its own x, y and sigma")
        return _analysis(operation, replace(x, references=references or x.references), checked)
    if y is None:
        raise ValueError("give x and y, or the experiment that ogive.read returns")
    readings = _numbers("y", y)
    if readings.ndim not in (1, 2):
        raise ValueError(f"y must have one or two dimensions, not {readings.ndim}")
    rows = np.atleast_2d(readings)
    deviations = np.ones(rows.shape[1]) if sigma is None else sigma
    columns = _like(rows, "x", x), rows, _like(rows, "sigma", deviations)
    if checked.is_joint:
        checked.check_size(np.full(len(rows), rows.shape[1]))
    step = max(1, _POINTS_PER_CALL // max(rows.shape[1], 1))
    results: list[Result] = []
    with collector_paused():
        # Bare series are judged alone, so each slice can be an experiment, copied in its turn.
        for first in range(0, len(rows), step):
            some = np.empty((len(columns), *rows[first : first + step].shape))
            for place, column in enumerate(columns):
                some[place] = column[first : first + step] if column.ndim == 2 else column
            prepared = pipeline.prepare(
                Experiment(Wells.from_rows(some, first), references=references), operation, checked
            )
            results += pipeline.analyse(prepared.wells, prepared.plan).objects(operation.result)
    return results if readings.ndim == 2 else results[0]


def _analysis(operation: Operation, experiment: Experiment, options: object) -> Any:
    from ogive.analysis import Analysis
    from ogive.submission import Submission

    if operation.x_mode == "required" and np.isnan(experiment.wells.x).all():
        raise ValueError(f"{operation.name} needs an x, and the experiment has none")
    return Analysis(Submission(operation, experiment, operation.order(options=options)))


def _numbers(name: str, values: ArrayLike) -> Floats:
    # NumPy would turn dates and durations into counts of some hidden unit.
    if getattr(getattr(values, "dtype", None), "kind", None) in ("m", "M", "c"):
        raise ValueError(f"{name} must be real numbers; convert times to a unit such as hours")
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers, in rows of equal length: {error}") from None


def _like(rows: Floats, name: str, values: ArrayLike) -> Floats:
    """One value for each reading, or for each of one row."""
    numbers = _numbers(name, values)
    if numbers.shape not in (rows.shape, rows.shape[1:]):
        raise ValueError(
            f"{name} has shape {numbers.shape}, but y is {len(rows)} series of "
            f"{rows.shape[1]} readings, one series to a row"
        )
    return numbers
