"""Whether two meanings of a question come to the same on one log, so that there is nothing to ask the asker."""

from typing import Any

import numpy as np

from ..errors import QuestionError
from ..log import evaluation, groups
from ..log.columns import Labels
from ..log.steps import Steps
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..logic.node import Node
from .meanings.shapes import is_impossible


def are_equivalent(steps: Steps, one: Any, other: Any) -> bool:
    try:
        return bool(one == other or _outcome(steps, one) == _outcome(steps, other))
    except QuestionError:
        return False


def is_same(steps: Steps, one: Any, other: Any) -> bool:
    """Stricter: a claim must also rest on the same steps, and not only have the same verdict."""
    if isinstance(one, q.Claim) and isinstance(other, q.Claim):
        one, other = (q.Count(claim.subject, claim.scope, claim.unit, is_share=False) for claim in (one, other))
    return are_equivalent(steps, one, other)


def is_absurd(value: Any) -> bool:
    """Whether it has one step take two actions, or a category two values, as words that were forced together may."""
    if not isinstance(value, q.Query) or isinstance(value, q.Recourse):  # which is from one action to another
        return False
    parts = (*f.conjuncts(q.subject_of(value)), *f.conjuncts(q.scope_of(value)))
    actions = [part for part in parts if isinstance(part, f.Do)]
    timed = [part for part in f.descendants(value) if isinstance(part, f.Timed)]
    is_idle = any(part.when == "sometime" and isinstance(part.formula, f.Edge) for part in timed)  # all episodes end
    return is_idle or is_impossible(actions) or any(is_impossible([part.formula]) for part in timed)


def _outcome(steps: Steps, value: Any) -> Any:
    """The verdict or the number where that is the whole answer. Otherwise the value, with its formulas as steps."""
    match value:
        case q.Claim(extent, subject, scope, unit):
            matches, size = _tally(steps, subject, scope, unit)
            holds = matches > 0 if extent in ("ever", "never") else matches == size
            return holds == (extent in ("ever", "always")) if size else None
        case q.Only(subject, condition, scope):
            return _tally(steps, f.negate(condition), f.conjoin(scope, subject), "steps")[0] == 0
        case q.Count(subject, scope, unit, is_share, None):
            matches, size = _tally(steps, subject, scope, unit)
            return "count", matches / max(size, 1) if is_share else matches
        case q.Comparison(q.Count() as one, "<" | ">" as order, q.Count() as other):
            return order, np.sign(_outcome(steps, one)[1] - _outcome(steps, other)[1])
        case q.Comparison(q.Count() as count, ">" | ">=" as order, float(limit)):
            number = _outcome(steps, count)[1]
            return number > limit or (order == ">=" and number == limit)
        case q.Values(t.ACTION, scope, "steps"):
            return _outcome(steps, q.Choices(scope))
        case q.Examples(subject, scope, unit, size):
            return unit, size, _outcome(steps, f.conjoin(subject, scope))
        case q.Rank(measure, is_lowest, None, 1) if measure.by is not None and measure.unit == "steps":
            return measure.by, _best(steps, measure, evaluation.values(steps, measure.by).as_labels(), is_lowest)
        case q.Rank(q.Count(f.And(()), scope, "episodes", False, by), is_lowest, None, 1) if by is not None:
            firsts = q.Count(f.FIRST, scope, is_share=False)
            return by, _best(steps, firsts, evaluation.values(steps, by).as_labels(), is_lowest)
        case _ if isinstance(value, f.Formula):
            return evaluation.holds(steps, value).tobytes()
        case _ if isinstance(value, Node):
            return type(value), [_outcome(steps, field) for field in vars(value).values()]
        case _:
            return value


def _tally(steps: Steps, subject: f.Formula, scope: f.Formula, unit: q.Unit) -> tuple[int, int]:
    within = evaluation.holds(steps, scope)
    matching = within & evaluation.holds(steps, subject)
    if unit == "episodes":
        return int(steps.episodes.having(matching).sum()), int(steps.episodes.having(within).sum())
    return steps.total(matching), steps.total(within)


def _best(steps: Steps, measure: q.Measure, labels: Labels, is_lowest: bool) -> list[int]:
    function: t.Function
    if isinstance(measure, q.Count):
        function, numbers = "mean" if measure.is_share else "total", evaluation.holds(steps, measure.subject) * 1.0
    else:
        function, numbers = (
            measure.function,
            evaluation.countable(evaluation.values(steps, measure.term), measure.function),
        )
    rows = np.flatnonzero(evaluation.holds(steps, measure.scope) & ~np.isnan(numbers) & (labels.codes >= 0))
    figures = groups.aggregate(function, numbers[rows], labels.take(rows))
    best = (np.fmin if is_lowest else np.fmax).reduce(
        figures[np.flatnonzero(np.bincount(labels.codes[rows]))], initial=np.nan
    )
    return np.flatnonzero(figures == best).tolist()
