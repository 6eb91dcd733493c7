"""The thresholds of a column at which the subject, or else the action, changes."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...log.columns import Numbers, as_written
from ...log.evaluation import holds, values
from ...log.steps import Steps
from ...logic.formulas import TRUE, Compare, Do, Formula, all_of, negate, unsigned
from ...logic.queries import Cutoff
from ...logic.terms import Column
from ..extent import Extent
from ..inquiry import Inquiry
from ..rules import Explanation, explain
from ..rules.literals import columns_of, is_cut, term_of

_MOST_ACTIONS = 8


class Use(NamedTuple):
    """A rule that tests the column."""

    subject: Formula
    tests: tuple[Formula, ...]  # its literals that have the column
    context: tuple[Formula, ...]  # its other literals
    thresholds: tuple[float, ...]  # none if the column is only compared with others, or summed with them
    inside: tuple[int, int]  # the steps with the subject, and all the steps, where the rule holds
    outside: tuple[int, int]  # the same where the context holds and the tests do not


class Result(NamedTuple):
    extent: Extent
    explanations: Mapping[Formula, Explanation]
    uses: tuple[Use, ...]
    is_alone: bool  # the rules are from this column alone, since the best of all the columns do without it

    @property
    def thresholds(self) -> list[float]:
        return sorted({threshold for use in self.uses for threshold in use.thresholds})

    @property
    def is_exact(self) -> bool:
        return all(explanation.is_exact for explanation in self.explanations.values())


def evaluate(compiled: Compiled, query: Cutoff, in_full: bool) -> Result:
    inquiry = Inquiry(compiled, query.subject or TRUE, query.scope)
    steps = inquiry.steps
    if not isinstance(values(steps, Column(query.column)), Numbers):
        raise QuestionError(
            f'{query.column} is not a quantity, so it has no cut-off. Ask "Does {query.column} matter?"'
        )
    actions = list(inquiry.extent.scope_actions)[: None if in_full else _MOST_ACTIONS]
    subjects = [query.subject] if query.subject else [Do.one(name) for name in actions]
    sides = {
        subject: [inquiry.in_scope & holds(steps, side) for side in (subject, negate(subject))] for subject in subjects
    }

    def result(columns: list[str] | None) -> Result:
        explanations = {
            subject: explain(inquiry.log, target, rest, about=subject, in_full=in_full, columns=columns)
            for subject, (target, rest) in sides.items()
        }
        uses = (
            use
            for subject, explanation in explanations.items()
            for use in _uses(steps, query.column, subject, explanation, *sides[subject])
        )
        return Result(inquiry.extent, explanations, tuple(uses), is_alone=columns is not None)

    found = result(None)
    if found.uses or (found.is_exact and query.column in steps.state):
        return found
    return result([query.column])


def _uses(
    steps: Steps, column: str, subject: Formula, explanation: Explanation, target: Array, rest: Array
) -> Iterator[Use]:
    for rule in explanation.rules:
        tests = tuple(literal for literal in rule.literals if column in columns_of(literal))
        if tests:
            context = tuple(literal for literal in rule.literals if literal not in tests)
            in_context = (target | rest) & holds(steps, all_of(context))
            outside = in_context & holds(steps, negate(all_of(tests)))
            thresholds = (value for test in tests for value in _thresholds(steps, column, test, in_context))
            counts = steps.total(outside & target), steps.total(outside)
            yield Use(subject, tests, context, tuple(thresholds), (rule.steps, rule.of), counts)


def _thresholds(steps: Steps, column: str, test: Formula, among: Array) -> list[float]:
    """A bound's own number. For named values, the first value of each stretch that is in or out."""
    atom = unsigned(test)
    if term_of(test) != Column(column):
        return []
    if isinstance(atom, Compare) and is_cut(atom):
        return [atom.value]
    numbers = steps.columns[column].as_numbers().values
    among = among & ~np.isnan(numbers)
    levels, firsts = np.unique(numbers[among], return_index=True)
    is_kept = holds(steps, test)[among][firsts]
    return [as_written(level) for level in levels[1:][is_kept[1:] != is_kept[:-1]]]
