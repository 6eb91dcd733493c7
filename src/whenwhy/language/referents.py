"""What a noun that is no name refers to: a step, an episode, a case or the agent."""

import re
from collections.abc import Iterator, Sequence

from .earley import Edge
from .names import UNSUITED, WORD
from .vocabulary import MOST_VALUES, Vocabulary
from .words import COMMON, ENGLISH, Token, is_inflected, is_plural, plain_forms, root, roots_in, subwords

_GENERAL = {root(noun) for kind in ("steps", "episodes", "cases") for noun in ENGLISH["nouns"][kind].split()}
_ARTICLES = ("a", "an", "the")
_BEFORE_A_TIME = (*_ARTICLES, "any", "each", "every", "one", "single")
_SEVERAL = ("all", "any", "both", "many", "no", "some", "which")
_COUNTING = frozenset(["count", "every", "fraction", "many", "number", "percent", "percentage", "share", "which"])
_ONE_OF = ("a", "any", "each", "every", "per", "which")
_DEALING_WITH = re.compile(r"\b((made|taken) on|handle|treat|play)\b")
_WITHIN = ("across", "during", "in", "of", "on", "over", "there", "throughout", "within")


def noun_roles(vocabulary: Vocabulary, tokens: Sequence[Token], index: int) -> Iterator[Edge]:
    """The terminals that a token may be, alone or as the first word of a noun such as "work order"."""
    word = tokens[index].word
    for symbol, value, cost in _roles(vocabulary, tokens, index):
        is_a_verb = symbol == "_HANDLED" or (symbol == "_DOMAIN" and word.endswith("ed"))
        doubt = f"The log does not say which cases were {word}, so I took them all." if is_a_verb else ""
        if (
            value == "steps"
            and is_plural(word)
            and word[:-1] in map(str.lower, vocabulary.steps.action.names[:MOST_VALUES])
        ):
            cost, doubt = cost + UNSUITED, f"{word!r} may be all the steps, or only that action."
        is_numbered = any(later.word.isdigit() for later in tokens[index + 1 : index + 2])
        if value == "cases" and root(word) in vocabulary.unmarked_keys and (is_numbered or _is_counted(tokens, index)):
            key = vocabulary.unmarked_keys[root(word)]
            cost, doubt = cost + UNSUITED, f"That counts rows. To take each {key} as a whole, name it with --episode."
        yield Edge(symbol, index, index + 1, value, cost, doubt=doubt or _doubt(vocabulary, word, value))
    if tuple(root(token.word) for token in tokens[index : index + 2]) in vocabulary.compound_nouns:
        for symbol, value, cost in _roles(vocabulary, [*tokens[:index], tokens[index + 1]], index):
            yield Edge(symbol, index, index + 2, value, cost)


def _is_counted(tokens: Sequence[Token], index: int) -> bool:
    """As in "how many angry customers" and "what share of customers"."""
    earlier = [token.word for token in tokens[max(index - 5, 0) : index]]
    return not _COUNTING.isdisjoint(earlier) or "".join(earlier[-1:]).isdigit() or earlier[-1:] in (["per"], ["each"])


def _doubt(vocabulary: Vocabulary, word: str, unit: object) -> str:
    if unit in ("steps", "cases") and is_plural(word) and _is_also_some_actions(vocabulary, root(word), unit):
        return f"{word!r} may be all the steps, or only those actions."
    if unit == "steps" and (columns := _counting(vocabulary, word)):
        return f"{word!r} may be the log's steps, or {columns[0]}."
    if unit == "episodes" and vocabulary.may_be_no_episode(root(word)):
        return f"{word!r} may not mean whole episodes."
    return ""


def _roles(vocabulary: Vocabulary, tokens: Sequence[Token], index: int) -> Iterator[tuple[str, object, int]]:
    word = tokens[index].word
    stem = root(word)
    # The "meetings" of `meeting_bot.csv` or `meetings.csv` are what is counted, and not the agent.
    are_cases = is_plural(word) and not {word, word[:-1]}.isdisjoint(vocabulary.file_nouns)
    before = tokens[index - 1].word if index else ""
    if word in vocabulary.file_nouns and not are_cases and before in ("are", "is", "was", "were"):
        return  # in `home_battery.csv`, "people were home" names neither a case nor the agent
    is_a_duration = word == "time" and before not in _BEFORE_A_TIME  # "call time"
    is_a_duration |= [token.word for token in tokens[max(index - 1, 0) : index + 2]] == ["longest", "run", "of"]
    is_an_idiom = [token.word for token in tokens[max(index - 2, 0) : index + 1]] == ["in", "a", "row"]
    if stem in vocabulary.nouns and _is_a_noun(vocabulary, word) and not is_a_duration and not is_an_idiom:
        unit = vocabulary.nouns[stem]
        is_a_thing = stem in vocabulary.own_episode_nouns and _is_spoken_of(tokens, index)
        yield "NOUN", "cases" if is_a_thing else unit, WORD
        if stem in vocabulary.handled and (is_plural(word) or before in ("per", "each")):
            yield "NOUN", "steps", WORD
        if not tokens[index].is_plural:
            yield "SINGULAR", "cases" if is_a_thing else unit, WORD
        if unit != "steps":
            yield "_EPISODE", (), WORD
        elif stem in vocabulary.step_nouns:
            yield "_STEP", (), WORD
    elif are_cases and not (vocabulary.has_episodes and stem in vocabulary.things):
        yield "NOUN", "cases", WORD
    if word == "daily" and vocabulary.nouns.get("day") == "episodes":
        yield "_DAILY", (), WORD
    if vocabulary.names.is_a_verb(stem):
        return  # in `rebooking_agent.csv`, to "rebook" is still the action
    is_a_participle = word.endswith("ed") and word not in vocabulary.file_nouns  # in `claims.csv`, "claimed" is no one
    if (
        stem in vocabulary.agents
        and not are_cases
        and not is_a_participle
        and not _is_one_of_several(vocabulary, word, before)
    ):
        yield "_AGENT", (), WORD - 1
    if stem in map(root, vocabulary.file_nouns) and not is_plural(word):
        yield "_DOMAIN", (), WORD + 2
        if word.endswith("ed"):  # all the rows of `screening.csv` were "screened"
            yield "_HANDLED", (), WORD + 2


def _is_also_some_actions(vocabulary: Vocabulary, stem: str, unit: object) -> bool:
    """As "turns" are, beside `turn_left` and `forward`, and "audits" beside `mail_audit` and `no_action`."""
    if unit == "cases":
        actions = vocabulary.steps.action.names[:MOST_VALUES] if stem in map(root, vocabulary.file_nouns) else ()
        return 1 < sum(roots_in(name)[-1:] == (stem,) for name in actions) < len(actions)
    return vocabulary.names.is_a_verb(stem) and stem not in (*vocabulary.step_nouns, root("step"))


def _counting(vocabulary: Vocabulary, word: str) -> list[str]:
    """As `estimated_rows` counts "rows"."""
    if not is_plural(word) or root(word) in (*vocabulary.step_nouns, root("step")):
        return []
    return [name for name in vocabulary.numeric if subwords(name)[-1:] == [word]]


def _is_one_of_several(vocabulary: Vocabulary, word: str, before: str) -> bool:
    """ "Each robot" is not the agent, where a column tells robots apart."""
    return before in _SEVERAL if is_plural(word) else before in _ONE_OF and root(word) in vocabulary.things


def _is_a_noun(vocabulary: Vocabulary, word: str) -> bool:
    """ "Running" only shares a root with "run", and "conversions" with "conversations"."""
    if word in vocabulary.tallied and vocabulary.nouns[root(word)] != "episodes" and word not in ("steps", "turns"):
        return False
    if word.removesuffix("s") in vocabulary.noun_words:
        return True
    if root(word) in map(root, vocabulary.file_nouns) and root(word) not in _GENERAL:
        return False  # nor is "collects" the noun of `collections.csv`
    is_plain = is_plural(word) or not (is_inflected(word) or word.endswith(("ly", "ing")))
    return is_plain and (root(word) not in _GENERAL or not vocabulary.noun_words.isdisjoint(plain_forms(word)))


def _is_spoken_of(tokens: Sequence[Token], index: int) -> bool:
    """ "A claim that is open" and "with claims that are open" are so at this step, while "in a claim" is at any."""
    small = [token.word for token in tokens[max(0, index - 4) : index] if token.word in COMMON]
    opening = next((word for word in reversed(small) if word not in _ARTICLES), "")
    if tokens[index].is_plural:
        earlier = " ".join(token.word for token in tokens[max(0, index - 6) : index])
        return opening in ("for", "to", "with", "you") or bool(_DEALING_WITH.search(earlier))
    return bool(small) and small[-1] in _ARTICLES and opening not in _WITHIN
