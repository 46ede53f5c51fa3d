"""What a plate map says of one well."""

from typing import Annotated

from pydantic import Field, StrictBool

from ogive import limits
from ogive.schemas.fields import Input, Number

Label = Annotated[
    str, Field(min_length=1, max_length=limits.MAX_ID_LENGTH, coerce_numbers_to_str=True)
]


class Well(Input):
    """What was put in a well."""

    sample: Label | None = None
    blank: StrictBool = False
    """The mean of the blanks is subtracted from the other series."""
    group: Label | None = None
    """Replicates share this. By default, they are the series with one sample and concentration."""
    concentration: Annotated[Number, Field(ge=0)] | None = None
    excluded: StrictBool = False
    """It is analysed, but counts toward no blank, group or EC50."""
