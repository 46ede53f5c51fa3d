"""The registry of models."""

from ogive.models.baranyi import BARANYI
from ogive.models.dose_response import BELL, FIVE_PARAMETER, FOUR_PARAMETER
from ogive.models.double_sigmoid import DOUBLE_SIGMOID
from ogive.models.formulas.family import FORMULA
from ogive.models.gompertz import GOMPERTZ
from ogive.models.logistic import LOGISTIC
from ogive.models.model import Family
from ogive.models.richards import RICHARDS
from ogive.models.scurve.family import SCURVE

CATALOGUE: dict[str, Family] = {}


def register(*families: Family) -> None:
    CATALOGUE.update({family.name: family for family in families})


def candidates(model: str) -> list[Family]:
    """What the option `model` stands for."""
    return [e for e in CATALOGUE.values() if e.name == model or (model == "auto" and e.ranked)]


def takes_doses(model: str | None) -> bool:
    return model in CATALOGUE and CATALOGUE[model].doses


register(LOGISTIC, GOMPERTZ, RICHARDS, BARANYI, DOUBLE_SIGMOID, SCURVE)
register(FOUR_PARAMETER, FIVE_PARAMETER, BELL, FORMULA)
