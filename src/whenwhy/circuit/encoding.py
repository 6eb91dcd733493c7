"""The paper's sixteen encodings of a log, as CNF and as circuits.

Variables are those of the cases: the bits of a state, then the actions that occur.
"""

import re
from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import bits, limits
from ..bits import Array
from ..errors import CompilerError
from ..log.cases import Cases
from .circuit import TRUE
from .graph import ALWAYS, NEVER, Arc, Graph

if TYPE_CHECKING:
    from pysat.formula import CNF


class Encoding(NamedTuple):
    amoa: bool = False  # at most one action
    aloa: bool = False  # at least one action
    oh: bool = False  # one-hot: a step also says which actions were not done
    imp: bool = False  # a state implies its action, and other states are left open

    @classmethod
    def parse(cls, spec: "str | Iterable[str] | Encoding | None") -> "Encoding":
        """From "amoa,aloa", "none", or the paper's labels for AMOA, ALOA and OH, such as "TTF"."""
        if spec is None or isinstance(spec, Encoding):
            return spec or cls(amoa=True, aloa=True)
        text = (spec if isinstance(spec, str) else ",".join(map(str, spec))).lower()
        if re.fullmatch("[tf]{3,4}", text):
            return cls(*(letter == "t" for letter in text))
        options = set(re.findall(r"[^\s,+]+", text))
        if options != {"none"} and (unknown := options - set(cls._fields)):
            raise CompilerError(f"unknown encoding {min(unknown)!r}: use none, or any of amoa,aloa,oh,imp")
        return cls(*(field in options for field in cls._fields))

    def __str__(self) -> str:
        return ",".join(field for field, on in zip(self._fields, self, strict=True) if on) or "none"

    @property
    def properties(self) -> dict[str, bool]:
        """The paper's Table 1."""
        return {
            "all states covered": self.imp,
            "deterministic": self.amoa or (self.oh and not self.imp),
            "lively": self.aloa or not self.imp,
        }

    @property
    def is_observed_only(self) -> bool:
        """Whether the theory's models are exactly the log's: the paper's six encodings of interest."""
        return not self.imp and (self.amoa or self.oh)


def impossible_states(cases: Cases, encoding: Encoding) -> Array:
    """Logged states that the theory rules out: each implies two actions, and may have only one."""
    if encoding.imp and (encoding.amoa or encoding.oh):
        return np.flatnonzero(np.bincount(cases.state_of) > 1)
    return np.zeros(0, np.intp)


def to_cnf(cases: Cases, encoding: Encoding) -> "CNF":
    """Without IMP, the Tseitin variable of model `i` is number `cases.variables + 1 + i`."""
    from pysat.formula import CNF

    size, fluents = cases.variables, cases.width
    limits.check("literals for a CNF", len(cases.steps) * size + len(cases.actions) ** 2, limits.CNF_LITERALS)
    numbers = np.arange(1, size + 1)
    actions = numbers[fluents:].tolist()
    clauses = []
    for model, row in enumerate(np.where(bits.unpack(cases.assignments(), size), numbers, -numbers).tolist()):
        state, chosen = row[:fluents], [literal for literal in row[fluents:] if encoding.oh or literal > 0]
        if encoding.imp:
            clauses += [[*(-literal for literal in state), action] for action in chosen]
        else:
            term, selector = state + chosen, size + 1 + model
            clauses += [[-selector, literal] for literal in term]
            clauses.append([*(-literal for literal in term), selector])
    cnf = CNF()
    cnf.nv = size if encoding.imp else size + len(cases.steps)
    if not encoding.imp:
        clauses.append(list(range(size + 1, cnf.nv + 1)))
    if encoding.amoa:
        clauses += [[-one, -other] for one, other in combinations(actions, 2)]
    if encoding.aloa:
        clauses.append(actions)
    cnf.clauses = clauses
    return cnf


def beyond_observed(cases: Cases, encoding: Encoding, graph: Graph) -> Arc:
    """The theory of an encoding that allows more than the log shows.

    The tree of the logged states leads each to the actions allowed there. Under IMP, every way of
    leaving the tree leads to the actions allowed in an unseen state.
    """
    limits.check("cells for this encoding", cases.states.size * 8, limits.CNF_LITERALS, "Use the default encoding.")
    fluents = cases.width
    actions = range(fluents, cases.variables)
    all_actions = (1 << cases.variables) - (1 << fluents)

    def choice(among: Iterable[int], at_least_one: bool, at_most_one: bool) -> Arc:
        so_far_none, later = NEVER if at_least_one else ALWAYS, 0
        for action in sorted(among, reverse=True):
            after_one = Arc(0, later, TRUE) if at_most_one else graph.free(later)
            so_far_none, later = graph.decide(action, after_one, so_far_none), later | 1 << action
        return so_far_none

    def allowed(done: int) -> Arc:
        if not encoding.imp:
            return graph.widened(choice(bits.members(done), True, False), all_actions)
        if encoding.amoa or encoding.oh:
            return Arc(done, all_actions ^ done, TRUE) if done.bit_count() == 1 else NEVER
        return graph.widened(Arc(done, 0, TRUE), all_actions)

    done = [0] * len(cases.states)
    for state, action in zip(cases.state_of.tolist(), cases.action_of.tolist(), strict=True):
        done[state] |= 1 << (fluents + action)
    allowed_by = {taken: allowed(taken) for taken in sorted(set(done))}

    # From the last variable to the first: the theory of the rest, after each logged prefix and after any other.
    after = {state: allowed_by[taken] for state, taken in zip(bits.to_ints(cases.states), done, strict=True)}
    unseen = choice(actions, encoding.aloa, encoding.amoa) if encoding.imp else NEVER
    for variable in reversed(range(cases.width)):
        bit = 1 << variable
        after = {
            prefix: graph.decide(variable, after.get(prefix | bit, unseen), after.get(prefix, unseen))
            for prefix in dict.fromkeys(state & ~bit for state in after)
        }
        unseen = graph.decide(variable, unseen, unseen)
    return after[0]
