"""A subject within a scope: the counts that every answer has, and the steps behind them."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..bits import Array
from ..circuit.compiled import Compiled, Counts, Tally
from ..errors import QuestionError
from ..log.evaluation import holds
from ..logic.formulas import TRUE, Compare, Do, Flag, Formula, Is, atoms, conjoin, conjuncts, negate
from ..logic.queries import Unit
from ..logic.terms import EPISODE, STEP
from .witnesses import Case, Place, places, ruled_out


class Allowed(NamedTuple):
    """Counts in a theory that allows more than was observed."""

    total: int
    scope: int | None  # None if the condition is too intricate to count there
    actions: Mapping[str, int]
    impossible: tuple[Case, ...]
    impossible_steps: int


class Extent(NamedTuple):
    subject: Formula
    given: Formula
    unit: Unit
    total: Counts
    scope: Counts
    matches: Counts
    overall: Counts  # what `matches` would be with no condition
    size: tuple[int, int]  # of the matches and of the scope, in the unit
    actions: Mapping[str, Counts]  # within the matches, most frequent first
    scope_actions: Mapping[str, Counts]
    fluents: Mapping[str, Counts]  # within the matches
    constants: tuple[tuple[Formula, bool], ...]  # flags in the question that never change
    undecided_steps: int  # where a missing value leaves the condition or the subject unknown
    allowed: Allowed | None
    step: Place | None  # if the scope names one logged step


def cites_a_step(formula: Formula) -> bool:
    """Whether a part of a condition only says which episode or step is meant."""
    return isinstance(formula, Is | Compare) and formula.term in (EPISODE, STEP)


class Inquiry:
    """Counts come from the circuit. The masks over the steps are worked out only where an answer needs them."""

    def __init__(
        self, compiled: Compiled, subject: Formula = TRUE, scope: Formula = TRUE, unit: Unit = "steps"
    ) -> None:
        self.subject, self.scope, self.unit = subject, scope, unit
        self.compiled = compiled.including(subject, scope)
        self.log, self.steps, self.cases = self.compiled.log, self.compiled.log.steps, self.compiled.log.cases
        self._tallies: dict[Formula, Tally] = {}
        if unit == "episodes":
            self.steps.require_episodes()

    def tally(self, formula: Formula) -> Tally:
        if formula not in self._tallies:
            self._tallies[formula] = self.compiled.tally(formula)
        return self._tallies[formula]

    @cached_property
    def in_scope(self) -> Array:
        return holds(self.steps, self.scope)

    @cached_property
    def in_subject(self) -> Array:
        return holds(self.steps, self.subject)

    @cached_property
    def in_matches(self) -> Array:
        matches: Array = self.in_scope & self.in_subject
        return matches

    def size_of(self, formula: Formula) -> int:
        """The steps, or the episodes, of the scope in which a formula holds."""
        within = conjoin(self.scope, formula)
        if self.unit == "steps":
            return self.tally(within).total.steps
        if within == TRUE:
            return len(self.steps.episodes)
        return int(np.count_nonzero(self.steps.episodes.having(holds(self.steps, within))))

    @cached_property
    def extent(self) -> Extent:
        compiled = self.compiled
        scope, matches = self.tally(self.scope), self.tally(conjoin(self.scope, self.subject))
        true = np.flatnonzero(matches.models[: len(self.cases.fluents)]).tolist()
        mentioned = dict.fromkeys([*atoms(self.scope), *atoms(self.subject)])
        return Extent(
            subject=self.subject,
            given=self.scope,
            unit=self.unit,
            total=compiled.whole.total,
            scope=scope.total,
            matches=matches.total,
            overall=self.tally(self.subject).total,
            size=(self.size_of(self.subject), self.size_of(TRUE)),
            actions=compiled.by_action(matches),
            scope_actions=compiled.by_action(scope),
            fluents={compiled.names[index]: matches.of(index) for index in true},
            constants=tuple(
                (atom, self.cases.constants[atom])
                for atom in mentioned
                if isinstance(atom, Flag) and atom in self.cases.constants and not self._undecided_steps(atom)
            ),
            undecided_steps=self._undecided_steps(self.scope) + self._undecided_steps(self.subject, within=self.scope),
            allowed=None if compiled.theory is compiled.observed else self._allowed(),
            step=self._named_step(scope.total),
        )

    def _undecided_steps(self, formula: Formula, within: Formula = TRUE) -> int:
        if all(isinstance(atom, Do) for atom in atoms(formula)):
            return 0
        known = sum(self.tally(conjoin(within, side)).total.steps for side in (formula, negate(formula)))
        return self.tally(within).total.steps - known

    def _named_step(self, scope: Counts) -> Place | None:
        if scope.steps != 1 or not any(map(cites_a_step, conjuncts(self.scope))):
            return None
        return places(self.steps, np.flatnonzero(self.in_scope))[0]

    def _allowed(self) -> Allowed:
        compiled, cases = self.compiled, self.cases
        try:
            scope, counts = compiled.allowed(self.scope)
            actions = {name: int(n) for name, n in zip(cases.actions, counts[len(cases.fluents) :], strict=True) if n}
        except QuestionError:
            scope, actions = None, {}
        return Allowed(compiled.allowed(TRUE)[0], scope, actions, *ruled_out(compiled, self.in_scope))
