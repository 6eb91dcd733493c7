"""The `whenwhy` command. It imports each part only when a command needs it."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files, limits
from ..errors import QuestionError, WhenwhyError
from . import options
from .console import note, working

if TYPE_CHECKING:
    from ..policy import Policy
    from .conversation import Conversation

_FORMATS = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".jsonl": "json",
}


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 if all was answered, 1 if some question was not, 2 for bad usage or unusable files."""
    if argv is None:
        # Our matrices are small, so BLAS threads only cost start-up time; so do collections of garbage.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    arguments = options.parse(sys.argv[1:] if argv is None else argv)
    try:
        return 0 if _COMMANDS[arguments.command](arguments) else 1
    except WhenwhyError as error:
        note(f"whenwhy: {error}")
        return 1 if isinstance(error, QuestionError) else 2
    except MemoryError:
        note("whenwhy: out of memory. Leave columns out with --ignore, or aggregate the log and use --count")
        return 2
    except KeyboardInterrupt:
        note("whenwhy: interrupted")
        return 130
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            note(f"whenwhy: cannot write the output: {error.strerror}")
        with suppress(OSError):  # or Python would try to flush it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141 if isinstance(error, BrokenPipeError) else 2


def _load(arguments: argparse.Namespace, logs: list[str]) -> "Policy":
    from ..loading import load, pooled
    from .conversation import announce

    with working():
        if arguments.command == "diff":
            policy = pooled(*logs, **options.loading(arguments))
        else:
            policy = load(logs if len(logs) > 1 else logs[0], **options.loading(arguments))
    arguments.read += policy.inputs
    announce(policy)
    return policy


def _converse(
    arguments: argparse.Namespace, logs: list[str], script: str = "", is_strict: bool = True
) -> "Conversation":
    from .conversation import Conversation

    settings = {name: getattr(arguments, name) for name in ("full", "baseline", "work")}
    return Conversation(_load(arguments, logs), settings, Path(script).parent, is_strict, arguments.read)


@contextmanager
def _output(arguments: argparse.Namespace) -> Iterator[Callable[[str], None]]:
    if arguments.output in (None, "-"):
        if _form(arguments, "text") == "html":  # the page says that it is UTF-8, whatever the locale is
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        yield lambda text: print(text, end="", flush=True)
    else:
        with files.replacing(arguments.output, arguments.read) as file:
            yield lambda text: file.writelines([text.encode(errors="backslashreplace")])


def _form(arguments: argparse.Namespace, default: str) -> str:
    return str(arguments.format or _FORMATS.get(Path(arguments.output or "").suffix.lower(), default))


def _read_script(arguments: argparse.Namespace, name: str) -> str:
    if name != "-":
        arguments.read.append(name)
        return files.read_text(name)
    with files.naming("standard input"):
        data = sys.stdin.buffer.read(limits.TEXT_BYTES + 1)
        limits.check("bytes", len(data), limits.TEXT_BYTES)
        return files.decode(data)


def _write(arguments: argparse.Namespace, replies: Iterator[Any], **style: Any) -> bool:
    from .output import write_replies

    if arguments.theory:
        lines = None if arguments.full else 24
        replies = (r._replace(blocks=tuple(r.answer.theory.outline_blocks(lines))) if r.answer else r for r in replies)
    with _output(arguments) as write:
        is_terminal = not arguments.output and sys.stdout.isatty()
        return write_replies(replies, _form(arguments, "text"), write, is_terminal, **style)


def _ask(arguments: argparse.Namespace) -> bool:
    inputs = arguments.inputs
    logs = 1
    while logs < len(inputs) - 1 and os.path.isfile(inputs[logs]):  # noqa: PTH113 (never raises on a long question)
        logs += 1
    if not (questions := inputs[logs:]):
        arguments.fail('give a question after the log, such as "What can you do?"')
    if not any(" " in word for word in questions):  # one question, typed without quotes
        questions = [" ".join(questions)]
    conversation = _converse(arguments, inputs[:logs])
    return _write(arguments, map(conversation.respond, questions), headings=len(questions) > 1)


def _batch(arguments: argparse.Namespace) -> bool:
    *logs, script = arguments.inputs
    if not logs:
        arguments.fail("give a file of questions after the log, or - for standard input")
    text = _read_script(arguments, script)
    return _write(
        arguments, _converse(arguments, logs, script).script(text), source="standard input" if script == "-" else script
    )


def _chat(arguments: argparse.Namespace) -> bool:
    conversation = _converse(arguments, arguments.inputs, is_strict=not sys.stdin.isatty())
    if not sys.stdin.isatty():
        lines = enumerate(iter(sys.stdin.buffer.readline, b""), 1)
        replies = (reply for number, line in lines for reply in conversation.script(files.decode(line), number))
        return _write(arguments, replies, source="standard input", more='"more"')
    from . import chat

    with _output(arguments) as write:
        chat.run(conversation, write)
    return True


def _audit(arguments: argparse.Namespace) -> bool:
    from ..logic.queries import Audit

    conversation = _converse(arguments, arguments.inputs)
    return _write(arguments, map(conversation.answer, [Audit()]), headings=False)


def _diff(arguments: argparse.Namespace) -> bool:
    from ..logic.queries import Diff

    if len(arguments.inputs) < 2:
        arguments.fail("give the old log and then the new one")
    conversation, questions = _converse(arguments, arguments.inputs[:2]), arguments.inputs[2:]
    if not questions and (form := _form(arguments, "text")) in ("html", "markdown"):
        from .report import Report

        with _output(arguments) as write:
            with working():
                document = Report(conversation, is_html=form == "html").of_changes(arguments.inputs)
            write(document)
        return True
    replies = map(conversation.respond, questions) if questions else map(conversation.answer, [Diff()])
    return _write(arguments, replies, headings=len(questions) > 1)


def _check(arguments: argparse.Namespace) -> bool:
    from . import check

    *logs, claims = arguments.inputs
    if not logs:
        arguments.fail("give a file of claims after the log")
    if arguments.starter:
        check.write_starter(_load(arguments, logs), claims)
        return True
    text, source = _read_script(arguments, claims), "standard input" if claims == "-" else claims
    results, passes = check.run(_load(arguments, logs), text, source, _form(arguments, "text"), arguments)
    with _output(arguments) as write:
        write(results)
    return passes


def _info(arguments: argparse.Namespace) -> bool:
    import json

    from .conversation import Reply

    policy = _load(arguments, arguments.inputs)
    if _form(arguments, "text") != "json":
        reply = Reply(None, policy.steps.origin.name, blocks=tuple(policy.summary(arguments.full)))
        return _write(arguments, iter([reply]), headings=False)
    with _output(arguments) as write:
        write(json.dumps(policy.info(arguments.full)) + "\n")
    return True


def _report(arguments: argparse.Namespace) -> bool:
    from .report import Report, scripts

    form = _form(arguments, "" if arguments.output not in (None, "-") else "markdown")
    if form not in ("html", "markdown"):
        arguments.fail("name the output OUT.html or OUT.md, or give --format")
    logs, script = scripts.split(arguments.inputs)
    text = _read_script(arguments, script) if script else ""
    report = Report(_converse(arguments, logs, script), is_html=form == "html")
    with _output(arguments) as write:
        with working():
            if not script:
                document = report.of_the_log()
            elif scripts.is_template(script, text):
                document = report.of_template(text, Path(script).parent, Path(arguments.output or "-").parent)
            else:
                document = report.of_questions(text)
        write(document)
    for line, failure in report.failures:
        note(f"{script}, line {line}: {failure}")
    return not report.failures


def _explore(arguments: argparse.Namespace) -> bool:
    from .explorer.server import serve

    conversation = _converse(arguments, arguments.inputs)
    serve(conversation.policy, conversation.settings, arguments.port, opens_browser=not arguments.no_browser)
    return True


def _compile(arguments: argparse.Namespace) -> bool:
    policy = _load(arguments, arguments.inputs)
    with working():
        policy.save(arguments.output)
    note(f"saved {arguments.output}")
    return True


def _export(arguments: argparse.Namespace) -> bool:
    theory = _load(arguments, arguments.inputs).condition(given=arguments.given)
    with _output(arguments) as write:
        with working():
            text = theory.export(arguments.to)
        write(text)
    return True


_COMMANDS = {
    "ask": _ask,
    "batch": _batch,
    "chat": _chat,
    "audit": _audit,
    "diff": _diff,
    "check": _check,
    "info": _info,
    "report": _report,
    "explore": _explore,
    "compile": _compile,
    "export": _export,
}
