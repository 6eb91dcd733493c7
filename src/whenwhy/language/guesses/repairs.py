"""Finds the least changes that give a text a meaning. All guesses join the lattice, and one parse picks among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from ...errors import QuestionError
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic import queries as q
from ...logic.formulas import Do
from ..earley import Budget, Edge
from ..interpreter import Interpreter
from ..lattice import Lattice
from ..meanings import methods
from ..meanings.shapes import tidy
from ..names import PART, WORD
from .edits import Draft, Edit, edited
from .omissions import asides, omissions
from .replacements import replacements
from .thesaurus import STAND_INS

_UNIT = 40  # a guess's cost, in those of edges
_ROUNDS = (0.0, 2.5, 5.0, 9.0)  # the cheap guesses are tried first, and alone
_DEAREST = 10.0  # past this, too little is left of the question
_LOOKING_UP = 15  # the work of finding what one token can be
_MARGIN = 1.0  # a repair that is this much less likely than the best is not worth offering

Place = tuple[int, ...]  # before a token, or (token, replacement, offset) among the words that replace it


class Repair(NamedTuple):
    value: Any
    edits: tuple[Edit, ...]
    doubts: tuple[str, ...]  # what was guessed in reading the changed words


class Arc(NamedTuple):
    start: Place
    end: Place
    edge: Edge
    edits: tuple[Edit, ...] = ()


def repairs(lattice: Lattice, start: str, budget: Budget) -> list[Repair]:
    """The likeliest first."""
    draft = Draft(lattice)
    heart, talk = draft.heart(), list(asides(draft))
    changes = [edit for edit in replacements(draft) if edit.first in heart]
    cuts = [edit for edit in omissions(draft) if edit.first in heart]
    arcs = [Arc((edge.start,), (edge.end,), edge) for edge in lattice.edges]
    found: list[Repair] = []
    with suppress(QuestionError):  # out of work
        for low, limit in pairwise(_ROUNDS):
            high = min(limit, _worth_trying(found[0])) if found else limit
            if high <= low:
                break
            for number, edit in enumerate(changes):
                if low < edit.cost <= high:
                    budget.spend(_LOOKING_UP * len(lattice.tokens))
                    arcs += _replacing(lattice, edit, number)
            left_out = [*talk, *(cut for cut in cuts if cut.cost <= high)]
            found = _parse(lattice, _omitting(arcs, left_out), start, budget)
    return found


def _worth_trying(best: Repair) -> float:
    """The dearest guess that might better a repair, by taking the place of two of its own."""
    return sum(sorted(edit.cost for edit in best.edits)[-2:]) - _MARGIN / 2


def _replacing(lattice: Lattice, edit: Edit, number: int) -> Iterator[Arc]:
    """What the new words can be, alone or with their neighbours. The arc over the first of them bears the cost."""
    changed = Lattice(lattice.vocabulary, edited(lattice, [edit]))
    growth = len(changed.tokens) - len(lattice.tokens)

    def place(index: int) -> Place:
        if index <= edit.first:
            return (index,)
        return (index - growth,) if index >= edit.last + growth else (edit.first, number, index)

    for edge in changed.edges:
        if edge.start < edit.last + growth and edge.end > edit.first and edge.symbol != "TOPIC":
            yield Arc(place(edge.start), place(edge.end), edge, (edit,) if edge.start <= edit.first else ())


def _omitting(arcs: list[Arc], cuts: list[Edit]) -> list[Arc]:
    """Words are left out by stretching the arc before them or, at the text's start, the arc after them."""
    cheapest = {(edit.first, edit.last): edit for edit in sorted(cuts, key=lambda edit: -edit.cost)}
    starting: dict[Place, list[Edit]] = defaultdict(list)
    for edit in cheapest.values():
        starting[edit.first,].append(edit)
    opening = {(edit.last,): edit for edit in starting.pop((0,), [])}
    arcs = arcs + [
        Arc((0,), arc.end, arc.edge, (opening[arc.start], *arc.edits)) for arc in arcs if arc.start in opening
    ]
    return arcs + [
        Arc(arc.start, (edit.last,), arc.edge, (*arc.edits, edit)) for arc in arcs for edit in starting.get(arc.end, ())
    ]


def _parse(lattice: Lattice, arcs: list[Arc], start: str, budget: Budget) -> list[Repair]:
    places = sorted({(0,), (len(lattice.tokens),), *(arc.start for arc in arcs), *(arc.end for arc in arcs)})
    positions = {place: position for position, place in enumerate(places)}
    edits_of: dict[Edge, tuple[Edit, ...]] = {}
    for arc in arcs:
        left_out = sum(edit.last - edit.first for edit in arc.edits if not edit.text)
        cost = arc.edge.cost + WORD * left_out + round(_UNIT * _cost(arc.edits))
        if arc.edge.cost >= PART:  # among guesses, a part of a name is one more
            cost += _UNIT // 2
        edge = Edge(arc.edge.symbol, positions[arc.start], positions[arc.end], arc.edge.value, cost)
        edits_of.setdefault(edge, arc.edits)
    found = []
    for meaning in Interpreter(methods(lattice.vocabulary), budget).meanings(list(edits_of), len(places) - 1, start):
        edits = tuple(edit for edge in meaning.edges for edit in edits_of[edge])
        if edits and _cost(edits) <= _DEAREST and sum(edit.text in STAND_INS for edit in edits if edit.is_rough) < 2:
            found.append((meaning.cost, Repair(tidy(meaning.value), edits, meaning.doubts)))
    if sum(cost == found[0][0] for cost, _ in found) > 1:
        found.sort(key=lambda one: (one[0], -_aptness(lattice.vocabulary.steps, one[1].value)))
    return [repair for cost, repair in found if cost <= found[0][0] + _UNIT * _MARGIN]


def _aptness(steps: Steps, value: Any) -> float:
    """People ask about what goes together: how much likelier a query's action is in its scope than elsewhere."""
    if not isinstance(value, q.Query) or not isinstance(action := q.subject_of(value), Do):
        return 0
    done, within = holds(steps, action), holds(steps, q.scope_of(value))
    return float(done[within].mean() - done.mean()) if within.any() else 0


def _cost(edits: Sequence[Edit]) -> float:
    return sum(edit.cost for edit in edits)
