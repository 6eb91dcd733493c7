"""Questions that join two ideas, against brute force. Each part must hold of the right steps."""

import random
from datetime import datetime, timedelta
from functools import cache
from statistics import mean

import pytest
from helpers import by_episode

import whenwhy


@cache
def rows():
    rng, found = random.Random(6), []
    for ticket in range(80):
        facts = {"region": rng.choice(["asia", "europe"]), "success": rng.random() < 0.6}
        length, now = rng.randint(3, 9), datetime(2024, 5, 1) + timedelta(days=ticket)
        for step in range(length):
            state = {"timestamp": str(now), "angry": rng.random() < 0.25, "channel": rng.choice(["chat", "email"])}
            done = {"action": rng.choice(["reply", "reply", "assign", "refund"]), "total_tokens": rng.randint(1, 99)}
            done |= {"error": rng.choice(["Timeout", "Refusal", *[None] * 9]), "truncated": step == length - 1 == 8}
            found.append({"episode": ticket, "step": step, **facts, **state, **done, "reward": rng.randint(-2, 3)})
            now += timedelta(hours=rng.randint(1, 20))
    return found


@cache
def policy():
    return whenwhy.load(rows())


def episodes(test=lambda steps: True):
    return [steps for steps in by_episode(rows()).values() if test(steps)]


def times(steps, action=None, **facts):
    return sum(row["action"] == (action or row["action"]) and facts.items() <= row.items() for row in steps)


def hours_to(steps, action):
    moments = [datetime.fromisoformat(row["timestamp"]) for row in (steps[0], *steps)]
    first = next((at for at, row in enumerate(steps, 1) if row["action"] == action), None)
    return None if first is None else (moments[first] - moments[0]) / timedelta(hours=1)


def returns(chosen):
    return mean(sum(row["reward"] for row in steps) for steps in chosen)


COUNTS = {
    "How many episodes have at least 2 replies on chat?": lambda steps: times(steps, "reply", channel="chat") >= 2,
    "How many episodes have at least 2 replies in the first 3 steps?": lambda steps: times(steps[:3], "reply") >= 2,
    "How many episodes start angry?": lambda steps: steps[0]["angry"],
    "How many episodes fail or refund?": lambda steps: not steps[0]["success"] or times(steps, "refund"),
    "How many episodes succeed and refund?": lambda steps: steps[0]["success"] and times(steps, "refund"),
    "How many episodes use more than 300 tokens and refund?": lambda steps: (
        sum(row["total_tokens"] for row in steps) > 300 and times(steps, "refund")
    ),
    "How many episodes have no error?": lambda steps: not any(row["error"] for row in steps),
    "How many episodes took more than 24 hours to assign?": lambda steps: (hours_to(steps, "assign") or 0) > 24,
    "How many episodes are assigned within 24 hours?": lambda steps: hours_to(steps, "assign") in range(25),
}


@pytest.mark.parametrize("question", COUNTS)
def test_a_count_of_episodes(question):
    assert policy().ask(question).value == len(episodes(COUNTS[question])) > 0


def test_a_deadline_is_what_each_episode_must_meet():
    met = whenwhy.load([row for steps in episodes(lambda steps: times(steps, "assign")) for row in steps])
    assert met.ask("Is every episode assigned within 24 hours?").verdict is False
    assert met.ask("Is every episode assigned within 200 hours?").verdict is True


def test_a_return_is_split_by_how_its_episode_ends():
    cut, whole = (episodes(lambda steps, is_cut=is_cut: steps[-1]["truncated"] == is_cut) for is_cut in (True, False))
    groups = policy().ask("What is the mean return by truncated?").to_dict()["groups"]
    assert groups == pytest.approx({"true": returns(cut), "false": returns(whole)})


def test_what_an_episode_lacks_is_lacking_at_every_step():
    calm = episodes(lambda steps: not times(steps, angry=True))
    assert policy().ask("What is the mean return when not angry?").value == pytest.approx(returns(calm))


def test_a_plural_counts_what_there_was_and_a_total_adds_up():
    calls = whenwhy.load([{"x": row["angry"], "tool": row["action"], "error": row["error"]} for row in rows()])
    assert calls.ask("How many errors were there?").value == sum(row["error"] is not None for row in rows())
    assert policy().ask("What is the total tokens?").value == sum(row["total_tokens"] for row in rows())


def test_steps_until_an_action_with_a_condition():
    firsts = [
        next((n for n, row in enumerate(steps, 1) if times([row], "refund", angry=True)), 0) for steps in episodes()
    ]
    assert policy().ask("How many steps until you refund when angry?").value == pytest.approx(
        mean(filter(None, firsts))
    )


@pytest.mark.parametrize(
    ("first", "fragment", "meant"),
    [
        ("How many episodes never assign?", "What about refund?", "How many episodes never refund?"),
        ("How many episodes have 2 replies?", "What about refund?", "How many episodes have 2 refunds?"),
        ("How many episodes end with reply?", "What about refund?", "How many episodes end with refund?"),
        ("How often is assign followed by reply?", "What about refund?", "How often is assign followed by refund?"),
        ("Mean reward of refunds in europe?", "What about asia?", "Mean reward of refunds in asia?"),
        ("Mean reward on chat in europe?", "What about asia?", "Mean reward on chat in asia?"),
    ],
)
def test_a_follow_up_changes_only_its_like(first, fragment, meant):
    assert policy().ask(fragment, after=policy().ask(first)).value == policy().ask(meant).value is not None


def test_a_decision_of_yes_and_no_goes_by_its_columns_name():
    cases = [{"group": "ab"[n % 2], "hired": int(n % 6 == 0)} for n in range(60)]
    hiring = whenwhy.load(cases, action="hired")
    assert hiring.ask("How many hires?").value == 10
    assert hiring.ask("What is the hire rate by group?").to_dict()["groups"] == {"a": 1 / 3, "b": 0}


def test_groups_that_tie_on_a_count_are_not_said_to_share_a_rate():
    cases = [("Ed", "approve")] * 4 + [("Ed", "reject")] * 4 + [("Ben", "approve")] * 4
    answer = whenwhy.load([{"reviewer": name, "action": action} for name, action in cases]).ask(
        "Which reviewer approves the most?"
    )
    assert str(answer).splitlines()[0].endswith("4 steps each.")


@pytest.mark.parametrize(
    "question",
    [
        "How many episodes assign but never refund when angry?",
        "How many episodes have a refund and no reply on chat?",
        "What is the average duration of assign?",
        "What is the mean streak of replies?",
        "What is the mean return over the first 3 steps?",
    ],
)
def test_a_condition_with_no_clear_place_is_not_answered(question):
    with pytest.raises(whenwhy.QuestionError):
        policy().ask(question)


def test_a_trend_is_not_taken_over_rows_that_are_out_of_order():
    cases = [{"year": 2020 + n % 4, "action": "approve" if n % 4 > 1 else "deny"} for n in range(80)]
    with pytest.raises(whenwhy.QuestionError, match="order of year"):
        whenwhy.load(cases).ask("Does the approval rate rise over time?")


def test_a_discount_on_a_price_is_state():
    cases = [{"Discount": n % 4 / 10, "action": "approve" if n % 4 < 2 else "deny"} for n in range(80)]
    assert "Discount" in str(whenwhy.load(cases).ask("When do you approve?")).splitlines()[0]


def test_the_lowest_is_said_once():
    levels = [{"episode": n // 3, "health": 50 + n * 7 % 11, "action": "ab"[n % 2]} for n in range(12)]
    assert "with the lowest health is" in str(whenwhy.load(levels).ask("Which episode has the lowest health?"))
