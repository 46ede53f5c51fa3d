"""The job store: the only code that knows what is in Redis, and under which keys."""
