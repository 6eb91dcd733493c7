import json
import runpy
import sys

import agent_logs as logs
import pytest
from agent_logs import ASK, YES, read, says, span
from helpers import EXAMPLES, SHARED, needs_shared
from log_views import actions, column

from whenwhy.errors import LogError
from whenwhy.log.columns import Labels
from whenwhy.log.steps import Role
from whenwhy.readers.sources import read_steps

FORMATS = {
    "openai": logs.openai(),
    "responses": logs.responses(),
    "a response": {"input": logs.responses()[:-1], "output": logs.responses()[-1:]},
    "anthropic": {"system": "Be kind.", "messages": logs.anthropic()},
    "agentdojo": logs.agentdojo(),
    "inspect": logs.inspect(),
    "tau-bench": [{"task_id": 0, "reward": 1.0, "info": {}, "traj": logs.openai(), "trial": 0}],
    "spans": logs.otel(),
    "model spans alone": logs.otel(has_tool_spans=False),
}


def calls(*made):
    functions = [{"id": key, "function": {"name": name, "arguments": text}} for key, name, text in made]
    return {"role": "assistant", "tool_calls": functions}


def result(key, content):
    return {"role": "tool", "tool_call_id": key, "content": content}


def check_the_conversation(steps):
    assert actions(steps) == ["find", "stock", "reply", "order", "reply"]
    assert steps.batch_starts.tolist() == [0, 0, 2, 3, 4]
    assert column(steps, "previous action") == ["none", "none", "stock", "reply", "order"]
    assert column(steps, "already did find") == [False, False, True, True, True]
    assert column(steps, "call failed") == [False, True, None, False, None]
    assert column(steps, "last call failed") == [False, False, True, False, False]
    assert column(steps, "user message") == [ASK, ASK, ASK, YES, YES]
    assert column(steps, "count") == [None, None, None, 2, None]
    assert column(steps, "result price") == [30, None, None, None, None]
    assert column(steps, "price") == [None, None, 30, 30, 30]
    assert {name for name in steps.state if "already did" not in name} == {"previous action", "last call failed"}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_steps(tmp_path, name):
    check_the_conversation(read(tmp_path, FORMATS[name]))


def test_an_eval_archive_in_either_compression(tmp_path):
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile
    for compression in (zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD):
        steps = read_steps(logs.write_eval(tmp_path / "log.eval", logs.inspect(), zipfile, compression))
        check_the_conversation(steps)
        assert (list(steps.episodes.names), steps.episodes.success.tolist()) == (["7"], [1])


def test_json_lines_of_conversations_and_of_loose_messages(tmp_path):
    records = [{"id": name, "messages": logs.openai()} for name in "xy"]
    loose = [{"session_id": name, **message} for message in logs.openai() for name in "xy"]
    for lines in (records, loose):
        steps = read(tmp_path, "\n".join(map(json.dumps, lines)), "log.jsonl")
        assert (list(steps.episodes.names), steps.episodes.lengths.tolist()) == (["x", "y"], [5, 5])


def test_a_folder_agrees_on_what_was_already_done(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(logs.agentdojo()))
    short = {"messages": [says("user")("Hi"), says("assistant")("Hello")], "utility": False}
    (tmp_path / "b.json").write_text(json.dumps(short))
    steps = read_steps(tmp_path)
    assert column(steps, "already did find") == [False, False, True, True, True, False]
    assert steps.batch_starts.tolist() == [0, 0, 2, 3, 4, 5]
    assert steps.episodes.success.tolist() == [1, 0]


def test_a_name_means_one_thing_in_all_the_files(tmp_path):
    contents = {
        "a": {"reward": 1, "messages": [calls(("1", "f", '{"size": 5}'))]},
        "b": {"reward": 0.5, "messages": [calls(("1", "g", "{}")), result("1", '{"size": 7}'), says("assistant")("")]},
        "silent": {"reward": 0, "messages": [says("user")("Hello?")]},
    }
    for name, content in contents.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    steps = read_steps(tmp_path)
    assert (column(steps, "size"), column(steps, "known size")) == ([5, None, None], [None, None, 7])
    assert steps.episodes.success is None
    assert steps.origin.dropped == ((1, "a conversation in which the assistant does nothing"),)


def test_a_result_goes_to_the_latest_open_call_and_a_repeat_ignores_the_order_of_arguments(tmp_path):
    messages = [calls(("1", "f", '{"a": 1, "b": 2}')), calls(("1", "f", '{"b":2,"a":1}')), result("1", "Error: no")]
    messages += [calls(("1", "f", '{"a": ')), result("1", '{"error": "bad JSON"}'), calls(("2", "g", '{"a": '))]
    steps = read(tmp_path, [*messages, result("2", "Errors: 0")])
    assert column(steps, "call failed") == [None, True, True, False]
    assert column(steps, "call repeated") == [False, True, False, False]
    assert steps.batch_starts is None


def test_tools_that_the_provider_runs(tmp_path):
    failure = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "x"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": failure},
        {"type": "text", "text": "Sorry"},
    ]
    items = [{"type": "web_search_call", "id": "s", "status": "failed"}, says("assistant")("Sorry")]
    for messages in ([says("assistant")(blocks)], items):
        steps = read(tmp_path, messages)
        assert (actions(steps), column(steps, "last call failed")) == (["web_search", "reply"], [False, True])


def test_thoughts_examples_and_tools_on_offer_are_no_steps(tmp_path):
    messages = [says("assistant")([{"type": "thinking", "thinking": "Hm"}]), calls(("1", "f", "{}"))]
    steps = read(tmp_path, {"tools": [{"function": {"name": "f"}}, {"name": "g"}], "messages": messages})
    assert (actions(steps), list(steps.action.names)) == (["f"], ["f", "g"])
    log = logs.inspect()
    log["samples"][0]["messages"].insert(0, {**says("assistant")("Like this"), "source": "input"})
    check_the_conversation(read(tmp_path, log))


def test_fields_beside_the_messages_belong_to_the_episode(tmp_path):
    records = [{"task_id": 4, "model": "m", "reward": reward, "messages": logs.openai()} for reward in (1, 0, None)]
    steps = read(tmp_path, records)
    assert (steps.roles["task_id"], steps.roles["model"]) == (Role.TASK, Role.EPISODE_FIELD)
    assert str(steps.episodes.success.tolist()) == str(steps.episodes.returns.tolist()) == "[1.0, 0.0, nan]"
    records[0]["reward"] = 0.5
    assert read(tmp_path, records).episodes.success is None


def test_prose_is_only_in_the_columns_that_are_never_saved(tmp_path):
    long = "SECRET, said at greater length than a value"
    arguments = json.dumps({"text": "SECRET", "why": long, "to": "ann", long: 1})
    messages = [says("user")("SECRET"), calls(("1", "send", arguments)), result("1", '{"message": "SECRET"}')]
    steps = read(tmp_path, {"prompt": "SECRET", "messages": [*messages, says("assistant")("SECRET")]})
    labels = {name: cells for name, cells in steps.columns.items() if isinstance(cells, Labels)}
    leaks = {name for name, cells in labels.items() if "SECRET" in str(list(cells.names))}
    assert leaks == set(steps.having_role(Role.TEXT)) == {"user message", "arguments"}
    assert "SECRET" not in str([list(steps.columns), steps.origin])
    assert column(steps, "to") == ["ann", None]


def test_a_field_never_takes_the_place_of_another_column(tmp_path):
    messages = [calls(("1", "f", '{"action": "go", "model": "big"}')), result("1", '{"model": "old"}')]
    steps = read(tmp_path, {"model": "m", "messages": [*messages, says("assistant")("")]})
    assert actions(steps) == ["f", "reply"]
    assert [column(steps, name)[0] for name in ("argument action", "model", "argument model")] == ["go", "m", "big"]
    assert column(steps, "known model") == [None, "old"]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "model", "parts": []}, "message 2: the role 'model'"),
        (says("assistant")([{"toolUse": {"name": "f"}}]), "not in OpenAI's or Anthropic's format"),
        (says("assistant")([{"type": "tool-call", "toolName": "f"}]), "'tool-call' cannot be read"),
        (calls(("1", None, "{}")), "a tool call has no name"),
        (says("user")("Hello?"), "no steps"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, message, cause):
    with pytest.raises(LogError, match=cause):
        read(tmp_path, [says("user")("Hi"), message])


def test_a_table_with_a_role_column_is_no_conversation(tmp_path):
    steps = read(tmp_path, [{"role": "user", "content": "a", "action": "go"}, {"role": "admin", "action": "stay"}])
    assert actions(steps) == ["go", "stay"]


def tool(name, start, end, key=None, **more):
    return span(key or name, start, end, {"operation.name": "execute_tool", "tool.name": name}, **more)


def model(key, start, end, **more):
    return span(key, start, end, {"operation.name": "chat"}, **more)


def test_spans_without_messages_count_each_decision_and_call_once(tmp_path):
    spans = [model("outer", 0, 3), span("http", 0, 3, {}, parent="outer"), model("inner", 1, 2, parent="http")]
    spans += [tool("a", 3, 6), tool("a", 4, 5, "server", parent="a"), tool("b", 6, 7), tool("b", 6, 7)]
    spans += [model("refused", 7, 8, status={"code": "STATUS_CODE_ERROR"}), model("last", 8, 9)]
    steps = read(tmp_path, logs.export(spans))
    assert (actions(steps), steps.batch_starts.tolist()) == (["a", "b", "reply"], [0, 0, 2])


def test_a_call_that_no_span_records_is_no_reply(tmp_path):
    calling = {"operation.name": "chat", "response.finish_reasons": '["tool_calls"]'}
    spans = [span("1", 0, 1, calling), tool("a", 1, 2), span("2", 2, 3, calling), model("3", 3, 4)]
    assert actions(read(tmp_path, logs.export(spans))) == ["a", "unrecorded tool", "reply"]


def test_tool_spans_alone_are_parallel_where_they_overlap(tmp_path):
    exports = [
        logs.export([tool("c", 5, 6), tool("d", 0, 1, trace="u")]),
        logs.export([tool("a", 1, 4), tool("b", 2, 3)]),
    ]
    steps = read(tmp_path, "\n".join(map(json.dumps, exports)), "spans.jsonl")
    assert (actions(steps), steps.batch_starts.tolist()) == (["d", "a", "b", "c"], [0, 1, 1, 3])
    with pytest.raises(LogError, match="none of these 1 spans"):
        read(tmp_path, logs.export([span("http", 0, 1, {})]))


@needs_shared
def test_a_real_export_from_tempo():
    steps = read_steps(SHARED / "logs/agents/tempo_export_with_batches.json")
    assert actions(steps) == ["helm_list_releases", "reply"]
    assert column(steps, "call failed") == [False, None]
    assert column(steps, "user message")[0].strip() == "list all helm releases"


def test_the_example_logs_are_what_their_generator_writes(tmp_path):
    runpy.run_path(str(EXAMPLES / "support.py"))["main"](tmp_path)
    for name in ("support.jsonl", "support-returns.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
