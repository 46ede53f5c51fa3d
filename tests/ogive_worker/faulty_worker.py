"""A real worker whose operation misbehaves on a series whose metadata asks it to."""

import os
import sys
import time
from dataclasses import replace

from ogive.operations import CATEGORIZE, OPERATIONS
from ogive_service.cli import main


def misbehave(wells, options, assay):
    for metadata in wells.metadata:
        if metadata.get("raise"):
            raise ZeroDivisionError
        if metadata.get("exit"):
            os._exit(1)
        time.sleep(metadata.get("sleep", 0))
    return CATEGORIZE.run(wells, options, assay)


if __name__ == "__main__":
    OPERATIONS[CATEGORIZE.name] = replace(CATEGORIZE, function="__main__:misbehave")
    sys.exit(main(["worker"]))
