"""Completes a fragment such as "why?" or "and if it rains?" from the question before it."""

from typing import NamedTuple

from ..formula import Formula, atoms, conjoin, operands
from ..logs.build import refine
from .conditions import Conditions
from .failures import Unreadable
from .parts import Parts
from .question import Actions, Moment, Question

_KINDS = {"WHY": "why", "DESCRIBE": "why", "OFTEN": "how_often", "WHEN": "when", "EVER": "ever", "ALWAYS": "always"}
_KINDS |= {"EVIDENCE": "evidence", "SHOW": "evidence"}


class Earlier(NamedTuple):
    question: Question
    leading_action: str | None  # of its answer
    verdict: bool | None


def complete(parts: Parts, earlier: Earlier | None, at: Moment | None, text: str, conditions: Conditions) -> Question:
    given, log = parts.condition, conditions.log
    end = len(text.rstrip("?.! "))
    if at is not None and not parts.actions and not parts.has("ABOUT"):
        parts.tolerate("WHY")
        taken = Actions.one(log.actions[log.action_of[log.records.model[at.record]]])
        return Question("why", action=taken, given=given) if parts.has("WHY") else Question("evidence", given=given)
    if parts.has("DESCRIBE") and len(parts.cues) == 1 and (earlier is None or given is not None):
        return Question("overview" if given is None else "what", given=given)
    if earlier is None:
        wanted = "an action" if parts.has("WHY", "WHEN", "OFTEN", "EVER", "ALWAYS") else "a question"
        is_follow_up = parts.has("ABOUT") or text.lstrip().lower().startswith("and ")
        raise Unreadable(
            "There is no answer for this to follow." if is_follow_up else f"I expected {wanted} here.", end
        )
    if len({token.value for token in parts.actions}) > 1:
        raise Unreadable("Ask about one action at a time.", parts.actions[1].start_pos)

    previous = earlier.question
    question = previous._replace(is_inverted=False, wants_more=parts.has("FURTHER"))
    if parts.actions:
        parts.tolerate("ABOUT")
        kind = previous.kind if previous.action and previous.kind != "compare" else "when"
        question = question._replace(kind=kind, action=parts.actions[0].value, other=None, fluent=None)
    if previous.fluent is not None and not parts.actions and parts.statements and not parts.givens:
        question = question._replace(fluent=given)  # "How often is it wet?" "What about dark?"
    elif given is not None or at is not None:
        adds = text.lstrip().lower().startswith(("and", "but", "&")) and not parts.has("ABOUT") and at is None
        kept = _still_applying(previous, given, conditions) if adds else None
        question = question._replace(given=conjoin(kept, given), moment=None)

    cue = next((cue for cue in _KINDS if parts.has(cue)), None)
    if cue is None or parts.has("FURTHER"):
        parts.tolerate("ABOUT FURTHER")
        if not (parts.actions or given or at or question.wants_more):
            raise Unreadable("I expected an action or a condition here.", end)
        return question
    kind = _KINDS[cue]
    parts.tolerate(f"{cue} ABOUT DENY" if kind in ("why", "when") else f"{cue} ABOUT")
    if kind != "evidence" and question.action is None and (question.fluent is None or kind in ("why", "when")):
        if previous.kind != "what" or earlier.leading_action is None or given is not None:
            raise Unreadable("I expected an action here.", end)
        question = question._replace(action=Actions.one(earlier.leading_action))
    # The evidence for a "no", or for an inconsistency, is the cases that the answer began to list.
    if kind == "evidence" and (
        previous.kind == "inconsistent" or (previous.kind != "ever" and earlier.verdict is False)
    ):
        return question._replace(wants_more=True)
    stays_negative = (
        previous.kind.endswith("_not") and question.action is not None and kind in ("why", "evidence", "how_often")
    )
    return question._replace(kind=kind + "_not" * (parts.is_negative() or stays_negative), other=None)


def _still_applying(previous: Question, added: Formula | None, conditions: Conditions) -> Formula | None:
    """Each earlier condition stays, unless the new one is about the same thing or never holds with it."""
    tests = [*previous.thresholds, *conditions.thresholds]
    log = refine(conditions.log, tests) if tests else conditions.log

    parts, subjects = operands("and", previous.given), set(atoms(added))
    return conjoin(*(p for p in parts if subjects.isdisjoint(atoms(p)) and log.where(conjoin(p, added)).any()))
