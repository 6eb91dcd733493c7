"""What a log writes down after the decision: it is kept, but is no part of the state."""

import pytest

import whenwhy
from whenwhy.readers.sources import read_steps


def loans(*order):
    cases = [{"score": score, "action": "approve" if score >= 60 else "deny"} for score in range(100)] * 2
    rows = [case | {"defaulted": case["score"] % 4 == 0 if case["score"] >= 60 else None} for case in cases]
    return [{name: row[name] for name in order} for row in rows]


def test_a_column_that_is_filled_in_only_after_some_actions_explains_none():
    policy = whenwhy.load(loans("score", "action", "defaulted"))
    assert "exactly when score >= 60" in str(policy.ask("When do you approve?"))
    assert policy.ask("Does score matter?").verdict is True
    assert policy.ask("What is the default rate?").value == 0.25


@pytest.mark.parametrize(("name", "is_in_rules"), [("Amount Paid", False), ("fuel", True)])
def test_an_amount_that_only_one_action_pays_explains_nothing(name, is_in_rules):
    rows = [{"score": n % 7, "action": "pay" if n % 3 else "deny", name: n if n % 3 else 0} for n in range(90)]
    assert (name in whenwhy.load(rows).steps.state) is is_in_rules


@pytest.mark.parametrize("order", [("score", "defaulted", "action"), ("action", "score", "defaulted")])
def test_it_stays_in_the_state_if_its_place_does_not_set_it_apart(order):
    assert "defaulted" in read_steps(loans(*order)).state


def test_a_column_that_is_filled_in_only_at_the_end_is_no_state():
    rows = [
        {"episode": episode, "x": step, "action": "go", "why": "ab"[episode % 2] if step == 3 else None}
        for episode in range(12)
        for step in range(4)
    ]
    assert read_steps(rows).state == ["x"]


@pytest.mark.parametrize(
    ("written", "earned"), [([0, 1, 2, 10], [1, 2, 10]), ([1, 1, 2, 10], [1, 1, 12]), ([1, 1, 2, None], [1, 1, 2])]
)
def test_the_reward_and_flags_of_a_last_row_without_an_action_go_to_a_step(written, earned):
    is_blank = written[-1] is None
    flags = [False, False, True, None] if is_blank else [False, False, False, True]
    rows = [
        {"episode": episode, "x": step, "action": "go" if step < 3 else None, "reward": reward, "truncated": flag}
        for episode in range(3)
        for step, (reward, flag) in enumerate(zip(written, flags, strict=True))
    ]
    policy = whenwhy.load(rows)
    assert policy.steps.columns["reward"].values.tolist() == earned * 3
    assert policy.steps.columns["truncated"].true.tolist() == [False, False, True] * 3
    assert policy.ask("What is the mean return?").value == sum(earned)
    assert policy.ask("How many episodes time out?").value == 3


def test_a_return_has_no_error_from_its_additions():
    rows = [{"episode": episode, "x": 1, "action": "go", "reward": 0.1} for episode in range(2) for _ in range(7)]
    assert whenwhy.load(rows).ask("How many episodes have return = 0.7?").value == 2


@pytest.mark.parametrize("written", ["2024{:02}15", "2024-{:02}"])
def test_a_short_date_gives_the_order_even_with_the_newest_first(written):
    rows = [
        {"date": written.format(month), "fee": fee % 7, "action": "approve" if month > 6 else "deny"}
        for month in range(12, 0, -1)
        for fee in range(20)
    ]
    policy = whenwhy.load(rows)
    assert policy.ask("Has the approval rate gone up over time?").verdict is True
    assert policy.ask("How many cases were approved?").value == 120


def test_an_id_in_any_order_is_no_amount():
    rows = [{"claim_id": 1000 + 37 * n % 100, "x": n % 3, "action": "pay" if n % 4 else "reject"} for n in range(100)]
    policy = whenwhy.load(rows)
    assert policy.steps.state == ["x"]
    assert policy.ask("How many claims were not paid?").value == 25
    assert policy.ask("Was claim 1037 paid?").verdict is True


def test_an_activity_with_both_its_ends_has_a_duration():
    rows = [
        {"case_id": case, "activity": name, "start_time": f"2024-05-0{day} 09:00", "end_time": f"2024-05-0{day} {end}"}
        for case in range(3)
        for day, (name, end) in enumerate((("Pack", "09:10"), ("Ship", "10:30")), 1)
    ]
    assert whenwhy.load(rows).ask("How long does Ship take on average?").value == 90


def test_environments_that_take_turns_have_their_episodes_in_the_order_of_time():
    rows = [{"env_id": env, "x": n, "action": "go", "done": n % 3 == 2} for n in range(6) for env in range(2)]
    steps = read_steps(rows)
    assert steps.columns["x"].values[steps.episodes.starts[:-1]].tolist() == [0, 0, 3, 3]
