"""What rules about a subject may mention, and what they had best mention."""

import numpy as np

from ...log.columns import Cells, Flags, Labels
from ...log.steps import Role, Steps
from ...logic.formulas import TRUE, Contains, Do, Flag, Formula, Missing, Not, Timed, descendants
from ...logic.terms import ACTION, Argument, Column, Linear, Shifted, Streak, Term
from ..objects import objects_of
from .candidates.pool import Awkwardness
from .literals import columns_of


def usable_terms(steps: Steps, about: Formula) -> list[Term]:
    """The state, but for what the subject is made of; and the action, if the subject may come of it."""
    parts = list(descendants(about))
    own = {name for part in parts for name in _names_in(steps, part)}
    varying = steps.remembered("varying state", lambda: [name for name in steps.state if _varies(steps.columns[name])])
    terms: list[Term] = [Column(name) for name in varying if name not in own]
    roles = {steps.roles.get(name) for name in own}
    is_about_action = Role.ACTION in roles or any(isinstance(part, Do | Streak | Argument) for part in parts)
    # The action is taken after the state is seen, so it can explain only what comes of it.
    looks_ahead = any(
        isinstance(part, Shifted) or (isinstance(part, Timed) and part.when != "previous") for part in parts
    )
    if about == TRUE or is_about_action or ACTION in parts or (roles == {Role.STATE} and not looks_ahead):
        return terms
    return [ACTION, *terms]


def _names_in(steps: Steps, part: object) -> list[str]:
    match part:
        case Column(name) | Flag(name) | Missing(name) | Contains(name):
            return [name]
        case Linear(parts):
            return [name for _, name in parts]
        case Argument(pattern):
            prefix, _, suffix = pattern.partition("*")
            return [name for name in steps.state if name.startswith(prefix) and name.endswith(suffix)]
        case _:
            return []


def _varies(cells: Cells) -> bool:
    if isinstance(cells, Flags):
        return cells.packed_missing is not None or 0 < np.bitwise_count(cells.packed).sum() < cells.size
    array = cells.codes if isinstance(cells, Labels) else cells.values
    return bool((array != array[0]).any())


def awkwardness_for(about: Formula) -> Awkwardness:
    """Positive literals read best, and so do those about the action's own objects."""
    objects = {name for part in descendants(about) if isinstance(part, Do) for name in objects_of(part.label)}

    def awkwardness(literal: Formula) -> int:
        columns = columns_of(literal)
        is_own = any(not objects.isdisjoint(objects_of(name)) for name in columns) if objects else False
        is_indirect = isinstance(literal, Not | Missing)
        return (2 if is_indirect else 0) + (0 if is_own else 1) + len(columns[1:])

    return awkwardness
