"""Covers ON states by Culberson's iterated greedy, as if they were coloured and terms were colours.

A group of ON states stands for the literals that they share, and is valid while those leave out every OFF state.
Groups are filled one after another. Filling them afresh, with the states of each old group next to one another, never
needs more groups and often needs fewer.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import and_, getitem
from random import Random
from typing import NamedTuple

import numpy as np

from ... import bits, progress
from ...bits import Array
from .primes import Term
from .separation import Separation
from .work import OutOfWork, Work

_PASSES = 3
_PATIENCE = 300  # states that a group turns away in a row before it is closed
_GROUPS_BEFORE_FORECAST = 20


def regrouped(problem: Separation, start: list[Term], work: Work) -> list[Term]:
    """Primes that cover the ON states, beginning with the groups that some terms make.

    Raises OutOfWork as soon as it is plain that one pass cannot be afforded.
    """
    filler = _Filler(problem, work)
    groups, uncovered = [], problem.everything
    for term in start:
        groups.append(filler.group_of(bits.positions(problem.covers[term] & uncovered)))
        uncovered &= ~problem.covers[term]
    groups += filler.fill(filler.most_ordinary_first(bits.positions(uncovered)))
    random = Random(0).random
    with suppress(OutOfWork):
        for number in range(1, _PASSES):
            progress.report(f"minimising the baseline: {len(groups):,} terms")
            order = groups[::-1] if number % 2 else sorted(groups, key=lambda _: random())
            groups = filler.fill(np.array([state for group in order for state in group.states]))
    # The literals that leave out the fewest OFF states are the first to be dropped.
    return [problem.obstacles.irredundant(filler.weakest_first(group.literals)) for group in groups]


class _Group(NamedTuple):
    literals: int
    states: list[int]


class _Intersections(dict[int, int]):
    """For each choice among eight sets, what they have in common, worked out on first use."""

    def __init__(self, sets: Sequence[int], everything: int) -> None:
        self._sets, self[0] = sets, everything

    def __missing__(self, chosen: int) -> int:
        last = chosen.bit_length() - 1
        self[chosen] = self[chosen ^ 1 << last] & self._sets[last]
        return self[chosen]


class _Sets:
    """A set of states for each literal, intersected a byte of literals at a time."""

    def __init__(self, sets: Sequence[int], everything: int) -> None:
        self._tables = [_Intersections(sets[first : first + 8], everything) for first in range(0, len(sets), 8)]

    def common(self, literals: int, among: int) -> int:
        return reduce(and_, map(getitem, self._tables, literals.to_bytes(len(self._tables), "little")), among)


class _Filler:
    """It numbers the useful literals afresh, the weakest first."""

    def __init__(self, problem: Separation, work: Work) -> None:
        work.spend((problem.on_count + problem.off_count) * (0.3 + len(problem.useful) / 500))
        holds = problem.obstacles.holds
        self._literals = sorted(problem.useful, key=lambda code: (-holds[code].bit_count(), -problem.penalty[code]))
        self._work, self._all_off = work, problem.obstacles.states
        self._off = _Sets([holds[literal] for literal in self._literals], self._all_off)
        self._off_rows = bits.to_ints(bits.pack(self._by_state(problem.off, problem.off_count)))
        self._on = self._by_state(problem.on, problem.on_count)
        self._on_rows = bits.to_ints(bits.pack(self._on))
        self._trial_cost = 1 + len(self._literals) * (0.012 + (problem.on_count + problem.off_count) / 1_000_000)

    def weakest_first(self, literals: int) -> list[int]:
        return [self._literals[number] for number in bits.members(literals)]

    def group_of(self, states: Array) -> _Group:
        return _Group(reduce(and_, (self._on_rows[state] for state in states.tolist())), states.tolist())

    def most_ordinary_first(self, states: Array) -> Array:
        """Those have the most OFF states near them, so they are the hardest to place."""
        commonness = self._on[states] @ np.arange(len(self._literals))
        return states[np.argsort(commonness, kind="stable")]

    def fill(self, order: Array) -> list[_Group]:
        """Puts each of these states in the first group that can take it."""
        order = order[::-1]  # the highest bit of a set is the quickest to find
        self._work.spend(len(order) * (0.3 + len(self._literals) / 500))
        states, left = order.tolist(), (1 << len(order)) - 1
        rows = [self._on_rows[state] for state in states]
        holding = bits.to_ints(bits.pack(self._on[order].T))
        having, lacking = _Sets(holding, left), _Sets([left ^ holds for holds in holding], left)
        groups: list[_Group] = []
        work_before = self._work.left
        while left:
            literals, taken = self._group(left, rows, having, lacking)
            groups.append(_Group(literals, [states[place] for place in reversed(bits.members(taken))]))
            left ^= taken
            if len(groups) == _GROUPS_BEFORE_FORECAST:  # later groups are smaller, so this pace is the best
                pace = (work_before - self._work.left) / (len(states) - left.bit_count())
                self._work.require(pace * left.bit_count())
        return groups

    def _group(self, candidates: int, rows: list[int], having: _Sets, lacking: _Sets) -> tuple[int, int]:
        """The literals and the states of the group that the first candidate starts."""
        literals = rows[candidates.bit_length() - 1]
        taken = having.common(literals, candidates)
        candidates ^= taken
        trials = refusals = 0
        while candidates and refusals < _PATIENCE:
            trials += 1
            fewer = literals & rows[candidates.bit_length() - 1]
            if intruders := self._off.common(fewer, self._all_off):
                # Whatever joins must keep a literal that leaves this OFF state out.
                candidates ^= lacking.common(literals & ~self._off_rows[intruders.bit_length() - 1], candidates)
                refusals += 1
            else:
                joining = having.common(fewer, candidates)
                literals, taken, candidates, refusals = fewer, taken | joining, candidates ^ joining, 0
        self._work.spend(self._trial_cost * (trials + 5))
        return literals, taken

    def _by_state(self, sets: Array, count: int) -> Array:
        return np.ascontiguousarray(bits.unpack(sets[self._literals].view(np.uint8), count).T)
