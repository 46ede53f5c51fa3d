"""Every operation with each of its models, and the curves on which it is timed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import ogive
from benchmarks.survey import rivals, synthetic
from ogive.models.catalogue import CATALOGUE


@dataclass(frozen=True, eq=False)
class Analysis:
    operation: str
    model: str  # or the rules, or the method
    options: dict
    curve: Callable
    peer: rivals.Peer
    axis: Callable = synthetic.hours  # from the number of points to x
    assay: str = ""

    @property
    def name(self):
        return f"{self.operation} {self.model}".strip() + f", {self.assay}" * bool(self.assay)

    def run(self, x, y):
        """The library's call, as a user makes it."""
        arrays = {"y": y} if x is None else {"x": x, "y": y}
        return getattr(ogive, self.operation)(**arrays, **self.options)


def _categorize(rules):
    return Analysis("categorize", rules, {"rules": rules}, synthetic.time_course, rivals.CATEGORIZE)


def _fit(model):
    options, peer = {"model": model}, rivals.for_model(model)
    if model in ("auto", "scurve"):
        return Analysis("fit", model, options, synthetic.time_course, peer)
    if CATALOGUE[model].doses:
        return Analysis(
            "fit", model, options, synthetic.dose_response_of(model), peer, synthetic.doses
        )
    if model == "formula":
        starts = {name: {"start": start} for name, start in rivals.FORMULA_STARTS.items()}
        options |= {"formula": rivals.FORMULA, "parameters": starts}
    return Analysis("fit", model, options, synthetic.curve_of(model), peer)


def _assay(name, curve, peer, axis=synthetic.hours):
    peer = replace(peer, gives_rss=False)  # an assay limits its fits, and may leave readings out
    return Analysis("fit", "auto", {"assay": name}, curve, peer, axis, name)


def _forecast(method):
    options = {"method": method, "horizon": rivals.HORIZON}
    return Analysis("forecast", method, options, synthetic.unfinished_growth, rivals.FORECAST)


ANALYSES = (
    *map(_categorize, ("adaptive", "sicegar")),
    *map(_fit, ("auto", *CATALOGUE)),
    _assay("growth", synthetic.culture, rivals.GROWTH),
    _assay("qpcr", synthetic.amplification, rivals.for_model("logistic"), synthetic.cycles),
    _assay(
        "dose_response", synthetic.dose_response_of("4pl"), rivals.for_model("4pl"), synthetic.doses
    ),
    _assay("melt", synthetic.melt, rivals.for_model("auto"), synthetic.degrees),
    _assay("kinetics", synthetic.progress, rivals.for_model("auto")),
    Analysis("distribution", "", {}, synthetic.sample, rivals.DISTRIBUTION),
    *map(_forecast, ("auto", "lrf")),
)
