"""Two logs as one, in which each episode knows the log that it came from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bits import Array
from ..errors import LogError
from .columns import Cells, Flags, Labels, LazyNames, Numbers
from .steps import Episodes, Origin, Role, Steps


def pool(old: Steps, new: Steps, names: tuple[str, str] = ("old", "new")) -> Steps:
    """The old log's steps and then the new one's. A column that one lacks is missing there, and is in no rule."""
    if (old.weights is None) != (new.weights is None):
        raise LogError("One log holds counts of steps and the other holds the steps. Reduce both, or neither.")
    logs, sizes = (old, new), (len(old), len(new))
    roles = {**new.roles, **old.roles}
    lopsided = [name for name in dict.fromkeys(old.state + new.state) if old.roles.get(name) != new.roles.get(name)]
    roles |= dict.fromkeys(lopsided, Role.IGNORED)
    if lopsided and Role.STATE not in roles.values():
        raise LogError(f"The logs share no state column: one has {_some(old.state)}, and the other {_some(new.state)}.")
    episodes = _episodes(old.episodes, new.episodes, names)

    def column(name: str) -> Cells:
        if roles[name] == Role.EPISODE:
            return Labels(episodes.spread(np.arange(len(episodes), dtype=np.int32)), episodes.names)
        return _joined([log.columns.get(name) for log in logs], sizes)

    has_numbers = old.numbers is not None or new.numbers is not None
    has_batches = old.batch_starts is not None or new.batch_starts is not None
    return Steps(
        action=_joined_labels([old.action, new.action]),
        columns={name: column(name) for name in roles},
        roles=roles,
        episodes=episodes,
        origin=_origin(old.origin, new.origin, names, lopsided),
        numbers=np.concatenate([log.number_of(np.arange(len(log))) for log in logs]) if has_numbers else None,
        weights=None if old.weights is None or new.weights is None else np.append(old.weights, new.weights),
        batch_starts=np.append(_batch_starts(old), _batch_starts(new) + len(old)) if has_batches else None,
        next_columns={name: then for name, then in old.next_columns.items() if new.next_columns.get(name) == then},
    )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (", ..." if len(names) > 3 else "") if names else "none"


def _batch_starts(steps: Steps) -> Array:
    return np.arange(len(steps)) if steps.batch_starts is None else steps.batch_starts


def _joined(parts: Sequence[Cells | None], sizes: Sequence[int]) -> Cells:
    """Of the narrowest kind that holds every part."""
    kinds, sized = {type(part) for part in parts}, list(zip(parts, sizes, strict=True))
    if Labels in kinds:
        return _joined_labels([part.as_labels() if part else Labels(np.full(size, -1), ()) for part, size in sized])
    numbers = np.concatenate(
        [part.as_numbers().values if part else np.full(size, np.nan, np.float32) for part, size in sized]
    )
    if Numbers in kinds:
        return Numbers(numbers)
    spelling = next(part.spelling for part in parts if isinstance(part, Flags))
    return replace(Flags.of(numbers == 1, np.isnan(numbers)), spelling=spelling)


def _joined_labels(parts: Sequence[Labels]) -> Labels:
    index: dict[str, int] = {}
    recodings = [[index.setdefault(name, len(index)) for name in part.names] for part in parts]
    kind = np.min_scalar_type(-len(index) - 1)
    codes = [np.array([*new, -1], kind)[part.codes] for new, part in zip(recodings, parts, strict=True)]
    return Labels(np.concatenate(codes), list(index))


def _episodes(old: Episodes, new: Episodes, names: tuple[str, str]) -> Episodes:
    def both(one: Array | None, other: Array | None) -> Array | None:
        return None if one is None or other is None else np.append(one, other)

    def name(episode: int) -> str:
        if episode < len(old):
            return f"{names[0]}-{old.names[episode]}"
        return f"{names[1]}-{new.names[episode - len(old)]}"

    return Episodes(
        starts=np.append(old.starts[:-1], new.starts + old.starts[-1]),
        names=LazyNames(len(old) + len(new), name),
        log=Labels(np.repeat([0, 1], [len(old), len(new)]), names),
        are_marked=old.are_marked and new.are_marked,
        ending=_joined_labels([old.ending, new.ending]) if old.ending and new.ending else None,
        success=both(old.success, new.success),
        returns=both(old.returns, new.returns),
    )


def _origin(old: Origin, new: Origin, names: tuple[str, str], lopsided: Sequence[str]) -> Origin:
    left_out = dict(old.left_out + new.left_out) | dict.fromkeys(lopsided, "it is state in only one of the logs")
    return old._replace(
        name=f"{old.name} and {new.name}",
        files=old.files + new.files,
        left_out=tuple(left_out.items()),
        dropped=old.dropped + new.dropped,
        notes=(f"{names[0]} is {old.name}, and {names[1]} is {new.name}.", *dict.fromkeys(old.notes + new.notes)),
        digest="",
        lacks=old.lacks or new.lacks,
    )
