from collections.abc import Iterator

from ...engine.claim import Judged
from ...logic.formulas import Do
from ...logic.queries import Claim, Only
from .. import data as json
from .. import evidence, measures
from ..blocks import Block, Paragraph
from ..voice import Voice, counted, lead, sentence, yes_or_no


def prose(query: Claim, result: Judged, voice: Voice) -> Iterator[Block]:
    extent, (matches, scope) = result.extent, result.extent.size
    if result.verdict is None:
        yield lead(unproven(result))
    elif extent.step:
        taken = f"At {evidence.place(voice, extent.step)} I {voice.deed(extent.step.action)}"
        truth = "" if isinstance(extent.subject, Do) else f", and that is {'so' if matches else 'not so'} there"
        yield lead(f"{yes_or_no(result.verdict)}{taken}{truth}.")
    elif extent.unit == "episodes":
        subject = sentence(measures.happening(voice, extent.subject, extent))
        yield lead(f"{yes_or_no(result.verdict)}{subject} in {measures.size(extent)}{voice.there}{_but(result)}.")
    else:
        adverb = "never" if not matches else "always" if matches == scope else "sometimes"
        subject = sentence(voice.claim(extent.subject, adverb))
        yield lead(f"{yes_or_no(result.verdict)}{subject}{voice.there}: in {measures.size(extent)}{_but(result)}.")
    yield from cited(result, voice)
    if voice.there and isinstance(extent.subject, Do) and not matches and not extent.step:
        yield Paragraph("What I do there instead:")
        yield from evidence.actions(voice, extent.scope_actions, extent.scope)


def data(query: Claim | Only, result: Judged, voice: Voice) -> json.Data:
    return {"verdict": result.verdict, "cases": json.cases(result.cases), "episodes": list(result.episodes)}


def unproven(result: Judged) -> str:
    noun = measures.noun(result.extent)
    return (
        f"I cannot tell. That is so in {counted(result.extent.size[0], noun)} and no {noun} goes against it, "
        f"but a value is missing in {counted(result.unproven, noun)}."
    )


def cited(result: Judged, voice: Voice) -> Iterator[Block]:
    caption = "The state" if result.extent.step else "Counterexamples" if result.exceptions else "For example"
    yield from evidence.cases(voice, caption, result.cases)
    if result.episodes:
        yield Paragraph(
            f"{'Not in' if result.exceptions else 'That is'} {evidence.episode_list(voice, result.episodes)}."
        )


def _but(result: Judged) -> str:
    if not result.exceptions or not result.extent.size[0]:
        return ""
    return f", but not in {counted(result.exceptions, measures.noun(result.extent))}"
