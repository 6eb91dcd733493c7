"""Loops, and actions that change nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from ... import bits
from ...bits import Array
from ...log import groups, order
from ...log.evaluation import holds, values
from ...log.states import facts_at
from ...log.steps import Role, Steps
from ...logic.formulas import TRUE, Do, Formula, Recurs, all_of, any_of
from ...logic.terms import STATE
from .findings import Cycle, Loops, Move, Ratio, Suspect
from .stretches import Stretches, stuck
from .survey import Survey, commonest

_CYCLES = 50
_MOVES = 12
_RESTLESS = 0.25  # a column that changes this often under every action is a clock or a noisy sensor
_SAMPLE = 5_000
_NEARLY_ALL = 0.9


def find(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    for names in _views(steps):
        is_whole = names == steps.state
        states = _states(steps, names)
        found = stuck(steps, states, must_stall=not is_whole)
        if len(found.first):
            found = found.take(~_is_routine(steps, states, found))
            found = found.take(steps.episodes.having(survey.in_scope)[steps.episode_of[found.first]])
        if len(found.first):
            happens = found.mask(len(steps))
            loops = _described(steps, found, happens, names)
            subject = Recurs(STATE) if is_whole else any_of(Do.one(move.action) for move in _moves(loops))
            yield Suspect("loop", loops, subject, _where(survey, subject, happens, loops), happens)
            return


def _views(steps: Steps) -> Iterator[list[str]]:
    """The columns by which to tell that nothing has changed: the state, or else what is steady in it."""
    # A call with other arguments, or a reply to another message, is no repetition.
    yield steps.state + steps.having_role(Role.TEXT)
    rows = bits.spread(len(steps) - 1, _SAMPLE)
    rows = rows[steps.episode_of[rows] == steps.episode_of[rows + 1]]
    actions = steps.action.codes[rows]
    taken = np.bincount(actions)
    steady = []
    for name in steps.state:
        codes = steps.columns[name].take(np.append(rows, rows + 1)).as_labels().codes
        changes = np.bincount(actions, codes[: len(rows)] != codes[len(rows) :])
        if (changes < _RESTLESS * taken).any():
            steady.append(name)
    if 0 < len(steady) < len(steps.state) and not steps.having_role(Role.TEXT):
        yield steady


def _states(steps: Steps, names: list[str]) -> Array:
    if names == steps.state:
        return values(steps, STATE).as_labels().codes
    return groups.distinct((steps.columns[name] for name in names), len(steps))


def _is_routine(steps: Steps, states: Array, found: Stretches) -> Array:
    """Staying where the reward or the goal is, or a round that is all that the agent ever does."""
    episodes, episode = steps.episodes, steps.episode_of[found.first]
    number = np.bincount(found.cycle)

    def mean(values: Array) -> Array:
        means: Array = np.bincount(found.cycle, values)[found.cycle] / number[found.cycle]
        return means

    is_everywhere = number[found.cycle] >= _NEARLY_ALL * len(episodes)
    is_routine: Array = is_everywhere & (found.period > 1) & (2 * found.period >= states.max() + 1)
    if episodes.success is not None:
        is_routine |= (
            mean((episodes.success[episode] == 1) & (found.end == episodes.starts[episode + 1])) >= _NEARLY_ALL
        )
    for name in steps.having_role(Role.REWARD):
        rewards = np.nan_to_num(steps.columns[name].as_numbers().values).astype(float)
        running, outside = np.append(0, np.cumsum(rewards)), ~found.mask(len(steps))
        inside = mean((running[found.end] - running[found.first]) / (found.end - found.first))
        usual = np.median(rewards[outside]) if outside.any() else 0
        is_routine |= (inside > 0) | ((inside >= 0) & (usual < 0))
    return is_routine


def _described(steps: Steps, found: Stretches, happens: Array, names: Sequence[str]) -> Loops:
    episodes = steps.episodes
    sizes = np.bincount(found.cycle, found.end - found.first)
    largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _CYCLES)]
    shown = [name for name in names if steps.roles[name] == Role.STATE]
    is_last = order.edge(steps, is_first=False)
    is_unfinished = episodes.having(happens & is_last)
    return Loops(
        cycles=tuple(_cycle(steps, found.take(found.cycle == cycle), shown) for cycle in largest),
        size=np.count_nonzero(sizes),
        steps=steps.total(happens),
        episodes=np.count_nonzero(episodes.having(happens)),
        unfinished=Ratio(int(episodes.lengths[is_unfinished].sum()), len(steps)),
        unfinished_episodes=np.count_nonzero(is_unfinished),
        finish=_finish(steps, is_unfinished),
    )


def _cycle(steps: Steps, found: Stretches, names: Sequence[str]) -> Cycle:
    def move(row: int) -> Move:
        return Move(facts_at(steps, row, names), steps.action.names[steps.action.codes[row]])

    _, first_in_episode = np.unique(steps.episode_of[found.first], return_index=True)
    entries = found.first[first_in_episode]
    before = entries[entries > steps.episodes.starts[steps.episode_of[entries]]] - 1
    way_in = None
    if 2 * len(before) >= len(entries):
        ways = groups.distinct(
            [steps.action.take(before), *(steps.columns[name].take(before) for name in names)], len(before)
        )
        way_in = move(int(before[ways == commonest(ways)][0]))
    start = int(found.first[0])
    moves = tuple(move(row) for row in range(start, start + min(int(found.period[0]), _MOVES)))
    return Cycle(moves, int((found.end - found.first).sum()), len(entries), way_in)


def _finish(steps: Steps, is_unfinished: Array) -> str | None:
    last = steps.action.codes[steps.episodes.starts[1:] - 1]
    if not is_unfinished.any():
        return None
    untaken = ~np.isin(last, steps.action.codes[steps.episodes.spread(is_unfinished)])
    if not untaken.any():
        return None
    finish = commonest(last[untaken])
    return (
        steps.action.names[finish] if 2 * np.count_nonzero(last == finish) > np.count_nonzero(~is_unfinished) else None
    )


def _moves(loops: Loops) -> list[Move]:
    return [move for cycle in loops.cycles for move in cycle.moves]


def _where(survey: Survey, subject: Formula, happens: Array, loops: Loops) -> Formula:
    """A scope in which the subject picks out the loops."""
    in_subject = holds(survey.steps, subject) & survey.in_scope
    if np.count_nonzero(in_subject & happens) >= _NEARLY_ALL * np.count_nonzero(in_subject):
        return TRUE
    where = survey.locate(happens & in_subject, in_subject & ~happens, least_share=0.5)
    return any_of(all_of(move.state) for move in loops.cycles[0].moves) if where == TRUE else where
