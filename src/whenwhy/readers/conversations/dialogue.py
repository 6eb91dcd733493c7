"""One conversation as its agent lived it, whatever format it was stored in."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import LogError
from ..history import REPLY

_ERROR = re.compile(r"\W*error\b", re.IGNORECASE)


@dataclass
class Turn:
    """A tool call or a reply."""

    action: str
    batch: int  # the first of the turns that were decided together with it
    user_message: str | None
    time: float | None
    call_id: object = None
    arguments: Any = None
    has_failed: bool | None = None  # None until a result comes
    seconds: float | None = None  # that the call took
    result: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Dialogue:
    """A reader tells it what happened, in order. `fields` are the facts that stand beside the messages."""

    name: str
    fields: Mapping[str, Any]
    tools: Sequence[str] = ()  # those on offer, whether or not they are called
    turns: list[Turn] = field(default_factory=list)
    time: float | None = None  # of the turns to come, in seconds
    _user_message: str | None = None
    _batch: int | None = None  # while further calls would be decided together with the latest
    _owes_reply: bool = False
    _waiting: dict[str | None, list[Turn]] = field(default_factory=dict)  # calls without a result, by their id

    def hear(self, text: str) -> None:
        self.end_decision()
        self._user_message = text

    def speak(self) -> None:
        """The agent's words are a reply, unless they come with a call."""
        self._owes_reply = self._batch is None

    def call(self, call_id: object, name: object, arguments: Any) -> Turn:
        if not isinstance(name, str) or not name.strip():
            raise LogError("a tool call has no name")
        if self._batch is None:
            self._batch = len(self.turns)
        self._owes_reply = False
        turn = Turn(name, self._batch, self._user_message, self.time, call_id, decoded(arguments))
        self.turns.append(turn)
        self._waiting.setdefault(_key(call_id), []).append(turn)
        return turn

    def answer(self, call_id: object, content: Any, is_error: bool | None = None) -> None:
        """A result belongs to the latest call that waits under its id, since some logs use an id again.

        Parallel calls that share an id, or have none, are answered in order.
        """
        self.end_decision()
        if waiting := self._waiting.get(_key(call_id)):
            first = len(waiting) - 1
            while first and waiting[first - 1].batch == waiting[-1].batch:
                first -= 1
            settle(waiting.pop(first), content, is_error)

    def end_decision(self) -> None:
        if self._owes_reply:
            self.turns.append(Turn(REPLY, len(self.turns), self._user_message, self.time))
        self._batch, self._owes_reply = None, False


def settle(turn: Turn, content: Any, is_error: bool | None) -> None:
    """Give a call its result, if it has none. Where the format does not say whether it failed, the content does."""
    if turn.has_failed is not None:
        return
    result = decoded(content if isinstance(content, Mapping) else text_of(content))
    if isinstance(result, Mapping):
        turn.result = result
        looks_failed = bool(result.get("error") or result.get("isError"))
    else:
        looks_failed = isinstance(result, str) and bool(_ERROR.match(result))
    turn.has_failed = looks_failed if is_error is None else is_error


def text_of(content: Any) -> str:
    """Content is a text, or a list of blocks of which some are text."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, Mapping) and content.get("type") in ("text", "input_text", "output_text"):
        return text_of(content.get("text", content.get("content")))
    return ""


def decoded(value: Any) -> Any:
    """Arguments and results are often JSON inside a string. Models also write broken JSON, which stays text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def mapping(value: object) -> Mapping[str, Any]:
    """A part of a document that may be absent or null."""
    return value if isinstance(value, Mapping) else {}


def _key(call_id: object) -> str | None:
    return str(call_id) if call_id else None
