"""Where the usual action differs between two parts of a log."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Formula, all_of, atoms
from ..rules import explain
from ..statistics.tables import Tables
from .rates import Ratio, chance_across_time
from .usual import UNKNOWN, Usual

_PAIRS = 12
_HINT = 2.0  # the surprise at which a pair of actions is worth a search
_USUAL = 0.5
_SHIFT = 0.3
_APART = 0.25  # the two rates of error together
_CHOICES = 100  # about as many as each literal of a rule was picked from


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


def changes(log: Log, old: Array, new: Array) -> list[Change]:
    """The largest first. Each part is held against what the other would have done, and each rule is then tested."""
    steps, codes = log.steps, log.steps.action.codes
    usual, chance = Usual(steps, (old, new)), chance_across_time(steps)
    found, unclaimed = [], np.ones(len(steps), bool)
    for literals, was, now in _proposals(log, usual, unclaimed):
        inside = holds(steps, all_of(literals))
        change = _change(steps, literals, (old & inside, new & inside), (was, now))
        if change is None or Ratio.of(steps, unclaimed, inside).share <= 1 / 2:
            continue
        tried = _CHOICES ** len(list(atoms(change.formula)))
        is_real = usual.is_certain or chance.test(new, codes == now, inside & (old | new)).raises(tried)
        if is_real and (usual.is_by_state or not are_apart(log, inside & new, inside & old)):
            found.append(change)
            unclaimed &= ~inside
    return sorted(found, key=lambda change: -change.steps)


def are_apart(log: Log, one: Array, other: Array) -> bool:
    """Whether two sets of steps are in different states, so that other actions there show no change of mind."""
    explanation = explain(log, one, other)
    errors = explanation.missed_steps / explanation.target_steps + explanation.wrong_steps / log.steps.total(other)
    return explanation.beats_chance and errors <= _APART


def _proposals(log: Log, usual: Usual, unclaimed: Array) -> Iterator[tuple[tuple[Formula, ...], int, int]]:
    """Rules with an old and a new action. The caller strikes the steps of those that it accepts from `unclaimed`."""
    codes = log.steps.action.codes
    for side, expected in enumerate(usual.actions):
        own, judged = usual.parts[side] & usual.is_unseen, usual.parts[1 - side] & (expected != UNKNOWN)
        for planned, taken in _pairs(codes, expected, own & unclaimed, judged & unclaimed, usual.is_certain):
            departs = judged & (expected == planned) & (codes == taken)
            if (departs & unclaimed).any():
                rules = [rule.literals for rule in explain(log, departs & unclaimed, judged & ~departs).rules]
                was, now = (taken, planned) if side else (planned, taken)
                yield from ((literals, was, now) for literals in rules or [()])


def _pairs(codes: Array, expected: Array, fitted: Array, judged: Array, is_certain: bool) -> Iterator[tuple[int, int]]:
    """The expected and the taken action, wherever the judged part departs in that way more than the fitted one."""
    size = int(codes.max()) + 1
    rows = np.flatnonzero((fitted | judged) & (expected != UNKNOWN))
    planned, is_judged = expected[rows].astype(np.int64), judged[rows]
    departs = planned != codes[rows]
    pairs, pair_of = np.unique((planned * size + codes[rows])[departs], return_inverse=True)
    sizes = [np.bincount(planned, weights, size)[pairs // size].astype(float) for weights in (None, is_judged)]
    tables = Tables(*sizes, np.bincount(pair_of).astype(float), np.bincount(pair_of, is_judged[departs]))
    surprises = tables.both if is_certain else np.where(tables.excess > 0, tables.surprises(), 0) - _HINT
    for index in np.argsort(-surprises, kind="stable")[:_PAIRS]:
        if surprises[index] > 0:
            yield divmod(int(pairs[index]), size)


def _change(
    steps: Steps, literals: tuple[Formula, ...], parts: tuple[Array, Array], actions: tuple[int, int]
) -> Change | None:
    """None unless each action is the usual one in its part, and clearly less so in the other."""
    shares = [
        [Ratio(steps.total(part & (steps.action.codes == action)), steps.total(part)) for action in actions]
        for part in parts
    ]
    (before, early), (lingering, after) = shares
    if (
        min(before.share, after.share) <= _USUAL
        or min(before.share - lingering.share, after.share - early.share) < _SHIFT
    ):
        return None
    return Change(literals, steps.action.names[actions[0]], steps.action.names[actions[1]], before, after)
