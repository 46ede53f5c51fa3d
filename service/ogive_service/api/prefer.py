"""The Prefer header (RFC 7240), with which a client says how long it will wait."""

import re
from typing import Any

from fastapi import Request

LONGEST_WAIT_SECONDS = 300

PARAMETER: dict[str, Any] = {
    "name": "Prefer",
    "in": "header",
    "description": "`wait=N` waits up to N seconds for the job to end "
    f"({LONGEST_WAIT_SECONDS} at most); `respond-async` does not wait.",
    "schema": {"type": "string"},
}


def seconds_to_wait(request: Request, default: float) -> float:
    preferences: dict[str, str] = {}
    for preference in ",".join(request.headers.getlist("prefer")).split(","):
        name, _, value = preference.partition(";")[0].partition("=")
        preferences.setdefault(name.strip().lower(), value.strip().strip('"'))
    # A preference that is not understood is to be ignored.
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", preferences.get("wait", "")):
        return 0 if "respond-async" in preferences else default
    return min(float(preferences["wait"]), LONGEST_WAIT_SECONDS)
