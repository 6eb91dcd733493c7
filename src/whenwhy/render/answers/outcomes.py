"""Two sets of episodes against each other. Both a contrast and a question of what matters can ask for it."""

from collections.abc import Iterator, Sequence

from ...engine.outcomes import Outcomes, Side, columns_in
from ...engine.statistics.episodes import Difference
from ...logic.formulas import Do, Formula, Not, Recurs, Succeeded
from ...logic.glossary import Glossary
from ...logic.phrasing import Phrasing, name_of
from ...logic.terms import Length, Term
from ..blocks import Block, Share, Table, percent
from ..data import Data, formula
from ..evidence import Row, episode_list
from ..voice import Voice, counted, figure, lead, note, sentence, yes_or_no

_SHOWN = 6
_CITED = 5


def prose(result: Outcomes, voice: Voice, verdict: bool | None) -> Iterator[Block]:
    one, other = result.one, result.other
    if result.differ is None:
        empty = other if one.episodes else one
        yield lead(f"There is nothing to compare: the log has no {_kind(voice, empty)}{voice.there}.")
        return
    yield lead(yes_or_no(verdict) + sentence(_finding(result, voice)))
    if result.found:
        shown = result.found[: voice.most(_SHOWN, len(result.found))]
        sizes = len(one.episodes), len(other.episodes)
        rows: list[Row] = [
            [_behaviour(voice, found), Share(found.one, sizes[0], True), Share(found.other, sizes[1], True)]
            for found in shown
        ]
        yield Table(["episodes in which", *(_heading(voice, side) for side in (one, other))], rows)
    if result.differ_in_length and result.found and result.asked is None:
        yield note(sentence(f"{_lengths(result, voice)} The differences above are more than length explains."))
    yield from _explained(result, voice, result.explained if result.found or not result.asked else ())
    if result.mixed_tasks is not None:
        tasks = counted(result.mixed_tasks, "task has", "tasks have")
        yield note(f"Episodes are compared within their task, and {tasks} episodes of both kinds.")
    if result.asked is None:
        yield note(f"The {_kind(voice, one)}: {episode_list(voice, one.episodes, _CITED)}.")


def data(result: Outcomes, verdict: bool | None) -> Data:
    differences = [
        {"fluent": formula(found.formula), "times": found.times, "episodes": [found.one, found.other]}
        for found in result.found
    ]
    return {"verdict": verdict, "episodes": list(result.one.episodes), "differences": differences}


def first_name(result: Outcomes) -> str | None:
    """The action or column that tells the sides apart best, if that was the question."""
    if result.asked is not None or not result.found:
        return None
    best = result.found[0].formula
    return best.label if isinstance(best, Do) else next(iter(columns_in(best)), name_of(best))


def name_of_term(term: Term) -> str:
    return Phrasing(Glossary()).term(term)


def _kind(voice: Voice, side: Side) -> str:
    match side.formula:
        case Succeeded():
            return "successful episodes"
        case Not(Succeeded()):
            return "failed episodes"
        case _:
            return f"episodes where {voice.formula(side.formula)}"


def _heading(voice: Voice, side: Side) -> str:
    return f"{len(side.episodes):,} {_kind(voice, side)}"


def _clause(voice: Voice, condition: Formula) -> str:
    return "I come back to a state" if isinstance(condition, Recurs) else voice.claim(condition)


def _behaviour(voice: Voice, found: Difference) -> str:
    clause = _clause(voice, found.formula)
    if found.times > 1:
        return (
            f"{clause} {found.times:,} times or more"
            if isinstance(found.formula, Do | Recurs)
            else (f"{clause} at {found.times:,} steps or more")
        )
    return clause if isinstance(found.formula, Do | Recurs) else f"{clause} at some step"


def _shares(result: Outcomes, voice: Voice, found: Difference) -> str:
    one, other = (
        f"{percent(count, len(side.episodes))} of the {_heading(voice, side)}"
        for count, side in ((found.one, result.one), (found.other, result.other))
    )
    return f"{_behaviour(voice, found)} in {one}, against {other}"


def _lengths(result: Outcomes, voice: Voice) -> str:
    one, other = result.one, result.other
    return (
        f"The {_kind(voice, one)} differ in length: a median of {figure(one.median_length)} steps, "
        f"against {figure(other.median_length)} for the {_kind(voice, other)}."
    )


def _finding(result: Outcomes, voice: Voice) -> str:
    sides = f"the {_heading(voice, result.one)} from the {_heading(voice, result.other)}"
    if result.found:
        opening = "the clearest difference is that " if result.asked is None else ""
        return f"{opening}{_shares(result, voice, result.found[0])}."
    if result.differ:
        return _lengths(result, voice) + ("" if result.asked else " I found nothing else that sets them apart.")
    if result.asked is None:
        return f"I found nothing that reliably tells {sides}."
    if result.explained:
        found = result.explained[0]
        return f"{_shares(result, voice, found)}, but {_cause(found.explained_by)}."
    lengths = f": the medians are {figure(result.one.median_length)} and {figure(result.other.median_length)} steps"
    return (
        f"I found no sign that {voice.topic(result.asked)} tells {sides}{lengths if result.asked == Length() else ''}."
    )


def _cause(explained_by: str | None) -> str:
    if explained_by == "task":
        return "within a task there is no reliable difference"
    return "the difference in length is enough to explain that"


def _explained(result: Outcomes, voice: Voice, explained: Sequence[Difference]) -> Iterator[Block]:
    for cause in ("task", "length"):
        if some := [found for found in explained if found.explained_by == cause]:
            said = [
                f"{_behaviour(voice, found)} ({percent(found.one, len(result.one.episodes))} against "
                f"{percent(found.other, len(result.other.episodes))})"
                for found in some
            ]
            yield note(f"They seem to differ in whether {voice.listed(said, 2)}, but {_cause(cause)}.")
