"""Opens a zip file, or one of NumPy arrays, without unpickling and without trusting its sizes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import limits
from ..bits import Array
from ..errors import LogError

if TYPE_CHECKING:
    from zipfile import ZipFile


@contextmanager
def open_zip(path: Path) -> Iterator["ZipFile"]:
    import zipfile

    with _damage(), zipfile.ZipFile(path) as archive:
        yield archive


@contextmanager
def open_archive(path: Path) -> Iterator[Mapping[str, Array]]:
    with _damage(), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        members = archive.zip.infolist()
        if not all(member.filename.endswith(".npy") for member in members):
            raise LogError("this zip file is not an .npz archive")
        limits.check("decompressed bytes", sum(member.file_size for member in members), limits.ARRAY_BYTES)
        yield archive


@contextmanager
def _damage() -> Iterator[None]:
    import tokenize
    import zipfile
    import zlib

    kinds = (zipfile.BadZipFile, zlib.error, tokenize.TokenError, SyntaxError, EOFError, ValueError, RuntimeError)
    try:
        yield
    except (*kinds, MemoryError) as error:
        raise LogError(f"the file is truncated or corrupt ({error})") from error
