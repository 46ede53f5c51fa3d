import csv
import hashlib

import pytest

from ogive.schemas import limits
from tests.ogive_service import plates
from tests.ogive_service.jobs import PATIENT, plate, problem, run, submit

FILES = {"file": ("plate.csv", plates.export()), "layout": ("map.csv", plates.layout())}
TWO_CHANNELS = b"\n\n".join(name + b"\n" + plates.export() for name in (b"OD600", b"GFP"))


def upload(client, path="categorize/file", files=FILES, **data):
    return client.post(f"/v1/{path}", files=files, data=data, headers=PATIENT)


def test_a_file_and_its_map_give_the_results_of_the_same_request_in_json(client):
    job, expected = (
        upload(client, metadata='{"run": 7}', channel="").json(),
        run(client, plates.request()),
    )
    assert (job["results"], job["plate"]) == (expected["results"], expected["plate"])
    assert job["metadata"] == {"run": 7}
    source = job["provenance"]["source"]
    assert (source["filename"], source["x_unit"]) == ("plate.csv", "h")
    assert job["provenance"]["input_sha256"] == hashlib.sha256(plates.export()).hexdigest()


def test_a_preview_shows_every_channel_and_a_job_asks_which(client):
    files = {"file": ("two.csv", TWO_CHANNELS)}
    channels = upload(client, "preview", files).json()["channels"]
    assert [channel["name"] for channel in channels] == ["OD600", "GFP"]
    assert channels[1]["series"][0]["y"] == plates.series()[0]["y"]
    (fault,) = problem(upload(client, files=files), 422)["errors"]
    assert (fault["field"], fault["choices"]) == ("channel", ["OD600", "GFP"])
    assert upload(client, files=files, channel="GFP").json()["status"] == "finished"


def test_a_preview_reads_as_the_operation_that_is_named(client):
    def first(query):
        return upload(client, f"preview{query}").json()["channels"][0]["series"][0]

    assert first("")["x"] == plates.HOURS.tolist()
    assert (first("?operation=distribution")["id"], first("?operation=distribution")["x"]) == (
        "A1",
        None,
    )
    assert (
        problem(upload(client, "preview?operation=guess"), 422)["errors"][0]["field"] == "operation"
    )


@pytest.mark.parametrize(
    ("files", "data", "field"),
    [
        ({"layout": FILES["layout"]}, {}, "file"),
        ({"file": ("empty.csv", b"")}, {}, "file"),
        ({"file": ("noise.bin", bytes(range(256)))}, {}, "file"),
        (FILES | {"layout": ("map.csv", b"nothing here")}, {}, "layout"),
        (FILES, {"options": "{rules"}, "options"),
        (FILES, {"options": '{"rules": 1}'}, "options.rules"),
        (FILES, {"chanel": "GFP"}, "chanel"),
        (FILES, {"id_columns": "[1]"}, "id_columns[0]"),
    ],
)
def test_a_wrong_form_is_refused_by_field(client, files, data, field):
    assert problem(upload(client, files=files, **data), 422)["errors"][0]["field"] == field


@pytest.mark.parametrize("field", ["options", "metadata", "id_columns"])
def test_a_field_sent_as_a_file_has_the_limits_of_a_json_body(client, field):
    text = b"[" + b"{}," * limits.MAX_STRUCTURE + b"{}]"
    (fault,) = problem(upload(client, files=FILES | {field: ("a.json", text)}), 413)["errors"]
    assert fault["field"] == field


@pytest.mark.parametrize(
    ("kind", "status"), [("application/json", 415), ("multipart/form-data; boundary=b", 400)]
)
def test_a_body_that_is_no_form_is_refused(client, kind, status):
    problem(client.post("/v1/preview", content=b"{}", headers={"Content-Type": kind}), status)


@pytest.mark.parametrize("operation", ["categorize", "fit", "distribution", "forecast"])
def test_each_operation_has_its_tables_and_pictures(client, operation):
    options = '{"horizon": 9}' if operation == "forecast" else ""
    url = f"/v1/jobs/{upload(client, f'{operation}/file', options=options).json()['id']}"
    jobs = client.get("/v1/jobs").json()["jobs"]
    rows = list(
        csv.DictReader(client.get(f"{url}/results.csv").content.decode("utf-8-sig").splitlines())
    )
    assert [row["id"] for row in rows[-19:]] == [well["id"] for well in plates.series()]
    assert client.get(f"{url}/results.xlsx").content.startswith(b"PK")
    for query in ({}, {"series": "A1"}, {"series": "C1"}):
        assert client.get(f"{url}/plot.png", params=query).content.startswith(b"\x89PNG")
    assert b"<svg" in client.get(f"{url}/plot.svg?series=B2").content
    assert [r["id"] for r in client.get(f"{url}/results?series=B2").json()["results"]] == ["B2"]
    problem(client.get(f"{url}/plot.svg?series=Z9"), 404)
    assert client.get("/v1/jobs").json()["jobs"] == jobs


def test_a_table_waits_for_the_end_of_its_job(api_client):
    url = f"/v1/jobs/{submit(api_client, plate(2))}"
    problem(api_client.get(f"{url}/results.csv"), 409)
    api_client.post(f"{url}/cancel")
    assert len(api_client.get(f"{url}/results.csv").text.splitlines()) == 1
    assert api_client.get(f"{url}/plot.png").status_code == 200
