"""Every kind of fluent and term against brute force, with one-step episodes, missing values and interleaving."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import STATISTICS, by_episode, episode_rows

import whenwhy
from whenwhy.log.evaluation import holds, truth, values
from whenwhy.logic import formulas as f
from whenwhy.logic import terms as t
from whenwhy.logic.queries import Count

X, Y, LIGHT, REWARD = map(t.Column, ["x", "y", "light", "reward"])
GO, WET = f.Do.one("go"), f.Flag("wet")
FUNCTIONS = {name: function for name, function in STATISTICS.items() if name != "deviation"}


def some(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def opposite(value):
    return None if value is None else not value


def value_at(term, episode, at):
    row = episode[at]
    match term:
        case t.Column(name) | t.Builtin("step" | "action" as name):
            return row[name]
        case t.Builtin("return"):
            return sum(row["reward"] for row in episode)
        case t.Length():
            return len(episode)
        case t.Linear(parts):
            return None if any(row[name] is None for _, name in parts) else sum(w * row[name] for w, name in parts)
        case t.Times(formula, so_far):
            return sum(truth_at(formula, episode, i) is True for i in range(at + 1 if so_far else len(episode)))
        case t.Since(f.FIRST):
            return at
        case t.Since(formula):
            return min((at - i for i in range(at) if truth_at(formula, episode, i)), default=None)
        case t.Streak(formula):
            formula = formula or f.Do.one(row["action"])
            return at - max((i for i in range(at + 1) if not truth_at(formula, episode, i)), default=-1)
        case t.Over(function, inner):
            known = [value for i in range(len(episode)) if (value := value_at(inner, episode, i)) is not None]
            return FUNCTIONS[function](known) if known else None
        case t.Shifted(inner, offset):
            return value_at(inner, episode, at + offset) if 0 <= at + offset < len(episode) else None


def related(left, relation, right):
    if left is None or right is None:
        return None
    return left == right if relation == "=" else left < right if relation == "<" else left <= right


def truth_at(formula, episode, at):
    match formula:
        case f.Not(part):
            return opposite(truth_at(part, episode, at))
        case f.Or(parts):
            return some(truth_at(part, episode, at) for part in parts)
        case f.And(parts):
            return opposite(some(opposite(truth_at(part, episode, at)) for part in parts))
        case f.Do(_, names):
            return episode[at]["action"] in names
        case f.Flag(name):
            return episode[at][name]
        case f.Missing(name):
            return episode[at][name] is None
        case f.Is(term, value):
            return related(value_at(term, episode, at), "=", value)
        case f.Compare(term, relation, value):
            return related(value_at(term, episode, at), relation, value)
        case f.Relate(left, relation, right):
            return related(value_at(left, episode, at), relation, value_at(right, episode, at))
        case f.Recurs(term):
            value = value_at(term, episode, at)
            return None if value is None else value in [value_at(term, episode, i) for i in range(at)]
        case f.Edge(which):
            return at == (0 if which == "first" else len(episode) - 1)
        case f.Timed(when, part):
            steps = range(len(episode))
            chosen = {
                "previous": steps[max(at - 1, 0) : at],
                "next": steps[at + 1 : at + 2],
                "earlier": steps[:at],
                "later": steps[at + 1 :],
                "sometime": steps,
            }
            return some(truth_at(part, episode, i) for i in chosen[when])


def random_number(rng, depth):
    inner = random_formula(rng, depth - 1)
    return rng.choice(
        [
            *(X, REWARD, t.STEP, t.RETURN, t.Length(), t.Streak(), t.Linear(((1.0, "x"), (-0.5, "y")))),
            *(t.Times(inner), t.Times(inner, so_far=True), t.Since(inner), t.Streak(inner)),
            *(t.Over(rng.choice(list(FUNCTIONS)), X), t.Shifted(X, rng.choice([-1, 1]))),
        ]
    )


def random_formula(rng, depth=2):
    if depth <= 0:
        return rng.choice(
            [
                *(GO, WET, f.Missing("x"), f.Is(LIGHT, "red"), f.FIRST, f.LAST, f.Recurs(t.ACTION), f.Recurs(LIGHT)),
                *(f.Relate(X, "<", Y), f.Relate(LIGHT, "=", t.Shifted(LIGHT, -1)), f.Compare(X, "<=", 1)),
            ]
        )
    one, other = random_formula(rng, depth - 1), random_formula(rng, depth - 1)
    return rng.choice(
        [
            *(f.negate(one), f.And((one, other)), f.Or((one, other))),
            *(f.Timed(when, one) for when in ("previous", "next", "earlier", "later", "sometime")),
            *(f.Compare(random_number(rng, depth), relation, rng.randrange(4)) for relation in ("<", "<=", "=")),
        ]
    )


def expected(policy, rows, of):
    episodes = by_episode(rows)
    return [of(episodes[name], at) for name in policy.steps.episodes.names for at in range(len(episodes[name]))]


@pytest.mark.parametrize("seed", range(8))
def test_formulas(seed):
    rows, rng = episode_rows(seed), random.Random(seed)
    policy = whenwhy.load(rows)
    for _ in range(80):
        formula = random_formula(rng)
        wanted = expected(policy, rows, lambda episode, at, formula=formula: truth_at(formula, episode, at))
        known = truth(policy.steps, formula)
        assert [True if a else None if b else False for a, b in zip(known.true, known.possible, strict=True)] == wanted


@pytest.mark.parametrize("seed", range(4))
def test_terms(seed):
    rows, rng = episode_rows(seed), random.Random(seed)
    policy = whenwhy.load(rows)
    for _ in range(60):
        term = random_number(rng, 1)
        wanted = expected(policy, rows, lambda episode, at, term=term: value_at(term, episode, at))
        found = values(policy.steps, term).as_numbers().values.tolist()
        assert found == pytest.approx([math.nan if value is None else value for value in wanted], nan_ok=True)


@pytest.mark.parametrize("seed", range(4))
def test_the_circuit_counts_any_fluent(seed):
    rows, rng = episode_rows(seed), random.Random(seed)
    policy = whenwhy.load(rows)
    for _ in range(30):
        subject, scope = random_formula(rng), random_formula(rng)
        extent = policy.answer(Count(subject, scope)).extent
        for counts, formula in ((extent.scope, scope), (extent.matches, f.And((scope, subject)))):
            assert counts.steps == expected(policy, rows, lambda e, at, x=formula: truth_at(x, e, at)).count(True)


def test_steps_decided_together_share_their_past():
    steps = whenwhy.read_log([{"episode": 0, "x": 1, "action": name} for name in ("look", "go", "pay", "stay")]).steps
    steps = replace(steps, batch_starts=np.array([0, 1, 1, 3]))
    assert holds(steps, f.Timed("earlier", GO)).tolist() == [False, False, False, True]
    assert holds(steps, f.Timed("previous", f.Do.one("look"))).tolist() == [False, True, True, False]


def test_time_between_steps():
    days = {"a": "01", "b": "03", "c": "10"}
    rows = [{"episode": 0, "timestamp": f"2024-05-{day} 00:00:00", "x": 1, "action": a} for a, day in days.items()]
    steps = whenwhy.read_log(rows).steps
    assert values(steps, t.Since(f.Do.one("a"), "days")).values[1:].tolist() == [2, 9]
    assert values(steps, t.Length("hours")).values.tolist() == [216] * 3


@pytest.mark.parametrize(
    ("rows", "options", "formula", "message"),
    [
        ([{"wet": 1, "action": "go", "n": 3}], {"count": "n"}, f.Timed("previous", GO), "has no order"),
        ([{"wet": 1, "action": "go"}] * 2, {}, f.Timed("sometime", GO), "marks its episodes"),
        (episode_rows(0), {}, f.Succeeded(), "--success"),
        ([{"episode": 1, "wet": 1, "action": "go"}], {}, f.Compare(t.RETURN, "<", 0), "no reward"),
        (episode_rows(0), {}, f.Compare(t.Length("days"), "<", 1), "no timestamps"),
    ],
)
def test_a_log_says_what_it_lacks(rows, options, formula, message):
    with pytest.raises(whenwhy.QuestionError, match=message):
        truth(whenwhy.read_log(rows, **options).steps, formula)
