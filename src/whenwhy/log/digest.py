"""A fingerprint of a log, by which a report or a saved policy can be traced to it."""

import hashlib
from pathlib import Path

from .. import files
from .steps import Origin

_BLOCK = 1 << 20


def digest_of(origin: Origin) -> str:
    """The SHA-256 of the log's files, as `cat FILES | sha256sum` gives it. Empty for a pipe or a log in memory."""
    paths = [Path(name) for name in origin.files]
    if origin.digest or not paths or not all(path.is_file() or path.is_dir() for path in paths):
        return origin.digest
    digest = hashlib.sha256()
    for source in paths:
        for path in sorted(filter(Path.is_file, source.rglob("*"))) if source.is_dir() else [source]:
            with files.naming(path), path.open("rb") as file:
                while block := file.read(_BLOCK):
                    digest.update(block)
    return digest.hexdigest()
