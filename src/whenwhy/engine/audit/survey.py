"""What several detectors need to know about a log, worked out once."""

from functools import cached_property

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...logic.formulas import TRUE, Formula, any_of
from ..rules import explain
from ..statistics.chance import needed
from ..statistics.tables import Tables
from .firm_rules import Rulebook
from .pockets import LEAST_STEPS, Pocket, pockets

_CONCENTRATION = 8  # times the rate elsewhere
_LEAST_RATE = 0.2
_ABOVE_NOISE = 3
_RULES = 3


class Survey:
    def __init__(self, log: Log, scope: Formula) -> None:
        self.log, self.steps, self.scope = log, log.steps, scope
        self.in_scope = holds(self.steps, scope)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.log)

    @cached_property
    def pockets(self) -> list[Pocket]:
        return pockets(self.log, self.rulebook)

    @cached_property
    def timed_out(self) -> Array:
        """For each episode. Where the log does not say, a crowd of episodes at the greatest length ran out of time."""
        episodes = self.steps.episodes
        if episodes.ending is not None and "truncated" in episodes.ending.index:
            return episodes.ending.among(["truncated"])
        is_longest: Array = episodes.lengths == episodes.lengths.max()
        nearly = np.count_nonzero(episodes.lengths >= 0.75 * episodes.lengths.max()) - is_longest.sum()
        return is_longest & (is_longest.sum() > max(nearly, 2)) & ~is_longest.all()

    def locate(self, target: Array, rest: Array, least_share: float = 0.5) -> Formula:
        """Where most of a target is, and far more densely than elsewhere. TRUE if it is scattered."""
        total = self.steps.total
        if total(target) < LEAST_STEPS or not rest.any():
            return TRUE
        explanation = explain(self.log, target, rest)
        rules = [rule for rule in explanation.rules[:_RULES] if rule.steps >= _LEAST_RATE * rule.of]
        if not rules or not explanation.beats_chance:
            return TRUE
        where = any_of(rule.formula for rule in rules)
        inside = holds(self.steps, where)
        hits, misses = total(target & inside), total(rest & inside)
        others, other_misses = total(target) - hits, total(rest) - misses
        is_dense = hits * (others + other_misses) >= _CONCENTRATION * others * (hits + misses)
        return where if is_dense and hits >= least_share * total(target) else TRUE

    def is_beyond_noise(self, happens: Array, chances: Array, is_one_action: bool) -> bool:
        """Whether random moves are too few to account for something: moves to one action, or else to any."""
        noise = self.rulebook.noise * (1 if is_one_action else len(self.steps.action.names))
        count, size = self.steps.total(happens), self.steps.total(chances)
        if not noise:
            return True
        whole = len(self.steps)
        table = Tables(*(np.array([float(n)]) for n in (size + whole, size, count + noise * whole, count)))
        return bool(
            count >= _ABOVE_NOISE * noise * size and table.surprises()[0] > needed(len(self.steps.action.names))
        )


def commonest(codes: Array, weights: Array | None = None) -> int:
    return int(np.bincount(codes, weights).argmax())
