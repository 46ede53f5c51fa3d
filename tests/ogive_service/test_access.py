"""Keys, idempotency, quotas, webhooks, metrics and logs, on one service that has keys."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests import servers
from tests.ogive_service import jobs
from tests.ogive_service.jobs import ASYNC, plate, problem
from tests.ogive_service.test_uploads import FILES


class Receiver(BaseHTTPRequestHandler):
    """Answers with the statuses that the path lists, one for each attempt."""

    def do_POST(self):
        calls = self.server.calls.setdefault(self.path, [])
        calls.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
        self.send_response(int(self.path.split("/")[len(calls)]))
        self.send_header("Location", "/204/redirected")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def lab():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        receiver.calls, host = {}, f"127.0.0.1:{receiver.server_port}"
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        settings = {"OGIVE_API_KEYS": "key-of-ada, key-of-bo", "OGIVE_WEBHOOK_HOSTS": host}
        with (
            TemporaryDirectory() as folder,
            servers.supervisor(folder, **settings, OGIVE_MAX_OPEN_SECONDS=5) as program,
            servers.client(program.url, "key-of-ada") as ada,
            servers.client(program.url, "key-of-bo") as bo,
        ):
            yield SimpleNamespace(program=program, ada=ada, bo=bo, host=host, calls=receiver.calls)
        receiver.shutdown()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer key-of-cy", "Basic key-of-ada"])
def test_every_route_under_v1_needs_a_key(lab, header):
    paths = lab.ada.get("/openapi.json").json()["paths"]
    for path, routes in paths.items():
        for method in routes:
            response = lab.ada.request(method, path, headers={"Authorization": header})
            assert (response.status_code == 401) == path.startswith("/v1"), path


def test_a_job_is_visible_only_to_its_key(lab):
    job_id = jobs.run(lab.ada, plate(2))["id"]
    paths = lab.ada.get("/openapi.json").json()["paths"]
    routes = [(m, p.format(job_id=job_id)) for p in paths if "{job_id}" in p for m in paths[p]]
    assert len(routes) >= 8
    for method, path in routes:
        problem(lab.bo.request(method, path), 404)
    assert job_id not in lab.bo.get("/v1/jobs").text
    assert job_id in lab.ada.get("/v1/jobs").text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "attacker.example"}, 403),
        ({"Host": "127.0.0.1.attacker.example"}, 403),
        ({"Origin": "https://attacker.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
    ],
)
def test_without_keys_only_this_machine_is_served(client, lab, headers, status):
    assert client.get("/v1/jobs", headers=headers).status_code == status
    assert lab.ada.get("/v1/jobs", headers=headers).status_code == 200


def test_without_keys_the_api_listens_only_on_loopback(redis_url):
    command = (*servers.OGIVE, "api", "--host", "0.0.0.0", "--port", 0)
    with servers.running(*command, OGIVE_REDIS_URL=redis_url) as program:
        assert program.process.wait(60) == 1
        assert "Set OGIVE_API_KEYS" in program.output


def test_a_replay_gives_the_same_job_even_in_a_race(lab):
    def post(client=lab.ada, count=300):
        return client.post("/v1/categorize", json=plate(count), headers={"Idempotency-Key": "R-1"})

    before = servers.metric(lab.ada, "ogive_jobs_total", status="submitted")
    with ThreadPoolExecutor(12) as pool:
        replies = [future.result().json() for future in [pool.submit(post) for _ in range(12)]]
    (job_id,) = {job["id"] for job in [*replies, post().json()]}
    assert servers.metric(lab.ada, "ogive_jobs_total", status="submitted") == before + 1
    assert problem(post(count=3), 422)["errors"][0]["field"] == "Idempotency-Key"
    assert post(lab.bo).json()["id"] != job_id
    lab.ada.delete(f"/v1/jobs/{job_id}")
    assert post(count=3).json()["status"] == "finished"


def test_a_form_is_the_same_request_only_with_the_same_fields(lab):
    def post(**data):
        headers = {"Idempotency-Key": "R-2"}
        return lab.ada.post("/v1/categorize/file", files=FILES, data=data, headers=headers)

    assert post().json()["id"] == post().json()["id"]
    problem(post(options='{"detail": true}'), 422)


def test_a_key_with_too_much_work_must_wait_and_others_need_not(lab):
    long = jobs.slow_plate(2_000)
    job_id = jobs.submit(lab.ada, long)
    refusal = lab.ada.post("/v1/categorize", json=long, headers=ASYNC)
    assert (problem(refusal, 429)["status"], refusal.headers["retry-after"]) == (429, "5")
    assert jobs.run(lab.ada, plate(1))["status"] == "finished"
    lab.bo.delete(f"/v1/jobs/{jobs.submit(lab.bo, long)}")
    lab.ada.post(f"/v1/jobs/{job_id}/cancel")
    lab.ada.delete(f"/v1/jobs/{jobs.submit(lab.ada, long)}")


def test_a_webhook_is_signed_retried_and_never_redirected(lab):
    request = plate(2) | {"webhook_url": f"http://{lab.host}/500/307/204", "metadata": {"run": "é"}}
    job_id = jobs.run(lab.ada, request)["id"]
    delivered = {"status": "delivered", "attempts": 3}
    servers.wait_until(lambda: jobs.poll(lab.ada, job_id)["webhook"] == delivered)
    ours, theirs = (c.get("/v1/webhook-secret").json()["secret"] for c in (lab.ada, lab.bo))
    assert list(lab.calls) == ["/500/307/204"]
    for body, headers in lab.calls["/500/307/204"]:
        event = Webhook(ours).verify(body, headers)
        assert (event["type"], event["data"]["id"]) == ("job.finished", job_id)
        assert (event["data"]["metadata"], headers["webhook-id"]) == ({"run": "é"}, f"msg_{job_id}")
        with pytest.raises(WebhookVerificationError):
            Webhook(theirs).verify(body, headers)


def test_a_webhook_to_an_unlisted_host_is_refused(lab, client):
    with servers.unused_port() as port:
        other = f"127.0.0.1:{port}"
        for sender, url, cause in [
            (client, f"http://{lab.host}/204", "OGIVE_WEBHOOK_HOSTS"),
            (lab.ada, f"http://{other}/", "OGIVE_WEBHOOK_HOSTS"),
            (lab.ada, f"http://{lab.host}@{other}/", "without a user"),
            (lab.ada, f"ftp://{lab.host}/", "http or https"),
            (lab.ada, "http://127.0.0.1:port/", "valid URL"),
        ]:
            response = sender.post("/v1/categorize", json=plate(1) | {"webhook_url": url})
            (fault,) = problem(response, 422)["errors"]
            assert (fault["field"], cause in fault["message"]) == ("webhook_url", True), url


def test_metrics_count_waits_work_and_failures(lab):
    def counts():
        return [
            servers.metric(lab.ada, "ogive_series_total", status="error"),
            servers.metric(lab.ada, "ogive_waiting_seconds_count"),
            servers.metric(lab.ada, "ogive_fitting_seconds_bucket", le="16.0"),
        ]

    before = counts()
    jobs.run(lab.ada, {"x": [1], "series": [{"y": [1]}]})
    assert counts() == [count + 1 for count in before]
    assert servers.metric(lab.ada, "ogive_queue_depth", queue="ogive-quick") == 0


def test_logs_are_json_with_ids_but_no_keys_or_readings(lab):
    request = {"x": [1, 2], "series": [{"y": [271.828, 1]}]}
    response = lab.ada.post(
        "/v1/categorize?key-of-bo", json=request, headers={"X-Request-ID": "r.7"}
    )
    lab.ada.post("/v1/categorize", json=request | {"x": "271.828"})
    line = json.loads(lab.program.expect(r'.*"r\.7".*')[0])
    assert (line["job_id"], line["route"]) == (response.json()["id"], "/v1/categorize")
    assert response.headers["x-request-id"] == line["request_id"]
    assert "key-of" not in lab.program.output
    assert "271.828" not in lab.program.output


@pytest.mark.parametrize("client_program", ["example", "command"])
def test_the_clients_send_their_key(lab, client_program):
    request, url = "examples/two_wells.json", lab.program.url
    command = {
        "example": [sys.executable, "examples/lims_client.py", url, "R-3", request],
        "command": [*servers.OGIVE, "categorize", request, "--url", url],
    }[client_program]
    variables = servers.environment(OGIVE_API_KEY="key-of-ada", NO_PROXY="127.0.0.1")
    printed = subprocess.check_output(command, cwd=servers.ROOT, env=variables, text=True)
    assert "A1 sigmoidal" in " ".join(printed.split())
