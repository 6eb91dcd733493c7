"""Why some words may not mean the name that they match. A question that needs them is then offered, not answered."""

import re
from collections.abc import Iterator

from ...log.evaluation import episodes_where
from ...logic import formulas as f
from ...logic import terms as t
from ..mentions import Mention
from ..name_parts import MAKERS, PEOPLE, is_a_derivative, is_a_kind, is_level, loses_a_quality, particulars
from ..names import EXACT
from ..units import UNITS, unit_of
from ..vocabulary import Vocabulary
from ..words import ENGLISH, GLUE, is_inflected, is_plural, plain_forms, root, roots_in, subwords

STATES_AND_VERBS = ("clean", "clear", "empty", "open")
_USING = frozenset(ENGLISH["parts"]["using"].split())
_AMOUNTS = ENGLISH["amounts"].split()


def suspicion(log: Vocabulary, mention: Mention) -> str:
    return next(_suspicions(log, mention), "")


def _suspicions(log: Vocabulary, mention: Mention) -> Iterator[str]:
    if mention.words == ["right"] and mention.after() == "?" and mention.is_part and not mention.is_in_a_question:
        yield '"Right" may only ask whether that is so.'
    if mention.edge.symbol != "ACTION" and mention.has_its_verb:
        yield f"{mention.typed!r} may be two things: the whole, and the part of it."
    match mention.edge.value:
        case f.Flag(name) | f.Is(_, name) if mention.spells_another and _is_another_form(mention, name):
            yield f"{mention.typed!r} may not be {name}."
        case t.Column(name):
            if name in log.numeric and _is_part(mention, name) and _is_of_something_else(log, mention, name):
                yield f"{mention.typed!r} may not be {name}."
            if mention.before() == "which" and mention.words[-1].endswith("ed") and not mention.is_spelled_as(name):
                yield f"{mention.typed!r} may not be {name}."
            if mention.is_part and name in log.numeric and is_a_derivative(mention.roots, name, mention.said):
                yield f"{mention.typed!r} may not be {name}."
            if mention.is_part and mention.before() in ("a", "an") and "get" in plain_forms(mention.before(2)):
                yield f"To get one may not be for {name} to have some."
            if _is_used_up(mention, name) and _is_what_there_is(log, t.Column(name)):
                yield f"{name} says how much there is at each step, not how much was used."
        case f.Flag(name) if mention.before() in ("do", "does", "did") and mention.after() in ("a", "an", "the"):
            if len(mention.words) > 1 and log.names.containing((root(mention.after(2)),)):  # "Do staff flag a reject?"
                yield f"I cannot tell whether {name} is what is asked, or where."
        case f.Flag(name) if _is_part(mention, name) and _may_be_another(log, mention, name):
            yield f"{mention.typed!r} may not be {name}."
        case f.Is(_, value) if _is_part(mention, value):
            yield f"{mention.typed!r} is only a part of {value}."
        case f.Is(t.Column(name), value) if _is_its_quality(mention, value):
            yield f"{mention.typed!r} may be all of {name}, and not only {value}."
        case f.Is(t.Column(name)) if other := _kinds_of_it(log, mention, name):
            yield f"{mention.typed!r} may be a value of {name}, or any {other}."
        case f.Is() if mention.is_counted and (tally := _tally_of_a_verb(log, mention)):
            yield f"That may be counted in {tally}."
        case f.Is(t.Column(name)) if _goes_the_other_way(mention, name):
            yield f"{name} is not where it is {mention.before()}."
        case f.Do(label, names):
            if mention.typed.lower() in STATES_AND_VERBS and mention.before() in ("still", "remain", "remains", "stay"):
                yield f"The log says when you {mention.typed.lower()}, but not what is so now."
            if _is_part(mention, label) and loses_a_quality(mention.roots, label):
                yield f"{mention.typed!r} may be more than {label}."
            if mention.is_part and (result := _other_result(log, mention)):
                yield f"{mention.typed!r} may be the {result}, and not the action."
            is_a_light_verb = mention.typed.lower() in MAKERS and mention.before() not in _AMOUNTS
            if mention.is_part and is_a_light_verb and mention.after() in ("?", "", "more"):
                yield f"{mention.typed!r} may not be {label}."
            if "*" in label and _names_a_member(mention, names):
                yield f"{mention.typed!r} may be just one of {label}."
            if mention.words[-1].endswith("ing") and mention.after() in ("run", "runs"):
                yield f"A {mention.typed} run may be an episode, or a streak."


def is_anothers_age(column: str, said: set[str]) -> bool:
    """`account_age_days` is not how old a person is."""
    is_in_years = unit_of(column) in (None, UNITS["years"])
    return "age" in subwords(column) and not is_in_years and not said.issuperset(particulars(column, {"age"}))


def _is_part(mention: Mention, name: str) -> bool:
    return set(mention.roots) < set(roots_in(name))


def _is_another_form(mention: Mention, name: str) -> bool:
    """As "volatility" is of `volatile`. "Bet" with its capital is the action, and no part of `Facing Bet`."""
    return not mention.is_spelled_as(name) or (mention.is_part and not mention.typed.islower())


def _is_of_something_else(log: Vocabulary, mention: Mention, column: str) -> bool:
    """ "The force" may be `grip_force`. "The collision force" is not, nor "the distance to the key" `goal_dist`."""
    if is_anothers_age(column, mention.said):
        return True
    if any(map(str.isdigit, subwords(column))) and re.fullmatch(r"[a-z]\d+|\d+[a-z]+", mention.before()):
        return True  # "p99 latency" is not `p95_latency`
    if all(one in mention.said or one in log.nouns for one in particulars(column, mention.roots)):
        return False
    owner = root(mention.before())
    has_an_owner = mention.before() not in GLUE and owner in log.owners_of_measures
    return has_an_owner or (root("distance") in mention.roots and mention.after() in ("to", "from"))


def _may_be_another(log: Vocabulary, mention: Mention, flag: str) -> bool:
    """For "the driver" to cancel is not `rider_cancelled`. Nor is any "query" `is_write_query`, beside `run_query`."""
    if mention.said.issuperset(set(particulars(flag, mention.roots)) - log.nouns.keys()):
        return False
    has_another_subject = root(mention.before()) in (*PEOPLE, *log.agents) and is_inflected(subwords(flag)[-1])
    return has_another_subject or len(log.names.containing(mention.roots)) > 2


def _is_its_quality(mention: Mention, value: str) -> bool:
    """ "Employment" is what `employed` and `retired` are both values of."""
    return mention.words[-1].endswith(("ment", "ity", "ness")) and mention.words[-1] not in value.lower()


def _kinds_of_it(log: Vocabulary, mention: Mention, column: str) -> str | None:
    """An "error" is sooner one with an `error_type` than a `page_type` of that name."""
    if mention.edge.symbol != "VALUE" or root(mention.after()) in roots_in(column):
        return None
    others = (edge.value.name for edge in mention.others if isinstance(edge.value, t.Column))
    return next((name for name in others if name != column and is_a_kind(subwords(name))), None)


def _tally_of_a_verb(log: Vocabulary, mention: Mention) -> str | None:
    """ "How many gears did we make?" is sooner the sum of `units_made` than a number of episodes."""
    counts = ((name, *subwords(name)) for name in log.numeric if len(subwords(name)) == 2)
    said = mention.said
    return next(
        (name for name, things, verb in counts if is_plural(things) and is_inflected(verb) and root(verb) in said), None
    )


def _goes_the_other_way(mention: Mention, column: str) -> bool:
    """What goes "to Paris" does not have it as its `origin`."""
    ends = {"to": "origins", "into": "origins", "from": "destinations"}.get(mention.before())
    return ends is not None and not set(ENGLISH["columns"][ends].split()).isdisjoint(subwords(column))


def _is_used_up(mention: Mention, column: str) -> bool:
    """As in "the fuel used" and "burns the most fuel"."""
    verb = next((word for distance in range(1, 5) if (word := mention.before(distance)) not in _AMOUNTS), "")
    words = [
        mention.after(2 if mention.after() in ("is", "was") else 1),
        verb if verb != mention.before() or verb.endswith("ed") else "",
    ]
    if mention.before() == "much":  # "How much speed does it lose?"
        words += [word for distance in range(2, 5) if (word := mention.after(distance))]
    is_said = any(not _USING.isdisjoint(plain_forms(word)) for word in words if word)
    return is_said and _USING.isdisjoint(form for word in subwords(column) for form in plain_forms(word))


def _is_what_there_is(log: Vocabulary, column: t.Column) -> bool:
    return (log.is_stock(column) or (log.has_episodes and is_level(column.name))) and not log.is_running_total(column)


def _other_result(log: Vocabulary, mention: Mention) -> str | None:
    """The outcome `cancelled` need not be that of every episode with a `cancel_request`."""
    for value in (edge.value for edge in mention.others if edge.symbol == "VALUE" and edge.cost <= EXACT + 1):
        if log.is_result(value) and log.is_about_episodes(value) and "end" in mention.said:
            ones, others = (episodes_where(log.steps, formula) for formula in (value, mention.edge.value))
            if (ones != others).any():
                return str(value.term.name)
    return None


def _names_a_member(mention: Mention, names: tuple[str, ...]) -> bool:
    """ "The flight it booked" is `book_flight`, and not all of `book_*`."""
    earlier = {root(mention.before(distance)) for distance in (1, 2, 3)}
    return any(not earlier.isdisjoint(set(roots_in(name)) - set(mention.roots)) for name in names)
