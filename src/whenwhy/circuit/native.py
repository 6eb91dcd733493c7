"""Compiles distinct rows straight to a d-DNNF.

Distinct complete rows exclude one another. Sorted, they form a trie: each node is an OR over the
next variables on which its rows differ, and each arc carries the literals that its rows newly agree
on. The trie is built a whole level at a time.
"""

import numpy as np

from .. import bits
from ..bits import Array
from .circuit import TRUE, Circuit

_LEVELS, _LEAST_BYTES = 4, 3  # of a circuit for counting, and for each level to decide
_LEADING_ZEROS = np.array([8 - value.bit_length() for value in range(256)])


def compile_rows(rows: Array, variables: int, order: Array | None = None) -> Circuit:
    """The disjunction of one or more packed rows; row `i` is model `i`.

    With an `order`, each node decides one variable, which is how people read a circuit. Without, it
    decides whole bytes of them, which keeps the circuit shallow and its passes quick.
    """
    keys = rows if order is None else np.packbits(bits.unpack(rows, variables)[:, order], axis=1)
    models = bits.row_order(keys)
    words = bits.as_words(rows)[models]
    levels = _levels(_first_differences(keys[models], order is not None))

    everything = bits.as_words(bits.pack(np.ones((1, variables), bool)))
    varying = np.zeros((0, words.shape[1]), np.uint64)  # per node of the level below
    first_node = TRUE + 1
    layer_start, sizes, children, masks, firsts = [first_node], [], [], [], []
    for depth, (first_row, is_leaf, size) in reversed(list(enumerate(levels))):
        starts = np.cumsum(size) - size
        child = np.full(len(first_row), TRUE)
        child[~is_leaf] = np.arange(first_node - len(varying), first_node)
        below = np.zeros((len(first_row), words.shape[1]), np.uint64)
        below[~is_leaf] = varying
        differences = words[first_row] ^ np.repeat(words[first_row[starts]], size, axis=0)
        varying = everything if depth == 0 else np.bitwise_or.reduceat(below | differences, starts)
        masks.append(np.repeat(varying, size, axis=0) & ~below)
        first_node += len(size)
        layer_start.append(first_node)
        sizes.append(size)
        children.append(child)
        firsts.append(first_row)

    mask, first_row, child = np.concatenate(masks), np.concatenate(firsts), np.concatenate(children)
    positive = mask & words[first_row]
    leaves = np.flatnonzero(child == TRUE)
    width = max(1, (variables + 7) // 8)
    return Circuit(
        variables=variables,
        layer_start=np.array(layer_start),
        layer_is_and=np.zeros(len(levels), bool),
        arc_start=np.concatenate([[0, 0, 0], np.cumsum(np.concatenate(sizes))]),
        child=child,
        positive=np.ascontiguousarray(positive.view(np.uint8)[:, :width].T),
        negative=np.ascontiguousarray((mask ^ positive).view(np.uint8)[:, :width].T),
        model_arcs=leaves,
        arc_models=models[first_row[leaves]],
    )


def _first_differences(keys: Array, by_bit: bool) -> Array:
    """For each gap between neighbouring rows, the decision that separates them."""
    if len(keys) == 1:
        return np.zeros(0, np.int64)
    differences = keys[1:] ^ keys[:-1]
    byte: Array = (differences != 0).argmax(axis=1)
    if by_bit:
        byte = byte * 8 + _LEADING_ZEROS[differences[np.arange(len(byte)), byte]]
    return byte if by_bit else byte // max(_LEAST_BYTES, -(-keys.shape[1] // _LEVELS))


def _levels(decision: Array) -> list[tuple[Array, Array, Array]]:
    """From the root down: each arc's first row, whether that is its only row, and each node's arc count."""
    is_open = np.append(np.ones(len(decision), bool), False)  # whether a row is still joined to the next
    if not len(decision):
        return [(np.zeros(1, np.int64), ~is_open, np.ones(1, np.int64))]
    levels = []
    gaps = np.arange(len(decision))
    while len(gaps):
        # A run of consecutive open gaps is one node. It splits at its earliest decision.
        is_first = np.append(True, gaps[1:] != gaps[:-1] + 1)
        starts = np.flatnonzero(is_first)
        decisions = decision[gaps]
        is_cut = decisions == np.minimum.reduceat(decisions, starts)[np.cumsum(is_first) - 1]
        is_open[gaps[is_cut]] = False
        first_row = np.sort(np.concatenate([gaps[starts], gaps[is_cut] + 1]))
        levels.append((first_row, ~is_open[first_row], np.add.reduceat(is_cut, starts, dtype=np.int64) + 1))
        gaps = gaps[~is_cut]
    return levels
