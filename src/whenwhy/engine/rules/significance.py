"""What a rule has to show, given how many rules it was picked from, before it is believed."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from ... import bits
from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import Compare, Formula, Or, Relate, unsigned
from ..statistics.chance import Chance, needed
from ..statistics.tables import Tables
from .literals import Conjunction, columns_of, is_difference, is_set, term_of, without
from .sample import Sample

_DISTINCT_CUTS = 60  # neighbouring thresholds are nearly the same test
_DISTINCT_WEIGHTS = 20
_FURTHER_BAR = 2.0
# Rules that share steps are no independent tries. For agents that ignore their state but repeat themselves, the best
# rule's surprise was measured to stay under half of its choices, plus this and the bar.
_FULL_CHOICES = 2.0
_STRAY_STEPS = 3
_TESTED_STEPS = 50_000  # of the target, and of the rest

Surprise = Callable[[Conjunction, Conjunction], float]  # that a rule raises the target, among the steps of a wider one


def _choices(sample: Sample, literal: Formula) -> tuple[float, float]:
    """The logarithm of the number of literals like it: for its columns and numbers, and for the values that it names."""
    width = math.log(len(sample.terms))
    atom, term, columns = unsigned(literal), term_of(literal), len(columns_of(literal))
    if term is None:
        return math.log(2) + width * (2 if isinstance(atom, Relate) else 1), 0
    values = len(sample.cells(term).as_labels().names) if sample.is_category(term) else len(sample.levels(term))
    if is_difference(term) and isinstance(atom, Compare) and atom.value == 0:
        return math.log(3) + 2 * width, 0
    if is_set(literal):
        named = len(atom.parts) if isinstance(atom, Or) else 1
        return math.log(2) + width, math.log(max(math.comb(values, named), 1))
    weights = (columns - 1) * math.log(_DISTINCT_WEIGHTS) - math.lgamma(columns + 1)
    return math.log(2 * min(values, _DISTINCT_CUTS)) + columns * width + weights, 0


def _tried(sample: Sample, rules: Sequence[Conjunction], is_strict: bool) -> float:
    """The logarithm of the number of tries that some rules are the best of. Strictly, each choice is a try."""
    choices = [_choices(sample, literal) for rule in rules for literal in rule]
    orders = sum(math.lgamma(len(parts) + 1) for parts in (rules, *rules))
    forms = max(sum(form for form, _ in choices) - orders, 0)
    if not is_strict:
        forms = min(forms, _FULL_CHOICES + forms / 2)
    return forms + sum(values for _, values in choices)


def _bar(sample: Sample, is_first: bool) -> float:
    """What a rule must show beyond the tries that it took.

    The first one claims that the target depends on the state at all, and a report asks that of every action.
    """
    return needed(len(sample.steps.action.names)) if is_first else _FURTHER_BAR


def _pruned(sample: Sample, rule: Conjunction, surprise: Surprise, is_strict: bool, is_first: bool) -> Conjunction:
    """The rule without the literals that chance explains, or nothing."""
    while rule:
        margins = [surprise(rule, without(rule, part)) - _tried(sample, [(part,)], is_strict) for part in rule]
        if min(margins) > _FURTHER_BAR:
            if surprise(rule, ()) - _tried(sample, [rule], is_strict) > _bar(sample, is_first):
                break
        rule = without(rule, rule[margins.index(min(margins))])
    return rule


def without_flukes(sample: Sample, rule: Conjunction, others: Sequence[Conjunction]) -> Conjunction:
    """A first, quick sieve, which takes the sample's steps to be independent."""
    open_rows = sample.outside(others)

    def surprise(narrower: Conjunction, wider: Conjunction) -> float:
        sets = np.array([sample.inside(narrower), sample.inside(wider)]) & open_rows
        inside, among = sample.weigh(sets) / sample.scales
        tables = Tables(among.sum(), inside.sum(), among[0], inside[0])
        return float(tables.surprises()) if tables.excess > 0 else 0.0

    return _pruned(sample, rule, surprise, is_strict=True, is_first=not others)


class Judge:
    """Tests rules on the log's own steps, in their order, so that runs, episodes and tasks count."""

    def __init__(self, steps: Steps, target: Array, rest: Array) -> None:
        self.steps, self.target, self.rest = steps, target, rest
        self.where = cache(partial(holds, steps))
        self._chance = Chance.of_steps(steps)
        self._tested = np.zeros(len(steps), bool)
        for side in (target, rest):
            rows = np.flatnonzero(side)
            self._tested[rows[bits.spread(len(rows), _TESTED_STEPS)]] = True

    def inside(self, rule: Conjunction) -> Array:
        inside = np.ones(len(self.steps), bool)
        for literal in rule:
            inside &= self.where(literal)
        return inside

    def covered(self, rules: Sequence[Conjunction]) -> Array:
        covered = np.zeros(len(self.steps), bool)
        for rule in rules:
            covered |= self.inside(rule)
        return covered

    def without_flukes(self, sample: Sample, rule: Conjunction, others: Sequence[Conjunction]) -> Conjunction:
        surprise = cache(partial(self._surprise, self._tested & ~self.covered(others)))
        return _pruned(sample, rule, surprise, is_strict=False, is_first=not others)

    def confirmed(self, sample: Sample, rules: Sequence[Conjunction]) -> list[Conjunction]:
        """What is left of the rules when each must add more than chance would to those before it."""
        kept: list[Conjunction] = []
        for rule in sorted(rules, key=lambda rule: -sample.weigh(sample.inside(rule))[0]):
            if rule := self.without_flukes(sample, rule, kept):
                kept.append(rule)
        return kept

    def beats_chance(self, sample: Sample, rules: Sequence[Conjunction]) -> bool:
        """Whether some rules do so together."""
        evidence = self._chance.test(self.covered(rules), self.target, self._tested)
        bar = _tried(sample, rules, is_strict=True) + _bar(sample, is_first=True)
        return evidence.excess > 0 and evidence.surprise > bar

    def is_fence(self, sample: Sample, rule: Conjunction, others: Sequence[Conjunction]) -> bool:
        """Whether an exact rule does no more than put thresholds around a few stray steps, as could always be done."""
        if all(sample.is_coarse(term_of(literal)) for literal in rule):
            return False
        is_open = self._tested & ~self.covered(others)
        if self.steps.total(is_open & self.inside(rule)) <= _STRAY_STEPS:
            return True
        return self._surprise(is_open, rule, ()) <= _tried(sample, [rule], is_strict=False) + _FURTHER_BAR

    def _surprise(self, is_open: Array, narrower: Conjunction, wider: Conjunction) -> float:
        evidence = self._chance.test(self.inside(narrower), self.target, is_open & self.inside(wider))
        return evidence.surprise if evidence.excess > 0 else 0.0
