"""What a name can be to the grammar, given its form and the words beside it."""

import re
from collections.abc import Iterator, Sequence

from ..log.columns import Labels
from ..logic import formulas as f
from ..logic import terms as t
from .earley import Edge
from .facts import FEW_VALUES, KEYS
from .names import INFLECTED, PART, WORD
from .parts import can_be_counted, is_a_tally, is_measure
from .units import UNITS, unit_of
from .vocabulary import Vocabulary
from .words import COMMON, ENGLISH, GLUE, Token, is_inflected, is_plural, plain_forms, root, roots_of, subwords

_COUNTING = re.compile(r"(?i)\b(?:how many|(?:number|count) of|count(?: the)?)(?: different| distinct| unique)?\s+$")
_GENERAL_NOUNS = frozenset(root(noun) for kind in ("agent", "cases") for noun in ENGLISH["nouns"][kind].split())
_PARTS_OF_ANSWERS = ("rules", "reasons", "examples", "conditions")
_OF_VALUES = ("all", "any", "both", "no", "some", "what", "which")
_SLIGHT = 12  # what a name costs besides, where its form does not suit its place


class Context:
    def __init__(self, vocabulary: Vocabulary, text: str, tokens: Sequence[Token]) -> None:
        self.vocabulary, self.text, self.tokens = vocabulary, text, tokens

    def terminals(self, edge: Edge) -> Iterator[Edge]:
        words = [token.word for token in self.tokens[edge.start : edge.end]]
        match edge.symbol:
            case "VALUE":
                yield edge._replace(symbol="LABEL", cost=edge.cost - 2)
                if self._stands_alone(edge, words):
                    yield edge
                    is_possessive = self.text[self.tokens[edge.end - 1].end :].startswith("'")  # "beginners' answers"
                    is_a_kind = self._is_pluralised(edge, words) and not is_possessive
                    if is_a_kind and self.vocabulary.is_about_episodes(edge.value):
                        yield edge._replace(symbol="KINDS", cost=edge.cost - 4)
            case "FLAG" if isinstance(edge.value, f.Flag):
                yield edge._replace(symbol="COLUMN", value=t.Column(edge.value.column), cost=edge.cost + 2)
                yield edge
            case "ACTION" if words[-1].isdigit() and len(words) == 1 and self._is_counted_noun(edge.end):
                return  # "3 rules" is not the rules for action 3
            case "ACTION":
                if any(map(is_inflected, words)):
                    yield edge._replace(symbol="DONE", cost=edge.cost - 1)
                elif self._follows_copula(edge.start):
                    yield edge._replace(symbol="DONE", cost=edge.cost + _SLIGHT)
                yield edge
            case "COLUMN" if edge.value == t.ACTION and edge.cost >= PART and self._is_asked_for(edge, words):
                return  # "Which handler?" is not about `handler_action`
            case "COLUMN":
                if not (self._counts_steps(edge) or self._is_miscounted(edge, words) or self._asks_for_one(edge)):
                    yield from self._column(edge, words)
            case _:
                yield edge

    def _is_asked_for(self, edge: Edge, words: list[str]) -> bool:
        is_a_person = words[-1].removesuffix("s").endswith(("er", "or", "ist", "bot", "agent"))
        return is_a_person and self._word(edge.start - 1) in ("which", "many", "each", "by", "per")

    def _is_counted_noun(self, index: int) -> bool:
        word = self._word(index)
        return is_plural(word) and (root(word) in self.vocabulary.nouns or word in _PARTS_OF_ANSWERS)

    def _is_pluralised(self, edge: Edge, words: list[str]) -> bool:
        return is_plural(words[-1]) and not str(getattr(edge.value, "value", "s")).lower().endswith("s")

    def _stands_alone(self, edge: Edge, words: list[str]) -> bool:
        """A value such as "none" or "A" says nothing without its column."""
        if words == ["right"] and self._word(edge.end) in ("after", "before", "away"):
            return False
        is_slight = len(words) == 1 and (words[0] in COMMON or len(words[0]) == 1)
        is_placed = self._word(edge.start - 1) in ("in", "for") and words[0] not in GLUE
        return not is_slight or is_placed or edge.value.term == t.LOG or self.is_proper(edge)

    def _column(self, edge: Edge, words: list[str]) -> Iterator[Edge]:
        if words in (["length"], ["duration"]) and edge.cost > INFLECTED:
            # The "length" of `snake_length` is as likely as an episode's, unless an episode is spoken of.
            if self.vocabulary.nouns.get(root(self._word(edge.start - 1))) == "episodes":
                return
            edge = edge._replace(cost=WORD)
        if edge.value == t.DATE and is_plural(words[-1]):
            yield edge._replace(symbol="PLURAL")
        if isinstance(edge.value, t.Column) and is_plural(words[-1]) and words[-1] not in edge.value.name.lower():
            is_of_its_values = self._word(edge.start - 1) in _OF_VALUES  # "Do all sites reject?"
            kinds = self._kinds_of_rows(edge.value) if edge.cost < PART and not is_of_its_values else ()
            if kinds and all(map(str.islower, kinds)) and root(words[-1]) in _GENERAL_NOUNS:
                yield edge._replace(symbol="NOUN", value="cases", cost=edge.cost - 4)  # cars and vans are "vehicles"
            elif self._names_things(edge.value.name):
                yield edge._replace(symbol="PLURAL")
                if kinds and self._word(edge.start - 1) != "many":
                    yield edge._replace(symbol="NOUN", value="cases", cost=edge.cost + _SLIGHT)
        elif isinstance(edge.value, t.Column) and self._is_what_rows_are(edge.value, words):
            yield edge._replace(symbol="NOUN", value="cases", cost=edge.cost + _SLIGHT)
        if isinstance(edge.value, t.Column) and (edge.cost < PART or can_be_counted(roots_of(words), edge.value.name)):
            yield edge._replace(symbol="STUFF")  # what there can be some or none of
        yield edge

    def _names_things(self, column: str) -> bool:
        """ "Days" are the values of `day`, but "seeds" are not those of `seed_count`."""
        log = self.vocabulary
        return column not in log.numeric or column in log.calendar or subwords(column)[-1] in KEYS

    def _is_what_rows_are(self, column: t.Column, words: list[str]) -> bool:
        """Where every row has a `content_type`, every row is "content"."""
        *head, last = subwords(column.name) or [""]
        is_head = head == words and last in ENGLISH["parts"]["kinds"].split()
        return is_head and not self.vocabulary.has_episodes and bool(self._kinds_of_rows(column))

    def is_proper(self, edge: Edge) -> bool:
        """Whether a capital within the sentence tells a value such as "May" or "US" from the common word."""
        typed = self.text[self.tokens[edge.start].start : self.tokens[edge.end - 1].end]
        is_value = edge.symbol == "VALUE" and isinstance(edge.value, f.Is) and edge.value.value == typed
        is_within = self._word(edge.start - 1).isalnum() or self._word(edge.start - 1) == "-"
        return is_value and is_within and len(typed) > 1 and typed[0].isupper() and typed.lower() in COMMON

    def _kinds_of_rows(self, column: t.Column) -> Sequence[str]:
        """Its values, if they are few and every row has one. The column's name then cannot restrict."""
        cells = self.vocabulary.steps.columns[column.name]
        return (
            cells.names
            if isinstance(cells, Labels) and len(cells.names) <= FEW_VALUES and cells.codes.min() >= 0
            else ()
        )

    def _word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _counts_steps(self, edge: Edge) -> bool:
        """Where `turn` numbers the steps, "turns" are steps, unless their numbers follow."""
        word, after = self.tokens[edge.start].word, self.tokens[edge.end : edge.end + 1]
        is_counter = edge.value == t.STEP or getattr(edge.value, "name", None) in self.vocabulary.step_counters
        return is_counter and is_plural(word) and not (after and after[0].word[0].isdigit())

    def _is_no_count(self, edge: Edge, words: list[str]) -> bool:
        """ "How many replies" is no sum of `reply_seconds`, nor "how many offers" one of `offer`."""
        name = getattr(edge.value, "name", "")
        if edge.cost >= PART or name not in self.vocabulary.numeric or not self._is_counted(edge):
            return False
        unit = unit_of(name)
        if unit and unit.dimension == "time" and UNITS.keys().isdisjoint(words):
            return True
        is_pluralised = is_plural(words[-1]) and words[-1] not in name.lower()
        return is_pluralised and not is_a_tally(name) and not self._names_things(name)

    def _is_counted(self, edge: Edge) -> bool:
        return bool(_COUNTING.search(self.text[: self.tokens[edge.start].start][-40:]))

    def _is_miscounted(self, edge: Edge, words: list[str]) -> bool:
        """ "How many accounts" does not ask about `account_age_days`, nor "how many merchants" about their category."""
        if edge.cost < PART or not isinstance(edge.value, t.Column):
            return self._is_no_count(edge, words)
        name = edge.value.name
        is_number = name in self.vocabulary.numeric
        if self._word(edge.start - 1) == "no" or (self._word(edge.start - 1)[:1].isdigit() and is_plural(words[-1])):
            return is_number and is_measure(name) and not can_be_counted(roots_of(words), name)  # "3 enemies"
        following = [self._word(at) for at in range(edge.end, edge.end + 4)]
        is_a_noun = root(words[-1]) in self.vocabulary.nouns
        is_tested = is_number and not is_a_noun and any(word[:1].isdigit() for word in following)  # "fees over 500"
        is_key = not is_number and subwords(name)[-1] in KEYS  # "how many tasks" counts the values of `task_id`
        if not self._is_counted(edge) or is_tested or is_key or following[0] in ("types", "kinds"):
            return False
        return not is_number or not can_be_counted(roots_of(words), name)

    def _asks_for_one(self, edge: Edge) -> bool:
        """ "Which file" does not ask about `files_read`, nor "which handler" about `handler_distance`."""
        name = getattr(edge.value, "name", "")
        if edge.cost < PART or self._word(edge.start - 1) != "which" or name not in self.vocabulary.numeric:
            return False
        word = self._word(edge.end - 1)
        return word.removesuffix("s") + "s" in subwords(name) or (is_measure(name) and not is_measure(word))

    def _follows_copula(self, index: int) -> bool:
        return any(
            form in ("be", "get")
            for token in self.tokens[max(0, index - 2) : index]
            for form in plain_forms(token.word)
        )
