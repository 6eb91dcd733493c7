"""Parses a JSON file, and hands the document to the reader of its layout."""

import json
from collections import Counter
from typing import Any

from ...errors import LogError
from ..table import Table
from . import traces


class SeveralDocumentsError(LogError):
    """Another begins on a line of its own, as in JSON Lines."""


def parse(data: bytes | str, first_line: int = 1) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise LogError(f"the key {repeated!r} appears twice in one object")
        return members

    try:
        return json.loads(data, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        kind = SeveralDocumentsError if (error.msg, error.colno) == ("Extra data", 1) else LogError
        raise kind(f"{place}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise LogError(f"not valid JSON ({error})") from error


def read(document: Any, name: str) -> Table:
    """Parsed JSON, or the Python objects that it would give."""
    if traces.recognises(document):
        return traces.as_table(traces.from_document(document))
    from ..conversations import layouts
    from . import records

    if layouts.recognises(document):
        return layouts.read(document, name)
    if isinstance(document, list):
        return records.from_records(document)
    if isinstance(document, dict) and (table := records.from_object(document)):
        return table
    raise LogError('found no steps: the top level must hold a list of them, or be an object with a "traces" member')
