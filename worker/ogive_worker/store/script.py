"""Runs the actions of jobs.lua."""

from importlib.resources import files
from typing import Any

from redis import Redis

from ogive_worker.store import keys

# Without its comments and indentation, since it is sent with every call.
_LINES = (files("ogive_worker.store") / "jobs.lua").read_text("utf-8").splitlines()
_SCRIPT = "\n".join(line.partition("--")[0].strip() for line in _LINES)


def change(client: Redis, action: str, job_id: str, *arguments: str | bytes | float) -> Any:
    own = (keys.record(job_id), keys.inputs(job_id), keys.results(job_id))
    names = (*own, keys.PENDING, keys.RESERVED, keys.STATISTICS, keys.OUTBOX)
    common = (action, job_id, keys.ENDED_CHANNEL, keys.OWNER_PREFIX)
    return client.eval(_SCRIPT, len(names), *names, *common, *arguments)
