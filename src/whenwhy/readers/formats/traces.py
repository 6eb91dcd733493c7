"""Logs whose states are sets of true fluents: the paper's JSON, and episodes from other readers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ... import bits, limits
from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Flags, Labels
from ...log.steps import Role
from ...logic.phrasing import number_text
from ..cells import labels
from ..table import ACTION, EPISODE, Table


class Trace(NamedTuple):
    name: str
    states: Sequence[Collection[str]]  # one more than the actions, if the last has none
    actions: Sequence[Any]


class Traces(NamedTuple):
    episodes: Sequence[Trace]
    fluents: Collection[str] = ()  # the declared vocabulary, if there is one
    actions: Sequence[str] = ()


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "traces" in {str(key).lower() for key in document}


def from_document(document: Any) -> Traces:
    """Check the paper's layout, `{"actions", "fluents", "traces": {id: {"action", "state"}}}`."""
    top = _members(document, "the top level", ["traces"])
    traces = dict(enumerate(top["traces"])) if isinstance(top["traces"], list) else top["traces"]
    if not isinstance(traces, dict):
        raise LogError('"traces" must be an object with one member per episode')
    fluents, actions = (top.get(key, []) for key in ("fluents", "actions"))
    if not isinstance(fluents, list) or not all(isinstance(name, str) for name in fluents):
        raise LogError('"fluents" must be a list of names')
    if not isinstance(actions, list):
        raise LogError('"actions" must be a list of names')
    episodes = []
    for name, trace in traces.items():
        lists = _members(trace, f"trace {name}", ["state", "action"])
        if not isinstance(lists["state"], list) or not isinstance(lists["action"], list):
            raise LogError(f'trace {name}: "state" and "action" must be lists with one entry per step')
        for step, state in enumerate(lists["state"]):
            if type(state) is not list:
                raise LogError(f"trace {name}, step {step}: a state is a list of true fluents, not {state!r:.40}")
        episodes.append(Trace(str(name), lists["state"], lists["action"]))
    return Traces(episodes, fluents, [_action_name(action, '"actions"') for action in actions])


def as_table(traces: Traces) -> Table:
    states: dict[tuple[str, ...], int] = defaultdict(count().__next__)
    actions: dict[Any, int] = defaultdict(count().__next__)
    state_of: list[int] = []
    action_of: list[int] = []
    starts = []
    for trace in traces.episodes:
        if len(trace.states) - len(trace.actions) not in (0, 1):
            raise LogError(f"trace {trace.name}: {len(trace.states)} states but {len(trace.actions)} actions")
        starts.append(len(state_of))
        try:
            state_of.extend(map(states.__getitem__, map(tuple, trace.states[: len(trace.actions)])))
            action_of.extend(map(actions.__getitem__, trace.actions))
        except TypeError:
            step = (len(state_of) if len(state_of) < starts[-1] + len(trace.actions) else len(action_of)) - starts[-1]
            cause = "fluents and actions must be names, not lists or objects"
            raise LogError(f"trace {trace.name}, step {step}: {cause}") from None

    def place(code: int, codes: list[int]) -> str:
        row = codes.index(code)
        episode = int(np.searchsorted(starts, row, side="right")) - 1
        return f"trace {traces.episodes[episode].name}, step {row - starts[episode]}"

    holds: dict[str, list[int]] = defaultdict(list)
    for code, state in enumerate(states):
        for fluent in state:
            holds[fluent].append(code)
    declared = set(traces.fluents)
    for fluent, codes in holds.items():
        if not isinstance(fluent, str) or not fluent.strip():
            raise LogError(f"{place(codes[0], state_of)}: {fluent!r} is not a fluent's name")
        if declared and fluent not in declared:
            raise LogError(f'{place(codes[0], state_of)}: the fluent {fluent!r} is not listed in "fluents"')
    known = set(traces.actions)
    for action, code in actions.items():
        if not _is_action(action) or (known and _action_name(action, "") not in known):
            where = place(code, action_of)
            raise LogError(f'{where}: the action {_action_name(action, where)!r} is not listed in "actions"')

    fluents = _flags({name: holds.get(name, []) for name in sorted({*holds, *declared})}, len(states), state_of)
    lengths = np.diff([*starts, len(state_of)])
    episode = Labels(np.repeat(np.arange(len(starts)), lengths), [trace.name for trace in traces.episodes])
    chosen = labels.merged(np.array(action_of, np.int64), [_action_name(action, "") for action in actions])
    finals = sum(len(trace.states) for trace in traces.episodes) - len(state_of)
    return Table(
        {ACTION: chosen, EPISODE: episode, **fluents},
        {ACTION: Role.ACTION, EPISODE: Role.EPISODE, **dict.fromkeys(fluents, Role.STATE)},
        unused_actions=traces.actions,
        is_in_order=True,
        dropped={"a final state with no action": finals},
        lists_fluents=True,
    )


def _flags(holds: dict[str, list[int]], states: int, state_of: list[int]) -> dict[str, Cells]:
    """From the distinct states in which each fluent holds."""
    limits.check("fluents", len(holds), limits.FLUENTS)
    limits.check("cells (rows times columns)", len(holds) * len(state_of), limits.CELLS)
    rows = np.array(state_of, np.intp)
    never = Flags.of(np.zeros(len(rows), bool))

    def column(codes: list[int]) -> Flags:
        true: Array = np.zeros(states, bool)
        true[codes] = True
        return Flags(len(rows), bits.pack(true.take(rows)))

    return {name: column(codes) if codes else never for name, codes in holds.items()}


def _is_action(action: Any) -> bool:
    return bool(action.strip()) if isinstance(action, str) else np.isscalar(action) and action == action


def _action_name(action: Any, place: str) -> str:
    if not _is_action(action):
        raise LogError(f"{place}: {action!r:.40} is not an action's name")
    return number_text(action) if isinstance(action, float) else str(action)


def _members(value: Any, place: str, required: Iterable[str]) -> dict[str, Any]:
    members = {str(key).lower(): member for key, member in value.items()} if isinstance(value, dict) else {}
    for key in required:
        if key not in members:
            raise LogError(f'{place} must be an object with a "{key}" member')
    return members
