"""A map of the usual action, with rules drawn on it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...engine.views.action_map import ActionMap, Region, Side, regions
from ...engine.views.axes import Ranges
from ...engine.views.kinds import kinds_of
from ...log.columns import Flags, Labels
from ...logic.formulas import Flag, Formula, Not
from ...logic.terms import Column
from ..blocks import Figure, named, percent
from ..html import inline
from ..voice import Voice, counted, figure
from .frame import OTHER, Area, Palette, Ticks, chart, legend, names_across, plot, rectangle, thinned

_RULES = 8
_PLACES = 96  # along each side, at least, among which a rule's number is put
_APART = 0.09  # the share of the map that lies between two rules' numbers
_SMALLEST = 0.2  # the share of its cell that a mark fills at least, in each direction


class Drawn(NamedTuple):
    """A condition to outline, and what to say of it."""

    condition: Formula
    text: str


def draw(voice: Voice, maps: Mapping[str, ActionMap], rules: Sequence[Drawn], among: Array) -> Figure:
    """Maps of one plane, each under its title. The first rules that the plane can show are outlined."""
    plane = next(iter(maps.values())).plane
    found = zip(rules, regions(voice.steps, plane, [rule.condition for rule in rules], among), strict=True)
    outlined = list(islice(((rule, region) for rule, region in found if region), _RULES))
    usual = np.concatenate([counts.usual[counts.usual_steps > 0] for counts in maps.values()])
    kinds, cells = np.unique(usual, return_counts=True)
    palette, names = Palette(kinds[np.argsort(-cells, kind="stable")].tolist()), kinds_of(voice.steps).names
    entries = [(palette.fill(kind), voice.action(names[kind])) for kind in sorted(palette.colours)]
    if len(kinds) > len(entries):
        entries.append((OTHER, counted(len(kinds) - len(entries), "other action")))
    shapes = [region for _, region in outlined]
    charts = "".join(_chart(voice, title, counts, palette, shapes) for title, counts in maps.items())
    key = "".join(f"<li><span>{inline(rule.text)}</span></li>" for rule, _ in outlined)
    markup = f'{legend(entries)}<div class="maps">{charts}</div><ol class="key">{key}</ol>'
    return Figure(_caption(voice, list(maps.values()), shapes), markup)


def _caption(voice: Voice, maps: Sequence[ActionMap], shapes: Sequence[Region]) -> str:
    across, up = (voice.topic(Column(side.column)) for side in maps[0].plane)
    right, shown = sum(int(each.usual_steps.sum()) for each in maps), sum(int(each.steps.sum()) for each in maps)
    text = f"The usual action by {across} and {up}. It is the one taken in {percent(right, shown)} of the steps"
    text += "; a smaller mark means that it is taken less often there." if right < shown else "."
    if any(not each.steps.all() for each in maps):
        text += " Blank cells were never seen."
    if not all(shape.is_whole for shape in shapes):
        text += " A dashed rule also depends on something that is not on the map."
    if off := sum(each.off_the_map for each in maps):
        text += f" Left out for a missing, rare or extreme value: {counted(off, 'step')}."
    return text


def _chart(voice: Voice, title: str, counts: ActionMap, palette: Palette, shapes: Sequence[Region]) -> str:
    height, width = counts.steps.shape
    outlines = [(_outline(shape, width, height), "rule" if shape.is_whole else "rule partial") for shape in shapes]
    marks = [*_cells(voice, counts, palette), *(f'<path class="halo" {outline}/>' for outline, _ in outlines)]
    marks += [f'<path class="{style}" {outline}/>' for outline, style in outlines]
    numbers = list(_numbers(shapes, counts.steps))
    area = Area("A map of the usual action", "tall" if height > 3 else "low", width, height, marks, numbers)
    up = _ticks(voice, counts.plane.up, is_across=False)
    heading = f"<h4>{inline(title)}</h4>" if title else ""
    across = _ticks(voice, counts.plane.across, is_across=True)
    return f"<div>{heading}{chart(plot(area, up._replace(labels=up.labels[::-1]), across))}</div>"


def _cells(voice: Voice, counts: ActionMap, palette: Palette) -> Iterator[str]:
    height, names = len(counts.steps), kinds_of(voice.steps).names
    for row, column in np.argwhere(counts.usual_steps > 0).tolist():
        kind, usual, steps = (int(table[row, column]) for table in (counts.usual, counts.usual_steps, counts.steps))
        side = 0.96 * max(usual / steps, _SMALLEST)
        margin, tip = (1 - side) / 2, f"{voice.action(names[kind])}: {usual:,} of {steps:,}"
        yield rectangle(column + margin, height - 1 - row + margin, side, side, palette.fill(kind), tip)


def _ticks(voice: Voice, side: Side, is_across: bool) -> Ticks:
    title = voice.topic(Column(side.column))
    if isinstance(side.axis, Ranges):
        edges = side.axis.edges
        zero = round(-edges[0] / (edges[1] - edges[0]))
        return Ticks(_numerals(edges, is_across, zero), "edges", title)
    values = side.axis.values
    if isinstance(values, Flags):
        if side.column in voice.glossary.fluents:
            return Ticks([voice.formula(Not(Flag(side.column))), voice.formula(Flag(side.column))], "names")
        return Ticks(["false", "true"], "names", title)
    if isinstance(values, Labels):
        names = [named(values.names[code]) for code in values.codes.tolist()]
        return names_across(names, title) if is_across else Ticks(names, "names", title)
    return Ticks(_numerals(values.values, is_across, 0), "cells", title)


def _numerals(numbers: Array, is_across: bool, first: int) -> list[str]:
    labels = list(map(figure, numbers.tolist()))
    if len(set(labels)) < len(labels):
        labels = [f"{number:.12g}" for number in numbers.tolist()]
    if is_across:
        return thinned(labels, first=first)
    return thinned(labels, 12 * (max(map(len, labels)) + 1), first)


def _outline(region: Region, width: int, height: int) -> str:
    """The borders between points inside and outside, each straight stretch as one line."""
    inside = np.pad(region.inside[::-1], 1)
    path = [f"M{first} {line}H{end}" for line, first, end in _stretches(inside[1:, 1:-1] != inside[:-1, 1:-1])]
    path += [f"M{line} {first}V{end}" for line, first, end in _stretches((inside[1:-1, 1:] != inside[1:-1, :-1]).T)]
    rows, columns = region.inside.shape
    return f'd="{"".join(path)}" transform="scale({width / columns:.6g} {height / rows:.6g})"'


def _stretches(lines: Array) -> Iterator[tuple[int, int, int]]:
    changes = np.argwhere(np.diff(lines, axis=1, prepend=False, append=False)).tolist()
    for (line, first), (_, end) in zip(changes[::2], changes[1::2], strict=True):
        yield line, first, end


def _numbers(shapes: Sequence[Region], steps: Array) -> Iterator[str]:
    """Each goes on a cell with steps, near the middle of its region's, and clear of those before it."""
    placed: list[Array] = []
    for number, shape in enumerate(shapes, 1):
        rows, columns = (math.ceil(_PLACES / size) for size in shape.inside.shape)
        inside = shape.inside.repeat(rows, axis=0).repeat(columns, axis=1)
        points = (np.argwhere(inside) + 0.5) / inside.shape
        cells = (points * steps.shape).astype(int)
        is_seen = steps[cells[:, 0], cells[:, 1]] > 0
        middle = points[is_seen].mean(axis=0) if is_seen.any() else points.mean(axis=0)
        off_centre = np.abs(points - (cells + 0.5) / steps.shape).sum(axis=1)
        cost = np.hypot(*(points - middle).T) + 2 * off_centre + ~is_seen
        for other in placed:
            cost += 2 * (np.abs(points - other).max(axis=1) < _APART)
        placed.append(points[np.argmin(cost)])
        up, across = placed[-1].tolist()
        x, y = f"{across:.1%}", f"{1 - up:.1%}"
        yield f'<g class="badge"><circle cx="{x}" cy="{y}" r="9"/><text x="{x}" y="{y}">{number}</text></g>'
