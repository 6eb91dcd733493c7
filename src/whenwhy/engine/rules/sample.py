"""The rows that a search looks at, laid out so that a set of them is weighed by counting bits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log import groups
from ...log.columns import Cells, Labels, Numbers
from ...log.evaluation import truth, values
from ...log.steps import Role, Steps
from ...logic.formulas import Formula, negate
from ...logic.terms import ACTION, Column, Term
from ..counting import state_codes
from .literals import Conjunction, term_of

FEW_VALUES = 32  # such as a card game's scores, where each value may matter
_WORD = 64
_MOST_ROWS = 10_000  # of the target, and of the rest
_FEWEST_ROWS = 1_500
_MOST_CELLS = 600_000
_CELLS_OF_A_NUMBER = 30  # which is sorted, cut and summed
_GROUPED_STEPS = 200_000  # up to which equal states are found throughout the log, once for all searches


class Side(NamedTuple):
    """The target or the rest: rows of the log, each standing for `times * scale` steps."""

    rows: Array
    times: Array
    scale: float = 1.0

    def including(self, rows: Array) -> "Side":
        return self._replace(rows=np.append(self.rows, rows), times=np.append(self.times, np.ones(len(rows), int)))


def side_of(steps: Steps, mask: Array, terms: Sequence[Term]) -> Side:
    """A row for each distinct state; or, if those are too many for so many columns, evenly spread steps."""
    rows = np.flatnonzero(mask)
    times = None if steps.weights is None else steps.weights[rows].astype(np.int64)
    names = [term.name for term in terms if isinstance(term, Column)]
    width = len(terms) + sum(_CELLS_OF_A_NUMBER for name in names if isinstance(steps.columns[name], Numbers))
    most = min(max(_MOST_CELLS // width, _FEWEST_ROWS), _MOST_ROWS)
    if len(steps) <= _GROUPED_STEPS and all(steps.roles[name] == Role.STATE for name in names):
        states = state_codes(steps)[rows]
        rows, times = _merged(
            rows, times, bits.distinct_keys(states * len(steps.action.names) + steps.action.codes[rows])[1]
        )
    if times is None:
        kept = rows[bits.spread(len(rows), most)]
        return Side(kept, np.ones(len(kept), np.int64), len(rows) / len(kept))
    if len(rows) <= most:
        return Side(rows, times)
    reached = np.cumsum(times)
    chosen = np.searchsorted(reached, bits.spread(int(reached[-1]), most), side="right")
    kept, kept_times = np.unique(chosen, return_counts=True)
    return Side(rows[kept], kept_times, float(reached[-1] / len(chosen)))


def _merged(rows: Array, times: Array | None, group_of: Array) -> tuple[Array, Array]:
    totals = np.bincount(group_of, times).astype(np.int64)
    return rows[bits.representatives(group_of, len(totals))], totals


def steps_at(steps: Steps, names: Iterable[str], rows: Array) -> Steps:
    """Some rows of the action and of some columns, for formulas about nothing else."""
    columns = {name: steps.columns[name].take(rows) for name in names}
    return replace(steps, action=steps.action.take(rows), columns=columns, weights=None)


class Order(NamedTuple):
    """The rows at which a term has a value, from its lowest to its highest."""

    rows: Array
    values: Array

    def within(self, region: Array) -> "Order":
        places = region.take(self.rows).nonzero()[0]
        return Order(self.rows.take(places), self.values.take(places))


class Sample:
    """A row that stands for 13 steps is laid out three times, in words whose bits weigh 1, 4 and 8."""

    def __init__(self, steps: Steps, terms: Sequence[Term], target: Side, rest: Side) -> None:
        self.terms, self._whole = terms, steps
        self.scales = np.array([target.scale, rest.scale])
        rows = np.append(target.rows, rest.rows)
        state_of = groups.distinct((values(steps, term).take(rows) for term in terms), len(rows))
        hits = np.bincount(state_of[: len(target.rows)], target.times, state_of.max() + 1).astype(np.int64)
        misses = np.bincount(state_of[len(target.rows) :], rest.times, len(hits)).astype(np.int64)
        self.is_separable = not np.logical_and(hits, misses).any()
        standing = rows[bits.representatives(state_of, len(hits))]
        self.state_of, self.word_weights = _laid_out(hits, misses)
        self.word_weights *= self.scales
        self.is_row = self.state_of >= 0
        self.everywhere = self.packed(self.is_row)
        self.hits, self.misses = np.repeat(self.word_weights.T, _WORD, axis=1) * self.is_row
        names = [term.name for term in terms if isinstance(term, Column)]
        self.steps = steps_at(steps, names, standing[self.state_of])
        self._sets: dict[Formula, Array] = {}
        self._orders: dict[Term, Order] = {}
        self._levels: dict[Term, Array] = {}

    @staticmethod
    def packed(mask: Array) -> Array:
        return bits.pack(mask).view(np.uint64)

    def mask(self, rows: Array) -> Array:
        return bits.unpack(rows.view(np.uint8), len(self.is_row))

    def where(self, literal: Formula) -> Array:
        """The set of rows at which a literal is known to hold."""
        if (rows := self._sets.get(literal)) is None:
            found = truth(self.steps, literal)
            rows = self._sets[literal] = self.packed(found.true) & self.everywhere
            self._sets[negate(literal)] = self.packed(found.false) & self.everywhere
        return rows

    def inside(self, rule: Iterable[Formula]) -> Array:
        rows = self.everywhere
        for literal in rule:
            rows = rows & self.where(literal)
        return rows

    def outside(self, rules: Iterable[Conjunction]) -> Array:
        rows = self.everywhere
        for rule in rules:
            rows = rows & ~self.inside(rule)
        return rows

    def weigh(self, sets: Array) -> Array:
        """The steps of the target and of the rest in each set, along a new last axis."""
        weights: Array = np.bitwise_count(sets).astype(np.float64) @ self.word_weights
        return weights

    def cells(self, term: Term) -> Cells:
        return values(self.steps, term)

    def is_category(self, term: Term) -> bool:
        return term == ACTION or (isinstance(term, Column) and isinstance(self.steps.columns[term.name], Labels))

    @cached_property
    def quantities(self) -> list[str]:
        return [name for name, cells in self.steps.columns.items() if isinstance(cells, Numbers)]

    def order(self, term: Term) -> Order:
        if term not in self._orders:
            numbers = self.cells(term).as_numbers().values
            rows = np.flatnonzero(self.is_row & ~np.isnan(numbers))
            rows = rows[np.argsort(numbers[rows])]
            self._orders[term] = Order(rows, numbers[rows])
        return self._orders[term]

    def levels(self, term: Term) -> Array:
        """A number's distinct values, in order."""
        if term not in self._levels:
            ordered = self.order(term).values
            self._levels[term] = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        return self._levels[term]

    def is_whole_number(self, term: Term) -> bool:
        levels = self.levels(term)
        return bool((np.isfinite(levels) & (levels == np.floor(levels))).all())

    def run_length(self, name: str) -> float:
        """The steps for which a number stays the same, on average, in the log itself."""
        numbers = self._whole.columns[name].as_numbers().values[:_GROUPED_STEPS]
        return len(numbers) / (1 + int(np.count_nonzero(numbers[1:] != numbers[:-1])))

    def is_coarse(self, term: Term | None) -> bool:
        """Whether literals on it name cases, and do not pick one threshold out of very many."""
        return term is None or self.is_category(term) or len(self.levels(term)) <= FEW_VALUES

    def names_cases(self, rule: Conjunction) -> bool:
        return all(self.is_coarse(term_of(literal)) for literal in rule)


def _laid_out(hits: Array, misses: Array) -> tuple[Array, Array]:
    """The state at each bit, or -1 for padding; and what a bit of each word weighs, for the target and the rest."""
    states, weights = [], []
    for times, unit in ((hits, (1.0, 0.0)), (misses, (0.0, 1.0))):
        for power in range(int(times.max()).bit_length()):
            chosen = np.flatnonzero(times >> power & 1)
            words = -(-len(chosen) // _WORD)
            states += [chosen, np.full(words * _WORD - len(chosen), -1)]
            weights += [(unit[0] * 2**power, unit[1] * 2**power)] * words
    return np.concatenate(states), np.array(weights)
