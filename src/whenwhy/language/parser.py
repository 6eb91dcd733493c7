"""Text to `Question`."""

import re
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import Any

import numpy as np
from lark import Lark, Token, UnexpectedToken

from .. import limits
from ..errors import QuestionError
from ..formula import conjoin, negate
from ..logs.glossary import Glossary
from ..logs.log import Log
from .conditions import Conditions, Unreadable
from .context import settle
from .follow_ups import Earlier, complete
from .kinds import Parts, classify
from .lexer import Stuck, Terminal, readings
from .names import Names
from .question import Moment, Question
from .words import grammar_file, normalise

_READINGS = 200  # tried for a short question; fewer for a long one
_IN_PLAIN_WORDS = {
    "ACTION": "a question",
    "_CLOSE": "a closing bracket",
    "FLUENT": "a fluent",
    "NUMBER": "a number or a value",
    "COLUMN": "a column",
    "AND": "'and'",
}


@cache
def _grammar() -> Lark:
    return Lark(grammar_file("question.lark"), parser="lalr", lexer="basic")


@cache
def _terminals() -> set[str]:
    return {symbol.name for rule in _grammar().rules for symbol in rule.expansion}


class Parser:
    def __init__(self, log: Log, glossary: Glossary) -> None:
        self.log, self.glossary = log, glossary
        self.names = Names(log, glossary)

    @cached_property
    def _episodes(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.log.timeline.episodes if self.log.timeline else ())}

    def parse(self, text: str, earlier: Earlier | None = None) -> Question:
        """`earlier` is what a follow-up such as "and if it rains?" refers to."""
        return self._explained(text, "", earlier)

    def condition(self, text: str) -> Question:
        """A condition alone, as the `given` of a question. It may also be `do ACTION`, or its negation."""
        return self._explained(text, "condition", None)

    def means_something(self, text: str) -> bool:
        """Whether text, such as a would-be label, holds one of the log's names or a word that matters."""
        try:
            terminals = next(readings(normalise(text), self.names, self._episodes))
        except Stuck:
            return False
        return any(terminal.type not in ("FILLER", "REMARK", "NUMBER", "SITUATION") for terminal in terminals)

    def _explained(self, text: str, expected: str, previous: Earlier | None) -> Question:
        if len(text) > limits.QUESTION_CHARACTERS:
            raise QuestionError(f"A question can have at most {limits.QUESTION_CHARACTERS:,} characters.")
        try:
            return self.attempt(normalise(text), expected, previous)._replace(text=text)
        except (Stuck, Unreadable) as failure:
            from .suggestions import explain

            raise explain(self, normalise(text), failure, expected) from None

    def attempt(self, text: str, expected: str = "", previous: Earlier | None = None) -> Question:
        """The best reading that makes sense. If none does, the best one's failure is raised."""
        failures = []
        for terminals in islice(
            readings(text, self.names, self._episodes), max(4, _READINGS * 100 // (100 + len(text)))
        ):
            try:
                question = self._interpret(terminals, text, expected, previous)
            except Unreadable as failure:
                failures.append(failure)
            else:
                respelled = ((text[t.start : t.end], t.respelled) for t in terminals if t.respelled)
                remarks = tuple(text[t.start : t.end].strip(" ,:;-") for t in terminals if t.type == "REMARK")
                return question._replace(respelled=tuple(dict.fromkeys(respelled)), set_aside=remarks)
        raise failures[0]

    def _interpret(self, terminals: list[Terminal], text: str, expected: str, previous: Earlier | None) -> Question:
        conditions = Conditions(self.log)
        tree = _tree(settle(terminals, text), text)
        parts = Parts([], [], [], None, list(tree.scan_values(lambda value: isinstance(value, Token)))[-1])
        moment: dict[str, Token] = {}
        last = ""
        for part in tree.children:
            first = part.children[0]
            if part.data == "given":
                formula = conditions.formula(part.children[1])
                parts = parts._replace(
                    given=conjoin(parts.given, negate(formula) if first.type == "UNLESS" else formula)
                )
            elif part.data == "statement":
                position = next(part.scan_values(lambda value: isinstance(value, Token))).start_pos
                # "In how many states with a does b hold?"
                is_subject = parts.has("OFTEN") and re.search(r"\b(does|do|is|are)\s+$", text[:position])
                if last == "statement" or (last == "given" and not is_subject):
                    raise Unreadable("I expected 'and' or 'or' before this.", position)
                parts.statements.append((conditions.formula(first), position))
            elif part.data == "moment":
                if moment.setdefault(first.type, first) is not first:
                    raise Unreadable("I can look at one step at a time.", first.start_pos)
            else:
                (parts.cues if part.data == "cue" else parts.actions).append(first)
            last = part.data
        at = self._moment(moment) if moment else None
        if expected == "condition":
            question = _as_condition(parts, at)
        else:
            question = classify(parts) or complete(parts, previous, at, text, conditions)
        return question._replace(
            moment=at or question.moment, thresholds=(*question.thresholds, *conditions.thresholds)
        )

    def _moment(self, tokens: dict[str, Token]) -> Moment:
        timeline, position = self.log.timeline, next(iter(tokens.values())).start_pos
        if timeline is None:
            raise Unreadable("This log holds counts of steps, not the steps themselves.", position)
        if "STEP" not in tokens or ("EPISODE" not in tokens and len(timeline.episodes) > 1):
            raise Unreadable("Name both an episode and a step, as in 'at episode 7, step 12'.", position)
        episode, step = (
            tokens["EPISODE"].value if "EPISODE" in tokens else timeline.episodes[0],
            int(tokens["STEP"].value),
        )
        if episode not in self._episodes:
            extent = f"{timeline.episodes[0]} to {timeline.episodes[-1]}"
            raise Unreadable(f"There is no episode {episode}: they run from {extent}.", tokens["EPISODE"].start_pos)
        runs = np.flatnonzero(timeline.run_episode == self._episodes[episode])
        first, lengths = (timeline.run_step[runs], np.diff(timeline.run_start, append=len(timeline.record))[runs])
        inside = runs[(first <= step) & (step < first + lengths)]
        record = timeline.record[timeline.run_start[inside] + step - timeline.run_step[inside]]
        if len(record) != 1 or record[0] == len(self.log.records.model):
            extent = f"its steps run from {first.min()} to {(first + lengths).max() - 1}"
            reason = f"has {len(record)} rows for step {step}" if len(record) > 1 else f"has no step {step}: {extent}"
            raise Unreadable(f"Episode {episode} {reason}.", tokens["STEP"].start_pos)
        return Moment(episode, step, int(record[0]))


def _as_condition(parts: Parts, at: Moment | None) -> Question:
    parts.tolerate("DENY", "NEGATIVE_QUESTION")
    if len(parts.actions) > 1 or (parts.cues and not parts.actions) or at:
        raise Unreadable(
            "I expected fluents, or one action.", (parts.actions[1:] or parts.cues or [Token("", "")])[0].start_pos
        )
    given = parts.everything_given
    for token in parts.actions:
        done = token.value.formula
        given = conjoin(given, negate(done) if parts.is_negative() or parts.has("NEGATIVE_QUESTION") else done)
    return Question("what", given=given)


def _tree(terminals: list[Terminal], text: str) -> Any:
    depths = accumulate((terminal.type == "_OPEN") - (terminal.type == "_CLOSE") for terminal in terminals)
    if max(depths, default=0) > limits.QUESTION_NESTING:
        raise QuestionError(f"Brackets can be nested at most {limits.QUESTION_NESTING} deep.")
    parser = _grammar().parse_interactive()
    end = Token("$END", "", len(text.rstrip("?. ")))
    try:
        for kind, value, start, stop, _ in terminals:
            token = Token(kind if kind in _terminals() else "CUE", text[start:stop], start)
            parser.feed_token(token)
            token.type, token.value = kind, value
        return parser.feed_token(end)
    except UnexpectedToken as error:
        wanted = next((words for terminal, words in _IN_PLAIN_WORDS.items() if terminal in error.expected), "more")
        is_surplus = error.token is not end and "ACTION" in error.expected
        reason = (
            f"I cannot fit {str(error.token)!r} into this question." if is_surplus else f"I expected {wanted} here."
        )
        raise Unreadable(reason, error.token.start_pos) from None
