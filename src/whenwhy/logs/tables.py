"""Turns any stream of Arrow batches into a log's records."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits, progress
from ..bits import Array
from ..errors import LogError
from . import cells, roles
from .build import Draft, Labels, narrow
from .distinct import DistinctRows
from .episodes import Episodes
from .fluents import Fluents
from .log import Origin
from .predicates import Predicates, evaluate, raw_states

Batches = Iterable[pa.RecordBatch | pa.Table]
_MOST_ACTIONS = 100_000


def draft(
    files: Iterable[tuple[str, Batches]], choices: roles.Choices, predicates: Predicates, origin: Origin
) -> Draft:
    distinct = DistinctRows()
    file_starts: dict[int, str] = {}
    dropped: Counter[str] = Counter()
    rows = 0
    for number, (name, batches) in enumerate(files):
        file_starts[rows] = name
        for batch in filter(len, (_without_filler(_flatten(batch), dropped) for batch in batches)):
            if not rows:
                columns = batch.column_names
                role = _assign_roles(batch, choices)
                kept = role.action + role.state + role.weight
                episodes = Episodes(role)
            if odd := sorted(set(columns) ^ set(batch.column_names)):
                raise LogError(f"{name} and {file_starts[0]} differ in their columns: {roles.listing(odd)}")
            if not kept:
                raise _no_action(columns)
            distinct.add(batch.select(kept))
            if not role.weight:
                episodes.add(batch, number)
            rows += len(batch)
            progress.report(f"reading row {rows:,}")
    if not rows:
        raise LogError("there are no steps in this log")
    order = distinct.finish()
    table, steps = distinct.table, distinct.occurrences
    source_record = np.arange(len(table))

    def locate(record: int) -> str:
        row = int((order == source_record[record]).argmax())
        start = max(start for start in file_starts if start <= row)
        return f"{file_starts[start]}, " * (len(file_starts) > 1) + f"data row {row - start + 1:,}"

    def drop(unwanted: Array, reason: str) -> None:
        nonlocal table, steps, source_record
        if unwanted.any():
            dropped[reason] += int(distinct.occurrences[source_record[unwanted]].sum())
            table, steps, source_record = table.filter(~unwanted), steps[~unwanted], source_record[~unwanted]

    def column(name: str) -> pa.Array:
        return table[name].combine_chunks()

    if role.weight:
        steps = _counts(role.weight[0], column(role.weight[0]), steps, locate)
        drop(steps == 0, "a count of 0")
    if not role.action:
        found = _find_one_hot({name: cells.numbers(column(name)) for name in role.state}, columns)
        role = role._replace(action=found, state=[name for name in role.state if name not in found])
    drop(_action({name: column(name) for name in role.action}, steps, locate).codes < 0, "no action")
    if not len(table):
        raise LogError(f"no row has an action in {roles.listing(role.action)}")
    action = _action({name: column(name) for name in role.action}, steps, locate)

    fluents = Fluents(steps, locate)
    state = {re.sub(r"^(state|obs|observations?)\.", "", name): column(name) for name in role.state}
    if len(state) < len(role.state):
        state = {name: column(name) for name in role.state}
    if predicates:
        state = evaluate(predicates, raw_states(state, len(table), locate))
    fluents.read(state, chosen=bool(choices.state or predicates))
    progress.report("choosing thresholds")
    fluents.choose_thresholds(action.codes)

    timeline = None
    if not role.weight:
        renumbered = np.full(len(distinct.table), len(table))
        renumbered[source_record] = np.arange(len(table))
        timeline = episodes.timeline(narrow(renumbered, len(table))[order], len(table))
    uses = {
        "action": role.action,
        "episode": role.episode or role.last + role.first,
        "count": role.weight,
        "state": [name for name in role.state if name not in fluents.left_out],
    }
    origin = origin._replace(
        used=tuple((use, roles.listing(names, 8 if use == "state" else 3)) for use, names in uses.items() if names),
        left_out=origin.left_out + tuple((role.left_out | fluents.left_out).items()),
        dropped=tuple((count, reason) for reason, count in dropped.items()),
    )
    return Draft(fluents.truths, action, steps, timeline, origin, fluents.comparisons, fluents.quantities)


def _flatten(batch: pa.RecordBatch | pa.Table) -> pa.Table:
    """A table with nested records spread into columns such as `state.x`."""
    table = pa.Table.from_batches([batch]) if isinstance(batch, pa.RecordBatch) else batch
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    names = table.column_names
    if len(set(names)) < len(names):
        raise LogError(f"two columns are named {next(name for name in names if names.count(name) > 1)!r}")
    return pa.table([_decoded(column) for column in table.columns], names)


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        values = [chunk.dictionary.cast(pa.large_string()).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(values, pa.large_string())
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _assign_roles(batch: pa.Table, choices: roles.Choices) -> roles.Roles:
    """By the columns' names, checked against the first batch's cells."""

    def counts_up(column: pa.ChunkedArray) -> bool:
        advance = np.diff(cells.numbers(column.combine_chunks()).astype(float))
        if np.isnan(advance).all():
            return bool(2 * pc.count_distinct(column.cast(pa.string())).as_py() > len(column))
        return bool(np.mean(advance > 0) >= 0.6 or (len(set(advance.cumsum())) > 2 and not (advance < 0).any()))

    def is_time(column: pa.ChunkedArray) -> bool:
        text = column[0].as_py() if pa.types.is_string(column.type) else None
        return pa.types.is_temporal(column.type) or bool(text and re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", text))

    doubtful = [name for name in batch.column_names if re.fullmatch(roles.DOUBTFUL, roles.plain(name))]
    role = roles.assign(batch.column_names, choices, [name for name in doubtful if not counts_up(batch[name])])
    # Timestamps under any name would make every row distinct.
    times = dict.fromkeys((name for name in role.state if is_time(batch[name])), "bookkeeping")
    return role._replace(state=[name for name in role.state if name not in times], left_out=role.left_out | times)


def _without_filler(batch: pa.Table, dropped: Counter[str]) -> pa.Table:
    """A text table without its blank rows, or the headers that joining files leaves in it."""
    if not all(pa.types.is_string(kind) for kind in batch.schema.types):
        return batch
    for is_header in (False, True):
        rows = np.arange(len(batch))
        for name in batch.column_names:
            if len(rows):
                same = pc.equal(pc.utf8_trim(batch[name].take(rows), " \t\ufeff"), name if is_header else "")
                rows = rows[same.to_numpy() == 1]
        if len(rows):
            batch = batch.take(np.delete(np.arange(len(batch)), rows))
            dropped.update({"a repeated header": len(rows)} if is_header else {})
    return batch


def _counts(name: str, column: pa.Array, occurrences: Array, locate: cells.Locator) -> Array:
    counts = cells.numbers(column).astype(float)
    if (odd := ~((counts >= 0) & (counts == np.floor(counts)) & np.isfinite(counts))).any():
        at = int(odd.argmax())
        raise LogError(f"{locate(at)}: {name!r} must be a whole number of steps, not {column[at].as_py()!r:.40}")
    limits.check("steps", counts @ occurrences, limits.STEPS - 1)
    steps: Array = counts.astype(np.int64) * occurrences
    return steps


def _action(columns: dict[str, pa.Array], steps: Array, locate: cells.Locator) -> Labels:
    if len(columns) == 1:
        ((name, column),) = columns.items()
        action = cells.fold_case(cells.labels(column), steps)
        fractions = sum(bool(re.search(r"\d[.,]\d{3}", text)) for text in action.names)
        if fractions > 50 and fractions > len(steps) / 10:
            raise LogError(f"the actions in {name!r} are continuous: round or bin them into a few choices first")
        limits.check("actions", len(action.names), _MOST_ACTIONS)
        return action
    codes = np.full(len(steps), -1)
    for code, (name, column) in enumerate(columns.items()):
        values = cells.numbers(column)
        if (odd := ((values != 0) & (values != 1)) | ((values == 1) & (codes >= 0))).any():
            cause = f"one-hot action columns need 0 or 1, with a single 1 in a row, and {name!r} breaks that"
            raise LogError(f"{locate(int(odd.argmax()))}: {cause}. Choose the action with --action")
        codes[values == 1] = code
    return Labels(codes, [roles.one_hot_name(name) for name in columns])


def _find_one_hot(candidates: dict[str, Array], columns: list[str]) -> list[str]:
    """In a planning table, the fluents have brackets and the one-hot actions do not."""
    plain = [name for name in candidates if "(" not in name]
    if 1 < len(plain) < len(candidates) and (np.sum([candidates[name] for name in plain], axis=0) == 1).all():
        return plain
    raise _no_action(columns)


def _no_action(columns: list[str]) -> LogError:
    return LogError(
        f"cannot tell which column is the action among {roles.listing(columns, 12)}. "
        "Name it with --action, or list them all there if they are one-hot"
    )
