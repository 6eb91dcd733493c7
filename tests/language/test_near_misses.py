"""Short questions that are a word away from another. Each is read as its plain twin, or else not answered."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy


@cache
def race_rows():
    rng, rows = random.Random(9), []
    for race in range(60):
        facts = {"car": rng.choice(["red", "blue"]), "result": rng.choice(["crashed", "finished"])}
        facts["deal_status"] = rng.choice(["signed", "open"])
        lap = 1
        for step in range(rng.randint(6, 12)):
            lap += rng.random() < 0.3
            action = rng.choice(["brake", "steer", "offer_discount", "run_tests"])
            state = {"segment": rng.choice(["straight", "hairpin"]), "speed_kph": rng.randint(0, 200), "lap": lap}
            state |= {"race_position": rng.randint(1, 8), "nitro_level": rng.randint(0, 3)}
            state |= {"failing_tests": 20 + race - step, "best_quote": rng.choice([None, None, None, 300, 400])}
            results = {"discount_pct": rng.choice([10, 20]) * (action == "offer_discount"), "reward": rng.random()}
            results |= {"cost_usd": rng.random(), "tool_error": rng.random() < 0.2}
            rows.append({"episode": race, "step": step, **facts, **state, "action": action, **results})
    return rows


@cache
def races():
    return whenwhy.load(race_rows())


@cache
def customers():
    rng = random.Random(10)
    rows = [
        {
            "month": rng.choice(["2025-01", "2025-02"]),
            "age_band": rng.choice(["18-29", "30-44", "45+"]),
            "region": rng.choice(["north", "south"]),
            "annual_income": rng.randint(10, 90) * 1000,
            "claim_amount": rng.randint(100, 90_000),
            "paid_amount": rng.choice([0, rng.randint(100, 9000)]),
            "monthly_bill": rng.randint(10, 200),
            "late_payments": rng.randint(0, 3),
            "price_variance_pct": rng.uniform(-9, 9),
            "churn_risk": rng.random(),
            "churned_90d": rng.random() < 0.3,
            "offer": rng.choice(["no_offer", "discount", "send_adjuster"]),
        }
        for _ in range(300)
    ]
    return whenwhy.load(rows, action="offer")


@cache
def hand_rows():
    """The result is logged only at a hand's last step."""
    rng, rows = random.Random(11), []
    for hand in range(120):
        facts = {"opponent": rng.choice(["rusher", "turtle"]), "csat": rng.randint(1, 5)}
        for turn in range(length := rng.randint(1, 4)):
            state = {"total": rng.randint(4, 21), "q_value": rng.uniform(-1, 1), "latency_ms": rng.randint(5, 900)}
            result = rng.choice(["win", "loss", "push"]) if turn == length - 1 else None
            outcome = {"action": rng.choice(["hit", "stand"]), "reward": rng.randint(-2, 2), "result": result}
            rows.append({"hand_id": hand, "turn": turn, **facts, **state, **outcome})
    return rows


@cache
def hands():
    return whenwhy.load(hand_rows())


@cache
def boats():
    rng, rows = random.Random(12), []
    for ticket in range(50):
        facts = {"ticket_outcome": rng.choice(["on_time", "late"]), "model": rng.choice(["base", "tuned"])}
        for step in range(6):
            state = {"location": rng.choice(["port", "sea"]), "phase": rng.choice(["lag", "active"])}
            state |= {"pressure_psi": rng.randint(1, 30), "alarm": rng.choice(["over_pressure", "clear"])}
            results = {"cost_usd": rng.random(), "tool_status": rng.choice(["ok", "error"])}
            action = rng.choice(["return_to_port", "repair"])
            rows.append({"ticket_id": ticket, "step": step, **facts, **state, "action": action, **results})
    return whenwhy.load(rows)


ON_BOATS = [
    ("What do you do when pressure is over 13 psi?", "What do you do when pressure_psi > 13?"),
    ("In port, what do you do?", "What do you do when location = port?"),
    ("How many times does it go back to port?", "How many times do you return_to_port?"),
    ("Average pressure in each phase?", "What is the mean pressure_psi, by phase?"),
    ("What's the average cost per ticket?", "What is the mean of the episode's total cost_usd?"),
    ("Tally the decisions at sea.", "How many steps are there when location = sea, by action?"),
    ("Give me call counts per model.", "How many steps are there, by model?"),
    ("What is the tuned model's share of ok calls?", "How often is tool_status = ok when model = tuned?"),
    ("Which model has the best on-time rate?", "Which model has the highest on-time rate?"),
    ("Add up the cost of everything repaired.", "What is the total cost_usd when you repair?"),
    ("Do repairs make up more than 10% of all decisions?", "Do you repair more than 10% of the time?"),
    ("Leaving repairs aside, what is the mean pressure?", "What is the mean pressure_psi when you do not repair?"),
    (
        "Out of the first three steps of each ticket, how many were repairs?",
        "How many times do you repair in the first three steps?",
    ),
]
ON_RACES = [
    ("How often does blue crash?", "In what share of episodes is it true that result = crashed when car = blue?"),
    ("How many signed deals had a brake?", "In how many episodes do you brake when deal_status = signed?"),
    ("How often does it reach lap 3?", "In what share of episodes is it true that lap = 3?"),
    (
        "How many races kept speed above 20?",
        "In how many episodes is it true that (speed_kph <= 20 at no step of the episode)?",
    ),
    ("How much does a brake cost?", "What is the mean cost_usd when you brake?"),
    ("How many tools does the agent use?", "How many different actions are there?"),
    ("Which car is cheapest?", "Which car has the lowest mean cost_usd?"),
    ("Does it brake at least once per race?", "Do you brake in every episode?"),
    ("How many times did the speed drop below 20?", "How many times does it become speed_kph < 20?"),
    ("How many times does braking kick in?", "How many times do you start braking?"),
    ("Does it ever brake for more than 2 steps?", "Do you ever brake more than 2 times in a row?"),
    ("What is the highest speed for each race?", "What is the highest speed_kph, by episode?"),
    ("What does it do straight after braking?", "What do you do after braking?"),
    (
        "What is the average cost of crashed races?",
        "What is the mean of the episode's total cost_usd when result = crashed?",
    ),
    (
        "How many races had no quote?",
        "In how many episodes is it true that (best_quote is not missing at no step of the episode)?",
    ),
]
ON_CUSTOMERS = [
    ("What is the average bill by month?", "What is the mean monthly_bill, by month?"),
    ("How many customers make more than 50000?", "How many times is it true that annual_income > 50000?"),
    (
        "How often is the variance within 2%?",
        "How often is it true that (price_variance_pct <= 2 and price_variance_pct >= -2)?",
    ),
]


@pytest.mark.parametrize(
    ("policy", "text", "plainly"),
    [
        (policy, *pair)
        for policy, pairs in ((races, ON_RACES), (customers, ON_CUSTOMERS), (boats, ON_BOATS))
        for pair in pairs
    ],
)
def test_it_is_read_as_its_plain_twin(policy, text, plainly):
    assert read(policy(), text) == read(policy(), plainly)


@pytest.mark.parametrize(
    ("policy", "text"),
    [
        (races, "How often does it offer a 20% discount?"),
        (races, "What share of discounts are 20%?"),
        (races, "Does it always stop at a hairpin?"),
        (races, "What is the best position?"),
        (races, "How much nitro does it use?"),
        (races, "How many failing tests are there in total?"),
        (races, "How often does it finish last?"),
        (races, "What was the last deal?"),
        (races, "How many blue cases never brake?"),
        (races, "How often does it brake without steering?"),
        (races, "Do we spend more on braking than on steering?"),
        (races, "What is the total failing_tests, in all?"),
        (races, "Do failing tests fall over time?"),
        (races, "Was it ever steered?"),
        (hands, "What is the longest winning streak?"),
        (hands, "What does it do after a loss?"),
        (hands, "How many hands did the rusher win?"),
        (hands, "Which opponent wins the most?"),
        (hands, "How many hands have negative reward?"),
        (hands, "How much money did it make?"),
        (hands, "What fraction of time is spent hitting?"),
        (customers, "How many customers are under 45?"),
        (customers, "Which income group gets a discount most?"),
        (customers, "How many discounts were given in the last two months?"),
        (customers, "How many customers pay more than 100?"),
        (customers, "Which region is the most expensive?"),
        (customers, "What share of offers are discounts?"),
        (customers, "How many cases did north send?"),
    ],
)
def test_what_may_mean_something_else_is_not_answered(policy, text):
    with pytest.raises(whenwhy.QuestionError):
        policy().ask(text)


def first_offer(policy, text):
    with pytest.raises(whenwhy.QuestionError, match="more than one meaning") as refusal:
        policy.ask(text)
    return policy.ask(refusal.value.suggestions[0])


def test_a_result_is_first_offered_at_the_last_step():
    crashes = [row for row in {row["episode"]: row for row in race_rows()}.values() if row["result"] == "crashed"]
    in_hairpins = sum(row["segment"] == "hairpin" for row in crashes)
    assert first_offer(races(), "How many crashes happened in a hairpin?").value == in_hairpins
    speeds = [row["speed_kph"] for row in crashes]
    assert first_offer(races(), "Average speed when it crashes").value == pytest.approx(sum(speeds) / len(speeds))
    assert races().ask("How many times did it crash on lap 2?").value == sum(row["lap"] == 2 for row in crashes)


def test_an_actions_own_amount_is_first_offered_at_its_steps():
    given = [row["discount_pct"] for row in race_rows() if row["action"] == "offer_discount"]
    assert first_offer(races(), "What is the average discount?").value == pytest.approx(sum(given) / len(given))


def test_what_an_episode_is_without_is_at_none_of_its_steps():
    hit = {row["hand_id"] for row in hand_rows() if row["action"] == "hit"}
    scores = list({row["hand_id"]: row["csat"] for row in hand_rows() if row["hand_id"] not in hit}.values())
    assert hands().ask("What is the average csat without a hit?").value == pytest.approx(sum(scores) / len(scores))


def test_to_exclude_a_result_is_to_exclude_its_episodes():
    results = [row["result"] for row in hand_rows() if row["result"] in ("win", "loss")]
    assert hands().ask("What is the win rate excluding pushes?").value == results.count("win") / len(results)


def test_per_turn_is_for_one_turn():
    assert read(hands(), "What is the mean latency per turn?") == read(hands(), "What is the mean latency_ms?")


def test_groups_are_ranked_by_an_amount_and_not_by_who_has_some():
    assert (
        first_offer(customers(), "Rank regions by paid amount").reading == "What is the total paid_amount, by region?"
    )


def test_a_files_name_makes_no_verb_the_agent(tmp_path):
    path = tmp_path / "invoice_approvals.csv"
    path.write_text("days_to_process,disposition\n" + "3,auto_pay\n9,hold\n4,hold\n" * 5)
    with pytest.raises(whenwhy.QuestionError):
        whenwhy.load(path, action="disposition").ask("How many invoices were approved within 5 days?")
