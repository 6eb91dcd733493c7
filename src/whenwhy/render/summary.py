"""What is in a log: `whenwhy info`, and the note that says how a table was read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..log.columns import Flags, Labels, LazyNames
from ..log.log import Log
from ..log.steps import Role
from ..logic.formulas import Compare
from ..logic.phrasing import name_of, number_text
from ..logic.terms import Column
from . import evidence
from .blocks import Block, Paragraph, Table, named, percent
from .data import Data, by_name
from .voice import Voice, counted, figure, lead, series

if TYPE_CHECKING:
    from ..engine.queries.describe import Profile

_LISTED = 12
# The paper's names for these are about the theory's models, and would be taken for facts about the agent.
_PROPERTIES = {
    "all states covered": "a model for every state",
    "deterministic": "at most one action in a model",
    "lively": "at least one action in a model",
}


def reading_note(log: Log) -> str:
    """One line; empty if the reader had nothing to decide."""
    origin = log.steps.origin
    parts = [f"{role}: {columns}" for role, columns in origin.used] if "action" in dict(origin.used) else []
    if origin.left_out:
        parts.append(f"in no rule: {series([name for name, _ in origin.left_out], 8)}")
    parts += [f"dropped {counted(rows, 'row')} ({reason})" for rows, reason in origin.dropped]
    parts += origin.notes[:3]
    return f"{origin.name}: {'; '.join(parts)}" if parts else ""


def size(log: Log) -> str:
    cases, episodes = log.cases, log.steps.episodes
    steps = counted(int(cases.steps.sum()), "step")
    if log.steps.weights is None and len(episodes) > 1:
        steps += f" in {counted(len(episodes), 'episode')}"
    sizes = [counted(len(cases.steps), "distinct case"), counted(len(cases.actions), "action")]
    return series([steps, *sizes, counted(len(cases.fluents), "varying fluent")])


def introduction(log: Log) -> str:
    return f"{named(log.steps.origin.name)} has {size(log)}."


def describe(profile: "Profile", voice: Voice) -> Iterator[Block]:
    compiled, log = profile.compiled, profile.compiled.log
    yield lead(introduction(log))
    for column, share in profile.giveaways.items():
        advice = "If the agent could not see it before acting, leave it out with --ignore."
        yield Paragraph(
            f"{named(column)} seems to give the action away, in {percent(share, 1)} of steps. {advice}", "error"
        )
    yield from evidence.actions(voice, compiled.by_action(compiled.whole), profile.extent.total, _LISTED)
    state = [name for name in log.steps.state if not isinstance(log.steps.columns[name], Flags)]
    yield from columns(profile, voice, state)
    yield Table(["", ""], [[topic, text] for topic, text in _facts(profile, voice) if text])


def columns(profile: "Profile", voice: Voice, names: Sequence[str]) -> Iterator[Block]:
    shown = voice.shown(names, 2 * _LISTED)
    rows = [[voice.term(Column(name)), voice.steps.roles[name].value, _values(profile, voice, name)] for name in shown]
    if rows:
        yield Table([evidence.titled("column", len(shown), len(names)), "role", "values"], rows)


def to_data(profile: "Profile") -> Data:
    compiled = profile.compiled
    steps, cases, origin = compiled.log.steps, compiled.log.cases, compiled.log.steps.origin
    return {
        "log": origin.name,
        "total": profile.extent.total._asdict(),
        "episodes": len(steps.episodes) if steps.weights is None else None,
        "states": len(cases.states),
        "mixed_states": profile.mixed_states,
        "actions": by_name(compiled.by_action(compiled.whole)),
        "unused_actions": list(cases.unused_actions),
        "fluents": by_name({name_of(fluent): compiled.whole.of(index) for index, fluent in enumerate(cases.fluents)}),
        "static_fluents": {name_of(fluent): holds for fluent, holds in cases.constants.items()},
        "columns": dict(origin.used),
        "roles": {name: role.name.lower() for name, role in steps.roles.items()},
        "left_out": dict(origin.left_out),
        "dropped": {reason: rows for rows, reason in origin.dropped},
        "notes": list(origin.notes),
        "giveaways": profile.giveaways,
        "encoding": str(compiled.encoding),
        "compiler": compiled.compiler,
        "properties": compiled.encoding.properties,
        "allowed": profile.allowed,
    }


def _values(profile: "Profile", voice: Voice, name: str) -> str:
    column, role = voice.steps.columns[name], voice.steps.roles[name]
    if isinstance(column, Flags):
        return "true or false"
    if role in (Role.TEXT, Role.TIME):
        return "text" if role is Role.TEXT else "times"
    if isinstance(column, Labels):
        return voice.listed(LazyNames(len(column.names), lambda at: named(column.names[at])), _LISTED)
    fluents = profile.compiled.log.cases.fluents
    cuts = [
        number_text(fluent.value) for fluent in fluents if isinstance(fluent, Compare) and fluent.term == Column(name)
    ]
    span = " to ".join(map(figure, profile.bounds[name]))
    return f"{span}; cases are told apart at {series(cuts)}" if cuts else span


def _facts(profile: "Profile", voice: Voice) -> Iterator[tuple[str, str]]:
    compiled = profile.compiled
    steps, cases, origin = compiled.log.steps, compiled.log.cases, compiled.log.steps.origin
    constants = {name_of(fluent): holds for fluent, holds in cases.constants.items()}
    flags = [name for name in steps.state if isinstance(steps.columns[name], Flags) and name not in constants]
    yield "fluents", voice.listed(list(map(named, flags)), _LISTED)
    for topic, value in (("always true", True), ("never true", False)):
        yield topic, voice.listed([named(name) for name, holds in constants.items() if holds == value], 3)
    yield "never done", voice.listed(list(map(named, cases.unused_actions)), 3)
    if not any(name in profile.bounds for name in steps.state):  # thresholds would blur them
        mixed = f"{profile.mixed_states:,} with more than one" if profile.mixed_states else "each with one"
        yield "states", f"{len(cases.states):,}, {mixed} action"
    yield from ((f"{role} from", named(names)) for role, names in origin.used if role != "state")
    reasons = defaultdict(list)
    for column, reason in origin.left_out:
        reasons[reason].append(named(column))
    yield "in no rule", "; ".join(f"{voice.listed(names, _LISTED)} ({reason})" for reason, names in reasons.items())
    yield "dropped", "; ".join(f"{counted(rows, 'row')} ({reason})" for rows, reason in origin.dropped)
    yield "notes", voice.listed(origin.notes, _LISTED)
    yield "encoding", f"{compiled.encoding}, with {counted(profile.allowed, 'model')}; compiled by {compiled.compiler}"
    yield "which gives", series([_PROPERTIES[name] for name, holds in compiled.encoding.properties.items() if holds])
    for case in profile.impossible:
        did = series([voice.action(name) for name, _ in case.actions])
        state = evidence.state(voice, case.facts)
        yield "impossible", f"the encoding rules out the logged state {state}, which has {did}"
