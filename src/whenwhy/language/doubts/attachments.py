"""A condition that follows another step's action, as in "after a stop in the cold zone", may be about either step."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from ...logic import formulas as f
from ...logic import terms as t
from ..earley import Edge
from ..grammar import grammar
from ..interpreter import Meaning
from ..meanings.shapes import is_deed, substituted, tidy
from ..vocabulary import Vocabulary

# "When" opens a clause of its own, which is about the step that is asked about.
_PREPOSITIONS = {f'"{word}"' for word in grammar().words_of("_preposition", "_located")}
_OPENERS = (*grammar().words_of("_if", "_whenever", "_in_which"), "unless", ",")
_CLAUSE_BREAKS = {f'"{word}"' for word in _OPENERS} - _PREPOSITIONS


def reattached(log: Vocabulary, meaning: Meaning) -> Meaning | None:
    """The meaning with such conditions at the action's step, if it has any elsewhere."""
    for deed, columns in _described_deeds(meaning.edges):
        moment = _other_step(meaning, deed)
        if moment and (states := list(_states(log, meaning.value, columns))):
            value = meaning.value
            for state in states:
                value = substituted(value, state, f.TRUE)
            described = substituted(moment, deed, f.all_of([deed, *states]))
            return meaning._replace(value=tidy(substituted(value, moment, described)))
    return None


def _described_deeds(edges: Sequence[Edge]) -> Iterator[tuple[f.Do, set[str]]]:
    """Each action that a preposition follows, with the columns of that phrase."""
    for index, (edge, following) in enumerate(pairwise(edges)):
        if isinstance(edge.value, f.Do) and following.symbol in _PREPOSITIONS:
            phrase = takewhile(_continues_a_phrase, edges[index + 2 :])
            yield edge.value, set(f.columns_in(tuple(part.value for part in phrase)))


def _continues_a_phrase(edge: Edge) -> bool:
    return edge.symbol not in _CLAUSE_BREAKS and not isinstance(edge.value, f.Do)


def _other_step(meaning: Meaning, deed: f.Do) -> f.Timed | t.Since | None:
    parts = list(f.descendants(meaning.value))
    if parts.count(deed) > [edge.value for edge in meaning.edges].count(deed):
        return None  # "switch to X" and "X again" look back, but X is at this step
    for part in parts:
        match part:
            case f.Timed("previous" | "next" | "earlier" | "later", event) if event == deed:
                return None if f.Not(part) in parts else part  # what did not happen has no step
            case t.Since(event) if event == deed:
                return part
    return None


def _states(log: Vocabulary, value: object, columns: set[str]) -> Iterator[f.Formula]:
    """The conditions on those columns alone. One that lasts a whole episode is the same at both steps."""
    for part in f.descendants(value):
        conditions = part if isinstance(part, f.And) else getattr(part, "scope", f.TRUE)
        for state in f.conjuncts(conditions):
            is_plain = not is_deed(state) and not any(isinstance(one, f.Timed) for one in f.descendants(state))
            if is_plain and set() < set(f.columns_in(state)) <= columns and log.is_stepwise(state):
                yield state
