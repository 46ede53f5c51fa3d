"""What the API does for the store between requests."""

import logging
import threading
from contextlib import suppress

from redis import Redis, RedisError

from ogive_worker.errors import StartupError
from ogive_worker.settings import Settings
from ogive_worker.store import erasure, fitness, keys
from ogive_worker.store.records import FORMAT

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 1


class Upkeep:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis, self._eraser = redis, erasure.Eraser(redis, settings.erase_seconds)
        self._warnings: list[str] = []
        self._was_stuck = False
        self._stopping = threading.Event()

    def start(self) -> None:
        self._round()
        threading.Thread(target=self._run, name="upkeep", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self) -> None:
        while not self._stopping.wait(_ROUND_SECONDS):
            self._round()

    def _round(self) -> None:
        # A store that is away or full is tried again, and one that a later release took is left.
        with suppress(RedisError, StartupError):
            known, self._warnings = self._warnings, fitness.warnings(self._redis)
            for warning in self._warnings:
                if warning not in known:
                    logger.warning(warning)
            if not fitness.check_format(self._redis, may_upgrade=True):
                erasure.note_earlier_jobs(self._redis)
                self._redis.set(keys.FORMAT_IN_USE, FORMAT)
            is_stuck = not fitness.takes_writes(self._redis)
            if self._was_stuck and not is_stuck:
                # A write that was cut short can leave a gap in the log, which a rewrite clears.
                self._redis.zadd(keys.REMOVALS, {"gap": 0})
            self._was_stuck = is_stuck
            self._eraser.tend()
