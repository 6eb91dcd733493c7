"""What could be asked of a log, and what could come next in a question that is being typed."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..errors import QuestionError
from ..log import evaluation
from ..log.columns import Flags, Labels, Numbers
from ..log.steps import Steps
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..logic.phrasing import Phrasing
from .earley import Budget, Chart
from .lattice import Lattice
from .reading import reading
from .words import COMMON, normalise

if TYPE_CHECKING:
    from .parser import Parser

_KINDS = {"ACTION": "action", "FLAG": "fluent", "COLUMN": "column", "VALUE": "value"}
_OPENINGS = (
    *("When would you", "What do you do when", "Why did you", "Why didn't you", "How often do you", "How many"),
    *("Do you ever", "Do you always", "What is the mean", "Which", "Show me", "What matters most?"),
    *("Where are you inconsistent?", "Is anything unusual?"),
)
_SAMPLE = 5_000
_MOST_TOKENS = 60


def examples(parser: "Parser", asked: Lattice | None = None) -> list[str]:
    """Three questions that work on this log, about the names that were `asked` about if there are any."""
    steps = parser.steps
    named = {edge.symbol: edge.value for edge in reversed(asked.edges)} if asked else {}
    action = named.get("ACTION") or f.Do.one(steps.action.names[int(np.bincount(steps.action.codes).argmax())])
    queries: list[q.Query] = [q.Explain(action)]
    if (fact := named.get("FLAG") or named.get("VALUE")) and "ACTION" not in named:
        queries.insert(0, q.Choices(fact))
    elif "COLUMN" in named and "ACTION" not in named:
        queries.insert(0, q.Values(named["COLUMN"]))
    if asked is None and (fact := _against(steps, action)):
        queries += [q.Choices(fact), q.Why(f.Not(action), fact)]
    queries += [q.Choices(), q.Matters(), q.Inconsistency()]
    texts = (reading(query, Phrasing(parser.glossary), steps) for query in queries)
    return [text for text in texts if text.isprintable()][:3]


def completions(parser: "Parser", text: str) -> Iterator[tuple[int, str, str]]:
    """For text being typed: where a completion starts, its text, and what kind of thing it is. Names come first."""
    for opening in _OPENINGS:
        if opening.lower().startswith(text.lower()) and len(opening) > len(text):
            yield 0, opening, ""
    starts = [match.start() for match in re.finditer(r"(?<![\w-])\w", text)][-4:]
    if text[-1:] == " ":
        starts.append(len(text))
    words: list[tuple[int, str, str]] = []
    for start in starts:
        typed = text[start:].lower()
        names = [entry for entry in parser.vocabulary.entries if _goes_on(entry.text, typed)]
        if not names and (" " in typed or not typed):
            continue
        expected = _expected(parser, text[:start])
        names.sort(key=lambda entry: (not entry.is_phrase, _rank(entry.symbol, text[:start])))
        fitting = (
            entry for entry in names if entry.symbol in expected or (entry.symbol == "VALUE" and "LABEL" in expected)
        )
        yield from dict.fromkeys((start, entry.text, _KINDS[entry.symbol]) for entry in fitting)
        known = sorted((symbol[1:-1] for symbol in expected if symbol[0] == '"'), key=lambda w: (w not in COMMON, w))
        words += [(start, word, "") for word in known if typed and _goes_on(word, typed)]
    yield from words


def _expected(parser: "Parser", text: str) -> set[str]:
    """The symbols with which a question or a command's condition could go on."""
    command, _, rest = text.partition(" ")
    try:
        lattice = Lattice(parser.vocabulary, normalise(rest if command.startswith(":") else text))
        if len(lattice.tokens) > _MOST_TOKENS:
            return set(_KINDS)
        chart = Chart([edge.span for edge in lattice.edges], len(lattice.tokens), Budget(), is_open=True)
        chart.root("lone_condition" if command.startswith(":") else "question")
    except QuestionError:
        return set()
    return chart.expected if chart.position == len(lattice.tokens) else set()


def _goes_on(candidate: str, typed: str) -> bool:
    return candidate.lower().startswith(typed) and len(candidate) > len(typed)


def _rank(symbol: str, before: str) -> int:
    """In a condition, actions come last."""
    is_condition = re.search(r"\S.*\b(when|if|unless|while|with)\b|^:", before, re.IGNORECASE)
    return list(_KINDS).index(symbol) + (len(_KINDS) if is_condition and symbol == "ACTION" else 0)


def _against(steps: Steps, action: f.Do) -> f.Formula | None:
    """A fact under which the action is rare, which makes for a telling "why not"."""
    done = evaluation.holds(steps, action)[:_SAMPLE]
    best: tuple[float, f.Formula | None] = (0.0, None)
    for name in steps.state[:100] if done.any() and not done.all() else ():
        cells = steps.columns[name].take(np.arange(len(done)))
        fact: f.Formula | None = None
        if isinstance(cells, Flags):
            fact, holds = f.Flag(name), cells.true
        elif isinstance(cells, Labels) and (code := int(cells.codes[~done][0])) >= 0:
            fact, holds = f.Is(t.Column(name), cells.names[code]), cells.codes == code
        elif isinstance(cells, Numbers) and np.isfinite(cells.values).all():
            middle = float(f"{np.median(cells.values):.2g}")
            fact, holds = f.Compare(t.Column(name), "<", middle), cells.values < middle
        if fact and (gap := float(holds[~done].mean() - holds[done].mean())) > best[0]:
            best = gap, fact
    return best[1]
