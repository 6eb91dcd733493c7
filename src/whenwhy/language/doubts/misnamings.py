"""Signs that a name was lost, passed over or taken for another."""

from collections.abc import Iterator

from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...readers.history import CALL_FAILED, LAST_CALL_FAILED, LOGGED, RESULT
from ..interpreter import Meaning
from ..lattice import Lattice
from ..meanings.shapes import is_deed
from ..name_parts import is_anothers
from ..names import PART, WORD
from ..words import COMMON, root, roots_in, subwords


def misnamings(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    yield from _name_dropped(lattice, meaning)
    yield from _action_passed_over(lattice, meaning)
    yield from _column_passed_over(lattice, meaning)
    yield from _unlike_numbers(lattice, meaning)
    yield from _name_taken_apart(lattice, meaning)
    yield from _none_among_actions(lattice, meaning)
    yield from _opponent_as_the_agent(meaning)
    yield from _unsaid_date(lattice, meaning)
    yield from _other_money(lattice, meaning)
    yield from _reply_as_a_tool(lattice, meaning)
    yield from _carried_result(lattice, meaning)
    yield from _ranked_stand_in(lattice, meaning)


def _name_dropped(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """Every column and action that was named must be in the query. A reward may be there as the return."""
    query, rewards = meaning.value, lattice.vocabulary.steps.having_role(Role.REWARD)
    kept = {column.removeprefix(LOGGED) for column in f.columns_in(query)}
    kept |= {now for now, twin in lattice.vocabulary.steps.next_columns.items() if twin in kept}
    kept |= {CALL_FAILED} if LAST_CALL_FAILED in kept else set()
    kept |= {*lattice.vocabulary.date_columns[:1]} if _is_dated(query) else set()
    kept |= {*rewards, query.column if isinstance(query, q.Cutoff) else ""}
    for column in f.columns_in(tuple(edge.value for edge in meaning.edges)):
        if column.removeprefix(LOGGED) not in kept:
            yield f"As I read it, {column} plays no part."
    done = {name for part in f.descendants(query) if isinstance(part, f.Do) for name in part.names}
    for action in (edge.value for edge in meaning.edges if isinstance(edge.value, f.Do)):
        if done.isdisjoint(action.names) and not isinstance(query, q.Recourse | q.Cutoff):  # which are from an action
            yield f"As I read it, {action.label} plays no part."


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


def _column_passed_over(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """To "gain mastery" has all the words of `mastery_gain`, which says more than `mastery` does."""
    used = set(f.columns_in(meaning.value))
    spelled = {at for edge in meaning.edges if edge.symbol[0] != '"' for at in range(edge.start, edge.end)}
    spare = {root(token.word) for at, token in enumerate(lattice.tokens) if at not in spelled} - COMMON
    for column in sorted(used):
        own = roots_in(column)
        for key in lattice.vocabulary.names.containing(own):
            rest, name = set(key) - set(own), lattice.vocabulary.names.by_roots[key][0]
            if name.symbol == "COLUMN" and rest and rest <= spare and name.text not in used:
                yield f"That may be about {name.text}."


def _name_taken_apart(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """ "Failing tests" spell `failing_tests`, and so are not the `run_tests` that fail."""
    used = set(f.columns_in(meaning.value))
    for edge in lattice.edges:
        if edge.symbol in ("COLUMN", "VALUE") and edge.cost < WORD and edge.end - edge.start > 1:
            inside = {own.symbol for own in meaning.edges if edge.start < own.end and own.start < edge.end}
            if not inside.isdisjoint(("ACTION", "DONE")) and len(inside) > 1:
                yield from (f"That may be about {name}." for name in f.columns_in(edge.value) if name not in used)


def _unlike_numbers(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """Two columns that never come near each other are seldom compared, so a part of a name has found the wrong one."""
    loose = {edge.value for edge in meaning.edges if edge.symbol == "COLUMN" and edge.cost >= PART}
    for part in f.descendants(meaning.value) if loose else ():
        match part:
            case f.Relate(t.Column() as one, "<" | "<=", t.Column() as other) if not loose.isdisjoint((one, other)):
                lower, higher = sorted(map(lattice.vocabulary.range_of, (one, other)))
                if lower[1] < higher[0]:
                    yield f"{one.name} and {other.name} never meet, so I may have taken the wrong column."


def _none_among_actions(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """A `no_offer` is not one of the "offers"."""
    none, query = lattice.vocabulary.no_action, meaning.value
    plurals = [(root(token.word),) for token in lattice.tokens if token.is_plural] if none else []
    counted = q.subject_of(query) if isinstance(query, q.Count) and not query.is_share else f.TRUE
    if none and roots_in(none.label)[1:] in plurals and not is_deed(f.conjoin(q.scope_of(query), counted)):
        yield f"As I read it, that includes {none.label}."


def _opponent_as_the_agent(meaning: Meaning) -> Iterator[str]:
    """The log has what the agent does and wins. "The rusher wins" where it loses."""
    edges = [edge for edge in meaning.edges if edge.symbol not in ('"the"', '"ever"', '"always"', '"never"')]
    for before, subject, verb in zip(edges, edges[1:], edges[2:], strict=False):
        is_a_subject = before.symbol in ('"do"', '"which"', '"what"') and subject.symbol in ("VALUE", "COLUMN")
        is_an_opponent = any(is_anothers((), name) for name in f.columns_in(subject.value))
        if is_a_subject and is_an_opponent and verb.symbol in ("ACTION", "KINDS", "VALUE", '"win"', '"lose"'):
            yield "The log says what I do against it, and not what it does."


def _is_dated(query: q.Query) -> bool:
    return any(part in t.PERIODS for part in f.descendants(query) if isinstance(part, t.Builtin))


def _unsaid_date(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """An invoice "in March" may have been issued, due or paid then."""
    own, *others = lattice.vocabulary.date_columns if _is_dated(meaning.value) else [""]
    if others and all(edge.value != t.Column(own) for edge in meaning.edges):
        yield f"That goes by {own}, and not by {others[0]}."


def _other_money(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """The "money" that is refunded is not what the refund costs."""
    is_spent = any(root(token.word) in roots_in("spend cost") for token in lattice.tokens)
    for edge in () if is_spent else meaning.edges:
        is_a_cost = isinstance(edge.value, t.Column) and "cost" in subwords(edge.value.name)
        if is_a_cost and lattice.typed(edge.start, edge.end).lower() == "money":
            yield f"That money may not be {edge.value.name}."


def _reply_as_a_tool(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    parts, calls = list(f.descendants(meaning.value)), lattice.vocabulary.calls
    is_counted = any(isinstance(part, q.Statistic | t.Over) and part.function == "distinct" for part in parts)
    if is_counted and calls != f.TRUE and calls not in parts and any(e.symbol == '"tool"' for e in meaning.edges):
        yield "As I read it, a reply is one of the tools."


def _carried_result(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """A field of one result is known at every later step, so to count it by itself counts that result many times."""
    measure = getattr(meaning.value, "measure", meaning.value)
    if not isinstance(measure, q.Measure | q.Values) or measure.unit != "steps":
        return
    actions = (part for part in f.descendants(measure) if isinstance(part, f.Do))
    if all(action == lattice.vocabulary.calls for action in actions):
        for name in f.columns_in(measure):
            if RESULT + name in lattice.vocabulary.steps.columns:
                yield f"{name} is carried on to later steps. Each call's own is {RESULT}{name}."


def _ranked_stand_in(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """An episode will do for "a customer" who is described, but its name does not say "which customer"."""
    log, query = lattice.vocabulary, meaning.value
    by = query.measure.by if isinstance(query, q.Rank) else None
    if by != t.EPISODE and not (isinstance(by, t.Column) and by.name in log.identifiers):
        return
    for edge in meaning.edges[1:2]:
        noun = lattice.tokens[edge.end - 1].word
        is_named = root(noun) in log.named_nouns or any(
            len(own) > 2 and noun.startswith(own) for own in log.named_nouns
        )
        if edge.symbol == "NOUN" and edge.value == "cases" and not is_named:
            yield f"No column says which {noun} it is."
