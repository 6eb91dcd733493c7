from collections.abc import Iterator

from ...engine.queries.claim import Judged
from ...logic.formulas import Do
from ...logic.queries import Claim, Only
from .. import evidence, measures
from ..blocks import Block, Paragraph
from ..data import Data, cases
from ..voice import Voice, counted, lead, sentence, yes_or_no


def prose(query: Claim, result: Judged, voice: Voice) -> Iterator[Block]:
    extent, matches = result.extent, result.extent.size[0]
    if result.verdict is None:
        yield lead(unproven(result))
    elif extent.step:
        taken = evidence.deed_at(voice, extent.step)
        truth = "" if isinstance(extent.subject, Do) else f", and that is {'so' if matches else 'not so'} there"
        yield lead(f"{yes_or_no(result.verdict)}{taken}{truth}.")
    else:
        yield lead(yes_or_no(result.verdict) + sentence(_statement(result, voice)))
    yield from cited(result, voice)
    if voice.there and isinstance(extent.subject, Do) and not matches and not extent.step:
        yield from evidence.instead(voice, extent)


def data(query: Claim | Only, result: Judged, voice: Voice) -> Data:
    return {"verdict": result.verdict, "cases": cases(result.cases), "episodes": list(result.episodes)}


def unproven(result: Judged) -> str:
    noun = measures.noun(result.extent)
    return (
        f"I cannot tell. That is so in {counted(result.extent.size[0], noun)} and no {noun} goes against it, "
        f"but a value is missing in {counted(result.unproven, noun)}."
    )


def cited(result: Judged, voice: Voice) -> Iterator[Block]:
    if result.extent.step:
        yield from evidence.situation(voice, result.cases)
    else:
        yield from evidence.cases(voice, "Counterexamples" if result.exceptions else "For example", result.cases)
    if result.episodes:
        yield Paragraph(
            f"{'Not in' if result.exceptions else 'That is'} {evidence.episode_list(voice, result.episodes)}."
        )


def _statement(result: Judged, voice: Voice) -> str:
    extent, (matches, scope) = result.extent, result.extent.size
    if extent.unit == "steps" and isinstance(extent.subject, Do):
        adverb = "never" if not matches else "always" if matches == scope else "sometimes"
        return f"{voice.claim(extent.subject, adverb)}{voice.when}: in {measures.size(extent)}{_but(result)}."
    subject, basis = measures.happening(voice, extent.subject, extent), counted(scope, measures.noun(extent))
    part = "none of the" if not matches else "all" if matches == scope > 1 else f"{matches:,} of the"
    return f"{subject} in {part} {basis}{voice.when}{_but(result)}."


def _but(result: Judged) -> str:
    if not result.exceptions or not result.extent.size[0]:
        return ""
    return f", but not in {counted(result.exceptions, measures.noun(result.extent))}"
