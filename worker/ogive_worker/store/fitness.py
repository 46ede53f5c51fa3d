"""Whether a store can be trusted with jobs, and whether this release may use it."""

from typing import Any

from redis import Redis

from ogive_worker.errors import StartupError
from ogive_worker.store import keys
from ogive_worker.store.queue import ChunkQueue
from ogive_worker.store.records import FORMAT

OLDEST_VERSION = 7


def check_server(redis: Redis) -> None:
    """By INFO alone, since a hosted store may not allow CONFIG."""
    facts: Any = redis.info()
    if int((version := str(facts["redis_version"])).partition(".")[0]) < OLDEST_VERSION:
        raise StartupError(f"The store is Redis {version}; Ogive needs {OLDEST_VERSION} or later.")
    if facts.get("cluster_enabled"):
        raise StartupError("The store is a cluster, which Ogive cannot use. Give it one server.")
    if (policy := facts.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise StartupError(
            f"The store would evict jobs: its maxmemory-policy is {policy}. Set it to noeviction."
        )


def check_format(redis: Redis, *, may_upgrade: bool) -> bool:
    """Whether an API of this format has taken the store into use. Raises if one of another has."""
    stored: Any = redis.get(keys.FORMAT_IN_USE)
    found = FORMAT if stored is None else int(stored)
    if found > FORMAT or (found < FORMAT and not may_upgrade):
        remedy = "Upgrade it" if found > FORMAT else "Upgrade the API first"
        raise StartupError(
            f"The store's jobs are in format {found}, and this release of Ogive has format "
            f"{FORMAT}. {remedy}."
        )
    return stored is not None and found == FORMAT


def takes_writes(redis: Redis) -> bool:
    facts: Any = redis.info("memory", "persistence")
    is_full = 0 < facts["maxmemory"] < facts["used_memory"]
    return not is_full and facts.get("aof_last_write_status", "ok") == "ok"


def warnings(redis: Redis) -> list[str]:
    """What the operator should put right, though jobs can be run."""
    found = []
    persistence: Any = redis.info("persistence")
    if not persistence.get("aof_enabled"):
        found.append(
            "The store does not persist jobs as it accepts them, and will LOSE them if it stops. "
            "Give it `appendonly yes` and `appendfsync always`."
        )
    elif persistence.get("aof_last_bgrewrite_status") == "err":
        found.append("The store failed to rewrite its log, so deleted jobs are still on its disk.")
    if others := ChunkQueue(redis).count_other_workers():
        found.append(f"Workers of another release are refused all work ({others}). Upgrade them.")
    return found
