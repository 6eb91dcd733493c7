"""Writes replies in a chosen format, each as soon as it is ready."""

import json
from collections.abc import Callable, Iterable, Iterator

from ..render.blocks import Block, Heading, Section, plain
from ..render.text import to_text
from .console import note, working
from .conversation import Reply

Write = Callable[[str], None]


def write_replies(
    replies: Iterable[Reply],
    form: str,
    write: Write,
    is_terminal: bool,
    *,
    source: str = "",
    headings: bool = True,
    more: str = "--full",
) -> bool:
    """Whether every line was answered. `source` names the file whose line numbers errors cite."""
    is_complete, gap = True, ""
    sections: list[Block] = []
    for reply in _with_progress(replies):
        if reply.error:
            is_complete = False
            reply = reply._replace(error=f"line {reply.line}: {reply.error}") if source else reply
            if form != "text" or not headings or not is_terminal:
                note(f"{source}, {reply.error}" if source else reply.error)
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
                sections.append(Section([reply.heading(), *reply.document(has_pictures=True)]))
        elif form == "markdown":
            from ..render.markdown import to_markdown

            with working():
                text = to_markdown([reply.heading(), *reply.document()])
            write(f"{gap}{text}\n")
        else:
            write(gap)
            write_text(reply, write, is_terminal, headings, more)
        gap = "\n"
    if form == "html":
        from ..render.html import page, to_html

        write(page("Answers", to_html(sections)))
    return is_complete


def _with_progress(replies: Iterable[Reply]) -> Iterator[Reply]:
    """Progress shows while each is worked out, and is wiped before it is written."""
    pending = iter(replies)
    while True:
        with working():
            reply = next(pending, None)
        if reply is None:
            return
        yield reply


def write_text(reply: Reply, write: Write, is_terminal: bool, heading: bool, more: str) -> None:
    """The circuit's part of an answer shows at once, and a slow baseline follows it."""
    lead: list[Block] = [Heading(f"> {reply.heading().text}")] if heading else []
    if reply.answer is None:
        write(as_text(lead + reply.document(), is_terminal) + "\n")
        return
    body = as_text(lead + reply.answer.body, is_terminal)
    write(body + "\n")
    with working():
        whole = as_text(lead + reply.document(more), is_terminal)
    if whole != body:
        write(whole[len(body) + 1 :] + "\n")


def as_text(blocks: list[Block], is_terminal: bool) -> str:
    if not is_terminal:
        return to_text(blocks)
    from .terminal import to_terminal  # Rich takes longer to import than a piped answer takes in all

    return to_terminal(blocks)


def _as_data(reply: Reply) -> dict[str, object]:
    heading: dict[str, object] = {"label": reply.label, "question": reply.text}
    if reply.error:
        return heading | {"error": reply.error, "suggestions": list(reply.suggestions)}
    if reply.answer is None:
        return heading | {"kind": plain(reply.text)[1:].split()[0].lower(), "text": to_text(reply.blocks)}
    return reply.answer.to_dict() | ({"theory": to_text(reply.blocks)} if reply.blocks else {})
