import numpy as np
import pytest

from whenwhy.log.columns import Numbers


@pytest.mark.parametrize("extra", [[], [np.nan], [np.inf], [0.5], [2**30]])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_numbers_are_labelled_in_order(extra, dtype):
    values = np.array([7, -3, 7, 0, 1000, *extra], dtype)
    labels, is_known = Numbers(values).as_labels(), ~np.isnan(values)
    assert np.array_equal(labels.codes >= 0, is_known)
    assert labels.codes[is_known].tolist() == np.unique(values[is_known], return_inverse=True)[1].tolist()
    assert [labels.names[code] for code in labels.codes[:4]] == ["7", "-3", "7", "0"]
