"""What was read is what is answered."""

import random

import pytest
from helpers import SHARED, needs_shared

import whenwhy
from whenwhy.readers.sources import read_steps

rng = random.Random(0)
SPEEDS = [round(rng.uniform(-2, 2), 2) for _ in range(200)]


@pytest.mark.parametrize(
    ("words", "test"),
    [
        ("speed < -0.3", lambda x: x < -0.3),
        ("speed is at least 0.43", lambda x: x >= 0.43),
        ("-0.3 <= speed < 0.1", lambda x: -0.3 <= x < 0.1),
        (f"speed != {SPEEDS[0]}", lambda x: x != SPEEDS[0]),
        ("action > 0.7", lambda x: -x > 0.7),
    ],
)
def test_any_threshold_is_exact(words, test):
    policy = whenwhy.load([{"speed": speed, "action": -speed} for speed in SPEEDS])
    assert policy.condition(given=words).steps == sum(map(test, SPEEDS))


def test_a_missing_value_is_neither_true_nor_false(write):
    policy = whenwhy.load(write("log.csv", "wet,x,action\ntrue,1.5,a\nfalse,n/a,b\n,7,a\nNA,,b\ntrue,2,\n"))
    steps = [policy.condition(given=given).steps for given in ("wet", "not wet", "wet is missing", "x < 3", "x >= 3")]
    assert steps == [1, 1, 2, 1, 1]
    assert policy.info()["dropped"] == {"no action": 1}


def test_steps_are_cited_as_the_table_numbers_them(write):
    policy = whenwhy.load(write("log.csv", "episode,step,wet,action\n7,1,0,a\n9,1,0,a\n7,2,1,b\n9,2,0,a\n"))
    assert policy.ask("Show me b").to_dict()["cases"][0]["at"] == [{"episode": "7", "step": 2}]


@needs_shared
@pytest.mark.parametrize(
    ("name", "action", "literal"),
    [
        ("obs.csv", "stop", "obs_2"),
        ("grid.csv", "down", "row < 3"),
        ("late_time.csv", "stop", ["not", "wet"]),
        ("onehot.npz", "1", "obs[0]"),
        ("savetxt.csv", "1", "wet"),
        ("savetxt.txt", "1", "wet"),
        ("hive_csv", "1", "wet"),
        ("episode_axis.npz", "1", "obs[0]"),
        ("one_episode.npz", "1", "obs[0]"),
        ("flat.hdf5", "1", "observations[0]"),
        ("stream.arrow", "1", "obs[0]"),
    ],
)
def test_shared_inputs_give_their_rule(name, action, literal):
    answer = whenwhy.load(SHARED / "inputs" / name).ask(f"When do you do {action}?").to_dict()
    assert ([rule["literals"] for rule in answer["rules"]], answer["exact"]) == ([[literal]], {action: True})


@needs_shared
@pytest.mark.parametrize(
    ("name", "steps", "episodes", "actions"),
    [
        ("plans.csv", 4, 3, 2),
        ("no_op.csv", 20, 1, 3),
        ("dict_action.jsonl", 4, 1, 3),
        ("episode_rows.jsonl", 6, 2, 2),
        ("runs", 12, 6, 2),
        ("numeric.trajectory", 2, 1, 2),
        ("status.trajectory", 1, 1, 1),
    ],
)
def test_shared_inputs_keep_their_rows(name, steps, episodes, actions):
    log = read_steps(SHARED / "inputs" / name)
    assert (len(log), len(log.episodes), len(log.action.names)) == (steps, episodes, actions)


def test_a_title_that_mentions_the_action_is_no_header(write):
    policy = whenwhy.load(write("log.csv", "Report,Final decision\nlight,action\nred,stop\ngreen,go\nred,stop\n"))
    assert policy.ask("How many steps are there?").value == 3


def test_an_episode_number_that_starts_again_asks_which(write):
    policy = whenwhy.load(write("log.csv", "episode,step,x,action\n1,0,0,a\n1,1,1,b\n2,0,0,a\n1,0,1,b\n1,1,0,a\n"))
    with pytest.raises(whenwhy.QuestionError) as caught:
        policy.ask("Show me episode 1.")
    assert [policy.ask(offer).to_dict()["episodes"] for offer in caught.value.suggestions] == [["run1-1"], ["run2-1"]]
