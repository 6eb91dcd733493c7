"""What sets two actions apart, or two groups of steps, or two sets of episodes."""

from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.columns import Labels
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import Do, Formula, atoms, columns_in, negate
from ...logic.queries import Contrast
from ...logic.terms import Column, Whether
from ..counting import by_action
from ..extent import Extent
from ..inquiry import Inquiry
from ..rules import Explanation, explain
from ..statistics.chance import Chance
from ..statistics.influence import Influences, influences
from ..statistics.tables import Tables
from ..witnesses import varying_state
from . import matters
from .outcomes import Outcomes, contrast_episodes

_MOST_ACTIONS = 8


class Actions(NamedTuple):
    """Each pair has the first action's part, then the other's."""

    extent: Extent
    steps: tuple[int, int]
    explanations: tuple[Explanation, ...] = ()  # none unless both are taken
    found: Influences = Influences()


class Gap(NamedTuple):
    """An action's steps in each group."""

    action: str
    one: int
    other: int
    beats_chance: bool


class Groups(NamedTuple):
    extent: Extent
    steps: tuple[int, int]
    gaps: tuple[Gap, ...] = ()  # the clearest first
    alike: matters.Result | None = None  # whether the group matters once the other columns are known

    @property
    def real_gaps(self) -> list[Gap]:
        return [gap for gap in self.gaps if gap.beats_chance]


def evaluate(compiled: Compiled, query: Contrast, in_full: bool) -> Actions | Groups | Outcomes:
    if query.unit == "episodes":
        return contrast_episodes(compiled, query.one, query.other, query.scope)
    inquiry = Inquiry(compiled, query.one, query.scope)
    one, other = inquiry.in_matches, inquiry.in_scope & holds(inquiry.steps, query.other)
    # Steps on both sides count for neither, unless one side lies within the other: that is set against the rest.
    only_one, only_other, marker = one & ~other, other & ~one, query.one
    if not only_one.any():
        other = only_other
    elif not only_other.any():
        one, marker = only_one, negate(query.other)
    else:
        one, other = only_one, only_other
    if any(isinstance(atom, Do) for side in (query.one, query.other) for atom in atoms(side)):
        return _actions(inquiry, query, one, other, in_full)
    return _groups(inquiry, query, one, other, marker)


def _actions(inquiry: Inquiry, query: Contrast, one: Array, other: Array, in_full: bool) -> Actions:
    steps = inquiry.steps
    sizes = steps.total(one), steps.total(other)
    if not all(sizes):
        return Actions(inquiry.extent, sizes)
    explanations = (
        explain(inquiry.log, one, other, about=query.one, in_full=in_full),
        explain(inquiry.log, other, one, about=query.other, in_full=in_full),
    )
    restated = set(columns_in((query.one, query.other)))
    terms = [Column(name) for name in varying_state(inquiry.log) if name not in restated]
    outcome = Labels(one.view(np.int8), ("other", "one"))
    return Actions(
        inquiry.extent, sizes, explanations, influences(steps, Chance.of_steps(steps), outcome, one | other, terms)
    )


def _groups(inquiry: Inquiry, query: Contrast, one: Array, other: Array, marker: Formula) -> Groups:
    """`marker` holds at the steps of the first group, and at none of the other."""
    steps = inquiry.steps
    sizes = steps.total(one), steps.total(other)
    if not all(sizes):
        return Groups(inquiry.extent, sizes)
    chance = Chance.of_steps(steps, across_time=matters.is_about_time(Whether(marker)))
    alike = matters.weigh(inquiry, steps.action, one | other, Whether(marker), defining=query.other)
    return Groups(inquiry.extent, sizes, _gaps(steps, chance, one, other), alike)


def _gaps(steps: Steps, chance: Chance, one: Array, other: Array) -> tuple[Gap, ...]:
    in_one, in_other = by_action(steps, one), by_action(steps, other)
    taken = in_one + in_other
    each = Tables.against_the_rest(taken, in_one, taken.sum(), in_one.sum())
    gaps = []
    for action in np.argsort(-each.surprises().round(6), kind="stable")[:_MOST_ACTIONS].tolist():
        beats_chance = chance.test(one, steps.action.codes == action, one | other).beats(int(np.count_nonzero(taken)))
        gaps.append(Gap(steps.action.names[action], int(in_one[action]), int(in_other[action]), beats_chance))
    return tuple(gaps)
