"""What pictures share: a plot that stretches to any width, with labels that keep their size, and colours."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from ..blocks import plain, width_of
from ..html import inline

# Okabe and Ito's, which readers with any common colour blindness can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
OTHER = 'fill="currentColor" fill-opacity=".22"'
_ACROSS, _ACROSS_A_PAGE = 30, 72  # characters of labels that fit side by side: on a phone, and on paper
LONGEST_UPRIGHT = 30


class Ticks(NamedTuple):
    """Evenly spaced, from the left or from the top. "edges" has a label more than it has cells."""

    labels: Sequence[str]
    style: Literal["edges", "cells", "names", "upright", "upright if-narrow"]
    title: str = ""


class Area(NamedTuple):
    """`marks` are in a box of this size, which is stretched. `overlay` is placed by percentages, and is not."""

    description: str
    shape: Literal["tall", "low", "rows"]  # the last is as high as its labels need
    width: float
    height: float
    marks: Sequence[str]
    overlay: Sequence[str] = ()


class Palette:
    """Colours for the first few of some kinds of action. The commonest keep theirs from picture to picture."""

    def __init__(self, kinds: Iterable[int]) -> None:
        shown = [kind for kind in dict.fromkeys(kinds) if kind >= 0][: len(_COLOURS)]
        free = [colour for kind, colour in enumerate(_COLOURS) if kind not in shown]
        self.colours = {kind: _COLOURS[kind] if kind < len(_COLOURS) else free.pop() for kind in shown}

    def fill(self, kind: int) -> str:
        return f'fill="{self.colours[kind]}"' if kind in self.colours else OTHER


def plot(area: Area, down: Ticks, across: Ticks | None = None) -> str:
    svg = (
        f'<svg width="100%" height="100%" role="img" aria-label="{escape(area.description)}">'
        f'<svg viewBox="0 0 {area.width:g} {area.height:g}" preserveAspectRatio="none">{"".join(area.marks)}</svg>'
        f"{''.join(area.overlay)}</svg>"
    )
    parts = [f'<div class="title down">{inline(down.title)}</div>'] if down.title else []
    parts += [_ticks(down, "down"), f'<div class="area {area.shape}">{svg}</div>']
    if across:
        parts += [_ticks(across, "across"), f'<div class="title across">{inline(across.title)}</div>']
    return "".join(parts)


def chart(*plots: str) -> str:
    """Plots one above another, with their left edges in line."""
    return f'<div class="chart">{"".join(plots)}</div>'


def legend(entries: Iterable[tuple[str, str]]) -> str:
    """Of fills and what they stand for."""
    swatch = '<svg width="12" height="12" aria-hidden="true"><rect width="12" height="12" rx="2" {}/></svg>'
    items = (f"<li>{swatch.format(fill)}<span>{inline(text)}</span></li>" for fill, text in entries)
    return f'<ul class="legend">{"".join(items)}</ul>'


def rectangle(x: float, y: float, width: float, height: float, paint: str, tip: str = "") -> str:
    shape = f'<rect x="{x:.4g}" y="{y:.4g}" width="{width:.3g}" height="{height:.3g}" {paint}'
    return f"{shape}><title>{escape(plain(tip))}</title></rect>" if tip else f"{shape}/>"


def thinned(labels: Sequence[str], room: int = _ACROSS, first: int = 0) -> list[str]:
    """Blanks all but evenly spaced labels, of which `first` is one, until they fit in so many characters."""
    needed = len(labels) * (max(map(width_of, labels)) + 1)
    every = next((step for step in (1, 2, 4, 5, 10, 20, 40, 50, 100) if needed <= room * step), len(labels))
    return [label if (index - first) % every == 0 else "" for index, label in enumerate(labels)]


def names_across(names: Sequence[str], title: str) -> Ticks:
    """Level where each word fits its cell, and otherwise upright, unless they are very long."""
    needed = len(names) * (max(width_of(word) for name in names for word in plain(name).split(" ")) + 1)
    if needed <= _ACROSS or max(map(width_of, names)) > LONGEST_UPRIGHT:
        return Ticks(names, "names", title)
    return Ticks(names, "upright if-narrow" if needed <= _ACROSS_A_PAGE else "upright", title)


def _ticks(ticks: Ticks, direction: str) -> str:
    labels = "".join(f"<div><span>{inline(label)}</span></div>" if label else "<div></div>" for label in ticks.labels)
    return f'<div class="ticks {direction} {ticks.style}">{labels}</div>'
