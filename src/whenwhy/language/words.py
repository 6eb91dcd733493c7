"""The grammar's files, and the pieces into which text is cut before anything is matched."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

_PLAIN_CHARACTERS = str.maketrans("’‘ʼ´′“”„«»‐‑‒–−—", "'''''\"\"\"\"\"------")
_PIECE = re.compile(
    r"(?:(?<![\w)\]-])[-+])?(?:\d+\.\d+|(?<![\w.)])\.\d+|\d+)(?:e[-+]?\d+)?(?![^\W_])"
    r"|[^\W_]+(?:'(?:t|s|ll|d|re|ve|m)\b)?"
    r"|&&|\|\||[<>=!]=|=[<>]|<>|->|/\\|\\/|\S",
    re.IGNORECASE,
)
NUMBER = re.compile(r"[-+]?(\d+\.\d+|\.\d+|\d+)(e[-+]?\d+)?")


class Piece(NamedTuple):
    word: str  # in lower case, without the ending of a contraction
    start: int
    end: int


def grammar_file(name: str) -> str:
    """A wheel carries the grammar inside the package; a checkout keeps it at the top."""
    package = Path(__file__).parent.parent
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parent.parent / "grammar"
    return (folder / name).read_text(encoding="utf-8")


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN_CHARACTERS))


def pieces(text: str) -> list[Piece]:
    return [Piece(_word(match[0]), *match.span()) for match in _PIECE.finditer(text)]


def words_of(text: str) -> list[str]:
    return [_word(piece) for piece in _PIECE.findall(normalise(text))]


def _word(piece: str) -> str:
    stem, _, ending = piece.lower().partition("'")
    return (stem + "t" if ending == "t" else stem) or piece


def inflections(word: str) -> list[str]:
    """The word with each regular ending. Some are not English, and nobody types those."""
    stem = word.removesuffix("e")
    soft = word[:-1] + "i" if word.endswith("y") else stem
    plural = soft + "es" if re.search("([sc]h|ss|x|[gd]o|[^aeiou]y)$", word) else word + "s"
    return [plural, stem + "ed", soft + "ed", stem + "ing", word + word[-1] + "ed", word + word[-1] + "ing"]


@cache
def _listed() -> dict[str, list[str]]:
    return {key: re.split(r",\s+", text.strip()) for key, text in tomllib.loads(grammar_file("words.toml")).items()}


def _spelled_out(phrase: str) -> Iterable[tuple[str, ...]]:
    if "|" not in phrase and "~" not in phrase:
        return [tuple(phrase.split())]
    slots = (slot.split("|") if slot.strip("|") else [slot] for slot in phrase.split())
    return product(*([form for word in slot for form in _forms(word)] for slot in slots))


def _forms(word: str) -> Iterable[str]:
    return dict.fromkeys([word[:-1], *inflections(word[:-1])]) if word[1:].endswith("~") else [word]


@cache
def phrases() -> dict[tuple[str, ...], list[str]]:
    """Each phrase of the language, with the keys of words.toml under which it stands."""
    table: dict[tuple[str, ...], list[str]] = {}
    for key, listed in _listed().items():
        for phrase in listed if key not in ("REMARK", "RESTRICTION") else ():
            for words in _spelled_out(phrase):
                table.setdefault(words, []).append(key)
    return table


def plain_words() -> list[str]:
    """The language's single words, without their endings."""
    return [word.rstrip("~") for listed in _listed().values() for word in listed if word.rstrip("~").isalpha()]


def restricts(word: str) -> bool:
    return word in _listed()["RESTRICTION"]


def is_remark(words: list[str]) -> bool:
    """Whether these words are small talk, given that none is a name."""
    openings = (opening for phrase in _listed()["REMARK"] for opening in _spelled_out(phrase))
    is_plain = all(re.fullmatch(r"[a-z]+|\W", word) and not restricts(word) for word in words)
    return is_plain and any(tuple(words[: len(opening)]) == opening for opening in openings)
