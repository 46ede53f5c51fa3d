"""The words in which people write of blanks, media, vehicles and genes."""

import re

from ogive.schemas.wells import Level

NOT_GIVEN = frozenset({"", "-", "na", "n/a", "n.a.", "#n/a", "nan", "none", "null"})
_VEHICLES = frozenset({"untreated", "vehicle", "dmso", "mock"})
_NOTHING_ADDED = NOT_GIVEN | _VEHICLES | {"no"}

# A level that is one of these names a medium, whatever its column is called.
MEDIA = frozenset(
    {"lb", "m9", "m63", "mops", "tb", "tsb", "bhi", "mh", "mhb", "camhb", "nb", "mrs", "2xyt"}
    | {"soc", "r2a", "ypd", "ypg", "ynb", "dmem", "rpmi", "7h9", "bg11"}
)
_MEDIUM = frozenset({"medium", "media", "broth", "buffer", "milieu", "medio"})
_BLANK = re.compile(r"(?:blank|blk|blanc|blanco|leerwert)s?\d*")
_WITHOUT_CELLS = re.compile(
    r"(?:no|without) (?:cells?|bacteria|inoculum)|cell free|(?:un|non ?)inoculated|steril(?:e|ity)"
)
_NOT_A_BLANK = frozenset({"no", "non", "not", "minus", "corrected", "subtracted"})
_FILLERS = _MEDIUM | {"only", "alone", "control", "ctrl", "well", "wells"}
_COUNTER = re.compile(r"\d+|[a-z]|b\d+")
_TARGET = re.compile(r"(?:target|gene|detector|primers?)(?: ?(?:name|id))?")
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=\w)(?=Blank)")


def words(text: Level | None) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", str(text or "")).casefold())


def names_a_blank(text: str) -> bool:
    """Such as BLK2, LB blank, blank (M9), medium only or no cells."""
    found = words(text)
    if any(map(_BLANK.fullmatch, found)):
        return _NOT_A_BLANK.isdisjoint(found)
    if found[1:] in (["only"], ["alone"]):
        return found[0] in MEDIA | _MEDIUM
    return found == ["media"] or (
        _WITHOUT_CELLS.search(" ".join(found)) is not None and qualifiers(text) <= MEDIA
    )


def qualifiers(name: str | None) -> frozenset[str]:
    """What a blank's name says of the wells that it is for, as LB does in "LB blank 2"."""
    found = _WITHOUT_CELLS.sub("", " ".join(words(name))).split()
    return frozenset(
        word
        for word in found
        if not (word in _FILLERS or _BLANK.fullmatch(word) or _COUNTER.fullmatch(word))
    )


def is_medium(factor: str) -> bool:
    """By its name."""
    return not _MEDIUM.isdisjoint(words(factor)[-1:])


def is_target(factor: str) -> bool:
    """Whether its name says that it holds the gene that a PCR amplifies."""
    return _TARGET.fullmatch(" ".join(words(factor))) is not None


def names_a_vehicle(sample: str | None) -> bool:
    found = set(words(sample)) - _FILLERS
    return bool(found) and found <= _VEHICLES


def adds_nothing(level: Level | None) -> bool:
    return not level or str(level).casefold() in _NOTHING_ADDED
