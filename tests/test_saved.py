import json

import numpy as np
import pytest
from helpers import EXAMPLES, ROOT

import whenwhy

QUESTIONS = [
    "What can you do?",
    "Why didn't you go north when row > 1.5 and loaded?",
    "Why at episode 5, step 8?",
    "Show me east",
]


@pytest.mark.parametrize("encoding", [None, "imp,aloa"])
def test_a_saved_policy_gives_the_same_answers(encoding, tmp_path):
    policy = whenwhy.load(EXAMPLES / "courier.csv", glossary=EXAMPLES / "courier.toml", encoding=encoding)
    policy.save(tmp_path / "saved")
    opened = whenwhy.load(tmp_path / "saved")
    assert [opened.ask(q).to_dict() for q in QUESTIONS] == [policy.ask(q).to_dict() for q in QUESTIONS]
    assert opened.info() == policy.info()


def test_the_command_line_takes_a_saved_policy_for_a_log(cli, tmp_path):
    assert cli("compile", EXAMPLES / "kettle.json", "-o", tmp_path / "saved").status == 0
    assert (
        cli("info", tmp_path / "saved", "--encoding=imp").out
        == cli("info", EXAMPLES / "kettle.json", "--encoding=imp").out
    )
    assert cli("info", tmp_path / "saved", "--ignore", "Boiling_Water").status == 2


def test_format_1_opens():
    """This file is never regenerated: every release must open it."""
    policy = whenwhy.load(ROOT / "tests/data/format-1.whenwhy")
    answer = policy.ask("Do you ever go east when a wall is to the east and row > 1.5?").to_dict()
    assert answer["matches"]["steps"] == 888
    assert answer["cases"][0]["at"][0] == {"episode": "5", "step": 8}
    assert policy.condition().steps == 1949


def test_a_newer_or_truncated_file_is_refused(tmp_path, write):
    np.savez(tmp_path / "new.npz", whenwhy=np.frombuffer(json.dumps({"format": 2}).encode(), np.uint8))
    with pytest.raises(whenwhy.LogError, match=r"format 2.*upgrade"):
        whenwhy.load(tmp_path / "new.npz")
    with pytest.raises(whenwhy.LogError, match="truncated or corrupt"):
        whenwhy.load(write("cut", (ROOT / "tests/data/format-1.whenwhy").read_bytes()[:-100]))
