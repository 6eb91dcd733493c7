"""Everyday ways to ask for a figure, each beside a plain way to ask for the same."""

import random
from functools import cache

import pytest

import whenwhy


@cache
def calls():
    """A row for each call of a tool."""
    rng, rows = random.Random(5), []
    for session in range(60):
        whole = {"session_id": session, "model": rng.choice(["small", "large"])}
        for step in range(rng.randint(2, 7)):
            call = {"tool": rng.choice(["search", "edit", "submit"]), "success": rng.random() < 0.8}
            sizes = {"tokensIn": 500 * step + rng.randint(1, 400), "tokensOut": rng.randint(1, 90)}
            effects = {"files_read": rng.randint(0, 5), "files_changed": rng.randint(0, 5), "reward": rng.random()}
            rows.append({**whole, "step": step, **sizes, **effects, **call, "latency_ms": rng.randint(50, 4000)})
    return whenwhy.load(rows)


@cache
def events():
    rng, rows = random.Random(6), []
    for order in range(80):
        case = {"PO No": f"PO-{order}", "amount": rng.randint(100, 9000)}
        deeds = ["Create PO", *["Approve PO"] * rng.randint(0, 2), rng.choice(["Pay Invoice", "Cancel PO"])]
        for hour, deed in enumerate(deeds):
            event = {"timestamp": f"2025-03-{order % 28 + 1:02}T{hour:02}:00", "activity": deed}
            rows.append({**case, **event, "clerk": rng.choice(["alice", "bob", "carol"])})
    return rows


@cache
def orders():
    return whenwhy.load(events())


@pytest.mark.parametrize(
    ("log", "text", "plainly"),
    [
        (calls, "How many input tokens in total?", "What is the total tokensIn, counting steps?"),
        (calls, "Mean output tokens for edits, please", "What is the mean tokensOut when you edit?"),
        (calls, "Which tool eats the most time overall?", "Which action has the highest total latency_ms?"),
        (calls, "How long did the slowest search take?", "What is the highest latency_ms when you search?"),
        (calls, "Mean latency of edits, in ms?", "What is the mean latency_ms when you edit?"),
        (calls, "Which session changed the most total files?", "Which episode has the highest total files_changed?"),
        (
            calls,
            "Does small beat large?",
            "Is the mean return when model = small above the mean return when model = large?",
        ),
        (
            calls,
            "Is small worse than large?",
            "Is the mean return when model = small below the mean return when model = large?",
        ),
        (calls, "Which model is better?", "Which model has the highest mean return?"),
        (
            calls,
            "Which tools have a mean latency over 2s?",
            "For which values of action is the mean latency_ms above 2000?",
        ),
        (
            calls,
            "What share of latency comes from search?",
            "What share of the total latency_ms comes from steps where you search?",
        ),
        (
            calls,
            "How many more edits than searches were there?",
            "What is the number of times you edit minus the number of times you search?",
        ),
        (calls, "What is the most common tool for each model?", "What do you do, by model?"),
        (
            calls,
            "Is submit ever followed by another call?",
            "Is it ever true that it is not the last step when you submit?",
        ),
        (calls, "What is the longest run of back-to-back edits?", "What is the longest streak of edits?"),
        (calls, "Do you ever edit on two turns in a row?", "Do you ever edit twice in a row?"),
        (calls, "How many searches failed?", "How many times is success false when you search?"),
        (calls, "How many sessions had a failed call?", "In how many episodes is it true that not success?"),
        (calls, "Count of each tool in episode 7", "How many steps are there in episode 7, by action?"),
        (calls, "How often do you edit after episode 30?", "How often do you edit when the episode is above 30?"),
        (calls, "How many times does the sequence edit, search occur?", "How many times do you search after an edit?"),
        (
            calls,
            "What is the mean tokensIn at the last step of each session?",
            "What is the mean tokensIn at the last step?",
        ),
        (orders, "How many times does bob cancel?", "How many times do you do Cancel PO when clerk = bob?"),
        (
            orders,
            "Is any PO approved twice?",
            "Is it ever true that the number of times you do Approve PO is at least 2?",
        ),
        (orders, "How many POs were approved?", "In how many episodes do you do Approve PO?"),
        (orders, "How many cases are cancelled?", "In how many episodes do you do Cancel PO?"),
        (orders, "What is the total amount paid?", "What is the total amount when you do Pay Invoice?"),
        (
            orders,
            "Who cancelled the most POs?",
            "Which clerk has the highest number of episodes in which you do Cancel PO?",
        ),
        (orders, "Who created PO-12?", "What are the values of clerk when you do Create PO in episode PO-12?"),
    ],
)
def test_it_means_the_same_as(log, text, plainly):
    assert log().ask(text).reading == log().ask(plainly).reading


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (calls, "How many sessions succeeded?"),
        (calls, "Mean latency of edits, in seconds?"),
        (calls, "How many times does the sequence edit, search occur back to back?"),
    ],
)
def test_it_would_be_another_question(log, text):
    with pytest.raises(whenwhy.QuestionError):
        log().ask(text)


@pytest.mark.parametrize(
    "text",
    [
        "How many POs were created and approved by the same clerk?",
        "On how many POs did the same clerk create and approve?",
    ],
)
def test_two_duties_of_one_person(text):
    made, approved = (
        {(row["PO No"], row["clerk"]) for row in events() if row["activity"] == deed}
        for deed in ("Create PO", "Approve PO")
    )
    answer = orders().ask(text)
    assert answer.value == orders().ask(answer.reading).value == len(made & approved) > 0


@pytest.mark.parametrize(("statuses", "failures"), [("ok error timeout ok", 2), ("ok error skipped ok", None)])
def test_a_status_tells_failure_only_if_every_other_value_is_one(statuses, failures):
    policy = whenwhy.load(
        [{"session_id": n // 2, "n": n, "tool": "edit", "status": one} for n, one in enumerate(statuses.split())]
    )
    if failures is None:
        with pytest.raises(whenwhy.QuestionError):
            policy.ask("How many calls failed?")
    else:
        assert policy.ask("How many calls failed?").value == failures


def test_the_mean_size_of_a_signed_column():
    policy = whenwhy.load([{"td_error": error, "speed": 1, "action": "go"} for error in (-3, 1)])
    assert policy.ask("mean absolute td_error").value == 2
