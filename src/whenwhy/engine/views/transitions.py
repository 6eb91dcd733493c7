"""Which action follows which."""

from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log import order
from ...log.steps import Steps
from .kinds import kinds_of

_SHOWN = 12


class Transitions(NamedTuple):
    """`counts` has a column for each name, and one for all other actions. So have its rows, after one for the start."""

    names: tuple[str, ...]
    counts: Array


def transitions(steps: Steps, among: Array) -> Transitions:
    """The steps in `among`, by the action before them and their own. The commonest actions come as they first occur."""
    kinds = kinds_of(steps)
    shown = min(len(kinds.names), _SHOWN)
    codes = np.minimum(kinds.codes, shown).astype(np.int16)
    keys = (order.previous(steps, codes, -1) + 1) * (shown + 1) + codes
    counts = np.bincount(keys[among], minlength=(shown + 2) * (shown + 1)).reshape(shown + 2, shown + 1)
    if len(steps.episodes) == 1:  # one start is no pattern
        counts[0] = 0
    sequence = _in_passing(counts[:-1, :-1])
    rows = [0, *(code + 1 for code in sequence), shown + 1]
    return Transitions(tuple(kinds.names[code] for code in sequence), counts[np.ix_(rows, [*sequence, shown])])


def _in_passing(counts: Array) -> list[int]:
    """Next comes the action most reached from the start and from those before it, so a process reads downwards."""
    left = [code for code in range(counts.shape[1]) if counts[:, code].any() or counts[code + 1].any()]
    sequence: list[int] = []
    while left:
        reached = counts[[0, *(code + 1 for code in sequence)]].sum(axis=0)
        sequence.append(left.pop(int(np.argmax(reached[left]))))
    return sequence
