"""What each kind of question adds to the counts that all of them have."""

from collections.abc import Callable, Iterator

import numpy as np

from .. import progress
from ..bits import Array
from ..circuit.compiled import Compiled, Counts
from ..formula import negate
from ..language.question import Actions, Question
from . import cases
from .baseline import baseline, leading
from .findings import Baseline, Findings, Reason
from .inquiry import Inquiry
from .work import Work

EXPLAINED_ACTIONS = 8
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15


def evaluate(compiled: Compiled, question: Question, in_full: bool = False) -> Findings:
    progress.report("answering")
    inquiry = Inquiry(compiled, question, in_full)
    found = inquiry.findings()
    if inquiry.given is not None and not found.scope.models:
        part, is_smallest, nearest = cases.impossible_part(compiled.log, inquiry.given, inquiry.most_cases)
        return found._replace(reason=Reason(part, Counts(0, 0), is_smallest), cases=nearest)
    found = _KINDS[question.kind](inquiry, found)
    literals = [
        literal for explanation in found.explanations for rule in explanation.rules for literal in rule.literals
    ]
    return found._replace(twins=inquiry.twins((*(found.reason.facts if found.reason else ()), *literals)))


def baselines(compiled: Compiled, found: Findings, units: float) -> Iterator[Baseline]:
    """One for each action that the answer explains. They share the work."""
    question, log = found.question, compiled.log
    if question.kind in ("when", "when_not", "why", "why_not", "compare", "what"):
        owned = Inquiry(compiled, question, False).scope & leading(log)
        actions = [action for action in (question.action, question.other) if action] or list(
            map(Actions.one, found.actions)
        )
        work = Work(units)
        for action in actions:
            progress.report(f"minimising the baseline for {action.label}")
            yield baseline(log, action, owned & log.doing(action.names), work)


def _action(inquiry: Inquiry) -> Actions:
    assert inquiry.question.action is not None
    return inquiry.question.action


def _when(inquiry: Inquiry, found: Findings) -> Findings:
    explanation = inquiry.explain(_action(inquiry), is_negative=inquiry.question.kind == "when_not")
    return _mixed(inquiry, found)._replace(explanations=(explanation,))


def _what(inquiry: Inquiry, found: Findings) -> Findings:
    names = list(found.actions)[: None if inquiry.in_full else EXPLAINED_ACTIONS] if len(found.actions) > 1 else []
    explanations = tuple(inquiry.explain(Actions.one(name)) for name in names)
    return _mixed(inquiry, found)._replace(explanations=explanations, ranking=inquiry.ranking(inquiry.scope))


def _what_not(inquiry: Inquiry, found: Findings) -> Findings:
    log = inquiry.log
    return found._replace(
        never_done=tuple(name for name in log.actions + log.unused_actions if name not in found.actions)
    )


def _why(inquiry: Inquiry, found: Findings) -> Findings:
    """Why, and why not. What the log shows decides the answer, whichever way it was asked."""
    if not found.overall.models:
        return found
    if not found.matches.models:
        nearest = cases.nearest(inquiry.log, inquiry.scope, inquiry.subject, inquiry.most_cases)
        return found._replace(reason=inquiry.reason(inquiry.subject), cases=nearest)
    if found.matches == found.scope:
        return found._replace(reason=inquiry.reason(~inquiry.subject))
    # Where the action is rare, what sets those few steps apart says more than what the rest share.
    is_negative = inquiry.question.kind == "why_not" and 4 * found.matches.steps > found.scope.steps
    explanation = inquiry.explain(_action(inquiry), is_negative)
    return _mixed(inquiry, found)._replace(explanations=(explanation,))


def _compare(inquiry: Inquiry, found: Findings) -> Findings:
    one, other = _action(inquiry), inquiry.question.other or _action(inquiry)
    explanations = (inquiry.explain(one, rival=other), inquiry.explain(other, rival=one))
    either = inquiry.scope & inquiry.log.doing(one.names + other.names)
    return _mixed(inquiry, found, either)._replace(
        explanations=explanations, ranking=inquiry.ranking(either, inquiry.subject) if either.any() else ()
    )


def _how_often(inquiry: Inquiry, found: Findings) -> Findings:
    return found


def _ever(inquiry: Inquiry, found: Findings) -> Findings:
    among = inquiry.matches if inquiry.named_model is None else inquiry.matches[[inquiry.named_model]]
    return _evidence(inquiry, found)._replace(verdict=bool(among.any()))


def _always(inquiry: Inquiry, found: Findings) -> Findings:
    fluent = inquiry.question.fluent
    exceptions = inquiry.scope & (~inquiry.subject if fluent is None else inquiry.log.where(negate(fluent)))
    return _with_exceptions(inquiry, found, inquiry.scope, exceptions)


def _only(inquiry: Inquiry, found: Findings) -> Findings:
    """Standing assumptions narrow the whole question; they are no part of what follows "only when"."""
    log = inquiry.log
    done = inquiry.subject & log.where(inquiry.question.assumed)
    exceptions = (
        done & ~inquiry.scope if inquiry.question.moment else done & log.where(negate(inquiry.question.given or ""))
    )
    return _with_exceptions(inquiry, found, done, exceptions)


def _with_exceptions(inquiry: Inquiry, found: Findings, claimed: Array, exceptions: Array) -> Findings:
    """The question claims that all of `claimed` are matches."""
    against, unproven = (
        int(inquiry.log.steps @ part) for part in (exceptions, claimed & ~inquiry.matches & ~exceptions)
    )
    return found._replace(
        verdict=False if against else None if unproven else True,
        cases=cases.witnesses(inquiry.log, exceptions if against else inquiry.matches, inquiry.most_cases),
        exception_steps=against,
        unproven_steps=unproven,
    )


def _evidence(inquiry: Inquiry, found: Findings) -> Findings:
    most = inquiry.most_cases + 2 * inquiry.question.kind.startswith("evidence")
    return found._replace(cases=cases.witnesses(inquiry.log, inquiry.matches, most))


def _overview(inquiry: Inquiry, found: Findings) -> Findings:
    log = inquiry.log
    # The steps that went against their state's usual action say how much an inconsistency matters.
    steps = log.steps * inquiry.scope
    usual = np.maximum.reduceat(steps, np.flatnonzero(np.diff(log.state_of, prepend=-1)))
    worst = cases.whole_states(log, np.bincount(log.state_of, steps) - usual, inquiry.most_cases, inquiry.scope)
    return _mixed(inquiry, found)._replace(ranking=inquiry.ranking(inquiry.scope), cases=worst)


def _mixed(inquiry: Inquiry, found: Findings, among: Array | None = None) -> Findings:
    """The states of the scope with several actions, of which one is the question's if it has one."""
    log, among = inquiry.log, inquiry.scope if among is None else among
    choice = inquiry.subject.astype(np.int64) if inquiry.question.action else log.action_of
    at = np.flatnonzero(among)
    is_mixed = _differ(log.state_of[at], choice[at], len(log.states))
    mixed = is_mixed[log.state_of] & among
    blurred = 0
    if log.records.quantities and mixed.any():
        records = np.flatnonzero(mixed[log.records.model])
        model = log.records.model[records]
        raw = log.state_of[model].astype(np.uint64)
        for values in log.records.quantities.values():  # a 64-bit hash of each raw row
            raw = (raw ^ raw >> 29 ^ (values[records] + 0.0).astype(float).view(np.uint64)) * np.uint64(_ODD_MULTIPLIER)
        rows = np.unique(raw, return_inverse=True)[1]
        blurred = int(log.records.steps[records] @ ~_differ(rows, choice[model], len(rows))[rows])
    return found._replace(mixed_states=int(is_mixed.sum()), mixed_steps=int(log.steps @ mixed), blurred_steps=blurred)


def _differ(groups: Array, values: Array, size: int) -> Array:
    """For each group, whether its values are not all the same."""
    one = np.zeros(size, values.dtype)
    one[groups] = values
    differ: Array = np.bincount(groups, values != one[groups], size) > 0
    return differ


_KINDS: dict[str, Callable[[Inquiry, Findings], Findings]] = {
    "when": _when,
    "when_not": _when,
    "what": _what,
    "what_not": _what_not,
    "why": _why,
    "why_not": _why,
    "compare": _compare,
    "how_often": _how_often,
    "how_often_not": _how_often,
    "ever": _ever,
    "always": _always,
    "only": _only,
    "evidence": _evidence,
    "evidence_not": _evidence,
    "overview": _overview,
    "inconsistent": _overview,
}
