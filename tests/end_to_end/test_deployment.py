"""Ogive among the things that an operator puts around it."""

import json
import re
import shutil
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from types import SimpleNamespace

import httpx
import psutil
import pytest
import trustme
import yaml
from redis import Redis
from rq import Worker

from ogive.numerics import jit
from ogive_worker.settings import Settings
from ogive_worker.store import keys
from tests import servers
from tests.ogive_service import jobs
from tests.ogive_service.test_cli import refusal

NGINX = """
daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
  access_log off; client_body_temp_path {folder}; proxy_temp_path {folder};
  fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};
    location /lab/ogive/ {{ proxy_pass {upstream}; }}
  }}
}}
"""


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """The files of a private authority, and of a server on loopback that it vouches for."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        folder / "own.pem"
    )
    return SimpleNamespace(ca=folder / "ca.pem", pem=folder / "own.pem")


@pytest.mark.parametrize("ending", ["/", ""], ids=["prefix taken off", "prefix passed on"])
def test_behind_a_proxy_with_tls_and_a_prefix(redis_url, tls, tmp_path, ending):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not installed")
    with servers.unused_port() as port:
        public = f"https://127.0.0.1:{port}/lab/ogive"
    with servers.api(redis_url, OGIVE_PUBLIC_URL=public, OGIVE_API_KEYS="key") as api:
        text = NGINX.format(folder=tmp_path, port=port, pem=tls.pem, upstream=api.url + ending)
        (tmp_path / "nginx.conf").write_text(text)
        trusted = ssl.create_default_context(cafile=tls.ca)
        with (
            servers.running(nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"),
            httpx.Client(base_url=public, verify=trusted, trust_env=False, timeout=60) as client,
        ):
            servers.wait_until((tmp_path / "pid").exists)
            assert client.get("/v1/jobs").status_code == 401
            page = client.get("/docs").text
            assets = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page)
            assert {client.get(client.base_url.join(each)).status_code for each in assets} == {200}
            assert client.get("/openapi.json").json()["servers"] == [{"url": "/lab/ogive"}]
            assert client.get("/").is_success
            assert client.get("/web/main.js").is_success

            client.headers.update({"Authorization": "Bearer key"} | jobs.ASYNC)
            for _ in range(2):
                reply = client.post("/v1/categorize", json=jobs.plate(1))
            assert reply.headers["location"] == f"{public}/v1/jobs/{reply.json()['id']}"
            following = client.get("/v1/jobs?limit=1").json()["next"]
            assert following.startswith(f"{public}/v1/jobs?")
            assert len(client.get(following).json()["jobs"]) == 1


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.put((self.path, json.loads(body)["data"]["id"]))
        if self.path == "/slow":
            self.server.ending.wait()
        self.send_response(204)
        self.end_headers()


@contextmanager
def receiver(pem):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.calls, server.ending = Queue(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", server.calls
        finally:
            server.ending.set()
            server.shutdown()


def test_a_webhook_passes_those_of_another_key_to_a_host_of_a_private_authority(redis_url, tls):
    def end_job(client, path):
        job_id = jobs.submit(client, jobs.plate(1) | {"webhook_url": f"https://{host}{path}"})
        return client.post(f"/v1/jobs/{job_id}/cancel").json()["id"]

    settings = {"OGIVE_API_KEYS": "ada,bo", "OGIVE_CA_FILE": tls.ca}
    with (
        receiver(tls.pem) as (host, calls),
        servers.api(redis_url, OGIVE_WEBHOOK_HOSTS=host, **settings) as api,
        servers.client(api.url, "ada") as ada,
        servers.client(api.url, "bo") as bo,
    ):
        for _ in range(40):
            end_job(ada, "/slow")
        assert {calls.get(timeout=60)[0] for _ in range(8)} == {"/slow"}
        job_id = end_job(bo, "/quick")
        assert calls.get(timeout=60) == ("/quick", job_id)
        api.process.kill()  # or it would wait for the slow ones


def test_a_store_with_tls_from_a_private_authority(tls):
    if not shutil.which("redis-server"):
        pytest.skip("The bundled store has no TLS")
    with servers.unused_port() as port:
        url = f"rediss://127.0.0.1:{port}/0"
    files = "--tls-cert-file", tls.pem, "--tls-key-file", tls.pem, "--tls-auth-clients", "no"
    with servers.redis_server("--tls-port", port, *files):
        assert "OGIVE_CA_FILE" in refusal("worker", OGIVE_REDIS_URL=url)
        with (
            servers.api(url, OGIVE_CA_FILE=tls.ca) as api,
            servers.worker(url, OGIVE_CA_FILE=tls.ca),
            servers.client(api.url) as client,
        ):
            assert jobs.run(client, jobs.plate(1))["status"] == "finished"


@pytest.mark.parametrize(
    ("flags", "word"),
    [(("--cluster-enabled", "yes"), "cluster"), (("--maxmemory-policy", "volatile-lru"), "evict")],
)
def test_an_unfit_store_is_refused(flags, word):
    # A cluster would open a port for its bus, which it takes to be this one.
    with servers.unused_port() as port:
        bus = "--cluster-port", port
    with servers.redis_server(*flags, *bus, tcp=True) as url:
        assert word in refusal("api", "--port", 0, OGIVE_REDIS_URL=url)


def test_a_store_that_forgets_and_workers_of_another_release_are_told_of(redis_url):
    with (
        Redis.from_url(redis_url) as redis,
        servers.api(redis_url) as api,
        servers.worker(redis_url) as worker,
        servers.client(api.url) as client,
    ):
        servers.wait_until(lambda: client.get("/readyz").is_success)
        (warning,) = client.get("/readyz").json()["warnings"]
        assert "LOSE" in warning
        api.expect("LOSE")
        redis.config_set("appendonly", "yes")

        # As the release with format 1 named its workers and their queues.
        earlier = Worker(["ogive-quick", "ogive-small"], name="ogive-1f", connection=redis)
        earlier.register_birth()
        with redis.pubsub() as subscription:
            subscription.subscribe(earlier.pubsub_channel_name)
            api.expect("another release")
            ready = client.get("/readyz").json()
        assert (ready["workers"], len(ready["warnings"])) == (1, 1)
        with servers.paused([psutil.Process(worker.process.pid)]):
            for _ in range(2):
                jobs.submit(client, jobs.plate(1))
            assert [queue.count for queue in earlier.queues] == [0, 0]
            assert not redis.exists("ogive:pending")

        redis.set(keys.FORMAT_IN_USE, 99)
        assert worker.process.wait(60) == 1
        assert "format 99" in worker.output
        assert "format 99" in refusal("worker", OGIVE_REDIS_URL=redis_url)


def test_a_worker_on_its_own_gives_blas_one_thread(redis_url, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    script = (
        "import ogive_service.cli as cli, threadpoolctl; cli._start(); import numpy;"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    with servers.running(servers.OGIVE[0], "-c", script) as program:
        assert (program.process.wait(60), program.output) == (0, "{1}\n")


def test_another_processor_has_kernels_of_its_own():
    script = "from ogive.numerics.jit import cache_folder; print(cache_folder())"
    with servers.running(servers.OGIVE[0], "-c", script, NUMBA_CPU_NAME="generic") as program:
        assert program.process.wait(60) == 0
        assert program.output.strip() != str(jit.cache_folder())
        assert program.output.startswith(str(jit.cache_folder().parent))


def test_compose_passes_on_every_setting():
    services = yaml.safe_load((servers.ROOT / "docker-compose.yml").read_text())["services"]
    passed = services["api"]["environment"] | services["worker"]["environment"]
    of_serve = {"store_memory", "store_log_folder"}
    for name in (f"OGIVE_{each.upper()}" for each in Settings.model_fields.keys() - of_serve):
        assert f"${{{name}:" in passed[name] or name == "OGIVE_HEARTBEAT_FILE"
