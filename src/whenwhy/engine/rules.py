"""A few short rules that tell a target's steps from the rest, and only those that beat chance."""

import math
from contextlib import suppress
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
        # Each rule was chosen before the later ones existed, so each gets a second look.
        for rule in list(rules) if len(rules) > 1 else []:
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
        finalists = [incumbent] * bool(incumbent)
        for _ in range(MOST_LITERALS):
            inside = np.array([self.holds[list(rule)].all(axis=0) for rule in beam])
            hits, misses = ((inside * side) @ self.matrix for side in weights)
            size = (hits + misses).astype(float)
            narrows = size < (inside @ weights.sum(axis=0))[:, None]
            gain = np.where(narrows, hits - least_precision * size, -np.inf)
            # Gain alone would lose a rare target, whose rules only pay off with their last literal.
            promise = np.where(narrows, (hits - base * size) / np.sqrt(size + 1), -np.inf)
            ranked = [self._top(score, beam) for score in (gain, promise)]
            finalists += ranked[0][:2]
            if not (beam := list(dict.fromkeys(ranked[0] + ranked[1]))):
                break

        def worth(rule: Term) -> tuple[float, int]:
            hits, misses = (weights @ self.holds[list(rule)].all(axis=0)).tolist()
            return round(hits - least_precision * (hits + misses), 3), -len(rule)

        for rule in sorted(finalists, key=worth, reverse=True)[:3]:
            if worth(rule)[0] > 0 and (pruned := self._significant(rule, others)) and worth(pruned)[0] > 0:
                return pruned
        return ()

    def _top(self, score: Array, beam: list[Term]) -> list[Term]:
        order = np.argsort(-score.ravel(), kind="stable")[: 3 * _BEAM]
        parents, literals = np.divmod(order[score.ravel()[order] > -np.inf], score.shape[1])
        rules = (
            tuple(sorted((*beam[p], literal))) for p, literal in zip(parents.tolist(), literals.tolist(), strict=True)
        )
        return list(dict.fromkeys(rules))[:_BEAM]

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
