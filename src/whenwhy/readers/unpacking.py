"""Makes any input a plain file, so that every reader can seek in it and Arrow can read it without Python's help."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import LogError

_BLOCK = 1 << 22
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_COMPRESSIONS = {  # by the module that opens each
    "gzip": (b"\x1f\x8b",),
    "bz2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "lzma": (b"\xfd7zXZ\0",),
    _ZSTD: (b"\x28\xb5\x2f\xfd",),
}


def head_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


@contextmanager
def plain_file(path: Path) -> Iterator[Path]:
    """The file itself, or a temporary one with what a pipe gives or a compressed file holds."""
    if not path.is_file():
        advice = "Save the log to a file first."
        with (
            path.open("rb") as pipe,
            _copied(pipe, "bytes from a pipe", limits.TEXT_BYTES, advice) as copy,
            plain_file(copy) as plain,
        ):
            yield plain
        return
    head = head_of(path, 16)
    module = next((module for module, magic in _COMPRESSIONS.items() if head.startswith(magic)), None)
    if module is None:
        yield path
        return
    with import_module(module).open(path) as stream, inflated(stream, path) as plain:
        yield plain


def inflated(stream: Any, path: Path) -> Any:
    limit = max(limits.TEXT_BYTES, limits.INFLATION * path.stat().st_size)
    return _copied(stream, "bytes once decompressed", limit, "Decompress the file first.")


@contextmanager
def _copied(stream: Any, what: str, limit: int, advice: str) -> Iterator[Path]:
    with scratch() as path:
        with path.open("wb") as file:
            try:
                while block := stream.read(_BLOCK):
                    limits.check(what, file.tell() + len(block), limit, advice)
                    file.write(block)
            except _corruption() as error:
                raise LogError(f"the compressed data is corrupt ({error})") from error
        yield path


def _corruption() -> tuple[type[Exception], ...]:
    return import_module("zlib").error, import_module("lzma").LZMAError, import_module(_ZSTD).ZstdError


@contextmanager
def scratch() -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="whenwhy-", ignore_cleanup_errors=True) as folder:
        yield Path(folder) / "log"


def whole(path: Path) -> bytes:
    limits.check("bytes of text", path.stat().st_size, limits.TEXT_BYTES, "CSV, JSON Lines and Parquet may be larger.")
    return path.read_bytes()
