"""Collections of questions that were written without the grammar in view."""

import json
import runpy
from collections import Counter
from functools import cache

import pytest
from helpers import ROOT, SHARED, equivalent, needs_shared
from language_logs import example

import whenwhy
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.render import data


def outcome(policy, row):
    attempt = policy.parser.attempt(row["question"])
    if not attempt.is_clear:
        return "right" if row["kind"] == "refuse" else "refused"
    query = attempt.meanings[0].value
    subject = q.subject_of(query)
    labels = [getattr(deed, "label", None) for deed in (f.unsigned(subject), getattr(query, "other", None))]
    if [data.kind_of(query), *labels] != [row["kind"], row.get("action"), row.get("other")]:
        return "misread"
    formulas = {"fluent": f.TRUE if labels[0] else subject, "given": q.scope_of(query)}
    is_same = all(equivalent(data.optional(formula), row.get(key)) for key, formula in formulas.items())
    return "right" if is_same else "misread"


def outcomes(path, policy_for):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {row["question"]: outcome(policy_for(row["log"]), row) for row in rows}


def test_our_model_written_questions():
    found = outcomes(ROOT / "tests/data/questions.jsonl", example)
    assert [question for question, result in found.items() if result != "right"] == []


@needs_shared
def test_the_shared_questions():
    found = outcomes(SHARED / "questions.jsonl", cache(lambda name: whenwhy.load(SHARED / "logs/paper" / name)))
    assert [question for question, result in found.items() if result == "misread"] == []
    assert Counter(found.values())["right"] >= 0.95 * len(found)


@needs_shared
@pytest.mark.parametrize("name", ["open.jsonl", "traps.jsonl"])
def test_no_open_question_is_answered_wrongly(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    scoring = runpy.run_path(str(SHARED / "open-questions/score.py"))
    policies = {log: whenwhy.load(path, glossary=glossary) for log, (path, glossary) in scoring["LOGS"].items()}
    rows = map(json.loads, (SHARED / "open-questions" / name).read_text(encoding="utf-8").splitlines())
    tally = scoring["score"]([row for row in rows if not row["expect"].keys() & {"open", "action"}], policies)
    assert tally["wrong"] == 0
    assert tally["right"] >= 0.85 * tally.total()
