"""A compiled log that answers questions. Every interface is a thin shell over `Policy.ask`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import limits
from .answer import Answer, Asked, Settings
from .circuit.compiled import Compiled
from .errors import QuestionError
from .files import PathLike
from .logic.formulas import TRUE, Do, Flag, Formula, all_of, negate
from .logic.glossary import Glossary
from .logic.phrasing import Phrasing
from .logic.queries import Audit, Describe, Query, narrowed
from .render.blocks import Block, named
from .render.text import to_text
from .render.voice import Voice
from .theory import Theory

if TYPE_CHECKING:
    from .language.parser import Parser


class Policy:
    """Immutable, so one can be asked from several threads."""

    def __init__(self, compiled: Compiled, glossary: Glossary, inputs: Iterable[PathLike] = ()) -> None:
        self.compiled, self.glossary = compiled, glossary
        self.log, self.steps = compiled.log, compiled.log.steps
        # The files that it was made from, which are never written. They stay the same files if the folder changes.
        self.inputs = tuple(dict.fromkeys(Path(path).absolute() for path in (*self.steps.origin.files, *inputs)))
        self.phrasing = Phrasing(glossary, "I", named)

    def __repr__(self) -> str:
        return repr(self.log).replace("<Log", "<Policy", 1)

    def _repr_html_(self) -> str:
        from .render.html import fragment

        return fragment(self.answer(Describe()).illustrated)

    @cached_property
    def parser(self) -> "Parser":
        from .language.parser import Parser

        return Parser(self.steps, self.glossary)

    def ask(
        self,
        question: str,
        *,
        after: Answer | None = None,
        assuming: Formula = TRUE,
        synonyms: Mapping[str, str] | None = None,
        label: str | None = None,
        full: bool = False,
        baseline: bool = True,
        work: float = limits.BASELINE_WORK,
    ) -> Answer:
        """Answer a question, or raise QuestionError.

        `after` is the answer that a follow-up such as "why?" refers to. `full` leaves nothing out.
        `work` bounds the search for the baseline, in millions of operations of about a microsecond.
        """
        parsed = self.parser.parse(question, after.as_earlier() if after else None, synonyms or {})
        query = parsed.query if assuming == TRUE else narrowed(parsed.query, assuming)
        asked = Asked(question, label, parsed.remarks, parsed.query, parsed.among)
        settings = Settings(full or parsed.wants_more, baseline, work)
        try:
            return Answer(self.compiled, self.glossary, query, asked, settings)
        except QuestionError as error:
            error.question = error.question or question
            raise

    def answer(self, query: Query, **settings: Any) -> Answer:
        """`ask`, for a query that needs no parsing. The keywords are `full`, `baseline` and `work`."""
        return Answer(self.compiled, self.glossary, query, Asked(), Settings(**settings))

    def audit(self, **settings: Any) -> Answer:
        """What is unusual in the log, most important first."""
        return self.answer(Audit(), **settings)

    def check(self, claim: str) -> Answer:
        """The answer to a claim that holds. Raises AssertionError if it fails or its condition never occurs."""
        __tracebackhide__ = True  # pytest then points at the caller
        from .checking import require

        return require(self, claim)

    def condition(
        self, true: Iterable[str] = (), false: Iterable[str] = (), *, given: str | Formula | None = None
    ) -> Theory:
        """The theory with these fluents and actions true and false. `given` is a further condition, in words."""
        true = [true] if isinstance(true, str) else list(true)
        false = [false] if isinstance(false, str) else list(false)
        if given is None and (cube := self.compiled.literals_of(true, false)) is not None:
            return Theory(self.compiled, self.phrasing, cube)
        parts = [*map(self._named, true), *(negate(self._named(name)) for name in false)]
        if given is not None:
            parts.append(self.parser.condition(given) if isinstance(given, str) else given)
        condition = all_of(parts)
        return Theory(self.compiled.including(condition), self.phrasing, condition)

    def summary(self, full: bool = False) -> list[Block]:
        from .engine.queries.describe import evaluate
        from .render.summary import describe

        return list(describe(evaluate(self.compiled, Describe(), full), Voice(self.steps, self.glossary, full)))

    def info(self, full: bool = False) -> dict[str, Any]:
        """What is in the log and how it was read; `["text"]` says it in words."""
        from .engine.queries.describe import evaluate
        from .render.summary import describe, to_data

        profile = evaluate(self.compiled, Describe(), full)
        return {"text": to_text(describe(profile, Voice(self.steps, self.glossary, full)))} | to_data(profile)

    def save(self, path: PathLike) -> None:
        """Write a file that `load` opens without reading or compiling the log again."""
        from .saved.file import save

        save(self.compiled, self.glossary, path, self.inputs)

    def _named(self, name: str) -> Formula:
        name, cases = str(name), self.log.cases
        actions = self.steps.action.index
        if cases.has(Flag(name)):
            return Flag(name)
        for action in (name, name.removeprefix("do ")):
            if action in actions:
                return Do.one(action)
        if name in self.compiled.names[: len(cases.fluents)]:
            return cases.fluents[self.compiled.names.index(name)]
        return self.parser.condition(name)  # a threshold of the caller's own, or else an error with suggestions
