"""The names of everything in Redis, besides RQ's own keys. Every one of these keys expires."""

JOBS = "ogive:jobs"  # sorted set: job ids by time of creation
PENDING = "ogive:pending"  # hash: the ticket of each chunk that has no result yet
RESERVED = "ogive:reserved"  # sorted set: open jobs by the bytes of results still to come
SUSPECTS = "ogive:suspects"  # set: pending chunks that the last sweep found nowhere
SWEEP_LOCK = "ogive:sweep"

ENDED_CHANNEL = "ogive:ended"  # carries the `News` of each job that ends or is deleted

# Workers empty the first queue before they look at the second.
SMALL_QUEUE = "ogive-small"
LARGE_QUEUE = "ogive-large"
WORKER_PREFIX = "ogive-"

BLANKS, PLATE = "blanks", "plate"  # fields


def record(job_id: str) -> str:
    """Hash: the fields of a `JobRecord`."""
    return f"ogive:job:{job_id}"


def inputs(job_id: str) -> str:
    """Hash: each chunk's packed series, by chunk number; and the BLANKS as JSON."""
    return f"ogive:input:{job_id}"


def results(job_id: str) -> str:
    """Hash: each chunk's results as JSON objects joined by commas, by number; and the PLATE."""
    return f"ogive:results:{job_id}"
