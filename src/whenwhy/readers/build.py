"""Turns the records that any reader produces into a Log."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from .. import bits, limits
from ..bits import Array
from ..errors import LogError
from .log import Comparison, Log, Origin, Records, Timeline, natural_key


class Labels(NamedTuple):
    """A column of categories."""

    codes: Array  # -1 where missing
    names: Sequence[str]


class Draft(NamedTuple):
    """Distinct raw rows and their fluents."""

    truths: Mapping[str, Array]  # per fluent, a mask of the records where it holds, or their indices
    action: Labels
    steps: Array
    timeline: Timeline | None
    origin: Origin
    comparisons: Mapping[str, Comparison] = {}
    quantities: Mapping[str, Array] = {}


def build(draft: Draft) -> Log:
    size = len(draft.steps)
    if not size:
        raise LogError("there are no steps in this log")
    limits.check("fluents", len(draft.truths), limits.FLUENTS, "Choose columns with --state or --ignore.")
    held = {name: np.count_nonzero(at) if at.dtype == bool else len(at) for name, at in draft.truths.items()}
    constants = {name: bool(held[name]) for name in sorted(held) if held[name] in (0, size)}

    def position(name: str) -> tuple[object, float, object]:
        test = draft.comparisons.get(name, Comparison(name, "", ""))
        return natural_key(test.column), 0.0 if isinstance(test.value, str) else test.value, natural_key(name)

    fluents = sorted(held.keys() - constants.keys(), key=position)
    names = draft.action.names
    used = sorted(np.flatnonzero(np.bincount(draft.action.codes)).tolist(), key=lambda i: natural_key(names[i]))
    limits.check("distinct rows", size, limits.MODELS)
    limits.check("cells (distinct rows times variables)", size * (len(fluents) + len(used)), limits.CELLS)

    states, state_of = bits.distinct_rows(_pack([draft.truths[name] for name in fluents], size))
    renumbered = np.zeros(len(names), np.int64)
    renumbered[used] = np.arange(len(used))
    pairs, model = bits.distinct_keys(state_of * len(used) + renumbered[draft.action.codes])
    actions = tuple(names[index] for index in used)
    return Log(
        fluents=tuple(fluents),
        constants=constants,
        actions=actions,
        unused_actions=tuple(sorted(set(names) - set(actions))),
        comparisons=dict(draft.comparisons),
        states=states,
        state_of=pairs // len(used),
        action_of=pairs % len(used),
        steps=np.bincount(model, draft.steps).astype(np.int64),
        records=Records(model, draft.steps, dict(draft.quantities)),
        timeline=draft.timeline,
        origin=draft.origin,
    )


def refine(log: Log, comparisons: Iterable[Comparison]) -> Log:
    """The same steps with more thresholds among the fluents, so that a question about them is exact."""
    model, steps, quantities = log.records
    rows = log.states[log.state_of[model]]
    truths = {name: bits.column(rows, index) for index, name in enumerate(log.fluents)}
    truths |= {name: np.full(len(model), value) for name, value in log.constants.items()}
    added = {test.name: test for test in comparisons}
    truths |= {name: test.on(quantities[test.column]) for name, test in added.items()}
    action = Labels(log.action_of[model], log.actions + log.unused_actions)
    return build(Draft(truths, action, steps, log.timeline, log.origin, {**log.comparisons, **added}, quantities))


def episode_names(files: Sequence[str], own: Sequence[str] | None) -> tuple[str, ...]:
    """The episodes' own names where those are unique; else by their files, or as a last resort by number."""
    if own is not None and len(set(own)) == len(own):
        return tuple(own)
    sizes, seen = Counter(files), defaultdict[str, Iterator[int]](count)
    stems = {file: re.sub(r"[^\w-]", "_", PurePath(file).name.partition(".")[0]) for file in sizes}
    inner = own or [str(next(seen[file])) for file in files]
    names = [
        stems[file] if sizes[file] == 1 else f"{stems[file]}-{name}" for file, name in zip(files, inner, strict=True)
    ]
    return tuple(names if len(sizes) > 1 and len(set(names)) == len(names) else map(str, range(len(files))))


def narrow(indices: Array, largest: int) -> Array:
    """Indices in the smallest type that holds them: the timeline has one for every step."""
    return indices.astype(np.min_scalar_type(largest))


def _pack(columns: list[Array], size: int) -> Array:
    packed = np.zeros(((len(columns) + 7) // 8, size), np.uint8)
    for index, at in enumerate(columns):
        bit = np.uint8(1 << (index & 7))
        if at.dtype == bool:
            packed[index >> 3] |= at * bit
        else:
            packed[index >> 3, at] |= bit
    return packed.T
