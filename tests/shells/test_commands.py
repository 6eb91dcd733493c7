"""The command line, batch files and the chat."""

import json
import os
import subprocess
import sys
from pathlib import Path

import networkx
import pytest
from helpers import EXAMPLES
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

import whenwhy
from whenwhy import files
from whenwhy.shells import chat
from whenwhy.shells.conversation import Conversation
from whenwhy.shells.terminal import to_terminal

TIRES = EXAMPLES / "tireworld.json"
WHENWHY = [sys.executable, "-m", "whenwhy"]


def objects(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_ask_prints_what_python_gives(cli, tireworld):
    question = "What do you do when vehicle-at(l-2-1) holds?"
    answer = tireworld.ask(question)
    assert (
        str(answer).count("It depends on not-flattire(). I was there in 95 of 326 steps (3 of 22 distinct cases).") == 1
    )
    assert cli("ask", TIRES, question).out == f"{answer}\n"
    assert objects(cli("ask", TIRES, "--format", "json", question)) == [answer.to_dict()]
    assert cli("ask", TIRES, question, "--format", "markdown").out == answer.to_markdown() + "\n"
    assert "one of [1], 3 models" in cli("ask", TIRES, question, "--theory").out


def test_exit_statuses(cli):
    assert [cli("ask", TIRES, "Is it sunny?").status, cli("ask", "absent.json", "Why?").status] == [1, 2]
    assert [cli("ask", TIRES).status, cli("frobnicate").status, cli("info", TIRES, "--encoding", "x").status] == [2] * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_batch_goes_on_after_a_bad_line(encoding, cli, write):
    text = (
        "# a comment\r\nQ1: When don’t you changetire_l-2-1?\r\n\r\nQ2: When do you fly?\r\nWhat can you do?  # all\r\n"
    )
    result = cli("batch", TIRES, write("questions.txt", text, encoding), "--format", "json")
    first, bad, last = objects(result)
    assert (result.status, first["label"], first["kind"], last["label"], last["kind"]) == (
        1,
        "Q1",
        "when_not",
        None,
        "what",
    )
    assert (set(bad), bad["label"]) == ({"label", "question", "error", "suggestions"}, "Q2")
    assert "questions.txt, line 4: " in result.err


def test_a_name_before_a_colon_is_no_label(cli):
    (answer,) = objects(
        cli("batch", EXAMPLES / "kettle.json", "-", "--format=json", stdin="Water_In_Pot: what do you do?")
    )
    assert (answer["label"], answer["given"]) == (None, "Water_In_Pot")


def test_one_file_runs_all_of_appendix_a(cli):
    result = cli("batch", EXAMPLES / "blocks.json", EXAMPLES / "appendix-a.txt", "--format=json")
    assert result.status == 0
    assert [answer["label"] for answer in objects(result) if answer["matches"]["steps"]] == [
        f"Q{n}" for n in range(1, 17)
    ]


def test_assumptions(cli):
    script = ":assume vehicle-at(l-2-1)\n:assume not do changetire_l-2-1\nwhat can you do\n"
    script += ":forget vehicle-at(l-2-1)\nmore\n:forget\nmore"
    first, second, third = objects(cli("batch", TIRES, "-", "--format=json", stdin=script))
    assert first["given"] == ["and", "vehicle-at(l-2-1)", ["not", ["do", "changetire_l-2-1"]]]
    assert [answer["scope"]["steps"] for answer in (first, second, third)] == [60, 291, 326]


@pytest.mark.parametrize("failing", [":load absent.json", ":assume sunny"])
def test_a_failed_command_stops_the_questions_that_rely_on_it(failing, cli):
    result = cli(
        "batch", TIRES, "-", "--format=json", stdin=f"{failing}\nWhat can you do?\n:load {TIRES}\nWhat can you do?"
    )
    assert ["error" in answer for answer in objects(result)] == [True, True, False]


def test_piped_chat_answers_an_unfinished_last_line(cli):
    result = cli("chat", TIRES, stdin="When do you changetire_l-2-1?\nshow me")
    assert (result.status, "episode 0, step 1" in result.out, "\x1b" in result.out) == (0, True, False)


def test_the_chat(tireworld, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "120")
    written = []
    with create_pipe_input() as keys, create_app_session(input=keys, output=DummyOutput()):
        keys.send_text("never mind\x03:assume vehicle-at(l-2-1)\rwhat can you do\rand if not-flattire()?\rwhy?\r")
        keys.send_text(f"sunny\r:theory\r:help\r:save {tmp_path / 'chat.md'}\r\x04")
        chat.run(Conversation(tireworld), written.append)
    screen = "".join(written)
    for expected in ["326 steps", "Is anything unusual?", "Cancelled", "That leaves 95 of 326", "'sunny'", ":forget"]:
        assert expected in screen
    assert "Read as: Why do you move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not-flattire()?" in screen
    assert "### why?" in (tmp_path / "chat.md").read_text()
    assert "+why?" in (tmp_path / "whenwhy/history").read_text()


def test_answers_fit_80_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    policy = whenwhy.load(EXAMPLES / "traffic.json", glossary=EXAMPLES / "traffic.toml")
    for question in ["What can you do?", "When do you PHASE_EW_GREEN?", "Show me PHASE_EW_GREEN", "What matters most?"]:
        answer = policy.ask(question)
        assert max(map(len, to_terminal(answer.body + answer.ending()).splitlines())) <= 80


def test_colour_respects_no_color_and_names_are_no_markup(monkeypatch):
    body = whenwhy.load([({"[red]wet[/red]"}, ":smile:"), (set(), "stay")]).ask("What can you do?").body
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in to_terminal(body)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in to_terminal(body)
    assert "[red]wet[/red]" in to_terminal(body)
    assert ":smile:" in to_terminal(body)


def test_a_relative_state_folder_is_ignored(tireworld, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_STATE_HOME", "here")
    with create_pipe_input() as keys, create_app_session(input=keys, output=DummyOutput()):
        keys.send_text("quit\r")
        chat.run(Conversation(tireworld), print)
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("history")] == [
        "home/.local/state/whenwhy/history"
    ]


def test_a_number_picks_an_offer_and_its_synonym_is_kept():
    conversation = Conversation(whenwhy.load([({"late"}, "decline"), (set(), "approve")] * 3))
    assert conversation.respond("How often do you reject?").suggestions
    assert conversation.respond("1").answer.to_dict()["action"] == "decline"
    assert conversation.respond("Do you ever reject when late?").answer.verdict is True


def test_a_hash_in_a_name_is_no_comment(cli, write):
    log = write("log.csv", "lane # 2,action\n1,go\n0,stay\n")
    (answer,) = objects(
        cli("batch", log, "-", "--format=json", stdin="What do you do when lane # 2 holds? # a comment")
    )
    assert answer["given"] == "lane # 2"


def test_html_is_utf_8_in_any_locale(write):
    log = write("log.csv", "grün,action\n1,go\n0,stay\n")
    for command in (["ask", log, "What can you do?"], ["report", log]):
        page = subprocess.check_output(
            [*WHENWHY, *command, "--format=html"], env=os.environ | {"PYTHONIOENCODING": "latin-1"}
        )
        assert "grün" in page.decode("utf-8")


def test_success_can_be_defined(cli):
    question = ["ask", EXAMPLES / "courier.csv", "What is the success rate?", "--format=json"]
    assert "--success" in cli(*question).err
    assert objects(cli(*question, "--success", "you deliver"))[0]["value"] == 94 / 120
    assert cli(*question, "--success", "sunny").status == 2


def test_export(cli, tmp_path):
    assert "c 1 not-flattire()\n" in cli("export", TIRES, "--to", "dimacs").out
    assert cli("export", TIRES, "--to", "dot").out.startswith("digraph")
    assert cli("export", TIRES, "--to", "graphml", "--given", "vehicle-at(l-1-1)", "-o", tmp_path / "g").status == 0
    labels = networkx.get_node_attributes(networkx.read_graphml(tmp_path / "g"), "label").values()
    assert ("vehicle-at(l-1-1)" in labels, "changetire_l-2-1" in labels) == (True, False)


def test_an_output_is_replaced_whole_or_not_at_all(cli, write, monkeypatch):
    target = write("out.nnf", "precious")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files.os, "fsync", full_disk)
    result = cli("export", TIRES, "--to", "nnf", "-o", target)
    assert (result.status, target.read_text(), list(target.parent.iterdir())) == (2, "precious", [target])
    assert "No space left" in result.err


def test_an_input_is_never_overwritten(cli, write, tmp_path):
    log, other = write("log.json", TIRES.read_text()), write("other.json", TIRES.read_text())
    glossary = write("words.toml", (EXAMPLES / "tireworld.toml").read_text())
    script = write("script.txt", f":save {glossary}\n:save {tmp_path / 'script.txt'}\n:save {log}\n")
    template = write("template.md", f"```whenwhy\n:save {tmp_path / 'template.md'}\n```\n")
    (tmp_path / "link").symlink_to(log)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cli("compile", log, "-o", tmp_path / "link").status == 2
    assert cli("batch", log, script, "--glossary", glossary).err.count("is an input") == 3
    assert cli("report", log, template, "--format=markdown").status == 1
    assert cli("batch", log, "-", "-o", other, stdin=f":load {other}\nWhat can you do?").status == 2
    for path in (log, glossary):
        with pytest.raises(whenwhy.WhenwhyError, match="is an input"):
            whenwhy.load(log, glossary=glossary).save(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
def test_a_closed_pipe_and_a_full_disk_end_cleanly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed, Path("/dev/full").open("w") as full:
        results = [
            subprocess.run([*WHENWHY, "info", TIRES], stdout=out, stderr=subprocess.PIPE) for out in (closed, full)
        ]
    assert [(result.returncode, result.stderr) for result in results] == [
        (141, b""),
        (2, b"whenwhy: cannot write the output: No space left on device\n"),
    ]


def test_the_same_input_gives_the_same_bytes():
    command = [*WHENWHY, "report", EXAMPLES / "courier.csv", "--format", "html"]
    one, other = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert one == other


def test_a_plain_question_imports_nothing_heavy():
    code = f"import sys, whenwhy; str(whenwhy.load({str(TIRES)!r}).ask('What can you do?')); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "lark" in modules
    assert not modules & {"pyarrow", "networkx", "prompt_toolkit", "flask", "markdown_it", "rich", "rapidfuzz"}
