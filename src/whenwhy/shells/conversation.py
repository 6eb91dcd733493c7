"""A conversation: questions, follow-ups and `:commands`, shared by the chat, batch files and reports."""

import argparse
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from .. import files
from ..answer import Answer
from ..errors import QuestionError, WhenwhyError
from ..formula import atoms, conjoin, operands
from ..language.question import Question
from ..policy import Policy, load
from ..render.blocks import Block, Heading, Lines, Paragraph, Table, named, printable
from ..render.wording import counted
from . import options
from .console import note

_LABEL = re.compile(r"([A-Za-z][\w.-]{0,30}|[A-Za-z]+ \d+) ?:(?!\d)|(\d+)[.):](?=\s)")


class Reply(NamedTuple):
    """What one line gave: an answer, a command's output, or an error."""

    label: str | None
    text: str
    line: int = 0
    answer: Answer | None = None
    blocks: tuple[Block, ...] = ()
    error: str = ""
    is_remark: bool = False  # a command's acknowledgement, which is no part of the results

    def heading(self) -> Heading:
        return Heading(printable(f"{self.label}: " * bool(self.label) + self.text))

    def document(self, how_to_see_more: str = "--full") -> list[Block]:
        if self.answer:
            return [*self.answer.body, *self.answer.ending(how_to_see_more), *self.blocks]
        reason, *rest = map(printable, self.error.split("\n"))
        return [Paragraph(reason, "error"), *[Lines(rest)] * bool(rest)] if self.error else list(self.blocks)


class Conversation:
    """In a script (`is_strict`), a failed line also stops whatever depends on it."""

    def __init__(
        self,
        policy: Policy,
        settings: dict[str, Any] | None = None,
        folder: Path | None = None,
        is_strict: bool = False,
    ) -> None:
        self.policy, self.settings, self.folder, self.is_strict = (policy, settings or {}, folder or Path(), is_strict)
        self.policies = [policy]
        self.assumed: Question | None = None
        self.last: Answer | None = None
        self.transcript: list[Reply] = []
        self._blocked_by: dict[str, str] = {}

    def script(self, text: str, first_line: int = 1) -> Iterator[Reply]:
        """One question or command a line, with optional labels and `#` comments."""
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), first_line):
            line = re.sub(r"^\s*(#|```).*|\s#\s(?!of\b).*", "", line).strip(" \t\u00a0\ufeff\u200b\x1a")
            if line:
                label, question = self._split_label(line)
                yield self.respond(question, label)._replace(line=number)

    def respond(self, text: str, label: str | None = None) -> Reply:
        name, _, argument = text[1:].strip().partition(" ") if text.startswith(":") else ("", "", "")
        name = name.lower()
        try:
            if not text.startswith(":"):
                if self._blocked_by:
                    raise QuestionError(f"Not answered, because {next(iter(self._blocked_by.values()))!r} failed.")
                self.last = self.policy.ask(text, after=self.last, assuming=self.assumed, label=label, **self.settings)
                reply = Reply(label, text, answer=self.last)
            elif name in COMMANDS:
                blocks = COMMANDS[name].run(self, argument.strip())
                reply = Reply(label, text, blocks=tuple(blocks), is_remark=COMMANDS[name].is_remark)
            else:
                raise QuestionError(f"There is no command :{name}. The commands are :{', :'.join(COMMANDS)}.")
        except WhenwhyError as error:
            if self.is_strict:
                self.last = None
                self._blocked_by |= {name: text} if name in ("load", "assume") else {}
            return Reply(label, text, error=str(error))
        self.transcript.append(reply)
        return reply

    def _split_label(self, line: str) -> tuple[str | None, str]:
        """A label is no name of the log's and no word of the language, so nothing that matters is lost."""
        match = _LABEL.match(line)
        if not match or (match[1] and self.policy.parser.means_something(match[1])):
            return None, line
        return match[1] or match[2], line[match.end() :].strip()

    def assumptions(self) -> str:
        if self.assumed is None or self.assumed.given is None:
            return ""
        return self.policy.condition(given=self.assumed).wording.formula(self.assumed.given)

    def _with_assumptions(self, condition: str) -> Question:
        return (self.assumed or Question("what")).narrowed(self.policy.parser.condition(condition))

    def _status(self) -> list[Block]:
        if not self.assumed:
            return [Paragraph("Assuming nothing.")]
        left, total = (self.policy.condition(given=self.assumed).observed.total, self.policy.compiled.whole.total)
        extent = f"{left.steps:,} of {counted(total.steps, 'step')} and {counted(left.models, 'distinct case')}"
        return [Paragraph(f"Assuming {self.assumptions()}. That leaves {extent}.")]

    def assume(self, text: str) -> list[Block]:
        if text:
            self.assumed = self._with_assumptions(text)
        return self._status()

    def forget(self, text: str) -> list[Block]:
        if text and text.lower() not in ("all", "everything"):
            named_atoms = set(atoms(self.policy.parser.condition(text).given))
            parts = operands("and", self.assumed and self.assumed.given)
            kept = [part for part in parts if not named_atoms & set(atoms(part))]
            if len(kept) == len(parts):
                raise QuestionError(f"Nothing is assumed about {text}.")
            self.assumed = self.assumed._replace(given=conjoin(*kept)) if self.assumed and kept else None
        else:
            self.assumed = None
            self._blocked_by.pop("assume", None)
        return self._status()

    def load(self, text: str) -> list[Block]:
        from ..render.summary import size

        parser = _QuietParser(prog=":load", add_help=False)
        parser.add_argument("inputs", nargs="+", metavar="LOG")
        options.add_loading(parser)
        parser.set_defaults(encoding=str(self.policy.compiled.encoding), compiler=self.policy.compiled.compiler)
        arguments = parser.parse_intermixed_args([text] if self._beside(text).is_file() else _words(text))
        arguments.glossary = arguments.glossary and self._beside(arguments.glossary)
        self.policy = load([self._beside(path) for path in arguments.inputs], **options.loading(arguments))
        announce(self.policy)
        self.policies.append(self.policy)
        self.assumed = self.last = None
        self._blocked_by.clear()
        return [Paragraph(f"{named(self.policy.log.origin.name)} has {size(self.policy.log)}.")]

    def theory(self, text: str) -> list[Block]:
        if text:
            theory = self.policy.condition(given=self._with_assumptions(text))
        else:
            is_current = self.last and self.last.findings.question.assumed == (self.assumed and self.assumed.given)
            theory = self.last.theory if self.last and is_current else self.policy.condition(given=self.assumed)
        return theory.outline_blocks(None if self.settings.get("full") else 24)

    def info(self, _: str) -> list[Block]:
        return self.policy.summary(self.settings.get("full", False))

    def save(self, text: str) -> list[Block]:
        from ..render.markdown import to_markdown

        if not text:
            raise QuestionError("Name the file, as in :save chat.md")
        path = Path(text.strip("\"'")).expanduser() if text.startswith("~/") else Path(text.strip("\"'"))
        refuse_to_overwrite(path, [name for policy in self.policies for name in policy.log.origin.files])
        blocks: list[Block] = [Heading(f"Questions about {named(self.policies[0].log.origin.name)}", 1)]
        for reply in self.transcript:
            if not reply.text.lower().startswith((":save", ":help")):
                blocks += [reply.heading(), *reply.document("more")]
        files.write_text(path, to_markdown(blocks) + "\n")
        return [Paragraph(f"Saved the transcript as {named(str(path))}.")]

    def help(self, _: str) -> list[Block]:
        return [
            Paragraph("Ask in your own words, with the log's names. X is an action and Y a condition:"),
            Table(["", ""], _FORMS),
            Paragraph(
                "Conditions take and, or, not, brackets, neither ... nor, unless, x < 3 and name_*. Tab completes."
            ),
            Table(["", ""], [[f":{name} {command.argument}", command.meaning] for name, command in COMMANDS.items()]),
        ]

    def _beside(self, name: str) -> Path:
        """A relative path is looked for here, then beside the script."""
        try:
            return Path(name) if Path(name).exists() or not (self.folder / name).exists() else self.folder / name
        except (OSError, ValueError) as error:
            raise QuestionError(f"{name!r:.60} is not a file's name.") from error


class Command(NamedTuple):
    run: Callable[[Conversation, str], list[Block]]
    argument: str
    meaning: str
    is_remark: bool = True


COMMANDS = {
    "assume": Command(Conversation.assume, "Y", "hold a condition, or do X, for later questions"),
    "forget": Command(Conversation.forget, "[Y]", "drop that assumption, or all of them"),
    "theory": Command(Conversation.theory, "[Y]", "outline the conditioned d-DNNF", is_remark=False),
    "info": Command(Conversation.info, "", "say what is in the log", is_remark=False),
    "load": Command(Conversation.load, "LOG [options]", "switch to another log"),
    "save": Command(Conversation.save, "FILE", "write the transcript as Markdown"),
    "help": Command(Conversation.help, "", "show this", is_remark=False),
}
_FORMS = [
    ["When do you X?", "When do you avoid X?"],
    ["What do you do if Y?", "Why X rather than Z?"],
    ["Why X when Y?", "Why didn't you X when Y?"],
    ["How often do you X?", "Do you ever X when Y? Do you always?"],
    ["What matters most?", "Where are you inconsistent?"],
    ["Why X at episode 7, step 12?", "Show me X when Y."],
    ["And if Y? What about X?", "Why? Show me. More."],
]


def announce(policy: Policy) -> None:
    """Says on standard error what the reader decided."""
    from ..render.summary import reading_note

    if line := reading_note(policy.log):
        note(printable(line))
    if unmatched := policy.glossary.unmatched:
        note(printable(f"glossary: nothing in the log is named {', '.join(unmatched[:5])}"))


def refuse_to_overwrite(output: files.PathLike, inputs: list[str]) -> None:
    if Path(output).is_file() and any(Path(name).exists() and Path(name).samefile(output) for name in inputs):
        raise WhenwhyError(f"{output} is an input, and writing would destroy it: choose another name")


class _QuietParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise QuestionError(f"{self.prog}: {message}")


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "\\\\"))
    except ValueError as error:
        raise QuestionError(f":load: {error}") from error
