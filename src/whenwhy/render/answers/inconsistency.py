"""Where the agent takes different actions in the very same state."""

from collections.abc import Iterator

from ...engine.queries.inconsistency import Result
from ...log.steps import Role
from ...logic.queries import Inconsistency
from .. import evidence
from ..blocks import Block, percent
from ..data import Data, cases
from ..voice import Voice, counted, lead, note, part_of, yes_or_no


def prose(query: Inconsistency, result: Result, voice: Voice) -> Iterator[Block]:
    answer, steps = yes_or_no(_verdict(query, result)), result.extent.scope.steps
    if not result.repeated_states:
        yield lead(
            f"{answer}Each of the {counted(steps, 'step')}{voice.there} has a state of its own, so the log has no case "
            "of two actions in one state, and cannot show whether I am consistent."
        )
    elif not result.mixed_states:
        yield lead(
            f"{answer}I take just one action in each of {counted(result.states, 'observed state')}{voice.there}."
        )
        if result.repeated_states < result.states:
            yield note(f"That rests on the {_repeats(result)}; the others occur once.")
    else:
        yield lead(
            f"{answer}I take more than one action in {part_of(result.mixed_states, result.states, 'state')}"
            f"{voice.there}, and depart from a state's usual action in {part_of(result.departures, steps)} "
            f"({percent(result.departures, steps)})."
        )
        voice.is_cut |= len(result.cases) < result.mixed_states and not voice.in_full
        cited = ", and the first time I do" if result.cases[0].places else ""
        yield from evidence.cases(voice, f"The states where I depart most often{cited}", result.cases)
        if voice.steps.having_role(Role.TEXT, Role.DETAIL):
            yield note("A state leaves out the messages and details of a step, which may well differ.")
        if 2 * result.repeated_steps < steps:
            yield note(f"Most states occur once, so departures can show only in the {_repeats(result)}.")


def data(query: Inconsistency, result: Result, voice: Voice) -> Data:
    return {"verdict": _verdict(query, result), "value": result.mixed_states, "cases": cases(result.cases)}


def _verdict(query: Inconsistency, result: Result) -> bool | None:
    """Where no state recurs there is no inconsistent case, but nor is there any sign of consistency."""
    if query.expects is None or (not query.expects and not result.repeated_states):
        return None
    return bool(result.mixed_states) == query.expects


def _repeats(result: Result) -> str:
    states = counted(result.repeated_states, "state that recurs", "states that recur")
    return f"{states}, with {counted(result.repeated_steps, 'step')}"
