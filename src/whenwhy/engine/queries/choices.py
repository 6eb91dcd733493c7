"""What the agent does, and what decides between its actions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...logic.formulas import TRUE, Do, Formula
from ...logic.queries import Choices
from ...logic.terms import Term
from .. import breakdown
from ..extent import Extent
from ..inquiry import Inquiry
from ..likelihoods import Likelihoods, likelihoods
from ..patterns import Twins, literals_in, rules_for, twins
from ..rules import Explanation
from ..witnesses import Case, actions_at, witnesses

EXPLAINED_ACTIONS = 8


class Chosen(NamedTuple):
    extent: Extent
    explanations: Mapping[Formula, Explanation] = {}  # of the commonest actions
    twins: tuple[Twins, ...] = ()
    likelihoods: Likelihoods = Likelihoods((), ())
    cases: tuple[Case, ...] = ()  # the state, where the scope is one logged step
    mixes: Mapping[str, tuple[tuple[str, int], ...]] = {}  # for a breakdown, each group's actions with their steps


def evaluate(compiled: Compiled, query: Choices, in_full: bool) -> Chosen:
    inquiry = Inquiry(compiled, TRUE, query.scope)
    extent = inquiry.extent
    if query.is_never:
        return Chosen(extent)
    if query.by is not None:
        return Chosen(extent, mixes=_mixes(inquiry, query.by))
    if extent.step:
        return Chosen(extent, cases=witnesses(inquiry.log, inquiry.in_scope, 1))
    names = list(extent.actions)[: None if in_full else EXPLAINED_ACTIONS] if len(extent.actions) > 1 else []
    explanations: dict[Formula, Explanation] = {
        action: rules_for(inquiry, action, in_full) for action in map(Do.one, names)
    }
    return Chosen(extent, explanations, twins(inquiry, literals_in(explanations.values())), likelihoods(inquiry))


def _mixes(inquiry: Inquiry, by: Term) -> dict[str, tuple[tuple[str, int], ...]]:
    labels = breakdown.labels_of(inquiry.steps, by, in_ranges=True)
    rows = np.flatnonzero(inquiry.in_scope & (labels.codes >= 0))
    rows = rows[np.argsort(labels.codes[rows], kind="stable")]
    parts = np.split(rows, np.flatnonzero(np.diff(labels.codes[rows])) + 1) if len(rows) else []
    return {labels.names[labels.codes[part[0]]]: actions_at(inquiry.steps, part) for part in parts}
