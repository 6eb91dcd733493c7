"""A smooth d-DNNF in flat arrays, and the two passes that count its models."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array

FALSE, TRUE = 0, 1
_BIT = [np.array(1 << place, np.uint8) for place in range(8)]  # quicker operands than Python's integers


class _Layer(NamedTuple):
    is_and: bool
    nodes: slice
    arcs: slice
    starts: Array  # of each node's arcs, within the layer
    # The arcs that lead to another inner node, with their two ends. Most arcs of a log's circuit do not.
    inner: Array
    parents: Array
    children: Array


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """Nodes 0 and 1 are false and true; children precede parents, and the root is last.

    A node is the OR or the AND of its arcs, and an arc is the AND of some literals and one child, as
    in d4's format. Nodes come in layers of one kind, so a pass costs a few NumPy calls a layer.
    """

    variables: int
    layer_start: Array  # the first node of each layer, then the number of nodes
    layer_is_and: Array
    arc_start: Array  # the first arc of each node, then the number of arcs
    child: Array
    positive: Array  # the packed variables that each arc sets true; a row per byte, a column per arc
    negative: Array
    # Arcs that only one of the log's models passes through, and that model. Weights go on these.
    model_arcs: Array
    arc_models: Array
    is_huge: bool = False  # whether a count can pass 63 bits

    def count(self, literals: Iterable[int] = (), weights: Array | None = None) -> tuple[int, Array]:
        """The weighted count of the models that satisfy the literals, in all and with each variable true.

        Literal `2 * v` sets variable `v` true and `2 * v + 1` sets it false. Linear in the circuit's size.
        """
        flow = self.open_arcs(literals).astype(np.int64)
        flow = flow.astype(object) if self.is_huge else flow
        if weights is not None:
            flow[self.model_arcs] *= weights[self.arc_models]

        # Upwards: the value of each node, and the flow of each arc, is its count of models.
        value = np.zeros(len(self.arc_start) - 1, flow.dtype)
        slopes = []  # of a node's value, by the value of the child of each inner arc
        for is_and, nodes, arcs, starts, inner, parents, children in self._layers:
            if len(inner):
                slopes.append((slope := flow[inner], parents, children))
                flow[inner] = slope * value[children]
            (np.multiply if is_and else np.add).reduceat(flow[arcs], starts, out=value[nodes])
            if is_and:  # all of an AND's models pass through each arc, once for each model of the other arcs
                flow[arcs] = value[self._parent[arcs]]
                slope[:] = value[parents] // np.maximum(value[children], 1)

        # Downwards: the root's derivative by a node, times an arc's count, is the count that passes through it.
        if slopes:
            derivative = np.zeros(len(value), flow.dtype)
            derivative[-1] = 1
            for slope, parents, children in reversed(slopes):
                np.add.at(derivative, children, derivative[parents] * slope)
            flow[: arcs.start] *= derivative[self._parent[: arcs.start]]  # the root's own arcs come last

        total = int(value[-1])
        return total, self._sum_by_variable(flow, total)

    def _sum_by_variable(self, flow: Array, total: int) -> Array:
        """The flow through the arcs that set each variable true."""
        if total < 2**24 and len(flow) * self.variables < 2**18:  # small enough that BLAS is exact, and quicker
            sums: Array = (self._positive_matrix @ flow.astype(np.float32)).astype(np.int64)
            return sums
        arcs_with_byte, byte_values = self._positive_bytes
        histogram = np.zeros((len(self.positive), 256), flow.dtype)
        np.add.at(histogram.ravel(), byte_values, flow[arcs_with_byte])
        return (histogram @ bits.OF_BYTE).ravel()[: self.variables]

    def open_arcs(self, literals: Iterable[int]) -> Array:
        """The arcs that contradict none of the literals."""
        clash = np.zeros(len(self.child), np.uint8)
        for literal in literals:
            clash |= (self.positive if literal & 1 else self.negative)[literal >> 4] & _BIT[literal >> 1 & 7]
        is_open: Array = np.logical_not(clash)
        return is_open

    @cached_property
    def _parent(self) -> Array:
        return np.repeat(np.arange(len(self.arc_start) - 1), np.diff(self.arc_start))

    @cached_property
    def _layers(self) -> list[_Layer]:
        layers = []
        for is_and, (first, end) in zip(self.layer_is_and.tolist(), pairwise(self.layer_start.tolist()), strict=True):
            arcs = slice(int(self.arc_start[first]), int(self.arc_start[end]))
            starts = self.arc_start[first:end] - arcs.start
            inner = np.flatnonzero(self.child[arcs] != TRUE) + arcs.start
            layers.append(
                _Layer(is_and, slice(first, end), arcs, starts, inner, self._parent[inner], self.child[inner])
            )
        return layers

    @cached_property
    def _positive_matrix(self) -> Array:
        return np.ascontiguousarray(bits.unpack(self.positive.T, self.variables).T, np.float32)

    @cached_property
    def _positive_bytes(self) -> tuple[Array, Array]:
        """Summing flows by byte value, not by literal, takes an eighth of the additions."""
        arcs = [np.flatnonzero(row != 0) for row in self.positive]
        values = [
            row[at].astype(np.intp) + 256 * index
            for index, (row, at) in enumerate(zip(self.positive, arcs, strict=True))
        ]
        return np.concatenate(arcs), np.concatenate(values)
