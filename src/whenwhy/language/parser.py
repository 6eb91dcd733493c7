"""Text to `Question`."""

import re
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import Any

from lark import Lark, Token, UnexpectedToken

from .. import limits
from ..errors import QuestionError
from ..formula import conjoin, negate
from ..logs.glossary import Glossary
from ..logs.log import Log
from .conditions import Conditions
from .context import settle
from .failures import Ambiguous, Stuck, Unreadable
from .follow_ups import Earlier, complete
from .kinds import classify
from .lexer import Terminal, readings
from .moments import find_moment
from .names import Names
from .parts import Clause, Parts
from .question import Question
from .words import grammar_file, normalise, phrases

_READINGS = 200  # tried for a short question; fewer for a long one
_BETWEEN_QUESTIONS = re.compile(
    r"[?;]\s+(?=\w+\s+\S+\s+\S)|\sand\s+(?=(what|why|how|when (do|would|did))\b)", re.IGNORECASE
)
_FOLLOW_UP = re.compile(r"\?\s+((and|or|but) (if|when)|(and )?(what|how) about)\b", re.IGNORECASE)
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
    def _episodes(self) -> set[str]:
        return set(self.log.timeline.episodes if self.log.timeline else ())

    def parse(self, text: str, earlier: Earlier | None = None) -> Question:
        """`earlier` is what a follow-up such as "and if it rains?" refers to."""
        return self._explained(text, False, earlier)

    def condition(self, text: str) -> Question:
        """A condition alone, as the `given` of a question. It may also be `do ACTION`, or its negation."""
        return self._explained(text, True, None)

    def means_something(self, text: str) -> bool:
        """Whether text, such as a would-be label, holds one of the log's names or a word that matters."""
        for part in {text, *re.split("[-_]", text)}:
            with suppress(Stuck):
                kinds = {terminal.type for terminal in next(readings(normalise(part), self.names, self._episodes))}
                if kinds - {"FILLER", "REMARK", "NUMBER", "SITUATION"} and (part == text or not part.isdigit()):
                    return True
        return False

    def _explained(self, text: str, is_condition: bool, earlier: Earlier | None) -> Question:
        if len(text) > limits.QUESTION_CHARACTERS:
            raise QuestionError(f"A question can have at most {limits.QUESTION_CHARACTERS:,} characters.")
        plain = normalise(text)
        try:
            self._refuse_two_questions(plain)
            return self.attempt(plain, is_condition, earlier)._replace(text=text)
        except (Stuck, Unreadable) as failure:
            from .suggestions import explain

            raise explain(self, plain, failure, is_condition) from None

    def _refuse_two_questions(self, text: str) -> None:
        """Their parts would otherwise run together as a third question that nobody asked."""
        for pause in islice(_BETWEEN_QUESTIONS.finditer(text), 3):
            try:
                first = self.attempt(text[: pause.start()])
                if not _FOLLOW_UP.match(text, pause.start()) and self.attempt(text[pause.end() :])[:6] == first[:6]:
                    continue
            except (Stuck, Unreadable):
                continue
            raise Ambiguous("That is two questions. Ask them one at a time.", pause.end())

    def attempt(self, text: str, is_condition: bool = False, earlier: Earlier | None = None) -> Question:
        """The best reading that makes sense. If none does, the best one's failure is raised."""
        failures = []
        most = max(4, _READINGS * 100 // (100 + len(text)))
        for terminals in islice(readings(text, self.names, self._episodes), most):
            try:
                question = self._interpret(terminals, text, is_condition, earlier)
            except Unreadable as failure:
                failures.append(failure)
                if isinstance(failure, Ambiguous):
                    break
            else:
                respelled = ((text[t.start : t.end], t.respelled) for t in terminals if t.respelled)
                remarks = tuple(text[t.start : t.end].strip(" ,:;-") for t in terminals if t.type == "REMARK")
                return question._replace(respelled=tuple(dict.fromkeys(respelled)), set_aside=remarks)
        raise failures[0]

    def _interpret(self, terminals: list[Terminal], text: str, is_condition: bool, earlier: Earlier | None) -> Question:
        conditions = Conditions(self.log)
        parts, moment = _parts(_tree(settle(terminals, text), text), text, conditions)
        at = find_moment(self.log, moment) if moment else None
        if at and (later := re.search(r"\bnext\b", text, re.IGNORECASE)):
            raise Ambiguous("I answer about the step that you name, not the one after it.", later.start())
        if is_condition:
            if at:
                raise Unreadable("I expected fluents or an action, not a logged step.", 0)
            return _as_condition(parts)._replace(thresholds=tuple(conditions.thresholds))
        question = classify(parts) or complete(parts, earlier, at, text, conditions)
        # With a fluent named "true", the word in "Is it true that you go?" is still just English.
        for clause in parts.statements if question.fluent is None and (parts.actions or parts.givens) else ():
            if (
                isinstance(clause.formula, str)
                and (clause.formula.lower(),) in phrases()
                and text[clause.start_pos + len(clause.formula) :][:1] == " "
            ):
                raise Unreadable("Put 'when' before a condition.", clause.start_pos)
        return question._replace(
            moment=at or question.moment, thresholds=(*question.thresholds, *conditions.thresholds)
        )


def _parts(tree: Any, text: str, conditions: Conditions) -> tuple[Parts, dict[str, Token]]:
    parts, moment = Parts(), dict[str, Token]()
    last_kind, last_end = "", 0
    for part in tree.children:
        tokens = list(part.scan_values(lambda value: isinstance(value, Token)))
        first, last = tokens[0], tokens[-1]
        lead_in = text[last_end : first.start_pos].lower()
        if part.data == "given":
            formula = conditions.formula(part.children[1])
            parts.givens.append(
                Clause(negate(formula) if first.type == "UNLESS" else formula, first.start_pos, lead_in)
            )
        elif part.data == "statement":
            # Two conditions may touch only where a verb parts them: "When a, is b ever true?"
            is_subject = re.search(r"\b(does|do|is|are)\s+$", lead_in) and ("," in lead_in or parts.has("OFTEN"))
            if last_kind == "statement" or (last_kind == "given" and not is_subject):
                raise Unreadable("I expected 'and' or 'or' before this.", first.start_pos)
            parts.statements.append(Clause(conditions.formula(part.children[0]), first.start_pos, lead_in))
        elif part.data != "moment":
            (parts.cues if part.data == "cue" else parts.actions).append(first)
        elif moment.setdefault(first.type, first) is not first:
            raise Unreadable("I can look at one step at a time.", first.start_pos)
        last_kind, last_end = part.data, last.start_pos + len(last)
    if last.type == "WHEN" and parts.has("WHY", "WHAT", "OFTEN", "EVER", "ALWAYS", "RATHER"):
        raise Unreadable("I expected a condition after this.", last.start_pos)
    return parts, moment


def _as_condition(parts: Parts) -> Question:
    parts.tolerate("DENY NEGATIVE_QUESTION")
    if surplus := parts.actions[1:] or (parts.cues if not parts.actions else []):
        raise Unreadable("I expected fluents, or one action.", surplus[0].start_pos)
    is_negative = parts.is_negative() or parts.has("NEGATIVE_QUESTION")
    done = [negate(token.value.formula) if is_negative else token.value.formula for token in parts.actions]
    return Question("what", given=conjoin(parts.condition, *done))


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
