"""Why, and why not. What the log shows decides the answer, whichever way it was asked."""

import math
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled, Counts
from ...log.evaluation import holds
from ...logic import literals
from ...logic.formulas import (
    TRUE,
    Compare,
    Do,
    Formula,
    all_of,
    columns_in,
    conjuncts,
    negate,
    push_negations,
    unsigned,
)
from ...logic.queries import Why, subject_of
from ..baseline.minimising import penalties
from ..baseline.separation import Separation
from ..baseline.work import Work
from ..extent import Extent, cites_a_step
from ..inquiry import Inquiry
from ..nearest import nearest
from ..patterns import Twins, literals_in, rules_for, twins
from ..rules import Explanation, Rule
from ..witnesses import Case, witnesses

_WORK = 300_000
_UNSTATED = 4  # the penalty for a fact that the question did not state
_NEAREST = 3
_WIDER = 2  # times a reason's steps, for a rule with exceptions to say more


class Reason(NamedTuple):
    """Facts of the scope that settle the matter throughout the log, and the steps in which they hold."""

    facts: tuple[Formula, ...]
    counts: Counts
    is_smallest: bool


class Accounted(NamedTuple):
    extent: Extent
    explained: Formula  # the subject or its negation: what the reason or the rules are for
    reason: Reason | None = None
    tendency: Rule | None = None  # failing a reason, a rule of the whole log that covers the scope
    explanation: Explanation | None = None  # where the scope does not settle it
    twins: tuple[Twins, ...] = ()
    cases: tuple[Case, ...] = ()  # the nearest states in which it does happen, or the state of the step that was named


def evaluate(compiled: Compiled, query: Why, in_full: bool) -> Accounted:
    inquiry = Inquiry(compiled, subject_of(query), query.scope)
    extent, subject = inquiry.extent, inquiry.subject
    if not extent.overall.models:
        return Accounted(extent, negate(subject))
    if extent.matches.models and extent.matches != extent.scope:
        # Where it is rare, what sets those few steps apart says more than what the rest share.
        is_negative = query.subject != subject and 4 * extent.matches.steps > extent.scope.steps
        explained = negate(subject) if is_negative else subject
        explanation = rules_for(inquiry, explained, in_full)
        return Accounted(extent, explained, explanation=explanation, twins=twins(inquiry, literals_in([explanation])))

    explained = subject if extent.matches.models else negate(subject)
    found = Accounted(extent, explained, _reason(compiled, inquiry, explained))
    if found.reason is None or _may_be_a_fence(inquiry, found.reason):
        tendency = _tendency(inquiry, explained)
        is_wider = tendency and found.reason and tendency.steps > _WIDER * found.reason.counts.steps
        if found.reason is None or is_wider or _is_chance(inquiry, explained, found.reason):
            found = found._replace(reason=None, tendency=tendency)
    if found.reason:
        found = found._replace(twins=twins(inquiry, found.reason.facts))
    if not extent.matches.models:
        return found._replace(
            cases=nearest(inquiry.log, inquiry.in_scope, inquiry.in_subject, 20 if in_full else _NEAREST)
        )
    return found._replace(cases=witnesses(inquiry.log, inquiry.in_scope, 1)) if extent.step else found


def _reason(compiled: Compiled, inquiry: Inquiry, explained: Formula) -> Reason | None:
    """The fewest facts, all true throughout the scope, that no exception in the whole log has."""
    parts = conjuncts(push_negations(inquiry.scope))
    stated = [part for part in parts if not cites_a_step(inquiry.steps, unsigned(part))]
    compiled = compiled.including(*stated)
    cases = compiled.log.cases

    def states(among: Array) -> Array:
        return np.flatnonzero(np.bincount(cases.state_of[cases.model_of[among]]))

    action = unsigned(explained)
    own = penalties(cases, action.label if isinstance(action, Do) else "")
    # The asker's own words win a tie.
    penalty = [cost + (0 if cases.literal(code) in stated else _UNSTATED) for code, cost in enumerate(own)]
    problem = Separation.of(cases, states(inquiry.in_scope), states(~holds(inquiry.steps, explained)), penalty)
    explained_columns = set(columns_in(explained))  # a fact about these would only restate the question
    circular = sum(1 << code for code in range(len(own)) if explained_columns & set(columns_in(cases.literal(code))))
    found = problem.obstacles.smallest(problem.literals_of(problem.everything) & ~circular, penalty, Work(_WORK))
    if found is None:
        return None
    facts = tuple(map(cases.literal, sorted(found[0], key=literals.positive_first)))
    return Reason(facts, compiled.tally(all_of(facts)).total, found[1])


def _may_be_a_fence(inquiry: Inquiry, reason: Reason) -> bool:
    """Thresholds that the asker did not state can be put round any few steps of a noisy log."""
    stated = conjuncts(push_negations(inquiry.scope))
    return any(isinstance(unsigned(fact), Compare) and fact not in stated for fact in reason.facts)


def _is_chance(inquiry: Inquiry, explained: Formula, reason: Reason) -> bool:
    """Whether some such facts would be free of exceptions even if they had nothing to do with it."""
    rate = inquiry.steps.total(holds(inquiry.steps, explained)) / inquiry.steps.size
    return -reason.counts.steps * math.log(rate) < len(reason.facts) * math.log(2 * len(inquiry.log.cases.fluents))


def _tendency(inquiry: Inquiry, explained: Formula) -> Rule | None:
    explanation = rules_for(inquiry, explained, False, among=holds(inquiry.steps, TRUE))
    covering = [rule for rule in explanation.rules if holds(inquiry.steps, rule.formula)[inquiry.in_scope].all()]
    return max(covering, key=lambda rule: rule.steps / rule.of, default=None)
