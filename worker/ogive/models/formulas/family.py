"""Formulas as a family of models, so that they are measured, stored and drawn like the others."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ogive.models.formulas.program import program_of
from ogive.models.formulas.syntax import parse
from ogive.models.model import ANY_SHAPE, Family, Frame, Model
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Dimension, Scale
from ogive.schemas.models import ModelOptions

if TYPE_CHECKING:
    from ogive.models.regression import Candidate


class Formulas(Family):
    def fit(self, curves: Curves, scale: Scale, options: ModelOptions) -> list["Candidate"]:
        from ogive.models.formulas.fitting import fit_formula

        return fit_formula(self.member(options.formula or ""), curves, scale, options)

    def member(self, variant: str) -> Model:
        return _model(variant)


@lru_cache(maxsize=64)
def _model(text: str) -> Model:
    """A formula is in the user's units, so each curve's constants are its scale and its frame."""
    formula = parse(text)
    count = len(formula.parameters)

    def frame(constants: Floats) -> Frame:
        return Frame(*np.split(constants[..., -3 * count :], 3, axis=-1))

    dimensions = dict.fromkeys(formula.parameters, Dimension.RATIO)
    return Model(FORMULA.name, dimensions, program_of(formula), variant=text, frame=frame)


FORMULA = Formulas(
    "formula",
    {},
    description="Your own arithmetic on x. Every other name in it is a parameter.",
    formula="the option `formula`",
    metrics=ANY_SHAPE,
    workload=40,
)
