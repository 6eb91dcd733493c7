"""Signs that a finished query has not the unit, the order or the kind of figure that its words asked for."""

from collections.abc import Iterator
from itertools import pairwise

from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ..grammar import grammar
from ..interpreter import Meaning
from ..lattice import Lattice
from ..meanings.shapes import is_deed
from ..units import unit_of
from ..words import COMMON, is_plural, root, roots_of, subwords

_SETTING_ASIDE = frozenset(['"apart"', '"aside"', '"besides"', '"ignoring"'])


def mismatches(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    yield from _unit_lost(lattice, meaning)
    yield from _order_lost(meaning)
    yield from _bound_parted(meaning)
    yield from _halt_as_an_end(meaning)
    yield from _values_for_groups(lattice, meaning)
    yield from _steps_for_more(lattice, meaning)
    yield from _time_of_a_stock(lattice, meaning)
    yield from _unknown_clock(meaning)
    yield from _length_of_an_action(meaning)
    yield from _kinds_for_things(lattice, meaning)
    is_about_reasons = isinstance(meaning.value, q.Explain | q.Why | q.Matters) and meaning.value.scope != f.TRUE
    if is_about_reasons and any(edge.symbol in _SETTING_ASIDE for edge in meaning.edges):
        yield "I can leave out some steps, but not one of the reasons."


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


def _steps_for_more(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """Words that ask for time or for whole episodes, where steps were counted."""
    log, query, said = lattice.vocabulary, meaning.value, {edge.symbol.strip('"') for edge in meaning.edges}
    measure = getattr(query, "measure", query)
    if not isinstance(measure, q.Count) or measure.unit != "steps" or "counting" in said:
        return
    if "time" in said and not said.isdisjoint(("spend", "spent")) and log.durations:
        yield f"That counts steps. For their time, ask about {log.durations[0]}."
    if log.has_episodes and log.counts_episodes(measure.subject) and log.is_result(measure.subject):
        yield "That counts all the steps of such episodes."
    if log.has_episodes and "never" in said and not any(isinstance(one, f.Timed) for one in f.descendants(measure)):
        yield 'That counts steps, where "never" may be about whole episodes.'


def _time_of_a_stock(lattice: Lattice, meaning: Meaning) -> Iterator[str]:
    """A battery that runs down "over time" does so within each episode."""
    match meaning.value:
        case q.Trend(q.Statistic(term=term), _, None) if lattice.vocabulary.is_stock(term):
            if any(edge.symbol == '"time"' for edge in meaning.edges):
                yield 'That sets early episodes against late ones. For the steps of each, say "within an episode".'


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
