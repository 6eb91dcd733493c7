"""Rules on logs whose policy is known."""

import numpy as np
import pyarrow as pa
import pytest
from helpers import EXAMPLES, SHARED, logs, minimum_size, needs_shared, planted
from hypothesis import given, settings

import whenwhy
from whenwhy.engine.rules import explain
from whenwhy.log.evaluation import holds
from whenwhy.logic.formulas import Compare, Do, Flag, negate
from whenwhy.logic.phrasing import name_of
from whenwhy.logic.terms import Column

GO = Do.one("go")


def log_of(columns, goes, episode_length=50, **extra):
    steps = np.arange(len(goes))
    table = {**columns, **extra, "action": np.where(goes, "go", "stay")}
    if "times" in extra:
        return whenwhy.read_log(pa.table(table), state=list(columns), count="times")
    return whenwhy.read_log(pa.table({**table, "episode": steps // episode_length}), state=list(columns))


def explained(log, subject=GO, scope=None, **options):
    """The explanation, once its counts are checked."""
    steps = log.steps
    among = np.ones(len(steps), bool) if scope is None else scope
    target, rest = among & holds(steps, subject), among & holds(steps, negate(subject))
    found = explain(log, target, rest, about=subject, **options)
    times = sum((holds(steps, rule.formula).astype(int) for rule in found.rules), np.zeros(len(steps), int))
    for rule in found.rules:
        inside = holds(steps, rule.formula)
        assert (rule.steps, rule.of) == (steps.total(inside & target), steps.total(inside & (target | rest)))
    masks = target, target & (times == 0), rest & (times > 0), target & (times > 1)
    assert found[3:] == tuple(map(steps.total, masks))
    assert found.is_exact == bool(found.rules and not found.missed_steps and not found.wrong_steps)
    return found


def said(explanation):
    return sorted(name_of(rule.formula) for rule in explanation.rules)


def exactly(columns, goes):
    found = explained(log_of(columns, goes))
    assert found.is_exact
    assert found.beats_chance
    return said(found)


def flipped(rng, goes, share):
    return goes ^ (rng.random(len(goes)) < share)


def in_runs(rng, size, values, stays):
    is_new = rng.random(size) > stays
    return rng.integers(values, size=size + 1)[np.cumsum(is_new)]


def drifting(rng, size):
    return np.convolve(rng.normal(size=size + 99), np.ones(100) / 10, "valid")


@settings(max_examples=60)
@given(logs(most_fluents=4, most_steps=14))
def test_a_small_log_gets_its_smallest_exact_description(drawn):
    pairs, fluents = drawn
    on, off = ({state for state, action in pairs if (action == "go") == side} for side in (True, False))
    columns = {name: [name in state for state, _ in pairs] for name in fluents}
    found = explained(log_of(columns, np.array([action == "go" for _, action in pairs])))
    assert found.is_exact == bool(on and off and not on & off)
    if found.is_exact:
        assert (len(found.rules), sum(len(rule.literals) for rule in found.rules)) == minimum_size(on, off, fluents)


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_planted_rules_are_found(seed, noise):
    found = explained(whenwhy.read_log(planted(seed, noise=noise)))
    assert said(found) == ["f0 and not f1", "f2 and f3 and f4"]
    assert (found.is_exact, found.overlap_steps > 0) == (not noise, True)


def test_rules_from_a_sample_are_counted_on_everything(rng):
    columns = {f"f{index}": rng.random(60_000) < 0.5 for index in range(20)}
    assert said(explained(log_of(columns, flipped(rng, columns["f0"] & ~columns["f1"], 0.1)))) == ["f0 and not f1"]


def test_a_threshold_that_is_exact_on_a_sample_is_made_exact_on_everything(rng):
    x = rng.random(250_000)
    assert exactly({"x": x}, x < 0.31234) == ["x < 0.31234"]


def test_rounding_never_spoils_an_exact_cut(rng):
    x0, x1 = rng.random((2, 30_000))
    assert exactly({"x0": x0, "x1": x1}, x1 > 0.999) == ["x1 >= 0.999"]


def test_a_threshold_is_round_where_that_costs_little(rng):
    x, y = rng.normal(size=(2, 4000))
    assert said(explained(log_of({"x": x, "y": y}, flipped(rng, (x > 0.5) & (y < 1), 0.1)))) == ["x >= 0.5 and y < 1"]


def test_thresholds_are_searched_inside_the_scope(rng):
    x, wet = rng.random(4000), rng.random(4000) < 0.3
    log = log_of({"x": x, "wet": wet}, x < np.where(wet, 0.35, 0.8))
    assert said(explained(log, scope=wet)) == ["x < 0.35"]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_ten_bands(rng, noise):
    x, y = rng.random((2, 5000))
    found = explained(log_of({"x": x, "y": y}, flipped(rng, np.floor(10 * x) % 2 == 0, noise)))
    assert said(found) == ["x < 0.1", *(f"x >= 0.{low} and x < 0.{low + 1}" for low in (2, 4, 6, 8))]


@pytest.mark.parametrize("noise", [0, 0.03])
def test_a_range_counts_as_one_condition(rng, noise):
    x, y, z = places = rng.random((3, 8000))
    goes = flipped(rng, (abs(places - 0.5) < 0.2).all(axis=0), noise)
    box = " and ".join(f"{name} >= 0.3 and {name} < 0.7" for name in "xyz")
    assert said(explained(log_of({"x": x, "y": y, "z": z}, goes))) == [box]


def test_relations_between_columns(rng):
    x, y, goal_x, goal_y = rng.integers(20, size=(4, 3000))
    columns = {"x": x, "y": y, "goal_x": goal_x, "goal_y": goal_y}
    assert exactly(columns, x < goal_x) == ["x < goal_x"]
    assert exactly(columns, (x == goal_x) & (y > goal_y)) == ["x = goal_x and y > goal_y"]
    assert exactly(columns, abs(x - goal_x) <= 2) == ["x - goal_x >= -2 and x - goal_x < 3"]
    assert len(exactly(columns, goal_x - x > abs(goal_y - y))) == 1


def test_a_relation_between_categories(rng):
    passenger, destination = rng.choice(["red", "green", "blue", "yellow"], (2, 1000))
    columns = {"passenger": passenger, "destination": destination}
    assert exactly(columns, passenger == destination) == ["passenger = destination"]


def test_linear_rules_have_round_weights(rng):
    place, angle, spin, load = rng.normal(size=(4, 4000)) * [[1], [0.05], [0.2], [300]]
    columns = {"place": place, "angle": angle, "spin": spin, "load": load}
    assert exactly(columns, angle + 0.5 * spin > 0) == ["angle + 0.5*spin >= 0"]
    assert exactly(columns, angle + 0.5 * spin - 0.0004 * load < 0.03) == ["angle + 0.5*spin - 0.0004*load < 0.03"]


@pytest.mark.parametrize("seed", range(3))
def test_the_best_of_three_scores_is_told_by_a_few_sums(seed):
    rng = np.random.default_rng(seed)
    x, y, z, idle = rng.normal(size=(4, 5000))
    goes = (x + y > 0.5 * z) & (x - z > 2 * y)
    log = log_of({"x": x, "y": 100 * y, "z": z, "idle": idle}, flipped(rng, goes, 0.1))
    rules = explained(log).rules
    assert sum(len(rule.literals) for rule in rules) <= 4
    assert not any("idle" in name_of(rule.formula) for rule in rules)
    assert np.mean(np.any([holds(log.steps, rule.formula) for rule in rules], axis=0) == goes) > 0.98


def test_slanting_keeps_flags_and_bears_awkward_columns(rng):
    x, y, z = rng.normal(size=(3, 5000))
    wet, is_missing = rng.random((2, 5000)) < [[0.7], [0.05]]
    goes = wet & (x + y > 0) & (x - y > z)
    columns = {"x": x, "y": y, "z": pa.array(z, mask=is_missing), "copy": 1e30 * x, "rare": 3.5 * (x > 3), "wet": wet}
    log = log_of(columns, flipped(rng, goes, 0.05))
    rules = explained(log).rules
    assert all(Flag("wet") in rule.literals for rule in rules)
    assert np.mean(np.any([holds(log.steps, rule.formula) for rule in rules], axis=0) == goes) > 0.97


def test_a_long_log_shows_a_habit_too_weak_for_its_first_few_steps(rng):
    wet, dark = rng.random((2, 120_000)) < 0.5
    goes = rng.random(120_000) < np.where(wet, 0.52, 0.48)
    assert said(explained(log_of({"wet": wet, "dark": dark}, goes))) == ["wet"]


def test_boxes_are_not_taken_for_a_sum(rng):
    x, y = rng.random((2, 4000))
    found = explained(log_of({"x": x, "y": y}, flipped(rng, (x > 0.7) | (y > 0.7), 0.1)))
    assert said(found) == ["x >= 0.7", "y >= 0.7"]


def test_sets_of_categories_and_of_codes(rng):
    colour, code = rng.choice(list("abcdefgh"), 4000), rng.integers(60, size=4000)
    columns = {"colour": colour, "code": code}
    assert exactly(columns, np.isin(colour, list("bcg"))) == ["colour is b, c or g"]
    assert exactly(columns, ~np.isin(colour, list("bcg"))) == ["colour is none of b, c or g"]
    assert exactly(columns, np.isin(code, [3, 11, 12, 27, 40, 55])) == ["code is 3, 11, 12, 27, 40 or 55"]
    noisy = flipped(rng, np.isin(code, [3, 11, 27, 40]), 0.1)
    assert said(explained(log_of(columns, noisy))) == ["code is 3, 11, 27 or 40"]


def test_the_tightest_form_is_said(rng):
    few, many, wet = rng.integers(6, size=3000), rng.integers(100, size=3000), rng.random(3000) < 0.5
    columns = {"few": few, "many": many, "wet": wet}
    assert exactly(columns, few == 3) == ["few = 3"]
    assert exactly(columns, few >= 5) == ["few = 5"]
    assert exactly(columns, many == 41) == ["many = 41"]
    skipping = np.where(wet & (few == 2), 0, few)
    assert exactly({"few": skipping, "wet": wet}, wet & (skipping >= 2)) == ["few >= 3 and wet"]


def test_exact_rules_are_given_if_they_fit_a_screen_or_in_full(rng):
    flags = rng.random((32, 6000)) < 0.25
    columns = {f"f{index}": flag for index, flag in enumerate(flags)}
    pairs = flags[::2] & flags[1::2]
    assert len(exactly(columns, pairs[:7].any(axis=0))) == 7
    log = log_of(columns, pairs.any(axis=0))
    assert [len(explained(log, in_full=in_full).rules) for in_full in (False, True)] == [5, 16]


def test_a_stray_step_gets_no_rule_of_its_own(rng):
    x, y = rng.random((2, 3000))
    goes = x < 0.4
    goes[np.flatnonzero(x > 0.5)[:2]] = True
    found = explained(log_of({"x": x, "y": y}, goes))
    assert (said(found), found.missed_steps) == (["x < 0.4"], 2)


def test_a_missing_value_is_never_false(rng):
    x, is_missing = rng.random(2000), rng.random(2000) < 0.2
    columns = {"x": pa.array(x, mask=is_missing), "wet": pa.array(x < 0.5, mask=np.roll(is_missing, 1))}
    assert exactly({"x": columns["x"]}, is_missing | (x >= 0.5)) == ["x >= 0.5", "x is missing"]
    assert exactly({"wet": columns["wet"]}, np.roll(is_missing, 1) | (x >= 0.5)) == ["not wet", "wet is missing"]


def test_a_cut_that_only_keeps_out_missing_values_says_so(rng):
    x, is_missing, wet = rng.random(2000), rng.random(2000) < 0.2, rng.random(2000) < 0.5
    y = rng.random(2000)
    columns = {"x": pa.array(x, mask=is_missing), "y": y, "wet": wet}
    rules = exactly(columns, ~is_missing & ((x < 0.3) | (y < 0.5) | wet & (y >= 0.8)))
    assert sum("x is not missing" in rule for rule in rules) == 2


def test_infinite_values(rng):
    x, y = rng.normal(size=(2, 2000))
    x[::10], y[::7] = np.inf, -np.inf
    assert said(explained(log_of({"x": x, "y": y}, flipped(rng, x > 0.5, 0.05)))) == ["x >= 0.5"]


def test_counts_are_weights():
    columns = {"wet": [True, True, False, False], "dark": [False] * 4}
    goes = np.array([True, False, True, False])
    found = explained(log_of(columns, goes, times=[900, 100, 50, 950]))
    assert [(name_of(rule.formula), rule.steps, rule.of) for rule in found.rules] == [("wet", 900, 1000)]
    assert not explained(log_of(columns, goes, times=[2, 1, 1, 2])).rules


def test_a_subject_is_not_explained_by_itself_and_may_be_by_the_action(rng):
    rain, goes, x = rng.random(500) < 0.5, rng.random(500) < 0.5, rng.random(500)
    log = log_of({"wet": rain & (x < 0.5), "rain": rain, "x": x}, goes, reward=np.where(goes & rain, -1, 1))
    assert said(explained(log, Flag("wet"))) == ["rain and x < 0.5"]
    assert not explained(log_of({"wet": goes, "x": x}, goes), Flag("wet")).rules
    assert said(explained(log, Compare(Column("reward"), "<", 0))) == ["you go and rain"]
    assert not explained(log).rules


@pytest.mark.parametrize("domain", ["blocks", "elevators", "tireworld", "kettle"])
def test_planning_logs_have_one_short_exact_rule_for_each_action(domain):
    log = whenwhy.read_log(EXAMPLES / f"{domain}.json")
    for action in log.cases.actions:
        found = explained(log, Do.one(action))
        assert (found.is_exact, found.beats_chance, len(found.rules)) == (True, found.target_steps > 2, 1)
        assert len(found.rules[0].literals) <= 4


def test_literals_about_the_actions_own_objects_are_preferred():
    pairs = [({"at(a)", "lit(b)"}, "take_b"), ({"lit(c)"}, "take_c")] * 20
    assert said(explained(whenwhy.read_log(pairs), Do.one("take_b"))) == ["lit(b)"]


def test_an_exact_description_of_few_steps_says_that_it_may_be_chance():
    found = explained(log_of({"x": [1.5, 2.5, 7.5]}, np.array([True, True, False])))
    assert (said(found), found.beats_chance) == (["x < 5"], False)


def blind_agents(rng, size=1500):
    """Logs in which the action ignores the state."""
    flags = {f"f{index}": in_runs(rng, size, 2, 0.95) > 0 for index in range(8)}
    numbers = {f"x{index}": drifting(rng, size) for index in range(3)}
    coins = {f"f{index}": np.repeat(rng.random(15) < 0.5, size // 15) for index in range(6)}
    yield log_of(numbers, rng.random(size) < 0.5)
    yield log_of(flags, in_runs(rng, size, 2, 0.9) > 0)
    yield log_of(numbers, in_runs(rng, size, 2, 0.95) > 0, episode_length=size)
    yield log_of({"name": in_runs(rng, size, 40, 0.9).astype(str)}, in_runs(rng, size, 2, 0.9) > 0)
    yield log_of(coins, np.repeat(np.arange(15) % 2 == 0, size // 15), episode_length=size // 15)
    tasks = np.arange(size) // 10 % 12
    yield log_of({"x": rng.random(12)[tasks]}, rng.random(size) < rng.random(12)[tasks], 10, task_id=tasks)


def test_agents_that_ignore_their_state_get_no_rules():
    found = [explained(log) for seed in range(5) for log in blind_agents(np.random.default_rng(seed))]
    assert sum(bool(explanation.rules) for explanation in found) <= 1


def test_a_blind_action_among_500_gets_no_rule(rng):
    actions = in_runs(rng, 4000, 500, 0.8).astype(str)
    log = whenwhy.read_log(pa.table({"x": drifting(rng, 4000), "y": drifting(rng, 4000), "action": actions}))
    assert not any(explained(log, Do.one(action)).rules for action in log.cases.actions[:20])


@pytest.mark.parametrize("seed", range(3))
def test_a_mild_habit_is_found_in_slowly_changing_steps(seed):
    rng = np.random.default_rng(seed)
    x, y = drifting(rng, 6000), drifting(rng, 6000)
    is_inside = x > np.quantile(x, 0.75)
    log = log_of({"x": x, "y": y}, rng.random(6000) < np.where(is_inside, 0.75, 0.5), episode_length=100)
    (rule,) = explained(log).rules
    assert np.mean(holds(log.steps, rule.formula) == is_inside) > 0.9


@needs_shared
def test_the_taxi_picks_up_in_twelve_states():
    log = whenwhy.read_log(SHARED / "logs/field/taxi_q_medium.csv")
    assert said(explained(log, Do.one("4"))) == ["state is 1, 2, 3, 84, 86, 87, 408, 409, 411, 472, 473 or 474"]


@needs_shared
def test_a_random_cartpole_has_no_rule():
    log = whenwhy.read_log(SHARED / "logs/field/cartpole_random_vector_cells.csv")
    assert not any(explained(log, Do.one(action)).rules for action in "01")
