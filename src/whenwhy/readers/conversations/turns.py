"""Conversations as a table, with a row for each tool call or reply."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Role
from ..history import CALL_FAILED, CALL_REPEATED, LAST_CALL_FAILED, REPLY, RESULT, USER_MESSAGE, carried
from ..table import Table
from ..tables import joining
from .dialogue import Dialogue, Turn, mapping
from .fields import flags_of, labels_of, simple_columns, texts_of

Named = tuple[str, Role, Cells]

_TASKS = ("task_id", "task", "user_task_id", "instance_id", "problem_id", "question_id", "sample_id")
_SUCCESSES = ("success", "succeeded", "utility", "passed", "resolved", "correct")
_REWARDS = ("reward", "score")


def table_of(dialogues: Sequence[Dialogue]) -> Table:
    """One file's. The other columns wait for all the files, so that a name means one thing in the whole log."""
    spoken = [dialogue for dialogue in dialogues if dialogue.turns]
    names = [dialogue.name for dialogue in spoken]
    if len(set(names)) < len(names):  # an id that several share names none of them
        names = [str(place) for place, dialogue in enumerate(dialogues) if dialogue.turns]
    episode = Labels(np.repeat(np.arange(len(spoken)), [len(dialogue.turns) for dialogue in spoken]), names)
    silent = len(dialogues) - len(spoken)
    return Table(
        {"conversation": episode},
        unused_actions=list(dict.fromkeys(tool for dialogue in dialogues for tool in dialogue.tools)),
        is_in_order=True,
        has_history=True,
        dropped={"a conversation in which the assistant does nothing": silent} if silent else {},
        dialogues=spoken,
        join=_joined,
    )


def _joined(tables: Sequence[Table]) -> Table:
    table = joining.join(tables)
    spoken = [dialogue for part in tables for dialogue in part.dialogues]
    turns = [turn for dialogue in spoken for turn in dialogue.turns]
    lengths = np.array([len(dialogue.turns) for dialogue in spoken])
    episode_of = np.repeat(np.arange(len(spoken)), lengths)
    first_rows = (np.cumsum(lengths) - lengths)[episode_of]
    batch_starts = first_rows + np.array([turn.batch for turn in turns])

    columns: dict[str, Cells] = {}
    roles: dict[str, Role] = {}

    def add(name: str, role: Role, cells: Cells, qualifier: str = "other") -> None:
        while name in columns or name in ("episode", "step", "state", "return"):
            name = f"{qualifier} {name}"
        columns[name], roles[name] = cells, role

    add("conversation", Role.EPISODE, table.columns["conversation"])
    for name, role, cells in _own_columns(spoken, turns):
        add(name, role, cells)
    fields = list(_episode_fields(spoken))
    for name, role, cells in fields:
        add(name, role, cells.take(episode_of))
    for name, cells in simple_columns([turn.arguments for turn in turns]).items():
        add(name, Role.DETAIL, cells, "argument")
    for name, cells in simple_columns(_records_among_results(turns)).items():
        add(name, Role.DETAIL, carried(cells, first_rows, batch_starts), "known")
        add(RESULT + name, Role.OUTCOME, cells)

    reward = next((cells for name, _, cells in fields if name in _REWARDS and isinstance(cells, Numbers)), None)
    has_parallel_calls = (batch_starts != np.arange(len(turns))).any()
    return table._replace(
        columns=columns,
        roles=roles,
        batch_starts=batch_starts if has_parallel_calls else None,
        returns=None if reward is None else reward.values[episode_of],
    )


def _own_columns(dialogues: Sequence[Dialogue], turns: Sequence[Turn]) -> Iterator[Named]:
    yield "action", Role.ACTION, labels_of([turn.action for turn in turns])
    follows_failure = [follows for dialogue in dialogues for follows in _follows_failure(dialogue.turns)]
    yield LAST_CALL_FAILED, Role.STATE, flags_of(follows_failure)
    yield CALL_FAILED, Role.OUTCOME, flags_of([turn.has_failed for turn in turns])
    yield CALL_REPEATED, Role.OUTCOME, flags_of([again for dialogue in dialogues for again in _repeats(dialogue.turns)])
    yield USER_MESSAGE, Role.TEXT, texts_of([turn.user_message for turn in turns])
    yield "arguments", Role.TEXT, texts_of([_arguments_text(turn) for turn in turns])
    if any(turn.time is not None for turn in turns):
        yield "time", Role.TIME, Numbers(np.array([turn.time for turn in turns], float))
    if any(turn.seconds is not None for turn in turns):
        yield "duration in seconds", Role.OUTCOME, Numbers(np.array([turn.seconds for turn in turns], float))


def _follows_failure(turns: Sequence[Turn]) -> Iterator[bool]:
    has_failed = False
    for _, together in groupby(turns, lambda turn: turn.batch):
        batch = list(together)
        yield from (has_failed for _ in batch)
        has_failed = any(turn.has_failed for turn in batch)


def _repeats(turns: Sequence[Turn]) -> Iterator[bool | None]:
    """Unknown where a tool is called again, and the arguments were not recorded."""
    seen = set()
    for turn in turns:
        call = turn.action, _arguments_text(turn, sort_keys=True)
        if turn.action == REPLY or call not in seen:
            yield False
        else:
            yield None if turn.arguments is None else True
        seen.add(call)


def _arguments_text(turn: Turn, sort_keys: bool = False) -> str | None:
    if turn.arguments is None or isinstance(turn.arguments, str):
        return turn.arguments
    return json.dumps(turn.arguments, ensure_ascii=False, sort_keys=sort_keys, default=str)


def _records_among_results(turns: Sequence[Turn]) -> list[Mapping[str, Any]]:
    """A result whose keys are mostly values of arguments, such as cities by their codes, is a table and no record."""
    values = {value for turn in turns for value in mapping(turn.arguments).values() if isinstance(value, str)}
    return [turn.result if 2 * len(values.intersection(turn.result)) <= len(turn.result) else {} for turn in turns]


def _episode_fields(dialogues: Sequence[Dialogue]) -> Iterator[Named]:
    """With a value for each conversation. Without a word on success, a reward that is always 0 or 1 says it."""
    fields = simple_columns([dialogue.fields for dialogue in dialogues])
    task = next((name for name in _TASKS if name in fields), None)
    success = next((name for name in _SUCCESSES if name in fields and _is_binary(fields[name])), None)
    for name, cells in fields.items():
        if name == task:
            yield name, Role.TASK, cells.as_labels()
        elif name == success:
            yield name, Role.SUCCESS, _as_flags(cells)
        else:
            yield name, Role.EPISODE_FIELD, cells
    reward = next((fields[name] for name in _REWARDS if name in fields), None)
    if success is None and reward is not None and _is_binary(reward):
        yield "success", Role.SUCCESS, _as_flags(reward)


def _is_binary(cells: Cells) -> bool:
    if isinstance(cells, Numbers):
        return bool((np.isin(cells.values, (0, 1)) | np.isnan(cells.values)).all())
    return isinstance(cells, Flags)


def _as_flags(cells: Cells) -> Flags:
    return Flags.of(cells.as_numbers().values == 1, cells.missing)
