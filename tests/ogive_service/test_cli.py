import socket
import subprocess
import sys

import pytest

from tests import servers
from tests.ogive_service import jobs


def refusal(*arguments, **variables):
    """The one line with which `ogive` refuses to start."""
    with servers.running(*servers.OGIVE, *arguments, **variables) as program:
        assert program.process.wait(60) == 1
        (line,) = program.output.splitlines()
    assert line.startswith("ogive: ")
    return line


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ogive_service", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "serve" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pydantic", "fastapi", "redis"}


def test_the_api_loads_no_numerical_library(redis_url):
    with (
        servers.api(redis_url, PYTHONPROFILEIMPORTTIME=1) as api,
        servers.client(api.url) as client,
    ):
        jobs.poll(client, jobs.submit(client, jobs.plate(3)))
        client.get("/openapi.json").raise_for_status()
        imported = {line.rpartition("|")[2].strip() for line in api.output.splitlines()}
    assert "fastapi" in imported
    assert not imported & {"numba", "scipy", "lmfit"}


@pytest.mark.parametrize("role", ["api", "worker"])
def test_a_role_needs_a_store(role):
    assert "Set OGIVE_REDIS_URL" in refusal(role)


@pytest.mark.parametrize(
    "url",
    [
        "redis://:hunter2@127.0.0.1:{port}/0",
        "redis://127.0.0.1:{port}/0?password=hunter2",
        "redis://:hunter2/x@127.0.0.1:{port}/0",
        "hunter2",
    ],
)
def test_an_unusable_store_is_reported_without_its_password(url):
    with servers.unused_port() as port:
        line = refusal("worker", OGIVE_REDIS_URL=url.format(port=port))
    assert "OGIVE_REDIS_URL" in line
    assert "hunter2" not in line


def test_a_wrong_password_is_reported():
    with servers.redis_server("--requirepass", "right") as url:
        assert "refused" in refusal("worker", OGIVE_REDIS_URL=f"{url}?password=wrong")


def test_a_bad_setting_is_named():
    assert "OGIVE_RETENTION_SECONDS" in refusal("worker", OGIVE_RETENTION_SECONDS="a week")


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "in use" in refusal("serve", "--port", port, "--data-dir", tmp_path)


def test_a_data_folder_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "file").touch()
    assert "--data-dir" in refusal("serve", "--port", 0, "--data-dir", tmp_path / "file")


def test_a_data_folder_in_use_is_reported(tmp_path):
    with servers.supervisor(tmp_path) as first:
        first.expect("Keeping jobs in")
        assert "Another" in refusal("serve", "--port", 0, "--data-dir", tmp_path)


def test_a_store_that_cannot_start_ends_the_supervisor(tmp_path):
    damaged = tmp_path / "store" / "appendonlydir"
    damaged.mkdir(parents=True)
    (damaged / "appendonly.aof.manifest").write_text("damaged")
    with servers.supervisor(tmp_path) as program:
        assert program.process.wait(60) == 1
        assert "server.log" in program.output.splitlines()[-1]
