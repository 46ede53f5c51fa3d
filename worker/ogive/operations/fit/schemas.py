"""The request, options and result of a fit."""

from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ogive.assays.assay import Assay
from ogive.models.catalogue import CATALOGUE, candidates
from ogive.models.formulas.syntax import parse, unambiguous
from ogive.models.model import potencies
from ogive.numerics.arrays import Integers
from ogive.numerics.scaling import POSITIVE_DIMENSIONS, Dimension
from ogive.operations.options import OperationOptions
from ogive.schemas import limits
from ogive.schemas.errors import InputError
from ogive.schemas.models import ModelOptions, Parameter
from ogive.schemas.requests import Request
from ogive.schemas.results import AssayResult, Fit, Rank

_ROBUST_WORKLOAD = 6
_HEIGHTS = ("baseline", "amplitude")  # the parameters that all the models of `auto` have


def _model_names() -> list[str]:
    return ["auto", *CATALOGUE]


def _list_models(schema: dict[str, Any]) -> None:
    schema["enum"] = _model_names()


class FitOptions(ModelOptions, OperationOptions):
    """Which model to fit, and how."""

    model: str = Field("auto", json_schema_extra=_list_models)
    """`auto` is the assay's model, or the best of the time courses. GET /v1/models lists all."""

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        names = [name for family in candidates(self.model) for name in family.metrics]
        names += ["midpoint"]  # what the EC50 of a time course is called
        names += potencies(self.ecp)
        return (*dict.fromkeys(names), *["x_at_threshold"] * (self.threshold is not None))

    @property
    def is_joint(self) -> bool:
        return bool(self.share)

    @property
    def workload(self) -> float:
        plain = sum(family.workload for family in candidates(self.model))
        return plain * (_ROBUST_WORKLOAD if self.loss == "robust" else 1)

    def share_of_work(self, assay: Assay) -> float:
        return 1 / self.workload if self.model == "auto" and assay.fits_one_model else 1

    @property
    def is_predictable(self) -> bool:
        # These searches take milliseconds or seconds, as the data fall.
        return self.formula is None and not self.share

    @property
    def result_bytes(self) -> int:
        # The parameters and phases of a dozen S-curves.
        return super().result_bytes + 10_000 * (self.model in ("auto", "scurve", "formula"))

    @property
    def stored_fit_bytes(self) -> int:
        # The covariances of a large sum of S-curves and of two larger ones.
        if self.model in ("auto", "scurve"):
            return 22_000 if self.components else 11_000
        return 3_000 if self.formula else super().stored_fit_bytes

    def check_size(self, lengths: Integers) -> None:
        super().check_size(lengths)
        most_series, most_points = limits.MAX_JOINT_SERIES, limits.MAX_JOINT_POINTS
        if self.share and (lengths.size > most_series or lengths.sum() > most_points):
            message = f"Takes at most {most_series} series and {most_points:,} readings in all"
            raise InputError("options.share", message)
        if self.formula is not None:
            most = limits.MAX_FORMULA_WORK // parse(self.formula).work_per_point
            if lengths.max() > most:
                message = f"Is too long for series of over {most:,} points"
                raise InputError("options.formula", message)

    @field_validator("model")
    @classmethod
    def _check_model(cls, model: str) -> str:
        if model not in _model_names():
            raise ValueError(f"must be one of {', '.join(_model_names())}")
        return model

    @field_validator("formula")
    @classmethod
    def _check_formula(cls, formula: str | None, info: ValidationInfo) -> str | None:
        if "model" in info.data and (formula is None) == (info.data["model"] == "formula"):
            raise ValueError('a formula and "model": "formula" must be given together')
        if formula is not None:
            parse(formula)
        return formula

    @model_validator(mode="after")
    def _check_names(self, info: ValidationInfo) -> Self:
        """A stored job was accepted as it is, and keeps its meaning."""
        if self.formula is not None and not (info.context or {}).get("stored"):
            self.formula = unambiguous(self.formula, self.parameters.keys())
        return self

    @model_validator(mode="after")
    def _check_share(self) -> Self:
        if not self.share:
            return self
        if self.model == "scurve":
            raise ValueError("share needs a model with named parameters, such as 4pl or logistic")
        names = parse(self.formula).parameters if self.formula else ()
        names = names or (
            _HEIGHTS if self.model == "auto" else (*CATALOGUE[self.model].parameters,)
        )
        if unknown := [name for name in self.share if name not in names]:
            known = f"the parameters of the model {self.model}: {', '.join(names)}"
            raise ValueError(f"share: {unknown[0][:40]!a} is not among {known}")
        return self

    @field_validator("parameters")
    @classmethod
    def _check_parameters(
        cls, parameters: dict[str, Parameter], info: ValidationInfo
    ) -> dict[str, Parameter]:
        if not parameters or not {"model", "formula"} <= info.data.keys():
            return parameters
        model, formula = info.data["model"], info.data["formula"]
        family = CATALOGUE.get(model)
        dimensions = family.parameters if family else {}
        if formula is not None:
            dimensions = dict.fromkeys(parse(formula).parameters, Dimension.RATIO)
        if not dimensions:
            raise ValueError(f"{model} takes none; choose a model such as logistic")
        for name, setting in parameters.items():
            if name not in dimensions:
                raise ValueError(
                    f"{name[:40]!a} is not among this model's: {', '.join(dimensions)}"
                )
            is_dose = family and family.doses and dimensions[name] is Dimension.POSITION
            values = [each for each in (setting.start, setting.limits[1]) if each is not None]
            if (is_dose or dimensions[name] in POSITIVE_DIMENSIONS) and min(values, default=1) <= 0:
                raise ValueError(f"{name} must be positive; a fall has a negative amplitude")
        return parameters

    @field_validator("components", "centers", "penalty")
    @classmethod
    def _check_scurve_option(cls, value: object, info: ValidationInfo) -> object:
        if value not in (None, "free") and info.data.get("model", "auto") not in ("auto", "scurve"):
            raise ValueError("applies only to the models scurve and auto")
        return value

    @field_validator("anchored")
    @classmethod
    def _check_anchored(cls, anchored: bool, info: ValidationInfo) -> bool:
        if anchored and (info.data.get("centers"), info.data.get("components")) != ("steepest", 1):
            raise ValueError('applies only with "centers": "steepest" and "components": 1')
        return anchored


class FitRequest(Request[FitOptions]):
    """Series to fit."""

    options: FitOptions = Field(default_factory=FitOptions)


class FitResult(AssayResult):
    """The fit of one series. With `status` "error", all of these are null."""

    fit: Fit | None = None
    ranking: list[Rank] | None = None
    """For `auto`: the candidates that could be fitted, best first."""
    components: int | None = None
    """For `scurve`: the number of S-curves in the sum."""
