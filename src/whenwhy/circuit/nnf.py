"""Reads the circuits that compilers write, in c2d's format (also DSHARP's) or d4's, trusting nothing."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from ..errors import CompilerError
from .circuit import TRUE
from .graph import ALWAYS, NEVER, Arc, Graph


def read(text: str, variables: int, graph: Graph) -> Arc:
    """A smooth circuit over all the variables, proven decomposable. Determinism cannot be read off it."""
    lines = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, words) for number, words in lines if words and words[0] != "c"]
    if not lines:
        raise CompilerError("the circuit is empty")
    reader = _Reader(variables, graph)
    try:
        root = reader.c2d(lines) if lines[0][1][0] == "nnf" else reader.d4(lines)
    except (ValueError, IndexError, KeyError) as error:
        raise CompilerError(f"line {reader.line} of the circuit is malformed") from error
    return graph.widened(root, (1 << variables) - 1)


class _Reader:
    def __init__(self, variables: int, graph: Graph) -> None:
        self.variables, self.graph, self.line = variables, graph, 0

    def c2d(self, lines: list[tuple[int, list[str]]]) -> Arc:
        self.line, (_, nodes, _, variables) = lines[0]  # DSHARP often miscounts the edges
        if int(nodes) != len(lines) - 1:
            raise CompilerError(f"the circuit declares {nodes} nodes and has {len(lines) - 1}")
        if int(variables) > self.variables:
            raise CompilerError(f"the circuit has {variables} variables and the theory {self.variables}")
        made: dict[int, Arc] = {-1: ALWAYS}  # DSHARP writes no node at all for an empty theory
        for self.line, (kind, *words) in lines[1:]:
            numbers = [int(word) for word in words]
            if kind == "L" and len(numbers) == 1:
                arc = self._literal(numbers[0])
            else:
                size, *children = numbers[{"A": 0, "O": 1}[kind] :]
                if size != len(children) or min(children, default=0) < 0:
                    raise ValueError(kind)
                arc = (self._conjoin if kind == "A" else self.graph.any_of)([made[child] for child in children])
            made[len(made) - 1] = arc
        return made[len(made) - 2]

    def d4(self, lines: list[tuple[int, list[str]]]) -> Arc:
        kinds: dict[int, tuple[int, str]] = {}
        arcs: dict[int, list[tuple[int, list[Arc]]]] = defaultdict(list)
        for self.line, (first, second, *literals, end) in lines:
            if end != "0" or (first.isalpha() and (first not in "oatf" or literals or int(second) in kinds)):
                raise ValueError(first)
            if first.isalpha():
                kinds[int(second)] = self.line, first
            else:
                arcs[int(first)].append((int(second), [self._literal(int(word)) for word in literals]))
        try:
            order = list(TopologicalSorter({node: [c for c, _ in arcs[node]] for node in kinds}).static_order())
        except CycleError:
            raise CompilerError("the circuit has a cycle") from None
        made: dict[int, Arc] = {}
        for node in order:
            self.line, kind = kinds[node]
            parts = [self._conjoin([made[child], *literals]) for child, literals in arcs[node]]
            combine = self._conjoin if kind == "a" else self.graph.any_of
            made[node] = {"t": ALWAYS, "f": NEVER}.get(kind) or combine(parts)
        return made[1]

    def _literal(self, number: int) -> Arc:
        if not 0 < abs(number) <= self.variables:
            raise CompilerError(f"line {self.line} of the circuit names variable {abs(number)} of {self.variables}")
        mask = 1 << (abs(number) - 1)
        return Arc(mask, 0, TRUE) if number > 0 else Arc(0, mask, TRUE)

    def _conjoin(self, arcs: list[Arc]) -> Arc:
        parts = list(dict.fromkeys(arc for arc in arcs if arc.child == TRUE))  # DSHARP can repeat a literal
        parts += [arc for arc in arcs if arc.child != TRUE]
        seen = 0
        for scope in map(self.graph.scope, parts):
            if shared := seen & scope:
                cause = f"two parts of an AND share variable {shared.bit_length()}"
                raise CompilerError(f"line {self.line} of the circuit is not decomposable: {cause}")
            seen |= scope
        return self.graph.all_of(parts)
