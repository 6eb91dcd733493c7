"""A function for each command that `options` lists. It gives whether everything was answered, or every claim held."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import files, limits
from ..loading import load, pooled
from ..logic.queries import Audit, Diff
from ..policy import Policy
from . import options
from .console import note, working
from .conversation import Conversation, Reply, announce
from .output import Write, write_replies

_FORMATS = {"html": (".html", ".htm"), "markdown": (".md", ".markdown"), "json": (".json", ".jsonl")}


def ask(arguments: Namespace) -> bool:
    inputs = arguments.inputs
    logs = 1
    while logs < len(inputs) - 1 and os.path.isfile(inputs[logs]):  # noqa: PTH113 (never raises on a long question)
        logs += 1
    if not (questions := inputs[logs:]):
        arguments.fail('give a question after the log, such as "What can you do?"')
    if not any(" " in word for word in questions):  # one question, typed without quotes
        questions = [" ".join(questions)]
    conversation = _converse(arguments, inputs[:logs])
    return _reply(arguments, map(conversation.respond, questions), headings=len(questions) > 1)


def batch(arguments: Namespace) -> bool:
    *logs, script = arguments.inputs
    if not logs:
        arguments.fail("give a file of questions after the log, or - for standard input")
    text = _read_script(arguments, script)
    return _reply(arguments, _converse(arguments, logs, script).script(text), source=_name_of(script))


def chat(arguments: Namespace) -> bool:
    conversation = _converse(arguments, arguments.inputs, is_strict=not sys.stdin.isatty())
    if not sys.stdin.isatty():
        lines = enumerate(iter(sys.stdin.buffer.readline, b""), 1)
        replies = (reply for number, line in lines for reply in conversation.script(files.decode(line), number))
        return _reply(arguments, replies, source=_name_of("-"), more='"more"')
    from .chat import run

    with _output(arguments) as write:
        run(conversation, write)
    return True


def audit(arguments: Namespace) -> bool:
    conversation = _converse(arguments, arguments.inputs)
    return _reply(arguments, map(conversation.answer, [Audit()]), headings=False)


def diff(arguments: Namespace) -> bool:
    if len(arguments.inputs) < 2:
        arguments.fail("give the old log and then the new one")
    conversation, questions = _converse(arguments, arguments.inputs[:2]), arguments.inputs[2:]
    if questions:
        return _reply(arguments, map(conversation.respond, questions), headings=len(questions) > 1)
    if (form := _form(arguments)) not in ("html", "markdown"):
        return _reply(arguments, map(conversation.answer, [Diff()]), headings=False)
    from .report import Report

    _write(arguments, lambda: Report(conversation, is_html=form == "html").of_changes(arguments.inputs))
    return True


def check(arguments: Namespace) -> bool:
    from . import claims

    *logs, script = arguments.inputs
    if not logs:
        arguments.fail("give a file of claims after the log")
    if arguments.starter:
        claims.write_starter(_load(arguments, logs), script)
        return True
    text = _read_script(arguments, script)
    results = claims.checked(_load(arguments, logs), text, _name_of(script), arguments.full)
    if arguments.junit:
        junit = claims.junit(results, _name_of(script), arguments.allow_untested)
        files.write_text(arguments.junit, junit, arguments.read)
    _write(arguments, lambda: claims.written(results, _form(arguments), arguments.full))
    passing = ("holds", "untested") if arguments.allow_untested else ("holds",)
    return all(result.status in passing for result in results)


def info(arguments: Namespace) -> bool:
    policy = _load(arguments, arguments.inputs)
    if _form(arguments) != "json":
        reply = Reply(None, policy.steps.origin.name, blocks=tuple(policy.summary(arguments.full)))
        return _reply(arguments, [reply], headings=False)
    _write(arguments, lambda: json.dumps(policy.info(arguments.full)) + "\n")
    return True


def report(arguments: Namespace) -> bool:
    from .report import Report, scripts

    form = _form(arguments, "markdown" if arguments.output in (None, "-") else "")
    if form not in ("html", "markdown"):
        arguments.fail("name the output OUT.html or OUT.md, or give --format")
    logs, script = scripts.split(arguments.inputs)
    text = _read_script(arguments, script) if script else ""
    writer = Report(_converse(arguments, logs, script), is_html=form == "html")

    def document() -> str:
        if not script:
            return writer.of_the_log()
        if scripts.is_template(script, text):
            return writer.of_template(text, Path(script).parent, Path(arguments.output or "-").parent)
        return writer.of_questions(text)

    _write(arguments, document)
    for line, failure in writer.failures:
        note(f"{script}, line {line}: {failure}")
    return not writer.failures


def explore(arguments: Namespace) -> bool:
    from .explorer.server import serve

    conversation = _converse(arguments, arguments.inputs)
    serve(conversation.policy, conversation.settings, arguments.port, opens_browser=not arguments.no_browser)
    return True


def compile(arguments: Namespace) -> bool:
    policy = _load(arguments, arguments.inputs)
    with working():
        policy.save(arguments.output)
    note(f"saved {arguments.output}")
    return True


def export(arguments: Namespace) -> bool:
    theory = _load(arguments, arguments.inputs).condition(given=arguments.given)
    _write(arguments, lambda: theory.export(arguments.to))
    return True


def _load(arguments: Namespace, logs: list[str]) -> Policy:
    with working():
        if arguments.command == "diff":
            policy = pooled(*logs, **options.loading(arguments))
        else:
            policy = load(logs if len(logs) > 1 else logs[0], **options.loading(arguments))
    arguments.read += policy.inputs
    announce(policy)
    return policy


def _converse(arguments: Namespace, logs: list[str], script: str = "", is_strict: bool = True) -> Conversation:
    settings = {name: getattr(arguments, name) for name in ("full", "baseline", "work")}
    return Conversation(_load(arguments, logs), settings, Path(script).parent, is_strict, arguments.read)


def _name_of(script: str) -> str:
    return "standard input" if script == "-" else script


def _read_script(arguments: Namespace, script: str) -> str:
    if script != "-":
        arguments.read.append(script)
        return files.read_text(script)
    with files.naming(_name_of(script)):
        data = sys.stdin.buffer.read(limits.TEXT_BYTES + 1)
        limits.check("bytes", len(data), limits.TEXT_BYTES)
        return files.decode(data)


def _form(arguments: Namespace, default: str = "text") -> str:
    suffix = Path(arguments.output or "").suffix.lower()
    return arguments.format or next((form for form, suffixes in _FORMATS.items() if suffix in suffixes), default)


@contextmanager
def _output(arguments: Namespace) -> Iterator[Write]:
    if arguments.output in (None, "-"):
        if _form(arguments) == "html":  # the page says that it is UTF-8, whatever the locale is
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        yield lambda text: print(text, end="", flush=True)
    else:
        with files.replacing(arguments.output, arguments.read) as file:
            yield lambda text: file.writelines([text.encode(errors="backslashreplace")])


def _write(arguments: Namespace, make: Callable[[], str]) -> None:
    """The output is opened first, so that a bad name for it shows before the work is done."""
    with _output(arguments) as write:
        with working():
            text = make()
        write(text)


def _reply(arguments: Namespace, replies: Iterable[Reply], **style: Any) -> bool:
    if arguments.theory:
        replies = (reply.with_theory(arguments.full) for reply in replies)
    with _output(arguments) as write:
        is_terminal = not arguments.output and sys.stdout.isatty()
        return write_replies(replies, _form(arguments), write, is_terminal, **style)
