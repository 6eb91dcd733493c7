"""A smooth d-DNNF in flat arrays, and the two passes that count its models."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..logic import literals

Condition = dict[tuple[int, bool], int]  # for a byte of variables and a truth value, those that are given that value

FALSE, TRUE = 0, 1
_EXACT_FLOATS, _EXACT_SHORT_FLOATS = 2**53, 2**24
_MATRIX_CELLS = 2**17  # up to which one product sums the arcs by variable sooner than a histogram does
_DENSE_BYTES = 3  # in a wider layer, it pays to skip the bytes with no true variable
_BYTE = [np.array(value, np.uint8) for value in range(256)]  # quicker operands than Python's integers


def owners(starts: Array, arcs: int) -> Array:
    """The node of each arc, from the first arc of each node."""
    begins = np.zeros(arcs, np.intp)
    begins[starts[1:]] = 1
    return begins.cumsum()


class Size(NamedTuple):
    """As in d4's format, an edge carries literals."""

    nodes: int
    edges: int


def condition_of(cube: Iterable[int]) -> Condition:
    condition: Condition = {}
    for literal in cube:
        byte, bit = divmod(literals.variable(literal), 8)
        key = byte, literals.is_positive(literal)
        condition[key] = condition.get(key, 0) | 1 << bit
    return condition


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """Nodes of one kind whose children are all in earlier layers, so that a pass costs a few NumPy calls for them."""

    is_and: bool
    starts: Array  # each node's first arc
    child: Array  # for each arc
    first_byte: int  # of the variables that these arcs set
    positive: Array  # the packed variables that each arc sets true: a row for each byte, a column for each arc
    negative: Array
    steps: Array | None = None  # a factor for each arc: their product along a model is its number of steps

    @cached_property
    def parent(self) -> Array:
        """For each arc, its node within the layer."""
        return owners(self.starts, len(self.child))

    @cached_property
    def leads_to_true(self) -> bool:
        return bool((self.child == TRUE).all())

    def open_arcs(self, condition: Condition) -> Array | None:
        """The arcs that contradict no literal of the condition. None if it is not about this layer."""
        clash = None
        for key, variables in condition.items():
            if (denied := self._denying.get(key)) is not None:
                here = denied & _BYTE[variables]
                clash = here if clash is None else clash | here
        return None if clash is None else np.logical_not(clash)

    @cached_property
    def _denying(self) -> dict[tuple[int, bool], Array]:
        """For each key of a condition, the variables to which each arc gives the other value."""
        sides = ((True, self.negative), (False, self.positive))
        return {(byte, value): row for value, rows in sides for byte, row in enumerate(rows, self.first_byte)}


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """Nodes 0 and 1 are false and true. The layers' nodes follow, children first, and the root, an OR, is last.

    A node is the OR or the AND of its arcs, and an arc is the AND of some literals and one child, as in d4's format.
    """

    variables: int
    layers: tuple[Layer, ...]
    models: int  # which says what type of number keeps a count exact

    @cached_property
    def size(self) -> Size:
        _, nodes, arcs = self._placed[-1]
        return Size(nodes.stop, arcs.stop)

    @cached_property
    def carries_steps(self) -> bool:
        return any(layer.steps is not None for layer in self.layers)

    def count(self, cube: Iterable[int] = (), in_steps: bool = False) -> tuple[int, Array]:
        """The models that satisfy some literals, or their steps: in all, and with each variable true.

        It is linear in the circuit's size.
        """
        condition = condition_of(cube)
        kind: type[Any] = np.float64 if in_steps else self._exact_type  # steps are limited to what stays exact
        value, flow = np.zeros(self.size.nodes, kind), np.empty(self.size.edges, kind)
        value[TRUE] = 1

        # Upwards: the value of each node, and the flow of each arc, is its count. A factor of None is 1.
        visited = []
        for layer, nodes, arcs in self._placed:
            factor, through = layer.open_arcs(condition), flow[arcs]
            if in_steps and layer.steps is not None:
                factor = layer.steps if factor is None else layer.steps * factor
            if factor is None:
                value.take(layer.child, out=through, mode="clip")
            elif layer.leads_to_true:
                through[:] = factor
            else:
                factor = factor.astype(kind)
                np.multiply(value.take(layer.child), factor, out=through)
            (np.multiply if layer.is_and else np.add).reduceat(through, layer.starts, out=value[nodes])
            visited.append((layer, nodes, through, factor))

        # Downwards: the root's derivative by an arc, times the arc's own count, is the count that passes through it.
        root, _, _, factor = visited.pop()
        derivative = np.zeros(len(value), kind)
        if not root.leads_to_true:
            np.add.at(derivative, root.child, value[TRUE] if factor is None else factor)
        for layer, nodes, through, factor in reversed(visited):
            slope = derivative[nodes].take(layer.parent)
            if layer.is_and:  # the product of the other arcs
                slope *= value[nodes].take(layer.parent) // np.maximum(through, 1)
            through *= slope
            if not layer.leads_to_true:
                np.add.at(derivative, layer.child, slope if factor is None else slope * factor)

        return int(value[-1]), self._sum_by_variable(flow)

    def _sum_by_variable(self, flow: Array) -> Array:
        """The flow through the arcs that set each variable true."""
        if self._is_small:
            sums = self._positive_matrix.dot(flow)
        else:  # summing by the value of a byte takes an eighth of the additions
            histogram = np.zeros((self.variables + 7) // 8 * 256, flow.dtype)
            for arcs, cells in self._positive_bytes:
                np.add.at(histogram, cells, flow[arcs])
            sums = histogram.reshape(-1, 256).dot(bits.OF_BYTE.astype(flow.dtype)).ravel()[: self.variables]
        counts: Array = sums if self._exact_type is object else sums.astype(np.int64)
        return counts

    @cached_property
    def _placed(self) -> list[tuple[Layer, slice, slice]]:
        """Each layer, with the numbers of its nodes and of its arcs."""
        placed, node, arc = [], TRUE + 1, 0
        for layer in self.layers:
            placed.append((layer, slice(node, node + len(layer.starts)), slice(arc, arc + len(layer.child))))
            node, arc = node + len(layer.starts), arc + len(layer.child)
        return placed

    @cached_property
    def _exact_type(self) -> type:
        """The quickest that counts the models exactly."""
        if self.models < _EXACT_SHORT_FLOATS:
            return np.float32
        return np.float64 if self.models < _EXACT_FLOATS else object

    @cached_property
    def _is_small(self) -> bool:
        return self.size.edges * self.variables < _MATRIX_CELLS and self._exact_type is not object

    @cached_property
    def _positive_matrix(self) -> Array:
        packed = np.zeros(((self.variables + 7) // 8, self.size.edges), np.uint8)
        for layer, _, arcs in self._placed:
            packed[layer.first_byte : layer.first_byte + len(layer.positive), arcs] = layer.positive
        return np.unpackbits(packed, axis=0, count=self.variables, bitorder="little").astype(np.float32)

    @cached_property
    def _positive_bytes(self) -> list[tuple[slice | Array, Array]]:
        """The arc of each byte of true variables, and that byte's cell in the histogram, in batches."""
        found: list[tuple[slice | Array, Array]] = []
        for layer, _, arcs in self._placed:
            if len(layer.positive) <= _DENSE_BYTES:
                rows = enumerate(layer.positive, layer.first_byte)
                found += [(arcs, np.add(row, 256 * byte, dtype=np.intp)) for byte, row in rows]
            else:
                byte, arc = np.nonzero(layer.positive)
                found.append((arcs.start + arc, 256 * (layer.first_byte + byte) + layer.positive[byte, arc]))
        return found
