"""What a plate map says of one well."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt

from ogive.schemas import limits
from ogive.schemas.fields import Input, Number

Text = Annotated[str, Field(min_length=1, max_length=limits.MAX_ID_LENGTH)]
Label = Annotated[Text, Field(coerce_numbers_to_str=True)]
Level = Text | StrictBool | StrictInt | Number
Role = Literal["sample", "blank", "negative", "positive", "standard"]

# Metrics of the readings themselves: their trapezoid area, their highest and their last.
OBSERVED_METRICS = ("observed_auc", "observed_maximum", "observed_final")


class Well(Input):
    """What was put in a well. Replicates agree in all of this but the plate."""

    sample: Label | None = None
    blank: StrictBool = False
    """Short for the role `blank`."""
    group: Label | None = None
    """A name that replicates share."""
    concentration: Annotated[Number, Field(ge=0)] | None = None
    excluded: StrictBool = False
    """It is analysed, but counts toward no blank, group or EC50."""
    plate: Label | None = None
    role: Role = "sample"
    """A blank is subtracted from the other wells of its own plate and medium."""
    factors: dict[Text, Level] = Field(default_factory=dict, max_length=limits.MAX_FACTORS)
    """Any other conditions, such as the medium, each with its level."""
    dilution: Annotated[Number, Field(gt=0)] | None = None
    """How many times the sample was diluted."""

    @property
    def is_counted(self) -> bool:
        """Whether it has a say in what is fitted to other wells."""
        return not (self.blank or self.excluded)


class AnalysedWell(Well):
    """What was put in a well, and what was taken off its readings."""

    subtracted: float | None = None
    """The mean level of the blank that was subtracted."""
