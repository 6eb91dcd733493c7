"""A d-DNNF as shared nodes, for the work that goes node by node: simplifying, smoothing, showing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..logic import literals
from .circuit import FALSE, TRUE, Circuit, Layer, condition_of


class Arc(NamedTuple):
    """Some literals, as two sets of variables, and one child."""

    positive: int
    negative: int
    child: int

    @property
    def literals(self) -> list[int]:
        true = [literals.of(variable) for variable in bits.members(self.positive)]
        return sorted(true + [literals.of(variable, False) for variable in bits.members(self.negative)])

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
            scope |= self.scope(arc)
            positive &= arc.positive
            negative &= arc.negative
        smooth = [self.widened(arc, scope) for arc in live]
        node = Node(False, tuple(Arc(p ^ positive, n ^ negative, child) for p, n, child in smooth))
        count = sum(self.counts[arc.child] for arc in smooth)
        return Arc(positive, negative, self._add(node, scope & ~(positive | negative), count))

    def all_of(self, arcs: Iterable[Arc]) -> Arc:
        """The AND of arcs that share no variable."""
        positive = negative = scope = 0
        count, children = 1, []
        for arc in arcs:
            positive |= arc.positive
            negative |= arc.negative
            scope |= self.scopes[arc.child]
            count *= self.counts[arc.child]
            if arc.child != TRUE:
                children.append(arc.child)
        if not count:
            return NEVER
        if len(children) < 2:
            return Arc(positive, negative, children[0] if children else TRUE)
        node = Node(True, tuple(Arc(0, 0, child) for child in sorted(children)))
        return Arc(positive, negative, self._add(node, scope, count))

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

    def absorb(self, circuit: Circuit, cube: Sequence[int] = ()) -> Arc:
        """Copy in the part of a circuit that agrees with some literals."""
        condition, made = condition_of(cube), [NEVER, ALWAYS]
        for layer in circuit.layers:
            parts = [made[arc.child].requiring(arc.positive, arc.negative) for arc in arcs_of(layer)]
            if (is_open := layer.open_arcs(condition)) is not None:
                parts = [part if agrees else NEVER for part, agrees in zip(parts, is_open.tolist(), strict=True)]
            combine = self.all_of if layer.is_and else self.any_of
            made += [combine(parts[first:end]) for first, end in pairwise([*layer.starts.tolist(), len(parts)])]
        return made[-1]

    def reachable(self, root: Arc) -> list[int]:
        """The inner nodes under an arc, children first."""
        seen = {root.child}
        for node in range(root.child, TRUE, -1):
            if node in seen:
                seen.update(arc.child for arc in self.nodes[node].arcs)
        return sorted(seen - {FALSE, TRUE})

    def flatten(self, root: Arc, variables: int, steps: Array | None = None) -> Circuit:
        """A circuit over the first variables. Variable `variables + i` marks the arcs that carry `steps[i]`."""
        heights = {FALSE: 0, TRUE: 0}
        inner = self.reachable(root)
        for node in inner:
            heights[node] = 1 + max(heights[arc.child] for arc in self.nodes[node].arcs)

        def layer_of(node: int) -> tuple[int, bool]:
            return heights[node], self.nodes[node].is_and

        inner.sort(key=layer_of)
        number = {node: index for index, node in enumerate([FALSE, TRUE, *inner])}
        groups = [[self.nodes[node] for node in nodes] for _, nodes in groupby(inner, layer_of)]
        layers = (_layer(nodes, number, variables, steps) for nodes in [*groups, [Node(False, (root,))]])
        return Circuit(variables, tuple(layers), self.counts[root.child])

    def _add(self, node: Node, scope: int, count: int) -> int:
        number = self._known.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
            self.scopes.append(scope)
            self.counts.append(count)
        return number


def arcs_of(layer: Layer) -> Iterator[Arc]:
    shift = 8 * layer.first_byte
    true, false = (bits.to_ints(np.ascontiguousarray(rows.T)) for rows in (layer.positive, layer.negative))
    for positive, negative, child in zip(true, false, layer.child.tolist(), strict=True):
        yield Arc(positive << shift, negative << shift, child)


def _layer(nodes: list[Node], number: dict[int, int], variables: int, steps: Array | None) -> Layer:
    arcs = [arc for node in nodes for arc in node.arcs]
    own = (1 << variables) - 1
    positive = bits.from_ints([arc.positive & own for arc in arcs], variables)
    negative = bits.from_ints([arc.negative & own for arc in arcs], variables)
    used = np.flatnonzero((positive | negative).any(axis=0))
    span = slice(int(used[0]), int(used[-1]) + 1) if len(used) else slice(0, 1)
    factors = None
    if steps is not None:
        marks = np.array([(arc.positive >> variables).bit_length() for arc in arcs])
        factors = np.where(marks > 0, steps[marks - 1], 1)
    return Layer(
        is_and=nodes[0].is_and,
        starts=np.cumsum([0, *(len(node.arcs) for node in nodes[:-1])]),
        child=np.array([number[arc.child] for arc in arcs]),
        first_byte=span.start,
        positive=np.ascontiguousarray(positive[:, span].T),
        negative=np.ascontiguousarray(negative[:, span].T),
        steps=factors,
    )
