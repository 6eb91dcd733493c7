import json

import numpy as np
import pytest
from log_views import actions, column, values

from whenwhy.errors import WhenwhyError
from whenwhy.log import evaluation
from whenwhy.log.steps import Role
from whenwhy.logic.formulas import Compare
from whenwhy.logic.terms import Column
from whenwhy.readers.sources import read_steps

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces

from whenwhy.recorder import Recorder  # noqa: E402


class Counter(gymnasium.Env):
    """Counts up to its length, and edits its observation and its mask in place."""

    observation_space = spaces.Box(0, 9, (2,))
    action_space = spaces.Discrete(2)

    def __init__(self, length=3):
        self.length, self.state, self.mask = length, np.array([0, 0.7], np.float32), np.ones(2, np.int8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state[0], self.mask[0] = 0, 1
        return self.state, {"action_mask": self.mask}

    def step(self, action):
        self.state[0], self.mask[0] = self.state[0] + 1, 0
        count = int(self.state[0])
        return self.state, float(count), count == self.length, False, {"action_mask": self.mask, "count": count}


def both(recorder):
    recorder.close()
    return [read_steps(recorder.pairs), read_steps(recorder.path)]


def play(recorder, steps):
    recorder.reset()
    for _ in range(steps):
        recorder.step(1)


def episodes_in(path):
    return [json.loads(line)["episode"] for line in path.read_text().splitlines()]


def test_everything_is_kept_in_the_pairs_and_in_the_file(tmp_path):
    recorder = Recorder(gymnasium.wrappers.TimeLimit(Counter(), 2), tmp_path / "log.jsonl", info_keys=["count"])
    for steps in (2, 0, 1):
        play(recorder, steps)
    assert [action for _, action in recorder.pairs] == [1, 1, 1]
    for steps in both(recorder):
        assert (list(steps.episodes.names), steps.episodes.returns.tolist()) == (["0", "1"], [3, 1])
        assert values(steps.episodes.ending) == ["truncated", "unfinished"]
        assert steps.state == ["state[0]", "state[1]"]
        assert values(steps.columns["state[0]"].as_numbers()) == [0, 1, 0]
        assert values(steps.columns["info.count"].as_numbers()) == [1, 2, 1]
        assert [column(steps, name) for name in steps.having_role(Role.MASK)] == [[True, False, True], [True] * 3]
        assert not evaluation.holds(steps, Compare(Column("state[1]"), "<", 0.7)).any()


def test_a_step_that_only_resets_is_no_step(tmp_path):
    recorder = Recorder(gymnasium.wrappers.Autoreset(Counter()), tmp_path / "log.jsonl")
    play(recorder, 12)
    for steps in both(recorder):
        assert steps.episodes.lengths.tolist() == [3, 3, 3]
        assert values(steps.columns["state[0]"].as_numbers()) == [0, 1, 2] * 3


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_vector_environments(tmp_path, mode):
    envs = gymnasium.vector.SyncVectorEnv([lambda: Counter(2), lambda: Counter(3)], copy=False, autoreset_mode=mode)
    recorder = Recorder(envs, tmp_path / "log.jsonl", info_keys=["count"])
    recorder.reset()
    for _ in range(12):
        terminations = recorder.step(np.array([0, 1]))[2]
        if mode == "Disabled" and terminations.any():
            recorder.reset(options={"reset_mask": terminations})
    for steps in both(recorder):
        lengths = steps.episodes.lengths.tolist()
        assert sorted(lengths) == ([2] * 4 + [3] * 3 if mode == "NextStep" else [2] * 6 + [3] * 4)
        counts = [count for length in lengths for count in range(length)]
        assert values(steps.columns["state[0]"].as_numbers()) == counts
        assert values(steps.columns["info.count"].as_numbers()) == [count + 1 for count in counts]
        assert column(steps, steps.having_role(Role.MASK)[0]) == [count == 0 for count in counts]
        assert actions(steps) == [str(length - 2) for length in lengths for _ in range(length)]


class Nested(gymnasium.Env):
    observation_space = spaces.Tuple(
        [spaces.Discrete(9), spaces.Dict(pair=spaces.Tuple([spaces.Box(0, 9, (2,)), spaces.Discrete(9)]))]
    )
    action_space = spaces.Dict(arm=spaces.Discrete(3), legs=spaces.MultiDiscrete([3, 3]))

    def reset(self, *, seed=None, options=None):
        return (5, {"pair": (np.array([2.5, 3.5], np.float32), np.int64(7))}), {}

    def step(self, action):
        action["legs"][:] = 0
        return self.reset()[0], 0, False, False, {}


def test_nested_spaces_and_an_action_that_is_edited_in_place(tmp_path):
    recorder = Recorder(Nested(), tmp_path / "log.jsonl")
    recorder.reset()
    for legs in ([1, 2], [2, 1], [1, 2]):
        recorder.step({"arm": np.int64(2), "legs": np.array(legs)})
    from_pairs, from_file = both(recorder)
    assert from_pairs.state == from_file.state
    assert actions(from_pairs) == actions(from_file)
    for steps in (from_pairs, from_file):
        assert [steps.columns[name].as_numbers().values[0] for name in steps.state] == [5, 2.5, 3.5, 7]
        assert len(set(actions(steps))) == 2


def test_recorders_share_a_path_and_replace_an_older_log(tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text("an older log\n")
    one, other, idle = (Recorder(Counter(), path) for _ in range(3))
    play(one, 1)
    one.save(path)
    play(other, 2)
    other.close()
    play(one, 3)
    for recorder in (one, one, idle):
        recorder.close()
    assert episodes_in(path) == [1, 1, 2, 3, 3, 3]
    with pytest.raises(WhenwhyError, match="another recorder of this program wrote"):
        Recorder(Counter(), path)
    path.unlink()
    Recorder(Counter(), path)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_recorders_in_several_processes_share_a_path(tmp_path):
    path = tmp_path / "log.jsonl"
    envs = gymnasium.vector.AsyncVectorEnv([lambda: Recorder(Counter(), path)] * 3)
    envs.reset()
    for _ in range(7):
        envs.step(np.ones(3, int))
    envs.close()
    assert episodes_in(path) == [episode for episode in range(6) for _ in range(3)]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check_env_passes_and_its_copies_leave_the_log_alone(tmp_path):
    from gymnasium.utils.env_checker import check_env

    check_env(Recorder(gymnasium.make("CartPole-v1"), tmp_path / "log.jsonl"), skip_render_check=True)
    assert not (tmp_path / "log.jsonl").exists()


def test_mistakes_are_named_at_once(tmp_path):
    with pytest.raises(WhenwhyError, match="folder does not exist"):
        Recorder(Counter(), tmp_path / "absent/log.jsonl")
    with pytest.raises(WhenwhyError, match="reset the recorder"):
        Recorder(Counter()).step(0)
