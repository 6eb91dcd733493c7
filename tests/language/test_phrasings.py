"""Ways of putting a question that have a plainer twin, and some that have two."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy


@cache
def permits():
    """A process, with an action whose verb is also a noun for a case."""
    rng, rows = random.Random(1), []
    for case in range(40):
        for day in range(1, rng.randint(3, 8)):
            activity = rng.choice(["Review", "Public Hearing", "Issue Permit", "Reject"])
            event = {"Timestamp": f"2025-03-{day:02} 09:00", "Officer": rng.choice(["Ito", "Diaz"])}
            rows.append({"Case ID": f"BP-{case}", **event, "Activity": activity})
    return whenwhy.load(rows, glossary={"nouns": {"episode": "permit"}})


@cache
def rover():
    rng, rows = random.Random(2), []
    for episode in range(40):
        facts = {"model": rng.choice(["small", "large"]), "severity": rng.choice(["SEV1", "SEV2"])}
        for step in range(8):
            flags = {name: rng.random() < 0.4 for name in ("danger_straight", "is_verified", "conversion")}
            numbers = {name: rng.randint(0, 50) for name in ("dist_m", "cost", "on_order", "days_since_service")}
            numbers |= {"latency_ms": rng.randint(100, 4000), "num_opponents": rng.randint(0, 4)}
            numbers |= {"wave": 1 + step // 2, "hops_to_goal": rng.randint(1, 9), "n_drivers_avail": step % 3}
            action = rng.choice(["straight", "page_oncall", "handoff_to_human", "ask_confirmation"])
            rows.append({"episode": episode, "step": step, **facts, **flags, **numbers, "action": action})
    return whenwhy.load(rows)


@cache
def orders():
    """With names as a system exports them."""
    rng, rows = random.Random(3), []
    for number in range(30):
        for _ in range(rng.randint(2, 6)):
            state = {"P_out kW": rng.randint(1, 90), "obs/mode": rng.choice(["pay", "idle"])}
            state["P1_RUNNING"] = rng.random() < 0.5
            action = rng.choice(["Create PO", "Reject PO", "Pay", "E_STOP", "Phone Call"])
            rows.append({"case:PO_Number": 4500 + number, **state, "action": action})
    return whenwhy.load(rows, episode="case:PO_Number")


@pytest.mark.parametrize(
    ("log", "text", "plainly"),
    [
        (rover, "What percent of moves are straight?", "How often do you do straight?"),
        (rover, "Why do you hand off to a human?", "Why do you do handoff_to_human?"),
        (rover, "When do you page the on-call?", "When do you do page_oncall?"),
        (rover, "What do you do on SEV1s?", "What do you do when severity = SEV1?"),
        (rover, "What do you do when it isn't verified yet?", "What do you do when not is_verified?"),
        (rover, "What do you do when there's nothing on order?", "What do you do when on_order = 0?"),
        (rover, "What do you do against 3 or more opponents?", "What do you do when num_opponents >= 3?"),
        (rover, "How many calls took longer than 2 seconds?", "How many times is latency_ms > 2000?"),
        (rover, "Compare the mean cost across the models.", "What is the mean cost by model?"),
        (rover, "What is the mean cost for each action you take?", "What is the mean cost by action?"),
        (
            rover,
            "How often do you page_oncall when cost is higher than the step before?",
            "How often do you page_oncall when cost > the previous cost?",
        ),
        (
            rover,
            "How many times did you page_oncall with no ask_confirmation earlier?",
            "How many times did you page_oncall with no earlier ask_confirmation?",
        ),
        (rover, "Is SEV1 the only severity where you page_oncall?", "Do you page_oncall only when severity = SEV1?"),
        (rover, "What do you do in the first three waves?", "What do you do when wave <= 3?"),
        (rover, "Do you ever page_oncall below a 20 cost?", "Do you ever page_oncall when cost < 20?"),
        (
            rover,
            "What's the most common second step?",
            "What is the most common action when the number of steps so far is 2?",
        ),
        (
            rover,
            "In how many episodes did you cover more than 250 m?",
            "In how many episodes is it true that the episode's total dist_m is above 250?",
        ),
        (
            rover,
            "Of all handoffs, what share were SEV1 episodes?",
            "How often is it true that severity = SEV1 when you do handoff_to_human, counting episodes?",
        ),
        (rover, "Share of straights that are verified", "How often is is_verified true when you do straight?"),
        (
            rover,
            "% of SEV1 episodes with a handoff",
            "In what share of episodes do you do handoff_to_human when severity = SEV1?",
        ),
        (
            rover,
            "Mean cost for page_oncall or straight steps",
            "What is the mean cost when you page_oncall or you do straight?",
        ),
        (rover, "Top action on the final step of an episode", "What is the most common action at the last step?"),
        (rover, "Handoffs on SEV1, count", "How many times do you do handoff_to_human when severity = SEV1?"),
        (rover, "Handoffs per episode, mean", "What is the mean number of handoffs per episode?"),
        (rover, "Longest episode, how many steps?", "What is the highest episode length?"),
        (rover, "# convos with a handoff", "In how many episodes do you do handoff_to_human?"),
        (rover, "Episodes that finish paged, count", "In how many episodes do you end with page_oncall?"),
        (rover, "Do you ever do anything after a handoff?", "Do you ever take another step after a handoff?"),
        (rover, "3 handoffs in a row in any episode?", "Are there ever 3 handoffs in a row in any episode?"),
        (orders, "What % of POs get rejected?", "In what share of episodes do you do Reject PO?"),
        (orders, "How many estops are there?", "How many times do you do E_STOP?"),
        (orders, "Avg kW at a payment", "What is the mean P_out kW when you do Pay?"),
        (orders, "Ever pay without the pay mode?", "Do you ever do Pay when mode != pay?"),
        (orders, "Which mode makes the most calls?", "For which mode do you do Phone Call the most times?"),
        (orders, "What pct of runs are pay-free?", "In what share of episodes do you never do Pay?"),
        (permits, "How many activities were logged on a weekend?", "How many steps are there on a weekend?"),
        (permits, "How many permits were issued?", "In how many episodes do you do Issue Permit?"),
        (permits, "When is a public hearing held?", "When do you do Public Hearing?"),
        (permits, "How long does a case take from start to finish?", "How long does a case take?"),
        (permits, "How many cases skipped the review entirely?", "In how many episodes do you never review?"),
        (permits, "Median days between Review and Reject?", "Median number of days between Review and Reject?"),
    ],
)
def test_a_phrasing_is_read_as_its_plain_twin(log, text, plainly):
    assert read(log(), text) == read(log(), plainly)


@pytest.mark.parametrize(
    ("log", "text", "meant"),
    [
        (rover, "Cost by severity", "What is the total cost by severity?"),
        (rover, "Average cost per conversion?", "What is the mean cost when conversion?"),
        (
            rover,
            "How many episodes had more than 250 m?",
            "In how many episodes is it true that the episode's total dist_m is above 250?",
        ),
        (
            rover,
            "Number of handoffs in episodes that had already paged",
            "How many times do you do handoff_to_human when you have already done page_oncall?",
        ),
        (permits, "Who rejected BP-3?", "Which Officer rejected BP-3?"),
    ],
)
def test_a_phrasing_with_two_meanings_is_offered(log, text, meant):
    with pytest.raises(whenwhy.QuestionError) as refusal:
        read(log(), text)
    assert read(log(), meant) in [read(log(), offer) for offer in refusal.value.suggestions]


@pytest.mark.parametrize(
    "text",
    [
        "Goals by severity",
        "How many episodes did you do with more than 250 m?",
        "How many episodes start below 20 cost and hand off at some point?",
        "Among the episodes in which a page is made more than once, what share ended with a handoff?",
        "What is the share of episodes in which a page is given without any confirmation beforehand?",
        "First cost where episode 7 pages",
        "How fast was it going at the handoffs?",
        "How many episodes got a driver?",
    ],
)
def test_a_column_that_cannot_be_meant_so_is_not_taken(text):
    with pytest.raises(whenwhy.QuestionError):
        read(rover(), text)


def test_what_an_agent_handles_may_be_its_steps_or_its_episodes(tmp_path):
    path = tmp_path / "email_agent.csv"
    rows = (f"s{n // 3},{n % 2},{'forward' if n % 3 else 'archive'}\n" for n in range(12))
    path.write_text("session,urgent,action\n" + "".join(rows))
    policy = whenwhy.load(path)
    with pytest.raises(whenwhy.QuestionError) as refusal:
        policy.ask("How many emails did you forward?")
    assert {policy.ask(offer).value for offer in refusal.value.suggestions[:2]} == {4, 8}
