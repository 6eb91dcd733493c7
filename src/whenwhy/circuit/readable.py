"""Some of a log's models as a circuit for people: a node decides one variable, and the top reads as a policy."""

import numpy as np

from .. import bits
from ..bits import Array
from ..log.cases import Cases
from .circuit import TRUE
from .graph import NEVER, Arc, Graph


def readable(cases: Cases, models: Array, graph: Graph) -> Arc:
    """The disjunction of these models."""
    if not len(models):
        return NEVER
    # Where these models have only one action, what tells most in the whole log comes first.
    here, overall = _uncertainty_left(cases, models), _uncertainty_left(cases, np.arange(len(cases.steps)))
    actions, digits = np.arange(cases.width, cases.variables), np.arange(len(cases.fluents), cases.width)
    order = np.concatenate([np.lexsort((overall, here)), actions, digits])
    rows = cases.assignments(models)
    keys = bits.to_ints(bits.pack(bits.unpack(rows, cases.variables)[:, order[::-1]]))
    every_variable = (1 << cases.variables) - 1

    # In sorted order, the later the first difference between two neighbours, the sooner they are joined.
    stack: list[tuple[int, Arc]] = []  # each part of the tree, after the height at which it meets the part before it

    def join(below: int) -> None:
        while len(stack) > 1 and stack[-1][0] < below:
            (_, if_true), (height, if_false) = stack.pop(), stack.pop()
            stack.append((height, graph.any_of([if_false, if_true])))

    previous = 0
    for key, true in sorted(zip(keys, bits.to_ints(rows), strict=True)):
        height = (key ^ previous).bit_length()
        join(below=height)
        stack.append((height, Arc(true, every_variable ^ true, TRUE)))
        previous = key
    join(below=cases.variables + 1)
    return stack[0][1]


def _uncertainty_left(cases: Cases, models: Array) -> Array:
    """For each fluent, the entropy of the action in a step of these models, given that fluent."""
    actions, steps = bits.distinct_keys(cases.action_of[models])[1], cases.steps[models]
    totals = np.bincount(actions, steps)[:, None]
    left = np.zeros(8 * cases.states.shape[1])
    for index, byte in enumerate(cases.states[cases.state_of[models]].T):
        true = np.bincount(256 * actions + byte, steps, 256 * len(totals)).reshape(-1, 256) @ bits.OF_BYTE
        left[8 * index : 8 * index + 8] = _entropy(true) + _entropy(totals - true)
    # Rounded so that fluents which tell the same tie, whatever the order of the sums.
    per_step: Array = left[: len(cases.fluents)] / totals.sum()
    return per_step.round(9)


def _entropy(counts: Array) -> Array:
    """Of each column of counts, times the column's total."""
    entropy: Array = -(counts * np.log2(np.maximum(counts, 1) / np.maximum(counts.sum(axis=0), 1))).sum(axis=0)
    return entropy
