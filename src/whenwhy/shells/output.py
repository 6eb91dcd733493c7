"""Writes replies in a chosen format, each as soon as it is ready."""

import json
from collections.abc import Callable, Iterable

from ..render.blocks import Block, Section, plain
from ..render.text import Screen, to_text
from .console import note, working
from .conversation import Reply

Write = Callable[[str], None]


def write_replies(
    replies: Iterable[Reply],
    form: str,
    write: Write,
    screen: Screen,
    *,
    source: str = "",
    headings: bool = True,
    more: str = "--full",
) -> bool:
    """Whether every line was answered. `source` names the file whose line numbers errors cite."""
    is_complete, is_first = True, True
    sections: list[Block] = []
    pending = iter(replies)
    while True:
        with working():
            reply = next(pending, None)
        if reply is None:
            break
        if reply.error:
            is_complete = False
            reply = reply._replace(error=f"line {reply.line}: " * bool(source) + reply.error)
            if form != "text" or not headings or not screen.width:
                note(f"{source}, " * bool(source) + reply.error)
            if form == "text" and not headings:
                continue
        if reply.is_remark and form == "json":
            note(to_text(reply.blocks))
        elif form == "json":
            with working():
                line = json.dumps(_as_data(reply))
            write(line + "\n")
        elif form == "html":
            with working():
                sections.append(Section([reply.heading(), *reply.document()]))
        elif form == "markdown":
            from ..render.markdown import to_markdown

            with working():
                text = to_markdown([reply.heading(), *reply.document()])
            write("\n" * (not is_first) + text + "\n")
        else:
            write("\n" * (not is_first))
            write_text(reply, write, screen, headings, more)
        is_first = False
    if form == "html":
        from ..render.html import page, to_html

        write(page("Answers", to_html(sections)))
    return is_complete


def write_text(reply: Reply, write: Write, screen: Screen, heading: bool, more: str) -> None:
    """The circuit's part of an answer shows at once, and a slow baseline follows it."""
    lead: list[Block] = [reply.heading()._replace(text="> " + reply.heading().text)] if heading else []
    if reply.answer is None:
        write(to_text(lead + reply.document(), screen) + "\n")
        return
    body = to_text(lead + reply.answer.body, screen)
    write(body + "\n")
    with working():
        whole = to_text(lead + reply.document(more), screen)
    write(whole[len(body) + 1 :] + "\n" * (whole != body))


def _as_data(reply: Reply) -> dict[str, object]:
    heading: dict[str, object] = {"label": reply.label, "question": reply.text}
    if reply.error:
        return heading | {"error": reply.error}
    if reply.answer is None:
        return heading | {"kind": plain(reply.text)[1:].split()[0].lower(), "text": to_text(reply.blocks)}
    return reply.answer.to_dict() | ({"theory": to_text(reply.blocks)} if reply.blocks else {})
