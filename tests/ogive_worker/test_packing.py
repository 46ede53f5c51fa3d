import numpy as np
import pytest

from ogive.batch import Batch
from ogive_worker.store.packing import pack, unpack


def batch_of(rows):
    numbers = np.array([value for row in rows for value in row], dtype=float)
    return Batch(
        ids=[f'µ"{position}' for position in range(len(rows))],
        metadata=[{"n": [10**30, 0.1, None]}] * len(rows),
        offsets=np.cumsum([0, *map(len, rows)]),
        x=numbers,
        y=numbers[::-1].copy(),
        sigma=np.ones(numbers.size),
    )


@pytest.mark.parametrize(
    "rows",
    [
        [[]],
        [[], [1, 2]],
        [[0.0], [-0.0]],
        [[1, 2], [1, 2], [1]],
        [[1e-300, np.nan, 1e300], [], [5e-324]],
    ],
)
def test_a_batch_comes_back_bit_for_bit(rows):
    batch = batch_of(rows)
    back = unpack(pack(batch))
    assert (back.ids, back.metadata) == (batch.ids, batch.metadata)
    for name in ("offsets", "x", "y", "sigma"):
        column = getattr(back, name)
        assert column.tobytes() == getattr(batch, name).tobytes()
        assert column.flags.carray


def test_a_shared_column_is_stored_once():
    batch = batch_of([range(1_000)] * 50)
    assert len(pack(batch)) < batch.x.nbytes / 10
