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
from ogive.readers.tables import Table, check_parts, distinct
from ogive.schemas import limits

ROLES = {"std": "standard", "pos": "positive"} | dict.fromkeys(
    ["ntc", "nac", "ntp", "nrt"], "negative"
)
UNITS = {"cop": "copies", "ng": "ng", "nMol": "nmol", "fold": "fold"}
# The element of a point, that of its x, and the names of x and of the channel.
KINDS = (("adp", "cyc", "Cycle", "amplification"), ("mdp", "tmp", "Temperature", "melt"))
SEARCHED = 4096  # bytes, for the root element

_NUMBER = re.compile(r"[1-9][0-9]{0,3}")
_ROOT = re.compile(rb"<(?:\w+:)?rdml[\s>]")


def read(document: Document) -> list[Table]:
    if (xml := _xml_in(document)) is None:
        return []
    root = _parse(xml)
    contents = _Contents(root)
    plates = list(_plates(root, contents))
    check_parts(len(plates))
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
        self.roles: dict[tuple[str | None, ...], str] = {}
        self.amounts: dict[tuple[str | None, ...], str] = {}
        for sample in root.findall("sample"):
            for kind in sample.findall("type"):
                self.roles[sample.get("id"), kind.get("targetId")] = ROLES.get(_text(kind, "."), "")
            for quantity in sample.findall("quantity"):
                self.amounts[sample.get("id"), quantity.get("targetId")] = _amount(quantity)

    def facts(self, sample: str, data: Element) -> dict[str, str]:
        target = _id(data, "tar")
        role, amount = (
            stated.get((sample, target), stated.get((sample, None), ""))
            for stated in (self.roles, self.amounts)
        )
        facts = {"sample": sample, "target": target, "dye": self.dyes.get(target, ""), "role": role}
        if role == "standard":
            facts["concentration"] = amount or _amount(data.find("quantity"))
        if data.find("excl") is not None and _text(data, "excl").casefold() != "false":
            facts["omit"] = "yes"
        return facts


def _amount(quantity: Element | None) -> str:
    size = rough_number(_text(quantity, "value"))
    return "" if size is None else f"{size!r} {UNITS.get(_text(quantity, 'unit'), '')}".strip()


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
    columns = _columns(run.find("pcrFormat"))
    for react in run.findall("react"):
        well, sample = _well(react.get("id", ""), columns), _id(react, "sample")
        for data in react.findall("data"):
            points = [(_value(each, x), _value(each, "fluor")) for each in data.findall(point)]
            if all(isinstance(at, float) for at, _ in points):
                points.sort(key=lambda pair: pair[0])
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


def _columns(layout: Element | None) -> int:
    """0 for a rotor, and for version 1.0, which names its wells."""
    text = _text(layout, "columns")
    is_plate = _text(layout, "rowLabel") == "ABC" and _NUMBER.fullmatch(text)
    return int(text) if is_plate and 1 < int(text) <= MAX_COLUMNS else 0


def _well(name: str, columns: int) -> str:
    """Wells are numbered along the rows."""
    if not (_NUMBER.fullmatch(name) and int(name) <= columns * len(ROW_NAMES)):
        return name
    row, column = divmod(int(name) - 1, columns)
    return f"{ROW_NAMES[row]}{column + 1}"
