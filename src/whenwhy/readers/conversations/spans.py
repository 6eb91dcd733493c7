"""Conversations, from spans that follow OpenTelemetry's conventions for generative AI.

A model's span is a decision, and the tool spans that follow it are its calls. Either kind may be absent, and so may
the messages, which are recorded only on request.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from ...errors import LogError
from . import messages, otlp
from .dialogue import Dialogue, Turn, decoded, mapping, settle
from .otlp import Span

_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion", "completion")
_FIELDS = {"model": "gen_ai.request.model", "agent": "gen_ai.agent.name"}
_UNRECORDED = "unrecorded tool"  # the model stopped to call one, and nothing says which
_MERGED_TOOLS = "(merged tools)"  # Google's ADK adds a span of this name to those of parallel calls

Spans = Mapping[tuple[str, str], Span]


def dialogues(document: Any) -> Iterator[Dialogue]:
    spans = otlp.spans_of(document)
    names = {
        span.trace: str(name) for span in spans.values() if (name := span.attributes.get("gen_ai.conversation.id"))
    }
    conversations: dict[str, list[Span]] = {}
    for span in sorted(_steps(spans), key=lambda span: (span.start, _is_tool(span), span.id)):
        name = span.attributes.get("gen_ai.conversation.id") or names.get(span.trace, span.trace)
        conversations.setdefault(str(name), []).append(span)
    if not conversations:
        raise LogError(f"none of these {len(spans):,} spans is a model's or a tool's, by its gen_ai.operation.name")
    for name, members in conversations.items():
        yield _dialogue(name, members)


def _is_tool(span: Span) -> bool:
    return span.attributes.get("gen_ai.operation.name") == "execute_tool"


def _is_model(span: Span) -> bool:
    return span.attributes.get("gen_ai.operation.name", span.attributes.get("llm.request.type")) in _MODEL_OPERATIONS


def _tool_name(span: Span) -> Any:
    return span.attributes.get("gen_ai.tool.name")


def _steps(spans: Spans) -> Iterator[Span]:
    """Each request to a model and each run of a tool once, though several layers of a program may report it."""
    steps = {key: span for key, span in spans.items() if _is_model(span) or _is_tool(span)}
    wrappers = set()
    for key, outer_key in _enclosing(spans, steps).items():
        span, outer = steps[key], steps[outer_key]
        if _is_tool(span) == _is_tool(outer) and _tool_name(span) == _tool_name(outer):
            wrappers.add(outer_key)
            steps[key] = span._replace(attributes={**outer.attributes, **span.attributes})
    for key, span in steps.items():
        has_decided_nothing = _is_model(span) and span.has_failed
        if key not in wrappers and not has_decided_nothing and _tool_name(span) != _MERGED_TOOLS:
            yield span


def _enclosing(spans: Spans, steps: Spans) -> dict[tuple[str, str], tuple[str, str]]:
    """For each step inside another, the nearest such one. Outer steps come first."""
    children: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for key, span in spans.items():
        children.setdefault((span.trace, span.parent), []).append(key)
    enclosing = {}
    pending: list[tuple[tuple[str, str], tuple[str, str] | None]] = [
        (key, None) for key in children if key not in spans
    ]
    while pending:
        key, outer = pending.pop()
        if key in steps:
            if outer is not None:
                enclosing[key] = outer
            outer = key
        pending.extend((child, outer) for child in children.get(key, ()))
    return enclosing


def _dialogue(name: str, spans: Sequence[Span]) -> Dialogue:
    fields = {
        field: next((span.attributes[key] for span in spans if key in span.attributes), None)
        for field, key in _FIELDS.items()
    }
    dialogue = Dialogue(name, fields)
    has_decisions = any(map(_is_model, spans))
    requested: list[Turn] = []  # by the latest decision, and not yet run
    have_run = []
    busy_until = 0
    for span, following in zip_longest(spans, spans[1:]):
        if _is_model(span):
            requested = _decide(dialogue, span)
            is_run = following is not None and _is_tool(following)
            if not requested and not is_run and "tool" in str(span.attributes.get("gen_ai.response.finish_reasons")):
                dialogue.call(None, _UNRECORDED, None)
            continue
        if not has_decisions and span.start >= busy_until:  # then only an overlap shows that calls were parallel
            dialogue.end_decision()
        busy_until = max(busy_until, span.end)
        have_run.append(_run(dialogue, span, requested))
    dialogue.end_decision()
    for turn in have_run:  # no error was reported, and no result was recorded
        settle(turn, None, is_error=False)
    return dialogue


def _decide(dialogue: Dialogue, span: Span) -> list[Turn]:
    """Take in what the model was newly told, and what it answered. Gives the calls that it asked for."""
    dialogue.end_decision()
    dialogue.time = span.start / 1e9
    told = _messages(span, "gen_ai.input.messages", "gen_ai.prompt.")
    spoken_at = [place for place, message in enumerate(told) if mapping(message).get("role") == "assistant"]
    for message in told[max(spoken_at, default=-1) + 1 :]:
        messages.take(dialogue, message)
    before = len(dialogue.turns)
    choices = _messages(span, "gen_ai.output.messages", "gen_ai.completion.")
    messages.take(dialogue, {**mapping(choices[0] if choices else None), "role": "assistant"})
    return dialogue.turns[before:]


def _run(dialogue: Dialogue, span: Span, requested: list[Turn]) -> Turn:
    attributes = span.attributes
    call_id = attributes.get("gen_ai.tool.call.id")
    named = [turn for turn in requested if turn.action == _tool_name(span)]
    if named:
        turn = next((turn for turn in named if turn.call_id == call_id), named[0])
        requested[:] = [other for other in requested if other is not turn]
    else:
        arguments = attributes.get("gen_ai.tool.call.arguments", attributes.get("gcp.vertex.agent.tool_call_args"))
        turn = dialogue.call(call_id, _tool_name(span), arguments)
    turn.time, turn.seconds = span.start / 1e9, (span.end - span.start) / 1e9
    result = attributes.get("gen_ai.tool.call.result", attributes.get("gcp.vertex.agent.tool_response"))
    if span.has_failed or result is not None:
        settle(turn, result, True if span.has_failed else None)
    return turn


def _messages(span: Span, key: str, older_prefix: str) -> list[Any]:
    """Older instrumentation spells them out, as in `gen_ai.completion.0.tool_calls.1.name`."""
    if isinstance(recorded := decoded(span.attributes.get(key)), list):
        return recorded
    found = _numbered(span.attributes, older_prefix)
    return [{**message, "tool_calls": _numbered(message, "tool_calls.")} for message in found]


def _numbered(attributes: Mapping[str, Any], prefix: str) -> list[dict[str, Any]]:
    records: dict[str, dict[str, Any]] = {}
    for key, value in attributes.items():
        number, _, field = key.removeprefix(prefix).partition(".")
        if key.startswith(prefix) and number.isdecimal():
            records.setdefault(number, {})[field] = value
    return [records[number] for number in sorted(records, key=lambda number: (len(number), number))]
