"""The broad, short rules that an agent nearly always keeps, and how often it moves at random."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log import groups
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Formula, all_of, atoms
from ..rules import explain

_ACTIONS = 12
_FIRM = 0.8
_BROAD = 0.025  # of the log's steps
_MAIN = 0.25  # or of the action's own
_LEAST_STEPS = 30
_MOST_ATOMS = 6
_HOLE = 0.04  # a literal that keeps out no more of a rule's steps than this only carves out an exception


class FirmRule(NamedTuple):
    action: int
    literals: tuple[Formula, ...]
    inside: Array  # for each step

    @property
    def formula(self) -> Formula:
        return all_of(self.literals)


class Rulebook:
    def __init__(self, log: Log) -> None:
        self.steps = steps = log.steps
        totals = groups.sums(steps.action, steps.weights)
        self.rules: list[FirmRule] = []
        for action in np.argsort(-totals, kind="stable")[:_ACTIONS].tolist():
            if _LEAST_STEPS <= totals[action] < totals.sum():
                self.rules += _rules_for(log, action, min(_BROAD * totals.sum(), _MAIN * totals[action]))
        self.covered, endorsed = np.zeros(len(steps), bool), np.zeros(len(steps), bool)
        for rule in self.rules:
            self.covered |= rule.inside
            endorsed |= rule.inside & (steps.action.codes == rule.action)
        self.deviates = self.covered & ~endorsed

    @cached_property
    def deviations(self) -> Array:
        """For each rule and each action, the steps at which that action breaks it."""
        rows = np.flatnonzero(self.deviates)
        codes, size = self.steps.action.codes[rows], len(self.steps.action.names)
        weights = 1 if self.steps.weights is None else self.steps.weights[rows]
        return np.array([np.bincount(codes, rule.inside[rows] * weights, size) for rule in self.rules])

    @cached_property
    def sizes(self) -> Array:
        return np.array([self.steps.total(rule.inside) for rule in self.rules])

    @cached_property
    def noise(self) -> float:
        """The rate at which each action is taken at random. Such moves break every rule with every action."""
        taken = np.flatnonzero(groups.sums(self.steps.action))
        rates = [
            (counts[action] / size, size)
            for rule, counts, size in zip(self.rules, self.deviations, self.sizes, strict=True)
            for action in taken
            if action != rule.action
        ]
        if not rates:
            return 0.0
        values, weights = np.array(rates).T
        return float(np.quantile(values, 0.4, weights=weights, method="inverted_cdf"))


def _rules_for(log: Log, action: int, least: float) -> list[FirmRule]:
    steps = log.steps
    does = steps.action.codes == action
    found: list[FirmRule] = []
    claimed = np.zeros(len(steps), bool)
    for rule in explain(log, does, ~does).rules:
        if rule.steps < _FIRM * rule.of or len(list(atoms(rule.formula))) > _MOST_ATOMS:
            continue
        literals = _widened(steps, rule.literals, does)
        inside = holds(steps, all_of(literals))
        if steps.total(inside & does & ~claimed) >= max(least, _LEAST_STEPS):
            found.append(FirmRule(action, literals, inside))
            claimed |= inside
    return found


def _widened(steps: Steps, literals: tuple[Formula, ...], does: Array) -> tuple[Formula, ...]:
    """A rule without the literals that are only there to go round its exceptions."""
    inside = holds(steps, all_of(literals))
    for literal in literals:
        shorter = tuple(other for other in literals if other != literal)
        wider = holds(steps, all_of(shorter))
        added, wrong = steps.total(wider & ~inside), steps.total(wider & ~inside & ~does)
        is_hole = wrong <= _HOLE * steps.total(wider) or wrong <= (1 - _FIRM) * added
        if shorter and is_hole:
            literals, inside = shorter, wider
    return literals
