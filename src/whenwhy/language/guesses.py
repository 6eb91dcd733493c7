"""What some words might have been meant as: a near spelling, a likely synonym, a name, or nothing at all."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .grammar import grammar
from .lattice import Lattice
from .names import PART, core_of, roots_of
from .scales import ADJECTIVES
from .words import COMMON, ENGLISH, GLUE, GRAMMAR, inflected_like, root, subwords

# What each kind of guess costs. The offer whose guesses cost least comes first.
_SYNONYM, _KIN, _SLIP, _ASIDE, _PARAPHRASE, _STAND_IN, _OMISSION = 1.0, 1.2, 1.2, 1.5, 1.9, 2.8, 1.8
_KNOWN = 0.6  # besides, for changing a word that means something as it is
_DEAREST_OMISSION = 9.0
_LONGEST_NAME = 7
_MOST_OF_A_KIND = 4
_MOST_NAMES = 200
_NAMES = ("ACTION", "FLAG", "VALUE", "LABEL", "COLUMN", "NUMBER", "NAME")
_PAUSES = frozenset(",.:;!?-")

_THESAURUS = tomllib.loads((GRAMMAR / "thesaurus.toml").read_text(encoding="utf-8"))
_TELLING, _OPENERS, _PARTICLES = (frozenset(_THESAURUS[key].split()) for key in ("telling", "openers", "particles"))


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(root, phrase.replace("-", "_-_").split("_")))


_SYNONYMS: dict[tuple[str, ...], list[str]] = defaultdict(list)
for _group in _THESAURUS["synonyms"]["groups"]:
    for _phrase in _group.split():
        _SYNONYMS[_key(_phrase)] += [other for other in _group.split() if other != _phrase]
_PARAPHRASES: dict[tuple[str, ...], list[str]] = defaultdict(list)
for _meant, _phrases in _THESAURUS["paraphrases"].items():
    for _phrase in _phrases.split():
        _PARAPHRASES[_key(_phrase)].append(_meant)


class Edit(NamedTuple):
    first: int
    last: int  # the token after the last
    typed: str
    text: str
    cost: float
    name: str = ""  # that for which the typed words are a synonym
    is_rough: bool = False  # whether it may leave the words ungrammatical


class Link(NamedTuple):
    """Some tokens that may stand for some of a name's words."""

    last: int
    roots: frozenset[str]
    cost: float
    is_synonym: bool = False


class Guesser:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.tokens, self.vocabulary = lattice, lattice.tokens, lattice.vocabulary
        self._words = [token.word for token in self.tokens]
        self._having = lattice.vocabulary.names.having
        self._unknown = set(lattice.unknown())
        whole = (edge for edge in lattice.edges if edge.symbol in _NAMES and edge.cost < PART)
        self._named = {at for edge in whole for at in range(edge.start, edge.end)}

    def omissions(self) -> Iterator[Edit]:
        """Talk around the question is cheap to leave out. Within it, each word costs what it tells."""
        words, size = self._words, len(self._words)
        pauses = [
            at for at in range(size - 1) if words[at] in _PAUSES and self.tokens[at].end < self.tokens[at + 1].start
        ]
        for start in range(1, size):
            if start - 1 in pauses or words[start] in _OPENERS or words[start] == "i":
                yield self._aside(0, start, start - 1 in pauses)
        for at in pauses:
            yield self._aside(at + (words[at] in "?."), size - (words[-1] == "?"), True)
        for first in range(size):
            cost = _OMISSION
            for last in range(first + 1, size + 1):
                cost += self._worth[last - 1]
                if cost > _DEAREST_OMISSION:
                    break
                if self.lattice.chunk(first)[0] == first and self.lattice.chunk(last - 1)[1] == last:
                    is_tidy = self._unknown.issuperset(range(first, last)) and words[last - 1].endswith("ly")
                    yield self._edit(first, last, "", cost)._replace(is_rough=not is_tidy)

    def replacements(self) -> Iterator[Edit]:
        for first, last in self.lattice.unknown_stretches():
            yield from self._for_unknown(first, last)
        for first, word in enumerate(self._words):
            yield from sorted(self._names(first), key=lambda edit: edit.cost)[: 2 * _MOST_OF_A_KIND]
            yield from self._split_verbs(first)
            for last, key in self._phrases(first):
                for text in _PARAPHRASES.get(key, ()):
                    cost = _PARAPHRASE + self._reluctance(first, last) - 0.3 * (last - first - 1)
                    yield self._edit(first, last, inflected_like(text, word), cost)._replace(is_rough=word in COMMON)
            if word.isalpha() and word not in COMMON and self._worth[first] < 3:
                for rank, text in enumerate(_THESAURUS["stand_ins"].split()):
                    yield self._edit(first, first + 1, text, _STAND_IN + 0.02 * rank)._replace(is_rough=True)

    @cached_property
    def _worth(self) -> list[float]:
        """What is lost with each token: much with a name or a number, and little with "the"."""
        worth = [3.0 if word in _TELLING else 0.2 if word in COMMON or word in _PAUSES else 0.6 for word in self._words]
        for at, word in enumerate(self._words):
            if word.endswith("est") and len(word) > 5:
                worth[at] = 3.0
            elif word in _OPENERS and (at == 0 or self._words[at - 1] in _PAUSES):
                worth[at] += 2.0  # it says what kind of question this is
        for edge in self.lattice.edges:
            for at in range(edge.start, edge.end):
                if edge.symbol in _NAMES and self._words[at] not in (*COMMON, "right"):
                    worth[at] = max(worth[at], 5.0 if at in self._named else 2.0)
                elif edge.symbol in ("MORE", "MOST", "ORDINAL"):
                    worth[at] = max(worth[at], 3.0)
        for at, links in enumerate(self._links):
            if links and self._words[at] not in COMMON:
                worth[at] = max(worth[at], 1.5)
        return worth

    def _aside(self, first: int, last: int, is_set_off: bool) -> Edit:
        """A sentence of its own may name things without being a part of the question."""
        is_sentence = self._words[last - 1 if first == 0 else first - 1] in ".?!"
        share = 0.1 if is_sentence else 0.5 if is_set_off else 0.9
        loss = sum(worth if worth > 1 else 0.1 for worth in self._worth[first:last])
        is_asking = self._words[first] in ("what", "how", "which", "why") or (
            first == 0 and self._words[last - 1] == "?"
        )
        return self._edit(first, last, "", _ASIDE + share * loss + (2 if is_asking else 0))

    def _reluctance(self, first: int, last: int) -> float:
        """A name or a small word is seldom meant as something else."""
        if last > first + 1 or first in self._unknown:
            return 0
        if first in self._named or self._words[first] in COMMON:
            return 3 * _KNOWN
        return 2 * _KNOWN if root(self._words[first]) in self._having else _KNOWN

    def _phrases(self, first: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        for last in range(first + 1, min(first + 3, len(self._words)) + 1):
            yield last, tuple(map(root, self._words[first:last]))

    @cached_property
    def _links(self) -> list[list[Link]]:
        return [
            [link for link in self._links_from(first) if link.roots <= self._having.keys()]
            for first in range(len(self._words))
        ]

    def _links_from(self, first: int) -> Iterator[Link]:
        word = self._words[first]
        if word in GLUE or not word.isalpha():
            return
        own = root(word)
        yield Link(first + 1, frozenset([own]), 0)
        for last, key in self._phrases(first):
            for rank, other in enumerate(_SYNONYMS.get(key, ())):
                cost = _SYNONYM + 0.01 * rank + self._reluctance(first, last)
                yield Link(last, frozenset(roots_of(other.split("_"))), cost, True)
            initials = "".join(word[0] for word in self._words[first:last])  # "blood pressure" for `bp`
            if len(initials) > 1 and initials not in COMMON and COMMON.isdisjoint(self._words[first : last - 1]):
                yield Link(last, frozenset([initials]), _SYNONYM)
        if word not in COMMON and len(own) > 2:  # "util" and "utilisation", "heater" and "heat"
            for one in self._having:
                if len(one) > 2 and one != own and (word.startswith(one) or one.startswith(own)) and one not in COMMON:
                    cost = _KIN + 2 * self._reluctance(first, first + 1) + 0.25 * max(0, len(word) - 2 * len(one))
                    yield Link(first + 1, frozenset([one]), cost, True)

    def _names(self, first: int) -> Iterator[Edit]:
        """The names that the words from here on resemble, with other words among them or some of their own missing."""
        names = self.vocabulary.names
        for link in self._links[first]:
            for key in names.containing(tuple(link.roots))[:_MOST_NAMES]:
                for name in [name for name in names.by_roots[key] if name.symbol.isupper()][:1]:
                    core = set(core_of(subwords(name.text)))
                    for match in self._extended(link, frozenset(key), first + _LONGEST_NAME):
                        is_single = match.last == first + 1
                        if (is_single and self._words[first] in COMMON) or match.roots <= COMMON - core:
                            continue
                        cost = max(match.cost, _SYNONYM - 0.2) + 0.3 * len(core - match.roots)
                        if not match.cost and is_single:
                            cost += _STAND_IN - _SYNONYM  # a part that was not enough to be read as the name
                        text = _spoken(name.text, self._words[first]) if name.symbol == "ACTION" else name.text
                        is_noun = first > 0 and self._words[first - 1] in ("a", "an", "the")
                        is_rough = is_noun if name.symbol == "ACTION" else name.symbol == "FLAG" and "_" in text
                        edit = self._edit(first, match.last, text, cost)
                        yield edit._replace(
                            name=name.text if match.is_synonym else "", is_rough=is_rough
                        )

    def _extended(self, match: Link, key: frozenset[str], limit: int) -> Iterator[Link]:
        yield match
        between = 0.0
        for at in range(match.last, min(limit, len(self._words))):
            for link in self._links[at]:
                if link.roots <= key - match.roots:
                    cost = match.cost + between + link.cost / 2  # one word's match makes another's likelier
                    yield from self._extended(Link(link.last, match.roots | link.roots, cost), key, limit)
            word = self._words[at]
            if not word.isalpha() and word != "-":
                return
            between += 0 if word in GLUE else 0.3 if word in ("more", "some") else self._worth[at]

    def _split_verbs(self, first: int) -> Iterator[Edit]:
        """ "Hand customers over" is "hand over customers"."""
        for at in range(first + 2, min(first + 5, len(self._words))):
            if self._words[at] in _PARTICLES or self._words[at] == "home":
                for other in _SYNONYMS.get((root(self._words[first]), root(self._words[at])), ()):
                    if all(one in self._having for one in _key(other)):
                        text = f"{other.replace('_', ' ')} {self.lattice.typed(first + 1, at)}"
                        yield self._edit(first, at + 1, text, _SYNONYM)

    def _for_unknown(self, first: int, last: int) -> Iterator[Edit]:
        typed = self.lattice.typed(first, last).lower()
        yield from sorted(self._spellings(first, last), key=lambda edit: edit.cost)[:_MOST_OF_A_KIND]
        for cut in range(2, min(len(typed) - 1, 20)):  # "uptrend", "howmany"
            if all(root(half) in self._having or half in grammar().words for half in (typed[:cut], typed[cut:])):
                is_named = root(typed[:cut]) in self._having and root(typed[cut:]) in self._having
                yield self._edit(first, last, f"{typed[:cut]} {typed[cut:]}", _SYNONYM if is_named else _STAND_IN)
        for text in self.lattice.longer_names(first, last)[:3]:
            yield self._edit(first, last, text, _SLIP + 1)
        if typed.isalpha():
            for text in self._only_names:
                yield self._edit(first, last, text, _STAND_IN + 0.2)._replace(is_rough=True)

    @cached_property
    def _only_names(self) -> list[str]:
        """The one action, flag or number that the question does not name, of each kind that has just one."""
        named = [edge.value for edge in self.lattice.edges if edge.symbol in _NAMES]
        kinds: dict[str, list[str]] = defaultdict(list)
        for name in self.vocabulary.entries:
            is_possible = name.symbol in ("ACTION", "FLAG") or name.text in self.vocabulary.numeric
            if is_possible and not name.is_phrase and len(kinds[name.symbol]) < 2 and name.value not in named:
                kinds[name.symbol].append(name.text)
        return [texts[0] for texts in kinds.values() if len(texts) == 1]

    def _spellings(self, first: int, last: int) -> Iterator[Edit]:
        typed = self.lattice.typed(first, last).lower()[:200]
        known = {entry.text.lower(): entry.text for entry in self.vocabulary.entries}
        own = {word for text in known.values() for word in subwords(text)} | {*self.vocabulary.noun_words}
        if typed.isalpha():
            general = {*grammar().words, *COMMON, *ENGLISH["spellings"], *ENGLISH["nouns"]["agent"].split()}
            for word in sorted(own | general | set(ADJECTIVES)):
                known.setdefault(word, word)
                known.setdefault(inflected_like(word, typed), inflected_like(word, typed))
        most = 1 if len(typed) < 5 else 2 + len(typed) // 12
        near = process.extract(typed, list(known), scorer=OSA.distance, score_cutoff=most, limit=12)
        for word, distance, _ in near:
            # People drop, double and swap letters more often than they write a wrong one, and seldom miss the first.
            is_slip = set(typed) <= set(word) or (set(word) <= set(typed) and len(word) > 3) or len(typed) > 6
            cost = _SLIP + (distance - 1) * 6 / len(typed) + (0 if is_slip else 1.2) + (0 if word[0] == typed[0] else 1)
            is_familiar = word in COMMON or root(word) in self._having
            cost += 0 if is_familiar else 0.2
            yield self._edit(first, last, known[word], cost if typed.isalpha() else distance)
        stems = {root(word): word for word in sorted(own)}  # "resusitation" for `resuscitate`
        for stem, _, _ in process.extract(root(typed), list(stems), scorer=OSA.distance, score_cutoff=1, limit=2):
            if len(stem) > 4:
                yield self._edit(first, last, stems[stem], _SLIP + 0.3)._replace(is_rough=True)

    def _edit(self, first: int, last: int, text: str, cost: float) -> Edit:
        return Edit(first, last, self.lattice.typed(first, last), text, cost)


def _spoken(action: str, model: str) -> str:
    """An action's name as a verb in the model's form: `give_up` and "quits" give "gives up"."""
    words = subwords(action)
    if not words or not all(map(str.isalpha, words)):
        return action
    return " ".join([inflected_like(words[0], model), *words[1:]])
