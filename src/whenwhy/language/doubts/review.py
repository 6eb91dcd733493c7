"""Signs, in a finished query, that its words were put together wrongly. It is then offered, not answered."""

import re
from collections.abc import Iterator

from ...log.columns import Flags
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ..meanings.shapes import STEPS_SO_FAR, is_impossible
from ..vocabulary import Vocabulary
from ..words import root, roots_in, subwords

_FAR = 50  # times a column's largest value
_SO_FAR = re.compile(r"\bcumulative\b|\bso far\b", re.IGNORECASE)
_NEVER = "As I read it, that can never hold."


def doubts(log: Vocabulary, query: q.Query, text: str) -> Iterator[str]:
    for part in f.descendants(query):
        if isinstance(part, q.Count | q.Claim):
            yield from _doubts_of_counting(log, part.subject, part.scope)
            yield from _doubts_of_amounts(log, part)
            tests = (one for one in f.descendants(part) if isinstance(one, f.Compare) and part.unit == "episodes")
            if any(map(log.needs_a_total, tests)):
                yield "No one step has so much, so that may be about an episode's total."
        match part:
            case q.Count() | q.Claim() | q.Statistic() | q.Choices() if is_impossible([part.scope]):
                yield _NEVER
            case q.Comparison(one, _, q.Count() | q.Statistic() as other) | q.Gap(one, other) if one.unit != other.unit:
                yield "As I read it, that sets steps against episodes."
            case q.Count(f.TRUE, f.Is(t.EPISODE), "episodes"):
                yield "As I read it, that counts the episodes within one."
            case q.Count(by=t.STATE) | q.Statistic(by=t.STATE) if _is_no_place(log):
                yield "No column is called state, so that goes by all of them."
            case q.Count(subject, unit="episodes") if _is_all_at_an_edge(log, subject):
                yield "I cannot tell whether all of that is at the one step."
            case q.Statistic(term=term, by=by) if term == by:
                yield "As I read it, that measures a column by itself."
            case q.Count(f.Flag(name), by=t.Column(by)) if name == by:
                yield "As I read it, that measures a column by itself."
            case q.Statistic("highest" | "lowest" | "median" | "range", term) if log.kind_of(term) is Flags:
                yield "That is only true or false, so it has no size."
            case f.Compare(t.Column(name) as column, _, value) if name not in text:
                lowest, highest = log.range_of(column)
                if abs(value) > _FAR * max(-lowest, highest, 1):
                    yield f"{name} only runs from {lowest:g} to {highest:g}."
            case q.Statistic(term=t.Times(so_far=False) | t.Over()) if _is_of_some_steps(log, part):
                yield "That figure is of all of an episode's steps, and not only of those that you describe."
            case q.Statistic("total", t.Column(name) as column, scope) if _is_carried(log, column, scope):
                yield f"{name} carries over from step to step, so its sum counts the same amount again and again."
            case t.Streak(event) | f.Timed("previous", event) if event and log.is_an_ending(event):
                yield "That ends its episode, and I do not look from one episode into the next."
            case q.Statistic(function, t.Streak()) if function != "highest":
                yield "I count a streak at every step, and not once for each run."
            case q.Statistic(term=t.RETURN, scope=scope) if STEPS_SO_FAR in f.descendants(scope):
                yield "A return is of all of an episode's steps, and not only of those that you describe."
            case q.Statistic("total", scope=scope) if _SO_FAR.search(text) and _is_one_step(scope):
                yield "That adds up only the steps that you describe, and not those before them."
            case q.Count(subject, scope, "episodes") if scope != f.TRUE and _has_two_events(subject):
                if log.is_stepwise(scope):
                    yield "I cannot tell which of those the condition is about."
            case q.Count(f.Flag(name), unit="episodes") | q.Claim(_, f.Flag(name), _, "episodes") if (
                _is_a_steps_success(log, name)
            ):
                yield f"{name} is about single steps, so I can only say which episodes have one."
            case q.Trend(measure, _, along) if along and measure.unit == "episodes" and log.is_stepwise(along):
                yield "That changes within an episode, so I can only take it at each one's first step."
            case t.Times(formula) if log.is_about_episodes(formula):
                yield "That holds of a whole episode, so it cannot happen several times in one."
            case t.Times(formula) if any(isinstance(one, f.Edge) for one in f.conjuncts(formula)):
                yield "An episode begins and ends only once."
            case f.Missing(name) if "missing" in subwords(name):
                yield f"That may be about {name}, or about its empty cells."
            case t.Shifted() | t.Since() | t.Streak() | f.Timed() | f.Recurs() if log.has_separate_rows:
                yield "Each row is a case of its own, so I can only look at the rows around it."
            case t.Shifted() | t.Since() | t.Streak() | f.Timed() | f.Recurs() if key := min(
                log.unmarked_keys.values(), default=""
            ):
                yield f"That looks across all rows. To look within each {key}, name it with --episode."


def _doubts_of_amounts(log: Vocabulary, query: q.Count | q.Claim) -> Iterator[str]:
    is_of_all = query.is_share if isinstance(query, q.Count) else query.extent == "always"
    for name in f.columns_in(query.scope) if is_of_all else ():
        if isinstance(query.subject, f.Do) and log.owner_of(name) == query.subject:
            yield f"Only {query.subject.label} has a {name}, so as I read it, that asks about what it assumes."


def _is_carried(log: Vocabulary, column: t.Column, scope: f.Formula) -> bool:
    is_of_all_steps = scope == f.TRUE or log.is_about_episodes(scope)
    return is_of_all_steps and log.is_stock(column)


def _is_no_place(log: Vocabulary) -> bool:
    """Among separate cases, a "state" is sooner Texas than all that the agent saw."""
    return log.has_separate_rows and "state" not in log.steps.columns


def _is_all_at_an_edge(log: Vocabulary, subject: f.Formula) -> bool:
    """Runs that "end in park without a collision" may lack one all along."""
    parts = [f.unsigned(part) for part in f.conjuncts(subject) if log.is_stepwise(part)]
    has_a_state = any(isinstance(part, f.Flag | f.Is | f.Compare) for part in parts)
    return has_a_state and {f.Edge, f.Do} <= set(map(type, parts))


def _is_a_steps_success(log: Vocabulary, flag: str) -> bool:
    is_named = root("success") in roots_in(flag) and log.steps.roles[flag] is Role.OUTCOME
    return is_named and log.is_stepwise(f.Flag(flag)) and not log.is_an_ending(f.Flag(flag))


def _has_two_events(subject: f.Formula) -> bool:
    parts = map(f.unsigned, f.conjuncts(subject))
    return sum(isinstance(part, f.Timed) and part.when == "sometime" for part in parts) > 1


def _is_one_step(scope: f.Formula) -> bool:
    places = (part for part in f.conjuncts(scope) if isinstance(part, f.Compare) and part.relation == "=")
    return f.LAST in f.conjuncts(scope) or any(part.term == t.STEP for part in places)


def _is_of_some_steps(log: Vocabulary, statistic: q.Statistic) -> bool:
    """Whether it is split or narrowed by something that changes within an episode."""
    narrowing = f.conjuncts(statistic.scope) if isinstance(statistic.term, t.Over) else ()
    is_narrowed = any(log.is_stepwise(part) and not isinstance(part, f.Edge) for part in narrowing)
    return is_narrowed or (statistic.by is not None and log.is_stepwise(statistic.by))


def _doubts_of_counting(log: Vocabulary, subject: f.Formula, scope: f.Formula) -> Iterator[str]:
    if _asks_what_it_assumes(subject, scope):
        yield "As I read it, that asks about what it assumes."
    for part in f.conjuncts(subject):
        if f.negate(part) in f.conjuncts(scope):
            yield _NEVER
        is_among_others = scope != f.TRUE or part != subject
        earlier = part.formula if isinstance(part, f.Timed) and part.when in ("previous", "earlier") else f.TRUE
        if is_among_others and log.always_ends(earlier):
            yield "No step comes after that, since it always ends the episode."


def _asks_what_it_assumes(subject: f.Formula, scope: f.Formula) -> bool:
    assumed = f.conjuncts(scope)
    if isinstance(subject, f.Do):
        return any(isinstance(part, f.Do) and set(part.names) <= set(subject.names) for part in assumed)
    return subject != f.TRUE and set(f.conjuncts(subject)) <= set(assumed)
