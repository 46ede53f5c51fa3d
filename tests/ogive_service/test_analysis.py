"""The commands that analyse a file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ogive_service.cli import main
from tests import servers
from tests.ogive.instruments import FILES, allotrope, measurement
from tests.ogive_service import plates
from tests.ogive_service.jobs import run
from tests.ogive_service.test_uploads import TWO_CHANNELS


@pytest.fixture(params=["here", "on a server"])
def ogive(request, tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with a plate, and returns its status and all that it printed."""
    url = ["--url", request.getfixturevalue("server_url")] if request.param != "here" else []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "plate.csv").write_bytes(plates.export())
    (tmp_path / "map.csv").write_bytes(plates.layout())
    return lambda line: (main([*line.split(), *url]), "".join(capsys.readouterr()))


def test_a_plate_gives_the_services_results_a_summary_and_a_picture(ogive, client, tmp_path):
    status, printed = ogive("categorize plate.csv --layout map.csv -o out.json --plot plate.png")
    job, expected = json.loads((tmp_path / "out.json").read_text()), run(client, plates.request())
    assert (status, job["results"], job["plate"]) == (0, expected["results"], expected["plate"])
    assert printed.startswith("19 series: ")
    assert "EC50 of wt by observed_auc: " in printed
    assert (tmp_path / "plate.png").read_bytes().startswith(b"\x89PNG")


def test_a_mean_of_only_some_replicates_says_so(ogive, tmp_path):
    rows = [f"{hour},{0.1 + 1 / (1 + 2.0 ** (12 - hour)):.3f},0.1,0.1" for hour in range(25)]
    (tmp_path / "od.csv").write_text("\n".join(["Time (h),A1,A2,A3", *rows]))
    (tmp_path / "map.csv").write_text("well,sample\nA1,wt\nA2,wt\nA3,blank\n")
    _, printed = ogive("fit od.csv --layout map.csv")
    (row,) = (line for line in printed.splitlines() if line.split()[:2] == ["wt", "2"])
    assert row.count("(1 of 2)") == 2  # the doubling time and the lag, but not the rate


def test_a_formula_is_fitted_and_one_series_drawn(ogive, tmp_path):
    assert ogive("fit plate.csv --formula a+b*x -o out.xlsx --plot one.svg --series A1")[0] == 0
    assert (tmp_path / "out.xlsx").read_bytes().startswith(b"PK")
    assert "A1" in (tmp_path / "one.svg").read_text()


def test_errors_in_some_series_still_leave_the_output(ogive, tmp_path):
    request = {"x": [1, 2], "series": [{"id": "\x1b[31m[red]", "y": [1, 2]}]}
    (tmp_path / "request.json").write_text(json.dumps(request))
    status, printed = ogive("categorize request.json -o out.csv")
    assert (status, "?[31m[red]" in printed, "\x1b" in printed) == (3, True, False)
    assert "too_few_points" in (tmp_path / "out.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit two.csv", "--channel 'GFP'"),
        ("fit absent.csv", "Cannot read absent.csv"),
        ("fit plate.csv --model cubic", "options.model: Must be one of"),
        ("fit plate.csv -o plate.csv", "is an input"),
    ],
)
def test_refused_input_is_named_and_nothing_is_lost(ogive, tmp_path, line, cause):
    (tmp_path / "two.csv").write_bytes(TWO_CHANNELS)
    status, printed = ogive(line)
    assert (status, cause in printed) == (2, True), printed
    assert (tmp_path / "plate.csv").read_bytes() == plates.export()


@pytest.mark.parametrize(
    ("request_text", "cause"),
    [
        ("[1]", "ogive: r.json is not a JSON request: it must be an object."),
        ('{"series": [{"y": [1]}], "x": 1}', "ogive: x: Must be a JSON array."),
        ('{"series": [{"y": [1]}], "x": [1], "colour": 1}', "ogive: colour: Unknown field"),
        ('{"series": [{"y": [1]}], "x": [1], "options": 1}', "options: Must be a JSON object."),
    ],
)
def test_a_fault_in_a_request_is_named_as_its_field(ogive, tmp_path, request_text, cause):
    (tmp_path / "r.json").write_text(request_text)
    status, printed = ogive("fit r.json")
    assert (status, cause in printed) == (2, True), printed


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_reported_with_the_file_s_name(ogive, tmp_path):
    (tmp_path / "out.csv").symlink_to("/dev/full")
    status, printed = ogive("categorize plate.csv -o out.csv")
    assert (status, printed) == (1, "ogive: Cannot write out.csv: No space left on device.\n")


def test_a_server_that_is_not_there_is_a_failure(capsys, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with servers.unused_port() as port:
        request = str(servers.ROOT / "examples" / "two_wells.json")
        assert main(["categorize", request, "--url", f"127.0.0.1:{port}"]) == 1
    assert "Cannot reach the server" in capsys.readouterr().err


def test_a_run_loads_no_library_that_it_does_not_use(tmp_path):
    (tmp_path / "plate.csv").write_bytes(plates.export())
    command = [
        "-X",
        "importtime",
        "-m",
        "ogive_service",
        "categorize",
        "plate.csv",
        "-o",
        "out.csv",
    ]
    done = subprocess.run(
        [sys.executable, *command], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"fastapi", "httpx", "redis", "rq", "lmfit", "xgboost", "scipy.optimize"}
    assert not loaded & {"matplotlib", "python_calamine", "xlsxwriter"}


def test_an_interval_times_the_reads_of_a_file_without_times(ogive, tmp_path):
    (tmp_path / "reads.asc").write_bytes((FILES / "wells_in_rows_no_times.asc").read_bytes())
    assert ogive("fit reads.asc --interval 30min -o out.json")[0] == 0
    job = json.loads((tmp_path / "out.json").read_text())
    assert (job["units"]["x"], job["provenance"]["source"]["reading"]) == (
        "h",
        {"interval": "30min"},
    )


def test_an_allotrope_document_is_an_export_and_no_request(ogive, tmp_path):
    (tmp_path / "asm.json").write_bytes(allotrope(measurement("B2", 0.5)))
    assert ogive("categorize asm.json -o out.json")[0] == 0
    (result,) = json.loads((tmp_path / "out.json").read_text())["results"]
    assert (result["id"], result["metrics"]["reading"]["value"]) == ("B2", 0.5)
