"""The names of everything in Redis, besides RQ's own keys. All but the secret expire."""

PENDING = "ogive:pending"  # hash: the ticket of each chunk that is queued or running
RESERVED = "ogive:reserved"  # sorted set: open jobs by the bytes of results still to come
SUSPECTS = "ogive:suspects"  # set: pending chunks that the last sweep found nowhere
SWEEP_LOCK = "ogive:sweep"
STATISTICS = "ogive:statistics"  # hash: counters and histogram buckets
OUTBOX = "ogive:outbox"  # sorted set: ended jobs by the time of their webhook's next attempt
WEBHOOK_SECRET = "ogive:webhook-secret"
OWNER_PREFIX = "ogive:owner:"

ENDED_CHANNEL = "ogive:ended"  # carries the `News` of each job that ends or is deleted

# For a curve or two, for a plate, and for the rest, in order of priority.
QUICK_QUEUE, SMALL_QUEUE, LARGE_QUEUE = "ogive-quick", "ogive-small", "ogive-large"
WORKER_PREFIX, EXPRESS_PREFIX = "ogive-", "express-"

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

    Beside them are its packed FITS and, in a job with a plate, its MEASURES.
    A field `counted:N` says that chunk N is in the record's counts.
    """
    return f"ogive:results:{job_id}"


def jobs_of(owner: str) -> str:
    """Sorted set: job ids by time of creation. jobs.lua names an owner's other keys."""
    return f"{OWNER_PREFIX}{owner}:jobs"


def delivery_lock(job_id: str) -> str:
    return f"ogive:delivering:{job_id}"
