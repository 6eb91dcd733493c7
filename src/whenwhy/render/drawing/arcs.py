"""What the arcs of a circuit say, in words."""

from functools import cached_property
from typing import Literal, NamedTuple

from ...circuit.compiled import Compiled
from ...circuit.graph import Arc, Graph
from ...logic import literals
from ...logic.formulas import TRUE, Do, Formula, Not, Or, unsigned
from ...logic.phrasing import Phrasing, name_of
from ..blocks import explorer_address
from ..voice import informative


class Label(NamedTuple):
    text: str
    kind: Literal["action", "true", "false"]
    address: str  # at which the explorer assumes it


class Decided(NamedTuple):
    """The variables that are true, and those that are false, as two sets."""

    true: int
    false: int


class Labeller:
    """A fluent's variable is also false where its value is missing, so "false" is said only where it is known."""

    def __init__(self, compiled: Compiled, phrasing: Phrasing, graph: Graph, root: Arc) -> None:
        self._compiled, self._phrasing, self._graph, self._root = compiled, phrasing, graph, root
        self._cases = compiled.log.cases

    def labels(self, parent: int | None, arc: Arc) -> list[Label]:
        """Actions, then what is true, then what is false. The root has no parent."""
        above = self._above[parent] if parent is not None and self._cases.gaps else Decided(0, 0)
        decided = Decided(above.true | arc.positive, above.false | arc.negative)
        deeds: list[Label] = []
        certain: dict[Formula, int] = {}
        doubtful: dict[Formula, int] = {}
        for code in sorted(arc.literals, key=literals.positive_first):
            literal = self._cases.literal(code)
            atom = unsigned(literal)
            if isinstance(atom, Do):
                deeds += self._deed(atom, code)
            elif literal != TRUE:
                is_missing = self._is_missing(literals.variable(code), decided)
                if is_missing is None:
                    doubtful[literal] = code
                elif not is_missing:
                    certain[literal] = code
        gaps = {self._cases.gaps.get(literals.variable(code)) for code in certain.values()}
        implied = {Not(self._cases.fluents[gap]) for gap in gaps if gap is not None}
        facts = [self._fact(fact, certain[fact]) for fact in informative(list(certain)) if fact not in implied]
        return deeds + facts + [self._doubt(fact, doubtful[fact]) for fact in informative(list(doubtful))]

    def _deed(self, action: Do, code: int) -> list[Label]:
        """Where exactly one action is done, the others go unsaid."""
        deed = self._phrasing.deed(action.label)
        if literals.is_positive(code):
            return [Label(deed, "action", self._address(code))]
        if self._compiled.encoding.is_observed_only:
            return []
        return [Label(f"do not {deed}", "false", self._address(code))]

    def _fact(self, literal: Formula, code: int) -> Label:
        kind: Literal["true", "false"] = "true" if literals.is_positive(code) else "false"
        return Label(self._phrasing.formula(literal), kind, self._address(code))

    def _doubt(self, literal: Formula, code: int) -> Label:
        gap = self._cases.fluents[self._cases.gaps[literals.variable(code)]]
        address = explorer_address(true=name_of(Or((literal, gap))))
        return Label(f"{self._phrasing.formula(literal)}, or it is missing", "false", address)

    def _address(self, code: int) -> str:
        name = self._compiled.names[literals.variable(code)]
        return explorer_address(true=name) if literals.is_positive(code) else explorer_address(false=name)

    def _is_missing(self, variable: int, decided: Decided) -> bool | None:
        """Whether a fluent has no value; None if that is left open."""
        if variable not in self._cases.gaps:
            return False
        gap = self._cases.gaps[variable]
        if decided.true >> gap & 1:
            return True
        if decided.false >> gap & 1 or decided.true & self._sharing[gap]:
            return False
        return None

    @cached_property
    def _sharing(self) -> dict[int, int]:
        """For each gap, the set of the fluents that have no value there."""
        sharing: dict[int, int] = {}
        for variable, gap in self._cases.gaps.items():
            sharing[gap] = sharing.get(gap, 0) | 1 << variable
        return sharing

    @cached_property
    def _above(self) -> dict[int, Decided]:
        """For each node, what every path to it has decided."""
        above = {self._root.child: Decided(self._root.positive, self._root.negative)}
        for node in reversed(self._graph.reachable(self._root)):
            for arc in self._graph.nodes[node].arcs:
                true, false = above[node].true | arc.positive, above[node].false | arc.negative
                other = above.get(arc.child, Decided(true, false))
                above[arc.child] = Decided(true & other.true, false & other.false)
        return above
