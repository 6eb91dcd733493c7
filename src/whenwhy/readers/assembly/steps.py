"""Takes a log's tables through each stage: the action, the cells, the episodes, and the other roles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ... import limits, progress
from ...bits import Array
from ...errors import LogError
from ...log.columns import Labels
from ...log.steps import Origin, Role, Steps
from .. import history
from ..cells import labels
from ..naming import Choices, find, listing, plain, whole_of
from ..predicates import Predicates
from ..roles.names import END_FLAGS, is_episode, is_no_state, suggests
from ..table import ACTION, EPISODE, STREAM, Table
from ..tables import parsed
from . import actions
from .casting import FRAME, Casting
from .rows import Rows
from .timeline import Timeline

_UNNAMED = (ACTION, EPISODE, STREAM)
_COUNT_NAMES = ("count", "counts", "steps", "n", "freq", "frequency", "weight")


@np.errstate(over="ignore", invalid="ignore")  # a cell may be infinite
def assemble(tables: Sequence[tuple[str, Table]], choices: Choices, origin: Origin, derived: Predicates) -> Steps:
    """Each table comes with the name of its file."""
    progress.report("parsing")
    source = Rows(tables, choices)
    table = source.table
    settled = _settled_roles(table, choices)
    action = actions.find(table.columns, settled, choices, source.context)
    weights = _weights(source, settled, action.labels)
    is_step = _steps_among(source, action, weights)
    settled = {name: Role.DETAIL if role is Role.ACTION else role for name, role in settled.items()}
    settled |= dict.fromkeys(action.parts, Role.ACTION)
    casting = Casting(_parse(source, action, settled, is_step), settled, choices, source.notes)

    progress.report("finding episodes")
    timeline = Timeline(source, casting, is_step, has_order=weights is None)
    uses = {"action": action.columns, **_uses_of_marks(casting, weights is None and not table.is_in_order)}
    chosen = labels.merged(action.labels.codes, [*action.labels.names, *table.unused_actions])
    steps = Steps(chosen, {}, {}, timeline.episodes, origin, timeline.numbers, weights, table.batch_starts)
    if (rows := timeline.rows) is not None:
        casting.keep(rows)
        weights = None if weights is None else weights[rows]
        steps = replace(steps, action=chosen.take(rows), weights=weights, batch_starts=None)

    casting.find_the_rest(steps, _after(action.columns, casting, list(table.columns)))
    if table.has_history:
        casting.add_state(history.columns(steps))
    if weights is None:
        episodes, uses["success"] = timeline.with_outcomes(casting)
        steps = replace(steps, episodes=episodes)
    casting.apply_choices([*table.left_out, *action.columns])
    unread = {**table.left_out, **casting.unreadable()}
    if derived.functions:
        casting.derive(derived, source.context, as_sets=table.lists_fluents)
    casting.finish()

    uses["state"] = casting.having(Role.STATE)
    counts = [name for name in uses["state"] if plain(name) in _COUNT_NAMES]
    if counts and not choices.state and weights is None:
        source.notes.append(f"if {counts[0]} counts aggregated rows, pass --count")
    columns = {name: cells for name, cells in casting.cells.items() if name not in _UNNAMED}
    return replace(
        steps,
        columns=columns,
        roles={name: casting.roles[name] for name in columns},
        origin=_with_decisions(origin, source, casting, uses, unread),
        next_columns=casting.next_columns,
    )


def _settled_roles(table: Table, choices: Choices) -> dict[str, Role]:
    """Those that the format gives, or --episode and --count."""
    settled = dict(table.roles)
    for option, role, patterns in (("episode", Role.EPISODE, choices.episode), ("count", Role.COUNT, choices.weight)):
        found = find(patterns, [name for name in table.columns if name not in _UNNAMED], option)
        if len(found) > 1:
            raise LogError(f"--{option} takes one column, not {listing(found)}")
        for name in found:
            settled = {other: Role.BOOKKEEPING if given is role else given for other, given in settled.items()}
            flags = [flag for flag in (Role.FIRST, *END_FLAGS) if suggests(name, flag)]
            settled[name] = flags[0] if flags and role is Role.EPISODE else role
            if flags:  # then the flag alone marks the episodes
                named = [other for other in table.columns if suggests(other, Role.EPISODE)]
                settled |= dict.fromkeys(named, Role.BOOKKEEPING)
    return settled


def _weights(source: Rows, settled: Mapping[str, Role], action: Labels) -> Array | None:
    name = next((name for name, role in settled.items() if role is Role.COUNT), None)
    if name is None:
        return None
    has_action = action.codes >= 0
    raw = parsed.blanked({name: source.table.columns[name]}, has_action)
    cells = parsed.parse(raw, source.context, or_names=[name]).complete().get(name)
    if cells is None:
        raise LogError(f"{name!r} must be a whole number of steps")
    counts = np.where(has_action, cells.as_numbers().values.astype(np.float64), 0)
    if (odd := ~((counts >= 0) & (counts == np.floor(counts)) & np.isfinite(counts))).any():
        row, written = int(odd.argmax()), cells.as_labels()
        value = written.names[written.codes[row]] if written.codes[row] >= 0 else "an empty cell"
        raise LogError(f"{source.context.locate(row)}: {name!r} must be a whole number of steps, not {value:.40}")
    limits.check("steps", np.minimum(counts, limits.STEPS).sum(), limits.STEPS - 1)
    return counts.astype(np.int64)


def _steps_among(source: Rows, action: actions.Action, weights: Array | None) -> Array:
    """Which rows are steps. The others are counted."""
    is_step: Array = action.labels.codes >= 0
    if not is_step.any():
        raise LogError(f"no row has an action in {listing(action.columns)}")
    source.dropped["no action"] += int((~is_step).sum())
    if weights is not None:
        source.dropped["a count of 0"] += int((is_step & (weights == 0)).sum())
        is_step &= weights > 0
        if not is_step.any():
            raise LogError("there are no steps in this log")
    return is_step


def _parse(source: Rows, action: actions.Action, settled: Mapping[str, Role], is_step: Array) -> parsed.Columns:
    """A row that is no step, such as one of totals, has no say in what kind of column each is."""
    raw = {name: column for name, column in source.table.columns.items() if name not in action.columns} | action.parts
    context = source.context._replace(actions=action.labels.codes)
    keys = [name for name in raw if name not in settled and suggests(name, Role.EPISODE, Role.STREAM)]
    names = [name for name in raw if settled.get(name) is Role.EPISODE or (name in keys and is_episode(name))]
    if is_step.all():
        return parsed.parse(raw, context, names, keys)
    columns = parsed.parse(parsed.blanked(raw, is_step), context, names, keys)
    marks = {name: raw[name] for name in raw if name in names or is_no_state(name)}
    for name, cells in parsed.parse(marks, context._replace(notes=[]), names).cells.items():
        if type(cells) is type(columns.cells.get(name)) or suggests(name, Role.REWARD):
            columns.cells[name], columns.source[name] = cells, columns.source.get(name, name)
    return columns


def _after(action: Sequence[str], casting: Casting, names: list[str]) -> list[str]:
    """The columns to the right of the action, if some to its left may be the state."""
    place = max((at for at, name in enumerate(names) if name in action), default=0)
    has_state = any(name not in casting.roles and name not in action for name in names[:place])
    return names[place + 1 :] if has_state else []


def _uses_of_marks(casting: Casting, has_own_order: bool) -> dict[str, list[str]]:
    return {
        "episode": casting.having(Role.EPISODE) or casting.having(*END_FLAGS, Role.FIRST),
        "count": casting.having(Role.COUNT),
        "order": (casting.having(Role.STEP) or casting.having(Role.TIME)) if has_own_order else [],
    }


def _with_decisions(
    origin: Origin, source: Rows, casting: Casting, uses: Mapping[str, Sequence[str]], unread: Mapping[str, str]
) -> Origin:
    components: dict[str, set[Role]] = {}
    for name, role in casting.roles.items():
        components.setdefault(whole_of(name), set()).add(role)

    def shown(name: str) -> str:
        """A vector is named once if all its components have one role."""
        return whole_of(name) if len(components.get(whole_of(name), ())) == 1 else name

    used = {use: dict.fromkeys(shown(name) for name in names if name not in _UNNAMED) for use, names in uses.items()}
    left_out = {
        shown(name): casting.reasons.get(name, casting.roles[name].value)
        for name in casting.cells
        if casting.roles[name] not in (Role.STATE, *FRAME) and name not in _UNNAMED
    }
    return origin._replace(
        used=tuple((use, listing(names, 8 if use == "state" else 3)) for use, names in used.items() if names),
        left_out=tuple({**unread, **left_out}.items()),
        dropped=tuple((count, reason) for reason, count in source.dropped.items() if count),
        notes=tuple(dict.fromkeys([*origin.notes, *source.notes])),
    )
