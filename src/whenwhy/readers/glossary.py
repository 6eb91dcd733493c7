"""English phrases for a log's names. A glossary changes how things are said, never what is counted."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .. import files
from ..errors import LogError
from .log import Log

_PAIR_KEYS = ({"true", "positive", "phrase"}, {"false", "negative"})


class Phrase(NamedTuple):
    positive: str
    negative: str = ""


class Glossary(NamedTuple):
    """Keyed by exact names, or by a `*` pattern that gives a whole family one phrase."""

    actions: Mapping[str, Phrase] = {}
    fluents: Mapping[str, Phrase] = {}
    columns: Mapping[str, Phrase] = {}
    unmatched: tuple[str, ...] = ()  # entries that name nothing in the log


def read_glossary(source: files.PathLike | Mapping[str, Any], log: Log) -> Glossary:
    if isinstance(source, Mapping):
        return _resolve(source, log)
    import tomllib

    with files.naming(source):
        try:
            return _resolve(
                tomllib.loads(files.read_text(source).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")),
                log,
            )
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise LogError(f"not valid TOML: {error}") from error


def _resolve(document: Mapping[str, Any], log: Log) -> Glossary:
    columns = [*log.records.quantities, *(test.column for test in log.comparisons.values())]
    names = {
        "actions": log.actions + log.unused_actions,
        "fluents": (*log.fluents, *log.constants),
        "columns": (*dict.fromkeys(columns), *log.fluents, *log.constants),
    }
    sections: dict[str, dict[str, Phrase]] = {section: {} for section in names}
    unmatched = []
    for heading, entries in document.items():
        section = heading.lower()
        if section == "actions" and isinstance(entries, list):
            entries = dict(enumerate(entries))
        if section not in names or not isinstance(entries, Mapping):
            raise LogError(f"unexpected {heading!r}: a glossary has the tables [actions], [fluents] and [columns]")
        for key, value in entries.items():
            is_vector = section == "columns" and isinstance(value, list)
            for name, words in [(f"{key}[{i}]", v) for i, v in enumerate(value)] if is_vector else [(str(key), value)]:
                found = _expand(name, _phrase(words, f"[{section}] {name}"), names[section])
                unmatched += [name] * (not found)
                # An entry for one name beats a template, wherever each stands.
                sections[section] = found | sections[section] if "{" in name else sections[section] | found
    flags = {name: phrase for name, phrase in sections["columns"].items() if name not in columns}
    sections["fluents"] = flags | sections["fluents"]
    sections["columns"] = {name: phrase for name, phrase in sections["columns"].items() if name in columns}
    for section, phrases in sections.items():
        owners: dict[str, str] = {}
        for name, phrase in phrases.items():
            if owners.setdefault(phrase.positive, name) != name:
                raise LogError(f"[{section}] gives {phrase.positive!r} to both {owners[phrase.positive]} and {name}")
    return Glossary(sections["actions"], sections["fluents"], sections["columns"], tuple(unmatched))


def _phrase(value: Any, place: str) -> Phrase:
    if isinstance(value, Mapping) and (keys := {str(key).lower(): text for key, text in value.items()}):
        pair = [keys[key] for allowed in _PAIR_KEYS for key in allowed & keys.keys()]
        value = pair if len(pair) == len(keys) and _PAIR_KEYS[0] & keys.keys() else None
    texts = [value] if isinstance(value, str) else value
    if (
        not isinstance(texts, list | tuple)
        or len(texts) not in (1, 2)
        or not all(isinstance(t, str) and t.strip() for t in texts)
    ):
        raise LogError(f'{place}: expected "a phrase" or ["when true", "when false"]')
    return Phrase(*(" ".join(text.split()) for text in texts))


def _expand(key: str, phrase: Phrase, names: Iterable[str]) -> dict[str, Phrase]:
    """`"on({a} {b})" = "{a} is on {b}"` gives a phrase to every name that fits."""
    if key in names:
        return {key: phrase}
    parts = re.split(r"\{(\w+)\}", key.strip())
    literals = (re.escape(part).replace(r"\*", ".*") for part in parts[::2])
    pattern = re.compile(r"([^\s(),_]+)".join(literals), re.IGNORECASE)
    found = {}
    for name in names:
        if match := pattern.fullmatch(name):
            if "*" in key:
                return {key: phrase}
            values = dict(zip(parts[1::2], match.groups(), strict=True))
            filled = (
                [
                    values.get(part, f"{{{part}}}") if i % 2 else part
                    for i, part in enumerate(re.split(r"\{(\w+)\}", text))
                ]
                for text in phrase
            )
            found[name] = Phrase(*map("".join, filled))
    return found
