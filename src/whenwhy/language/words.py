"""Cuts text into words, and knows their forms."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import Stemmer

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the grammar inside the package; a checkout keeps it at the top.
GRAMMAR = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent.parent / "grammar"
ENGLISH = tomllib.loads((GRAMMAR / "words.toml").read_text(encoding="utf-8"))
COMMON, GLUE, NEGATIONS = (frozenset(ENGLISH[key].split()) for key in ("common", "glue", "negations"))
NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.)])\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)

_PLURAL_OF_INITIALS = re.compile(r"[A-Z]\w*[A-Z\d]s")

_PLAIN_CHARACTERS = str.maketrans("’‘ʼ´′“”„«»‐‑‒–−—", "'''''\"\"\"\"\"------")
_AUXILIARIES = "do|does|did|is|are|was|were|has|have|had|would|could|should|must|ca|wo"
_TOKEN = re.compile(
    rf"""{NUMBER.pattern}
    | \b(?:{_AUXILIARIES})(?=n'?t\b) | (?<=\w)n'?t\b | \bcan(?=not\b)
    | \b(?:you|they)(?=[rv]e\b) | \b(?:what|there|that)(?=s\b) | (?<=[\w)])'(?:s|ll|d|re|ve|m)\b | \bw/(?:o\b|(?=\s))
    | \b(?:i\.e|e\.g)\. | \w+ | && | \|\| | [<>=!]= | =[<>] | <> | -> | [^\s"'`]""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTRACTED = {"n't": "not", "nt": "not", "ca": "can", "wo": "will", "w/o": "without", "w/": "with"}
_SUBWORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_PLAIN_FORMS: dict[str, list[str]] = {}
for _plain, _forms in ENGLISH["forms"].items():
    for _form in _forms.split():
        _PLAIN_FORMS.setdefault(_form, []).append(_plain)
_SPELLINGS = {form: word for word, forms in ENGLISH["spellings"].items() for form in forms.split()}
_UNSTEMMED = ENGLISH["unstemmed"].split()
_STEMMER = Stemmer.Stemmer("english")


class Token(NamedTuple):
    word: str  # in lower case, with "n't" as "not" and "POs" as "po"
    start: int
    end: int

    @property
    def is_plural(self) -> bool:
        return is_plural(self.word) or (self.end - self.start == len(self.word) + 1 and self.word not in COMMON)


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN_CHARACTERS))


def tokenise(text: str) -> list[Token]:
    """Words, numbers and signs. Quotation marks are left out."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        word = match[0].lower()
        if word in ("s", "re", "ve") and tokens and tokens[-1].end == match.start() and tokens[-1].word.isalpha():
            word = f"'{word}"
        elif word in _CONTRACTED and (word not in ("ca", "wo") or text[match.end() :][:1].lower() == "n"):
            word = _CONTRACTED[word]
        elif _PLURAL_OF_INITIALS.fullmatch(match[0]):  # "POs" is no `pos`
            word = word[:-1]
        tokens.append(Token(word, *match.span()))
    return tokens


def subwords(name: str) -> list[str]:
    """`angleVel_2` has "angle", "vel" and "2", and `Order #` "order" and "no"."""
    return [word.lower() for word in _SUBWORD.findall(name)] + (["no"] if name[1:].endswith("#") else [])


def plain_forms(word: str) -> Iterator[str]:
    """The word, then whatever it might be an inflection of."""
    yield word
    yield from _PLAIN_FORMS.get(word, ())
    if word in COMMON:
        return
    for ending in ("s", "es", "ed", "ing"):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1 and not word.endswith("ss"):
            forms = [stem + "e"] if ending in ("ed", "ing") else []
            forms.append(stem)
            if stem[-1] == stem[-2]:
                forms.append(stem[:-1])
            if stem[-1] == "i":
                forms.append(stem[:-1] + "y")
            yield from (form for form in forms if len(form) > 2 and form not in ("the", "not", "her", "and", "for"))


def is_plural(word: str) -> bool:
    return word == "people" or (word[1:].endswith("s") and not word.endswith(("ss", "us", "is")) and word not in COMMON)


def is_inflected(word: str) -> bool:
    """Whether a verb might be a participle."""
    return word.endswith("ed") or word in _PLAIN_FORMS


def inflected_like(verb: str, model: str) -> str:
    """A single regular word takes the ending of another: "decline" and "rejected" give "declined"."""
    if (
        not verb.isalpha()
        or verb in COMMON
        or model in COMMON
        or model.endswith("thing")
        or verb.endswith(("ed", "ing", "s"))
    ):
        return verb
    verb = verb.lower() if model.endswith(("ed", "ing", "s")) else verb
    stem = re.sub(r"^([^aeiou]+[aeiou])([bdgmnpt])$", r"\1\2\2", verb).removesuffix("e")
    if model.endswith("ing"):
        return f"{verb if verb.endswith('ee') else stem}ing"
    if model.endswith("ed"):
        forms: str = ENGLISH["forms"].get(verb, re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed")
        return forms.split()[-1]
    if model.endswith("s") and not model.endswith("ss"):
        return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("sh", "ch", "x")) else "s")
    return verb


@lru_cache(maxsize=20_000)
def root(word: str) -> str:
    """What the forms of a word share: approve, approved and approval; verify and verification; tire and tyres."""
    singular = word.removesuffix("s")
    if len(singular) > 1 and (singular in _SPELLINGS or not re.search("[aeiouy]|ss|[mp]s$", word)):  # "PRs"
        word = word if word in _SPELLINGS or word in COMMON else singular
    word = singular if is_plural(word) and singular in _PLAIN_FORMS else word  # "shots"
    word = _SPELLINGS.get(word) or _PLAIN_FORMS.get(word, [word])[0]
    if not word.isalpha() or len(word) < 3 or word in _UNSTEMMED:
        return word
    # Snowball leaves some nouns and British verbs apart from their kin.
    word = re.sub(r"(?<=\w{3})ily$", "y", word)
    word = re.sub(r"(?<=\w{3}[fw])ly$", "", word)
    stem: str = _STEMMER.stemWord(re.sub(r"(?<=\w{3})is(e[sd]?|ing|ations?)$", r"iz\1", word))
    trimmed = re.sub(r"(?<=\w{3})(ial|i|ment|ur)$|(?<=\w{3}r)r$|(?<=\w\wf)f$", "", stem)
    return stem if trimmed == stem else str(_STEMMER.stemWord(trimmed))


def roots_of(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(root(word) for word in [word for word in words if word not in GLUE] or words)


@lru_cache(maxsize=20_000)
def roots_in(name: str) -> tuple[str, ...]:
    return roots_of(subwords(name))
