"""Tells a file's format from its content, and hands it to that format's reader. Each is imported only when needed."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from .. import files, limits
from ..errors import LogError
from . import unpacking
from .formats import minari, records, traces
from .naming import Choices, listing
from .table import Table

_HEAD_BYTES = 1 << 16
_FIRST_LINES = 20  # of JSON Lines, which show whether they are conversations
_EXPORT = "save the log as CSV or Parquet"
_UNREAD = {
    (b"SQLite format 3\0",): f"this is an SQLite database: {_EXPORT}",
    (b"ORC\n", b"ORC\x11", b"ORC\0", b"ORC\x08"): f"this is an ORC file: {_EXPORT}",
    (b"Obj\x01",): f"this is an Avro file: {_EXPORT}",
    (b"MATLAB 5", b"MATLAB 7"): f"this is a MATLAB file: {_EXPORT}",
    (b"version https://git-lfs",): "this is a Git LFS pointer, not the file itself: fetch that with git lfs pull",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): f"this is a pickle, which is never opened: {_EXPORT}",
    (b"\x93NUMPY",): "this is one NumPy array: name the arrays with np.savez(path, obs=..., actions=...)",
    (b"7z\xbc\xaf", b"Rar!\x1a", b"\x04\x22\x4d\x18"): "this is a 7-Zip, RAR or LZ4 archive: unpack it first",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read(path: Path, choices: Choices) -> Table:
    """An empty file gives a table with no columns."""
    if folder := minari.folder_of(path):
        return minari.read(folder)
    with unpacking.plain_file(path) as plain:
        return _read_binary(plain, path.name, choices) or _read_text(plain, path.name, choices)


def from_document(document: Any, name: str) -> Table:
    """Parsed JSON, or the Python objects that it would give."""
    if traces.recognises(document):
        return traces.as_table(traces.from_document(document))
    from .conversations import documents

    if documents.recognises(document):
        return documents.read(document, name)
    if isinstance(document, list):
        return records.from_records(document)
    if isinstance(document, dict) and (table := records.from_object(document)):
        return table
    raise LogError('found no steps: the top level must hold a list of them, or be an object with a "traces" member')


def _read_binary(path: Path, name: str, choices: Choices) -> Table | None:
    head = unpacking.head_of(path, 512)
    for magic, message in _UNREAD.items():
        if head.startswith(magic):
            raise LogError(message)
    if head[8:12] == b"DUCK" and b"\0" in head:
        raise LogError(f"this is a DuckDB database: {_EXPORT}")
    if head[257:262] == b"ustar" and b"\0" in head:
        raise LogError("this is a tar archive: unpack it, and name the folder")
    if head.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        from .formats import columnar

        if head.startswith(b"PAR1"):
            return columnar.read_parquet(path)
        return columnar.read_arrow(path, is_stream=not head.startswith(b"ARROW1"))
    if head.startswith(b"\x89HDF"):
        from .formats import hdf5

        return hdf5.read(path, choices)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        from .formats import sheets

        return sheets.read(path, choices)
    return _read_zip(path, name, choices) if head.startswith(b"PK\3\4") else None


def _read_zip(path: Path, name: str, choices: Choices) -> Table:
    from . import archive
    from .conversations import inspect_logs
    from .formats import arrays

    with archive.open_zip(path) as packed:
        members = [member for member in packed.namelist() if not member.endswith("/") and "__MACOSX" not in member]
        if inspect_logs.is_eval(members):
            with path.open("rb") as file:
                return inspect_logs.read_eval(file, _stem(name))
        if _WORKBOOK_PARTS & set(members):
            from .formats import sheets

            limits.check(
                "bytes once decompressed", sum(part.file_size for part in packed.infolist()), limits.TEXT_BYTES
            )
            return sheets.read(path, choices)
        if all(member.endswith(".npy") for member in members):
            return arrays.read_npz(path, choices)
        if any(member.endswith(".pkl") for member in members):
            raise LogError(f"this is a PyTorch file or another pickle, which is never opened: {_EXPORT}")
        if len(members) > 1:
            raise LogError(f"this zip file holds {listing(members, 3)}: unzip it, and name the folder")
        with packed.open(members[0]) as stream, unpacking.inflated(stream, path) as plain:
            if unpacking.head_of(plain, 2) == b"PK":
                raise LogError("this zip file holds another: unzip it first")
            return _read_binary(plain, members[0], choices) or _read_text(plain, members[0], choices)


def _read_text(path: Path, name: str, choices: Choices) -> Table:
    head = unpacking.head_of(path, _HEAD_BYTES)
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start and len(head) < _HEAD_BYTES:
        return Table({})
    suffixes = {suffix.lower() for suffix in Path(name).suffixes}
    if not suffixes & {".csv", ".tsv"}:
        if (suffixes & {".jsonl", ".ndjson"} and not start.startswith(b"[")) or _begins_with_a_row(start):
            return _read_lines(path, name, json.detect_encoding(head))
        if ".json" in suffixes or start.startswith((b"{", b"[")):
            return _read_json(path, name, json.detect_encoding(head))
        if start.startswith((b"(", b";")):
            from .formats import pddl

            return pddl.read(files.decode(unpacking.whole(path)))
    if start.startswith(b"<"):
        from .events import xes

        if xes.recognises(head):
            with path.open("rb") as file:
                return xes.read(file)
        if start.lower().startswith((b"<?xml", b"<!doctype", b"<html")):
            raise LogError("this is a web page or XML, and no XES event log")
    from .formats import delimited

    return delimited.read(path, choices)


def _read_json(path: Path, name: str, encoding: str) -> Table:
    try:
        document = records.parse_json(unpacking.whole(path))
    except LogError as error:
        if "column 1: not valid JSON (Extra data)" not in str(error):
            raise
        return _read_lines(path, name, encoding)
    return from_document(document, _stem(name))


def _read_lines(path: Path, name: str, encoding: str) -> Table:
    from .conversations import documents

    first = next(records.blocks_of_lines(path, encoding), {})
    opening = records.parse_lines(dict(islice(first.items(), _FIRST_LINES)))
    if not documents.recognises(opening):
        return records.read_lines(path, encoding)
    limits.check("bytes of text", path.stat().st_size, limits.TEXT_BYTES)
    lines = [line for block in records.blocks_of_lines(path, encoding) for line in records.parse_lines(block)]
    return documents.read(lines, _stem(name))


def _begins_with_a_row(start: bytes) -> bool:
    line = start.partition(b"\n")[0].strip()
    return line.startswith(b"{") and line.endswith(b"}") and b'"traces"' not in line.lower() and b"\n{" in start


def _stem(name: str) -> str:
    return name.partition(".")[0] or name
