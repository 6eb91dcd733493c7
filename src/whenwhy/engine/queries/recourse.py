"""What would have to change for something to happen."""

from collections.abc import Callable
from typing import NamedTuple

from ...circuit.compiled import Compiled
from ...log.evaluation import holds, truth
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Recourse
from ..extent import Extent
from ..inquiry import Inquiry
from ..nearest import nearest
from ..patterns import rules_for
from ..rules import Rule
from ..witnesses import Case


class Way(NamedTuple):
    """A rule of the whole log, by what the situation lacks of it."""

    rule: Rule
    changes: tuple[Formula, ...]  # its literals that are false throughout
    unsettled: tuple[Formula, ...]  # those that may or may not hold already


class Ways(NamedTuple):
    extent: Extent
    ways: tuple[Way, ...]  # those with the fewest changes first
    cases: tuple[Case, ...]  # the nearest observed states in which it happens


def evaluate(compiled: Compiled, query: Recourse, in_full: bool) -> Ways:
    inquiry = Inquiry(compiled, query.subject, query.scope)
    lacking = inquiry.in_scope & ~inquiry.in_subject
    if not lacking.any() or not inquiry.extent.overall.models:
        return Ways(inquiry.extent, (), ())

    def throughout(literal: Formula) -> bool | None:
        known = truth(inquiry.steps, literal)
        return True if known.true[lacking].all() else None if known.possible[lacking].any() else False

    cases = nearest(inquiry.log, lacking, inquiry.in_subject, 20 if in_full else 3)
    return Ways(inquiry.extent, ways(inquiry, throughout, in_full), cases)


def ways(inquiry: Inquiry, truth_of: Callable[[Formula], bool | None], in_full: bool) -> tuple[Way, ...]:
    found = []
    for rule in rules_for(inquiry, inquiry.subject, in_full, among=holds(inquiry.steps, TRUE)).rules:
        truths = {literal: truth_of(literal) for literal in rule.literals}
        changes, unsettled = (tuple(literal for literal in truths if truths[literal] is kind) for kind in (False, None))
        if changes or unsettled:
            found.append(Way(rule, changes, unsettled))
    return tuple(sorted(found, key=lambda way: len(way.changes) + len(way.unsettled)))
