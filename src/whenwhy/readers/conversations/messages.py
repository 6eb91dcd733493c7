"""Chat messages: OpenAI's chat and Responses items, Anthropic's blocks, and their kin in AgentDojo and Inspect."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import LogError
from .dialogue import Dialogue, text_of

Message = Mapping[str, Any]

_INSTRUCTING = ("system", "developer")
_ANSWERING = ("tool", "function")
_ROLES = ("user", "assistant", *_INSTRUCTING, *_ANSWERING)
_BODIES = ("content", "parts", "tool_calls", "function_call")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_CALL_ENDINGS = ("tool_use", "_call")
_RESULT_ENDINGS = ("tool_result", "_output", "tool_call_response")


def _is_message(value: object) -> bool:
    """A table of steps may have a column named `role` too, but it also has an action."""
    if not isinstance(value, Mapping) or "action" in value:
        return False
    if "role" in value:
        return value["role"] in _ROLES and any(body in value for body in _BODIES)
    return value.get("type") == "function_call" and "call_id" in value


def are_messages(value: object) -> bool:
    return isinstance(value, list) and any(map(_is_message, value[:20]))


def follow(dialogue: Dialogue, messages: Sequence[Any]) -> None:
    for number, message in enumerate(messages, 1):
        try:
            take(dialogue, message)
        except LogError as error:
            raise LogError(f"conversation {dialogue.name}, message {number}: {error}") from error
    dialogue.end_decision()


def take(dialogue: Dialogue, message: Any) -> None:
    if not isinstance(message, Mapping):
        raise LogError(f"a message must be a JSON object, and this is {message!r:.40}")
    role = message.get("role")
    if role is None:
        _take_block(dialogue, message)  # the Responses API lists calls and results beside the messages
    elif role == "assistant":
        _take_assistant(dialogue, message)
    elif role == "user":
        _take_user(dialogue, message)
    elif role in _ANSWERING:
        _take_tool(dialogue, message)
    elif role not in _INSTRUCTING:
        raise LogError(f"the role {role!r:.40} is none of {', '.join(_ROLES)}")


def _take_assistant(dialogue: Dialogue, message: Message) -> None:
    dialogue.end_decision()
    blocks = _blocks(message)
    if not blocks or any(_kind(block) not in _THOUGHTS for block in blocks):
        dialogue.speak()
    for block in blocks:
        if text_of(block):
            dialogue.speak()
        else:
            _take_block(dialogue, block)
    calls = message.get("tool_calls") or []
    if not isinstance(calls, list):
        raise LogError("its tool_calls are not a list")
    if message.get("function_call"):
        calls = [*calls, message["function_call"]]
    for call in calls:
        _take_call(dialogue, call)


def _take_user(dialogue: Dialogue, message: Message) -> None:
    """Anthropic sends results in the user's name. They are not what the user said."""
    blocks = _blocks(message)
    results = [block for block in blocks if _kind(block).endswith(_RESULT_ENDINGS)]
    for block in results:
        _take_result(dialogue, block)
    text = text_of(blocks)
    if text or not (results or message.get("tool_call_id")):
        dialogue.hear(text)


def _take_tool(dialogue: Dialogue, message: Message) -> None:
    if "parts" in message:
        for block in _blocks(message):
            _take_block(dialogue, block)
    else:
        _take_result(dialogue, message)


def _take_block(dialogue: Dialogue, block: Message) -> None:
    kind = _kind(block)
    if kind.endswith(_RESULT_ENDINGS):
        _take_result(dialogue, block)
    elif kind.endswith(_CALL_ENDINGS):
        _take_call(dialogue, block)
    elif kind.startswith(("tool", "function")):
        raise LogError(f"tool calls of the type {kind!r:.40} cannot be read")


def _take_call(dialogue: Dialogue, call: Any) -> None:
    if not isinstance(call, Mapping):
        raise LogError(f"a tool call must be a JSON object, and this is {call!r:.40}")
    function = call.get("function") or call.get("custom")
    body = function if isinstance(function, Mapping) else call
    kind = str(call.get("type"))
    is_built_in = kind.endswith("_call") and kind not in ("function_call", "tool_call")
    name = body.get("name") or function or (kind.removesuffix("_call") if is_built_in else None)
    call_id = call.get("call_id") or call.get("id")
    dialogue.call(call_id, name, _first(body, "arguments", "args", "input", "action"))
    # The provider runs some tools itself, and then the call holds its own result.
    if "result" in call or (is_built_in and "call_id" not in call):
        dialogue.answer(call_id, _first(call, "output", "result"), _is_error(call))


def _take_result(dialogue: Dialogue, result: Message) -> None:
    call_id = _first(result, "tool_call_id", "tool_use_id", "call_id", "id")
    dialogue.answer(call_id, _first(result, "content", "output", "response", "result"), _is_error(result))


def _is_error(result: Message) -> bool | None:
    content = result.get("content")
    is_error_block = isinstance(content, Mapping) and str(content.get("type")).endswith("_error")
    if result.get("error") or result.get("status") in ("failed", "error") or is_error_block:
        return True
    flag = result.get("is_error")
    return flag if isinstance(flag, bool) else None


def _blocks(message: Message) -> list[Message]:
    content = _first(message, "content", "parts")
    if content is None:
        return []
    blocks = content if isinstance(content, list) else [content]
    return [block if isinstance(block, Mapping) else {"type": "text", "text": block} for block in blocks]


def _kind(block: Message) -> str:
    """Skipping a block of another provider's format could lose a call without a word."""
    kind = block.get("type")
    if not isinstance(kind, str):
        raise LogError("a part of it has no role or type, so it is not in OpenAI's or Anthropic's format")
    return kind


def _first(record: Message, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)
