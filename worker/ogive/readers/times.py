"""Durations and dates as they are spelt in cells."""

import datetime as dt
import re

from ogive.readers.numbers import is_marker, is_number
from ogive.readers.sheets import Cell, text_of

HOUR = 3600.0
DAY = 24 * HOUR
SECONDS_IN = {
    name: seconds
    for seconds, names in {
        0.001: "ms msec millisecond milliseconds",
        1.0: "s sec secs second seconds sek",
        60.0: "m min mins minute minutes minuten",
        HOUR: "h hr hrs hour hours hpi std stunden",
        DAY: "d day days dpi",
    }.items()
    for name in names.split()
}
UNIT_CHOICES = ["ms", "s", "min", "h", "d"]

# A spreadsheet shows a duration as a date counted from here, and counts a 29 February 1900.
SPREADSHEET_EPOCH = dt.datetime(1899, 12, 31)
AFTER_FALSE_LEAP_DAY = dt.datetime(1900, 3, 1)
MAC_EPOCH = dt.datetime(1904, 1, 1)

_UNITS = "|".join(sorted(SECONDS_IN, key=len, reverse=True))
_AMOUNT = re.compile(rf"(\d+(?:[.,]\d+)?) ?({_UNITS})(?![a-z]) ?", re.IGNORECASE)
_CLOCK = (
    r"(?:(?P<days>\d+)(?:[.:]| ?d(?:ays?)?,? ?)(?=\d+:\d+:\d))?"
    r"(?P<first>\d+):(?P<second>[0-5]?\d)(?::(?P<third>[0-5]?\d))?(?P<fraction>[.,]\d+)?"
    r"(?: ?(?P<half>[ap])m)?"
)
DURATION = re.compile(rf"(?P<minus>-)?(?:{_CLOCK}|(?:{_AMOUNT.pattern})+)", re.IGNORECASE)
_ISO_DATE = re.compile(r"(\d{4})([-/])(\d\d?)(?:\2(\d\d?))?(?:[T ]+(\d.*?))?(Z|[-+]\d\d:?\d\d)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_MONTH_FIRST = re.compile(rf"({_MONTH})\.? (\d\d?),? (?=\d{{4}})", re.IGNORECASE)
_LOCAL_DATE = re.compile(
    rf"(\d\d?)([-/.]| (?=[a-z]))(\d\d?|{_MONTH})\2(\d{{4}}|\d\d)(?:,? +(\d.*))?",
    re.IGNORECASE,
)


def _day_before_month(text: str) -> str:
    match = _MONTH_FIRST.match(text)
    return f"{match[2]} {match[1]} {text[match.end() :]}" if match else text


def is_time(cell: Cell) -> bool:
    """Whether it is a duration or a date by its own spelling, which a bare number is not."""
    if not isinstance(cell, str):
        return isinstance(cell, dt.time | dt.date | dt.timedelta)
    text = _day_before_month(cell.strip())
    if not text.lstrip("-")[:1].isdigit() or text.replace(".", "", 1).isdecimal():
        return False
    return any(pattern.fullmatch(text) for pattern in (DURATION, _ISO_DATE, _LOCAL_DATE))


def is_date(cell: Cell) -> bool:
    """Unlike a duration that a spreadsheet shows as a date."""
    return bool(date_of(cell) or date_of(cell, day_first=False)) and seconds_of(cell) is None


def is_value(cell: Cell) -> bool:
    return is_number(cell) or is_time(cell)


def is_word(cell: Cell) -> bool:
    text = text_of(cell)
    return bool(text) and not is_value(cell) and not is_marker(text)


def clock_fields(cell: Cell) -> int:
    """2 for 0:20, which may be h:mm or m:ss; 3 for a clock that leaves no doubt; otherwise 0."""
    match = DURATION.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if match is None or match["first"] is None:
        return 0
    return 3 if match["third"] or match["half"] or match["fraction"] else 2


def seconds_of(cell: Cell, short_clock: float = HOUR) -> float | None:
    """A duration. `short_clock` is the seconds in the first field of one such as 0:20."""
    if isinstance(cell, dt.timedelta):
        return cell.total_seconds()
    if isinstance(cell, dt.time):
        return cell.hour * HOUR + cell.minute * 60 + cell.second + cell.microsecond / 1e6
    match = DURATION.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if match is None:
        # Saved as text, the second day is 1/2/1900 or 2/1/1900. It is never the 32nd.
        readings = (_disguised_duration(date_of(cell, day_first)) for day_first in (True, False))
        return min((seconds for seconds in readings if seconds is not None), default=None)
    sign = -1 if match["minus"] else 1
    if match["first"] is None:
        amounts = _AMOUNT.findall(match[0])
        return sign * sum(_decimal(size) * SECONDS_IN[unit.lower()] for size, unit in amounts)
    first, second = float(match["first"]), float(match["second"])
    fraction = _decimal(match["fraction"] or "0")
    if match["half"]:
        first = first % 12 + (12 if match["half"].lower() == "p" else 0)
    elif match["third"] is None:
        return (
            sign * (60 * first + second + fraction) * (1 if match["fraction"] else short_clock / 60)
        )
    seconds = float(match["third"] or 0) + fraction
    return sign * (float(match["days"] or 0) * DAY + first * HOUR + second * 60 + seconds)


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))


def _disguised_duration(date: dt.datetime | None) -> float | None:
    if date is None or date.year not in (SPREADSHEET_EPOCH.year, 1900, MAC_EPOCH.year):
        return None
    if date >= MAC_EPOCH:
        return (date - MAC_EPOCH).total_seconds()
    if date < SPREADSHEET_EPOCH:  # other programs count from the day before
        return seconds_of(date.time())
    return (date - SPREADSHEET_EPOCH).total_seconds() + DAY * (date >= AFTER_FALSE_LEAP_DAY)


def date_of(cell: Cell, day_first: bool = True) -> dt.datetime | None:
    if isinstance(cell, dt.datetime):
        return cell
    if isinstance(cell, dt.date):
        return dt.datetime.combine(cell, dt.time())
    if not isinstance(cell, str):
        return None
    zone = None
    if match := _ISO_DATE.fullmatch(cell.strip()):
        year, _, month, day, clock, zone = match.groups()
    elif match := _LOCAL_DATE.fullmatch(_day_before_month(cell.strip())):
        day, mark, month, year, clock = match.groups()
        if month.isalpha():
            month = str(_MONTHS.index(month[:3].casefold()) + 1)
        elif not day_first and mark != ".":
            day, month = month, day
    else:
        return None
    seconds = 0 if clock is None else seconds_of(clock) if clock_fields(clock) else None
    try:
        date = dt.datetime.strptime(
            f"{year} {month} {day or 1}", f"%{'Y' if year[2:] else 'y'} %m %d"
        )
        offset = dt.datetime.strptime(zone or "Z", "%z").utcoffset() or dt.timedelta()
        return None if seconds is None else date + dt.timedelta(seconds=seconds) - offset
    except (ValueError, OverflowError):
        return None


def zone_of(cell: Cell) -> dt.tzinfo | None:
    """That in which a valid date was written, if it says. `date_of` gives such a date in UTC."""
    match = _ISO_DATE.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return dt.datetime.strptime(match[6], "%z").tzinfo if match and match[6] else None
