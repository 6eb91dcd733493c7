"""Decides from a question's parts which kind it is. Each kind needs some cues and tolerates others."""

import re

from lark import Token

from ..formula import conjoin, is_literal, negate
from .failures import Ambiguous, Unreadable
from .parts import NEGATIONS, Parts, precedes
from .question import Actions, Question


def classify(parts: Parts) -> Question | None:
    """None where the parts are only a fragment, which an earlier question may complete."""
    actions = list({token.value: token for token in parts.actions}.values())
    if parts.has("ABOUT"):
        return None
    if len(actions) > 1:
        return _about_several_actions(parts, actions)
    if parts.statements and _is_about_the_statement(parts):
        return _about_a_statement(parts)
    return _about_one_action(parts, actions[0].value) if actions else _about_no_action(parts)


def _about_several_actions(parts: Parts, actions: list[Token]) -> Question:
    is_either = parts.has("ALTERNATIVE")
    is_choice = is_either and not parts.has(*NEGATIONS, "WHEN", "SITUATION", "OFTEN", "EVER", "ALWAYS", "ONLY")
    if sum(cue.type == "WHEN" for cue in parts.cues) > 1 and not parts.has("COMPARE", "RATHER", "CHOICE"):
        raise Ambiguous("That is two questions. Ask them one at a time, or use 'rather than'.", actions[1].start_pos)
    is_decided = parts.has("TRIGGER") and parts.has("WHAT") and not parts.has(*NEGATIONS, "WHY")
    if not (parts.has("COMPARE", "RATHER", "CHOICE") or is_choice or is_decided):
        if not is_either:
            raise Unreadable("Join two actions with 'or' or with 'rather than'.", actions[1].start_pos)
        names = tuple(dict.fromkeys(name for token in actions for name in token.value.names))
        parts.drop("ALTERNATIVE")
        return _about_one_action(parts, Actions(" or ".join(token.value.label for token in actions), names))
    if len(actions) > 2:
        raise Unreadable("I compare two actions at a time.", actions[2].start_pos)
    if len(parts.givens) > 1 and precedes(actions[0], parts.givens[0]) and precedes(parts.givens[0], actions[1]):
        raise Unreadable("I compare two actions under one condition.", parts.givens[1].start_pos)
    asked = " DENY EVER" if parts.has("WHY") else " EVER" if parts.has("COMPARE") else ""
    parts.tolerate("COMPARE RATHER ALTERNATIVE WHY WHAT WHEN TRIGGER MOST EXPECT NEEDS EXACTLY" + asked)
    one, other = actions[::-1] if precedes(parts.first("RATHER"), actions[0]) else actions
    return Question("compare", action=one.value, other=other.value, given=parts.condition)


def _about_one_action(parts: Parts, action: Actions) -> Question:
    is_inverted = False
    is_polar = parts.has("POLAR", "ALWAYS", "EVER") and not parts.has("SITUATION", "TRIGGER", "TRUE")
    if is_polar and precedes(parts.actions[0], parts.first("WHAT")):
        parts.drop("WHAT")  # "Is go what you do?"
    if parts.has("EVIDENCE") and not parts.has("WHY", "OFTEN", "EVER"):
        parts.tolerate("EVIDENCE WHAT WHEN DENY")
        kind = "evidence_not" if parts.is_negative() else "evidence"
    elif parts.has("WHY"):
        kind = _why(parts)
    elif parts.has("OFTEN"):
        kind = _how_often(parts)
    elif parts.has("ONLY") or (parts.has("NEEDS") and not parts.has("WHAT", "WHEN")):
        kind = _only(parts)
    elif not _is_yes_or_no(parts):
        kind = _when(parts)
    elif [cue.type for cue in parts.cues] in (["SHOW"], ["TRIGGER"]) and not parts.statements:
        kind = "evidence" if parts.has("SHOW") else "when"
    elif parts.has("MOST") and not parts.has("ALWAYS", "EVER"):  # "Do you usually go?" wants a rate
        kind = _how_often(parts)
    else:
        parts.tolerate("EVER ALWAYS WHEN TRIGGER NEGATIVE_QUESTION EVIDENCE DENY NEVER")
        is_sufficient = parts.has("EVERY") or (parts.has("TRIGGER") and bool(parts.statements))
        kind, is_inverted = _quantifier(parts, "always" if is_sufficient else "ever")
    for clause in parts.statements:  # only for "ever" is "go and wet" the same as "go when wet"
        if kind != "ever" and precedes(parts.actions[0], clause) and re.search(r"\b(and|but)\b|&", clause.lead_in):
            raise Unreadable("Put 'when' before a condition on an action.", clause.start_pos)
    return Question(kind, action=action, given=parts.condition, is_inverted=is_inverted)


def _why(parts: Parts) -> str:
    parts.tolerate("WHY WHAT WHEN TRIGGER EVER ALWAYS MOST EXPECT NEEDS EXACTLY DENY NEVER")
    if [cue.type for cue in parts.cues[-2:]] == ["WHY", "DENY"] and parts.first(*NEGATIONS) is not parts.cues[-1]:
        parts.cues.pop()  # "You didn't go. Why not?"
    negation = parts.first(*NEGATIONS)
    is_an_expectation = precedes(parts.first("EXPECT"), negation) and precedes(negation, parts.actions[0])
    if is_an_expectation or precedes(negation, parts.first("ALWAYS")):  # neither says that it was not done
        parts.tolerate("WHY DENY NEVER")
    return "why_not" if parts.is_negative() else "why"


def _how_often(parts: Parts) -> str:
    parts.tolerate("OFTEN WHAT WHEN TRIGGER EVER MOST DENY EXPECT EXACTLY")
    if precedes(parts.first("WHEN"), parts.first("OFTEN")):
        parts.tolerate("WHEN")
    return "how_often_not" if parts.is_negative() else "how_often"


def _only(parts: Parts) -> str:
    parts.tolerate("ONLY NEEDS EVER TRIGGER")
    if parts.condition is None:
        raise Unreadable("Only when? Add a condition.", parts.cues[0].start_pos)
    # With the condition already given, "do you only go?" asks whether going is all that is done.
    return "always" if any(precedes(given, parts.first("ONLY")) for given in parts.givens) else "only"


def _when(parts: Parts) -> str:
    parts.tolerate("WHEN WHAT TRIGGER EVER ALWAYS MOST NEEDS RATHER EXPECT EXACTLY DENY NEVER")
    if precedes(parts.first("DENY"), parts.first("ALWAYS")):
        parts.tolerate("WHEN WHAT DENY")
    is_negative = parts.is_negative() != parts.has("RATHER")
    asks_for_the_alternative = parts.has("RATHER") or (is_negative and not parts.has("OUTCOME"))
    asks_for_the_cause = parts.has("SITUATION", "TRIGGER", "TRUE", "NEEDS", "DESCRIBE")
    if parts.has("WHAT") and not (asks_for_the_alternative or asks_for_the_cause):
        failure = Ambiguous if parts.has("OUTCOME") else Unreadable
        raise failure("I can say when and why an action is done, not what follows from it.", parts.actions[0].start_pos)
    is_why = parts.condition is not None and parts.has("TRIGGER", "DESCRIBE") and not parts.has("WHEN", "SITUATION")
    return ("why" if is_why else "when") + ("_not" if is_negative else "")


def _is_yes_or_no(parts: Parts) -> bool:
    if parts.has("WHAT"):
        return False
    if parts.has("WHEN"):  # it only joins clauses in "Is there a case where you go?"
        return precedes(parts.first("EVER", "ALWAYS"), parts.first("WHEN"))
    is_marked = bool(parts.statements) or parts.has("POLAR")
    return parts.has("EVER", "ALWAYS") or (not parts.has("DESCRIBE") and (is_marked or not parts.has("SITUATION")))


def _quantifier(parts: Parts, default: str) -> tuple[str, bool]:
    """The kind, and whether it was asked in the negative: "ever not" asks whether always, and the reverse."""
    if precedes(parts.first("ALWAYS", "EVER"), parts.first("NEVER")):
        parts.tolerate("EVER ALWAYS")
    quantifier = parts.first("ALWAYS") or parts.first("NEVER") or parts.first("EVER")
    kind = default if quantifier is None else "always" if quantifier.type == "ALWAYS" else "ever"
    if quantifier and sum(not precedes(cue, quantifier) for cue in parts.cues if cue.type == "DENY") % 2:
        kind = "ever" if kind == "always" else "always"
    return kind, parts.has("NEGATIVE_QUESTION", *NEGATIONS)


def _is_about_the_statement(parts: Parts) -> bool:
    """As in "How often is it wet?", "Is it always wet when you go?" and "What share of go steps are wet?"."""
    statement, quantifier = parts.statements[0], parts.first("OFTEN", "ALWAYS", "NEVER", "EVER")
    if not parts.actions:
        return quantifier is not None and not parts.has("DEED")
    action, opener = parts.actions[0], parts.first("WHEN")
    if parts.has("WHY", "TRIGGER") or (parts.has("WHAT", "SITUATION") and not parts.has("OFTEN")):
        return False
    if precedes(action, quantifier) and precedes(quantifier, statement):
        return parts.has("OFTEN") or precedes(opener, action)
    if parts.has("OFTEN") and precedes(action, statement):
        has_verb = re.search(r"\b(is|are|was|were|has|have|had|see|involve|include|contain)\b", statement.lead_in)
        return bool(has_verb) and not re.search(r"\b(and|but)\b", statement.lead_in)
    is_queried = bool(quantifier) or parts.has("TRUE", "POLAR", "EVERY")
    is_asked = precedes(action, quantifier) or (precedes(statement, opener) and is_queried)
    return precedes(opener, action) and is_asked


def _about_a_statement(parts: Parts) -> Question:
    *premises, statement = parts.statements
    if premises and not (len(premises) == 1 and re.match("impl|entail", str(parts.first("ALWAYS") or ""), re.I)):
        raise Unreadable("Put 'when' before one of these conditions.", statement.start_pos)
    parts.tolerate(
        "OFTEN EVER ALWAYS NEVER FALSE WHEN MOST" + " WHAT" * parts.has("OFTEN") + " DENY" * (not parts.actions)
    )
    subject = statement.formula
    if falsity := parts.first("FALSE"):
        if not is_literal(subject):
            raise Unreadable("Put 'not' before each false fluent, or use brackets: not (a and b).", falsity.start_pos)
        subject = negate(subject)
    conditions = [clause.formula for clause in premises + parts.givens]
    given = conjoin(*conditions, *(token.value.formula for token in parts.actions))
    if parts.has("OFTEN"):
        return Question("how_often", fluent=negate(subject) if parts.is_negative() else subject, given=given)
    kind, is_inverted = _quantifier(parts, "always")
    return Question(kind, fluent=subject, given=given, is_inverted=is_inverted)


def _about_no_action(parts: Parts) -> Question | None:
    given = parts.condition
    if parts.has("INCONSISTENT"):
        parts.tolerate("INCONSISTENT WHEN WHAT EVER ALWAYS MOST OFTEN DENY")
        return Question("inconsistent", given=given)
    is_summary = parts.has("SUMMARY") and not (
        parts.has("DEED") or precedes(parts.first("SUMMARY"), parts.first("WHAT"))
    )
    is_cause = parts.has("TRIGGER") and (parts.has("DEED") or str(parts.first("TRIGGER")).lower() != "makes")
    if is_summary or parts.has("MATTERS") or (is_cause and parts.has("WHAT") and not parts.statements):
        parts.tolerate("MATTERS SUMMARY TRIGGER WHAT MOST" + " OFTEN" * bool(parts.statements))
        if parts.statements and parts.has("MATTERS"):  # "Does wet matter?"
            subject = parts.statements.pop(0)
            if not isinstance(subject.formula, str):
                raise Unreadable("I can weigh one fluent at a time.", subject.start_pos)
            return Question("overview", fluent=subject.formula, given=parts.condition)
        matters = parts.first("MATTERS")
        return Question("overview", given=given, column=matters.value if matters else "")
    if parts.has("EVIDENCE", "SHOW") and given is not None and not parts.has("WHAT", "DEED"):
        parts.tolerate("EVIDENCE WHEN")
        return Question("evidence", given=given)
    if not parts.has("WHAT", "DEED") or parts.has("WHY"):
        return None
    parts.tolerate("WHAT MOST EVER ALWAYS TRIGGER SUMMARY EXACTLY DENY NEVER" + " OFTEN EXPECT" * parts.has("DEED"))
    if precedes(parts.first("DENY"), parts.first("ALWAYS")):
        parts.tolerate("WHAT DENY")
    for clause in parts.statements if not parts.has("DEED") else ():  # "Which is more common, wet or dark?"
        if precedes(parts.first("MOST"), clause) and not clause.lead_in.strip(" ,:"):
            raise Unreadable("Ask how often each one holds, or put 'when' before a condition.", clause.start_pos)
    if parts.has("SITUATION", "TRUE") and given is None and not parts.has("DEED"):
        raise Unreadable("I expected an action to ask about.", None)
    return Question("what_not" if parts.is_negative() else "what", given=given)
