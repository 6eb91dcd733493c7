"""Reads the action: one column, one-hot columns, the parts of one action, or continuous quantities."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ... import bits, limits
from ...bits import Array
from ...errors import LogError
from ...log import groups
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Role, Steps
from ...logic.phrasing import number_text
from ..cells import labels
from ..cells.context import Context
from ..naming import Choices, listing, whole_of
from ..roles.action_names import action_columns, one_hot_name
from ..roles.names import is_mark
from ..tables import parsed

NO_OP = "none"
# A fractional quantity is a choice among settings if it has few values, or not too many and they repeat.
_FEW_LEVELS, _MOST_LEVELS = 5, 50
_MOST_RANGED = 3  # components of a continuous action that are cut into ranges


class Action(NamedTuple):
    labels: Labels  # missing where a row has none
    columns: list[str]  # the table's
    parts: dict[str, Cells]  # which stay askable


def find(raw: Mapping[str, Any], settled: Mapping[str, Role], choices: Choices, context: Context) -> Action:
    silent = context._replace(notes=[])
    names = action_columns(list(raw), settled, choices) or _find_one_hot(parsed.parse(raw, silent).cells, raw)
    columns = {name: raw[name] for name in names}
    trial = parsed.parse(columns, silent)
    if is_one_hot(trial.cells) and not trial.failures:
        return Action(_one_hot(trial.cells, context), names, {})
    # Unless a column is a vector or a continuous quantity, its cells are names, whatever they look like.
    vectors = {source for name, source in trial.source.items() if name != source and source not in trial.sets}
    worded = [name for name in names if name not in vectors and not is_continuous(trial.cells.get(name))]
    parts = parsed.parse(columns, context, worded).complete()
    if any(map(is_continuous, parts.values())):
        example = next(name for name, part in parts.items() if is_continuous(part))
        ranged = listing(list(parts)[:_MOST_RANGED])
        context.notes.append(
            f"the action is continuous, so it is given as ranges of {ranged}. Ask about others, as in {example} > 0"
        )
        return Action(_ranges(parts), names, parts)
    action = _joined(parts) if len(parts) > 1 else next(iter(parts.values())).as_labels()
    limits.check("actions", len(action.names), limits.FLUENTS)
    action = labels.fold_case(action, context.notes)
    return Action(action, names, parts if len(parts) > 1 else {names[0]: action})


def recut(steps: Steps) -> Steps:
    """Two logs of a continuous action were each cut into ranges of their own. Together they need the same ones."""
    parts = {name: steps.columns[name] for name in steps.having_role(Role.ACTION)}
    if not any(map(is_continuous, parts.values())) or (action := _ranges(parts)).missing is not None:
        return steps
    return replace(steps, action=action)


def is_continuous(column: Cells | None) -> bool:
    if not isinstance(column, Numbers):
        return False
    if np.array_equal(np.floor(column.values), column.values, equal_nan=True):
        return False
    levels = len(bits.distinct(column.values[np.isfinite(column.values)]))
    return levels > min(_MOST_LEVELS, max(_FEW_LEVELS, len(column.values) / 2))


def is_one_hot(parts: Mapping[str, Cells]) -> bool:
    """Fields and components may just as well be switches, so among those exactly one must be set in every row."""
    if len(parts) < 2 or not all(isinstance(part, Flags) for part in parts.values()):
        return False
    if not any("." in name or whole_of(name) != name for name in parts):
        return True
    return not (np.abs(_times_set(parts) - 1) > 0).any()


def _find_one_hot(columns: Mapping[str, Cells], raw: Collection[str]) -> list[str]:
    """In a planning table, the fluents have brackets and the one-hot actions do not."""
    bare = {name: part for name, part in columns.items() if "(" not in name and not is_mark(name)}
    has_fluents = any("(" in name for name in columns)
    if has_fluents and set(bare) <= set(raw) and is_one_hot(bare) and (_times_set(bare) == 1).all():
        return list(bare)
    raise LogError(
        f"cannot tell which column is the action among {listing(raw, 12)}. "
        "Name it with --action, or list them all there if they are one-hot. A file with no header needs --names"
    )


def _times_set(parts: Mapping[str, Cells]) -> Array:
    """For each row, how many of the parts are 1; NaN if all are missing."""
    values = (part.as_numbers().values for part in parts.values())
    times: Array = reduce(lambda total, more: np.fmax(total + more, np.fmax(total, more)), values)
    return times


def _one_hot(parts: Mapping[str, Cells], context: Context) -> Labels:
    """A row with none of them set is a choice too: to do nothing."""
    times = _times_set(parts)
    if (several := times > 1).any():
        row = int(several.argmax())
        names = listing(name for name, part in parts.items() if part.as_numbers().values[row] == 1)
        raise LogError(f"{context.locate(row)}: {names} are all 1, in one-hot action columns")
    codes = np.where(np.isnan(times), -1, len(parts))
    for code, part in enumerate(parts.values()):
        codes[part.as_numbers().values == 1] = code
    is_vector = len(set(map(whole_of, parts))) == 1
    actions = list(map(str, range(len(parts)))) if is_vector else list(map(one_hot_name, parts))
    if idle := np.count_nonzero(codes == len(parts)):
        context.notes.append(f"read the {idle:,} rows with no action set as the action {NO_OP}")
        actions.append(NO_OP)
    return labels.merged(codes, actions)


def _combinations(parts: Sequence[Labels]) -> tuple[Array, list[list[str | None]]]:
    """Each row's combination of values, and the values of each combination."""
    codes = groups.distinct(parts, len(parts[0].codes))
    example = bits.representatives(codes, int(codes.max()) + 1)
    limits.check("actions", len(example), limits.FLUENTS)
    return codes, [[part.names[part.codes[row]] if part.codes[row] >= 0 else None for part in parts] for row in example]


def _joined(parts: Mapping[str, Cells]) -> Labels:
    """A name and its arguments are joined as the paper joins them: `stack_a_b`."""
    codes, combinations = _combinations([part.as_labels() for part in parts.values()])
    present = [words for words in combinations if any(words)]
    if len(set(map(whole_of, parts))) == 1:
        return labels.merged(
            codes, [f"[{', '.join(map(str, words))}]" if any(words) else None for words in combinations]
        )
    # Where a shorter name would stand for two actions, a gap keeps its place, and then each part has its own name.
    styles: tuple[Callable[[list[str | None]], str], ...] = (
        lambda words: "_".join(filter(None, words)),
        lambda words: "_".join(word or NO_OP for word in words),
        lambda words: " ".join(f"{one_hot_name(name)}={word}" for name, word in zip(parts, words, strict=True) if word),
    )
    style = next((style for style in styles if len(set(map(style, present))) == len(present)), styles[-1])
    return labels.merged(codes, [style(words) if any(words) else None for words in combinations])


def _ranges(parts: Mapping[str, Cells]) -> Labels:
    cut = dict(list(parts.items())[:_MOST_RANGED])
    shares = (0.25, 0.5, 0.75) if len(parts) == 1 else (0.5,)
    codes, combinations = _combinations([_in_ranges(name, part, shares) for name, part in cut.items()])
    return labels.merged(codes, [" and ".join(filter(None, words)) or None for words in combinations])


def _in_ranges(name: str, part: Cells, shares: Sequence[float]) -> Labels:
    """Cut at round numbers near these quantiles."""
    if not isinstance(part, Numbers) or not is_continuous(part):
        values = part.as_labels()
        return Labels(values.codes, [f"{name} = {value}" for value in values.names])
    finite = part.values[np.isfinite(part.values)].astype(np.float64)
    spread = float(np.subtract(*np.quantile(finite, (0.9, 0.1)))) or float(np.ptp(finite))
    magnitude = 10.0 ** math.floor(math.log10(spread / 3))
    unit = max(size * magnitude for size in (1, 2, 5) if size * magnitude <= spread / 3 or size == 1)
    cuts = sorted({float(f"{round(value / unit) * unit:.12g}") for value in np.quantile(finite, shares)})
    texts = list(map(number_text, cuts))
    names = [f"{name} < {texts[0]}", *(f"{low} <= {name} < {high}" for low, high in pairwise(texts))]
    codes = np.searchsorted(np.array(cuts, part.values.dtype), part.values, side="right")
    return Labels(np.where(np.isnan(part.values), -1, codes), [*names, f"{name} >= {texts[-1]}"])
