"""Questions as people put them in passing. Each is read as its plain twin, or else not answered."""

import random
from functools import cache
from itertools import pairwise

import pytest
from language_logs import read

import whenwhy


@cache
def quest_rows():
    rng, rows = random.Random(3), []
    for episode in range(50):
        facts = {"hero_class": rng.choice(["mage", "rogue"]), "outcome": rng.choice(["died", "escaped"])}
        facts["met_deadline"] = rng.random() < 0.5
        floor, potions = 1, 40
        for step in range(rng.randint(5, 12)):
            floor, potions = floor + (rng.random() < 0.3), potions - (rng.random() < 0.6)
            state = {"floor": floor, "potions": potions, "open_traps": rng.randint(0, 3), "mastery": rng.random()}
            state |= {"nearest_enemy_m": rng.randint(1, 40), "dist_to_exit": rng.randint(1, 90)}
            results = {"mastery_gain": rng.random(), "duration_min": rng.randint(1, 9), "reward": rng.randint(-3, 3)}
            action = rng.choice(["attack", "flee", "drink_potion", "open_chest", "open_gate"])
            rows.append({"episode": f"E{episode}", "step": step, **facts, **state, **results, "action": action})
    return rows


@cache
def quests():
    return whenwhy.load(quest_rows())


@cache
def invoices():
    rng = random.Random(4)
    rows = [
        {
            "invoice_no": f"INV-{number}",
            "invoice_date": f"2024-03-{1 + number // 10:02}",
            "carrier": rng.choice(["Kestrel", "Oceanic"]),
            "billed_usd": rng.randint(100, 9000),
            "paid_usd": rng.randint(0, 5000),
            "weight_kg": rng.randint(10, 9000),
            "processing_days": rng.randint(1, 40),
            "in_network": rng.random() < 0.7,
            "disposition": rng.choice(["release", "hold", "reject"]),
        }
        for number in range(280)
    ]
    return whenwhy.load(rows, action="disposition")


@cache
def offers():
    rng = random.Random(5)
    rows = [
        {
            "month": rng.choice(["2025-01", "2025-02", "2025-03"]),
            "consent": rng.random() < 0.7,
            "offer": rng.choice(["no_offer", "discount", "upgrade"]),
        }
        for _ in range(200)
    ]
    return whenwhy.load(rows, action="offer")


@cache
def plant_rows():
    rng, rows = random.Random(6), []
    for run in range(40):
        status = rng.choice(["order_cancelled", "shipped", "not_ordered"])
        for step in range(8):
            state = {"brake_temp_c": rng.randint(20, 200), "pressure_bar": rng.uniform(1, 4), "status": status}
            state |= {"screen": rng.choice(["error", "menu"]), "error_type": rng.choice([None, None, "jam", "leak"])}
            state |= {"delay_min": rng.randint(0, 20), "operator_flagged": rng.random() < 0.3}
            state |= {"exit_visible": rng.random() < 0.5, "reviewer": rng.choice(["Ann", "Bob"])}
            rows.append({"run_id": run, "step": step, **state, "action": rng.choice(["brake", "go"])})
    return rows


@cache
def plant():
    return whenwhy.load(plant_rows())


ON_QUESTS = [
    ("How many times do you switch to flee within an episode?", "How many times do you switch to flee?"),
    ("How many times do you flee in an episode on average?", "What is the mean number of times you flee per episode?"),
    ("Right after you attack, what's the most common next move?", "What is the most common action after you attack?"),
    ("How did E7 end?", "What are the values of outcome in episode E7?"),
    ("How do episodes end?", "How many episodes are there, by outcome?"),
    ("How many episodes get up to floor 4?", "How many episodes reach floor 4?"),
    ("How many episodes made it to floor 3 or deeper?", "In how many episodes is floor >= 3?"),
    ("How many episodes missed the deadline?", "How many episodes have met_deadline false?"),
    ("In how many runs did the hero die?", "In how many episodes is it true that outcome = died?"),
    ("How long does an episode take on average, in minutes?", "What is the mean of the episode's total duration_min?"),
    ("Was a chest ever opened when potions < 38?", "Do you ever open_chest when potions < 38?"),
    ("Do you ever flee with 2 traps still open?", "Do you ever flee when open_traps = 2?"),
    ("Do you always attack before any flee?", "Do you always attack before you flee?"),
    ("Which hero_class flees the most, by raw count?", "Which hero_class has the highest number of times you flee?"),
    ("Which episode dragged on for the most steps?", "Which episode has the highest episode length?"),
    ("After an attack, what's the most likely next action?", "What is the most common action after you attack?"),
    ("Are all episodes the same length?", "Is the range of episode length equal to 0?"),
    ("How did the episodes end? Counts for each outcome.", "How many episodes are there, by outcome?"),
    ("How often does an attack end in a negative reward?", "How often is reward < 0 when you attack?"),
    ("What sets off an attack?", "When do you attack?"),
    ("Does every episode kick off with an attack?", "Does every episode start with an attack?"),
    ("What was E7's peak mastery?", "What is the highest mastery in episode E7?"),
    ("How often does it just flee while potions < 38?", "How often do you flee when potions < 38?"),
    ("For mages only, how often do you flee?", "How often do you flee when hero_class = mage?"),
    ("Std dev of the per-step reward?", "What is the standard deviation of reward?"),
    ("How strongly does mastery correlate with floor?", "What is the correlation between mastery and floor?"),
    ("What's the fewest steps any mage run needed?", "What is the lowest episode length when hero_class = mage?"),
    ("Do you flee more than three quarters of the time?", "Do you flee more than 75% of the time?"),
    ("What's the action mix for mages, as counts?", "How many steps are there when hero_class = mage, by action?"),
    (
        "Do mages die in a larger share of their episodes than rogues?",
        "Is the chance that outcome = died when hero_class = mage above the chance that outcome = died when rogue?",
    ),
    (
        "Is mastery higher in runs that died than in ones that escaped?",
        "Is the mean mastery when outcome = died above the mean mastery when outcome = escaped?",
    ),
]
ON_INVOICES = [
    ("Did we ever pay more than was billed?", "Is it ever true that paid_usd > billed_usd?"),
    ("Does any paid_usd exceed the billed_usd?", "Is it ever true that paid_usd > billed_usd?"),
    ("How many invoices took longer than 28 days to process?", "How many times is it true that processing_days > 28?"),
    ("Which carrier takes longest to process on average?", "Which carrier has the highest mean processing_days?"),
    ("How many invoices were over 3 tonnes?", "How many times is it true that weight_kg > 3000?"),
    ("How are out-of-network invoices handled?", "What do you do when not in_network?"),
    ("Median weight per decision for Kestrel?", "What is the median weight_kg when carrier = Kestrel?"),
    ("Heaviest carrier by median weight?", "Which carrier has the highest median weight_kg?"),
    ("What's the gap between the highest and lowest weight?", "What is the range of weight_kg?"),
    ("How many invoices are dated March 2024?", "How many invoices were there in March 2024?"),
    ("Are invoices over 5000 kg held more often than lighter ones?", "Do you hold more often when weight_kg > 5000?"),
    ("What share of the billed amount was paid?", "What is the total paid_usd divided by the total billed_usd?"),
    ("How many carriers does the log cover?", "How many different carriers are there?"),
]
ON_THE_PLANT = [
    ("How many steps have brakes hotter than 150 C?", "How many times is it true that brake_temp_c > 150?"),
    ("Did pressure ever fall below 1.5 bar?", "Is pressure_bar ever below 1.5?"),
    ("How often do you brake when more than 5 minutes late?", "How often do you brake when delay_min > 5?"),
    ("How often do you go with the exit in view?", "How often do you go when exit_visible?"),
]
ON_OFFERS = [("How often is there consent in March?", "How often is consent true when month = 2025-03?")]


@pytest.mark.parametrize(
    ("policy", "text", "plainly"),
    [
        (policy, *pair)
        for policy, pairs in ((quests, ON_QUESTS), (invoices, ON_INVOICES), (offers, ON_OFFERS), (plant, ON_THE_PLANT))
        for pair in pairs
    ],
)
def test_it_is_read_as_its_plain_twin(policy, text, plainly):
    assert read(policy(), text) == read(policy(), plainly)


@pytest.mark.parametrize(
    ("policy", "text"),
    [
        (quests, "How many times do you flee in an episode?"),
        (offers, "How many offers were there?"),
        (quests, "Which episode gained the most mastery in total?"),
        (quests, "How many attacks came from beyond 30 metres?"),
        (quests, "Do you ever attack more than you flee?"),
        (invoices, "What's the total value of invoices on hold?"),
        (invoices, "What is the total invoice_date?"),
        (invoices, "Are invoices over 5000 kg held more often than heavier ones?"),
        (plant, "What fraction of orders were cancelled?"),
        (plant, "How often do operators flag a brake?"),
        (plant, "How many runs have an error?"),
    ],
)
def test_what_may_mean_something_else_is_not_answered(policy, text):
    with pytest.raises(whenwhy.QuestionError):
        policy().ask(text)


def test_actions_are_counted_as_steps_whatever_their_episodes_are():
    expected = sum(row["action"] == "attack" and row["outcome"] == "died" for row in quest_rows())
    assert quests().ask("How many attacks were in runs that died?").value == expected


def test_a_first_step_is_no_chance_to_change():
    pairs = [(one, other) for one, other in pairwise(quest_rows()) if one["episode"] == other["episode"]]
    expected = sum(one["action"] != other["action"] for one, other in pairs) / len(pairs)
    assert quests().ask("How often is the action different from the one on the previous step?").value == expected


def test_a_result_is_where_its_episode_ends():
    lasts = {row["episode"]: row for row in quest_rows()}.values()
    floors = [str(row["floor"]) for row in lasts if row["outcome"] == "died"]
    groups = quests().ask("On which floor do most deaths happen?").to_dict()["groups"]
    assert {floor: count for floor, count in groups.items() if count} == {one: floors.count(one) for one in floors}


def test_no_offer_is_not_an_offer():
    counts = offers().ask("How many steps are there when not consent, by action?").to_dict()["groups"]
    assert offers().ask("How many offers did you make without consent?").value == counts["discount"] + counts["upgrade"]


def test_a_date_is_told_as_one():
    assert invoices().ask("What is the latest invoice_date?").value == "2024-03-28"
    assert invoices().ask("What is the invoice_date of INV-17?").value == "2024-03-02"
    for text in ("What are the values of invoice_date?", "What is the highest invoice_date, by carrier?"):
        assert "2024-03-28" in str(invoices().ask(text))
    assert invoices().ask("How many steps are there, by invoice_date?").to_dict()["groups"]["2024-03-05"] == 10


def test_what_is_left_out_does_not_take_the_blanks_with_it():
    kept = [row["delay_min"] for row in plant_rows() if row["error_type"] != "jam"]
    assert plant().ask("Leaving out the jams, what's the mean delay?").value == pytest.approx(sum(kept) / len(kept))


def test_an_episodes_end_is_set_against_its_start():
    firsts, lasts = ({row["episode"]: row["mastery"] for row in rows} for rows in (quest_rows()[::-1], quest_rows()))
    answer = quests().ask("How many episodes finish with more mastery than they started with?")
    assert answer.value == sum(lasts[name] > firsts[name] for name in firsts)
    assert quests().ask(answer.reading).value == answer.value
    assert quests().ask("In how many episodes was mastery higher at the end than at the start?").value == answer.value


def test_a_change_is_from_the_step_of_the_action_to_the_next():
    pairs = [(one, other) for one, other in pairwise(quest_rows()) if one["episode"] == other["episode"]]
    changes = [other["mastery"] - one["mastery"] for one, other in pairs if one["action"] == "attack"]
    answer = quests().ask("By how much does mastery change after an attack, on average?")
    assert answer.value == pytest.approx(sum(changes) / len(changes))
    assert quests().ask(answer.reading).value == answer.value


def test_one_total_is_divided_by_another():
    paid, billed = (invoices().ask(f"What is the total {name}?").value for name in ("paid_usd", "billed_usd"))
    answer = invoices().ask("Total paid as a fraction of total billed?")
    assert answer.value == pytest.approx(paid / billed)
    assert str(answer).startswith("The ratio is 0.")
    assert invoices().ask(answer.reading).value == answer.value


def test_duplicates_are_looked_for():
    assert invoices().ask("Are there any duplicate invoice_no?").verdict is False
    assert invoices().ask("Are there duplicate carriers?").verdict is True


def test_more_than_half_of_a_total_is_more_than_the_rest():
    totals = invoices().ask("What is the total paid_usd, by carrier?").to_dict()["groups"]
    for carrier, total in totals.items():
        answer = invoices().ask(f"Does {carrier} account for more than half of the total paid_usd?")
        assert answer.verdict is (total > sum(totals.values()) / 2)
