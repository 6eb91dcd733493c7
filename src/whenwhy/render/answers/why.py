from collections.abc import Iterator

from ...engine.queries.why import Accounted
from ...logic.formulas import Do
from ...logic.queries import Why
from .. import evidence, likelihoods, rules
from ..blocks import Block, Paragraph
from ..data import Data, cases, explained, formulas
from ..voice import Voice, counted, lead, note, out_of, part_of, sentence
from .explain import never


def prose(query: Why, result: Accounted, voice: Voice) -> Iterator[Block]:
    extent, subject = result.extent, result.extent.subject
    if not extent.overall.models:
        yield from never(voice, subject, extent)
    elif result.explanation is not None:
        statement = rules.statement(voice, result.explained, result.explanation)
        size = f"{sentence(voice.claim(subject))}{voice.there} in {out_of(extent.matches, extent.scope)}."
        if query.subject != subject:
            yield lead(f"Sometimes I do. {size} {statement}")
        else:
            yield lead(f"That alone does not settle it. {size} {statement}" if voice.there else f"{statement} {size}")
        yield from rules.table(voice, result.explained, result.explanation)
        yield from likelihoods.twins(voice, result.twins)
        if query.subject != subject:
            yield Paragraph(f"What I do{voice.there}:")
            yield from evidence.actions(voice, extent.scope_actions, extent.scope)
    else:
        yield from _settled(query, result, voice)


def data(query: Why, result: Accounted, voice: Voice) -> Data:
    reason = result.reason
    own = explained({result.explained: result.explanation}) if result.explanation else {}
    if reason:
        own["reason"] = {"facts": formulas(reason.facts), **reason.counts._asdict(), "smallest": reason.is_smallest}
    return own | {"cases": cases(result.cases)}


def _settled(query: Why, result: Accounted, voice: Voice) -> Iterator[Block]:
    """The subject holds throughout the scope, or nowhere in it."""
    extent, subject = result.extent, result.extent.subject
    is_done = extent.matches.models > 0
    if extent.step:
        opening = f"{evidence.deed_at(voice, extent.step)}. "
    elif is_done == (query.subject == subject):
        opening = ""
    else:
        opening = f"I do, every time ({counted(extent.scope.steps, 'step')}). " if is_done else "I do not. "
    yield lead(opening + _account(result, voice, sentence(voice.claim(subject, "always" if is_done else "never"))))
    if result.reason and len(result.reason.facts) > 1:
        is_smallest = result.reason.is_smallest
        yield note("No fewer facts of that situation would do." if is_smallest else "Fewer facts might do.")
    yield from likelihoods.twins(voice, result.twins)
    if is_done:
        yield from evidence.situation(voice, result.cases)
        return
    if isinstance(subject, Do) and not extent.step:
        yield from evidence.instead(voice, extent)
    caption = f"The nearest observed states where {voice.claim(subject)}"
    yield from evidence.cases(voice, caption, result.cases, are_differences=True)


def _account(result: Accounted, voice: Voice, claim: str) -> str:
    extent, reason, rule = result.extent, result.reason, result.tendency
    if reason and not reason.facts:
        return f"{claim}, whatever holds."
    if reason:
        size = out_of(reason.counts, extent.total)
        return f"{claim} when {voice.all_of(reason.facts, 6)}. That holds there, and in {size} of the log."
    if rule:
        clause, size = voice.clause(result.explained), part_of(rule.steps, rule.of)
        return f"There, {voice.all_of(rule.literals)}, and where that holds {clause} in {size}."
    if extent.step:
        return "Nothing about that state settles it, and no reliable rule covers it."
    return f"{claim} there ({counted(extent.scope.steps, 'step')}), but no one set of facts accounts for all of them."
