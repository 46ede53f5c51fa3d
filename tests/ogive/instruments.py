"""Small files in the manner of each instrument and standard that has a reader of its own."""

import io
import json
import struct
import zipfile
from pathlib import Path

from tests.ogive.exports import as_text

FILES = Path(__file__).parent / "files"
CYCLES = [1, 2, 3, 4]


def tabbed(rows):
    return as_text(rows, "\t")


def zipped(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def grid(corner="", level=0, rows="ABCD", columns=6, end=()):
    """Well C2 reads `level` + 32."""
    numbers = range(1, columns + 1)
    body = (
        [row, *(level + 10 * at + n for n in numbers), *end] for at, row in enumerate(rows, start=1)
    )
    return [[corner, *numbers], *body]


def softmax_plate(name="P1", kind="Kinetic", form="PlateFormat", waves="600", rows=(1, 4), reads=3):
    """The line of settings, for absorbance."""
    timing = [reads, 60, 30, "", "", ""]
    count = len(waves.split())
    return [
        "Plate:",
        name,
        1.3,
        form,
        kind,
        "Absorbance",
        "Raw",
        "FALSE",
        *timing,
        count,
        waves,
        1,
        2,
        96,
        *rows,
    ]


def softmax_grids(read_rows, printed_rows=range(4), times=("0:00", "0:30", "1:00"), level=0):
    """The time stands beside the first row that was read. Well C2 first reads `level` + 32."""
    rows = [["", "Temperature(¡C)", 1, 2]]
    for at, time in enumerate(times):
        for row in printed_rows:
            margin = [time, 37.0] if row == read_rows[0] else ["", ""]
            values = [level + 100 * at + 10 * (row + 1) + column for column in (1, 2)]
            rows.append([*margin, *values] if row in read_rows else [""] * 4)
        rows.append([])
    return [*rows, ["~End"]]


def quantstudio():
    setup = [
        ["Well", "Well Position", "Sample Name", "Target Name", "Task", "Reporter", "Quantity"],
        [1, "A1", "std 1", "18S", "STANDARD", "FAM", "1,000.000"],
        [2, "A2", "", "18S", "NTC", "FAM", ""],
        [3, "A3"],
        [13, "B1", "liver", "18S", "UNKNOWN", "FAM", ""],
    ]
    wells = (1, 2, 13)
    return {
        "Sample Setup": setup,
        "Amplification Data": [
            ["Well", "Cycle", "Target Name", "Rn", "Delta Rn"],
            *([well, c, "18S", well + c / 8, c / 8] for well in wells for c in CYCLES),
            *([3, c] for c in CYCLES),
        ],
        "Multicomponent Data": [
            ["Well", "Cycle", "FAM", "ROX"],
            *([well, c, 900.5 + c, 500.5] for well in wells for c in range(1, 9)),
        ],
        "Results": [
            ["Well", "Well Position", "Omit", "Sample Name", "Target Name", "CT", "Quantity"],
            [13, "B1", "true", "liver", "18S", 21.5, 77.5],
            ["Analysis Type = Singleplex"],
        ],
        "Melt Curve Raw Data": [
            ["Well", "Well Position", "Reading", "Temperature", "Fluorescence", "Derivative"],
            *([1, "A1", at + 1, 60.5 + 10 * at, 9.5 - at, 0.1] for at in range(4)),
        ],
    }


def in_sections(sections):
    rows = [["* Block Type = 96-Well Block (0.2mL)"], ["* Chemistry = TAQMAN"]]
    for title, table in sections.items():
        rows += [[], [f"[{title}]"], *table]
    return tabbed(rows)


def stepone_melt():
    header = [
        "Well",
        "Well Location",
        "Target",
        "Reporter Dye",
        "Reading 1",
        "Reading 2",
        "Reading 3",
    ]
    values = {
        "Temperature": [60.5, 75.5, 90.5],
        "Normalized": [3.5, 2.5, 0.5],
        "Derivative": [1, 2, 1],
    }
    return {
        f"Melt Region {name} Data": [header, *([n, f"A{n}", "18S", "SYBR", *row] for n in (1, 2))]
        for name, row in values.items()
    }


def biolector_pro():
    settings = ["=====process=====", "[01_name] Biomass", "[02_name] pH(HP8)"]
    settings += ["[001_well] A01", *["[001_01_x] 16"] * 300, "[009_well] B08", "=====data====="]
    rows = [["Type", "Cycle", "Well", "Filterset", "Time", "Amp_1", "Phase", "Cal", "Temp_up"]]
    for cycle in CYCLES:
        rows += [["P", cycle, "", "", 1800 * cycle], ["R", cycle, "", "01", 1800 * cycle, 220.5]]
        rows += [
            ["M", cycle, well, filters, 1800 * cycle, cycle + 0.5, 40.5, 7.25, 30.1]
            for filters in ("01", "02")
            for well in ("001", "009")
        ]
    return as_text([*([line] for line in settings), *rows, ["=====end_process====="]], ";")


def omnilog_old():
    rows = []
    for level, position in enumerate([" 1-A", " 1-B"]):
        rows += [["Data File ", "C:\\a.oka"], ["Position ", position], ["Plate Type ", "PM01"], []]
        rows += [["Hour", " A01", " A02"], *([hour / 4, level, hour] for hour in range(3)), []]
    return as_text(rows)


def rdml(runs=(("run 1", "18S"),)):
    amplification = "".join(f"<adp><cyc>{c}</cyc><fluor>{c / 2}</fluor></adp>" for c in (2, 1, 3))
    melt = "".join(f"<mdp><tmp>{t}</tmp><fluor>{100 - t}</fluor></mdp>" for t in (60, 75, 90))
    layout = "<pcrFormat><rows>8</rows><columns>12</columns><rowLabel>ABC</rowLabel></pcrFormat>"

    def run(name, target):
        reactions = (
            f'<react id="{well}"><sample id="{sample}"/>'
            f'<data><tar id="{target}"/>{more}{amplification}{melt}</data></react>'
            for well, sample, more in [(1, "top", ""), (14, "water", "<excl>bubble</excl>")]
        )
        return f'<run id="{name}">{layout}{"".join(reactions)}</run>'

    return (
        '<?xml version="1.0"?><rdml xmlns="http://www.rdml.org" version="1.2">'
        '<sample id="top"><type>std</type><quantity><value>1e4</value><unit>cop</unit></quantity>'
        '</sample><sample id="water"><type>ntc</type></sample>'
        '<target id="18S"><dyeId id="FAM"/></target><target id="ACTB"><dyeId id="VIC"/></target>'
        f'<experiment id="e">{"".join(run(*each) for each in runs)}</experiment></rdml>'
    ).encode()


def allotrope(*measurements):
    aggregates = [
        {"measurement aggregate document": {"measurement document": [m]}} for m in measurements
    ]
    root = {"plate reader aggregate document": {"plate reader document": aggregates}}
    return json.dumps({"$asm.manifest": "plate-reader.manifest", **root}).encode()


def measurement(well, readings, plate="P1", **sample):
    """An endpoint if `readings` is one number."""
    control = {"device control document": [{"detector wavelength setting": {"value": 600.0}}]}
    known = {"location identifier": well, "well plate identifier": plate}
    known |= {"sample identifier": f"{plate} {well}"} | {
        k.replace("_", " "): v for k, v in sample.items()
    }
    fields = {"device control aggregate document": control, "sample document": known}
    if not isinstance(readings, list):
        return fields | {"absorbance": {"value": readings, "unit": "mAU"}}
    structure = {
        "dimensions": [{"concept": "elapsed time", "unit": "s"}],
        "measures": [{"concept": "absorbance", "unit": "mAU"}],
    }
    data = {"dimensions": [[0, 1800, 3600]], "measures": [readings]}
    return fields | {"absorption profile data cube": {"cube-structure": structure, "data": data}}


def ods(rows, repeats=1):
    def cell(value):
        if isinstance(value, str) and value.startswith("PT"):
            return f'<table:table-cell office:value-type="time" office:time-value="{value}"/>'
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        repeated = f'table:number-columns-repeated="{repeats}"'
        return f'<table:table-cell {repeated} office:value-type="float" office:value="{value}"/>'

    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="Plate">'
        f"{body}</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"content.xml": content, "META-INF/manifest.xml": "<manifest:manifest/>"}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)


def xlsb(rows):
    def record(kind, body=b""):
        head = bytes([kind]) if kind < 0x80 else bytes([kind & 0x7F | 0x80, kind >> 7])
        return head + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = b""
    for line, row in enumerate(rows):
        cells += record(0, struct.pack("<I13x", line))
        for column, value in enumerate(row):
            kind, content = (
                (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            )
            cells += record(kind, struct.pack("<II", column, 0) + content)
    size = record(0x94, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheet = record(0x81) + size + record(0x91) + cells + record(0x92) + record(0x82)
    entry = record(0x9C, struct.pack("<II", 0, 1) + text("rId1") + text("Plate"))
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "xl/workbook.bin": record(0x83) + record(0x8F) + entry + record(0x90) + record(0x84),
        "xl/_rels/workbook.bin.rels": '<Relationships><Relationship Id="rId1" '
        f'Type="{kinds}/worksheet" Target="worksheets/sheet1.bin"/></Relationships>',
        "xl/worksheets/sheet1.bin": sheet,
    }
    return zipped(**parts)
