from collections.abc import Iterator, Sequence

from ...engine.queries.recourse import Way, Ways
from ...logic.queries import Recourse
from .. import data as json
from .. import evidence
from ..blocks import Block, Share, Table
from ..voice import Voice, counted, lead, note, sentence


def prose(query: Recourse, result: Ways, voice: Voice) -> Iterator[Block]:
    extent, claim = result.extent, voice.claim(query.subject)
    if not extent.overall.models:
        yield lead(f"Nothing that I have seen would do: {voice.claim(query.subject, 'never')} in this log.")
        return
    if extent.matches == extent.scope:
        always = sentence(voice.claim(query.subject, "always"))
        yield lead(f"Nothing. {always}{voice.there} already, in {counted(extent.scope.steps, 'step')}.")
        return
    yield lead(statement(voice, claim, result.ways))
    yield from table(voice, result.ways)
    yield from evidence.cases(voice, f"The nearest observed states where {claim}", result.cases, are_differences=True)


def data(query: Recourse, result: Ways, voice: Voice) -> json.Data:
    return {"ways": as_data(result.ways), "cases": json.cases(result.cases)}


def statement(voice: Voice, claim: str, ways: Sequence[Way]) -> str:
    if not ways:
        return f"I found no reliable rule for when {claim}, so I can only show what was observed."
    best = ways[0]
    size = f"{best.rule.steps:,} of {counted(best.rule.of, 'step')}"
    return f"By my rules, it would take {voice.all_of([*best.changes, *best.unsettled])}: then {claim} in {size}."


def table(voice: Voice, ways: Sequence[Way]) -> Iterator[Block]:
    if len(ways) > 1:
        rows: list[evidence.Row] = [
            [
                way.rule.of,
                Share(way.rule.steps, way.rule.of, has_bar=True),
                voice.all_of([*way.changes, *way.unsettled]),
            ]
            for way in ways[: voice.most(4, len(ways))]
        ]
        yield Table(["steps", "it happens", "what it would take"], rows)
    if ways:
        yield note("These rules describe the log. They do not prove that the change would cause it.")


def as_data(ways: Sequence[Way]) -> list[json.Data]:
    return [
        {"literals": json.formulas([*way.changes, *way.unsettled]), "steps": way.rule.steps, "of": way.rule.of}
        for way in ways
    ]
