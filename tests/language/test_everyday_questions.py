"""Ordinary questions whose words also fit a different one. Each is read as its plain twin, or else not answered."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy


@cache
def fleet():
    """Missions, which a few robots share."""
    rng, rows = random.Random(7), []
    for mission in range(60):
        facts = {"robot_id": f"R{mission % 3}", "origin": rng.choice(["Leeds", "York"])}
        facts |= {"purpose": rng.choice(["refund", "survey"]), "outcome": rng.choice(["win", "loss", "draw"])}
        facts["complaint_filed"] = rng.random() < 0.4
        fuel, waited, length, verified = rng.randint(60, 200), 0, rng.randint(4, 14), rng.randint(1, 6)
        for step in range(length):
            fuel, waited = fuel - rng.randint(0, 3), waited + rng.randint(1, 9)
            flags = {name: rng.random() < 0.3 for name in ("door_open", "is_slipping", "collision", "human_nearby")}
            numbers = {name: round(rng.uniform(0, 120), 1) for name in ("speed_kph", "grip_force", "dist_to_goal")}
            numbers |= {"fuel": fuel, "wait_minutes": waited, "profit": rng.randint(-9, 9)}
            numbers["units_made"] = fuel % 7
            state = {"is_verified": step >= verified, "last_error": rng.choice(["none", "none", "timeout"])}
            state |= {"zone": rng.choice(["server_room", "yard", "key"]), "has_key": rng.random() < 0.5}
            ending = rng.choice(["issue_refund", "deny"])
            action = ending if step == length - 1 else rng.choice(["attack", "brake", "heat"])
            rows.append({"mission_id": mission, "step": step, **facts, **flags, **numbers, **state, "action": action})
    return whenwhy.load(rows)


@cache
def office():
    """One row for each application."""
    rng = random.Random(8)
    rows = [
        {
            "application_id": f"APP{100 + number}",
            "gender": rng.choice(["female", "male"]),
            "loan_amount": rng.randint(1, 50) * 1000,
            "loan_purpose": rng.choice(["car", "home_improvement"]),
            "income_k": rng.randint(20, 150),
            "account_age_days": rng.randint(1, 9000),
            "score": (score := rng.randint(1, 50)),
            "hour": rng.randint(0, 23),
            "weekday": rng.choice(["Mon", "Tue", "Wed", "Thu", "Fri"]),
            "is_self_employed": rng.random() < 0.3,
            "rider_cancelled": rng.random() < 0.3,
            "is_minor": rng.random() < 0.3,
            "appealed": rng.random() < 0.3,
            "decision": "decline" if score < 20 else rng.choice(["approve", "refer"]),
        }
        for number in range(400)
    ]
    return whenwhy.load(rows)


ON_MISSIONS = [
    ("What do you do when the episode ends?", "What do you do at the last step?"),
    ("How many missions have a slip and a collision?", "How many missions with a slip have a collision?"),
    ("How many missions reach 100 kph?", "In how many episodes is speed_kph >= 100?"),
    ("Do you ever reach 70 fuel?", "Is fuel ever at most 70?"),
    ("How many refunds did we issue?", "How many times do you issue_refund?"),
    ("What is the denial rate?", "In what share of episodes do you deny?"),
    ("Which origin takes the most steps?", "Which origin has the highest mean episode length?"),
    ("Does R1 take more steps than R2?", "Is the mean episode length for R1 above the mean episode length for R2?"),
    ("Compare R1 and R2 on braking.", "How often do you brake when robot_id is R1 or R2, by robot_id?"),
    ("Did you make money in York?", "Is the total profit when origin = York above 0?"),
    ("Do you brake before you are verified?", "Do you ever brake when not is_verified?"),
    ("Do you always brake before you are verified?", "Have you always already done brake when is_verified?"),
    ("What do you do after a timeout?", "What do you do when last_error = timeout?"),
    ("Once you heat, how often do you brake?", "How often do you brake when you have already done heat?"),
    ("How many missions had more than 2 steps of heating?", "In how many episodes do you heat more than 2 times?"),
    ("How many steps until you brake?", "How long does it take to brake?"),
    ("After you heat, how many steps until you brake?", "How many steps between heat and brake?"),
    ("What is the peak speed in a typical mission?", "What is the mean of the episode's highest speed_kph?"),
    ("What is the average wait before denial?", "What is the mean wait_minutes when you deny?"),
    ("How many missions did we lose?", "In how many episodes is the outcome loss?"),
    ("How many missions did each robot do?", "How many episodes are there, by robot_id?"),
    ("How many times did the door open?", "How many times does door_open become true?"),
    (
        "What share of steps are spent braking with a human nearby?",
        "How often is it true that (you brake and human_nearby)?",
    ),
    ("How many attacks does a mission need?", "What is the mean number of attacks per episode?"),
    ("How many zones does it visit in an episode?", "How many different zones are there per episode?"),
    ("What is the longest stretch without a collision?", "What is the longest streak of no collision?"),
    ("What is the lowest fuel before you brake?", "What is the lowest fuel when you brake?"),
    ("Do you brake before doing any attack?", "Do you ever brake with no earlier attack?"),
    ("What do you do when it starts slipping?", "What do you do when is_slipping becomes true?"),
    ("How many times did a brake directly follow another brake?", "How many times do you brake right after a brake?"),
    ("Is each denial preceded by a brake earlier in the same mission?", "Do you always brake before you deny?"),
    ("Is braking more than half of all actions?", "Do you brake more than 50% of the time?"),
    ("What share of errors are timeout?", "How often is last_error = timeout when last_error != none?"),
]
ON_APPLICATIONS = [
    ("What determines whether a woman is approved?", "What matters for approving when gender = female?"),
    ("How often do you approve from Tuesday to Thursday?", "How often do you approve when weekday is Tue, Wed or Thu?"),
    ("Which gender accounts for the largest share of declines?", "For which gender do you decline the most times?"),
    ("What percent of all applications are declined women?", "How often do you decline and gender = female?"),
    ("What share of declined applications were by minors?", "How often is is_minor true when you decline?"),
    ("What share of declined applicants appealed?", "How often is appealed true when you decline?"),
    ("How many were approved with income under $40,000?", "How many times do you approve when income_k < 40?"),
    ("How many were approved without referral?", "How many times do you approve when you do not refer?"),
    ("How many car loans were approved?", "How many times do you approve when loan_purpose = car?"),
    ("Does score correlate with income?", "What is the correlation between score and income_k?"),
]


@pytest.mark.parametrize(
    ("log", "text", "plainly"),
    [*((fleet, *pair) for pair in ON_MISSIONS), *((office, *pair) for pair in ON_APPLICATIONS)],
)
def test_it_has_the_answer_of_its_plain_twin(log, text, plainly):
    assert read(log(), text) == read(log(), plainly) or log().ask(text).value == log().ask(plainly).value is not None


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (fleet, "What is the average collision force?"),
        (fleet, "How far away is the human?"),
        (fleet, "Which mission used the most fuel?"),
        (fleet, "Which door is open most often?"),
        (fleet, "Do you heat when you are in a room?"),
        (fleet, "How many missions went to York?"),
        (fleet, "How often do you get attacked?"),
        (fleet, "Did you ever hit a human?"),
        (fleet, "When the door is open, do you brake or attack?"),
        (fleet, "Is speed higher for brake or attack?"),
        (fleet, "Was there a collision without a brake?"),
        (fleet, "What is the mean speed when you lose?"),
        (fleet, "How does speed change after you brake?"),
        (fleet, "When do you first brake?"),
        (fleet, "How many steps does a collision last?"),
        (fleet, "What share of refund missions are refund missions?"),
        (fleet, "How many missions end with the key?"),
        (fleet, "What is the strongest collision?"),
        (fleet, "Do you brake twice within 3 steps?"),
        (fleet, "How much speed do you lose when you brake?"),
        (fleet, "Is speed bigger than grip force overall?"),
        (fleet, "How many missions have 20 more than the fuel?"),
        (fleet, "How many surveys did we make?"),
        (office, "Do employed applicants ever get referred?"),
        (office, "How often did the driver cancel?"),
        (office, "What is the average age of declined applicants?"),
        (office, "How many applicants have a home?"),
        (office, "How many applicants have an income above 900 million?"),
        (office, "How many were declined between hour 22 and hour 4?"),
        (office, "Does being a minor lead to a decline?"),
    ],
)
def test_it_is_not_answered_but_each_offer_is(log, text):
    with pytest.raises(whenwhy.QuestionError) as refusal:
        log().ask(text)
    for offer in refusal.value.suggestions:
        assert log().ask(offer).to_dict()["reading"]


@pytest.mark.parametrize("mission", range(6))
def test_a_result_is_asked_of_the_episode_that_is_named(mission):
    outcomes = fleet().steps.columns["outcome"]
    is_won = outcomes.names[outcomes.codes[fleet().steps.episodes.starts[mission]]] == "win"
    assert fleet().ask(f"Did you win mission {mission}?").verdict is is_won


def test_an_action_that_shares_a_word_with_a_flag_is_still_named_as_the_action():
    policy = whenwhy.load([{"door_open": step % 3 == 0, "action": ["open", "walk"][step % 2]} for step in range(12)])
    assert policy.ask("How many times is it true that the next action is open?").value == 5
    assert policy.ask("How many times do you walk when it is open?").value == 2


def test_followed_within_looks_so_many_steps_ahead():
    steps = fleet().steps
    names = [steps.action.names[code] for code in steps.action.codes]
    ends = steps.episodes.spread(steps.episodes.starts[1:])
    expected = sum("brake" in names[at + 1 : min(at + 4, ends[at])] for at, name in enumerate(names) if name == "heat")
    answer = fleet().ask("How many times is heat followed by a brake within 3 steps?")
    assert answer.value == expected
    assert fleet().ask(answer.to_dict()["reading"]).value == expected


def test_a_rows_identifier_is_never_the_reason():
    name = next(f"APP{number}" for number in range(100, 500) if office().ask(f"Was APP{number} declined?").verdict)
    first_line = str(office().ask(f"Why was {name} declined?")).splitlines()[0]
    assert "score" in first_line
    assert "application_id" not in first_line


def test_the_reason_for_one_step_is_no_fence_round_a_few():
    """Above a score of 20 the agent tosses a coin, so any facts that settle such a row do so by chance."""
    policy = office()
    approved = [number for number in range(100, 130) if policy.ask(f"Was APP{number} approved?").verdict]
    reasons = [policy.ask(f"Why was APP{number} approved?").to_dict().get("reason") for number in approved]
    assert approved
    assert sum(reason is not None for reason in reasons) <= len(approved) // 5


def test_a_gap_that_chance_could_give_is_said_to_be_one():
    assert "Chance alone" in str(office().ask("Are women declined more often than men?"))
    assert "Chance alone" not in str(office().ask("Is the mean score higher when you approve?"))
