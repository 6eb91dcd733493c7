"""Puts rules as a person would: round thresholds, the tightest form of each condition, and values gathered in sets."""

from collections.abc import Iterator
from itertools import chain, combinations

import numpy as np

from ...bits import Array
from ...log.columns import as_written
from ...log.thresholds import roundings
from ...logic.formulas import Compare, Formula, Missing, Not, Or, any_of, negate, unsigned
from ...logic.terms import Column, Term
from .candidates.sets import MOST_VALUES, codes_of
from .literals import Conjunction, is_cut, is_difference, is_set, length, one_of, term_of, without
from .sample import Sample

_LOSS_OF_MISTAKES, _LOSS_OF_GAIN = 0.1, 0.02  # that rounding may cost: the smaller of these shares
_LOSS_OF_OVERLAP = 0.1  # of its steps, that a rule may leave to other rules which have them too
_FEW_NAMES = 2  # are said outright, even if fewer are left out


def tidied(sample: Sample, rules: list[Conjunction], harm: float) -> list[Conjunction]:
    """An exact description stays exact."""
    rules = _merged(sample, [_trimmed(sample, _tightened(sample, rule), harm) for rule in rules])
    used: dict[Term, list[Compare]] = {}
    for index, rule in enumerate(rules):
        open_rows = sample.outside([*rules[:index], *rules[index + 1 :]])
        for literal in rule:
            cut = unsigned(literal)
            if isinstance(cut, Compare) and is_cut(cut) and not _counts(sample, cut.term):
                others = without(rules[index], literal)
                known = used.setdefault(cut.term, [])
                rules[index] = (*others, _rounded(sample, cut, cut == literal, others, open_rows, harm, known))
    return rules


def _counts(sample: Sample, term: Term) -> bool:
    """Whether it has a few whole values, all as round as each other."""
    return sample.is_coarse(term) and sample.is_whole_number(term)


def _rounded(
    sample: Sample,
    cut: Compare,
    is_upper: bool,
    others: Conjunction,
    open_rows: Array,
    harm: float,
    known: list[Compare],
) -> Formula:
    """A threshold that another rule has, or else the roundest, that loses next to nothing. It joins those `known`."""
    literal, region = cut if is_upper else Not(cut), sample.inside(others)
    parts = np.array([region, region & open_rows])
    weights = sample.weigh(parts & sample.where(literal))
    gains = weights @ (1, -harm)
    wrong, missed = harm * weights[:, 1], sample.weigh(parts)[:, 0] - weights[:, 0]
    bearable = np.maximum(_LOSS_OF_MISTAKES * np.minimum(wrong, missed), np.sqrt(wrong * sample.scales[0]) / 2)
    loss = np.minimum(bearable, _LOSS_OF_GAIN * weights[:, 0]) + 1e-9 * weights[:, 0]
    loss[0] = max(loss[0], _LOSS_OF_OVERLAP * weights[0, 0])

    def will_do(other: Formula) -> bool:
        return bool((sample.weigh(parts & sample.where(other)) @ (1, -harm) >= gains - loss).all())

    # A cut may do no more than keep out missing values.
    if isinstance(cut.term, Column):
        is_missing = Missing(cut.term.name)
        if (region & sample.where(is_missing)).any() and will_do(Not(is_missing)):
            return Not(is_missing)
    for candidate in chain(known, _nearby(sample, cut, region)):
        signed = candidate if is_upper else Not(candidate)
        if will_do(signed):
            known.append(candidate)
            return signed
    return literal


def _nearby(sample: Sample, cut: Compare, region: Array) -> Iterator[Compare]:
    order, is_below = sample.order(cut.term), sample.where(cut)
    below, above = (order.within(sample.mask(region & side)).values for side in (is_below, ~is_below))
    if len(below) and len(above):
        for value in dict.fromkeys(roundings(as_written(below[-1]), as_written(above[0]))):
            yield Compare(cut.term, "<", value)
            # Between neighbouring whole numbers, "up to 30" is rounder than "under 31", but "up to 32" is not.
            is_no_rounder = above[0] - below[-1] == 1 and value % 5 != 0
            if not is_no_rounder and order.values.dtype.type(value) in sample.levels(cut.term):
                yield Compare(cut.term, "<=", value)


def _tightened(sample: Sample, rule: Conjunction) -> Conjunction:
    """The same rows, with the literals on each column of few values said again from the values that they keep."""
    for term in dict.fromkeys(filter(None, map(term_of, rule))):
        own = [literal for literal in rule if term_of(literal) == term]
        others = tuple(literal for literal in rule if literal not in own)
        rule = others + _restated(sample, term, tuple(own), sample.inside(others))
    return rule


def _trimmed(sample: Sample, rule: Conjunction, harm: float) -> Conjunction:
    """Without any named value for which the rule is more wrong than right."""
    for literal in rule:
        if isinstance(literal, Or):
            region = sample.inside(without(rule, literal))
            right = [part for part in literal.parts if sample.weigh(region & sample.where(part)) @ (1, -harm) > 0]
            rule = (*without(rule, literal), any_of(right or literal.parts))
    return rule


def _restated(sample: Sample, term: Term, literals: Conjunction, region: Array) -> Conjunction:
    codes = codes_of(sample, term)
    is_kept = sample.mask(sample.inside(literals))
    kept, left_out = (np.flatnonzero(codes.totals(sample.mask(region) & side)) for side in (is_kept, ~is_kept))
    is_one_number = len(kept) == 1 and not sample.is_category(term) and float(codes.value(kept[0])).is_integer()
    if not len(kept) or not (sample.is_coarse(term) or any(map(is_set, literals)) or is_one_number):
        return literals
    if not len(left_out):
        has_gaps = (sample.mask(region) & ~is_kept).any()
        return (Not(Missing(term.name)),) if has_gaps and isinstance(term, Column) else literals

    def named(chosen: Array) -> Formula:
        return one_of(term, map(codes.value, chosen.tolist()))

    if sample.is_category(term):
        return (named(kept),) if len(kept) <= max(len(left_out), _FEW_NAMES) else (negate(named(left_out)),)
    if is_one_number or (len(kept) == 1 and left_out[0] < kept[0] < left_out[-1]):
        return (named(kept),)
    levels = sample.levels(term)
    bounds: list[Formula] = []
    if left_out[0] < kept[0]:
        bounds.append(Not(_bound(term, levels, left_out[left_out < kept[0]][-1], kept[0], kept[0])))
    if left_out[-1] > kept[-1]:
        bounds.append(_bound(term, levels, kept[-1], left_out[left_out > kept[-1]][0], kept[-1] + 1))
    if len(holes := left_out[(left_out > kept[0]) & (left_out < kept[-1])]):
        bounds.append(negate(named(holes)))
        if len(kept) <= MOST_VALUES and length(named(kept)) <= sum(map(length, bounds)):
            return (named(kept),)
    return tuple(bounds)


def _bound(term: Term, levels: Array, below: int, above: int, tightest: int) -> Compare:
    """Holds at one level and not at a higher one. A difference is compared with 0 if it can be."""
    if is_difference(term) and levels[below] <= 0 <= levels[above]:
        return Compare(term, "<=" if levels[below] == 0 else "<", 0)
    return Compare(term, "<", as_written(levels[tightest]))


def _merged(sample: Sample, rules: list[Conjunction]) -> list[Conjunction]:
    """Rules that differ only in the values of one column become one."""
    for one, other in combinations(rules, 2):
        ours, theirs = set(one) - set(other), set(other) - set(one)
        if len(ours) == len(theirs) == 1:
            first, second = ours.pop(), theirs.pop()
            term = term_of(first)
            if isinstance(term, Column) and term == term_of(second) and is_set(first) and is_set(second):
                shared = without(one, first)
                joined = shared + _restated(sample, term, (any_of([first, second]),), sample.inside(shared))
                return _merged(sample, [joined if rule == one else rule for rule in rules if rule != other])
    return rules
