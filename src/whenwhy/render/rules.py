"""Rules in words: the sentence that states them, and the table behind it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ..engine.rules import Explanation
from ..engine.rules.lifting import Lifted
from ..log.steps import Role
from ..logic.formulas import Do, Formula, Not, columns_in
from ..logic.terms import Column
from .blocks import Block, Share, Table, named, percent
from .evidence import Row
from .voice import Voice, counted, note, part_of, sentence, series

COULD_BE_CHANCE = "That is exact in this log, but it rests on so few separate occasions that it could be chance."


def statement(voice: Voice, subject: Formula, explanation: Explanation) -> str:
    rules, claim = explanation.rules, voice.clause(subject)
    if not rules:
        return f"I found no reliable pattern: no short rule tells better than chance when {claim}."
    best = voice.rule(rules[0].literals)
    opening = _given(voice)
    if explanation.is_exact:
        condition = best if len(rules) == 1 else f"one of these {len(rules)} rules holds"
        return sentence(f"{opening}{claim} exactly when {condition}.")
    others = ", among other times" if len(rules) > 1 else ""
    if rules[0].steps == rules[0].of:
        return sentence(f"{opening}{claim} whenever {best}{others}; that is not the whole story.")
    is_usual = 2 * rules[0].steps > rules[0].of
    tendency = voice.claim(subject, "usually") if is_usual else f"it is likelier that {claim}"
    return sentence(f"{opening}{tendency} when {best}{others}; that is not exact.")


def _given(voice: Voice) -> str:
    """The scope, to open a sentence that goes on with a "when" of its own."""
    if voice.when == voice.there:
        return "Under that condition, " if voice.there else ""
    return f"{re.sub('^ when', 'given that', voice.when).strip()}, "


def table(voice: Voice, subject: Formula, explanation: Explanation, otherwise: str = "") -> Iterator[Block]:
    """`otherwise` says what happens where a rule is wrong."""
    if not explanation.rules:
        return
    heading, exception = _outcomes(subject)
    if explanation.is_exact and len(explanation.rules) > 1:
        yield Table(["steps", "when"], [(rule.of, voice.rule(rule.literals)) for rule in explanation.rules])
    elif not explanation.is_exact:
        rows: list[Row] = [
            [rule.of, Share(rule.steps, rule.of, has_bar=True), voice.rule(rule.literals)] for rule in explanation.rules
        ]
        yield Table(["steps", heading, "when"], rows)
    remarks = []
    if not explanation.is_exact:
        remarks.append(_shortfall(explanation, otherwise or exception))
    elif not explanation.beats_chance:
        remarks.append(COULD_BE_CHANCE)
    if explanation.overlap_steps:
        remarks.append(f"The rules overlap in {counted(explanation.overlap_steps, 'step')}.")
    if remarks:
        yield note(" ".join(remarks))


def lines(voice: Voice, explanation: Explanation, is_brief: bool) -> list[str]:
    """For a cell of a table: a line for each rule, or one line in all."""
    said = []
    for rule in explanation.rules:
        counts = "" if explanation.is_exact else f" ({part_of(rule.steps, rule.of)})"
        said.append(voice.rule(rule.literals) + counts)
    if is_brief and voice.most(0, len(said)) is not None:
        return [f"{said[0]}, or {counted(len(said) - 1, 'more rule')}"]
    return said or ["no reliable pattern"]


def unsearched(voice: Voice) -> Iterator[Block]:
    """For where no rule was found: what the agent may have gone by, but rules do not use unasked."""
    if details := voice.steps.having_role(Role.DETAIL):
        names = series(list(map(named, details)), 3)
        yield note(f"Rules leave out details such as {names}. Ask whether one matters, or name it with --state.")


def needs(lifted: Lifted) -> str:
    """What holds of a family's arguments: "clean(x) only with dirty(x)"."""
    clauses = [f"only with {series(list(map(named, lifted.facts)))}"] if lifted.facts else []
    if lifted.denied:
        clauses.append(f"never with {series(list(map(named, lifted.denied)), last='or')}")
    return f"{named(lifted.action)} {', and '.join(clauses)}"


def deciders(voice: Voice, explanations: Collection[Explanation]) -> str:
    """The columns that some rules use, those behind the most steps first. Empty if there are no rules."""
    weights = Counter[str]()
    for explanation in explanations:
        for rule in explanation.rules:
            weights.update(dict.fromkeys(columns_in(rule.literals), rule.steps))
    topics = [voice.topic(Column(name)) for name, _ in weights.most_common()]
    return depends_on(topics, all(explanation.is_exact for explanation in explanations)) if topics else ""


def depends_on(topics: Sequence[str], is_exact: bool) -> str:
    is_whole = is_exact and len(topics) <= 3
    return f"It depends {'on' if is_whole else 'above all on'} {series(topics[:3])}."


def _outcomes(subject: Formula) -> tuple[str, str]:
    """What a right rule says, and what happens under a wrong one."""
    match subject:
        case Do():
            return "I do it", "I do something else"
        case Not(Do()):
            return "I do not", "I do it after all"
        case _:
            return "it holds", "it does not hold"


def _shortfall(explanation: Explanation, otherwise: str) -> str:
    missed, wrong, target = explanation.missed_steps, explanation.wrong_steps, explanation.target_steps
    unexplained = f"{missed:,} of the {counted(target, 'step')} ({percent(missed, target)})" if missed else "no step"
    also = f", and also fits {counted(wrong, 'step')} where {otherwise}" if wrong else ""
    return f"This leaves {unexplained} unexplained{also}."
