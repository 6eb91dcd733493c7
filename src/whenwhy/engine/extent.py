"""How far a subject reaches within a scope: the counts that every answer has."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..circuit.compiled import Compiled, Counts, Tally
from ..errors import QuestionError
from ..log.evaluation import episodes_where, holds, may_be_unknown
from ..log.steps import Role, Steps
from ..logic.formulas import TRUE, Compare, Do, Flag, Formula, Is, Timed, atoms, conjoin, conjuncts, negate
from ..logic.queries import Unit
from ..logic.terms import EPISODE, STEP, Column
from .witnesses import Case, Place, places, ruled_out


class Allowed(NamedTuple):
    """Counts in a theory that allows more than was observed."""

    total: int
    scope: int | None  # None if the condition is too intricate to count there
    actions: Mapping[str, int]
    impossible: tuple[Case, ...]
    impossible_steps: int


def cites_a_step(steps: Steps, formula: Formula) -> bool:
    """Whether a part of a condition only says which episode or step is meant, as a row's identifier does."""
    if not isinstance(formula, Is | Compare):
        return False
    term = formula.term
    return term in (EPISODE, STEP) or (isinstance(term, Column) and steps.roles.get(term.name) is Role.BOOKKEEPING)


class Extent:
    """Each count is worked out on first use, since a question with a new fluent needs a new circuit for its cases."""

    def __init__(self, compiled: Compiled, subject: Formula, given: Formula, unit: Unit) -> None:
        self.subject, self.given, self.unit = subject, given, unit
        self._base, self._steps = compiled, compiled.log.steps
        self._tallies: dict[Formula, Tally] = {}
        self._has_no_new_fluent = all(
            isinstance(a, Do) or compiled.log.cases.has(a) for a in atoms(conjoin(subject, given))
        )

    @cached_property
    def compiled(self) -> Compiled:
        """With the question's own fluents."""
        return self._base.including(self.subject, self.given)

    def tally(self, formula: Formula) -> Tally:
        if formula not in self._tallies:
            self._tallies[formula] = self.compiled.tally(formula)
        return self._tallies[formula]

    def size_of(self, formula: Formula) -> int:
        """The steps, or the episodes, of the scope in which a formula holds."""
        within = conjoin(self.given, formula)
        if self.unit == "episodes":
            return int(np.count_nonzero(episodes_where(self._steps, within)))
        return self._steps_where(within)

    @cached_property
    def size(self) -> tuple[int, int]:
        """Of the matches and of the scope, in the unit."""
        return self.size_of(self.subject), self.size_of(TRUE)

    @property
    def is_observed(self) -> bool:
        """Whether the scope ever holds."""
        return self._steps_where(self.given) > 0

    @property
    def total(self) -> Counts:
        return self.compiled.whole.total

    @property
    def scope(self) -> Counts:
        return self.tally(self.given).total

    @property
    def matches(self) -> Counts:
        return self.tally(conjoin(self.given, self.subject)).total

    @property
    def overall(self) -> Counts:
        """What `matches` would be with no condition."""
        return self.tally(self.subject).total

    @cached_property
    def actions(self) -> Mapping[str, Counts]:
        """Within the matches, most frequent first."""
        return self.compiled.by_action(self.tally(conjoin(self.given, self.subject)))

    @cached_property
    def scope_actions(self) -> Mapping[str, Counts]:
        return self.compiled.by_action(self.tally(self.given))

    @property
    def done_anywhere(self) -> Collection[str]:
        return self._base.log.cases.action_index

    @property
    def fluents(self) -> Mapping[str, Counts]:
        """Within the matches, without those that are never true there."""
        matches = self.tally(conjoin(self.given, self.subject))
        true = np.flatnonzero(matches.models[: len(self.compiled.log.cases.fluents)]).tolist()
        return {self.compiled.names[index]: matches.of(index) for index in true}

    @property
    def constants(self) -> Mapping[Formula, bool]:
        """The flags in the question that never change."""
        fixed, columns = self._base.log.cases.constants, self._steps.columns
        flags = (atom for atom in (*atoms(self.given), *atoms(self.subject)) if isinstance(atom, Flag))
        return {flag: fixed[flag] for flag in flags if flag in fixed and columns[flag.column].missing is None}

    @property
    def undecided_steps(self) -> int:
        """Where a missing value leaves the condition unknown, or else the subject."""
        undecided = 0
        for formula, within in ((self.given, TRUE), (self.subject, self.given)):
            if may_be_unknown(self._steps, formula):
                known = sum(self._steps_where(conjoin(within, side)) for side in (formula, negate(formula)))
                undecided += self._steps_where(within) - known
        return undecided

    @property
    def later_matches(self) -> int:
        """Where an action never comes right after another, the steps at which it comes some time after."""
        parts = conjuncts(self.given)
        before = [part for part in parts if isinstance(part, Timed) and part.when == "previous"]
        if (
            not isinstance(self.subject, Do)
            or len(before) != 1
            or not isinstance(before[0].formula, Do)
            or self.size[0]
        ):
            return 0
        others = (part for part in parts if part != before[0])
        return self._steps_where(conjoin(self.subject, Timed("earlier", before[0].formula), *others))

    @cached_property
    def step(self) -> Place | None:
        """The logged step that the scope names, if it names just one."""
        cited = (part for part in conjuncts(self.given) if cites_a_step(self._steps, part))
        if all(getattr(part, "term", None) == EPISODE for part in cited):
            return None
        rows = np.flatnonzero(holds(self._steps, self.given))
        return places(self._steps, rows)[0] if len(rows) == 1 else None

    @cached_property
    def allowed(self) -> Allowed | None:
        if self._base.theory is self._base.observed:
            return None
        compiled, cases = self.compiled, self.compiled.log.cases
        try:
            scope, counts = compiled.allowed(self.given)
            actions = {name: int(n) for name, n in zip(cases.actions, counts[cases.width :], strict=True) if n}
        except QuestionError:
            scope, actions = None, {}
        return Allowed(compiled.allowed(TRUE)[0], scope, actions, *ruled_out(compiled, holds(self._steps, self.given)))

    def _steps_where(self, formula: Formula) -> int:
        """From the circuit. A bare number of steps with a new fluent comes from the pass that evaluates it."""
        if formula == TRUE:
            return self._steps.size
        if self._has_no_new_fluent:
            return self.tally(formula).total.steps
        return self._steps.total(holds(self._steps, formula))
