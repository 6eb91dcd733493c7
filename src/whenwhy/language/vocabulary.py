"""What one log gives the language: its names, its nouns, and what its columns are like."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

import numpy as np

from ..bits import Array
from ..errors import QuestionError
from ..log import evaluation
from ..log.columns import Flags, Labels, Numbers
from ..log.steps import Role, Steps
from ..logic import formulas as f
from ..logic import terms as t
from ..logic.glossary import Glossary, Phrase
from ..readers.history import ALREADY_DID, CALL_FAILED, LOGGED, PREVIOUS_ACTION, REPLY
from .grammar import grammar
from .names import Name, Names, opposite, roots_of
from .units import UNITS, unit_of
from .words import COMMON, ENGLISH, root, subwords

MOST_VALUES = 1_000  # past this, a category's values are found only in a question that names their column
_BUILT_IN = 10  # what a column costs besides, if the grammar has its own word for it
_SAMPLE = 10_000
FEW_VALUES = 12
_TEST = re.compile(r"(.+?) (?:(<|<=|=) (.+)|is missing)")
_SIDELINED = (Role.NEXT, Role.MASK, Role.ESTIMATE, Role.BOOKKEEPING, Role.DETAIL)


class Vocabulary:
    def __init__(self, steps: Steps, glossary: Glossary) -> None:
        self.steps, self.glossary = steps, glossary
        self.has_episodes = steps.episodes.are_marked and steps.weights is None
        self.has_order = steps.weights is None
        self._constant: dict[str, bool] = {}

    @cached_property
    def names(self) -> Names:
        return Names(self._entries, {one for one, unit in self.nouns.items() if unit != "steps"})

    @cached_property
    def entries(self) -> list[Name]:
        """But for those that stand for a word of the grammar."""
        return [name for name in self._entries if name.symbol.isupper()]

    @cached_property
    def _entries(self) -> list[Name]:
        return [*self._actions(), *self._columns(), *self._phrases()]

    @cached_property
    def nouns(self) -> dict[str, str]:
        """For the root of each noun that cannot restrict, whether it stands for "steps", "episodes" or "cases"."""
        steps, general = self.steps, ENGLISH["nouns"]
        nouns = dict.fromkeys(
            [*(root(word) for word in self.file_nouns if not word.endswith("ing")), *self.glossary_nouns("case")],
            "cases",
        )
        nouns |= {root(noun): "cases" for noun in general["cases"].split()}
        nouns |= {one: "cases" for column in self.identifiers for one in _head(column)}
        nouns |= {root(noun): "steps" for noun in [*general["steps"].split(), "case"]}
        nouns |= {root(noun): "episodes" for noun in general["episodes"].split()}
        nouns |= {one: "steps" for column in steps.having_role(Role.STEP) for one in _head(column)}
        nouns |= {_head(column)[0]: "steps" for column in self.calendar if self._counts_steps(column)}
        nouns |= {one: "episodes" for column in steps.having_role(Role.EPISODE) for one in _head(column)}
        nouns |= dict.fromkeys(self.glossary_nouns("episode"), "episodes")
        if not self.has_episodes:
            nouns = {
                one: "cases" if unit == "episodes" and one != root("episode") else unit for one, unit in nouns.items()
            }
        return nouns

    @cached_property
    def noun_words(self) -> set[str]:
        """The nouns as they are written, since "listing" is one and "running" is not."""
        own = (subwords(column)[:1] for column in (*self.identifiers, *self.steps.having_role(Role.EPISODE, Role.STEP)))
        general = (ENGLISH["nouns"][kind].split() for kind in ("steps", "episodes", "cases"))
        plural = (word.removesuffix("s") for word in self.file_nouns if not word.endswith("ing"))
        return {*plural, *(word for words in (*own, *general, *self.glossary.nouns.values()) for word in words)}

    @cached_property
    def agents(self) -> set[str]:
        """The roots of what the agent may be called."""
        return {
            *map(root, ENGLISH["nouns"]["agent"].split()),
            *map(root, self.file_nouns),
            *self.glossary_nouns("agent"),
        }

    def glossary_nouns(self, kind: str) -> list[str]:
        return [root(noun.lower()) for noun in self.glossary.nouns.get(kind, ())]

    @cached_property
    def identifiers(self) -> list[str]:
        """The columns outside the state that name a row, such as `claim_id`."""
        outside = [name for name, role in self.steps.roles.items() if role not in (Role.STATE, Role.EPISODE, Role.TASK)]
        return [name for name in outside if subwords(name)[-1:] == ["id"]]

    @cached_property
    def episode_names(self) -> set[str]:
        return set(self.steps.episodes.names) if self.has_episodes else set()

    def row_named(self, name: str) -> f.Formula | None:
        for column in self.identifiers:
            cells = self.steps.columns[column]
            if isinstance(cells, Labels) and name in cells.index:
                return f.Is(t.Column(column), name)
            if isinstance(cells, Numbers) and name.isdigit():
                return f.Compare(t.Column(column), "=", float(name))
        return None

    def is_identifier(self, name: str) -> bool:
        return name in self.episode_names or self.row_named(name) is not None

    @cached_property
    def numeric(self) -> list[str]:
        skipped = (Role.NEXT, Role.STEP, Role.TIME, Role.EPISODE, Role.BOOKKEEPING, Role.COUNT)
        columns = self.steps.columns.items()
        return [name for name, cells in columns if isinstance(cells, Numbers) and self.steps.roles[name] not in skipped]

    def about(self, words: str, among: list[str]) -> list[str]:
        """The columns that have the first of these words that any has."""
        for word in words.split():
            if found := [name for name in among if root(word) in roots_of(subwords(name))]:
                return found
        return []

    def kind_of(self, term: t.Term) -> type[Flags | Numbers | Labels]:
        match term:
            case t.Column(name):
                return type(self.steps.columns[name])
            case t.Shifted(inner):
                return self.kind_of(inner)
            case t.Whether():
                return Flags
            case t.Builtin("action" | "state" | "episode" | "ending" | "log") | t.Argument():
                return Labels
            case _:
                return Numbers

    def range_of(self, term: t.Term) -> tuple[float, float]:
        values = evaluation.values(self.steps, term).as_numbers().values
        return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))

    def term_of(self, flag: f.Formula) -> t.Term:
        """A flag as a column to group by."""
        return t.Column(flag.column) if isinstance(flag, f.Flag) else t.Whether(flag)

    @cached_property
    def clock(self) -> t.Clock:
        """What "how long" is told in: steps, but for a process's log, whose events are far apart in time."""
        is_process = PREVIOUS_ACTION in self.steps.columns and CALL_FAILED not in self.steps.columns
        return self.wall_clock if is_process else "steps"

    @cached_property
    def wall_clock(self) -> t.Clock:
        """What the duration of a typical episode is best told in."""
        if not self.has_episodes or not self.steps.having_role(Role.TIME):
            return "steps"
        seconds = np.nanmedian(evaluation.episode_values(self.steps, t.Length("seconds")).as_numbers().values)
        clocks: list[t.Clock] = ["days", "hours", "minutes"]
        return next((clock for clock in clocks if seconds >= 2 * UNITS[clock].size), "seconds")

    def outermost_rows(self, count: int, is_first: bool) -> Array:
        """From the log's edge inwards."""
        rows = np.arange(min(count, len(self.steps)))
        return rows if is_first else len(self.steps) - 1 - rows

    def require_step(self, moment: f.Formula) -> None:
        if evaluation.holds(self.steps, moment).any():
            return
        *episode, step = f.conjuncts(moment)
        assert isinstance(step, f.Compare)
        numbers = self.steps.number_of(np.flatnonzero(evaluation.holds(self.steps, f.all_of(episode))))
        extent = f"steps run from {numbers.min():g} to {numbers.max():g}"
        raise QuestionError(f"There is no step {step.value:g} there: the {extent}.")

    @cached_property
    def places(self) -> list[t.Term]:
        """What "where" may mean: a column such as `zone`, the argument of a fluent such as `at(*)`, or the state."""
        words = ENGLISH["columns"]["place"]
        if columns := self.about(words, [name for name in self.steps.state if self.kind_of(t.Column(name)) is Labels]):
            return [t.Column(name) for name in columns]
        predicates = dict.fromkeys(name.partition("(")[0] for name in self.steps.state if "(" in name)
        return [t.Argument(f"{name}(*)") for name in predicates if subwords(name)[-1:] == ["at"]] or [t.STATE]

    def is_continuous(self, term: t.Column) -> bool:
        cells = self.steps.columns[term.name]
        return isinstance(cells, Numbers) and len(np.unique(cells.values[:_SAMPLE])) > FEW_VALUES

    def is_outcome(self, formula: f.Formula) -> bool:
        """Whether it is about something other than what the agent could see."""
        names = [
            part.name if isinstance(part, t.Column) else getattr(part, "column", "") for part in f.descendants(formula)
        ]
        return all(self.steps.roles.get(name) is not Role.STATE for name in names)

    @cached_property
    def calendar(self) -> list[str]:
        """The columns such as `hour` and `day`, of which "after 6" means more than 6."""
        words = ENGLISH["columns"]["calendar"].split()
        return [
            name
            for name in self.numeric
            if (subwords(name) or [""])[0] in words and "since" not in name and not unit_of(name[1:])
        ]

    def _counts_steps(self, column: str) -> bool:
        return bool(
            np.count_nonzero(np.diff(self.steps.columns[column].as_numbers().values) == 1) > len(self.steps) / 2
        )

    @cached_property
    def calls(self) -> f.Formula:
        """The steps that are calls of tools: in a conversation, all but the replies."""
        return f.Not(f.Do.one(REPLY)) if CALL_FAILED in self.steps.columns else f.TRUE

    def is_running_total(self, term: t.Term) -> bool:
        """Whether a column only ever grows within an episode, so that its sum means nothing."""
        if not self.has_episodes or not isinstance(term, t.Column) or self.kind_of(term) is not Numbers:
            return False
        changes = np.diff(self.steps.columns[term.name].as_numbers().values)
        changes[self.steps.episodes.starts[1:-1] - 1] = 0
        return self.steps.roles[term.name] is Role.STATE and bool((changes >= 0).all() and changes.any())

    def is_state(self, term: t.Term) -> bool:
        return isinstance(term, t.Column) and self.steps.roles[term.name] is Role.STATE

    def is_an_ending(self, formula: f.Formula) -> bool:
        """Whether a flag, such as `crashed`, tells how an episode ends."""
        if not self.has_episodes or not isinstance(formula, f.Flag):
            return False
        is_marked = self.steps.roles[formula.column] in (Role.SUCCESS, Role.FAILURE)
        return is_marked or not evaluation.holds(self.steps, f.conjoin(formula, f.Not(f.LAST))).any()

    def is_count(self, term: t.Term) -> bool:
        """Whether a column holds how many of something there are, so that there may be "some" or "none"."""
        if not isinstance(term, t.Column) or self.kind_of(term) is not Numbers:
            return False
        values = self.steps.columns[term.name].as_numbers().values
        return self.range_of(term)[0] == 0 and not np.any(values[:_SAMPLE] % 1 > 0)

    def is_about_episodes(self, value: f.Formula | t.Term) -> bool:
        """By its meaning, or because its columns never change within an episode."""
        if not self.has_episodes:
            return False
        match value:
            case f.And(parts) | f.Or(parts):
                return bool(parts) and all(map(self.is_about_episodes, parts))
            case f.Not(part) | f.Is(part) | f.Compare(part):
                return self.is_about_episodes(part)
            case t.Column(name) | f.Flag(name) | f.Missing(name):
                return self._is_constant(name)
            case _:
                return evaluation.is_about_episodes(self.steps, value)

    def _is_constant(self, column: str) -> bool:
        if column not in self._constant:
            cells, episodes = self.steps.columns[column], self.steps.episodes
            values = cells.codes if isinstance(cells, Labels) else cells.as_numbers().values
            is_constant = np.array_equal(episodes.spread(values[episodes.starts[:-1]]), values, equal_nan=True)
            self._constant[column] = len(episodes) > 1 and is_constant and bool((values != values[0]).any())
        return self._constant[column]

    @cached_property
    def file_nouns(self) -> list[str]:
        """Those of them that are no names: in `loans.csv`, every case is a loan."""
        words = subwords(PurePath(self.steps.origin.name).name.partition(".")[0])
        named = {roots_of(subwords(entry.text)) for entry in self.entries}
        return [word for word in words if word.isalpha() and len(word) > 2 and (root(word),) not in named]

    def _actions(self) -> Iterator[Name]:
        for name in self.steps.action.names:
            yield Name(name, "ACTION", f.Do.one(name))
        if len(logs := self.steps.episodes.log.names) > 1:
            yield from (Name(name, "VALUE", f.Is(t.LOG, name), surcharge=-6) for name in logs)

    def _columns(self) -> Iterator[Name]:
        for column, cells in self.steps.columns.items():
            role = self.steps.roles[column]
            surcharge = 2 if role in _SIDELINED else 0
            if column == PREVIOUS_ACTION or column.startswith(
                (ALREADY_DID, LOGGED)
            ):  # the grammar says these by itself
                continue
            if role is Role.ACTION and not isinstance(cells, Numbers):
                if not any(word in COMMON or word in grammar().words for word in subwords(column)):
                    yield Name(column, '"action"', (), _BUILT_IN, has_parts=False)  # "which manoeuvre"
                yield Name(column, "COLUMN", t.ACTION, _BUILT_IN)
            elif role is Role.EPISODE:
                yield Name(column, "COLUMN", t.EPISODE, _BUILT_IN, has_parts=False)
            elif role is Role.STEP and not isinstance(cells, Labels):
                yield Name(column, "COLUMN", t.STEP, _BUILT_IN)
            elif isinstance(cells, Flags):
                is_success = role is Role.SUCCESS and self.has_episodes and self._is_constant(column)
                yield Name(column, "FLAG", f.Succeeded() if is_success else f.Flag(column), surcharge)
            else:
                yield Name(column, "COLUMN", t.Column(column), surcharge, has_parts=column not in self.identifiers)
                if (short := re.split("[:.]", column)[-1]) != column and short not in self.steps.columns:
                    yield Name(short, "COLUMN", t.Column(column), surcharge + 1)
                if isinstance(cells, Labels) and role is not Role.TEXT and len(cells.names) <= MOST_VALUES:
                    values = [value for value in cells.names if not value.lstrip("-").replace(".", "").isdigit()]
                    yield from (Name(value, "VALUE", f.Is(t.Column(column), value), surcharge + 1) for value in values)

    def _phrases(self) -> Iterator[Name]:
        for name, phrase in self.glossary.columns.items():
            yield from _named(phrase, "COLUMN", t.Column(name))
        for name, phrase in self.glossary.actions.items():
            is_family = "*" in name and name not in self.steps.action.index
            yield from _named(phrase, "ACTION", self.actions_like(name) if is_family else f.Do.one(name))
            if not is_family and name not in self.steps.action.index:
                yield Name(name, "ACTION", f.Do.one(name))
        for name, phrase in self.glossary.fluents.items():
            fluent = self._fluent(name)
            yield from _named(phrase, "FLAG", fluent)
            if phrase.negative:
                yield Name(phrase.negative, "FLAG", opposite(fluent), is_phrase=True)

    def _fluent(self, name: str) -> f.Formula:
        """What a glossary's key stands for."""
        if name in self.steps.columns:
            return f.Flag(name)
        if not (test := _TEST.fullmatch(name)) or test[1] not in self.steps.columns:
            return f.any_of(self.flags_like(name))
        column, relation, value = test.groups()
        if relation is None:
            return f.Missing(column)
        if relation == "=" and isinstance(self.steps.columns[column], Labels):
            return f.Is(t.Column(column), value)
        return f.Compare(t.Column(column), relation, float(value))  # type: ignore[arg-type]

    def actions_like(self, pattern: str) -> f.Do:
        return f.Do(pattern, tuple(sorted(_fitting(pattern, list(self.steps.action.names)))))

    def flags_like(self, pattern: str) -> tuple[f.Formula, ...]:
        flags = [name for name, cells in self.steps.columns.items() if isinstance(cells, Flags)]
        return tuple(map(f.Flag, _fitting(pattern, flags)))


def _named(phrase: Phrase, symbol: str, value: object) -> Iterator[Name]:
    return (Name(text, symbol, value, is_phrase=True) for text in (phrase.positive, *phrase.others))


def _head(column: str) -> list[str]:
    """The noun in a name such as `conversation_id` or `case:concept:name`."""
    return [root(word) for word in subwords(column)[:1] if word not in ("id", "t")]


def _fitting(pattern: str, names: list[str]) -> list[str]:
    """As the pattern is written or, if no name fits that, with any separators."""
    parts = pattern.split("*")
    loose = [r"[\W_]+".join(map(re.escape, re.split(r"[\W_]+", part))) for part in parts]
    for (first, *middle, last), ending in ((list(map(re.escape, parts)), ""), (loose, r"\)?")):
        # Atomic groups keep a pattern of many stars from backtracking without end.
        expression = first + "".join(f"(?>.*?{part})" for part in middle) + ".*" + last + ending
        if found := list(filter(re.compile(expression, re.IGNORECASE).fullmatch, names)):
            return found
    return []
