import csv
import io
import weakref

import openpyxl
import pytest

from ogive.reports import TooLargeError, blocks, tables
from tests.ogive.documents import HOURS, READINGS, analysed, failed, forecast, job

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1+1", "{=A1}"]
MARKUP = ["<r><t>x</t></r>", "<r>&</r>", "https://example.org", "0012", "µ 井"]


def csv_rows(job, results):
    return list(csv.DictReader(io.StringIO(tables.to_csv(job, results).decode(), newline="")))


def workbook(job, results):
    return openpyxl.load_workbook(io.BytesIO(tables.to_xlsx(job, results)))


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("operation", "options"),
    [
        ("categorize", {}),
        ("fit", {"model": "double_sigmoid", "threshold": 0.5}),
        ("fit", {"model": "5pl"}),
        ("fit", {"model": "formula", "formula": "k + k_low * x"}),
    ],
)
def test_every_estimate_stands_under_its_name_in_both_formats(operation, options):
    report = analysed(operation, **options)
    book = workbook(*report)
    assert "Other estimates" not in book
    rows = zip(report[1], csv_rows(*report), records(book["Results"]), strict=True)
    for result, text, cells in list(rows)[:2]:
        assert text["id"] == cells["id"] == result["id"]
        assert cells["converged"] is result["fit"]["converged"]
        for part, prefix in (("metrics", ""), ("parameters", "parameters.")):
            for name, estimate in result["fit"][part].items():
                for field, number in estimate.items():
                    column = prefix + name + ("" if field == "value" else f".{field}")
                    assert (float(text[column]) if text[column] else None) == number
                    assert cells[column] == (number and pytest.approx(number, rel=1e-15))


@pytest.mark.parametrize("operation", ["categorize", "fit", "distribution", "forecast"])
def test_columns_do_not_depend_on_the_data(operation):
    report = forecast() if operation == "forecast" else analysed(operation)
    (row,) = csv_rows(job(operation), [failed()])
    assert list(row) == list(csv_rows(*report)[0])
    assert {name for name, cell in row.items() if cell} == {
        "id",
        "status",
        "error",
        "error.message",
    }
    assert tables.to_csv(job(operation), []).decode().strip().split(",") == list(row)


def test_a_distribution_has_its_quantiles_and_density():
    report = analysed("distribution", y=READINGS[2:3], ids=["A1"])
    found, book = report[1][0]["distribution"], workbook(*report)
    (row,) = csv_rows(*report)
    for probability, estimate in found["quantiles"].items():
        assert float(row[f"quantile_{probability}"]) == estimate["value"]
    assert float(row["mode"]) == max(found["modes"], key=lambda mode: mode["density"])["x"]
    assert [each["cdf"] for each in records(book["Densities"])] == pytest.approx(found["cdf"])
    others = {each["name"]: each["value"] for each in records(book["Other estimates"])}
    assert others["center_1"] == pytest.approx(
        report[1][0]["fit"]["parameters"]["center_1"]["value"]
    )


def test_a_forecast_has_its_ends_in_the_row_and_every_step_in_a_sheet():
    book = workbook(*forecast())
    (row,) = records(book["Results"])
    assert (row["next.y"], row["last.high"], row["x_at_threshold"]) == (1.1, 1.5, 24.75)
    assert list(book["Forecasts"].values)[1:] == [
        ("A1", 24.5, 1.1, 1, 1.3),
        ("A1", 25, 1.2, 0.9, 1.5),
    ]


def test_a_plate_gets_sheets_of_its_own():
    document, (result,) = analysed("fit", y=READINGS[:1], ids=["A1"], model="4pl")
    statistic = {"n": 1, "mean": 3.5, "sd": None}
    group = {"name": "wt", "wells": ["A1", "A2"], "n": 2, "counts": {"4pl": 2}}
    response = {"sample": "wt", "metric": "auc", "wells": ["A1"], "x": [2], "y": [7]}
    document["plate"] = {
        "blanks": [{"sample": None, "wells": ["H1", "H2"], "x": [0, 1], "y": [0.08, 0.09]}],
        "groups": [group | {"metrics": {"lag": statistic}}],
        "dose_responses": [response | {"fit": result["fit"]}],
    }
    book = workbook(document, [result | {"well": {"sample": "wt", "subtracted": 0.085}}])
    assert records(book["Results"])[0]["subtracted"] == 0.085
    (row,) = records(book["Groups"])
    assert (row["wells"], row["counts.4pl"], row["lag.mean"], row["lag.n"]) == ("A1, A2", 2, 3.5, 1)
    ec50 = result["fit"]["metrics"]["ec50"]["value"]
    assert records(book["Dose responses"])[0]["ec50"] == pytest.approx(ec50)
    assert list(book["Dose points"].values)[1] == ("wt", "auc", "A1", 2, 7)
    assert list(book["Blanks"].values)[2] == (None, "H1, H2", 1, 0.09)


def test_provenance_holds_the_options_and_the_warnings():
    document = job("fit", model="logistic", at=[n / 7 for n in range(10_000)])
    document["warnings"] = [{"code": "overflow", "message": "Three cells said OVER."}]
    facts = {name: rest for name, *rest in workbook(document, [])["Provenance"].values}
    assert facts["options.model"][0] == "logistic"
    assert facts["options.at"] == pytest.approx(document["provenance"]["options"]["at"])
    assert facts["warnings.overflow"][0] == "Three cells said OVER."


def test_metadata_keeps_its_types():
    metadata = {"dose": -1.5, "barcode": 12345678901234567, "tags": ["a", 1], "old": False}
    results = [failed(metadata=metadata), failed("A2", metadata={"late": "-4"})]
    first, second = records(workbook(job("fit"), results)["Results"])
    cells = [first[f"metadata.{key}"] for key in metadata]
    assert cells == [-1.5, "12345678901234567", '["a", 1]', False]
    assert (first["metadata.late"], second["metadata.late"]) == (None, "-4")
    first, second = csv_rows(job("fit"), results)
    assert (first["metadata.dose"], second["metadata.late"]) == ("-1.5", "-4")


@pytest.mark.parametrize("text", FORMULAS + MARKUP)
def test_text_stays_text_in_a_workbook(text):
    document = job("fit")
    document["provenance"]["source"] = {"filename": text}
    book = workbook(document, [failed(text, metadata={text: text})])
    (row,) = records(book["Results"])
    assert row["id"] == row[f"metadata.{text}"] == text
    assert ("source.filename", text) in book["Provenance"].values
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("text", [*FORMULAS, "a;=1+1", "a\n=1+1", 'a;"=1+1'])
def test_no_cell_of_a_csv_starts_a_formula(text, separator):
    written = tables.to_csv(job("fit"), [failed(text, metadata={text: text})]).decode()
    rows = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))]
    assert "1+1" in written or "A1" in written


def test_a_csv_is_the_same_in_blocks_of_any_size(monkeypatch):
    values = [0.1 + 0.2, -1e-300, "null", None, 10**20, "a,b"]
    results = [failed(str(n), metadata={"v": value}) for n, value in enumerate(values)]
    results.append(failed("last", metadata={"late": 1}))
    whole = csv_rows(job("fit"), results)
    monkeypatch.setattr(blocks, "_BLOCK_CELLS", 0)
    assert csv_rows(job("fit"), results) == whole
    spelt = ["0.30000000000000004", "-1e-300", "null", "", str(10**20), "a,b", ""]
    assert [row["metadata.v"] for row in whole] == spelt
    assert whole[-1]["metadata.late"] == "1"


@pytest.mark.parametrize("write", [tables.to_csv, tables.to_xlsx])
def test_results_are_let_go_as_they_are_written(write):
    alive = weakref.WeakValueDictionary()

    class Result(dict):
        """Unlike a plain dictionary, it can be watched."""

    class Store:
        def __iter__(self):
            for n in range(20):
                alive[object()] = result = Result(failed(str(n)))
                assert len(alive) < 5
                yield result

    assert write(job("fit"), Store())


def test_limits_are_refused_rather_than_cut(monkeypatch):
    wide = [failed(str(n), metadata={f"{n}.{k}": 1 for k in range(1000)}) for n in range(300)]
    with pytest.raises(TooLargeError, match="16,384 columns"):
        tables.to_xlsx(job("fit"), wide[:17])
    with pytest.raises(TooLargeError, match="same metadata keys"):
        tables.to_csv(job("fit"), wide)
    with pytest.raises(TooLargeError, match="32,767 characters"):
        tables.to_xlsx(job("fit"), [failed("x" * 32_768)])
    report = analysed("fit", y=READINGS[:1], ids=["A1"], model="logistic", at=HOURS.tolist())
    monkeypatch.setattr(tables, "MAX_ROWS", HOURS.size + 1)
    assert len(records(workbook(*report)["Curves"])) == HOURS.size
    monkeypatch.setattr(tables, "MAX_ROWS", HOURS.size)
    with pytest.raises(TooLargeError, match="sheet Curves"):
        tables.to_xlsx(*report)
