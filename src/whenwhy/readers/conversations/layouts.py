"""Finds the conversations in a JSON document: alone, in a list, in an Inspect log, or as OpenTelemetry spans."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import LogError
from ..table import Table
from . import inspect_logs, messages, otlp, spans, turns
from .dialogue import Dialogue, mapping

_IDS = ("conversation_id", "session_id", "thread_id", "episode_id", "trace_id", "run_id")
_TRANSCRIPTS = ("messages", "traj", "trajectory", "output")
_SAMPLED = 20  # entries that show what a document is


def recognises(document: Any) -> bool:
    if otlp.recognises(document) or inspect_logs.recognises(document):
        return True
    return messages.are_messages(document) or _is_conversation(document) or _collection(document) is not None


def read(document: Any, name: str) -> Table:
    """`name` is for a conversation that has a file to itself."""
    try:
        return turns.table_of(list(_dialogues(document, name)))
    except RecursionError as error:
        raise LogError("the messages are nested too deeply") from error


def _dialogues(document: Any, name: str) -> Iterator[Dialogue]:
    if otlp.recognises(document):
        yield from spans.dialogues(document)
    elif inspect_logs.recognises(document):
        yield from inspect_logs.dialogues(document, document.get("samples"))
    elif messages.are_messages(document):
        for key, entries in _by_conversation(document, name).items():
            yield _dialogue(key, entries)
    elif _is_conversation(document):
        yield _dialogue(name, document)
    else:
        for key, record in (_collection(document) or {}).items():
            yield _dialogue(str(key), record)


def _is_conversation(record: Any) -> bool:
    """Lists of messages under names of the user's choosing are several conversations."""
    if not isinstance(record, Mapping) or "action" in record:
        return False
    transcripts = _transcripts(record)
    return len(transcripts) == 1 or any(key in _TRANSCRIPTS for key in transcripts)


def _transcripts(record: Mapping[str, Any]) -> list[str]:
    return [key for key, value in record.items() if messages.are_messages(value)]


def _collection(document: Any) -> Mapping[Any, Any] | None:
    """Conversations by their names or places. They may lie under one key, beside facts about the whole run."""
    if isinstance(document, list):
        return dict(enumerate(document)) if _are_conversations(document) else None
    if not isinstance(document, Mapping):
        return None
    if _are_conversations(list(document.values())):
        return document
    lists = (value for value in document.values() if isinstance(value, list) and _are_conversations(value))
    return next((dict(enumerate(value)) for value in lists), None)


def _are_conversations(entries: Sequence[Any]) -> bool:
    return any(messages.are_messages(entry) or _is_conversation(entry) for entry in entries[:_SAMPLED])


def _by_conversation(entries: Sequence[Any], name: str) -> dict[str, list[Any]]:
    """Loose messages may each say which conversation they belong to."""
    groups: dict[str, list[Any]] = {}
    for entry in entries:
        if isinstance(entry, Mapping):
            name = _own_name(entry, _IDS) or name
        groups.setdefault(name, []).append(entry)
    return groups


def _dialogue(name: str, record: Any) -> Dialogue:
    if isinstance(record, list):
        record = {"messages": record}
    if not isinstance(record, Mapping):
        raise LogError(f"conversation {name} must be a JSON object or a list, and it is {record!r:.40}")
    # Other records stay closed: tau-bench's `info` holds the right answers.
    inner = {"reward": mapping(record.get("reward_info")).get("reward"), **mapping(record.get("metadata"))}
    fields = {key: value for key, value in {**inner, **record}.items() if key not in (*_IDS, "id")}
    dialogue = Dialogue(_own_name(record, (*_IDS, "id")) or name, fields, _tool_names(record.get("tools")))
    messages.follow(dialogue, _messages_of(record))
    return dialogue


def _messages_of(record: Mapping[str, Any]) -> list[Any]:
    """The longest list of them, since a shorter one is a prompt. The Responses API gives its output apart."""
    transcripts = _transcripts(record)
    if "output" in transcripts and set(transcripts) <= {"input", "output"}:
        prompt = record.get("input")
        return [*(prompt if isinstance(prompt, list) else [{"role": "user", "content": prompt}]), *record["output"]]
    return max((record[key] for key in transcripts), key=len, default=[])


def _tool_names(tools: Any) -> list[str]:
    if not isinstance(tools, list):
        return []
    names = (mapping(tool.get("function", tool)).get("name") for tool in map(mapping, tools))
    return [name for name in names if isinstance(name, str) and name.strip()]


def _own_name(record: Mapping[str, Any], keys: Sequence[str]) -> str | None:
    return next((str(record[key]) for key in keys if isinstance(record.get(key), str | int)), None)
