"""Where the usual action differs between two parts of a log."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...logic.formulas import Formula, all_of, atoms
from ..rules import explain
from ..statistics.chance import Chance
from ..statistics.tables import Tables
from .rates import Ratio, chance_across_time
from .usual import UNKNOWN, Usual

_PAIRS = 12
_HINT = 2.0  # the surprise at which a pair of actions is worth a search
_USUAL = 0.5
_SHIFT = 0.3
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
    steps = log.steps
    usual, chance = Usual(steps, (old, new)), chance_across_time(steps)
    codes, found = steps.action.codes, []
    unclaimed = np.ones(len(steps), bool)
    for expected, fitted, judged in ((usual.actions[0], old, new), (usual.actions[1], new, old)):
        is_judged = judged & (expected != UNKNOWN)
        for planned, taken in _pairs(codes, expected, fitted & unclaimed, is_judged & unclaimed, usual.is_certain):
            departs = is_judged & (expected == planned) & (codes == taken)
            if not (departs & unclaimed).any():
                continue
            was, now = (planned, taken) if judged is new else (taken, planned)
            rules = [rule.literals for rule in explain(log, departs & unclaimed, is_judged & ~departs).rules]
            for literals in rules or [()]:
                inside = holds(steps, all_of(literals))
                change = _change(log, literals, (old & inside, new & inside), (was, now))
                is_fresh = 2 * steps.total(inside & unclaimed) > steps.total(inside)
                if (
                    change
                    and is_fresh
                    and (usual.is_certain or _is_real(chance, change, new, codes == now, inside & (old | new)))
                ):
                    found.append(change)
                    unclaimed &= ~inside
    return sorted(found, key=lambda change: -change.steps)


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
    log: Log, literals: tuple[Formula, ...], parts: tuple[Array, Array], actions: tuple[int, int]
) -> Change | None:
    """None unless each action is the usual one in its part, and clearly less so in the other."""
    steps = log.steps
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


def _is_real(chance: Chance, change: Change, new: Array, does: Array, among: Array) -> bool:
    return chance.test(new, does, among).raises(_CHOICES ** len(list(atoms(change.formula))))
