"""The names that some words resemble: by synonyms or initials, with other words among them, or with some missing."""

from collections.abc import Iterator
from typing import NamedTuple

from ..name_parts import core_of
from ..names import Name
from ..words import COMMON, GLUE, inflected_like, root, roots_of, subwords
from .edits import ORDINARY, SLIP, STAND_IN, SYNONYM, Draft, Edit
from .thesaurus import PARTICLES, SYNONYMS

_LONGEST = 7  # words for one name
_MOST_NAMES = 200
_MOST_EDITS = 8  # from one word on
_MISSING = 0.3  # for each of a name's words that was not said


class Link(NamedTuple):
    """Some tokens that may stand for some of a name's words."""

    last: int
    roots: frozenset[str]
    cost: float
    is_synonym: bool = False


def resemblances(draft: Draft) -> Iterator[Edit]:
    links = [
        [link for link in _links(draft, first) if link.roots <= draft.having.keys()]
        for first in range(len(draft.words))
    ]
    for first in range(len(draft.words)):
        yield from sorted(_names(draft, links, first), key=lambda edit: edit.cost)[:_MOST_EDITS]
        for at, words in _split_verbs(draft, first):
            if all(root(word) in draft.having for word in words):
                text = f"{_spoken(words, draft.words[first])} {draft.lattice.typed(first + 1, at)}"
                yield draft.edit(first, at + 1, text, SYNONYM)


def _links(draft: Draft, first: int) -> Iterator[Link]:
    word = draft.words[first]
    if word in GLUE or not word.isalpha():
        return
    own = root(word)
    yield Link(first + 1, frozenset([own]), 0)
    for last, key in draft.phrases(first):
        for rank, words in enumerate(SYNONYMS.get(key, ())):
            yield Link(last, frozenset(roots_of(words)), SYNONYM + 0.01 * rank + draft.reluctance(first, last), True)
        initials = "".join(one[0] for one in draft.words[first:last])  # "blood pressure" for `bp`
        if (
            len(initials) > 1
            and initials not in COMMON
            and COMMON.isdisjoint({word, *draft.words[first : last - 1]} - {"of"})
        ):
            yield Link(last, frozenset([initials]), SYNONYM)
    for at, words in _split_verbs(draft, first):
        if max(draft.worth[first + 1 : at]) <= ORDINARY or root(draft.words[at - 1]) in draft.vocabulary.nouns:
            yield Link(at + 1, frozenset(roots_of(words)), SYNONYM + 0.1 + sum(draft.worth[first + 1 : at - 1]))
    for one in draft.having if word not in COMMON and len(own) > 2 else ():  # "humid" for `hum`, "heater" for `heat`
        if len(one) > 2 and one != own and one not in COMMON and (word.startswith(one) or one.startswith(own)):
            unlikeness = 0.25 * max(0, len(word) - 2 * len(one))
            yield Link(first + 1, frozenset([one]), SLIP + unlikeness + 2 * draft.reluctance(first, first + 1), True)


def _split_verbs(draft: Draft, first: int) -> Iterator[tuple[int, list[str]]]:
    """For a verb such as that of "hand customers over": where its particle is, and the words of a synonym."""
    for at in range(first + 2, min(first + 5, len(draft.words))):
        if draft.words[at] in PARTICLES:
            yield from ((at, words) for words in SYNONYMS.get((root(draft.words[first]), root(draft.words[at])), ()))


def _names(draft: Draft, links: list[list[Link]], first: int) -> Iterator[Edit]:
    names = draft.vocabulary.names
    for link in links[first]:
        for key in names.containing(tuple(link.roots))[:_MOST_NAMES]:
            if any(map(str.isdigit, key[2:])):
                continue  # arguments cannot be guessed
            for name in [name for name in names.by_roots[key] if name.symbol.isupper()][:1]:
                for match in _extended(draft, links, link, frozenset(key), first + _LONGEST):
                    is_phrase = match.last > first + 1 and (match.is_synonym or not match.roots <= COMMON)
                    if is_phrase or draft.words[first] not in COMMON:
                        yield _edit(draft, first, match, name)
                    if name.symbol == "ACTION" and key[0] not in match.roots:
                        yield from _with_another_verb(draft, first, match, name)


def _with_another_verb(draft: Draft, first: int, match: Link, name: Name) -> Iterator[Edit]:
    """An action may be known by its object: "chug a potion" for `drink_potion`."""
    verb = first - 2 if first > 1 and draft.words[first - 1] in GLUE else first - 1
    if verb in draft.unknown and draft.follows_subject(verb):
        yield _edit(draft, verb, match._replace(cost=match.cost + SLIP, is_synonym=False), name)


def _extended(draft: Draft, links: list[list[Link]], match: Link, key: frozenset[str], limit: int) -> Iterator[Link]:
    """The match, and each way in which later words may say more of the same name."""
    yield match
    between = 0.0
    for at in range(match.last, min(limit, len(draft.words))):
        for link in links[at]:
            is_new = link.roots.isdisjoint(match.roots)
            if link.roots <= key and (is_new or (link.cost and not between)):  # "oxygen saturation" says it twice
                cost = match.cost + between + link.cost / 2  # one word's match makes another's likelier
                yield from _extended(draft, links, Link(link.last, match.roots | link.roots, cost), key, limit)
        word = draft.words[at]
        if not word.isalpha() and word != "-":
            return
        if word not in GLUE:
            between += _MISSING if word in ("more", "some") else draft.worth[at]


def _edit(draft: Draft, first: int, match: Link, name: Name) -> Edit:
    words = subwords(name.text)
    if match.cost == 0 and match.last == first + 1:
        cost = STAND_IN + (
            1 if name.symbol == "COLUMN" else 0.2
        )  # it is a part that was not enough to be read as the name
    else:
        cost = max(match.cost, SYNONYM - 0.2) + _MISSING * len(set(core_of(words)) - match.roots)
    if name.symbol == "ACTION" and all(map(str.isalpha, words)):
        is_noun = first > 0 and draft.words[first - 1] in ("a", "an", "the", "many", "of", "do")
        edit = draft.edit(first, match.last, _spoken(words, draft.words[first]), cost, is_rough=is_noun)
    else:
        edit = draft.edit(first, match.last, name.text, cost, is_rough=name.symbol == "FLAG" and len(words) > 1)
    return edit._replace(name=name.text) if match.is_synonym else edit


def _spoken(words: list[str], model: str) -> str:
    """An action as a verb in the model's form: `give_up` and "quits" give "gives up"."""
    return " ".join([inflected_like(words[0], model), *words[1:]])
