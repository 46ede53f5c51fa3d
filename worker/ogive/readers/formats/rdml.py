"""RDML 1.0 to 1.4, the open format of real-time PCR: XML, usually in a zip archive."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from ogive.experiment.positions import MAX_COLUMNS, ROW_NAMES
from ogive.readers.curves import Listed, table_of_curves
from ogive.readers.documents import Document
from ogive.readers.messages import FileError, too_large
from ogive.readers.numbers import rough_number
from ogive.readers.sheets import Cell
from ogive.readers.tables import Table, distinct
from ogive.schemas import limits

ROLES = {"std": "standard", "pos": "positive"} | dict.fromkeys(
    ["ntc", "nac", "ntp", "nrt"], "negative"
)
UNITS = {"cop": "copies", "ng": "ng", "nMol": "nmol", "fold": "fold"}
# The element of a point, that of its x, and the names of x and of the channel.
KINDS = (("adp", "cyc", "Cycle", "amplification"), ("mdp", "tmp", "Temperature", "melt"))
SEARCHED = 4096  # bytes, for the root element

_ROOT = re.compile(rb"<(?:\w+:)?rdml[\s>]")


def read(document: Document) -> list[Table]:
    if (xml := _xml_in(document)) is None:
        return []
    root = _parse(xml)
    contents = _Contents(root)
    plates = list(_plates(root, contents))
    tables = []
    for name, (_, runs) in zip(distinct(name for name, _ in plates), plates, strict=True):
        for point, x, x_name, title in KINDS:
            if listed := [curve for run in runs for curve in _curves(run, point, x, contents)]:
                tables.append(table := table_of_curves(x_name, title, listed))
                table.plate, table.y_unit = name, "RFU"
    if not tables:
        raise FileError("file", "the RDML file holds no curves; export it with its fluorescence")
    if len({table.titles[0] for table in tables}) > 1:
        for table in tables:
            table.is_secondary = table.titles == ["melt"]
    return tables


def _xml_in(document: Document) -> bytes | None:
    if document.archive is None:
        return document.data if _is_rdml(document.data) else None
    parts = [part for part in document.archive.infolist() if "/" not in part.filename]
    if any(part.filename in ("[Content_Types].xml", "mimetype") for part in parts):
        return None  # a workbook
    return next(filter(_is_rdml, map(document.unpacked, parts)), None)


def _is_rdml(data: bytes) -> bool:
    head = data[:SEARCHED].replace(b"\0", b"")  # it may be UTF-16
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<") and bool(_ROOT.search(head))


def _parse(xml: bytes) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    if xml.count(b"<") + xml.count(b"=") > limits.MAX_FILE_CELLS:
        raise too_large("the RDML file", limits.MAX_FILE_CELLS, "tags and attributes")
    try:
        root: Element = ElementTree.fromstring(xml, forbid_dtd=True)
    except DefusedXmlException:
        raise FileError("file", "the XML has a DOCTYPE, which RDML does not; remove it") from None
    except (ParseError, LookupError, ValueError) as error:
        raise FileError("file", f"the RDML file is damaged ({error}); export it again") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _text(element: Element | None, path: str) -> str:
    return "" if element is None else element.findtext(path, "").strip()


def _id(element: Element, child: str) -> str:
    """Of what a child refers to. Version 1.0 has the dye's as text."""
    found = element.find(child)
    return "" if found is None else found.get("id") or (found.text or "").strip()


class _Contents:
    """The samples and targets that reactions refer to."""

    def __init__(self, root: Element) -> None:
        self.dyes = {each.get("id"): _id(each, "dyeId") for each in root.findall("target")}
        # From version 1.3, a sample's type and quantity may differ by target.
        self.stated = {
            (sample.get("id"), child.tag, child.get("targetId")): child
            for sample in root.findall("sample")
            for child in sample
        }

    def facts(self, sample: str, data: Element) -> dict[str, str]:
        target = _id(data, "tar")
        kind, quantity = (
            self.stated.get((sample, tag, target), self.stated.get((sample, tag, None)))
            for tag in ("type", "quantity")
        )
        role = ROLES.get(_text(kind, "."), "sample")
        facts = {"sample": sample, "target": target, "dye": self.dyes.get(target, ""), "role": role}
        if role == "standard":
            quantity = data.find("quantity") if quantity is None else quantity
            unit = UNITS.get(_text(quantity, "unit"), "")
            if (amount := rough_number(_text(quantity, "value"))) is not None:
                facts["concentration"] = f"{amount!r} {unit}".strip()
        if data.find("excl") is not None and _text(data, "excl").casefold() != "false":
            facts["omit"] = "yes"
        return facts


def _plates(root: Element, contents: _Contents) -> Iterator[tuple[str, list[Element]]]:
    """Each run is a plate, but Bio-Rad writes one for each dye of the same plate."""
    for experiment in root.findall("experiment"):
        runs = experiment.findall("run")
        dyes = [
            {contents.dyes.get(_id(d, "tar")) for d in run.iterfind("react/data")} for run in runs
        ]
        each_once = sum(map(len, dyes)) == len(runs) == len(set().union(*dyes) - {None, ""})
        if each_once and runs[1:]:
            yield experiment.get("id", ""), runs
        else:
            yield from ((run.get("id", ""), [run]) for run in runs)


def _curves(run: Element, point: str, x: str, contents: _Contents) -> Iterator[Listed]:
    layout = run.find("pcrFormat")
    for react in run.findall("react"):
        well, sample = _well(react.get("id", ""), layout), _id(react, "sample")
        for data in react.findall("data"):
            points = [(_value(each, x), _value(each, "fluor")) for each in data.findall(point)]
            if all(isinstance(at, float) for at, _ in points):
                points.sort(key=lambda pair: float(str(pair[0])))
            if points:
                yield (
                    well,
                    [x for x, _ in points],
                    [y for _, y in points],
                    contents.facts(sample, data),
                )


def _value(point: Element, tag: str) -> Cell:
    text = _text(point, tag)
    try:
        return float(text)
    except ValueError:
        return text


def _well(name: str, layout: Element | None) -> str:
    """From version 1.1, wells are numbered along the rows. A rotor's have no rows."""
    columns = _text(layout, "columns")
    if not all(re.fullmatch(r"[1-9]\d{0,3}", text) for text in (name, columns)):
        return name
    row, column = divmod(int(name) - 1, int(columns))
    is_plate = _text(layout, "rowLabel") == "ABC" and 1 < int(columns) <= MAX_COLUMNS
    return f"{ROW_NAMES[row]}{column + 1}" if is_plate and row < len(ROW_NAMES) else name
