"""Whole columns, ranked by what each tells about an outcome beyond the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log import groups
from ...log.columns import Labels
from ...log.evaluation import values
from ...log.steps import Steps
from ...logic.terms import Term
from .alike import Columns
from .chance import Chance
from .effects import Effect
from .sample import Sample, is_settled
from .selection import Selection, including, without

_FOLLOWERS = 8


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
    is_down_to_runs: bool = False  # the asked term would beat chance alone, were the steps independent
    searched_steps: int = 0  # fewer than all, in a large log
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
    sample = Sample.draw(steps, outcome, among, terms, asked)
    varying = {feature.term: column for column, feature in enumerate(sample.features)}
    found = Influences(
        constant=tuple(term for term in terms if term not in varying), searched_steps=int(sample.seen.sum())
    )
    if not varying or sample.outcomes.min() == sample.outcomes.max():
        return found
    selection = Selection(steps, chance, outcome, sample, None if asked is None else varying.get(asked))
    kept = selection.select()
    if selection.asked is not None and selection.asked not in kept and selection.tells_only_in_runs(selection.asked):
        found = found._replace(is_down_to_runs=True)
    if not kept:
        return found._replace(enough=tuple(sample.features[column].term for column in selection.enough()))

    is_exact = selection.settles(kept) and (selection.is_function or selection.alike.recur(kept))
    ranking, explained = _ranking(selection, kept, by_cells=is_exact or selection.alike.recur(kept))
    if is_exact and found.searched_steps < steps.total(among):
        rows = np.flatnonzero(among)
        cells = groups.distinct((values(steps, influence.term).take(rows) for influence in ranking), len(rows))
        is_exact = is_settled(cells, outcome.codes[rows])
    return found._replace(
        ranking=ranking, followers=tuple(_followers(selection, kept)), explained=explained, is_exact=is_exact
    )


def _ranking(selection: Selection, kept: Columns, by_cells: bool) -> tuple[tuple[Influence, ...], float]:
    """The columns by what is lost without each, and the share that they tell together."""
    cost = selection.alike.cost
    whole, left = cost((), by_cells), cost(kept, by_cells)
    ranking = []
    for column in kept:
        others = without(kept, column)
        share = min(max(cost(others, by_cells) - left, 1) / whole, 1)  # one that beat chance tells at least a nat
        ranking.append(Influence(selection.sample.features[column].term, share, selection.effect(column, others)))
    ranking.sort(key=lambda influence: -round(influence.share, 9))
    return tuple(ranking), max(1 - left / whole, ranking[0].share)


def _followers(selection: Selection, kept: Columns) -> Iterator[Follower]:
    dropped = [column for column in selection.strongest if column not in kept][:_FOLLOWERS]
    if selection.asked is not None and selection.asked not in (*kept, *dropped):
        dropped.append(selection.asked)
    for column in dropped:
        leader = selection.alike.closest(column, kept)
        one, other = selection.sample.features[column], selection.sample.features[leader]
        is_copy = one.is_copy_of(other)
        if is_copy or selection.tells_alone(column):
            swapped = including(without(kept, leader), column)
            yield Follower(one.term, other.term, is_copy or not selection.adds(leader, swapped), is_copy)
