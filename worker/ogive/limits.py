"""The most that one request may ask for."""

MAX_SERIES = 100_000
MAX_POINTS = 100_000  # in one series
MAX_STARTS = 1_000
MAX_ID_LENGTH = 256
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 16
MAX_AT = 10_000
MAX_HORIZON = 10_000
# `at` and `horizon` are answered for every series, so the body limit does not bound the reply.
MAX_CURVE_POINTS = 5_000_000
MAX_COMPONENTS = 12
MAX_FORMULA_LENGTH = 1_000
MAX_FORMULA_PARAMETERS = 20
# Points times the operations at each, so that a formula's budget allows 80 evaluations at least.
MAX_FORMULA_WORK = 50_000_000
