"""The options that all operations share, checked against the registries."""

from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ogive.assays import ASSAYS
from ogive.assays.assay import Assay
from ogive.models.formulas.syntax import unambiguous
from ogive.numerics.arrays import Integers
from ogive.schemas import limits
from ogive.schemas.errors import InputError
from ogive.schemas.requests import AssayOptions, Options
from ogive.schemas.wells import OBSERVED_METRICS

_BYTES_PER_CURVE_POINT = 110


def _assay_names() -> list[str]:
    return ["auto", *ASSAYS]


def _list_assays(schema: dict[str, Any]) -> None:
    schema["enum"] = _assay_names()


class OperationOptions(Options):
    curve_option: ClassVar[str] = "at"  # the option that sets `curve_points`

    assay: str = Field("auto", json_schema_extra=_list_assays)
    """The kind of experiment. GET /v1/models describes them."""
    dose_metric: str = OBSERVED_METRICS[0]
    """Where series have concentrations: the metric whose 4PL against them gives the EC50."""

    @field_validator("assay")
    @classmethod
    def _check_assay(cls, assay: str) -> str:
        if assay not in _assay_names():
            raise ValueError(f"must be one of {', '.join(_assay_names())}")
        return assay

    @model_validator(mode="after")
    def _check_dose_metric(self) -> Self:
        if self.dose_metric not in OBSERVED_METRICS and self.dose_metric not in self.metric_names:
            names = ", ".join(OBSERVED_METRICS + self.metric_names)
            raise ValueError(f"dose_metric must be one of {names}")
        return self

    @model_validator(mode="after")
    def _check_dose_formula(self) -> Self:
        if isinstance(self, AssayOptions) and self.dose_formula is not None:
            try:
                self.dose_formula = unambiguous(self.dose_formula, ())
            except ValueError as error:
                raise ValueError(f"dose_formula: {error}") from None
        return self

    @property
    def is_joint(self) -> bool:
        """Whether the wells are fitted together, and so cannot be cut into chunks."""
        return False

    @property
    def forbids_assays(self) -> str | None:
        """Why `auto` is `general` whatever the experiment, if it is."""
        return None

    @property
    def reported_metrics(self) -> tuple[str, ...]:
        """Those that the operation itself may give."""
        return ()

    @property
    def metric_names(self) -> tuple[str, ...]:
        """Those that a result may hold, and so a plate's groups."""
        assays = (each for each in ASSAYS.values() if self.assay in ("auto", each.name))
        names = *(name for assay in assays for name in assay.metrics), *self.reported_metrics
        return tuple(dict.fromkeys(names))

    @property
    def workload(self) -> float:
        """How many times the usual work each start is."""
        return 1

    def share_of_work(self, assay: Assay) -> float:
        """What is left of that under this assay."""
        return 1

    @property
    def is_predictable(self) -> bool:
        """Whether a well's time can be told from its length."""
        return True

    @property
    def result_bytes(self) -> int:
        """About the most that one well's result takes as JSON, without its id and metadata."""
        return 5_500 + _BYTES_PER_CURVE_POINT * self.curve_points

    @property
    def stored_fit_bytes(self) -> int:
        """About the most that one well's fitted curve takes, with its rivals."""
        return 400

    @property
    def curve_points(self) -> int:
        """How many points of a curve each result holds."""
        return len(self.at or ())

    def check_size(self, lengths: Integers) -> None:
        """Refuse more than one job may ask of wells with so many readings."""
        if self.curve_points * lengths.size > limits.MAX_CURVE_POINTS:
            raise InputError(
                f"options.{self.curve_option}",
                f"Asks for over {limits.MAX_CURVE_POINTS:,} curve points in all; shorten it or "
                "split the request",
            )
