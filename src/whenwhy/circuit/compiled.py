"""A log with its circuits, and the counts and conditioned theories that come from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import limits, progress
from ..bits import Array
from ..errors import CompilerError
from ..formula import Formula
from ..logs.log import Log
from ..logs.statistics import information
from .circuit import Circuit
from .conditions import cubes, is_cube
from .encoding import Encoding, beyond_observed, model_rows, to_cnf, variable_count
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
        log = self.log
        taken = log.fluent_index.keys() | log.constants.keys()
        return log.fluents + tuple(f"do {name}" if name in taken else name for name in log.actions)

    @cached_property
    def whole(self) -> Tally:
        return self._tally(np.ones(len(self.log.steps), bool))

    def tally(self, models: Array) -> Tally:
        """Any set of models is counted by giving the others no weight, so no condition needs a DNF."""
        return self.whole if models.all() else self._tally(models)

    def _tally(self, models: Array) -> Tally:
        (cases, by_case), (steps, by_step) = (self.observed.count((), w) for w in (models, models * self.log.steps))
        return Tally(Counts(cases, steps), by_case, by_step)

    def by_action(self, tally: Tally) -> dict[str, Counts]:
        """The actions that occur in a tally, most frequent first."""
        first = len(self.log.fluents)
        order = np.argsort(-tally.steps[first:], kind="stable")[: np.count_nonzero(tally.models[first:])]
        return {self.log.actions[index]: tally.of(first + index) for index in order.tolist()}

    def allowed(self, formula: Formula | None) -> tuple[int, Array]:
        """The theory's models under a condition, seen or not: in all, and with each variable true."""
        if self.theory is self.observed and not is_cube(formula):
            return self.observed.count((), self.log.where(formula))
        counts = [self.theory.count(cube) for cube in cubes(self.log, formula)]
        nothing = np.zeros(self.theory.variables, np.int64)
        return sum(total for total, _ in counts), sum((by_variable for _, by_variable in counts), nothing)

    def simplified(self, formula: Formula | None) -> tuple[Graph, Arc]:
        """The theory conjoined with a condition: unweighted, shared, and without constants."""
        graph = Graph()
        if self.compiler != "native" or self.theory is not self.observed:
            return graph, graph.any_of([graph.absorb(self.theory, cube) for cube in cubes(self.log, formula)])
        models = np.flatnonzero(self.log.where(formula))
        if not len(models):
            return graph, NEVER
        # The fluents that best separate the actions are decided first, so the top reads as a policy.
        # Where there is only one action, what tells most in the whole log comes first.
        log = self.log
        here, overall = (
            information(log, at, log.action_of[at], log.steps[at]) for at in (models, np.arange(len(log.steps)))
        )
        order = np.append(np.lexsort((-overall, -here)), np.arange(len(here), len(self.names)))
        return graph, graph.absorb(compile_rows(model_rows(self.log, models), len(self.names), order))


def compile_log(log: Log, encoding: Encoding, compiler: str, seconds: float = limits.COMPILER_SECONDS) -> Compiled:
    progress.report(f"compiling {len(log.steps):,} distinct cases")
    variables = variable_count(log)
    observed = theory = compile_rows(model_rows(log), variables)
    if not encoding.is_observed_only:
        graph = Graph()
        theory = graph.flatten(beyond_observed(log, encoding, graph), variables)
    if compiler != "native":
        from . import external

        external.command_for(compiler)
        progress.report(f"running {compiler}")
        cnf = to_cnf(log, encoding)
        text = external.run(compiler, cnf, seconds)
        try:
            theory = checked(text, cnf.nv, theory, log.steps if encoding.is_observed_only else None)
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
