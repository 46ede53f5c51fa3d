import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

import ogive
from ogive.operations.categorize.schemas import CATEGORIZE_METRICS, CategorizeOptions
from ogive.version import libraries
from tests.ogive_service import jobs


def test_a_short_job_is_answered_with_the_whole_contract(client):
    request = jobs.plate(7, seed=3) | {"metadata": {"run": "R-204 µ"}, "webhook_url": None}
    request["series"][0] |= {"id": "A1", "metadata": {"sample": ["S-17", 10**30]}}
    body = json.dumps(request).encode()
    response = client.post(
        "/v1/categorize", content=body, headers={"Content-Type": "application/json; charset=utf-8"}
    )
    assert response.status_code == 200
    job = response.json()
    assert jobs.poll(client, job["id"]) == job

    results = job.pop("results")
    created, finished, expires = (
        datetime.fromisoformat(job.pop(f"{name}_at")) for name in ("created", "finished", "expires")
    )
    assert created < finished
    assert expires - finished == timedelta(weeks=1)
    categories = [result["category"] for result in results]
    assert job == {
        "id": job["id"],
        "operation": "categorize",
        "status": "finished",
        "progress": {"done": 7, "total": 7},
        "metadata": {"run": "R-204 µ"},
        "summary": {category: categories.count(category) for category in categories},
        "provenance": {
            "version": ogive.__version__,
            "options": CategorizeOptions(seed=3).model_dump(mode="json"),
            "input_sha256": hashlib.sha256(body).hexdigest(),
            "source": None,
            "libraries": libraries(),
        },
        "assay": {"name": "general", "reason": job["assay"]["reason"]},
        "units": dict.fromkeys(("x", "y", "concentration"))
        | {"metrics": dict.fromkeys(CATEGORIZE_METRICS)},
        "map_columns": [],
        "webhook": None,
        "warnings": [],
        "plate": None,
        "next": None,
    }
    assert [result["id"] for result in results] == ["A1", *"123456"]
    assert results[0]["metadata"] == {"sample": ["S-17", 10**30]}


@pytest.mark.parametrize(
    ("count", "options"),
    [(1, {}), (2_300, {}), (150, {"effort": "thorough", "seed": 5, "detail": True, "at": [1, 9]})],
)
def test_results_are_the_librarys_whatever_the_chunks(client, count, options):
    request = jobs.plate(count, **options)
    assert jobs.all_results(client, jobs.run(client, request)) == jobs.library_results(request)


def test_a_series_may_bring_its_own_x_sigma_and_gaps(client):
    request = jobs.plate(2)
    own = jobs.plate(1, points=30)
    x, y, sigma = own["x"], [None, *own["series"][0]["y"][1:]], [1, 2, 3] * 10
    request["series"].insert(1, {"x": x, "y": y, "sigma": sigma})
    expected = ogive.categorize(x, y, sigma=sigma).model_copy(update={"id": "1"})
    assert jobs.run(client, request)["results"][1] == json.loads(expected.model_dump_json())


def test_a_series_that_cannot_be_analysed_fails_alone(client):
    request = jobs.plate(2)
    request["series"] += [{"y": [None] * 24}, {"x": [], "y": []}]
    job = jobs.run(client, request)
    assert job["status"] == "finished"
    assert [result["status"] for result in job["results"]] == ["ok", "ok", "error", "error"]
    assert job["summary"]["error"] == 2


def test_respond_async_gives_the_job_so_far_and_its_location(client):
    response = client.post("/v1/categorize", json=jobs.plate(3), headers=jobs.ASYNC)
    job = response.json()
    assert response.status_code == 202
    assert (job["status"], job["results"], job["finished_at"]) == ("queued", [], None)
    ended = client.get(response.headers["Location"], headers=jobs.PATIENT).json()
    assert (ended["id"], ended["status"], len(ended["results"])) == (job["id"], "finished", 3)


def test_each_of_many_clients_gets_its_own_job(client):
    requests = [jobs.plate(1) | {"metadata": {"n": number}} for number in range(100)]
    with ThreadPoolExecutor(50) as pool:
        ended = list(pool.map(lambda request: jobs.run(client, request), requests))
    assert [job["metadata"]["n"] for job in ended] == list(range(100))
