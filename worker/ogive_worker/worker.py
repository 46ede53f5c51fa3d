"""The RQ worker. It runs chunks in its own process, where the compiled kernels stay loaded."""

import faulthandler
import logging
import signal
import threading
import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.executions import Execution
from rq.job import Job
from rq.registry import StartedJobRegistry
from rq.serializers import JSONSerializer
from rq.timeouts import BaseDeathPenalty
from rq.utils import now
from rq.worker import WorkerStatus

from ogive_worker.errors import StartupError
from ogive_worker.heap import relax_collector, reuse_freed_memory
from ogive_worker.settings import Settings
from ogive_worker.store import fitness, keys
from ogive_worker.store.chunks import ChunkStore
from ogive_worker.store.connection import checked_url, connect
from ogive_worker.store.queue import CHUNK_TASK, QUEUE_NAMES, ChunkQueue, Ticket
from ogive_worker.task import run_chunk
from ogive_worker.warming import get_ready

logger = logging.getLogger(__name__)

_BEATS_PER_LEASE = 4
_TURNS_PER_REVERSAL = 4
# Expired leases are noticed only in maintenance, which waits for a worker to stop blocking.
_MAINTENANCE_SECONDS = 1
_BLOCKING_SECONDS = 1
# Long enough for the store to restart.
_PATIENCE_SECONDS = 60


class ChunkJob(Job):
    """An RQ job that can run only the chunk task, whatever functions the queue names."""

    success_callback = failure_callback = stopped_callback = None

    @property
    def func(self) -> Callable[..., None]:
        if self.func_name != CHUNK_TASK:
            raise ValueError(f"{self.func_name!r} is not a task of Ogive.")
        return lambda *fields: run_chunk(ChunkStore(self.connection), Ticket(*fields))


class NoTimeout(BaseDeathPenalty):
    """The task watches its own time. RQ's timeout cannot interrupt compiled code."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class ChunkWorker(SimpleWorker):
    """Holds a short lease, renewed by a thread, so that its death is noticed in seconds."""

    death_penalty_class = NoTimeout
    max_connection_wait_time = 2.0

    def __init__(self, redis: Redis, settings: Settings, *, express: bool) -> None:
        super().__init__(
            # Never one queue alone, for which RQ takes another way that needs more bookkeeping.
            QUEUE_NAMES[:-1] if express else QUEUE_NAMES,
            name=(keys.EXPRESS_PREFIX if express else keys.WORKER_PREFIX) + uuid4().hex,
            connection=redis,
            job_class=ChunkJob,
            serializer=JSONSerializer,
            maintenance_interval=_MAINTENANCE_SECONDS,
        )
        self._lease_seconds, self._heartbeat_file = settings.lease_seconds, settings.heartbeat_file
        self._chunks = ChunkQueue(redis)
        self._turns = 0

    @property
    def dequeue_timeout(self) -> int:
        return _BLOCKING_SECONDS

    @property
    def was_asked_to_stop(self) -> bool:
        return self._shutdown_requested_date is not None

    def reorder_queues(self, reference_queue: Queue) -> None:
        """The longer jobs now and then go first, or a stream of short ones would starve them."""
        self._turns += 1
        self._ordered_queues = self.queues[:: 1 if self._turns % _TURNS_PER_REVERSAL else -1]

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return self._lease_seconds

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """Left to the thread. RQ would beat several times a chunk, with a lease of minutes."""

    def register_birth(self) -> None:
        super().register_birth()  # type: ignore[no-untyped-call]
        threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True).start()

    # RQ records each stage of a job and of its worker, in five round trips that would take longer
    # than a short chunk does. Nothing reads them: the lease alone says that a chunk is running.

    def set_state(self, state: str, pipeline: Pipeline | None = None) -> None:
        self._state = state

    def check_for_suspension(self, burst: bool) -> None:
        pass

    def prepare_execution(self, job: Job) -> Execution:
        execution = Execution(uuid4().hex, job.id, self.connection)
        execution._job, self.executions[execution.id] = job, execution
        self.set_state(WorkerStatus.BUSY)
        self._renew(execution, self.connection, xx=False)
        return execution

    def _renew(self, execution: Execution, client: Any, *, xx: bool) -> None:
        registry = execution.job.started_job_registry
        registry.add_execution(execution, client, ttl=self._lease_seconds, xx=xx)

    def prepare_job_execution(self, job: Job, remove_from_intermediate_queue: bool = False) -> None:
        pass

    def handle_execution_ended(self, job: Job, queue: Queue, heartbeat_ttl: int) -> None:
        pass

    def handle_job_success(
        self, job: Job, queue: Queue, started_job_registry: StartedJobRegistry, execution: Execution
    ) -> None:
        """One round trip in place of RQ's ten: a ticket has no result and no dependants."""
        with self.connection.pipeline() as transaction:
            started_job_registry.remove_execution(execution, pipeline=transaction)
            transaction.delete(job.key)
            transaction.execute()
        del self.executions[execution.id]

    def unsubscribe(self) -> None:
        """Left to the exit. RQ's way races with its listener and can hang for a minute."""

    def run_maintenance_tasks(self) -> None:
        """In place of RQ's, which takes 35 round trips, under locks that outlive a dead worker."""
        self.last_cleaned_at = now()  # type: ignore[assignment]
        try:
            if fitness.check_format(self.connection, may_upgrade=False):
                self._chunks.adopt_earlier()
        except StartupError as refusal:
            raise SystemExit(f"ogive: {refusal}") from None  # which alone RQ lets pass
        for ticket in self._chunks.requeue_lost():
            logger.warning(
                "Chunk %d was lost, and is queued again.",
                ticket.chunk,
                extra={"job_id": ticket.job_id},
            )

    def _keep_beating(self) -> None:
        while True:
            try:
                with self.connection.pipeline() as pipeline:
                    super().heartbeat(self._lease_seconds, pipeline)
                    for execution in list(self.executions.values()):
                        self._renew(execution, pipeline, xx=True)
                    pipeline.execute()
                if self._heartbeat_file:
                    self._heartbeat_file.touch()
            except (RedisError, OSError) as error:
                logger.warning("Missed a heartbeat: %s.", type(error).__name__)
            time.sleep(self._lease_seconds / _BEATS_PER_LEASE)


def work(settings: Settings, *, express: bool = False) -> bool:
    """Run chunks until a signal asks to stop (True) or the store fails for good (False).

    An `express` worker takes only short jobs, and so is free for them however long others run.
    """
    url = checked_url(settings, may_upgrade=False)
    get_ready()  # before registering, so that a worker which counts as ready answers at once
    relax_collector()
    reuse_freed_memory()
    faulthandler.register(signal.SIGALRM, chain=True)  # shows where a series hung
    worker = ChunkWorker(
        connect(url, patience_seconds=_PATIENCE_SECONDS), settings, express=express
    )
    logger.info("A worker is taking jobs.")
    worker.work(logging_level="WARNING")
    return worker.was_asked_to_stop
