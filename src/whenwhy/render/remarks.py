"""What any answer may have to add: how the question was read, what it leaves out, and the baseline."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..engine.extent import Extent
from ..logic.formulas import Do, Formula, atoms, unsigned
from . import evidence
from .blocks import Block, Heading, Paragraph, Table, named
from .voice import Voice, counted, note

if TYPE_CHECKING:
    from ..engine.baseline import Baseline

_SHOWN_LITERALS = 8


def caveats(voice: Voice, extent: Extent) -> Iterator[str]:
    for action in dict.fromkeys([*atoms(extent.subject), *atoms(extent.given)]):
        if (
            isinstance(action, Do)
            and "*" in action.label
            and action.names != (action.label,)
            and action.label not in voice.glossary.actions
        ):
            used = [named(name) for name in action.names if name in extent.done_anywhere]
            mine = f", of which I took {voice.listed(used, 3)}" if used else ""
            yield f"{named(action.label)} is any of {len(action.names):,} actions{mine}."
    for value, adverb in ((True, "always"), (False, "never")):
        if fixed := [voice.formula(atom) for atom, holds in extent.constants.items() if holds == value]:
            yield f"{voice.listed(fixed, 3)} {adverb} {'holds' if len(fixed) == 1 else 'hold'} in this log."
    if later := extent.later_matches:
        yield f"That is about the very next step. It does come later on, in {counted(later, 'step')}."
    if undecided := extent.undecided_steps:
        steps = counted(undecided, "step")
        yield f"A missing value leaves it unknown in {steps}, counted as neither true nor false."


def allowed(voice: Voice, extent: Extent) -> Iterator[Block]:
    """What an encoding allows beyond the log."""
    if (found := extent.allowed) is None:
        return
    text = f"Those counts are of the log. The theory allows unobserved cases too: {counted(found.total, 'model')}"
    if found.scope is None:
        text += ". The condition is too intricate to count those that meet it."
    else:
        text += f", {found.scope:,} of them with this condition." if voice.there else "."
        action = unsigned(extent.subject)
        for name in action.names[:3] if isinstance(action, Do) else ():
            text += f" {voice.action(name)} is allowed in {found.actions.get(name, 0):,}."
    yield Paragraph(text)
    steps = counted(found.impossible_steps, "logged step")
    caption = f"This encoding makes {steps} impossible, because a state has several actions"
    yield from evidence.cases(voice, caption, found.impossible)


def baselines(voice: Voice, shown: Sequence["Baseline"], left_out: int = 0) -> Iterator[Block]:
    if all(baseline.terms == () for baseline in shown):
        return
    are_minimum = all(baseline.is_minimum for baseline in shown)
    yield Heading("QM baseline (minimum)" if are_minimum else "QM baseline", 4)
    rows = []
    for baseline in shown:
        first, *rest = _lines(voice, baseline, are_minimum, 3 if len(shown) == 1 else 1)
        rows += [[voice.action(baseline.action.label), first], *(["", line] for line in rest)]
    yield Table(["", ""], rows)
    if left_out:
        yield note(f"And the baselines of {left_out:,} more actions.")


def term(voice: Voice, literals: Sequence[Formula]) -> str:
    return " & ".join(voice.abridged(voice.facts(literals), _SHOWN_LITERALS)) or "always"


def _lines(voice: Voice, baseline: "Baseline", are_all_minimum: bool, limit: int) -> list[str]:
    terms = baseline.terms
    if terms is None:
        return ["past the work limit: raise it with --work, or skip the baseline with --no-baseline"]
    if not terms:
        return ["never the usual action of a state"]
    most = voice.most(limit, len(terms))
    first, *rest = (term(voice, literals) for literals in terms[:most])
    lines = [first, *(f"| {line}" for line in rest)]
    if most is None and are_all_minimum:
        return lines
    size = f"{counted(len(terms), 'term')}, {counted(sum(map(len, terms)), 'literal')}"
    if not are_all_minimum:
        size += ", minimum" if baseline.is_minimum else ", irredundant but not proven minimum"
    return [f"{size}, beginning:" if most else f"{size}:", *lines]
