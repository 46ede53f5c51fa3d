"""What the command needs of a job, wherever it runs."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ogive.readers import Upload
from ogive.reports import Document, Format, View
from ogive.schemas.files import FileOptions

FAILED, REFUSED, SOME_ERRORS = 1, 2, 3
_FLAGGED = {*FileOptions.model_fields, "layout", "references", "options", "view"}

# Is told how many series are done, and of how many.
Progress = Callable[[int, int], None]


class CommandError(Exception):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.status, self.field = status, field


def refusal(field: str, message: str, choices: list[str]) -> CommandError:
    """In the command line's words, where the field has a flag."""
    flag = f"--{field.replace('_', '-')}" if field in _FLAGGED else field
    listed = "".join(f"\n  {flag} {choice!r}" for choice in choices)
    return CommandError(REFUSED, f"{flag}: {message}.{listed}", field)


class Work(NamedTuple):
    operation: str
    upload: Upload | None
    fields: dict[str, Any]  # the whole request if there is no upload, and otherwise the rest of it


class Job(Protocol):
    @property
    def job(self) -> Document: ...

    @property
    def documents(self) -> list[Document]: ...

    def picture(self, format: Format, series: str | None, view: View | None) -> bytes: ...
