"""Cells as names: of categories, actions or episodes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...bits import Array
from ...log.columns import Labels
from ...logic.phrasing import number_text

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat", "\\n"}
_SIMPLE = re.compile(r"[A-Za-z][\w-]{4,}|[1-9]\d*|0", re.ASCII)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WRAPPED = re.compile(r"(?:np\.\w+|tensor|array)\(([\w.+-]+)(?:, [^()]*)?\)")  # as a scalar prints itself
_RARE_SLIP = 0.1


def tidy(text: str) -> str:
    """After a separator and a space, a cell keeps its quotation marks."""
    text = unicodedata.normalize("NFKC", _COLOUR.sub("", text)).replace("−", "-").strip(" \t\r\n\0\ufeff")
    if text.endswith(")") and (scalar := _WRAPPED.fullmatch(text)):
        return scalar[1]
    return text[1:-1].strip() if text.count('"') == 2 and text[0] == text[-1] == '"' else text


def from_texts(codes: Array, texts: Sequence[str | None]) -> Labels:
    """`3`, `3.0` and `[3]` are one name, while `1.1` and `1.10` are two."""
    return merged(codes, [None if text is None else _name(text) for text in texts])


def merged(codes: Array, names: Sequence[str | None]) -> Labels:
    """Equal names become one, and None becomes missing."""
    index: dict[str, int] = {}
    new = [-1 if name is None else index.setdefault(name, len(index)) for name in names]
    if len(index) == len(names):
        return Labels(codes, list(index))
    return Labels(np.array([*new, -1], np.min_scalar_type(-len(index) - 1))[codes], list(index))


def in_use(column: Labels) -> Labels:
    """Without the names that no row has."""
    is_used = np.zeros(len(column.names) + 1, bool)
    is_used[column.codes] = True
    return merged(column.codes, [name if used else None for name, used in zip(column.names, is_used, strict=False)])


def fold_case(column: Labels, notes: list[str]) -> Labels:
    """`Hit` and `hit` are one word. Codes such as `Aa` and `aa` stay apart, unless one is a rare slip."""
    keys = [name.casefold().removesuffix(".") for name in column.names]
    if max(Counter(keys).values(), default=0) < 2:
        return column
    rows = np.bincount(column.codes.astype(np.int64) + 1, minlength=len(keys) + 1)[1:]
    usual: dict[str, int] = {}
    names = list(column.names)
    for index in np.argsort(-rows, kind="stable").tolist():
        key = keys[index]
        main = usual.setdefault(key, index)
        is_word = len(key) > 2 and key.isalpha()
        is_slip = len(key) > 1 and rows[index] <= _RARE_SLIP * rows[main]
        if main != index and (is_word or is_slip):
            notes.append(f"read {names[index]} as {names[main]}")
            names[index] = names[main]
    return merged(column.codes, names)


def _name(cell: str) -> str | None:
    if _SIMPLE.fullmatch(cell):
        return cell
    text = " ".join(tidy(cell).split())
    if single := re.fullmatch(r"\[+ *([^\s,\[\]]+) *\]+", text):
        text = single[1]
    if text.lower() in MISSING:
        return None
    if whole := re.fullmatch(r"(-?\d+)[.,]0*", text):
        return whole[1]
    return number_text(float(text)) if re.fullmatch(r"-?\d(\.\d+)?[eE][-+]\d+", text) else text
