"""The test of chance: its arithmetic, its false alarms and its power."""

import math

import chance as benchmark
import numpy as np
import pyarrow as pa
import pytest

import whenwhy
from whenwhy.engine.statistics.chance import FALSE_ALARM, Chance
from whenwhy.engine.statistics.searches import change_point, compare_numbers
from whenwhy.engine.statistics.tables import Tables


def steps_of(columns):
    return whenwhy.load(pa.table(columns)).compiled.log.steps


def log_likelihood(target, rates):
    return float(np.log(np.where(target, rates, 1 - rates)).sum())


@pytest.mark.parametrize("seed", range(5))
def test_one_table_gives_the_log_likelihood_ratio(seed):
    condition, target = np.random.default_rng(seed).random((2, 50)) < 0.4
    apart = np.where(condition, target[condition].mean(), target[~condition].mean())
    expected = log_likelihood(target, apart) - log_likelihood(target, target.mean())
    assert Tables.of(condition, target, None, None).common_surprise() == pytest.approx(expected)


def test_strata_share_one_odds_ratio_as_in_logistic_regression():
    rng = np.random.default_rng(0)
    strata, condition = rng.integers(3, size=3_000), rng.random(3_000) < 0.3
    target = rng.random(3_000) < 1 / (1 + np.exp(1 - strata - 0.5 * condition))

    def fitted(design):
        weights = np.zeros(design.shape[1])
        for _ in range(20):
            rates = 1 / (1 + np.exp(-design @ weights))
            weights += np.linalg.solve(design.T * rates * (1 - rates) @ design, design.T @ (target - rates))
        return log_likelihood(target, rates)

    expected = fitted(np.column_stack([np.eye(3)[strata], condition])) - fitted(np.eye(3)[strata])
    assert Tables.of(condition, target, strata, None).common_surprise() == pytest.approx(expected, rel=0.005)


def test_weights_count_as_repeated_rows():
    condition, target, weights = np.array([1, 1, 0, 0], bool), np.array([1, 0, 1, 0], bool), np.array([30, 10, 8, 25])
    repeated = Chance().test(np.repeat(condition, weights), np.repeat(target, weights))
    assert Chance(weights=weights).test(condition, target) == pytest.approx(repeated)
    assert repeated.raises()


def test_a_confounder_is_removed_by_its_strata():
    rng = np.random.default_rng(0)
    strata = rng.integers(2, size=2_000)
    condition, target = rng.random((2, 2_000)) < 0.2 + 0.6 * strata
    assert Chance().test(condition, target).beats(1e6)
    assert not Chance().test(condition, target, strata=strata).beats()


@pytest.mark.parametrize("change", [1, 0.1, 0.01, 0.002])
def test_unrelated_runs_pass_no_more_often_than_the_stated_rate(change):
    rng, trials = np.random.default_rng(0), 300
    chance = Chance(horizon=math.inf)
    pairs = ([benchmark.held(rng, rng.random(3_000) < 0.5, change, [0]) for _ in range(2)] for _ in range(trials))
    assert sum(chance.test(*pair).beats() for pair in pairs) <= FALSE_ALARM * trials


@pytest.mark.parametrize("agent", benchmark.IGNORING.values(), ids=benchmark.IGNORING)
def test_an_agent_that_ignores_its_state_gets_no_rule_or_ranking(agent):
    assert not benchmark.tally(agent, range(2), bool)


@pytest.mark.parametrize("agent", benchmark.HABITS.values(), ids=benchmark.HABITS)
def test_a_habit_is_found(agent):
    assert benchmark.tally(agent, range(3), benchmark.is_the_habit) == dict.fromkeys(benchmark.QUESTIONS, 3)


def test_sorting_a_table_by_its_decision_or_by_a_column_hides_nothing():
    rng = np.random.default_rng(0)
    score, age = rng.normal(size=(2, 400))
    approves = score + rng.normal(size=400) > 0
    for key in (approves, score):
        order = np.argsort(key, kind="stable")
        steps = steps_of({"score": score[order], "age": age[order], "action": benchmark.named(approves[order])})
        assert Chance.of_steps(steps).test(score[order] > 0, approves[order]).raises(1e9)


def test_a_clock_is_no_sign_of_a_sorted_table():
    actions = np.repeat([0, 1, 0, 1], [900, 100, 200, 800])
    steps = steps_of({"fuel": 500 - np.arange(2_000) / 4, "action": benchmark.named(actions)})
    assert not Chance.of_steps(steps).test(np.arange(2_000) >= 1_200, actions == 1).beats()


def test_a_change_is_placed_exactly_among_many_places():
    change = change_point(Chance(), np.arange(100_000) >= 61_237)
    assert change.row == 61_237
    assert change.evidence.raises()


def test_numbers_are_compared_without_their_missing_values():
    rng = np.random.default_rng(0)
    condition = rng.random(600) < 0.5
    numbers = np.where(condition & (rng.random(600) < 0.5), np.nan, rng.normal(size=600))
    assert not compare_numbers(Chance(), condition, numbers).beats()
    assert compare_numbers(Chance(), condition, numbers + condition).raises()


def test_a_slow_condition_is_believed_if_the_target_switches_with_it():
    rng = np.random.default_rng(0)
    # Two long spells, each with a few short breaks: too few stretches, but many switches.
    cold = np.repeat([True, False], 1_000) ^ np.repeat(rng.random(400) < 0.1, 5)
    other = np.repeat([True, False], 1_000) ^ np.repeat(rng.random(400) < 0.1, 5)
    chance = Chance.of_steps(steps_of({"cold": cold, "action": benchmark.named(cold)}))
    assert chance.test(cold, cold).raises(1e5)
    assert not chance.test(cold, other).beats(10)
