"""Signs, in a finished query, that its words were put together wrongly. It is then offered, not answered."""

from collections.abc import Iterator

from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from .facts import Facts

_IN_ORDER = (t.Shifted, t.Since, t.Streak, f.Timed, f.Recurs)


def doubts(log: Facts, query: q.Query) -> Iterator[str]:
    parts = list(f.descendants(query))
    if log.has_separate_rows and any(isinstance(part, _IN_ORDER) for part in parts):
        yield "Each row is a case of its own, so I can only look at the rows around it."
    for part in parts:
        if isinstance(part, q.Count | q.Claim) and _asks_what_it_assumes(part.subject, part.scope):
            yield "As I read it, that asks about what it assumes."
        if isinstance(part, q.Comparison) and getattr(part.other, "unit", part.measure.unit) != part.measure.unit:
            yield "As I read it, that sets steps against episodes."
        if isinstance(part, q.Statistic) and part.by == part.term:
            yield "As I read it, that measures a column by itself."


def _asks_what_it_assumes(subject: f.Formula, scope: f.Formula) -> bool:
    return subject != f.TRUE and set(f.conjuncts(subject)) <= set(f.conjuncts(scope))
