"""Decides from a question's parts which kind it is.

Each kind needs some cues and tolerates others. A cue that it does not tolerate is an error, so no
word that could change the meaning is passed over.
"""

from typing import NamedTuple

from lark import Token

from ..formula import Formula, conjoin, negate
from .conditions import Unreadable
from .question import Actions, Question

_HARMLESS = {"SITUATION", "DEED", "DESCRIBE", "SHOW", "TRUE", "CHOICE", "EVERY", "POLAR"}
_NEGATIONS = {"DENY", "NEVER"}


class Parts(NamedTuple):
    cues: list[Token]
    actions: list[Token]
    statements: list[tuple[Formula, int]]  # with their positions
    given: Formula | None
    last: Token

    def first(self, *types: str) -> Token | None:
        return next((cue for cue in self.cues if cue.type in types), None)

    def has(self, *types: str) -> bool:
        return self.first(*types) is not None

    def tolerate(self, *types: str) -> None:
        for cue in self.cues:
            if cue.type not in {*types, *_HARMLESS}:
                raise Unreadable(f"I cannot fit {str(cue)!r} into this question.", cue.start_pos)

    def is_negative(self) -> bool:
        negations = [cue for cue in self.cues if cue.type in _NEGATIONS]
        if len(negations) > 1:
            raise Unreadable("I cannot read a double negative here.", negations[1].start_pos)
        return bool(negations)

    def in_order(self, one: Token | None, other: Token | None) -> bool:
        return one is not None and other is not None and (one.start_pos or 0) < (other.start_pos or 0)

    @property
    def everything_given(self) -> Formula | None:
        return conjoin(*(formula for formula, _ in self.statements), self.given)


def classify(parts: Parts) -> Question | None:
    """None where the parts are only a fragment, which an earlier question may complete."""
    distinct = list({token.value: token for token in parts.actions}.values())
    if parts.has("ABOUT"):
        return None
    if (last := parts.last).type == "WHEN" and parts.has("WHY", "WHAT", "OFTEN", "EVER", "ALWAYS", "RATHER"):
        raise Unreadable("I expected a condition after this.", last.start_pos)
    if len(distinct) > 1:
        return _about_several_actions(parts, distinct)
    if parts.statements and _is_about_the_condition(parts):
        return _about_a_condition(parts)
    return _about_one_action(parts, distinct[0].value) if distinct else _about_no_action(parts)


def _about_several_actions(parts: Parts, actions: list[Token]) -> Question:
    are_alternatives = sum(cue.type == "ALTERNATIVE" for cue in parts.cues) > 0
    is_choice = are_alternatives and not parts.has(*_NEGATIONS, "WHEN", "SITUATION", "OFTEN", "EVER", "ALWAYS", "ONLY")
    is_decided = parts.has("TRIGGER") and not parts.has(*_NEGATIONS, "WHY") and parts.has("WHAT")
    if not (parts.has("COMPARE", "RATHER", "CHOICE") or is_choice or is_decided):
        if not are_alternatives:
            raise Unreadable("Join two actions with 'or' or with 'rather than'.", actions[1].start_pos)
        names = tuple(dict.fromkeys(name for token in actions for name in token.value.names))
        union = Actions(" or ".join(token.value.label for token in actions), names)
        return _about_one_action(parts._replace(cues=[cue for cue in parts.cues if cue.type != "ALTERNATIVE"]), union)
    if len(actions) > 2:
        raise Unreadable("I compare two actions at a time.", actions[2].start_pos)
    tolerated = ["COMPARE", "RATHER", "ALTERNATIVE", "WHY", "WHAT", "WHEN", "TRIGGER", "MOST", "EXPECT", "NEEDS"]
    parts.tolerate(*tolerated, *["DENY"] * parts.has("WHY"), *["EVER"] * parts.has("COMPARE", "WHY"))
    one, other = actions[::-1] if parts.in_order(parts.first("RATHER"), actions[0]) else actions
    return Question("compare", action=one.value, other=other.value, given=parts.everything_given)


def _about_one_action(parts: Parts, action: Actions) -> Question:
    given = parts.everything_given
    if (
        parts.in_order(parts.actions[0], parts.first("WHAT"))
        and not parts.has("SITUATION", "TRIGGER", "TRUE")
        and parts.has("POLAR", "ALWAYS", "EVER")
    ):
        parts = parts._replace(cues=[cue for cue in parts.cues if cue.type != "WHAT"])  # "Is go what you do?"

    def asks(kind: str, is_inverted: bool = False) -> Question:
        return Question(kind, action=action, given=given, is_inverted=is_inverted)

    if parts.has("EVIDENCE") and not parts.has("WHY", "OFTEN", "EVER"):
        parts.tolerate("EVIDENCE", "WHAT", "WHEN")
        return asks("evidence")
    if parts.has("WHY"):
        parts.tolerate("WHY", "WHAT", "WHEN", "TRIGGER", "EVER", "ALWAYS", "MOST", "EXPECT", "NEEDS", *_NEGATIONS)
        if (
            parts.cues[-1].type == "DENY"
            and parts.cues[-2].type == "WHY"
            and parts.first(*_NEGATIONS) is not parts.cues[-1]
        ):
            parts = parts._replace(cues=parts.cues[:-1])  # "You didn't go. Why not?"
        negation = parts.first(*_NEGATIONS)
        if parts.in_order(negation, parts.first("ALWAYS")) or (
            parts.in_order(parts.first("EXPECT"), negation) and parts.in_order(negation, parts.actions[0])
        ):
            parts.tolerate("WHY", *_NEGATIONS)
        return asks("why_not" if parts.is_negative() else "why")
    if parts.has("OFTEN"):
        parts.tolerate(
            "OFTEN",
            "WHAT",
            "WHEN",
            "TRIGGER",
            "EVER",
            "MOST",
            "DENY",
            "EXPECT",
            *["NEEDS"] * (parts.cues[0].type == "NEEDS"),
        )
        if parts.in_order(parts.first("WHEN"), parts.first("OFTEN")):
            parts.tolerate("WHEN")
        return asks("how_often_not" if parts.is_negative() else "how_often")
    if parts.has("ONLY") or (parts.has("NEEDS") and not parts.has("WHAT", "WHEN")):
        parts.tolerate("ONLY", "NEEDS", "EVER", "TRIGGER")
        if given is None:
            raise Unreadable("Only when? Add a condition.", parts.cues[0].start_pos)
        return asks("only")
    quantifier, opener = (parts.first("EVER", "ALWAYS", "NEVER"), parts.first("WHEN", "WHAT", "SITUATION", "DESCRIBE"))
    is_polar = quantifier is not None and quantifier.type != "NEVER" and not parts.has("WHAT")
    is_polar_without_cue = (parts.statements or parts.has("POLAR")) and not parts.has("WHEN", "WHAT", "DESCRIBE")
    if (
        opener is None
        or is_polar_without_cue
        or (is_polar and (not parts.has("WHEN") or parts.in_order(quantifier, parts.first("WHEN"))))
    ):
        if parts.has("SHOW") and len(parts.cues) == 1:
            return asks("evidence")
        if parts.has("TRIGGER") and len(parts.cues) == 1 and not parts.statements:
            return asks("when")
        parts.tolerate("EVER", "ALWAYS", "WHEN", "TRIGGER", "NEGATIVE_QUESTION", "EVIDENCE", "MOST", *_NEGATIONS)
        return asks(
            *_yes_or_no(
                parts, "always" if parts.has("EVERY") or (parts.has("TRIGGER") and parts.statements) else "ever"
            )
        )
    parts.tolerate("WHEN", "WHAT", "TRIGGER", "EVER", "ALWAYS", "MOST", "NEEDS", "RATHER", "EXPECT", *_NEGATIONS)
    if parts.in_order(parts.first("DENY"), parts.first("ALWAYS")):
        parts.tolerate("WHEN", "WHAT", "DENY")
    is_negative = parts.is_negative() != parts.has("RATHER")
    if parts.has("WHAT") and not (is_negative or parts.has("SITUATION", "TRIGGER", "TRUE", "NEEDS", "DESCRIBE")):
        raise Unreadable(
            "I can say when and why an action is done, not what follows from it.", parts.actions[0].start_pos
        )
    if given is not None and parts.has("TRIGGER", "DESCRIBE") and not parts.has("WHEN", "SITUATION"):
        return asks("why_not" if is_negative else "why")
    return asks("when_not" if is_negative else "when")


def _yes_or_no(parts: Parts, default: str) -> tuple[str, bool]:
    """ "Ever not" asks whether always, and "always not" whether ever; the answer then spells itself out."""
    quantifier = parts.first("ALWAYS") or parts.first("NEVER") or parts.first("EVER")
    denials = [cue for cue in parts.cues if cue.type == "DENY"]
    if (
        parts.has("NEVER")
        and parts.has("ALWAYS", "EVER")
        and parts.in_order(parts.first("ALWAYS", "EVER"), parts.first("NEVER"))
    ):
        parts.tolerate("EVER", "ALWAYS")
    kind = default if quantifier is None else "always" if quantifier.type == "ALWAYS" else "ever"
    if sum(parts.in_order(quantifier, denial) for denial in denials) % 2:
        kind = "ever" if kind == "always" else "always"
    return kind, parts.has("NEGATIVE_QUESTION", *_NEGATIONS)


def _is_about_the_condition(parts: Parts) -> bool:
    """As in "How often is it wet?" and "Is it always wet when you go?"."""
    if parts.actions:
        opener = parts.first("WHEN")
        is_led_by_when = parts.in_order(opener, parts.actions[0]) and not parts.has("WHY", "TRIGGER")
        is_led_by_when &= parts.has("OFTEN") or not parts.has("WHAT", "SITUATION")
        is_before = opener is not None and parts.statements[0][1] < (opener.start_pos or 0)
        quantifier = parts.first("OFTEN", "ALWAYS", "NEVER", "EVER")
        is_asked = parts.in_order(parts.actions[0], quantifier) or (
            is_before and parts.has("OFTEN", "ALWAYS", "NEVER", "EVER", "TRUE")
        )
        return is_led_by_when and is_asked
    return parts.has("OFTEN", "EVER", "ALWAYS", "NEVER") and not parts.has("DEED")


def _about_a_condition(parts: Parts) -> Question:
    (subject, _), *others = parts.statements
    if others:
        raise Unreadable("Put 'when' before this condition.", others[0][1])
    parts.tolerate(
        "OFTEN",
        "EVER",
        "ALWAYS",
        "NEVER",
        "FALSE",
        "WHEN",
        "MOST",
        *["WHAT"] * parts.has("OFTEN"),
        *["DENY"] * (not parts.actions),
    )
    given = conjoin(parts.given, *(token.value.formula for token in parts.actions))
    subject = negate(subject) if parts.has("FALSE") else subject
    if parts.has("OFTEN"):
        return Question("how_often", fluent=negate(subject) if parts.is_negative() else subject, given=given)
    kind, is_inverted = _yes_or_no(parts, "always")
    return Question(kind, fluent=subject, given=given, is_inverted=is_inverted)


def _about_no_action(parts: Parts) -> Question | None:
    given = parts.everything_given
    if parts.has("INCONSISTENT"):
        parts.tolerate("INCONSISTENT", "WHEN", "WHAT", "EVER", "ALWAYS", "MOST", "OFTEN", "DENY")
        return Question("inconsistent", given=given)
    is_summary = parts.has("SUMMARY") and not parts.has("DEED")
    if is_summary or parts.has("MATTERS") or (parts.has("TRIGGER") and parts.has("WHAT") and not parts.statements):
        parts.tolerate("MATTERS", "SUMMARY", "TRIGGER", "WHAT", "MOST")
        return Question("overview", given=given)
    if parts.has("EVIDENCE", "SHOW") and given is not None and not parts.has("WHAT", "DEED"):
        parts.tolerate("EVIDENCE", "WHEN")
        return Question("evidence", given=given)
    if parts.has("WHAT", "DEED") and not parts.has("WHY"):
        parts.tolerate(
            "WHAT", "MOST", "EVER", "ALWAYS", "TRIGGER", "SUMMARY", *["OFTEN"] * parts.has("DEED"), *_NEGATIONS
        )
        if parts.has("SITUATION", "TRUE") and given is None and not parts.has("DEED"):
            raise Unreadable("I expected an action to ask about.", None)
        return Question("what_not" if parts.is_negative() else "what", given=given)
    return None
