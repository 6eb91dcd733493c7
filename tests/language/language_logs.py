"""Small logs for the tests of the language, and random queries about one of them."""

import random
from functools import cache

from helpers import EXAMPLES, STATISTICS

import whenwhy
from whenwhy.language.meanings.shapes import tidy
from whenwhy.language.reading import reading
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t
from whenwhy.logic.phrasing import Phrasing

ACTIONS = ["verify", "refund", "escalate", "send_article", "close"]
TOPICS = ["billing", "shipping", "account"]


@cache
def desk():
    """A help desk, with episodes, rewards and successes."""
    rng, rows = random.Random(1), []
    for episode in range(60):
        facts = {"topic": rng.choice(TOPICS), "is_premium": rng.random() < 0.4, "success": rng.random() < 0.6}
        for step in range(rng.randint(1, 7)):
            state = {"mood": rng.choice(["angry", "calm"]), "is_window_open": rng.random() < 0.5}
            numbers = {"wait_minutes": rng.randint(0, 30), "attempts": rng.randint(0, 4), "limit": rng.randint(0, 4)}
            outcome = {"action": rng.choice(ACTIONS), "reward": rng.randint(-3, 3)}
            rows.append({"episode": episode, "step": step, **facts, **state, **numbers, **outcome})
    return whenwhy.load(rows, glossary={"nouns": {"episode": "chat"}})


@cache
def bank():
    """One row for each decision."""
    rng = random.Random(2)
    rows = [
        {
            "age": rng.randint(18, 80),
            "credit_score": rng.randint(400, 850),
            "amount_usd": rng.randint(1, 50) * 1000,
            "risk": round(rng.random(), 2),
            "job": rng.choice(["student", "retired", "self-employed"]),
            "has_guarantor": rng.random() < 0.5,
            "decision": rng.choice(["approve", "decline", "refer"]),
        }
        for _ in range(300)
    ]
    return whenwhy.load(rows)


@cache
def example(name, has_glossary=False):
    path = EXAMPLES / name
    return whenwhy.load(path, glossary=path.with_suffix(".toml") if has_glossary else None)


def read(policy, text):
    return policy.parser.parse(text).query


def written(policy, query):
    return reading(query, Phrasing(policy.parser.glossary), policy.parser.steps)


class Queries:
    """Random queries about `desk`, of every kind."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def pick(self, *options):
        return self.rng.choice(options)

    def deed(self):
        return f.Do.one(self.pick(*ACTIONS))

    def number(self):
        return t.Column(self.pick("wait_minutes", "attempts", "reward"))

    def state(self):
        return self.pick(
            f.Flag("is_window_open"),
            f.Is(t.Column("mood"), "angry"),
            f.Compare(self.number(), self.pick("<", "<=", "="), self.pick(-1.0, 2.0, 2.5)),
        )

    def term(self):
        return self.pick(
            self.number(),
            self.number(),
            t.RETURN,
            t.Length(),
            t.Times(self.deed()),
            t.Times(self.deed(), so_far=True),
            t.Since(self.deed()),
            t.Streak(self.deed()),
            t.Over("mean", t.Column("attempts")),
            t.AtEdge(self.pick("opening", "closing"), t.Column("attempts")),
            t.Shifted(t.Column("attempts"), self.pick(-1, 1)),
            t.Linear(((1.0, "attempts"), (-0.5, "limit"))),
        )

    def literal(self):
        when = self.pick("previous", "next", "earlier", "later", "sometime")
        atom = self.pick(
            self.state(),
            self.state(),
            f.Flag("is_premium"),
            f.Missing("attempts"),
            f.Compare(self.term(), self.pick("<", "<="), 3.0),
            f.Relate(t.Column("attempts"), "<", t.Column("limit")),
            f.Timed(when, self.deed()),
            f.Timed(when, self.state()),
            self.pick(f.Recurs(t.STATE), f.Shared(t.Column("mood"), self.deed())),
            self.pick(f.FIRST, f.LAST, f.Succeeded()),
            f.any_of(f.Is(t.Column("topic"), topic) for topic in TOPICS[:2]),
        )
        return self.pick(atom, atom, f.Not(atom))

    def condition(self):
        return self.pick(
            self.literal(),
            self.literal(),
            f.conjoin(self.literal(), self.literal()),
            f.any_of([self.literal(), f.conjoin(self.literal(), self.literal())]),
        )

    def scope(self):
        return self.pick(f.TRUE, self.condition(), self.condition())

    def subject(self):
        return self.pick(self.deed(), self.deed(), f.Not(self.deed()), self.state(), f.Not(self.state()))

    def unit(self):
        return self.pick("steps", "steps", "episodes")

    def measure(self, by=None):
        function = self.pick(*STATISTICS)
        term = self.term()
        unit = "episodes" if isinstance(term, t.Over | t.AtEdge | t.Length | t.Builtin) else "steps"
        return self.pick(
            q.Count(self.subject(), self.scope(), self.unit(), self.pick(True, False), by),
            q.Statistic(function, term, self.scope(), unit, by),
        )

    def query(self):
        scope, by = self.scope(), t.Column(self.pick("topic", "mood", "is_premium"))
        expects = self.pick(None, True, False)
        return tidy(
            self.pick(
                self.measure(self.pick(None, by)),
                q.Rank(self.measure(by), self.pick(True, False), self.pick(None, 2)),
                q.Rank(self.measure(by), self.pick(True, False), place=2),
                q.Correlation(t.Column("limit"), self.number(), scope, sign=self.pick(None, "positive", "negative")),
                q.Portion(t.Column("wait_minutes"), self.subject(), scope),
                q.Gap(self.measure(), self.measure(), self.pick(True, False)),
                q.Having(self.measure(t.Column("topic")), self.pick("<", ">=", "!="), 0.5, self.pick(True, False)),
                self.measure(t.Pair(t.Column("topic"), t.Column("mood"))),
                q.Comparison(self.measure(), self.pick("<", ">=", "!="), self.pick(0.5, self.measure())),
                q.Trend(self.measure(), self.pick("any", "up", "down"), self.pick(None, t.Column("limit"))),
                q.Claim(self.pick("ever", "never", "always", "not always"), self.subject(), scope, self.unit()),
                q.Only(self.deed(), self.condition(), scope),
                q.Values(self.pick(by, self.number()), scope),
                q.Choices(scope, self.pick(True, False), self.pick(None, by)),
                q.Explain(self.subject(), scope),
                q.Why(self.subject(), scope),
                q.Contrast(f.Do.one("verify"), self.pick(f.Do.one("refund"), self.state()), scope, "steps", expects),
                q.Matters(self.pick(None, by), self.pick(None, self.deed()), scope, self.pick(True, False)),
                q.Cutoff("attempts", self.pick(None, self.deed()), scope),
                q.Inconsistency(scope, expects),
                q.Recourse(self.deed(), scope),
                q.Examples(self.subject(), scope, self.unit(), self.pick(None, 3)),
                q.Trace(self.pick(f.Is(t.EPISODE, "7"), self.condition())),
                q.Sequences(self.pick("before", "after"), self.deed(), scope, self.pick(None, 3)),
                q.Sequences("whole", f.TRUE, scope, self.pick(None, 3)),
                q.Audit(scope, self.pick("all", "loops", "exceptions"), expects),
                q.Describe("log", scope),
            )
        )
