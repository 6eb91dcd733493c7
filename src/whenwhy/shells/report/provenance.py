"""What a report was made from, in enough detail to make it again."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ... import __version__
from ...loading import load
from ...log.digest import digest_of
from ...log.steps import Origin
from ...policy import Policy
from ...readers.sources import is_saved_policy, paths_of
from ...render.blocks import Block, Heading, Paragraph, Table, named
from ...render.voice import note

Facts = list[tuple[str, str]]
_MAKER = ("made by", f"whenwhy {__version__}")


def of_each(policies: Sequence[Policy], settings: Mapping[str, Any]) -> Facts:
    facts = []
    for policy in policies:
        facts += [("log", named(policy.steps.origin.name)), _hash(policy.steps.origin), _settings(policy, settings)]
    return [*facts, _MAKER]


def of_two(pooled: Policy, sources: Sequence[str], settings: Mapping[str, Any]) -> Facts:
    facts = []
    for side, source in zip(pooled.steps.episodes.log.names, sources, strict=True):
        paths = paths_of(source)
        is_saved = len(paths) == 1 and is_saved_policy(paths[0])
        origin = load(source).steps.origin if is_saved else Origin(Path(source).name, tuple(map(str, paths)))
        facts += [(f"{side} log", named(origin.name)), _hash(origin)]
    return [*facts, _settings(pooled, settings), _MAKER]


def blocks(facts: Facts) -> list[Block]:
    return [Heading("How this was made", 2), Table(["", ""], facts)]


def line(facts: Facts) -> Paragraph:
    return note("; ".join(f"{topic} {value}" for topic, value in facts) + ".")


def _hash(origin: Origin) -> tuple[str, str]:
    digest = digest_of(origin)
    return "SHA-256", named(digest) if digest else "unknown: the log came through a pipe or from memory"


def _settings(policy: Policy, asking: Mapping[str, Any]) -> tuple[str, str]:
    settings = {"encoding": str(policy.compiled.encoding), "compiler": policy.compiled.compiler}
    settings |= policy.steps.origin.settings
    settings["baseline work"] = f"{asking['work']:g}" if asking["baseline"] else "none"
    if asking["full"]:
        settings["full"] = "yes"
    return "settings", ", ".join(f"{option} {named(value)}" for option, value in settings.items())
