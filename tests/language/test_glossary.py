import pytest
from language_logs import example, read

import whenwhy
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t
from whenwhy.logic.phrasing import Phrasing

ROWS = [
    {"episode": e, "wet": s == 0, "speed": s + e, "colour": ["red", "blue"][s], "action": ["go", "stay"][s]}
    for e in range(3)
    for s in range(2)
]


@pytest.mark.parametrize(
    "name", ["kettle.json", "blocks.json", "elevators.json", "tireworld.json", "traffic.json", "courier.csv"]
)
def test_every_phrase_is_understood(name):
    policy = example(name, has_glossary=True)
    glossary = policy.parser.glossary
    assert not glossary.unmatched
    for action, phrase in list(glossary.actions.items())[::3]:
        assert read(policy, f"When do you {phrase.positive}?").subject.label == action
    for fluent in glossary.fluents:
        for literal in (f.Flag(fluent), f.Not(f.Flag(fluent))):
            for person in ("I", "you"):
                assert policy.parser.condition(Phrasing(glossary, person).formula(literal)) == literal


def test_phrases_take_any_tense_and_a_part_of_one_is_enough():
    policy = example("tireworld.json", has_glossary=True)
    query = read(policy, "Why didn't you move on when the tire was flat?")
    assert (query.subject.part.label, query.scope) == ("move-car_*", f.Not(f.Flag("not-flattire()")))
    assert read(policy, "What do you do when the tyre isn't flat?").scope == f.Flag("not-flattire()")
    assert read(policy, "What do you do if you get a flat?").scope == f.Not(f.Flag("not-flattire()"))


def test_a_name_may_have_several_phrases_and_a_log_its_own_nouns():
    glossary = {
        "actions": {"go": {"phrase": "set off", "also": ["depart", "leave home"]}},
        "fluents": {"colour = red": "the light forbids it", "speed < 2": ["it is slow", "it is brisk"]},
        "nouns": {"episode": ["errand"], "agent": "postman"},
    }
    policy = whenwhy.load(ROWS, glossary=glossary)
    go = f.Do.one("go")
    assert read(policy, "In how many errands does the postman depart?") == q.Count(go, unit="episodes", is_share=False)
    assert policy.parser.condition("the light forbids it") == f.Is(t.Column("colour"), "red")
    assert policy.parser.condition("it is brisk") == f.Not(f.Compare(t.Column("speed"), "<", 2))


def test_an_action_that_the_log_lacks_gets_a_no():
    policy = whenwhy.load(ROWS, glossary={"actions": {"jump": "leap"}})
    assert policy.parser.glossary.unmatched == ("jump",)
    assert policy.ask("Do you ever leap?").verdict is False


@pytest.mark.parametrize(
    ("glossary", "message"),
    [
        ({"verbs": {}}, "a glossary has the tables"),
        ({"actions": {"go": 3}}, r"\[actions\] go: expected"),
        ({"actions": {"go": {"also": ["depart"]}}}, r"\[actions\] go: expected"),
        ({"actions": {"go": "move", "stay": {"phrase": "wait", "also": "move"}}}, "gives 'move' to both go and stay"),
        ({"nouns": {"step": "beat"}}, "expected agent, case or episode"),
    ],
)
def test_a_bad_glossary_is_refused(glossary, message):
    with pytest.raises(whenwhy.LogError, match=message):
        whenwhy.load(ROWS, glossary=glossary)
