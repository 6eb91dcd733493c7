"""What the engine found, as plain data."""

from collections.abc import Mapping
from typing import NamedTuple

from ..circuit.compiled import Counts
from ..formula import Formula
from ..language.question import Actions, Question

Literals = tuple[Formula, ...]


class Rule(NamedTuple):
    literals: Literals
    of: int  # the steps of the scope in which it holds
    steps: int  # those of them with the action
    rival_steps: int = 0  # those with the action it is compared to


class Explanation(NamedTuple):
    """Rules for doing an action, or for not doing it."""

    action: Actions
    is_negative: bool
    rules: tuple[Rule, ...]
    is_exact: bool
    beats_chance: bool
    target_steps: int
    missed_steps: int  # target steps that no rule covers
    wrong_steps: int  # other steps that some rule covers


class Reason(NamedTuple):
    """Facts that settle the matter throughout the log, and the steps in which they hold."""

    facts: Literals
    counts: Counts
    is_smallest: bool


class Case(NamedTuple):
    """An observed state, by the facts that matter for the answer."""

    facts: Literals
    actions: tuple[tuple[str, int], ...]  # with their steps, most frequent first
    places: tuple[tuple[str, int], ...]  # the first few (episode, step)


class Likelihood(NamedTuple):
    fluent: str
    counts: Counts
    elsewhere: float | None  # its share of the steps that the answer is contrasted with


class Baseline(NamedTuple):
    action: Actions
    terms: tuple[Literals, ...] | None  # None if even a greedy cover is past the work limit
    is_minimum: bool


class Allowed(NamedTuple):
    """Counts in a theory that allows more than was observed."""

    total: int
    scope: int | None  # None if the condition is too intricate to count there
    actions: Mapping[str, int]
    impossible: tuple[Case, ...]
    impossible_steps: int


class Findings(NamedTuple):
    question: Question
    given: Formula | None  # the question's, with a logged step spelled out
    total: Counts
    scope: Counts
    matches: Counts
    overall: Counts  # what `matches` would be with no condition
    actions: Mapping[str, Counts]  # within matches, most frequent first
    scope_actions: Mapping[str, Counts]
    fluents: Mapping[str, Counts]  # within matches
    telling: tuple[Likelihood, ...]  # the fluents that vary there, most telling first
    always: Literals  # true throughout matches, besides what the question said
    constants: tuple[tuple[str, bool], ...]  # fluents in the question that never change
    undecided_steps: int  # where a missing value leaves the condition unknown
    allowed: Allowed | None
    taken: str | None  # the action at the step that the question names
    verdict: bool | None = None
    exception_steps: int = 0  # those that go against an "always" or an "only"
    unproven_steps: int = 0  # those that might, but for a missing value
    explanations: tuple[Explanation, ...] = ()
    twins: tuple[Literals, ...] = ()  # a literal of a rule, then those that hold in the very same steps
    reason: Reason | None = None
    cases: tuple[Case, ...] = ()  # witnesses, counterexamples, nearest or inconsistent states
    ranking: tuple[tuple[str, float], ...] = ()  # fluents, by the share of the action's entropy they remove
    mixed_states: int = 0  # states of the scope with several actions
    mixed_steps: int = 0
    blurred_steps: int = 0  # those of them that only the thresholds make look inconsistent
    never_done: tuple[str, ...] = ()
