"""Every query on every odd log gives an answer in every format, or a QuestionError."""

import json
import math
import random
from contextlib import suppress

import pytest
from helpers import STATISTICS, episode_rows, without

import whenwhy
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t

ROWS = episode_rows(0, episodes=15)
X, LIGHT, GO = t.Column("x"), t.Column("light"), f.Do.one("go")


LOGS = {
    "usual": (ROWS, {"success": "reward > 2"}),
    "no episodes": (without(ROWS, "episode", "step"), {}),
    "counted": ([row | {"n": 1 + at % 3} for at, row in enumerate(without(ROWS, "episode", "step"))], {"count": "n"}),
    "one step": ([{"episode": 1, "wet": True, "x": 2.5, "light": "red", "action": "go", "reward": 3}], {}),
    "one action": ([row | {"action": "go"} for row in ROWS], {}),
    "huge numbers": ([row | {"x": [math.inf, -math.inf, 1e300, 0.5][at % 4]} for at, row in enumerate(ROWS)], {}),
    "unobserved cases allowed": (ROWS, {"encoding": "imp,amoa"}),
}
ATOMS = [
    *(GO, f.Do.one("turn"), f.Do("t*", ("turn", "stay")), f.Flag("wet"), f.Is(LIGHT, "red"), f.Missing("x")),
    *(f.Compare(X, "<", 1), f.Compare(X, "=", 0.3), f.Compare(t.STEP, "=", 1), f.Is(t.EPISODE, "5"), f.LAST),
    *(f.Timed("previous", GO), f.Timed("sometime", GO), f.Timed("next", f.Flag("wet")), f.Succeeded()),
]
NUMBERS = [X, t.Column("reward"), t.RETURN, t.Length(), t.Times(GO), t.Since(GO), t.Streak(), t.Column("wet")]
GROUPS = [LIGHT, X, t.ACTION, t.STATE, t.EPISODE, t.Whether(GO), t.Shifted(t.ACTION, -1)]


def random_query(rng):
    def formula():
        literals = [rng.choice([atom, atom, f.Not(atom)]) for atom in rng.sample(ATOMS, rng.choice([1, 1, 2]))]
        return rng.choice([f.all_of, f.any_of])(literals)

    def measure(by):
        function = rng.choice(list(STATISTICS))
        count = q.Count(rng.choice([f.TRUE, formula()]), scope, unit, rng.random() < 0.5, by)
        return rng.choice([count, q.Statistic(function, rng.choice(NUMBERS), scope, unit, by)])

    subject, scope, unit = formula(), rng.choice([f.TRUE, formula()]), rng.choice(["steps", "steps", "episodes"])
    group = rng.choice(GROUPS)
    return rng.choice(
        [
            *(measure(None), measure(group), q.Rank(measure(group), rng.random() < 0.5, rng.choice([None, 3]))),
            *(q.Comparison(measure(None), ">", rng.choice([0.5, measure(None)])), q.Trend(measure(None))),
            q.Claim(rng.choice(["ever", "never", "always", "not always"]), subject, scope, unit),
            *(q.Only(subject, formula(), scope, unit), q.Values(rng.choice([group, X]), scope, unit)),
            *(q.Choices(scope, rng.random() < 0.3), q.Choices(scope, by=group), q.Explain(subject, scope)),
            *(q.Why(subject, scope), q.Contrast(subject, formula(), scope, unit), q.Cutoff("x", None, scope)),
            *(q.Matters(rng.choice([None, X, LIGHT]), rng.choice([None, subject]), scope), q.Inconsistency(scope)),
            *(q.Recourse(subject, scope), q.Examples(subject, scope, unit), q.Trace(formula()), q.Diff(scope)),
            *(q.Rank(measure(group), place=2), q.Correlation(*rng.sample(NUMBERS, 2), scope, unit)),
            *(q.Gap(measure(None), measure(None)), q.Portion(X, subject, scope), measure(t.Pair(LIGHT, group))),
            q.Having(measure(group), rng.choice(["<", ">="]), 0.5, rng.random() < 0.5),
            q.Sequences(rng.choice(["before", "after"]), subject, scope),
            *(q.Sequences(scope=scope, length=rng.choice([None, 2])), q.Audit(scope), q.Describe("columns", scope)),
        ]
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", LOGS)
def test_any_query_on_any_log(name):
    rows, options = LOGS[name]
    policy, rng, answered = whenwhy.load(rows, **options), random.Random(name), 0
    for _ in range(150):
        with suppress(whenwhy.QuestionError):
            answer = policy.answer(random_query(rng), full=rng.random() < 0.2)
            data = json.loads(json.dumps(answer.to_dict(), allow_nan=False))
            assert data["text"].splitlines()[1].startswith("Read as: ")
            assert " nan" not in data["text"]
            assert "\x01" not in answer.to_html() + answer.to_markdown()
            answered += 1
    assert answered > 30
