"""Projects steps onto fluents, and makes cases finer with more fluents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from .. import bits, limits
from ..bits import Array
from ..errors import LogError
from ..logic.formulas import Compare, Flag, Fluent, Formula, Is, Missing, Unknown
from ..logic.terms import Column
from . import groups
from .cases import Cases, digit_count
from .columns import Cells, Flags, Labels, natural_key
from .evaluation import truth
from .steps import Steps

_FLUENTS_AT_ONCE = 4  # each doubles the table in which a model's steps are split


def project(steps: Steps, fluents: Iterable[Fluent], coded: Sequence[str] = ()) -> Cases:
    """The cases over these fluents and over whatever says where they are unknown.

    The `coded` columns of categories also keep cases apart, without a fluent for each value.
    """
    if not len(steps):
        raise LogError("there are no steps in this log")
    found = _Evaluated(steps, fluents)
    limits.check("fluents", len(found.order), limits.FLUENTS, "Choose columns with --state or --ignore.")
    coded_columns = {name: steps.columns[name].as_labels() for name in coded}
    columns: list[Cells] = [*found.categories.values(), *coded_columns.values(), *found.flags.values(), steps.action]

    # Only one step of each group of like steps is spelled out in fluents.
    group_of = groups.distinct(columns, len(steps))
    rows = bits.representatives(group_of, int(group_of.max()) + 1)
    action = steps.action.take(rows)
    used = sorted(np.flatnonzero(np.bincount(action.codes)).tolist(), key=lambda code: natural_key(action.names[code]))
    actions = tuple(action.names[code] for code in used)
    action_index = np.zeros(len(action.names), np.intp)
    action_index[used] = np.arange(len(used))
    _check_size(len(rows), len(found.varying) + len(actions))

    totals = _steps_by_key(steps, group_of, len(rows))
    unsorted = Cases(
        fluents=found.varying,
        constants=found.constants,
        unknown_when=found.unknown_when,
        coded={name: column.take(rows) for name, column in coded_columns.items()},
        actions=actions,
        unused_actions=tuple(sorted(set(action.names) - set(actions))),
        states=found.states_at(rows),
        state_of=np.arange(len(rows)),
        action_of=action_index[action.codes],
        steps=totals,
        find_models=lambda: group_of,
    )
    return _merged(unsorted)


def refine(steps: Steps, cases: Cases, fluents: Iterable[Fluent]) -> Cases:
    """The same cases split by more fluents, which follow the others. It costs one light pass over the steps."""
    found = _Evaluated(steps, (fluent for fluent in fluents if not cases.has(fluent)))
    new = [fluent for fluent in found.varying if not cases.has(fluent)]
    if len(new) > _FLUENTS_AT_ONCE:
        return project(steps, [*cases.fluents, *cases.constants, *found.order], list(cases.coded))
    constants, unknown_when = {**cases.constants, **found.constants}, {**cases.unknown_when, **found.unknown_when}
    if not new:
        return replace(cases, constants=constants, unknown_when=unknown_when, find_models=lambda: cases.model_of)

    # A step's key is its model, followed by a bit for each new fluent.
    capacity = len(cases.steps) << len(new)
    keys = cases.model_of.astype(np.min_scalar_type(capacity))
    for fluent in new:
        keys += keys
        keys |= found.holds(fluent)
    totals = _steps_by_key(steps, keys, capacity)
    present = np.flatnonzero(totals)
    _check_size(len(present), cases.variables + len(new))
    models = present >> len(new)
    states = cases.state_of[models]
    new_bits = [present & (1 << place) != 0 for place in reversed(range(len(new)))]
    unsorted = replace(
        cases,
        fluents=(*cases.fluents, *new),
        constants=constants,
        unknown_when=unknown_when,
        coded={name: column.take(states) for name, column in cases.coded.items()},
        states=bits.extended(cases.states.take(states, axis=0), len(cases.fluents), new_bits),
        state_of=np.arange(len(present)),
        action_of=cases.action_of[models],
        steps=totals[present],
        find_models=lambda: (np.cumsum(totals > 0, dtype=np.int32) - 1).take(keys),
    )
    return _merged(unsorted)


def _merged(unsorted: Cases) -> Cases:
    """Sorts and merges what is not yet cases: a state without its digits for each "model", and some of those alike."""
    digits = [
        (column.codes.astype(np.int64) + 1) & (1 << place) != 0
        for column in unsorted.coded.values()
        for place in range(digit_count(column))
    ]
    states, state_of = bits.distinct_rows(bits.extended(unsorted.states, len(unsorted.fluents), digits))
    pairs, model_of_group = bits.distinct_keys(state_of * len(unsorted.actions) + unsorted.action_of)
    group_in_state = bits.representatives(state_of, len(states))
    model_of_group, find_groups = bits.narrowed(model_of_group), unsorted.find_models
    return replace(
        unsorted,
        coded={name: column.take(group_in_state) for name, column in unsorted.coded.items()},
        states=states,
        state_of=pairs // len(unsorted.actions),
        action_of=pairs % len(unsorted.actions),
        steps=np.bincount(model_of_group, unsorted.steps).astype(np.int64),
        find_models=lambda: bits.gathered(model_of_group, find_groups()),
    )


def _check_size(models: int, variables: int) -> None:
    limits.check("distinct cases", models, limits.MODELS, "Leave out columns that make every row unique.")
    limits.check("cells (distinct cases times variables)", models * variables, limits.CELLS)


def _steps_by_key(steps: Steps, keys: Array, capacity: int) -> Array:
    totals = np.zeros(capacity, np.int64)
    np.add.at(totals, keys, 1 if steps.weights is None else steps.weights.astype(np.int64))
    return totals


class _Evaluated:
    """Some fluents over all the steps. The values of one column of categories share its codes."""

    def __init__(self, steps: Steps, fluents: Iterable[Fluent]) -> None:
        self._steps = steps
        self.order: dict[Fluent, None] = {}
        self.flags: dict[Fluent, Flags] = {}
        self.categories: dict[str, Labels] = {}
        self.constants: dict[Fluent, bool] = {}
        self.unknown_when: dict[Formula, Fluent] = {}
        self._sizes: dict[str, Array] = {}
        for fluent in fluents:
            self._add(fluent)
        for gap in list(self.unknown_when.values()):
            self._add(gap)
        self.varying = tuple(fluent for fluent in self.order if fluent not in self.constants)

    def holds(self, fluent: Fluent) -> Array:
        return self.flags[fluent].true if fluent in self.flags else truth(self._steps, fluent).true

    def states_at(self, rows: Array) -> Array:
        """The varying fluents at some steps, packed."""
        planes = np.zeros(((len(self.varying) + 7) // 8, len(rows)), np.uint8)
        bytes_of_rows, bits_of_rows = rows // 8, (1 << rows % 8).astype(np.uint8)
        positions: dict[str, dict[str, int]] = defaultdict(dict)
        for position, fluent in enumerate(self.varying):
            match fluent:
                case Is(Column(name), value) if fluent not in self.flags:
                    positions[name][value] = position
                case _:
                    is_true = self.flags[fluent].packed.take(bytes_of_rows) & bits_of_rows != 0
                    plane, place = divmod(position, 8)
                    planes[plane] |= is_true * np.uint8(1 << place)
        for name, position_of in positions.items():
            column = self.categories[name]
            chosen = np.array([*(position_of.get(value, -1) for value in column.names), -1])[column.codes[rows]]
            bits.set_one_each(planes.T, chosen)
        return np.ascontiguousarray(planes.T)

    def _add(self, fluent: Fluent) -> None:
        if fluent in self.order:
            return
        self.order[fluent] = None
        name = _column_of(fluent)
        column = self._steps.columns.get(name) if name else None
        gap: Fluent | None
        if isinstance(fluent, Is) and isinstance(column, Labels):
            if name not in self.categories:
                self.categories[name] = column
                self._sizes[name] = np.bincount(column.codes.astype(np.intp) + 1, minlength=len(column.names) + 1)
            sizes = self._sizes[name]
            held = int(sizes[column.index[fluent.value] + 1]) if fluent.value in column.index else 0
            gap = Missing(name) if sizes[0] else None
        else:
            flags, gap = self._flags(fluent, name)
            held = int(bits.count(flags.packed))
            if 0 < held < len(self._steps):
                self.flags[fluent] = flags
        if held in (0, len(self._steps)):
            self.constants[fluent] = held > 0
        if gap:
            self.unknown_when[fluent] = gap

    def _flags(self, fluent: Fluent, name: str) -> tuple[Flags, Fluent | None]:
        """Where a fluent is true, and the fluent that says where it is unknown, if it ever is."""
        column = self._steps.columns.get(name) if name else None
        if isinstance(fluent, Flag) and isinstance(column, Flags):
            return Flags(column.size, column.packed), None if column.packed_missing is None else Missing(name)
        true, unknown = truth(self._steps, fluent)
        if unknown is None or not unknown.any():
            return Flags.of(true), None
        missing = None if column is None else column.missing
        is_only_missing = missing is not None and np.array_equal(unknown, missing)
        return Flags.of(true), Missing(name) if is_only_missing else Unknown(fluent)


def _column_of(fluent: Fluent) -> str:
    """Empty for a fluent that is derived from more than one column at one step."""
    match fluent:
        case Flag(name) | Is(Column(name)) | Compare(Column(name)):
            return name
        case _:
            return ""
