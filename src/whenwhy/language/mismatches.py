"""Signs that a finished query is not what its words asked, from what each was taken for. It is then only offered."""

from collections.abc import Iterator
from itertools import pairwise

from ..log.steps import Role
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..readers.history import LOGGED
from .interpreter import Meaning
from .lattice import Lattice
from .names import PART
from .words import root, roots_in

_SETTING_ASIDE = frozenset(['"apart"', '"aside"', '"besides"', '"ignoring"'])


def mismatches(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    yield from _column_dropped(lattice, meaning)
    yield from _action_passed_over(lattice, meaning)
    yield from _unlike_numbers(lattice, meaning)
    yield from _unit_lost(lattice, meaning)
    yield from _ranked_stand_in(lattice, meaning)
    is_about_reasons = isinstance(meaning.value, q.Explain | q.Why | q.Matters) and meaning.value.scope != f.TRUE
    if is_about_reasons and any(edge.symbol in _SETTING_ASIDE for edge in meaning.edges):
        yield "I can leave out some steps, but not one of the reasons."


def _column_dropped(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """Every column that was named must be in the query. A reward may be there as the return."""
    query, rewards = meaning.value, lattice.vocabulary.steps.having_role(Role.REWARD)
    kept = {column.removeprefix(LOGGED) for column in f.columns_in(query)}
    kept |= {*rewards, query.column if isinstance(query, q.Cutoff) else ""}
    for column in f.columns_in(tuple(edge.value for edge in meaning.edges)):
        if column.removeprefix(LOGGED) not in kept:
            yield f"As I read it, {column} plays no part."


def _action_passed_over(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """ "Was the phase ever changed?" has all the words of `change_phase`."""
    parts = list(f.descendants(meaning.value))
    if any(isinstance(part, f.Do) for part in parts):
        return
    names, said = lattice.vocabulary.names, {root(token.word) for token in lattice.tokens}
    used = (*f.columns_in(meaning.value), *(part.value for part in parts if isinstance(part, f.Is)))
    explained = roots_in(" ".join(used))
    for key in sorted(key for verb in said for key in names.by_verb.get(verb, ())):
        if said.issuperset(key) and not set(key).issubset(explained):
            yield f"That may be about {names.by_roots[key][0].text}."


def _unlike_numbers(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """Two columns that never come near each other are seldom compared, so a part of a name has found the wrong one."""
    loose = {edge.value for edge in meaning.edges if edge.symbol == "COLUMN" and edge.cost >= PART}
    for part in f.descendants(meaning.value) if loose else ():
        match part:
            case f.Relate(t.Column() as one, "<" | "<=", t.Column() as other) if not loose.isdisjoint((one, other)):
                lower, higher = sorted(map(lattice.vocabulary.range_of, (one, other)))
                if lower[1] < higher[0]:
                    yield f"{one.name} and {other.name} never meet, so I may have taken the wrong column."


def _unit_lost(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """ "How many episodes" and "what share of episodes" must not count steps."""
    if not isinstance(meaning.value, q.Count) or meaning.value.unit != "steps" or not lattice.vocabulary.has_episodes:
        return
    for words, noun in zip(pairwise(meaning.edges[:3]), meaning.edges[2:], strict=False):
        is_counted = words[1].symbol == '"many"' or (words[0].symbol, words[1].symbol) == ('"share"', '"of"')
        if is_counted and noun.symbol == "NOUN" and noun.value == "episodes":
            yield "As I read it, that counts steps."


def _ranked_stand_in(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """An episode will do for "a customer" who is described, but its name does not say "which customer"."""
    log, query = lattice.vocabulary, meaning.value
    by = query.measure.by if isinstance(query, q.Rank) else None
    if by != t.EPISODE and not (isinstance(by, t.Column) and by.name in log.identifiers):
        return
    for edge in meaning.edges[1:2]:
        noun = lattice.tokens[edge.end - 1].word
        if edge.symbol == "NOUN" and edge.value == "cases" and root(noun) not in log.named_nouns:
            yield f"No column says which {noun} it is."
