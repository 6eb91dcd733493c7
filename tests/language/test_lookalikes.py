"""Logs whose names resemble each other, so that a question's words fit more than the one that is meant."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy


@cache
def desk():
    """Sessions of an assistant with a database."""
    rng, rows = random.Random(3), []
    actions = ["Book Room", "run_query", "draft_query", "change_phase", "partial_payment", "No Order", "Order Small"]
    for session in range(50):
        facts = {"kb_score": round(rng.random(), 2), "EMP_STATUS": rng.choice(["employed", "retired"])}
        for step in range(rng.randint(3, 9)):
            flags = {name: rng.random() < 0.4 for name in ("Room Booked", "is_write_query", "has_invoice", "stove_on")}
            numbers = {name: rng.randint(0, 99) for name in ("load_a_pct", "load_b_pct", "guests", "seats", "rain")}
            numbers |= {name: rng.random() * 90 for name in ("estimated_rows", "p95_latency_ms", "volatility")}
            state = {"phase": rng.choice(["red", "green"]), "regime": rng.choice(["calm", "volatile"])}
            action = rng.choice([*actions, "SkewAsk", "SkewBid", "Issue PO"])
            rows.append({"session_id": session, "step": step, **facts, **flags, **numbers, **state, "action": action})
    return whenwhy.load(rows)


@cache
def alerts():
    """Rows that a few customers share, with nothing to say that each is a sequence of its own."""
    rng = random.Random(5)
    choices = {"alert_type": ["virus", "login"], "severity": ["minor", "critical"], "seat": ["BB", "SB"]}
    choices |= {"customer_id": [f"C{number}" for number in range(40)], "action": ["enrich_alert", "block", "go_right"]}
    choices |= dict.fromkeys(("fee_cents", "stack_bb", "room_temp_f", "household_size"), range(100))
    return whenwhy.load([{name: rng.choice(values) for name, values in choices.items()} for _ in range(300)])


@cache
def benefits():
    """A case has one row, though its column's name would mark episodes."""
    rng, rows = random.Random(4), []
    for number in range(200):
        money = {"monthly_income": rng.randint(500, 4000), "income_limit": rng.randint(1500, 3000)}
        person = {"applicant_age": rng.randint(18, 90), "disabled": rng.random() < 0.3}
        rows.append({"case_no": 9000 + number, **money, **person, "decision": rng.choice(["deny", "manual_review"])})
    return whenwhy.load(rows)


@pytest.mark.parametrize(
    ("log", "text", "plainly"),
    [
        (desk, "How often is Book Room followed by run_query?", "How often is a room booking followed by run_query?"),
        (desk, "How often is there no order?", "How often do you do No Order?"),
        (desk, "What is the mean load A?", "What is the mean load_a_pct?"),
        (desk, "How often do you skew?", "How often do you do Skew*?"),
        (desk, "How many POs were issued?", "How many times do you do Issue PO?"),
        (desk, "How often are there more guests than seats?", "How often is guests > seats?"),
        (desk, "How often are guests and seats equal?", "How often is guests = seats?"),
        (desk, "How much rain does it take to book a room?", "What is the threshold on rain for Book Room?"),
        (desk, "Does the rain fall over the session?", "Does the mean rain fall with the step?"),
        (desk, "What is the mean kb_score by action?", "What is the mean kb_score by action, counting steps?"),
        (desk, "When do you start a run_query?", "When do you run_query?"),
        (desk, "Do you run_query more than once?", "Do you ever run_query more than once in an episode?"),
        (desk, "How often are there over twice as many guests as seats?", "How often is guests - 2*seats > 0?"),
        (desk, "How often is rain strictly between 5 and 9?", "How often is it true that (rain > 5 and rain < 9)?"),
        (desk, "How many eps have a run_query exactly once?", "In how many episodes do you run_query exactly 1 time?"),
        (desk, "Is the first action of every session run_query?", "Do you always run_query at the first step?"),
        (
            desk,
            "Total guests per session, by EMP_STATUS?",
            "What is the mean of the episode's total guests, by EMP_STATUS?",
        ),
        (desk, "Does the rain ever change during a session?", "Is rain != the previous rain in some episode?"),
        (desk, "Which step usually comes before run_query?", "Which action usually comes before run_query?"),
        (
            desk,
            "Compare run_query in red and green.",
            "How often do you run_query when phase is red or green, by phase?",
        ),
        (desk, "Share of invoices that happen in red", "How often is phase = red when has_invoice?"),
        (
            desk,
            "Does draft_query always come before run_query in an episode?",
            "Do you always draft_query before you run_query?",
        ),
        (
            desk,
            "How often are guests within 2 of seats?",
            "How often is it true that (guests - seats >= -2 and guests - seats <= 2)?",
        ),
        (alerts, "How many customers are there?", "How many different values of customer_id are there?"),
        (alerts, "How many critical alerts are there?", "How many times is severity = critical?"),
        (alerts, "How often is the fee above $0.20?", "How often is fee_cents > 20?"),
        (alerts, "What do you do when stack < 20bb?", "What do you do when stack_bb < 20?"),
        (
            alerts,
            "Were there more blocks for critical alerts than for minor alerts?",
            "Is the number of times you block when critical above the number of times you block when minor?",
        ),
        (benefits, "What is the mean age of denied cases?", "What is the mean applicant_age when you deny?"),
        (benefits, "Do only disabled cases go to manual review?", "Do you do manual_review only when disabled?"),
        (benefits, "How many are over the income limit?", "How many times is monthly_income > income_limit?"),
        (benefits, "At what income do we start denying?", "What is the threshold on monthly_income for denying?"),
    ],
)
def test_the_name_that_is_meant_is_read(log, text, plainly):
    assert read(log(), text) == read(log(), plainly)


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (desk, "What is the mean load?"),
        (desk, "Was the phase ever changed?"),
        (desk, "What do you do with a query?"),
        (desk, "How many rows are there when it is calm?"),
        (desk, "What is the average p99 latency?"),
        (desk, "What is the average invoice amount?"),
        (desk, "What is the median rain for each employment status?"),
        (desk, "Has anyone been paid?"),
        (desk, "Does it leave the stove on?"),
        (desk, "Which user books the most rooms?"),
        (desk, "Apart from the invoice, what leads to run_query?"),
        (alerts, "What do you do after a block?"),
        (alerts, "How often is the room temp above 20 °C?"),
        (alerts, "How large is a block, on average?"),
        (alerts, "What share of customers are blocked?"),
        (alerts, "How many customers are never blocked?"),
        (desk, "How often is it within 2 of the seats?"),
        (desk, "Do you run_query until the phase is red?"),
        (alerts, "No critical alerts right?"),
        (benefits, "What share of applicants are over the income limit?"),
        (benefits, "Why was case 17 denied?"),
    ],
)
def test_a_name_that_is_only_near_is_not_taken(log, text):
    with pytest.raises(whenwhy.QuestionError) as refusal:
        log().ask(text)
    for offer in refusal.value.suggestions:
        assert log().ask(offer).to_dict()["reading"]
