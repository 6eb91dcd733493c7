"""Adjectives that measure a column: "older", "dirtiest", "how confident"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..logic import terms as t
from .doubts.suspicions import is_anothers_age
from .earley import Edge
from .grammar import grammar
from .name_parts import core_of, is_a_derivative, is_anothers, particulars
from .names import WORD
from .vocabulary import Vocabulary
from .words import COMMON, ENGLISH, Token, root, roots_of, subwords

_DEGREES = ("SCALE", "MORE", "MOST")
_ENDING = re.compile(r"(\w{3,}?)(?:(y|ent|ic|id|ed|able)|(ier)|(iest))")

ADJECTIVES: dict[str, list[tuple[str, bool, str]]] = {}  # the degree, the direction, and words for the column
for _words, _columns in ENGLISH["scales"].items():
    for _is_high, _side in zip((True, False), _words.split("/"), strict=True):
        for _degree, _word in zip(_DEGREES, _side.split(), strict=True):
            ADJECTIVES.setdefault(_word, []).append((_degree, _is_high, _columns))


_MEASURED = frozenset(roots_of(["temperature", "speed", "age", "distance", "weight", "price"]))
_MOVING = frozenset(roots_of(["go", "move", "drive", "travel", "fly", "walk"]))


class Scale(NamedTuple):
    """What an adjective such as "older" or "shortest" measures."""

    term: t.Term
    is_high: bool


def scales(vocabulary: Vocabulary, tokens: Sequence[Token]) -> Iterator[Edge]:
    words = [token.word for token in tokens]
    for index, word in enumerate(words):
        for degree, is_high, about in ADJECTIVES.get(word, ()):
            columns = vocabulary.about(about, vocabulary.numeric)
            is_named = any(len(subwords(name)) > 1 and subwords(name)[0] in words for name in columns)  # `snake_length`
            if about.startswith("length") and vocabulary.has_order and not is_named:
                yield Edge(degree, index, index + 1, Scale(t.Length(vocabulary.clock), is_high), WORD)
            if about.startswith(("duration", "length")) and not columns and not vocabulary.has_episodes:
                times = [name for name in vocabulary.numeric if vocabulary.is_a_time(t.Column(name))]
                for name in times[:2]:
                    is_said = any(root(other) in particulars(name, ()) for other in words)  # "days to process"
                    doubt = "" if is_said else f"{word!r} may not be about {name}."
                    yield Edge(degree, index, index + 1, Scale(t.Column(name), is_high), WORD + 1, doubt=doubt)
            for name in columns:
                if is_anothers(roots_of(words), name):
                    continue
                doubt, before = _doubt(vocabulary, words, index, about, name), words[index - 1]
                yield Edge(degree, index, index + 1, Scale(t.Column(name), is_high), WORD + 1, doubt=doubt)
                if index and degree == "SCALE" and before in ("more", "less"):  # "more expensive"
                    scale = Scale(t.Column(name), is_high == (before == "more"))
                    yield Edge("MORE", index - 1, index + 1, scale, 2 * WORD + 1, doubt=doubt)
        if word not in ADJECTIVES and word not in COMMON and word not in grammar().words:
            yield from _derived(vocabulary, words, index)


def _doubt(vocabulary: Vocabulary, words: list[str], index: int, about: str, column: str) -> str:
    """A distance or a size is of something, which must be said: "How far is the key?" is not `goal_distance`."""
    said = set(map(root, words))
    is_to_something = words[index - 1] == "how" or not {"from", "to"}.isdisjoint(words[index:])
    is_elsewhere = about == "distance" and is_to_something and not said.issuperset(particulars(column, ()))
    owners = set(particulars(column, ())) - vocabulary.nouns.keys()
    is_elsewhere |= about == "size amount" and bool(owners) and said.isdisjoint(owners)
    is_elsewhere |= about.startswith("duration") and not said.isdisjoint(_MOVING)  # "How fast was it going?"
    is_elsewhere |= is_a_derivative(roots_of(about.split()), column, said)
    head = core_of(subwords(column))[-1]  # `battery_temp` is not how full it is
    is_elsewhere |= head not in roots_of(about.split()) and head in _MEASURED
    return f"{words[index]!r} may not be about {column}." if is_elsewhere or is_anothers_age(column, said) else ""


def _derived(vocabulary: Vocabulary, words: list[str], index: int) -> Iterator[Edge]:
    """An adjective that is made from the one word that says what a column holds."""
    word, before = words[index], words[index - 1] if index else ""
    if not (match := _ENDING.fullmatch(word)):
        return
    stems = {root(word), root(match[1]), root(match[1] + "e"), root(match[1] + "y")}
    for name in vocabulary.numeric:
        core = set(
            core_of([part for part in subwords(name) if part not in ("level", "score", "index", "speed")] or [name])
        )
        if len(core) == 1 and core <= stems and word not in subwords(name):
            is_high = before not in ("less", "least")
            if match[2] and before in ("more", "less", "most", "least"):
                degree = "MORE" if before in ("more", "less") else "MOST"
                yield Edge(degree, index - 1, index + 1, Scale(t.Column(name), is_high), 2 * WORD + 1)
            else:
                degree = "SCALE" if match[2] else "MORE" if match[3] else "MOST"
                yield Edge(degree, index, index + 1, Scale(t.Column(name), True), WORD + 1)
