"""The steps that a recorder has seen, and the JSON Lines file that it may share with other recorders."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from . import files
from .errors import WhenwhyError
from .log.columns import as_written

Stamp = tuple[int, int, int] | None

_written: dict[Path, Stamp] = {}  # the logs that this program has recorded, as it left them


class Pair(tuple[Any, Any]):
    """A state and the action chosen on it. `facts` are the step's episode, its reward and so on."""

    facts: dict[str, Any]


class Pairs(list[Pair]):
    @property
    def columns(self) -> dict[str, list[Any]]:
        """What `whenwhy.load` reads beside the states and actions."""
        names = dict.fromkeys(name for pair in self for name in pair.facts)
        return {name: [pair.facts.get(name) for pair in self] for name in names}


def plain(value: Any) -> Any:
    """A copy in JSON's types, in which a float32 0.7 is still 0.7."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.floating):
        return as_written(value)
    if hasattr(value, "__array__"):  # NumPy's, or another library's tensor
        array = np.asarray(value)
        if array.dtype.kind == "f" and array.itemsize < 8:
            array = array.astype(str).astype(float)
        return plain(array.tolist()) if array.dtype == object else array.tolist()
    return value if isinstance(value, str | int | float | None) else str(value)


def write(pairs: Pairs, path: files.PathLike, others: Iterable[bytes] = (), first_episode: int = 0) -> None:
    with files.replacing(path, inputs=()) as file:
        file.writelines(others)
        for pair in pairs:
            row = {"episode": None, "state": plain(pair[0]), "action": pair[1], **pair.facts}
            row["episode"] += first_episode
            file.write(json.dumps(row).encode() + b"\n")


class SharedLog:
    """A log from before the recorder was made is replaced. Episodes that others have written since are kept."""

    def __init__(self, path: files.PathLike) -> None:
        self.path = Path(path).resolve()
        if not self.path.parent.is_dir():  # better heard now than after the last episode
            raise WhenwhyError(f"cannot write {path}: its folder does not exist")
        self._outdated = _stamp(self.path)
        if self._outdated is not None and _written.get(self.path) == self._outdated:
            raise WhenwhyError(f"another recorder of this program wrote {path}: delete it, or choose another name")
        self._own_episodes = range(0)

    def update(self, pairs: Pairs) -> None:
        with _alone_in(self.path.parent):
            others = self._others()
            first = max((episode for episode, _ in others), default=-1) + 1
            write(pairs, self.path, (line for _, line in others), first)
            self._own_episodes = range(first, first + max(pair.facts["episode"] for pair in pairs) + 1)
            _written[self.path] = _stamp(self.path)

    def _others(self) -> list[tuple[int, bytes]]:
        if _stamp(self.path) in (None, self._outdated):
            return []
        try:
            with self.path.open("rb") as file:
                lines = [(int(json.loads(line)["episode"]), line) for line in file]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise WhenwhyError(f"something else has written {self.path}: save() the steps elsewhere") from error
        return [(episode, line) for episode, line in lines if episode not in self._own_episodes]


def _stamp(path: Path) -> Stamp:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """The processes of an asynchronous vector environment all close at once."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
