"""A log's distinct cases: what is left of its steps when only some fluents and the action are looked at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import bits
from ..bits import Array
from ..logic import literals
from ..logic.formulas import TRUE, And, Do, Flag, Fluent, Formula, Not, Or, push_negations
from ..logic.phrasing import name_of
from .columns import Labels


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """The distinct (state, action) pairs, called models, sorted by state and then by action.

    A state has a bit for each fluent. A column with too many categories for a fluent each adds the binary digits of
    its code, which keep states apart and are never shown. The variables are these bits, then the actions.
    """

    fluents: tuple[Fluent, ...]  # those that vary
    constants: Mapping[Fluent, bool]
    unknown_when: Mapping[Formula, Fluent]  # for a fluent that may have no value, the one that is true just there
    coded: Mapping[str, Labels]  # the columns with too many categories, with a value for each state
    actions: tuple[str, ...]  # those that occur
    unused_actions: tuple[str, ...]
    states: Array  # distinct, packed
    state_of: Array  # for each model
    action_of: Array
    steps: Array
    find_models: Callable[[], Array]  # a pass over the steps, which many answers never need

    @cached_property
    def model_of(self) -> Array:
        """For each row of the log's steps."""
        return self.find_models()

    @cached_property
    def fluent_index(self) -> dict[Fluent, int]:
        return {fluent: index for index, fluent in enumerate(self.fluents)}

    @cached_property
    def action_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.actions)}

    @cached_property
    def gaps(self) -> dict[int, int]:
        """`unknown_when`, by index."""
        index = self.fluent_index
        return {at: index[self.unknown_when[fluent]] for fluent, at in index.items() if fluent in self.unknown_when}

    @cached_property
    def digits(self) -> tuple[tuple[str, int], ...]:
        """The column and the place of each bit that follows the fluents."""
        return tuple((name, place) for name, column in self.coded.items() for place in range(digit_count(column)))

    @cached_property
    def width(self) -> int:
        """The bits of a state, which is also the variable of the first action."""
        return len(self.fluents) + len(self.digits)

    @cached_property
    def variables(self) -> int:
        return self.width + len(self.actions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """One for each variable. An action that shares a fluent's name is `do NAME`."""
        fluents = list(map(_name, self.fluents))
        digits = [f"{column} (digit {place})" for column, place in self.digits]
        taken = {*fluents, *digits, *map(_name, self.constants)}
        return (*fluents, *digits, *(f"do {name}" if name in taken else name for name in self.actions))

    @cached_property
    def first_models(self) -> Array:
        """For each state."""
        return np.flatnonzero(np.append(True, self.state_of[1:] != self.state_of[:-1]))

    def assignments(self, models: Array | slice = slice(None)) -> Array:
        """For each model, every variable's value, packed."""
        states = self.state_of[models]
        rows = np.zeros((len(states), (self.variables + 7) // 8), np.uint8)
        rows[:, : self.states.shape[1]] = self.states.take(states, axis=0)
        bits.set_one_each(rows, self.width + self.action_of[models])
        return rows

    def has(self, fluent: Fluent) -> bool:
        return fluent in self.fluent_index or fluent in self.constants

    def literal(self, code: int) -> Formula:
        """A digit says nothing that a person could use, so it is `TRUE`."""
        variable = literals.variable(code)
        if len(self.fluents) <= variable < self.width:
            return TRUE
        atom = self.fluents[variable] if variable < self.width else Do.one(self.actions[variable - self.width])
        return atom if literals.is_positive(code) else Not(atom)

    def states_with(self, code: int) -> Array:
        """The states in which a literal is known to hold."""
        variable = literals.variable(code)
        true = bits.column(self.states, variable)
        if literals.is_positive(code):
            return true
        return ~(true | bits.column(self.states, self.gaps[variable])) if variable in self.gaps else ~true

    def literal_sets(self, states: Array) -> Array:
        """For each of the fluents' literals, a bit set of those of these states in which it holds."""
        true = bits.transpose(self.states[states], len(self.fluents))
        false = true ^ bits.as_words(bits.pack(np.ones((1, len(states)), bool)))
        false[list(self.gaps)] &= ~true[list(self.gaps.values())]
        return literals.interleaved(true, false)

    def doing(self, actions: Iterable[str]) -> Array:
        """The models that have one of these actions."""
        chosen = np.zeros(len(self.actions), bool)
        chosen[[self.action_index[name] for name in actions if name in self.action_index]] = True
        return chosen.take(self.action_of)

    def where(self, formula: Formula) -> Array:
        """The models in which a formula over these fluents is known to hold."""
        return self._where(push_negations(formula))

    def _where(self, formula: Formula) -> Array:
        match formula:
            case And(parts) | Or(parts):
                is_and = isinstance(formula, And)
                combine = np.logical_and if is_and else np.logical_or
                models = np.full(len(self.steps), is_and)
                for part in parts:
                    combine(models, self._where(part), out=models)
                return models
            case Not(part) if part in self.unknown_when:
                return ~self._where(Or((part, self.unknown_when[part])))
            case Not(part):
                return ~self._where(part)
            case Do(_, names):
                return self.doing(names)
            case _ if formula in self.constants:
                return np.full(len(self.steps), self.constants[formula])
            case _:
                return bits.column(self.states, self.fluent_index[formula]).take(self.state_of)


def _name(fluent: Fluent) -> str:
    """A log may have thousands of flags, which need no phrasing."""
    return fluent.column if isinstance(fluent, Flag) else name_of(fluent)


def digit_count(column: Labels) -> int:
    """Enough for each code plus one, so that a missing value is all zeros."""
    return len(column.names).bit_length()
