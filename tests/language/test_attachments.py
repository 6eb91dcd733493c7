"""Words that may belong to the name before them, or to the whole question."""

import random
from functools import cache
from itertools import pairwise

import pytest
from language_logs import read

import whenwhy


@cache
def rows():
    rng, made = random.Random(7), []
    for episode in range(40):
        site = rng.choice(["depot", "harbour"])
        for step in range(12):
            state = {"zone": rng.choice(["cold", "dry"]), "battery": rng.randint(0, 99), "site": site}
            faults = {"failure_kind": rng.choice(["flaky", "real"]), "n_failing": rng.randint(0, 3)}
            action = rng.choice(["brake", "turn", "lift"])
            made.append({"episode": episode, "step": step, **state, **faults, "action": action})
    return made


@cache
def robot():
    return whenwhy.load(rows())


def offers(text):
    with pytest.raises(whenwhy.QuestionError, match="more than one meaning") as refusal:
        robot().ask(text)
    return refusal.value.suggestions


@pytest.mark.parametrize(
    ("phrase", "holds"),
    [
        ("in the cold zone", lambda row: row["zone"] == "cold"),
        ("with battery under 20", lambda row: row["battery"] < 20),
        ("through the cold zone", lambda row: row["zone"] == "cold"),
    ],
)
def test_both_steps_are_offered_with_the_actions_own_first(phrase, holds):
    pairs = [
        (one, following)
        for one, following in pairwise(rows())
        if one["episode"] == following["episode"] and (one["action"], following["action"]) == ("brake", "turn")
    ]
    expected = [sum(holds(one) for one, _ in pairs), sum(holds(following) for _, following in pairs)]
    offered = offers(f"How many times do you turn after braking {phrase}?")
    assert [robot().ask(offer).to_dict()["value"] for offer in offered] == expected
    assert expected[0] != expected[1]


@pytest.mark.parametrize(
    "text",
    [
        "What do you do right before a lift in the cold zone?",
        "What follows a lift in the cold zone?",
        "How often is a turn followed by a lift in the cold zone?",
        "Do you ever turn after having lifted in the cold zone?",
        "How often do you turn within 3 steps of a lift in the cold zone?",
        "How many episodes have a turn after a lift in the cold zone?",
    ],
)
def test_any_other_step_is_treated_alike(text):
    first, second = offers(text)
    assert "(you do lift and zone = cold)" in first
    assert read(robot(), first) != read(robot(), second)


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        ("In the cold zone, what do you do after a lift?", "What do you do after a lift when zone = cold?"),
        ("What do you do after a lift in the harbour?", "What do you do after a lift when site = harbour?"),
        ("How often do you keep turning in the cold zone?", "How often do you keep turning when zone = cold?"),
        (
            "How many times do you turn without lifting in the cold zone?",
            "When cold, how many times do you turn without lifting?",
        ),
        ("flaky failure, cold zone, what do you do", "What do you do when failure_kind = flaky and zone = cold?"),
    ],
)
def test_what_has_one_meaning_is_read(text, plainly):
    assert read(robot(), text) == read(robot(), plainly)
