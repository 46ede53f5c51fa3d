"""Sums as a family of models, and their parameters in the paper's symbols."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ogive.models.metrics import Metric
from ogive.models.model import ANY_SHAPE, Family, Model
from ogive.models.scurve.density import evaluate_cdf
from ogive.models.scurve.shape import evaluate, evaluate_line
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Dimension, Scale
from ogive.schemas.models import ModelOptions

if TYPE_CHECKING:
    from ogive.models.regression import Candidate

_COMPONENT = {"weight": Dimension.HEIGHT, "rate": Dimension.RATE, "center": Dimension.POSITION}
_SYMBOLS = {"a": Dimension.PER_HEIGHT_SQUARED, "m": Dimension.SLOPE, "p": Dimension.RATIO}


class Sums(Family):
    def fit(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        from ogive.models.scurve.fitting import fit_sums

        return fit_sums(curves, options, briskly=False)

    def summarise(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        from ogive.models.scurve.fitting import fit_sums

        is_usual = not (options.start_count(quick=None) or options.components)
        return fit_sums(curves, options, briskly=is_usual and options.centers == "free")

    def member(self, variant: str) -> Model:
        kind, _, size = variant.partition(" ")
        return LINE if kind == "line" else {"sum": sum_model, "cdf": cdf_model}[kind](int(size))


SCURVE = Sums(
    "scurve",
    {},
    description="A sum of S-curves, for any shape and any number of phases. "
    "g(z) is the real root of g^3 + g = z.",
    formula="offset + the sum of weight_i * g(rate_i * (x - center_i))",
    metrics=ANY_SHAPE,
    ranked=True,
    flexible=True,
    workload=30,
)


@cache
def sum_model(components: int) -> Model:
    numbered = {
        f"{name}_{number}": dimension
        for number in range(1, components + 1)
        for name, dimension in _COMPONENT.items()
    }
    return Model(
        SCURVE.name,
        {"offset": Dimension.LEVEL} | numbered,
        evaluate,
        variant=f"sum {components}",
        components=components,
        redundant=True,
        derived={name: _SYMBOLS[name[0]] for name in _symbols(np.ones((1, len(numbered) + 1)))},
        derive=_symbols,
    )


@cache
def cdf_model(components: int) -> Model:
    """The sum, made a valid distribution function."""
    return replace(sum_model(components), evaluate=evaluate_cdf, variant=f"cdf {components}")


_NOT_OF_A_LINE = ("x_at_max_slope", "lag", "cq", "growth_rate", "doubling_time")


def _measure_line(parameters: Floats, found: Floats) -> None:
    """A line has no landmarks, and a search for them would find only rounding error."""
    found[[Metric[name] for name in _NOT_OF_A_LINE]] = np.nan
    found[Metric.max_slope], found[Metric.nonlinearity] = parameters[:, 1], 0


LINE = Model(
    SCURVE.name,
    {"offset": Dimension.LEVEL, "m": Dimension.SLOPE, "center_1": Dimension.POSITION},
    evaluate_line,
    measure=_measure_line,
    closed_forms=(*_NOT_OF_A_LINE, "max_slope", "nonlinearity"),
    variant="line",
    components=1,
    derived={"a": _SYMBOLS["a"]},
    derive=lambda parameters: {"a": np.zeros(len(parameters))},
)


def in_order(parameters: Floats) -> Floats:
    """Sums, one to a row, with their components from left to right."""
    components = parameters[:, 1:].reshape(len(parameters), -1, 3)
    order = components[..., 2].argsort(kind="stable")
    ordered = components[np.arange(len(order))[:, None], order]
    return np.hstack([parameters[:, :1], ordered.reshape(len(order), -1)])


def _symbols(parameters: Floats) -> dict[str, Floats]:
    """The paper's a, mᵢ and pᵢ, from sums as [curve, parameter].

    Many sets of them give one curve. This is the set with positive pᵢ that add up to 1.
    """
    weights, rates = parameters.T[1::3], parameters.T[2::3]
    height = np.abs(weights).sum(axis=0)
    slopes = np.copysign(rates * height, weights)
    values = {"a": height**-2.0}
    if len(weights) == 1:
        values["m"] = slopes[0]
    else:
        for number, (weight, slope) in enumerate(zip(weights, slopes, strict=True), start=1):
            values[f"m_{number}"], values[f"p_{number}"] = slope, np.abs(weight) / height
    return values
