"""The most that one request may ask for."""

MAX_SERIES = 100_000
MAX_POINTS = 100_000  # in one series
MAX_STARTS = 1_000
MAX_ID_LENGTH = 256
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 16
MAX_AT = 10_000
# `at` is sent once and answered for every series, so the body limit does not bound the reply.
MAX_CURVE_POINTS = 5_000_000
