"""The names of everything in Redis, besides RQ's own keys. All but the first three expire.

Whatever leads a worker to a chunk is named for the format, so that one of another finds no work.
"""

from ogive_worker.store.records import FORMAT

FORMAT_IN_USE = "ogive:format"
WEBHOOK_SECRET = "ogive:webhook-secret"
REMOVALS = "ogive:removals"  # sorted set: jobs that may be on disk, by when they left or will leave

PENDING = f"ogive:pending:{FORMAT}"  # hash: the ticket of each chunk that is queued or running
SUSPECTS = f"ogive:suspects:{FORMAT}"  # set: pending chunks that the last sweep found nowhere
SWEEP_LOCK = f"ogive:sweep:{FORMAT}"
RESERVED = "ogive:reserved"  # sorted set: open jobs by the bytes of results still to come
RESERVED_SUM = "ogive:reserved-sum"
STATISTICS = "ogive:statistics"  # hash: counters and histogram buckets
OUTBOX = "ogive:outbox"  # sorted set: ended jobs whose webhooks are yet to go to their owners'
SENDERS = "ogive:senders"  # set: the owners that have had webhooks
OWNER_PREFIX = "ogive:owner:"

ENDED_CHANNEL = "ogive:ended"  # carries the `News` of each job that ends or is deleted

# For a curve or two, for a plate, and for the rest, in order of priority.
QUEUE_SUFFIX = f"-{FORMAT}"
QUICK_QUEUE, SMALL_QUEUE, LARGE_QUEUE = (
    f"ogive-{size}{QUEUE_SUFFIX}" for size in ("quick", "small", "large")
)
WORKER_KINDS = "ogive", "express"  # with which the names of workers begin, in every release
WORKER_PREFIX, EXPRESS_PREFIX = (f"{kind}{FORMAT}-" for kind in WORKER_KINDS)

BLANKS, PLATE = "blanks", "plate"  # fields
FITS, MEASURES = "fits:", "measures:"  # each with the number of a chunk, as in jobs.lua


def record(job_id: str) -> str:
    """Hash: the fields of a `JobRecord`."""
    return f"ogive:job:{job_id}"


def inputs(job_id: str) -> str:
    """Hash: each chunk's packed wells, by chunk number; and the BLANKS as JSON."""
    return f"ogive:input:{job_id}"


def results(job_id: str) -> str:
    """Hash: each chunk's results as JSON objects joined by commas, by number; and the PLATE.

    All but short results are compressed. Beside them are the chunk's packed FITS and, in a job with
    a plate, its MEASURES. A field `counted:N` says that chunk N is in the record's counts, and
    holds the size of its JSON.
    """
    return f"ogive:results:{job_id}"


def parts(job_id: str) -> str:
    """Hash: the results so far of chunks that take several turns, by `chunk:first series`.

    As among the results, a field `counted:` and that name says that the record knows of them.
    """
    return f"ogive:parts:{job_id}"


def of_job(job_id: str) -> tuple[str, ...]:
    return record(job_id), inputs(job_id), results(job_id), parts(job_id)


def jobs_of(owner: str) -> str:
    """Sorted set: job ids by time of creation. jobs.lua names an owner's other keys."""
    return f"{OWNER_PREFIX}{owner}:jobs"


def lane(owner: str, queue: str) -> str:
    """List: the owner's tickets for a queue. Only the first is in the queue itself."""
    return f"{OWNER_PREFIX}{owner}:{queue}"


def slow_mark(owner: str, operation: str) -> str:
    """While this exists, the owner's short jobs of that operation are taken for long ones."""
    return f"{OWNER_PREFIX}{owner}:slow:{operation}"


def outbox_of(owner: str) -> str:
    """Sorted set: ended jobs by the time of their webhook's next attempt."""
    return f"{OWNER_PREFIX}{owner}:outbox"


def delivery_lock(job_id: str) -> str:
    return f"ogive:delivering:{job_id}"
