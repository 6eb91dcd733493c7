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


def _bar(sample: Sample, log_choices: float) -> float:
    """A report asks about every action, and should show a chance rule for none of them."""
    return log_choices + needed(len(sample.steps.action.names))


def _pruned(sample: Sample, rule: Conjunction, surprise: Surprise) -> Conjunction:
    """The rule without the literals that chance explains, or nothing."""
    while len(rule) > 1:
        margins = [surprise(rule, without(rule, literal)) - choices(sample, literal) for literal in rule]
        if min(margins) > needed(1):
            break
        rule = without(rule, rule[margins.index(min(margins))])
    return rule if rule and surprise(rule, ()) > _bar(sample, rule_choices(sample, rule)) else ()


def without_flukes(sample: Sample, rule: Conjunction, open_rows: Array) -> Conjunction:
    """A first, quick sieve, which takes the sample's steps to be independent."""

    def surprise(narrower: Conjunction, wider: Conjunction) -> float:
        sets = np.array([sample.inside(narrower), sample.inside(wider)]) & open_rows
        inside, among = sample.weigh(sets) / sample.scales
        tables = Tables(among.sum(), inside.sum(), among[0], inside[0])
        return float(tables.surprises()) if tables.excess > 0 else 0.0

    return _pruned(sample, rule, surprise)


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

    def confirmed(self, sample: Sample, rules: Sequence[Conjunction]) -> list[Conjunction]:
        """What is left of the rules when each, the last first, must add to the others more than chance would."""
        kept: list[Conjunction] = []
        for index in reversed(range(len(rules))):
            surprise = partial(self._surprise, ~self.covered([*rules[:index], *kept]))
            if rule := _pruned(sample, rules[index], surprise):
                kept.insert(0, rule)
        return kept

    def beats_chance(self, sample: Sample, rules: Sequence[Conjunction], others: Sequence[Conjunction] = ()) -> bool:
        """Whether some rules do so together, where no other rule holds."""
        evidence = self._chance.test(self.covered(rules), self.target, self._tested & ~self.covered(others))
        tried = sum(rule_choices(sample, rule) for rule in rules) - math.lgamma(len(rules) + 1)
        return evidence.excess > 0 and evidence.surprise > _bar(sample, tried)

    def _surprise(self, is_open: Array, narrower: Conjunction, wider: Conjunction) -> float:
        evidence = self._chance.test(self.inside(narrower), self.target, self._tested & is_open & self.inside(wider))
        return evidence.surprise if evidence.excess > 0 else 0.0
