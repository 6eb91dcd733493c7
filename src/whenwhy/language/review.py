"""Signs, in a finished query, that its words were put together wrongly. It is then offered, not answered."""

from collections.abc import Iterator

from ..log.columns import Flags
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from .meanings.shapes import is_after, is_impossible
from .vocabulary import Vocabulary
from .words import subwords

_FAR = 50  # times a column's largest value
_NEVER = "As I read it, that can never hold."


def doubts(log: Vocabulary, query: q.Query, text: str) -> Iterator[str]:
    for part in f.descendants(query):
        if isinstance(part, q.Count | q.Claim):
            yield from _doubts_of_counting(log, part.subject, part.scope)
        match part:
            case q.Count() | q.Claim() | q.Statistic() | q.Choices() if is_impossible([part.scope]):
                yield _NEVER
            case q.Comparison(one, _, q.Count() | q.Statistic() as other) if one.unit != other.unit:
                yield "As I read it, that sets steps against episodes."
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
            case q.Trend(measure, _, along) if along and measure.unit == "episodes" and log.is_stepwise(along):
                yield "That changes within an episode, so I can only take it at each one's first step."
            case t.Times(formula) if log.is_about_episodes(formula):
                yield "That holds of a whole episode, so it cannot happen several times in one."
            case f.Missing(name) if "missing" in subwords(name):
                yield f"That may be about {name}, or about its empty cells."
            case t.Shifted() | t.Since() | t.Streak() | f.Timed() | f.Recurs() if log.has_separate_rows:
                yield "Each row is a case of its own, so I can only look at the rows around it."
            case t.Shifted() | t.Since() | t.Streak() | f.Timed() | f.Recurs() if key := min(
                log.unmarked_keys.values(), default=""
            ):
                yield f"That looks across all rows. To look within each {key}, name it with --episode."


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
        if is_after(part) and scope != f.TRUE and log.always_ends(part.formula):
            yield "No step comes after that, since it always ends the episode."


def _asks_what_it_assumes(subject: f.Formula, scope: f.Formula) -> bool:
    assumed = f.conjuncts(scope)
    if isinstance(subject, f.Do):
        return any(isinstance(part, f.Do) and set(part.names) <= set(subject.names) for part in assumed)
    return subject != f.TRUE and set(f.conjuncts(subject)) <= set(assumed)
