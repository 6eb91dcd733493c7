"""Episodes and runs of actions in words."""

from collections.abc import Iterator, Sequence

from ..engine.outlines import Fold, Outline
from .blocks import Block, Table, printable
from .evidence import Row
from .voice import Voice, figure

_ENDINGS = {"terminated": "ended", "truncated": "timed out", "unfinished": "is unfinished"}


def folded(voice: Voice, fold: Fold) -> str:
    cycle = ", ".join(map(voice.action, fold.cycle))
    if fold.times == 1:
        return cycle
    return f"{cycle} x{fold.times:,}" if len(fold.cycle) == 1 else f"({cycle}) x{fold.times:,}"


def course(voice: Voice, folds: Sequence[Fold], limit: int = 8) -> str:
    """A long one keeps its start and its end."""
    if voice.most(limit, len(folds)) is None:
        return ", ".join(folded(voice, fold) for fold in folds)
    skipped = sum(fold.size for fold in folds[limit - 2 : -2])
    return f"{course(voice, folds[: limit - 2])}, ... {skipped:,} steps ..., {course(voice, folds[-2:])}"


def outcome(outline: Outline) -> str:
    """How it turned out, to follow "it"; empty if the log does not say."""
    if outline.is_success is not None:
        return "succeeded" if outline.is_success else "failed"
    return _ENDINGS.get(outline.ending or "", "")


def table(voice: Voice, outlines: Sequence[Outline]) -> Iterator[Block]:
    columns: dict[str, Row] = {
        "episode": [printable(outline.episode) for outline in outlines],
        "steps": [outline.length for outline in outlines],
        "return": ["" if outline.total_reward is None else figure(outline.total_reward) for outline in outlines],
        "outcome": list(map(outcome, outlines)),
        "actions": [course(voice, outline.folds) for outline in outlines],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    if filled:
        yield Table(list(filled), list(zip(*filled.values(), strict=True)))
