"""A log as immutable data: its vocabulary, its distinct cases, and where they occurred."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..formula import Formula, operator, push_negations


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number; 3.0 is "3"."""
    return repr(float(value) + 0.0).removesuffix(".0")


def natural_key(name: str) -> tuple[list[str], str]:
    """Sorts b2 before b10."""
    return [part.rjust(20, "0") if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())], name


class Comparison(NamedTuple):
    """A fluent derived from a column: a category (`=` a text) or a test on a quantity."""

    column: str
    relation: str  # "=", "<" or "<="
    value: float | str

    @property
    def name(self) -> str:
        value = self.value if isinstance(self.value, str) else number_text(self.value)
        return f"{self.column} {self.relation} {value}"

    def on(self, values: Array) -> Array:
        test = {"=": np.equal, "<": np.less, "<=": np.less_equal}[self.relation]
        with np.errstate(over="ignore"):  # a threshold is read at the column's own precision
            truths: Array = test(values, self.value)
        return truths


def missing_flag(column: str) -> str:
    """The fluent that holds where a column has no value."""
    return f"{column} is missing"


class Timeline(NamedTuple):
    """The order of the steps, as runs of consecutive steps of one episode."""

    record: Array  # per row of the source; one past the last record where the row was dropped
    run_start: Array
    run_episode: Array
    run_step: Array  # the number of each run's first step
    episodes: tuple[str, ...]


class Records(NamedTuple):
    """The distinct raw rows. Several fall in one model when only their numbers differ."""

    model: Array
    steps: Array
    quantities: Mapping[str, Array]  # NaN where missing


class Origin(NamedTuple):
    """Where a log came from, and what the reader decided."""

    name: str = "log"
    files: tuple[str, ...] = ()
    used: tuple[tuple[str, str], ...] = ()  # (role, columns)
    left_out: tuple[tuple[str, str], ...] = ()  # (column, reason)
    dropped: tuple[tuple[int, str], ...] = ()  # (rows, reason)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """The distinct (state, action) pairs of a log, called models, sorted by state.

    Literal `2 * f` says that fluent `f` is true, and `2 * f + 1` that it is known to be false.
    """

    fluents: tuple[str, ...]  # those that vary
    constants: Mapping[str, bool]
    actions: tuple[str, ...]  # those that occur
    unused_actions: tuple[str, ...]
    comparisons: Mapping[str, Comparison]
    states: Array  # distinct, packed
    state_of: Array  # per model
    action_of: Array
    steps: Array
    records: Records
    timeline: Timeline | None  # None where the rows came already counted
    origin: Origin

    def __repr__(self) -> str:
        return f"<Log {self.origin.name}: {self.steps.sum():,} steps, {len(self.steps):,} distinct cases>"

    @cached_property
    def fluent_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.fluents)}

    @cached_property
    def action_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.actions)}

    def column_of(self, fluent: str) -> str:
        return self.comparisons[fluent].column if fluent in self.comparisons else fluent

    def gap_of(self, fluent: str) -> int | None:
        """The fluent that marks where this one is unknown, if it ever is."""
        return self.fluent_index.get(missing_flag(self.column_of(fluent)))

    @cached_property
    def gaps(self) -> dict[int, int]:
        found = ((index, self.gap_of(name)) for index, name in enumerate(self.fluents))
        return {index: gap for index, gap in found if gap is not None}

    def literal(self, code: int) -> Formula:
        """Variables past the fluents are the actions."""
        index, fluents = code >> 1, len(self.fluents)
        atom: Formula = self.fluents[index] if index < fluents else ("do", self.actions[index - fluents])
        return ("not", atom) if code & 1 else atom

    def states_with(self, literal: int) -> Array:
        states = bits.column(self.states, literal >> 1) ^ bool(literal & 1)
        if literal & 1 and literal >> 1 in self.gaps:
            states &= ~bits.column(self.states, self.gaps[literal >> 1])
        return states

    def literal_rows(self, states: Array) -> Array:
        """Which literals hold in each of these states."""
        true = bits.unpack(self.states[states], len(self.fluents))
        false = ~true
        false[:, list(self.gaps)] &= ~true[:, list(self.gaps.values())]
        return np.stack([true, false], axis=2).reshape(len(true), 2 * len(self.fluents))

    def literal_sets(self, states: Array) -> Array:
        """For each literal, a bit set of those of these states in which it holds."""
        true = bits.transpose(self.states[states], len(self.fluents))
        false = true ^ bits.as_words(bits.pack(np.ones((1, len(states)), bool)))
        false[list(self.gaps)] &= ~true[list(self.gaps.values())]
        return np.stack([true, false], axis=1).reshape(2 * len(self.fluents), true.shape[1])

    def where(self, formula: Formula | None) -> Array:
        """The models in which a formula is known to hold; a missing value is neither true nor false."""
        if formula is None:
            return np.ones(len(self.steps), bool)
        return self._where(push_negations(formula))

    def doing(self, actions: tuple[str, ...]) -> Array:
        chosen = np.zeros(len(self.actions), bool)
        chosen[[self.action_index[name] for name in actions if name in self.action_index]] = True
        models: Array = chosen[self.action_of]
        return models

    def _where(self, formula: Formula) -> Array:
        connective = operator(formula)
        if connective in ("and", "or"):
            combine = np.logical_and if connective == "and" else np.logical_or
            result = np.full(len(self.steps), connective == "and")
            for part in formula[1:]:
                combine(result, self._where(part), out=result)
            return result
        if connective == "not":
            result = ~self._where(formula[1])
            if isinstance(formula[1], str) and (gap := self.gap_of(formula[1])) is not None:
                result &= ~self._where(self.fluents[gap])
            return result
        if not isinstance(formula, str):
            return self.doing(formula[1:])
        if formula in self.constants:
            return np.full(len(self.steps), self.constants[formula])
        models: Array = bits.column(self.states, self.fluent_index[formula])[self.state_of]
        return models
