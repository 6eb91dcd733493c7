"""Episodes in brief: their actions with repeats folded, and how they turned out."""

from typing import NamedTuple

import numpy as np

from ..bits import Array
from ..log.columns import Labels
from ..log.steps import Steps

_LONGEST_CYCLE = 4


class Fold(NamedTuple):
    """A stretch of steps that goes `times` round a cycle of actions. A lone step is a cycle of one, once."""

    first: int  # its position in what was folded
    cycle: tuple[str, ...]
    times: int

    @property
    def size(self) -> int:
        return len(self.cycle) * self.times


class Outline(NamedTuple):
    episode: str
    length: int
    total_reward: float | None
    is_success: bool | None
    ending: str | None
    folds: tuple[Fold, ...]


def outlines(steps: Steps, chosen: Array) -> tuple[Outline, ...]:
    episodes, found = steps.episodes, []
    for at in chosen.tolist():
        start, end = episodes.starts[at : at + 2].tolist()
        total = None if episodes.returns is None or np.isnan(episodes.returns[at]) else float(episodes.returns[at])
        success = None if episodes.success is None or np.isnan(episodes.success[at]) else bool(episodes.success[at])
        ending = episodes.ending
        how = None if ending is None or ending.codes[at] < 0 else ending.names[ending.codes[at]]
        found.append(
            Outline(
                episodes.names[at], end - start, total, success, how, fold(steps.action.take(np.arange(start, end)))
            )
        )
    return tuple(found)


def fold(actions: Labels) -> tuple[Fold, ...]:
    """From each step, takes the cycle that covers most. One of several actions must go round three times."""
    codes, size = actions.codes, len(actions.codes)
    breaks = {period: np.flatnonzero(codes[period:] != codes[:-period]) for period in range(1, _LONGEST_CYCLE + 1)}
    folds, at = [], 0
    while at < size:
        best = (1, 1)
        for period, changes in breaks.items():
            following = np.searchsorted(changes, at)
            end = int(changes[following]) + period if following < len(changes) else size
            times = (end - at) // period
            if (period == 1 or times > 2) and period * times > best[0] * best[1]:
                best = (period, times)
        folds.append(Fold(at, tuple(actions.names[code] for code in codes[at : at + best[0]]), best[1]))
        at += folds[-1].size
    return tuple(folds)
