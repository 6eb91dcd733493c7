"""Stretches in which the same states and actions come round again, and which of them are more than waiting or luck."""

from typing import NamedTuple

import numpy as np

from ...bits import Array, distinct_keys
from ...log import order
from ...log.steps import Steps
from ..statistics.chance import needed

_ESCAPES = 0.06  # a step; an agent that leaves a cycle more often than this means to
_RELEASES = 0.25  # of a cycle's stretches; if the world ends more of them, the agent was waiting for it
_IDLE = 0.25  # an action that changes nothing more often than this is not meant to change anything
_LEAST_CHANCE = 0.5  # of one more repetition, however seldom others were seen


class Stretches(NamedTuple):
    """Each runs from `first` up to `end`, and all but its first `period` steps repeat the one a period before."""

    first: Array
    end: Array
    period: Array
    cycle: Array  # a small number, shared by the stretches that go through the same states

    @property
    def repeats(self) -> Array:
        repeats: Array = self.end - self.first - self.period
        return repeats

    def take(self, chosen: Array) -> "Stretches":
        return Stretches(*(values[chosen] for values in self))

    def mask(self, size: int) -> Array:
        edges = np.bincount(self.first, minlength=size + 1) - np.bincount(self.end, minlength=size + 1)
        inside: Array = np.cumsum(edges[:-1]) > 0
        return inside


def stuck(steps: Steps, states: Array, must_stall: bool) -> Stretches:
    """`states` numbers the state of each step. With `must_stall`, only actions that usually change it can be stuck."""
    actions = steps.action.codes
    moves = distinct_keys((states.astype(np.int64) + 1) * len(steps.action.names) + actions)[1]
    found = _stretches(steps, moves)
    if not len(found.first):
        return found
    is_last = order.edge(steps, is_first=False)[found.end - 1]
    after = np.minimum(found.end, len(steps) - 1)
    is_escape = ~is_last & (states[after] == states[after - found.period])
    is_release = ~is_last & ~is_escape

    def by_cycle(values: Array) -> Array:
        return np.bincount(found.cycle, values)[found.cycle]

    number, repeats, releases = by_cycle(np.ones(len(after))), by_cycle(found.repeats), by_cycle(is_release)
    is_held = (by_cycle(is_escape) <= _ESCAPES * repeats) | (2 * by_cycle(is_last) >= number)
    is_closed = releases <= _RELEASES * number
    idleness = _idleness(steps, states, found.take(is_held & (3 * releases <= repeats)))[actions[found.first]]
    is_stalled = (found.period > 1) | (idleness <= _IDLE)
    # A slippery world frees the agent now and then, from what is still a wall.
    is_futile = (found.period == 1) & is_stalled & (3 * releases <= repeats)

    waits = ~is_closed & ~is_futile
    going_on = _rate(actions[found.first], found.repeats * waits, (found.repeats + 1) * waits)
    is_trap = is_held & (is_closed | is_futile) & _is_unlikely(repeats, going_on, found.cycle.max() + 1)

    # The same move that is usually made once may at times go on and on.
    is_fresh = ~found._replace(first=found.first + found.period).mask(len(steps))
    entry = moves[found.first]
    beginning = (np.bincount(entry)[entry] + 1) / (np.bincount(moves, is_fresh)[entry] + 2)
    is_storm = is_closed & _is_unlikely(found.repeats, beginning, len(entry))
    return found.take((is_trap | is_storm) & (is_stalled | (not must_stall)))


def _stretches(steps: Steps, moves: Array) -> Stretches:
    """Those that go round at least twice."""
    rows = np.argsort(moves.astype(np.min_scalar_type(moves.max())), kind="stable")
    is_again = (moves[rows[1:]] == moves[rows[:-1]]) & (np.diff(steps.episode_of[rows]) == 0)
    gaps = np.zeros(len(steps), np.int64)
    gaps[rows[1:][is_again]] = np.diff(rows)[is_again]
    edges = np.flatnonzero(np.diff(gaps, prepend=-1, append=-1))
    period = gaps[edges[:-1]]
    kept = (period > 0) & (np.diff(edges) >= period)
    least_move = np.minimum.reduceat(moves, edges[:-1])[kept]
    period = period[kept]
    cycle = np.unique(period * len(moves) + least_move, return_inverse=True)[1]
    return Stretches(edges[:-1][kept] - period, edges[1:][kept], period, cycle)


def _idleness(steps: Steps, states: Array, suspected: Stretches) -> Array:
    """For each action, the share of its other steps after which the state is the same."""
    counted = ~suspected.mask(len(steps)) & ~order.edge(steps, is_first=False)
    actions, size = steps.action.codes, len(steps.action.names)
    is_idle = counted & (states == np.roll(states, -1))
    shares: Array = (np.bincount(actions, is_idle, size) + 1) / (np.bincount(actions, counted, size) + 1)
    return shares


def _rate(groups: Array, hits: Array, trials: Array) -> Array:
    """For each member, the rate in its group."""
    rates: Array = (np.bincount(groups, hits) / np.maximum(np.bincount(groups, trials), 1))[groups]
    return rates


def _is_unlikely(repeats: Array, chance: Array, tried: int) -> Array:
    """Some waits are longer by nature than others, so each repetition counts for only half of its surprise."""
    unlikely: Array = -repeats * np.log(np.maximum(np.sqrt(chance), _LEAST_CHANCE)) > needed(tried)
    return unlikely
