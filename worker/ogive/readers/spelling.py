"""Names that differ only in case, spacing or a full stop are one, spelt as it first was."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache

from ogive.readers.numbers import rough_number
from ogive.readers.traces import Trace
from ogive.schemas.results import Notice, name_some
from ogive.schemas.wells import Level

_BEFORE_UNIT = re.compile(r"(?<=\d) (?=\D)| (?=\W)|(?<=\W) ")
# AA, Aa and aa are three genotypes.
_ALLELES = re.compile(r"(?:([a-z])/?\1 ?)+", re.IGNORECASE)


@lru_cache(maxsize=4096)
def spelling_key(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").split()).rstrip(".")
    if _ALLELES.fullmatch(text):
        return text
    return _BEFORE_UNIT.sub("", text.casefold().replace("μ", "u"))


def unify_spellings(traces: list[Trace]) -> list[Notice]:
    firsts: dict[object, dict[object, Level]] = defaultdict(dict)
    merged: dict[str, None] = {}

    def usual(kind: object, level: Level) -> Level:
        key: object = level
        if isinstance(level, str):
            # Among words, a factor's numbers are text too.
            number = rough_number(level) if isinstance(kind, tuple) and level[0] != "0" else None
            key = spelling_key(level) if number is None else number
        first = firsts[kind].setdefault(key, level)
        if first != level and isinstance(key, str) and kind != "factor":
            merged[f'"{level}" as "{first}"'] = None
        return first

    for trace in traces:
        well = trace.contents
        if well.sample or well.group or well.factors:
            labels = {"sample": well.sample, "group": well.group}
            factors = ((str(usual("factor", name)), level) for name, level in well.factors.items())
            trace.update(
                **{kind: usual(kind, label) for kind, label in labels.items() if label},
                factors={name: usual((name,), level) for name, level in factors},
            )
    message = (
        f"Names that differ only in case or spacing were taken for one: {name_some(list(merged))}. "
        "If they are different, give them different letters."
    )
    return [Notice(code="merged_spellings", message=message)] if merged else []
