"""Times for readings that a file only numbers."""

from ogive.readers import times
from ogive.readers.axis import Quantity, no_unit_of_time, seconds_in
from ogive.readers.messages import FileError, quoted
from ogive.readers.numbers import rough_number
from ogive.readers.traces import Signal
from ogive.schemas.files import FileOptions
from ogive.schemas.results import Notice

LONGEST = 1e9  # in hours or in the user's unit; beyond this, times could overflow


def apply_interval(signal: Signal, options: FileOptions) -> None:
    """The first read is at time 0."""
    kind = signal.quantity.kind
    traces = [(trace, trace.x) for trace in signal.traces if trace.x is not None]
    if options.interval is None:
        if kind == "read" and any(x.size > 1 for _, x in traces):
            message = (
                "The file has no times, so x is the number of the read; set interval to get hours."
            )
            signal.notices.append(Notice(code="reads_as_x", message=message))
        return
    step, unit = _step(options.interval, options.x_unit)
    if kind not in ("read", "cycle"):
        message = "interval was not used, since x does not count reads."
        signal.notices.append(Notice(code="interval_ignored", message=message))
        return
    first = min(1.0, *(x.min() for _, x in traces))
    for trace, x in traces:
        trace.x = (x - first) * step
    signal.x_unit, signal.quantity = unit, Quantity("time", unit)
    if unit is None:
        message = "interval states no unit, so x has none; write it as 10 min to get hours."
        signal.notices.append(Notice(code="unknown_x_unit", message=message))


def _step(interval: str, x_unit: str | None) -> tuple[float, str | None]:
    size, seconds = rough_number(interval), seconds_in(x_unit)
    if size is None and times.clock_fields(interval) != 2:  # 0:20 may be minutes or seconds
        size, seconds = times.seconds_of(interval), 1.0
    elif x_unit is not None and seconds is None:
        raise no_unit_of_time(x_unit)
    step = (size or 0) * (seconds or times.HOUR) / times.HOUR
    if not 0 < step < LONGEST:
        message = f"{quoted(interval)} is not a time between reads; write it as 10 min or 0:10:00"
        raise FileError("interval", message)
    return step, "h" if seconds else None
