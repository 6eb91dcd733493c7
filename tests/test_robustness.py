"""Every input gives a result or a WhenwhyError, and oversized ones are refused."""

import gzip
from contextlib import suppress

import pytest
from helpers import EXAMPLES, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import whenwhy
from whenwhy import limits
from whenwhy.circuit import nnf
from whenwhy.circuit.graph import Graph
from whenwhy.language.words import phrases

COURIER = whenwhy.load(EXAMPLES / "courier.csv", glossary=EXAMPLES / "courier.toml")
EARLIER = COURIER.ask("What do you do when loaded?")
SAVED = (ROOT / "tests/data/format-1.whenwhy").read_bytes()
KEYWORDS = sorted({keys[0]: " ".join(words) for words, keys in reversed(phrases().items())}.values())
NAMES = [
    "east",
    "go north",
    "loaded",
    "wall_east",
    "row",
    "2",
    "-0.5",
    "1e999",
    "*",
    "w*",
    "episode 5",
    "step 8",
    "(",
    ")",
]


def soup(words, most=9):
    return st.lists(words | st.text(max_size=3), max_size=most).map(" ".join)


@st.composite
def damaged(draw, original):
    data = bytearray(original)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.sampled_from([0, 1, 1, 1, 9]))] = draw(
            st.binary(max_size=1) | st.sampled_from([b"(", b",", b"7"])
        )
    return bytes(data)


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(KEYWORDS) | st.sampled_from(NAMES), max_size=8).map(" ".join)
    | soup(st.sampled_from(NAMES))
)
def test_questions(text):
    try:
        answer = COURIER.ask(text, after=EARLIER, baseline=False)
    except whenwhy.QuestionError as error:
        assert error.reason in str(error)
        assert all(COURIER.parser.parse(suggestion) for suggestion in error.suggestions)
    else:
        assert "Read as: " in answer.to_dict()["text"]


@settings(max_examples=400)
@given(
    damaged(b"nnf 5 4 3\nL 1\nL -1\nL 2\nA 2 0 2\nO 1 2 3 1\n")
    | damaged(b"o 1 0\nt 2 0\na 3 0\n1 2 1 0\n1 3 -1 0\n3 2 2 0\n")
)
def test_circuits(data):
    graph = Graph()
    with suppress(whenwhy.CompilerError):
        root = nnf.read(data.decode("latin-1"), 3, graph)
        assert graph.flatten(root, 3).count()[0] == graph.counts[root.child]


@pytest.mark.parametrize(
    "original",
    [
        b"(:trajectory (:state (on a b) (free)) (:action (lift a)) (:state (held a)) (:action (drop a)) (:state))",
        b'{"fluents": ["a"], "actions": ["x"], "traces": {"0": {"state": [["a"], []], "action": ["x", "x"]}}}',
        b"episode,t,obs,wet,action\n0,0,[1 2],true,x\n0,1,[3 4.5],false,y\n1,0,[1 7],,x\n",
        b'{"x": 1, "s": ["a"], "action": 1}\n{"x": 2.5, "s": [], "action": 2}\n',
    ],
    ids=["trajectory", "json", "csv", "jsonl"],
)
@settings(max_examples=250)
@given(data=st.data())
def test_logs(original, data, write):
    with suppress(whenwhy.LogError):
        answer = whenwhy.load(write("log", data.draw(damaged(original)))).ask("What can you do?")
        assert 1 <= answer.to_dict()["total"]["steps"] <= 4


@settings(max_examples=250)
@given(data=damaged(SAVED))
def test_a_damaged_policy_is_refused_or_unharmed(data, write):
    with suppress(whenwhy.LogError):
        opened, intact = (
            whenwhy.load(write(name, content)) for name, content in (("damaged", data), ("intact", SAVED))
        )
        assert opened.info() == intact.info()


@pytest.mark.parametrize(
    ("text", "message"),
    [("why " * 6000, "at most 20,000 characters"), (f"what if {'(' * 51}loaded{')' * 51}", "nested at most 50")],
)
def test_question_limits(text, message):
    with pytest.raises(whenwhy.QuestionError, match=message):
        COURIER.ask(text)


def test_questions_up_to_the_limits_are_answered():
    for text in [f"what if {'not (' * 50}loaded{')' * 50}", "what if " + "not " * 4000 + "loaded"]:
        assert COURIER.ask(text).findings.scope == EARLIER.findings.scope


@pytest.mark.parametrize(
    ("limit", "message"),
    [("FLUENTS", "fluents"), ("MODELS", "distinct rows"), ("CELLS", "cells"), ("TEXT_BYTES", "bytes")],
)
def test_log_limits(limit, message, monkeypatch, write):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(whenwhy.LogError, match=f"too many {message}.*the limit is 5"):
        whenwhy.load(write("log.json.gz", gzip.compress((EXAMPLES / "tireworld.json").read_bytes())))


@pytest.mark.parametrize(
    ("name", "content"), [("log.csv.gz", b"a,action\n" + b"1,x\n" * 9999), ("log.jsonl.gz", b'{"action": 1}\n' * 9999)]
)
def test_a_table_may_inflate_only_so_far(name, content, monkeypatch, write):
    monkeypatch.setattr(limits, "TEXT_BYTES", 1000)
    with pytest.raises(whenwhy.LogError, match="too many bytes once decompressed"):
        whenwhy.load(write(name, gzip.compress(content)))
    assert whenwhy.load(write(name, gzip.compress(content, compresslevel=0))).condition().steps == 9999


def test_a_header_longer_than_the_part_that_is_sniffed(write):
    names = [f"{'f' * 3000}{index}" for index in range(400)]
    text = "\n".join([",".join([*names, "action"]), "1," * 400 + "x", "0," * 400 + "y"])
    assert whenwhy.read_log(write("wide.csv", text)).fluents == tuple(names)
