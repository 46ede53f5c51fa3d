"""Field types that every request shares."""

import json
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ogive.schemas import limits


class Input(BaseModel):
    """Something a user sends. A misspelt field is refused rather than ignored."""

    # A program uses few of these, and building them all would take a third of its import time.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)


def check_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Refuse what could not be echoed back unchanged."""
    if not metadata:
        return metadata
    level: list[Any] = [metadata]
    for _ in range(limits.MAX_METADATA_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            break
    else:
        raise ValueError(f"must be nested at most {limits.MAX_METADATA_DEPTH} levels deep")
    try:
        size = len(json.dumps(metadata, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError):
        raise ValueError("must hold only finite numbers and valid Unicode text") from None
    if size > limits.MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {limits.MAX_METADATA_BYTES:,} bytes of JSON")
    return metadata


# A plain float would accept NaN, "1.5" and true.
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Readings = Annotated[list[Number | None], Field(max_length=limits.MAX_POINTS, fail_fast=True)]
Deviations = Annotated[
    list[Annotated[Number, Field(gt=0)] | None],
    Field(max_length=limits.MAX_POINTS, fail_fast=True),
]
Metadata = Annotated[dict[str, Any], AfterValidator(check_metadata)]
