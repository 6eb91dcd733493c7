"""Tells a file's format from its content, and hands it to that format's reader. Each is imported only when needed."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import files
from ..errors import LogError
from . import records, traces, unpacking
from .naming import Choices
from .table import Table

_HEAD_BYTES = 1 << 16
_EXPORT = "save the log as CSV or Parquet"
_UNREAD = {
    (b"SQLite format 3\0",): f"this is an SQLite database: {_EXPORT}",
    (b"ORC\n", b"ORC\x11", b"ORC\0", b"ORC\x08"): f"this is an ORC file: {_EXPORT}",
    (b"Obj\x01",): f"this is an Avro file: {_EXPORT}",
    (b"version https://git-lfs",): "this is a Git LFS pointer, not the file itself: fetch that with git lfs pull",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): f"this is a pickle, which is never opened: {_EXPORT}",
    (b"%PDF-",): "this is a PDF document, not a log",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"): "this is a picture, not a log",
    (b"7z\xbc\xaf", b"Rar!\x1a", b"\x04\x22\x4d\x18"): "this is a 7-Zip, RAR or LZ4 archive: unpack it first",
}


def read(path: Path, choices: Choices, names: Sequence[str]) -> Table:
    """`names` are those of the columns, for a file that has no header. An empty file gives a table with no columns."""
    with unpacking.plain_file(path) as plain:
        return _read_binary(plain, path.name, choices, names) or _read_text(plain, path.name, names)


def is_conversation(document: Any) -> bool:
    return False


def from_document(document: Any, name: str) -> Table:
    """Parsed JSON, or the Python objects that it would give."""
    if isinstance(document, list):
        return records.from_records(document)
    if isinstance(document, dict) and not traces.recognises(document) and (table := records.from_frame(document)):
        return table
    return traces.as_table(traces.from_document(document))


def _read_binary(path: Path, name: str, choices: Choices, names: Sequence[str]) -> Table | None:
    head = unpacking.head_of(path, 512)
    for magic, message in _UNREAD.items():
        if head.startswith(magic):
            raise LogError(message)
    if head[8:12] == b"DUCK" and b"\0" in head:
        raise LogError(f"this is a DuckDB database: {_EXPORT}")
    if head[257:262] == b"ustar" and b"\0" in head:
        raise LogError("this is a tar archive: unpack it, and name the folder")
    if head.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        from . import columnar

        if head.startswith(b"PAR1"):
            return columnar.read_parquet(path)
        return columnar.read_arrow(path, is_stream=not head.startswith(b"ARROW1"))
    return None


def _read_text(path: Path, name: str, names: Sequence[str]) -> Table:
    head = unpacking.head_of(path, _HEAD_BYTES)
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start and len(head) < _HEAD_BYTES:
        return Table({})
    suffixes = {suffix.lower() for suffix in Path(name).suffixes}
    is_table = bool(suffixes & {".csv", ".tsv"})
    if (suffixes & {".jsonl", ".ndjson"} and not start.startswith(b"[")) or _begins_with_a_row(start):
        return records.read_lines(path, json.detect_encoding(head))
    if (".json" in suffixes or start.startswith((b"{", b"["))) and not is_table:
        return from_document(records.parse_json(unpacking.whole(path)), name)
    if start.startswith((b"(", b";")) and not is_table:
        from . import pddl

        return pddl.read(files.decode(unpacking.whole(path)))
    from . import delimited

    return delimited.read(path, names)


def _begins_with_a_row(start: bytes) -> bool:
    line = start.partition(b"\n")[0].strip()
    return line.startswith(b"{") and line.endswith(b"}") and b'"traces"' not in line.lower() and b"\n{" in start
