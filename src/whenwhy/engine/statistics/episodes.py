"""What one set of episodes does that another does not, allowing for their length and their task."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...bits import Array, distinct_keys, spread
from ...log import groups, order
from ...log.columns import Flags, Labels
from ...log.evaluation import holds, values
from ...log.steps import Role, Steps
from ...logic.formulas import Compare, Do, Flag, Formula, Is, Not, Recurs
from ...logic.terms import STATE, Column, Term, Whether
from ...readers.history import ALREADY_DID, PREVIOUS_ACTION
from ..counting import largest
from .chance import Chance, Evidence, tasks_of
from .searches import levels, rounded
from .tables import Tables

_COUNTS_TRIED = 4
_MOST_TESTED = 16
_MOST_ACTIONS, _MOST_VALUES, _MOST_BEHAVIOURS = 60, 12, 240
_SAMPLED_STEPS = 20_000
_TESTED_STEPS = 200_000
_QUANTILES = 0.02, 0.2, 0.5, 0.8, 0.98
_PLAINNESS = 0.8  # the share of the best count's evidence for which a lower count is preferred
_HINT = 2.0  # a surprise too small to report, and too large to ignore


class Difference(NamedTuple):
    """Something that holds at `times` or more steps of an episode, more often in one set than in the other."""

    formula: Formula
    times: int
    one: int  # the episodes of the first set in which it does
    other: int
    evidence: Evidence  # within tasks; its excess is positive if the first set has it more
    explained_by: Literal["task", "length"] | None  # if the difference is gone once that is allowed for


def behaviours(steps: Steps) -> list[Formula]:
    """What an episode may do or meet: its actions, coming back to a state, and the values of its columns."""
    formulas: list[Formula] = [
        Do.one(steps.action.names[code]) for code in largest(groups.sums(steps.action), _MOST_ACTIONS)
    ]
    # The columns made from earlier actions would only say the actions again.
    state = [name for name in steps.state if name != PREVIOUS_ACTION and not name.startswith(ALREADY_DID)]
    if state and state == steps.state:
        formulas.append(Recurs(STATE))
    outcomes = [name for name in steps.having_role(Role.OUTCOME) if isinstance(steps.columns[name], Flags)]
    for name in [*outcomes, *state]:
        if len(formulas) < _MOST_BEHAVIOURS:
            formulas.extend(tests_of(steps, Column(name)))
    return formulas


def tests_of(steps: Steps, term: Term) -> Iterator[Formula]:
    """A flag's rarer value, a category's commonest values, or a number's high and low ones."""
    if isinstance(term, Whether):
        yield term.formula
        return
    cells = values(steps, term)
    if isinstance(cells, Flags) and isinstance(term, Column):
        true = np.count_nonzero(cells.true)
        if 0 < true < len(steps):
            yield Flag(term.name) if 2 * true <= len(steps) else Not(Flag(term.name))
    elif isinstance(cells, Flags | Labels):
        labels = cells.as_labels()
        counts = np.bincount(labels.codes[labels.codes >= 0])
        for code in largest(counts, _MOST_VALUES):
            yield Is(term, labels.names[code])
    else:
        ordered = np.sort(cells.values[spread(len(steps), _SAMPLED_STEPS)])
        ordered = ordered[~np.isnan(ordered)]
        above_lowest = ordered[ordered > ordered[:1]] if len(ordered) else ordered
        for quantile in _QUANTILES if len(above_lowest) else ():
            cut = rounded(ordered, max(ordered[int(quantile * len(ordered))], above_lowest[0]))
            below = Compare(term, "<", cut)
            yield below if 2 * np.searchsorted(ordered, cut) < len(ordered) else Not(below)


def differences(steps: Steps, one: Array, other: Array, formulas: Iterable[Formula]) -> list[Difference]:
    """Those of the formulas that tell two disjoint sets of episodes apart, the strongest first."""
    sets, formulas = _Sets(steps, one, other), list(dict.fromkeys(formulas))
    tried = len(formulas) * _COUNTS_TRIED
    candidates = [found for formula in formulas if (found := sets.difference(formula, tried))]
    candidates.sort(key=lambda found: -round(found.evidence.surprise, 6))
    strongest: dict[object, Difference] = {}
    for found in candidates:
        strongest.setdefault(_side_of(found.formula), found)
    return [
        found if found.explained_by or sets.outlasts_length(found) else found._replace(explained_by="length")
        for found in list(strongest.values())[:_MOST_TESTED]
    ]


def times_in_episodes(steps: Steps, true: Array) -> Array:
    times: Array = np.add.reduceat(true, steps.episodes.starts[:-1], dtype=np.int32)
    return times


def _side_of(formula: Formula) -> object:
    """Cuts of one number in one direction say the same thing."""
    match formula:
        case Compare(term, "<"):
            return term, "below"
        case Not(Compare(term, "<")):
            return term, "above"
        case _:
            return formula


class _Sets:
    def __init__(self, steps: Steps, one: Array, other: Array) -> None:
        self.steps, self.one, self.other, self.either = steps, one, other, one | other
        self.tasks = tasks_of(steps)

    def difference(self, formula: Formula, tried: int) -> Difference | None:
        counts = times_in_episodes(self.steps, holds(self.steps, formula))
        if ((counts == 0) | (counts == self.steps.episodes.lengths)).all():  # or its count would only be a length
            counts = np.minimum(counts, 1)
        if (times := self._telling_count(counts[self.either])) is None:
            return None
        has = counts >= times
        overall = Chance().test(self.one, has, self.either)
        within = overall if self.tasks is None else Chance().test(self.one, has, self.either, self.tasks)
        if not overall.beats(tried) and not within.beats(tried):
            return None
        sizes = int(np.count_nonzero(has & self.one)), int(np.count_nonzero(has & self.other))
        return Difference(formula, times, *sizes, within, None if within.beats(tried) else "task")

    def _telling_count(self, counts: Array) -> int | None:
        """The number of times that best tells the sets apart."""
        is_one, lowest, highest = self.one[self.either], counts.min(), counts.max()
        cuts = [int(cut) for cut in np.union1d(levels(counts, _COUNTS_TRIED), [1]) if lowest < cut <= highest]
        surprises = {cut: Tables.of(is_one, counts >= cut, None, None).common_surprise() for cut in cuts}
        return next((cut for cut in cuts if surprises[cut] >= _PLAINNESS * max(surprises.values())), None)

    def outlasts_length(self, found: Difference) -> bool:
        """A longer episode has more of everything, so a difference must also show between steps equally far in."""
        lengths = self.steps.episodes.lengths
        is_in_longer = (lengths[self.one].mean() - lengths[self.other].mean()) * found.evidence.excess > 0
        if not is_in_longer or not self._differ_in_length:
            return True
        true = holds(self.steps, found.formula)
        if found.times == 1 and np.array_equal(true, order.sometime(self.steps, true)):  # fixed for a whole episode
            return True
        rows, episodes, strata = self._steps_by_stage
        evidence = Chance(episodes).test(self.one[episodes], true[rows], None, strata)
        return evidence.beats() and evidence.excess * found.evidence.excess > 0

    @cached_property
    def _differ_in_length(self) -> bool:
        lengths = self.steps.episodes.lengths
        tests = (
            Chance().test(self.one, lengths >= cut, self.either, self.tasks) for cut in levels(lengths[self.either])
        )
        return any(test.surprise > _HINT for test in tests)

    @cached_property
    def _steps_by_stage(self) -> tuple[Array, Array, Array]:
        """Steps of the two sets, their episodes, and how far into which task each is."""
        episodes = self.steps.episodes
        rows = np.flatnonzero(episodes.spread(self.either))
        rows = rows[spread(len(rows), _TESTED_STEPS)]
        episode = self.steps.episode_of[rows]
        stage = rows - episodes.starts[episode]
        if self.tasks is None:
            return rows, episode, stage
        # A task has few episodes, so its stages are wider.
        stage = (2 * np.log2(stage + 1)).astype(np.int64)
        return rows, episode, distinct_keys(self.tasks[episode] * (stage.max() + 1) + stage)[1]
