"""What changed between two logs: the usual actions, the states that are reached, and how episodes turn out."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...log.evaluation import episode_values, holds
from ...log.log import Log
from ...log.steps import Role, Steps
from ...logic.formulas import Formula, all_of, atoms
from ...logic.queries import Diff
from ...logic.terms import RETURN
from ..audit.changes import Change, Changes, Shift
from ..audit.rates import Ratio, chance_across_time
from ..audit.regions import homes
from ..audit.survey import time_outs
from ..counting import largest
from ..extent import Extent
from ..inquiry import Inquiry
from ..statistics.chance import Chance
from ..statistics.searches import compare_numbers

Measure = Literal["success", "time-outs", "return", "length"]

_ACTIONS = 40
_CHOICES = 30  # about as many as each value or threshold of a rule was picked from
_STRAYS = 0.005  # of the steps there, which a rounded threshold may let in from the other log


class Territory(NamedTuple):
    """States that only one of the logs reaches."""

    log: str
    literals: tuple[Formula, ...]
    steps: Ratio  # of that log's


class Outcome(NamedTuple):
    """A mean over the episodes of each log."""

    name: Measure
    old: float
    new: float
    beats_chance: bool


class Differences(NamedTuple):
    extent: Extent
    logs: tuple[str, str]
    sizes: tuple[int, int]
    changes: tuple[Change, ...]
    territories: tuple[Territory, ...]
    outcomes: tuple[Outcome, ...]
    shifts: tuple[Shift, ...]  # within a region
    mix: tuple[Shift, ...]  # overall


def evaluate(compiled: Compiled, query: Diff, in_full: bool) -> Differences:
    inquiry = Inquiry(compiled, scope=query.scope)
    log, steps, logs = compiled.log, compiled.log.steps, compiled.log.steps.episodes.log
    if len(logs.names) != 2:
        raise QuestionError(f"A diff needs two logs, and this is {len(logs.names):,}. Try: whenwhy diff OLD NEW")
    old, new = (inquiry.in_scope & steps.episodes.spread(logs.codes == side) for side in (0, 1))
    names, sizes = (logs.names[0], logs.names[1]), (steps.total(old), steps.total(new))
    if not all(sizes):
        return Differences(inquiry.extent, names, sizes, (), (), (), (), ())
    territories = (*_territories(log, names[0], old, new), *_territories(log, names[1], new, old))
    found, outcomes = Changes(log, old, new, is_thorough=True), tuple(_outcomes(steps, old, new))
    turns, shifts = tuple(found.turns), tuple(found.shifts)
    return Differences(inquiry.extent, names, sizes, turns, territories, outcomes, shifts, _mix(steps, old, new))


def _territories(log: Log, name: str, own: Array, other: Array) -> Iterator[Territory]:
    steps = log.steps
    for literals in homes(log, own, other):
        inside = holds(steps, all_of(literals))
        tried = _CHOICES ** (1 + len(list(atoms(all_of(literals)))))
        is_alone = Ratio.of(steps, other, inside & (own | other)).share <= _STRAYS
        if is_alone and chance_across_time(steps).test(own, inside, own | other).raises(tried):
            yield Territory(name, literals, Ratio.of(steps, inside, own))


def _outcomes(steps: Steps, old: Array, new: Array) -> Iterator[Outcome]:
    episodes = steps.episodes
    if steps.weights is not None or not episodes.are_marked:
        return
    measures: dict[Measure, Array] = {}
    if episodes.success is not None:
        measures["success"] = episodes.success
    elif late := time_outs(steps):
        measures["time-outs"] = holds(steps, late)[episodes.starts[:-1]].astype(float)
    if episodes.returns is not None or steps.having_role(Role.REWARD):
        measures["return"] = episode_values(steps, RETURN).as_numbers().values
    if episodes.lengths.max() > 1:
        measures["length"] = episodes.lengths.astype(float)
    is_old, is_new = episodes.having(old), episodes.having(new)
    for name, numbers in measures.items():
        known = [numbers[side & np.isfinite(numbers)] for side in (is_old, is_new)]
        if all(map(len, known)):
            evidence = compare_numbers(Chance.of_episodes(steps), is_new, numbers, is_old | is_new)
            yield Outcome(name, float(known[0].mean()), float(known[1].mean()), evidence.beats(len(measures)))


def _mix(steps: Steps, old: Array, new: Array) -> tuple[Shift, ...]:
    chance, codes, found = Chance.of_steps(steps, across_time=True), steps.action.codes, []
    commonest = largest(np.bincount(codes), _ACTIONS)
    for action in commonest:
        does = codes == action
        if chance.test(new, does, old | new).beats(len(commonest)):
            shares = (Ratio.of(steps, does, side) for side in (old, new))
            found.append(Shift((), steps.action.names[action], *shares))
    return tuple(sorted(found, key=lambda mix: -abs(mix.new.share - mix.old.share)))
