"""Which action follows which, as a shaded grid."""

from html import escape

import numpy as np

from ...engine.views.transitions import Transitions
from ..blocks import Figure, percent, width_of
from ..voice import Voice
from .frame import LONGEST_UPRIGHT, Area, Ticks, chart, names_across, plot, rectangle


def draw(voice: Voice, found: Transitions) -> Figure:
    names = list(map(voice.action, found.names))
    titles = names
    if max(map(width_of, names), default=0) > LONGEST_UPRIGHT:
        titles = [f"{number}." for number in range(1, len(names) + 1)]
        names = [f"{title} {name}" for name, title in zip(names, titles, strict=True)]
    rows, columns = (np.flatnonzero(found.counts.any(axis=axis)).tolist() for axis in (1, 0))
    befores = [["at the start", *names, "any other"][row] for row in rows]
    afters = [[*titles, "any other"][column] for column in columns]
    counts = found.counts[np.ix_(rows, columns)]
    marks, overlay = [], []
    for row, column in np.argwhere(counts).tolist():
        steps, total = int(counts[row, column]), int(counts[row].sum())
        share = steps / total
        tip = f"{befores[row]}, then {afters[column]}: {steps:,} of {total:,}"
        paint = f'fill="#0072b2" fill-opacity="{0.08 + 0.92 * share:.2f}"'
        marks.append(rectangle(column + 0.02, row + 0.04, 0.96, 0.92, paint, tip))
        place = f'x="{100 * (column + 0.5) / len(columns):.1f}%" y="{100 * (row + 0.5) / len(rows):.1f}%"'
        number = escape(percent(steps, total).removesuffix("%"))
        overlay.append(f'<text class="{"on-dark" if share > 0.7 else "on-light"}" {place}>{number}</text>')
    area = Area("Which action follows which", "rows", len(columns), len(rows), marks, overlay)
    across = names_across(afters, "comes this action")
    sizes = [f"{before}\u00a0({total:,})" for before, total in zip(befores, counts.sum(axis=1).tolist(), strict=True)]
    caption = "Which action follows which. Each row gives the percentages of the steps right after its action."
    return Figure(caption, chart(plot(area, Ticks(sizes, "names", "after this action (steps)"), across)))
