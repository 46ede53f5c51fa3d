import gzip
import json
import socket

import pytest
from redis import Redis

from benchmarks import refusals
from tests import servers
from tests.ogive_service import jobs

JSON = {"Content-Type": "application/json"}


def body(series='{"y": [1, 2]}', rest=""):
    return f'{{"x": [0, 1], "series": [{series}]{rest}}}'.encode()


def unknown_fields(count):
    return body(rest="".join(f', "{number:080}": 0' for number in range(count)))


MALFORMED = {
    "NaN": (body('{"y": [1, NaN]}'), 422, "series[0].y[1]"),
    "overflow": (body('{"y": [1e999, 1]}'), 422, "series[0].y[0]"),
    "huge integer": (body(f'{{"y": [1, {10**400}]}}'), 422, "series[0].y[1]"),
    "endless integer": (body(f'{{"y": [1, {"9" * 50_000}]}}'), 400, "body"),
    "huge seed": (body(rest=f', "options": {{"seed": {10**400}}}'), 422, "options.seed"),
    "text": (body('{"y": [1, "SECRET"]}'), 422, "series[0].y[1]"),
    "boolean": (body('{"y": [true, 1]}'), 422, "series[0].y[0]"),
    "all text": (body(json.dumps({"y": ["SECRET"] * 50_000})), 422, "series[0].y[0]"),
    "too many points": (body(json.dumps({"y": [1] * 100_001})), 422, "series[0].y"),
    "too many series": (body(",".join(['{"y": [1, 2]}'] * 100_001)), 422, "series"),
    "no series": (body(""), 422, "series"),
    "no y": (body("{}"), 422, "series[0].y"),
    "no x": (b'{"series": [{"y": [1]}]}', 422, "series[0].x"),
    "short y": (body('{"y": [1]}'), 422, "series[0].y"),
    "same id": (body('{"y": [1, 2], "id": "1"}, {"y": [1, 2]}'), 422, "series[1].id"),
    "zero sigma": (body('{"y": [1, 2], "sigma": [1, 0]}'), 422, "series[0].sigma[1]"),
    "bad option": (body(rest=', "options": {"rules": "SECRET"}'), 422, "options.rules"),
    "misspelt option": (body(rest=', "options": {"rule": 1}'), 422, "options.rule"),
    "NaN in metadata": (body(rest=', "metadata": {"a": NaN}'), 422, "metadata"),
    "deep metadata": (body(rest=f', "metadata": {{"a": {"[" * 50}{"]" * 50}}}'), 422, "metadata"),
    "webhook": (body(rest=', "webhook_url": "SECRET"'), 422, "webhook_url"),
    "unknown fields": (unknown_fields(5_000), 422, "0" * 40),
    "countless unknown fields": (unknown_fields(100_001), 422, "body"),
    "surrogate in a value": (body(r'{"y": [1, 2], "id": "\ud800"}'), 400, "body"),
    "surrogate in a key": (body(rest=r', "\udc00": 1'), 400, "body"),
    "deep nesting": (b"[" * 100_000, 400, "body"),
    "invalid UTF-8": (b'{"x": "\xff"}', 400, "body"),
    "cut short": (body()[:-3], 400, "body"),
    "empty": (b"", 400, "body"),
    "array": (b"[]", 422, "body"),
    "null": (b"null", 422, "body"),
}


@pytest.mark.parametrize(("content", "status", "field"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_body_is_refused_by_field_and_not_echoed(client, content, status, field):
    response = client.post("/v1/categorize", content=content, headers=JSON)
    document = jobs.problem(response, status)
    assert document["errors"][0]["field"] == field
    assert document["detail"].startswith(field)
    assert "SECRET" not in response.text


@pytest.mark.parametrize(
    ("headers", "status", "field"),
    [
        ({}, 415, "Content-Type"),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415, "Content-Type"),
        (JSON | {"Content-Encoding": "gzip"}, 415, "Content-Encoding"),
        (JSON, 400, "body"),
    ],
)
def test_a_wrong_header_is_named(client, headers, status, field):
    response = client.post("/v1/categorize", content=gzip.compress(body()), headers=headers)
    assert jobs.problem(response, status)["errors"][0]["field"] == field


@pytest.mark.parametrize(
    "prefer",
    [
        "return=minimal",
        'respond-async, WAIT="60"',
        *(f"wait={value}" for value in ("9" * 999, "", "-1", "nan", "soon", "10s")),
    ],
)
def test_other_preferences_and_a_byte_order_mark_are_tolerated(client, prefer):
    headers = JSON | {"Prefer": prefer}
    response = client.post("/v1/categorize", content=b"\xef\xbb\xbf" + body(), headers=headers)
    assert response.status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/v1/jobs?limit=0",
        "/v1/jobs?before=" + "9" * 5_000,
        "/v1/jobs/a/results?page=0",
        "/v1/jobs/a/results?page=%ff",
        "/v1/jobs/a/results?offset=5",
    ],
    ids=lambda path: path[:30],
)
def test_a_wrong_parameter_is_named(client, path):
    path = path.replace("/a/", f"/{jobs.run(client, jobs.plate(1))['id']}/")
    name = path.partition("?")[2].partition("=")[0]
    assert jobs.problem(client.get(path), 422)["errors"][0]["field"] == name


def test_unknown_routes_methods_and_jobs(client):
    jobs.problem(client.post("/v1/categorise", json={}), 404)
    jobs.problem(client.get("/v1/jobs/%ff%00*"), 404)
    response = client.get("/v1/categorize")
    jobs.problem(response, 405)
    assert response.headers["Allow"] == "POST"


def test_a_body_of_64_mib_is_taken(client):
    response = client.post("/v1/categorize", content=body().ljust(64 * 2**20), headers=JSON)
    assert response.status_code == 200


def test_a_body_declared_too_large_is_refused_before_it_is_sent(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), 30) as connection:
        connection.sendall(
            b"POST /v1/categorize HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Type: application/json\r\nContent-Length: 10000000000\r\n\r\n"
        )
        assert connection.recv(1_000).startswith(b"HTTP/1.1 413")


def test_a_body_of_undeclared_length_is_refused_at_the_limit(client):
    parts = (b" " * 2**20 for _ in range(129))
    jobs.problem(client.post("/v1/categorize", content=parts, headers=JSON), 413)


def test_a_nearly_full_store_takes_work_again_once_jobs_are_deleted(api_client, redis_url):
    with Redis.from_url(redis_url) as redis:
        redis.config_set("maxmemory", "20mb")
    jobs.problem(api_client.post("/v1/categorize", json=jobs.plate(10_000)), 413)
    # Little is stored yet, but room is held for the results to come.
    first = jobs.submit(api_client, jobs.plate(1_500))
    response = api_client.post("/v1/categorize", json=jobs.plate(1_500))
    assert "full" in jobs.problem(response, 503)["detail"]
    assert int(response.headers["Retry-After"]) > 0
    api_client.delete(f"/v1/jobs/{first}")
    jobs.submit(api_client, jobs.plate(1_500))


def test_an_unreachable_store_gives_503_but_the_api_is_alive(api_client, redis_url):
    assert api_client.get("/v1/jobs").status_code == 200
    with Redis.from_url(redis_url) as redis:
        redis.shutdown()
    servers.wait_until(lambda: api_client.get("/v1/jobs").status_code != 200)
    for response in (
        api_client.post("/v1/categorize", json=jobs.plate(1)),
        api_client.get("/v1/jobs/a"),
        api_client.get("/readyz"),
    ):
        jobs.problem(response, 503)
        assert int(response.headers["Retry-After"]) > 0
    assert api_client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    "case", ["a body full of series", "groups", "a far cell", "formula nesting"]
)
def test_input_beyond_a_limit_is_refused(server_url, case):
    assert refusals.refuse(server_url, case)[0] in (413, 422)
