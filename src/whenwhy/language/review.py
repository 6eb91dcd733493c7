"""Signs, in a finished query, that its words were put together wrongly. It is then offered, not answered."""

from collections.abc import Iterator

from ..log.columns import Flags
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from .facts import Facts
from .meanings.shapes import is_deed, is_impossible
from .words import subwords

_FAR = 50  # times a column's largest value
_OF_SIZES = ("highest", "lowest", "median", "range")
_IN_ORDER = (t.Shifted, t.Since, t.Streak, f.Timed, f.Recurs)


def doubts(log: Facts, query: q.Query, text: str) -> Iterator[str]:
    parts = list(f.descendants(query))
    if log.has_separate_rows and any(isinstance(part, _IN_ORDER) for part in parts):
        yield "Each row is a case of its own, so I can only look at the rows around it."
    for part in parts:
        if isinstance(part, q.Count | q.Claim) and _asks_what_it_assumes(part.subject, part.scope):
            yield "As I read it, that asks about what it assumes."
        if isinstance(part, q.Comparison) and getattr(part.other, "unit", part.measure.unit) != part.measure.unit:
            yield "As I read it, that sets steps against episodes."
        if isinstance(part, f.Compare) and isinstance(part.term, t.Column) and part.term.name not in text:
            lowest, highest = log.range_of(part.term)
            if abs(part.value) > _FAR * max(-lowest, highest, 1):
                yield f"{part.term.name} only runs from {lowest:g} to {highest:g}."
        if (
            isinstance(query, q.Count | q.Claim)
            and part in f.conjuncts(query.subject)
            and isinstance(part, f.Timed)
            and part.when == "previous"
            and query.scope != f.TRUE
            and log.always_ends(part.formula)
        ):
            yield "No step comes after that, since it always ends the episode."
        if isinstance(part, f.Missing) and "missing" in subwords(part.column):
            yield f"That may be about {part.column}, or about its empty cells."
        if isinstance(part, q.Count | q.Claim | q.Statistic | q.Choices) and _contradicts_itself(part):
            yield "As I read it, that can never hold."
        if isinstance(part, q.Statistic) and part.function in _OF_SIZES and log.kind_of(part.term) is Flags:
            yield "That is only true or false, so it has no size."
        if isinstance(part, q.Statistic) and part.by == part.term:
            yield "As I read it, that measures a column by itself."


def _contradicts_itself(query: q.Query) -> bool:
    assumed = f.conjuncts(q.scope_of(query))
    return is_impossible(assumed) or any(
        f.negate(part) in assumed for part in f.conjuncts(getattr(query, "subject", f.TRUE)) if is_deed(part)
    )


def _asks_what_it_assumes(subject: f.Formula, scope: f.Formula) -> bool:
    assumed = f.conjuncts(scope)
    if isinstance(subject, f.Do):
        return any(isinstance(part, f.Do) and set(part.names) <= set(subject.names) for part in assumed)
    return subject != f.TRUE and set(f.conjuncts(subject)) <= set(assumed)
