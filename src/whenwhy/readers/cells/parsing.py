"""The one place where a column's cells become flags, numbers or categories."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import LogError
from ...log.columns import Cells, Flags, Labels, Numbers
from . import arrow, labels, lists, numerals, times
from .context import Context, Parsed, from_numbers

_SPELLINGS = [("false", "true"), ("no", "yes"), ("0", "1"), ("0.0", "1.0"), ("0,0", "1,0"), ("f", "t"), ("n", "y")]
_SPELLINGS += [("off", "on"), ("falsch", "wahr"), ("faux", "vrai"), ("nein", "ja"), ("non", "oui")]
_TRUTHS = {word: float(truth) for pair in _SPELLINGS for truth, word in enumerate(pair)}
_MISSING_NUMBER = labels.MISSING | {"none", "nil", "-", "--", "?", "missing", "unknown"}
_SAMPLE = 256
_IDENTIFIER = r"^([a-zA-Z][\w-]*\d[\w-]*|[0-9a-f-]{24,})$"
# Up to this share of a column's rows, cells of another kind are slips. Past it, the column holds categories.
_STRAY_NUMBERS, _STRAY_FLAGS = 0.5, 0.1


def parse(name: str, column: Any, context: Context) -> Parsed:
    kind = column.type
    if pa.types.is_dictionary(kind) and not arrow.is_text(kind):
        return parse(name, column.cast(kind.value_type), context)
    if pa.types.is_boolean(kind):
        return Parsed({name: arrow.flags(column)})
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        is_moment = pa.types.is_timestamp(kind) or pa.types.is_date(kind)
        return Parsed({name: Numbers(times.from_arrow(column))}, is_time=is_moment)
    if arrow.is_numeric(kind):
        values = arrow.floats(column)
        # Floats would run hashes or bitboards together.
        is_code = not pa.types.is_floating(kind) and (np.abs(values) >= 2**53).any()
        return Parsed({name: names(column) if is_code else from_numbers(values)})
    if arrow.is_list(kind):
        return lists.parse(name, column, context, parse)
    if arrow.is_text(kind):
        return _quickly(name, column) or _Text(name, column, context).parse()
    raise LogError(f"the column {name!r} holds {kind}: convert it, or leave it out with --ignore")


def names(column: Any) -> Labels:
    """Cells as names, whatever they look like."""
    if pa.types.is_floating(column.type):
        return Numbers(arrow.floats(column)).as_labels()
    if pa.types.is_integer(column.type):
        codes, numbers = arrow.encoded(column)
        return Labels(codes, list(map(str, numbers)))
    if not (pa.types.is_dictionary(column.type) and arrow.is_text(column.type)):
        column = arrow.as_text(column)
    return labels.in_use(labels.from_texts(*arrow.encoded(column)))


def has_decimal_commas(columns: Iterable[Any]) -> bool:
    """Whether the first cells of some column have a comma that can only be a decimal one."""
    samples = (arrow.whole(column.slice(0, _SAMPLE)) for column in columns if arrow.is_text(column.type))
    pattern = r"^\s*-?(\d+,(\d{1,2}|\d{4,})|0,\d+)\s*$"
    return any(pc.match_substring_regex(sample.cast(arrow.TEXT), pattern).true_count for sample in samples)


def _quickly(name: str, column: Any) -> Parsed | None:
    """Measurements, timestamps and identifiers, which seldom repeat, in the forms that Arrow reads by itself."""
    if pa.types.is_dictionary(column.type):
        return None
    sample = set(column.slice(0, _SAMPLE).to_pylist()) - {None}
    if len(sample) < _SAMPLE / 4:
        return None
    if all(times.looks_like_time(word.lower()) for word in sample):
        seconds = times.from_iso(column)
        return None if seconds is None else Parsed({name: Numbers(seconds)}, is_time=True)
    if not all(numerals.PLAIN.fullmatch(word.lower()) for word in sample):
        are_identifiers = pc.all(pc.match_substring_regex(column, _IDENTIFIER)).as_py()
        return Parsed({name: Labels(*arrow.encoded(column))}) if are_identifiers else None
    if not numerals.is_beyond_doubt(sample):
        if not all(word.lstrip("-").isdigit() for word in sample):
            return None
        if pc.any(pc.match_substring_regex(column, r"^0\d|\d{16}|\.")).as_py():
            return None
    try:
        return Parsed({name: Numbers(arrow.floats(column))})
    except pa.ArrowInvalid:
        return None


class _Text:
    """A column of text, judged by its distinct cells."""

    def __init__(self, name: str, column: Any, context: Context) -> None:
        self.name, self.context = name, context
        codes, texts = arrow.encoded(column)
        cells = labels.in_use(labels.merged(codes, [None if text is None else labels.tidy(text) for text in texts]))
        self.codes, self.texts = cells.codes, cells.names
        self.lowered = [text.lower() for text in self.texts]
        self.words = set(self.lowered) - _MISSING_NUMBER

    def parse(self) -> Parsed:
        name, words = self.name, self.words
        if words <= _TRUTHS.keys() and not _are_categories(set(self.lowered) - labels.MISSING):
            return Parsed({name: self._flags()})
        if numbers := self._numbers():
            return Parsed({name: numbers})
        if all(map(times.looks_like_time, words)):
            return self._times()
        if cut := next(filter(lists.is_cut_short, self.lowered), None):
            advice = "Save them with .tolist(), or as Parquet or .npz"
            raise self._error(cut, f"NumPy cut the vectors in {name!r} short with '...'. {advice}")
        if any(map(lists.vector_in, words)) and self._are_all(lists.vector_in, "vectors", _STRAY_NUMBERS):
            return self._lists(list(map(lists.vector_in, self.lowered)))
        if all(lists.names_in(word) is not None for word in words):
            return self._lists(list(map(lists.names_in, self.texts)))
        if all(word.startswith("{") and ":" in word for word in words):
            raise LogError(f"{name!r} holds records written as text: give each field a column, or save JSON Lines")
        if not self._are_ranks() and self._are_all(numerals.NUMBER_LIKE.fullmatch, "numbers", _STRAY_NUMBERS):
            raise LogError(f"{name!r} mixes ways of writing numbers, such as decimal points and decimal commas")
        self._are_all({"true", "false", "1", "0"}.__contains__, "true and false", _STRAY_FLAGS)
        return Parsed({name: labels.fold_case(labels.from_texts(self.codes, self.texts), self.context.notes)})

    def _values(self, read: Callable[[str], float]) -> Any:
        return np.array([*(read(word) if word in self.words else np.nan for word in self.lowered), np.nan])

    def _flags(self) -> Flags:
        values = self._values(_TRUTHS.__getitem__)
        missing = np.isnan(values)[self.codes] if np.isnan(values[:-1]).any() else self.codes < 0
        written = dict(zip(self.lowered, self.texts, strict=True))
        pair = next((pair for pair in _SPELLINGS if self.words & set(pair)), _SPELLINGS[0])
        is_capital = any(text[:1].isupper() for text in self.texts)
        false, true = (written.get(word, word.title() if is_capital else word) for word in pair)
        if true.startswith("1"):
            false, true = "0", "1"
        return replace(Flags.of((values == 1)[self.codes], missing), spelling=(false, true))

    def _numbers(self) -> Cells | None:
        try:
            read = numerals.reader_of(self.words, self.context.has_decimal_commas)
        except numerals.AmbiguousError as error:
            word = next((word for word in self.lowered if error.word in word), min(self.words))
            raise self._error(word, f"in {self.name!r}, {error}") from error
        if read is float and numerals.are_codes(self.words):
            self.context.notes.append(f"read {self.name} as codes, since some of them would be equal as numbers")
            return labels.merged(self.codes, [text if text.lower() in self.words else None for text in self.texts])
        return None if read is None else from_numbers(self._values(read)[self.codes])

    def _times(self) -> Parsed:
        words = sorted(self.words)
        try:
            seconds = dict(zip(words, times.from_words(words), strict=True))
        except LogError as error:
            self.context.notes.append(f"did not read {self.name} as a time: {error}")
            return Parsed({self.name: labels.from_texts(self.codes, self.texts)}, is_time=True)
        return Parsed({self.name: Numbers(self._values(seconds.__getitem__)[self.codes])}, is_time=True)

    def _lists(self, values: Sequence[Any]) -> Parsed:
        return lists.parse(self.name, arrow.take(arrow.array_of(values), self.codes), self.context, parse)

    def _are_ranks(self) -> bool:
        """Such as cards, where a few small whole numbers stand beside several short names."""
        others = {word for word in self.words if not numerals.NUMBER_LIKE.fullmatch(word)}
        numbers = self.words - others
        if len(numbers) > 20 or not all(word.isdigit() and len(word) <= 2 for word in numbers):
            return False
        return len(others) > 1 or self._rows_with(others) >= max(2, self._rows_with(numbers) / len(numbers or "1") / 2)

    def _rows_with(self, words: set[str]) -> int:
        return int(np.count_nonzero(np.array([*(word in words for word in self.lowered), False])[self.codes]))

    def _are_all(self, accepts: Callable[[str], object], kind: str, share: float) -> bool:
        """Whether every cell is of a kind. A few that are not are an error, never a new category."""
        strays = {word for word in self.words if not accepts(word)}
        if strays and strays != self.words and self._rows_with(strays) <= share * self._rows_with(self.words):
            word, text = next(pair for pair in zip(self.lowered, self.texts, strict=True) if pair[0] in strays)
            advice = "Correct it, empty it, or leave the column out with --ignore"
            raise self._error(word, f"{self.name!r} holds {kind}, but this cell is {text!r:.40}. {advice}")
        return not strays

    def _error(self, word: str, cause: str) -> LogError:
        return LogError(f"{self.context.locate(int((self.codes == self.lowered.index(word)).argmax()))}: {cause}")


def _are_categories(words: set[str]) -> bool:
    """`n`, `f` and `on` are Booleans only beside their opposites, and `none` may be a third choice."""
    is_lone_letter = any(len(words & pair) == 1 for pair in ({"t", "f"}, {"y", "n"}))
    return is_lone_letter or bool(words & {"on", "off"} and words - {"on", "off"})
