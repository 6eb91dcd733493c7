"""Reading text as people save it, and writing files whole or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import LogError, WhenwhyError

PathLike = str | os.PathLike[str]


def encoding_of(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:
        return "ascii"
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=100)
    if not matches:
        raise LogError("this is not text in UTF-8, UTF-16 or Windows-1252")
    return min(matches, key=lambda match: match.encoding == "cp1252").encoding  # which fits almost any bytes


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def read_text(path: PathLike) -> str:
    with naming(path):
        limits.check("bytes", Path(path).stat().st_size, limits.TEXT_BYTES)
        return decode(Path(path).read_bytes())


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong while reading it."""
    try:
        yield
    except (LogError, OSError, EOFError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise LogError(cause if cause.startswith(f"{path}: ") else f"{path}: {cause}") from error


@contextmanager
def replacing(path: PathLike, inputs: Collection[PathLike]) -> Iterator[BinaryIO]:
    """A file whose content takes the place of `path` only once it is all on disk, and never that of an input.

    More inputs may be read while the output is being made, so they are looked at again at the end.
    """
    try:
        _spare(inputs, path)
        if Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        draft = target.with_name(f".whenwhy-{os.urandom(6).hex()}")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    target.open("ab").close()  # honour a read-only file
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _spare(inputs, target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WhenwhyError(f"cannot write {path}: {error.strerror or error}") from error


def write_text(path: PathLike, text: str, inputs: Collection[PathLike]) -> None:
    with replacing(path, inputs) as file:
        file.write(text.encode(errors="backslashreplace"))


def private_file(name: str) -> Path:
    """A file that is kept between runs and that only its owner can read. It is made empty if it is not there."""
    state = Path(os.environ.get("XDG_STATE_HOME", ""))  # its specification says to ignore a relative one
    path = (state if state.is_absolute() else Path.home() / ".local" / "state") / "whenwhy" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    return path


def _spare(inputs: Collection[PathLike], output: PathLike) -> None:
    """An input may be a dataset's folder, which stands for every file in it."""
    if not Path(output).is_file():
        return
    places = [Path(output), *Path(output).resolve().parents]
    for source in filter(Path.exists, map(Path, inputs)):
        if any(map(source.samefile, places)):
            raise WhenwhyError(f"{output} is an input, and writing would destroy it: choose another name")
