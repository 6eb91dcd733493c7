"""Steps as plain Python values, to compare with what a file says."""

import json

import numpy as np

from whenwhy.log.columns import Flags, Labels, as_written
from whenwhy.readers.sources import read_steps


def values(cells):
    if isinstance(cells, Flags):
        return [cells.at(row) for row in range(cells.size)]
    if isinstance(cells, Labels):
        return [cells.names[code] if code >= 0 else None for code in cells.codes]
    return [None if np.isnan(value) else as_written(value) for value in cells.values]


def column(steps, name):
    return values(steps.columns[name])


def state(steps):
    return {name: column(steps, name) for name in steps.state}


def actions(steps):
    return values(steps.action)


def places(steps):
    """Each step's episode and number."""
    numbers = steps.number_of(np.arange(len(steps))).tolist()
    return [(steps.episodes.names[episode], number) for episode, number in zip(steps.episode_of, numbers, strict=True)]


def view(source, **options):
    steps = read_steps(source, **options)
    return state(steps), actions(steps), places(steps)


def table(rows, separator=",", cell=str, ending="\n"):
    lines = [list(rows[0]), *(["" if value is None else cell(value) for value in row.values()] for row in rows)]
    return "".join(separator.join(line) + ending for line in lines)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
