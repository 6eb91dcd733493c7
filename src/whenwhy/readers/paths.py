"""Which files make up a log, and what their paths say about their rows."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from .. import files
from ..errors import LogError
from ..log.columns import natural_key
from .naming import listing

MINARI_FILE = "main_data.hdf5"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
# What people and tools leave beside their data.
_NO_DATA = (
    r"(readme|licen[cs]e|changelog)(\.\w+)?|notes?(\.txt)?|domain\.pddl|thumbs\.db|desktop\.ini|~\$.+"
    r"|.+\.(md|rst|py|ipynb|toml|ya?ml|png|jpe?g|gif|mp4|pdf|html|crc)"
    r"|_(success|metadata|common_metadata|(started|committed)_\d+)"
    r"|(config|params|hparams|args|settings|meta|metadata|info|summary|metrics|manifest)\.json"
)
_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
_TOOL_FOLDERS = ("_temporary", "_delta_log", "_spark_metadata", "__pycache__", "__MACOSX")


class Found(NamedTuple):
    paths: list[Path]
    notes: list[str]


def find(source: Any) -> Found:
    """The files that a source names; none if it is data."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(item, str | os.PathLike) for item in sources):
        return Found([], [])
    found = list(map(_expand, sources))
    paths = list({os.path.realpath(path): path for part in found for path in part.paths}.values())
    present = set(paths)
    twins = {path for path in paths if path.suffix in _COMPRESSED and path.with_suffix("") in present}
    notes = [f"skipped {path.name}, which is {path.stem} compressed" for path in sorted(twins)]
    return Found([path for path in paths if path not in twins], [note for part in found for note in part.notes] + notes)


def partitions_of(found: Sequence[Path], source: Path) -> list[dict[str, str | None]]:
    """For each file, the columns that folders such as `wet=1` give to its rows. Those above the log give none."""
    if not any("=" in str(path) for path in found):
        return [{} for _ in found]
    from urllib.parse import unquote

    folders = [path.absolute().parent for path in found]
    top = os.path.commonpath([*folders, source.absolute()] if source.is_dir() else folders)
    pairs = ([part.split("=") for part in folder.relative_to(top).parts if part.count("=") == 1] for folder in folders)
    return [
        {unquote(key): None if value in _NULLS else unquote(value) for key, value in parts if key} for parts in pairs
    ]


def minari_folder(path: Path) -> Path | None:
    """The folder with a Minari dataset's data, given that, the dataset's folder, or the HDF5 file."""
    if path.name == MINARI_FILE and path.is_file():
        return path.parent
    for folder in (path, path / "data"):
        has_arrow_episodes = (folder / "metadata.json").is_file() and any(folder.glob("0/part-0.*"))
        if has_arrow_episodes or (folder / MINARI_FILE).is_file():
            return folder
    return None


def labels_of(names: Sequence[str]) -> list[str]:
    """A short name for each file, from the parts of the paths that differ."""
    paths = [PurePath(name) for name in names]
    stems = [re.sub(r"(\.[A-Za-z]\w*)+$", "", path.name) or path.name for path in paths]
    folders = [path.parts[:-1] for path in paths]
    differing = [depth for depth in range(1, max(map(len, folders)) + 1) if len({f[-depth:][:1] for f in folders}) > 1]
    places = [[folder[-depth] for depth in reversed(differing) if depth <= len(folder)] for folder in folders]
    with_stems = ["_".join([*place, stem]) for place, stem in zip(places, stems, strict=True)]
    for candidates in (stems, list(map("_".join, places)), with_stems, [path.name for path in paths]):
        labels = [re.sub(r"%[0-9A-F]{2}|[^\w-]", "_", candidate) for candidate in candidates]
        if len(set(labels)) == len(labels) and all(labels):
            return labels
    return [f"log{index + 1}" for index in range(len(names))]


def _format_of(path: Path) -> str:
    """Its extension, under any compression."""
    suffix = _uncompressed(path).suffix.lower()
    return "" if suffix[1:].isdecimal() else suffix  # trace.1 and trace.2 are alike


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def _expand(source: files.PathLike) -> Found:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on a name like ~draft.csv)
    with files.naming(path):
        if path.is_dir() and not minari_folder(path):
            found = _inside(path)
        elif path.exists() or not set(str(path)) & set("*?["):
            return Found([path], [])
        else:
            matches = _in_order(list(Path(path.anchor).glob(str(path.relative_to(path.anchor)))))
            found = find(matches)
    if not found.paths:
        raise LogError(f"{path}: no files there")
    return found


def _inside(folder: Path) -> Found:
    """A domain or a config file often lies beside the logs, so only the commonest format counts."""
    visible = [
        path
        for path in _in_order(list(folder.rglob("*")))
        if path.is_file()
        and not any(part[0] == "." or part in _TOOL_FOLDERS for part in path.relative_to(folder).parts)
    ]
    data = [path for path in visible if not re.fullmatch(_NO_DATA, path.name, re.IGNORECASE)]
    if (folder / "data").is_dir():  # as in LeRobot, whose tables of episodes and tasks hold no steps
        data = [path for path in data if not path.is_relative_to(folder / "meta")]
    formats = Counter(map(_format_of, data))
    most = max(formats.values(), default=0)
    # Where two formats are as common, log.csv and log.parquet are one log saved twice.
    chosen: dict[Path, str] = {}
    kept = []
    for path in data:
        form = _format_of(path)
        if formats[form] == most and chosen.setdefault(_uncompressed(path).with_suffix(""), form) == form:
            kept.append(path)
    skipped = [path.name for path in _in_order(list(set(visible) - set(kept))) if path.name != "_SUCCESS"]
    return Found(kept, [f"skipped {listing(skipped)}"] if skipped else [])


def _in_order(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural_key(str(path)))
