"""The paper's kinds of question, from words to JSON, against brute force."""

import json
import random

import pytest
from helpers import SHARED, as_document, counts, equivalent, formulas, holds, in_words, logs, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st

import whenwhy

QUESTIONS = {
    "when": "When do you go, given {}?",
    "when_not": "When do you avoid go, given {}?",
    "what": "What do you do if {}?",
    "why": "Why go when {}?",
    "why_not": "Why didn't you go when {}?",
    "compare": "Why go rather than stay when {}?",
    "how_often": "How often do you go when {}?",
    "ever": "Do you ever go when {}?",
    "always": "Do you always go when {}?",
    "only": "Do you only go when {}?",
    "evidence": "Show me examples of go when {}",
    "overview": "Where are you inconsistent when {}?",
}


def ask(log, data, kind):
    pairs, fluents = log
    formula = data.draw(formulas(fluents))
    policy = whenwhy.load(as_document(pairs, fluents, ["go", "stay"]))
    return formula, policy.ask(QUESTIONS[kind].format(in_words(formula)), full=True).to_dict()


@pytest.mark.parametrize("kind", QUESTIONS)
@settings(max_examples=25)
@given(log=logs(), data=st.data())
def test_counts(kind, log, data):
    formula, answer = ask(log, data, kind)
    pairs = log[0]
    scope = [(state, action) for state, action in pairs if holds(formula, state)]
    matches = [p for p in scope if kind in ("what", "overview") or (p[1] == "go") != (kind == "when_not")]
    assert answer["kind"] == kind
    assert equivalent(answer["given"], formula)
    assert [answer[key] for key in ("total", "scope", "matches")] == [counts(pairs), counts(scope), counts(matches)]
    assert answer["actions"] == {a: counts(p for p in matches if p[1] == a) for _, a in matches}
    varying = {f for state, _ in matches for f in state if any(f not in other for other, _ in pairs)}
    assert answer["fluents"] == {f: counts(p for p in matches if f in p[0]) for f in varying}
    only = all(holds(formula, state) for state, action in pairs if action == "go")
    verdict = {"ever": bool(matches), "always": matches == scope, "only": only}.get(kind)
    if kind != "overview":
        assert answer["verdict"] == (verdict if scope or kind == "only" else None)
    for rule in answer["rules"]:
        covered = [action for state, action in scope if holds(["and", *rule["literals"]], state)]
        assert (rule["of"], rule["steps"]) == (len(covered), covered.count(rule["action"]))
    for case in answer["cases"]:
        for place in case["at"]:
            state, action = pairs[place["step"]]
            assert action in case["actions"]
            assert holds(["and", *case["facts"]], state)
    assert json.loads(json.dumps(answer)) == answer


def test_what_the_circuit_leaves_out_is_still_answered():
    policy = whenwhy.load(as_document([({"day", "wet"}, "go"), ({"day"}, "stay")], ["day", "wet", "fog"], ["fly"]))
    assert "day always holds" in str(policy.ask("What do you do when day?"))
    assert "fog never holds" in str(policy.ask("What do you do when fog?"))
    assert str(policy.ask("When do you fly?")).startswith("I never do fly")


def test_interchangeable_fluents_are_named():
    rng = random.Random(0)
    pairs = [({"wet", "rain"}, "stay") if rng.random() < 0.5 else ({"dry"}, "go") for _ in range(40)]
    assert "Interchangeable throughout the log: dry with not rain and not wet" in str(
        whenwhy.load(pairs).ask("When do you go?")
    )


@needs_shared
@pytest.mark.parametrize("domain", ["blocks", "elevators", "tireworld", "traffic"])
def test_appendix_a(domain, cli):
    result = cli("batch", SHARED / f"logs/paper/{domain}-p1.json", SHARED / f"appendix-a/{domain}.txt", "--format=json")
    rows = map(json.loads, (SHARED / "appendix-a/expected.jsonl").read_text().splitlines())
    expected = [row for row in rows if row.pop("log") == f"{domain}-p1.json"]
    assert (result.status, len(expected)) == (0, 4)
    for line, row in zip(result.out.splitlines(), expected, strict=True):
        answer = json.loads(line)
        assert all(baseline["minimum"] for baseline in answer["baseline"])
        answer["baseline_size"] = {
            b["action"]: {"terms": len(b["terms"]), "literals": sum(map(len, b["terms"]))} for b in answer["baseline"]
        }
        assert {key: answer[key] for key in row} == row


def test_a_question_about_one_step_is_answered_by_that_step():
    policy = whenwhy.load([({"a"}, "go"), ({"a"}, "stay"), ({"a"}, "go"), (set(), "go")])
    answers = [policy.ask(f"Did you go at step {step}?").to_dict() for step in (0, 1)]
    assert [answer["verdict"] for answer in answers] == [True, False]
    assert answers[1]["text"].startswith("No. At step 1 I stay.")
