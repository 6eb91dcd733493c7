"""Finds names in a question as people write them: exactly, respelled, in other word forms, or by a part."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from ..logic.formulas import And, Do, Formula, Not
from .earley import Edge
from .name_parts import LINKS, OPPOSITES, cores, is_a_complement, is_about_presence, is_anothers, keeps_restriction
from .units import UNITS, unit_of
from .words import (
    COMMON,
    GLUE,
    NEGATIONS,
    NUMBER,
    Token,
    is_inflected,
    is_plural,
    normalise,
    root,
    roots_in,
    roots_of,
    subwords,
)

# Beside the cost of a word of the grammar, these decide what words are when they could be several things.
WORD, EXACT, INFLECTED, COMMON_WORD, PART = 20, 12, 17, 23, 27
UNSUITED = 12  # what a name costs besides, where its form does not suit its place

_LOOK_ALIKES = str.maketrans("lio", "110")
_SEPARATORS = frozenset("-_.:/,")
_RELUCTANCE = {"FLAG": 4, "VALUE": 1, "COLUMN": 1}
_MOST_CANDIDATES = 6
_MOST_FITTING = 1_000  # a part of more names than this stands for none
_LONGEST_OBJECT = 4
_MOST_TOKENS = 40
_REMEMBERED = 1_000
_OPPOSITE = "un"  # stands for the denial in a word such as "inactive" or "closed"
_LETTER_A = "A"
_LINKING = LINKS | {"already", "got", "still"}  # as in "conflicts still open", for `open_conflicts`
_BETWEEN = GLUE | NEGATIONS | _LINKING | {_OPPOSITE}
_COMMON_ROOTS = frozenset(map(root, COMMON))


class Name(NamedTuple):
    text: str  # the log's own, or a glossary's phrase
    symbol: str  # ACTION, FLAG, VALUE or COLUMN
    value: Any
    surcharge: int = 0
    is_phrase: bool = False
    has_parts: bool = True  # False where a part would mean something else, as "claim" of `claim_id`


class Names:
    def __init__(self, names: Collection[Name], nouns: Collection[str]) -> None:
        """The roots of some `nouns` may stand inside a name: "send the patient home" is `send_home`."""
        self._nouns = nouns
        self._exact: dict[str, list[Name]] = defaultdict(list)
        self._spelled: dict[str, list[Name]] = defaultdict(list)
        self.by_roots: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        self._by_core: dict[frozenset[str], list[Name]] = defaultdict(list)
        self.by_verb: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self.having: dict[str, set[tuple[str, ...]]] = defaultdict(set)  # for a root, the keys of `by_roots`
        self._has_phrases = any(name.is_phrase for name in names)
        self._longest = 1
        self._matches = lru_cache(_REMEMBERED)(self._matching)  # a part of thousands of names is slow to judge
        for name in names:
            text = normalise(name.text).strip()
            self._exact[text].append(name)
            words = _with_letters(subwords(text))
            self._longest = min(_MOST_TOKENS, max(self._longest, 2 * len(words) + 4))
            if words and not NUMBER.fullmatch(text.strip("-+<>=")):  # "under 45" is not the band `45+`
                self._spelled[_spelling(words).translate(_LOOK_ALIKES)].append(name)
                is_a_number = name.symbol == "COLUMN" and words[1:] and words[-1] == "no"  # `lap_no` denies nothing
                roots = roots_of([*words[:-1], "number"] if is_a_number else words)
                self.by_roots[roots].append(name)
                if name.symbol == "ACTION" and len(roots) > 1 and not _has_arguments(roots):
                    self.by_verb[roots[0]].append(roots)
                if name.symbol in ("COLUMN", "FLAG") and name.has_parts and not _has_arguments(roots):
                    for core in cores(text):
                        self._by_core[core | {_LETTER_A}.intersection(words)].append(name)
                for one in roots:
                    self.having[one].add(roots)
        self._letters = " ".join(self._spelled)
        self._inner_roots = {*self.having, *nouns, *(one for core in self._by_core for one in core)}

    def edges(self, text: str, tokens: Sequence[Token]) -> Iterator[Edge]:
        pieces = [self._pieces(token, text[token.start : token.end]) for token in tokens]
        yield from self._edges(text, tokens, pieces)
        for index in range(len(tokens)):
            for words in self._meant(tokens, index):
                first = max(0, index - self._longest)
                changed = [*pieces[first:index], words, *pieces[index + 1 : index + self._longest]]
                for edge in self._edges(text, tokens[first : first + len(changed)], changed):
                    is_enough = words[0] == _OPPOSITE or edge.end - edge.start > 1
                    if edge.symbol == "FLAG" and edge.start <= index - first < edge.end and is_enough:
                        yield edge._replace(start=edge.start + first, end=edge.end + first, cost=edge.cost + 1)

    def _meant(self, tokens: Sequence[Token], index: int) -> list[list[str]]:
        """What a word may stand for in a flag: "closed" denies "open", and "one" is the thing just spoken of."""
        word = tokens[index].word
        if word == "one":
            return [[earlier.word] for earlier in tokens[:index] if root(earlier.word) in self.having][-1:]
        stripped = re.sub(r"^(un|non|in|im|dis)(?=\w{4})", "", word)
        opposites = sorted({*OPPOSITES.get(word, ()), stripped} - {word})
        return [[_OPPOSITE, other] for other in opposites if root(other) in self.having]

    def is_a_verb(self, one: str) -> bool:
        """Whether a root is the first of an action's several."""
        return one in self.by_verb

    def halves(self, tokens: Sequence[Token]) -> Iterator[Edge]:
        """An action whose words stand apart, as in "add a book to the cart" and "was the cart ever emptied"."""
        for start, token in enumerate(tokens):
            for key in self.by_verb.get(root(token.word), ()):
                for action in (name.value for name in self.by_roots[key] if name.symbol == "ACTION"):
                    yield from _around_an_object(tokens, start, key[1:], action)
                    if is_inflected(token.word) and not all(one in self._nouns for one in key[1:]):
                        yield from _after_its_object(tokens, start, key[1:], action)

    def _edges(self, text: str, tokens: Sequence[Token], pieces: list[list[str]]) -> Iterator[Edge]:
        for start in range(len(tokens)):
            words: list[str] = []
            depth, is_whole = 0, bool(pieces[start])
            for end in range(start + 1, min(len(tokens), start + self._longest) + 1):
                last, typed = tokens[end - 1], text[tokens[start].start : tokens[end - 1].end]
                words += pieces[end - 1]
                if not all(map(self._may_be_in_a_name, pieces[end - 1])):
                    break
                depth += (last.word in "([") - (last.word in ")]")
                if not pieces[end - 1] and (depth < 0 or not _may_separate(text, last, depth)):
                    is_whole = False  # only an exact name can go on from here
                is_loose = is_whole and not depth and bool(pieces[end - 1] or last.word in ")]")
                for name, cost, remark in self._matches(typed, tuple(words) if is_loose else ()):
                    yield Edge(name.symbol, start, end, name.value, cost + name.surcharge, remark)

    def _matching(self, typed: str, words: tuple[str, ...]) -> list[tuple[Name, int, str]]:
        """The names that some text may be, each with its cost and a remark. Without words, only exact ones."""
        found = list(self._exactly(typed))
        taken = {name.symbol for name, _, _ in found}
        found += [match for match in self._loosely(typed, list(words)) if match[0].symbol not in taken] if words else []
        is_common = typed.lower().removesuffix("s") in COMMON or typed.lower() in COMMON
        matches = []
        for name, cost, remark in found:
            cost = max(cost, COMMON_WORD) if is_common else cost
            is_a_denial = name.symbol != "ACTION" and typed.partition(" ")[0].lower() in NEGATIONS
            if cost == EXACT and typed != name.text and is_a_denial:
                cost += 2 * WORD  # "not open" denies `open` sooner than it spells `not-open`
            matches.append((name, cost, remark))
        return matches

    def _may_be_in_a_name(self, word: str) -> bool:
        """As one of its words, between them, or as some of its letters: "pick" and "up" spell `pickup`."""
        if len(word) < 2 or not word.isalpha() or word in _BETWEEN or root(word) in self._inner_roots:
            return True
        return any(form.translate(_LOOK_ALIKES) in self._letters for form in (word, root(word)))

    def _pieces(self, token: Token, typed: str) -> list[str]:
        """A token's words as names have them: "PnL" is one, and "'s" is "is"."""
        if typed == _LETTER_A and token.start and _LETTER_A in self.having:
            return [_LETTER_A]
        if token.word[0] == "'" or token.word == "not":
            return ["is" if token.word[0] == "'" else "not"]
        words = subwords(token.word)
        return words if all(root(word) in self.having for word in words) else subwords(typed)

    def _exactly(self, typed: str) -> Iterator[tuple[Name, int, str]]:
        if typed not in self._exact and re.fullmatch(r"-?\d+\.0*", typed):
            typed = typed.partition(".")[0]
        for name in self._exact.get(typed, ()):
            yield name, COMMON_WORD + 2 if NUMBER.fullmatch(typed) else EXACT, ""

    def _loosely(self, typed: str, words: list[str]) -> Iterator[tuple[Name, int, str]]:
        """Of each kind of name, only those that are found in the first way that finds any."""
        taken: set[str] = set()
        is_a_verb = len(words) == 1 and self.is_a_verb(root(words[0]))
        for names, cost in self._ways(typed, words):
            for name in names:
                if is_a_verb and cost == INFLECTED and name.symbol == "VALUE":
                    yield name._replace(surcharge=1), PART, ""  # "booking" is as likely `book_trip` as `booked`
                elif name.symbol not in taken:
                    is_noted = (
                        cost == EXACT
                        and not name.is_phrase
                        and typed.lower() not in (name.text.lower(), " ".join(subwords(name.text)))
                    )
                    yield name, cost, f"I took {typed} for {name.text}." if is_noted else ""
            taken.update(name.symbol for name in names)

    def _ways(self, typed: str, words: list[str]) -> Iterator[tuple[list[Name], int]]:
        spelling = _spelling(words)
        if alike := self._spelled.get(spelling.translate(_LOOK_ALIKES)):
            yield [name for name in alike if _spelling(subwords(name.text)) == spelling], EXACT
            if any(map(str.isdigit, spelling)) and len(spelling) > 2:
                yield alike, EXACT
        if len(words) == 1 and is_plural(words[0]):  # "estops" for `E_STOP`
            joined = self._spelled.get(words[0][:-1].translate(_LOOK_ALIKES), [])
            yield [name for name in joined if len(subwords(name.text)) > 1], INFLECTED
        if words[0] in GLUE or words[-1] in GLUE or re.search(r"\w\(", typed):
            return
        roots = roots_of(self._compounded(words))
        bare = tuple(one for one in roots if one not in self._nouns or one in (roots[0], roots[-1]))
        denials = [one for one in roots if one in NEGATIONS or one == _OPPOSITE]
        is_denied = len(denials) == 1 and roots[0] not in NEGATIONS and roots[-1] not in NEGATIONS
        positive = tuple(one for one in roots if one not in denials)
        is_a_clause = not {"do", "does", "did"}.isdisjoint(words)  # "tokens does a run use" is not `tokens_used`
        has_a_noun = bare != roots and not is_a_clause
        yield self._by_gist(roots, words) or (self._by_gist(bare, words) if has_a_noun else []), INFLECTED
        if "_" not in typed and len(set(roots)) == len(roots) and (len(words) == 1 or not COMMON.issuperset(words)):
            linked = [word for word in words[1:-1] if word not in _LINKING]  # "time on site" for `site_time_s`
            core = roots_of([words[0], *linked, words[-1]]) if len(words) > 2 else roots
            yield self._by_core.get(frozenset(core), []), INFLECTED + 2
            if len(words) > 2 and self.is_a_verb(core[0]):  # "charge from the grid"
                yield [name for name in self.by_roots.get(core, ()) if name.symbol == "ACTION"], PART
        if is_denied:
            yield _denied(self._by_gist(positive, words), denials[0]), INFLECTED
        if "_" not in typed:
            yield self._by_part(roots, is_a_participle=len(words) == 1 and words[0].endswith("ed")), PART
        if "_" not in typed and is_denied:
            yield _denied(self._by_part(positive), denials[0]), PART

    def _compounded(self, words: list[str]) -> list[str]:
        """ "Looking up the policy" has the "lookup" of `lookup_policy`."""
        if len(words) > 1 and root(words[0]) not in self.having and root(words[0]) + words[1] in self.having:
            return [root(words[0]) + words[1], *words[2:]]
        return words

    def _by_gist(self, roots: tuple[str, ...], words: list[str]) -> list[Name]:
        """The same words in any form and, unless there are arguments among them, in any order."""
        names = self.by_roots.get(roots, [])
        are_deeds = words[-1].endswith(("ing", "ings", "ions"))  # "door openings" are `open_door` before `door_open`
        if (not names or are_deeds) and len(roots) > 1 and not _has_arguments(roots):
            names = [name for key in self.containing(roots) if len(key) == len(roots) for name in self.by_roots[key]]
        if len(words) > 1:  # "picking up" for `pickup`, and "page the on-call" for `page_oncall`
            verb = roots[0] if words[0].endswith(("ing", "ed", "s")) else words[0]
            for rest in (words[1:], [word for word in words[1:] if word not in ("a", "an", "the")]):
                joined = self._spelled.get(_spelling([verb, *rest]).translate(_LOOK_ALIKES), [])
                names = names + [name for name in joined if name not in names]
        # A verb's forms name the action sooner than the flag that it sets.
        return [name._replace(surcharge=name.surcharge + _RELUCTANCE.get(name.symbol, 0)) for name in names]

    def _by_part(self, roots: tuple[str, ...], is_a_participle: bool = False) -> list[Name]:
        """Where a part fits several names, each is a meaning, and so none is answered. Actions may be a family."""
        nouns = () if is_a_participle and self.is_a_verb(roots[0]) else self._nouns  # "issued" is not "an issue"
        is_telling = any(len(one) > 1 and one.isalpha() and one not in _COMMON_ROOTS for one in roots)
        is_telling |= roots[0] in LINKS and _has_arguments(roots) and len(roots) > 2  # "at l-2-2"
        if not is_telling and (len(roots) <= 2 or not self._has_phrases):
            return []
        keys = self.containing(roots)
        if len(keys) > _MOST_FITTING and not self._has_phrases:
            return []
        keys = [key for key in keys if NEGATIONS.intersection(key) <= set(roots)]
        if _has_arguments(roots):
            keys = [key for key in keys if f" {' '.join(roots)} " in f" {' '.join(key)} "]
        by_symbol: dict[str, list[Name]] = defaultdict(list)
        for key in keys:
            for name in self.by_roots[key]:
                if (is_telling or (name.is_phrase and len(roots) > 2)) and _may_stand_for(roots, key, name, nouns):
                    by_symbol[name.symbol].append(name)
        flags = sum(name.symbol == "FLAG" and not name.is_phrase for key in keys for name in self.by_roots[key])
        # "Pain" may as well be `pain_level` as `has_chest_pain`, and "points" `point_won` as `break_point`.
        if by_symbol["COLUMN"] or flags > len(by_symbol["FLAG"]):
            by_symbol["FLAG"] = [
                name for name in by_symbol["FLAG"] if name.is_phrase or is_about_presence(roots, name.text)
            ]
        is_measured = any(unit_of(name.text) for name in by_symbol["COLUMN"])  # "solar" is `solar_kw`
        if (is_measured or flags > len(by_symbol["FLAG"])) and not self.is_a_verb(
            roots[0]
        ):  # nor then the object of an action
            by_symbol["ACTION"] = [name for name in by_symbol["ACTION"] if name.is_phrase]
        if family := _family(by_symbol["ACTION"], roots):
            by_symbol["ACTION"] = [family]
        for symbol, names in by_symbol.items():
            if len(names) > 1 and any(
                symbol != "COLUMN" and not name.is_phrase and _has_arguments(subwords(name.text)) for name in names
            ):
                names.clear()  # `pick-up` needs its arguments
        return [name for names in by_symbol.values() for name in names[:_MOST_CANDIDATES]]

    def containing(self, roots: tuple[str, ...]) -> list[tuple[str, ...]]:
        is_repeated = len(set(roots)) < len(roots) and not _has_arguments(roots)
        if is_repeated or not all(one in self.having for one in roots):
            return []
        return sorted(set.intersection(*(self.having[one] for one in roots)))


def _around_an_object(tokens: Sequence[Token], verb: int, rest: tuple[str, ...], action: Do) -> Iterator[Edge]:
    for first in range(verb + 2, min(len(tokens), verb + _LONGEST_OBJECT + 2)):
        for end in range(first + 1, min(len(tokens), first + len(rest) + 3) + 1):
            words = [later.word for later in tokens[first:end]]
            if words[-1] not in GLUE and roots_of(words) == rest:
                yield Edge("VERB", verb, verb + 1, action, WORD)
                yield Edge("REST", first, end, action, INFLECTED)


def _after_its_object(tokens: Sequence[Token], verb: int, rest: tuple[str, ...], action: Do) -> Iterator[Edge]:
    for end in range(max(verb - _LONGEST_OBJECT, len(rest)), verb):
        if roots_of([earlier.word for earlier in tokens[end - len(rest) : end]]) == rest:
            yield Edge("OBJECT", end - len(rest), end, action, INFLECTED)
            yield Edge("PARTICIPLE", verb, verb + 1, action, WORD)


def _may_stand_for(part: tuple[str, ...], key: tuple[str, ...], name: Name, nouns: Collection[str]) -> bool:
    if name.symbol == "COLUMN" and (is_anothers(part, name.text) or is_a_complement(part, name.text)):
        return False
    if name.symbol == "COLUMN" or name.is_phrase or not name.has_parts or _has_arguments(key):
        return name.has_parts
    return keeps_restriction(part, name.text, name.symbol == "FLAG", nouns)


def _with_letters(words: list[str]) -> list[str]:
    """The "a" of `load_a` or `load_a_pct` is no article."""
    last = len(words) - (2 if words[-1:] and words[-1] in UNITS else 1)
    return [_LETTER_A if word == "a" and 0 < at >= last else word for at, word in enumerate(words)]


def _spelling(words: Sequence[str]) -> str:
    """What is left of a name without case and separators. Digits stay apart, so `2 1` is not `21`."""
    return re.sub(r"(?<![\dlio]) | (?![\dlio]\b|\d)|(?<=[a-z][lio]) ", "", " ".join(words).lower())


def _may_separate(text: str, token: Token, depth: int) -> bool:
    """Outside brackets a comma or a full stop ends a name: "a, b" is never `a_b`."""
    if token.word in "([)]" or (depth and token.word in _SEPARATORS):
        return True
    return token.word in _SEPARATORS and " " not in text[token.start - 1 : token.end + 1]


def _has_arguments(roots: Sequence[str]) -> bool:
    return any(one.isdigit() for one in roots)


def _denied(names: list[Name], denial: str) -> list[Name]:
    flags = [name for name in names if name.symbol == "FLAG"]
    return [name._replace(value=opposite(name.value) if denial == _OPPOSITE else Not(name.value)) for name in flags]


def opposite(formula: Formula) -> Formula:
    """A negation that the asker did not say. "Episodes with a flat tyre" have one at some step, not at all of them."""
    return And((Not(formula),))


def _family(actions: list[Name], roots: tuple[str, ...]) -> Name | None:
    """`turn_left` and `turn_right` are both "turn". Bare names with arguments are too unlike to be pooled unasked."""
    members = sorted({member for action in actions for member in action.value.names})
    for action in actions:
        own = roots_in(action.text)
        if own[: len(roots)] != roots or (_has_arguments(own) and not action.is_phrase):
            return None
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*members, strict=False))
    prefix = re.match(r".*?[_( ]|.*[\W_]|[A-Za-z][a-z]+|", "".join(letters[0] for letters in shared))
    if len(actions) < 2 or not prefix or not prefix[0]:
        return None
    return Name(f"{prefix[0]}*", "ACTION", Do(f"{prefix[0]}*", tuple(members)))
