"""Finds a log's names in a question, however people spell them, and never guesses a different name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from ..formula import negate
from ..logs.glossary import Glossary, Phrase
from ..logs.log import Log, missing_flag, number_text
from .question import Actions
from .words import NUMBER, Piece, inflections, normalise, words_of

_SEPARATORS = set("_-()[],:./=\"'`") | {"=="}
_LOOK_ALIKES = str.maketrans("lio" + "аеорсухіѕ" + "ο", "110" + "ae0pcyx1s" + "0")
# Left out when a name or a phrase is matched as English: "the water is in the pot" for Water_In_Pot.
_GLUE = {"the", "is", "are", "was", "were", "am", "be", "been", "being", "my", "your", "its", "it"}
_PHRASE_GLUE = _GLUE | {"a", "an", "i", "you", "there", "do", "does", "did", "they"}
_NEGATIONS = {"not", "isnt", "arent", "wasnt", "werent", "dont", "doesnt", "didnt"}
_SAME_WORD = {"has": "have", "had": "have", "having": "have"}
_IRREGULAR = {"go": ["went", "gone"], "stand": ["stood"], "drive": ["drove"], "take": ["took"], "do": ["did"]}
_MOST_PIECES = 60


class Meaning(NamedTuple):
    terminal: str  # ACTION, FLUENT, FAMILY, COLUMN or VALUE; "DENY ACTION" for an action's negative phrase
    value: Any
    name: str


class Match(NamedTuple):
    end: int  # the index of the first piece after it
    meanings: list[Meaning]
    is_exact: bool
    is_respelled: bool = False


def key_of(words: Sequence[str]) -> str:
    """What is left of a name without case and separators. Digits stay apart, so `2 1` is not `21`."""
    key = ""
    for word in words:
        if word not in _SEPARATORS:
            key += " " + word if key[-1:].isdigit() and word[0].isdigit() else word
    return key


class Names:
    def __init__(self, log: Log, glossary: Glossary) -> None:
        self.exact: dict[str, list[Meaning]] = defaultdict(list)
        self._loose: dict[str, list[Meaning]] = defaultdict(list)
        self._look_alike: dict[str, list[Meaning]] = defaultdict(list)
        self._inflected: dict[str, list[Meaning]] = defaultdict(list)
        self._phrases: dict[str, list[Meaning]] = defaultdict(list)
        self._longest = 1
        self.actions = log.actions + log.unused_actions
        tests = log.comparisons
        self.fluents = [n for n in (*log.fluents, *log.constants) if n not in tests or isinstance(tests[n].value, str)]
        categories = [test for test in tests.values() if isinstance(test.value, str)]
        self.columns = list(dict.fromkeys([*log.records.quantities, *(test.column for test in categories)]))

        for name in self.actions:
            self._add(name, Meaning("ACTION", Actions.one(name), name))
        for name in self.fluents:
            self._add(name, Meaning("FLUENT", name, name))
            if name.endswith(flag := missing_flag("")):
                self._add(f"{name.removesuffix(flag)} unknown", Meaning("FLUENT", name, name))
        for name in self.columns:
            self._add(name, Meaning("COLUMN", name, name))
        for value in dict.fromkeys(str(test.value) for test in categories):
            if not NUMBER.fullmatch(value):
                self._add(value, Meaning("VALUE", value, value))
        for name, phrase in glossary.columns.items():
            self._add_phrase(phrase.positive, Meaning("COLUMN", name, name))
        for terminal, entries in (("ACTION", glossary.actions), ("FLUENT", glossary.fluents)):
            for name, phrase in entries.items():
                self._add_glossary_entry(terminal, name, phrase)

    @cached_property
    def _openings(self) -> set[str]:
        """How names begin, so that most words of a question are passed over at once."""
        keys = chain(self.exact, self._loose, self._inflected, self._phrases, _NEGATIONS)
        return {key[:size].lower().translate(_LOOK_ALIKES) for key in keys for size in (1, 2)} | {""}

    def at(self, text: str, pieces: list[Piece], start: int) -> Iterator[Match]:
        """Every name that begins at a piece."""
        if _by_looks([pieces[start].word])[:2] not in self._openings and not NUMBER.fullmatch(pieces[start].word):
            return
        words: list[str] = []
        depth = 0
        follows_bracket = start > 0 and pieces[start - 1].word == "("
        for end in range(start + 1, min(len(pieces), start + self._longest) + 1):
            word = pieces[end - 1].word
            typed = text[pieces[start].start : pieces[end - 1].end]
            words.append(word)
            depth += (word in "([") - (word in ")]")
            if typed in self.exact:
                yield Match(end, self.exact[typed], True)
            # Outside brackets a comma or a full stop ends a name: "a, b" is never a_b.
            is_break = word in ",.:" and not depth and not follows_bracket and text[pieces[end - 1].end :][:1] == " "
            if depth or is_break or words[0] in _SEPARATORS or (word in _SEPARATORS and word not in ")]"):
                if depth < 0 or is_break or words[0] in _SEPARATORS:
                    words[0] = "_"  # only an exact name can go on from here
                continue
            if typed not in self.exact and (match := self._loosely(words, typed, end)):
                yield match

    def family(self, pattern: str) -> list[Meaning]:
        """The actions, and the fluents, that fit a pattern with `*` in it."""
        strict = ".*".join(map(re.escape, pattern.split("*")))
        loose = ".*".join(r"[\W_]+".join(map(re.escape, re.split(r"[\W_]+", part))) for part in pattern.split("*"))
        for expression in (strict, loose + r"\)?"):
            # Atomic groups keep a pattern of many stars from backtracking without end.
            first, *middle, last = expression.split(".*")
            fits = re.compile(
                first + "".join(f"(?>.*?{part})" for part in middle) + ".*" + last, re.IGNORECASE
            ).fullmatch
            actions, fluents = tuple(filter(fits, self.actions)), tuple(filter(fits, self.fluents))
            found = [Meaning("ACTION", Actions(pattern, actions), pattern)] * bool(actions)
            if found := found + [Meaning("FAMILY", fluents, pattern)] * bool(fluents):
                return found
        return []

    def _loosely(self, words: list[str], typed: str, end: int) -> Match | None:
        key = key_of(words)
        if len(words) == 1 and NUMBER.fullmatch(key):
            return Match(end, self.exact[same], True) if (same := number_text(float(key))) in self.exact else None
        if meanings := self._loose.get(key) or (len(key) > 2 and self._look_alike.get(_by_looks(words))):
            return Match(end, meanings, False, is_respelled=True)
        if not re.fullmatch(r"[\w']+(-\w+)*( [^()]*)?", typed):
            return None
        negations = sum(word in _NEGATIONS for word in words[1:-1])
        for glue, tables in (
            (set(), [self._phrases]),
            (_GLUE, [self._loose, self._inflected]),
            (_PHRASE_GLUE, [self._phrases]),
        ):
            if words[0] in glue or words[-1] in glue:
                continue
            for table in tables:
                if meanings := table.get(_gist(words, glue)):
                    return Match(end, meanings, table is self._phrases, is_respelled=table is not self._phrases)
                positive = _gist([word for word in words if word not in _NEGATIONS], glue)
                if negations == 1 and (fluents := [m for m in table.get(positive, ()) if m.terminal == "FLUENT"]):
                    return Match(end, [m._replace(value=negate(m.value)) for m in fluents], False)
        return None

    def _add(self, name: str, meaning: Meaning) -> None:
        words = words_of(name)
        key = key_of(words)
        self._longest = min(_MOST_PIECES, max(self._longest, len(words) + 6))
        self.exact[normalise(name).strip()].append(meaning)
        if not NUMBER.fullmatch(name):
            self._loose[key].append(meaning)
            self._look_alike[_by_looks(words)].append(meaning)
        if meaning.terminal == "ACTION" and words:
            for form in _inflections(words[0]):
                self._inflected[form + key[len(words[0]) :]].append(meaning)

    def _add_glossary_entry(self, terminal: str, name: str, phrase: Phrase) -> None:
        own = [m for m in self.exact.get(normalise(name).strip(), ()) if m.terminal == terminal]
        family = [m for m in self.family(name) if (m.terminal == "ACTION") == (terminal == "ACTION")] if not own else []
        for meaning in own + family:
            if meaning.terminal == "FAMILY":
                meaning = Meaning("FLUENT", ("or", *meaning.value), name)
            self._add_phrase(phrase.positive, meaning)
            opposite = (
                meaning._replace(terminal="DENY ACTION")
                if terminal == "ACTION"
                else meaning._replace(value=negate(meaning.value))
            )
            self._add_phrase(phrase.negative, opposite)

    def _add_phrase(self, phrase: str, meaning: Meaning) -> None:
        words = words_of(phrase)
        self._longest = min(_MOST_PIECES, max(self._longest, len(words) + 6))
        forms = _inflections(words[0]) if words and meaning.terminal.endswith("ACTION") else []
        for variant in [words] + [[form, *words[1:]] for form in forms]:
            for key in {_gist(variant, set()), _gist(variant, _PHRASE_GLUE)} - {""}:
                self._phrases[key].append(meaning)


def _by_looks(words: list[str]) -> str:
    return key_of([word.translate(_LOOK_ALIKES) for word in words])


def _gist(words: list[str], glue: set[str]) -> str:
    words = [part for word in words for part in (("have", "not") if word in ("hasnt", "havent", "hadnt") else (word,))]
    return key_of(["not" if word in _NEGATIONS else _SAME_WORD.get(word, word) for word in words if word not in glue])


def _inflections(verb: str) -> list[str]:
    return inflections(verb) + _IRREGULAR.get(verb, []) if verb.isalpha() and len(verb) > 1 else []
