"""An answer, in every format."""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import limits, progress
from .circuit.compiled import Compiled
from .engine.extent import Extent
from .language.earlier import Earlier
from .logic import queries
from .logic.formulas import TRUE, Do, Formula, conjoin, unsigned
from .logic.glossary import Glossary
from .logic.queries import Query, scope_of
from .render import data, remarks
from .render.blocks import Block, Figure, Heading, plain, printable, title_of
from .render.text import to_text
from .render.voice import Voice, note

if TYPE_CHECKING:
    from .engine.baseline import Baseline
    from .theory import Theory

_SHOWN_BASELINES = 7


class Settings(NamedTuple):
    full: bool = False
    baseline: bool = True
    work: float = limits.BASELINE_WORK  # millions of operations


class Asked(NamedTuple):
    """The question as it was put."""

    text: str = ""
    label: str | None = None
    remarks: tuple[str, ...] = ()  # on how its words were taken
    query: Query | None = None  # before any standing assumption narrowed it
    among: Formula | None = None  # what a pronoun in it stood for


class Answer:
    """The result and its prose are ready at once. The baseline is minimised when something first needs it."""

    def __init__(self, compiled: Compiled, glossary: Glossary, query: Query, asked: Asked, settings: Settings) -> None:
        self.compiled, self.glossary, self.query, self.asked, self.settings = compiled, glossary, query, asked, settings
        progress.report("answering")
        self._is_observed = Extent(compiled, TRUE, scope_of(query), "steps").is_observed
        # A query's modules are imported when it is first asked, which keeps the start of a process short.
        name = type(query).__name__.lower() if self._is_observed else "unobserved"
        with np.errstate(over="ignore", invalid="ignore"):  # sums of a log's infinities are just missing values
            self.result = import_module(f"whenwhy.engine.queries.{name}").evaluate(compiled, query, settings.full)
        self.extent: Extent = self.result.extent
        self._renderer = import_module(f"whenwhy.render.answers.{name}")

        voice = self.voice()
        self.lead, *evidence = self._renderer.prose(query, self.result, voice)
        caveats = [*map(printable, asked.remarks), *remarks.caveats(voice, self.extent)]
        self.evidence: list[Block] = [note(" ".join(caveats))] if caveats else []
        self.evidence += [*evidence, *remarks.allowed(voice, self.extent)]
        self._is_cut = voice.is_cut
        self._reading = voice.reading(query, is_marked=True)

    def __str__(self) -> str:
        return to_text(self.body + self.ending())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    @property
    def reading(self) -> str:
        """The question as it was read. It can be asked again."""
        return plain(self._reading)

    @property
    def verdict(self) -> bool | None:
        """Yes or no to the question as it was asked; None for any other question, or if the log cannot tell."""
        verdict: bool | None = self._own_data.get("verdict")
        return verdict

    @property
    def value(self) -> Any:
        """The count, share, statistic or name that the first sentence states, or None."""
        return self._own_data.get("value")

    @cached_property
    def theory(self) -> "Theory":
        """The theory conditioned as the paper does it: on the condition, and for "when" on the action."""
        from .theory import Theory

        given = self.extent.given
        if isinstance(self.query, queries.Explain):
            given = conjoin(given, self.query.subject)
        return Theory(self.compiled.including(given), self.voice().phrasing, given)

    @cached_property
    def baselines(self) -> "tuple[Baseline, ...]":
        return self._minimised(self._explained_actions())

    @cached_property
    def pictures(self) -> list[Figure]:
        """For HTML, and drawn only when that is asked for."""
        from .render.pictures.choosing import for_answer

        return for_answer(self.query, self.result, self.voice())

    def as_earlier(self) -> Earlier:
        """A follow-up continues the question as it was asked, and not what was assumed at the time."""
        names_an_action = isinstance(self.query, queries.Choices | queries.Trace | queries.Examples)
        usual = next(iter(self.extent.actions), None) if names_an_action else None
        episodes: list[str] = self._own_data.get("episodes", []) if isinstance(self.query, queries.Rank) else []
        episode = episodes[0] if len(episodes) == 1 else None
        return Earlier(self.asked.query or self.query, usual, self.verdict, episode, self.asked.among)

    def voice(self) -> Voice:
        return Voice(self.compiled.log.steps, self.glossary, self.settings.full, self.extent.given)

    def heading(self) -> Heading:
        return Heading(title_of(self.asked.label, self.asked.text or self.reading))

    @property
    def body(self) -> list[Block]:
        return [self.lead, note(f"Read as: {self._reading}"), *self.evidence]

    @property
    def illustrated(self) -> list[Block]:
        """A timeline comes before the steps that it sums up, and any other picture after the evidence."""
        if isinstance(self.query, queries.Trace):
            lead, reading, *evidence = self.body
            return [lead, reading, *self.pictures, *evidence]
        return [*self.body, *self.pictures]

    def ending(self, how_to_see_more: str = "--full") -> list[Block]:
        """The baseline, and how to see what was left out."""
        voice, shown = self.voice(), self._shown_baselines
        left_out = len(self._explained_actions()) - len(shown)
        blocks = list(remarks.baselines(voice, shown, left_out))
        if how_to_see_more and (self._is_cut or voice.is_cut or left_out):
            blocks.append(note(f"Shortened: {how_to_see_more} shows the rest."))
        return blocks

    def to_dict(self) -> dict[str, Any]:
        heading = {"label": self.asked.label, "question": self.asked.text or self.reading, "reading": self.reading}
        own = data.common(self.query, self.extent) | self._own_data
        return heading | {"text": str(self)} | own | {"baseline": list(map(data.baseline, self.baselines))}

    def to_markdown(self) -> str:
        from .render.markdown import to_markdown

        return to_markdown([self.heading(), *self.body, *self.ending()])

    def to_html(self) -> str:
        from .render.html import fragment

        return fragment([self.heading(), *self.illustrated, *self.ending()])

    @cached_property
    def _own_data(self) -> dict[str, Any]:
        own: dict[str, Any] = self._renderer.data(self.query, self.result, self.voice())
        return own

    @cached_property
    def _shown_baselines(self) -> "tuple[Baseline, ...]":
        actions = self._explained_actions()
        most = self.voice().most(_SHOWN_BASELINES, len(actions))
        return self.baselines if most is None else self._minimised(actions[:most])

    def _minimised(self, actions: list[Do]) -> "tuple[Baseline, ...]":
        if not actions:
            return ()
        from .engine.baseline import baselines

        given = self.extent.given
        return tuple(baselines(self.compiled.including(given), actions, given, 1e6 * self.settings.work))

    def _explained_actions(self) -> list[Do]:
        """Those that get a baseline. A question about one logged step has none."""
        if not self.settings.baseline or self.extent.step or not self._is_observed:
            return []
        match self.query:
            case queries.Explain(subject) | queries.Why(subject):
                candidates = [unsigned(subject)]
            case queries.Contrast(one, other):
                candidates = [one, other]
            case queries.Choices(is_never=False, by=None):
                candidates = list(map(Do.one, self.extent.actions))
            case _:
                candidates = []
        return [candidate for candidate in candidates if isinstance(candidate, Do)]
