"""Shrinks a cover by Culberson's iterated greedy, as if ON states were coloured and terms were colours.

A group of ON states stands for the literals they share, and is valid while those leave out every OFF
state. Filling groups afresh, with the states of each old group next to one another, never needs more
groups and often needs fewer.
"""

from contextlib import suppress
from functools import reduce
from operator import or_
from random import Random

import numpy as np

from .. import bits, progress
from ..bits import Array
from . import cover
from .primes import Obstacles, Term
from .separation import Separation
from .work import OutOfWork, Work

_PASSES = 6


def shrink(problem: Separation, terms: list[Term], work: Work) -> list[Term]:
    """An irredundant cover of primes that is no larger. It is `terms` if not one pass can be afforded."""
    groups: list[Array] = []
    covered = 0
    shared: list[int] = []
    with suppress(OutOfWork):
        work.spend(len(problem.log.states) * (0.5 + len(problem.log.fluents) / 10) + len(terms) * len(problem.on) / 500)
        rows = bits.to_ints(bits.pack(problem.log.literal_rows(np.arange(len(problem.log.states)))))
        for term in terms:
            groups.append(problem.on[bits.positions(problem.covers[term] & ~covered)])
            covered |= problem.covers[term]
        random = Random(0).random
        for number in range(_PASSES):
            progress.report(f"minimising the baseline: {len(groups):,} terms")
            order = groups[::-1] if number % 2 else sorted(groups, key=lambda _: random())
            before = work.left
            shared, groups = _first_fit(problem, np.concatenate(order), rows, work)
            if before - work.left > work.left:
                break
    if not 0 < len(shared) < len(terms):
        return terms
    return cover.irredundant(
        [problem.obstacles.greedy(literals, problem.penalty) for literals in shared], problem.covers
    )


def _first_fit(problem: Separation, states: Array, rows: list[int], work: Work) -> tuple[list[int], list[Array]]:
    """Each group's shared literals and its states. `rows` has the literals of every state of the log."""
    left = (1 << len(states)) - 1
    states = states[::-1]  # the highest bit is the quickest to find
    on, off = Obstacles(bits.to_ints(problem.log.literal_sets(states)), left), problem.obstacles
    cost = 0.12 + len(problem.log.states) / 150_000  # for each literal of a group
    shared, groups = [], []
    while candidates := left:
        literals, inside = -1, 0
        while candidates:
            wider = literals & rows[states[candidates.bit_length() - 1]]
            term = bits.members(wider)
            work.spend(3 + cost * len(term))
            if intruders := off.inside(term):
                # Whatever joins must keep a literal that leaves this OFF state out.
                needed = bits.members(literals & ~rows[problem.off[intruders.bit_length() - 1]])
                candidates &= reduce(or_, (on.holds[literal] for literal in needed))
            else:
                literals, inside = wider, on.inside(term) & left
                candidates &= ~inside
        shared.append(literals)
        groups.append(states[bits.positions(inside)][::-1])
        left &= ~inside
    return shared, groups
