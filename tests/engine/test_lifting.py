"""Rules over the arguments of a family of actions."""

import numpy as np
import pytest
from helpers import EXAMPLES, SHARED, needs_shared

import whenwhy
from whenwhy.engine.rules.lifting import Lifted, lift
from whenwhy.logic.formulas import Do


def lifted(source, prefix):
    log = whenwhy.read_log(source)
    names = tuple(name for name in log.steps.action.names if name.startswith(prefix))
    return lift(log, Do(f"{prefix}*", names), np.ones(len(log.steps), bool))


def test_a_denial_is_given_only_if_the_facts_leave_it_open():
    found = lifted(EXAMPLES / "tireworld.json", "changetire_")
    assert found == Lifted("changetire(x)", ("spare-in(x)", "vehicle-at(x)"), ("not-flattire()",), 86)


@pytest.mark.parametrize(("fluent", "lifted_fluent"), [("near({})", "near(x)"), ("near_{}", "near_x")])
def test_fluents_with_and_without_brackets(fluent, lifted_fluent):
    pairs = [({fluent.format(name)}, f"walk_to_{name}") for name in ("a", "b", "c")]
    assert lifted(pairs, "walk_to_") == Lifted("walk_to(x)", (lifted_fluent,), (), 3)


def test_objects_may_have_underscores():
    pairs = [({"at(room_1)", "door(room_1 room_2)"}, "go_to_room_1_room_2"), ({"at(room_2)"}, "go_to_room_2_room_1")]
    assert lifted(pairs, "go_to_") == Lifted("go_to(x, y)", ("at(x)",), (), 2)


def test_a_family_with_no_arguments_has_no_such_rule():
    assert lifted(EXAMPLES / "traffic.json", "PHASE_") is None


@needs_shared
def test_shared_planning_logs():
    found = lifted(SHARED / "logs/paper/blocks-p1.json", "pick-up_")
    assert found == Lifted("pick-up(x, y)", ("on(x y)", "clear(x)", "no-destroyed(x)", "emptyhand()"), (), 3000)
    found = lifted(SHARED / "logs/field/amlgym_9_blocksworld_traj", "stack_")
    assert (found.action, found.facts) == ("stack(x, y)", ("holding(x)", "clear(y)"))
