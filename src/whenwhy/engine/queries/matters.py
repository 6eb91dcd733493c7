"""Which columns bear on the action or on a subject, given the others; or whether one term does."""

from typing import NamedTuple

import numpy as np

from ...bits import Array, spread
from ...circuit.compiled import Compiled
from ...log.columns import Labels, Numbers
from ...log.evaluation import is_about_episodes, truth, values
from ...log.steps import Steps
from ...logic.formulas import TRUE, Compare, Flag, Formula, Is, Missing, Not, all_of, columns_in, negate
from ...logic.queries import Matters
from ...logic.terms import EPISODE, LOG, STATE, Column, Term, Whether
from ..counting import largest
from ..extent import Extent
from ..inquiry import Inquiry
from ..statistics.chance import Chance
from ..statistics.effects import Effect
from ..statistics.influence import Influences, influences
from ..statistics.searches import levels, rounded
from ..witnesses import varying_state
from .outcomes import Outcomes, contrast_episodes

_BANDS = 4
_SAMPLED_STEPS = 20_000


class Rate(NamedTuple):
    """How often an outcome happens where a condition holds."""

    condition: Formula
    steps: int
    of: int


class Result(NamedTuple):
    extent: Extent
    found: Influences
    outcomes: Labels  # the action, or whether the subject holds
    has_choice: bool  # the scope has more than one outcome
    columns: tuple[Term, ...]  # all that were weighed
    asked: Term | None
    matters: bool | None = None  # whether the asked term does; None if the log cannot tell
    rates: tuple[Rate, ...] = ()  # of its effect's outcome, by its values
    is_where_known: bool = False  # the steps at which the asked term is missing were left out


def evaluate(compiled: Compiled, query: Matters, in_full: bool) -> Result | Outcomes:
    steps, subject = compiled.log.steps, query.subject
    if subject is not None and is_about_episodes(steps, subject):
        return contrast_episodes(compiled, subject, negate(subject), query.scope, query.term)
    inquiry = Inquiry(compiled, subject or TRUE, query.scope)
    outcome, among = steps.action, inquiry.in_scope
    if subject is not None:
        known = truth(steps, subject)
        outcome, among = Labels(known.true.view(np.int8), ("false", "true")), among & (known.true | known.false)
    result = weigh(inquiry, outcome, among, query.term)
    influence = result.found.influence_of(result.asked)
    if influence and influence.effect and isinstance(gap := influence.effect.condition, Missing):
        # That a column is missing can tell so much that it hides what its values do.
        by_value = weigh(inquiry, outcome, among & ~truth(steps, gap).true, query.term)
        if by_value.found.influence_of(result.asked):
            return by_value._replace(is_where_known=True)
    return result


def weigh(inquiry: Inquiry, outcome: Labels, among: Array, asked: Term | None, defining: object = None) -> Result:
    """The state's columns, and the asked term, against an outcome.

    Columns that define the subject, the asked term or `defining` are left out, since they would only restate it.
    """
    steps, asked = inquiry.steps, _as_column(asked)
    restated = set(steps.state) if asked == STATE else set(columns_in((inquiry.subject, asked, defining)))
    terms: list[Term] = [
        Column(name) for name in varying_state(inquiry.log) if name not in restated or Column(name) == asked
    ]
    if asked is not None and asked not in terms:
        terms.append(asked)
    codes = outcome.codes[among]
    if not len(codes) or codes.min() == codes.max():
        return Result(inquiry.extent, Influences(), outcome, False, tuple(terms), asked, False)
    chance = Chance.of_steps(steps, across_time=is_about_time(asked))
    found = influences(steps, chance, outcome, among, terms, asked)
    result = Result(inquiry.extent, found, outcome, True, tuple(terms), asked)
    if asked is None:
        return result
    influence = found.influence_of(asked)
    effect = influence.effect if influence else None
    rates = () if effect is None else _rates(steps, asked, effect, outcome.codes == effect.outcome, among)
    return result._replace(matters=found.verdict_on(asked), rates=rates)


def is_about_time(term: Term | None) -> bool:
    """Whether a term only says which stretch of the log a step is in."""
    match term:
        case Whether(Is(inner) | Not(Is(inner))):
            return inner in (LOG, EPISODE)
        case _:
            return term in (LOG, EPISODE)


def _as_column(term: Term | None) -> Term | None:
    match term:
        case Whether(Flag(name) | Not(Flag(name))):
            return Column(name)
        case _:
            return term


def _rates(steps: Steps, term: Term, effect: Effect, is_outcome: Array, among: Array) -> tuple[Rate, ...]:
    """For each value of a category, the commonest first, or for a few bands of a number."""
    cells = values(steps, term)
    if isinstance(cells, Numbers):
        rows = np.flatnonzero(among & ~np.isnan(cells.values))
        cuts = _cuts(cells.values[rows], effect.condition)
        codes = np.searchsorted(np.array(cuts, cells.values.dtype), cells.values[rows], side="right")
    else:
        labels = cells.as_labels()
        rows = np.flatnonzero(among & (labels.codes >= 0))
        codes = labels.codes[rows]
    weights = np.ones(len(rows)) if steps.weights is None else steps.weights[rows]
    sizes, hits = np.bincount(codes, weights), np.bincount(codes, weights * is_outcome[rows])

    def condition(code: int) -> Formula:
        if isinstance(cells, Numbers):
            lower = [Not(Compare(term, "<", cut)) for cut in cuts[:code][-1:]]
            return all_of([*lower, *(Compare(term, "<", cut) for cut in cuts[code:][:1])])
        if isinstance(cells, Labels) or not isinstance(term, Column | Whether):
            return Is(term, labels.names[code])
        flag = term.formula if isinstance(term, Whether) else Flag(term.name)
        return flag if code else negate(flag)

    order = np.flatnonzero(sizes).tolist() if isinstance(cells, Numbers) else largest(sizes)
    return tuple(Rate(condition(code), int(hits[code]), int(sizes[code])) for code in order)


def _cuts(numbers: Array, telling: Formula) -> list[float]:
    """Round cuts into about equal bands, of which the one nearest to the telling cut gives way to it."""
    ordered = np.sort(numbers[spread(len(numbers), _SAMPLED_STEPS)])
    cuts = {rounded(ordered, cut) for cut in levels(ordered, _BANDS)}
    if isinstance(telling, Not) and isinstance(telling.part, Compare):
        value = telling.part.value
        if len(cuts) > 1:
            cuts.remove(min(cuts, key=lambda cut: abs(cut - value)))
        cuts.add(value)
    return sorted(cuts)
