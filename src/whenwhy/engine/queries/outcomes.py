"""Two sets of episodes against each other, such as the failed and the successful."""

import math
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import Do, Formula, columns_in, descendants, negate
from ...logic.terms import Length, Term
from ..extent import Extent
from ..inquiry import Inquiry
from ..statistics.chance import Chance, tasks_of
from ..statistics.episodes import Difference, behaviours, differences, tests_of
from ..statistics.searches import compare_numbers

_SAME_LENGTH = 0.05


class Side(NamedTuple):
    formula: Formula
    episodes: tuple[str, ...]
    mean_length: float


class Outcomes(NamedTuple):
    extent: Extent
    one: Side
    other: Side
    asked: Term | None = None  # the only term that was looked at
    found: tuple[Difference, ...] = ()
    explained: tuple[Difference, ...] = ()  # those that come down to length or to the task
    differ_in_length: bool = False
    tasks: int = 0  # if episodes share them
    mixed_tasks: int = 0  # those with episodes on both sides

    @property
    def differ(self) -> bool | None:
        """None if a side has no episode."""
        if not self.one.episodes or not self.other.episodes:
            return None
        return bool(self.found) or (self.differ_in_length and self.asked in (None, Length()))


def contrast_episodes(
    compiled: Compiled, one: Formula, other: Formula, scope: Formula, asked: Term | None = None
) -> Outcomes:
    inquiry = Inquiry(compiled, one, scope, "episodes")
    steps = inquiry.steps
    in_one, in_other = (steps.episodes.having(inquiry.in_scope & holds(steps, side)) for side in (one, other))
    # An episode with steps of both kinds is on neither side, unless the other side is just the rest.
    in_one, in_other = in_one if other == negate(one) else in_one & ~in_other, in_other & ~in_one
    result = Outcomes(inquiry.extent, _side(steps, one, in_one), _side(steps, other, in_other), asked)
    if not in_one.any() or not in_other.any():
        return result

    tasks, lengths, either = tasks_of(steps), steps.episodes.lengths.astype(float), in_one | in_other
    if not math.isclose(result.one.mean_length, result.other.mean_length, rel_tol=_SAME_LENGTH):
        result = result._replace(differ_in_length=compare_numbers(Chance(), in_one, lengths, either, tasks).beats())
    if tasks is not None:
        mixed = np.intersect1d(tasks[in_one], tasks[in_other])
        result = result._replace(tasks=len(bits.distinct(tasks[either])), mixed_tasks=len(mixed))
    if asked == Length():
        return result
    formulas = _news(behaviours(steps), one, other) if asked is None else list(tests_of(steps, asked))
    found = differences(steps, in_one, in_other, formulas)
    return result._replace(
        found=tuple(difference for difference in found if not difference.explained_by),
        explained=tuple(difference for difference in found if difference.explained_by),
    )


def _news(formulas: list[Formula], one: Formula, other: Formula) -> list[Formula]:
    """Without those that only restate how the sides were chosen."""
    columns = set(columns_in((one, other)))
    actions = {part for part in descendants((one, other)) if isinstance(part, Do)}
    return [formula for formula in formulas if formula not in actions and columns.isdisjoint(columns_in(formula))]


def _side(steps: Steps, formula: Formula, members: Array) -> Side:
    lengths = steps.episodes.lengths[members]
    return Side(formula, steps.episodes.named(members), float(lengths.mean()) if len(lengths) else 0.0)
