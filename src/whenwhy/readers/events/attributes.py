"""When each attribute of an event log was known, and so whether it may explain an event."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Cells, Labels, Numbers
from ...log.steps import Role
from ..history import LOGGED, PRIOR, carried
from ..naming import plain
from ..roles import content
from ..roles.finding import find_others

CASE_PREFIX = "case:"

# These say who did one event, and when or at what cost, so the next event does not inherit them.
_ACTOR = re.compile(r"org_.*|(.*_)?resource|role|performer|originator|(user|agent|resource|subject|device)(_id)?")
_OF_ONE_EVENT = re.compile(
    r"(lifecycle|cost|identity|concept)(_.*)?|(.*_)?(timestamp|time|date|duration|index|costs?)"
    r"|transition|duration_.*|(event|row|record|line|entry|seq|serial|sr?)_?(id|no|nr|num|number|type)|id|unnamed.*|"
)
# Exports repeat a case's final values on all its rows, and do not say that they were not known at the start.
_KNOWN_LATER = {"outcome", "result", "status", "label", "variant", "decision", "resolution", "end", "final", "last"}
_KNOWN_LATER |= {"accepted", "approved", "rejected", "cancelled", "canceled", "closed", "complete", "completed"}
_KNOWN_LATER |= {"resolved", "duration", "throughput", "length", "date", "time", "timestamp"}


def is_of_one_event(name: str) -> bool:
    is_named_so = _ACTOR.fullmatch(plain(name)) or _OF_ONE_EVENT.fullmatch(plain(name))
    return bool(is_named_so) and not name.startswith(CASE_PREFIX)


def columns_of(
    attributes: Mapping[str, Cells], activity: Labels, firsts: Array, ignored: Collection[str]
) -> Iterator[tuple[str, Role, Cells]]:
    """`firsts` has, for each event, the first of its case."""
    rows = np.arange(len(firsts))
    has_one_opening = len(bits.distinct(activity.codes[firsts])) == 1
    for name, cells in attributes.items():
        if is_of_one_event(name):
            yield name, Role.DETAIL, cells.as_labels() if _ACTOR.fullmatch(plain(name)) else cells
            continue
        latest = carried(cells, firsts, rows + 1)
        # Set by only some of the opening activities, it would tell them apart.
        is_given_to_all = name.startswith(CASE_PREFIX) or has_one_opening or latest.missing is None
        is_of_case = is_given_to_all and _is_constant(latest, firsts)
        if isinstance(cells, Numbers) and (is_of_case or cells.missing is not None):
            # For sums and means, which must count each value once.
            once = np.where(rows == firsts, cells.values, np.nan) if is_of_case else cells.values
            yield LOGGED + name, Role.BOOKKEEPING, Numbers(once)
        if is_of_case:
            yield name, _role_in_case(name, latest, activity, firsts), latest
            continue
        yield name, Role.DETAIL, latest
        prior = carried(cells, firsts, rows)
        if name not in ignored and PRIOR + name not in attributes and not content.is_empty(prior):
            yield PRIOR + name, Role.STATE, prior


def _is_constant(cells: Cells, firsts: Array) -> bool:
    values = cells.codes if isinstance(cells, Labels) else cells.as_numbers().values
    return np.array_equal(values, values[firsts], equal_nan=True)


def _role_in_case(name: str, cells: Cells, activity: Labels, firsts: Array) -> Role:
    own_name = name.removeprefix(CASE_PREFIX)
    starts = np.append(bits.distinct(firsts), len(firsts))
    if usual := find_others({own_name: cells}, starts).get(own_name):
        return usual
    words = plain(own_name).split("_")
    if not _KNOWN_LATER.isdisjoint(words) or _tells_of(words[-1], activity) or _comes_with_one(cells, activity, firsts):
        return Role.EPISODE_FIELD
    is_identifier = content.is_identifier(cells.take(starts[:-1]), activity.codes[starts[1:] - 1])
    return Role.EPISODE_FIELD if is_identifier else Role.STATE


def _comes_with_one(cells: Cells, activity: Labels, firsts: Array) -> bool:
    """Whether just the cases with some activity have a value, as when that activity sets it."""
    if cells.missing is None:
        return False
    kinds = len(activity.names)
    cases, codes = np.divmod(bits.distinct(firsts * kinds + activity.codes), kinds)
    is_given = ~cells.missing[cases]
    with_value = np.bincount(codes[is_given], minlength=kinds)
    without_value = np.bincount(codes[~is_given], minlength=kinds)
    return bool(((with_value == len(bits.distinct(cases[is_given]))) & (without_value == 0)).any())


def _tells_of(word: str, activity: Labels) -> bool:
    """As `escalated` does of the activity "Escalate ticket"."""
    verbs = {verb for name in activity.names for verb in plain(name).split("_")}
    return word.endswith("ed") and not verbs.isdisjoint([word, word[:-1], word[:-2], word[:-3]])
