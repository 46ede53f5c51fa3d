"""Which columns of a map only tell replicates apart, or hold remarks. These are no factors."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ogive.experiment.positions import well_position
from ogive.experiment.vocabulary import NOT_GIVEN, names_a_blank
from ogive.readers.columns import Column
from ogive.readers.names import Heading, words_of

_REMARK = re.compile(r"notes?|comments?|remarks?|observations?|memo|bemerkung(?:en)?|kommentare?")
_REPLICATE = re.compile(
    r"(?:bio(?:logical)?|tech(?:nical)?)?"
    r"(?:reps?|repl|repli[ck]at?e?s?|repeats?|repetition|(?:du|tri)plicates?|wiederholung)\d*"
)
_COUNTER = re.compile(r"\d+(?:st|nd|rd|th)?|(?<![a-z])(?:[a-z]|[ivx]+)(?![a-z])|[\W_]")
_FILLER = re.compile(r"\b(?:bio|tech|rep)[a-z]*")
_IDENTIFIER = re.compile(r"(?:.+ )?(?:id|no|nr|number|index|name|label|barcode|tube|vial)|sample|")
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,18})")


def holds_remarks(column: Column) -> bool:
    return any(map(_REMARK.fullmatch, words_of(column.name))) or not any(column.texts())


def holds_places(column: Column) -> bool:
    """The wells again, or their rows or columns."""
    if column.heading is Heading.WELL:
        return all(well_position(text) or text.isdigit() for text in column.texts() if text)
    return column.heading in (Heading.ROW, Heading.COLUMN)


def speaks_of_replicates(column: Column) -> bool:
    """In its heading or in every cell."""
    if column.heading is Heading.GROUP:
        return False
    if words_of(column.name) in (["br"], ["tr"]) or _has_replicate(column.name):
        return True
    return bool(labels := _labels(column)) and all(map(_has_replicate, labels))


def only_counts(column: Column) -> bool:
    """As 1, 2, 3 or a, b, c or "mouse 1", "mouse 2" do."""
    return len({_COUNTER.sub("", _FILLER.sub("", label)) for label in _labels(column)}) <= 1


def is_once_in_each(column: Column, conditions: Sequence[object]) -> bool:
    """Whether no label comes twice among the wells of one condition, and each serves several."""
    pairs = [pair for pair in zip(conditions, column.texts(), strict=True) if pair[1]]
    return len(set(pairs)) == len(pairs) >= 2 * len({label for _, label in pairs})


def is_serial(column: Column, conditions: Sequence[object]) -> bool:
    """Whether it gives each well an id of its own by counting, as S001, S002 or wt_1, wt_2 do.

    Amounts in names, as in "IPTG 10" and "IPTG 20", do not count up by one.
    """
    if not _IDENTIFIER.fullmatch(" ".join(words_of(column.name))):
        return False
    stems, numbers = defaultdict(set), defaultdict(list)
    for condition, text in zip(conditions, column.texts(), strict=True):
        if match := _LAST_NUMBER.fullmatch(text):
            stems[condition].add(match[1])
            numbers[match[1]].append(int(match[2]))
        elif text and not names_a_blank(text):
            return False
    counts_up = (sorted(each) == [*range(min(each), max(each) + 1)] for each in numbers.values())
    spans = sum(max(each) - min(each) for each in numbers.values())
    return 0 < spans < len(conditions) and all(counts_up) and max(map(len, stems.values())) == 1


def _labels(column: Column) -> set[str]:
    texts = {text.casefold() for text in column.texts()} - NOT_GIVEN
    return {text for text in texts if not names_a_blank(text)}


def _has_replicate(text: str) -> bool:
    return any(map(_REPLICATE.fullmatch, words_of(text)))
