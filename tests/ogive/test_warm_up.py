import subprocess
import sys

from tests.servers import ROOT

# In a process of its own, where no other test has loaded a kernel.
PROGRAM = """
import gc, numpy as np, ogive
from ogive.numerics.jit import Kernel
from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.operations import OPERATIONS
from tests.ogive.curves import PULSE, RISE, X, noisy

def loaded():
    kernels = [each.compiled for each in gc.get_objects() if isinstance(each, Kernel)]
    return {(kernel.__qualname__, str(types)) for kernel in kernels for types in kernel.signatures}

for operation in OPERATIONS.values():
    operation.warm_up()
before = loaded()
rows = noisy(np.concatenate([RISE, PULSE, X, 0 * X])).reshape(4, -1)
for rules in ("adaptive", "sicegar"):
    ogive.categorize(X, rows, rules=rules, detail=True, at=[1], effort="thorough")
for model in CATALOGUE.keys() - {"formula"}:
    ogive.fit(X, rows, model=model, at=[1], threshold=1, blank=0, starts=5)
ogive.fit(X, rows, model="scurve", centers="steepest", components=1, anchored=True)
ogive.fit(X, rows, model="formula", formula="a + b*x", loss="robust")
for assay in ASSAYS:
    ogive.fit(X, rows, assay=assay), ogive.categorize(X, rows, assay=assay)
known = {"a": {"start": 1, "min": 0}, "b": {"fixed": 2}}
for y in (rows, rows[0]):
    ogive.fit(X, y, model="formula", formula="a*x^b + c", parameters=known, at=[1])
    ogive.fit(X, y, model="scurve", centers="steepest", effort="thorough", components=2)
    ogive.distribution(y, at=[1])
    ogive.distribution(y.round(1), raw=True, centers="mode")
ogive.distribution(np.append(rows[3], 1e4), effort="thorough")
for y in (rows, rows[:, :20], np.tile(rows, 6), np.where(X == X[9], np.nan, rows)):
    ogive.forecast(y, horizon=5, threshold=1)
print(*sorted(loaded() - before))
"""


def test_no_request_waits_for_the_compiler_after_the_warm_up():
    run = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True)
    assert (run.stdout.strip(), run.returncode) == ("", 0), run.stderr
