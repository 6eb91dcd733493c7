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
from .literals import Conjunction, columns_of, term_of, without
from .sample import Sample

_DISTINCT_CUTS = 60  # neighbouring thresholds are nearly the same test
_DISTINCT_WEIGHTS = 20
_FURTHER_BAR = 1.0  # with the slack in the bound on surprise, about 2% of chance additions pass
_TESTED_STEPS = 50_000  # of the target, and of the rest

Surprise = Callable[[Conjunction, Conjunction], float]  # that a rule raises the target, among the steps of a wider one


def choices(sample: Sample, literal: Formula) -> float:
    """The logarithm of the number of literals like it that a search could have picked."""
    width = math.log(len(sample.terms))
    atom, term, columns = unsigned(literal), term_of(literal), len(columns_of(literal))
    if term is None:
        return math.log(2) + width * (2 if isinstance(atom, Relate) else 1)
    values = len(sample.cells(term).as_labels().names) if sample.is_category(term) else len(sample.levels(term))
    if not isinstance(atom, Compare) or atom.relation == "=":
        named = len(atom.parts) if isinstance(atom, Or) else 1
        return math.log(2) + width + math.log(max(math.comb(values, named), 1))
    weights = (columns - 1) * math.log(_DISTINCT_WEIGHTS) - math.lgamma(columns + 1)
    return math.log(2 * min(values, _DISTINCT_CUTS)) + columns * width + weights


def rule_choices(sample: Sample, rule: Conjunction) -> float:
    return sum(choices(sample, literal) for literal in rule) - math.lgamma(len(rule) + 1)


def _bar(sample: Sample, is_first: bool) -> float:
    """What a rule must show beyond the choices that it took.

    The first one claims that the target depends on the state at all, and a report asks that of every action.
    """
    return needed(len(sample.steps.action.names)) if is_first else _FURTHER_BAR


def _pruned(sample: Sample, rule: Conjunction, surprise: Surprise, is_first: bool) -> Conjunction:
    """The rule without the literals that chance explains, or nothing."""
    while rule:
        margins = [surprise(rule, without(rule, literal)) - choices(sample, literal) for literal in rule]
        if min(margins) > _FURTHER_BAR and surprise(rule, ()) - rule_choices(sample, rule) > _bar(sample, is_first):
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

    return _pruned(sample, rule, surprise, is_first=not others)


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
        return _pruned(sample, rule, surprise, is_first=not others)

    def confirmed(self, sample: Sample, rules: Sequence[Conjunction]) -> list[Conjunction]:
        """What is left of the rules when each must add more than chance would to those before it."""
        kept: list[Conjunction] = []
        for rule in sorted(rules, key=lambda rule: -sample.weigh(sample.inside(rule))[0]):
            if rule := self.without_flukes(sample, rule, kept):
                kept.append(rule)
        return kept

    def beats_chance(self, sample: Sample, rules: Sequence[Conjunction], others: Sequence[Conjunction] = ()) -> bool:
        """Whether some rules do so together, where no other rule holds."""
        evidence = self._chance.test(self.covered(rules), self.target, self._tested & ~self.covered(others))
        tried = sum(rule_choices(sample, rule) for rule in rules) - math.lgamma(len(rules) + 1)
        return evidence.excess > 0 and evidence.surprise - tried > _bar(sample, is_first=not others)

    def _surprise(self, is_open: Array, narrower: Conjunction, wider: Conjunction) -> float:
        evidence = self._chance.test(self.inside(narrower), self.target, is_open & self.inside(wider))
        return evidence.surprise if evidence.excess > 0 else 0.0
