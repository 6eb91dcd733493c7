"""The thresholds of a column."""

import numpy as np
import pyarrow as pa
import pytest

import whenwhy
from whenwhy.logic.formulas import Do, Flag
from whenwhy.logic.queries import Cutoff


def policy_of(decide):
    rng = np.random.default_rng(0)
    columns = {
        "score": 10 * rng.integers(40, 85, 2000),
        "debt": rng.random(2000),
        "savings": rng.random(2000),
        "tries": rng.integers(5, size=2000),
        "backed": rng.random(2000) < 0.5,
    }
    return whenwhy.load(pa.table({**columns, "action": decide(**columns)}))


def test_one_cutoff():
    answer = policy_of(lambda score, **_: np.where(score >= 650, "approve", "decline")).answer(Cutoff("score"))
    assert answer.value == 650
    assert str(answer).startswith("The cut-off for score is 650: I decline whenever score < 650.")


def test_cutoffs_that_depend_on_another_column():
    policy = policy_of(lambda score, backed, **_: np.where(score >= np.where(backed, 580, 680), "approve", "decline"))
    assert policy.answer(Cutoff("score", Do.one("approve"))).value == [580, 680]
    assert policy.answer(Cutoff("score", Do.one("approve"), Flag("backed"))).value == 580
    unused = policy.answer(Cutoff("debt"))
    assert unused.value is None
    assert "exact without it" in str(unused)


def test_a_single_value_has_a_cutoff_on_each_side_that_has_others():
    policy = policy_of(lambda tries, **_: np.select([tries == 2, tries == 4], ["ask", "stop"], "go"))
    assert [policy.answer(Cutoff("tries", Do.one(action))).value for action in ("ask", "stop")] == [[2, 3], 4]


def test_a_column_that_is_weighed_against_another_has_no_fixed_cutoff():
    policy = policy_of(lambda debt, savings, **_: np.where(debt < savings, "approve", "decline"))
    answer = policy.answer(Cutoff("debt"))
    assert answer.value is None
    assert "no fixed cut-off" in str(answer)


def test_a_random_agent_has_none_and_a_flag_is_refused():
    policy = policy_of(lambda **_: np.random.default_rng(1).choice(["approve", "decline"], 2000))
    assert str(policy.answer(Cutoff("score"))).startswith("I found no cut-off")
    with pytest.raises(whenwhy.QuestionError, match="not a quantity"):
        policy.answer(Cutoff("backed"))
