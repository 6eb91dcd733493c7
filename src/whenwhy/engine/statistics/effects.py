"""Which way a column moves the outcome, and by how much, between steps that are otherwise alike."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...bits import Array, distinct_keys
from ...log.columns import Flags, Labels, Numbers, as_written
from ...logic.formulas import Compare, Flag, Formula, Is, Missing, Not
from ...logic.terms import Column, Whether
from ..counting import largest
from .sample import Feature, Sample
from .searches import levels, rounded
from .tables import Tables, surprise_in

_MOST_VALUES = 12
_PLAINER = 2
_CLEAR_SCORE = 12  # squared standard errors


class Effect(NamedTuple):
    condition: Formula
    outcome: int
    shift: float  # the outcome's rate where the condition holds, less that where it does not
    is_mixed: bool  # it clearly goes the other way in some strata
    cases: Array  # those that meet the condition
    tried: int


def strongest(sample: Sample, feature: Feature, strata: Array, hints: Sequence[Array] = ()) -> Effect | None:
    """The condition on a feature, and the outcome, that differ most surely within the strata.

    Each hint is the cases below a cut that is worth trying. None if the feature varies in no stratum.
    """
    weights, outcomes = sample.steps, sample.outcomes
    size = np.maximum(np.bincount(strata, weights), 1e-9)
    pairs = distinct_keys(strata * len(sample.class_of) + outcomes)[1]
    rates = np.bincount(pairs, weights)[pairs] / size[strata]  # of each case's outcome, in its stratum
    kinds = np.flatnonzero(np.bincount(outcomes))
    options = list(conditions(feature, sample.seen, hints))
    best, best_score = None, -1.0
    for condition, cases in options:
        inside = np.bincount(strata, weights * cases) / size
        spread = inside * (1 - inside)
        excess = np.bincount(outcomes, weights * (cases - inside[strata]))
        scores = excess**2 / (np.bincount(outcomes, weights * (1 - rates) * spread[strata]) + 1)
        if not isinstance(feature.cells, Numbers):  # what a value brings is plainer than what it prevents
            scores[excess < 0] /= _PLAINER
        outcome = int(kinds[-1] if len(kinds) == 2 else scores.argmax())
        if spread @ size > 1e-6 and scores.max() > best_score * (1 + 1e-9):
            best, best_score = (condition, cases, inside, outcome), scores.max()
    if best is None:
        return None
    condition, cases, inside, outcome = best
    hits, spread = weights * (outcomes == outcome), inside * (1 - inside) * size
    excess, rate = np.bincount(strata, hits * (cases - inside[strata])), np.bincount(strata, hits) / size
    is_clear = excess**2 * sample.seen.sum() / weights.sum() > _CLEAR_SCORE * rate * (1 - rate) * spread
    up, down = (np.abs(excess[is_clear & side]).sum() for side in (excess > 0, excess < 0))
    tried = len(options) * (len(kinds) if len(kinds) > 2 else 1)
    shift = float(excess.sum() / spread.sum())
    return Effect(condition, outcome, shift, bool(min(up, down) > max(up, down) / 2), cases, tried)


def conditions(feature: Feature, weights: Array, hints: Sequence[Array] = ()) -> Iterator[tuple[Formula, Array]]:
    """A few plain conditions on a feature, each with the cases that meet it."""
    term, cells = feature.term, feature.cells
    if isinstance(term, Whether):
        yield term.formula, cells.as_labels().codes == 1
    elif isinstance(cells, Flags) and isinstance(term, Column):
        yield Flag(term.name), cells.true
    elif isinstance(cells, Flags | Labels):
        labels = cells.as_labels()
        counts = np.bincount(labels.codes.astype(np.intp) + 1, weights)[1:]
        for code in largest(counts, _MOST_VALUES):
            yield Is(term, labels.names[code]), labels.codes == code
    else:
        numbers = cells.values
        above = [numbers[hint & ~np.isnan(numbers)] for hint in hints]
        cuts = [*(part.min() for part in above if len(part)), *levels(numbers, _MOST_VALUES)]
        ordered = np.sort(numbers[~np.isnan(numbers)])
        for cut in dict.fromkeys(rounded(ordered, cut) for cut in cuts if cut > ordered[0]):
            place = np.searchsorted(ordered, ordered.dtype.type(cut))
            if ordered[place] == ordered[-1]:
                yield Compare(term, "=", as_written(ordered[-1])), numbers >= cut
            elif ordered[place - 1] == ordered[0]:
                yield Compare(term, "=", as_written(ordered[0])), numbers < cut
            else:
                yield Not(Compare(term, "<", cut)), numbers >= cut
    if cells.missing is not None and isinstance(term, Column):
        yield Missing(term.name), cells.missing


def favoured(sample: Sample, cases: Array, is_low: Array) -> tuple[Array, float]:
    """The classes that a cut of some cases makes more frequent, and the logarithm of the choices that there were."""
    classes, weights = sample.classes[cases], sample.seen[cases]
    totals = np.bincount(classes, weights, int(sample.class_of.max()) + 1)
    low = np.bincount(classes, weights * is_low, len(totals))
    kinds = np.count_nonzero(totals)
    each = Tables.against_the_rest(totals, low, totals.sum(), low.sum())
    one, several = np.arange(len(totals)) == each.surprises().argmax(), each.excess > 0
    if kinds <= 2:
        return one, 0.0
    together = surprise_in(totals.sum(), low.sum(), totals[several].sum(), low[several].sum())
    one_cost, several_cost = math.log(2 * kinds), kinds * math.log(2)
    if together - several_cost > each.surprises().max() - one_cost:
        return several, several_cost
    return one, one_cost
