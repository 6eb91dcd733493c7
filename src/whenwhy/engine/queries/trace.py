"""Some steps in order, with repeats folded."""

from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...log import groups
from ...log.log import Log
from ...log.states import facts_at
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Trace
from ..extent import Extent
from ..inquiry import Inquiry
from ..outlines import Fold, Outline, fold, outlines
from ..witnesses import Case, Place, case, identify, places, varying_state

_STRETCHES, _STEPS_IN_FULL = 14, 20_000
_ROUNDS = 3  # of the same states, before the agent is called stuck


class Stretch(NamedTuple):
    first: Place
    last: Place
    fold: Fold
    facts: tuple[Formula, ...]  # the state as it begins: all of it for the first stretch, and then what has changed
    details: tuple[Formula, ...]  # the messages or attributes that are new
    stuck: Case | None  # where its states start to repeat for good, if they do


class Traced(NamedTuple):
    extent: Extent
    outline: Outline  # of the first episode in scope, which is the one that is traced
    episodes: int  # in scope
    stretches: tuple[Stretch, ...]
    steps_left: int  # of that episode's steps in scope, those after the last stretch


def evaluate(compiled: Compiled, query: Trace, in_full: bool) -> Traced:
    inquiry = Inquiry(compiled, TRUE, query.scope)
    steps, state = inquiry.steps, varying_state(inquiry.log)
    steps.require_order()
    episodes = np.flatnonzero(steps.episodes.having(inquiry.in_scope))
    start, end = steps.episodes.starts[episodes[0] : episodes[0] + 2]
    rows = np.flatnonzero(inquiry.in_scope[start:end]) + start
    stretches: list[Stretch] = []
    known: set[Formula] = set()
    for part in fold(steps.action.take(rows[:_STEPS_IN_FULL]))[: None if in_full else _STRETCHES]:
        ends = rows[[part.first, part.first + part.size - 1]]
        now, details = facts_at(steps, ends[0], state), case(steps, (), ends[:1]).details
        changed = tuple(fact for fact in now if fact not in known) if stretches else identify(inquiry.log, ends[0])[0]
        news = tuple(detail for detail in details if detail not in known)
        first, last = places(steps, ends)
        stretches.append(Stretch(first, last, part, changed, news, _stuck(inquiry.log, rows, part)))
        known = {*now, *details}
    left = len(rows) - sum(stretch.fold.size for stretch in stretches)
    return Traced(inquiry.extent, outlines(steps, episodes[:1])[0], len(episodes), tuple(stretches), left)


def _stuck(log: Log, rows: Array, part: Fold) -> Case | None:
    rows, period, state = rows[part.first : part.first + part.size], len(part.cycle), varying_state(log)
    if part.times < _ROUNDS or not state:
        return None
    kinds = groups.distinct((log.steps.columns[name].take(rows) for name in state), len(rows))
    start = int(np.flatnonzero(kinds[period:] != kinds[:-period]).max(initial=-1)) + 1
    if len(rows) - start < _ROUNDS * period:
        return None
    return case(log.steps, identify(log, int(rows[start]))[0], rows[start:])
