"""Which repetitions are more than waiting, luck or the agent's very job.

A stretch ends in one of three ways: the episode ends, the agent escapes by another action, or the world releases it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log import groups, order
from ...log.steps import Role, Steps
from ...readers.history import PREVIOUS_ACTION
from ..counting import by_action, state_codes
from ..statistics.chance import needed
from .rates import Ratio, surprise_of
from .stretches import Stretches, never_recur

_ESCAPES = 0.06  # a step; an agent that leaves a cycle more often than this means to
_RELEASES = 0.25  # of a cycle's stretches; if the world ends more of them, the agent was waiting for it
_FREE_ROUNDS = 2  # before an escape or a release, that count for nothing
_SLIPS = 0.15  # a step
_IDLE = 0.25  # an action that changes nothing more often than this is not meant to change anything
_LONG = (4, 8, 16)  # rounds after the first
_RARE = 0.15  # of the times that an action is begun
_LEAST_GOING_ON = 0.3
_FAR_MORE = 4
_STORMS = 100  # about as many as are tried
_LEAST_CHANCE = 0.5  # of one more repetition, however seldom others were seen
_RESTLESS = 0.25  # a column that changes this often under every action is a clock or a noisy sensor
_ROUNDING = 1e-6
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
        if never_recur(steps, names):
            continue
        if names == steps.state:
            states = state_codes(steps)
        else:
            states = groups.distinct((steps.columns[name] for name in names), len(steps))
        moves = bits.distinct_keys(states * len(steps.action.names) + steps.action.codes)[1]
        found = Stretches.of(steps, moves)
        if len(found.first):
            found = found.take(_is_trap(steps, states, found, is_whole_state=view == 0))
        if len(found.first) and not (is_routine := _is_routine(steps, found)).all():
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


def _is_trap(steps: Steps, states: Array, found: Stretches, is_whole_state: bool) -> Array:
    is_last = order.edge(steps, is_first=False)[found.end - 1]
    after = np.minimum(found.end, len(steps) - 1)
    # Where the state is only what was done and said, it is always the agent that moves on.
    is_escape = ~is_last & ((states[after] == states[after - found.period]) | (PREVIOUS_ACTION in steps.state))
    is_release = ~is_last & ~is_escape
    number, repeats = found.by_cycle(), found.by_cycle(found.repeats)
    ends, escapes, releases = map(found.by_cycle, (is_last, is_escape, is_release))

    is_closed = releases <= _RELEASES * number
    is_held = is_closed & ((escapes <= _ESCAPES * repeats) | (2 * ends >= number))
    # A slippery world frees the agent now and then from what is still a wall, or a round that leads nowhere.
    is_wall = _idleness(steps, states, found, is_closed) <= _IDLE
    is_futile = np.where(found.period == 1, is_wall, (releases + escapes <= _SLIPS * repeats) & (releases > 0))
    # Where every episode is let go and comes back, the agent is at rest, like a signal at an empty junction.
    is_at_rest = np.minimum(releases, ends) >= _NEARLY_ALL * len(steps.episodes)

    action, further = steps.action.codes[found.first], (found.repeats - found.period) * ~is_closed
    waiting = np.bincount(action, further) / np.maximum(np.bincount(action, further + ~is_closed), 1)
    # Some waits are longer by nature than others, so each repetition counts for only half of its surprise.
    chance = np.maximum(np.sqrt(waiting[action] * ~is_futile), _LEAST_CHANCE)
    telling = repeats - found.period * (number + _FREE_ROUNDS * (escapes + releases))
    is_trap = (is_held | (is_futile & ~is_at_rest)) & (-telling * np.log(chance) > needed(found.cycle.max() + 1))

    # With part of the state left out, only an action that usually changes the rest can be seen to change nothing.
    kinds = found.period * len(steps.action.names) + action
    is_sure = (is_trap | _is_storm(steps, found, kinds, is_release)) & (is_whole_state | is_futile | (found.period > 1))
    # A random move may cut a stretch short of proving itself, where others like it do.
    is_alike = np.isin(kinds, kinds[is_sure]) & is_closed & (found.repeats >= _LONG[0] * found.period)
    chosen: Array = is_sure | (is_alike & (PREVIOUS_ACTION not in steps.state))
    return chosen


def _is_storm(steps: Steps, found: Stretches, kinds: Array, is_release: Array) -> Array:
    """An action that is usually taken once or twice, and at times far more often than those stretches would suggest."""
    is_storm, rounds = np.zeros(len(found.first), bool), found.repeats // found.period
    fresh = by_action(steps, ~found.mask(len(steps), with_first_round=False))
    for kind in bits.distinct(kinds[rounds >= _LONG[0]]):
        is_kind = kinds == kind
        size, short = int(is_kind.sum()), rounds[is_kind & (rounds < _LONG[0])]
        going_on = max(np.count_nonzero(short == 2) / (np.count_nonzero(short == 1) + 1), _LEAST_GOING_ON)
        for least in _LONG:
            is_long = is_kind & (rounds >= least)
            long, expected = Ratio(int(is_long.sum()), size), Ratio.known(min(going_on, 1) ** (least - 1))
            is_rare = long.part <= _RARE * fresh[kind % len(steps.action.names)]
            is_far_more = long.share >= _FAR_MORE * expected.share and surprise_of(long, expected) > needed(_STORMS)
            if is_rare and is_far_more and is_release[is_long].mean() <= _RELEASES:
                is_storm |= is_long
    return is_storm


def _idleness(steps: Steps, states: Array, found: Stretches, is_closed: Array) -> Array:
    """For each stretch, how often its action changes nothing: outside its cycle, and outside every closed one."""
    counted = ~found.take(is_closed).mask(len(steps)) & ~order.edge(steps, is_first=False)
    codes, action = steps.action.codes, steps.action.codes[found.first]
    idle = np.bincount(codes, counted & (states == np.roll(states, -1)))[action]
    taken = np.bincount(codes, counted)[action]
    own_idle, own = (found.by_cycle(sizes) * ~is_closed for sizes in (found.repeats, found.lengths))
    shares: Array = (np.maximum(idle - own_idle, 0) + 1) / (np.maximum(taken - own, 0) + 1)
    return shares


def _is_routine(steps: Steps, found: Stretches) -> Array:
    """Staying where the reward or the goal is, or a round that is the agent's job, as a thermostat's is."""
    episodes, episode, number = steps.episodes, steps.episode_of[found.first], found.by_cycle()
    is_routine = np.zeros(len(number), bool)
    if episodes.success is not None:
        is_at_goal = (episodes.success[episode] == 1) & (found.end == episodes.starts[episode + 1])
        is_routine |= found.by_cycle(is_at_goal) >= _NEARLY_ALL * number
    is_common = len(bits.distinct(episode)) >= _NEARLY_ALL * len(episodes)
    if rewarded := steps.having_role(Role.REWARD):
        rewards = np.nan_to_num(steps.columns[rewarded[0]].as_numbers().values.astype(float), posinf=1, neginf=-1)
        running, elsewhere = np.append(0, np.cumsum(rewards)), rewards[~found.mask(len(steps))]
        earned = found.by_cycle(running[found.end] - running[found.first]) / found.by_cycle(found.lengths)
        usual = np.median(elsewhere) if len(elsewhere) else 0
        is_routine |= (earned > 0) | ((earned > usual + _ROUNDING) & (is_common | (earned == 0)))
    elif episodes.success is None:
        is_routine |= is_common & (found.period > 1)
    return is_routine
