from collections.abc import Iterator

from ...engine.queries.unobserved import Unobserved
from ...logic.formulas import Timed, atoms
from ...logic.queries import Claim, Count, Examples, Query, Recourse
from .. import evidence, measures
from ..blocks import Block, Paragraph, Share, Table
from ..data import Data, cases, formulas
from ..voice import Voice, lead, series, yes_or_no
from . import recourse


def prose(query: Query, result: Unobserved, voice: Voice) -> Iterator[Block]:
    facts = [voice.formula(fact, is_nested=len(result.impossible) > 1) for fact in result.impossible]
    if len(facts) > 1:
        cause = f"{series(facts)} never hold together in this log"
    else:
        cause = f"it is never true in this log that {facts[0]}" if facts else "that condition cannot hold"
    if _is_a_count(query):
        yield lead(f"No {measures.noun(result.extent)}: {cause}.")
    elif (verdict := _verdict(query)) is not None:
        yield lead(f"{yes_or_no(verdict)}That never comes up: {cause}.")
    else:
        yield lead(f"I never observed that, so I cannot say: {cause}.")
    if result.guesses and not _is_a_count(query):
        yield Paragraph("Unobserved, so only a guess. My rules for the rest of the log would give:")
        rows: list[evidence.Row] = []
        for action, rule, unsettled in voice.shown(result.guesses, 5):
            met = voice.all_of([literal for literal in rule.literals if literal not in unsettled])
            because = f"{met}, if also {voice.all_of(unsettled)}" if unsettled else met
            rows.append([voice.action(action.label), Share(rule.steps, rule.of), because])
        yield Table(["action", "steps right", "because"], rows)
    caption = "The nearest observed states, which do not meet the condition"
    if isinstance(query, Recourse):
        yield Paragraph(recourse.statement(voice, voice.claim(query.subject), result.ways))
        yield from recourse.table(voice, result.ways)
        caption = f"The nearest observed states where {voice.claim(query.subject)}"
    yield from evidence.cases(voice, caption, result.cases, are_differences=True)


def data(query: Query, result: Unobserved, voice: Voice) -> Data:
    reason = {"facts": formulas(result.impossible), "models": 0, "steps": 0, "smallest": result.is_smallest}
    own = {"reason": reason, "cases": cases(result.cases), "verdict": _verdict(query)}
    if isinstance(query, Recourse):
        own["ways"] = recourse.as_data(result.ways)
    return own | {"value": 0 if _is_a_count(query) else None}


def _is_a_count(query: Query) -> bool:
    return isinstance(query, Examples) or (isinstance(query, Count) and not query.is_share)


def _verdict(query: Query) -> bool | None:
    """A state that never arose leaves "do you ever?" untested. A past that never arose is itself the answer."""
    if not isinstance(query, Claim) or query.extent not in ("ever", "never"):
        return None
    return query.extent == "never" if any(isinstance(atom, Timed) for atom in atoms(query.scope)) else None
