"""What is unusual: a short ranked list, each entry with steps to look at and a question that reproduces it."""

from collections.abc import Iterator

from ...engine.audit.findings import Cycle, Finding, Loops
from ...engine.queries.audit import Audited, Search
from ...logic.queries import Audit
from .. import evidence, findings
from ..blocks import Block, Paragraph, Table, explorer_address, linked, plain
from ..data import Data, at
from ..voice import Voice, counted, lead, note, series, yes_or_no

_FINDINGS = 5
_CYCLES = 4
_PLACES = 3
_SEARCHES: dict[Search, str] = {
    "loops": "loops and actions that change nothing",
    "exceptions": "exceptions to firm rules",
    "changes": "a change over time",
    "penalties": "rare penalties",
    "masks": "masked actions",
    "calls": "calls that fail",
    "failures": "what the episodes that end badly do",
    "habits": "broken habits of order",
}


def prose(query: Audit, result: Audited, voice: Voice) -> Iterator[Block]:
    found = result.findings
    yield lead(yes_or_no(_verdict(query, result)) + _summary(query, result, voice))
    for number, finding in enumerate(voice.shown(found, _FINDINGS), 1):
        yield Paragraph(f"{number}. {_text(voice, finding)}" if len(found) > 1 else _text(voice, finding))
        if isinstance(finding.pattern, Loops):
            yield from _cycles(voice, finding.pattern)
        if finding.at:
            shown = finding.at if voice.in_full else finding.at[:_PLACES]
            yield note(f"See {'; '.join(evidence.place(voice, place) for place in shown)}.")
        question = voice.reading(finding.query, is_marked=True)
        yield note(f"Ask: {linked(question, explorer_address(ask=plain(question)))}")
    if result.searches and (not found or voice.in_full):
        yield note(f"I looked for {series([_SEARCHES[search] for search in result.searches])}.")


def data(query: Audit, result: Audited, voice: Voice) -> Data:
    listed = [
        {
            "kind": finding.kind,
            "text": plain(_text(voice, finding)),
            "question": voice.reading(finding.query),
            "steps": finding.steps,
            "at": at(finding.at),
        }
        for finding in result.findings
    ]
    return {"verdict": _verdict(query, result), "findings": listed, "looked_for": list(result.searches)}


def _verdict(query: Audit, result: Audited) -> bool | None:
    return None if query.expects is None else bool(result.findings) == query.expects


def _summary(query: Audit, result: Audited, voice: Voice) -> str:
    if not result.findings:
        nothing = {"all": "nothing unusual", "loops": "no loop", "exceptions": "no exception to a firm rule"}
        return f"I found {nothing[query.focus]}{voice.there}."
    first = findings.headline(result.findings[0].pattern)
    if len(result.findings) == 1:
        return f"One thing stands out{voice.there}: {first}."
    return f"{len(result.findings):,} things stand out{voice.there}. Above all, {first}."


def _text(voice: Voice, finding: Finding) -> str:
    said = findings.statement(voice, finding.pattern)
    if voice.there and not isinstance(finding.pattern, Loops):
        said += f" That is in the whole log; {counted(finding.steps, 'step')} of it here."
    for sign in finding.also[: None if voice.in_full else 1]:
        said += f" Along with this: {findings.statement(voice, sign)}"
    return said


def _cycles(voice: Voice, loops: Loops) -> Iterator[Block]:
    if loops.size == 1:
        if loops.cycles[0].way_in:
            yield note(f"The way in: {_way_in(voice, loops.cycles[0])}.")
        return
    shown = loops.cycles[: voice.most(_CYCLES, loops.size)]
    rows: list[evidence.Row] = []
    for cycle in shown:
        first, *others = cycle.moves
        rows.append([cycle.steps, cycle.episodes, findings.move(voice, first), _way_in(voice, cycle)])
        rows += [["", "", f"then {findings.move(voice, made, first.state)}", ""] for made in others]
    yield Table(["steps", "episodes", evidence.titled("loop", len(shown), loops.size), "way in"], rows)


def _way_in(voice: Voice, cycle: Cycle) -> str:
    return findings.move(voice, cycle.way_in, cycle.moves[0].state) if cycle.way_in else "I start in it"
