"""Words whose meaning depends on what a log's columns are like: its own nouns, totals, stocks and dates."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy

ACTIONS = ["send_to_review", "lookup_policy", "open_chest", "repair", "hold"]


@cache
def rows():
    rng, found = random.Random(5), []
    for order in range(40):
        fuel, facts = rng.randint(60, 200), {"asset_type": rng.choice(["pump", "lift"])}
        facts["outcome"] = rng.choice(["escaped", "died"])
        for visit in range(1, rng.randint(4, 12)):
            fuel -= rng.randint(0, 3)
            when = f"2025-03-{1 + order // 4:02} {6 * (order % 4):02}:{visit:02}"
            flags = {name: rng.random() < 0.5 for name in ("chest_visible", "in_stock", "answer_correct")}
            numbers = {"fuel": fuel, "cost_usd": rng.randint(1, 9), "handling_minutes": rng.randint(1, 60)}
            marks = {"work_order_id": f"WO-{order}", "review_no": visit, "timestamp": when}
            found.append({**marks, **facts, **flags, **numbers, "action": rng.choice(ACTIONS)})
    return found


@cache
def workshop():
    return whenwhy.load(rows())


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        ("When do you send pumps to review?", "When do you send_to_review for pumps?"),
        ("When do you put lifts on hold?", "When do you hold for lifts?"),
        ("How often do you look up the policy?", "How often do you lookup_policy?"),
        ("When do you repair an asset?", "When do you repair?"),
        ("Why not open the chest when one is visible?", "Why not open_chest when chest_visible?"),
        ("What do you do when out of stock?", "What do you do when not in_stock?"),
        ("What do you do when the answer is wrong?", "What do you do when not answer_correct?"),
        ("How many work orders had a repair?", "How many episodes had a repair?"),
        ("In how many episodes did you die?", "In how many episodes is the outcome died?"),
        ("What do you do with a work order whose fuel is under 90?", "What do you do when fuel < 90?"),
        ("Why do you repair work orders?", "Why do you repair?"),
        ("After a hold, how often is the next action a repair?", "How often do you repair after a hold?"),
        ("after a hold how often is the next action repair", "How often do you repair after a hold?"),
        ("What is the usual next action after a hold?", "What is the most common action after a hold?"),
        ("Do you always hold at some point before you repair?", "Do you always hold before you repair?"),
        ("Do you ever do three repairs in a row?", "Do you ever repair three times in a row?"),
        ("Have you repaired twice in the same work order?", "Is there an episode where you repair twice?"),
        ("Does fuel stay above 70 the whole time?", "Is fuel always above 70?"),
        ("How many work orders cost more than $30?", "In how many episodes is the total cost above $30?"),
        ("Which work order cost the most?", "Which episode has the highest total cost?"),
        ("What does a work order cost on average?", "What is the mean cost per episode?"),
        ("How long does a repair take?", "What is the mean handling_minutes when you repair?"),
        ("Show the steps that took longer than 30 minutes", "Show the steps where handling_minutes > 30"),
        ("How much does each action cost on average?", "What is the mean cost by action?"),
        ("Does the fuel stay above 70?", "Is fuel always above 70?"),
        ("How many work orders stayed in stock?", "How many work orders were in stock the whole time?"),
        ("How many work orders had a repair at every step?", "How many work orders had a repair the whole time?"),
        (
            "How many work orders had a repair within 3 steps?",
            "How many work orders had a repair in the first 3 steps?",
        ),
        ("Does every repair follow a hold?", "Does every repair come after a hold?"),
        ("What is the average cost of a work order?", "What is the mean cost per episode?"),
        ("How much does it cost per repair?", "What is the mean cost when you repair?"),
        ("How many pumps are there?", "How many work orders are pumps?"),
        ("Do you never repair anything but pumps?", "Do you never repair when asset_type != pump?"),
        (
            "What do you do the first time you are in stock?",
            "What do you do when in_stock and in_stock at no earlier step?",
        ),
        ("How often do you hold within 2 steps after a repair?", "How often do you hold if steps since repair <= 2?"),
        ("Do only pumps get a repair?", "Do you repair only when asset_type = pump?"),
        (
            "How many work orders had over 2 steps with a chest visible?",
            "How many work orders had over 2 chests visible?",
        ),
        ("In how many episodes did you open at least two chests?", "In how many episodes did you open_chest twice?"),
        ("Of all your repairs, what share were on pumps?", "What share of repairs were on pumps?"),
        ("Give me a count of each action for pumps", "Number of steps for pumps, by action"),
        ("anything with fuel over 150?", "Is fuel ever over 150?"),
        ("p95 fuel", "What is the 95th percentile of fuel?"),
        ("How many repairs on March 2, 2025?", "How many repairs on 2025-03-02?"),
    ],
)
def test_it_means_its_plainer_wording(text, plainly):
    assert read(workshop(), text) == read(workshop(), plainly)


@pytest.mark.parametrize(
    "text",
    [
        "How much fuel did you use in total?",
        "How many work orders had over 500 fuel in total?",
        "What do you do when there is an answer?",
        "What is the repair rate by driver?",
        "Which customer was WO-3 for?",
        "number of repairs over 20",
        "What do you do when no pump is visible?",
        "How many work orders had a cost over $30?",
        "What is the longest streak without a hold?",
        "Does the first action affect the cost?",
        "How many work orders start and end with a hold?",
        "What is the mean fuel right before you die?",
        "What is the average number of steps before you repair?",
        "Which asset types never get a hold?",
        "What are the top 3 costs?",
        "What is the ratio of pumps to lifts?",
        "How many repairs cost over 5 euros?",
        "Do you always hold within 2 steps of a repair?",
    ],
)
def test_what_would_be_another_question_is_refused(text):
    with pytest.raises(whenwhy.QuestionError):
        read(workshop(), text)


def test_a_date_is_a_condition_and_a_group():
    on_the_day = sum(row["timestamp"].startswith("2025-03-02") and row["action"] == "repair" for row in rows())
    answer = workshop().ask("How many repairs on 2025-03-02?")
    assert answer.value == workshop().ask(answer.reading).value == on_the_day
    assert workshop().ask("How many repairs by day?").to_dict()["groups"]["2025-03-02"] == on_the_day


def test_an_episode_that_costs_so_much_does_so_in_all():
    costs = {}
    for row in rows():
        costs[row["work_order_id"]] = costs.get(row["work_order_id"], 0) + row["cost_usd"]
    assert workshop().ask("How many work orders cost more than $30?").value == sum(c > 30 for c in costs.values())


def test_a_result_comes_at_the_end_of_its_episode():
    lasts = {row["work_order_id"]: row for row in rows()}.values()
    early = sum(row["outcome"] == "died" and row["review_no"] < 6 for row in lasts)
    assert 0 < workshop().ask("How many work orders died before review 6?").value == early


def test_what_an_episode_does_not_do_it_never_does():
    holding = {row["work_order_id"] for row in rows() if row["action"] == "hold"}
    outcomes = {row["work_order_id"]: row["outcome"] for row in rows() if row["work_order_id"] not in holding}
    share = sum(outcome == "died" for outcome in outcomes.values()) / len(outcomes)
    assert workshop().ask("How often do you die when you do not hold?").value == share


def test_the_no_of_a_column_s_name_denies_nothing():
    policy = whenwhy.load(
        [{"application_no": n, "has_cosigner": n % 4 == 0, "action": "ab"[n % 3 > 0]} for n in range(200)]
    )
    assert policy.ask("How many applicants have no cosigner?").value == 150


def test_customers_are_episodes_though_a_column_has_the_word():
    rows = [{"episode": n // 4, "customer_replied": n % 7 == 0, "action": "mail"} for n in range(28)]
    assert whenwhy.load(rows).ask("How many customers never replied?").value == 3


def test_a_cost_that_always_rises_is_summed_only_if_it_is_said_how():
    rows = [{"episode": n // 4, "cost": 2 + n % 4 * 2, "cost_so_far": 1 + n % 4, "action": "call"} for n in range(8)]
    policy = whenwhy.load(rows)
    with pytest.raises(whenwhy.QuestionError, match="may be a sum already"):
        policy.ask("What is the total cost?")
    assert policy.ask("What is the total of the episode's total cost?").value == 40
    assert policy.ask("What is the total cost_so_far?").value == 8
