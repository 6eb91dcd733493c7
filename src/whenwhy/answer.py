"""An answer, in every format."""

from functools import cached_property
from typing import Any

from .circuit.compiled import Compiled
from .engine import kinds
from .engine.findings import Baseline, Findings
from .formula import conjoin, negate
from .render import answers
from .render.blocks import Block, Heading, Paragraph, printable
from .render.evidence import Evidence
from .render.text import to_text
from .render.wording import Wording
from .theory import Theory


class Answer:
    """The circuit's part is ready at once. The baseline is minimised when something first needs it."""

    def __init__(
        self, compiled: Compiled, wording: Wording, findings: Findings, *, label: str | None, in_full: bool, work: float
    ) -> None:
        self.findings, self.label = findings, label
        self._compiled, self._wording, self._in_full, self._work = compiled, wording, in_full, work
        evidence = Evidence(findings, wording, in_full)
        self.body = answers.body(evidence)
        self._is_cut = evidence.is_cut

    def __str__(self) -> str:
        return to_text(self.body + self.ending())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    @cached_property
    def baselines(self) -> tuple[Baseline, ...]:
        return tuple(kinds.baselines(self._compiled, self.findings, self._work)) if self._work else ()

    @cached_property
    def theory(self) -> Theory:
        """The theory conditioned as the paper does it: on the condition, and for "when" on the action."""
        question = self.findings.question
        done = question.action.formula if question.action and question.kind in ("when", "when_not") else None
        given = conjoin(self.findings.given, negate(done) if done and question.kind == "when_not" else done)
        return Theory(self._compiled, self._wording, given)

    @property
    def leading_action(self) -> str | None:
        """The most frequent among the matches: what "why?" means after "What do you do?"."""
        return next(iter(self.findings.actions), None)

    def heading(self) -> Heading:
        return Heading(printable(f"{self.label}: " * bool(self.label) + self.findings.question.text))

    def ending(self, how_to_see_more: str = "--full") -> list[Block]:
        """The baseline, and how to see what was left out."""
        evidence = Evidence(self.findings, self._wording, self._in_full)
        blocks = list(evidence.baseline(self.baselines))
        is_cut = (self._is_cut or evidence.is_cut) and not self._in_full
        return blocks + [Paragraph(f"Shortened: {how_to_see_more} shows the rest.", "note")] * (
            is_cut and bool(how_to_see_more)
        )

    def to_dict(self) -> dict[str, Any]:
        from .render.data import to_data

        heading = {"label": self.label, "question": self.findings.question.text, "text": str(self)}
        return heading | to_data(self.findings, self.baselines)

    def to_markdown(self) -> str:
        from .render.markdown import to_markdown

        return to_markdown([self.heading(), *self.body, *self.ending()])

    def to_html(self) -> str:
        from .render.html import fragment

        return fragment([self.heading(), *self.body, *self.ending()])
