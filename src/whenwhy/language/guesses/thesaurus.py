"""The tables of grammar/thesaurus.toml, keyed by the roots of a phrase's words."""

import tomllib
from collections import defaultdict

from ..words import GRAMMAR, root

_TABLES = tomllib.loads((GRAMMAR / "thesaurus.toml").read_text(encoding="utf-8"))
TELLING, OPENERS, PARTICLES = (frozenset(_TABLES[key].split()) for key in ("telling", "openers", "particles"))
STAND_INS: list[str] = _TABLES["stand_ins"].split()


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(map(root, phrase.replace("-", "_-_").split("_")))


SYNONYMS: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)  # the words of each
for _group in _TABLES["synonyms"]["groups"]:
    for _phrase in _group.split():
        SYNONYMS[_key(_phrase)] += [other.split("_") for other in _group.split() if other != _phrase]

PARAPHRASES: dict[tuple[str, ...], list[str]] = defaultdict(list)
for _meant, _phrases in _TABLES["paraphrases"].items():
    for _phrase in _phrases.split():
        PARAPHRASES[_key(_phrase)].append(_meant)
