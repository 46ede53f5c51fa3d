"""What a LIMS needs beyond a job: finding it again, its status alone, and a generated client."""

import importlib
import io
import json
import subprocess
import sys

import openpyxl
import pytest

from tests import servers
from tests.ogive_service import jobs


def test_jobs_are_listed_by_status_operation_time_and_metadata(api_client):
    def submit(operation, **metadata):
        request = jobs.plate(1) | {"metadata": metadata}
        return api_client.post(f"/v1/{operation}", json=request, headers=jobs.ASYNC).json()

    made = [
        submit("fit", run="R-1", site={"lab": 2}),
        submit("categorize", run="R-1"),
        submit("fit", run="R-2"),
        submit("categorize"),
    ]
    ids = [job["id"] for job in made]
    api_client.post(f"/v1/jobs/{ids[1]}/cancel")

    def listed(**query):
        first = api_client.get("/v1/jobs", params=query | {"limit": 1}).raise_for_status().json()
        pages = jobs.pages(api_client, first)
        return [ids.index(job["id"]) for page in pages for job in page["jobs"]]

    assert listed(status="canceled") == [1]
    assert listed(status=["queued", "canceled"]) == [3, 2, 1, 0]
    assert listed(operation="fit") == [2, 0]
    assert listed(metadata='{"run": "R-1"}') == [1, 0]
    assert listed(metadata='{"run": "R-1", "site": {"lab": 2}}') == [0]
    assert listed(metadata='{"run": "R-1"}', operation="categorize", status="queued") == []
    assert listed(created_after=made[0]["created_at"], created_before=made[3]["created_at"]) == [
        2,
        1,
    ]
    assert listed(created_after="0001-01-01", created_before="9999-12-31") == [3, 2, 1, 0]
    for name in ("status", "operation", "created_after", "metadata"):
        (fault,) = jobs.problem(api_client.get("/v1/jobs", params={name: "[]"}), 422)["errors"]
        assert fault["field"].startswith(name)


def test_a_status_is_the_job_without_its_results(client):
    job_id = jobs.submit(client, jobs.slow_plate(20))
    status = client.get(f"/v1/jobs/{job_id}/status", headers=jobs.PATIENT).json()
    job = jobs.poll(client, job_id)
    assert job == status | {"results": job["results"], "plate": None, "next": None}
    assert (status["status"], "results" in status) == ("finished", False)


@pytest.fixture(scope="module")
def generated(server_url, tmp_path_factory):
    """Imports the modules of a client that openapi-python-client has made."""
    folder = tmp_path_factory.mktemp("generated")
    with servers.client(server_url) as client:
        (folder / "openapi.json").write_bytes(client.get("/openapi.json").content)
    (folder / "settings.json").write_text(json.dumps({"post_hooks": []}))  # which only format it
    command = "generate --path openapi.json --config settings.json --meta none --fail-on-warning"
    subprocess.run(
        [sys.executable, "-m", "openapi_python_client", *command.split()], cwd=folder, check=True
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda name: importlib.import_module(f"ogive_client.{name}")


@pytest.mark.parametrize("operation", ["fit", "forecast", "categorize", "distribution"])
def test_a_generated_client_runs_a_job_and_downloads_it(generated, server_url, client, operation):
    models, kind = generated("models"), operation.title()
    made = generated("client").Client(server_url, httpx_args={"trust_env": False})
    route = client.get("/openapi.json").json()["paths"][f"/v1/{operation}"]["post"]
    example = route["requestBody"]["content"]["application/json"]["example"]
    body = getattr(models, f"{kind}Request").from_dict(example)
    job = generated(f"api.operations.{operation}").sync(client=made, body=body, prefer="wait=100")

    def get(name):
        return generated(f"api.jobs.get_{name}").sync(job.id, client=made)

    for reply in (job, get("job"), get("results")):
        assert {type(result).__name__ for result in reply.results} == {f"{kind}Result"}
        assert reply.results[0].to_dict() == jobs.poll(client, job.id)["results"][0]
    assert get("status").status == "finished"
    if operation == "fit":
        workbook = openpyxl.load_workbook(io.BytesIO(get("results_xlsx").payload.read()))
        assert workbook["Results"]["A2"].value == "A1"
        assert get("plot_png").payload.read().startswith(b"\x89PNG")
        assert b"<svg" in get("plot_svg").payload.read()
        assert get("results_csv").startswith("id,status")


def test_a_generated_client_uploads_a_file(generated, server_url):
    made = generated("client").Client(server_url, httpx_args={"trust_env": False})
    with (servers.ROOT / "examples/plate.csv").open("rb") as plate:
        file = generated("types").File(plate, "plate.csv")
        body = generated("models").CategorizeFileBody(file=file)
        route = generated("api.operations.categorize_file")
        assert len(route.sync(client=made, body=body, prefer="wait=100").results) == 96
