import numpy as np
import pytest

from whenwhy import bits


@pytest.mark.parametrize("largest", [3, 10**6, 2**62])
@pytest.mark.parametrize("size", [0, 1, 128, 150_000])
def test_distinct_keys(largest, size):
    keys = np.random.default_rng(0).integers(largest, size=size // 3 + 1)[np.arange(size) % (size // 3 + 1)]
    for found, expected in zip(bits.distinct_keys(keys), np.unique(keys, return_inverse=True), strict=True):
        assert np.array_equal(found, expected)


def test_distinct_rows_of_many_bytes_are_in_order():
    rows = np.random.default_rng(0).integers(2, size=(300, 40), dtype=np.uint8).repeat(2, axis=0)
    rows[:, :25] = rows[np.arange(600) % 3, :25]
    for found, expected in zip(bits.distinct_rows(rows), np.unique(rows, axis=0, return_inverse=True), strict=True):
        assert np.array_equal(found, expected)
