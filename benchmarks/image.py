"""Builds the image and runs it as docker-compose.yml says, with no container engine.

Run as root with `python -m benchmarks.image`. It needs debootstrap, buildah and docker-compose,
and builds what is committed. Debian's own Python stands in for the Dockerfile's base image, this
machine's redis-server for the Redis image, and loopback for the network between containers.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.installs import call, categorizes
from tests import servers

PACKAGES = "python3,python3-venv,python-is-python3,ca-certificates"
DOT_ENV = "OGIVE_API_KEYS=key\nOGIVE_REDIS_PASSWORD=secret\nOGIVE_RETENTION_SECONDS=3600\n"


class Buildah:
    def __init__(self, folder):
        storage = "--root", folder / "images", "--runroot", folder / "run"
        self.command = [*map(str, ("buildah", *storage, "--storage-driver", "vfs"))]

    def __call__(self, *arguments):
        environment = servers.environment(BUILDAH_ISOLATION="chroot")
        command = [*self.command, *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True).strip()


def build(buildah, clone, system):
    name = re.search(r"^FROM (\S+)", (clone / "Dockerfile").read_text(), re.MULTILINE)[1]
    base = buildah("from", "scratch")
    buildah("copy", base, system, "/")
    buildah("config", "--env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", base)
    if certificates := os.environ.get("PIP_CERT"):
        buildah("copy", base, certificates, "/etc/pip.pem")
        buildah("config", "--env", "PIP_CERT=/etc/pip.pem", base)
    buildah("commit", "--quiet", "--rm", base, f"docker.io/library/{name}")
    start = time.perf_counter()
    buildah("bud", "--pull-never", "--tag", "ogive", clone)
    size = json.loads(buildah("images", "--json", "ogive"))[0]["size"]
    print(f"built {size} in {time.perf_counter() - start:.0f} s", flush=True)


def end_all(processes):
    """buildah passes no signal on to what it runs."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def run(buildah, clone):
    (clone / ".env").write_text(DOT_ENV)
    resolved = subprocess.check_output(
        ["docker-compose", "config", "--format", "json"], cwd=clone, env=servers.environment()
    )
    services = json.loads(resolved)["services"]
    entrypoint = json.loads(buildah("inspect", "ogive"))["OCIv1"]["config"]["Entrypoint"]
    with ExitStack() as stack:
        flags = services.pop("redis")["command"][1:]
        url = stack.enter_context(servers.redis_server(*flags, tcp=True))
        address, programs, inside = url.removeprefix("redis://"), {}, {}
        for name, service in services.items():
            variables = [
                f"--env={variable}={value.replace('redis:6379/0', address)}"
                for variable, value in service["environment"].items()
            ]
            inside[name] = (
                "run",
                "--isolation",
                "chroot",
                *variables,
                buildah("from", "ogive"),
                "--",
            )
            # Compose would publish the port on loopback alone.
            command = [word.replace("0.0.0.0", "127.0.0.1") for word in service["command"]]
            started = servers.running(*buildah.command, *inside[name], *entrypoint, *command)
            programs[name] = program = stack.enter_context(started)
            program.expect("listening|taking jobs")
            stack.callback(end_all, psutil.Process(program.process.pid).children(recursive=True))
        categorizes(programs["api"].url, "key")
        with servers.client(programs["api"].url, "key") as client:
            ready = client.get("/readyz").json()
            assert (ready["workers"], ready["express_workers"], ready["warnings"]) == (1, 1, [])
            route = client.get("/docs/", headers={"X-Forwarded-Proto": "https"})
            assert route.headers["location"].startswith("https://")
        for name, service in services.items():
            kind, *check = service["healthcheck"]["test"]
            buildah(*inside[name], *["sh", "-c"] * (kind == "CMD-SHELL"), *check)
            assert "Compiling" not in programs[name].output
    print(f"ok: {', '.join(services)} serve the example and pass their health checks")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", type=Path, help="a folder that debootstrap has already filled")
    system = parser.parse_args().system
    for program in ("debootstrap", "buildah", "docker-compose"):
        if not shutil.which(program):
            parser.error(f"{program} is not on PATH")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)
        call("git", "clone", "-q", servers.ROOT, folder / "clone")
        if system is None:
            system, variant = folder / "system", ("--variant=minbase", f"--include={PACKAGES}")
            call("debootstrap", *variant, "bookworm", system, stdout=subprocess.DEVNULL)
        buildah = Buildah(folder)
        build(buildah, folder / "clone", system)
        run(buildah, folder / "clone")


if __name__ == "__main__":
    main()
