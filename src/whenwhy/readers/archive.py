"""Opens a zip of NumPy arrays without unpickling, and without trusting its sizes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .. import limits
from ..bits import Array
from ..errors import LogError


@contextmanager
def open_archive(path: Path) -> Iterator[Mapping[str, Array]]:
    import tokenize
    import zipfile
    import zlib

    damage = (zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, ValueError, RuntimeError, MemoryError)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            members = archive.zip.infolist()
            if not all(member.filename.endswith(".npy") for member in members):
                raise LogError("this zip file is not an .npz archive. Unzip it, or save a workbook as CSV")
            limits.check("decompressed bytes", sum(member.file_size for member in members), limits.ARRAY_BYTES)
            yield archive
    except damage as error:
        raise LogError(f"the file is truncated or corrupt ({error})") from error
