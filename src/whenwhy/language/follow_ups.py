"""Completes a fragment such as "why?" or "and if it rains?" from the question before it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..errors import QuestionError
from ..log import evaluation
from ..logic import formulas as f
from ..logic import queries as q
from ..logic.formulas import TRUE, Formula
from ..logic.phrasing import is_adverbial
from .earlier import Earlier
from .meanings.builder import Builder
from .meanings.shapes import columns_of, is_deed, substituted, tidy
from .meanings.tests import Tests

if TYPE_CHECKING:
    from .meanings.bounds import Test
    from .meanings.fragments import Fragment


def complete(fragment: "Fragment", earlier: Earlier, builder: Builder) -> tuple[q.Query, bool] | None:
    """The query, and whether its answer is wanted in full."""
    query, change = earlier.query, fragment.change
    if fragment.kind == "more":
        return (query, True) if change.given == TRUE else None
    if fragment.function is not None:
        return (changed, False) if (changed := _changed(query, function=fragment.function)) else None
    if fragment.bound is not None:
        return (changed, False) if (changed := _with_bound(query, fragment.bound, builder)) else None
    if fragment.kind == "rest":
        return _for_the_rest(query, earlier.among), False
    if change.by is not None:
        is_term = change.has("term") and getattr(_measure(query), "by", None) is None
        changed = _changed(query, **{"term" if is_term else "by": change.by})
        return (changed, False) if changed and change.given == TRUE and change.is_only("by", "term") else None
    said = builder.formula(change._replace(given=TRUE))
    if said is None:
        return None
    is_of_episodes = q.unit_of(query) == "episodes"
    said, given = tidy(said), tidy(builder.at_no_step(change.given) if is_of_episodes else change.given)
    subject = getattr(_measure(query), "subject", None)
    is_about_a_fluent = subject not in (None, TRUE) and not is_deed(subject) and not fragment.is_added
    if isinstance(said, f.Do) and (action := _only_action(subject) or _only_action(query)):
        query = substituted(query, action, said)  # "How many runs never brake?" "What about honk?"
    elif is_deed(said) and not isinstance(query, q.Statistic | q.Values):
        is_kept_negative = isinstance(subject, f.Not) and isinstance(said, f.Do)
        query = _changed(query, subject=f.Not(said) if is_kept_negative else said) or q.Explain(said, q.scope_of(query))
    elif said != TRUE and is_about_a_fluent and columns_of([said]).isdisjoint(columns_of([q.scope_of(query)])):
        query = _changed(query, subject=said) or query  # "How often is it wet?" "What about dark?"
    else:
        given = f.conjoin(said, given)
    if given != TRUE:
        kept = q.scope_of(query) if fragment.is_added else _not_replaced(q.scope_of(query), given)
        kept = _still_applying(kept, given, builder)
        query = _changed(query, scope=f.conjoin(kept, given)) or query
    if fragment.kind is None:
        return query, False
    # The evidence for a "no", or for an inconsistency, is the cases that the answer began to list.
    is_refuted = earlier.verdict is False and not (isinstance(query, q.Claim) and query.extent == "ever")
    if fragment.kind == "examples" and (is_refuted or isinstance(query, q.Inconsistency | q.Audit)):
        return query, True
    again = _asked_again(fragment.kind, query, earlier.leading_action if given == TRUE else None)
    if isinstance(again, q.Count) and fragment.unit and not builder.log.counts_episodes(again.subject):
        again = replace(again, unit=fragment.unit)  # though a win is once in its episode, however it is asked
    return again, False


def _with_bound(query: q.Query, bound: "Test", builder: Builder) -> q.Query | None:
    """ "And below 5?" takes the place of the one bound that the question had."""
    parts = (*f.conjuncts(q.scope_of(query)), *f.conjuncts(q.subject_of(query)))
    bounds = [part for part in parts if isinstance(f.unsigned(part), f.Compare)]
    old = f.unsigned(bounds[0]) if len(bounds) == 1 else None
    new = Tests(builder.log).apply(old.term, bound) if isinstance(old, f.Compare) else None
    return substituted(query, bounds[0], new) if new else None


def _for_the_rest(query: q.Query, among: Formula | None) -> q.Query:
    scope = q.scope_of(query)
    if among is None and len(f.conjuncts(scope)) != 1:
        raise QuestionError("I cannot tell what that is the rest of. Ask it in full.")
    left_out = among or scope
    kept = (part for part in f.conjuncts(scope) if part not in f.conjuncts(left_out))
    return _changed(query, scope=f.conjoin(*kept, f.negate(left_out))) or query


def _asked_again(kind: str, query: q.Query, leading_action: str | None) -> q.Query:
    scope, unit = q.scope_of(query), q.unit_of(query)
    subject = query.one if isinstance(query, q.Contrast) else getattr(_measure(query), "subject", None) or TRUE
    if kind == "examples":
        return q.Examples(subject, scope, unit)
    if subject == TRUE and isinstance(query, q.Choices | q.Trace | q.Rank) and leading_action is not None:
        subject = f.Do.one(leading_action)
    if subject == TRUE:
        raise QuestionError("I expected an action here.")
    positive = f.unsigned(subject) if is_deed(subject) else subject
    queries: dict[str, q.Query] = {
        "why": q.Why(subject, scope),
        "why_not": q.Why(f.negate(positive), scope),
        "when": q.Explain(positive, scope),
        "when_not": q.Explain(f.negate(positive), scope),
        "how_often": q.Count(subject, scope, unit),
        "how_many": q.Count(subject, scope, unit, is_share=False),
        "ever": q.Claim("ever", positive, scope, unit),
        "always": q.Claim("always", positive, scope, unit),
    }
    return queries[kind]


def _measure(query: q.Query) -> q.Query:
    return query.measure if isinstance(query, q.OfAMeasure) else query


def _changed(query: Any, **changes: Any) -> q.Query | None:
    """None if the query has no such part."""
    if isinstance(query, q.OfAMeasure):
        if isinstance(getattr(query, "other", None), q.Count | q.Statistic):
            raise QuestionError("That was a comparison of two things, so ask it again in full.")
        measure: Any = _changed(query.measure, **changes)
        return measure and replace(query, measure=measure)
    return replace(query, **changes) if all(hasattr(query, name) for name in changes) else None


def _only_action(value: object) -> f.Do | None:
    actions = {part for part in f.descendants(value) if isinstance(part, f.Do)}
    return actions.pop() if len(actions) == 1 else None


def _not_replaced(scope: Formula, new: Formula) -> Formula:
    """A new condition takes the place of its like, as one region does another's. If none is, the state's go."""
    unlike = [part for part in f.conjuncts(scope) if columns_of([part]).isdisjoint(columns_of([new]))]
    if len(unlike) < len(f.conjuncts(scope)):
        return f.all_of(unlike)
    if _only_action(new):
        return TRUE
    return f.all_of(part for part in unlike if _only_action(part) or is_adverbial(part))


def _still_applying(scope: Formula, added: Formula, builder: Builder) -> Formula:
    """Each earlier condition stays, unless the new one is about the same thing or never holds with it."""
    atoms = set(f.atoms(added))
    return f.all_of(
        part
        for part in f.conjuncts(scope)
        if atoms.isdisjoint(f.atoms(part)) and evaluation.holds(builder.steps, f.conjoin(part, added)).any()
    )
