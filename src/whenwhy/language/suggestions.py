"""Says why a question could not be read, and offers ones that work on this log."""

import difflib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..errors import QuestionError
from ..logs.roles import listing
from .failures import Stuck, Unreadable
from .names import key_of
from .words import plain_words, words_of

if TYPE_CHECKING:
    from .parser import Parser

_NAME = re.compile(r"[\w*][\w*.-]*(?:\([^()]*\)?|\[[^\[\]]*\]?)?|\S")


def explain(parser: "Parser", text: str, failure: Stuck | Unreadable, is_condition: bool) -> QuestionError:
    if isinstance(failure, Unreadable):
        reason, position, repairs = failure.reason, failure.position, []
    else:
        position, end, candidates, is_partial = _unknown_name(parser, text, failure)
        typed = text[position:end]
        if failure.candidates or is_partial:
            reason = f"{typed!r:.60} could be {listing(candidates, 6)}. Name one" + (
                ", or a family with *." * is_partial or "."
            )
        elif candidates:
            reason = f"{typed!r:.60} is not in this log. Did you mean {' or '.join(candidates)}?"
        else:
            reason = f"I do not know {typed!r:.60}. I expected a name from this log, or a word that I can read."
        repairs = [text[:position] + candidate + text[end:] for candidate in candidates[:3] if len(text) < 300]
    for column, why in parser.log.origin.left_out:
        named = re.search(rf"(?<![\w-]){re.escape(column)}(?![\w-])(?!\s+\d)", text, re.IGNORECASE)
        if named and position is not None and 0 <= position - named.start() <= len(column) + 12:
            reason = f"{column!r} is not part of the state ({why}). To ask about it, name it in --state."
            position, repairs = named.start(), []
    working = [question for question in repairs if works(parser, question, is_condition)][:1]
    return QuestionError(reason, text, position, working or ([] if is_condition else examples(parser)[:1]))


def works(parser: "Parser", question: str, is_condition: bool = False) -> bool:
    try:
        parser.attempt(question, is_condition)
    except (Stuck, Unreadable, QuestionError):
        return False
    return True


def examples(parser: "Parser") -> list[str]:
    """Three questions that work on this log."""
    log, glossary = parser.log, parser.glossary
    busiest = int(np.bincount(log.action_of, log.steps).argmax())
    action = log.actions[busiest]
    deed = glossary.actions[action].positive if action in glossary.actions else f"do {action}"
    offered = [f"When would you {deed}?"]
    others = np.flatnonzero(log.action_of != busiest)
    if len(others):
        # A fluent that holds where the action is not done makes for a telling "why not".
        states = log.state_of[[others[log.steps[others].argmax()], np.flatnonzero(log.action_of == busiest)[0]]]
        there, here = log.literal_rows(states)[:, ::2]
        for index in np.flatnonzero(there & ~here)[:1].tolist() or np.flatnonzero(there != here)[:1].tolist():
            fluent = log.fluents[index]
            fact = glossary.fluents[fluent].positive if fluent in glossary.fluents else fluent
            offered += [f"What do you do when {fact}?", f"Why didn't you {deed} when {fact}?"]
    offered += ["What can you do?", "What matters most?", "Where are you inconsistent?"]
    return [question for question in offered if question.isprintable() and works(parser, question)][:3]


def completions(parser: "Parser", text: str) -> Iterator[tuple[int, str, str]]:
    """For text being typed: where a completion starts, its text, and what kind of thing it is."""
    names, glossary = parser.names, parser.glossary
    starts = [match.start() for match in re.finditer(r"(?<![\w-])\w", text)][-4:]
    if not text or text[-1] == " ":
        starts.append(len(text))
    actions = [(name, "action") for name in (*(p.positive for p in glossary.actions.values()), *names.actions)]
    fluents = [(name, "fluent") for name in (*(t for p in glossary.fluents.values() for t in p if t), *names.fluents)]
    fluents += [(name, "column") for name in (*(p.positive for p in glossary.columns.values()), *names.columns)]
    offered = set()
    for start in starts:
        typed = text[start:].lower()
        before = words_of(text[:start])
        in_condition = bool({"if", "unless", "given", "while", "assume"} & set(before)) or "when" in before[1:]
        words = [(word, "") for word in plain_words()] if typed else []
        if not before:
            words = [(opening, "") for opening in _OPENINGS] + words
        for candidate, kind in (
            words if not before else (fluents + actions if in_condition else actions + fluents) + words
        ):
            if candidate.lower().startswith(typed) and candidate.lower() != typed and candidate not in offered:
                offered.add(candidate)
                yield start, candidate, kind


_OPENINGS = [
    "When would you",
    "What do you do when",
    "Why did you",
    "Why didn't you",
    "How often do you",
    "Do you ever",
    "Do you always",
    "What matters most?",
    "Where are you inconsistent?",
]


def _unknown_name(parser: "Parser", text: str, stuck: Stuck) -> tuple[int, int, list[str], bool]:
    """The span of the name that was meant, the names it is near, and whether it is only part of them."""
    if stuck.candidates:
        return stuck.position, stuck.end, list(stuck.candidates), False
    spans = [match.span() for match in _NAME.finditer(text)]
    at = next(index for index, (_, end) in enumerate(spans) if end > stuck.position)
    names = parser.names
    keys = {key_of(words_of(name)): name for name in reversed([*names.actions, *names.fluents, *names.columns])}
    phrased = (text for table in parser.glossary[:3] for phrase in table.values() for text in phrase if text)
    keys |= {key_of(words_of(phrase)): phrase for phrase in phrased}
    # A name spelled with spaces may begin with words that mean something by themselves: "pick up b9".
    is_spaced = text[slice(*spans[at])].isalnum()
    best: tuple[float, int, int, list[str], bool] = (0.0, *spans[at], [], False)
    for first in range(max(0, at - 3 * is_spaced), at + 1):
        for last in range(at, min(len(spans), at + 1 + 2 * is_spaced)):
            start, end = spans[first][0], spans[last][1]
            if not text[start].isalnum() or (last > at and not text[end - 1].isalnum()):
                continue
            sides = (text[start : spans[at][0]], text[spans[at][1] : end])
            if any(key_of(words_of(side)) in keys for side in sides) or not all(
                text[slice(*span)].replace("-", "").isalnum() for span in spans[first:at] + spans[at + 1 : last + 1]
            ):
                continue
            typed = key_of(words_of(text[start:end].rstrip(".")))[:200]
            containing = [name for key, name in reversed(keys.items()) if typed in key] if len(typed) > 2 else []
            alike = [key for key in keys if key[:1] == typed[:1]][:2000] if len(keys) > 2000 else keys
            close = difflib.get_close_matches(typed, alike, 3, 0.7)
            score = difflib.SequenceMatcher(None, typed, close[0]).ratio() * len(typed) ** 0.2 if close else 0.0
            if len(containing) > 1:
                best = max(best, (0.9 * len(typed) ** 0.2, start, end, containing, True))
            elif close or containing:
                best = max(best, (score or 0.1, start, end, containing or [keys[key] for key in close], False))
    _, start, end, candidates, is_partial = best
    # "unloaded" is near "loaded", and "flat" near "not-flat", but they mean the opposite.
    typed = key_of(words_of(text[start:end]))
    for name in candidates:
        shorter, longer = sorted((typed, key_of(words_of(name))), key=len)
        if name in names.fluents and longer.removesuffix(shorter) in ("un", "no", "non", "not"):
            return start, end, [f"not {name}"], False
    return start, end, candidates, is_partial
