import random

import numpy as np
import pyarrow as pa
import pytest
from helpers import (
    SHARED,
    as_document,
    formulas,
    holds,
    in_words,
    logs,
    minimum_size,
    needs_shared,
    on_and_off,
    planted,
)
from hypothesis import given
from hypothesis import strategies as st

import whenwhy
from whenwhy.engine.baseline import baselines
from whenwhy.log import evaluation
from whenwhy.logic.formulas import TRUE, And, Do, Or


def check_cover(terms, on, off):
    """Exact, irredundant, and made of primes."""
    covered = [{state for state in on if holds(["and", *term], state)} for term in terms]
    assert set().union(*covered) == on
    for index, term in enumerate(terms):
        assert covered[index] - set().union(*covered[:index], *covered[index + 1 :])
        broken = [[literal for literal in term if not holds(literal, state)] for state in off]
        assert all(broken)
        assert all([literal] in broken for literal in term)


def baseline_of(source, **options):
    (baseline,) = whenwhy.load(source, **options).ask("When do you go?").to_dict()["baseline"]
    return baseline


def check_on_steps(source):
    """For an agent that always does the same in a state."""
    policy = whenwhy.load(source)
    (baseline,) = baselines(policy.compiled, [Do.one("go")], TRUE, 2e7)
    fires = evaluation.holds(policy.steps, Or(tuple(map(And, baseline.terms))))
    assert (fires == policy.steps.action.among(["go"])).all()
    return baseline


@given(logs(most_fluents=4, most_steps=14), st.data())
def test_the_baseline_is_correct_and_minimum(log, data):
    pairs, fluents = log
    formula = data.draw(st.none() | formulas(fluents))
    question = f"What do you do when {in_words(formula)}?" if formula else "What can you do?"
    answer = whenwhy.load(as_document(pairs, fluents)).ask(question).to_dict()
    assert [baseline["action"] for baseline in answer["baseline"]] == list(answer["actions"])
    for baseline in answer["baseline"]:
        on, off = on_and_off(pairs, baseline["action"], formula)
        check_cover(baseline["terms"], on, off)
        assert baseline["minimum"]
        assert (len(baseline["terms"]), sum(map(len, baseline["terms"]))) == minimum_size(on, off, fluents)


def test_a_cyclic_cover_is_minimum():
    on = [{"c"}, {"b"}, set(), {"a", "c"}, {"a", "b"}, {"a", "b", "c"}]
    baseline = baseline_of([(state, "go") for state in on] + [({"a"}, "stay"), ({"b", "c"}, "stay")])
    assert (baseline["minimum"], list(map(len, baseline["terms"]))) == (True, [2, 2, 2])


@pytest.mark.parametrize("density", [0.1, 0.5])
def test_a_cover_too_hard_to_prove_is_still_correct_and_irredundant(density):
    rng = random.Random(0)
    states = [frozenset(f"f{index}" for index in range(30) if rng.random() < density) for _ in range(700)]
    pairs = [(state, rng.choice(["go", "stay"])) for state in states]
    baseline, (on, off) = baseline_of(pairs), on_and_off(pairs, "go")
    check_cover(baseline["terms"], on, off)
    assert not baseline["minimum"]
    assert len(baseline["terms"]) < len(on) / 3


def test_a_simple_policy_is_found_among_many_states():
    terms = baseline_of(planted(0, steps=5000, fluents=40))["terms"]
    assert terms == [["f0", ["not", "f1"]], ["f2", "f3", "f4"]]


def test_the_work_limit():
    policy = whenwhy.load(planted(0, steps=700, fluents=24, noise=0.3))
    answer = policy.ask("When do you go?", work=0.001)
    assert answer.to_dict()["baseline"] == [{"action": "go", "terms": None, "minimum": False}]
    assert "--work" in str(answer)
    assert "baseline" not in str(policy.ask("When do you go?", baseline=False))


@pytest.mark.parametrize("size", [40, 3_000])
def test_a_few_categories_are_one_set(size):
    rows = [{"state": f"s{index}", "action": "go" if index in (1, 3, 20) else "stay"} for index in range(size)] * 2
    assert baseline_of(rows)["terms"] == [[["or", "state = s1", "state = s3", "state = s20"]]]


def test_most_categories_are_the_denial_of_one_set():
    rows = [{"state": f"s{index}", "action": "stay" if index in (1, 3) else "go"} for index in range(40)] * 2
    assert baseline_of(rows)["terms"] == [[["not", ["or", "state = s1", "state = s3"]]]]


@pytest.mark.parametrize(("categories", "steps"), [(8, 60), (30, 900), (1_100, 4_000)])
def test_categories_and_missing_values_are_covered_exactly(categories, steps):
    rng = np.random.default_rng(0)
    place, wet = rng.integers(categories, size=steps), rng.integers(3, size=steps)
    goes = (rng.random((categories, 3)) < 0.1)[place, wet]
    names = pa.array([f"p{code}" for code in place], mask=place == 0)
    columns = {"place": names, "wet": pa.array(wet == 1, mask=wet == 2), "action": np.where(goes, "go", "stay")}
    assert max(map(len, check_on_steps(pa.table(columns)).terms)) <= 4


def test_a_flag_and_thousands_of_categories_make_one_term():
    rows = [
        {"user": f"u{user}", "wet": wet, "action": "go" if wet and user % 700 else "stay"}
        for user in range(2_000)
        for wet in (False, True)
    ]
    assert baseline_of(rows)["terms"] == [["wet", ["not", ["or", "user = u0", "user = u700", "user = u1400"]]]]


def test_two_columns_with_thousands_of_categories_are_covered_exactly():
    rng = np.random.default_rng(0)
    user, item, wet = rng.integers(1_500, size=6_000), rng.integers(1_200, size=6_000), rng.random(6_000) < 0.5
    goes = (user % 9 == 0) | wet & (item % 5 == 0)
    columns = {"user": np.char.add("u", user.astype(str)), "item": np.char.add("i", item.astype(str)), "wet": wet}
    assert len(check_on_steps(pa.table(columns | {"action": np.where(goes, "go", "stay")})).terms) < 30


@needs_shared
def test_a_learned_policy_has_fewer_terms_than_espresso_gives():
    policy = whenwhy.load(SHARED / "logs/paper/traffic-p2.json")
    espresso = {"PHASE_EW_GREEN": 114, "PHASE_EWL_GREEN": 87, "PHASE_NS_GREEN": 110, "PHASE_NSL_GREEN": 66}
    for action, terms, _ in baselines(policy.compiled, list(map(Do.one, espresso)), TRUE, 2e7):
        assert len(terms) <= espresso[action.label]
        assert (policy.log.cases.where(Or(tuple(map(And, terms)))) == policy.log.cases.doing(action.names)).all()


def test_text_shows_the_first_baselines_and_data_has_them_all():
    answer = whenwhy.load([{"place": f"p{index}", "action": f"a{index}"} for index in range(12)]).ask("What do you do?")
    assert "And the baselines of 5 more actions." in str(answer)
    assert len(answer.to_dict()["baseline"]) == 12
