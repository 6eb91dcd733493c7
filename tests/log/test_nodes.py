"""Terms, formulas and queries as values, and the numbers' labels that they are grouped by."""

import pickle

import numpy as np
import pytest

from whenwhy.log.columns import Numbers
from whenwhy.logic.formulas import And, Compare, Flag, Missing, Not, Or
from whenwhy.logic.terms import Column


def test_formulas_are_equal_by_type_and_fields():
    assert len({Flag("x"), Flag("x"), Missing("x"), Column("x"), And(()), Or(())}) == 5
    assert {Compare(Column("x"), "<", 1): "found"}[Compare(Column("x"), "<", 1.0)] == "found"
    assert repr(Not(Flag("x"))) == "Not(part=Flag(column='x'))"


def test_a_pickle_holds_no_hash():
    formula = Not(Flag("x"))
    before = pickle.dumps(formula)
    assert pickle.loads(before) in {formula}
    assert pickle.dumps(formula) == before


@pytest.mark.parametrize("extra", [[], [np.nan], [np.inf], [0.5], [2**30]])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_numbers_are_labelled_in_order(extra, dtype):
    values = np.array([7, -3, 7, 0, 1000, *extra], dtype)
    labels, is_known = Numbers(values).as_labels(), ~np.isnan(values)
    assert np.array_equal(labels.codes >= 0, is_known)
    assert labels.codes[is_known].tolist() == np.unique(values[is_known], return_inverse=True)[1].tolist()
    assert [labels.names[code] for code in labels.codes[:4]] == ["7", "-3", "7", "0"]
