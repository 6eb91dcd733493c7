"""A smooth d-DNNF in flat arrays, and the two passes that count its models."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..logic import literals

FALSE, TRUE = 0, 1
EXACT_FLOATS = 2**53
_EXACT_SHORT_FLOATS = 2**24
_MATRIX_CELLS = 2**17  # up to which one product sums the arcs by variable sooner than a histogram does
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


class Condition(NamedTuple):
    """A conjunction of literals: for each byte of variables, those that it sets true and those that it sets false."""

    true: dict[int, int]
    false: dict[int, int]

    @classmethod
    def of(cls, codes: Iterable[int]) -> "Condition":
        true: dict[int, int] = {}
        false: dict[int, int] = {}
        for code in codes:
            side = true if literals.is_positive(code) else false
            byte, bit = divmod(literals.variable(code), 8)
            side[byte] = side.get(byte, 0) | 1 << bit
        return cls(true, false)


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

    def factors(self, condition: Condition, in_steps: bool) -> Array | None:
        """What each arc multiplies its child's count by. None if that is 1 for all."""
        is_open = self.open_arcs(condition)
        if not in_steps or self.steps is None:
            return is_open
        return self.steps if is_open is None else self.steps * is_open

    def open_arcs(self, condition: Condition) -> Array | None:
        """The arcs that contradict no literal of the condition. None if it is not about this layer."""
        clash = None
        for assumed, denied in ((condition.true, self.negative), (condition.false, self.positive)):
            for byte, variables in assumed.items():
                if 0 <= byte - self.first_byte < len(denied):
                    here = denied[byte - self.first_byte] & _BYTE[variables]
                    clash = here if clash is None else clash | here
        return None if clash is None else np.logical_not(clash)


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """Nodes 0 and 1 are false and true. The layers' nodes follow, children first, and the root, an OR, is last.

    A node is the OR or the AND of its arcs, and an arc is the AND of some literals and one child, as in d4's format.
    """

    variables: int
    layers: tuple[Layer, ...]
    is_huge: bool = False  # whether a count may be past EXACT_FLOATS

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
        condition = Condition.of(cube)
        value = self._constants.copy()
        flow = np.empty(self.size.edges, value.dtype)

        # Upwards: the value of each node, and the flow of each arc, is its count.
        visited = []
        for layer, nodes, arcs in self._placed:
            factor, through = layer.factors(condition, in_steps), flow[arcs]
            if factor is None:
                value.take(layer.child, out=through, mode="clip")
            elif layer.leads_to_true:
                through[:] = factor
            else:
                factor = factor.astype(value.dtype)
                np.multiply(value.take(layer.child), factor, out=through)
            (np.multiply if layer.is_and else np.add).reduceat(through, layer.starts, out=value[nodes])
            visited.append((layer, nodes, through, factor))

        # Downwards: the root's derivative by an arc, times the arc's own count, is the count that passes through it.
        root, _, _, factor = visited.pop()
        derivative = np.zeros(len(value), value.dtype)
        np.add.at(derivative, root.child, value[TRUE] if factor is None else factor.astype(value.dtype, copy=False))
        for layer, nodes, through, factor in reversed(visited):
            slope = derivative[nodes].take(layer.parent)
            if layer.is_and:  # the product of the other arcs
                slope *= value[nodes].take(layer.parent) // np.maximum(through, 1)
            through *= slope
            if not layer.leads_to_true:
                np.add.at(derivative, layer.child, slope if factor is None else slope * factor)

        total = int(value[-1])
        return total, self._sum_by_variable(flow, total)

    def _sum_by_variable(self, flow: Array, total: int) -> Array:
        """The flow through the arcs that set each variable true."""
        sums: Array
        if total < _EXACT_SHORT_FLOATS and len(flow) * self.variables < _MATRIX_CELLS:
            sums = self._positive_matrix.dot(flow.astype(np.float32))
        else:  # summing by the value of a byte takes an eighth of the additions
            histogram = np.zeros(((self.variables + 7) // 8, 256), flow.dtype)
            for arcs, cells in self._positive_bytes:
                np.add.at(histogram.ravel(), cells, flow[arcs])
            sums = (histogram @ bits.OF_BYTE).ravel()[: self.variables]
        return sums if self.is_huge else sums.astype(np.int64)

    @cached_property
    def _placed(self) -> list[tuple[Layer, slice, slice]]:
        """Each layer, with the numbers of its nodes and of its arcs."""
        placed, node, arc = [], TRUE + 1, 0
        for layer in self.layers:
            placed.append((layer, slice(node, node + len(layer.starts)), slice(arc, arc + len(layer.child))))
            node, arc = node + len(layer.starts), arc + len(layer.child)
        return placed

    @cached_property
    def _constants(self) -> Array:
        value = np.zeros(self.size.nodes, object if self.is_huge else np.float64)
        value[TRUE] = 1
        return value

    @cached_property
    def _positive_matrix(self) -> Array:
        packed = np.zeros(((self.variables + 7) // 8, self.size.edges), np.uint8)
        for layer, _, arcs in self._placed:
            packed[layer.first_byte : layer.first_byte + len(layer.positive), arcs] = layer.positive
        return np.unpackbits(packed, axis=0, count=self.variables, bitorder="little").astype(np.float32)

    @cached_property
    def _positive_bytes(self) -> list[tuple[slice | Array, Array]]:
        """For each layer, the arc of each byte of true variables, and that byte's cell in the histogram."""
        found: list[tuple[slice | Array, Array]] = []
        for layer, _, arcs in self._placed:
            if len(layer.positive) == 1:
                found.append((arcs, np.add(layer.positive[0], 256 * layer.first_byte, dtype=np.intp)))
            else:
                byte, arc = np.nonzero(layer.positive)
                found.append((arcs.start + arc, 256 * (layer.first_byte + byte) + layer.positive[byte, arc]))
        return found
