"""What every operation returns. All numbers are in the user's units; an unknown one is null."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Output(BaseModel):
    """Something Ogive returns."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Notice(Output):
    """An error or a warning: a stable code for programs and a sentence for people."""

    code: str
    message: str


# A result holds a score of these. As models they would cost more than the fit itself.
@dataclass(slots=True)
class Estimate:
    """A fitted value with its standard error and confidence interval."""

    value: float | None
    stderr: float | None
    low: float | None
    high: float | None


class Curve(Output):
    """The fitted curve, its slope and its pointwise confidence band."""

    x: list[float]
    y: list[float | None]
    slope: list[float | None]
    low: list[float | None]
    high: list[float | None]


class Fit(Output):
    """One model fitted to one series."""

    model: str
    parameters: dict[str, Estimate]
    metrics: dict[str, Estimate]
    rss: float | None
    """The unweighted residual sum of squares of the readings that were fitted."""
    aic: float | None
    bic: float | None
    r_squared: float | None
    converged: bool
    curve: Curve | None
    """Given the option `at`."""


class Result(Output):
    """The answer for one series."""

    id: str
    metadata: dict[str, Any]
    status: Literal["ok", "error"]
    error: Notice | None = None
    warnings: list[Notice] = []
