"""Any bytes give steps or a LogError."""

import json
import random

import numpy as np
import pandas
import pytest
from helpers import written
from log_views import actions, places, state

from whenwhy import LogError
from whenwhy.readers.sources import read_steps

FRAME = pandas.DataFrame({"episode": [0, 0, 1], "obs": [[1, 2], [3, 4.5], [1, 7]], "action": ["x", "y", "x"]})
ARRAYS = {"obs": np.ones((2, 2, 2)), "actions": np.eye(2), "dones": np.eye(2)}
CELLS = [None, "", "a", "A", "1", "0", "2,5", "[1 2]", "['a']", "2024-01-01", 0, 1, 2, -1.5, 2**70, True, 1e308]
CELLS += [float("nan"), float("inf"), [], [0, 1], [[1], [2]], ["a", "b"], [None], {}, {"a": 1}, [{"a": 1}], [1, "a"]]
NAMES = ["x", "obs", "next_obs", "episode", "step", "t", "timestamp", "done", "reward", "rewards", "success", "env_id"]
NAMES += ["run", "is_first", "outcome", "return", "action_mask", "state", "row", "task_id", "info"]


ORIGINALS = {
    "trajectory": b"(:trajectory (:state (on a b) (= (n) 2)) (:action (lift a)) (:state (held a)) (:action (drop a)))",
    "json": b'{"fluents": ["a"], "actions": ["x"], "traces": {"0": {"state": [["a"], []], "action": ["x", "x"]}}}',
    "csv": b'episode,t,obs,wet,done,action\n0,0,[1 2],true,0,x\n0,1,"[3 4.5]",false,1,y\n1,0,[1 7],,0,x\n',
    "jsonl": b'{"x": 1, "s": ["a"], "action": 1}\n{"x": 2.5, "s": [], "action": 2}\n',
    "pandas": FRAME.to_json().encode(),
    "parquet": written(lambda data: FRAME.assign(wet=True).to_parquet(data, data_page_version="1.0")),
    "feather": written(lambda data: FRAME.to_feather(data, compression="uncompressed")),
    "npz": written(lambda data: np.savez(data, **ARRAYS)),
    "xlsx": written(FRAME.to_excel),
    "gzip": written(lambda data: FRAME.to_csv(data, compression={"method": "gzip", "mtime": 0})),
}


def check(source):
    """Whether it was read."""
    try:
        steps = read_steps(source)
    except LogError:
        return False
    assert None not in actions(steps)
    assert all(len(column) == len(places(steps)) for column in state(steps).values())
    assert (steps.episodes.lengths > 0).all()
    assert len(set(steps.episodes.names)) == len(steps.episodes)
    return True


@pytest.mark.parametrize("kind", ORIGINALS)
def test_damaged_files(kind, write):
    rng, read = random.Random(kind), 0
    for _ in range(100):
        data = bytearray(ORIGINALS[kind])
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(data))
            data[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.choice(
                [rng.randbytes(1), b"", b"(", b",", b'"', b"7", b"\n"]
            )
        read += check(write("log", bytes(data)))
    assert read  # or the damage would stop at the door


def test_any_records(write):
    rng, read = random.Random(0), 0
    for _ in range(300):
        kinds = {name: rng.sample(CELLS, rng.randint(1, 3)) for name in [*rng.sample(NAMES, 3), "action"]}
        rows = [{name: rng.choice(cells) for name, cells in kinds.items()} for _ in range(rng.randint(1, 5))]
        read += check(rows if rng.random() < 0.5 else write("log.jsonl", "\n".join(map(json.dumps, rows))))
    assert read
