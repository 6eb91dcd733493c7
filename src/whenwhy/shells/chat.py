"""`whenwhy chat` on a terminal."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.styles import Style

from ..files import private_file
from ..language.suggestions import completions, examples
from ..render.blocks import Block, Lines, Paragraph, plain, printable
from ..render.summary import introduction
from .console import working
from .conversation import COMMANDS, Conversation
from .output import Write, as_text, write_text


class _Completer(Completer):
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor
        command, space, argument = text.partition(" ")
        if text.startswith(":") and not space:
            for name, (_, _, meaning, _) in COMMANDS.items():
                if name.startswith(text[1:]):
                    yield Completion(f":{name} ", -len(text), display_meta=meaning)
        elif command in (":load", ":save"):
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), complete_event)
        else:
            for start, candidate, kind in islice(completions(self.conversation.policy.parser, text), 200):
                yield Completion(printable(candidate), start - len(text), display_meta=kind)


def run(conversation: Conversation, write: Write) -> None:
    greeting: list[Block] = [
        Paragraph(introduction(conversation.policy.log), "lead"),
        Paragraph("Ask me, for example:"),
        Lines(list(dict.fromkeys(["Is anything unusual?", *examples(conversation.policy.parser)]))),
        Paragraph("Tab completes, :help lists what I can do, and Ctrl-D leaves.", "note"),
    ]
    write(as_text(greeting, is_terminal=True) + "\n\n")

    def toolbar() -> str:
        assumed = plain(conversation.assumptions()) or "nothing"
        return f" {printable(conversation.policy.steps.origin.name)} | assuming {assumed}"

    session: PromptSession[str] = PromptSession(
        [("class:prompt", "> ")],
        completer=_Completer(conversation),
        complete_while_typing=False,
        history=_history(),
        bottom_toolbar=toolbar,
        style=Style.from_dict({"prompt": "bold"}),
        reserve_space_for_menu=5,
    )
    while True:
        try:
            for line in filter(None, map(str.strip, session.prompt().splitlines())):
                if line.lower() in ("quit", "exit", "bye", ":quit", ":exit", ":q"):
                    return
                with working():
                    reply = conversation.respond(":help" if line.lower() in ("help", "?") else line)
                write_text(reply, write, is_terminal=True, heading=False, more='"more"')
                write("Type its number to ask one.\n\n" if reply.suggestions else "\n")
        except KeyboardInterrupt:
            write("Cancelled. Ctrl-D leaves.\n")
        except EOFError:
            return


def _history() -> History:
    """Kept between chats, readable only by its owner; in memory where there is nowhere to keep it."""
    with suppress(OSError, RuntimeError):
        return FileHistory(private_file("history"))
    return InMemoryHistory()
