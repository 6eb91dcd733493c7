"""Loops, and actions that change nothing: their states, the way in, and what they cost."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...bits import Array
from ...log import groups, order
from ...log.evaluation import holds
from ...log.states import facts_at
from ...log.steps import Role, Steps
from ...logic.formulas import TRUE, Do, Formula, Recurs, all_of, any_of
from ...logic.terms import STATE
from .findings import Cycle, Loops, Move, Suspect
from .rates import Ratio, commonest
from .stretches import Stretches
from .survey import Survey

_CYCLES = 30
_MOVES = 12
_MOSTLY = 0.8


def find(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    if survey.traps is None:
        return
    found, names = survey.traps
    in_scope = np.append(0, np.cumsum(survey.in_scope))
    found = found.take(in_scope[found.end] > in_scope[found.first])
    if len(found.first):
        happens = found.mask(len(steps))
        loops = _described(steps, found, happens, [name for name in names if steps.roles[name] == Role.STATE])
        actions = any_of(Do.one(move.action) for cycle in loops.cycles for move in cycle.moves)
        subject = Recurs(STATE) if len(names) >= len(steps.state) else actions
        yield Suspect("loop", loops, subject, _where(survey, subject, happens, loops), happens)


def _described(steps: Steps, found: Stretches, happens: Array, names: Sequence[str]) -> Loops:
    episodes = steps.episodes
    sizes = np.bincount(found.cycle, found.lengths)
    largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _CYCLES)]
    is_unfinished = episodes.having(happens & order.edge(steps, is_first=False)) & episodes.are_marked
    return Loops(
        cycles=tuple(_cycle(steps, found.take(found.cycle == cycle), names) for cycle in largest),
        size=int(np.count_nonzero(sizes)),
        steps=steps.total(happens),
        episodes=int(episodes.having(happens).sum()),
        unfinished=Ratio(int(episodes.lengths[is_unfinished].sum()), len(steps)),
        unfinished_episodes=int(is_unfinished.sum()),
        finish=_finish(steps, is_unfinished),
    )


def _cycle(steps: Steps, found: Stretches, names: Sequence[str]) -> Cycle:
    def move(row: int) -> Move:
        return Move(facts_at(steps, row, names), steps.action.names[steps.action.codes[row]])

    entries = found.first[np.unique(steps.episode_of[found.first], return_index=True)[1]]
    before = entries[entries > steps.episodes.starts[steps.episode_of[entries]]] - 1
    way_in = None
    if len(before):
        columns = [steps.action, *(steps.columns[name] for name in names)]
        ways = groups.distinct((column.take(before) for column in columns), len(before))
        way_in = move(int(before[ways == commonest(ways)][0]))
    start = int(found.first[0])
    moves = tuple(move(row) for row in range(start, start + min(int(found.period[0]), _MOVES)))
    return Cycle(moves, int(found.lengths.sum()), len(entries), way_in)


def _finish(steps: Steps, is_unfinished: Array) -> str | None:
    """The action that ends most of the other episodes, if the unfinished ones never take it."""
    last = steps.action.codes[steps.episodes.starts[1:] - 1][~is_unfinished]
    if not len(last) or 2 * np.count_nonzero(last == commonest(last)) <= len(last):
        return None
    is_taken = steps.episodes.having(steps.action.codes == commonest(last))
    return None if (is_taken & is_unfinished).any() else steps.action.names[commonest(last)]


def _where(survey: Survey, subject: Formula, happens: Array, loops: Loops) -> Formula:
    """A scope in which the subject picks out the loops."""
    in_subject = holds(survey.steps, subject) & survey.in_scope
    if np.count_nonzero(in_subject & happens) >= _MOSTLY * np.count_nonzero(in_subject):
        return TRUE
    where = survey.locate(happens & in_subject, in_subject & ~happens)
    return any_of(all_of(move.state) for move in loops.cycles[0].moves) if where == TRUE else where
