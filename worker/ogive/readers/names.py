"""What a column holds, as far as its name tells."""

import re
from enum import Enum, auto
from functools import lru_cache

from ogive.readers.times import SECONDS_IN

MAX_NAME_LENGTH = 80  # anything longer is a sentence
READ = "Read"
"""The name of an x that only counts the reads."""


class Heading(Enum):
    TIME = auto()
    CYCLE = auto()
    X = auto()
    """A name such as x or t, which is the axis only for want of a plainer one."""
    CONCENTRATION = auto()
    AMBIENT = auto()
    """The temperature or gas in the reader."""
    WELL = auto()
    ROW = auto()
    COLUMN = auto()
    SAMPLE = auto()
    ID = auto()
    REPLICATE = auto()
    GROUP = auto()
    PLATE = auto()
    CHANNEL = auto()
    TARGET = auto()
    """The gene that a PCR amplifies."""
    KIND = auto()
    BLANK = auto()
    EXCLUDED = auto()
    INCLUDED = auto()
    NOTE = auto()
    OTHER = auto()


AXES = (Heading.TIME, Heading.CYCLE, Heading.X, Heading.CONCENTRATION)
"""In order of preference."""
TIME_AXES = (Heading.TIME, Heading.CYCLE)

_NUMBERED = r"(?: ?(?:nr|no|num|number|index|id|name|label))?"
_UNIT = "|".join(SECONDS_IN)
_TIME = r"time ?(?:points?|stamp)?|times|date(?: ?time)?|zeit|temps|tiempo|tempo|tijd|elapsed"
_PATTERNS = {
    Heading.X: r"x|t|min|year|month|week",
    Heading.TIME: (
        r"(?:(?:elapsed|relative|rel|run|exp|kinetic|incubation|average|avg|meas|measurement"
        r"|read) ?)?"
        rf"(?:{_TIME}|t)(?: elapsed)?(?: in)?(?: (?:{_UNIT}|hh|mm|ss))*"
        r"|(?:(?:kinetic|total) )?(?:hours?|hrs?|hpi|dpi|minutes?|mins|seconds?|secs?|days?)"
        r"|kinetic (?:s|min|h)"
    ),
    Heading.CYCLE: (
        r"(?:cycles?|zyklus|read|kinetic (?:read|step|cycle)|repeat|reading(?= n)|index)"
        + _NUMBERED
    ),
    Heading.CONCENTRATION: (
        r"(?:(?!log)[^\W\d]+ )?(?:conc|concs|concentration|konzentration|dose)"
        r"(?: (?:[pnuµμm]?m|[pnuµμm]?g (?:per )?[uµμmk]?[lg]))?"
    ),
    Heading.AMBIENT: r"(?:(?:actual|plate|chamber) )?(?:temp|temperature?)(?: [cfk]| deg c)?|c?o2",
    Heading.WELL: rf"(?:wells?(?: ?positions?)?|(?:sample ?)?pos(?:ition)?){_NUMBERED}",
    Heading.ROW: r"(?:well |plate )?row",
    Heading.COLUMN: r"(?:well |plate )?col(?:umn)?",
    Heading.SAMPLE: rf"(?:samples?|strains?|compound|drug|isolate|genotype|probe){_NUMBERED}",
    Heading.ID: r"id|name|label|contents?|species|series|curve|subject|treatment|condition",
    Heading.REPLICATE: rf"(?:(?:bio|tech|biological|technical) )?rep(?:l|licates?)?{_NUMBERED}",
    Heading.GROUP: rf"(?:replicate )?group{_NUMBERED}",
    Heading.PLATE: rf"(?:plate|plate (?:barcode|day|date)|run|experiment|batch){_NUMBERED}",
    Heading.CHANNEL: (
        rf"(?:channel|wavelength|measure|measurement|fluor|dye|filter(?: ?set)?){_NUMBERED}"
    ),
    Heading.TARGET: rf"(?:target|gene|detector){_NUMBERED}",
    Heading.KIND: r"(?:sample |well )?(?:type|role)",
    Heading.BLANK: r"(?:is )?blanks?",
    Heading.EXCLUDED: r"(?:is )?(?:excluded?|exclusion|omit|omitted|ignored?|skip|masked)",
    Heading.INCLUDED: r"included?|use",
    Heading.NOTE: r"notes?|comments?|remarks?|flags?|status",
}
_HEADINGS = re.compile(
    "|".join(f"(?P<{heading.name}>{words})" for heading, words in _PATTERNS.items())
)
_COPIED_TIME = re.compile(r"(time.*)\.\d+", re.IGNORECASE)  # as R and pandas rename repeats
_BRACKETS = re.compile(r"[(\[].*?[)\]]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
# "T° 600" and "Temp. [°C]". After a trip through the wrong encoding the sign may be anything.
_DEGREES = re.compile(r"t(?:[^\0-\x7f]{1,3}|\?{1,3})(?: |$|c$)|(?:t|temp\w*)\W*[°º]", re.IGNORECASE)
_LOGARITHM = re.compile(r"log\d*|ln|lg")
_SUMMARIES = frozenset(
    {"total", "grand total", "sum", "count", "mean", "average", "avg", "median", "max", "min"}
    | {"sd", "std", "stdev", "sem"}
)


def words_of(name: str) -> list[str]:
    return _WORD.findall(_CAMEL_HUMP.sub(" ", name).lower())


@lru_cache(maxsize=4096)
def _heading_of(name: str) -> Heading:
    if _DEGREES.match(name):
        return Heading.AMBIENT
    if copy := _COPIED_TIME.fullmatch(name):
        name = copy[1]
    match = _HEADINGS.fullmatch(" ".join(words_of(_BRACKETS.sub(" ", name))))
    heading = Heading[match.lastgroup] if match and match.lastgroup else Heading.OTHER
    return (
        Heading.TIME if heading is Heading.X and unit_in(name) and words_of(name)[1:] else heading
    )


def heading_of(name: str) -> Heading:
    # Most names are wells or numbers.
    if len(name) > MAX_NAME_LENGTH or name[1:].isdigit() or name.lstrip("-")[:1].isdigit():
        return Heading.OTHER
    return _heading_of(name)


def unit_in(name: str) -> float | None:
    """The seconds in the unit that a name such as "Time [min]" states."""
    if (words := words_of(name)) == ["x", "m"]:  # metres, or molar
        return None
    units = {SECONDS_IN[word] for word in words if word in SECONDS_IN}
    return units.pop() if len(units) == 1 and ":" not in name.rstrip(":") else None


def names_a_temperature(name: str) -> bool:
    return heading_of(name) is Heading.AMBIENT and "o2" not in name.lower()


def names_a_logarithm(name: str) -> bool:
    """As "Concentration (log nM)" does, whose numbers are no doses."""
    return any(map(_LOGARITHM.fullmatch, words_of(name)))


def is_summary(label: str) -> bool:
    return label.lower().rstrip(":") in _SUMMARIES
