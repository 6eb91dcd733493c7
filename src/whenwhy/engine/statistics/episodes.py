"""What one set of episodes does that another does not, allowing for their length and their task."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...bits import Array, distinct_keys
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import Formula
from .chance import Chance, Evidence, tasks_of
from .searches import levels
from .tables import Tables

_COUNTS_TRIED = 4
_MOST_TESTED = 24


class Difference(NamedTuple):
    """Something that holds at `times` or more steps of an episode, more often in one set than in the other."""

    formula: Formula
    times: int
    one: int  # the episodes of the first set in which it does
    other: int
    evidence: Evidence  # its excess is positive if the first set has it more
    explained_by: str | None  # "task" or "length", if the difference is gone once that is allowed for


def differences(steps: Steps, one: Array, other: Array, formulas: Iterable[Formula]) -> list[Difference]:
    """Those of the formulas that tell two disjoint sets of episodes apart, the strongest first."""
    either, tasks, formulas = one | other, tasks_of(steps), list(formulas)
    tried = len(formulas) * _COUNTS_TRIED
    candidates = []
    for formula in formulas:
        counts = np.add.reduceat(holds(steps, formula), steps.episodes.starts[:-1], dtype=np.int64)
        if (times := _telling_count(counts[either], one[either])) is not None:
            has = counts >= times
            overall = Chance().test(one, has, either)
            within = overall if tasks is None else Chance().test(one, has, either, tasks)
            if overall.beats(tried) or within.beats(tried):
                sizes = int((has & one).sum()), int((has & other).sum())
                candidates.append(Difference(formula, times, *sizes, within, None if within.beats(tried) else "task"))
    candidates.sort(key=lambda difference: -difference.evidence.surprise)
    by_step = _StepByStep(steps, one, either, tasks)
    return [
        found if found.explained_by or by_step.confirms(found) else found._replace(explained_by="length")
        for found in candidates[:_MOST_TESTED]
    ]


def _telling_count(counts: Array, is_one: Array) -> int | None:
    """The number of times that best tells the sets apart. "At least once" is preferred, being the plainest."""
    cuts = [int(cut) for cut in np.union1d(levels(counts, _COUNTS_TRIED), [1]) if counts.min() < cut <= counts.max()]
    surprises = {cut: Tables.count(is_one, counts >= cut, None, None).common_surprise() for cut in cuts}
    return next((cut for cut in cuts if surprises[cut] >= 0.8 * max(surprises.values())), None)


class _StepByStep:
    """A longer episode has more of everything, so a difference must also show between steps equally far in."""

    def __init__(self, steps: Steps, one: Array, either: Array, tasks: Array | None) -> None:
        episodes = steps.episodes
        self.steps, self.in_one, self.in_either = steps, episodes.spread(one), episodes.spread(either)
        self.strata = np.arange(len(steps)) - episodes.spread(episodes.starts[:-1])
        if tasks is not None:
            stage = np.log2(self.strata + 1).astype(np.int64)
            self.strata = distinct_keys(episodes.spread(tasks) * (stage.max() + 1) + stage)[1]
        self.chance = Chance((steps.episode_of,))
        self.is_length_alike = not _differs_in_length(steps, one, either, tasks)

    def confirms(self, found: Difference) -> bool:
        evidence = self.chance.test(self.in_one, holds(self.steps, found.formula), self.in_either, self.strata)
        return self.is_length_alike or (evidence.beats() and evidence.excess * found.evidence.excess > 0)


def _differs_in_length(steps: Steps, one: Array, either: Array, tasks: Array | None) -> bool:
    lengths = steps.episodes.lengths
    return any(Chance().test(one, lengths >= cut, either, tasks).surprise > 2 for cut in levels(lengths[either]))
