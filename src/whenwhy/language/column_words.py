"""What the words of a column's name may be: the column, its values, the rows that have it, or something else."""

from collections.abc import Iterator, Sequence

from ..log.columns import Labels
from ..log.steps import Role
from ..logic import terms as t
from .earley import Edge
from .facts import KEYS
from .mentions import Mention
from .name_parts import DOERS, can_be_counted, is_a_complement, is_a_tally, is_flow, is_measure, says_none
from .names import EXACT, INFLECTED, UNSUITED, WORD
from .units import UNITS
from .vocabulary import Vocabulary
from .words import ENGLISH, root, roots_of, subwords

_GENERAL_NOUNS = frozenset(root(noun) for kind in ("agent", "cases") for noun in ENGLISH["nouns"][kind].split())
_OF_VALUES = ("across", "all", "any", "between", "both", "no", "some", "what", "which")
_TESTING = frozenset(roots_of(["when", "if", "where", "with", "whose", "ever", "always", "never", "matter", "does"]))


def column_terminals(log: Vocabulary, mention: Mention) -> Iterator[Edge]:
    edge, term = mention.edge, mention.edge.value
    if _is_something_else(log, mention):
        return
    if _is_summed(mention):
        edge = edge._replace(start=edge.start + 1)
    if mention.words in (["length"], ["duration"]) and edge.cost > INFLECTED:
        edge = edge._replace(cost=WORD)  # the "length" of `snake_length` is as likely as an episode's
    if mention.is_part and isinstance(term, t.Column) and _is_told_by_its_verb(log, mention, term.name):
        edge = edge._replace(cost=INFLECTED)
    if term in t.PERIODS and mention.is_plural:
        yield mention.as_terminal("PLURAL")
    if isinstance(term, t.Column):
        yield from _as_things(log, mention, term)
        if not mention.is_counted and (not mention.is_part or can_be_counted(mention.roots, term.name)):
            yield edge._replace(symbol="STUFF")  # what there can be some or none of
    yield edge


def _is_told_by_its_verb(log: Vocabulary, mention: Mention, column: str) -> bool:
    """The damage that is "taken" is `damage_taken`, and not `damage_dealt`."""
    return any(column in log.done_to.get(verb, ()) for verb in mention.said.difference(mention.roots))


def _is_summed(mention: Mention) -> bool:
    """ "The total tokens" is their sum, though the column be `total_tokens`. "When the total tokens..." is a test."""
    is_spoken = mention.words[0] == "total" and len(mention.words) > 1 and mention.before() in ("", "the")
    return is_spoken and mention.said.isdisjoint(_TESTING)


def _as_things(log: Vocabulary, mention: Mention, column: t.Column) -> Iterator[Edge]:
    """Its values, as "days" are those of `day`. Or the rows: where each has one of a few kinds, it cannot restrict."""
    rows = mention.edge._replace(symbol="NOUN", value="steps" if log.is_stepwise(column) else "cases")
    if not mention.pluralises(column.name):
        *head, last = subwords(column.name) or [""]
        is_its_head = head == mention.words and last in ENGLISH["parts"]["kinds"].split()
        if is_its_head and not log.has_episodes and _kinds_of_rows(log, column):  # all of `content_type` is "content"
            yield rows._replace(cost=rows.cost + UNSUITED)
        return
    before = mention.before(2 if mention.before() == "the" else 1)
    is_of_its_values = mention.is_part or before in _OF_VALUES  # "Do all sites reject?"
    is_of_its_values |= mention.words[-1] in UNITS  # "the last two months" are no rows
    kinds = () if is_of_its_values else _kinds_of_rows(log, column)
    if kinds and all(map(str.islower, kinds)) and mention.head in _GENERAL_NOUNS:
        yield rows._replace(cost=rows.cost - 4)  # cars and vans are "vehicles"
    elif _names_things(log, column.name):
        yield mention.as_terminal("PLURAL")
        if kinds and not mention.is_counted:
            yield rows._replace(cost=rows.cost + UNSUITED)


def _kinds_of_rows(log: Vocabulary, column: t.Column) -> Sequence[str]:
    cells = log.steps.columns[column.name]
    if not isinstance(cells, Labels) or not log.has_few_values(column) or cells.missing is not None:
        return ()
    return () if any(map(says_none, cells.names)) else cells.names


def _names_things(log: Vocabulary, column: str) -> bool:
    """ "Seeds" are not the values of `seed_count`."""
    return column not in log.numeric or column in log.calendar or subwords(column)[-1] in KEYS


def _is_something_else(log: Vocabulary, mention: Mention) -> bool:
    term, before = mention.edge.value, mention.before()
    name = term.name if isinstance(term, t.Column) else ""
    if term == t.STEP or name in log.step_counters:  # "turns" are steps, unless their numbers follow
        return mention.is_plural and not mention.after()[:1].isdigit()
    if term == t.ACTION:  # "Which handler?" is not about `handler_action`
        is_a_doer = mention.words[-1].removesuffix("s").endswith(DOERS)
        is_asked_for = is_a_doer and before in ("which", "many", "each", "by", "per")
        return mention.is_part and (is_asked_for or mention.is_also("ACTION"))
    if mention.words[-1] == "return" and mention.typed != name and _is_the_return_so_far(log, name):
        return True
    if not name or (mention.words == ["row"] and (mention.before(2), before) == ("in", "a")):
        return bool(name)
    if mention.edge.cost > EXACT and mention.roots[0] == "percent" and before in ("what", "which"):
        return True
    if (
        mention.is_part
        and mention.words == ["tool"]
        and "tool" in subwords(" ".join(log.steps.having_role(Role.ACTION)))
    ):
        return True
    is_an_episode = mention.head in log.own_episode_nouns and mention.typed.lower() in log.noun_words
    if mention.edge.cost > EXACT and is_an_episode and before in ("each", "every", "per", "which"):
        return True  # "per ticket" is not by `ticket_outcome`
    if mention.pluralises(name) and before in ("most", "more", "of") and log.owner_of(name):
        return True  # "the most discounts" are times that one is offered
    if mention.is_counted or (before in ("most", "fewest") and mention.pluralises(name) and log.is_a_time(term)):
        return not _is_what_is_counted(log, mention, name)
    if mention.words in (["length"], ["duration"]) and log.nouns.get(root(before)) == "episodes":
        return mention.edge.cost > INFLECTED and not log.is_about_episodes(term)
    if mention.is_part and name in log.date_columns and mention.head in log.nouns:
        return True  # an "invoice" is not `invoice_date`
    if "by" in mention.words[1:] and mention.words[-1] in log.steps.columns and not mention.is_spelled_as(name):
        return True  # "the bill by month" is not `monthly_bill`
    if not mention.is_part or name not in log.numeric:
        return False
    if mention.words[-1].endswith("ed") and mention.words[-1] not in subwords(name) and mention.is_also("ACTION"):
        return True  # what is "offered" has had `offer_discount`, and is not `offers_so_far`
    if mention.pluralises(name) and is_a_complement(mention.roots, name, ("to", "from")):
        return True  # "goals" are not `dist_to_goal`
    if before == "which":  # "Which file?" is not about `files_read`, nor "Which dog?" about `dog_distance`
        word = mention.words[-1]
        return word.removesuffix("s") + "s" in subwords(name) or (is_measure(name) and not is_measure(word))
    is_numbered = before == "no" or (before[:1].isdigit() and mention.is_plural)  # "3 enemies" is no distance
    return is_numbered and (is_measure(name) or is_flow(name)) and not can_be_counted(mention.roots, name)


def _is_the_return_so_far(log: Vocabulary, column: str) -> bool:
    return bool(column) and log.steps.episodes.returns is not None and log.is_stepwise(t.Column(column))


def _is_what_is_counted(log: Vocabulary, mention: Mention, name: str) -> bool:
    """ "How many accounts" is not about `account_age`, nor "how many replies" about `reply_seconds`."""
    if mention.is_part and mention.after() in ("types", "kinds"):
        return True
    if name not in log.numeric or name in log.unmarked_keys.values():  # "how many tasks" counts those of `task_id`
        return not mention.is_part or subwords(name)[-1] in KEYS
    if mention.is_part:
        is_tested = any(mention.after(distance)[:1].isdigit() for distance in range(1, 5))  # "fees are over 500"
        return can_be_counted(mention.roots, name) or (is_tested and mention.head not in (*log.nouns, *log.things))
    if log.is_a_time(t.Column(name)) and UNITS.keys().isdisjoint(mention.words):
        return False
    return not mention.pluralises(name) or is_a_tally(name) or _names_things(log, name)
