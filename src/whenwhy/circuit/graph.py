"""A d-DNNF as shared nodes, for the work that goes node by node: simplifying, smoothing, showing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .. import bits
from .circuit import FALSE, TRUE, Circuit


class Arc(NamedTuple):
    """Some literals, as two sets of variables, and one child."""

    positive: int
    negative: int
    child: int

    @property
    def literals(self) -> list[int]:
        return sorted([2 * v for v in bits.members(self.positive)] + [2 * v + 1 for v in bits.members(self.negative)])

    def requiring(self, positive: int, negative: int) -> "Arc":
        if self.child == FALSE:
            return self
        return Arc(self.positive | positive, self.negative | negative, self.child)


NEVER, ALWAYS = Arc(0, 0, FALSE), Arc(0, 0, TRUE)


class Node(NamedTuple):
    is_and: bool
    arcs: tuple[Arc, ...]


class Graph:
    """Grows children first. Equal nodes are made once, and constants and lone arcs make no node."""

    def __init__(self) -> None:
        self.nodes = [Node(False, ()), Node(True, ())]
        self.scopes = [0, 0]  # the variables under each node
        self.counts = [0, 1]  # the models of each node, over its scope
        self._known: dict[Node, int] = {}
        self._free = {0: ALWAYS}

    def scope(self, arc: Arc) -> int:
        return arc.positive | arc.negative | self.scopes[arc.child]

    def any_of(self, arcs: Iterable[Arc]) -> Arc:
        """The OR of arcs that exclude one another, smoothed, with their common literals lifted out."""
        live = [arc for arc in arcs if arc.child != FALSE]
        if len(live) < 2:
            return live[0] if live else NEVER
        scope, positive, negative = 0, -1, -1
        for arc in live:
            scope, positive, negative = (scope | self.scope(arc), positive & arc.positive, negative & arc.negative)
        smooth = [self.widened(arc, scope) for arc in live]
        node = Node(False, tuple(Arc(p ^ positive, n ^ negative, child) for p, n, child in smooth))
        count = sum(self.counts[arc.child] for arc in smooth)
        return Arc(positive, negative, self._add(node, scope & ~(positive | negative), count))

    def all_of(self, arcs: Iterable[Arc]) -> Arc:
        """The AND of arcs that share no variable."""
        positive = negative = scope = 0
        count, children = 1, []
        for arc in arcs:
            positive, negative, scope = (
                positive | arc.positive,
                negative | arc.negative,
                scope | self.scopes[arc.child],
            )
            count *= self.counts[arc.child]
            children += [arc.child] * (arc.child != TRUE)
        if not count:
            return NEVER
        if len(children) < 2:
            return Arc(positive, negative, children[0] if children else TRUE)
        return Arc(
            positive, negative, self._add(Node(True, tuple(Arc(0, 0, c) for c in sorted(children))), scope, count)
        )

    def decide(self, variable: int, if_true: Arc, if_false: Arc) -> Arc:
        return self.any_of([if_true.requiring(1 << variable, 0), if_false.requiring(0, 1 << variable)])

    def widened(self, arc: Arc, scope: int) -> Arc:
        """The arc, with each variable of `scope` that it lacks left free."""
        missing = scope & ~self.scope(arc)
        return self.all_of([arc, self.free(missing)]) if missing else arc

    def free(self, variables: int) -> Arc:
        if variables not in self._free:
            suffix = 0
            for variable in reversed(bits.members(variables)):
                rest, suffix = self._free[suffix], suffix | 1 << variable
                if suffix not in self._free:
                    self._free[suffix] = self.decide(variable, rest, rest)
        return self._free[variables]

    def absorb(self, circuit: Circuit, literals: Sequence[int] = ()) -> Arc:
        """Copy in the part of a circuit that agrees with the literals."""
        is_open = circuit.open_arcs(literals).tolist()
        made = [NEVER, ALWAYS]
        for is_and, arcs in arcs_by_node(circuit):
            parts = [made[arc.child].requiring(*arc[:2]) if is_open[index] else NEVER for index, arc in arcs]
            made.append(self.all_of(parts) if is_and else self.any_of(parts))
        return made[-1]

    def reachable(self, root: Arc) -> list[int]:
        """The inner nodes under an arc, children first."""
        seen = {root.child}
        for node in range(root.child, TRUE, -1):
            if node in seen:
                seen.update(arc.child for arc in self.nodes[node].arcs)
        return sorted(seen - {FALSE, TRUE})

    def flatten(self, root: Arc, variables: int) -> Circuit:
        """A circuit over the first variables. Variable `variables + i` marks the arcs of model `i`."""
        heights = {FALSE: 0, TRUE: 0}
        for node in (inner := self.reachable(root)):
            heights[node] = 1 + max(heights[arc.child] for arc in self.nodes[node].arcs)
        inner.sort(key=lambda node: (heights[node], self.nodes[node].is_and))
        number = {node: index for index, node in enumerate([FALSE, TRUE, *inner])}
        layers = [(heights[node], self.nodes[node].is_and) for node in inner] + [(-1, False)]
        firsts = [index for index, layer in enumerate(layers) if not index or layer != layers[index - 1]]
        groups = [self.nodes[node].arcs for node in inner] + [(root,)]
        arcs = [arc for group in groups for arc in group]
        own = (1 << variables) - 1
        marked = [
            (index, arc.positive.bit_length() - 1 - variables) for index, arc in enumerate(arcs) if arc.positive > own
        ]
        return Circuit(
            variables=variables,
            layer_start=np.array([*firsts, len(layers)]) + 2,
            layer_is_and=np.array([layers[index][1] for index in firsts]),
            arc_start=np.cumsum([0, 0, 0, *map(len, groups)]),
            child=np.array([number[arc.child] for arc in arcs]),
            positive=np.ascontiguousarray(bits.from_ints([arc.positive & own for arc in arcs], variables).T),
            negative=np.ascontiguousarray(bits.from_ints([arc.negative & own for arc in arcs], variables).T),
            model_arcs=np.array([index for index, _ in marked], np.int64),
            arc_models=np.array([model for _, model in marked], np.int64),
            is_huge=self.counts[root.child] >= 2**62,
        )

    def _add(self, node: Node, scope: int, count: int) -> int:
        number = self._known.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.scopes.append(scope)
            self.counts.append(count)
        return number


def arcs_by_node(circuit: Circuit) -> Iterator[tuple[bool, list[tuple[int, Arc]]]]:
    """Each inner node's kind and numbered arcs, children first."""
    masks = (bits.to_ints(np.ascontiguousarray(rows.T)) for rows in (circuit.positive, circuit.negative))
    arcs = list(enumerate(map(Arc, *masks, circuit.child.tolist())))
    starts = circuit.arc_start.tolist()
    for node, is_and in enumerate(np.repeat(circuit.layer_is_and, np.diff(circuit.layer_start)).tolist(), 2):
        yield is_and, arcs[starts[node] : starts[node + 1]]
