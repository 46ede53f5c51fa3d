import numpy as np
import pytest

from ogive.experiment.wells import Wells
from ogive_worker.store.packing import pack_results, pack_wells, unpack_results, unpack_wells


def wells_of(rows):
    numbers = np.array([value for row in rows for value in row], dtype=float)
    return Wells(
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
def test_wells_come_back_bit_for_bit(rows):
    wells = wells_of(rows)
    back = unpack_wells(b"".join(pack_wells(wells)))
    assert (back.ids, back.metadata) == (wells.ids, wells.metadata)
    for name in ("offsets", "x", "y", "sigma"):
        column = getattr(back, name)
        assert column.tobytes() == getattr(wells, name).tobytes()
        assert column.flags.carray


def test_a_shared_column_is_stored_once():
    wells = wells_of([range(1_000)] * 50)
    assert len(b"".join(pack_wells(wells))) < wells.x.nbytes / 10


def test_long_results_are_compressed_and_short_ones_stay_json():
    short = b'{"id":"A1","value":0.25}'
    long = b",".join([short] * 5_000)
    assert pack_results(short) == short
    assert len(pack_results(long)) < len(long) / 4
    assert [unpack_results(pack_results(each)) for each in (short, long)] == [short, long]
