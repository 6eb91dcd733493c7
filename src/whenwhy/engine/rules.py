"""A few short rules that tell a target's steps from the rest, and only those that beat chance."""

import math
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..logs.log import Log
from ..logs.statistics import information
from .primes import Term
from .separation import Separation
from .work import OutOfWork, Work

MOST_RULES = 5
MOST_LITERALS = 4
_BEAM = 8
_SAMPLED_STATES = 20_000
_SEARCHED_FLUENTS = 200
_EXACT_WORK = 60_000
_FALSE_ALARM = 0.002  # the chance of showing any rule for an action that is taken at random


class Found(NamedTuple):
    terms: list[Term]
    is_exact: bool
    beats_chance: bool


def find(log: Log, target: Array, rest: Array, penalty: list[int]) -> Found:
    """`target` and `rest` are disjoint, non-empty sets of models."""
    hits, misses = (np.bincount(log.state_of, log.steps * models, len(log.states)) for models in (target, rest))
    # Thresholds were picked from many to fit the actions, which counts as looking at many more literals.
    choices = 2 * len(log.fluents) + 200 * len(log.records.quantities)
    if not (hits * misses).any():
        problem = Separation(log, np.flatnonzero(hits), np.flatnonzero(misses), penalty)
        with suppress(OutOfWork):
            if terms := problem.minimum(Work(_EXACT_WORK + len(log.states) / 4), MOST_LITERALS, MOST_RULES):
                cost = sum(_log_choose(choices, len(term)) for term in terms)
                return Found(terms, True, _surprise(hits.sum(), 0, 0, misses.sum()) > cost)
    if not log.fluents:
        return Found([], False, False)
    search = _Search(log, target, rest, hits, misses, penalty, choices)
    base = hits.sum() / (hits.sum() + misses.sum())
    # A rule should be right well more often than the base rate; failing that, a weaker lean is still news.
    terms = search.rules(base + 0.2 * (1 - base)) or search.rules(base)
    return Found(terms, False, bool(terms))


def _log_choose(choices: int, size: int) -> float:
    return size * math.log(max(choices, 2)) - math.lgamma(size + 1)


def _surprise(hits: float, misses: float, other_hits: float, other_misses: float) -> float:
    """The log likelihood ratio for the first group having the higher rate: half the G statistic."""
    if hits * other_misses <= other_hits * misses:
        return 0.0

    def term(*counts: float) -> float:
        return sum(count * math.log(count / sum(counts)) for count in counts if count > 0)

    return term(hits, misses) + term(other_hits, other_misses) - term(hits + other_hits, misses + other_misses)


class _Search:
    """Beam search by matrix products, over a sample of the states and the most telling fluents."""

    def __init__(
        self, log: Log, target: Array, rest: Array, hits: Array, misses: Array, penalty: list[int], choices: int
    ) -> None:
        self.choices = choices
        self.all_hits, self.all_misses = hits, misses
        if np.count_nonzero(hits + misses) > _SAMPLED_STATES:
            hits, misses = _sampled(hits), _sampled(misses)
        states = np.flatnonzero(hits + misses)
        fluents = np.arange(len(log.fluents))
        if len(fluents) > _SEARCHED_FLUENTS:
            models = np.flatnonzero(target | rest)
            telling = information(log, models, target[models].astype(int), log.steps[models])
            fluents = np.argsort(-telling, kind="stable")[:_SEARCHED_FLUENTS]
        # Ties go to the first literal, so the most natural come first.
        self.literals = sorted([*(2 * fluents).tolist(), *(2 * fluents + 1).tolist()], key=lambda c: (penalty[c], c))
        self.holds = bits.unpack(log.literal_sets(states)[self.literals].view(np.uint8), len(states))
        exact_type = np.float32 if hits.sum() + misses.sum() < 2**24 else np.float64
        self.matrix = self.holds.T.astype(exact_type)
        self.weights = np.array([hits[states], misses[states]], exact_type)
        self.log = log
        self._truths: dict[int, Array] = {}

    def rules(self, least_precision: float) -> list[Term]:
        rules: list[Term] = []
        for _ in range(MOST_RULES):
            if not (rule := self._best(rules, least_precision)):
                break
            rules.append(rule)
        # Each rule was chosen before the later ones existed, so it gets a second look.
        for rule in rules[:-1]:
            others = [other for other in rules if other != rule]
            rules = [*others, *filter(None, [self._best(others, least_precision, rule)])]
        return [tuple(self.literals[index] for index in rule) for rule in rules]

    def _best(self, others: list[Term], least_precision: float, incumbent: Term = ()) -> Term:
        """The rule that adds most to the others, and is no fluke."""
        weights = self.weights.copy()
        for rule in others:
            weights[:, self.holds[list(rule)].all(axis=0)] = 0
        total_hits, total_misses = weights.sum(axis=1).tolist()
        if not total_hits:
            return ()
        base = total_hits / (total_hits + total_misses)
        beam: list[Term] = [()]
        finalists: dict[Term, float] = {}
        for _ in range(MOST_LITERALS):
            inside = self.holds[np.array(beam, int)].all(axis=1) * weights[:, None]
            hits, misses = (inside.reshape(2 * len(beam), -1) @ self.matrix).reshape(2, len(beam), -1)
            size = (hits + misses).astype(float)
            # Gain alone would lose a rare target, whose rules only pay off with their last literal.
            scores = np.array([hits - least_precision * size, (hits - base * size) / np.sqrt(size + 1)])
            scores[:, size >= inside.sum(axis=(0, 2))[:, None]] = -np.inf
            gainful, promising = (self._top(score, beam) for score in scores)
            finalists |= islice(gainful.items(), 2)
            if not (beam := list(gainful | promising)):
                break

        def gain(rule: Term) -> float:
            hits, misses = (weights @ self.holds[list(rule)].all(axis=0)).tolist()
            return float(hits - least_precision * (hits + misses))

        finalists = ({incumbent: gain(incumbent)} if incumbent else {}) | finalists
        for rule in sorted(finalists, key=lambda rule: (-round(finalists[rule], 3), len(rule)))[:3]:
            if finalists[rule] > 0 and (pruned := self._significant(rule, others)) and gain(pruned) > 0:
                return pruned
        return ()

    def _top(self, score: Array, beam: list[Term]) -> dict[Term, float]:
        """The best few extensions of the beam's rules, with their scores."""
        order = np.argsort(-score, axis=None, kind="stable")[: 3 * _BEAM]
        top: dict[Term, float] = {}
        for index, value in zip(order.tolist(), score.ravel()[order].tolist(), strict=True):
            if len(top) == _BEAM or value == -math.inf:
                break
            parent, literal = divmod(index, score.shape[1])
            top[tuple(sorted((*beam[parent], literal)))] = value
        return top

    def _significant(self, rule: Term, others: list[Term]) -> Term:
        """The rule without literals that chance explains, or nothing. Tested on every state, not the sample."""
        is_open = np.ones(len(self.all_hits), bool)
        for other in others:
            is_open &= ~self._where(other)

        def surprise(rule: Term, among: Array) -> float:
            inside = self._where(rule)
            counts = [
                float(side @ part)
                for part in (among & inside, among & ~inside)
                for side in (self.all_hits, self.all_misses)
            ]
            return _surprise(*counts)

        while len(rule) > 1:
            shorter = [rule[:index] + rule[index + 1 :] for index in range(len(rule))]
            evidence, weakest = min((surprise(rule, is_open & self._where(wider)), wider) for wider in shorter)
            if evidence > math.log(self.choices):
                break
            rule = weakest
        return rule if surprise(rule, is_open) > _log_choose(self.choices, len(rule)) - math.log(_FALSE_ALARM) else ()

    def _where(self, rule: Term) -> Array:
        states = np.ones(len(self.all_hits), bool)
        for index in rule:
            if index not in self._truths:
                self._truths[index] = self.log.states_with(self.literals[index])
            states &= self._truths[index]
        return states


def _sampled(steps: Array) -> Array:
    """Evenly spaced steps stand for all of them, so a state's chance follows its weight."""
    size, total = _SAMPLED_STATES // 2, steps.sum()
    if np.count_nonzero(steps) <= size:
        return steps
    picked = np.searchsorted(np.cumsum(steps), (np.arange(size) + 0.5) * total / size)
    scaled: Array = np.bincount(picked, minlength=len(steps)) * round(total / size * 16) / 16
    return scaled
