"""New questions on two million loaded steps, beside the same queries written by hand for DuckDB, Polars and pandas."""

import statistics
from functools import partial
from itertools import permutations

import numpy as np
import pandas
from measure import best, duration, ratio, table

import whenwhy
from whenwhy.language import forest

STEPS, EPISODE_LENGTH = 2_000_000, 20
ACTIONS = ["verify", "refund", "answer", "close", "escalate", "apologize"]
GROUPS = ["topic", "channel", "region"]


def support_log(flags, seed=0):
    """`flags` random columns make the number of distinct cases grow, and are no part of any question."""
    rng = np.random.default_rng(seed)

    def category(names):
        return pandas.Categorical.from_codes(rng.integers(len(names), size=STEPS), names)

    columns = {"episode": np.arange(STEPS) // EPISODE_LENGTH, "step": np.arange(STEPS) % EPISODE_LENGTH}
    columns |= {name: category([f"{name}{index}" for index in range(4)]) for name in GROUPS}
    columns |= {f"f{index}": rng.random(STEPS) < 0.5 for index in range(flags)}
    return pandas.DataFrame(columns | {"action": category(ACTIONS), "reward": rng.normal(size=STEPS)})


class Peers:
    """Each holds the log in its own memory, with categories as enums, as someone who cared for speed would."""

    def __init__(self, frame):
        import duckdb
        import polars

        self.pandas, self.polars, self.column = frame, polars.from_pandas(frame), polars.col
        self.duckdb = duckdb.connect()
        self.duckdb.execute("CREATE TABLE log AS FROM frame")

    def without_earlier(self, one, other):
        def with_polars():
            firsts = (
                self.polars.filter(self.column("action") == other)
                .group_by("episode")
                .agg(first=self.column("step").min())
            )
            joined = self.polars.filter(self.column("action") == one).join(firsts, on="episode", how="left")
            return joined.select(
                (self.column("first").is_null() | (self.column("first") > self.column("step"))).sum()
            ).item()

        def with_pandas():
            seen = (self.pandas["action"] == other).groupby(self.pandas["episode"]).cummax()
            return int(((self.pandas["action"] == one) & ~seen).sum())

        sql = f"""SELECT count(*) FROM log LEFT JOIN
            (SELECT episode, min(step) AS first FROM log WHERE action = '{other}' GROUP BY episode) USING (episode)
            WHERE action = '{one}' AND (first IS NULL OR first > step)"""
        return lambda: self.duckdb.execute(sql).fetchone()[0], with_polars, with_pandas

    def mean_by(self, group):
        return (
            lambda: dict(self.duckdb.execute(f"SELECT {group}, avg(reward) FROM log GROUP BY ALL").fetchall()),
            lambda: dict(self.polars.group_by(group).agg(self.column("reward").mean()).rows()),
            lambda: self.pandas.groupby(group)["reward"].mean().to_dict(),
        )

    def episodes_with(self, action):
        return (
            lambda: self.duckdb.execute(
                f"SELECT count(DISTINCT episode) FROM log WHERE action = '{action}'"
            ).fetchone()[0],
            lambda: self.polars.select(
                self.column("episode").filter(self.column("action") == action).n_unique()
            ).item(),
            lambda: self.pandas["episode"][self.pandas["action"] == action].nunique(),
        )


def compare(policy, questions, target):
    """The median over different questions. Ours is asked each only once, in words, up to its text.

    They share a wording, and so a parse. The first has to find it, and is given apart.
    """
    forest.parsed.cache_clear()
    asked = [best(partial(answered, policy, question), 1) for question in questions]
    peers = []
    for (_, answer), by_hand in zip(asked, questions.values(), strict=True):
        found = answer.value if answer.value is not None else answer.to_dict()["groups"]
        theirs = [best(query, 3) for query in by_hand]
        for _, expected in theirs:
            assert (
                found == expected if isinstance(found, int) else np.allclose([found[k] - expected[k] for k in found], 0)
            )
        peers.append([seconds for seconds, _ in theirs])
    ours, first = statistics.median(seconds for seconds, _ in asked), asked[0][0]
    medians = list(map(statistics.median, zip(*peers, strict=True)))
    return *map(duration, (ours, first, *medians)), *(
        ratio(min(medians) / one, at_least=target) for one in (ours, first)
    )


def answered(policy, question):
    answer = policy.ask(question)
    str(answer)
    return answer


def run(_):
    rows = []
    for flags in (2, 9):
        frame = support_log(flags)
        policy, peers = whenwhy.load(frame), Peers(frame)
        str(policy.ask("How many times do you close after answer?"))  # so that the grammar and modules are loaded
        work = {
            "X without Y earlier (2x)": (
                {
                    f"How many times do you {one} without {other} earlier?": peers.without_earlier(one, other)
                    for one, other in list(permutations(ACTIONS, 2))[::6]
                },
                2,
            ),
            "mean by group (1x)": ({f"What is the mean reward by {name}?": peers.mean_by(name) for name in GROUPS}, 1),
            "episodes with X (1x)": (
                {f"In how many episodes do you {action}?": peers.episodes_with(action) for action in ACTIONS},
                1,
            ),
        }
        cases = policy.condition().models
        rows += [[name, cases, *compare(policy, *arguments)] for name, arguments in work.items()]
    peers = ["DuckDB", "Polars", "pandas"]
    table(["2M steps", "distinct cases", "whenwhy", "the first", *peers, "faster than the fastest", "the first"], rows)
