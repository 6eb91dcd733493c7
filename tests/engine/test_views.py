"""The counts behind the pictures, against brute force."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import whenwhy
from whenwhy.engine.views.action_map import action_map, choose_plane, regions
from whenwhy.engine.views.course import course
from whenwhy.engine.views.kinds import as_actions, kinds_of
from whenwhy.engine.views.timeline import timeline
from whenwhy.engine.views.transitions import transitions
from whenwhy.logic.formulas import Compare, Flag, Not, Relate, conjoin
from whenwhy.logic.terms import Column


def walk(seed, episodes=30):
    """The action follows `x` and `y`, now and then at random. The other columns are noise."""
    rng, rows = random.Random(seed), []
    for episode in range(episodes):
        for _ in range(rng.randint(10, 40)):
            x, y = rng.randrange(6), rng.randrange(5)
            action = rng.choice("abc") if rng.random() < 0.1 else "a" if x < y else "b" if y < 2 else "c"
            noise = {"wind": rng.random(), "wet": rng.random() < 0.5}
            rows.append({"episode": episode, **noise, "x": x, "y": y, "action": action, "reward": rng.randrange(5)})
    return rows


@pytest.fixture(params=range(3))
def log(request):
    rows = walk(request.param)
    steps = whenwhy.read_log(rows).steps
    return rows, steps, np.array([row["wet"] for row in rows])


def test_a_map_is_over_the_columns_that_matter_and_counts_each_cell(log):
    rows, steps, is_wet = log
    plane = choose_plane(steps, is_wet, kinds_of(steps).codes)
    assert [side.column for side in plane] == ["x", "y"]
    found = action_map(steps, plane, is_wet)
    for (y, x), size in np.ndenumerate(found.steps):
        there = Counter(row["action"] for row in rows if row["wet"] and (row["x"], row["y"]) == (x, y))
        assert size == there.total()
        assert found.usual_steps[y, x] == there[kinds_of(steps).names[found.usual[y, x]]] == max(there.values())


def test_there_is_no_map_of_an_agent_that_ignores_its_state():
    rng = random.Random(0)
    steps = whenwhy.read_log([row | {"action": rng.choice("abc")} for row in walk(0)]).steps
    assert choose_plane(steps, np.ones(len(steps), bool), kinds_of(steps).codes) is None


def test_a_missing_value_is_off_the_map():
    rows = [row | {"x": None} if index % 10 == 0 else row for index, row in enumerate(walk(0))]
    steps, everywhere = whenwhy.read_log(rows).steps, np.ones(len(rows), bool)
    found = action_map(steps, choose_plane(steps, everywhere, kinds_of(steps).codes), everywhere)
    assert (found.off_the_map, found.steps.sum()) == (len(rows[::10]), len(rows) - len(rows[::10]))


def test_a_rule_is_outlined_only_where_the_map_shows_most_of_it(log):
    _, steps, _ = log
    everywhere, diagonal = np.ones(len(steps), bool), Relate(Column("x"), "<", Column("y"))
    plane = choose_plane(steps, everywhere, kinds_of(steps).codes)
    calm = Compare(Column("wind"), "<", 0.1)
    rules = [diagonal, conjoin(diagonal, Not(calm)), conjoin(diagonal, calm), Flag("wet")]
    whole, most, little, nothing = regions(steps, plane, rules, everywhere)
    assert whole.inside.tolist() == most.inside.tolist() == [[x < y for x in range(6)] for y in range(5)]
    assert (whole.is_whole, most.is_whole, little, nothing) == (True, False, None, None)


def test_transitions_stay_within_episodes(log):
    rows, steps, is_wet = log
    found = transitions(steps, is_wet)
    expected = Counter(
        (before["action"] if before["episode"] == row["episode"] else "start", row["action"])
        for before, row in pairwise([{"episode": None}, *rows])
        if row["wet"]
    )
    befores = ["start", *found.names]
    assert {(befores[i], found.names[j]): found.counts[i, j] for i, j in np.argwhere(found.counts)} == expected


def test_a_course_has_each_episodes_return_and_mix(log):
    rows, steps, is_wet = log
    found, names = course(steps, is_wet), kinds_of(steps).names
    for part, first in enumerate(found.firsts):
        own = [row for row in rows if row["episode"] == int(first)]
        assert found.results.mean[part] == sum(row["reward"] for row in own)
        mix = {name: count for name, count in zip(names, found.mix[part], strict=False) if count}
        assert mix == Counter(row["action"] for row in own if row["wet"])


def test_a_long_course_loses_no_step():
    rows = walk(0, episodes=103)
    found = course(whenwhy.read_log(rows).steps, np.ones(len(rows), bool))
    assert (len(found.firsts), found.mix.sum()) == (20, len(rows))


def test_a_timeline_is_of_the_steps_own_episode(log):
    rows, steps, _ = log
    own = [index for index, row in enumerate(rows) if row["episode"] == 7]
    found = timeline(steps, own[3], is_marked=True)
    assert (found.episode, found.marked) == ("7", 3)
    for lane in found.lanes:
        assert lane.taken.tolist() == [rows[index]["action"] == lane.action for index in own]
    assert {track.column: track.values.tolist() for track in found.tracks}["x"] == [rows[index]["x"] for index in own]


def test_many_rare_actions_are_drawn_as_families():
    pairs = [({f"at({n})"}, f"{verb}({n})") for n in range(50) for verb in ("move", "move", "clean")] + [
        ({"x"}, "rest")
    ]
    kinds = as_actions(whenwhy.read_log(pairs).steps)
    assert [(kind.label, len(kind.names)) for kind in kinds] == [("move(*)", 50), ("clean(*)", 50), ("rest", 1)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", [1e308, -float("inf"), None])
def test_a_number_that_cannot_be_drawn_is_left_out(odd):
    rng = random.Random(0)
    rows = [row | {"x": row["x"] + rng.random()} for row in walk(0)]
    rows[0] |= {"x": odd, "reward": odd}
    steps, everywhere = whenwhy.read_log(rows).steps, np.ones(len(rows), bool)
    plane = choose_plane(steps, everywhere, kinds_of(steps).codes)
    assert plane.across.axis.edges[[0, -1]].tolist() == [0, 6]
    assert np.nanmax(np.abs(course(steps, everywhere).results.mean)) < 200
    assert np.isnan({track.column: track.values for track in timeline(steps, 0).tracks}["x"][0])
