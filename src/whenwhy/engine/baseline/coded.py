"""Terms for the ON states that only a coded column, which has no fluents, tells from some OFF state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.cases import Cases
from ...log.columns import Labels, natural_key
from ...logic.formulas import Formula, Is, Missing, Not, any_of
from ...logic.terms import Column
from .primes import Term
from .separation import Separation
from .work import Work


class CodedTerm(NamedTuple):
    literals: Term
    sets: tuple[Formula, ...]  # of coded columns' values
    states: Array  # where it holds


def tied_states(cases: Cases, is_on: Array) -> Array:
    """The ON states that have the very fluents of an OFF state."""
    if not cases.coded:
        return np.zeros(len(is_on), bool)
    pattern = bits.distinct_rows(bits.extended(cases.states, len(cases.fluents), []))[1]
    is_tied: Array = is_on & np.isin(pattern, pattern[~is_on])
    return is_tied


def coded_terms(cases: Cases, is_on: Array, left: Array, penalty: Sequence[int], work: Work) -> Iterator[CodedTerm]:
    """Covers the states that are `left`. A term uses one column if it can, and all of them always suffice."""
    choices = dict.fromkeys([*((name,) for name in cases.coded), tuple(cases.coded)])
    while left.any():
        seed = int(left.argmax())
        options = [_term(cases, is_on, seed, names, penalty, work) for names in choices]
        best = max(filter(None, options), key=lambda term: np.count_nonzero(term.states & left))
        yield best
        left = left & ~best.states


def _term(
    cases: Cases, is_on: Array, seed: int, names: Sequence[str], penalty: Sequence[int], work: Work
) -> CodedTerm | None:
    """It begins as a state's own values, with the fluents that leave out the OFF states which share them.

    Each column then takes every other value that lets in no OFF state.
    """
    columns = {name: cases.coded[name] for name in names}
    within = {name: column.codes == column.codes[seed] for name, column in columns.items()}
    rivals = np.flatnonzero(np.all([~is_on, *within.values()], axis=0))
    found = Separation.of(cases, np.array([seed]), rivals, penalty).one_term(work)
    if found is None:
        return None
    holds = [cases.states_with(literal) for literal in found[0]]
    work.spend(300 + len(is_on) * (len(holds) + 8 * len(columns)) / 300)
    barred = {}
    for name, column in columns.items():
        others = [mask for other, mask in within.items() if other != name]
        barred[name] = bits.distinct(column.codes[np.all([~is_on, *holds, *others], axis=0)])
        within[name] = ~np.isin(column.codes, barred[name])
    states = np.all([*holds, *within.values()], axis=0)
    sets = (_set(name, columns[name], states, codes) for name, codes in barred.items() if len(codes))
    return CodedTerm(found[0], tuple(sets), states)


def _set(name: str, column: Labels, states: Array, barred: Array) -> Formula:
    """The values that some states have, or the denial of the barred ones if that is shorter."""

    def one_of(codes: Array) -> list[Formula]:
        values = sorted((column.names[code] for code in codes[codes >= 0].tolist()), key=natural_key)
        return [Is(Column(name), value) for value in values]

    present = bits.distinct(column.codes[states])
    if present[0] < 0:
        return any_of([*one_of(present), Missing(name)])
    if len(barred) < len(present) and barred[-1] >= 0:
        return Not(any_of(one_of(barred)))
    return any_of(one_of(present))
