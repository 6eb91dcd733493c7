"""Each kind of report, from its parts to its text."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...logic.queries import Choices, Explain
from ...render import html
from ...render.blocks import Block, Folded, Heading, Section, named
from ...render.markdown import to_markdown
from ..conversation import Conversation, Reply
from . import provenance
from .changes import changes
from .whole import Whole


class Report:
    """Each method gives the text of one kind of report. Only HTML has pictures."""

    def __init__(self, conversation: Conversation, is_html: bool) -> None:
        self.conversation, self.is_html = conversation, is_html
        self.failures: list[tuple[int, str]] = []  # with their lines
        self._title = f"How the agent in {named(conversation.policy.steps.origin.name)} behaves"

    def of_the_log(self) -> str:
        whole = Whole(self.conversation.policy, self.conversation.settings, self.is_html)
        return self._written(self._title, whole.blocks(provenance.blocks(self._facts())))

    def of_changes(self, sources: Sequence[str]) -> str:
        """For a conversation about two logs, which were read from these sources."""
        policy, settings = self.conversation.policy, self.conversation.settings
        old, new = (named(Path(source).name) for source in sources)
        facts = provenance.of_two(policy, sources, settings)
        blocks = [*changes(policy, settings, self.is_html), *provenance.blocks(facts)]
        return self._written(f"What changed from {old} to {new}", blocks)

    def of_questions(self, text: str) -> str:
        replies = self._answered(text, 1)
        return self._written(self._title, [*replies, *provenance.blocks(self._facts())])

    def of_template(self, text: str, folder: Path, destination: Path) -> str:
        """The template is in `folder`, and the report will be in `destination`."""
        from .template import Template

        template = Template(text, folder, destination, self._answered)
        if not self.is_html:
            return template.to_markdown() + "\n" + to_markdown([provenance.line(self._facts())]) + "\n"
        body = template.to_html()
        self.failures += template.failures
        self.conversation.inputs += template.images
        return html.page(template.title or self._title, body + html.to_html(provenance.blocks(self._facts())))

    def _facts(self) -> provenance.Facts:
        return provenance.of_each(self.conversation.policies, self.conversation.settings)

    def _written(self, title: str, blocks: Iterable[Block]) -> str:
        document = [Heading(title, 1), *blocks]
        return html.page(title, html.to_html(document)) if self.is_html else to_markdown(document) + "\n"

    def _answered(self, script: str, first_line: int) -> list[Block]:
        blocks: list[Block] = []
        for reply in self.conversation.script(script, first_line):
            if reply.error:
                self.failures.append((reply.line, reply.error))
            if reply.is_remark:
                blocks += reply.blocks
            else:
                document = reply.document(has_pictures=self.is_html)
                blocks.append(Section([reply.heading(), *document, *self._circuit(reply)]))
        return blocks

    def _circuit(self, reply: Reply) -> Iterator[Block]:
        is_drawn = self.is_html and reply.answer and isinstance(reply.answer.query, Choices | Explain)
        if is_drawn and reply.answer and (figure := reply.answer.theory.figure()):
            yield Folded("The circuit behind this answer", figure)
