"""Turns any stream of Arrow batches into a log's records."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from .. import limits, progress
from ..bits import Array
from ..errors import LogError
from . import actions, batches, cells, roles
from .build import Draft, narrow
from .distinct import DistinctRows
from .episodes import Episodes
from .fluents import Fluents
from .log import Origin
from .predicates import evaluate, raw_states
from .roles import Predicates

Files = Sequence[tuple[str, Iterable[pa.RecordBatch | pa.Table]]]


def draft(files: Files, choices: roles.Choices, predicates: Predicates, origin: Origin) -> Draft:
    table = _Table(files, choices)
    role = table.role
    if role.weight:
        table.weigh(role.weight[0])
    if not role.action:
        found = actions.find_one_hot(table.columns(role.state), table.names)
        role = role._replace(action=found, state=[name for name in role.state if name not in found])
    action = actions.read(table.columns(role.action), table.rows)
    has_action = action.codes >= 0
    if not has_action.any():
        raise LogError(f"no row has an action in {roles.listing(role.action)}")
    table.keep(has_action, "no action")
    action = action._replace(codes=action.codes[has_action])

    state = table.columns(role.state)
    short = {re.sub(r"^(state|obs|observations?)\.", "", name): column for name, column in state.items()}
    state = short if len(short) == len(state) else state
    state_names = list(state)
    if predicates:
        state = evaluate(predicates, raw_states(state, table.rows))
    fluents = Fluents(table.rows, action.codes)
    fluents.read(state, choices, is_derived=bool(predicates))

    uses = {
        "action": role.action,
        "episode": role.episode or role.last + role.first,
        "count": role.weight,
        "state": [name for name in state_names if name not in fluents.left_out],
    }
    counts = [
        name for name in role.state if re.fullmatch("count|counts|steps|n|freq|frequency|weight", roles.plain(name))
    ]
    hints = [f"if {counts[0]} counts aggregated rows, pass --count"] if counts and not choices.state else []
    origin = origin._replace(
        used=tuple((use, roles.listing(names, 8 if use == "state" else 3)) for use, names in uses.items() if names),
        left_out=origin.left_out + tuple((role.left_out | fluents.left_out).items()),
        dropped=tuple((count, reason) for reason, count in table.dropped.items()),
        notes=(*origin.notes, *table.notes, *hints),
    )
    timeline = (
        None if role.weight else table.episodes.timeline(table.order(), len(table.steps), [name for name, _ in files])
    )
    return Draft(fluents.truths, action, table.steps, timeline, origin, fluents.comparisons, fluents.quantities)


class _Table:
    """The distinct rows of some files, from which more can be dropped."""

    def __init__(self, files: Files, choices: roles.Choices) -> None:
        self.names: list[str] = []
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self._distinct = DistinctRows()
        self._file_starts: dict[int, str] = {}
        size = 0
        for number, (file, stream) in enumerate(files):
            self._file_starts[size] = file
            for batch in filter(len, (batches.prepared(batch, file, self.dropped) for batch in stream)):
                self._add(batch, number, file, choices)
                size += len(batch)
                progress.report(f"reading row {size:,}")
        if not size:
            raise LogError("there are no steps in this log")
        self._order = self._distinct.finish()
        self._table, self.steps = self._distinct.table, self._distinct.occurrences
        self._kept = np.arange(len(self.steps))

    def _add(self, batch: pa.Table, number: int, file: str, choices: roles.Choices) -> None:
        if not self.names:
            self.names, self.role = batch.column_names, batches.assign_roles(batch, choices)
            self.episodes = Episodes(self.role)
            if not self.role.action and not self.role.state:
                raise actions.not_found(self.names)
        if odd := sorted(set(self.names) ^ set(batch.column_names)):
            if not re.search(r"\.(jsonl?|ndjson)(\.gz)?$", file, re.IGNORECASE) and number:
                raise LogError(f"{file} and {self._file_starts[0]} differ in their columns: {roles.listing(odd)}")
            # In JSON, a key that a stretch of rows lacks is simply missing there.
            new = [name for name in batch.column_names if name not in self.names]
            for name in set(self.names) - set(batch.column_names):
                batch = batch.append_column(name, pa.nulls(len(batch)))
            self.names += new
            late = batches.assign_roles(batch, choices._replace(action=self.role.action))
            self.role.state.extend(name for name in new if name in late.state)
            self.role.left_out.update(
                {name: late.left_out.get(name, "first seen late") for name in new if name not in late.state}
            )
        self._distinct.add(batch.select(self.role.action + self.role.state + self.role.weight))
        if not self.role.weight:
            self.episodes.add(batch, number)

    @property
    def rows(self) -> cells.Rows:
        return cells.Rows(self.steps, self._locate, self.notes)

    def columns(self, names: list[str]) -> dict[str, pa.Array]:
        return {name: self._table[name].combine_chunks() for name in names}

    def keep(self, wanted: Array, reason_for_the_rest: str) -> None:
        if not wanted.all():
            self.dropped[reason_for_the_rest] += int(self._distinct.occurrences[self._kept[~wanted]].sum())
            self._table, self.steps, self._kept = self._table.filter(wanted), self.steps[wanted], self._kept[wanted]

    def weigh(self, name: str) -> None:
        (column,) = self.columns([name]).values()
        counts = cells.numbers(column).astype(float)
        if (odd := ~((counts >= 0) & (counts == np.floor(counts)) & np.isfinite(counts))).any():
            value = column[int(odd.argmax())].as_py()
            raise LogError(
                f"{self._locate(int(odd.argmax()))}: {name!r} must be a whole number of steps, not {value!r:.40}"
            )
        limits.check("steps", counts @ self.steps, limits.STEPS - 1)
        self.steps = counts.astype(np.int64) * self.steps
        self.keep(self.steps > 0, "a count of 0")

    def order(self) -> Array:
        """The record of every row; one past the last for a row that was dropped."""
        renumbered = np.full(len(self._distinct.occurrences), len(self._kept))
        renumbered[self._kept] = np.arange(len(self._kept))
        order: Array = narrow(renumbered, len(self._kept))[self._order]
        return order

    def _locate(self, record: int) -> str:
        row = int((self._order == self._kept[record]).argmax())
        start = max(start for start in self._file_starts if start <= row)
        place = f"data row {row - start + 1:,}"
        return f"{self._file_starts[start]}, {place}" if len(self._file_starts) > 1 else place
