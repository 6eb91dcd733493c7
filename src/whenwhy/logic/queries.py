"""Queries: what questions mean.

A query's `subject` is what it asks about, and its `scope` is where it looks. Counted in episodes, one is in scope if
some step of it is, and matches if some step in scope has the subject. So "episodes that never deliver" has the subject
`Not(Timed("sometime", deliver))`.

Where a query has `expects`, None asks an open question. True or False asks for a yes or no, and says which finding
makes it a yes.
"""

from dataclasses import replace
from typing import Literal

from .formulas import TRUE, Do, Formula, Not, conjoin
from .node import Node
from .terms import Function, Term

Unit = Literal["steps", "episodes"]
Order = Literal["<", "<=", "=", "!=", ">=", ">"]


class Count(Node):
    """How often (a share of the scope) or how many (a number), in all or for each value of `by`."""

    subject: Formula = TRUE
    scope: Formula = TRUE
    unit: Unit = "steps"
    is_share: bool = True
    by: Term | None = None


class Statistic(Node):
    """A function of a term over the steps in scope. Over episodes, each gives its first step in scope by group."""

    function: Function
    term: Term
    scope: Formula = TRUE
    unit: Unit = "steps"
    by: Term | None = None


Measure = Count | Statistic


class Rank(Node):
    """The values of a measure's `by` for which it is highest, or lowest: the best with its ties, or the top `size`.

    With a `place`, those that come in that place instead of the first.
    """

    measure: Measure
    is_lowest: bool = False
    size: int | None = None
    place: int = 1


class Correlation(Node):
    """How closely two numbers go together, by Pearson's r. With a `sign`, whether r has it."""

    one: Term
    other: Term
    scope: Formula = TRUE
    unit: Unit = "steps"
    sign: Literal["positive", "negative"] | None = None


class Portion(Node):
    """The share of a term's total that comes from the steps at which the subject holds."""

    term: Term
    subject: Formula
    scope: Formula = TRUE


class Comparison(Node):
    """Whether one measure stands in this order to another, or to a number. A share runs from 0 to 1."""

    measure: Measure
    order: Order
    other: Measure | float


class Gap(Node):
    """One measure minus another, or divided by it."""

    measure: Measure
    other: Measure
    is_ratio: bool = False


class Having(Node):
    """The values of a measure's `by` for which it stands in this order to a number, or how many they are."""

    measure: Measure
    order: Order
    bound: float
    is_counted: bool = False


class Trend(Node):
    """Whether a measure changes over the log, or with a numeric term: in any way, or in the way that is asked."""

    measure: Measure
    direction: Literal["any", "up", "down"] = "any"
    along: Term | None = None


class Claim(Node):
    """Yes or no: in how much of the scope the subject holds."""

    extent: Literal["ever", "never", "always", "not always"]
    subject: Formula
    scope: Formula = TRUE
    unit: Unit = "steps"


class Only(Node):
    """Yes or no: within the scope, the subject holds only where the condition does."""

    subject: Formula
    condition: Formula
    scope: Formula = TRUE
    unit: Unit = "steps"


class Values(Node):
    """Which values a term takes in the scope."""

    term: Term
    scope: Formula = TRUE
    unit: Unit = "steps"


class Choices(Node):
    """What the agent does in the scope and what decides it, or what it never does there, or its mix for each `by`."""

    scope: Formula = TRUE
    is_never: bool = False
    by: Term | None = None


class Explain(Node):
    """When the subject holds, as rules. "When do you avoid X?" has a negated subject."""

    subject: Formula
    scope: Formula = TRUE


class Why(Node):
    """The fewest facts of the scope that settle the subject. "Why not X?" has a negated subject."""

    subject: Formula
    scope: Formula = TRUE


class Contrast(Node):
    """What sets two parts of the scope apart: two actions, two groups, or failed and successful episodes."""

    one: Formula
    other: Formula
    scope: Formula = TRUE
    unit: Unit = "steps"
    expects: bool | None = None  # that they differ


class Matters(Node):
    """Whether a term bears on the subject, or on the action if there is none. Without a term, which columns do."""

    term: Term | None = None
    subject: Formula | None = None
    scope: Formula = TRUE
    expects: bool = True  # False asks what is ignored, or whether the term is


class Cutoff(Node):
    """The thresholds of a column at which the subject, or else the action, changes."""

    column: str
    subject: Formula | None = None
    scope: Formula = TRUE


class Inconsistency(Node):
    """The states in which the agent takes more than one action."""

    scope: Formula = TRUE
    expects: bool | None = None  # that there are some


class Recourse(Node):
    """What would have to change, from the scope, for the subject to hold."""

    subject: Formula
    scope: Formula = TRUE


class Examples(Node):
    """Steps or episodes that match."""

    subject: Formula = TRUE
    scope: Formula = TRUE
    unit: Unit = "steps"
    size: int | None = None


class Trace(Node):
    """The steps in scope, in order: "Show me episode 7" has the scope `Is(EPISODE, "7")`."""

    scope: Formula


class Sequences(Node):
    """The commonest runs of actions: whole episodes, runs of a length, or those just before or after the subject."""

    side: Literal["whole", "before", "after"] = "whole"
    subject: Formula = TRUE
    scope: Formula = TRUE
    length: int | None = None


class Audit(Node):
    """What is unusual, in the episodes in scope. "What went wrong in episode 3?" scopes it to one."""

    scope: Formula = TRUE
    focus: Literal["all", "loops", "exceptions"] = "all"
    expects: bool | None = None  # that there is a finding


class Diff(Node):
    """What changed between the two logs that are loaded."""

    scope: Formula = TRUE


class Describe(Node):
    """The log itself."""

    topic: Literal["log", "columns", "help"] = "log"
    scope: Formula = TRUE


OfAMeasure = Rank | Comparison | Gap | Having | Trend
Query = (
    Measure
    | OfAMeasure
    | Correlation
    | Portion
    | Claim
    | Only
    | Values
    | Choices
    | Explain
    | Why
    | Contrast
    | Matters
    | Cutoff
    | Inconsistency
    | Recourse
    | Examples
    | Trace
    | Sequences
    | Audit
    | Diff
    | Describe
)


def scope_of(query: Query) -> Formula:
    return query.measure.scope if isinstance(query, OfAMeasure) else query.scope


def subject_of(query: Query) -> Formula:
    """What an answer's `matches` count. A claim or a "why" about not doing something counts the doing of it."""
    match query:
        case _ if isinstance(query, OfAMeasure):
            return subject_of(query.measure)
        case Claim(subject=Not(Do() as action)) | Why(subject=Not(Do() as action)):
            return action
        case Contrast(one):
            return one
        case _:
            return getattr(query, "subject", None) or TRUE


def unit_of(query: Query) -> Unit:
    return getattr(query.measure if isinstance(query, OfAMeasure) else query, "unit", "steps")


def narrowed(query: Query, assumption: Formula) -> Query:
    """The same query, asked only of where the assumption holds."""

    def within(measure: Measure) -> Measure:
        return replace(measure, scope=conjoin(assumption, measure.scope))

    match query:
        case Comparison(measure, _, Count() | Statistic() as other) | Gap(measure, other):
            return replace(query, measure=within(measure), other=within(other))
        case _ if isinstance(query, OfAMeasure):
            return replace(query, measure=within(query.measure))
        case _:
            return replace(query, scope=conjoin(assumption, query.scope))
