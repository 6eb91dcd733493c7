"""Compiles a log's cases straight to a d-DNNF in which equal sub-circuits are stored once.

Distinct cases exclude one another, and sorted they form a tree. Each level of it decides a byte of the state's
variables (several, in a wide log), and the last decides the action. From the last level up, nodes with the same arcs
become one.
"""

from itertools import pairwise

import numpy as np

from .. import bits
from ..bits import Array
from ..log.cases import Cases
from .circuit import TRUE, Circuit, Layer

# Uneven steps keep nodes apart, up to an arc for each model. Past this many, they stay off the circuit.
MOST_WEIGHTED_MODELS = 20_000
_MOST_LEVELS = 8
_MIXER, _HALF_WORD = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def compile_cases(cases: Cases) -> Circuit:
    layer, child = _action_layer(cases)
    layers, first_node = [layer], TRUE + 1
    every_variable = bits.pack(np.ones(cases.width, bool))[:, None]
    for span, labels, is_arc, is_node in reversed(_levels(cases.states)):
        # `child` has an entry for each arc of this level of the tree: the node of the layer below that it leads to.
        states = np.flatnonzero(is_arc)
        below = len(layers[-1].starts)
        node_of, starts, kept = _shared(np.flatnonzero(is_node[states]), child + below * labels[states].astype(np.intp))
        positive = np.ascontiguousarray(cases.states[states[kept], span].T)
        negative = positive ^ every_variable[span]
        layers.append(Layer(False, starts, child[kept] + first_node, span.start, positive, negative))
        child, first_node = node_of, first_node + below
    return Circuit(cases.variables, tuple(layers))


def _action_layer(cases: Cases) -> tuple[Layer, Array]:
    """The layer that chooses among a state's actions and carries their steps, and each state's node in it."""
    carries_steps = len(cases.steps) <= MOST_WEIGHTED_MODELS or cases.steps.min() == cases.steps.max()
    keys = cases.action_of
    if carries_steps:
        keys = keys + len(cases.actions) * bits.distinct_keys(cases.steps)[1]
    node_of, starts, kept = _shared(cases.first_models, keys)
    first_byte, offset = divmod(cases.width, 8)
    every_action = bits.pack(np.arange(offset + len(cases.actions)) >= offset)
    chosen = np.zeros((len(every_action), len(kept)), np.uint8)
    bits.set_one_each(chosen.T, offset + cases.action_of[kept])
    steps = cases.steps[kept] if carries_steps else None
    child = np.full(len(kept), TRUE)
    return Layer(False, starts, child, first_byte, chosen, chosen ^ every_action[:, None], steps), node_of


def _levels(states: Array) -> list[tuple[slice, Array, Array, Array]]:
    """From the root down: a level's bytes, each state's value in them, and the states that begin an arc and a node."""
    size = states.shape[1]
    count = min(size, _MOST_LEVELS)
    edges = [size * level // max(1, count) for level in range(count + 1)]
    is_node = np.arange(len(states)) == 0
    levels = []
    for first, end in pairwise(edges):
        labels = states[:, first].copy() if end == first + 1 else bits.distinct_rows(states[:, first:end])[1]
        is_arc = is_node.copy()
        is_arc[1:] |= labels[1:] != labels[:-1]
        levels.append((slice(first, end), labels, is_arc, is_node))
        is_node = is_arc
    return levels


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
    distinct, guess = bits.distinct_keys(np.add.reduceat(mixed, starts))
    twin = bits.representatives(guess, len(distinct)).take(guess)

    # The sums only propose twins. A node that differs from its twin after all stays apart.
    sizes = np.append(starts[1:], len(keys)) - starts
    nodes, node_of_arc = np.arange(len(starts)), np.repeat(np.arange(len(starts)), sizes)
    twin_arcs = (starts.take(twin) - starts).take(node_of_arc) + np.arange(len(keys))
    is_kept = (twin == nodes) | (sizes != sizes.take(twin))
    is_kept[node_of_arc[keys != keys.take(twin_arcs, mode="clip")]] = True

    number = np.cumsum(is_kept) - 1
    sizes = sizes[is_kept]
    kept_arcs = np.flatnonzero(is_kept.take(node_of_arc))
    return number.take(np.where(is_kept, nodes, twin)), np.cumsum(sizes) - sizes, kept_arcs
