"""Tells the file of questions, or the template, from the logs before it."""

import re
from collections.abc import Sequence
from pathlib import Path

from ... import files

_HEAD_BYTES = 4_096
# A command, a question, or a sentence in which two words follow one another: no row of a log starts so.
_WORDY = re.compile(r"\s*(:\w|```whenwhy|[^,;\t{(<]*\?\s*(#.*)?$|(\S+ )?[^\W\d_]{2,} [^\W\d_]+ [^,;\t]*$)")


def split(inputs: Sequence[str]) -> tuple[list[str], str]:
    """The logs, and the script's name if there is one."""
    *logs, last = inputs
    if logs and (last == "-" or _is_script(Path(last), Path(logs[0]))):
        return logs, last
    return list(inputs), ""


def is_template(name: str, text: str) -> bool:
    return Path(name).suffix.lower() in (".md", ".markdown") or "```whenwhy" in text


def _is_script(path: Path, log: Path) -> bool:
    """By its extension or, where that is the log's own, by its first lines."""
    if path.is_dir():
        return False
    if path.suffix.lower() != log.suffix.lower():
        return True
    lines = _head(path)
    wordy = [line for line in lines if _WORDY.match(line)]
    is_marked = any(line.startswith("```whenwhy") for line in lines)
    return is_marked or (2 * len(wordy) >= len(lines) > 0 and lines[:1] != _head(log)[:1])


def _head(path: Path) -> list[str]:
    """Without blank lines and comments. Nothing, if it is not a file of text."""
    if not path.is_file():
        return []
    with files.naming(path), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode("utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace")
    if "\0" in text:
        return []
    return [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
