"""Installs Ogive as its users do, and runs it outside the checkout.

Run as `python -m benchmarks.installs PYTHON...`, with the interpreters to try. It installs what is
committed, as a wheel and from a git URL. `python -m benchmarks.image` tries the container image.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import servers

REQUEST = json.loads((servers.ROOT / "examples" / "two_wells.json").read_text())
NO_CHECKOUT = {"PYTHONPATH": ""}


def call(*command, variables=NO_CHECKOUT, **options):
    environment = servers.environment(**variables)
    subprocess.run(list(map(str, command)), check=True, env=environment, **options)


def categorizes(url, key=None):
    with servers.client(url, key) as client:
        job = client.post("/v1/categorize", json=REQUEST, headers={"Prefer": "wait=100"}).json()
        picture = client.get(f"/v1/jobs/{job['id']}/plot.png")
        assert job["summary"] == {"no_signal": 1, "sigmoidal": 1}
        assert picture.is_success
        assert client.get("/").is_success


def try_serve(python, source, folder):
    call(python, "-m", "venv", folder / "venv")
    call(folder / "venv/bin/pip", "install", "-q", "--disable-pip-version-check", source)
    serve = (folder / "venv/bin/ogive", "serve", "--port", 0, "--data-dir", folder / "data")
    for path in (Path(shutil.which("redis-server")).parent, folder):
        variables = NO_CHECKOUT | {"PATH": path, "NUMBA_CACHE_DIR": folder / "kernels"}
        with servers.running(*serve, cwd=folder, **variables) as program:
            categorizes(program.url)
            store = re.search(r"\w+-server", program.output)[0]
            print(f"ok: {python}, {str(source)[-20:]}, with {store}", flush=True)


def main():
    with TemporaryDirectory() as scratch:
        clone = Path(scratch) / "clone"
        call("git", "clone", "-q", servers.ROOT, clone)
        call(sys.argv[1], "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, clone)
        (wheel,) = Path(scratch).glob("*.whl")
        for python in sys.argv[1:]:
            for source in (wheel, f"git+file://{clone}"):
                with TemporaryDirectory() as folder:
                    try_serve(python, source, Path(folder))


if __name__ == "__main__":
    main()
