"""The one place that turns tables into `Steps`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import limits, progress
from ..bits import Array
from ..errors import LogError
from ..log.columns import Cells, Flags, Labels, Numbers
from ..log.steps import Episodes, Origin, Role, Steps
from . import actions, content, episodes, joining, parsed, paths, predicates, roles
from .cells import labels
from .cells.context import Context
from .naming import Choices, find, listing, matching, plain, whole_of
from .outcomes import Outcomes
from .predicates import Predicates
from .table import ACTION, EPISODE, STREAM, Table

_SHAPING_ROLES = (Role.ACTION, Role.EPISODE, Role.COUNT)


def assemble(
    tables: Sequence[tuple[str, Table]],
    choices: Choices = Choices(),
    origin: Origin = Origin(),
    derived: Predicates = Predicates(),
) -> Steps:
    """Each table comes with the name of its file."""
    return _Assembly(tables, choices, origin).steps(derived)


class _Assembly:
    def __init__(self, tables: Sequence[tuple[str, Table]], choices: Choices, origin: Origin) -> None:
        self.choices, self.origin = choices, origin
        tables = [(file, _prepared(table, choices)) for file, table in tables if table.size]
        if not tables:
            raise LogError("there are no steps in this log")
        self.files = [file for file, _ in tables]
        self.file_starts = np.cumsum([0, *(table.size for _, table in tables)])
        self.table = joining.join([table for _, table in tables])
        self.notes = [*origin.notes, *self.table.notes]
        self.dropped = Counter(self.table.dropped)
        self.left_out = dict(self.table.left_out)
        self.has_commas = _has_decimal_commas(self.table)

    def context(self, rows: Array | None = None, action: Array | None = None) -> Context:
        """For the parsing of these rows of the table."""

        def locate(index: int) -> str:
            row = index if rows is None else int(rows[index])
            file = int(np.searchsorted(self.file_starts, row, side="right")) - 1
            place = f"data row {row - self.file_starts[file] + 1:,}"
            return f"{self.files[file]}, {place}" if len(self.files) > 1 else place

        return Context(locate, self.notes, self.has_commas, action)

    def steps(self, derived: Predicates) -> Steps:
        progress.report("parsing")
        raw, choices = dict(self.table.columns), self.choices
        settled = self.settled_roles(list(raw))
        action, action_cells = self.action(raw, settled)
        is_step = action.codes >= 0
        if not is_step.any():
            raise LogError(f"no row has an action in {listing(self.action_names)}")
        self.dropped["no action"] += len(is_step) - np.count_nonzero(is_step)
        weights = self.weights(raw, settled, is_step)
        if weights is not None:
            self.dropped["a count of 0"] += np.count_nonzero(is_step & (weights == 0))
            is_step &= weights > 0
            if not is_step.any():
                raise LogError("there are no steps in this log")
        kept = None if is_step.all() else np.flatnonzero(is_step)

        raw = {name: column for name, column in raw.items() if name not in self.action_names} | action_cells
        as_names = [name for name in raw if settled.get(name) is Role.EPISODE or _may_name_episodes(name, settled)]
        context = self.context(kept, action.codes if kept is None else action.codes[kept])
        columns = parsed.parse(raw if kept is None else parsed.take(raw, kept), context, as_names)
        settled |= dict.fromkeys(action_cells, Role.ACTION)
        settled = {name: settled[source] for name, source in columns.source.items() if source in settled}
        known = [*columns.cells, *columns.sets, *columns.failures, *self.left_out, *self.action_names]
        ignored = self.chosen(choices.ignore, known, "ignore", columns)
        chosen = self.chosen(choices.state, known, "state", columns)
        named = [name for name in chosen if any("*" not in p and matching(p, [name]) for p in choices.state)]
        settled |= {name: Role.IGNORED for name in ignored if settled.get(name) not in _SHAPING_ROLES}
        free = {name: Role.STATE for name in named if not roles.suggests(name, Role.STEP, Role.TIME)}
        sets = dict.fromkeys(
            columns.parts_of([s for s in columns.sets if not roles.find_others_by_name(s)]), Role.STATE
        )
        marks = roles.find_marks(columns.cells, sets | free | settled, columns.times)
        for name in as_names:  # a `run` or a `plan` that is no episode after all
            if name in columns.cells and marks.roles.get(name) not in (Role.EPISODE, Role.STREAM):
                again = parsed.parse(
                    {name: raw[name]} if kept is None else parsed.take({name: raw[name]}, kept), context
                )
                columns.cells[name] = again.cells.get(name, columns.cells[name])

        progress.report("finding episodes")
        everywhere = self.on_every_row(raw, columns, marks, is_step)
        signals = self.signals(everywhere, marks, has_order=weights is None)
        arrangement = episodes.arrange(signals)
        self.notes += arrangement.notes
        order, all_starts, numbers = arrangement.order, arrangement.starts, arrangement.numbers
        rows, starts, has_steps = order, all_starts, np.ones(len(arrangement.names), bool)
        if kept is not None:
            in_order = is_step if order is None else is_step[order]
            if numbers is None:
                numbers = np.arange(len(is_step)) - np.repeat(all_starts[:-1], np.diff(all_starts))
            lengths = np.add.reduceat(in_order, all_starts[:-1], dtype=np.int64)
            has_steps = lengths > 0
            rows, numbers = (kept if order is None else order[in_order]), numbers[in_order]
            starts = np.cumsum([0, *lengths[has_steps]])
        among_kept = None if order is None else rows if kept is None else (np.cumsum(is_step) - 1)[rows]
        cells = columns.cells if among_kept is None else {n: c.take(among_kept) for n, c in columns.cells.items()}
        action = _in_rows(action, rows)
        is_marked = weights is None and (
            len(starts) > 2
            or signals.episode is not None
            or signals.is_last is not None
            or signals.is_first is not None
        )

        role = dict(marks.roles)
        reasons = dict(marks.spare)
        role |= {name: Role.OUTCOME if why == "an outcome" else Role.BOOKKEEPING for name, why in reasons.items()}
        rest = {name: column for name, column in cells.items() if name not in role}
        role |= roles.find_others(rest, starts if is_marked else None)
        for source in columns.sets:
            if found := roles.find_others_by_name(source):
                role |= {name: found for name in columns.parts_of([source]) if name not in role or name in rest}
        following = roles.find_next(cells, [name for name in rest if name not in role], starts)
        role |= dict.fromkeys(following, Role.NEXT)
        guessed = [name for name in cells if name not in role]
        role |= dict.fromkeys(guessed, Role.STATE)
        if len(guessed) > 1 and not choices.state and not derived.functions:
            for name in guessed:
                if content.is_identifier(cells[name], action.codes):
                    role[name], reasons[name] = Role.BOOKKEEPING, "different in every row, like an identifier"
        batch_starts = self.table.batch_starts if rows is None else None
        if self.table.has_history:
            from . import history

            past = history.columns(action, starts, batch_starts)
            cells |= past
            role |= {name: Role.STATE for name in past}
        if choices.state:
            self.choose_state(role, reasons, list(cells), columns)
        for name in [name for name in cells if role[name] is Role.STATE and content.is_empty(cells[name])]:
            role[name], reasons[name] = Role.IGNORED, "empty"
        self.excuse_failures(columns, ignored, chosen)

        if derived.functions:
            self.derive(derived, cells, role, reasons, columns)
        state = [name for name in cells if role[name] is Role.STATE]
        limits.check("fluents", len(state), limits.FLUENTS, "Choose columns with --state or --ignore.")
        if len(state) == 1 and roles.is_whole_state(state[0]):
            for name in [*state, *(name for name, now in following.items() if now == state[0])]:
                cells[name] = parsed.as_code(cells[name])

        finals = {name: _in_rows(column, order) for name, column in everywhere.items() if name in role}
        whole = Outcomes(finals, role, all_starts)
        verdict = Outcomes(cells, role, starts).success()
        returns = whole.returns()
        returns = Outcomes(cells, role, starts).returns() if returns is None else returns[has_steps]
        first_rows = starts[:-1] if rows is None else rows[starts[:-1]]
        if self.table.returns is not None:
            returns = self.table.returns[first_rows]
        ending = whole.ending()
        names = [name for name, has in zip(arrangement.names, has_steps, strict=True) if has]
        found_episodes = Episodes(starts, names, signals.file.take(first_rows), is_marked)
        if weights is None:
            found_episodes = replace(
                found_episodes,
                ending=ending and labels.in_use(ending.take(has_steps)),
                success=verdict and verdict[1],
                returns=returns,
            )

        short = parsed.short_names(state, [name for name in cells if role[name] is not Role.STATE])
        shown = [name for name in cells if name not in (ACTION, EPISODE, STREAM)]
        order_by = marks.having(Role.STEP) or marks.having(Role.TIME)
        uses = {
            "action": self.action_names,
            "episode": marks.having(Role.EPISODE) or marks.having(*roles.END_FLAGS, Role.FIRST),
            "count": marks.having(Role.COUNT),
            "order": order_by if weights is None and not self.table.is_in_order else [],
            "success": [verdict[0]] if verdict else [],
            "state": [short.get(name, name) for name in state],
        }
        reasons = {n: reasons.get(n, role[n].value) for n in shown if role[n] not in (Role.STATE, *_SHAPING_ROLES)}
        counts = [
            name for name in state if plain(name) in ("count", "counts", "steps", "n", "freq", "frequency", "weight")
        ]
        if counts and not choices.state and weights is None:
            self.notes.append(f"if {counts[0]} counts aggregated rows, pass --count")
        origin = self.origin._replace(
            used=_used(uses, list(cells)),
            left_out=tuple((self.left_out | _by_vector(reasons, list(cells))).items()),
            dropped=tuple((int(count), reason) for reason, count in self.dropped.items() if count),
            notes=tuple(dict.fromkeys(self.notes)),
        )
        action = labels.merged(action.codes, [*action.names, *self.table.unused_actions])
        return Steps(
            action,
            {short.get(name, name): cells[name] for name in shown},
            {short.get(name, name): role[name] for name in shown},
            found_episodes,
            origin,
            _own_numbers(numbers, starts),
            None if weights is None else weights if rows is None else weights[rows],
            batch_starts,
            {short.get(now, now): name for name, now in following.items() if now in state},
        )

    def settled_roles(self, names: list[str]) -> dict[str, Role]:
        settled = dict(self.table.roles)
        for option, role, patterns in (
            ("episode", Role.EPISODE, self.choices.episode),
            ("count", Role.COUNT, self.choices.weight),
        ):
            found = find(patterns, names, option)
            if len(found) > 1:
                raise LogError(f"--{option} takes one column, not {listing(found)}")
            for name in found:
                settled = {other: Role.BOOKKEEPING if given is role else given for other, given in settled.items()}
                is_flag = role is Role.EPISODE and roles.suggests(name, Role.FIRST, *roles.END_FLAGS)
                settled[name] = role
                if is_flag:
                    settled[name] = Role.FIRST if roles.suggests(name, Role.FIRST) else Role.DONE
        return settled

    def action(self, raw: dict[str, Any], settled: dict[str, Role]) -> tuple[Labels, dict[str, Cells]]:
        """The action, and the columns that stay askable beside it."""
        context = self.context()
        names = roles.action_columns(list(raw), settled, self.choices)
        if not names:
            candidates = parsed.parse(raw, context._replace(notes=[]))
            names = actions.find_one_hot(candidates.cells)
        self.action_names = names
        settled |= {name: Role.DETAIL for name, role in settled.items() if role is Role.ACTION and name not in names}
        columns = {name: raw[name] for name in names}
        parts = parsed.parse(columns, context._replace(notes=[]))
        if actions.is_one_hot(parts.cells) and not parts.failures:
            return actions.read(parts.cells, context), {}
        # Unless a column is a vector or a continuous quantity, its cells are names, whatever they look like.
        quantities = {
            source
            for name, source in parts.source.items()
            if name != source and source not in parts.sets or actions.is_continuous(parts.cells[name])
        }
        parts = parsed.parse(columns, context, [name for name in names if name not in quantities])
        for error in parts.failures.values():
            raise error
        action = actions.read(parts.cells, context)
        if len(parts.cells) == 1 and not quantities:
            return action, {names[0]: action}
        return action, parts.cells

    def weights(self, raw: Mapping[str, Any], settled: Mapping[str, Role], is_step: Array) -> Array | None:
        for name in [name for name, role in settled.items() if role is Role.COUNT]:
            context = self.context()
            columns = parsed.parse({name: raw[name]}, context)
            for error in columns.failures.values():
                raise error
            cells = next(iter(columns.cells.values()))
            counts = np.where(is_step, cells.as_numbers().values.astype(np.float64), 0)
            if (odd := ~((counts >= 0) & (counts == np.floor(counts)) & np.isfinite(counts))).any():
                row = int(odd.argmax())
                written = cells.as_labels().take(np.array([row]))
                value = written.names[written.codes[0]] if written.missing is None else "an empty cell"
                raise LogError(f"{context.locate(row)}: {name!r} must be a whole number of steps, not {value:.40}")
            limits.check("steps", counts.sum(), limits.STEPS - 1)
            return counts.astype(np.int64)
        return None

    def chosen(self, patterns: Sequence[str], known: list[str], option: str, columns: parsed.Columns) -> list[str]:
        if self.table.has_history:
            patterns = [
                pattern
                for pattern in patterns
                if matching(pattern, known) or not pattern.startswith(("previous", "already"))
            ]
        found = find(patterns, known, option)
        return [*found, *columns.parts_of([name for name in found if name in columns.sets])]

    def choose_state(
        self, role: dict[str, Role], reasons: dict[str, str], names: list[str], columns: parsed.Columns
    ) -> None:
        """A `*` picks among the columns that would be state anyway, if it fits any of those."""
        chosen: set[str] = set()
        for pattern in self.choices.state:
            found = matching(pattern, [*names, *columns.sets])
            found = [name for name in [*found, *columns.parts_of(set(found) & set(columns.sets))] if name in role]
            chosen.update(("*" in pattern and [name for name in found if role[name] is Role.STATE]) or found)
        for name in names:
            if name in chosen and role[name] not in (*_SHAPING_ROLES, Role.IGNORED):
                role[name] = Role.STATE
            elif role[name] is Role.STATE:
                role[name], reasons[name] = Role.IGNORED, "not in --state"

    def excuse_failures(self, columns: parsed.Columns, ignored: Collection[str], chosen: Collection[str]) -> None:
        """A column that cannot be parsed stops the reading only if it would have been state."""
        for name, error in columns.failures.items():
            given = self.table.roles.get(name)
            is_state = given is Role.STATE or (given is None and not roles.is_no_state(name))
            if name in ignored:
                self.left_out[name] = "ignored"
            elif name in chosen or (is_state and not self.choices.state):
                raise error
            else:
                self.left_out[name] = f"unreadable: {str(error).split('. ')[0]}"

    def on_every_row(
        self, raw: Mapping[str, Any], columns: parsed.Columns, marks: roles.Marks, is_step: Array
    ) -> dict[str, Cells]:
        """The marks, also of rows that are no step: such a row may still end an episode, and have its last reward."""
        wanted = (Role.EPISODE, Role.STREAM, Role.STEP, Role.TIME, Role.FIRST, Role.REWARD, *roles.END_FLAGS)
        found = {name: columns.cells[name] for name in marks.having(*wanted)}
        if is_step.all():
            return found
        others = np.flatnonzero(~is_step)
        as_names = [name for name in found if isinstance(found[name], Labels)]
        theirs = parsed.parse(
            parsed.take({n: raw[n] for n in found if n in raw}, others),
            self.context(others)._replace(notes=[]),
            as_names,
        ).cells
        blank = Flags.of(np.zeros(len(others), bool), np.ones(len(others), bool))
        back = np.argsort(np.argsort(~is_step, kind="stable"))
        for name, column in found.items():
            rest = theirs.get(name, blank)
            found[name] = joining.join_cells([column, rest if name in as_names else rest.as_numbers()]).take(back)
        for name in marks.having(Role.REWARD):  # but a row of totals has none
            belongs = is_step.copy()
            for mark in marks.having(Role.EPISODE, Role.STEP, *roles.END_FLAGS):
                missing = found[mark].missing
                belongs |= True if missing is None else ~missing
            found[name] = Numbers(np.where(belongs, found[name].as_numbers().values, np.nan))
        return found

    def signals(self, cells: Mapping[str, Cells], marks: roles.Marks, has_order: bool) -> episodes.Signals:
        def numbers(role: Role) -> Array | None:
            found = [] if self.table.is_in_order and role is Role.TIME else marks.having(role)
            return cells[found[0]].as_numbers().values if found else None

        def any_of(*wanted: Role) -> Array | None:
            flags = [cells[name].as_numbers().values == 1 for name in marks.having(*wanted)]
            return np.logical_or.reduce(flags) if flags else None

        codes = np.arange(len(self.files), dtype=np.min_scalar_type(-len(self.files)))
        file = Labels(np.repeat(codes, np.diff(self.file_starts)), paths.labels_of(self.files))
        if not has_order:
            return episodes.Signals(Labels(np.zeros_like(file.codes), file.names))
        return episodes.Signals(
            file,
            next((cells[name].as_labels() for name in marks.having(Role.EPISODE)), None),
            [cells[name].as_labels() for name in marks.having(Role.STREAM)],
            numbers(Role.STEP),
            numbers(Role.TIME),
            any_of(*roles.END_FLAGS),
            any_of(Role.FIRST),
            any(map(paths.partitions_of, self.files)),
        )

    def derive(
        self,
        derived: Predicates,
        cells: dict[str, Cells],
        role: dict[str, Role],
        reasons: dict[str, str],
        columns: parsed.Columns,
    ) -> None:
        state = [name for name in cells if role[name] is Role.STATE]
        grouped: dict[str, dict[str, Cells]] = {}
        for name in state:
            grouped.setdefault(columns.source.get(name, name), {})[name] = cells[name]
        short = parsed.short_names(grouped, [])
        size = Table(cells).size
        states = predicates.raw_states({short.get(n, n): parts for n, parts in grouped.items()}, columns.sets, size)
        table = _prepared(Table(predicates.evaluate(derived.functions, states), is_in_order=True), Choices())
        new = parsed.parse(table.columns, self.context())
        for error in new.failures.values():
            raise error
        if not derived.keep_columns:
            role |= dict.fromkeys(state, Role.IGNORED)
            reasons |= dict.fromkeys(state, "replaced by the predicates")
        cells |= new.cells
        role |= dict.fromkeys(new.cells, Role.STATE)


def _prepared(table: Table, choices: Choices) -> Table:
    if all(isinstance(column, Cells) for column in table.columns.values()):
        return table
    from . import shaping
    from .cells import arrow

    with arrow.errors():
        return shaping.shaped(table, choices)


def _has_decimal_commas(table: Table) -> bool:
    raw = [column for column in table.columns.values() if not isinstance(column, Cells)]
    if not raw:
        return False
    from .cells import parsing

    return parsing.has_decimal_commas(raw)


def _may_name_episodes(name: str, settled: Mapping[str, Role]) -> bool:
    return name not in settled and roles.suggests(name, Role.EPISODE, Role.STREAM)


def _in_rows(column: Any, rows: Array | None) -> Any:
    return column if rows is None else column.take(rows)


def _own_numbers(numbers: Array | None, starts: Array) -> Array | None:
    if numbers is None:
        return None
    counted = np.arange(len(numbers)) - np.repeat(starts[:-1], np.diff(starts))
    return None if np.array_equal(numbers, counted) else np.clip(numbers, -(2**53), 2**53).astype(np.int64)


def _by_vector(reasons: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """A vector is named once if the same holds of all its components."""
    kinds: dict[str, set[str | None]] = {}
    for name in names:
        kinds.setdefault(whole_of(name), set()).add(reasons.get(name))
    return {whole_of(name) if len(kinds.get(whole_of(name), ())) == 1 else name: why for name, why in reasons.items()}


def _used(uses: Mapping[str, Sequence[str]], names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    listed = {
        use: [name for name in _by_vector(dict.fromkeys(columns, use), names) if name not in (ACTION, EPISODE, STREAM)]
        for use, columns in uses.items()
    }
    return tuple((use, listing(columns, 8 if use == "state" else 3)) for use, columns in listed.items() if columns)
