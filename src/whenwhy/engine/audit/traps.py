"""Which repetitions are more than waiting, luck or the agent's very job.

A stretch ends in one of three ways: the episode ends, the agent escapes by another action, or the world releases it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log import groups, order
from ...log.evaluation import values
from ...log.steps import Role, Steps
from ...logic.terms import STATE
from ...readers.history import PREVIOUS_ACTION
from ..statistics.chance import needed
from .stretches import Stretches

_ESCAPES = 0.06  # a step; an agent that leaves a cycle more often than this means to
_RELEASES = 0.25  # of a cycle's stretches; if the world ends more of them, the agent was waiting for it
_FREE_ROUNDS = 3  # before an escape or a release, that count for nothing
_IDLE = 0.25  # an action that changes nothing more often than this is not meant to change anything
_RARE = 0.1  # of the episodes
_LEAST_CHANCE = 0.5  # of one more repetition, however seldom others were seen
_RESTLESS = 0.25  # a column that changes this often under every action is a clock or a noisy sensor
_SAMPLE = 5_000
_NEARLY_ALL = 0.9


class Traps(NamedTuple):
    stretches: Stretches
    columns: list[str]  # those in which nothing changes


def traps(steps: Steps) -> Traps | None:
    return steps.remembered("traps", lambda: _traps(steps))


def going_round(steps: Steps) -> Array:
    """The steps that only repeat a loop. They are no new decisions, and would make a rule of the fault."""
    found = traps(steps)
    return found.stretches.mask(len(steps), with_first_round=False) if found else np.zeros(len(steps), bool)


def _traps(steps: Steps) -> Traps | None:
    if steps.weights is not None or len(steps.episodes) == len(steps):
        return None
    for view, names in enumerate(_views(steps)):
        if names == steps.state:
            states = values(steps, STATE).as_labels().codes.astype(np.int64) + 1
        else:
            states = groups.distinct((steps.columns[name] for name in names), len(steps))
        if states.max() >= len(steps) - 1:
            continue
        moves = bits.distinct_keys(states * len(steps.action.names) + steps.action.codes)[1]
        found = Stretches.of(steps, moves)
        if len(found.first):
            found = found.take(_is_trap(steps, states, moves, found, is_whole_state=view == 0))
        if len(found.first) and not (is_routine := _is_routine(steps, states, found)).all():
            return Traps(found.take(~is_routine), names)
    return None


def _views(steps: Steps) -> Iterator[list[str]]:
    """The columns by which to tell that nothing has changed: the state, and then what is steady in it."""
    if PREVIOUS_ACTION in steps.state:
        # Such a state only tells what was done. A call with other arguments, or a reply to another message, is new.
        yield steps.having_role(Role.TEXT)
        return
    yield steps.state
    rows = bits.spread(len(steps) - 1, _SAMPLE)
    rows = rows[steps.episode_of[rows] == steps.episode_of[rows + 1]]
    actions = steps.action.codes[rows]
    steady = []
    for name in steps.state:
        codes = steps.columns[name].take(np.append(rows, rows + 1)).as_labels().codes
        changes = np.bincount(actions, codes[: len(rows)] != codes[len(rows) :])
        if (changes < _RESTLESS * np.bincount(actions)).any():
            steady.append(name)
    if 0 < len(steady) < len(steps.state):
        yield steady


def _is_trap(steps: Steps, states: Array, moves: Array, found: Stretches, is_whole_state: bool) -> Array:
    is_last = order.edge(steps, is_first=False)[found.end - 1]
    after = np.minimum(found.end, len(steps) - 1)
    is_escape = ~is_last & (states[after] == states[after - found.period])
    number, repeats = found.by_cycle(), found.by_cycle(found.repeats)
    escapes, releases = found.by_cycle(is_escape), found.by_cycle(~is_last & ~is_escape)
    action = steps.action.codes[found.first]

    is_closed = releases <= _RELEASES * number
    # A slippery world frees the agent now and then from what is still a wall.
    is_futile = (found.period == 1) & (_idleness(steps, states, found, is_closed) <= _IDLE)
    is_rare = np.bincount(action)[action] <= _RARE * len(steps.episodes)
    is_held = (escapes <= _ESCAPES * repeats) | (2 * found.by_cycle(is_last) >= number)
    # Where every episode comes and is let go again, the agent is at rest, like a signal at an empty junction.
    is_at_rest = (releases >= _NEARLY_ALL * len(steps.episodes)) & (
        found.by_cycle(is_last) >= _NEARLY_ALL * len(steps.episodes)
    )
    is_candidate = (is_futile & ~is_at_rest) | (is_closed & (is_held | is_rare))

    further = (found.repeats - found.period) * ~is_closed
    waiting = np.bincount(action, further) / np.maximum(np.bincount(action, further + ~is_closed), 1)
    chance = np.where(is_futile, 0, waiting[action])
    is_trap = is_candidate & _is_unlikely(
        repeats - _FREE_ROUNDS * found.period * (escapes + releases), chance, found.cycle.max() + 1
    )

    # A move that is usually made once may at times go on and on.
    entry = moves[found.first]
    entries = np.bincount(moves, ~found.mask(len(steps), with_first_round=False))[entry]
    is_storm = is_closed & _is_unlikely(
        found.repeats / found.period, (np.bincount(entry)[entry] + 1) / (entries + 2), len(entry)
    )

    # With part of the state left out, only an action that usually changes the rest can be seen to change nothing.
    is_seen = is_whole_state | is_futile | (found.period > 1)
    chosen: Array = is_seen & (is_storm | (is_trap & (repeats >= 2 * found.period * number)))
    return chosen


def _idleness(steps: Steps, states: Array, found: Stretches, is_closed: Array) -> Array:
    """For each stretch, how often its action changes nothing: outside its cycle, and outside every closed one."""
    counted = ~found.take(is_closed).mask(len(steps)) & ~order.edge(steps, is_first=False)
    codes, action = steps.action.codes, steps.action.codes[found.first]
    idle = np.bincount(codes, counted & (states == np.roll(states, -1)))[action]
    taken = np.bincount(codes, counted)[action]
    own_idle, own = (found.by_cycle(sizes) * ~is_closed for sizes in (found.repeats, found.lengths))
    shares: Array = (np.maximum(idle - own_idle, 0) + 1) / (np.maximum(taken - own, 0) + 1)
    return shares


def _is_unlikely(repeats: Array, chance: Array, tried: int) -> Array:
    """Some waits are longer by nature than others, so each repetition counts for only half of its surprise."""
    unlikely: Array = -repeats * np.log(np.maximum(np.sqrt(chance), _LEAST_CHANCE)) > needed(tried)
    return unlikely


def _is_routine(steps: Steps, states: Array, found: Stretches) -> Array:
    """Staying where the reward or the goal is, or a round that is all that the agent ever does."""
    episodes, episode, number = steps.episodes, steps.episode_of[found.first], found.by_cycle()
    is_everywhere = number >= _NEARLY_ALL * len(episodes)
    is_routine: Array = is_everywhere & (found.period > 1) & (2 * found.period >= states.max())
    if episodes.success is not None:
        is_at_goal = (episodes.success[episode] == 1) & (found.end == episodes.starts[episode + 1])
        is_routine |= found.by_cycle(is_at_goal) >= _NEARLY_ALL * number
    for name in steps.having_role(Role.REWARD):
        rewards = np.nan_to_num(steps.columns[name].as_numbers().values.astype(float), posinf=1, neginf=-1)
        running, outside = np.append(0, np.cumsum(rewards)), ~found.mask(len(steps))
        earned = found.by_cycle(running[found.end] - running[found.first])
        is_costly_elsewhere = 2 * np.count_nonzero(outside & (rewards < 0)) > np.count_nonzero(outside)
        is_routine |= earned >= 0 if is_costly_elsewhere else earned > 0
    return is_routine
