"""What is wrong with a request, in words for whoever sent it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ogive.schemas.results import Output

_LONGEST_NAME = 40

# pydantic's wording, where it speaks of Python or gives no remedy.
_MESSAGES = {
    "extra_forbidden": "Unknown field; remove it or check its spelling against /docs",
    "missing": "This field is required",
    "finite_number": "Must be a finite number; a missing reading is null",
    "float_type": "Must be a JSON number, without quotes and within ±1.8e308",
    "model_type": "Must be a JSON object",
    "dict_type": "Must be a JSON object",
    "list_type": "Must be a JSON array",
}


class Fault(Output):
    """One thing wrong with a request."""

    field: str
    """A path into the body, such as `series[3].y[17]`, or the name of a header or parameter."""
    message: str
    choices: list[str] = Field([], exclude_if=lambda choices: not choices)
    """Where a file is ambiguous: the values of this field that would settle it."""


def fault_of(error: Mapping[str, Any]) -> Fault:
    path = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part[:_LONGEST_NAME]}"
        for part in error["loc"]
    )
    message = _MESSAGES.get(error["type"], error["msg"].removeprefix("Value error, "))
    if not path and error["type"] == "value_error":
        # A check across fields has no location, but begins its message with the field's path.
        path, _, message = message.partition(" ")
    return Fault(field=path.removeprefix(".") or "body", message=message[0].upper() + message[1:])
