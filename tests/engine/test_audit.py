import random
from collections import Counter

import numpy as np
import pytest
from helpers import EXAMPLES, SHARED, needs_shared
from simulators import STYLES, Fault, is_found, simulate, with_fault
from unseen_worlds import Ferry
from worlds import Cart, Claims, Grid, Loans, Orders, Road, Support, Thermostat

import whenwhy
from whenwhy.engine.audit.stretches import Stretches
from whenwhy.logic.queries import Audit


def reproduced(policy):
    """The audit's findings, once each one's question has been asked and has given its count."""
    findings = policy.audit().to_dict()["findings"]
    for finding in findings:
        assert policy.ask(finding["question"], baseline=False).value == finding["steps"] > 0
    return findings


def table(rows, *names):
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def test_the_couriers_one_finding_is_the_wall():
    policy = whenwhy.load(EXAMPLES / "courier.csv")
    (finding,) = reproduced(policy)
    assert (finding["kind"], finding["steps"]) == ("loop", 888 - 26)
    assert "wall_east" in finding["text"]
    assert "In these 26 episodes I never deliver; they hold 1,040 steps" in finding["text"]
    assert finding["at"][0] == {"episode": "5", "step": 9}
    assert "The way in: east when column = 1." in str(policy.audit())


def test_a_sound_agent_is_told_what_was_looked_for():
    answer = whenwhy.load(EXAMPLES / "courier-fixed.csv").audit()
    assert answer.to_dict()["findings"] == []
    assert "nothing unusual" in str(answer)
    assert "I looked for loops" in str(answer)
    assert "penalties" not in str(answer)  # it has no rewards


def test_scope_focus_and_verdict():
    faulty, fixed = (whenwhy.load(EXAMPLES / name) for name in ("courier.csv", "courier-fixed.csv"))
    assert faulty.ask("Do you ever get stuck?").verdict is True
    assert fixed.ask("Do you ever get stuck?").verdict is False
    assert faulty.answer(Audit(expects=False)).verdict is False
    assert faulty.answer(Audit(focus="exceptions", expects=True)).verdict is False
    assert faulty.ask("What went wrong in episode 3?").to_dict()["findings"] == []
    (finding,) = faulty.ask("What went wrong in episode 5?").to_dict()["findings"]
    assert {at["episode"] for at in finding["at"]} == {"5"}
    assert faulty.ask(finding["question"]).value == finding["steps"] == 31


@needs_shared
def test_the_taxis_loops_come_first():
    first = reproduced(whenwhy.load(SHARED / "logs/field/taxi_q_medium.csv"))[0]
    assert "6,187 steps: I do 2 when state = 381" in first["text"]
    assert "In these 197 episodes I never do 5; they hold 39,400 steps (48%)" in first["text"]


@needs_shared
def test_the_airline_agent_cancels_unread_and_its_transfers_are_no_finding():
    texts = [finding["text"] for finding in reproduced(whenwhy.load(SHARED / "logs/agents/gpt-4o-airline.json.gz"))]
    assert any("get_reservation_details before I cancel_reservation" in text for text in texts)
    assert any("53 calls to book_reservation, 30 fail" in text for text in texts)
    assert not any("transfer" in text for text in texts)


@needs_shared
@pytest.mark.parametrize(
    "name", ["field/cartpole_random_vector_cells.csv", "field/blackjack_strategies.csv", "paper/traffic-p1.json"]
)
def test_chance_a_sorted_table_and_an_idle_junction_are_not_unusual(name):
    assert not whenwhy.load(SHARED / "logs" / name).audit().result.findings


@pytest.mark.parametrize(
    ("world", "kind"),
    [
        (Grid(), "loop"),
        (Road(), "loop"),
        (Support(), "loop"),
        (Loans(), "exception"),
        (Cart(), "exception"),
        (Loans(), "change"),
        (Cart(), "penalty"),
        (Orders(), "masked"),
        (Support(), "failure"),
        (Support(), "order"),
    ],
)
def test_a_planted_fault_is_one_finding_of_its_kind(world, kind):
    run = with_fault(world, kind, "3% random", 0.005, seed=0, steps=5000)
    findings = reproduced(whenwhy.load(run.columns))
    assert [finding["kind"] for finding in findings] == [kind]
    assert is_found(run, findings)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("world", [Grid(), Thermostat(), Support(), Orders(), Claims(), Road()])
def test_a_sound_agent_has_no_finding(world, style):
    assert not whenwhy.load(simulate(world, style, seed=0, steps=2500).columns).audit().result.findings


def test_a_change_is_dated():
    fault = Fault("change", {"score": (700, 850), "owner": (True, True)}, since=1500)
    (finding,) = whenwhy.load(simulate(Loans(), "3% random", 0, 3000, fault).columns).audit().result.findings
    assert abs(finding.pattern.since.row - 1500) < 30
    assert (finding.pattern.old, finding.pattern.new) == ("approve", "refer")


@pytest.mark.parametrize(("noise", "is_finding"), [(0, True), (0.06, False)])
def test_scattered_exceptions_stand_out_only_above_the_noise(noise, is_finding):
    rng, rows = random.Random(0), []
    for index in range(3000):
        light, speed = rng.choice(["red", "amber", "green"]), rng.randrange(50)
        action = "go" if index % 100 == 0 and light == "red" else {"red": "stop", "amber": "slow", "green": "go"}[light]
        rows.append((index, light, speed, rng.choice(["go", "slow", "stop"]) if rng.random() < noise else action))
    findings = reproduced(whenwhy.load(table(rows, "episode", "light", "speed", "action")))
    runs_red = Counter((light, action) for _, light, _, action in rows)["red", "go"]
    assert [finding["steps"] for finding in findings] == ([runs_red] if is_finding else [])


@pytest.mark.parametrize(("reward_at_goal", "is_finding"), [(1, False), (0, False), (-1, True)])
def test_staying_where_the_reward_is_is_no_loop(reward_at_goal, is_finding):
    rows = [
        (episode, min(place, 5), *(("walk", -1) if place < 5 else ("stay", reward_at_goal)))
        for episode in range(30)
        for place in range(episode % 4, 30)
    ]
    answer = whenwhy.load(table(rows, "episode", "place", "action", "reward")).ask("Do you ever get stuck?")
    assert answer.verdict is is_finding


@pytest.mark.parametrize("has_reward", [False, True])
def test_a_thermostats_round_is_its_job(has_reward):
    rows = []
    for episode in range(40):
        degrees = 5 + episode % 30
        for _ in range(40):
            rows.append((episode, degrees, "heat" if degrees < 20 else "rest", -abs(degrees - 20)))
            degrees += 1 if degrees < 20 else -1
    columns = table(rows, "episode", "degrees", "action", "reward")
    if not has_reward:
        del columns["reward"]
    assert not whenwhy.load(columns).audit().result.findings


def test_a_loop_is_found_though_the_world_is_slippery():
    run = simulate(Ferry(), "3% random", 0, 4000, Fault("exception", {"row": (3, 3), "pier": (5, 5)}, swap=5))
    assert whenwhy.load(run.columns).audit().result.findings[0].kind == "loop"


def test_a_short_loop_is_found_in_a_long_log_of_fresh_states():
    places = np.random.default_rng(0).random(30_000)
    places[10_020:10_050] = places[10_020]
    columns = {"episode": (np.arange(30_000) // 50).tolist(), "x": places.tolist(), "action": ["go"] * 30_000}
    (finding,) = reproduced(whenwhy.load(columns))
    assert (finding["kind"], finding["steps"]) == ("loop", 29)


def test_a_habit_that_the_state_accounts_for_is_not_broken():
    rows = []
    for episode in range(300):
        rows += [] if episode % 40 == 0 else [(episode, False, "answer")]
        rows.append((episode, True, "close"))
    assert not whenwhy.load(table(rows, "episode", "happy", "action")).audit().result.findings


def test_a_last_step_that_is_left_out_breaks_a_habit():
    script = list(enumerate(["open", "pay", "confirm"]))
    rows = [
        (episode, f"s{stage}", action) for episode in range(200) for stage, action in script[: 3 - (episode % 50 == 7)]
    ]
    (finding,) = reproduced(whenwhy.load(table(rows, "episode", "stage", "action")))
    assert (finding["kind"], [at["episode"] for at in finding["at"]]) == ("order", ["7", "57", "107", "157"])


def test_a_log_of_counts_has_exceptions_and_no_places():
    rows = [(x, y, "left" if x < 10 else "right", 20) for x in range(20) for y in range(20) if (x, y) != (4, 7)]
    policy = whenwhy.load(table([*rows, (4, 7, "right", 20)], "x", "y", "action", "n"), count="n")
    (finding,) = reproduced(policy)
    assert (finding["kind"], finding["steps"], finding["at"]) == ("exception", 20, [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_ragged_logs_are_audited_and_compared(seed):
    rng = random.Random(seed)

    def ragged():
        rows = [
            (index // rng.choice([1, 7, 7, 500]), rng.choice([0, 1, 2.5, None]), rng.choice(["a", "b", None]))
            for index in range(rng.choice([2, 5, 150, 400]))
        ]
        rows = [(*row, rng.choice("uvw"[: 1 + seed % 3]), rng.choice([-1, -1, -1, 9, None, -np.inf])) for row in rows]
        return table([(0, 3, "c", "u", 0), *rows], "episode", "x", "kind", "action", "reward")

    reproduced(whenwhy.load(ragged()))
    assert whenwhy.diff(ragged(), ragged()).to_dict()["changes"] == []


@pytest.mark.parametrize("seed", range(20))
def test_stretches_are_where_the_moves_go_round_twice(seed):
    rng = random.Random(seed)
    moves, episodes = [rng.randrange(3) for _ in range(80)], sorted(rng.randrange(4) for _ in range(80))
    steps = whenwhy.read_log({"episode": episodes, "x": moves, "action": ["go"] * 80}).steps

    def gap(row):
        return next(
            (row - at for at in reversed(range(row)) if (moves[at], episodes[at]) == (moves[row], episodes[row])), 0
        )

    gaps, expected = list(map(gap, range(80))), set()
    for row, period in enumerate(gaps):
        if period and gaps[row : row + period] == [period] * period:
            expected.update(range(row - period, row + period))
    assert set(np.flatnonzero(Stretches.of(steps, np.array(moves)).mask(80))) == expected
