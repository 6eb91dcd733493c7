"""A conversation: questions, follow-ups and `:commands`, shared by the chat, batch files and reports."""

import argparse
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from .. import files
from ..answer import Answer
from ..engine.extent import Extent
from ..errors import QuestionError, WhenwhyError
from ..loading import load
from ..logic.formulas import TRUE, Formula, all_of, atoms, conjoin, conjuncts
from ..logic.queries import Describe, Query
from ..policy import Policy
from ..render.blocks import Block, Heading, Paragraph, Table, error_blocks, named, printable, title_of
from ..render.summary import introduction, reading_note
from ..render.voice import out_of
from ..theory import Theory
from . import options, scripts
from .console import note


class Reply(NamedTuple):
    """What one line gave: an answer, a command's output, or an error."""

    label: str | None
    text: str
    line: int = 0
    answer: Answer | None = None
    blocks: tuple[Block, ...] = ()
    error: str = ""
    suggestions: tuple[str, ...] = ()  # with an error, questions that work
    is_remark: bool = False  # a command's acknowledgement, which is no part of the results

    def heading(self) -> Heading:
        return Heading(title_of(self.label, self.text))

    def document(self, how_to_see_more: str = "--full", has_pictures: bool = False) -> list[Block]:
        if self.answer:
            body = self.answer.illustrated if has_pictures else self.answer.body
            return [*body, *self.answer.ending(how_to_see_more), *self.blocks]
        return error_blocks(self.error) if self.error else list(self.blocks)

    def with_theory(self, in_full: bool) -> "Reply":
        return self._replace(blocks=tuple(_outline(self.answer.theory, in_full))) if self.answer else self


class Conversation:
    """In a script (`is_strict`), a failed line also stops whatever depends on it."""

    def __init__(
        self,
        policy: Policy,
        settings: dict[str, Any] | None = None,
        folder: Path | None = None,
        is_strict: bool = False,
        inputs: list[files.PathLike] | None = None,
    ) -> None:
        self.policy, self.settings, self.folder, self.is_strict = policy, settings or {}, folder or Path(), is_strict
        self.policies = [policy]
        # The files read so far, which are never written.
        self.inputs: list[files.PathLike] = list(policy.inputs) if inputs is None else inputs
        self.assumed: Formula = TRUE
        self.last: Answer | None = None
        self.transcript: list[Reply] = []
        self._blocked_by: dict[str, str] = {}
        self._synonyms: dict[str, str] = {}
        self._refusal: QuestionError | None = None

    def script(self, text: str, first_line: int = 1) -> Iterator[Reply]:
        """One question or command a line, with optional labels and `#` comments."""
        for line in scripts.lines(text, lambda: self.policy, first_line):
            yield self.respond(line.text, line.label)._replace(line=line.number)

    def respond(self, text: str, label: str | None = None) -> Reply:
        text = self._accepted(text)
        name, _, argument = text[1:].strip().partition(" ") if text.startswith(":") else ("", "", "")
        name = name.lower()
        try:
            if not text.startswith(":"):
                reply = Reply(label, text, answer=self._ask(text, label))
            elif name in COMMANDS:
                blocks = COMMANDS[name].run(self, argument.strip())
                reply = Reply(label, text, blocks=tuple(blocks), is_remark=COMMANDS[name].is_remark)
            else:
                raise QuestionError(f"There is no command :{name}. The commands are :{', :'.join(COMMANDS)}.")
        except WhenwhyError as error:
            if self.is_strict:
                self.last = None
                if name in ("load", "assume"):
                    self._blocked_by[name] = text
            self._refusal = error if isinstance(error, QuestionError) else None
            return Reply(label, text, error=str(error), suggestions=self._refusal.suggestions if self._refusal else ())
        self.transcript.append(reply)
        return reply

    def answer(self, query: Query) -> Reply:
        """For a command that stands for a question."""
        self.last = self.policy.answer(query, **self.settings)
        return Reply(None, self.last.reading, answer=self.last)

    def _ask(self, text: str, label: str | None) -> Answer:
        if self._blocked_by:
            raise QuestionError(f"Not answered, because {next(iter(self._blocked_by.values()))!r} failed.")
        self.last = self.policy.ask(
            text, after=self.last, assuming=self.assumed, synonyms=self._synonyms, label=label, **self.settings
        )
        return self.last

    def _accepted(self, text: str) -> str:
        """The offer that a number, or its own words, pick. Any synonym in it is kept from then on."""
        refusal, self._refusal = self._refusal, None
        if refusal is None:
            return text
        for index, offer in enumerate(refusal.suggestions):
            if text.strip().rstrip(".") == str(index + 1) or text == offer:
                self._synonyms |= refusal.synonyms[index] if refusal.synonyms else {}
                return offer
        return text

    def assumptions(self) -> str:
        return "" if self.assumed == TRUE else self.policy.phrasing.formula(self.assumed)

    def _status(self) -> list[Block]:
        if self.assumed == TRUE:
            return [Paragraph("Assuming nothing.")]
        extent = Extent(self.policy.compiled, TRUE, self.assumed, "steps")
        return [Paragraph(f"Assuming {self.assumptions()}. That leaves {out_of(extent.scope, extent.total)}.")]

    def assume(self, text: str) -> list[Block]:
        if text:
            assumed = conjoin(self.assumed, self.policy.parser.condition(text))
            self.policy.compiled.including(assumed)  # the log may lack what it is about
            self.assumed = assumed
        return self._status()

    def forget(self, text: str) -> list[Block]:
        if text and text.lower() not in ("all", "everything"):
            named_atoms = set(atoms(self.policy.parser.condition(text)))
            parts = conjuncts(self.assumed)
            kept = [part for part in parts if not named_atoms & set(atoms(part))]
            if len(kept) == len(parts):
                raise QuestionError(f"Nothing is assumed about {text}.")
            self.assumed = all_of(kept)
        else:
            self.assumed = TRUE
            self._blocked_by.pop("assume", None)
        return self._status()

    def load(self, text: str) -> list[Block]:
        parser = _QuietParser(prog=":load", add_help=False)
        parser.add_argument("inputs", nargs="+", metavar="LOG")
        options.add_loading(parser)
        parser.set_defaults(encoding=str(self.policy.compiled.encoding), compiler=self.policy.compiled.compiler)
        arguments = parser.parse_intermixed_args([text] if self._beside(text).is_file() else _words(text))
        arguments.glossary = arguments.glossary and self._beside(arguments.glossary)
        self.policy = load([self._beside(path) for path in arguments.inputs], **options.loading(arguments))
        announce(self.policy)
        self.policies.append(self.policy)
        self.inputs.extend(self.policy.inputs)
        self.assumed, self.last, self._synonyms = TRUE, None, {}
        self._blocked_by.clear()
        return [Paragraph(introduction(self.policy.log))]

    def theory(self, text: str) -> list[Block]:
        if text:
            theory = self.policy.condition(given=conjoin(self.assumed, self.policy.parser.condition(text)))
        else:
            is_current = self.last and set(conjuncts(self.assumed)) <= set(conjuncts(self.last.extent.given))
            theory = self.last.theory if self.last and is_current else self.policy.condition(given=self.assumed)
        return _outline(theory, self.settings.get("full", False))

    def info(self, _: str) -> list[Block]:
        return self.policy.summary(self.settings.get("full", False))

    def save(self, text: str) -> list[Block]:
        from ..render.markdown import to_markdown

        if not text:
            raise QuestionError("Name the file, as in :save chat.md")
        path = Path(text.strip("\"'")).expanduser() if text.startswith("~/") else Path(text.strip("\"'"))
        blocks: list[Block] = [Heading(f"Questions about {named(self.policies[0].steps.origin.name)}", 1)]
        for reply in self.transcript:
            if not reply.text.lower().startswith((":save", ":help")):
                blocks += [reply.heading(), *reply.document("more")]
        files.write_text(path, to_markdown(blocks) + "\n", self.inputs)
        return [Paragraph(f"Saved the transcript as {named(str(path))}.")]

    def help(self, _: str) -> list[Block]:
        answer = self.policy.answer(Describe("help"))
        commands = [[f":{name} {command.argument}", command.meaning] for name, command in COMMANDS.items()]
        return [answer.lead, *answer.evidence, Table(["", ""], commands)]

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


def announce(policy: Policy) -> None:
    """Says on standard error what the reader decided."""
    if line := reading_note(policy.log):
        note(printable(line))
    if unmatched := policy.glossary.unmatched:
        note(printable(f"glossary: nothing in the log is named {', '.join(unmatched[:5])}"))


def _outline(theory: Theory, in_full: bool) -> list[Block]:
    return theory.outline_blocks(None) if in_full else theory.outline_blocks()


class _QuietParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise QuestionError(f"{self.prog}: {message}")


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "\\\\"))
    except ValueError as error:
        raise QuestionError(f":load: {error}") from error
