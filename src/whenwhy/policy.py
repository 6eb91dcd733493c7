"""A compiled log that answers questions. Every interface is a thin shell over `Policy.ask`."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, reduce
from typing import Any

from . import limits
from .answer import Answer
from .circuit.compiled import Compiled, compile_log
from .circuit.encoding import Encoding
from .engine import kinds
from .errors import LogError
from .files import PathLike
from .formula import Formula, atoms, negate
from .language.follow_ups import Earlier
from .language.parser import Parser
from .language.question import Question
from .logs.build import refine
from .logs.formats import is_archive
from .logs.glossary import Glossary, read_glossary
from .logs.log import Comparison, Log
from .logs.sources import paths_of, read_log
from .render.blocks import Block
from .render.text import to_text
from .render.wording import Wording
from .theory import Theory

GlossarySource = PathLike | Mapping[str, Any] | None
EncodingSpec = str | Iterable[str] | None


class Policy:
    """Immutable, so one can be asked from several threads."""

    def __init__(self, compiled: Compiled, glossary: Glossary) -> None:
        self.compiled, self.glossary = compiled, glossary
        self.log = compiled.log
        self.wording = Wording(self.log, glossary)
        self._with_thresholds = lru_cache(maxsize=4)(self._refined)

    def __repr__(self) -> str:
        return repr(self.log).replace("<Log", "<Policy", 1)

    def _repr_html_(self) -> str:
        from .render.html import fragment

        return fragment(self.summary())

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.log, self.glossary)

    def ask(
        self,
        question: str,
        *,
        after: Answer | None = None,
        assuming: Question | None = None,
        label: str | None = None,
        full: bool = False,
        baseline: bool = True,
        work: float = limits.BASELINE_WORK,
    ) -> Answer:
        """Answer a question, or raise QuestionError.

        `after` is the answer that a follow-up such as "why?" refers to. `full` leaves nothing out.
        `work` bounds the search for the baseline, in millions of operations of about a microsecond.
        """
        parsed = self.parser.parse(
            question, Earlier(after.findings.question, after.leading_action, after.findings.verdict) if after else None
        )
        if assuming:
            parsed = parsed._replace(thresholds=assuming.thresholds + parsed.thresholds)
        parsed = parsed._replace(assumed=assuming and assuming.given)
        return self.answer(parsed, label=label, full=full or parsed.wants_more, baseline=baseline, work=work)

    def answer(
        self,
        question: Question,
        *,
        label: str | None = None,
        full: bool = False,
        baseline: bool = True,
        work: float = limits.BASELINE_WORK,
    ) -> Answer:
        """`ask`, for a question that needs no parsing."""
        compiled, wording = self._for(question)
        findings = kinds.evaluate(compiled, question, full)
        return Answer(compiled, wording, findings, label=label, in_full=full, work=1e6 * work * baseline)

    def condition(
        self, true: Iterable[str] = (), false: Iterable[str] = (), *, given: str | Question | None = None
    ) -> Theory:
        """The theory with these fluents and actions true and false. `given` is a further condition, in words."""
        true = [true] if isinstance(true, str) else list(true)
        false = [false] if isinstance(false, str) else list(false)
        literal_of = self._literal_of
        if given is None and literal_of.keys() >= {*true, *false}:
            literals = [literal_of[name] for name in true] + [literal_of[name] + 1 for name in false]
            return Theory(self.compiled, self.wording, literals)
        parts = [self._assumption(name, True) for name in true] + [self._assumption(name, False) for name in false]
        parts += [self.parser.condition(given) if isinstance(given, str) else given] if given is not None else []
        question = reduce(Question.narrowed, parts, Question("what"))
        return Theory(*self._for(question), question.given)

    def summary(self, full: bool = False) -> list[Block]:
        from .engine.profile import profile
        from .render.summary import describe

        return list(describe(self.compiled, profile(self.compiled), self.wording, full))

    def info(self, full: bool = False) -> dict[str, Any]:
        """What is in the log and how it was read; `["text"]` says it in words."""
        from .engine.profile import profile
        from .render import summary

        found = profile(self.compiled)
        return {"text": to_text(summary.describe(self.compiled, found, self.wording, full))} | summary.to_data(
            self.compiled, found
        )

    def save(self, path: PathLike) -> None:
        """Write a file that `load` opens without reading or compiling the log again."""
        from .saved import save

        save(self.compiled, self.glossary, path)

    @cached_property
    def _literal_of(self) -> dict[str, int]:
        """The variables that are never missing, for which "false" is a single literal."""
        return {name: 2 * index for index, name in enumerate(self.compiled.names) if index not in self.log.gaps}

    def _assumption(self, name: str, value: bool) -> Question:
        log, name = self.log, str(name)
        action = name if name in log.action_index or name in log.unused_actions else name.removeprefix("do ")
        atom: Formula | None
        if name in log.fluent_index or name in log.constants:
            atom = name
        elif action in log.action_index or action in log.unused_actions:
            atom = ("do", action)
        else:  # a threshold of the caller's own, or else an error with suggestions
            parsed = self.parser.condition(name)
            return parsed if value or parsed.given is None else parsed._replace(given=negate(parsed.given))
        return Question("what", given=atom if value else negate(atom))

    def _for(self, question: Question) -> tuple[Compiled, Wording]:
        """A question's own thresholds become fluents of a finer log, so that its answer is exact."""
        if not question.thresholds:
            return self.compiled, self.wording
        named = {*atoms(question.condition), *atoms(question.fluent)}
        new = frozenset(
            test for test in question.thresholds if test.name in named and test.name not in self.log.comparisons
        )
        return self._with_thresholds(new) if new else (self.compiled, self.wording)

    def _refined(self, tests: frozenset[Comparison]) -> tuple[Compiled, Wording]:
        log = refine(self.log, tests)
        return compile_log(log, self.compiled.encoding, "native"), Wording(log, self.glossary)


def compile(
    log: Log,
    *,
    encoding: EncodingSpec = None,
    compiler: str | None = None,
    glossary: GlossarySource = None,
    time_limit: float = limits.COMPILER_SECONDS,
) -> Policy:
    """Compile a log. `encoding` is any of "amoa,aloa,oh,imp" or "none"; `time_limit` is for an external compiler."""
    if not isinstance(log, Log):
        raise LogError("compile takes what read_log returns; load does both")
    phrases = read_glossary(glossary, log) if glossary is not None else Glossary()
    return Policy(compile_log(log, Encoding.parse(encoding), compiler or "native", time_limit), phrases)


def load(
    source: Any,
    *,
    encoding: EncodingSpec = None,
    compiler: str | None = None,
    glossary: GlossarySource = None,
    time_limit: float = limits.COMPILER_SECONDS,
    **reading: Any,
) -> Policy:
    """Open a saved policy, or read and compile a log. The other keywords are those of `read_log`."""
    Encoding.parse(encoding := encoding if encoding is None or isinstance(encoding, str) else ",".join(encoding))
    paths = paths_of(source)
    if len(paths) == 1 and is_archive(paths[0]):
        from . import saved

        if opened := saved.load(paths[0]):
            compiled, phrases = opened
            if fixed := [option for option, value in reading.items() if value]:
                raise LogError(f"{paths[0]}: a saved policy was read when it was compiled, so {fixed[0]} cannot change")
            settings = (
                Encoding.parse(encoding) if encoding is not None else compiled.encoding,
                compiler or compiled.compiler,
            )
            if settings != (compiled.encoding, compiled.compiler):
                compiled = compile_log(compiled.log, *settings, time_limit)
            return Policy(compiled, read_glossary(glossary, compiled.log) if glossary is not None else phrases)
    log = source if isinstance(source, Log) else read_log(source, **reading)
    return compile(log, encoding=encoding, compiler=compiler, glossary=glossary, time_limit=time_limit)
