"""Why, why not, what would have to change, and conditions that never hold."""

from itertools import combinations

from helpers import EXAMPLES, as_document, formulas, holds, in_words, logs
from hypothesis import given
from hypothesis import strategies as st

import whenwhy
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t
from whenwhy.logic.formulas import Compare, Do, Flag, Is, Not, conjoin

GO = Do.one("go")
WET, DARK, COLD = map(Flag, ["wet", "dark", "cold"])
LENDER = whenwhy.load(
    [
        {"score": score, "income": income, "action": "go" if score >= 600 and income >= 30 else "stay"}
        for score in range(500, 700, 10)
        for income in range(10, 60, 2)
    ]
)


def point(**values):
    return conjoin(*(Compare(t.Column(name), "=", value) for name, value in values.items()))


@given(logs(), st.data())
def test_a_reason_is_a_smallest_set_of_facts_that_settles_it(log, data):
    pairs, fluents = log
    formula = data.draw(formulas(fluents))
    policy = whenwhy.load(as_document(pairs, fluents, ["go", "stay"]))
    answer = policy.ask(f"Why go when {in_words(formula)}?", baseline=False).to_dict()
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
    answer = whenwhy.load(pairs).answer(q.Why(Not(GO), conjoin(WET, DARK, COLD)))
    assert answer.to_dict()["reason"]["facts"] == ["wet"]
    nearest = {"facts": [["not", "wet"]], "actions": {"go": 1}, "at": [{"episode": "0", "step": 1}]}
    assert answer.to_dict()["cases"][0] == nearest
    assert "instead" in str(answer)


def test_a_nearest_state_gives_a_missing_value_no_value():
    rows = [{"wet": True, "dark": True, "action": "stay"}, {"wet": False, "dark": None, "action": "go"}]
    policy = whenwhy.load([*rows, {"wet": True, "dark": False, "action": "stay"}])
    for query in (q.Why(Not(GO), conjoin(WET, DARK)), q.Choices(conjoin(Not(WET), DARK))):
        facts = [case["facts"] for case in policy.answer(query).to_dict()["cases"] if "go" in case["actions"]]
        assert "dark is missing" in facts[0]


def test_a_logged_step_is_explained_by_its_state_and_not_by_its_number():
    at = conjoin(Is(t.EPISODE, "5"), Compare(t.STEP, "=", 8))
    answer = whenwhy.load(EXAMPLES / "courier.csv").answer(q.Why(Do.one("east"), at)).to_dict()
    assert answer["text"].startswith("At episode 5, step 8 I do east.")
    assert (answer["scope"]["steps"], answer["reason"]["steps"]) == (1, 1044)


def test_an_unobserved_condition_names_a_smallest_impossible_part(tireworld):
    flags = ["not-flattire()", "vehicle-at(l-2-1)", "vehicle-at(l-3-1)"]
    answer = tireworld.answer(q.Choices(conjoin(*map(Flag, flags))))
    assert answer.to_dict()["reason"]["facts"] == flags[1:]
    assert str(answer).startswith("I never observed that")
    assert "nearest observed states, which do not meet" in str(answer)


def test_rules_guess_at_an_unseen_point_and_say_so():
    answer = LENDER.answer(q.Claim("ever", GO, point(score=655, income=41)))
    assert answer.verdict is None
    assert [guess.action for guess in answer.result.guesses] == [GO]
    assert "only a guess" in str(answer)


def test_what_would_have_to_change():
    for income in (40, 41):  # observed, and not
        (way,) = LENDER.answer(q.Recourse(GO, point(score=550, income=income))).to_dict()["ways"]
        assert way["literals"] == [["not", "score < 600"]]


def test_a_trace_folds_repeats_and_says_where_it_sticks():
    answer = whenwhy.load(EXAMPLES / "courier.csv").answer(q.Trace(Is(t.EPISODE, "5")))
    assert sum(stretch.fold.size for stretch in answer.result.stretches) == answer.value == 40
    assert "east x34" in str(answer)
    assert "stuck from step 8" in str(answer)
    shuttle = whenwhy.load([{"episode": 1, "x": at % 2, "action": ["up", "down"][at % 2]} for at in range(9)])
    assert "(up, down) x4" in str(shuttle.answer(q.Trace(Is(t.EPISODE, "1"))))
