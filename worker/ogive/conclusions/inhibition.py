"""The minimum inhibitory concentration of a dilution series."""

from ogive.conclusions.measures import Measures
from ogive.numerics.arrays import Floats
from ogive.schemas.results import Estimate, Notice, name_some


def mic(measures: Measures, rates: Floats, wells: list[int]) -> tuple[Estimate, list[Notice]]:
    """The lowest concentration from which no replicate grows. `low` is the step below."""
    doses = {i: measures.contents[i].concentration or 0.0 for i in wells if rates[i] >= 0}
    growing = [dose for well, dose in doses.items() if rates[well] > 0]
    unknown = Estimate(None, None, None, None)
    if not any(doses.values()):
        return unknown, []
    if not growing and 0 in doses.values():
        message = "Nothing grew, even without the drug, so there is no MIC. Check the inoculum."
        return unknown, [Notice(code="no_growth_control", message=message)]
    highest = max(growing, default=0.0)
    clear = min((dose for dose in doses.values() if dose > highest), default=None)
    skipped = [measures.ids[i] for i, dose in doses.items() if not rates[i] and dose < highest]
    message = (
        f"{name_some(skipped)} did not grow, though a well with more of the drug did. The MIC "
        "counts from the latter; check it for contamination."
    )
    warnings = [Notice(code="skipped_wells", message=message)] * bool(skipped)
    return Estimate(clear if highest else None, None, highest or None, clear), warnings
