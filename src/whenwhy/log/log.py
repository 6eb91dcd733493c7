"""A log: its steps, and the cases that they project to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..logic.formulas import Compare, Flag, Fluent, Is, Missing
from ..logic.phrasing import name_of
from ..logic.terms import Column
from . import thresholds
from .cases import Cases
from .columns import Flags, Labels, natural_key
from .projection import project
from .steps import Steps

MOST_CATEGORIES = 1_000  # a fluent for each of more would cost their square in bits


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    steps: Steps
    cases: Cases

    @classmethod
    def of(cls, steps: Steps, cuts: Mapping[str, Sequence[float]] | None = None) -> "Log":
        """The fluents are the state's flags and categories, and some thresholds: the `cuts`, or a few round ones."""
        coded = [name for name in steps.state if _has_too_many_categories(steps, name)]
        fluents = sorted(_fluents(steps, coded, thresholds.choose(steps) if cuts is None else cuts), key=_position)
        return cls(steps, project(steps, fluents, coded))

    def __repr__(self) -> str:
        steps = self.cases.steps
        return f"<Log {self.steps.origin.name}: {steps.sum():,} steps, {len(steps):,} distinct cases>"


def _has_too_many_categories(steps: Steps, name: str) -> bool:
    column = steps.columns[name]
    return isinstance(column, Labels) and len(column.names) > MOST_CATEGORIES


def _fluents(steps: Steps, coded: list[str], cuts: Mapping[str, Sequence[float]]) -> Iterator[Fluent]:
    for name, values in cuts.items():
        yield from (Compare(Column(name), "<", value) for value in values)
    for name in steps.state:
        column = steps.columns[name]
        if isinstance(column, Flags):
            yield Flag(name)
        elif isinstance(column, Labels) and name not in coded:
            yield from (Is(Column(name), value) for value in column.names)
        if column.missing is not None:
            yield Missing(name)


def _position(fluent: Fluent) -> tuple[object, float, object]:
    """By column, then by threshold or value."""
    match fluent:
        case Compare(Column(name), _, value):
            return natural_key(name), value, natural_key("")
        case Is(Column(name), value):
            return natural_key(name), 0.0, natural_key(value)
        case Flag(name):
            return natural_key(name), 0.0, natural_key("")
        case _:
            return natural_key(name_of(fluent)), 0.0, natural_key("")
