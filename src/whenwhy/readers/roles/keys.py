"""Finds the column that names the episodes, where no name such as `episode` says which it is."""

import re
from collections.abc import Mapping

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Role
from ..naming import STATE_WORD, plain, whole_of
from ..ordering import changes
from . import content, signs
from .names import END_FLAGS, is_counter, is_whole_state

_SOME, _MANY = 5, 10  # episodes, for the first column and for any other
_RUN = 3  # rows, in most episodes
_HEAD = 1_000  # rows, which rule most columns out
_FINE = 100  # different values among those rows
_LONGEST_NAME = 40


def find(columns: Mapping[str, Cells], marks: Mapping[str, Role], notes: list[str]) -> str | None:
    """Each of its values has one first or last step, or else one run of rows that a flag or a clock marks off."""
    if Role.COUNT in marks.values():
        return None
    for name in columns:
        is_a_day = signs.word_of(name) in ("day", "date") and marks.get(name, Role.TIME) is Role.TIME
        if is_a_day and _has_slots(columns, _long_runs(columns[name])):
            return name
    first = next(iter(columns), "")
    free = [name for name in columns if name not in marks and not is_whole_state(whole_of(name))]
    free.sort(key=lambda name: name != first and not is_named(name))
    step, done = (next((columns[n] for n in marks if marks[n] is role), None) for role in (Role.STEP, Role.DONE))
    if bound := step or done:
        values = bound.as_numbers().values
        bounds = np.flatnonzero(values == (np.nanmin(values) if step else 1))
        return next((name for name in free if _is_key(name, columns[name], name == first, bounds, step)), None)

    if numbered := [name for name in free if _has_numbered_runs(name, columns)]:
        return numbered[0]
    ends = [columns[name].as_numbers().values == 1 for name in marks if marks[name] in END_FLAGS]
    last_rows = np.flatnonzero(np.logical_or.reduce(ends))
    doubtful = []
    for name in (*free, *(name for name in marks if marks[name] is Role.TIME)):
        if (starts := _long_runs(columns[name])) is None:
            continue
        are_many = len(starts) > _MANY
        is_plainly_a_key = (name == first and is_named(name)) or (name in free and _are_serials(columns[name]))
        if re.fullmatch(f".+_{signs.EPISODE_WORD}", plain(name)):  # `sim_run`, but not `use_case`
            is_plainly_a_key |= _is_numbering(columns[name], is_first=False)
        if is_plainly_a_key and are_many and (np.ptp(np.diff(starts)) or _has_measurements(columns)):
            return name
        if name in free and _is_numbering(columns[name], name == first):
            ends_with_runs = np.array_equal(last_rows[last_rows < starts[-2]], starts[1:-1] - 1)
            if ends_with_runs or _has_a_clock(columns, marks, starts):
                return name
        if are_many:
            doubtful.append(name)
    if doubtful and not ends and Role.FIRST not in marks.values():
        notes.append(f"if {doubtful[0]} names the episodes, pass it as --episode")
    return None


def is_named(name: str) -> bool:
    """As `ticket_id` is."""
    return bool(re.fullmatch(rf"(?!{STATE_WORD}_).+(?=_){signs.ID}", plain(name))) and whole_of(name) == name


def _is_key(name: str, column: Cells, is_first: bool, bounds: Array, step: Cells | None) -> bool:
    """`bounds` are the rows that begin episodes, or those that end them."""
    some = bounds[:_HEAD]
    if len(some) < 2 or len(np.unique(column.take(some).as_labels().codes)) < len(some) or not _can_be_a_key(column):
        return False
    key = column.as_labels()
    if (np.bincount(key.codes[bounds], minlength=len(key.names)) != 1).any():
        return False
    if is_named(name):
        return True
    if np.count_nonzero(changes(key.codes)) == len(bounds):
        return _is_numbering(column, is_first)
    # The episodes are interleaved, and nothing else would tell them apart.
    return step is not None and len(bounds) >= _MANY and content.restarts(step, content.Layout(episode=key.codes))


def _can_be_a_key(column: Cells) -> bool:
    return column.missing is None and (isinstance(column, Labels) or content.is_whole(column, content.Layout()))


def _long_runs(column: Cells) -> Array | None:
    """The row at which each value begins, and then the number of rows. None unless each has one run of several."""
    if isinstance(column, Flags):
        return None
    values = column.codes if isinstance(column, Labels) else column.values
    for some in (values[:_HEAD], values):
        starts = np.flatnonzero(changes(some))
        if 2 * len(starts) > len(some) or len(np.unique(some[starts])) < len(starts):
            return None
    starts = np.append(starts, len(values))
    return starts if np.median(np.diff(starts)) >= _RUN and _can_be_a_key(column) else None


def _has_numbered_runs(name: str, columns: Mapping[str, Cells]) -> bool:
    """Whether it is named as a key, and another column counts the rows of each of its values, however few they are."""
    key = columns[name]
    if not is_named(name) or isinstance(key, Flags) or not _can_be_a_key(key):
        return False
    is_new = changes(key.codes if isinstance(key, Labels) else key.values)
    lengths = np.diff(np.flatnonzero(is_new), append=len(is_new))
    if len(lengths) <= _MANY or not np.ptp(lengths) or len(lengths) > len(key.as_labels().names):
        return False
    counters = (column.values for column in columns.values() if isinstance(column, Numbers))
    return any(
        counter[0] in (0, 1) and (counter[1:] == np.where(is_new[1:], counter[0], counter[:-1] + 1)).all()
        for counter in counters
    )


def _has_measurements(columns: Mapping[str, Cells]) -> bool:
    """Runs all of one length are sooner a table of every state, unless some column is too fine for such a table."""
    heads = (column.values[:_HEAD] for column in columns.values() if isinstance(column, Numbers))
    return any((head % 1 > 0).any() and len(np.unique(head)) > _FINE for head in heads)


def _are_serials(column: Cells) -> bool:
    """As INC-4100 and INC-4101 are: one prefix, and then a number. 2024-01 and 2024-02 are months."""
    forms = {re.sub(r"\d+$", "#", name) for name in column.names[:_HEAD]} if isinstance(column, Labels) else set()
    return len(forms) == 1 and bool(re.search(r"[^\W\d].*#$", forms.pop()))


def _is_numbering(column: Cells, is_first: bool) -> bool:
    """For values that come in runs. A fact that differs in every episode, such as an income or a prompt, is none."""
    if isinstance(column, Labels):
        are_codes = all(len(name) <= _LONGEST_NAME and re.search(r"\d", name) for name in column.names[:_HEAD])
        return len(column.names) >= (_SOME if is_first else _MANY) and (is_first or are_codes)
    values = column.as_numbers().values
    rises = np.diff(values[changes(values)])
    if len(rises) + 1 < (_SOME if is_first else _MANY):
        return False
    return bool((rises > 0).all() and (is_first or np.median(rises) == 1))


def _has_slots(columns: Mapping[str, Cells], starts: Array | None) -> bool:
    """Whether there are many runs of rows, and some column rises along each, as an hour does along a day."""
    if starts is None or len(starts) <= _MANY:
        return False
    joins = starts[1:-1] - 1
    rises = (np.diff(column.values) for column in columns.values() if isinstance(column, Numbers))
    falling = (np.delete(rise, joins) for rise in rises if (rise[joins] < 0).all())
    return any((within >= 0).all() and within.any() for within in falling)


def _has_a_clock(columns: Mapping[str, Cells], marks: Mapping[str, Role], starts: Array) -> bool:
    """Whether some column rises along each run of rows, and goes back between them."""
    # A table of every state has such columns too, but its runs are of one length, or only grow or shrink.
    growth = np.diff(starts, 2)
    is_irregular = (growth > 0).any() and (growth < 0).any()
    for name, column in columns.items():
        if not isinstance(column, Numbers):
            continue
        is_a_clock = marks.get(name) is Role.TIME or is_counter(name)
        is_a_clock |= plain(name).endswith("_time") and bool(is_irregular or _has_measurements(columns))
        if not is_a_clock and not (is_irregular and name not in marks and content.restarts(column, content.Layout())):
            continue
        rises, joins = np.diff(column.values), starts[1:-1] - 1
        if (np.delete(rises, joins) > 0).all() and np.mean(rises[joins] < 0) > 0.5:
            return True
    return False
