"""Stretches in which the same states and actions come round again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array, spread
from ...log.columns import Numbers
from ...log.steps import Steps

_SAMPLE = 20_000
_PERIODS = 16


def never_recur(steps: Steps, names: Sequence[str]) -> bool:
    """A quick sign that states need not be sorted: some number is new at each step, near by and across a large log."""
    rows = spread(len(steps), _SAMPLE)
    for cells in (steps.columns[name] for name in names if len(steps) > _SAMPLE):
        if isinstance(cells, Numbers) and len(bits.distinct(cells.values[rows])) == len(rows):
            return not any((cells.values[period:] == cells.values[:-period]).any() for period in range(1, _PERIODS + 1))
    return False


class Stretches(NamedTuple):
    """Each runs from `first` up to `end`, and all but its first `period` steps repeat the one a period before."""

    first: Array
    end: Array
    period: Array
    cycle: Array  # a small number, shared by the stretches that go through the same states

    @classmethod
    def of(cls, steps: Steps, moves: Array) -> "Stretches":
        """Those that go round at least twice. `moves` numbers each step's state and action together."""
        rows = np.argsort(moves.astype(np.min_scalar_type(moves.max())), kind="stable")
        gaps = np.zeros(len(steps), np.int32)
        gaps[rows[1:]] = np.diff(rows)
        gaps[rows[np.cumsum(np.bincount(moves))[:-1]]] = 0  # the first step with each move
        gaps[gaps > np.arange(len(steps)) - steps.episodes.spread(steps.episodes.starts[:-1])] = 0
        edges = np.flatnonzero(np.diff(gaps, prepend=-1, append=-1))
        period = gaps[edges[:-1]].astype(np.int64)
        kept = (period > 0) & (np.diff(edges) >= period)
        least_move, period = np.minimum.reduceat(moves, edges[:-1])[kept], period[kept]
        cycle = np.unique(period * len(moves) + least_move, return_inverse=True)[1]
        return cls(edges[:-1][kept] - period, edges[1:][kept], period, cycle)

    @property
    def lengths(self) -> Array:
        lengths: Array = self.end - self.first
        return lengths

    @property
    def repeats(self) -> Array:
        repeats: Array = self.lengths - self.period
        return repeats

    def take(self, chosen: Array) -> "Stretches":
        return Stretches(*(values[chosen] for values in self))

    def by_cycle(self, values: Array | None = None) -> Array:
        """For each stretch, the total over those of its cycle; or their number."""
        return np.bincount(self.cycle, values).take(self.cycle)

    def mask(self, size: int, with_first_round: bool = True) -> Array:
        edges = np.zeros(size + 1, np.int8)
        np.add.at(edges, self.first if with_first_round else self.first + self.period, 1)
        np.add.at(edges, self.end, -1)
        inside: Array = np.cumsum(edges[:-1], dtype=np.int8) > 0
        return inside
