"""A pronoun that points at the last answer is never passed over."""

import pytest
from language_logs import desk

from whenwhy import QuestionError

FAILURES, REFUNDS = "How many episodes fail?", "How many times do you refund?"


def ask_after(first, second):
    return desk().ask(second, after=desk().ask(first))


@pytest.mark.parametrize(
    ("first", "second", "meant"),
    [
        (FAILURES, "How many of those have a refund?", "How many failed episodes have a refund?"),
        (FAILURES, "How many of those episodes have a refund?", "How many failed episodes have a refund?"),
        (FAILURES, "How many of them never verify?", "How many failed episodes never verify?"),
        (FAILURES, "How often do you refund in those?", "How often do you refund in failed episodes?"),
        (FAILURES, "What is their mean return?", "What is the mean return of failed episodes?"),
        (FAILURES, "And without a refund?", "How many failed episodes never refund?"),
        (REFUNDS, "What share of those are angry?", "How often is mood = angry when you refund?"),
        (REFUNDS, "What is their mean reward?", "What is the mean reward when you refund?"),
        (FAILURES, "How many of those episodes with a refund succeed?", "How many episodes with a refund succeed?"),
        (REFUNDS, "How many times do they verify?", "How many times do you verify?"),
        ("When do you refund?", "How many of these episodes fail?", FAILURES),
    ],
)
def test_it_stands_for_what_was_counted(first, second, meant):
    assert ask_after(first, second).value == desk().ask(meant).value > 0


@pytest.mark.parametrize(
    ("first", "second", "meant"),
    [
        (REFUNDS, "In how many episodes?", "How many episodes have a refund?"),
        ("Do you ever succeed on billing?", "How many times?", "How many billing episodes succeed?"),
        ("What is the mean wait?", "And the max?", "What is the highest wait?"),
        ("How often do you refund when wait > 20?", "And below 5?", "How often do you refund when wait < 5?"),
        ("How often do you refund on billing?", "And the rest?", "How often do you refund when topic is not billing?"),
        (REFUNDS, "Only in failed episodes?", "How many times do you refund in failed episodes?"),
        ("How often do you verify first?", "What about billing?", "How often do you verify first on billing?"),
        ("Show me episode 7.", "How long was it?", "How long was episode 7?"),
    ],
)
def test_a_fragment_keeps_the_rest_of_the_question(first, second, meant):
    assert ask_after(first, second).value == desk().ask(meant).value > 0


def test_they_may_be_the_agent_or_the_episodes():
    with pytest.raises(QuestionError) as refusal:
        ask_after(FAILURES, "How many times do they verify?")
    meant = ["How many times do you verify in failed episodes?", "How many times do you verify?"]
    assert list(refusal.value.suggestions) == meant


def test_offers_stay_among_them():
    with pytest.raises(QuestionError) as refusal:
        ask_after(FAILURES, "How many of those have a refnud?")
    assert desk().ask(refusal.value.suggestions[0]).value == desk().ask("How many failed episodes refund?").value


@pytest.mark.parametrize("first", ["Do you always verify before you refund?", "Which topic has the most refunds?"])
def test_it_is_refused_where_the_answer_had_several_sides(first):
    with pytest.raises(QuestionError, match="stands for"):
        ask_after(first, "How many of those are angry?")
