"""A smooth d-DNNF in flat arrays, and the two passes that count its models."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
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
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.child)))

    @cached_property
    def is_last(self) -> bool:
        return bool(self.child.max() <= TRUE)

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
    """Nodes 0 and 1 are false and true. The layers' nodes follow, children before parents, and the root is last.

    A node is the OR or the AND of its arcs, and an arc is the AND of some literals and one child, as in d4's format.
    """

    variables: int
    layers: tuple[Layer, ...]
    is_huge: bool = False  # whether a count may be past EXACT_FLOATS

    @property
    def size(self) -> Size:
        return Size(self._spans[-1][0].stop, self._spans[-1][1].stop)

    @cached_property
    def carries_steps(self) -> bool:
        return any(layer.steps is not None for layer in self.layers)

    def count(self, cube: Iterable[int] = (), in_steps: bool = False) -> tuple[int, Array]:
        """The models that satisfy some literals, or their steps: in all, and with each variable true.

        It is linear in the circuit's size.
        """
        condition = Condition.of(cube)
        value, flow = self._constants.copy(), np.empty(self._spans[-1][1].stop, self._constants.dtype)

        # Upwards: the value of each node, and the flow of each arc, is its count.
        visited = []
        for layer, (nodes, arcs) in zip(self.layers, self._spans, strict=True):
            factor = layer.open_arcs(condition)
            if in_steps and layer.steps is not None:
                factor = layer.steps if factor is None else factor * layer.steps
            through = value.take(layer.child, out=flow[arcs], mode="clip")
            if factor is not None:
                factor = factor.astype(flow.dtype)
                through *= factor
            (np.multiply if layer.is_and else np.add).reduceat(through, layer.starts, out=value[nodes])
            visited.append((layer, nodes, through, factor))

        # Downwards: the root's derivative by an arc, times the arc's own count, is the count that passes through it.
        derivative = np.zeros(len(value), flow.dtype)
        derivative[-1] = 1
        for layer, nodes, through, factor in reversed(visited):
            slope = derivative[nodes].take(layer.parent)
            if layer.is_and:  # the product of the other arcs
                slope *= value[nodes].take(layer.parent) // np.maximum(through, 1)
            through *= slope
            if not layer.is_last:
                np.add.at(derivative, layer.child, slope if factor is None else slope * factor)

        total = int(value[-1])
        return total, self._sum_by_variable(flow, total)

    def _sum_by_variable(self, flow: Array, total: int) -> Array:
        """The flow through the arcs that set each variable true."""
        sums: Array
        if total < _EXACT_SHORT_FLOATS and len(flow) * self.variables < _MATRIX_CELLS:
            sums = self._positive_matrix @ flow.astype(np.float32)
        else:  # summing by the value of a byte takes an eighth of the additions
            histogram = np.zeros(((self.variables + 7) // 8, 256), flow.dtype)
            for arcs, cells in self._positive_bytes:
                np.add.at(histogram.ravel(), cells, flow[arcs])
            sums = (histogram @ bits.OF_BYTE).ravel()[: self.variables]
        return sums if self.is_huge else sums.astype(np.int64)

    @cached_property
    def _spans(self) -> list[tuple[slice, slice]]:
        """Each layer's nodes and arcs."""
        nodes = pairwise(accumulate((len(layer.starts) for layer in self.layers), initial=TRUE + 1))
        arcs = pairwise(accumulate((len(layer.child) for layer in self.layers), initial=0))
        return [(slice(*some_nodes), slice(*some_arcs)) for some_nodes, some_arcs in zip(nodes, arcs, strict=True)]

    @cached_property
    def _constants(self) -> Array:
        value = np.zeros(self.size.nodes, object if self.is_huge else np.float64)
        value[TRUE] = 1
        return value

    @cached_property
    def _positive_matrix(self) -> Array:
        packed = np.zeros(((self.variables + 7) // 8, self.size.edges), np.uint8)
        for layer, (_, arcs) in zip(self.layers, self._spans, strict=True):
            packed[layer.first_byte : layer.first_byte + len(layer.positive), arcs] = layer.positive
        return np.unpackbits(packed, axis=0, count=self.variables, bitorder="little").astype(np.float32)

    @cached_property
    def _positive_bytes(self) -> list[tuple[slice | Array, Array]]:
        """For each layer, the arc of each byte of true variables, and that byte's cell in the histogram."""
        found: list[tuple[slice | Array, Array]] = []
        for layer, (_, arcs) in zip(self.layers, self._spans, strict=True):
            if len(layer.positive) == 1:
                found.append((arcs, np.add(layer.positive[0], 256 * layer.first_byte, dtype=np.intp)))
            else:
                byte, arc = np.nonzero(layer.positive)
                found.append((arcs.start + arc, 256 * (layer.first_byte + byte) + layer.positive[byte, arc]))
        return found
