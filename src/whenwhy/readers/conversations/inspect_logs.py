"""Logs of the Inspect evaluation framework: one JSON document, or a `.eval` archive with a member for each sample."""

import json
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Any, BinaryIO

from ... import limits
from ...errors import LogError
from ...log.columns import natural_key
from ..table import Table
from . import messages, turns
from .dialogue import Dialogue, mapping

_HEADERS = ("header.json", "_journal/start.json")  # a run that was cut short has only the second
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_ATTACHMENT = "attachment://"


def recognises(document: Any) -> bool:
    return isinstance(document, Mapping) and "version" in document and "task" in mapping(document.get("eval"))


def is_eval(names: Collection[str]) -> bool:
    return any(header in names for header in _HEADERS)


def read_eval(file: BinaryIO, name: str) -> Table:
    import zlib

    # Inspect compresses with Zstandard.
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            members = {member.filename: member for member in archive.infolist()}  # a retried sample is there twice
            samples = [path for path in members if path.startswith("samples/") and path.endswith(".json")]
            header = next(path for path in _HEADERS if path in members)
            sizes = [members[path].file_size for path in (header, *samples)]
            limits.check("bytes once decompressed", sum(sizes), limits.ARRAY_BYTES)
            limits.check("bytes in one sample", max(sizes), limits.TEXT_BYTES)
            documents = (json.loads(archive.read(path)) for path in sorted(samples, key=natural_key))
            return turns.table_of(list(dialogues(mapping(json.loads(archive.read(header))), documents)))
    except (zipfile.BadZipFile, zlib.error, ZstdError, ValueError, RuntimeError) as error:
        raise LogError(f"this Inspect log is damaged ({error})") from error


def dialogues(header: Mapping[str, Any], samples: Any) -> Iterator[Dialogue]:
    """One for each sample and epoch. The epochs of a sample are trials of one task."""
    if not isinstance(samples, list | Iterator):
        raise LogError("this Inspect log was written without its samples")
    run = mapping(header.get("eval"))
    has_epochs = mapping(run.get("config")).get("epochs") not in (None, 1)
    for sample in map(mapping, samples):
        transcript = sample.get("messages")
        if not isinstance(transcript, list):
            raise LogError(f"sample {sample.get('id')} has no list of messages")
        fields = {
            **mapping(sample.get("metadata")),
            "task_id": sample.get("id"),
            "epoch": sample.get("epoch"),
            "eval": run.get("task"),
            "model": run.get("model"),
            **_scores(mapping(sample.get("scores"))),
        }
        name = f"{sample.get('id')}_epoch_{sample.get('epoch')}" if has_epochs else str(sample.get("id"))
        dialogue = Dialogue(name, fields)
        own = [message for message in transcript if not _is_example(mapping(message))]
        messages.follow(dialogue, _resolved(own, mapping(sample.get("attachments"))))
        yield dialogue


def _is_example(message: Mapping[str, Any]) -> bool:
    """A sample's input may put words in the assistant's mouth."""
    return message.get("source") == "input" and message.get("role") == "assistant"


def _scores(scores: Mapping[str, Any]) -> dict[str, Any]:
    """`score` is the first scorer's. Where there are several values, each also goes by its own name."""
    numbers: dict[str, Any] = {}
    for scorer, score in scores.items():
        value = mapping(score).get("value")
        parts = value if isinstance(value, Mapping) else {scorer: value}
        numbers |= {name: _number(part) for name, part in parts.items()}
    first = {"score": next(iter(numbers.values()), None)}
    return first if len(numbers) < 2 else first | numbers


def _number(value: Any) -> Any:
    if isinstance(value, str):
        return _GRADES.get(value, _GRADES.get(value.lower(), value))
    return float(value) if isinstance(value, bool) else value


def _resolved(value: Any, attachments: Mapping[str, Any]) -> Any:
    """Long content may be stored once, beside the messages."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, Mapping):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    return value
