"""Plain questions, with no options, on logs of agents and processes. The real logs' counts were made apart."""

import re
from functools import cache

import pytest
from helpers import EXAMPLES, ROOT, SHARED, needs_shared

import whenwhy

AIRLINE = SHARED / "logs/agents/gpt-4o-airline.json.gz"
FINES = SHARED / "logs/events/roadtraffic100traces.csv"
REVIEWS = SHARED / "logs/events/reviewing.csv"
HELPDESK = SHARED / "logs/events/helpdesk.xes.gz"

load = cache(whenwhy.load)


@needs_shared
@pytest.mark.parametrize(
    ("path", "question", "value"),
    [
        (AIRLINE, "How many conversations are there?", 200),
        (AIRLINE, "How many tasks are there?", 50),
        (AIRLINE, "How many steps are there?", 2454),
        (AIRLINE, "How many tool calls do you make?", 1164),
        (AIRLINE, "How many episodes have reward 1?", 84),
        (AIRLINE, "How many times do you call book_reservation?", 53),
        (AIRLINE, "How many times does book_reservation fail?", 30),
        (AIRLINE, "How often does book_reservation fail?", 30 / 53),
        (AIRLINE, "Which tool fails most?", "update_reservation_flights"),
        (AIRLINE, "How many times do you cancel_reservation?", 69),
        (AIRLINE, "How many times do you cancel_reservation before get_reservation_details?", 2),
        (AIRLINE, "How many steps follow an error?", 72),
        (AIRLINE, "How many times do you reply after an error?", 32),
        (AIRLINE, "How many times do you think after an error?", 25),
        (AIRLINE, "How many times do you repeat a call?", 32),
        (AIRLINE, "Which tool do you call most?", "get_reservation_details"),
        (AIRLINE, "How many calls repeat an earlier one?", 32),
        (AIRLINE, "In how many episodes do you repeat a call?", 16),
        (AIRLINE, "How many times do you do book_* or update_*?", 173),
        (AIRLINE, 'How many times do you do book_* or update_* when the user did not say "yes"?', 66),
        (AIRLINE, "What is the success rate of episodes where you transfer_to_human_agents?", 35 / 48),
        (AIRLINE, "What is the success rate of episodes where you never transfer_to_human_agents?", 49 / 152),
        (FINES, "How many cases are there?", 100),
        (FINES, "How many events are there?", 390),
        (FINES, "How many times do you Send for Credit Collection when amount > 30?", 36),
        (FINES, "How often do you Send Fine more than 90 days after Create Fine?", 35 / 78),
        (FINES, "What is the total expense?", 883.59),
        (REVIEWS, "How many times do you accept?", 45),
        (REVIEWS, "How many times do you reject?", 55),
        (HELPDESK, "How many cases are there?", 4580),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_counts(path, question, value):
    assert load(path).ask(question).value == pytest.approx(value)


@needs_shared
@pytest.mark.parametrize(
    ("path", "question", "verdict"),
    [
        (AIRLINE, "Do you ever book_reservation before get_user_details?", False),
        (AIRLINE, "Do you always get_user_details before book_reservation?", True),
        (AIRLINE, "Do you ever cancel_reservation before get_reservation_details?", True),
        (FINES, "Do you ever Send for Credit Collection when amount > 30?", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_verdicts(path, question, verdict):
    assert load(path).ask(question).verdict is verdict


@needs_shared
def test_transfers_do_not_bring_success_within_tasks():
    assert "Within a task, I found nothing" in str(load(AIRLINE).ask("Why do episodes succeed?"))


@needs_shared
def test_a_payment_is_not_explained_by_its_own_amount():
    rules = load(FINES).ask("When do you do Payment?").to_dict()["rules"]
    assert rules
    assert "paymentAmount" not in str(rules)


def test_message_text_is_shown_where_it_is_cited_and_never_saved(tmp_path):
    policy = load(EXAMPLES / "support.jsonl")
    assert "Please refund order 104." in str(policy.ask("Why did you refund in episode 17 at step 2?"))
    assert "Please refund" not in str(policy.ask("How often do you refund?"))
    policy.save(tmp_path / "saved")
    saved = whenwhy.load(tmp_path / "saved")
    assert saved.ask("How many times does get_order fail?").value == 85
    assert "Please refund" not in str(saved.ask("Why did you refund in episode 17 at step 2?"))


@pytest.mark.parametrize(("page", "log"), [("agents.md", "support.jsonl"), ("processes.md", "support-returns.csv")])
def test_the_questions_in_the_manual_are_answered(page, log):
    questions = re.findall(r"\| ([^|]+\?) \|$", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    assert len(questions) >= 5
    for question in questions:
        assert load(EXAMPLES / log).ask(question).reading
