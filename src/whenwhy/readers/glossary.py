"""Reads a glossary, and fits its entries to a log's names."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from .. import files
from ..errors import LogError
from ..log.columns import Flags, Labels
from ..log.steps import Role, Steps
from ..logic.glossary import Glossary, Phrase

_POSITIVE_KEYS, _NEGATIVE_KEYS = {"true", "positive", "phrase"}, {"false", "negative"}
_NOUNS = ("agent", "case", "episode")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_TEST = re.compile(r"(.+) (?:(?:<|<=|=) [-+.\de]+|is missing)")


def read_glossary(source: files.PathLike | Mapping[str, Any], steps: Steps) -> Glossary:
    if isinstance(source, Mapping):
        return _resolve(source, steps)
    import tomllib

    with files.naming(source):
        text = files.read_text(source).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        try:
            return _resolve(tomllib.loads(text), steps)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise LogError(f"not valid TOML: {error}") from error


def _resolve(document: Mapping[str, Any], steps: Steps) -> Glossary:
    tables = _tables(document)
    names = {"actions": steps.action.names, "fluents": _fluents(steps, tables["fluents"]), "columns": steps.columns}
    sections: dict[str, dict[str, Phrase]] = {section: {} for section in names}
    unmatched = []
    for section in sections:
        for key, phrase in _entries(section, tables[section]):
            found = _expand(key, phrase, names[section])
            if not found:
                unmatched.append(key)
            if not found and section == "actions" and not re.search("[{*]", key):
                found = {key: phrase}  # so that "Do you ever ...?" gets a no
            # An entry for one name beats a template, wherever each stands.
            sections[section] = found | sections[section] if "{" in key else sections[section] | found

    flags = {name: phrase for name, phrase in sections["columns"].items() if isinstance(steps.columns.get(name), Flags)}
    sections["fluents"] = flags | sections["fluents"]
    sections["columns"] = {name: phrase for name, phrase in sections["columns"].items() if name not in flags}
    for section, phrases in sections.items():
        _require_distinct(section, phrases)
    return Glossary(**sections, nouns=_nouns(tables["nouns"]), unmatched=tuple(unmatched))


def _tables(document: Mapping[str, Any]) -> dict[str, Mapping[Any, Any]]:
    tables: dict[str, Mapping[Any, Any]] = {"actions": {}, "fluents": {}, "columns": {}, "nouns": {}}
    for heading, entries in document.items():
        if heading.lower() == "actions" and isinstance(entries, list):
            entries = dict(enumerate(entries))
        if heading.lower() not in tables or not isinstance(entries, Mapping):
            expected = "[actions], [fluents], [columns] and [nouns]"
            raise LogError(f"unexpected {heading!r}: a glossary has the tables {expected}")
        tables[heading.lower()] = entries
    return tables


def _fluents(steps: Steps, entries: Mapping[Any, Any]) -> list[str]:
    """The flags, each category's values, and those tests of a column that the glossary itself spells out."""
    names = [str(key) for key in entries if (test := _TEST.fullmatch(str(key))) and test[1] in steps.columns]
    for column, cells in steps.columns.items():
        if isinstance(cells, Flags):
            names.append(column)
        elif entries and isinstance(cells, Labels) and steps.roles[column] not in (Role.EPISODE, Role.TEXT):
            names += [f"{column} = {value}" for value in cells.names]
    return names


def _entries(section: str, table: Mapping[Any, Any]) -> Iterator[tuple[str, Phrase]]:
    for key, value in table.items():
        if section == "columns" and isinstance(value, list):  # a vector's components
            for index, words in enumerate(value):
                yield f"{key}[{index}]", _phrase(words, f"[{section}] {key}[{index}]")
        else:
            yield str(key), _phrase(value, f"[{section}] {key}")


def _phrase(value: Any, place: str) -> Phrase:
    others: Any = []
    if isinstance(value, Mapping):
        fields = {str(key).lower(): text for key, text in value.items()}
        others = fields.pop("also", [])
        pair = [fields[key] for allowed in (_POSITIVE_KEYS, _NEGATIVE_KEYS) for key in allowed & fields.keys()]
        value = pair if len(pair) == len(fields) and _POSITIVE_KEYS & fields.keys() else None
    texts, also = _texts(value), _texts(others)
    if texts is None or also is None or len(texts) not in (1, 2):
        forms = '"a phrase", ["when true", "when false"] or { phrase = "a phrase", also = ["another"] }'
        raise LogError(f"{place}: expected {forms}")
    return Phrase(texts[0], texts[1] if len(texts) == 2 else "", also)


def _texts(value: Any) -> tuple[str, ...] | None:
    texts = [value] if isinstance(value, str) else value
    if isinstance(texts, list | tuple) and all(isinstance(text, str) and text.strip() for text in texts):
        return tuple(" ".join(text.split()) for text in texts)
    return None


def _nouns(table: Mapping[Any, Any]) -> dict[str, tuple[str, ...]]:
    nouns = {}
    for key, value in table.items():
        if key not in _NOUNS or (texts := _texts(value)) is None:
            raise LogError(f"[nouns] {key}: expected agent, case or episode, with a noun or a list of nouns")
        nouns[key] = texts
    return nouns


def _expand(key: str, phrase: Phrase, names: Collection[str]) -> dict[str, Phrase]:
    """`"on({a} {b})" = "{a} is on {b}"` gives a phrase to every name that fits."""
    if key in names:
        return {key: phrase}
    parts = _PLACEHOLDER.split(key.strip())
    literals = (re.escape(part).replace(r"\*", ".*") for part in parts[::2])
    pattern = re.compile(r"([^\s(),_]+)".join(literals), re.IGNORECASE)
    matches = {name: match for name in names if (match := pattern.fullmatch(name))}
    if matches and "*" in key:
        return {key: phrase}
    return {name: _fill(phrase, dict(zip(parts[1::2], match.groups(), strict=True))) for name, match in matches.items()}


def _fill(phrase: Phrase, values: Mapping[str, str]) -> Phrase:
    def fill(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)

    return Phrase(fill(phrase.positive), fill(phrase.negative), tuple(map(fill, phrase.others)))


def _require_distinct(section: str, phrases: Mapping[str, Phrase]) -> None:
    owners: dict[str, str] = {}
    for name, phrase in phrases.items():
        for text in (phrase.positive, *phrase.others):
            if owners.setdefault(text, name) != name:
                raise LogError(f"[{section}] gives {text!r} to both {owners[text]} and {name}")
