import random
import tracemalloc
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from helpers import episode_rows

import whenwhy
from whenwhy import bits
from whenwhy.log.evaluation import holds, truth
from whenwhy.logic import formulas as f
from whenwhy.logic import terms as t

X, Y, LIGHT = t.Column("x"), t.Column("y"), t.Column("light")
ATOMS = [
    f.Flag("wet"),
    f.Missing("x"),
    f.Is(LIGHT, "red"),
    f.Is(LIGHT, "purple"),
    f.Compare(X, "<", 0.7),
    f.Compare(X, "<=", 100),
    f.Compare(LIGHT, "<", 1),
    f.Compare(t.Column("reward"), "=", 1),
    f.Relate(X, "<", Y),
    f.Relate(t.Shifted(Y, -1), "<", Y),
    f.Timed("previous", f.Flag("wet")),
    f.Timed("earlier", f.Do.one("turn")),
    f.LAST,
    f.Do.one("go"),
    f.Do("both", ("stay", "turn")),
]


def some_formula(rng, depth=3):
    if not depth or rng.random() < 0.25:
        return rng.choice(ATOMS)
    if rng.random() < 0.3:
        return f.Not(some_formula(rng, depth - 1))
    return rng.choice([f.And, f.Or])(tuple(some_formula(rng, depth - 1) for _ in range(rng.choice([2, 3]))))


@pytest.mark.parametrize("seed", range(60))
def test_cases_and_counts_are_those_of_the_steps(seed):
    formula = some_formula(random.Random(seed))
    compiled = whenwhy.load(episode_rows(seed)).compiled.including(formula)
    steps, cases = compiled.log.steps, compiled.log.cases
    values = np.array([holds(steps, fluent) for fluent in cases.fluents]).T
    pairs = [(tuple(row), steps.action.names[code]) for row, code in zip(values, steps.action.codes, strict=True)]
    states = bits.unpack(cases.states, len(cases.fluents))
    models = [(tuple(states[s]), cases.actions[a]) for s, a in zip(cases.state_of, cases.action_of, strict=True)]
    assert len(set(models)) == len(models)
    assert dict(zip(models, cases.steps, strict=True)) == Counter(pairs)
    assert [models[model] for model in cases.model_of] == pairs
    for condition, expected in ((formula, truth(steps, formula).true), (f.Not(formula), truth(steps, formula).false)):
        tally = compiled.tally(condition)
        assert (cases.where(condition)[cases.model_of] == expected).all()
        assert tally.total == (len({pairs[row] for row in np.flatnonzero(expected)}), expected.sum())
        assert (tally.steps[: len(cases.fluents)] == values[expected].sum(axis=0)).all()


def test_a_missing_value_is_never_false():
    rows = [{"x": x, "y": y, "action": "go"} for x, y in [(1, 2), (3, 2), (None, 2), (5, None), (2, 7)]]
    less = f.Relate(X, "<", Y)
    compiled = whenwhy.load(rows).compiled.including(less)
    assert [compiled.tally(formula).total.steps for formula in (less, f.Not(less))] == [2, 1]
    assert compiled.tally(f.Or((less, f.Not(less)))).total.steps == 3
    assert compiled.including(f.Not(less)) is compiled


def many_categories(size):
    users = np.tile(np.arange(size), 3)
    names = pa.array([f"u{user}" for user in users], mask=users == 0)
    wet = np.arange(len(users)) >= size
    return pa.table({"user": names, "wet": wet, "action": np.where(users % 3 == 0, "go", "stay")})


def test_a_column_with_many_categories_keeps_cases_apart_and_can_be_asked_about():
    policy = whenwhy.load(many_categories(5_000))
    assert (policy.condition().models, policy.condition().steps) == (10_000, 15_000)
    one = f.Is(t.Column("user"), "u12")
    assert (policy.condition(given=one).models, policy.condition(given=one).step_likelihoods["wet"]) == (2, 2 / 3)
    assert policy.condition(given=f.Not(one)).steps == 15_000 - 6
    assert policy.ask("How often do you go when user = u12?").to_dict()["matches"] == {"models": 2, "steps": 3}


def test_memory_grows_in_line_with_the_categories():
    def peak(size):
        steps = whenwhy.read_log(many_categories(size)).steps
        tracemalloc.start()
        assert whenwhy.compile(whenwhy.Log.of(steps)).condition().steps == 3 * size
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(50_000) < 12 * peak(5_000)
