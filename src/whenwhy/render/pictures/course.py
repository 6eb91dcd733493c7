"""The episodes' results and the mix of actions, from the start of the log to its end."""

import re
from collections.abc import Sequence

import numpy as np

from ...engine.views.axes import round_edges
from ...engine.views.course import Course, Results
from ...engine.views.kinds import kinds_of
from ..blocks import Figure, percent
from ..voice import Voice, counted, figure
from .frame import OTHER, Area, Palette, Ticks, chart, legend, plot, rectangle, thinned

_TITLES = {"return": "return (total reward)", "success": "share of successes", "length": "length in steps"}


def draw(voice: Voice, course: Course) -> Figure:
    parts, named_kinds = len(course.firsts), course.mix.shape[1] - 1
    kinds = np.flatnonzero(course.mix.any(axis=0)).tolist()
    palette, names = Palette(kind for kind in kinds if kind < named_kinds), kinds_of(voice.steps).names
    said = {kind: voice.action(names[kind]) if kind < named_kinds else "other actions" for kind in kinds}
    joins = [f'<path class="rule" d="M{part} 0V100"/>' for part in course.joins]
    marks = []
    for part, counts in enumerate(course.mix.tolist()):
        top = 100.0
        for kind in filter(counts.__getitem__, kinds):
            height = 100 * counts[kind] / sum(counts)
            top -= height
            tip = f"{said[kind]}: {percent(counts[kind], sum(counts))}"
            marks.append(rectangle(part + 0.04, max(top, 0), 0.92, height, palette.fill(kind), tip))
    unit = "step" if len(voice.steps.episodes) == 1 else "episode"
    mix = Area("The mix of actions over the log", "low", parts, 100, marks + joins)
    plots = [_results(course.results, joins)] if course.results else []
    plots.append(plot(mix, Ticks(["100%", "50%", "0"], "edges", "mix of actions"), _across(course, unit)))
    key = legend((palette.fill(kind) if kind < named_kinds else OTHER, said[kind]) for kind in kinds)
    return Figure(_caption(course, unit), chart(*plots) + key)


def _across(course: Course, unit: str) -> Ticks:
    """Names such as "N77802" would say nothing of where in the log an episode is."""
    if all(re.fullmatch(r"((old|new)-)?[0-9]{1,7}", first) for first in course.firsts):
        return Ticks(thinned(course.firsts), "cells", unit)
    places = [f"{int(part * course.size) + 1:,}" for part in range(len(course.firsts))]
    return Ticks(thinned(places), "cells", f"{unit}s in the log's order")


def _results(results: Results, joins: Sequence[str]) -> str:
    is_share = results.measure == "success"
    low, high = float(np.nanmin(results.lowest)), float(np.nanmax(results.highest))
    edges = np.array([0, 0.5, 1]) if is_share else round_edges(low, high, 4)
    mean, lowest, highest = (
        (100 * (edges[-1] - values) / (edges[-1] - edges[0])).tolist()
        for values in (results.mean, results.lowest, results.highest)
    )
    parts = np.flatnonzero(~np.isnan(results.mean)).tolist()
    marks = [f'<path class="grid" d="M0 {y:.1f}H{len(mean)}"/>' for y in np.linspace(0, 100, len(edges))]
    if results.has_spread:
        marks += [rectangle(at + 0.04, highest[at], 0.92, lowest[at] - highest[at], 'class="band"') for at in parts]
    points = " ".join(f"{part + 0.5},{mean[part]:.1f}" for part in parts)
    marks += [f'<polyline class="line" points="{points}"/>', *joins]
    labels = [percent(edge, 1) if is_share else figure(edge) for edge in edges[::-1].tolist()]
    title = _TITLES[results.measure]
    return plot(Area(f"The episodes' {title}", "low", len(mean), 100, marks), Ticks(labels, "edges", title))


def _caption(course: Course, unit: str) -> str:
    size = counted(round(course.size), unit)
    text = f"From the start of the log to its end. A bar is {'' if course.size.is_integer() else 'about '}{size}."
    if course.results and course.results.has_spread and course.size > 1:
        text += " The line is their mean, and the shading runs from the lowest to the highest."
    if course.joins:
        text += " The second log begins at the upright line."
    return text
