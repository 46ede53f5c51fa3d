import sys

import pytest

from benchmarks import reference

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It limits another process")
needs_reference_files = pytest.mark.skipif(
    not reference.SHARED.exists(),
    reason="Other people's data files are not distributed; set OGIVE_REFERENCE_DIR to their folder",
)
