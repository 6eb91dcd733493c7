"""An episode as a timeline."""

from collections.abc import Iterator

import numpy as np

from ...engine.views.timeline import Timeline, Track
from ...logic.formulas import Flag
from ...logic.terms import Column
from ..blocks import Figure, printable
from ..voice import Voice, counted, figure
from .frame import OTHER, Area, Palette, Ticks, chart, plot, rectangle, thinned

_SEPARATE = 80  # moments, up to which there is a gap between one and the next


def draw(voice: Voice, found: Timeline) -> Figure:
    moments, rows = len(found.numbers), len(found.lanes) + len(found.tracks)
    gap = 0.06 if moments <= _SEPARATE else 0
    palette = Palette(sorted(lane.kind for lane in found.lanes))
    marks = [f'<path class="grid" d="M0 {row}H{moments}"/>' for row in range(rows + 1)]
    labels = []
    for row, lane in enumerate(found.lanes):
        labels.append("other actions" if lane.action is None else voice.action(lane.action))
        fill = palette.fill(lane.kind) if lane.kind in palette.colours else 'fill="currentColor" fill-opacity=".6"'
        for moment in np.flatnonzero(lane.taken).tolist():
            tip = f"step {found.numbers[moment]}: {labels[-1]}"
            marks.append(rectangle(moment + gap, row + 0.15, 1 - 2 * gap, 0.7, fill, tip))
    for row, track in enumerate(found.tracks, len(found.lanes)):
        labels.append(_label(voice, track))
        marks += _track(track, row)
    if found.marked is not None:
        marks.append(rectangle(found.marked, 0, 1, rows, 'class="rule"'))
    area = Area("The episode as a timeline", "rows", moments, rows, marks)
    across = Ticks(thinned([str(number) for number in found.numbers.tolist()], 24), "cells", "step")
    whole = f"Episode {printable(found.episode)}" if voice.steps.episodes.are_marked else "The log"
    caption = f"{whole}, {counted(found.length, 'step')}: when each action was taken"
    caption += ", and in grey how some columns moved." if found.tracks else "."
    if found.marked is not None:
        caption += " The frame is around the step in question."
    return Figure(caption, chart(plot(area, Ticks(labels, "names"), across)))


def _label(voice: Voice, track: Track) -> str:
    if track.is_flag:
        return voice.formula(Flag(track.column))
    return f"{voice.term(Column(track.column))}, {figure(track.lowest)} to {figure(track.highest)}"


def _track(track: Track, row: int) -> Iterator[str]:
    """A bar at each moment, from almost nothing at the lowest value to the row's height at the highest."""
    floor = 0 if track.is_flag else 0.08
    heights = floor + (0.8 - floor) * (track.values - track.lowest) / (track.highest - track.lowest)
    bars = (
        f"M{moment} {row + 0.9:g}v-{height:.2f}h1v{height:.2f}z"
        for moment, height in enumerate(heights.tolist())
        if height > 0
    )
    yield f'<path d="{"".join(bars)}" {OTHER}/>'
