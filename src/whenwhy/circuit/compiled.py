"""A log with its circuits, and the counts and conditioned theories that come from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from .. import limits, progress
from ..bits import Array
from ..errors import CompilerError, QuestionError
from ..log.log import Log
from ..log.projection import refine
from ..logic.formulas import TRUE, Do, Fluent, Formula, atoms
from ..logic.phrasing import name_of
from .circuit import Circuit
from .conditions import Cube, cubes
from .encoding import Encoding, beyond_observed, model_rows, to_cnf
from .graph import NEVER, Arc, Graph
from .native import compile_rows


class Counts(NamedTuple):
    models: int
    steps: int


class Tally(NamedTuple):
    """The counts of a set of the log's models, and of those in which each variable is true."""

    total: Counts
    models: Array
    steps: Array

    def of(self, variable: int) -> Counts:
        return Counts(int(self.models[variable]), int(self.steps[variable]))


@dataclass(frozen=True, eq=False, repr=False)
class Compiled:
    log: Log
    encoding: Encoding
    compiler: str
    observed: Circuit  # its models are the log's
    theory: Circuit  # the encoding's; the same circuit unless that allows more

    @cached_property
    def names(self) -> tuple[str, ...]:
        """One for each variable. An action that shares a fluent's name is `do NAME`."""
        cases = self.log.cases
        fluents = [name_of(fluent) for fluent in cases.fluents]
        taken = {*fluents, *map(name_of, cases.constants)}
        digits = [f"{column} (digit {place})" for column, place in cases.digits]
        return (*fluents, *digits, *(f"do {name}" if name in taken else name for name in cases.actions))

    def including(self, *formulas: Formula) -> "Compiled":
        """The same log with these formulas' atoms among the fluents."""
        named = dict.fromkeys(atom for formula in formulas for atom in atoms(formula))
        new = tuple(atom for atom in named if not isinstance(atom, Do) and not self.log.cases.has(atom))
        return self._with_fluents(new) if new else self

    @cached_property
    def _with_fluents(self) -> Callable[[tuple[Fluent, ...]], "Compiled"]:
        @lru_cache(maxsize=4)
        def refined(fluents: tuple[Fluent, ...]) -> Compiled:
            log = Log(self.log.steps, refine(self.log.steps, self.log.cases, fluents))
            return compile_log(log, self.encoding, "native")

        return refined

    @cached_property
    def whole(self) -> Tally:
        return self._tally(np.ones(len(self.log.cases.steps), bool))

    def tally(self, formula: Formula) -> Tally:
        return self.whole if formula == TRUE else self._tally(self.log.cases.where(formula))

    def _tally(self, models: Array) -> Tally:
        cases = self.log.cases
        (total, by_case), (steps, by_step) = (self.observed.count((), w) for w in (models, models * cases.steps))
        digits = slice(len(cases.fluents), cases.width)
        return Tally(Counts(total, steps), np.delete(by_case, digits), np.delete(by_step, digits))

    def by_action(self, tally: Tally) -> dict[str, Counts]:
        """The actions that occur in a tally, most frequent first."""
        cases = self.log.cases
        first = len(cases.fluents)
        order = np.argsort(-tally.steps[first:], kind="stable")[: np.count_nonzero(tally.models[first:])]
        return {cases.actions[index]: tally.of(first + index) for index in order.tolist()}

    def allowed(self, formula: Formula) -> tuple[int, Array]:
        """The theory's models under a condition, seen or not: in all, and with each variable true."""
        if self.theory is self.observed:
            return self.observed.count((), self.log.cases.where(formula))
        counts = [self.theory.count(cube) for cube in self._cubes(formula)]
        nothing = np.zeros(self.theory.variables, np.int64)
        return sum(total for total, _ in counts), sum((by_variable for _, by_variable in counts), nothing)

    def _cubes(self, formula: Formula) -> list[Cube]:
        found = cubes(self.log.cases, formula, limits.CUBES, self.encoding.is_observed_only)
        if found is None:
            raise QuestionError(f"On this theory the condition splits into over {limits.CUBES:,} cases.")
        return found

    def simplified(self, formula: Formula) -> tuple[Graph, Arc]:
        """The theory conjoined with a condition: unweighted, shared, and without constants."""
        graph, cases = Graph(), self.log.cases
        if self.compiler != "native" or self.theory is not self.observed:
            return graph, graph.any_of([graph.absorb(self.theory, cube) for cube in self._cubes(formula)])
        models = np.flatnonzero(cases.where(formula))
        if not len(models):
            return graph, NEVER
        return graph, graph.absorb(compile_rows(model_rows(cases, models), cases.variables, np.arange(cases.variables)))


def compile_log(log: Log, encoding: Encoding, compiler: str, seconds: float = limits.COMPILER_SECONDS) -> Compiled:
    progress.report(f"compiling {len(log.cases.steps):,} distinct cases")
    variables = log.cases.variables
    observed = theory = compile_rows(model_rows(log.cases), variables)
    if not encoding.is_observed_only:
        graph = Graph()
        theory = graph.flatten(beyond_observed(log.cases, encoding, graph), variables)
    if compiler != "native":
        from . import external

        external.command_for(compiler)
        progress.report(f"running {compiler}")
        cnf = to_cnf(log.cases, encoding)
        text = external.run(compiler, cnf, seconds)
        try:
            theory = checked(text, cnf.nv, theory, log.cases.steps if encoding.is_observed_only else None)
        except CompilerError as error:
            raise CompilerError(f"{compiler}'s output cannot be trusted: {error}") from error
        observed = theory if encoding.is_observed_only else observed
    return Compiled(log, encoding, compiler, observed, theory)


def checked(text: str, cnf_variables: int, native: Circuit, steps: Array | None) -> Circuit:
    """A foreign circuit, once its counts for every variable equal those of the native one."""
    from . import nnf

    graph = Graph()
    root = nnf.read(text, cnf_variables, graph)
    if graph.counts[root.child] != (expected := native.count()[0]):
        hint = " A time-out looks like this too." if root == NEVER else ""
        raise CompilerError(f"it has {graph.counts[root.child]:,} models, and the theory has {expected:,}.{hint}")
    circuit = graph.flatten(root, native.variables)
    # Squared model numbers as weights also catch a circuit that gives one model another's steps.
    for weights in [None] if steps is None else [None, steps, np.arange(len(steps)) ** 2 % 65521]:
        (total, counts), (native_total, native_counts) = (c.count((), weights) for c in (circuit, native))
        if total != native_total or (counts != native_counts).any():
            raise CompilerError("it has the right number of models, but not the theory's")
    return circuit
