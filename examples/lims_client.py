"""Submit a run as a LIMS should: repeat whatever fails, and never make two jobs of one run.

OGIVE_API_KEY=... python examples/lims_client.py http://127.0.0.1:8000 R-204 examples/two_wells.json
"""

import json
import os
import sys
import time
from pathlib import Path

import httpx

TRIES = 100


def send(client, method, url, **arguments):
    """Every request here is safe to repeat."""
    for _ in range(TRIES):
        try:
            response = client.request(method, url, **arguments)
        except httpx.TransportError:
            time.sleep(1)
            continue
        # A 409 is for a page of a job that is ending once more, after a power cut.
        if response.status_code in (409, 429, 502, 503, 504):
            time.sleep(int(response.headers.get("Retry-After", 1)))
        elif response.is_error:
            raise RuntimeError(response.text)
        else:
            return response.json()
    raise TimeoutError(f"{url} did not answer in {TRIES} tries")


def categorize(client, run_id, request):
    """The run's results, in the order of its series."""
    job = send(client, "POST", "/v1/categorize", json=request, headers={"Idempotency-Key": run_id})
    while job["status"] in ("queued", "running"):
        job = send(client, "GET", f"/v1/jobs/{job['id']}", headers={"Prefer": "wait=30"})
    if job["status"] != "finished":
        raise RuntimeError(f"Job {job['id']} ended as {job['status']}")
    results, page = job["results"], job
    while page["next"]:
        page = send(client, "GET", page["next"])
        results += page["results"]
    return results


if __name__ == "__main__":
    url, run_id, path = sys.argv[1:]
    key = os.environ.get("OGIVE_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with httpx.Client(base_url=url, headers=headers, timeout=60) as client:
        for result in categorize(client, run_id, json.loads(Path(path).read_bytes())):
            print(result["id"], result["category"] or result["error"]["message"])
