"""Schemathesis over the whole OpenAPI document. Run as `python -m benchmarks.conformance`.

Further arguments go to Schemathesis. The service allows no webhook host, so nothing leaves it.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import servers

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)


def main():
    with servers.serve(OGIVE_API_KEYS="key") as url, TemporaryDirectory() as scratch:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"]
        command += ["--checks", ",".join(CHECKS), "--header", "Authorization: Bearer key"]
        command += ["--header", "Prefer: wait=5", "--seed", "2027", "--max-examples", "50"]
        variables = servers.environment(NO_PROXY="127.0.0.1")
        return subprocess.run([*command, *sys.argv[1:]], cwd=scratch, env=variables).returncode


if __name__ == "__main__":
    sys.exit(main())
