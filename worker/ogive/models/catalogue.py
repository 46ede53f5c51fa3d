"""The registry of models. It describes them without loading their numerical code."""

from dataclasses import dataclass

from ogive.units import Unit


@dataclass(frozen=True)
class Entry:
    name: str
    description: str
    formula: str
    parameters: dict[str, Unit]  # in the order of the compiled function; empty if they vary
    metrics: tuple[str, ...]
    location: str  # "module:name" of its `Model`, or of a function from curves to groups of fits
    doses: bool = False  # x is a dose, and the model is one of its logarithm
    ranked: bool = False  # it is a candidate for `auto`


_LEVELS = ("baseline", "maximum", "final_level")
_RISE = ("midpoint", "slope", "max_slope", "x_at_max_slope", "lag")
_TIME_COURSE = (*_LEVELS, *_RISE, "auc", "growth_rate", "doubling_time", "cq")
_DOSE_RESPONSE = (*_LEVELS, "ec50", "cq")
_DECLINE = ("decline_start", "decline_midpoint", "decline_slope", "decline_end")
ANY_SHAPE = (*_TIME_COURSE, "x_at_maximum", "nonlinearity")

_HEIGHTS = {"baseline": Unit.LEVEL, "amplitude": Unit.HEIGHT}
_SIGMOID = _HEIGHTS | {"rate": Unit.RATE, "center": Unit.POSITION}

_ENTRIES = (
    Entry(
        "logistic",
        "A symmetric rise or fall.",
        "baseline + amplitude / (1 + exp(-rate * (x - center)))",
        _SIGMOID,
        _TIME_COURSE,
        "ogive.models.logistic:LOGISTIC",
        ranked=True,
    ),
    Entry(
        "gompertz",
        "A rise or fall that starts quickly and ends slowly.",
        "baseline + amplitude * exp(-exp(-rate * (x - center)))",
        _SIGMOID,
        _TIME_COURSE,
        "ogive.models.gompertz:GOMPERTZ",
        ranked=True,
    ),
    Entry(
        "richards",
        "A rise or fall of any asymmetry: the logistic at shape 1, and Gompertz's curve near 0.",
        "baseline + amplitude * (1 + shape * exp(-rate * (x - center))) ^ (-1 / shape)",
        _SIGMOID | {"shape": Unit.SHAPE},
        _TIME_COURSE,
        "ogive.models.richards:RICHARDS",
        ranked=True,
    ),
    Entry(
        "baranyi",
        "A lag, a straight phase and a plateau, as in the logarithm of a cell count.",
        "baseline + amplitude / growth * log((1 + exp(rate * (x - center) + growth / 2))"
        " / (1 + exp(rate * (x - center) - growth / 2)))",
        _SIGMOID | {"growth": Unit.SHAPE},
        _TIME_COURSE,
        "ogive.models.baranyi:BARANYI",
        ranked=True,
    ),
    Entry(
        "double_sigmoid",
        "A rise and then a decline, or a dip. G is the product of a logistic at `center` and a "
        "reversed one `distance` later, scaled to 1 at its peak.",
        "baseline + amplitude * G up to the peak, "
        "then baseline + amplitude * (final_ratio + (1 - final_ratio) * G)",
        _SIGMOID
        | {"decline_rate": Unit.RATE, "distance": Unit.DISTANCE, "final_ratio": Unit.RATIO},
        (*_TIME_COURSE, "x_at_maximum", *_DECLINE),
        "ogive.models.double_sigmoid:DOUBLE_SIGMOID",
        ranked=True,
    ),
    Entry(
        "scurve",
        "A sum of S-curves, for any shape and any number of phases. g(z) is the real root of "
        "g^3 + g = z.",
        "offset + the sum of weight_i * g(rate_i * (x - center_i))",
        {},
        ANY_SHAPE,
        "ogive.scurve.family:fit_scurve",
        ranked=True,
    ),
    Entry(
        "4pl",
        "The four-parameter logistic of a dose, which may be 0.",
        "baseline + amplitude / (1 + (ec50 / x) ^ hill)",
        _HEIGHTS | {"hill": Unit.RATE, "ec50": Unit.POSITION},
        _DOSE_RESPONSE,
        "ogive.models.dose_response:FOUR_PARAMETER",
        doses=True,
    ),
    Entry(
        "5pl",
        "The asymmetric logistic of a dose. With a negative hill, 1 - S takes the place of S.",
        "baseline + amplitude * S, where S = (1 + shape * (center / x) ^ hill) ^ (-1 / shape)",
        _HEIGHTS | {"hill": Unit.SIGNED_RATE, "center": Unit.POSITION, "shape": Unit.SHAPE},
        _DOSE_RESPONSE,
        "ogive.models.dose_response:FIVE_PARAMETER",
        doses=True,
    ),
    Entry(
        "formula",
        "Your own arithmetic on x. Every other name in it is a parameter.",
        "the option `formula`",
        {},
        ANY_SHAPE,
        "ogive.fitting.formula:fit_formula",
    ),
)

CATALOGUE = {entry.name: entry for entry in _ENTRIES}
