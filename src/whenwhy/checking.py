"""Claims about an agent, checked against its log, and a first set of them drawn from a good log."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from .answer import Answer, Asked, Settings
from .errors import QuestionError
from .log.evaluation import holds, values
from .log.steps import Steps
from .logic.formulas import TRUE, Do, Recurs, Succeeded, any_of, atoms, conjoin
from .logic.glossary import Glossary
from .logic.phrasing import Phrasing
from .logic.queries import Claim, Comparison, Count, Only, Query
from .logic.terms import STATE
from .render.blocks import printable

if TYPE_CHECKING:
    from .policy import Policy

Status = Literal["holds", "fails", "untested", "error"]

_ACTIONS = 30
_MOST_ATOMS = 6
_LEAST_STEPS = 10  # a rule with fewer says too little about the next log


class Checked(NamedTuple):
    status: Status
    outcome: Answer | QuestionError


def check(policy: "Policy", claim: str, full: bool = False) -> Checked:
    try:
        query = policy.parser.claim(claim)
        answer = Answer(policy.compiled, policy.glossary, query, Asked(claim), Settings(full, baseline=False))
    except QuestionError as error:
        error.question = error.question or claim
        return Checked("error", error)
    if answer.verdict is None or _is_vacuous(policy.steps, query):
        return Checked("untested", answer)
    return Checked("holds" if answer.verdict else "fails", answer)


def _is_vacuous(steps: Steps, query: Query) -> bool:
    """A claim that refunds are only made when verified cannot fail in a log without refunds."""
    return isinstance(query, Only) and not holds(steps, conjoin(query.subject, query.scope)).any()


def require(policy: "Policy", claim: str) -> Answer:
    """A claim that cannot be read raises QuestionError, since it says nothing about the agent."""
    __tracebackhide__ = True  # pytest then points at the caller
    status, outcome = check(policy, claim)
    if isinstance(outcome, QuestionError):
        raise outcome
    if status != "holds":
        verb = "fails" if status == "fails" else "is untested"
        raise AssertionError(f"This claim {verb}: {printable(claim)}\n{outcome}")
    return outcome


def starter(policy: "Policy") -> Iterator[tuple[str, list[str]]]:
    """Claims that hold on this log, under headings. They use the log's own names, so they need no glossary."""
    from .language.reading import statement

    steps, phrasing = policy.steps, Phrasing(Glossary())
    for heading, queries in (
        ("Exact rules", _rules(policy)),
        ("Habits of order", _habits(steps)),
        ("Outcomes", _outcomes(steps)),
    ):
        claims = dict.fromkeys(statement(query, phrasing, steps) for query in queries)
        if holding := [claim for claim in claims if check(policy, claim).status == "holds"]:
            yield heading, holding


def _rules(policy: "Policy") -> Iterator[Query]:
    from .engine.rules import explain

    steps = policy.steps
    for code in np.argsort(-np.bincount(steps.action.codes), kind="stable")[:_ACTIONS].tolist():
        action, does = Do.one(steps.action.names[code]), steps.action.codes == code
        explanation = explain(policy.log, does, ~does, about=action)
        for rule in explanation.rules:
            if rule.steps == rule.of >= _LEAST_STEPS and len(list(atoms(rule.formula))) <= _MOST_ATOMS:
                yield Claim("always", action, rule.formula)
        condition = any_of(rule.formula for rule in explanation.rules)
        is_short = len(list(atoms(condition))) <= _MOST_ATOMS
        if is_short and not explanation.missed_steps and explanation.target_steps >= _LEAST_STEPS:
            yield Only(action, condition)


def _habits(steps: Steps) -> Iterator[Query]:
    from .engine.audit.detectors.habits import habits, kept_at

    if steps.weights is None:
        for habit in habits(steps):
            if habit.kept.part == habit.kept.whole:
                yield Claim("always", kept_at(habit), Do.one(habit.action))


def _outcomes(steps: Steps) -> Iterator[Query]:
    episodes = steps.episodes
    if steps.weights is not None or not episodes.are_marked:
        return
    # Where states never recur, even across episodes, a loop would not repeat one either.
    if len(episodes) < len(steps) and 2 * len(values(steps, STATE).as_labels().names) < len(steps):
        yield Claim("never", Recurs(STATE))
    if episodes.success is not None:
        rate, size = float(np.mean(episodes.success == 1)), len(episodes)
        # Another sample of the same agent should pass.
        error = math.sqrt(2 * (rate * (1 - rate) + 1 / size) / size)
        if (least := math.floor(100 * (rate - 3 * error))) > 0:
            yield Comparison(Count(Succeeded(), TRUE, "episodes"), ">=", least / 100)
