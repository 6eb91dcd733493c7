"""Reads text as terminals. A word may be both a name and part of the language, so there can be
several readings; they are offered best first, and the log's own names come before keywords.
"""

import heapq
import re
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any, NamedTuple

from .failures import Stuck
from .names import Match, Names
from .words import NUMBER, Piece, is_remark, phrases, pieces, restricts

_LONGEST_PHRASE = 6
_PAUSES = {".", "!", "?", ",", ":", ";", "-"}
_FAMILY = re.compile(r"[\w*][\w*.:-]*(\([^()]*\)|\[[^\[\]]*\])?\*?")
_EPISODE = re.compile(r"""(?:episode|ep|trace|trajectory|run|case)\b\.?\s*(?:[#=:]|number)?\s*["'`]?([\w-]+)""", re.I)
_STEP = re.compile(r"(?:(?:time ?)?step|t(?=\s*=))\s*(?:[#=:]|number)?\s*(\d{1,15})\b(?!\.\d)", re.I)
_BEFORE_A_FLUENT = {"when", "if", "given", "while", "unless", "and", "but", "neither", "nor", "&", "|", "!", "("}
# Even in a log with such names, these are first read as English.
_FUNCTION_WORDS = {"do", "does", "did", "when", "if", "the", "is", "you", "what", "why", "not", "and", "or"}
_AUXILIARIES = {"does", "did", "would", "will", "doesnt", "didnt", "wouldnt", "wont"}
_DETERMINERS = {"the", "this", "your", "my", "our"}
_PEOPLE = {"user", "customer", "client", "driver", "student", "worker", "manager", "passenger", "player"}
_COUNTED = {"examples", "cases", "times", "steps", "states"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?(?!,\d)")
_BEFORE_A_NUMBER = {"is", "was", "equals", "than", "least", "most", "between", "below", "above", "under", "over"}
_BEFORE_A_NUMBER |= {"<", ">", "<=", ">=", "=", "==", "!="}


class Terminal(NamedTuple):
    type: str
    value: Any
    start: int
    end: int
    respelled: str = ""  # the log's name, where it was typed otherwise


class _Edge(NamedTuple):
    cost: float
    end: int
    terminals: tuple[Terminal, ...]


def readings(text: str, names: Names, episodes: Collection[str]) -> Iterator[list[Terminal]]:
    lattice = _Lattice(text, names, episodes)
    size = len(lattice.pieces)
    edges: dict[int, list[_Edge]] = {}
    reached = {0}
    for index in range(size):
        if index in reached:
            edges[index] = lattice.edges(index)
            reached.update(edge.end for edge in edges[index])
    if size not in reached:
        stuck = lattice.pieces[max(reached)]
        raise lattice.ambiguity or Stuck(stuck.start, stuck.end)

    remaining = {size: 0.0}
    for index in sorted(edges, reverse=True):
        edges[index] = [edge for edge in edges[index] if edge.end in remaining]
        if edges[index]:
            remaining[index] = min(edge.cost + remaining[edge.end] for edge in edges[index])
    ticket = count()
    # A* with exact estimates; a path is a linked list, and among equals the longest is finished first.
    frontier: list[tuple[float, int, int, float, Any]] = [(0.0, 0, 0, 0.0, None)]
    while frontier:
        _, negated_index, _, cost, path = heapq.heappop(frontier)
        for edge in edges.get(-negated_index, ()):
            estimate = round(cost + edge.cost + remaining[edge.end], 6)
            heapq.heappush(frontier, (estimate, -edge.end, next(ticket), cost + edge.cost, (edge.terminals, path)))
        if -negated_index == size:
            terminals: list[Terminal] = []
            while path:
                last, path = path
                terminals += reversed(last)
            yield terminals[::-1]


class _Lattice:
    def __init__(self, text: str, names: Names, episodes: Collection[str]) -> None:
        self.text, self.names, self.episodes = text, names, episodes
        self.pieces: list[Piece] = pieces(text)
        self.index_after = {piece.end: index + 1 for index, piece in enumerate(self.pieces)}
        self.ambiguity: Stuck | None = None
        self.matches = [
            [match for match in names.at(text, self.pieces, index) if self._ends_a_word(match.end)]
            for index in range(len(self.pieces))
        ]
        # Reading any part of a name as a keyword is a last resort. But a loose spelling gives way to
        # exact names inside it ("not open" beside not_open), and "I" is the pronoun even beside a fluent i.
        self.is_in_a_name = [False] * len(self.pieces)
        self.is_in_a_spelling = [False] * len(self.pieces)  # but never to a filler: "pick up" is pickup, not up
        for start, matches in enumerate(self.matches):
            for end, _, is_exact, _ in matches:
                if end > start + 1:
                    self.is_in_a_spelling[start:end] = [True] * (end - start)
                if end == start + 1 and self.pieces[start].word in _FUNCTION_WORDS:
                    continue
                inner = (m for at in range(start, end) for m in self.matches[at] if m.is_exact and m.end <= end)
                if is_exact or not (any(inner) or self.pieces[end - 1].end - self.pieces[start].start == 1):
                    self.is_in_a_name[start:end] = [True] * (end - start)

    def edges(self, index: int) -> list[_Edge]:
        word, start, _ = self.pieces[index]
        edges: list[_Edge] = []
        if self.matches[index] and not self._is_a_count(index) and not self._is_an_article(index):
            for match in self.matches[index]:
                edges += self._name_edges(
                    index, match, 2.0 * (match.end == index + 1 and self._is_unlikely_name(index))
                )
        for end, key, rank in self._keywords(index):
            # Of two names that could be keywords, the later is the name: "When do you avoid stop?"
            is_name = any(self.is_in_a_name[index:end]) or (key == "FILLER" and any(self.is_in_a_spelling[index:end]))
            cost = 0.01 + 0.1 * rank + (1.5 + index / 1e5) * is_name
            types = (terminal.partition(":") for terminal in key.split())
            is_lost = key in ("FILLER", "SITUATION", "DEED") and self._must_be_a_fluent(index, end)
            if not is_lost and (key != "FILLER" or self._may_be_skipped(index, end)):
                edges.append(self._edge(cost, index, end, *((kind, value) for kind, _, value in types)))
        if NUMBER.fullmatch(word) and not re.match(r",\d", self.text[self.pieces[index].end :]):  # 0,5 is not "0 and 5"
            edges.append(self._edge(0.01 + 1.5 * self.is_in_a_name[index], index, index + 1, ("NUMBER", word)))
        grouped = _THOUSANDS.match(self.text, start)
        if grouped and grouped.end() in self.index_after and self._word(index - 1) not in ("is", "=", "or"):
            edges.append(
                self._edge(0.01, index, self.index_after[grouped.end()], ("NUMBER", grouped[0].replace(",", "")))
            )
        for terminal, pattern in (("EPISODE", _EPISODE), ("STEP", _STEP)):
            found = pattern.match(self.text, start)
            if found and found.end() in self.index_after and (found[1].isdigit() or found[1] in self.episodes):
                edges.append(self._edge(0.005, index, self.index_after[found.end()], (terminal, found[1])))
        if (found := _FAMILY.match(self.text, start)) and "*" in (glob := found[0].rstrip(".:")):
            end = self.index_after.get(start + len(glob), 0)
            # A star that touches a name is never mere decoration.
            if re.search(r"[^\W_]", glob) and not any(
                match.is_exact and match.end >= end for match in self.matches[index]
            ):
                meanings = self.names.family(glob) if end else []
                edges = [self._edge(0.01, index, end, (meaning.terminal, meaning.value)) for meaning in meanings]
        if not edges and self._may_name_the_agent(index):
            edges.append(self._edge(10.0, index, index + 1, ("REMARK", None)))
        if index == 0 or self._word(index - 1) in _PAUSES:
            edges += self._remarks(index)
        return [edge for edge in edges if self._ends_a_word(edge.end)]

    def _word(self, index: int) -> str:
        return self.pieces[index].word if 0 <= index < len(self.pieces) else ""

    def _may_name_the_agent(self, index: int) -> bool:
        """As in "does the courier", but not "does the opponent" or "does the female user"."""
        auxiliary, article, word, following = map(self._word, range(index - 2, index + 2))
        is_subject = auxiliary in _AUXILIARIES and article in _DETERMINERS and word.isalpha()
        return is_subject and not restricts(word) and following not in _PEOPLE

    def _is_a_count(self, index: int) -> bool:
        return self._word(index).isdigit() and self._word(index + 1) in _COUNTED

    def _is_an_article(self, index: int) -> bool:
        nouns = {"SITUATION", "WHY", "DEED", "COMPARE", "OFTEN"}.intersection(
            phrases().get((self._word(index + 1),), ())
        )
        is_bare = all(match.end == index + 1 for match in self.matches[index])
        return self._word(index) == "a" and is_bare and (bool(nouns) or self._word(index + 1) == "time")

    def _is_unlikely_name(self, index: int) -> bool:
        """A function word, or a number that stands where a column's value would."""
        if not NUMBER.fullmatch(self._word(index)):
            return self._word(index) in _FUNCTION_WORDS
        while self._word(index - 1) in (",", "or", "and", "nor", "not", "neither", "either") or NUMBER.fullmatch(
            self._word(index - 1)
        ):
            index -= 1
        return self._word(index - 1) in _BEFORE_A_NUMBER or "COLUMN" in self._ending_at(index)

    def _must_be_a_fluent(self, index: int, end: int) -> bool:
        """A column such as "player" is plain English only in "does the player hit" or "a player where"."""
        kinds = {meaning.terminal for match in self.matches[index] if match.end == end for meaning in match.meanings}
        if not kinds & {"FLUENT", "COLUMN"} or not self.is_in_a_name[index] or len(self._word(index)) == 1:
            return False
        before = self._word(index - 1 - (self._word(index - 1) in _DETERMINERS))
        is_head = before in ("which", "what") or (before in ("a", "any") and self._word(end) in ("where", "in"))
        reach = range(end, min(len(self.pieces), end + (5 if before in (*_AUXILIARIES, "is", "was") else 1)))
        verbs = (meaning.terminal for at in reach for match in self.matches[at] for meaning in match.meanings)
        return not (is_head or "ACTION" in verbs or any(self._word(at) in ("do", "does") for at in reach))

    def _may_be_skipped(self, index: int, end: int) -> bool:
        """An action such as "go" is a filler only as the verb of "you go left" or "what do you go for"."""
        if self._word(index - 1) in ("a", "an", "any") and self._follows_an_action(index - 1):
            return False  # "approve a student" is about some cases only
        names = [meaning for match in self.matches[index] if match.is_exact for meaning in match.meanings]
        if not any(meaning.terminal == "ACTION" for meaning in names) or not self.is_in_a_name[index]:
            return True
        following = end + (self._word(end) in ("to", "for", "with", "the", "on"))
        is_before_a_name = following < len(self.pieces) and bool(self.matches[following])
        return is_before_a_name or any(self._word(at) in ("what", "which") for at in range(index - 6, index))

    def _follows_an_action(self, index: int) -> bool:
        return "ACTION" in self._ending_at(index - (self._word(index - 1) in ("for", "to", "behind")))

    def _ending_at(self, end: int) -> set[str]:
        """The kinds of name that end just before a piece."""
        matches = (match for at in range(max(0, end - 8), end) for match in self.matches[at] if match.end == end)
        return {meaning.terminal for match in matches for meaning in match.meanings}

    def _remarks(self, index: int) -> Iterator[_Edge]:
        """Small talk that runs to a pause, such as "I'm new here!". It is the reading of last resort."""
        words: list[str] = []
        for end in range(index + 1, min(len(self.pieces), index + 30) + 1):
            words.append(self.pieces[end - 1].word)
            is_pause = words[-1] in _PAUSES or end == len(self.pieces)
            if is_pause and is_remark(words):
                if not any(self.is_in_a_name[index:end]):
                    yield self._edge(10.0, index, end, ("REMARK", None))
            elif is_pause:
                return

    def _name_edges(self, index: int, match: Match, cost: float) -> Iterator[_Edge]:
        for meaning in dict.fromkeys(match.meanings):
            rivals = {m.name for m in match.meanings if m.terminal == meaning.terminal}
            if len(rivals) > 1:
                self.ambiguity = Stuck(self.pieces[index].start, self.pieces[match.end - 1].end, sorted(rivals))
                continue
            types = ((terminal, meaning.value) for terminal in meaning.terminal.split())
            is_out_of_place = (meaning.terminal == "ACTION") == self._expects_a_fluent(index, match.end)
            edge = self._edge(
                cost + (0.01 if match.is_exact else 1.0) + 0.001 * is_out_of_place, index, match.end, *types
            )
            if match.is_respelled:
                edge = edge._replace(terminals=(edge.terminals[0]._replace(respelled=meaning.name),))
            yield edge

    def _expects_a_fluent(self, index: int, end: int) -> bool:
        """Tells apart a fluent and an action of the same name, by the words around it."""
        before, after = self._word(index - 1), self._word(end)
        if before == "not":
            return self._word(index - 2) in _BEFORE_A_FLUENT
        is_stated = before in ("is", "was") and after in ("", "?", "when", "if")
        return is_stated or after in ("true", "false", "holds", "hold") or before in _BEFORE_A_FLUENT

    def _keywords(self, index: int) -> Iterator[tuple[int, str, int]]:
        words: tuple[str, ...] = ()
        for end in range(index + 1, min(len(self.pieces), index + _LONGEST_PHRASE) + 1):
            word = self.pieces[end - 1].word
            following = self._word(end)
            if word == "-" and words:
                continue
            words += (word,)
            for rank, key in enumerate(phrases().get(words, ())):
                # Before a word or a number, "-" and "!" may be signs, and cannot be skipped as punctuation.
                touches = end < len(self.pieces) and self.pieces[end].start == self.pieces[end - 1].end
                is_sign = word in "-!" and ((touches and following[0].isalnum()) or NUMBER.fullmatch(following))
                if not (key == "FILLER" and is_sign and self.text[self.pieces[index].start - 1 :][:1] != "?"):
                    yield end, key, rank

    def _ends_a_word(self, end: int) -> bool:
        """No keyword or shorter name may split `no-destroyed`, `car_in_S` or `B-`."""
        position = self.pieces[end - 1].end
        return not re.match(r"[^\W_](_|-[^\W_]|-[?.,]?$)", self.text[position - 1 : position + 2])

    def _edge(self, cost: float, index: int, end: int, *typed: tuple[str, Any]) -> _Edge:
        span = self.pieces[index].start, self.pieces[end - 1].end
        return _Edge(cost, end, tuple(Terminal(kind, value, *span) for kind, value in typed))
