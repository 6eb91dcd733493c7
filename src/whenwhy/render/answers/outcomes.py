"""Two sets of episodes against each other. Both a contrast and a question of what matters can ask for it."""

from collections.abc import Iterator, Sequence

from ...engine.queries.outcomes import Outcomes, Side
from ...engine.statistics.episodes import Difference
from ...logic.formulas import Do, Formula, Not, Recurs, Succeeded, columns_in, negate, unsigned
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
        shown = voice.shown(result.found, _SHOWN)
        sizes = len(one.episodes), len(other.episodes)
        rows: list[Row] = [
            [_behaviour(voice, found), Share(found.one, sizes[0], True), Share(found.other, sizes[1], True)]
            for found in shown
        ]
        yield Table(["episodes in which", *_headings(result, voice)], rows)
    if result.differ_in_length and result.found and result.asked is None:
        yield note(sentence(f"{_lengths(result, voice)} The table allows for that."))
    yield from _explained(result, voice, result.explained if result.found or not result.asked else ())
    if result.tasks:
        mixed = f"{result.mixed_tasks:,} of the {counted(result.tasks, 'task')}"
        yield note(f"Episodes are compared within their task. There are episodes of both kinds in {mixed}.")
    if result.asked is None:
        yield note(f"For {_kind(voice, one)}, see {episode_list(voice, one.episodes, _CITED)}.")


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


def _headings(result: Outcomes, voice: Voice) -> tuple[str, str]:
    """Each side with its size, to follow "the"."""
    one, other = (f"{len(side.episodes):,} {_kind(voice, side)}" for side in (result.one, result.other))
    if result.other.formula == negate(result.one.formula) and unsigned(result.one.formula) != Succeeded():
        other = f"other {len(result.other.episodes):,}"
    return one, other


def _clause(voice: Voice, condition: Formula) -> str:
    return "I come back to a state" if isinstance(condition, Recurs) else voice.claim(condition)


def _behaviour(voice: Voice, found: Difference) -> str:
    clause = _clause(voice, found.formula)
    if isinstance(found.formula, Do | Recurs):
        return f"{clause} {found.times:,} times or more" if found.times > 1 else clause
    return f"{clause} at {found.times:,} steps or more" if found.times > 1 else f"{clause} at some step"


def _portion(count: int, side: Side) -> str:
    return {0: "none", len(side.episodes): "all"}.get(count) or percent(count, len(side.episodes))


def _shares(result: Outcomes, voice: Voice, found: Difference) -> str:
    one, other = _headings(result, voice)
    shares = _portion(found.one, result.one), _portion(found.other, result.other)
    return f"{_behaviour(voice, found)} in {shares[0]} of the {one}, and in {shares[1]} of the {other}"


def _lengths(result: Outcomes, voice: Voice) -> str:
    one, other = _headings(result, voice)
    means = figure(round(result.one.mean_length, 1)), figure(round(result.other.mean_length, 1))
    return f"The {one} last {means[0]} steps on average, and the {other} last {means[1]}."


def _finding(result: Outcomes, voice: Voice) -> str:
    sides = "the {} from the {}".format(*_headings(result, voice))
    if result.found:
        opening = "the clearest difference is that " if result.asked is None else ""
        return f"{opening}{_shares(result, voice, result.found[0])}."
    if result.asked == Length():
        doubt = f" That is no reliable difference{' within a task' if result.tasks else ''}."
        return _lengths(result, voice) + ("" if result.differ else doubt)
    if result.differ:
        return f"{_lengths(result, voice)} I found nothing else that sets them apart."
    if result.asked is None:
        return f"{'within a task, ' if result.tasks else ''}I found nothing that reliably tells {sides}."
    if result.explained:
        found = result.explained[0]
        return f"{_shares(result, voice, found)}, but {_cause(found.explained_by)}."
    return f"I found no sign that {voice.topic(result.asked)} tells {sides}."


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
            yield note(f"Overall they differ in whether {voice.listed(said, 2)}, but {_cause(cause)}.")
