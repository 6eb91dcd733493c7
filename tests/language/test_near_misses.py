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
            state |= {"failing_tests": 20 + race - step, "best_fare": rng.choice([None, None, None, 300, 400])}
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


ON_RACES = [
    ("How often does blue crash?", "In what share of episodes is it true that result = crashed when car = blue?"),
    ("How many signed deals had a brake?", "In how many episodes do you brake when deal_status = signed?"),
    ("How often does it reach lap 3?", "In what share of episodes is it true that lap = 3?"),
    (
        "How many races kept speed above 20?",
        "In how many episodes is it true that (speed_kph <= 20 at no step of the episode)?",
    ),
    ("Does it ever brake for more than 2 steps?", "Do you ever brake more than 2 times in a row?"),
    ("What is the highest speed for each race?", "What is the highest speed_kph, by episode?"),
    ("What does it do straight after braking?", "What do you do after braking?"),
    (
        "What is the average cost of crashed races?",
        "What is the mean of the episode's total cost_usd when result = crashed?",
    ),
    (
        "How many races had no fare?",
        "In how many episodes is it true that (best_fare is not missing at no step of the episode)?",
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
    [(policy, *pair) for policy, pairs in ((races, ON_RACES), (customers, ON_CUSTOMERS)) for pair in pairs],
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


def test_groups_are_ranked_by_an_amount_and_not_by_who_has_some():
    assert (
        first_offer(customers(), "Rank regions by paid amount").reading == "What is the total paid_amount, by region?"
    )


def test_a_files_name_makes_no_verb_the_agent(tmp_path):
    path = tmp_path / "invoice_approvals.csv"
    path.write_text("days_to_process,disposition\n" + "3,auto_pay\n9,hold\n4,hold\n" * 5)
    with pytest.raises(whenwhy.QuestionError):
        whenwhy.load(path, action="disposition").ask("How many invoices were approved within 5 days?")
