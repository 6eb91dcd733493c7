"""Tells a file's format from its content, and hands it to that format's reader. Each is imported only when needed."""

import json
from contextlib import suppress
from pathlib import Path

from .. import files, limits
from ..errors import LogError
from . import unpacking
from .naming import Choices, listing
from .paths import minari_folder
from .table import Table

_HEAD_BYTES = 1 << 16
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
    if folder := minari_folder(path):
        from .formats import minari

        return minari.read(folder)
    with unpacking.plain_file(path) as plain:
        return _read_plain(plain, path.name, choices)


def _read_plain(path: Path, name: str, choices: Choices) -> Table:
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
    return _read_zip(path, name, choices) if head.startswith(b"PK\3\4") else _read_text(path, name, choices)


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

            size = sum(part.file_size for part in packed.infolist())
            limits.check("bytes once decompressed", size, limits.TEXT_BYTES)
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
            return _read_plain(plain, members[0], choices)


def _read_text(path: Path, name: str, choices: Choices) -> Table:
    head = unpacking.head_of(path, _HEAD_BYTES)
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start and len(head) < _HEAD_BYTES:
        return Table({})
    suffixes = {suffix.lower() for suffix in Path(name).suffixes}
    if not suffixes & {".csv", ".tsv"}:
        are_lines = (suffixes & {".jsonl", ".ndjson"} and not start.startswith(b"[")) or _begins_with_a_row(start)
        if are_lines or ".json" in suffixes or start.startswith((b"{", b"[")):
            return _read_json(path, _stem(name), json.detect_encoding(head), bool(are_lines))
        if start.startswith((b"(", b";")):
            from .formats import pddl

            return pddl.read(files.decode(unpacking.whole(path)))
    if start.startswith(b"<"):
        from .events import xes

        if xes.recognises(start):
            with path.open("rb") as file:
                return xes.read(file)
        if start.lower().startswith((b"<?xml", b"<!doctype", b"<html")):
            raise LogError("this is a web page or XML, and no XES event log")
    from .formats import delimited

    return delimited.read(path, choices)


def _read_json(path: Path, name: str, encoding: str, are_lines: bool) -> Table:
    from .formats import documents

    if not are_lines:
        with suppress(documents.SeveralDocumentsError):
            return documents.read(documents.parse(unpacking.whole(path)), name)
    from .formats import json_lines

    return json_lines.read(path, name, encoding)


def _begins_with_a_row(start: bytes) -> bool:
    line = start.partition(b"\n")[0].strip()
    return line.startswith(b"{") and line.endswith(b"}") and b'"traces"' not in line.lower() and b"\n{" in start


def _stem(name: str) -> str:
    return name.partition(".")[0] or name
