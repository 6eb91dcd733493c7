"""Logs whose states are sets of true fluents: the paper's JSON, and episodes from other readers."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from ..errors import LogError
from .build import Draft, Labels, episode_names, narrow
from .log import Origin, Timeline, number_text
from .roles import Choices, find


class Traces(NamedTuple):
    """Episodes by name, each a list of states and a list of actions, with any declared vocabulary."""

    episodes: Sequence[tuple[str, Sequence[Collection[str]], Sequence[Any]]]
    fluents: Collection[str] = ()
    actions: Collection[str] = ()


def parse_json(data: bytes, first_line: int = 1) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise LogError(f"the key {repeated!r} appears twice in one object")
        return members

    try:
        return json.loads(data, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise LogError(f"{place}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise LogError(f"not valid JSON ({error})") from error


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
        episodes.append((str(name), lists["state"], lists["action"]))
    return Traces(episodes, fluents, [_action_name(action, '"actions"') for action in actions])


def merge(files: Mapping[str, Traces]) -> Traces:
    parts = list(files.values())
    episodes = [episode for part in parts for episode in part.episodes]
    names = episode_names(
        [file for file, part in files.items() for _ in part.episodes], [name for name, _, _ in episodes]
    )
    episodes = [(name, states, actions) for name, (_, states, actions) in zip(names, episodes, strict=True)]
    return Traces(
        episodes,
        set().union(*(part.fluents for part in parts)) if all(part.fluents for part in parts) else (),
        set().union(*(part.actions for part in parts)) if all(part.actions for part in parts) else (),
    )


def draft(traces: Traces, choices: Choices, origin: Origin) -> Draft:
    records: dict[tuple[tuple[str, ...], Any], int] = defaultdict(count().__next__)
    order: list[int] = []
    starts, final_states = [], 0
    for name, states, actions in traces.episodes:
        if len(states) - len(actions) not in (0, 1):
            raise LogError(f"trace {name}: {len(states)} states but {len(actions)} actions")
        starts.append(len(order))
        final_states += len(states) - len(actions)
        try:
            order.extend(map(records.__getitem__, zip(map(tuple, states), actions, strict=False)))
        except TypeError:
            place = f"trace {name}, step {len(order) - starts[-1]}"
            raise LogError(f"{place}: fluents and actions must be names, not lists or objects") from None

    def place_of(record: int) -> str:
        step = order.index(record)
        episode = int(np.searchsorted(starts, step, side="right")) - 1
        return f"trace {traces.episodes[episode][0]}, step {step - starts[episode]}"

    holds: dict[str, list[int]] = defaultdict(list)
    for record, (state, _) in enumerate(records):
        for fluent in set(state):
            holds[fluent].append(record)
    declared = set(traces.fluents)
    for fluent, at in sorted(holds.items(), key=lambda item: (item[1][0], repr(item[0]))):
        if not isinstance(fluent, str) or not fluent.strip():
            raise LogError(f"{place_of(at[0])}: {fluent!r} is not a fluent's name")
        if declared and fluent not in declared:
            raise LogError(f'{place_of(at[0])}: the fluent {fluent!r} is not listed in "fluents"')

    codes = {name: code for code, name in enumerate(dict.fromkeys(traces.actions))}
    code_of: dict[Any, int] = {}
    for record, (_, action) in enumerate(records):
        if action not in code_of:
            if not _is_action(action) or (traces.actions and _action_name(action, "") not in codes):
                place = place_of(record)
                raise LogError(f'{place}: the action {_action_name(action, place)!r} is not listed in "actions"')
            code_of[action] = codes.setdefault(_action_name(action, ""), len(codes))

    known = list(dict.fromkeys(chain(holds, declared)))
    kept = {name for pattern in choices.state for name in find(pattern, known, "state")} or set(known)
    kept -= {name for pattern in choices.ignore for name in find(pattern, known, "ignore")}
    sequence = np.array(order, np.int64)
    names = tuple(name for name, _, _ in traces.episodes)
    dropped = ((final_states, "a final state with no action"),) if final_states else ()
    return Draft(
        {name: np.array(holds.get(name, ()), np.int64) for name in kept},
        Labels(np.array([code_of[action] for _, action in records], np.int64), list(codes)),
        np.bincount(sequence),
        Timeline(
            narrow(sequence, len(records)),
            np.array(starts, np.int64),
            np.arange(len(names)),
            np.zeros(len(names), np.int64),
            names,
        ),
        origin._replace(dropped=dropped, left_out=tuple((name, "ignored") for name in sorted(set(known) - kept))),
    )


def _is_action(action: Any) -> bool:
    return bool(action.strip()) if isinstance(action, str) else np.isscalar(action) and action == action


def _action_name(action: Any, place: str) -> str:
    if not _is_action(action):
        raise LogError(f"{place}: {action!r:.40} is not an action's name")
    return number_text(action) if isinstance(action, float) else str(action)


def _members(value: Any, place: str, required: Iterable[str]) -> dict[str, Any]:
    members = {key.lower(): member for key, member in value.items()} if isinstance(value, dict) else {}
    for key in required:
        if key not in members:
            raise LogError(f'{place} must be an object with a "{key}" member')
    return members
