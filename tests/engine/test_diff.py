import random

import pytest
from helpers import EXAMPLES
from simulators import recovery, simulate, with_fault
from worlds import Cart, Grid, Loans, Support

import whenwhy
from whenwhy.loading import pooled
from whenwhy.logic.formulas import Recurs
from whenwhy.logic.queries import Diff
from whenwhy.logic.terms import STATE

COURIERS = EXAMPLES / "courier.csv", EXAMPLES / "courier-fixed.csv"


def test_the_couriers_fix_is_the_one_change():
    data = whenwhy.diff(*COURIERS).to_dict()
    (change,) = data["changes"]
    assert (change["old"], change["new"], change["steps"]) == ("east", "south", 888 + 26)
    assert "row = 2" in change["literals"]
    assert data["outcomes"]["time-outs"] == {"old": 26 / 120, "new": 0, "beats_chance": True}


def test_policies_can_be_compared_and_a_log_equals_itself():
    old, new = map(whenwhy.load, COURIERS)
    assert whenwhy.diff(old, new).to_dict()["changes"] == whenwhy.diff(*COURIERS).to_dict()["changes"]
    assert str(whenwhy.diff(old, old)).startswith("I found no change between old and new.")


def test_questions_can_name_either_log(cli):
    said = cli("diff", *COURIERS, "How many times does new go east?", "Where do they differ?").out
    assert "480" in said
    assert "I now do south, where I used to do east" in said


def test_a_scope_that_is_all_loop_can_be_compared():
    assert pooled(COURIERS[0], COURIERS[0]).answer(Diff(Recurs(STATE))).to_dict()["changes"] == []


def test_one_log_has_no_diff():
    with pytest.raises(whenwhy.QuestionError, match="two logs"):
        whenwhy.load(COURIERS[0]).ask("Where do they differ?")


@pytest.mark.parametrize("world", [Loans(), Cart()])
@pytest.mark.parametrize("is_a_fix", [False, True])
def test_a_change_in_states_that_never_repeat_is_recovered(world, is_a_fix):
    sound, faulty = simulate(world, "3% random", 9, 5000), with_fault(world, "exception", "3% random", 0.04, 0, 5000)
    logs = (faulty, sound) if is_a_fix else (sound, faulty)
    assert recovery(logs[1]._replace(fault=faulty.fault), whenwhy.diff(*(log.columns for log in logs))) >= 0.9


@pytest.mark.parametrize("world", [Loans(), Cart(), Grid(), Support()])
def test_two_samples_of_a_stochastic_agent_show_no_change(world):
    answer = whenwhy.diff(*(simulate(world, "stochastic", seed, 3000).columns for seed in (1, 2)))
    assert str(answer).startswith("I found no change")


def test_new_states_are_no_change_of_mind():
    rng = random.Random(0)

    def log(highest):
        speeds = [rng.uniform(0, highest) for _ in range(1500)]
        return {
            "speed": speeds,
            "action": ["brake" if speed > 100 else "coast" if speed > 50 else "go" for speed in speeds],
        }

    data = whenwhy.diff(log(100), log(150)).to_dict()
    assert data["changes"] == []
    (only,) = data["only"]
    assert (only["log"], only["literals"]) == ("new", [["not", "speed < 100"]])


def test_continuous_actions_are_compared_in_the_same_ranges():
    rng = random.Random(0)

    def log(spread):
        errors = [rng.gauss(0, spread) for _ in range(1500)]
        return {"error": errors, "action": [-2 * error for error in errors]}

    assert whenwhy.diff(log(1), log(1.8)).to_dict()["changes"] == []


def test_a_rate_that_moves_in_a_region_is_reported_though_the_usual_action_stays():
    rng = random.Random(0)

    def log(rate):
        heats = [rng.uniform(15, 30) for _ in range(2000)]
        return {
            "heat": heats,
            "action": ["cool" if heat > 24 or (heat > 22 and rng.random() < rate) else "idle" for heat in heats],
        }

    data = whenwhy.diff(log(0), log(0.25)).to_dict()
    assert data["changes"] == []
    shift = data["shares"][0]
    assert (shift["action"], shift["old"], len(shift["literals"])) == ("cool", 0, 2)
    assert 0.15 < shift["new"] < 0.35


def test_one_cell_of_a_table_is_a_change():
    cells = [(score, dealer) for score in range(10, 21) for dealer in range(2, 12)]
    old = {"score": [score for score, _ in cells], "dealer": [dealer for _, dealer in cells]}
    old["action"] = ["hit" if score < 17 else "stand" for score, _ in cells]
    new = old | {"action": ["hit" if cell < (17, 0) and cell != (16, 10) else "stand" for cell in cells]}
    (change,) = whenwhy.diff(old, new).to_dict()["changes"]
    assert (change["old"], change["new"], change["steps"]) == ("hit", "stand", 2)
