"""Particular observed states: witnesses, near misses, and where in the log they are."""

import numpy as np

from .. import bits
from ..bits import Array
from ..formula import Formula, negate, operands, push_negations
from ..logs.log import Log
from .findings import Case, Literals
from .primes import Obstacles
from .work import Work

_PLACES = 3
_CHUNK = 1 << 20
_COMPARED_STATES = 400


def heaviest(log: Log, models: Array, most: int) -> list[int]:
    """Of a set of models, those with the most steps."""
    return _top(log.steps * models, most)


def case(log: Log, models: Array | list[int], facts: Literals) -> Case:
    chosen = np.asarray(models)
    steps = np.bincount(log.action_of[chosen], log.steps[chosen]).astype(np.int64)
    actions = tuple((log.actions[action], int(steps[action])) for action in _top(steps, len(steps)))
    return Case(facts, actions, _places(log, chosen))


def state_facts(log: Log, state: int) -> Literals:
    """The literals of a state, true ones first."""
    codes = np.flatnonzero(log.literal_rows(np.array([state]))[0]).tolist()
    return tuple(map(log.literal, sorted(codes, key=lambda code: code & 1)))


def witnesses(log: Log, models: Array, most: int) -> tuple[Case, ...]:
    return tuple(case(log, [model], state_facts(log, log.state_of[model])) for model in heaviest(log, models, most))


def whole_states(log: Log, weights: Array, most: int, within: Array) -> tuple[Case, ...]:
    """The states of greatest weight, each with all its actions."""
    return tuple(
        case(log, np.flatnonzero((log.state_of == state) & within), state_facts(log, state))
        for state in _top(weights, most)
    )


def nearest(log: Log, scope: Array, candidates: Array, most: int) -> tuple[Case, ...]:
    """The candidate models closest to some state of the scope, each by the facts in which it differs."""
    anchors = log.state_of[heaviest(log, scope, _COMPARED_STATES)]
    models = np.flatnonzero(candidates)
    words, anchor_words = bits.as_words(log.states[log.state_of[models]]), bits.as_words(log.states[anchors])
    anchor_words = anchor_words[: max(1, 40_000_000 // words.size)]
    distance, anchor = np.full(len(models), 1 << 30), np.zeros(len(models), np.int64)
    for index, row in enumerate(anchor_words):
        closer = (here := bits.count(words ^ row)) < distance
        distance[closer], anchor[closer] = here[closer], index
    found: dict[Literals, list[int]] = {}
    for index in np.lexsort((-log.steps[models], distance))[: 20 * most].tolist():
        theirs, ours = log.literal_rows(np.array([log.state_of[models[index]], anchors[anchor[index]]]))
        differences = sorted(np.flatnonzero(theirs & ~ours).tolist(), key=lambda code: code & 1)
        found.setdefault(tuple(map(log.literal, differences)), []).append(int(models[index]))
    return tuple(case(log, alike[:1], facts) for facts, alike in list(found.items())[:most])


def impossible_part(log: Log, given: Formula, most: int) -> tuple[Literals, bool, tuple[Case, ...]]:
    """For a condition that never holds: a smallest part that never does, and the states that come closest."""
    parts = operands("and", push_negations(given))
    holds = np.array([log.where(part) for part in parts])
    obstacles = Obstacles(bits.to_ints(bits.pack(holds)), (1 << len(log.steps)) - 1)
    part, is_smallest = obstacles.smallest((1 << len(parts)) - 1, [0] * len(parts), Work(200_000)) or ((), False)
    met = holds.sum(axis=0)
    found: list[Case] = []
    closest = met == met.max()
    while closest.any() and len(found) < most and met.max():
        pattern = holds[:, heaviest(log, closest, 1)[0]]
        alike = (holds == pattern[:, None]).all(axis=0)
        found.append(case(log, np.flatnonzero(alike), tuple(negate(parts[i]) for i in np.flatnonzero(~pattern))))
        closest &= ~alike
    return tuple(parts[index] for index in part), is_smallest, tuple(found)


def _top(weights: Array, most: int) -> list[int]:
    present = np.flatnonzero(weights)
    if len(present) > 4 * most:
        present = present[weights[present] >= np.partition(weights[present], -most)[-most]]
    top: list[int] = present[np.argsort(-weights[present], kind="stable")][:most].tolist()
    return top


def _places(log: Log, models: Array) -> tuple[tuple[str, int], ...]:
    timeline = log.timeline
    if timeline is None:
        return ()
    is_chosen = np.zeros(len(log.steps), bool)
    is_chosen[models] = True
    wanted = np.append(is_chosen[log.records.model], False)
    rows: list[int] = []
    for start in range(0, len(timeline.record), _CHUNK):
        rows += (np.flatnonzero(wanted[timeline.record[start : start + _CHUNK]])[:_PLACES] + start).tolist()
        if len(rows) >= _PLACES:
            break
    runs = np.searchsorted(timeline.run_start, rows[:_PLACES], side="right") - 1
    return tuple(
        (timeline.episodes[timeline.run_episode[run]], int(timeline.run_step[run] + row - timeline.run_start[run]))
        for row, run in zip(rows, runs, strict=False)
    )
