"""Follows a table's episode, step and done columns, keeping only the rows where a run of steps breaks."""

import numpy as np
import pyarrow as pa

from ..bits import Array
from . import cells
from .build import episode_names
from .log import Timeline
from .roles import Roles


class Episodes:
    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._runs: list[tuple[Array, ...]] = []
        self._names: dict[str, int] = {}
        self._rows, self._file, self._last_step, self._ended = 0, -1, np.nan, True

    def add(self, batch: pa.Table, file: int) -> None:
        roles, size = self._roles, len(batch)

        def flagged(columns: list[str]) -> Array:
            flags = [cells.numbers(batch[name].combine_chunks()) == 1 for name in columns]
            result: Array = np.any(flags, axis=0) if flags else np.zeros(size, bool)
            return result

        last = flagged(roles.last)
        step = cells.numbers(batch[roles.step[0]].combine_chunks()) if roles.step else np.full(size, np.nan)
        advance = np.diff(step, prepend=self._last_step)
        follows_an_end = np.append(self._ended, last[:-1])
        is_interleaved = bool(roles.stream and not roles.episode)
        begins = flagged(roles.first) | (not is_interleaved) & (advance < 0)
        begins[0] |= file != self._file
        name = np.zeros(size, np.int64)
        if key := roles.episode or roles.stream:
            codes, names = cells.labels(batch[key[0]].combine_chunks())
            known = [self._names.setdefault(text, len(self._names)) for text in names]
            name = np.array([*known, self._names.setdefault("?", len(self._names)) if codes.min() < 0 else 0])[codes]
        # Steps that count in whole numbers are cited as the table gives them.
        step = np.where((np.floor(step) == step) & (np.abs(step) < 2**53), step, np.nan)
        breaks = begins | follows_an_end | (np.diff(name, prepend=-1) != 0)
        at = np.flatnonzero(breaks | (~np.isnan(step) & (advance != 1)))
        self._runs.append((at + self._rows, begins[at], follows_an_end[at], name[at], step[at], np.full(len(at), file)))
        self._rows, self._file, self._last_step, self._ended = self._rows + size, file, step[-1], last[-1]

    def timeline(self, record: Array, dropped: int, files: list[str]) -> Timeline:
        """`record` gives each row's record, or `dropped` for a row that is no step."""
        start, begins, follows_an_end, name, step, file = map(np.concatenate, zip(*self._runs, strict=True))
        episode = file * max(1, len(self._names)) + name
        if not self._roles.episode:  # within each file and environment, a flag ends one episode and begins the next
            order = np.argsort(episode, kind="stable")
            has_ended = np.append(follows_an_end[1:], True)[order]
            episode[order] = np.cumsum(begins[order] | np.append(True, has_ended[:-1] | (np.diff(episode[order]) != 0)))
        if np.isnan(step).any():
            order = np.argsort(episode, kind="stable")
            lengths = np.diff(start, append=self._rows)[order]
            before = np.cumsum(lengths) - lengths
            step[order] = before - before[np.searchsorted(episode[order], episode[order])]
        has_steps = np.minimum.reduceat(record, start) < dropped  # a row of totals is no episode
        _, first_run, episode = np.unique(episode[has_steps], return_index=True, return_inverse=True)
        owners = [files[index] for index in file[has_steps][first_run].tolist()]
        labels = list(self._names) if self._roles.episode else []
        own = [labels[index] for index in name[has_steps][first_run].tolist()] if labels else None
        names = episode_names(owners, own)
        return Timeline(record, start[has_steps], episode, step[has_steps].astype(np.int64), names)
