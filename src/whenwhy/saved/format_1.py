"""Format 1 kept the distinct rows of the state, called records, and their order. They are turned back into steps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import bits
from ..bits import Array
from ..circuit.compiled import Compiled, compile_log
from ..circuit.encoding import Encoding
from ..log.columns import Cells, Flags, Labels, Numbers, natural_key
from ..log.log import Log
from ..log.steps import Episodes, Origin, Role, Steps
from ..logic.glossary import Glossary
from ..logic.phrasing import number_text
from .parts import names, require, typed

_LACKS = "This policy was saved in format 1, which kept no rewards or outcomes: compile its log again."
_MISSING = " is missing"


def restore(saved: Mapping[str, Any], archive: Mapping[str, Array], path: Path) -> tuple[Compiled, Glossary]:
    """Its circuits were not shared, so the log is compiled again, natively."""

    def integers(name: str) -> Array:
        values = archive[name]
        require(values.dtype.kind in "iu" and list(values.shape) == saved["shapes"][name], f"{name} is damaged")
        return values.astype(np.int64)

    origin = typed(saved["origin"], Origin)._replace(files=(str(path),), lacks=_LACKS)
    model, counts = integers("records.model"), integers("records.steps")
    states = archive["log.states"].take(integers("log.state_of")[model], axis=0)
    columns, thresholds = _columns(saved, archive, states)
    action = Labels(integers("log.action_of")[model], names([*saved["actions"], *saved["unused_actions"]]))
    require(action.codes.min() >= 0 and counts.min() > 0, "a record is no step")

    if saved["episodes"] is None:
        records, numbers, weights = np.arange(len(model)), None, counts
        starts, episode_names = np.array([0, len(model)]), ["0"]
    else:
        runs = (integers(f"timeline.run_{part}") for part in ("start", "episode", "step"))
        records, episode, numbers = _in_order(integers("timeline.record"), len(model), *runs)
        require(np.array_equal(np.bincount(records), counts), "its order does not fit its records")
        starts = np.flatnonzero(np.diff(episode, prepend=-1, append=-1))
        weights, every_name = None, names(saved["episodes"])
        episode_names = [every_name[index] for index in episode[starts[:-1]].tolist()]
    are_marked = len(episode_names) > 1 or "episode" in dict(origin.used)
    episodes = Episodes(starts, episode_names, Labels(np.zeros(len(episode_names), np.int8), [origin.name]), are_marked)

    columns = {name: column.take(records) for name, column in columns.items()}
    roles = dict.fromkeys(columns, Role.STATE)
    log = Log.of(Steps(action.take(records), columns, roles, episodes, origin, numbers, weights), thresholds)
    require(np.array_equal(np.sort(log.cases.steps), np.sort(integers("log.steps"))), "its cases are not its records'")
    return compile_log(log, Encoding.parse(typed(saved["encoding"], str)), "native"), typed(saved["glossary"], Glossary)


def _columns(
    saved: Mapping[str, Any], archive: Mapping[str, Array], states: Array
) -> tuple[dict[str, Cells], dict[str, list[float]]]:
    """The state's columns, with a value for each record, and the thresholds on its numbers."""
    size, fluents = len(states), names(saved["fluents"])
    require(states.dtype == np.uint8 and states.shape[1] == (len(fluents) + 7) // 8, "its states are damaged")
    constants = typed(saved["constants"], dict[str, bool])
    unclaimed = dict(zip(fluents, bits.transpose(states, len(fluents)).view(np.uint8), strict=True))
    unclaimed |= {name: bits.pack(np.full(size, value)) for name, value in constants.items()}

    def claim(fluent: str) -> Array:
        return bits.unpack(unclaimed.pop(fluent), size)

    columns: dict[str, Cells] = {}
    thresholds: dict[str, list[float]] = {}
    for index, name in enumerate(names(saved["quantities"])):
        values = archive[f"quantities.{index}"]
        require(values.dtype.kind == "f" and values.shape == (size,), "a quantity is damaged")
        columns[name], thresholds[name] = Numbers(values), []
    categories: dict[str, list[str]] = {}
    for name, _, value in saved["comparisons"]:
        if isinstance(value, str):
            categories.setdefault(typed(name, str), []).append(value)
        else:
            thresholds[name].append(float(value))
            claim(f"{name} < {number_text(value)}")
    for name, labels in categories.items():
        codes = np.full(size, -1, np.int32)
        for code, label in enumerate(labels):
            codes[claim(f"{name} = {label}")] = code
        columns[name] = Labels(codes, labels)
    for name, column in columns.items():
        if column.missing is not None:
            claim(name + _MISSING)

    # What is left are flags, each before the fluent that says where it is missing.
    for name in sorted(unclaimed, key=len):
        if name in unclaimed:
            true, gap = claim(name), unclaimed.get(name + _MISSING)
            is_gap = gap is not None and gap.any() and not (bits.unpack(gap, size) & true).any()
            columns[name] = Flags.of(true, claim(name + _MISSING) if is_gap else None)
    return {name: columns[name] for name in sorted(columns, key=natural_key)}, thresholds


def _in_order(record: Array, dropped: int, start: Array, episode: Array, number: Array) -> tuple[Array, Array, Array]:
    """The record, episode and number of each step, episode by episode.

    `record` has an entry for each row of the log. The others have one for each run of consecutive steps.
    """
    rows = np.flatnonzero(record != dropped)
    run = np.searchsorted(start, rows, side="right") - 1
    episode, number = episode[run], number[run] + rows - start[run]
    require(episode.min() >= 0, "a step is in no episode")
    order = np.lexsort((number, episode))
    if ((np.diff(episode[order]) == 0) & (np.diff(number[order]) == 0)).any():  # then the numbers give no order
        order = np.argsort(episode, kind="stable")
    return record[rows[order]], episode[order], number[order]
