"""Terms and formulas as values."""

import pickle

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
