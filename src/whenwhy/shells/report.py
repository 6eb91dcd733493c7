"""Reports: a whole explanation, a file of questions, or a Markdown document with `whenwhy` blocks."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .. import __version__, files
from ..answer import Answer
from ..language.question import Actions, Question
from ..policy import Policy
from ..render import html
from ..render.blocks import Block, Folded, Heading, Paragraph, Section, Table, named
from ..render.evidence import Evidence
from ..render.markdown import to_markdown
from ..render.wording import counted
from .conversation import Conversation, Reply

_DETAILED_ACTIONS = 12


class Report:
    def __init__(self, conversation: Conversation, form: str, settings: dict[str, Any]) -> None:
        self.conversation, self.is_html, self.settings = conversation, form == "html", settings
        self.failures: list[Reply] = []
        self.title = f"How the agent in {named(conversation.policy.log.origin.name)} behaves"

    def of_the_log(self) -> str:
        return self._finish([Heading(self.title, 1), *self._explanation()])

    def of_questions(self, text: str) -> str:
        return self._finish([Heading(self.title, 1), *self._replies(self.conversation.script(text))])

    def of_template(self, text: str) -> str:
        """Each fenced `whenwhy` block gives way to its answers, and the rest stays as it was written."""
        from markdown_it import MarkdownIt

        markdown = MarkdownIt("commonmark", {"html": not self.is_html}).enable(["table", "strikethrough"])
        tokens = markdown.parse(text)
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
        for index, token in enumerate(tokens):
            if token.tag == "h1" and token.nesting == 1 and not index:
                self.title = tokens[1].content
            if token.type != "fence" or token.info.lower().split()[:1] != ["whenwhy"] or not token.map:
                continue
            first, end = token.map
            blocks = list(self._replies(self.conversation.script(token.content, first + 2)))
            if self.is_html:
                token.type, token.content = "html_block", html.to_html(blocks) + "\n"
            else:  # the answers stay inside any list or quote that held the block
                margin = lines[first][: lines[first].index(token.markup)]
                indent, ending = (re.sub(r"[^>\s]", " ", margin), "\r\n" if lines[first].endswith("\r\n") else "\n")
                answers = [*to_markdown(blocks).split("\n"), *[""] * bool("".join(lines[end : end + 1]).strip())]
                filled = "".join(((indent if n else margin) + line).rstrip() + ending for n, line in enumerate(answers))
                lines[first:end] = [filled] + [""] * (end - first - 1)
        if self.is_html:
            body = markdown.renderer.render(tokens, markdown.options, {})
            return html.page(self.title, body + html.to_html(self._provenance()))
        return "".join(lines) + "\n" + to_markdown([Paragraph(self._provenance_line(), "note")]) + "\n"

    def _finish(self, blocks: list[Block]) -> str:
        blocks += self._provenance()
        return html.page(self.title, html.to_html(blocks)) if self.is_html else to_markdown(blocks) + "\n"

    def _replies(self, replies: Iterable[Reply]) -> Iterator[Block]:
        for reply in replies:
            self.failures += [reply] * bool(reply.error)
            if reply.is_remark:
                yield from reply.blocks
            else:
                yield Section([reply.heading(), *reply.document(), *self._figure(reply.answer)])

    def _figure(self, answer: Answer | None) -> list[Block]:
        return (
            answer.theory.figure()
            if answer and self.is_html and answer.findings.question.kind in ("when", "what")
            else []
        )

    def _explanation(self) -> Iterator[Block]:
        policy = self.conversation.policy

        def ask(kind: str, action: str | None = None, **overrides: Any) -> Answer:
            question = Question(kind, action=Actions.one(action) if action is not None else None)
            return policy.answer(question, **self.conversation.settings | overrides)

        def without_reading(answer: Answer) -> list[Block]:
            return [answer.body[0], *answer.body[2:], *answer.ending()]

        lead, *contents = policy.summary(self.conversation.settings.get("full", False))
        yield from (
            lead,
            Paragraph(
                "All of this was observed. It claims no cause, and nothing about states the log never reached.", "note"
            ),
        )
        yield from (Heading("What it does, and what is in the log", 2), *contents)
        yield from (Heading("Which fluents matter", 2), *without_reading(ask("overview")))
        whole = policy.condition()
        yield from whole.figure() if self.is_html else whole.outline_blocks(15)
        yield from (Heading("Where it is inconsistent", 2), *without_reading(ask("inconsistent")))
        yield Heading("When it takes each action", 2)
        actions = list(policy.compiled.by_action(policy.compiled.whole))
        for action in actions[:_DETAILED_ACTIONS]:
            answer = ask("when", action)
            yield Section([Heading(policy.wording.action(action)), *without_reading(answer), *self._figure(answer)])
        if rest := actions[_DETAILED_ACTIONS:]:
            work = self.conversation.settings["work"] * _DETAILED_ACTIONS / max(len(rest), _DETAILED_ACTIONS)
            rows = [_in_brief(policy, ask("when", action, work=work)) for action in rest]
            yield Folded(
                f"The other {counted(len(rest), 'action')}, in brief",
                [Table(["action", "steps", "when", "QM baseline"], rows)],
            )

    def _facts(self) -> list[tuple[str, str]]:
        facts = []
        for policy in self.conversation.policies:
            facts += [("log", named(policy.log.origin.name)), ("SHA-256", named(_digest(policy.log.origin.files)))]
            settings = {"encoding": policy.compiled.encoding, "compiler": policy.compiled.compiler}
            settings |= {
                key: value
                for key, value in self.settings.items()
                if key not in settings and policy is self.conversation.policies[0]
            }
            facts.append(("settings", ", ".join(f"{key} {named(str(value))}" for key, value in settings.items())))
        return [*facts, ("made by", f"whenwhy {__version__}")]

    def _provenance(self) -> list[Block]:
        return [Heading("How this was made", 2), Table(["", ""], self._facts())]

    def _provenance_line(self) -> str:
        return "; ".join(f"{topic} {value}" for topic, value in self._facts()) + "."


def _in_brief(policy: Policy, answer: Answer) -> list[str | int]:
    found = answer.findings
    (explanation,) = found.explanations
    rules = Evidence(found, policy.wording, False).rule_lines(explanation, is_long=True)
    when = " or ".join(rules) + " (exact)" * explanation.is_exact if rules else "no reliable pattern"
    baseline = "skipped"
    for _, terms, is_minimum in answer.baselines:
        size = (
            "past the work limit"
            if terms is None
            else policy.wording.term(terms[0])
            if len(terms) == 1 and len(terms[0]) < 6
            else counted(len(terms), "term")
        )
        baseline = size + " (minimum)" * is_minimum
    return [policy.wording.action(explanation.action.label), found.matches.steps, when, baseline]


def _digest(names: Iterable[str]) -> str:
    """Of the files' bytes, one after another, as `cat FILES | sha256sum` gives it."""
    digest = hashlib.sha256()
    for name in map(Path, names):
        if not name.is_dir() and not name.is_file():
            return "unknown: the log came through a pipe"
        for path in sorted(filter(Path.is_file, name.rglob("*"))) if name.is_dir() else [name]:
            with files.naming(path), path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()
