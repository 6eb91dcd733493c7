"""What holds throughout an answer's matches, and how likely each other fluent is there. All from the circuit."""

from typing import NamedTuple

import numpy as np

from ..circuit.compiled import Counts
from ..logic.formulas import Formula, Not, Unknown, atoms, conjoin
from .inquiry import Inquiry


class Likelihood(NamedTuple):
    fluent: Formula
    counts: Counts
    elsewhere: float | None  # its share of the steps that the matches are set against


class Likelihoods(NamedTuple):
    """Of the fluents that the question does not name, the most telling first."""

    always: tuple[Formula, ...]  # literals
    varying: tuple[Likelihood, ...]


def likelihoods(inquiry: Inquiry) -> Likelihoods:
    """Fluents are telling by how they differ from the rest of the scope, or else from the rest of the log."""
    extent, cases = inquiry.extent, inquiry.extent.compiled.log.cases
    size = len(cases.fluents)
    scope, matches = extent.tally(inquiry.scope), extent.tally(conjoin(inquiry.scope, inquiry.subject))
    if not matches.total.models:
        return Likelihoods((), ())
    against = extent.compiled.whole if matches.total == scope.total else scope
    other_steps = against.total.steps - matches.total.steps
    share = matches.steps[:size] / matches.total.steps
    elsewhere = (against.steps - matches.steps)[:size] / max(1, other_steps)
    interest = np.abs(share - elsewhere) if other_steps else -np.abs(share - 0.5)
    named = {*atoms(inquiry.scope), *atoms(inquiry.subject)}
    always: list[Formula] = []
    varying = []
    for index in np.argsort(-np.round(interest, 9), kind="stable").tolist():
        fluent, counts = cases.fluents[index], matches.of(index)
        if isinstance(fluent, Unknown):
            continue
        if counts.models == matches.total.models:
            always.append(fluent)
        elif counts.models:
            varying.append(Likelihood(fluent, counts, float(elsewhere[index]) if other_steps else None))
        elif index not in cases.gaps or not matches.models[cases.gaps[index]]:
            always.append(Not(fluent))
    return Likelihoods(tuple(literal for literal in always if named.isdisjoint(atoms(literal))), tuple(varying))
