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
def orders():
    rng, rows = random.Random(6), []
    for order in range(80):
        case = {"po_id": f"PO-{order}", "amount": rng.randint(100, 9000)}
        deeds = ["Create PO", *["Approve PO"] * rng.randint(0, 2), rng.choice(["Pay Invoice", "Cancel PO"])]
        for hour, deed in enumerate(deeds):
            event = {"timestamp": f"2025-03-{order % 28 + 1:02}T{hour:02}:00", "activity": deed}
            rows.append({**case, **event, "user": rng.choice(["alice", "bob", "carol"])})
    return whenwhy.load(rows)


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
        (orders, "How many POs were approved?", "In how many episodes do you do Approve PO?"),
        (orders, "How many cases are cancelled?", "In how many episodes do you do Cancel PO?"),
        (orders, "What is the total amount paid?", "What is the total amount when you do Pay Invoice?"),
        (
            orders,
            "Who cancelled the most POs?",
            "Which user has the highest number of episodes in which you do Cancel PO?",
        ),
        (orders, "Who created PO-12?", "What are the values of user when you do Create PO in episode PO-12?"),
    ],
)
def test_it_means_the_same_as(log, text, plainly):
    assert log().ask(text).reading == log().ask(plainly).reading


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (calls, "How many sessions succeeded?"),
        (calls, "Mean latency of edits, in seconds?"),
        (orders, "How many POs were created and approved by the same user?"),
    ],
)
def test_it_would_be_another_question(log, text):
    with pytest.raises(whenwhy.QuestionError):
        log().ask(text)
