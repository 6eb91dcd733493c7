"""Reads a column's cells as Booleans, numbers, categories, vectors or sets of fluents."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..bits import Array
from ..errors import LogError
from .build import Labels
from .log import number_text

TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "on", "1", "1.0", "1,0", "wahr", "vrai", "ja", "oui"], 1.0)
TRUTHS |= dict.fromkeys(["false", "f", "no", "n", "off", "0", "0.0", "0,0", "falsch", "faux", "nein", "non"], 0.0)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"}
_MISSING_NUMBER = _MISSING | {"none", "nil", "-", "--", "?", "missing", "unknown"}
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ]\d{3})+)(,\d+)?(e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d+)?")
_NUMBER_LIKE = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?")
_VECTOR = re.compile(r"(?:array|tensor)?[\[(]+([^\[\]()]*)\]*(?:, *dtype=[\w.]+)?[\])]")


class Flags(NamedTuple):
    true: Array
    missing: Array


class Names(NamedTuple):
    """Cells that each list the true fluents."""

    records: dict[str, Array]


Column = Flags | Labels | Names | Array  # an array holds numbers, NaN where missing


class Rows(NamedTuple):
    """What is known of the distinct rows whose cells are being read."""

    steps: Array
    locate: Callable[[int], str]  # says where one first stands in the source
    notes: list[str]  # for the user, about what was decided


def read(name: str, cells: pa.Array, rows: Rows) -> Iterator[tuple[str, Column]]:
    """A column, or one for each component of a vector."""
    kind = cells.type
    if pa.types.is_boolean(kind):
        yield (name, Flags(_numpy(cells.fill_null(False) if cells.null_count else cells), _numpy(cells.is_null())))
    elif _is_numeric(kind):
        values = _floats(cells)
        # Floats would run hashes or bitboards together.
        is_code = pa.types.is_integer(kind) and np.nanmax(np.abs(values), initial=0) >= 2**53
        yield name, labels(cells) if is_code else _from_numbers(values)
    else:
        yield from (_from_lists if is_list(kind) else _from_text)(name, cells, rows)


def labels(cells: pa.Array) -> Labels:
    """Cells as categories, in which `3`, `3.0` and `[3]` are the same."""
    if is_list(cells.type):
        cells = pa.array([None if row is None else str(np.ravel(row).tolist()) for row in cells.to_pylist()])
    encoded = cells.cast(pa.large_string()).dictionary_encode()
    codes: dict[str, int] = {}
    merged = [
        -1 if (text := _label(cell)) is None else codes.setdefault(text, len(codes))
        for cell in encoded.dictionary.to_pylist()
    ]
    return Labels(np.array([*merged, -1])[_indices(encoded)], list(codes))


def fold_case(column: Labels, rows: Rows) -> Labels:
    """`Hit` and `hit` are one word. Codes such as `Aa` and `aa` stay apart, unless one is a rare slip."""
    weight = np.bincount(column.codes + 1, rows.steps, len(column.names) + 1)[1:]
    usual: dict[str, int] = {}
    kept: list[int] = []
    merged = np.full(len(column.names) + 1, -1)
    for index in np.argsort(-weight, kind="stable").tolist():
        name = column.names[index]
        key = name.casefold().removesuffix(".")
        main = usual.setdefault(key, index)
        if main != index and (
            (len(key) > 2 and key.isalpha()) or (len(key) > 1 and 10 * weight[index] <= weight[main])
        ):
            merged[index] = merged[main]
            rows.notes.append(f"read {name} as {column.names[main]}")
        else:
            merged[index] = len(kept)
            kept.append(index)
    return Labels(merged[column.codes], [column.names[index] for index in kept])


def numbers(cells: pa.Array) -> Array:
    """Cells as numbers, with true as 1; NaN for anything else."""
    try:
        return _floats(cells)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        codes, names = labels(cells)
        values = [float(t) if _PLAIN.fullmatch(t) else TRUTHS.get(t, np.nan) for t in map(str.lower, names)]
        result: Array = np.array([*values, np.nan])[codes]
        return result


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_plain(kind: pa.DataType) -> bool:
    return (
        _is_numeric(kind) or pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    )


def _is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def _numpy(cells: pa.Array) -> Array:
    values: Array = cells.to_numpy(zero_copy_only=False)
    return values


def _indices(encoded: pa.DictionaryArray) -> Array:
    return _numpy(encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices)


def _floats(cells: pa.Array) -> Array:
    return _numpy(cells if cells.type == pa.float32() else cells.cast(pa.float64(), safe=False))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").strip(' \t\r\n"\0')


def _label(cell: str) -> str | None:
    text = " ".join(_tidy(cell).split())
    if single := re.fullmatch(r"\[+ *([^\s,\[\]]+) *\]+", text):
        text = single[1]
    if text.lower() in _MISSING:
        return None
    if whole := re.fullmatch(r"(-?\d+)[.,]0*", text):
        return whole[1]
    return number_text(float(text)) if re.fullmatch(r"-?\d\.\d+[eE][-+]\d+", text) else text


def _from_numbers(values: Array) -> Column:
    true, missing = values == 1, np.isnan(values)
    return Flags(true, missing) if (true | missing | (values == 0)).all() else values


def _from_lists(name: str, cells: pa.Array, rows: Rows) -> Iterator[tuple[str, Column]]:
    items, record = (cells.flatten(), _numpy(pc.list_parent_indices(cells.cast(pa.large_list(cells.type.value_type)))))
    while is_list(items.type):
        items, record = items.flatten(), record[_numpy(pc.list_parent_indices(items))]
    sizes = np.bincount(record, minlength=len(cells))
    if not _is_numeric(items.type):
        if cells.null_count:
            raise LogError(f"{rows.locate(int(_numpy(cells.is_null()).argmax()))}: {name!r} has no list of fluents")
        encoded = items.cast(pa.large_string()).dictionary_encode()
        pairs = np.unique(_indices(encoded).astype(np.int64) * len(cells) + record)
        if len(pairs) < len(items) and sizes.min() == sizes.max():  # a board, whose items repeat, and not a set
            for index in range(sizes[0]):
                yield from _from_text(f"{name}[{index}]", items.take(np.arange(index, len(items), sizes[0])), rows)
            return
        edges = np.searchsorted(pairs, np.arange(len(encoded.dictionary) + 1) * len(cells))
        names = encoded.dictionary.to_pylist()
        yield (name, Names({n: pairs[a:b] % len(cells) for n, a, b in zip(names, edges, edges[1:], strict=False)}))
        return
    width = int(np.bincount(sizes[sizes > 0], minlength=1).argmax())
    if (odd := (sizes != width) & (sizes > 0)).any():
        at = int(odd.argmax())
        raise LogError(
            f"{rows.locate(at)}: {name!r} has {sizes[at]} numbers here and {width} elsewhere. Pad it, or --ignore it"
        )
    values = _floats(items)
    matrix = np.full((width, len(cells)), np.nan, values.dtype)
    matrix[:, sizes > 0] = values.reshape(-1, max(width, 1)).T[:width]
    for index, component in enumerate(matrix):
        yield f"{name}[{index}]" if width > 1 else name, _from_numbers(component)


def _from_text(name: str, cells: pa.Array, rows: Rows) -> Iterator[tuple[str, Column]]:
    try:
        values = _floats(cells)
        # 007 beside 7, or codes too long for a float, are names that only look like numbers.
        is_code = pc.any(pc.match_substring_regex(cells, r"^(0\d+|-?\d{16,})$")).as_py()
        is_lossy = is_code and (
            np.nanmax(np.abs(values)) >= 2**53 or len(np.unique(values)) < pc.count_distinct(cells).as_py()
        )
        yield name, labels(cells) if is_lossy else _from_numbers(values)
        return
    except pa.ArrowInvalid:
        pass
    encoded = cells.dictionary_encode()
    codes = _indices(encoded)
    cased = [_tidy(text) for text in encoded.dictionary.to_pylist()]
    texts = [text.lower() for text in cased]
    weight = np.bincount(codes + 1, rows.steps, len(texts) + 1)[1:]
    present = [index for index, text in enumerate(texts) if text not in _MISSING_NUMBER]

    def mostly(accepts: Callable[[str], object], kind: str, share: float) -> bool:
        """Whether every cell is of a kind. A few that are not are an error, never a new category."""
        strays = [index for index in present if not accepts(texts[index])]
        if strays and weight[strays].sum() <= share * weight[present].sum():
            place = rows.locate(int((codes == strays[0]).argmax()))
            raise LogError(
                f"{place}: {name!r} holds {kind}, but this cell is {cased[strays[0]]!r:.40}. "
                "Correct it, empty it, or leave the column out with --ignore"
            )
        return not strays

    def convert(parse: Callable[[str], float]) -> Column:
        values = np.full(len(texts) + 1, np.nan)
        values[present] = [parse(texts[index]) for index in present]
        return _from_numbers(values[codes])

    words = {texts[index] for index in present}
    is_number = _NUMBER_LIKE.fullmatch
    if words <= TRUTHS.keys() and not _are_categories(set(texts) - _MISSING):
        yield name, convert(TRUTHS.__getitem__)
    elif all(map(_PLAIN.fullmatch, words)):
        yield name, convert(float)
    elif all(map(_DECIMAL_COMMA.fullmatch, words)):
        if all(map(_GROUPED.fullmatch, words)) and (example := min((w for w in words if "," in w), default="")):
            place = rows.locate(int((codes == texts.index(example)).argmax()))
            raise LogError(
                f"{place}: in {name!r}, {example} could have a decimal comma or a thousands separator. "
                "Save the file with decimal points and no separators"
            )
        yield name, convert(lambda text: float(re.sub("[. ]", "", text).replace(",", ".")))
    elif all(map(_GROUPED.fullmatch, words)):
        yield name, convert(lambda text: float(re.sub("[, ']", "", text)))
    elif (unit := _common_unit(words)) and all(
        _NUMBER_LIKE.fullmatch(word.replace(unit, "").strip()) for word in words
    ):
        is_grouped = unit in "$£" and all(_GROUPED.fullmatch(word.replace(unit, "")) for word in words)
        bare = [text.replace(unit, "").replace(",", "" if is_grouped else ",") for text in texts]
        yield from _from_text(name, pa.array(bare).take(encoded.indices), rows)
    elif any(map(_vector, words)) and mostly(_vector, "vectors", 0.5):
        yield from _from_lists(name, pa.array([_vector(text) for text in texts]).take(encoded.indices), rows)
    elif all(re.fullmatch(r"""\[ *(("[^"]*"|'[^']*')[, ]*)*\]""", word) for word in words):
        lists = [[a or b for a, b in re.findall(r""""([^"]*)"|'([^']*)'""", t)] if t else None for t in cased]
        yield from _from_lists(name, pa.array(lists).take(encoded.indices), rows)
    else:
        if mostly(is_number, "numbers", 0.5):
            raise LogError(f"{name!r} mixes ways of writing numbers, such as decimal points and decimal commas")
        if all(word.startswith("{") for word in words):
            raise LogError(f"{name!r} holds records written as text: give each field a column, or save JSON Lines")
        mostly({"true", "false", "1", "0"}.__contains__, "true and false", 0.1)
        yield name, labels(cells)


def _common_unit(words: set[str]) -> str:
    """As in "12%", "$3" or "4.5 km/h"."""
    unit = re.search(r"^[$€£]|(%| ?°[cf]?| [a-z][a-z/2]{0,4})$", min(words))
    return unit[0] if unit and len(words) > 2 else ""


def check_separators(columns: Mapping[str, pa.Array]) -> None:
    """Beside a column with decimal commas, or among bare whole numbers, 1.234 may be a thousand and more."""
    texts = {name: cells.slice(0, 1000) for name, cells in columns.items() if pa.types.is_string(cells.type)}

    def matching(cells: pa.Array, pattern: str) -> int:
        return int(pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0)

    has_commas = any(matching(cells, r"^\s*-?\d+,(\d{1,2}|\d{4,})\s*$") for cells in texts.values())
    for name, cells in texts.items():
        dotted = matching(cells, r"^\s*-?[1-9]\d{0,2}\.\d{3}\s*$")
        if not dotted or matching(cells, r"\d,\d|\.(\d{0,2}|\d{4,})\s*$"):
            continue
        has_fractions = matching(cells, r"\b0\.|\d{4}")
        if has_commas or (dotted >= 10 and not has_fractions and matching(cells, r"^\s*-?\d{1,3}\s*$")):
            raise LogError(
                f"the points in {name!r} could be decimal points or thousands separators"
                f"{', since other columns have decimal commas' * has_commas}. Save the file without separators"
            )


def _are_categories(words: set[str]) -> bool:
    """`n`, `f` and `on` are Booleans only beside their opposites, and `none` may be a third choice."""
    pairs = [{"t", "f"}, {"y", "n"}, {"on", "off"}]
    return any(len(words & pair) == 1 for pair in pairs[:2]) or bool(words & pairs[2] and words - pairs[2])


def _vector(text: str) -> list[float] | None:
    match = _VECTOR.fullmatch(re.sub(r"np\.\w+\(([^()]*)\)|\][\s,]*\[", r"\1 ", text))
    # A half-open interval is a category, and (2.5) is an accountant's negative number.
    if not match or (text[0], text[-1]) in (("(", "]"), ("[", ")")) or re.fullmatch(r"\([\d.]+\)", text):
        return None
    try:
        return [
            TRUTHS[item] if item in ("true", "false") else float(item) for item in re.findall(r"[^\s,;]+", match[1])
        ]
    except ValueError:
        return None
