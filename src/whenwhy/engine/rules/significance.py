"""What a rule has to show, given how many rules it was picked from, before it is believed."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import Compare, Formula, Or, Relate, unsigned
from ..statistics.chance import Chance, needed
from ..statistics.tables import surprise_in
from .literals import Conjunction, columns_of, is_difference, is_set, term_of, without
from .sample import Sample, steps_at

_DISTINCT_CUTS = 60  # neighbouring thresholds are nearly the same test
_DISTINCT_WEIGHTS = 20
_FULL_CHOICES = 2.0
_FURTHER_BAR = 2.0
STRAY_STEPS = 3
_FIRST_STEPS, _TESTED_STEPS = 4_000, 50_000  # of the target, and of the rest

Surprise = Callable[[Conjunction, Conjunction], float]  # that a rule raises the target, among the steps of a wider one


class _Standard(NamedTuple):
    """Rules that share steps are no independent tries, so a rule pays for only a share of its many choices.

    The shares were set on agents that ignore their state: benchmarks/chance.py shows how often those get a rule.
    """

    share: float
    is_first: bool  # it claims that the target depends on the state at all, which a report asks of every action


_STRICT, _FIRST = _Standard(1, is_first=True), _Standard(0.5, is_first=True)
_FURTHER_SIEVE, _FENCE, _FURTHER = (_Standard(share, is_first=False) for share in (1, 0.5, 0.25))


def _choices(sample: Sample, literal: Formula) -> tuple[float, float]:
    """The logarithm of the number of literals like it: for its columns and numbers, and for its named values."""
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


def _bar(sample: Sample, rules: Sequence[Conjunction], standard: _Standard) -> float:
    """The surprise that some rules must pass, as the best of all those like them."""
    choices = [_choices(sample, literal) for rule in rules for literal in rule]
    orders = sum(math.lgamma(len(parts) + 1) for parts in (rules, *rules))
    forms = max(sum(form for form, _ in choices) - orders, 0)
    tried = min(forms, _FULL_CHOICES + standard.share * forms) + sum(values for _, values in choices)
    return tried + (needed(len(sample.steps.action.names)) if standard.is_first else _FURTHER_BAR)


def _fluke(sample: Sample, rule: Conjunction, surprise: Surprise, whole: _Standard, each: _Standard) -> Formula | None:
    """The weakest literal of a rule, if chance explains that literal or the rule."""

    def margin(literal: Formula) -> float:
        """A literal shows its worth beside the others, or by what the whole rule would lose without it."""
        wider, bar = without(rule, literal), _bar(sample, [(literal,)], each)
        beside = surprise(rule, wider) - bar
        return beside if beside > 0 else max(beside, surprise(rule, ()) - surprise(wider, ()) - bar)

    margins = [margin(literal) for literal in rule]
    is_sound = not rule or (min(margins) > 0 and surprise(rule, ()) > _bar(sample, [rule], whole))
    return None if is_sound else rule[margins.index(min(margins))]


def _pruned(sample: Sample, rule: Conjunction, surprise: Surprise, whole: _Standard, each: _Standard) -> Conjunction:
    """The rule without the literals that chance explains, or nothing."""
    while fluke := _fluke(sample, rule, surprise, whole, each):
        rule = without(rule, fluke)
    return rule


def without_flukes(sample: Sample, rule: Conjunction, others: Sequence[Conjunction]) -> Conjunction:
    """A first, quick sieve, which takes the sample's steps to be independent."""
    open_rows = sample.outside(others)

    @cache
    def surprise(narrower: Conjunction, wider: Conjunction) -> float:
        sets = np.array([sample.inside(narrower), sample.inside(wider)]) & open_rows
        (hits, misses), (all_hits, all_misses) = (sample.weigh(sets) / sample.scales).tolist()
        is_raised = hits * all_misses > misses * all_hits
        return surprise_in(all_hits + all_misses, hits + misses, all_hits, hits) if is_raised else 0.0

    return _pruned(sample, rule, surprise, _FURTHER_SIEVE if others else _STRICT, _FURTHER_SIEVE)


class Judge:
    """Tests rules on the log's own steps, in their order, so that runs, episodes and tasks count."""

    def __init__(self, steps: Steps, target: Array, rest: Array) -> None:
        self._trial = cache(partial(_Trial, steps, target, rest))
        is_long = steps.weights is None and np.count_nonzero(target | rest) > 4 * _FIRST_STEPS
        self._first_size = _FIRST_STEPS if is_long else _TESTED_STEPS

    def without_flukes(self, sample: Sample, rule: Conjunction, others: Sequence[Conjunction]) -> Conjunction:
        def surprise(size: int) -> Surprise:
            return partial(self._trial(size).surprise, frozenset(others))

        # Most rules of a long log meet the strictest standard on a few of its steps.
        has_preview, strictest = self._first_size < _TESTED_STEPS, _FURTHER_SIEVE if others else _STRICT
        if has_preview and not _fluke(sample, rule, surprise(self._first_size), strictest, _FURTHER_SIEVE):
            return rule
        return _pruned(sample, rule, surprise(_TESTED_STEPS), _FURTHER if others else _FIRST, _FURTHER)

    def is_promising(self, sample: Sample, rule: Conjunction) -> bool:
        """Whether the rule, or one literal of it, would do as a further rule."""
        return any(
            self._trial(size).surprise(frozenset(), part, ()) > _bar(sample, [part], _FURTHER)
            for size in (self._first_size, _TESTED_STEPS)
            for part in (rule, *((literal,) for literal in rule))
        )

    def confirmed(self, sample: Sample, rules: Sequence[Conjunction]) -> list[Conjunction]:
        """What is left of the rules when each must add more than chance would to the wider ones."""
        kept: list[Conjunction] = []
        for rule in sorted(rules, key=lambda rule: -sample.weigh(sample.inside(rule))[0]):
            if rule := self.without_flukes(sample, rule, kept):
                kept.append(rule)
        return kept

    def believes_exact(self, sample: Sample, rules: Sequence[Conjunction]) -> bool:
        """Whether they beat chance together, and none only puts thresholds round a few stray steps, as any could."""
        trial = self._trial(_TESTED_STEPS)

        def is_fence(rule: Conjunction) -> bool:
            others = frozenset(rules) - {rule}
            if not others or sample.names_cases(rule):
                return False
            is_stray = trial.weights @ (trial.inside(rule) & ~trial.covered(others)) <= STRAY_STEPS
            return bool(is_stray) or trial.surprise(others, rule, ()) <= _bar(sample, [rule], _FENCE)

        return trial.raising(trial.covered(rules), None) > _bar(sample, rules, _STRICT) and not any(
            map(is_fence, rules)
        )


class _Trial:
    """At most so many steps of the target, and of the rest."""

    def __init__(self, steps: Steps, target: Array, rest: Array, most: int) -> None:
        sides = [np.flatnonzero(side) for side in (target, rest)]
        if steps.weights is None:  # leaving out a row that stands for many steps would make up a pattern
            sides = [side[bits.spread(len(side), most)] for side in sides]
        rows = np.sort(np.concatenate(sides))
        self._chance, self._target, self._before = Chance.of_steps(steps).at(rows), target[rows], target[rows - 1]
        self.weights = np.ones(len(rows)) if steps.weights is None else steps.weights[rows]
        self._where = cache(lambda literal: holds(steps_at(steps, columns_of(literal), rows), literal))
        self.surprise = cache(self._surprise_beside)

    def inside(self, rule: Conjunction) -> Array:
        return reduce(np.logical_and, map(self._where, rule), np.ones(len(self._target), bool))

    def covered(self, rules: Iterable[Conjunction]) -> Array:
        return reduce(np.logical_or, map(self.inside, rules), np.zeros(len(self._target), bool))

    def raising(self, condition: Array, among: Array | None) -> float:
        evidence = self._chance.test(condition, self._target, among, before=self._before)
        return evidence.surprise if evidence.excess > 0 else 0.0

    def _surprise_beside(self, others: frozenset[Conjunction], narrower: Conjunction, wider: Conjunction) -> float:
        return self.raising(self.inside(narrower), self.inside(wider) & ~self.covered(others))
