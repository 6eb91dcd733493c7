from collections.abc import Iterator

from ...engine.extent import Extent
from ...engine.queries.explain import Explained
from ...engine.rules.lifting import Lifted
from ...logic.formulas import Do, Formula, conjoin, negate, unsigned
from ...logic.queries import Explain
from .. import evidence, likelihoods, rules
from ..blocks import Block, Paragraph
from ..data import Data, explained
from ..voice import Voice, counted, lead, out_of, sentence


def prose(query: Explain, result: Explained, voice: Voice) -> Iterator[Block]:
    subject, extent, explanation = query.subject, result.extent, result.explanation
    is_avoided = isinstance(unsigned(subject), Do) and subject != unsigned(subject)
    is_one_rule = explanation.is_one_exact_rule
    if not extent.matches.models and not is_avoided:
        yield from never(voice, subject, extent)
        return
    if not extent.matches.models:
        yield lead(f"{voice.claim(negate(subject), 'always')}{voice.there}, in {counted(extent.scope.steps, 'step')}.")
    elif extent.matches == extent.scope:
        claim = voice.claim(negate(subject), "never") if is_avoided else voice.claim(subject, "always")
        yield lead(f"{sentence(claim)}{voice.there}, in {counted(extent.scope.steps, 'step')}.")
    else:
        doing = "I do something else" if is_avoided else "I do it" if isinstance(subject, Do) else "It holds"
        size = f"{doing} in {out_of(extent.matches, extent.scope)}{voice.there}."
        if result.lifted and not is_one_rule:
            yield lead(f"{_lifted(result.lifted)} {size}")
            if explanation.rules:
                yield Paragraph("Without its arguments, the rules are:")
        else:
            yield lead(f"{rules.statement(voice, subject, explanation)} {size}")
            if result.lifted:
                yield Paragraph(_lifted(result.lifted))
            elif not explanation.rules:
                yield from rules.unsearched(voice)
    yield from rules.table(voice, subject, explanation)
    yield from likelihoods.twins(voice, result.twins)
    if is_avoided and extent.actions:
        yield Paragraph("What I do instead:")
        yield from evidence.actions(voice, extent.actions, extent.scope)
    # Beside "no reliable pattern", differences between shares would only be chance.
    if explanation.rules or extent.matches == extent.scope or voice.in_full:
        said = explanation.rules[0].formula if is_one_rule else subject
        yield from likelihoods.constants(voice, result.likelihoods, conjoin(extent.given, said), "then")
        if not (explanation.rules and explanation.is_exact) or voice.in_full:
            yield from likelihoods.table(voice, result.likelihoods, extent.matches, bool(explanation.rules))


def data(query: Explain, result: Explained, voice: Voice) -> Data:
    lifted = result.lifted
    over_arguments = lifted and {"action": lifted.action, "with": list(lifted.facts), "without": list(lifted.denied)}
    return explained({query.subject: result.explanation}) | {"family": over_arguments}


def never(voice: Voice, subject: Formula, extent: Extent) -> Iterator[Block]:
    """For a subject that holds nowhere in the scope."""
    claim = sentence(voice.claim(subject, "never"))
    if extent.overall.models:
        elsewhere = f"{'I do it' if isinstance(subject, Do) else 'It holds'} elsewhere"
        size = counted(extent.scope.steps, "step")
        yield lead(f"{claim} there, in {size}. {elsewhere}, in {out_of(extent.overall, extent.total)}.")
    else:
        yield lead(f"{claim}, in any of the log's {counted(extent.total.steps, 'step')}.")
    if voice.there and isinstance(subject, Do):
        yield from evidence.instead(voice, extent)


def _lifted(lifted: Lifted) -> str:
    return f"I do {rules.needs(lifted)}."
