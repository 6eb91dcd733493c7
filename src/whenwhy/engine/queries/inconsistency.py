"""The raw states in which the agent takes more than one action."""

from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.columns import Cells, Numbers
from ...logic.formulas import TRUE
from ...logic.queries import Inconsistency
from ..counting import largest, state_codes, weights_at
from ..extent import Extent
from ..inquiry import Inquiry
from ..witnesses import Case, actions_at, identify, places

_CASES, _CASES_IN_FULL = 4, 1_000
_PLACES = 3
_GLANCE = 1_000


class Result(NamedTuple):
    extent: Extent
    states: int
    repeated_states: int  # those with more than one step
    repeated_steps: int
    mixed_states: int  # those with more than one action
    mixed_steps: int
    departures: int  # the steps that do not have their state's usual action
    cases: tuple[Case, ...]  # the states with most of them; the places are departures


def evaluate(compiled: Compiled, query: Inconsistency, in_full: bool) -> Result:
    inquiry = Inquiry(compiled, TRUE, query.scope)
    steps, rows = inquiry.steps, np.flatnonzero(inquiry.in_scope)
    if steps.weights is None and any(_never_repeats(steps.columns[name], rows) for name in steps.state):
        return Result(inquiry.extent, len(rows), 0, 0, 0, 0, 0, ())
    state = bits.distinct_keys(state_codes(steps)[rows])[1]
    actions = len(steps.action.names)
    pairs, pair = bits.distinct_keys(state * actions + steps.action.codes[rows])
    pair_steps = np.bincount(pair, weights_at(steps, rows)).astype(np.int64)
    starts = np.flatnonzero(np.diff(pairs // actions, prepend=-1))
    visits = np.add.reduceat(pair_steps, starts)
    departures = visits - np.maximum.reduceat(pair_steps, starts)
    mixed = np.flatnonzero(departures)

    cases = []
    for worst in largest(departures, _CASES_IN_FULL if in_full else _CASES):
        at = rows[state == worst]
        taken = actions_at(steps, at)
        departing = at[steps.action.codes[at] != steps.action.index[taken[0][0]]]
        cases.append(Case(identify(inquiry.log, int(at[0]))[0], taken, places(steps, departing[:_PLACES])))
    return Result(
        extent=inquiry.extent,
        states=len(visits),
        repeated_states=int(np.count_nonzero(visits > 1)),
        repeated_steps=int(visits[visits > 1].sum()),
        mixed_states=len(mixed),
        mixed_steps=int(visits[mixed].sum()),
        departures=int(departures.sum()),
        cases=tuple(cases),
    )


def _never_repeats(column: Cells, rows: Array) -> bool:
    """Sorting one number is far quicker than numbering the states, and a sample rules most columns out."""
    return isinstance(column, Numbers) and all(
        (ordered[:-1] < ordered[1:]).all()
        for ordered in (np.sort(column.values[some]) for some in (rows[:_GLANCE], rows))
    )
