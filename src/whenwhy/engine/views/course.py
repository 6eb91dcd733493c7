"""How the mix of actions and the episodes' results run over the log."""

from typing import Literal, NamedTuple

import numpy as np

from ...bits import Array
from ...log import groups
from ...log.columns import Labels
from ...log.steps import Steps
from .axes import are_apart, is_drawable
from .kinds import kinds_of

_PARTS = 40
_KINDS = 7  # the rest count as one


class Results(NamedTuple):
    """The mean, lowest and highest of each part; NaN where none is known."""

    measure: Literal["return", "success", "length"]
    has_spread: bool  # false where every value is 0 or 1, so that the lowest and highest say nothing
    mean: Array
    lowest: Array
    highest: Array


class Course(NamedTuple):
    """The log in consecutive parts: of episodes, or of steps if it is all one episode."""

    firsts: tuple[str, ...]  # the name of each part's first episode, or the number of its first step
    size: float  # the episodes or steps of a part, on average
    mix: Array  # for each part, its steps with each of the commonest codes of `kinds_of`, then with all others
    results: Results | None
    joins: tuple[int, ...]  # the parts with which another log begins


def course(steps: Steps, among: Array) -> Course | None:
    """None if there is too little to show a course."""
    episodes = steps.episodes
    if len(episodes) == 1:
        rows = np.flatnonzero(among)
        if len(rows) < 2 * _PARTS:
            return None
        starts = rows[_cuts(len(rows), _PARTS)]
        numbers = tuple(map(str, steps.number_of(starts).tolist()))
        return Course(numbers, len(rows) / len(starts), _mix(steps, among, starts), None, ())
    chosen = np.flatnonzero(episodes.having(among))
    if len(chosen) < 3:
        return None
    joins = np.flatnonzero(np.diff(episodes.log.codes[chosen])) + 1
    if len(joins) > 1:  # a file for each episode, say
        joins = joins[:0]
    parts = _PARTS if len(chosen) <= _PARTS or len(chosen) >= 10 * _PARTS else _PARTS // 2  # fewer are less noisy
    cuts = np.concatenate(
        [
            first + _cuts(end - first, max(1, round(parts * (end - first) / len(chosen))))
            for first, end in zip([0, *joins], [*joins, len(chosen)], strict=True)
        ]
    )
    return Course(
        firsts=tuple(episodes.names[episode] for episode in chosen[cuts].tolist()),
        size=len(chosen) / len(cuts),
        mix=_mix(steps, among, episodes.starts[chosen[cuts]]),
        results=_results(steps, chosen, cuts),
        joins=tuple(np.searchsorted(cuts, joins).tolist()),
    )


def _cuts(size: int, parts: int) -> Array:
    parts = min(size, parts)
    return np.arange(parts) * size // parts


def _mix(steps: Steps, among: Array, starts: Array) -> Array:
    codes = np.minimum(kinds_of(steps).codes, _KINDS)
    parts = map(slice, starts.tolist(), [*starts[1:].tolist(), len(steps)])
    return np.array([np.bincount(codes[part][among[part]], minlength=_KINDS + 1) for part in parts])


def _results(steps: Steps, chosen: Array, cuts: Array) -> Results | None:
    """By the first of these measures in which episodes differ."""
    episodes = steps.episodes
    part = np.searchsorted(cuts, np.arange(len(chosen)), side="right") - 1
    measures: dict[Literal["return", "success", "length"], Array | None] = {
        "return": episodes.returns,
        "success": episodes.success,
        "length": episodes.lengths,
    }
    for measure, every in measures.items():
        if every is None:
            continue
        values = every[chosen].astype(float)
        is_known = is_drawable(values)
        if is_known.any() and are_apart(values[is_known].min(), values[is_known].max()):
            known, parts = values[is_known], Labels(part[is_known], [""] * len(cuts))
            return Results(
                measure,
                not np.isin(known, (0, 1)).all(),
                groups.aggregate("mean", known, parts),
                groups.aggregate("lowest", known, parts),
                groups.aggregate("highest", known, parts),
            )
    return None
