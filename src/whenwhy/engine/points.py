"""What is known of a situation that a condition describes, whether or not it was ever observed."""

import numpy as np

from ..log.columns import Cells, Flags, Labels, Numbers
from ..log.evaluation import truth
from ..log.steps import Episodes, Steps
from ..logic.formulas import Compare, Flag, Formula, Is, Not, conjuncts, push_negations
from ..logic.terms import Column


class Point:
    """One step, with the values that the condition pins down. Every other column is missing."""

    def __init__(self, steps: Steps, condition: Formula) -> None:
        self._stated = conjuncts(push_negations(condition))
        columns: dict[str, Cells] = {name: _missing(column) for name, column in steps.columns.items()}
        pinned = [found for found in map(_pinned, self._stated) if found]
        self.is_possible = len(dict(pinned)) == len(pinned)
        self.is_pinned = bool(pinned)
        first = np.zeros(1, np.int64)
        episodes = Episodes(np.arange(2), [""], steps.episodes.log.take(first))
        self._steps = Steps(steps.action.take(first), columns | dict(pinned), steps.roles, episodes, steps.origin)

    def truth(self, literal: Formula) -> bool | None:
        """None if the condition does not settle it."""
        if literal in self._stated:
            return True
        known = truth(self._steps, literal)
        return True if known.true[0] else None if known.possible[0] else False


def _missing(column: Cells) -> Cells:
    if isinstance(column, Flags):
        return Flags.of(np.zeros(1, bool), np.ones(1, bool))
    return Numbers(np.full(1, np.nan)) if isinstance(column, Numbers) else Labels(np.full(1, -1), column.names)


def _pinned(literal: Formula) -> tuple[str, Cells] | None:
    match literal:
        case Flag(name) | Not(Flag(name)):
            return name, Flags.of(np.full(1, isinstance(literal, Flag)))
        case Is(Column(name), value):
            return name, Labels(np.zeros(1, np.int64), [value])
        case Compare(Column(name), "=", number):
            return name, Numbers(np.full(1, float(number)))
        case _:
            return None
