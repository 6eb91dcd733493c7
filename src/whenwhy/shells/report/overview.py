"""The first screen of a report: what the log is, what is unusual in it, and each action's rule."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...engine.audit.findings import Finding
from ...engine.rules import Explanation
from ...engine.rules.lifting import Lifted
from ...log.log import Log
from ...logic.formulas import Do
from ...render.blocks import Block, Items, Paragraph, Share, Table, percent, width_of
from ...render.evidence import Row
from ...render.findings import statement
from ...render.rules import needs
from ...render.voice import Voice, counted, note

_FINDINGS = 3
_RULE_CHARACTERS = 110  # of a cell, past which no further rule is spelt out
_TOO_LOOSE = 0.2  # a rule that is right less often than this only says where a rare action is less rare


class Entry(NamedTuple):
    action: Do
    explanation: Explanation
    lifted: Lifted | None = None


def introduction(log: Log) -> Paragraph:
    steps = log.steps
    size = f"{counted(int(log.cases.steps.sum()), 'step')} (decisions)"
    if steps.weights is None and len(steps.episodes) > 1:
        size += f" in {counted(len(steps.episodes), 'episode')} (runs from start to end)"
        if steps.episodes.success is not None:
            size += f", of which {int((steps.episodes.success == 1).sum()):,} succeed"
    return Paragraph(
        f"This log records {size}. Below, “I” is the agent. "
        "All of it was observed: it claims no cause, and says nothing of situations that the log never reached."
    )


def findings(voice: Voice, found: Sequence[Finding]) -> Iterator[Block]:
    shown = found[: voice.most(_FINDINGS, len(found))]
    yield Items([statement(voice, finding.pattern) for finding in shown])
    if len(shown) < len(found):
        yield note(f"And {len(found) - len(shown):,} smaller findings, below.")


def actions(voice: Voice, entries: Sequence[Entry], size: int, steps: int) -> Iterator[Block]:
    """Of `size` actions or families, the commonest have entries."""
    remarks = []
    if any(len(entry.action.names) > 1 for entry in entries):
        remarks.append("A name with * stands for a family of actions, and x and y for what they act on.")
    explanations = [entry.explanation for entry in entries if entry.explanation.rules and not entry.lifted]
    if any(explanation.is_exact for explanation in explanations):
        remarks.append("An exact rule holds at every step with that action, and at no other.")
    if not all(explanation.is_exact for explanation in explanations):
        remarks.append(
            "“Right” is how often I take the action when a rule for it holds; "
            "“covers” is the share of its steps that its rules account for."
        )
    if remarks:
        yield note(" ".join(remarks))
    yield table(voice, entries, steps)
    if len(entries) < size:
        yield note(f"And {counted(size - len(entries), 'rarer action')}, below.")


def table(voice: Voice, entries: Sequence[Entry], steps: int) -> Table:
    rows: list[Row] = [
        [
            voice.action(entry.action.label),
            Share(entry.explanation.target_steps, steps, True),
            *_rule(voice, entry, steps),
        ]
        for entry in entries
    ]
    return Table(["action", "steps", "when", "fit"], rows)


def _rule(voice: Voice, entry: Entry, steps: int) -> tuple[str, str]:
    """The condition, and how well it fits."""
    explanation = entry.explanation
    if explanation.target_steps == steps:
        return "always", "exact"
    if entry.lifted and not explanation.is_one_exact_rule:
        return needs(entry.lifted), "every time"
    right = explanation.target_steps - explanation.missed_steps
    if not explanation.rules:
        return "no reliable pattern", ""
    if right < _TOO_LOOSE * (right + explanation.wrong_steps):
        return "no clear rule", ""
    first, *others = (voice.rule(rule.literals) for rule in explanation.rules)
    while others and width_of(first) + width_of(others[0]) <= _RULE_CHARACTERS:
        first += f"; or {others.pop(0)}"
    if others:
        first += f"; or {counted(len(others), 'more rule')}"
    if explanation.is_exact:
        return first, "exact" if explanation.beats_chance else "exact, but few steps"
    precision, coverage = percent(right, right + explanation.wrong_steps), percent(right, explanation.target_steps)
    hedge = "" if right > explanation.wrong_steps else "likelier if "
    return hedge + first, f"right\u00a0{precision}, covers\u00a0{coverage}"
