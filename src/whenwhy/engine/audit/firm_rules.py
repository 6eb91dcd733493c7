"""The broad, short rules that an agent nearly always keeps, and how often it moves at random."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds, values
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Compare, Do, Formula, Relate, all_of, atoms, unsigned
from ...logic.terms import Term
from ..counting import by_action, largest
from ..rules import explain
from ..rules.literals import columns_of, is_sum, term_of
from ..rules.sample import steps_at
from .rates import Ratio, surprise_of
from .regions import Literals, regions

_ACTIONS = 12
_FIRM = 0.8
_BROAD = 0.04  # of the log's steps
_MAIN = 0.2  # or of the action's own
_LEAST_STEPS = 30
_MOST_ATOMS = 6
_SUMS = 4
_HOLE = 0.08  # a literal that keeps out no more of a rule's steps than this only carves out an exception
_NEARLY_ALL = 0.95
_MARGIN = 0.15  # of a rule's steps, those that are this near to one of its thresholds
_BLURRED = 4.0  # nats
_NOISE_QUANTILE = 0.4


@dataclass(frozen=True, eq=False)
class FirmRule:
    steps: Steps
    action: int
    literals: tuple[Formula, ...]
    inside: Array  # for each step

    @property
    def formula(self) -> Formula:
        return all_of(self.literals)

    @cached_property
    def margin(self) -> Array:
        """Its steps that lie along its thresholds."""
        rows, is_near = np.flatnonzero(self.inside), np.zeros(len(self.steps), bool)
        for literal in self.literals:
            if (distances := distances_from(self.steps, literal, rows)) is not None:
                is_near[rows[distances < np.quantile(distances, _MARGIN)]] = True
        return is_near


class Breach(NamedTuple):
    rule: FirmRule
    action: int
    steps: Ratio  # of the rule's


class Rulebook:
    """Of the steps `among`, those that some rule has are `covered`, and those that keep none of them `deviate`."""

    def __init__(self, log: Log, among: Array) -> None:
        self.steps = steps = log.steps
        self.among, codes = among, steps.action.codes
        self._totals = totals = by_action(steps, among)
        self.rules: list[FirmRule] = []
        for action in largest(totals, _ACTIONS):
            if _LEAST_STEPS <= totals[action] < totals.sum():
                least = max(min(_BROAD * totals.sum(), _MAIN * totals[action]), _LEAST_STEPS)
                self.rules += _rules_for(log, among, action, least)
        self.covered, endorsed = np.zeros(len(steps), bool), np.zeros(len(steps), bool)
        for rule in self.rules:
            self.covered |= rule.inside
            endorsed |= rule.inside & (codes == rule.action)
        self.deviates = self.covered & ~endorsed

    def within(self, part: Array) -> "Rulebook":
        """The same rules, judged on a part of the log."""
        book = copy(self)
        book.covered, book.deviates = self.covered & part, self.deviates & part
        return book

    def broken(self, region: Array) -> Ratio:
        return Ratio.of(self.steps, self.deviates, self.covered & region)

    def is_blurred(self, rule: FirmRule, among: Array) -> bool:
        """Whether a rule is broken more along its thresholds than further in: it only roughly follows the agent."""
        return surprise_of(self.broken(rule.margin & among), self.broken(rule.inside & ~rule.margin & among)) > _BLURRED

    @cached_property
    def coverage(self) -> float:
        return Ratio.of(self.steps, self.covered, self.among).share

    @cached_property
    def traces_a_curve(self) -> bool:
        """Whether the rules have sums in many directions. Such facets leave corners that are no exceptions."""
        return len({term_of(literal) for rule in self.rules for literal in rule.literals if is_sum(literal)}) > _SUMS

    def breaches(self, region: Array) -> list[Breach]:
        """One for each rule and each other action, from the deviations in a region."""
        found = []
        for rule in self.rules:
            counts, size = by_action(self.steps, rule.inside & self.deviates & region), self.steps.total(rule.inside)
            others = (action for action in np.flatnonzero(self._totals).tolist() if action != rule.action)
            found += [Breach(rule, action, Ratio(int(counts[action]), size)) for action in others]
        return found

    @cached_property
    def randomness(self) -> float:
        """The share of moves that are random. Such moves break every rule with every action."""
        if not (ratios := [breach.steps for breach in self.breaches(self.among)]):
            return 0.0
        rates, sizes = [ratio.share for ratio in ratios], [ratio.whole for ratio in ratios]
        rate = np.quantile(rates, _NOISE_QUANTILE, weights=sizes, method="inverted_cdf")
        return float(rate * np.count_nonzero(self._totals))


def distances_from(steps: Steps, literal: Formula, rows: Array) -> Array | None:
    """How far each of some steps is from a literal's threshold, if it has one."""

    def numbers(term: Term) -> Array:
        return values(steps_at(steps, columns_of(literal), rows), term).as_numbers().values

    distances: Array
    match unsigned(literal):
        case Compare(term, _, value):
            distances = np.abs(numbers(term) - value)
        case Relate(left, "<" | "<=", right):
            distances = np.abs(numbers(left) - numbers(right))
        case _:
            return None
    return distances


def _rules_for(log: Log, among: Array, action: int, least: float) -> list[FirmRule]:
    steps, does = log.steps, log.steps.action.codes == action
    candidates = []
    for literals in _proposed(log, among, does, Do.one(steps.action.names[action])):
        if Ratio.of(steps, does, among & holds(steps, all_of(literals))).share >= _FIRM:
            wider = _widened(steps, literals, among, among & ~does)
            candidates.append(FirmRule(steps, action, wider, among & holds(steps, all_of(wider))))
    found, claimed = [], np.zeros(len(steps), bool)
    for candidate in sorted(candidates, key=lambda candidate: -steps.total(candidate.inside)):
        is_short = len(list(atoms(candidate.formula))) <= _MOST_ATOMS
        if is_short and steps.total(candidate.inside & does & ~claimed) >= least:
            found.append(candidate)
            claimed |= candidate.inside
    return found


def _proposed(log: Log, among: Array, does: Array, action: Do) -> list[Literals]:
    """For nearly the whole log, these are the action's own rules, which a report and later questions need too."""
    if np.count_nonzero(among) >= _NEARLY_ALL * len(among):
        return [rule.literals for rule in explain(log, does, ~does, about=action).rules]
    return regions(log, among & does, among & ~does, about=action)


def _widened(steps: Steps, literals: tuple[Formula, ...], among: Array, other: Array) -> tuple[Formula, ...]:
    """A rule without the literals that are only there to go round its exceptions."""
    masks = {literal: holds(steps, literal) for literal in literals}

    def wrong(kept: list[Formula]) -> Ratio:
        return Ratio.of(steps, other, np.logical_and.reduce([among, *(masks[literal] for literal in kept)]))

    kept = list(literals)
    while len(kept) > 1:
        now = wrong(kept)
        shorter = {literal: wrong([one for one in kept if one != literal]) for literal in kept}
        added = {literal: Ratio(wider.part - now.part, wider.whole - now.whole) for literal, wider in shorter.items()}
        # A sum is a facet of a curved boundary, however little it keeps out.
        small = [one for one in kept if added[one].part <= _HOLE * shorter[one].whole and not is_sum(one)]
        holes = [one for one in kept if one in small or added[one].share <= 1 - _FIRM]
        if not holes:
            break
        kept.remove(max(holes, key=lambda literal: added[literal].whole - 2 * added[literal].part))
    return tuple(kept)
