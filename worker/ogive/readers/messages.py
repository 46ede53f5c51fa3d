"""How the readers refuse a file, and how they quote from it."""

from collections.abc import Iterable

from ogive.schemas.errors import InputError
from ogive.schemas.results import name_some

MAX_QUOTED = 60  # characters


class FileError(InputError):
    """A file cannot be read as it is."""


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= MAX_QUOTED else f'"{text[:MAX_QUOTED]}…"'


def named(names: Iterable[str]) -> str:
    return name_some([quoted(name) for name in names])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def too_large(what: str, limit: int, unit: str) -> FileError:
    return FileError("file", f"{what} has more than {limit:,} {unit}; split it or trim it")
