"""Numbers as people write them: with decimal commas, thousands separators or a unit."""

import re
from collections.abc import Callable, Collection

from ...errors import LogError

PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)", re.ASCII)
NUMBER_LIKE = re.compile(r"(?!\d+\.\d\d?\.)[-+]?([\d.,]*\d(e[-+]?\d+)?|inf)")  # but no version such as 1.2.3
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ]\d{3})+)(,\d+)?(e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d+)?")
_THOUSANDS_OR_FRACTION = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_ACCOUNTANTS_MINUS = re.compile(r"^(?:\((\d[\d,]*\.\d+|\d+)\)|([\d.,]+)-)$")
_UNIT = re.compile(r"^[$€£]|(%| ?€| ?°[cf]?| [a-z][a-z/2]{0,4})$")


class AmbiguousError(LogError):
    def __init__(self, word: str, readings: str) -> None:
        super().__init__(f"{word} could have {readings}. Save the file with decimal points and no thousands separators")
        self.word = word


def reader_of(words: Collection[str], has_decimal_commas: bool) -> Callable[[str], float] | None:
    """The one way in which all these lower-case words are numbers, if there is one."""
    if all(map(PLAIN.fullmatch, words)):
        _check_points(words, has_decimal_commas)
        return float
    is_grouped = all(map(_GROUPED.fullmatch, words))
    if all(map(_DECIMAL_COMMA.fullmatch, words)):
        if is_grouped and not has_decimal_commas and (with_commas := [word for word in words if "," in word]):
            raise AmbiguousError(min(with_commas), "a decimal comma or a thousands separator")
        return lambda word: float(re.sub("[. ]", "", word).replace(",", "."))
    if is_grouped:
        return _without_separators
    signed = {word: _ACCOUNTANTS_MINUS.sub(r"-\1\2", word) for word in words}
    if any(word != plain for word, plain in signed.items()):
        read = reader_of(set(signed.values()), has_decimal_commas)
        return None if read is None else lambda word: read(signed[word])
    return _reader_with_unit(words, has_decimal_commas)


def is_beyond_doubt(words: Collection[str]) -> bool:
    """Whether some of a column's plain numbers show that its points, if it has any, are decimal points."""
    return any("." in word and not _THOUSANDS_OR_FRACTION.fullmatch(word) for word in words)


def are_codes(words: Collection[str]) -> bool:
    """Whether plain numbers would run together as floats: 007 and 7, long identifiers, or versions 1.1 and 1.10."""
    if all(word.lstrip("-").isdigit() for word in words):
        return len(set(map(float, words))) < len(words) or any(abs(float(word)) >= 2**53 for word in words)
    # Hundredths would have a 1.05 or a 1.50 among them, while versions pass 1.9 before they come to 1.10.
    are_versions = all(re.fullmatch(r"\d+(\.(\d|[1-9]\d))?", word) for word in words)
    clashes = {word.partition(".")[2] for word in words if re.search(r"\.\d0$", word) and word[:-1] in words}
    return are_versions and bool(clashes) and clashes == {f"{tens + 1}0" for tens in range(len(clashes))}


def _check_points(words: Collection[str], has_decimal_commas: bool) -> None:
    """Among whole numbers below 1,000, 1.200 may be twelve hundred."""
    pointed = [word for word in words if "." in word]
    if not pointed or is_beyond_doubt(pointed):
        return
    whole = [abs(float(word)) for word in words if "." not in word and float(word)]
    if max(whole, default=0) >= 1000:
        return
    # A writer who drops the decimals of whole numbers drops the zeros of 1.200 too, and gives numbers of like size.
    is_odd = bool(whole) and (
        any(word.endswith("0") for word in pointed) or min(whole) > float(min(pointed, key=float)) + 50
    )
    if has_decimal_commas or is_odd:
        raise AmbiguousError(min(pointed), "decimal points or thousands separators")


def _without_separators(word: str) -> float:
    return float(re.sub("[, ']", "", word))


def _reader_with_unit(words: Collection[str], has_decimal_commas: bool) -> Callable[[str], float] | None:
    """As in "12%", "$3" or "4.5 km/h"."""
    found = _UNIT.search(min(words))
    if not found or len(words) <= 2:
        return None
    unit = found[0]
    bare = {word: word.replace(unit, "").strip() for word in words}
    if not all(map(NUMBER_LIKE.fullmatch, bare.values())):
        return None
    if unit in "$£" and all(map(_GROUPED.fullmatch, bare.values())):
        return lambda word: _without_separators(bare[word])
    read = reader_of(set(bare.values()), has_decimal_commas)
    return None if read is None else lambda word: read(bare[word])
