"""Columns from JSON values: those of arguments, of results, and of the fields beside the messages."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ... import limits
from ...log.columns import Cells, Flags, Labels, Numbers, natural_key
from ..history import take_or_miss
from ..naming import plain

# However short its values are, a field with such a name holds someone's words.
_PROSE = {"answer", "body", "comment", "content", "input", "instruction", "message", "note", "output", "prompt"}
_PROSE |= {"question", "reply", "response", "subject", "summary", "system", "text", "thought"}
_SIMPLE_CHARACTERS = 64
_SIMPLE_WORDS = 4


def simple_columns(records: Sequence[Any]) -> dict[str, Cells]:
    """The commonest fields that only ever hold a number, a truth value or a few words.

    Prose is kept to the columns that are never saved.
    """
    found: dict[str, dict[int, Any]] = {}
    for row, record in enumerate(records):
        if isinstance(record, Mapping):
            for name, value in record.items():
                if value is not None:
                    found.setdefault(str(name), {})[row] = value
    sizes = Counter({name: len(values) for name, values in found.items() if _is_simple(name, list(values.values()))})
    kept = {name for name, _ in sizes.most_common(limits.CONVERSATION_FIELDS)}
    return {name: _spread(values, len(records)) for name, values in found.items() if name in kept}


def _is_simple(name: str, values: Sequence[Any]) -> bool:
    texts = [value for value in values if not isinstance(value, int | float)]
    if not name.strip() or (texts and plain(name).rpartition("_")[2] in _PROSE):
        return False
    return all(_is_short(text) for text in (name, *texts))


def _is_short(text: object) -> bool:
    return isinstance(text, str) and len(text) <= _SIMPLE_CHARACTERS and len(text.split()) <= _SIMPLE_WORDS


def _spread(values: Mapping[int, Any], size: int) -> Cells:
    places = np.full(size, -1)
    places[list(values)] = np.arange(len(values))
    return take_or_miss(_cells(list(values.values())), places)


def _cells(values: Sequence[Any]) -> Cells:
    if all(isinstance(value, bool) for value in values):
        return flags_of(values)
    if all(isinstance(value, float) or (isinstance(value, int) and abs(value) <= 2**53) for value in values):
        return Numbers(np.array(values, float))
    return labels_of([value if isinstance(value, str) else json.dumps(value) for value in values])


def flags_of(values: Sequence[bool | None]) -> Flags:
    return Flags.of(np.array([bool(value) for value in values]), np.array([value is None for value in values]))


def labels_of(values: Sequence[str]) -> Labels:
    return _coded(values, sorted(set(values), key=natural_key))


def texts_of(values: Sequence[str | None]) -> Labels:
    return _coded(values, [text for text in dict.fromkeys(values) if text is not None])


def _coded(values: Sequence[str | None], names: Sequence[str]) -> Labels:
    codes: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    return Labels(np.array([codes.get(value, -1) for value in values], np.int32), names)
