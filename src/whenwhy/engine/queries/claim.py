"""Ever, never and always: yes or no, with witnesses or counterexamples."""

from typing import NamedTuple

from ...circuit.compiled import Compiled
from ...log.evaluation import holds
from ...logic.formulas import Formula, negate
from ...logic.queries import Claim, subject_of
from ..extent import Extent
from ..inquiry import Inquiry
from ..witnesses import Case, witnesses

_CASES, _CASES_IN_FULL = 3, 1_000


class Judged(NamedTuple):
    extent: Extent
    verdict: bool | None  # None if a missing value leaves it open
    is_universal: bool  # whether the question was of all the scope, so that exceptions decide it
    exceptions: int  # the steps or episodes that go against it
    unproven: int  # those that might, but for a missing value
    cases: tuple[Case, ...]  # of the exceptions if there are any, or else of the matches
    episodes: tuple[str, ...]  # the same, where episodes are counted


def evaluate(compiled: Compiled, query: Claim, in_full: bool) -> Judged:
    inquiry = Inquiry(compiled, subject_of(query), query.scope, query.unit)
    # "Do you ever not X?" is answered by whether X is always done.
    is_flipped = inquiry.subject != query.subject
    is_universal = (query.extent in ("always", "not always")) != is_flipped
    is_denied = (query.extent in ("never", "not always")) != is_flipped
    if is_universal:
        found = judge_all(inquiry, in_full)
    else:
        found = Judged(
            inquiry.extent, inquiry.extent.size[0] > 0, False, 0, 0, *cited(inquiry, inquiry.subject, in_full)
        )
    return found._replace(verdict=None if found.verdict is None else found.verdict != is_denied)


def judge_all(inquiry: Inquiry, in_full: bool) -> Judged:
    """Whether the subject holds in every step of the scope, or in some step of every episode of it."""
    (matches, scope), against = inquiry.extent.size, negate(inquiry.subject)
    if inquiry.unit == "steps":
        exceptions = inquiry.extent.size_of(against)
        cases, episodes = cited(inquiry, against if exceptions else inquiry.subject, in_full)
    else:
        having = inquiry.steps.episodes.having
        is_exception = having(inquiry.in_scope) & ~having(inquiry.in_scope & ~holds(inquiry.steps, against))
        exceptions = int(is_exception.sum())
        cases, episodes = (), inquiry.steps.episodes.named(is_exception)
    unproven = scope - matches - exceptions
    verdict = False if exceptions else None if unproven else True
    return Judged(inquiry.extent, verdict, True, exceptions, unproven, cases, episodes)


def cited(inquiry: Inquiry, formula: Formula, in_full: bool) -> tuple[tuple[Case, ...], tuple[str, ...]]:
    """The states, or the episodes, of the scope in which a formula holds."""
    if not inquiry.extent.size_of(formula):
        return (), ()
    steps = inquiry.steps
    among = inquiry.in_scope & holds(steps, formula)
    if inquiry.unit == "episodes":
        return (), steps.episodes.named(steps.episodes.having(among))
    return witnesses(inquiry.log, among, _CASES_IN_FULL if in_full else _CASES), ()
