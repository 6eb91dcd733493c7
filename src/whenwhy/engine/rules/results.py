"""What a search for rules returns."""

from typing import NamedTuple

from ...logic.formulas import Formula, all_of


class Rule(NamedTuple):
    """A conjunction. A set of values is one literal: an `Or` of equalities, or its negation."""

    literals: tuple[Formula, ...]
    of: int  # the steps of the target and of the rest at which it holds
    steps: int  # those of the target

    @property
    def formula(self) -> Formula:
        return all_of(self.literals)


class Explanation(NamedTuple):
    """Rules for a target, the one with most of its steps first. There are none if nothing reliable was found."""

    rules: tuple[Rule, ...]
    is_exact: bool  # some rule holds at every step of the target, and none at any other
    beats_chance: bool  # false beside rules only for an exact description of too few observations
    target_steps: int
    missed_steps: int  # of the target, at which no rule holds
    wrong_steps: int  # of the rest, at which some rule holds
    overlap_steps: int  # of the target, at which several rules hold

    @property
    def is_one_exact_rule(self) -> bool:
        return self.is_exact and len(self.rules) == 1
