"""Requests to send, and the steps of a client that follows a job."""

import json

import numpy as np

import ogive

ASYNC = {"Prefer": "respond-async"}
PATIENT = {"Prefer": "wait=100"}


def plate(count, points=24, **options):
    """A request of noisy rises and pulses, with every seventh series blank."""
    random = np.random.default_rng(count)
    x = np.linspace(0, 24, points)
    rise = 1 / (1 + np.exp(random.uniform(5, 10, (count, 1)) - x))
    fall = 1 - random.choice([0, 0.8], (count, 1)) / (1 + np.exp(17 - x))
    y = rise * fall * (np.arange(count)[:, None] % 7 != 6) + random.normal(0, 0.02, rise.shape)
    return {"x": x.tolist(), "series": [{"y": row} for row in y.tolist()], "options": options}


def slow_plate(count):
    """Enough work to still be running when the test next looks: about a second per 100 series."""
    return plate(count, points=100, starts=200)


def library_results(request):
    rows = [series["y"] for series in request["series"]]
    results = ogive.categorize(request["x"], rows, **request["options"])
    return [json.loads(result.model_dump_json()) for result in results]


def submit(client, request):
    """The id of a new job."""
    response = client.post("/v1/categorize", json=request, headers=ASYNC)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def run(client, request):
    """The job, once it has ended."""
    response = client.post("/v1/categorize", json=request, headers=PATIENT)
    assert response.status_code == 200, response.text
    return response.json()


def poll(client, job_id, headers=None):
    return client.get(f"/v1/jobs/{job_id}", headers=headers).raise_for_status().json()


def pages(client, page):
    yield page
    while page["next"]:
        page = client.get(page["next"]).raise_for_status().json()
        yield page


def all_results(client, job):
    return [result for page in pages(client, job) for result in page["results"]]


def problem(response, status):
    """The problem document of a response, which must be a short one with this status."""
    assert response.status_code == status, response.text[:500]
    assert response.headers["content-type"] == "application/problem+json"
    assert len(response.content) < 2_000
    document = response.json()
    assert document["status"] == status
    assert document["title"]
    assert document["detail"]
    return document
