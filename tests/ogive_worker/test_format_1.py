"""A store that release 0.1.0 wrote, with finished, half-done and queued jobs.

The fixture holds the store's keys as commands, and what that release answered for each job. It must
never change: every later release has to read it.
"""

import gzip
import io
import json
from pathlib import Path

import openpyxl
import pytest
from redis import Redis

from tests import servers
from tests.ogive_service import jobs, plates

STORED = json.loads(
    gzip.decompress(Path(__file__).with_name("format_1_store.json.gz").read_bytes())
)
FINISHED = [name for name, job in STORED["jobs"].items() if "csv" in job]


@pytest.fixture(scope="module")
def client():
    with servers.redis_server() as url:
        with Redis.from_url(url) as redis:
            for command in STORED["commands"]:
                redis.execute_command(*(part.encode("latin-1") for part in command))
                redis.expire(command[1], 3600)
        with servers.api(url) as api, servers.worker(url), servers.client(api.url) as client:
            yield client


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_job_gives_the_same_json_and_tables(client, name):
    old = STORED["jobs"][name]
    url = f"/v1/jobs/{old['id']}"
    assert client.get(url).json() == old["job"]
    assert client.get(f"{url}/results.csv").content.decode() == old["csv"]
    workbook = openpyxl.load_workbook(io.BytesIO(client.get(f"{url}/results.xlsx").content))
    assert {sheet.title: list(map(list, sheet.values)) for sheet in workbook} == old["sheets"]


@pytest.mark.parametrize("name", FINISHED)
def test_it_is_drawn_with_its_own_fit(client, name):
    old = STORED["jobs"][name]
    url, result = f"/v1/jobs/{old['id']}", old["job"]["results"][0]
    for query in ("", "?series=A1"):
        assert client.get(f"{url}/plot.png{query}").content.startswith(b"\x89PNG")
    well = client.get(f"{url}/curve?series=A1").json()
    if old["job"]["operation"] in ("categorize", "fit"):
        fitted = dict(zip(well["curve"]["x"], well["curve"]["y"], strict=True))
        rss = sum((y - fitted[x]) ** 2 for x, y in zip(well["x"], well["y"], strict=True))
        assert rss == pytest.approx(result["fit"]["rss"], rel=1e-6)


def test_its_input_has_the_blank_put_back(client):
    page = client.get(f"/v1/jobs/{STORED['jobs']['upload']['id']}/input").json()
    assert [each["y"] for each in page["series"]] == [each["y"] for each in plates.series()]


def test_its_idempotency_key_still_finds_it(client):
    header, *rows = plates.layout().splitlines()
    layout = b"\n".join([header + b",medium", *(row + b",LB" for row in rows)])
    files = {"file": ("plate.csv", plates.export()), "layout": ("map.csv", layout)}
    again = client.post("/v1/categorize/file", files=files, headers={"Idempotency-Key": "R-204"})
    assert again.json()["id"] == STORED["jobs"]["upload"]["id"]


def assert_holds(new, old):
    """Later releases add fields, reword messages, and may round in another way."""
    if isinstance(old, dict):
        for name, value in old.items():
            if name != "message" and (name, value) != ("curve", None):
                assert_holds(new[name], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, rel=1e-5, abs=1e-9) if type(old) is float else old)


@pytest.mark.parametrize("name", ["half", "queued"])
def test_an_unfinished_job_ends_as_it_would_have(client, name):
    old = STORED["jobs"][name]
    job = jobs.poll(client, old["id"], jobs.PATIENT)
    assert_holds(
        job, {name: old["job"][name] for name in ("status", "summary", "results", "plate")}
    )
