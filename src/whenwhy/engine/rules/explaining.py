"""From steps to an explanation: searches a sample, keeps what beats chance, and counts on every step."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from ... import bits
from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import TRUE, Formula, Not, all_of
from ...logic.terms import Column, Term
from .candidates.pool import Awkwardness, Pool, plain_atoms
from .candidates.relations import relating_atoms
from .candidates.sets import acts_as_code
from .determinism import is_plain_to_see, switches_often
from .exact import IN_FULL, SCREEN, SHORT, Room, exact_rules
from .features import awkwardness_for, usable_terms
from .literals import Conjunction, as_said, columns_of, is_cut, total_length
from .results import Explanation, Rule
from .rough import rough_rules
from .sample import Sample, side_of
from .search import Search
from .significance import Judge

_REMEMBERED = 1_000
_CLEARLY_SHORTER = 0.8
_ROUNDS = 3  # of searching again with the steps that rules, exact on a sample, get wrong
_COUNTEREXAMPLES = 2_000


def explain(
    log: Log,
    target: Array,
    rest: Array,
    *,
    about: Formula = TRUE,
    in_full: bool = False,
    columns: Sequence[str] | None = None,
) -> Explanation:
    """`target` and `rest` are disjoint masks over the steps, and `about` is the subject that the target stands for.

    Rules are about the state, or only about the `columns` that are given.
    """
    steps = log.steps
    known: dict[Hashable, Explanation] = steps.remembered("explanations", dict)
    masks = hashlib.blake2b(bits.pack(target).tobytes() + bits.pack(rest).tobytes()).digest()
    key = masks, about, in_full, columns and tuple(columns)
    if (explanation := known.get(key)) is None:
        if len(known) >= _REMEMBERED:
            known.clear()
        terms = usable_terms(steps, about) if columns is None else [Column(name) for name in columns]
        explanation = known[key] = _explained(steps, terms, target, rest, about, IN_FULL if in_full else SCREEN)
    return explanation


@np.errstate(over="ignore", invalid="ignore")  # a sum of infinities is just a missing value
def _explained(
    steps: Steps, terms: Sequence[Term], target: Array, rest: Array, about: Formula, room: Room
) -> Explanation:
    if not (terms and steps.total(target) and steps.total(rest)):
        return Explanation((), False, False, steps.total(target), steps.total(target), 0, 0)
    judge = Judge(steps, target, rest)
    sides = [side_of(steps, mask, terms) for mask in (target, rest)]
    for _ in range(_ROUNDS):
        searches = _Searches(Sample(steps, terms, *sides), awkwardness_for(about))
        exact = _shown(steps, target, rest, judge, searches.sample, searches.exact(room))
        if exact is None:
            break
        explanation, covered = _counted(steps, target, rest, *exact)
        if explanation.is_exact:
            return explanation
        mistakes = (np.flatnonzero(mask) for mask in (target & ~covered, rest & covered))
        chosen = (rows[bits.spread(len(rows), _COUNTEREXAMPLES)] for rows in mistakes)
        sides = [side.including(rows) for side, rows in zip(sides, chosen, strict=True)]
    rules = rough_rules(searches.plain, searches.rich, judge)
    return _counted(steps, target, rest, rules, beats_chance=bool(rules))[0]


class _Searches:
    """A search among plain literals, and one that also has relations, sums and sets of whole numbers."""

    def __init__(self, sample: Sample, awkwardness: Awkwardness) -> None:
        self.sample = sample
        self.plain = Search(Pool(sample, plain_atoms(sample), awkwardness), is_rich=False)

    @cached_property
    def rich(self) -> Search | None:
        sample, pool = self.sample, self.plain.pool
        relations = list(relating_atoms(sample))
        if not (relations or len(sample.quantities) > 1 or any(acts_as_code(sample, term) for term in sample.terms)):
            return None
        return Search(Pool(sample, [*pool.atoms, *relations], pool.awkwardness), is_rich=True)

    def exact(self, room: Room) -> list[list[Conjunction]]:
        """The exact descriptions that were found, the best first."""
        if not self.sample.is_separable:
            return []
        found = [exact_rules(self.plain, room)]
        if not 0 < total_length(found[0]) <= SHORT and self.rich:
            found.append(exact_rules(self.rich, room._replace(length=total_length(found[0]) or room.length)))
            if total_length(found[1]) < _CLEARLY_SHORTER * total_length(found[0]):
                found.reverse()
        return list(filter(None, found))


def _shown(
    steps: Steps, target: Array, rest: Array, judge: Judge, sample: Sample, descriptions: list[list[Conjunction]]
) -> tuple[list[Conjunction], bool] | None:
    """The first exact description that may be shown, and whether it beats chance."""
    for rules in descriptions:
        if judge.believes_exact(sample, rules):
            return rules, True
        if is_plain_to_see(steps) or (total_length(rules) == 1 and switches_often(steps, target, rest)):
            return rules, False
    return None


def _counted(
    steps: Steps, target: Array, rest: Array, found: list[Conjunction], beats_chance: bool
) -> tuple[Explanation, Array]:
    """With the steps at which some rule holds."""
    place = {name: index for index, name in enumerate(steps.columns)}

    def reading_order(literal: Formula) -> tuple[int, bool]:
        """By the log's columns, with a lower bound before an upper one."""
        is_upper_bound = is_cut(literal) and not isinstance(literal, Not)
        return min((place[name] for name in columns_of(literal)), default=-1), is_upper_bound

    rules, covered, twice = [], np.zeros(len(steps), bool), np.zeros(len(steps), bool)
    for rule in found:
        literals = tuple(map(as_said, sorted(rule, key=reading_order)))
        inside = holds(steps, all_of(literals))
        twice |= covered & inside
        covered |= inside
        hits = steps.total(inside & target)
        rules.append(Rule(literals, hits + steps.total(inside & rest), hits))
    rules.sort(key=lambda rule: -rule.steps)
    missed, wrong, overlap = map(steps.total, (target & ~covered, rest & covered, target & twice))
    is_exact = not missed and not wrong
    return Explanation(tuple(rules), is_exact, beats_chance, steps.total(target), missed, wrong, overlap), covered
