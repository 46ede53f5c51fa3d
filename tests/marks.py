import pytest

from benchmarks import reference

needs_reference_files = pytest.mark.skipif(
    not reference.SHARED.exists(),
    reason="Other people's data files are not distributed; set OGIVE_REFERENCE_DIR to their folder",
)
