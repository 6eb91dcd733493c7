"""Where the usual action differs between two parts of a log."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Formula, all_of, any_of, atoms
from ..statistics.tables import Tables
from ..witnesses import witnesses
from .rates import Ratio, by_action, chance_across_time
from .regions import Literals, homes, regions
from .traps import going_round
from .usual import UNKNOWN, Usual

_SLIVER = 0.06  # of a region's departures
_PAIRS, _STATES = 12, 20  # the most pairs of actions that are searched, and single states for each
_HINT = 2.0  # the surprise at which a pair of actions is worth a search
_OPTIMISM = 0.15
_USUAL, _SHIFT = 0.5, 0.3  # the least share of an action that is usual, and the least by which it must move
_APART = 0.75
_CHOICES, _STATE_CHOICES = 20, 300  # for each literal: what its search left to chance; more where it can name a state


class Change(NamedTuple):
    literals: tuple[Formula, ...]
    old: str
    new: str
    before: Ratio  # of the old steps there, those with the old action
    after: Ratio  # of the new steps there, those with the new action

    @property
    def formula(self) -> Formula:
        return all_of(self.literals)

    @property
    def steps(self) -> int:
        return self.before.whole + self.after.whole


def changes(log: Log, old: Array, new: Array, is_thorough: bool) -> list[Change]:
    """The largest first. Each part is held against what the other would have done, and each rule is then tested.

    `is_thorough` spends a search on each action of each part, to follow slanting boundaries.
    """
    steps, names = log.steps, log.steps.action.names
    is_decision = ~going_round(steps)
    usual, chance = Usual(steps, (old & is_decision, new & is_decision)), chance_across_time(steps)
    if is_thorough and not usual.is_by_state:
        usual.sharpen(log)
    found: list[Change] = []
    unclaimed = np.ones(len(steps), bool)
    # The part that is easier to foretell shows the edges of a change better, so it goes first.
    for literals in chain(*(_proposals(log, usual, side, unclaimed) for side in sorted((0, 1), key=usual.errors))):
        inside = holds(steps, all_of(literals))
        before, after = (part & inside for part in usual.parts)
        if Ratio.of(steps, unclaimed, before | after).share <= 1 / 2 or not (turn := _turn(steps, before, after)):
            continue
        did, does = (steps.action.codes == action for action in turn)
        novel = set(atoms(all_of(literals))).difference(*(atoms(change.formula) for change in found))
        tried = (_STATE_CHOICES if usual.is_by_state else _CHOICES) ** max(len(novel), 1)
        is_real = usual.is_certain or chance.test(new, does, before | after).raises(tried)
        if is_real and (usual.is_by_state or not are_apart(log, after, before)):
            counts = Ratio.of(steps, did, old & inside), Ratio.of(steps, does, new & inside)
            found.append(Change(literals, names[turn[0]], names[turn[1]], *counts))
            unclaimed &= ~inside
    return sorted(found, key=lambda change: -change.steps)


def are_apart(log: Log, one: Array, other: Array) -> bool:
    """Whether two sets of steps are in different states, so that other actions there show no change of mind."""
    steps = log.steps
    inside = holds(steps, any_of(map(all_of, homes(log, one, other))))
    return Ratio.of(steps, inside, one).share - Ratio.of(steps, inside, other).share >= _APART


def _proposals(log: Log, usual: Usual, side: int, unclaimed: Array) -> Iterator[Literals]:
    """Where the other part departs from this one. The caller strikes those that it accepts from `unclaimed`."""
    expected = usual.actions[side]
    judged = usual.parts[1 - side] & (expected != UNKNOWN)
    departs = judged & (expected != log.steps.action.codes)
    # One region may change several actions, and is then easier to find as a whole.
    if len(parts := list(_departures(usual, side, unclaimed))) > 1:
        for literals in regions(log, np.logical_or.reduce(parts), judged & ~departs):
            inside = departs & holds(log.steps, all_of(literals))
            for part in parts:
                yield from _narrowed(log, literals, inside & part, inside & ~part)
    for part in _departures(usual, side, unclaimed):
        yield from regions(log, part, judged & ~part) or [()]
        if usual.is_by_state:  # what no rule takes in may still be a change in single states
            yield from (case.facts for case in witnesses(log, part & unclaimed, _STATES))


def _narrowed(log: Log, literals: Literals, part: Array, others: Array) -> list[Literals]:
    """A region, cut down to where one of its changes is."""
    share = Ratio.of(log.steps, part, part | others).share
    if share < _SLIVER or share > 1 - _SLIVER:
        return [literals] if share > _SLIVER else []
    return [(*literals, *more) for more in regions(log, part, others)]


def _departures(usual: Usual, side: int, among: Array) -> Iterator[Array]:
    """The other part's steps with one action in place of another, where this part itself does that less often."""
    codes, expected, size = usual.steps.action.codes, usual.actions[side], len(usual.steps.action.names)
    judged = usual.parts[1 - side] & among
    rows = np.flatnonzero((judged | (usual.parts[side] & usual.is_unseen & among)) & (expected != UNKNOWN))
    planned, is_judged = expected[rows].astype(np.int64), judged[rows]
    departs = planned != codes[rows]
    pairs, pair_of = np.unique((planned * size + codes[rows])[departs], return_inverse=True)
    both_parts, other_part = (np.bincount(planned, weights, size)[pairs // size] for weights in (None, is_judged))
    tables = Tables(1.0 * both_parts, other_part, np.bincount(pair_of), np.bincount(pair_of, is_judged[departs]))
    # A state's own steps chose its usual action, and so depart from it a little less than any others would.
    is_more = tables.excess > (_OPTIMISM * tables.both if usual.is_by_state else 0)
    promise = tables.both if usual.is_certain else np.where(is_more, tables.surprises(), 0) - _HINT
    for index in np.argsort(-promise, kind="stable")[: min(np.count_nonzero(promise > 0), _PAIRS)]:
        yield judged & (expected == pairs[index] // size) & (codes == pairs[index] % size)


def _turn(steps: Steps, before: Array, after: Array) -> tuple[int, int] | None:
    """The usual action in each of two sets of steps, if each is clearly less usual in the other."""
    if not before.any() or not after.any():
        return None
    old, new = (counts / counts.sum() for counts in (by_action(steps, before), by_action(steps, after)))
    was, now = int(old.argmax()), int(new.argmax())
    is_turn = min(old[was], new[now]) > _USUAL and min(old[was] - new[was], new[now] - old[now]) >= _SHIFT
    return (was, now) if is_turn else None
