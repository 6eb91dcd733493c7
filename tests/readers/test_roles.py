"""A column leaves the state only when its name and its content agree."""

import random
import subprocess
import sys

import numpy as np
import pandas
import pytest
from helpers import EXAMPLES
from log_views import actions, state, table, values, view

from whenwhy import LogError
from whenwhy.log.steps import Role
from whenwhy.readers.sources import read_steps

SIZE, LENGTH = 120, 6
rng = random.Random(0)
NOISE = [rng.randrange(9) for _ in range(SIZE + 1)]
COIN = [number % 2 for number in NOISE[:SIZE]]
WORDS = [rng.choice(["low", "high"]) for _ in range(SIZE)]
OTHER = [rng.randrange(9) for _ in range(SIZE)]
COUNTER, STEP = list(range(SIZE)), [row % LENGTH for row in range(SIZE)]
EPISODE = [row // LENGTH for row in range(SIZE)]
AT_THE_END = [step == LENGTH - 1 and episode % 2 == 0 for step, episode in zip(STEP, EPISODE, strict=True)]
THROUGHOUT = [episode % 3 == 0 for episode in EPISODE]
TIMES = [f"2024-03-01 10:{row // 60:02}:{row % 60:02}" for row in range(SIZE)]


def log(**columns):
    return pandas.DataFrame({"episode": EPISODE, "x": NOISE[:-1], "y": OTHER, **columns, "action": WORDS})


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("step", STEP, Role.STEP),
        ("step", WORDS, Role.STATE),
        ("t", STEP, Role.STEP),
        ("t", COIN, Role.STATE),
        ("time", [step / 10 for step in STEP], Role.TIME),
        ("time", WORDS, Role.STATE),
        ("seen", TIMES, Role.TIME),
        ("closed", [None, *TIMES[1:]], Role.BOOKKEEPING),
        ("row", COUNTER, Role.BOOKKEEPING),
        ("row", sorted(OTHER), Role.STATE),
        ("row", STEP, Role.STATE),
        ("id", COUNTER, Role.BOOKKEEPING),
        ("index", OTHER, Role.STATE),
        ("ticket", [f"t{row}" for row in COUNTER], Role.BOOKKEEPING),
        ("reward", OTHER, Role.REWARD),
        ("reward", WORDS, Role.STATE),
        ("prev_reward", OTHER, Role.STATE),
        ("return", COIN, Role.STATE),
        ("return", EPISODE, Role.OUTCOME),
        ("episode_terminals", AT_THE_END, Role.DONE),
        ("terminal", AT_THE_END, Role.TERMINATED),
        ("terminal", WORDS, Role.STATE),
        ("TimeLimit.truncated", AT_THE_END, Role.TRUNCATED),
        ("timeout", OTHER, Role.STATE),
        ("timeout", COIN, Role.STATE),
        ("success", THROUGHOUT, Role.SUCCESS),
        ("info.is_success", AT_THE_END, Role.SUCCESS),
        ("success", COIN, Role.OUTCOME),
        ("success", [step == 2 for step in STEP], Role.SUCCESS),
        ("success", [step != 2 for step in STEP], Role.OUTCOME),
        ("failed", [step == 2 for step in STEP], Role.OUTCOME),
        ("passed", COIN, Role.STATE),
        ("failed", THROUGHOUT, Role.FAILURE),
        ("died", AT_THE_END, Role.OUTCOME),
        ("collision", AT_THE_END, Role.OUTCOME),
        ("collision", COIN, Role.STATE),
        ("final_destination", EPISODE, Role.STATE),
        ("task_id", [episode % 4 for episode in EPISODE], Role.TASK),
        ("next_x", NOISE[1:], Role.NEXT),
        ("x'", NOISE[1:], Role.NEXT),
        ("next_x", OTHER, Role.STATE),
        ("next_turn", WORDS, Role.STATE),
        ("next_obs", OTHER, Role.NEXT),
        ("next_action", [*WORDS[1:], None], Role.NEXT),
        ("obs_2", NOISE[1:], Role.STATE),
        ("q_values", OTHER, Role.ESTIMATE),
        ("advantage", COIN, Role.STATE),
        ("action_mask", COIN, Role.MASK),
        ("run", COIN, Role.STATE),
        ("game", WORDS, Role.STATE),
        ("state.time", COUNTER[::-1], Role.STATE),
        ("env/done", AT_THE_END, Role.DONE),
        ("doneFlag", AT_THE_END, Role.DONE),
        ("game_over", AT_THE_END, Role.DONE),
        ("reward_t", OTHER, Role.REWARD),
        ("errors/step", OTHER, Role.STATE),
        ("action_flag", COIN, Role.STATE),
        ("reward_visible", COIN, Role.STATE),
        ("distance_to_reward", OTHER, Role.STATE),
        ("reward_ctrl", OTHER, Role.OUTCOME),
        ("not_done", COIN, Role.OUTCOME),
        ("correct", COIN, Role.OUTCOME),
        ("result.x", OTHER, Role.OUTCOME),
        ("result_count", OTHER, Role.STATE),
        ("action_target", WORDS, Role.DETAIL),
        ("action_points", OTHER, Role.STATE),
        ("x_after", NOISE[1:], Role.NEXT),
        ("x_after", OTHER, Role.STATE),
        ("terminal_observation", OTHER, Role.NEXT),
        ("seed", WORDS, Role.STATE),
        ("due_date", TIMES[::-1], Role.BOOKKEEPING),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_roles(name, cells, role):
    steps = read_steps(log(**{name: cells}))
    assert steps.roles[name.removeprefix("state.")] is role
    assert (name in dict(steps.origin.left_out)) == (role is not Role.STATE)


@pytest.mark.parametrize("name", ["action:0", "acs", "Action Taken", "action_id", "tool", "actions[0]"])
@pytest.mark.parametrize("episode", ["plan_id", "eps_id", "Trial", "traj_idx", "env/episode"])
def test_spellings(name, episode):
    steps = read_steps(log().rename(columns={"action": name, "episode": episode}))
    assert (actions(steps), steps.state, len(steps.episodes)) == (WORDS, ["x", "y"], SIZE // LENGTH)


@pytest.mark.parametrize("name", ["controlAction", "my_action", "policy/action", "action_t"])
def test_a_qualified_name_is_the_action_unless_it_is_anothers(name):
    steps = read_steps(log(opponent_action=COIN, last_action=COIN).rename(columns={"action": name}))
    assert (actions(steps), steps.state) == (WORDS, ["x", "y", "opponent_action", "last_action"])
    with pytest.raises(LogError, match="cannot tell which column is the action"):
        read_steps(log().rename(columns={"action": "last_action"}))


def test_a_status_says_which_episodes_succeed_only_if_it_is_about_them():
    last = [step == LENGTH - 1 for step in STEP]
    steps = read_steps(log(status=np.select([AT_THE_END, last], ["success", "crashed"], "running")))
    assert (steps.state, steps.episodes.success.tolist()) == (["x", "y"], [1, 0] * 10)
    assert "status" in read_steps(log(status=np.where(THROUGHOUT, "gold", "silver"))).state


@pytest.mark.parametrize("status", [np.where(COIN, "success", "error"), "success"])
def test_how_a_tool_call_went_is_no_state(status):
    frame = log(status=status, latency_ms=OTHER, is_error=COIN, args=WORDS)
    calls = read_steps(frame.rename(columns={"action": "tool_name"}))
    assert (calls.state, calls.episodes.success) == (["x", "y"], None)
    assert "latency_ms" in read_steps(frame).state


def test_an_actions_name_is_preferred_to_its_number():
    steps = read_steps(log(action_id=COIN).rename(columns={"action": "action_name"}))
    assert (actions(steps), steps.state) == (WORDS, ["x", "y"])


@pytest.mark.parametrize("names", ["s a r s_prime d", "s_t a_t r_t s_tp1 d_t"])
def test_the_textbooks_letters(names):
    columns = dict(zip(names.split(), [NOISE[:-1], WORDS, OTHER, NOISE[1:], AT_THE_END], strict=True))
    found = read_steps(pandas.DataFrame(columns)).roles
    assert [found[name] for name in columns] == [Role.STATE, Role.ACTION, Role.REWARD, Role.NEXT, Role.DONE]


def test_q_values_agree_with_the_action_and_queues_are_whole():
    is_high = np.array(WORDS) == "high"
    assert read_steps(log(q_low=0.5 + np.zeros(SIZE), q_high=is_high + 0.25)).state == ["x", "y"]
    assert "q_low" in read_steps(log(q_low=np.full(SIZE, 3), q_high=is_high * 9)).state
    assert "q_low" in read_steps(log(q_low=np.array(COIN) + 0.1, q_high=np.full(SIZE, 0.5))).state


def test_a_mask_has_a_flag_for_every_action():
    assert read_steps(log(mask_low=COIN, mask_high=COIN)).having_role(Role.MASK) == ["mask_low", "mask_high"]
    assert "mask_low" in read_steps(log(mask_low=COIN)).state


def test_the_next_state_is_told_by_its_siblings():
    numbered = read_steps(pandas.DataFrame({"s": NOISE[:-1], "s2": NOISE[1:], "action": WORDS}))
    assert (numbered.state, numbered.next_columns) == (["s"], {"s": "s2"})
    assert values(numbered.columns["s2"])[:-1] == values(numbered.columns["s"])[1:]
    assert read_steps(pandas.DataFrame({"s": NOISE[:-1], "s2": OTHER, "action": WORDS})).state == ["s", "s2"]
    shuffled = read_steps(log(next_x=OTHER, next_y=COIN))
    assert shuffled.next_columns == {"x": "next_x", "y": "next_y"}
    records = [{"state": {"wet": wet}, "next_state": {"wet": not wet}, "action": 0} for wet in (True, False)]
    assert read_steps(records).next_columns == {"wet": "next_state.wet"}


def test_a_column_that_is_no_state_need_not_be_readable(write):
    path = write("log.csv", "x,info,q_values,extra,action\n1,{'a': 1},[1 ... 2],{'b': 2},go\n")
    steps = read_steps(path, ignore="extra")
    assert steps.state == ["x"]
    assert "records written as text" in dict(steps.origin.left_out)["info"]
    assert read_steps(path, state="x").state == ["x"]
    with pytest.raises(LogError, match="'extra' holds records"):
        read_steps(path)


def test_columns_components_and_patterns_can_be_chosen(write):
    path = write("log.csv", "obs,wet,step,reward,action\n[0 1],1,4,3,a\n[1 0],0,3,2,b\n")
    assert read_steps(path, ignore="obs[0]").state == ["obs[1]", "wet"]
    assert read_steps(path, ignore="obs").state == ["wet"]
    assert read_steps(path, state="obs[0]").state == ["obs[0]"]
    assert read_steps(path, state="*").state == ["obs[0]", "obs[1]", "wet"]
    assert view(path, state="step,reward")[0] == {"step": [3, 4], "reward": [2, 3]}
    assert actions(read_steps(path, ignore="step")) == ["a", "b"]
    assert values(read_steps(path, state="obs").columns["wet"]) == [False, True]
    with pytest.raises(LogError, match="--state: there is no column 'dry'"):
        read_steps(path, state="dry")


def test_one_hot_actions(write):
    text = "x,do_up,do_down\n1,1,0\n2,0,0\n3,0,1\n4,,\n"
    steps = read_steps(write("log.csv", text))
    assert (actions(steps), steps.origin.dropped) == (["up", "none", "down"], ((1, "no action"),))
    assert view([{"x": 1, "actionUp": 0, "actionDown": 1}])[1] == ["Down"]
    assert view([{"x": 1, "actions": [0.0, 1.0]}, {"x": 2, "actions": [1.0, 0.0]}])[1] == ["1", "0"]
    with pytest.raises(LogError, match="data row 5: do_up, do_down are all 1"):
        read_steps(write("log.csv", text + "5,1,1\n"))


@pytest.mark.parametrize(
    ("chosen", "names"),
    [
        ([{"name": "go", "arg": 2}, {"name": "stop"}], ["go_2", "stop"]),
        ([{"jump": 0, "run": 0}, {"jump": 1, "run": 0}, {"jump": 1, "run": 1}], ["0_0", "1_0", "1_1"]),
        ([{"jump": 1, "run": 0}, {"jump": 0, "run": 1}], ["jump", "run"]),
        ([{"a": "go", "b": "x"}, {"a": "go", "c": "x"}], ["go_x_none", "go_none_x"]),
        ([{"a": "go_x", "b": "y"}, {"a": "go", "b": "x_y"}], ["a=go_x b=y", "a=go b=x_y"]),
        ([[0, 2], [1, 0]], ["[0, 2]", "[1, 0]"]),
        (["3.0", "3", "[3]"], ["3"] * 3),
        (["np.int64(3)", "tensor(3)", "tensor(4, device='cuda:0')"], ["3", "3", "4"]),
        ([{"type": "go", "prob": 0.25}, {"type": "go", "prob": 0.5}], ["go", "go"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        ([-0.5, 0.0, 0.5], ["-0.5", "0", "0.5"]),
        (["Bxc4", "bxc4"], ["Bxc4", "bxc4"]),
    ],
)
def test_different_actions_have_different_names(chosen, names):
    assert view([{"x": 1, "action": action} for action in chosen])[1] == names


@pytest.mark.parametrize("width", [1, 2, 6])
def test_continuous_actions_are_ranges_and_stay_numbers(width):
    torque = np.random.default_rng(0).uniform(-2, 2, (300, width))
    steps = read_steps([{"x": 1, "action": row.tolist()} for row in torque])
    assert 2 <= len(steps.action.names) <= 8
    assert values(steps.columns["action" if width == 1 else "action[0]"]) == torque[:, 0].tolist()
    for row, name in zip(torque, actions(steps), strict=True):
        assert eval(name, {"action": row[0] if width == 1 else row})


def test_counted_rows(write):
    steps = read_steps(write("log.csv", "wet,action,n\n1,a,5\n0,b,0\n0,a,2\n"), count="n")
    assert (state(steps), steps.weights.tolist()) == ({"wet": [True, False]}, [5, 2])
    assert steps.origin.dropped == ((1, "a count of 0"),)
    with pytest.raises(LogError, match="data row 1: 'n' must be a whole number of steps"):
        read_steps(write("log.csv", table([{"wet": 1, "action": "a", "n": 1.5}])), count="n")


def test_the_dask_recipe_keeps_the_previous_action_and_the_outcome(tmp_path):
    frame = log(step=STEP, success=AT_THE_END, wet=[None if number == 0 else number > 4 for number in OTHER])
    shuffled = frame.sample(frac=1, random_state=0)
    for part in range(3):
        shuffled[part::3].to_parquet(tmp_path / f"part{part}.parquet")
    arguments = [tmp_path / "part*.parquet", tmp_path / "counted.parquet", "wet"]
    subprocess.run([sys.executable, EXAMPLES / "aggregate_with_dask.py", *arguments], check=True)
    steps = read_steps(tmp_path / "counted.parquet", count="steps")
    rows = zip(*(values(steps.columns[name]) for name in ("wet", "previous_action", "success", "action")), strict=True)
    found = [row for row, weight in zip(rows, steps.weights, strict=True) for _ in range(weight)]
    expected = [
        (frame.wet[row], WORDS[row - 1] if STEP[row] else "none", EPISODE[row] % 2 == 0, WORDS[row]) for row in COUNTER
    ]
    assert sorted(found, key=str) == sorted(expected, key=str)
    assert steps.state == ["wet", "previous_action"]
