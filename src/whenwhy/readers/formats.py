"""Tells a file's format from its content, and opens it as traces or as a stream of Arrow batches."""

import io
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from .. import files, limits
from ..errors import LogError
from . import pddl, traces

_HEAD_BYTES = 1 << 20
_BATCH_CELLS = 1 << 24
_READ_AHEAD = 4
_BEST_COMPRESSION = 1032  # that gzip can reach


def minari_folder(path: Path) -> Path | None:
    folders = (path, path / "data", *[path.parent] * (path.suffix == ".hdf5"))
    return next((folder for folder in folders if (folder / "metadata.json").is_file()), None)


def is_archive(path: Path) -> bool:
    with files.naming(path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(4) == b"PK\3\4"


def open_file(path: Path) -> traces.Traces | Iterable[Any]:
    """Arrow is imported only for tables."""
    if folder := minari_folder(path):
        from . import arrays

        return _stream(path, lambda: arrays.from_minari(folder))
    opener, size = _opener(path)
    with _gzip_errors(), opener() as file:
        head = file.read(_HEAD_BYTES)
        if head.count(b"\n") < 3 and not head.startswith((b"PAR1", b"ARROW1", b"{")):  # a very wide table
            head += file.read(limits.LINE_CHARACTERS)
        is_partial = bool(file.read(1))
    if not head.strip():
        raise LogError("the file is empty")
    if head.startswith(b"PAR1"):
        return _stream(path, lambda: _parquet(opener()))
    if head.startswith(b"ARROW1"):
        import pyarrow.ipc

        return _stream(path, lambda: pyarrow.ipc.open_file(opener()).read_all().to_batches(1 << 18))
    if head[0] == 0x80 and head[1:2] in b"\2\3\4\5":
        raise LogError("this is a pickle, which is never opened: save the log as CSV, Parquet or .npz")
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    suffixes = {suffix.lower() for suffix in path.suffixes}
    is_table = bool(suffixes & {".csv", ".tsv"})
    if (suffixes & {".jsonl", ".ndjson"} and not start.startswith(b"[")) or _begins_with_a_row(start):
        return _stream(path, lambda: _json_lines(opener(), json.detect_encoding(head)))
    if (".json" in suffixes or start.startswith((b"{", b"["))) and not is_table:
        document = traces.parse_json(_whole(opener, size))
        if isinstance(document, list):
            return _stream(path, lambda: [table_of(document)])
        return traces.from_document(document)
    if start.startswith((b"(", b";")) and not is_table:
        return pddl.read(files.decode(_whole(opener, size)))
    from . import delimited

    if is_partial:  # end on a whole character
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r"), 0) & (~3 if b"\0" in head else ~0)]
    return _stream(path, lambda: delimited.batches(opener(), files.decode(head), files.encoding_of(head)))


@contextmanager
def arrow_errors() -> Iterator[None]:
    import pyarrow

    try:
        yield
    except MemoryError:
        raise
    except pyarrow.ArrowException as error:
        if "straddl" in str(error):
            raise LogError("a row is far longer than the header allows: is a quotation mark left open?") from error
        raise LogError(f"cannot read this table: {str(error).splitlines()[0]:.300}") from error


@contextmanager
def _gzip_errors() -> Iterator[None]:
    import zlib

    try:
        yield
    except zlib.error as error:
        raise LogError(f"the compressed data is corrupt ({error})") from error


def _stream(path: Path, batches: Callable[[], Iterable[Any]]) -> Iterator[Any]:
    """Each batch is decoded while the one before it is being counted."""
    from concurrent.futures import ThreadPoolExecutor

    with files.naming(path), arrow_errors(), _gzip_errors(), ThreadPoolExecutor(1) as reader:
        source = iter(batches())
        ahead = deque(reader.submit(next, source, None) for _ in range(_READ_AHEAD))
        while (batch := ahead.popleft().result()) is not None:
            ahead.append(reader.submit(next, source, None))
            yield batch


def _opener(path: Path) -> tuple[Callable[[], BinaryIO], int]:
    """A way to read the file from its start, as often as needed, and the most bytes that it can give."""
    piped = None
    if not path.is_file():
        with path.open("rb") as pipe:
            piped = pipe.read(limits.TEXT_BYTES + 1)
        limits.check("bytes from a pipe", len(piped), limits.TEXT_BYTES, "Save the log to a file first.")

    def raw() -> BinaryIO:
        return path.open("rb") if piped is None else io.BytesIO(piped)

    size = path.stat().st_size if piped is None else len(piped)
    with raw() as file:
        if file.read(2) != b"\x1f\x8b":
            return raw, size
    import gzip

    def inflated() -> BinaryIO:
        return cast(BinaryIO, gzip.open(path if piped is None else raw()))

    if size * _BEST_COMPRESSION <= limits.TEXT_BYTES:
        return inflated, size * _BEST_COMPRESSION
    limit = max(limits.TEXT_BYTES, limits.INFLATION * size)
    with _gzip_errors(), inflated() as file:  # nothing is held, so a file that inflates hugely costs no memory
        while file.read(1 << 24):
            limits.check("bytes once decompressed", file.tell(), limit, "Decompress the file first.")
        return inflated, file.tell()


def _whole(opener: Callable[[], BinaryIO], size: int) -> bytes:
    limits.check("bytes once decompressed", size, limits.TEXT_BYTES, "Use CSV or Parquet, which stream.")
    with _gzip_errors(), opener() as file:
        return file.read()


def _parquet(file: BinaryIO) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with file, ParquetFile(file) as table:
        yield from table.iter_batches(min(1 << 18, _BATCH_CELLS // max(1, len(table.schema)) + 1))


def _begins_with_a_row(start: bytes) -> bool:
    line = start[: 1 << 16].partition(b"\n")[0].strip()
    return line.startswith(b"{") and line.endswith(b"}") and b'"traces"' not in line.lower() and b"\n{" in start


def _json_lines(file: BinaryIO, encoding: str) -> Iterator[Any]:
    """Each block infers its own types, so a column may turn from whole numbers to fractions late on."""
    import pyarrow.json

    with io.TextIOWrapper(file, encoding) as text:
        first = 1
        while chunk := text.read(1 << 22):
            lines = (chunk + text.readline(limits.LINE_CHARACTERS)).removesuffix("\n").split("\n")
            limits.check("characters in one line", len(lines[-1]), limits.LINE_CHARACTERS - 1)
            block = {
                number: row for number, line in enumerate(lines, first) if (row := line.strip()) and row[:3] != "```"
            }
            first += len(lines)
            if not (data := "\n".join(block.values()).encode()):
                continue
            try:
                yield pyarrow.json.read_json(io.BytesIO(data), pyarrow.json.ReadOptions(block_size=len(data) + 1))
            except pyarrow.ArrowInvalid:  # Python's slower parser takes the NaN that it writes, or says which line
                yield table_of([traces.parse_json(line.encode(), number) for number, line in block.items()])


def table_of(rows: list[Any]) -> Any:
    """Python records as an Arrow table."""
    import pyarrow

    if (odd := next((index for index, row in enumerate(rows) if not isinstance(row, Mapping)), None)) is not None:
        raise LogError(f"each step must be a JSON object, and one is {rows[odd]!r:.40}")

    names = dict.fromkeys(name for row in rows for name in row)
    return pyarrow.table({str(name): array_of([row.get(name) for row in rows]) for name in names})


def array_of(values: Sequence[Any]) -> Any:
    import pyarrow

    try:
        return pyarrow.array(values)
    except (pyarrow.ArrowException, OverflowError, TypeError):  # mixed types are read as a CSV's cells would be
        return pyarrow.array([None if value is None else str(value) for value in values])
