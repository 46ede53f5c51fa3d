"""What a request may say of the model to be fitted."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from ogive.schemas import limits
from ogive.schemas.fields import Input, Number
from ogive.schemas.requests import AssayOptions


class Parameter(Input):
    """What is known of one parameter, in the units of the request."""

    start: Number | None = None
    min: Number | None = None
    max: Number | None = None
    fixed: StrictBool | Number = False
    """The value at which to hold it, or true to hold it at `start`."""

    @property
    def limits(self) -> tuple[float | None, float | None]:
        if self.fixed is False:
            return self.min, self.max
        value = self.start if self.fixed is True else self.fixed
        return value, value

    @property
    def is_fixed(self) -> bool:
        least, most = self.limits
        return least is not None and least == most

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.fixed is True and self.start is None:
            raise ValueError("give fixed a number, or give the start at which to hold it")
        for value in (self.start, *self.limits):
            given = [each for each in (self.min, value, self.max) if each is not None]
            if given != sorted(given):
                raise ValueError("min must not be above max, and start and fixed lie between them")
        return self


class ModelOptions(AssayOptions):
    """Which model to fit, and how."""

    model: str = "auto"
    formula: str | None = Field(None, max_length=limits.MAX_FORMULA_LENGTH, validate_default=True)
    """For the model `formula`: arithmetic on x, such as `top * x / (km + x)`."""
    parameters: dict[str, Parameter] = Field(
        default_factory=dict, max_length=limits.MAX_FORMULA_PARAMETERS
    )
    """Starts, bounds and fixed values, by name."""
    share: list[str] = Field(default_factory=list, max_length=limits.MAX_FORMULA_PARAMETERS)
    """Parameters that all the series have in common. They are then fitted together."""
    weights: Literal["1", "1/y", "1/y^2"] = "1"
    """Of the squared residuals, for noise that grows with the reading."""
    loss: Literal["linear", "robust"] = "linear"
    """`robust` finds outliers, names them and fits without them."""
    threshold: Number | None = None
    """Adds the metric `x_at_threshold`: where the fitted curve first crosses this level."""
    components: int | None = Field(None, strict=True, ge=1, le=limits.MAX_COMPONENTS)
    """For `scurve`: how many S-curves to add up. By default BIC decides."""
    centers: Literal["free", "steepest"] = "free"
    """For `scurve`: fit the centres, or put them on the steepest segments as the paper does."""
    anchored: StrictBool = False
    """With `steepest` and one component: the paper's two-parameter curve, through its centre."""
    penalty: Annotated[Number, Field(ge=0, le=1000)] | None = None
    """For `scurve`: how hard cancelling weights are shrunk. 0 is plain least squares."""
