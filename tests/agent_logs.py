"""One conversation in every format, and one event log."""

import json
import zipfile

from whenwhy.readers.sources import read_steps

# The user asks. The agent calls find and stock together, and stock fails. It asks back, is told yes, and orders.
ASK, CHECK, YES, DONE = "I want a kettle", "Shall I order it anyway?", "Yes, do.", "Ordered"
FIND = ("a", "find", {"item": "kettle"}, '{"price": 30}')
STOCK = ("b", "stock", {"item": "kettle"}, "the warehouse is down")
ORDER = ("c", "order", {"item": "kettle", "count": 2}, "ok")
ROUNDS = [(ASK, [FIND, STOCK], CHECK), (YES, [ORDER], DONE)]


def transcript(user, calls, results, reply):
    return [item for said, made, told in ROUNDS for item in [user(said), *calls(made), *results(made), reply(told)]]


def says(role):
    return lambda text: {"role": role, "content": text}


def with_prefix(call):
    return f"Error: {call[3]}" if call is STOCK else call[3]


def openai():
    def calls(made):
        functions = [{"id": c[0], "function": {"name": c[1], "arguments": json.dumps(c[2])}} for c in made]
        return [{"role": "assistant", "content": "One moment.", "tool_calls": functions}]

    def results(made):
        return [{"role": "tool", "tool_call_id": c[0], "content": with_prefix(c)} for c in reversed(made)]

    return [says("system")("Be kind."), *transcript(says("user"), calls, results, says("assistant"))]


def responses():
    def message(text):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}

    def calls(made):
        items = [{"type": "function_call", "call_id": c[0], "name": c[1], "arguments": json.dumps(c[2])} for c in made]
        return [{"type": "reasoning", "summary": []}, message("One moment."), *items]

    def results(made):
        return [{"type": "function_call_output", "call_id": c[0], "output": with_prefix(c)} for c in made]

    return transcript(says("user"), calls, results, message)


def anthropic():
    def calls(made):
        uses = [{"type": "tool_use", "id": c[0], "name": c[1], "input": c[2]} for c in made]
        return [{"role": "assistant", "content": [{"type": "text", "text": "One moment."}, *uses]}]

    def results(made):
        blocks = [{"type": "tool_result", "tool_use_id": c[0], "content": c[3], "is_error": c is STOCK} for c in made]
        return [{"role": "user", "content": blocks}]

    return transcript(says("user"), calls, results, says("assistant"))


def agentdojo():
    def blocks(role):
        return lambda text: {"role": role, "content": [{"type": "text", "content": text}]}

    def calls(made):
        return [{"role": "assistant", "content": None, "tool_calls": [{"function": c[1], "args": c[2]} for c in made]}]

    def results(made):
        return [{**blocks("tool")(c[3]), "tool_call_id": None, "error": c[3] if c is STOCK else None} for c in made]

    messages = transcript(blocks("user"), calls, results, blocks("assistant"))
    return {"suite_name": "shop", "user_task_id": "user_task_1", "messages": messages, "utility": True}


def inspect():
    def calls(made):
        functions = [{"id": c[0], "function": c[1], "arguments": c[2], "type": "function"} for c in made]
        return [{"role": "assistant", "content": "", "tool_calls": functions}]

    def results(made):
        error = {"type": "unknown", "message": "down"}
        return [{**says("tool")(c[3]), "tool_call_id": c[0], "error": error if c is STOCK else None} for c in made]

    messages = transcript(says("user"), calls, results, says("assistant"))
    messages[0]["content"] = "attachment://1"
    sample = {"id": 7, "epoch": 1, "messages": messages, "scores": {"match": {"value": "C"}}, "attachments": {"1": ASK}}
    return {"version": 2, "eval": {"task": "shop", "model": "m"}, "samples": [sample]}


def write_eval(path, log, module=zipfile, compression=zipfile.ZIP_DEFLATED):
    with module.ZipFile(path, "w", compression) as archive:
        for sample in log["samples"]:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        archive.writestr("header.json", json.dumps({**log, "samples": None}))
    return path


def span(name, start, end, attributes, parent="root", trace="t", **more):
    pairs = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in attributes.items()]
    times = {"startTimeUnixNano": str(start * 10**9), "endTimeUnixNano": str(end * 10**9)}
    return {"traceId": trace, "spanId": name, "parentSpanId": parent, **times, "attributes": pairs, **more}


def export(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def otel(has_tool_spans=True):
    """Each round is a trace of its own, and the spans are written last first."""
    spans, told = [], []

    def chat(trace, parts):
        messages = {"input.messages": json.dumps(told)}
        told.append({"role": "assistant", "parts": parts})
        messages["output.messages"] = json.dumps(told[-1:])
        attributes = {"operation.name": "chat", "conversation.id": "c1", **messages}
        spans.append(span(f"m{len(spans)}", len(spans), len(spans) + 1, attributes, trace=trace))

    for said, made, answer in ROUNDS:
        told.append({"role": "user", "parts": [{"type": "text", "content": said}]})
        chat(said, [{"type": "tool_call", "id": c[0], "name": c[1], "arguments": c[2]} for c in made])
        for call in made:
            part = {"type": "tool_call_response", "id": call[0], "response": with_prefix(call)}
            told.append({"role": "tool", "parts": [part]})
            if has_tool_spans:
                tool = {"operation.name": "execute_tool", "tool.name": call[1], "tool.call.id": call[0]}
                status = {"code": 2 if call is STOCK else 0}
                spans.append(span(call[0], len(spans), len(spans) + 1, tool, trace=said, status=status))
        chat(said, [{"type": "text", "content": answer}])
    return export(spans[::-1])


XES = """<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="UNKNOWN"/></global>
  <string key="concept:name" value="the log"/>
  <trace>
    <string key="concept:name" value="007"/><string key="size" value="20"/>
    <event>
      <string key="concept:name" value="pay &amp; go"/><date key="time:timestamp" value="2020-01-02T00:30:00.5+01:00"/>
      <float key="sum" value="2.5"><float key="sum" value="99"/></float>
      <list key="items"><values><string key="concept:name" value="nested"/></values></list>
    </event>
    <event>
      <string key="concept:name" value="open"/><date key="time:timestamp" value="2020-01-02T01:00:00+02:00"/>
      <string key="lifecycle:transition" value="COMPLETE"/>
    </event>
  </trace>
  <trace/>
  <trace>
    <event><string key="concept:name" value="open"/><date key="time:timestamp" value="2020-01-03T00:00:00Z"/></event>
    <string key="concept:name" value="007"/><string key="size" value="1.5"/>
  </trace>
</log>
"""


def read(tmp_path, content, name="log.json", **options):
    path = tmp_path / name
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return read_steps(path, **options)
