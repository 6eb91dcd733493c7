"""Loops, and actions that change nothing: their states, the way in, and what they cost."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....bits import Array
from ....log import groups, order
from ....log.evaluation import holds, values
from ....log.states import facts_at
from ....log.steps import Steps
from ....logic.formulas import TRUE, Compare, Do, Flag, Formula, Not, Recurs, all_of, any_of, conjoin
from ....logic.terms import STATE, Times
from ....readers.history import CALL_FAILED, CALL_REPEATED, PREVIOUS_ACTION
from ...counting import by_action, largest
from ...witnesses import varying_state
from ..findings import Cycle, Loops, Move, Retries, Suspect
from ..pockets import LEAST_STEPS
from ..rates import Ratio, commonest
from ..stretches import Stretches
from ..survey import Survey
from ..traps import traps

_CYCLES = 30
_MOVES = 12
_FACTS = 8
_EXACT, _CLOSE = 0.97, 0.85  # as F1


def find(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    if CALL_REPEATED in steps.columns:
        yield from _retries(steps)
    if (trapped := traps(steps)) is None:
        return
    found, names = trapped
    in_scope = np.append(0, np.cumsum(survey.in_scope))
    found = found.take(in_scope[found.end] > in_scope[found.first])
    if len(found.first):
        # These are the steps that the finding's question counts, and a state only recurs after the first round.
        happens = found.mask(len(steps), with_first_round=names != steps.state)
        shown = [name for name in varying_state(survey.log) if name in names]
        loops = _described(steps, found, happens, shown, steps.total(order.sometime(steps, survey.in_scope)))
        subject, scope, size = _reproduction(survey, happens, loops, names)
        yield Suspect("loop", loops._replace(steps=size), subject, scope, happens)


def _retries(steps: Steps) -> Iterator[Suspect]:
    in_vain = conjoin(Flag(CALL_REPEATED), Flag(CALL_FAILED))
    happens = holds(steps, in_vain)
    if (times := by_action(steps, happens)).sum() >= LEAST_STEPS:
        names = tuple(steps.action.names[code] for code in largest(times))
        yield Suspect("loop", Retries(names, int(times.sum())), in_vain, TRUE, happens)


def _described(steps: Steps, found: Stretches, happens: Array, names: Sequence[str], whole: int) -> Loops:
    episodes = steps.episodes
    sizes = np.bincount(found.cycle, found.lengths)
    is_unfinished = episodes.having(happens & order.edge(steps, is_first=False)) & episodes.are_marked
    return Loops(
        cycles=tuple(_cycle(steps, found.take(found.cycle == cycle), names) for cycle in largest(sizes, _CYCLES)),
        size=int(np.count_nonzero(sizes)),
        steps=steps.total(happens),
        episodes=int(episodes.having(happens).sum()),
        unfinished=Ratio(int(episodes.lengths[is_unfinished].sum()), whole),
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
    return Cycle(moves, int(found.lengths.sum()), len(entries), int(found.lengths.max()), way_in)


def _finish(steps: Steps, is_unfinished: Array) -> str | None:
    """The action that ends most of the other episodes, if the unfinished ones never take it."""
    last = steps.action.codes[steps.episodes.starts[1:] - 1][~is_unfinished]
    if not len(last) or 2 * np.count_nonzero(last == commonest(last)) <= len(last):
        return None
    is_taken = steps.episodes.having(steps.action.codes == commonest(last))
    return None if (is_taken & is_unfinished).any() else steps.action.names[commonest(last)]


def _reproduction(survey: Survey, happens: Array, loops: Loops, names: list[str]) -> tuple[Formula, Formula, int]:
    """The subject and scope that best pick out the loops, and their count, if that can stand for the loops' own."""
    steps, tried = survey.steps, []
    for subject, scope in _questions(survey, happens, loops, names):
        counted = holds(steps, conjoin(subject, scope)) & survey.in_scope
        fit = 2 * steps.total(counted & happens) / (steps.total(counted) + steps.total(happens))
        tried.append((fit, subject, scope, steps.total(counted)))
        if fit >= _EXACT:
            break
    fit, subject, scope, size = max(tried, key=lambda entry: entry[0])
    return subject, scope, size if fit >= _CLOSE else loops.steps


def _questions(survey: Survey, happens: Array, loops: Loops, names: list[str]) -> Iterator[tuple[Formula, Formula]]:
    """Subjects with scopes, the plainest first."""
    steps, moves = survey.steps, [move for cycle in loops.cycles for move in cycle.moves]
    subject = Recurs(STATE) if names == steps.state else any_of(Do.one(move.action) for move in moves)
    yield subject, TRUE
    if PREVIOUS_ACTION not in steps.state:
        if sum(len(move.state) for move in moves) <= _FACTS:
            yield subject, any_of(all_of(move.state) for move in moves)
        in_subject = holds(steps, subject) & survey.in_scope
        yield subject, survey.locate(happens & in_subject, in_subject & ~happens)
    action = Do.one(moves[0].action)
    times = values(steps, Times(action)).as_numbers().values[happens & holds(steps, action)]
    yield action, Not(Compare(Times(action), "<", float(times.min())))
