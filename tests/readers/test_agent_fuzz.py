"""A damaged conversation, span or event log is read, or refused with a LogError."""

import copy
import json
import random
import re

import agent_logs as logs
import pytest
from helpers import EXAMPLES

from whenwhy.errors import LogError
from whenwhy.readers.sources import read_steps

JUNK = [None, True, 0, -1, 1.5, 10**30, "", "x", "user", "assistant", "{", "tool_use", [], [[]], [None], {}, {"a": {}}]
TRIALS = 120


def places(value):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        yield from places(value[key])


def damaged(document, rng):
    document = copy.deepcopy(document)
    for _ in range(rng.randint(1, 3)):
        spots = list(places(document)) or [([0], 0)]
        (holder, key), (other, other_key) = rng.choice(spots), rng.choice(spots)
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(rng.choice(JUNK) if rng.random() < 0.8 else other[other_key])
    return document


def shuffled_text(text, rng):
    pieces = re.split(r'([",\n])', text)
    for _ in range(rng.randint(1, 3)):
        pieces[rng.randrange(0, len(pieces), 2)] = rng.choice([rng.choice(pieces), "", "1e999", "true", "1/2/3"])
    return "".join(pieces).encode()


def flipped(data, rng):
    data = bytearray(data)
    data[rng.randrange(len(data))] = rng.randrange(256)
    return data


def check(path, damage):
    read = 0
    for seed in range(TRIALS):
        path.write_bytes(damage(random.Random(seed)))
        try:
            steps = read_steps(path)
        except LogError:
            continue
        read += 1
        assert steps.episodes.starts[-1] == len(steps)
        assert all(len(cells.as_labels().codes) == len(steps) for cells in steps.columns.values())
    assert read  # or the damage would stop at the door


@pytest.mark.parametrize("make", [logs.openai, logs.responses, logs.anthropic, logs.agentdojo, logs.inspect, logs.otel])
def test_damaged_documents(tmp_path, make):
    check(tmp_path / "log.json", lambda rng: json.dumps(damaged(make(), rng)).encode())


def test_damaged_eval_archives(tmp_path):
    data = logs.write_eval(tmp_path / "whole.eval", logs.inspect()).read_bytes()
    check(tmp_path / "log.eval", lambda rng: flipped(data, rng))


def test_damaged_event_logs(tmp_path):
    lines = "\n".join((EXAMPLES / "support-returns.csv").read_text().splitlines()[:12])
    check(tmp_path / "log.csv", lambda rng: shuffled_text(lines, rng))
    check(tmp_path / "log.xes", lambda rng: shuffled_text(logs.XES, rng))
    check(tmp_path / "log.xes", lambda rng: flipped(logs.XES.encode(), rng))
