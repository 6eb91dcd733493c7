"""Particular observed states, and where in the log they are."""

from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..circuit.compiled import Compiled
from ..circuit.encoding import impossible_states
from ..log import groups
from ..log.log import Log
from ..log.states import alike, fact_at
from ..log.steps import Role, Steps
from ..logic.formulas import Flag, Formula, Not, unsigned
from .counting import by_action, largest, weights_at

_PLACES = 3
_SAMPLED_STEPS = 50_000


class Place(NamedTuple):
    episode: str
    step: int
    action: str
    row: int  # its position among the steps


class Case(NamedTuple):
    """An observed state. Of the steps that it was drawn from, those that meet its facts are those that it counts."""

    facts: tuple[Formula, ...]
    actions: tuple[tuple[str, int], ...]  # with their steps, most frequent first
    places: tuple[Place, ...]  # the first few
    details: tuple[Formula, ...] = ()  # the messages or attributes at the first of them


def places(steps: Steps, rows: Array) -> tuple[Place, ...]:
    """None in a log that has no order."""
    if steps.weights is not None:
        return ()
    columns = (steps.episodes.of(rows), steps.number_of(rows), steps.action.codes[rows], rows)
    return tuple(
        Place(steps.episodes.names[episode], int(number), steps.action.names[action], row)
        for episode, number, action, row in zip(*(column.tolist() for column in columns), strict=True)
    )


def witnesses(log: Log, among: Array, most: int, with_action: bool = True) -> tuple[Case, ...]:
    """The commonest states among some steps, each with one action or with all of its actions."""
    steps, rows = log.steps, np.flatnonzero(among)
    if not len(rows):
        return ()
    sample = rows[bits.spread(len(rows), max(_SAMPLED_STEPS, 2 * most))]
    columns = [steps.columns[name].take(sample) for name in varying_state(log)]
    kinds = groups.distinct([*columns, steps.action.take(sample)] if with_action else columns, len(sample))
    first = np.unique(kinds, return_index=True)[1]
    weight = np.bincount(kinds, weights_at(steps, sample))
    found = []
    for row in sample[first[np.lexsort((first, -weight))[:most]]].tolist():
        facts, same = identify(log, row)
        same = same[among[same]]
        found.append(case(steps, facts, alike(steps.action, same, row) if with_action else same))
    return tuple(sorted(found, key=lambda case: -sum(steps for _, steps in case.actions)))


def case(steps: Steps, facts: tuple[Formula, ...], rows: Array) -> Case:
    shown = steps.having_role(Role.TEXT) or steps.having_role(Role.DETAIL)
    details = tuple(fact_at(steps, name, int(rows[0])) for name in shown)
    return Case(facts, actions_at(steps, rows), places(steps, rows[:_PLACES]), details)


def actions_at(steps: Steps, rows: Array) -> tuple[tuple[str, int], ...]:
    """With their steps, most frequent first."""
    counts = by_action(steps, rows)
    return tuple((steps.action.names[action], int(counts[action])) for action in largest(counts))


def varying_state(log: Log) -> list[str]:
    steps = log.steps
    return [
        name for name in steps.state if Flag(name) not in log.cases.constants or steps.columns[name].missing is not None
    ]


def identify(log: Log, row: int) -> tuple[tuple[Formula, ...], Array]:
    """A step's state, and the steps that share it. What is false is said only where it is needed to tell them."""
    steps, rows = log.steps, None
    facts = {name: fact_at(steps, name, row) for name in varying_state(log)}
    needed = []
    for name, fact in sorted(facts.items(), key=lambda item: isinstance(item[1], Not)):
        before, rows = len(steps) if rows is None else len(rows), alike(steps.columns[name], rows, row)
        if len(rows) < before or fact == unsigned(fact):
            needed.append(fact)
    return tuple(needed), np.arange(len(steps)) if rows is None else rows


def ruled_out(compiled: Compiled, among: Array) -> tuple[tuple[Case, ...], int]:
    """Logged states that the encoding makes impossible, and all their steps."""
    log = compiled.log
    states = impossible_states(log.cases, compiled.encoding)
    if not len(states):
        return (), 0
    is_ruled_out = among & np.isin(log.cases.state_of, states)[log.cases.model_of]
    return witnesses(log, is_ruled_out, _PLACES, with_action=False), log.steps.total(is_ruled_out)
