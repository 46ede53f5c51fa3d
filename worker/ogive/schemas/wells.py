"""What a plate map says of one well."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from ogive import limits
from ogive.schemas.fields import Input, Number

Label = Annotated[
    str, Field(min_length=1, max_length=limits.MAX_ID_LENGTH, coerce_numbers_to_str=True)
]
# Metrics of the readings themselves: their trapezoid area, their highest and their last.
OBSERVED_METRICS = ("observed_auc", "observed_maximum", "observed_final")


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

    def facts(self) -> dict[str, Any] | None:
        """These fields, unless none of them says anything."""
        if (
            self.sample
            or self.blank
            or self.group
            or self.excluded
            or self.concentration is not None
        ):
            return {name: getattr(self, name) for name in Well.model_fields}
        return None

    @property
    def group_key(self) -> tuple[Any, ...]:
        """The same for replicates, and empty for a well that is in no group."""
        if self.group is not None:
            # Different doses are never replicates, even where a group is a whole dilution series.
            return self.group, None, self.concentration, self.blank
        if self.sample is None and self.concentration is None and not self.blank:
            return ()
        return None, self.sample, self.concentration, self.blank

    @property
    def group_name(self) -> str:
        name = self.sample or ("blank" if self.blank else None)
        dose = None if self.concentration is None else f"{self.concentration:.10g}"
        return " at ".join(filter(None, (self.group or name, dose)))


class AnalysedWell(Well):
    """What was put in a well, and what was taken off its readings."""

    subtracted: float | None = None
    """The mean level of the blank that was subtracted."""
