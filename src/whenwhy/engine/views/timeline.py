"""One episode along its steps: when each action was taken, and how a few columns moved."""

from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Flags, Labels
from ...log.steps import Role, Steps
from ...readers.history import ALREADY_DID
from ..counting import largest
from .axes import is_drawable
from .kinds import kinds_of

_MOMENTS = 240
_LANES, _TRACKS = 14, 5


class Lane(NamedTuple):
    action: str | None  # None for all those without a lane
    kind: int  # a code of `kinds_of`, or -1
    taken: Array  # at each moment


class Track(NamedTuple):
    column: str
    is_flag: bool
    values: Array  # the mean at each moment; NaN where missing
    lowest: float
    highest: float


class Timeline(NamedTuple):
    """A moment is one step, or several in a long episode."""

    episode: str
    length: int
    numbers: Array  # of each moment's first step
    lanes: tuple[Lane, ...]  # as the actions first occur
    tracks: tuple[Track, ...]
    marked: int | None  # a moment


def timeline(steps: Steps, row: int, is_marked: bool = False) -> Timeline:
    """Of the episode that has this step."""
    episode = int(steps.episodes.of(np.array([row]))[0])
    rows = np.arange(*steps.episodes.starts[episode : episode + 2])
    moments = min(len(rows), _MOMENTS)
    starts = np.arange(moments) * len(rows) // moments
    marked = int(np.searchsorted(rows[starts], row, side="right")) - 1 if is_marked else None
    lanes, tracks = _lanes(steps, rows, starts), _tracks(steps, rows, starts)
    return Timeline(steps.episodes.names[episode], len(rows), steps.number_of(rows[starts]), lanes, tracks, marked)


def _lanes(steps: Steps, rows: Array, starts: Array) -> tuple[Lane, ...]:
    kinds = kinds_of(steps).take(rows)
    actions = steps.action.take(rows)
    if len(bits.distinct(actions.codes)) > _LANES:
        actions = kinds
    codes, firsts, counts = np.unique(actions.codes, return_index=True, return_counts=True)
    shown = sorted(largest(counts, _LANES), key=lambda index: firsts[index])
    lanes = [
        Lane(actions.names[codes[at]], int(kinds.codes[firsts[at]]), _at_moments(actions.codes == codes[at], starts))
        for at in shown
    ]
    if len(codes) > len(shown):
        lanes.append(Lane(None, -1, _at_moments(~np.isin(actions.codes, codes[shown]), starts)))
    return tuple(lanes)


def _at_moments(holds: Array, starts: Array) -> Array:
    return np.logical_or.reduceat(holds, starts)


def _tracks(steps: Steps, rows: Array, starts: Array) -> tuple[Track, ...]:
    """The first few columns that change. What has been done so far is plain from the lanes."""
    outcomes = [name for name in steps.having_role(Role.OUTCOME) if isinstance(steps.columns[name], Flags)]
    state = [name for name in steps.state if not name.startswith(ALREADY_DID)]
    tracks: list[Track] = []
    for name in [*steps.having_role(Role.REWARD), *outcomes, *state]:
        column = steps.columns[name]
        if isinstance(column, Labels):
            continue
        values = column.take(rows).as_numbers().values.astype(float)
        is_known = is_drawable(values)
        if is_known.any() and np.ptp(known := values[is_known]):
            with np.errstate(invalid="ignore"):
                means = np.add.reduceat(np.where(is_known, values, 0), starts) / np.add.reduceat(is_known, starts)
            tracks.append(Track(name, isinstance(column, Flags), means, float(known.min()), float(known.max())))
        if len(tracks) == _TRACKS:
            break
    return tuple(tracks)
