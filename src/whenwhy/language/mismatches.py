"""Signs that a finished query is not what its words asked, from what each was taken for. It is then only offered."""

from collections.abc import Iterator
from itertools import pairwise

from ..log.steps import Role
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..readers.history import CALL_FAILED, LAST_CALL_FAILED, LOGGED, RESULT
from .grammar import grammar
from .interpreter import Meaning
from .lattice import Lattice
from .meanings.shapes import is_deed
from .names import EXACT, PART
from .units import unit_of
from .words import COMMON, is_plural, root, roots_in, roots_of, subwords

_SETTING_ASIDE = frozenset(['"apart"', '"aside"', '"besides"', '"ignoring"'])


def mismatches(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    yield from _name_dropped(lattice, meaning)
    yield from _action_passed_over(lattice, meaning)
    yield from _column_passed_over(lattice, meaning)
    yield from _unlike_numbers(lattice, meaning)
    yield from _unit_lost(lattice, meaning)
    yield from _order_lost(meaning)
    yield from _bound_parted(meaning)
    yield from _halt_as_an_end(meaning)
    yield from _name_taken_apart(lattice, meaning)
    yield from _none_among_actions(lattice, meaning)
    yield from _values_for_groups(lattice, meaning)
    yield from _unknown_clock(meaning)
    yield from _length_of_an_action(meaning)
    yield from _unsaid_date(lattice, meaning)
    yield from _other_money(lattice, meaning)
    yield from _reply_as_a_tool(lattice, meaning)
    yield from _carried_result(lattice, meaning)
    yield from _kinds_for_things(lattice, meaning)
    yield from _ranked_stand_in(lattice, meaning)
    is_about_reasons = isinstance(meaning.value, q.Explain | q.Why | q.Matters) and meaning.value.scope != f.TRUE
    if is_about_reasons and any(edge.symbol in _SETTING_ASIDE for edge in meaning.edges):
        yield "I can leave out some steps, but not one of the reasons."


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


def _order_lost(meaning: Meaning) -> Iterator[str]:
    times = {part.when for part in f.descendants(meaning.value) if isinstance(part, f.Timed)}
    if times == {"sometime"} and any(edge.symbol in ('"beforehand"', '"earlier"') for edge in meaning.edges):
        yield "As I read it, the order plays no part."


def _bound_parted(meaning: Meaning) -> Iterator[str]:
    """To "fall below 2" is one test, and no fall from the step before."""
    if any(isinstance(part, t.Shifted) for part in f.descendants(meaning.value)):
        for verb, bound in pairwise(edge.symbol.strip('"') for edge in meaning.edges):
            if verb in grammar().words_of("_rise", "_fall") and bound in ("above", "below", "over", "under"):
                yield f"As I read it, to {verb} is to change from the step before."


def _halt_as_an_end(meaning: Meaning) -> Iterator[str]:
    """To "stop at red" is not for the episode, or the red, to end."""
    is_of_episodes = any(edge.symbol == "NOUN" and edge.value != "steps" for edge in meaning.edges)
    for verb, following in pairwise(edge.symbol.strip('"') for edge in meaning.edges):
        if verb == "stop" and following in ("at", "on", "in", "for", "when", "if", "while") and not is_of_episodes:
            yield 'I can only take "stop" for the end of something.'


def _name_taken_apart(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """ "Failing tests" spell `failing_tests`, and so are not the `run_tests` that fail."""
    used = set(f.columns_in(meaning.value))
    for edge in lattice.edges:
        if edge.symbol == "COLUMN" and edge.cost <= EXACT and isinstance(edge.value, t.Column):
            inside = [own for own in meaning.edges if edge.start <= own.start and own.end <= edge.end]
            if len(inside) > 1 and edge.value.name not in used and any(own.symbol == "ACTION" for own in inside):
                yield f"That may be about {edge.value.name}."


def _none_among_actions(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """A `no_offer` is not one of the "offers"."""
    none, query = lattice.vocabulary.no_action, meaning.value
    plurals = [(root(token.word),) for token in lattice.tokens if token.is_plural] if none else []
    counted = q.subject_of(query) if isinstance(query, q.Count) and not query.is_share else f.TRUE
    if none and roots_in(none.label)[1:] in plurals and not is_deed(f.conjoin(q.scope_of(query), counted)):
        yield f"As I read it, that includes {none.label}."


def _values_for_groups(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    by = meaning.value.measure.by if isinstance(meaning.value, q.Rank) else None
    is_said = any(edge.symbol == '"group"' for edge in meaning.edges)
    if is_said and isinstance(by, t.Column) and lattice.vocabulary.is_continuous(by):
        yield f'That ranks each single value of {by.name}. For ranges of them, ask for the figure "by {by.name}".'


def _unknown_clock(meaning: Meaning) -> Iterator[str]:
    """A `tenure` of "2 years" may be kept in months."""
    for number, unit in pairwise(meaning.edges):
        if (number.symbol, unit.symbol) == ("NUMBER", "UNIT") and unit.value.dimension == "time":
            for part in f.descendants(meaning.value):
                match part:
                    case f.Compare(t.Column(name), _, number.value) if not unit_of(name) and "age" not in subwords(
                        name
                    ):
                        yield f"The log does not say in what unit {name} is."


def _length_of_an_action(meaning: Meaning) -> Iterator[str]:
    """ "The duration of Review" is not that of the cases that have one."""
    if any(edge.symbol in ("NOUN", "_EPISODE") and edge.value != "steps" for edge in meaning.edges):
        return
    for part in f.descendants(meaning.value):
        match part:
            case q.Statistic(term=t.Length(clock), scope=scope, by=by) if clock != "steps":
                if is_deed(scope) or by == t.ACTION:
                    yield "The log says how long an episode takes, but not an action."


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


def _kinds_for_things(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """ "How many tool calls" asks for no number of tools."""
    if isinstance(meaning.value, q.Statistic) and meaning.value.function == "distinct":
        words, general = [token.word for token in lattice.tokens], roots_of(grammar().words_of("_action_noun"))
        for many, noun in pairwise(meaning.edges):
            following = words[noun.end - 1 : noun.end + 1]
            is_counted = many.symbol == '"many"' and noun.symbol in ("COLUMN", '"tool"', '"action"')
            is_its_own = noun.symbol == '"action"' and root(following[0]) not in general
            if is_counted and is_its_own:  # "How many offers were there?"
                yield f"As I read it, that counts each kind of {following[0]} once."
            if is_counted and not is_plural(following[0]) and is_plural(following[-1]) and following[-1] not in COMMON:
                yield f"As I read it, that counts each {following[0]} once."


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
