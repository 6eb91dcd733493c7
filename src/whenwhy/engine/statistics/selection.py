"""Chooses the columns that bear on an outcome, given each other.

A tree proposes columns. The weakest goes first, and each stays only if it beats chance between steps that are alike
in the rest. So a column that only follows another is dropped, and of two that say the same, one remains.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels
from ...log.steps import Steps
from . import effects
from .alike import Alike, Columns
from .chance import Chance, needed, tasks_of
from .effects import Effect
from .sample import Sample, is_settled
from .tree import Grower, Split

_SEARCHED_COLUMNS = 100
_LATE_COLUMNS = 8
_SPLITS_TESTED = 3
_SURE_FUNCTION = 12.0  # the surprise past which recurring states are known to settle the outcome


class Selection:
    """A column is a place among the sample's features. The one that is `asked` about is always tested."""

    def __init__(self, steps: Steps, chance: Chance, outcome: Labels, sample: Sample, asked: int | None) -> None:
        self.sample, self.asked, self.alike = sample, asked, Alike(sample)
        self.chance = replace(chance.at(sample.rows), weights=sample.weights)
        self.outcomes = outcome.codes[sample.rows]
        self.previous = outcome.codes[sample.rows - 1]
        self.everything = tuple(range(len(sample.features)))
        self.alone = Grower(sample, self.everything).alone()
        by_gain = sorted(self.everything, key=lambda column: -round(self.alone[column].gain, 6))
        self.strongest = by_gain[:_SEARCHED_COLUMNS]
        self.is_function = self.settles(self.everything) and _recurrence(steps, sample) > _SURE_FUNCTION
        self._effects: dict[tuple[int, Columns], Effect | None] = {}

    def select(self) -> Columns:
        candidates = self._candidates()
        kept = self._pruned(candidates)
        # A small, even effect may show only once the main columns are known.
        untested = [column for column in self.strongest if column not in candidates][:_LATE_COLUMNS]
        if late := [column for column in reversed(untested) if self._adds_evenly(column, kept)]:
            return self._pruned([*(column for column in candidates if column in kept), *late])
        return kept

    def _pruned(self, candidates: Sequence[int]) -> Columns:
        kept = tuple(sorted(candidates))
        for column in candidates:
            if not self.adds(column, without(kept, column)):
                kept = without(kept, column)
        return kept

    def _candidates(self) -> list[int]:
        """The columns that a tree has some reason to use, the weakest first."""
        splits = self.alike.tree(tuple(sorted(self.strongest))).splits
        gains = dict.fromkeys(self.strongest, 0.0)
        for split in splits:
            gains[split.column] += split.gain
        if self.is_function:
            chosen = {split.column for split in splits}
            if not self.settles(tuple(sorted(chosen))):
                chosen.update(self.strongest)
        else:
            chosen = {
                column for column in self.strongest if any(self._worth(one, None) > 0 for one in _best(splits, column))
            }
        if self.asked is not None:
            chosen.add(self.asked)
        return sorted(chosen, key=lambda column: (gains.get(column, 0), round(self.alone[column].gain, 6), -column))

    def settles(self, columns: Columns) -> bool:
        return is_settled(self.alike.cells(columns), self.sample.outcomes)

    def adds(self, column: int, others: Columns) -> bool:
        """Whether a column tells more than chance about the outcome, once the others are known."""
        together = including(others, column)
        if self.is_function and self.settles(together):
            return not self.settles(others)
        if self._adds_evenly(column, others):
            return True
        splits, strata = self.alike.tree(together).splits, self.alike.strata(column, others)[self.sample.case_of]
        bar = needed(self._tried(column) * (len(splits) + 1))
        return any(self._worth(split, strata) > bar for split in _best(splits, column))

    def _adds_evenly(self, column: int, others: Columns) -> bool:
        """The same, by one condition that leans one way throughout."""
        if not (effect := self.effect(column, others)):
            return False
        is_target = np.arange(len(self.sample.class_of)) == effect.outcome
        strata = self.alike.strata(column, others)[self.sample.case_of]
        return self._surprise(effect.cases, is_target, None, strata) > needed(self._tried(column) * effect.tried)

    def _tried(self, column: int) -> int:
        """Each column is tested in two ways."""
        return 2 if column == self.asked else 2 * len(self.everything)

    def effect(self, column: int, others: Columns) -> Effect | None:
        if (column, others) not in self._effects:
            hints = [~self.alone[column].is_low]
            strata = self.alike.strata(column, others)
            self._effects[column, others] = effects.strongest(self.sample, self.sample.features[column], strata, hints)
        return self._effects[column, others]

    def _worth(self, split: Split, strata: Array | None) -> float:
        """The surprise of a split, less what it took to find it."""
        classes, choices = effects.favoured(self.sample, split.cases, split.is_low)
        among, is_low = np.zeros((2, len(self.sample.seen)), bool)
        among[split.cases], is_low[split.cases] = True, split.is_low
        surprise = self._surprise(is_low, classes[self.sample.class_of], among[self.sample.case_of], strata)
        return surprise - split.search - choices

    def _surprise(self, cases: Array, is_target: Array, among: Array | None, strata: Array | None) -> float:
        condition, target = cases[self.sample.case_of], is_target[self.outcomes]
        return self.chance.test(condition, target, among, strata, before=is_target[self.previous]).surprise

    def tells_alone(self, column: int) -> bool:
        return self._worth(self.alone[column], None) > needed(len(self.everything))

    def tells_only_in_runs(self, column: int) -> bool:
        return self.alone[column].gain > needed(len(self.everything)) and not self.tells_alone(column)

    def enough(self) -> Columns:
        """A few columns that settle the outcome, if they do not do so just by giving each step a cell of its own."""
        kept = tuple(sorted(self.strongest))
        if not self.settles(kept):
            return ()
        for column in reversed(self.strongest):
            if self.settles(without(kept, column)):
                kept = without(kept, column)
        is_brief = self.alike.cells(kept).max() < max(self.sample.seen.sum() / 2, len(bits.distinct(self.outcomes)))
        return tuple(column for column in self.strongest if column in kept) if is_brief else ()


def _best(splits: Sequence[Split], column: int) -> list[Split]:
    own = [split for split in splits if split.column == column]
    return sorted(own, key=lambda split: -split.gain)[:_SPLITS_TESTED]


def including(columns: Columns, column: int) -> Columns:
    return tuple(sorted((*columns, column)))


def without(columns: Columns, column: int) -> Columns:
    return tuple(other for other in columns if other != column)


def _recurrence(steps: Steps, sample: Sample) -> float:
    """The surprise of every state having had the same outcome on all its visits, if most steps are at such states.

    Visits count once in each run of the outcome, or in each task, since those would repeat it whatever the state.
    """
    visits = sample.seen
    if steps.weights is None:
        episodes, outcomes = steps.episodes.of(sample.rows), sample.outcomes[sample.case_of]
        runs = np.cumsum(np.append(False, (np.diff(episodes) != 0) | (np.diff(outcomes) != 0)))
        tasks = tasks_of(steps)
        occasions = runs if tasks is None else tasks[episodes]
        visits = np.bincount(bits.distinct_keys(occasions * len(visits) + sample.case_of)[0] % len(visits))
    if 2 * sample.seen[visits > 1].sum() < sample.seen.sum():
        return -math.inf
    rates = np.bincount(sample.outcomes, visits)[sample.outcomes] / visits.sum()
    return float((visits - 1) @ -np.log(rates))
