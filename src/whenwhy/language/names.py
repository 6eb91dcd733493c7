"""Finds names in a question as people write them: exactly, respelled, in other word forms, or by a part."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

from ..logic.formulas import Do, Not
from .earley import Edge
from .words import COMMON, GLUE, NEGATIONS, NUMBER, Token, normalise, root, subwords

# Beside the cost of a word of the grammar, these decide what words are when they could be several things.
WORD, EXACT, INFLECTED, COMMON_WORD, PART = 10, 9, 11, 12, 14

_LOOK_ALIKES = str.maketrans("lio", "110")
_SEPARATORS = frozenset("-_.:/,")
_MOST_CANDIDATES = 6
_MOST_TOKENS = 40
_COMMON_ROOTS = frozenset(map(root, COMMON))


class Name(NamedTuple):
    text: str  # the log's own, or a glossary's phrase
    symbol: str  # ACTION, FLAG, VALUE or COLUMN
    value: Any
    surcharge: int = 0
    is_phrase: bool = False


class Names:
    def __init__(self, names: Collection[Name], nouns: Collection[str]) -> None:
        """The roots of some `nouns` may stand inside a name: "send the patient home" is `send_home`."""
        self._nouns = nouns
        self._exact: dict[str, list[Name]] = defaultdict(list)
        self._spelled: dict[str, list[Name]] = defaultdict(list)
        self._by_roots: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        self.having: dict[str, set[tuple[str, ...]]] = defaultdict(set)  # for a root, the keys of `_by_roots`
        self._longest = 1
        for name in names:
            text = normalise(name.text).strip()
            self._exact[text].append(name)
            words = subwords(text)
            self._longest = min(_MOST_TOKENS, max(self._longest, 2 * len(words) + 4))
            if not NUMBER.fullmatch(text.lstrip("-")) and words:
                self._spelled[_spelling(words).translate(_LOOK_ALIKES)].append(name)
                roots = roots_of(words)
                self._by_roots[roots].append(name)
                for one in roots:
                    self.having[one].add(roots)

    def edges(self, text: str, tokens: Sequence[Token]) -> Iterator[Edge]:
        pieces = [subwords(text[token.start : token.end]) if token.word != "not" else ["not"] for token in tokens]
        pieces = [["is"] if token.word[0] == "'" else words for token, words in zip(tokens, pieces, strict=True)]
        for start in range(len(tokens)):
            words: list[str] = []
            depth, is_whole = 0, bool(pieces[start])
            for end in range(start + 1, min(len(tokens), start + self._longest) + 1):
                last, typed = tokens[end - 1], text[tokens[start].start : tokens[end - 1].end]
                words += pieces[end - 1]
                depth += (last.word in "([") - (last.word in ")]")
                if not pieces[end - 1] and (depth < 0 or not _may_separate(text, last, depth)):
                    is_whole = False  # only an exact name can go on from here
                found = list(self._exactly(typed))
                if is_whole and not depth and (pieces[end - 1] or last.word in ")]"):
                    taken = {name.symbol for name, _, _ in found}
                    found += [match for match in self._loosely(typed, words) if match[0].symbol not in taken]
                for name, cost, remark in found:
                    cost = max(cost, COMMON_WORD) if typed.lower() in COMMON else cost
                    yield Edge(name.symbol, start, end, name.value, cost + name.surcharge, remark)

    def _exactly(self, typed: str) -> Iterator[tuple[Name, int, str]]:
        if typed not in self._exact and re.fullmatch(r"-?\d+\.0*", typed):
            typed = typed.partition(".")[0]
        for name in self._exact.get(typed, ()):
            yield name, COMMON_WORD + 2 if NUMBER.fullmatch(typed) else EXACT, ""

    def _loosely(self, typed: str, words: list[str]) -> Iterator[tuple[Name, int, str]]:
        """Of each kind of name, only those that are found in the first way that finds any."""
        taken: set[str] = set()
        for names, cost in self._ways(typed, words):
            for name in names:
                if name.symbol not in taken:
                    is_noted = cost == EXACT and not name.is_phrase and typed.lower() != " ".join(subwords(name.text))
                    yield name, cost, f"I took {typed} for {name.text}." if is_noted else ""
            taken.update(name.symbol for name in names)

    def _ways(self, typed: str, words: list[str]) -> Iterator[tuple[list[Name], int]]:
        spelling = _spelling(words)
        if alike := self._spelled.get(spelling.translate(_LOOK_ALIKES)):
            yield [name for name in alike if _spelling(subwords(name.text)) == spelling], EXACT
            if any(map(str.isdigit, spelling)) and len(spelling) > 2:
                yield alike, EXACT
        if words[0] in GLUE or words[-1] in GLUE or re.search(r"\w\(", typed):
            return
        roots = roots_of(words)
        if len(roots) > 2:
            roots = (roots[0], *(one for one in roots[1:-1] if one in self.having or one not in self._nouns), roots[-1])
        yield self._by_gist(roots, words), INFLECTED
        if (
            len(roots) > 2
            and len(positive := tuple(one for one in roots[1:] if one not in NEGATIONS)) == len(roots) - 2
        ):
            flags = [name for name in self._by_gist((roots[0], *positive), words) if name.symbol == "FLAG"]
            yield [name._replace(value=Not(name.value)) for name in flags], INFLECTED
        if "_" not in typed and any(len(one) > 1 and one.isalpha() and one not in _COMMON_ROOTS for one in roots):
            yield self._by_part(roots), PART

    def _by_gist(self, roots: tuple[str, ...], words: list[str]) -> list[Name]:
        """The same words in any form and, unless there are arguments among them, in any order."""
        names = self._by_roots.get(roots, [])
        if not names and len(roots) > 1 and not _has_arguments(roots):
            names = [name for key in self._containing(roots) if len(key) == len(roots) for name in self._by_roots[key]]
        if not names and len(words) > 1 and words[0].endswith(("ing", "ed", "s")):  # "picking up" for `pickup`
            names = self._spelled.get(_spelling([roots[0], *words[1:]]).translate(_LOOK_ALIKES), [])
        # A verb's forms name the action sooner than the flag that it sets.
        return [name if name.symbol == "ACTION" else name._replace(surcharge=name.surcharge + 1) for name in names]

    def _by_part(self, roots: tuple[str, ...]) -> list[Name]:
        """Where a part fits several names, each is a meaning, and so none is answered. Actions may be a family."""
        keys = [key for key in self._containing(roots) if NEGATIONS.intersection(key) <= set(roots)]
        if _has_arguments(roots):
            keys = [key for key in keys if " ".join(roots) in " ".join(key)]
        by_symbol: dict[str, list[Name]] = defaultdict(list)
        for key in keys:
            for name in self._by_roots[key]:
                by_symbol[name.symbol].append(name)
        if family := _family(by_symbol["ACTION"], roots):
            by_symbol["ACTION"] = [family]
        return [name for names in by_symbol.values() for name in names[:_MOST_CANDIDATES]]

    def _containing(self, roots: tuple[str, ...]) -> list[tuple[str, ...]]:
        if not all(one in self.having for one in roots) or len(set(roots)) < len(roots):
            return []
        return sorted(set.intersection(*(self.having[one] for one in roots)))


def roots_of(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(root(word) for word in [word for word in words if word not in GLUE] or words)


def _spelling(words: Sequence[str]) -> str:
    """What is left of a name without case and separators. Digits stay apart, so `2 1` is not `21`."""
    return re.sub(r"(?<![\dlio]) | (?![\dlio]\b|\d)|(?<=[a-z][lio]) ", "", " ".join(words))


def _may_separate(text: str, token: Token, depth: int) -> bool:
    """Outside brackets a comma or a full stop ends a name: "a, b" is never `a_b`."""
    if token.word in "([)]" or (depth and token.word in _SEPARATORS):
        return True
    return token.word in _SEPARATORS and " " not in text[token.start - 1 : token.end + 1]


def _has_arguments(roots: Sequence[str]) -> bool:
    return any(one.isdigit() for one in roots)


def _family(actions: list[Name], roots: tuple[str, ...]) -> Name | None:
    """`turn_left` and `turn_right` are both "turn". Names with arguments are too unlike to be pooled unasked."""
    named = [name for name in actions if not name.is_phrase]
    keys = [roots_of(subwords(name.text)) for name in named]
    if len(named) < 2 or any(key[: len(roots)] != roots or _has_arguments(key) for key in keys):
        return None
    prefix = commonprefix([name.text for name in named])
    label = re.sub(r"(?<=[\W_])[^\W_]+$", "", prefix) + "*"
    return Name(label, "ACTION", Do(label, tuple(sorted(name.text for name in named))))
