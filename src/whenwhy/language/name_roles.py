"""What a name can be to the grammar, given its form and the words beside it."""

from collections.abc import Iterator

from ..logic import formulas as f
from ..logic import terms as t
from .column_words import column_terminals
from .doubts.suspicions import STATES_AND_VERBS, suspicion
from .earley import Edge
from .mentions import Mention
from .names import EXACT, INFLECTED, PART, UNSUITED, opposite
from .scales import ADJECTIVES
from .vocabulary import Vocabulary
from .words import COMMON, GLUE, is_inflected, is_plural, plain_forms, root, roots_in, subwords

_STATISTICS = ("average", "avg", "mean", "median", "typical", "longest", "shortest", "maximum", "minimum")
_BEFORE_A_NOUN = ("", "all", "among", "did", "do", "does", "for", "many", "of", "than", "the")
_PARTS_OF_ANSWERS = ("rules", "reasons", "examples", "conditions")


def terminals(vocabulary: Vocabulary, mention: Mention) -> Iterator[Edge]:
    doubt = suspicion(vocabulary, mention)
    for edge in _terminals(vocabulary, mention):
        yield edge._replace(doubt=doubt) if doubt and edge.symbol != "LABEL" else edge


def _terminals(vocabulary: Vocabulary, mention: Mention) -> Iterator[Edge]:
    edge = mention.edge
    if edge.symbol != "VALUE" and _has_a_counted_noun(vocabulary, mention):
        return
    if edge.symbol in ("FLAG", "COLUMN") and (_is_a_participle(mention) or _is_a_values_noun(mention)):
        return
    if edge.value == f.Succeeded() and vocabulary.nouns.get(mention.head) == "episodes" and edge.cost > EXACT:
        return  # a "successful task" is an episode, though the flag be `task_success`
    if edge.value == opposite(f.Succeeded()) and mention.head == "fail" and vocabulary.call_failure:
        return  # the grammar tells a call's failure from an episode's
    match edge.symbol:
        case "VALUE":
            yield from _value_terminals(vocabulary, mention)
        case "FLAG" if isinstance(edge.value, f.Flag):
            yield from _flag_terminals(vocabulary, mention, edge.value)
        case "ACTION":
            yield from _action_terminals(vocabulary, mention)
        case "COLUMN":
            yield from column_terminals(vocabulary, mention)
        case _:
            yield edge


def _is_a_values_noun(mention: Mention) -> bool:
    """In "flaky failure", the noun is from `failure_kind`, and so is no part of `n_failing`."""
    if mention.edge.cost < INFLECTED:
        return False
    others = {column for value in mention.values_before for column in f.columns_in(value.value)}
    is_theirs = any(set(mention.roots) <= set(roots_in(column)) for column in others)
    return is_theirs and others.isdisjoint(f.columns_in(mention.edge.value))


def _has_a_counted_noun(vocabulary: Vocabulary, mention: Mention) -> bool:
    """In "customers never replied", the customers are sooner cases than a part of `customer_replied`."""
    first, *others = mention.words
    is_a_noun = (mention.plurals[0] or mention.before() in ("any", "each", "every")) and vocabulary.nouns.get(
        root(first), "steps"
    ) != "steps"
    is_a_noun = (is_a_noun and first not in vocabulary.tallied) or (mention.before(), first) == ("tool", "calls")
    return (
        vocabulary.has_episodes
        and is_a_noun
        and (bool(others) or _is_a_flags_part(mention))
        and mention.edge.cost > EXACT
    )


def _is_a_flags_part(mention: Mention) -> bool:
    """As "runs" would be of `pump_running`."""
    return mention.is_part and mention.is_plural and mention.is_also("FLAG")


def _is_a_participle(mention: Mention) -> bool:
    """As "done" is in "you have not yet done it", though many logs have such a column."""
    earlier = [mention.before(distance) for distance in (1, 2, 3)]
    verb = next((word for word in earlier if word not in ("already", "ever", "just", "never", "not", "yet")), "")
    return mention.words == ["done"] and verb in ("have", "has", "had", "'ve") and mention.after().isalnum()


def is_proper(mention: Mention) -> bool:
    """Whether a capital within the sentence tells a value such as "May" or "US" from the common word."""
    value, typed = mention.edge.value, mention.typed
    is_value = mention.edge.symbol == "VALUE" and isinstance(value, f.Is) and value.value == typed
    is_within = mention.before().isalnum() or mention.before() == "-"
    return is_value and is_within and len(typed) > 1 and typed[0].isupper() and typed.lower() in COMMON


def _flag_terminals(vocabulary: Vocabulary, mention: Mention, flag: f.Flag) -> Iterator[Edge]:
    is_a_quality = vocabulary.nouns.get(root(mention.after())) == "episodes"  # "which won episode"
    is_asked_for = mention.before() == "which" and mention.typed != flag.column  # "Which door is open?"
    if not is_a_quality and not is_asked_for:
        yield mention.as_terminal("COLUMN", 2)._replace(value=t.Column(flag.column))
    if not _is_brought_about(mention, flag) or not vocabulary.is_stepwise(flag):
        yield mention.edge
    elif not mention.is_also("ACTION"):
        yield mention.edge._replace(value=f.And((f.And((flag, f.Timed("previous", f.Not(flag)))),)))


def _is_brought_about(mention: Mention, flag: f.Flag) -> bool:
    """To "open the door", or for it to "open", is for `door_open` to become true, and not to stay so."""
    (first, *others), state = mention.words, "".join(subwords(flag.column)[-1:])
    is_done = others[:1] in (["the"], ["a"]) and state in plain_forms(first)
    happens = others[-1:] == [state] and mention.before() == "the" and mention.before(2) in ("do", "does", "did")
    return (is_done or happens) and state in STATES_AND_VERBS


def _value_terminals(vocabulary: Vocabulary, mention: Mention) -> Iterator[Edge]:
    if mention.before()[-1:].isdigit() and any(subwords(name)[-1:] == mention.words for name in vocabulary.numeric):
        return  # it is a unit, as in "20 BB"
    if _is_the_start_of_a_test(vocabulary, mention):
        return
    yield mention.as_terminal("LABEL", -2)
    is_a_deed = mention.before() in ("you", "'ve", "we") and ("".join(mention.roots),) in vocabulary.names.by_roots
    if not _stands_alone(mention) or (is_a_deed and len(mention.words) > 1):  # "you rolled back" is `rollback`
        return
    if mention.is_plural and mention.head in vocabulary.step_nouns:
        return  # where `pass_no` counts the steps, "passes" are steps
    if (
        mention.head in ("fail", "succeed")
        and mention.before() in ("call", "calls")
        and vocabulary.is_about_episodes(mention.edge.value)
    ):
        return  # a call that "failed" need not be in an episode whose grade is `fail`
    is_the_result = mention.edge.cost <= EXACT + 1 and vocabulary.is_result(mention.edge.value)
    if is_the_result and mention.is_also("ACTION") and not mention.is_also("ACTION", up_to=PART - 1):
        yield mention.edge._replace(cost=PART - 1)  # "booked" is as likely the outcome as a part of `book_room`
        return
    is_a_place = mention.before() in ("in", "at") and mention.edge.value.term in vocabulary.places
    if mention.is_also("ACTION") and root(mention.after()) not in vocabulary.nouns and not is_a_place:
        yield mention.edge._replace(cost=PART + 4)  # "refunds" are sooner `issue_refund` than an `intent`
        return
    yield mention.edge
    value = mention.edge.value
    # "Interviews" are the episodes of that kind, but "beginners' answers" are not.
    if mention.pluralises(value.value) and not mention.is_possessive and vocabulary.is_about_episodes(value):
        yield mention.as_terminal("KINDS", -4)


def _is_the_start_of_a_test(vocabulary: Vocabulary, mention: Mention) -> bool:
    """ "Pressure is over 13" and "vibration over 4" are about numbers, though an `alarm` have such values."""
    comparators = ("above", "below", "over", "under")
    ends_in_one = mention.words[-1] in comparators and mention.after()[:1].isdigit()
    has_a_bound = ends_in_one or (mention.after() in comparators and mention.after(2)[:1].isdigit())
    return has_a_bound and any(roots_in(name)[0] == mention.roots[0] for name in vocabulary.numeric)


def _stands_alone(mention: Mention) -> bool:
    """A value such as "none" or "A" says nothing without its column."""
    word, *others = mention.words
    if mention.words in (["right"], ["straight"]) and mention.after() in ("after", "before", "away"):
        return False
    is_common = word in COMMON or mention.edge.value.value.lower() in COMMON  # "goes" is not Go
    is_slight = not others and (is_common or len(word) == 1)
    is_placed = mention.before() in ("in", "for") and word not in GLUE
    return not is_slight or is_placed or mention.edge.value.term == t.LOG or is_proper(mention)


def _follows_be(mention: Mention, *others: str) -> bool:
    return not {"be", *others}.isdisjoint((*plain_forms(mention.before()), *plain_forms(mention.before(2))))


def _action_terminals(vocabulary: Vocabulary, mention: Mention) -> Iterator[Edge]:
    noun = mention.after()
    if mention.typed.isdigit() and is_plural(noun) and (root(noun) in vocabulary.nouns or noun in _PARTS_OF_ANSWERS):
        return  # "3 rules" is not the rules for action 3
    if mention.words == ["right"] and noun in ("before", "after") and root(mention.before()) in ("do", "happen"):
        return
    is_a_verb = mention.is_part and is_inflected(mention.words[0]) and vocabulary.names.is_a_verb(mention.roots[0])
    if is_a_verb and roots_in(mention.edge.value.label)[0] != mention.roots[0]:
        return  # what is "paid" has had `pay_invoice`, and not `schedule_payment`
    if mention.is_also("COLUMN") and mention.before() in _STATISTICS and not mention.is_plural:
        return  # "the average wait"
    measured = (vocabulary.about(about, vocabulary.numeric) for _, _, about in ADJECTIVES.get(mention.after(), ()))
    if any(roots_in(name)[0] == mention.head for names in measured for name in names):
        return  # "brakes hotter than" is about `brake_temp`
    is_of_steps = vocabulary.nouns.get(root(mention.before(2))) == "steps"  # "Which moves are straight?"
    is_plain = mention.words[-1] == root(mention.words[-1]) and not is_of_steps
    if mention.is_also("FLAG") and is_plain and len(mention.words) == 1 and _follows_be(mention):
        return  # "it is open"
    if is_inflected(mention.words[-1]) and mention.before() in _BEFORE_A_NOUN and root(noun) in vocabulary.nouns:
        yield mention.as_terminal("QUALIFIER")  # in "of declined applicants", nobody declines
        return
    if mention.has_its_verb:
        start = mention.edge.start  # in "What share of hints are given when ...?", the hints are the whole
        yield mention.edge._replace(end=start + 1)
        yield Edge('"happen"', start + 2, mention.edge.end)
        return
    if any(map(is_inflected, mention.words)):
        yield mention.as_terminal("DONE", -1)
        if mention.words[-1].endswith("ed") and mention.before() in ("get", "gets", "got", "being", "getting"):
            return  # to "get attacked" is not to attack
        skipped = mention.before() in ("ever", "never", "always")
        is_passive = mention.before(1 + skipped) in ("it", "you") and "be" in plain_forms(mention.before(2 + skipped))
        if is_passive and is_inflected(mention.words[0]) and not mention.words[0].endswith("ing"):
            return  # "Was it attacked?"
    elif _follows_be(mention, "get"):
        yield mention.as_terminal("DONE", UNSUITED)
    is_a_place = (mention.before(2), mention.before()) == ("in", "the") and len(mention.words) > 1
    yield mention.as_terminal("ACTION", 2 * UNSUITED if is_a_place else 0)  # "in the right lane" is not `lane_right`
