"""A log with its circuits, and the counts and conditioned theories that come from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from .. import limits, progress
from ..bits import Array
from ..errors import QuestionError
from ..log.log import Log
from ..log.projection import refine
from ..logic import literals
from ..logic.formulas import TRUE, Do, Fluent, Formula, atoms
from .circuit import Circuit
from .conditions import Cube, cubes
from .encoding import Encoding, beyond_observed
from .graph import Arc, Graph
from .native import compile_cases
from .table import Table

_MOST_SPLITS = 16  # each costs a pass over the circuit, so a condition with more is looked up in the table
_CACHED_REFINEMENTS = 4


class Counts(NamedTuple):
    models: int
    steps: int


class Tally(NamedTuple):
    """The counts of a set of the log's models, and of those in which each fluent, then each action, is true."""

    total: Counts
    models: Array
    steps: Array

    def of(self, index: int) -> Counts:
        return Counts(int(self.models[index]), int(self.steps[index]))


@dataclass(frozen=True, eq=False, repr=False)
class Compiled:
    """Every formula given to it must be over its fluents: see `including`."""

    log: Log
    encoding: Encoding
    compiler: str
    observed: Circuit  # its models are the log's
    theory: Circuit  # the encoding's; the same circuit unless that allows more

    @property
    def names(self) -> tuple[str, ...]:
        return self.log.cases.names

    def literals_of(self, true: Iterable[str], false: Iterable[str]) -> Cube | None:
        """Variables by name. None unless each is one that is never unknown, so that "false" is a single literal."""
        certain, cube = self._certain_variables, []
        for names, value in ((true, True), (false, False)):
            for name in names:
                if name not in certain:
                    return None
                cube.append(literals.of(certain[name], value))
        return cube

    def including(self, *formulas: Formula) -> "Compiled":
        """The same log with these formulas' atoms among the fluents. It is always compiled natively."""
        named = dict.fromkeys(atom for formula in formulas for atom in atoms(formula))
        new = tuple(atom for atom in named if not isinstance(atom, Do) and not self.log.cases.has(atom))
        return self._refinements(new) if new else self

    @cached_property
    def whole(self) -> Tally:
        return self._tally(TRUE)

    def tally(self, formula: Formula) -> Tally:
        """The log's models, and their steps, in which a formula is known to hold."""
        return self.whole if formula == TRUE else self._tally(formula)

    def by_action(self, tally: Tally) -> dict[str, Counts]:
        """The actions that occur in a tally, most frequent first."""
        cases = self.log.cases
        first = len(cases.fluents)
        order = np.argsort(-tally.steps[first:], kind="stable")[: np.count_nonzero(tally.models[first:])]
        return {cases.actions[index]: tally.of(first + index) for index in order.tolist()}

    def seen(self, formula: Formula, in_steps: bool = False) -> tuple[int, Array]:
        """The log's models under a condition, or their steps: in all, and with each variable true."""
        parts = cubes(self.log.cases, formula, _MOST_SPLITS, has_one_action=True)
        if parts is None:
            return self._table.count(self._table.chosen(self.log.cases.where(formula)), in_steps)
        if in_steps and not self.observed.carries_steps:
            return self._summed(self._table.count(self._table.satisfying(cube), in_steps) for cube in parts)
        return self._summed(self.observed.count(cube, in_steps) for cube in parts)

    def allowed(self, formula: Formula) -> tuple[int, Array]:
        """The theory's models under a condition, seen or not: in all, and with each variable true."""
        if self.theory is self.observed:
            return self.seen(formula)
        return self._summed(map(self.theory.count, self._theory_cubes(formula)))

    def simplified(self, formula: Formula) -> tuple[Graph, Arc]:
        """The theory conjoined with a condition: unweighted, shared, and without constants."""
        from .readable import readable

        graph, cases = Graph(), self.log.cases
        if self.compiler == "native" and self.theory is self.observed:
            return graph, readable(cases, np.flatnonzero(cases.where(formula)), graph)
        return graph, graph.any_of([graph.absorb(self.theory, cube) for cube in self._theory_cubes(formula)])

    def _tally(self, formula: Formula) -> Tally:
        cases = self.log.cases
        (models, by_model), (steps, by_step) = self.seen(formula), self.seen(formula, in_steps=True)
        digits = slice(len(cases.fluents), cases.width)
        return Tally(Counts(models, steps), np.delete(by_model, digits), np.delete(by_step, digits))

    def _summed(self, counts: Iterable[tuple[int, Array]]) -> tuple[int, Array]:
        total, by_variable = 0, np.zeros(self.observed.variables, np.int64)
        for part, part_by_variable in counts:
            total, by_variable = total + part, by_variable + part_by_variable
        return total, by_variable

    def _theory_cubes(self, formula: Formula) -> list[Cube]:
        found = cubes(self.log.cases, formula, limits.CUBES, self.encoding.is_observed_only)
        if found is None:
            raise QuestionError(f"On this theory the condition splits into over {limits.CUBES:,} cases.")
        return found

    @cached_property
    def _certain_variables(self) -> dict[str, int]:
        cases = self.log.cases
        digits = range(len(cases.fluents), cases.width)
        return {name: at for at, name in enumerate(cases.names) if at not in cases.gaps and at not in digits}

    @cached_property
    def _table(self) -> Table:
        return Table(self.log.cases)

    @cached_property
    def _refinements(self) -> Callable[[tuple[Fluent, ...]], "Compiled"]:
        return lru_cache(_CACHED_REFINEMENTS)(partial(_refined, self.log, self.encoding))


def compile_log(log: Log, encoding: Encoding, compiler: str, seconds: float = limits.COMPILER_SECONDS) -> Compiled:
    cases = log.cases
    progress.report(f"compiling {len(cases.steps):,} distinct cases")
    observed = theory = compile_cases(cases)
    if not encoding.is_observed_only:
        graph = Graph()
        theory = graph.flatten(beyond_observed(cases, encoding, graph), cases.variables)
    if compiler != "native":
        from .external import compile_with

        theory = compile_with(compiler, cases, encoding, theory, seconds)
        if encoding.is_observed_only:
            observed = theory
    return Compiled(log, encoding, compiler, observed, theory)


def _refined(log: Log, encoding: Encoding, fluents: tuple[Fluent, ...]) -> Compiled:
    return compile_log(Log(log.steps, refine(log.steps, log.cases, fluents)), encoding, "native")
