"""Every kind of answer against brute force."""

import json
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from helpers import (
    SHARED,
    as_document,
    counts,
    equivalent,
    formulas,
    holds,
    in_words,
    logs,
    minimum_size,
    needs_shared,
    on_and_off,
    planted,
)  # fmt: skip
from hypothesis import given, settings
from hypothesis import strategies as st

import whenwhy
from whenwhy.engine.baseline import leading
from whenwhy.engine.regrouping import shrink
from whenwhy.engine.separation import Separation
from whenwhy.engine.work import Work
from whenwhy.formula import as_lists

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


def check_cover(terms, on, off):
    covered = [{state for state in on | off if holds(["and", *term], state)} for term in terms]
    assert set().union(*covered) == on
    for index, (term, states) in enumerate(zip(terms, covered, strict=True)):
        assert states - set().union(*covered[:index], *covered[index + 1 :])
        for literal in term:
            assert any(holds(["and", *(other for other in term if other != literal)], state) for state in off)


@pytest.mark.parametrize("kind", QUESTIONS)
@settings(max_examples=40)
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
    assert answer["verdict"] == (verdict if scope else None)
    for rule in answer["rules"]:
        covered = [action for state, action in scope if holds(["and", *rule["literals"]], state)]
        assert (rule["of"], rule["steps"]) == (len(covered), covered.count(rule["action"]))
        assert len(rule["literals"]) <= 4
    assert max(Counter(rule["action"] for rule in answer["rules"]).values(), default=0) <= 5
    for case in answer["cases"]:
        for place in case["at"]:
            state, action = pairs[place["step"]]
            assert action in case["actions"]
            assert holds(["and", *case["facts"]], state)
    assert json.loads(json.dumps(answer)) == answer


@given(logs(most_fluents=4, most_steps=14), st.data())
def test_the_baseline_is_correct_and_minimum(log, data):
    formula, answer = ask(log, data, "what")
    assert [baseline["action"] for baseline in answer["baseline"]] == list(answer["actions"])
    for baseline in answer["baseline"]:
        on, off = on_and_off(log[0], baseline["action"], formula)
        check_cover(baseline["terms"], on, off)
        assert baseline["minimum"]
        assert (len(baseline["terms"]), sum(map(len, baseline["terms"]))) == minimum_size(on, off, log[1])


def test_a_cyclic_cover_is_minimum():
    on = [{"c"}, {"b"}, set(), {"a", "c"}, {"a", "b"}, {"a", "b", "c"}]
    pairs = [(state, "go") for state in on] + [({"a"}, "stay"), ({"b", "c"}, "stay")]
    (baseline,) = whenwhy.load(pairs).ask("When do you go?").to_dict()["baseline"]
    assert (baseline["minimum"], list(map(len, baseline["terms"]))) == (True, [2, 2, 2])


def test_a_cover_too_hard_to_prove_is_still_correct_and_irredundant():
    pairs = planted(0, steps=700, fluents=24, noise=0.3)
    answer = whenwhy.load(pairs).ask("When do you go?")
    (baseline,) = answer.to_dict()["baseline"]
    check_cover(baseline["terms"], *on_and_off(pairs, "go"))
    assert not baseline["minimum"]
    assert "not proven minimum" in str(answer)


@pytest.mark.parametrize("seed", range(3))
def test_regrouping_shrinks_a_cover_and_keeps_it_correct(seed):
    pairs = planted(seed, steps=200, fluents=14, noise=0.3)
    log = whenwhy.read_log(pairs)
    is_on = np.isin(np.arange(len(log.states)), log.state_of[leading(log) & log.doing(("go",))])
    problem = Separation(log, np.flatnonzero(is_on), np.flatnonzero(~is_on), [0] * 2 * len(log.fluents))
    one_each = [tuple(np.flatnonzero(row).tolist()) for row in log.literal_rows(problem.on)]
    terms = shrink(problem, one_each, Work(1e7))
    check_cover([as_lists(tuple(map(log.literal, term))) for term in terms], *on_and_off(pairs, "go"))
    assert len(terms) < len(one_each) / 2
    assert shrink(problem, one_each, Work(1)) == one_each


def test_the_work_limit():
    policy = whenwhy.load(planted(0, steps=700, fluents=24, noise=0.3))
    answer = policy.ask("When do you go?", work=0.001)
    assert answer.to_dict()["baseline"] == [{"action": "go", "terms": None, "minimum": False}]
    assert "raise it with --work" in str(answer)
    assert "baseline" not in str(policy.ask("When do you go?", baseline=False))


@given(logs(), st.data())
def test_a_reason_is_a_smallest_set_of_facts_that_settles_it(log, data):
    pairs, fluents = log
    formula, answer = ask(log, data, "why")
    scope = [pair for pair in pairs if holds(formula, pair[0])]
    outcomes = {action == "go" for _, action in scope}
    if len(outcomes) != 1 or not any(action == "go" for _, action in pairs):
        return
    facts = [lit for f in fluents for lit in (f, ["not", f]) if all(holds(lit, state) for state, _ in scope)]
    settling = [
        list(chosen)
        for size in range(len(facts) + 1)
        for chosen in combinations(facts, size)
        if {action == "go" for state, action in pairs if holds(["and", *chosen], state)} == outcomes
    ]
    if not settling:
        assert answer["reason"] is None
    else:
        assert len(answer["reason"]["facts"]) == len(settling[0])
        assert sorted(answer["reason"]["facts"], key=facts.index) in settling


def test_why_not_shows_the_nearest_state_and_what_happened_instead():
    pairs = [({"wet", "dark", "cold"}, "stay"), ({"dark", "cold"}, "go"), (set(), "go"), ({"wet"}, "stay")]
    answer = whenwhy.load(pairs).ask("Why didn't you go when wet, dark and cold?")
    assert answer.to_dict()["reason"]["facts"] == ["wet"]
    assert answer.to_dict()["cases"][0] == {
        "facts": [["not", "wet"]], "actions": {"go": 1}, "at": [{"episode": "0", "step": 1}],
    }  # fmt: skip
    assert "instead" in str(answer)


def test_an_unobserved_condition_names_a_smallest_impossible_part(tireworld):
    answer = tireworld.ask("What do you do when not-flattire(), vehicle-at(l-2-1) and vehicle-at(l-3-1)?")
    assert answer.to_dict()["reason"]["facts"] == ["vehicle-at(l-2-1)", "vehicle-at(l-3-1)"]
    assert str(answer).startswith("I never observed that")
    assert "nearest observed states, which do not meet" in str(answer)


def test_what_the_circuit_leaves_out_is_still_answered():
    policy = whenwhy.load(as_document([({"day", "wet"}, "go"), ({"day"}, "stay")], ["day", "wet", "fog"], ["fly"]))
    assert "day always holds" in str(policy.ask("What do you do when day?"))
    assert "fog never holds" in str(policy.ask("What do you do when fog?"))
    assert str(policy.ask("When do you fly?")).startswith("I never do fly")


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_planted_rules_are_found(seed, noise):
    answer = whenwhy.load(planted(seed, noise=noise)).ask("When do you go?", baseline=False).to_dict()
    assert [rule["literals"] for rule in answer["rules"]] == [["f0", ["not", "f1"]], ["f2", "f3", "f4"]]
    assert answer["exact"] == {"go": not noise}
    assert ("exactly" in answer["text"], "unexplained" in answer["text"]) == (not noise, bool(noise))


@pytest.mark.parametrize(("steps", "fluents"), [(150, 8), (3000, 4), (3000, 40)])
def test_a_random_agent_gets_no_rules(steps, fluents):
    for seed in range(4):
        policy = whenwhy.load(planted(seed, steps, fluents, noise=1))
        for question in ["What can you do?", "When do you go?", "What matters most?"]:
            answer = policy.ask(question, baseline=False)
            assert not answer.to_dict()["rules"]
            assert "no reliable pattern" in str(answer)


def test_rules_on_a_sample_are_counted_on_everything():
    pairs = planted(1, steps=30_000, fluents=20, noise=0.1)
    first = whenwhy.load(pairs).ask("When do you go?", baseline=False).to_dict()["rules"][0]
    covered = [action for state, action in pairs if "f0" in state and "f1" not in state]
    assert (first["literals"], first["of"], first["steps"]) == (
        ["f0", ["not", "f1"]],
        len(covered),
        covered.count("go"),
    )


def test_interchangeable_fluents_are_named():
    rng = random.Random(0)
    pairs = [({"wet", "rain"}, "stay") if rng.random() < 0.5 else ({"dry"}, "go") for _ in range(40)]
    assert "Interchangeable throughout the log: dry with not rain and not wet" in str(
        whenwhy.load(pairs).ask("When do you go?")
    )


def test_overview_ranks_fluents_by_information():
    pairs = [({"a"}, "go"), ({"a", "b"}, "go"), (set(), "stay"), ({"b"}, "stay"), ({"b", "c"}, "stay")]
    ranking = whenwhy.load(pairs * 100).ask("What matters most?").to_dict()["ranking"]
    assert list(ranking)[:2] == ["a", "c"]
    assert (ranking["a"], ranking["c"]) == (1, pytest.approx(1 - 0.8 / 0.97095, abs=1e-4))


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
    assert answers[1]["text"].startswith("No. At that step my action was stay.")


@pytest.mark.parametrize("question", ["Do you only go when x > 1?", "Is x > 1 always true when you go?"])
@pytest.mark.parametrize(("last", "verdict"), [(3, True), (None, None), (0, False)])
def test_a_missing_value_proves_nothing(question, last, verdict):
    policy = whenwhy.load([({"x": 2}, "go"), ({"x": 0.5}, "stay"), ({"x": last}, "go")])
    assert policy.ask(question).to_dict()["verdict"] is verdict


def test_thresholds_are_blamed_only_where_the_raw_numbers_differ():
    rng = random.Random(0)
    blurred = [({"x": rng.random()}, rng.choice(["go", "stay"])) for _ in range(200)]
    real = [({"x": 0.25}, action) for action in ("go", "stay", "go")]
    assert "not from me" in str(whenwhy.load(blurred).ask("Where are you inconsistent?"))
    assert "thresholds" not in str(whenwhy.load(real).ask("Where are you inconsistent?"))
    assert "In 3 of those even the raw" in str(whenwhy.load(blurred + real).ask("Where are you inconsistent?"))


def test_whether_a_column_matters():
    policy = whenwhy.load([({"x": x, "y": y}, "go" if x < 5 else "stay") for x in range(10) for y in range(10)])
    assert "knowing whether x < 5 removes 100%" in str(policy.ask("Does x matter?"))
    assert "no more than chance" in str(policy.ask("Does y matter?"))
