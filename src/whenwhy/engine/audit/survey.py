"""What several detectors need to know about a log, worked out once."""

from functools import cached_property
from itertools import accumulate

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import TRUE, Compare, Formula, Is, all_of, any_of, atoms
from ...logic.terms import ENDING, Length
from ..statistics.chance import needed
from .firm_rules import Rulebook
from .pockets import LEAST_STEPS, Pocket, outside_of, pockets
from .rates import Ratio, surprise_of
from .regions import regions
from .traps import going_round

_CONCENTRATION = 8  # times the rate elsewhere
_LEAST_RATE = 0.2
_ABOVE_NOISE = 1.5
_NEARLY_LONGEST = 0.75
_SHORTEST_LIMIT = 20  # steps
_RULES = 3
_MOST_ATOMS = 8


class Survey:
    def __init__(self, log: Log, scope: Formula) -> None:
        self.log, self.steps, self.scope = log, log.steps, scope
        self.in_scope = holds(self.steps, scope)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.log, ~going_round(self.steps))

    @cached_property
    def pockets(self) -> list[Pocket]:
        return pockets(self.log, self.rulebook)

    @cached_property
    def outside_pockets(self) -> Array:
        return outside_of(self.steps, [pocket.inside for pocket in self.pockets])

    @cached_property
    def maybe_random(self) -> Array:
        """The steps that keep no firm rule, and lie in no pocket."""
        book = self.rulebook
        maybe: Array = book.among & (book.deviates | ~book.covered) & self.outside_pockets
        return maybe

    def locate(self, target: Array, rest: Array, least_share: float = 0.5) -> Formula:
        """Where much of a target is, and far more densely than elsewhere. TRUE if it is scattered."""
        steps, either = self.steps, target | rest
        if steps.total(target) < LEAST_STEPS:
            return TRUE
        rules = [all_of(literals) for literals in regions(self.log, target, rest)[:_RULES]]
        if len(steps.state) > 1:  # a long list of values is a place only if they are whole states
            lengths = accumulate(len(list(atoms(rule))) for rule in rules)
            most = min(_MOST_ATOMS, steps.total(target) // 2)
            rules = [rule for rule, length in zip(rules, lengths, strict=True) if length <= most]
        where = any_of(
            rule for rule in rules if Ratio.of(steps, target, either & holds(steps, rule)).share >= _LEAST_RATE
        )
        inside = holds(steps, where)
        there, elsewhere = (Ratio.of(steps, target, either & side) for side in (inside, ~inside))
        is_dense = there.share >= _CONCENTRATION * elsewhere.share
        return where if is_dense and there.part >= least_share * steps.total(target) else TRUE

    def is_beyond_noise(self, count: int, chances: int) -> bool:
        """Whether random moves are too few to account for something, if any of them at so many steps could cause it."""
        random, found = Ratio.known(self.rulebook.randomness), Ratio(count, max(chances, count))
        is_more = found.share >= _ABOVE_NOISE * random.share and surprise_of(found, random) > needed(1)
        return is_more or not random.part


def time_outs(steps: Steps) -> Formula | None:
    """What holds in an episode that ran out of time. Where the log does not say, a crowd at the greatest length did."""
    episodes = steps.episodes
    if episodes.ending is not None and episodes.ending.among(["truncated"]).any():
        return Is(ENDING, "truncated")
    longest = episodes.lengths.max()
    crowd = int((episodes.lengths == longest).sum())
    nearly = int((episodes.lengths >= _NEARLY_LONGEST * longest).sum()) - crowd
    is_limit = longest >= _SHORTEST_LIMIT and max(nearly, 2) < crowd < len(episodes)
    return Compare(Length(), "=", float(longest)) if is_limit and episodes.are_marked else None
