"""What a file says beside each series, in rows over it or labels before it, as its plate map."""

import re
from collections import Counter, defaultdict

from ogive.experiment.positions import are_of_a_plate
from ogive.readers.columns import Column, first_with
from ogive.readers.description import describe, role_of
from ogive.readers.names import Heading, heading_of
from ogive.readers.numbers import is_number
from ogive.readers.parts import Part
from ogive.readers.times import is_word
from ogive.schemas import limits

# One of these shows that the facts are a map, and not units or the instrument's settings.
MAP_HEADINGS = frozenset(
    {
        Heading.SAMPLE,
        Heading.ID,
        Heading.REPLICATE,
        Heading.CONCENTRATION,
        Heading.GROUP,
        Heading.KIND,
        Heading.TARGET,
    }
)
_PLACES = frozenset({Heading.WELL, Heading.ROW, Heading.COLUMN, Heading.PLATE, Heading.CHANNEL})
REPLICATE = re.compile(r"\d\d?[a-z]?")
_UNLABELLED = re.compile(r"label(?: \d+)?")
_PLACEHOLDER = re.compile(r"(?:sample|unknown|un|spl)[ _]?x?\d+(?: \d+/\d+)?", re.IGNORECASE)


def unlabelled(position: int) -> str:
    """The key of a row or column of facts that has no label."""
    return f"label {position + 1}" if position else "label"


def label_by_custom(readings: list[Column]) -> None:
    """Unlabelled numbers after the names are the replicate and then the concentration."""
    keys = sorted({key for column in readings for key in column.facts})
    if not keys or not all(map(_UNLABELLED.fullmatch, keys)):
        return
    texts = [[column.facts[key] for column in readings if key in column.facts] for key in keys]
    is_plate = are_of_a_plate([column.name for column in readings])
    labels = ["sample", "replicate", "concentration"]
    if not all(map(is_word, texts[0])):
        if is_plate:
            return
        texts.insert(0, [column.name for column in readings])
        keys.insert(0, "")
    elif len(keys) == 1 and not (is_plate and len(set(texts[0])) > 1):
        return  # units, or the kinds of column under each name
    if len(keys) > len(labels) or not all(is_number(text) for each in texts[2:] for text in each):
        return
    if all(REPLICATE.fullmatch(text) for each in texts[1:2] for text in each):
        for column in readings:
            known = column.facts | {"": column.name}
            column.facts = {
                new: known[old] for old, new in zip(keys, labels, strict=False) if old in known
            }


def by_channel(readings: list[Column]) -> dict[tuple[str, int], list[Column]]:
    """A well that comes again on its plate is in another channel, which its facts may name."""
    keys = list(dict.fromkeys(key for column in readings for key in column.facts))
    naming = [key for key in keys if heading_of(key) is Heading.CHANNEL]
    apart = [key for key in keys if heading_of(key) in (Heading.PLATE, Heading.TARGET)]

    def identity(column: Column, keys: list[str]) -> tuple[str | None, ...]:
        return column.name, *map(column.facts.get, [*apart, *keys])

    def count(keys: list[str]) -> int:
        return len({identity(column, keys) for column in readings})

    repeats = 2 * count(naming) <= len(readings) and are_of_a_plate([c.name for c in readings])
    if repeats:
        naming += [key for key in keys if count([*naming, key]) > count(naming)][:1]
    elif not naming:
        return {("", 0): readings}
    channels = defaultdict(list)
    seen: Counter[object] = Counter()
    for column in readings:
        seen[own := identity(column, naming)] += repeats
        title = "/".join(filter(None, map(column.facts.get, naming)))
        channels[title, seen[own]].append(column)
    return channels


def names_of(readings: list[Column]) -> list[str]:
    """Where a name comes again, each is followed by the facts that tell them apart."""
    names = [column.name or "y" for column in readings]
    if len(set(names)) == len(names):
        return names
    keys = dict.fromkeys(key for column in readings for key in column.facts)
    telling = [
        key
        for key in keys
        if heading_of(key) in MAP_HEADINGS
        and len({(column.name, column.facts.get(key)) for column in readings}) > len(set(names))
    ]
    return [
        "/".join([name, *filter(None, map(column.facts.get, telling))])
        for name, column in zip(names, readings, strict=True)
    ]


def describe_part(part: Part) -> None:
    """From the metadata of its series."""
    traces = part.traces
    keys = list(dict.fromkeys(key for trace in traces for key in trace.metadata))
    keys = [key for key in keys if not _UNLABELLED.fullmatch(key)]
    if MAP_HEADINGS.isdisjoint(map(heading_of, keys)):
        return

    def column(key: str) -> Column:
        cells = [trace.metadata.get(key, "")[: limits.MAX_ID_LENGTH] for trace in traces]
        return Column(key, cells, lambda at: f"the {key} of {traces[at].name}")

    columns = [
        each
        for each in map(column, keys)
        if each.heading not in _PLACES
        and (each.heading in (*MAP_HEADINGS, Heading.EXCLUDED) or len(set(each.cells)) > 1)
    ]
    worded = [each for each in columns if not all(map(is_number, each.cells))]
    samples = first_with(columns, Heading.SAMPLE) or first_with(worded, Heading.ID)
    names = samples.texts() if samples else []
    if samples:
        samples.heading = Heading.SAMPLE
        uses = Counter(names)
        samples.refill(["" if uses[n] == 1 and _PLACEHOLDER.fullmatch(n) else n for n in names])
    elif first_with(columns, Heading.REPLICATE, Heading.CONCENTRATION):
        own = [trace.name.partition("/")[0] for trace in traces]
        if not are_of_a_plate(own):
            columns.insert(0, Column("sample", own, columns[0].place))
    found = describe(part.table, columns, None, is_map=False, has_sample=False)
    if samples and samples.name.casefold() == "content":  # as in "Standard S1"
        roles = zip(found.fields["role"], names, strict=True)
        found.fields["role"] = [role or role_of(name.rpartition(" ")[0]) for role, name in roles]
    for row, trace in enumerate(traces):
        trace.describe(found, row)
    part.description, part.names_give_way = found, True
