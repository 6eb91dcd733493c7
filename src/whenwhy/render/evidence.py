"""The tables that answers share: actions and observed states."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from ..circuit.compiled import Counts
from ..engine.extent import Extent
from ..engine.witnesses import Case, Place
from ..logic.formulas import Flag, Formula, Is, Missing, Not
from ..logic.terms import Column
from .blocks import Block, Lines, Paragraph, Share, Table, explorer_address, linked, named, printable
from .voice import Voice, counted, note, series

Row = list[str | Share | int]
_MESSAGE_CHARACTERS = 110
_FACTS, _FALSE_FACTS = 8, 2


def place(voice: Voice, at: Place) -> str:
    if not voice.steps.episodes.are_marked and len(voice.steps.episodes) == 1:
        text = f"step {at.step}"
    else:
        text = f"episode {printable(at.episode)}, step {at.step}"
    return linked(text, explorer_address(episode=at.episode, step=at.step))


def deed_at(voice: Voice, at: Place) -> str:
    return f"At {place(voice, at)} I {voice.deed(at.action)}"


def episode(name: str) -> str:
    return linked(printable(name), explorer_address(episode=name))


def episode_list(voice: Voice, names: Sequence[str], limit: int = 8) -> str:
    noun = "episode" if len(names) == 1 else "episodes"
    return f"{noun} {series(voice.abridged(names, limit, written=episode))}"


def titled(noun: str, shown: int, size: int) -> str:
    """A column's heading, which says so if its rows were cut."""
    return noun if shown == size else f"{noun} ({shown} of {size:,})"


def action_row(voice: Voice, name: str, counts: Counts, whole: Counts) -> Row:
    return [voice.action(name), Share(counts.steps, whole.steps, has_bar=True), Share(counts.models, whole.models)]


def actions(voice: Voice, counts: Mapping[str, Counts], whole: Counts, limit: int = 7) -> Iterator[Block]:
    names = voice.shown(counts, limit)
    yield Table(["action", "steps", "cases"], [action_row(voice, name, counts[name], whole) for name in names])
    yield from other_actions(list(counts.values())[len(names) :])


def instead(voice: Voice, extent: Extent) -> Iterator[Block]:
    yield Paragraph("What I do there instead:")
    yield from actions(voice, extent.scope_actions, extent.scope)


def other_actions(rest: Sequence[Counts]) -> Iterator[Block]:
    if rest:
        yield note(f"And {len(rest):,} more actions, in {counted(sum(counts.steps for counts in rest), 'step')}.")


def state(voice: Voice, facts: Sequence[Formula], is_whole: bool = True) -> str:
    """A whole state lists every flag that is true, so many false ones can be summed up."""
    false = [fact for fact in facts if isinstance(fact, Not) and isinstance(fact.part, Flag)]
    if is_whole and len(false) > _FALSE_FACTS and not voice.in_full:
        said = voice.facts([fact for fact in facts if fact not in false])
        return voice.listed([*said, "no other fluent" if said else "no fluent is true"], _FACTS)
    return voice.listed(voice.facts(facts), _FACTS) or "any"


def cases(voice: Voice, caption: str, found: Sequence[Case], are_differences: bool = False) -> Iterator[Block]:
    """Observed states, each in full or by how it differs from what was asked."""
    if not found:
        return
    rows: list[Row] = []
    for case in found:
        row: Row = [place(voice, at) for at in case.places[:1]]
        if not are_differences:
            row.append(sum(steps for _, steps in case.actions))
        rows.append([*row, _did(voice, case), state(voice, case.facts, not are_differences)])
        blanks = ["" for _ in rows[0][1:]]
        rows += [[*blanks, line] for line in details(voice, case.details)]
    header = ["first at"] if found[0].places else []
    yield Paragraph(f"{caption}:")
    yield Table([*header, "action", "but there"] if are_differences else [*header, "steps", "action", "state"], rows)
    if len(rows) == 1 and (later := found[0].places[1:]):
        yield note(f"Next at {'; '.join(place(voice, at) for at in later)}.")


def situation(voice: Voice, found: Sequence[Case]) -> Iterator[Block]:
    """The state at one logged step."""
    for case in found[:1]:
        if case.facts:
            yield Paragraph(f"The state there: {state(voice, case.facts)}.")
        if lines := details(voice, case.details):
            yield Lines(lines)


def _did(voice: Voice, case: Case) -> str:
    if len(case.actions) == 1:
        return voice.action(case.actions[0][0])
    said = [f"{voice.action(name)} ({counted(steps, 'step')})" for name, steps in case.actions]
    return voice.listed(said, 3)


def details(voice: Voice, facts: Sequence[Formula]) -> list[str]:
    """A line for each message or attribute of a step."""
    present = [fact for fact in facts if not isinstance(fact, Missing)]
    return [_detail(voice, fact) for fact in voice.shown(present, 3)]


def _detail(voice: Voice, detail: Formula) -> str:
    match detail:
        case Is(Column() as column, text):
            short = text if voice.in_full else shorten(text, _MESSAGE_CHARACTERS, placeholder=" ...")
            if short == "...":  # one long word
                short = f"{text[:_MESSAGE_CHARACTERS]}..."
            voice.is_cut |= short.endswith("...") and short != text
            return f"{voice.term(column)}: {named(short)}"
        case _:
            return voice.formula(detail)
