"""Which whole columns bear on an outcome, given the others.

A tree proposes columns. The weakest goes first, and each stays only if it beats chance between steps that are alike
in the rest. So a column that only follows another is dropped, and of two that say the same, one remains.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels
from ...log.steps import Steps
from ...logic.terms import Term
from . import effects
from .alike import Alike, Columns
from .chance import Chance, needed, tasks_of
from .effects import Effect
from .sample import Sample
from .tree import Grower, Split

_SEARCHED_COLUMNS = 100
_FOLLOWERS = 8
_SPLITS_TESTED = 3
_SURE_FUNCTION = 12.0  # the surprise past which recurring states are known to settle the outcome


class Influence(NamedTuple):
    term: Term
    share: float  # of the uncertainty about the outcome, which it removes once the other columns that matter are known
    effect: Effect | None


class Follower(NamedTuple):
    """A column that goes with the outcome, but adds nothing to those that matter."""

    term: Term
    leader: Term  # the one of those that it is closest to
    is_interchangeable: bool  # the leader adds nothing to it either
    is_copy: bool  # each settles the other


class Influences(NamedTuple):
    ranking: tuple[Influence, ...] = ()
    followers: tuple[Follower, ...] = ()
    constant: tuple[Term, ...] = ()
    explained: float = 0.0  # the share of the uncertainty that those of the ranking remove together
    is_exact: bool = False  # they settle the outcome
    enough: tuple[Term, ...] = ()  # where the steps are too few to rule out chance, columns that settle the outcome

    def influence_of(self, term: Term | None) -> Influence | None:
        return next((influence for influence in self.ranking if influence.term == term), None)

    def follower_of(self, term: Term | None) -> Follower | None:
        return next((follower for follower in self.followers if follower.term == term), None)

    def verdict_on(self, term: Term) -> bool | None:
        """Whether a term matters; None if the log cannot tell."""
        follower = self.follower_of(term)
        if self.influence_of(term) or (follower and follower.is_copy):
            return True
        if term in self.enough or term in self.constant or (follower and follower.is_interchangeable):
            return None
        return False


def influences(
    steps: Steps, chance: Chance, outcome: Labels, among: Array, terms: Sequence[Term], asked: Term | None = None
) -> Influences:
    """`asked`, one of the terms, is tested even if no tree proposes it, and with no allowance for the others."""
    sample = Sample.draw(steps, outcome, among, terms)
    varying = [feature.term for feature in sample.features]
    constant = tuple(sorted(set(terms) - set(varying), key=list(terms).index))
    if not varying or sample.outcomes.min() == sample.outcomes.max():
        return Influences(constant=constant)
    search = _Search(steps, chance, outcome, sample, varying.index(asked) if asked in varying else None)
    return search.run()._replace(constant=constant)


class _Search:
    def __init__(self, steps: Steps, chance: Chance, outcome: Labels, sample: Sample, asked: int | None) -> None:
        self.sample, self.asked, self.alike = sample, asked, Alike(sample)
        self.chance = chance.at(sample.rows)
        self.outcomes = outcome.codes[sample.rows]
        self.previous = outcome.codes[sample.rows - 1]
        self.everything = tuple(range(len(sample.features)))
        self.alone = Grower(sample, self.everything).alone()
        by_gain = sorted(self.everything, key=lambda column: -round(self.alone[column].gain, 6))
        self.strongest = by_gain[:_SEARCHED_COLUMNS]
        self.is_function = self._settles(self.everything) and _recurrence(steps, sample) > _SURE_FUNCTION
        self._effects: dict[tuple[int, Columns], Effect | None] = {}

    def run(self) -> Influences:
        kept = self._select()
        if not kept:
            return Influences(enough=self._enough())
        is_exact = self.alike.recur(kept) or (self.is_function and self._settles(kept))
        whole, left = self.alike.cost((), True), self.alike.cost(kept, is_exact)
        ranking = []
        for column in kept:
            others = _without(kept, column)
            share = min(max(self.alike.cost(others, is_exact) - left, 1) / whole, 1)
            ranking.append(Influence(self.sample.features[column].term, share, self._effect(column, others)))
        ranking.sort(key=lambda influence: -round(influence.share, 9))
        return Influences(
            ranking=tuple(ranking),
            followers=tuple(self._followers(kept)),
            explained=max(1 - left / whole, ranking[0].share),
            is_exact=is_exact and self._settles(kept),
        )

    def _select(self) -> Columns:
        candidates = self._candidates()
        kept = self._pruned(candidates)
        # A small, even effect may show only once the main columns are known.
        untested = [column for column in self.strongest if column not in candidates][:_FOLLOWERS]
        if late := [column for column in reversed(untested) if self._adds_evenly(column, kept)]:
            return self._pruned([*(column for column in candidates if column in kept), *late])
        return kept

    def _pruned(self, candidates: Sequence[int]) -> Columns:
        kept = tuple(sorted(candidates))
        for column in candidates:
            if not self._adds(column, _without(kept, column)):
                kept = _without(kept, column)
        return kept

    def _candidates(self) -> list[int]:
        """The columns that a tree has some reason to use, the weakest first."""
        splits = self.alike.tree(tuple(sorted(self.strongest))).splits
        gains = dict.fromkeys(self.strongest, 0.0)
        for split in splits:
            gains[split.column] += split.gain
        if self.is_function:
            chosen = {split.column for split in splits}
            if not self._settles(tuple(sorted(chosen))):
                chosen.update(self.strongest)
        else:
            chosen = {
                column for column in self.strongest if any(self._worth(one, None) > 0 for one in _best(splits, column))
            }
        if self.asked is not None:
            chosen.add(self.asked)
        return sorted(chosen, key=lambda column: (gains.get(column, 0), round(self.alone[column].gain, 6), -column))

    def _settles(self, columns: Columns) -> bool:
        return self.sample.is_settled_by(self.alike.cells(columns))

    def _adds(self, column: int, others: Columns) -> bool:
        """Whether a column tells more than chance about the outcome, once the others are known."""
        together = _with(others, column)
        if self.is_function and self._settles(together):
            return not self._settles(others)
        if self._adds_evenly(column, others):
            return True
        splits, strata = self.alike.tree(together).splits, self.alike.strata(column, others)[self.sample.case_of]
        bar = needed(self._tried(column) * (len(splits) + 1))
        return any(self._worth(split, strata) > bar for split in _best(splits, column))

    def _adds_evenly(self, column: int, others: Columns) -> bool:
        """The same, by one condition that leans one way throughout."""
        if not (effect := self._effect(column, others)):
            return False
        is_target = np.arange(len(self.sample.class_of)) == effect.outcome
        strata = self.alike.strata(column, others)[self.sample.case_of]
        return self._surprise(effect.cases, is_target, None, strata) > needed(self._tried(column) * effect.tried)

    def _tried(self, column: int) -> int:
        """Each column is tested in two ways."""
        return 2 if column == self.asked else 2 * len(self.everything)

    def _effect(self, column: int, others: Columns) -> Effect | None:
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

    def _followers(self, kept: Columns) -> list[Follower]:
        dropped = [column for column in self.strongest if column not in kept][:_FOLLOWERS]
        if self.asked is not None and self.asked not in (*kept, *dropped):
            dropped.append(self.asked)
        followers = []
        for column in dropped:
            leader = self.alike.closest(column, kept)
            one, other = self.sample.features[column], self.sample.features[leader]
            is_copy = one.is_copy_of(other)
            if is_copy or self._worth(self.alone[column], None) > needed(len(self.everything)):
                swapped = _with(_without(kept, leader), column)
                followers.append(Follower(one.term, other.term, is_copy or not self._adds(leader, swapped), is_copy))
        return followers

    def _enough(self) -> tuple[Term, ...]:
        """A few columns that settle the outcome, if they do not do so just by giving each step a cell of its own."""
        kept = tuple(sorted(self.strongest))
        if not self._settles(kept):
            return ()
        for column in reversed(self.strongest):
            if self._settles(_without(kept, column)):
                kept = _without(kept, column)
        is_brief = self.alike.cells(kept).max() < max(self.sample.seen.sum() / 2, len(np.unique(self.outcomes)))
        return tuple(self.sample.features[column].term for column in kept) if is_brief else ()


def _best(splits: Sequence[Split], column: int) -> list[Split]:
    own = [split for split in splits if split.column == column]
    return sorted(own, key=lambda split: -split.gain)[:_SPLITS_TESTED]


def _with(columns: Columns, column: int) -> Columns:
    return tuple(sorted((*columns, column)))


def _without(columns: Columns, column: int) -> Columns:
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
