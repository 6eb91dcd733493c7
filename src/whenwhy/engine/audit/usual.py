"""The action that one part of a log would take at the steps of another."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels, Numbers
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.terms import Column, Linear, Term
from ..counting import state_codes
from ..statistics.sample import Sample
from ..statistics.tree import Grower
from .firm_rules import Rulebook
from .rates import Ratio
from .stretches import never_recur

UNKNOWN = -1
_SHARED = 0.5  # of the steps, at least so many are in states that both parts have
_VISITS = 8  # to a state, on average, before its own steps tell its usual action
_TABLE, _RETURNS = 2_000, 100  # the most states, or the fewest returns to one, by which logs pass as deterministic
_BLOCK, _FOLDS = 16, 3  # every third block of steps is kept from the tree
_AS_WELL = 0.995
_RELATED = 6  # numbers
_WEIGHTLESS = 1e-9


class Usual:
    """`actions` has, for each of two parts and each step, the part's usual action in such a state, or UNKNOWN.

    Where states recur, it is that of the very state. Else it is that of a tree's leaf, for a sample of the steps.
    """

    def __init__(self, steps: Steps, parts: tuple[Array, Array]) -> None:
        self.steps, self.parts = steps, parts
        self.is_certain = False  # whether both parts are deterministic, so that any difference is real
        by_state = None if never_recur(steps, steps.state) else self._by_state()
        self.is_by_state = by_state is not None
        # A tree is not shown these steps, which then tell how often it errs on its own part.
        self.is_unseen = np.ones(len(steps), bool) if by_state else np.arange(len(steps)) // _BLOCK % _FOLDS == 0
        self.actions = by_state or self._by_leaf()

    def errors(self, side: int) -> float:
        """The share of a part's own steps that are not its usual action."""
        usual = self.actions[side]
        is_tested = self.parts[side] & self.is_unseen & (usual != UNKNOWN)
        return Ratio.of(self.steps, usual != self.steps.action.codes, is_tested).share

    def sharpen(self, log: Log) -> None:
        """Lets firm rules overrule the tree where they do as well. They follow a slanting boundary, at every step."""
        steps = self.steps
        for part, usual in zip(self.parts, self.actions, strict=True):
            is_tested = part & self.is_unseen & (usual != UNKNOWN)
            is_right = usual == steps.action.codes
            for rule in reversed(Rulebook(log, part).rules):
                tested = is_tested & rule.inside
                rule_right = steps.total(tested & (steps.action.codes == rule.action))
                if rule_right >= _AS_WELL * steps.total(tested & is_right):
                    usual[holds(steps, rule.formula)] = rule.action

    def _by_state(self) -> list[Array] | None:
        steps, either = self.steps, self.parts[0] | self.parts[1]
        states = state_codes(steps)
        visits = [np.bincount(states[part], minlength=states.max() + 1) for part in self.parts]
        is_shared = (visits[0] > 0) & (visits[1] > 0)
        if (visits[0] + visits[1])[is_shared].sum() < _SHARED * either.sum():
            return None
        usual = [
            _modes(states, steps.action.codes, part if steps.weights is None else part * steps.weights)
            for part in self.parts
        ]
        is_settled = all((own == steps.action.codes)[part].all() for own, part in zip(usual, self.parts, strict=True))
        distinct = sum(int(np.count_nonzero(seen)) for seen in visits)
        self.is_certain = is_settled and (distinct <= _TABLE or steps.total(either) >= distinct + _RETURNS)
        is_well_known = steps.total(either) >= _VISITS * distinct
        return usual if self.is_certain or is_well_known else None

    def _by_leaf(self) -> list[Array]:
        steps = self.steps
        # Steps of the two parts are never merged into one case.
        outcome = Labels(2 * steps.action.codes.astype(np.int32) + self.parts[1], ("",) * 2 * len(steps.action.names))
        sample = Sample.draw(steps, outcome, self.parts[0] | self.parts[1], _terms(steps))
        actions, sides = np.divmod(sample.outcomes, 2)
        seen = np.bincount(sample.case_of, ~self.is_unseen[sample.rows]) / np.bincount(sample.case_of) * sample.seen
        found = []
        for side in (0, 1):
            own = replace(sample, seen=np.where(sides == side, seen, 0) + _WEIGHTLESS)
            leaves = Grower(own, range(len(sample.features))).grow().leaves if sample.features else np.zeros_like(sides)
            modes = _modes(leaves, actions, np.where(sides == side, seen * sample.steps / sample.seen, 0))
            usual = np.full(len(steps), UNKNOWN, np.int32)
            usual[sample.rows] = modes[sample.case_of]
            found.append(usual)
        return found


def _terms(steps: Steps) -> list[Term]:
    """The state, and the differences between a few numbers, since a tree can only approach `x < goal_x` in stairs."""
    numbers = [name for name in steps.state if isinstance(steps.columns[name], Numbers)]
    pairs = combinations(numbers, 2) if len(numbers) <= _RELATED else ()
    return [*map(Column, steps.state), *(Linear(((1, one), (-1, other))) for one, other in pairs)]


def _modes(cells: Array, actions: Array, weights: Array) -> Array:
    """For each row, the action with the most weight in its cell."""
    size = int(actions.max()) + 1
    pairs, pair_of = bits.distinct_keys(cells * size + actions)
    totals = np.bincount(pair_of, weights)
    rising = np.argsort(totals, kind="stable")[np.count_nonzero(totals == 0) :]
    modes = np.full(cells.max() + 1, UNKNOWN, np.int32)
    modes[pairs[rising] // size] = pairs[rising] % size
    return modes.take(cells)
