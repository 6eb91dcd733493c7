import dataclasses
import hashlib
import json
import random
from collections.abc import Mapping, Sequence

import numpy as np
import pytest
from helpers import EXAMPLES, ROOT, episode_rows

import whenwhy
from whenwhy.log.digest import digest_of
from whenwhy.log.states import facts_at
from whenwhy.log.steps import Role
from whenwhy.logic.formulas import Compare, Flag, Is, Missing, Not
from whenwhy.logic.terms import Column

DATA = ROOT / "tests/data"
TRIALS = 100
QUESTIONS = [
    "What can you do?",
    "Why didn't you go north when row > 1.5 and loaded?",
    "Why at episode 5, step 8?",
    "Show me east",
]


def plain(value):
    """Something that `==` can compare."""
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {name: plain(item() if callable(item) else item) for name, item in fields.items()}
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [plain(item) for item in value]
    return value


def reopened(policy, folder):
    policy.save(folder / "saved")
    return whenwhy.load(folder / "saved")


@pytest.mark.parametrize("encoding", [None, "imp,aloa"])
def test_a_saved_policy_gives_the_same_answers(encoding, tmp_path):
    policy = whenwhy.load(EXAMPLES / "courier.csv", glossary=EXAMPLES / "courier.toml", encoding=encoding)
    opened = reopened(policy, tmp_path)
    assert [opened.ask(q).to_dict() for q in QUESTIONS] == [policy.ask(q).to_dict() for q in QUESTIONS]
    assert opened.info() == policy.info()
    assert opened.glossary == policy.glossary


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (episode_rows(0), {"success": "reward > 2"}),
        (DATA / "format-1-source.csv", {"count": "n", "encoding": "none"}),
        (EXAMPLES / "kettle.json", {}),
        ([(set(), "go")], {}),
        ([{"user": f"u{index % 1500}", "action": "ab"[index % 7 == 0]} for index in range(4000)], {}),
    ],
    ids=["episodes", "counts", "traces", "no fluent", "many categories"],
)
def test_every_field_is_kept(source, options, tmp_path):
    policy = whenwhy.load(source, **options)
    opened = reopened(policy, tmp_path)
    assert opened.steps.origin._replace(files=(), digest="") == policy.steps.origin._replace(files=())
    before, after = plain(policy.compiled), plain(opened.compiled)
    del before["log"]["steps"]["origin"], after["log"]["steps"]["origin"]
    assert before == after


def test_a_foreign_circuit_is_kept(tmp_path):
    pytest.importorskip("py_d4")
    policy = whenwhy.load(EXAMPLES / "tireworld.json", compiler="d4")
    opened = reopened(policy, tmp_path)
    assert (opened.compiled.compiler, plain(opened.compiled.theory)) == ("d4", plain(policy.compiled.theory))


def test_the_digest_is_that_of_the_log_and_no_path_is_kept(tmp_path):
    opened = reopened(whenwhy.load(EXAMPLES / "courier.csv", ignore="wall_east"), tmp_path)
    opened.save(tmp_path / "again")
    origin = whenwhy.load(tmp_path / "again").steps.origin
    assert digest_of(origin) == hashlib.sha256((EXAMPLES / "courier.csv").read_bytes()).hexdigest()
    assert ("ignore", "wall_east") in origin.settings
    assert str(EXAMPLES).encode() not in (tmp_path / "saved").read_bytes()


def test_the_same_log_gives_the_same_bytes(tmp_path):
    for name in "ab":
        whenwhy.load(EXAMPLES / "courier.csv").save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_messages_are_not_saved(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "my secret is out"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "done"},
    ]
    policy = whenwhy.load([{"messages": messages}] * 2)
    assert policy.steps.having_role(Role.TEXT)
    opened = reopened(policy, tmp_path)
    saved = (tmp_path / "saved").read_bytes()
    assert b"look" in saved  # so what is saved can be seen in the bytes
    assert b"secret" not in saved
    assert dict(opened.steps.origin.left_out).keys() >= set(policy.steps.having_role(Role.TEXT))


def test_the_command_line_takes_a_saved_policy_for_a_log(cli, tmp_path):
    assert cli("compile", EXAMPLES / "kettle.json", "-o", tmp_path / "saved").status == 0
    saved, read = (cli("info", log, "--encoding=imp").out for log in (tmp_path / "saved", EXAMPLES / "kettle.json"))
    assert saved == read
    assert cli("info", tmp_path / "saved", "--ignore", "Boiling_Water").status == 2


@pytest.mark.parametrize("name", ["format-1.whenwhy", "format-2.whenwhy"])
def test_every_format_opens(name):
    """No saved policy in the data folder is ever regenerated: every release must open them."""
    policy = whenwhy.load(DATA / name)
    answer = policy.ask("Do you ever go east when a wall is to the east and row > 1.5?").to_dict()
    assert answer["matches"]["steps"] == 888
    assert answer["cases"][0]["at"][0] == {"episode": "5", "step": 8}
    assert policy.condition().steps == 1949


def test_format_1_says_what_it_lacks():
    with pytest.raises(whenwhy.QuestionError, match="format 1"):
        whenwhy.load(DATA / "format-1.whenwhy").ask("What is the average reward?")


def as_rows(steps):
    """Each step's place, action and state, whatever the order of the columns and episodes."""
    rows = np.arange(len(steps))
    episodes = [steps.episodes.names[episode] for episode in steps.episode_of]
    actions = [steps.action.names[code] for code in steps.action.codes]
    states = [set(facts_at(steps, row)) for row in rows]
    return sorted(zip(episodes, steps.number_of(rows), actions, states, strict=True), key=lambda row: row[0])


def test_format_1_keeps_categories_missing_values_and_the_order_of_interleaved_steps():
    opened = whenwhy.load(DATA / "format-1-interleaved.whenwhy")
    assert as_rows(opened.steps) == as_rows(whenwhy.load(DATA / "format-1-source.csv", ignore="n").steps)
    assert opened.steps.origin.dropped


def test_format_1_keeps_counts_and_its_encoding():
    opened, read = (
        whenwhy.load(DATA / "format-1-counted.whenwhy"),
        whenwhy.load(DATA / "format-1-source.csv", count="n"),
    )
    assert str(opened.compiled.encoding) == "aloa,imp"
    for atom in (Flag("wet"), Missing("speed"), Is(Column("light"), "red"), Compare(Column("speed"), "<", 1.2)):
        for formula in (atom, Not(atom)):
            assert opened.condition(given=formula).steps == read.condition(given=formula).steps > 0


def test_a_newer_or_truncated_file_is_refused(tmp_path, write):
    np.savez(tmp_path / "new.npz", whenwhy=np.frombuffer(json.dumps({"format": 3}).encode(), np.uint8))
    with pytest.raises(whenwhy.LogError, match=r"format 3.*upgrade"):
        whenwhy.load(tmp_path / "new.npz")
    with pytest.raises(whenwhy.LogError, match="truncated or corrupt"):
        whenwhy.load(write("cut", (DATA / "format-1.whenwhy").read_bytes()[:-100]))


@pytest.mark.parametrize("name", ["format-1.whenwhy", "format-2.whenwhy"])
def test_a_damaged_byte_is_refused_or_harmless(name, write):
    rng, whole = random.Random(0), (DATA / name).read_bytes()
    expected, refused = whenwhy.load(DATA / name).condition().step_likelihoods, 0
    for _ in range(TRIALS):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        try:
            assert whenwhy.load(write("damaged", bytes(damaged))).condition().step_likelihoods == expected
        except whenwhy.LogError:
            refused += 1
    assert refused > TRIALS / 4


def with_one_value_changed(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.93:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy = value.copy()
        copy[key] = with_one_value_changed(value[key], rng)
        return copy
    return rng.choice([None, -1, 0, 1, 8, 2**70, 0.5, True, "", "x", "<f8", [], [0], {}, {"x": 1}])


@pytest.mark.parametrize("name", ["format-1-interleaved.whenwhy", "format-1-counted.whenwhy", None])
def test_a_file_whose_parts_disagree_is_refused_or_still_answers(name, tmp_path):
    """The zip's checksums are right here, so the reader's own checks must do."""
    whenwhy.load(episode_rows(0), encoding="imp").save(tmp_path / "saved")
    with np.load(DATA / name if name else tmp_path / "saved") as archive:
        arrays = dict(archive)
    rng, refused = random.Random(0), 0
    for _ in range(TRIALS):
        changed = dict(arrays)
        if rng.random() < 0.6:
            header = with_one_value_changed(json.loads(arrays["whenwhy"].tobytes()), rng)
            changed["whenwhy"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        else:
            member = rng.choice([name for name in arrays if arrays[name].size])
            changed[member] = arrays[member].copy()
            changed[member].flat[rng.randrange(arrays[member].size)] = rng.choice([0, 1, 100])
        np.savez(tmp_path / "changed.npz", **changed)
        try:
            policy = whenwhy.load(tmp_path / "changed.npz")
        except whenwhy.LogError:
            refused += 1
        else:
            assert policy.info()["text"]
            assert policy.condition(false=policy.compiled.names[-1]).outline()
    assert refused > TRIALS / 4
