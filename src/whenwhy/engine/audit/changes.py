"""Where the usual action differs between two parts of a log."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...bits import Array, spread
from ...log.evaluation import holds
from ...log.log import Log
from ...logic.formulas import Formula, all_of, any_of, atoms
from ..counting import by_action, largest
from ..statistics.tables import Tables
from ..witnesses import witnesses
from .rates import Ratio, chance_across_time
from .regions import Literals, homes, regions
from .traps import going_round
from .usual import UNKNOWN, Usual

_SLIVER = 0.06  # of a region's departures
_PAIRS, _STATES = 12, 20  # the most pairs of actions that are searched, and single states for each
_LEANINGS = 2
_HINT = 2.0  # the surprise at which a pair of actions is worth a search
_OPTIMISM = 0.15
_USUAL, _TURN = 0.5, 0.3  # the least share of an action that is usual, and the least by which it must move
_SHIFT, _FOLD = 0.1, 2  # the least difference, and ratio, between the two rates of an action that is not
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


class Shift(NamedTuple):
    """An action that is taken more or less often, somewhere or overall."""

    literals: tuple[Formula, ...]
    action: str
    old: Ratio
    new: Ratio


class Changes:
    """Each part is held against what the other would have done, and each rule that this suggests is then tested.

    `is_thorough` spends a search on each action of each part, to follow slanting boundaries, and finds shifts.
    """

    def __init__(self, log: Log, old: Array, new: Array, is_thorough: bool) -> None:
        self.log, self.steps, self.old, self.new = log, log.steps, old, new
        is_decision = ~going_round(log.steps)
        for part in (old, new):
            if not (part & is_decision).any():  # a part that only goes round is still compared
                is_decision |= part
        self.usual = usual = Usual(log.steps, (old & is_decision, new & is_decision))
        if is_thorough and not usual.is_by_state:
            usual.sharpen(log)
        self.turns: list[Change] = []  # where the usual action differs, the largest first
        self.shifts: list[Shift] = []  # where only an action's rate does
        self._unclaimed = np.ones(len(log.steps), bool)
        # The part that is easier to foretell shows the edges of a change better, so it goes first.
        sides = sorted((0, 1), key=usual.errors)
        for side in sides:
            for literals in _proposals(log, usual, side, self._unclaimed):
                self._consider(literals, as_shift=False)
        if is_thorough and not usual.is_certain:
            for literals in _leanings(log, usual, sides[0], self._unclaimed):
                self._consider(literals, as_shift=True)
        self.turns.sort(key=lambda change: -change.steps)

    def _consider(self, literals: Literals, as_shift: bool) -> None:
        steps, names = self.steps, self.steps.action.names
        inside = holds(steps, all_of(literals))
        before, after = (part & inside for part in self.usual.parts)
        if not (before.any() and after.any()) or Ratio.of(steps, self._unclaimed, before | after).share <= 1 / 2:
            return

        def taken(action: int, part: Array) -> Ratio:
            return Ratio.of(steps, steps.action.codes == action, part & inside)

        old, new = (counts / counts.sum() for counts in (by_action(steps, before), by_action(steps, after)))
        was, now = int(old.argmax()), int(new.argmax())
        is_turn = min(old[was], new[now]) > _USUAL and min(old[was] - new[was], new[now] - old[now]) >= _TURN
        gaps = np.abs(new - old) * (np.maximum(old, new) >= _FOLD * np.minimum(old, new))
        moved = int(gaps.argmax())
        # A shift is sought in a few wide regions, so that far fewer were tried.
        if not as_shift and is_turn and self._is_real(now, before, after, self._tried(literals)):
            self.turns.append(Change(literals, names[was], names[now], taken(was, self.old), taken(now, self.new)))
            self._unclaimed &= ~inside
        elif (
            as_shift
            and gaps[moved] >= _SHIFT
            and self._is_real(moved, before, after, math.isqrt(self._tried(literals)))
        ):
            self.shifts.append(Shift(literals, names[moved], taken(moved, self.old), taken(moved, self.new)))
            self._unclaimed &= ~inside

    def _tried(self, literals: Literals) -> int:
        """About as many rules as this one was picked from, counting only what accepted changes do not have."""
        novel = set(atoms(all_of(literals))).difference(*(atoms(change.formula) for change in self.turns))
        return int((_STATE_CHOICES if self.usual.is_by_state else _CHOICES) ** max(len(novel), 1))

    def _is_real(self, action: int, before: Array, after: Array, tried: int) -> bool:
        usual = self.usual
        evidence = chance_across_time(self.steps).test(self.new, self.steps.action.codes == action, before | after)
        return (usual.is_certain or evidence.beats(tried)) and (
            usual.is_by_state or not are_apart(self.log, after, before)
        )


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


def _leanings(log: Log, usual: Usual, side: int, unclaimed: Array) -> Iterator[Literals]:
    """Wider regions, in which the other part departs only at times. With few of the rest, that is enough to show."""
    kept = np.flatnonzero(usual.parts[1 - side] & (usual.actions[side] == log.steps.action.codes))
    for part in islice(_departures(usual, side, unclaimed), _LEANINGS):
        rest = np.zeros(len(part), bool)
        rest[kept[spread(len(kept), 2 * int(part.sum()))]] = True
        yield from homes(log, part, rest)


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
    for index in largest(promise, _PAIRS):
        yield judged & (expected == pairs[index] // size) & (codes == pairs[index] % size)
