"""Compiles a log's cases straight to a d-DNNF in which equal sub-circuits are stored once.

Distinct cases exclude one another, and sorted they form a tree. Each level of it decides a byte of the state's
variables (several, in a wide log), and the last also decides the action and carries the steps. From the last level up,
nodes with the same arcs become one.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..log.cases import Cases
from .circuit import TRUE, Circuit, Layer, owners

# Uneven steps keep nodes apart, up to an arc for each model. Past this many, they stay off the circuit.
MOST_WEIGHTED_MODELS = 20_000
_MOST_LEVELS = 4  # each costs a few dozen NumPy calls
_BYTES_AS_A_NUMBER = 3
_MIXER, _HALF_WORD = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


class _Level(NamedTuple):
    """A level of the tree. The arrays have an entry for each state."""

    span: slice  # of a state's bytes
    labels: Array  # equal where those bytes are
    begins_node: Array
    begins_arc: Array


def compile_cases(cases: Cases) -> Circuit:
    *upper, last = _levels(cases.states)
    every_variable = bits.pack(np.ones(cases.variables, bool))[:, None]
    layer, child = _last_layer(cases, last, every_variable)
    layers, first_below = [layer], TRUE + 1
    for span, labels, begins_node, begins_arc in reversed(upper):
        # `child` has an entry for each arc of this level: the node of the layer below that it leads to.
        states = np.flatnonzero(begins_arc)
        nodes_below = len(layers[-1].starts)
        keys = child + nodes_below * labels.take(states)
        node_of, starts, kept = _shared(np.flatnonzero(begins_node.take(states)), keys)
        positive = np.ascontiguousarray(cases.states[:, span].take(states.take(kept), axis=0).T)
        negative = positive ^ every_variable[span]
        layers.append(Layer(False, starts, child.take(kept) + first_below, span.start, positive, negative))
        child, first_below = node_of, first_below + nodes_below
    return Circuit(cases.variables, tuple(layers), len(cases.steps))


def _last_layer(cases: Cases, level: _Level, every_variable: Array) -> tuple[Layer, Array]:
    """Before sharing, it has an arc for each model. Also gives the node that each node of the tree becomes."""
    carries_steps = len(cases.steps) <= MOST_WEIGHTED_MODELS or cases.steps.min() == cases.steps.max()
    keys = cases.action_of + len(cases.actions) * level.labels.take(cases.state_of)
    if carries_steps:
        amounts, amount_of = bits.distinct_keys(cases.steps)
        keys = amount_of + len(amounts) * keys
    node_of, starts, kept = _shared(cases.first_models[level.begins_node], keys)
    first_byte = level.span.start
    positive = np.ascontiguousarray(cases.assignments(kept).T[first_byte:])
    negative = positive ^ every_variable[first_byte:]
    steps = cases.steps[kept] if carries_steps else None
    return Layer(False, starts, np.full(len(kept), TRUE), first_byte, positive, negative, steps), node_of


def _levels(states: Array) -> list[_Level]:
    """From the root down. There is one even where no fluent varies."""
    size = states.shape[1]
    count = max(1, min(size, _MOST_LEVELS))
    begins_node = np.arange(len(states)) == 0
    levels = []
    for first, end in pairwise(size * level // count for level in range(count + 1)):
        labels = _labels(states[:, first:end])
        begins_arc = begins_node.copy()
        begins_arc[1:] |= labels[1:] != labels[:-1]
        levels.append(_Level(slice(first, end), labels, begins_node, begins_arc))
        begins_node = begins_arc
    return levels


def _labels(rows: Array) -> Array:
    """A number below 2^25 for each row of bytes."""
    if rows.shape[1] > _BYTES_AS_A_NUMBER:
        return bits.distinct_rows(rows)[1]
    word = np.zeros((len(rows), 8), np.uint8)
    for place, byte in enumerate(rows.T):
        word[:, place] = byte
    return word.view("<i8")[:, 0]


def _shared(starts: Array, keys: Array) -> tuple[Array, Array, Array]:
    """Merges nodes whose arcs have the same keys. Gives each one's new number, the new starts, and the arcs kept."""
    if len(starts) == 1:
        return starts, starts, np.arange(len(keys))
    if len(starts) == len(keys):  # a lone arc is its node's name
        distinct, node_of = bits.distinct_keys(keys)
        return node_of, np.arange(len(distinct)), bits.representatives(node_of, len(distinct))

    mixed = (keys + 1).view(np.uint64) * _MIXER
    mixed ^= mixed >> _HALF_WORD
    mixed *= mixed
    distinct, guess = bits.distinct_keys(np.add.reduceat(mixed, starts) >> np.uint64(len(starts).bit_length() + 1))
    if len(distinct) == len(starts):
        return np.arange(len(starts)), starts, np.arange(len(keys))
    twin = bits.representatives(guess, len(distinct)).take(guess)

    # The sums only propose twins. A node that differs from its twin after all stays apart.
    node_of_arc = owners(starts, len(keys))
    sizes = np.bincount(node_of_arc)
    twin_arcs = (starts.take(twin) - starts).take(node_of_arc) + np.arange(len(keys))
    is_kept = (twin == np.arange(len(starts))) | (sizes != sizes.take(twin))
    is_kept[node_of_arc[keys != keys.take(twin_arcs, mode="clip")]] = True

    kept = is_kept.nonzero()[0]
    twin[kept] = kept
    number = np.empty(len(starts), np.intp)
    number[kept] = np.arange(len(kept))
    sizes = sizes.take(kept)
    return number.take(twin), sizes.cumsum() - sizes, is_kept.take(node_of_arc).nonzero()[0]
