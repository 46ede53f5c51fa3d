"""The most that one request may ask for."""

MAX_SERIES = 100_000
MAX_POINTS = 100_000  # in one series
MAX_VALUES = 2**25  # in one JSON body: as many as 64 MiB can hold
MAX_STRUCTURE = 4_000_000  # its objects, arrays and fields
MAX_GROUPS = 10_000  # of replicates; each is summarised in the job itself
MAX_FACTORS = 100  # of one well
MAX_KINDS_OF_BLANK = 400  # on one plate, besides those that name their sample
MAX_FILES = 100  # in one upload
MAX_STARTS = 1_000
MAX_ID_LENGTH = 256
MAX_URL_LENGTH = 2_000
MAX_METADATA_BYTES = 16_384
MAX_METADATA_DEPTH = 16
MAX_AT = 10_000
MAX_HORIZON = 10_000
MAX_REFERENCES = 10_000
# `at` and `horizon` are answered for every series, so the body limit does not bound the reply.
MAX_CURVE_POINTS = 5_000_000
MAX_COMPONENTS = 12
MAX_JOINT_SERIES, MAX_JOINT_POINTS = 200, 20_000
MAX_FORMULA_LENGTH = 1_000
MAX_FORMULA_PARAMETERS = 20
# Points times the operations at each, so that a formula's budget allows 80 evaluations at least.
MAX_FORMULA_WORK = 50_000_000
MAX_FILE_CELLS = 5_000_000  # in a workbook, the empty cells above and left of the last one count
MAX_FILE_PARTS = 2_000  # channels of a file, counting each plate's
MAX_FILE_LINES = 1_000_000
MAX_UNPACKED_BYTES = 200_000_000  # of a workbook or an archive
MAX_GUNZIPPED_BYTES = 70_000_000  # about as much as could be sent unpacked
MAX_WORKBOOK_MEMORY = 1_500_000_000  # bytes, for the process that opens an xls, xlsb or ods
MAX_WORKBOOK_SECONDS = 30
