"""What is in a log: `whenwhy info`, and the note that says how a table was read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..circuit.compiled import Compiled
from ..engine.profile import Profile
from ..logs.log import Log, number_text
from ..logs.roles import listing
from .blocks import Block, Paragraph, Share, Table, named, percent
from .data import by_name
from .wording import Wording, counted, series


def reading_note(log: Log) -> str:
    """One line; empty if the reader had nothing to decide."""
    origin = log.origin
    parts = [f"{role}: {columns}" for role, columns in origin.used if not columns.startswith("(")]
    parts += [f"left out: {listing([name for name, _ in origin.left_out])}"] * bool(origin.left_out)
    parts += [f"dropped {counted(rows, 'row')} ({reason})" for rows, reason in origin.dropped]
    parts += origin.notes[:3]
    return f"{origin.name}: {'; '.join(parts)}" if parts else ""


def size(log: Log) -> str:
    episodes = (
        f" in {counted(len(log.timeline.episodes), 'episode')}"
        if log.timeline and len(log.timeline.episodes) > 1
        else ""
    )
    return (
        f"{counted(int(log.steps.sum()), 'step')}{episodes}, {counted(len(log.steps), 'distinct case')}, "
        f"{counted(len(log.actions), 'action')} and {counted(len(log.fluents), 'varying fluent')}"
    )


def describe(compiled: Compiled, profile: Profile, wording: Wording, in_full: bool) -> Iterator[Block]:
    log, most = compiled.log, None if in_full else 12
    yield Paragraph(f"{named(log.origin.name)} has {size(log)}.", "lead")
    for column, share in profile.giveaways:
        advice = "If the agent could not see it before acting, leave it out with --ignore."
        yield Paragraph(
            f"{named(column)} seems to give the action away, in {percent(share, 1)} of steps. {advice}", "error"
        )
    actions = list(profile.actions.items())[:most]
    title = "action" if len(actions) == len(log.actions) else f"action ({len(actions)} of {len(log.actions):,})"
    total = profile.total
    yield Table(
        [title, "steps", "cases"],
        [[wording.action(n), Share(c.steps, total.steps, True), Share(c.models, total.models)] for n, c in actions],
    )
    yield Table(["", ""], [[topic, text] for topic, text in _facts(compiled, profile, wording, most) if text])


def _facts(compiled: Compiled, profile: Profile, wording: Wording, most: int | None) -> Iterator[tuple[str, str]]:
    log, few = compiled.log, most and 3
    yield "fluents", series([named(name) for name in log.fluents if name not in log.comparisons], most)
    for column, values in list(_values(log).items())[:most]:
        kind = "thresholds at " if column in log.records.quantities else ""
        yield named(wording.column(column)), kind + series(list(map(named, values)), most)
    for topic, value in (("always true", True), ("never true", False)):
        yield topic, series([named(name) for name, holds in log.constants.items() if holds == value], few)
    yield "never done", series(list(map(named, log.unused_actions)), few)
    mixed = f"{profile.mixed_states:,} with more than one action" if profile.mixed_states else "each with one action"
    yield "states", f"{len(log.states):,}, {mixed}"
    yield from ((f"{role} from", named(columns)) for role, columns in log.origin.used if not columns.startswith("("))
    reasons = defaultdict(list)
    for column, reason in log.origin.left_out:
        reasons[reason].append(named(column))
    yield "left out", "; ".join(f"{series(columns, most)} ({reason})" for reason, columns in reasons.items())
    yield ("dropped", "; ".join(f"{counted(rows, 'row')} ({reason})" for rows, reason in log.origin.dropped))
    yield "notes", series(log.origin.notes, most)
    yield (
        "encoding",
        f"{compiled.encoding}, with {counted(profile.allowed, 'model')}; compiled by {compiled.compiler}",
    )
    yield (
        "as a theory",
        "; ".join(f"{name}: {'yes' if holds else 'no'}" for name, holds in compiled.encoding.properties.items()),
    )
    for facts, actions, _ in profile.impossible:
        did = series([wording.action(name) for name, _ in actions])
        yield ("impossible", f"the encoding rules out the logged state {wording.state(facts, most)}, which has {did}")


def _values(log: Log) -> dict[str, list[str]]:
    values = defaultdict(list)
    for name in log.fluents:
        if test := log.comparisons.get(name):
            values[test.column].append(test.value if isinstance(test.value, str) else number_text(test.value))
    return values


def to_data(compiled: Compiled, profile: Profile) -> dict[str, Any]:
    log = compiled.log
    return {
        "log": log.origin.name,
        "total": profile.total._asdict(),
        "episodes": len(log.timeline.episodes) if log.timeline else None,
        "states": len(log.states),
        "mixed_states": profile.mixed_states,
        "actions": by_name(profile.actions),
        "unused_actions": list(log.unused_actions),
        "fluents": by_name({name: compiled.whole.of(index) for index, name in enumerate(log.fluents)}),
        "static_fluents": dict(log.constants),
        "columns": dict(log.origin.used),
        "left_out": dict(log.origin.left_out),
        "dropped": {reason: rows for rows, reason in log.origin.dropped},
        "notes": list(log.origin.notes),
        "giveaways": dict(profile.giveaways),
        "encoding": str(compiled.encoding),
        "compiler": compiled.compiler,
        "properties": compiled.encoding.properties,
        "allowed": profile.allowed,
    }
