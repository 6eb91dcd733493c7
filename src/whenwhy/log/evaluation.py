"""Any formula or term, as a value for each step. This is how a condition of any kind becomes a fluent."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..bits import Array
from ..errors import QuestionError
from ..logic import formulas as f
from ..logic import terms as t
from . import dates, groups, order
from .columns import Cells, Flags, Labels, Numbers, natural_key, rounded_sums
from .states import raw_states
from .steps import Role, Steps

_RELATIONS = {"<": np.less, "<=": np.less_equal, "=": np.equal}
_MOVES: dict[str, Callable[[Steps, Array], Array]] = {
    "previous": order.previous,
    "next": order.following,
    "earlier": order.earlier,
    "later": order.later,
    "sometime": order.sometime,
}
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
_EPISODE_ROLES = (Role.EPISODE, Role.TASK, Role.EPISODE_FIELD)


class Truth(NamedTuple):
    """Three-valued, as in Kleene's logic. Never write to these arrays: they may be the log's own."""

    true: Array
    unknown: Array | None = None

    @property
    def possible(self) -> Array:
        return self.true if self.unknown is None else self.true | self.unknown

    @property
    def false(self) -> Array:
        return ~self.possible


def holds(steps: Steps, formula: f.Formula) -> Array:
    """Where a formula is known to be true."""
    return truth(steps, formula).true


def truth(steps: Steps, formula: f.Formula) -> Truth:
    match formula:
        case f.Not(part):
            inner = truth(steps, part)
            return Truth(inner.false, inner.unknown)
        case f.Or((f.Is(term), *_) as parts) if all(isinstance(part, f.Is) and part.term == term for part in parts):
            labels = values(steps, term).as_labels()  # a set of values takes one pass
            return _known(labels.among([part.value for part in parts if isinstance(part, f.Is)]), labels)
        case f.And(parts) | f.Or(parts):
            return _joined(steps, parts, is_and=isinstance(formula, f.And))
        case f.Do(_, names):
            return Truth(steps.action.among(names))
        case f.Flag(name):
            flags = _column(steps, name)
            return _known(flags.true if isinstance(flags, Flags) else flags.as_numbers().values != 0, flags)
        case f.Missing(name):
            missing = _column(steps, name).missing
            return Truth(np.zeros(len(steps), bool) if missing is None else missing)
        case f.Unknown(fluent):
            unknown = truth(steps, fluent).unknown
            return Truth(np.zeros(len(steps), bool) if unknown is None else unknown)
        case f.Is(term, value):
            labels = values(steps, term).as_labels()
            return _known(labels.among([value]), labels)
        case f.Compare(term, relation, value):
            shared = shared_episode_numbers(steps) if term == t.EPISODE else None
            numbers = (shared or values(steps, term)).as_numbers()
            with np.errstate(over="ignore"):  # the constant is read at the column's own precision
                return _known(_RELATIONS[relation](numbers.values, float(value)), numbers)
        case f.Relate(left, relation, right):
            return _related(values(steps, left), relation, values(steps, right))
        case f.Contains(name, words):
            texts = _column(steps, name).as_labels()
            phrase = re.compile(rf"(?<!\w){' +'.join(map(re.escape, words.split()))}(?!\w)", re.IGNORECASE)
            return Truth(texts.among([text for text in texts.names if phrase.search(text)]))
        case f.DatedBefore(term, day):
            seconds = Numbers(_clock(steps, "days")) if term == t.DATE else values(steps, term).as_numbers()
            return _known(seconds.values < dates.seconds_at(day), seconds)
        case f.Shared(term, action):
            pairs = values(steps, t.Pair(t.EPISODE, term)).as_labels()
            return _known(np.isin(pairs.codes, pairs.codes[holds(steps, action)]), pairs)
        case f.Recurs(term):
            steps.require_order()
            labels = values(steps, term).as_labels()
            return steps.remembered(formula, lambda: _known(order.recurs(steps, labels.codes), labels))
        case f.Timed(when, part):
            return steps.remembered(formula, lambda: _timed(steps, when, part))
        case f.Edge(which):
            steps.require_episodes()
            return Truth(order.edge(steps, is_first=which == "first"))
        case f.Succeeded():
            success, spread = steps.require_success(), steps.episodes.spread
            return Truth(spread(success == 1), spread(np.isnan(success)) if np.isnan(success).any() else None)


def values(steps: Steps, term: t.Term) -> Cells:
    match term:
        case t.Column(name):
            return _column(steps, name)
        case t.Builtin("action"):
            return steps.action
        case t.Builtin("state"):
            return steps.remembered(term, lambda: raw_states(steps))
        case t.Builtin("step"):
            steps.require_order()
            return Numbers(steps.number_of(np.arange(len(steps))).astype(float))
        case t.Builtin(period) if term in t.PERIODS:
            return steps.remembered(term, lambda: dates.periods(_clock(steps, "days"), period))
        case t.Argument(pattern):
            return _argument(steps, pattern)
        case t.Linear(parts):
            products = (weight * _column(steps, name).as_numbers().values.astype(float) for weight, name in parts)
            return Numbers(sum(products, np.zeros(len(steps))))
        case t.Times(formula, so_far=True):
            steps.require_order()
            return Numbers(order.times_so_far(steps, holds(steps, formula)).astype(float))
        case t.Since(formula, clock):
            now, latest = _clock(steps, clock), order.latest_earlier(steps, holds(steps, formula))
            latest = steps.episodes.spread(steps.episodes.starts[:-1]) if formula == f.FIRST else latest
            return Numbers(np.where(latest >= 0, now - now[latest], np.nan) / _SECONDS.get(clock, 1))
        case t.Streak(None):
            steps.require_order()
            return Numbers(order.run_lengths(steps, steps.action.codes).astype(float))
        case t.Streak(formula) if formula is not None:
            steps.require_order()
            true = holds(steps, formula)
            return Numbers((order.run_lengths(steps, true) * true).astype(float))
        case t.Shifted(inner, offset):
            return _shifted(steps, inner, offset)
        case t.Absolute(inner):
            return Numbers(np.abs(values(steps, inner).as_numbers().values))
        case t.Pair(one, other):
            return values(steps, one).as_labels().paired(values(steps, other).as_labels())
        case t.Whether(f.Flag(name)):
            return _column(steps, name)
        case t.Whether(formula):
            return Flags.of(*truth(steps, formula))
        case _:
            return episode_values(steps, term).take(steps.episode_of)


def episodes_where(steps: Steps, formula: f.Formula) -> Array:
    """The episodes with a step at which a formula holds. What is about whole episodes is never spread over steps."""
    if formula == f.TRUE:
        return np.ones(len(steps.episodes), bool)
    match formula:
        case f.Timed("sometime", part):
            return episodes_where(steps, part)
        case f.Not(f.Timed("sometime", part)) if not may_be_unknown(steps, part):
            return ~episodes_where(steps, part)
        case _:
            return steps.episodes.having(holds(steps, formula))


def may_be_unknown(steps: Steps, formula: f.Formula) -> bool:
    """False only if no value that the formula needs can be missing. It evaluates nothing."""
    for part in f.descendants(formula):
        match part:
            case f.Flag(name) | t.Column(name):
                if _column(steps, name).missing is not None:
                    return True
            case f.Do() | f.Not() | f.And() | f.Or() | f.Timed() | f.Edge() | f.Is() | f.Missing():
                pass
            case _:
                return True
    return False


def episode_values(steps: Steps, term: t.Term) -> Cells:
    """A value for each episode: the term's own if it is about episodes, or else that at the first step."""
    episodes = steps.episodes
    if term == t.LOG:
        return episodes.log
    if term == t.EPISODE:  # a log that marks none is cited as one episode
        steps.require_order()
        return Labels(np.arange(len(episodes)), episodes.names)
    if term == t.RETURN and episodes.returns is None:
        steps.require_reward()
    steps.require_episodes()
    starts = episodes.starts[:-1]
    match term:
        case t.Builtin("return") if episodes.returns is not None:
            return Numbers(episodes.returns)
        case t.Builtin("ending"):
            if episodes.ending is None:
                raise QuestionError(steps.origin.lacks or "This log has no column that says how its episodes end.")
            return episodes.ending
        case t.Length("steps"):
            return Numbers(episodes.lengths.astype(float))
        case t.Length(clock):
            now = _clock(steps, clock)
            return Numbers((np.fmax.reduceat(now, starts) - np.fmin.reduceat(now, starts)) / _SECONDS[clock])
        case t.Times(formula, so_far=False):
            at = np.flatnonzero(holds(steps, formula))
            return Numbers(np.diff(np.searchsorted(at, episodes.starts)).astype(float))
        case t.AtEdge(end, inner):
            return values(steps, inner).take(starts if end == "opening" else episodes.starts[1:] - 1)
        case t.Over(function, inner):
            numbers = countable(values(steps, inner), function)
            rows = np.flatnonzero(~np.isnan(numbers))
            found = groups.aggregate(function, numbers[rows], Labels(steps.episode_of[rows], episodes.names))
            return Numbers(rounded_sums(found, numbers) if function == "total" else found)
        case t.Builtin("return"):
            return episode_values(steps, t.Over("total", t.Column(steps.require_reward())))
        case _:
            return values(steps, term).take(starts)


def shared_episode_numbers(steps: Steps) -> Labels | None:
    """Where seeds or files each have an episode 1, its name is no number, but the log's own column has one."""
    for name in steps.having_role(Role.EPISODE):
        own = steps.columns[name].as_labels()
        if len(own.names) < len(steps.episodes) and all(map(str.isdigit, own.names)):
            return own
    return None


def countable(cells: Cells, function: t.Function) -> Array:
    """The numbers that a function is taken of. Distinct categories can be counted, though they have no size."""
    if function == "distinct" and isinstance(cells, Labels):
        return np.where(cells.codes < 0, np.nan, cells.codes)
    return cells.as_numbers().values


def is_about_episodes(steps: Steps, value: f.Formula | t.Term) -> bool:
    """Whether something is, by its very meaning, the same at every step of an episode."""
    match value:
        case f.And(parts) | f.Or(parts):
            return bool(parts) and all(is_about_episodes(steps, part) for part in parts)
        case f.Not(part) | t.Whether(part) | t.Absolute(part):
            return is_about_episodes(steps, part)
        case f.Is(term) | f.Compare(term) | f.DatedBefore(term):
            return is_about_episodes(steps, term)
        case f.Relate(left, _, right) | t.Pair(left, right):
            return is_about_episodes(steps, left) and is_about_episodes(steps, right)
        case t.Column(name) | f.Flag(name) | f.Missing(name):
            return steps.roles.get(name) in _EPISODE_ROLES
        case f.Timed("sometime") | f.Succeeded() | t.Length() | t.Over() | t.AtEdge() | t.Times(so_far=False):
            return True
        case _:
            return value in (t.EPISODE, t.RETURN, t.ENDING, t.LOG)


def _column(steps: Steps, name: str) -> Cells:
    if name not in steps.columns:
        raise QuestionError(f"This log has no column {name!r}.")
    return steps.columns[name]


def _known(true: Array, *sources: Cells) -> Truth:
    gaps = [missing for source in sources if (missing := source.missing) is not None]
    if not gaps:
        return Truth(true)
    unknown = np.logical_or.reduce(gaps)
    return Truth(true & ~unknown, unknown)


def _joined(steps: Steps, parts: tuple[f.Formula, ...], is_and: bool) -> Truth:
    if not parts:
        return Truth(np.full(len(steps), is_and))
    combine = np.logical_and if is_and else np.logical_or
    joined = truth(steps, parts[0])
    for part in parts[1:]:
        other = truth(steps, part)
        true = combine(joined.true, other.true)
        is_certain = joined.unknown is None and other.unknown is None
        joined = Truth(true, None if is_certain else combine(joined.possible, other.possible) & ~true)
    return joined


def _timed(steps: Steps, when: str, formula: f.Formula) -> Truth:
    """An outcome that is blank at a step, as a reply's failure is, did not happen there."""
    if when == "sometime":
        steps.require_episodes()
    steps.require_order()
    move, inner = _MOVES[when], truth(steps, formula)
    if inner.unknown is not None and {steps.roles.get(name) for name in f.columns_in(formula)} == {Role.OUTCOME}:
        inner = Truth(inner.true)
    true = move(steps, order.in_its_batch(steps, inner.true))
    return Truth(
        true, None if inner.unknown is None else move(steps, order.in_its_batch(steps, inner.possible)) & ~true
    )


def _related(left: Cells, relation: f.Relation, right: Cells) -> Truth:
    if relation == "=" and isinstance(left, Labels) and isinstance(right, Labels):
        if right.names is left.names:
            return _known(left.codes == right.codes, left, right)
        as_left = np.array([*(left.index.get(name, -2) for name in right.names), -2])
        return _known(left.codes == as_left[right.codes], left, right)
    one, other = left.as_numbers(), right.as_numbers()
    return _known(_RELATIONS[relation](one.values, other.values), one, other)


def _shifted(steps: Steps, term: t.Term, offset: int) -> Cells:
    if offset > 0 and isinstance(term, t.Column) and term.name in steps.next_columns:
        return steps.columns[steps.next_columns[term.name]]
    steps.require_order()
    move = order.following if offset > 0 else order.previous
    cells = values(steps, term)
    if isinstance(cells, Numbers):
        return Numbers(move(steps, cells.values, np.nan))
    labels = cells.as_labels()
    codes = move(steps, labels.codes, -1)
    return Flags.of(codes == 1, codes < 0) if isinstance(cells, Flags) else Labels(codes, labels.names)


def _clock(steps: Steps, clock: t.Clock) -> Array:
    steps.require_order()
    if clock == "steps":
        return np.arange(len(steps))
    if not (timestamps := steps.having_role(Role.TIME)):
        raise QuestionError(f"This log has no timestamps, so it cannot tell {clock}.")
    return steps.columns[timestamps[0]].as_numbers().values


def _argument(steps: Steps, pattern: str) -> Labels:
    """Missing at a step where no name fits, or several do."""
    prefix, _, suffix = pattern.partition("*")

    def filling(name: str) -> str:
        fits = name.startswith(prefix) and name.endswith(suffix)
        return name[len(prefix) : len(name) - len(suffix)] if fits else ""

    members: dict[str, f.Formula] = {filling(name): f.Do.one(name) for name in steps.action.names if filling(name)}
    members = members or {filling(name): f.Flag(name) for name in steps.columns if filling(name)}
    names = sorted(members, key=natural_key)
    codes, times = np.full(len(steps), -1, np.int32), np.zeros(len(steps), np.int32)
    for code, name in enumerate(names):
        true = holds(steps, members[name])
        codes[true] = code
        times += true
    return Labels(np.where(times == 1, codes, -1), names)
