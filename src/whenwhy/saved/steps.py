"""The steps of format 2."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..bits import Array
from ..log.columns import Cells, Flags, Labels, Numbers
from ..log.digest import digest_of
from ..log.steps import Episodes, Origin, Role, Steps
from .parts import Block, Store, names, require, typed

_NOT_KEPT = "a message, which a saved policy does not keep"
_LARGEST = 2**63


def describe_steps(steps: Steps, store: Store) -> dict[str, Any]:
    messages, episodes, origin = steps.having_role(Role.TEXT), steps.episodes, steps.origin
    left_out = dict(origin.left_out) | dict.fromkeys(messages, _NOT_KEPT)
    return {
        "action": _describe_column(steps.action, store),
        "columns": {
            name: {"role": steps.roles[name].name.lower()} | _describe_column(column, store)
            for name, column in steps.columns.items()
            if name not in messages
        },
        "next_columns": {name: later for name, later in steps.next_columns.items() if later not in messages},
        "numbers": store.put_narrowed(steps.numbers),
        "weights": store.put_narrowed(steps.weights),
        "batch_starts": store.put_narrowed(steps.batch_starts),
        "episodes": {
            "starts": store.put_narrowed(episodes.starts[:-1]),
            "names": list(episodes.names),
            "log": _describe_column(episodes.log, store),
            "are_marked": bool(episodes.are_marked),
            "ending": None if episodes.ending is None else _describe_column(episodes.ending, store),
            "success": store.put(episodes.success),
            "returns": store.put(episodes.returns),
        },
        # The paths of the log's files are no business of whoever is sent the policy.
        "origin": origin._replace(files=(), left_out=tuple(left_out.items()), digest=digest_of(origin))._asdict(),
    }


def restore_steps(saved: Mapping[str, Any], block: Block, path: Path) -> Steps:
    action = _restore_labels(saved["action"], block, None, least=0)
    size = len(action.codes)
    columns = {name: _restore_column(column, block, size) for name, column in saved["columns"].items()}
    next_columns = typed(saved["next_columns"], dict[str, str])
    require(columns.keys() >= set(next_columns.values()), "a column is missing")

    def integers(key: str, least: int, below: int) -> Array | None:
        return None if saved[key] is None else block.integers(saved[key], size, least, below).astype(np.int64)

    return Steps(
        action=action,
        columns=columns,
        roles={name: Role[column["role"].upper()] for name, column in saved["columns"].items()},
        episodes=_restore_episodes(saved["episodes"], block, size),
        origin=typed(saved["origin"], Origin)._replace(files=(str(path),)),
        numbers=integers("numbers", -_LARGEST, _LARGEST),
        weights=integers("weights", 1, limits.STEPS),
        batch_starts=integers("batch_starts", 0, size),
        next_columns=next_columns,
    )


def _restore_episodes(saved: Mapping[str, Any], block: Block, steps: int) -> Episodes:
    episode_names = names(saved["names"])
    size = len(episode_names)
    return Episodes(
        starts=np.append(block.starts(saved["starts"], size, steps), steps),
        names=episode_names,
        log=_restore_labels(saved["log"], block, size, least=0),
        are_marked=typed(saved["are_marked"], bool),
        ending=None if saved["ending"] is None else _restore_labels(saved["ending"], block, size),
        success=None if saved["success"] is None else block.floats(saved["success"], size),
        returns=None if saved["returns"] is None else block.floats(saved["returns"], size),
    )


def _describe_column(column: Cells, store: Store) -> dict[str, Any]:
    match column:
        case Flags():
            true, missing = store.put(column.packed), store.put(column.packed_missing)
            return {"kind": "flags", "true": true, "missing": missing, "spelling": column.spelling}
        case Numbers():
            return {"kind": "numbers", "values": store.put(column.values)}
        case Labels():
            return {"kind": "labels", "codes": store.put(column.codes), "names": list(column.names)}


def _restore_column(saved: Mapping[str, Any], block: Block, size: int) -> Cells:
    match saved["kind"]:
        case "flags":
            true = block.packed(saved["true"], (size + 7) // 8)
            missing = None if saved["missing"] is None else block.packed(saved["missing"], len(true))
            return Flags(size, true, missing, typed(saved["spelling"], tuple[str, str]))
        case "numbers":
            return Numbers(block.floats(saved["values"], size))
        case "labels":
            return _restore_labels(saved, block, size)
        case _:
            raise ValueError("a column is of no known kind")


def _restore_labels(saved: Mapping[str, Any], block: Block, size: int | None, least: int = -1) -> Labels:
    values = names(saved["names"])
    return Labels(block.integers(saved["codes"], size, least, len(values)), values)
