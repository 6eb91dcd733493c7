"""Contrasts, trends and inconsistency."""

from collections import Counter, defaultdict

import chance as benchmark
import numpy as np
import pyarrow as pa
import pytest
from chance import episodic, named
from helpers import EXAMPLES, SHARED, needs_shared, said

import whenwhy
from whenwhy.logic.formulas import Do, Flag, Not, Succeeded
from whenwhy.logic.queries import Contrast, Count, Inconsistency, Matters, Statistic, Trend
from whenwhy.logic.terms import RETURN, Column, Whether

FAILURES = Contrast(Not(Succeeded()), Succeeded(), unit="episodes")
A1 = Do.one("a1")


def load(columns):
    return whenwhy.load(pa.table(columns))


def test_two_actions_get_rules_and_a_ranking():
    found = whenwhy.load(EXAMPLES / "courier.csv").answer(Contrast(Do.one("north"), Do.one("south"))).to_dict()
    assert (found["kind"], found["action"], found["other"]) == ("compare", "north", "south")
    assert found["exact"] == {"north": True, "south": True}
    assert [rule["literals"] for rule in found["rules"]] == [[["not", "parcel_south"]], ["parcel_south"]]
    assert list(found["ranking"]) == ["parcel_south"]


def test_groups_that_differ_only_in_their_situations_are_not_treated_differently(rng):
    student = rng.random(3_000) < 0.3
    poor = rng.random(3_000) < np.where(student, 0.8, 0.2)
    query = Contrast(Flag("student"), Not(Flag("student")), expects=True)
    fair = load({"student": student, "poor": poor, "action": named(poor)}).answer(query)
    assert fair.verdict is False
    assert "the situations differ, above all in poor" in said(fair)
    assert {"fluent": ["do", "a1"], "steps": [sum(poor & student), sum(poor & ~student)]} in fair.to_dict()[
        "differences"
    ]
    assert load({"student": student, "poor": poor, "action": named(poor | student)}).answer(query).verdict is True


def test_only_actions_that_differ_are_listed(rng):
    phone = rng.random(3_000) < 0.5
    actions = np.where(rng.random(3_000) < 0.5, 2, phone)
    answer = load({"phone": phone, "action": named(actions)}).answer(Contrast(Flag("phone"), Not(Flag("phone"))))
    assert {row["fluent"][1] for row in answer.to_dict()["differences"]} == {"a0", "a1"}


def failing(rng, fails, lengths, rate, **more):
    """Episodes that take a1 at each step with their own rate."""
    steps = sum(lengths)
    state = {"f": rng.random(steps) < 0.5, "success": np.repeat(~fails, lengths)}
    state |= {name: np.repeat(column, lengths) for name, column in more.items()}
    return load(episodic(lengths, state, rng.random(steps) < np.repeat(rate, lengths)))


def test_what_failed_episodes_do_is_found_and_counted(rng):
    fails = rng.random(300) < 0.3
    policy = failing(rng, fails, rng.integers(15, 25, 300) + 10 * fails, np.where(fails, 0.08, 0.005))
    steps, found = policy.compiled.log.steps, policy.answer(FAILURES).to_dict()
    has = steps.episodes.having(steps.action.among(["a1"]))
    assert found["differences"] == [
        {"fluent": ["do", "a1"], "times": 1, "episodes": [sum(has[fails]), sum(has[~fails])]}
    ]
    assert found["episodes"] == [str(episode) for episode in np.flatnonzero(fails)]
    assert policy.answer(Matters(Whether(A1), Succeeded())).verdict is True


@pytest.mark.parametrize("seed", range(5))
def test_longer_episodes_having_more_of_everything_is_no_finding(seed):
    rng = np.random.default_rng(seed)
    fails = rng.random(300) < 0.3
    answer = failing(rng, fails, rng.integers(5, 15, 300) + 60 * fails, np.full(300, 0.03)).answer(FAILURES)
    assert answer.to_dict()["differences"] == []
    assert "steps on average" in said(answer)


@pytest.mark.parametrize("seed", range(5))
def test_what_goes_with_hard_tasks_is_no_finding(seed):
    rng, task = np.random.default_rng(seed), np.arange(400) % 50
    is_hard = task < 25
    fails = rng.random(400) < np.where(is_hard, 0.85, 0.15)
    answer = failing(rng, fails, np.full(400, 10), np.where(is_hard, 0.2, 0.01), task_id=task).answer(FAILURES)
    assert answer.to_dict()["differences"] == []
    assert "within a task there is no reliable difference" in said(answer)


@needs_shared
def test_transfers_bring_no_success_within_tasks():
    airline = whenwhy.load(SHARED / "logs/agents/gpt-4o-airline.json.gz")
    answer = airline.answer(Matters(Whether(Do.one("transfer_to_human_agents")), Succeeded()))
    assert answer.verdict is False
    assert [(found.one, found.other, found.explained_by) for found in answer.result.explained] == [(35, 13, "task")]


def test_a_trend_says_from_where_and_from_what_to_what(rng):
    is_late = np.repeat(np.arange(100) >= 60, 50)
    does = rng.random(5_000) < np.where(is_late, 0.7, 0.2)
    policy = load(episodic([50] * 100, {"f": rng.random(5_000) < 0.5, "reward": does * 1.5}, does))
    assert policy.answer(Trend(Count(A1))).to_dict()["stretches"] == [
        {"from": None, "value": pytest.approx(does[~is_late].mean()), "size": 3_000},
        {"from": {"episode": "60", "step": 0}, "value": pytest.approx(does[is_late].mean()), "size": 2_000},
    ]
    for measure in (Count(A1), Statistic("mean", RETURN, unit="episodes")):
        assert [policy.answer(Trend(measure, way)).verdict for way in ("any", "up", "down")] == [True, True, False]
    assert policy.answer(Trend(Count())).verdict is True
    assert policy.answer(Trend(Count(Flag("f")))).verdict is False


def test_a_peak_along_a_number_is_neither_a_rise_nor_a_fall(rng):
    age = rng.integers(18, 80, 2_000)
    policy = load({"age": age, "action": named((age >= 30) & (age < 50))})
    answers = [policy.answer(Trend(Count(A1), way, Column("age"))) for way in ("any", "up", "down")]
    assert [answer.verdict for answer in answers] == [True, False, False]
    assert [(row["from"], row["value"]) for row in answers[0].to_dict()["stretches"]] == [(None, 0), (30, 1), (50, 0)]


@pytest.mark.parametrize("agent", [benchmark.one_long_episode, benchmark.coin_flips, benchmark.shared_tasks])
def test_runs_are_no_trend(agent):
    trends = [load(agent(np.random.default_rng(seed))).answer(Trend(Count(A1))).verdict for seed in range(10)]
    assert sum(trends) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_inconsistency_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    x, f = rng.choice([0.1, 0.11, 0.12, 5.5, np.nan], 60), rng.random(60) < 0.5
    actions = named(np.where(rng.random(60) < 0.2, 2, f))
    states = defaultdict(Counter)
    for state, action in zip(zip(map(str, x), f, strict=True), actions, strict=True):
        states[state][action] += 1
    answer = load({"x": x, "f": f, "action": actions}).answer(Inconsistency(expects=True))
    assert answer.value == sum(len(taken) > 1 for taken in states.values())
    assert answer.result.departures == sum(taken.total() - max(taken.values()) for taken in states.values())
    assert (answer.verdict, answer.to_dict()["kind"]) == (True, "overview")


def test_inconsistency_cites_the_departures():
    actions = np.zeros(400, int)
    actions[[325, 390]] = 1
    answer = load(episodic([1] * 400, {"wet": np.arange(400) % 5 == 0}, actions)).answer(Inconsistency())
    assert [case["at"] for case in answer.to_dict()["cases"]] == [[{"episode": e, "step": 0} for e in ("325", "390")]]


def test_states_that_never_recur_show_neither_inconsistency_nor_consistency(rng):
    policy = load({"x": rng.normal(size=500), "action": named(rng.random(500) < 0.5)})
    assert "Each of the 500 steps has a state of its own" in said(policy.answer(Inconsistency()))
    assert [policy.answer(Inconsistency(expects=expects)).verdict for expects in (True, False)] == [False, None]
