"""How often chance is reported as behaviour, and how often a real habit is found."""

from collections import Counter

import numpy as np
import pyarrow as pa
from measure import table

import whenwhy

RUNS = 40
STEPS = 6_000
MOST_FALSE, LEAST_FOUND = 0.05, 0.8
QUESTIONS = {"a rule": "When do you do a0?", "a ranking": "What matters most?"}


def held(rng, draws, change, starts):
    """Each draw is kept until a change, which has this chance at each step, or until the next episode."""
    is_new = rng.random(len(draws)) < change
    is_new[starts] = True
    return draws[np.maximum.accumulate(np.arange(len(draws)) * is_new)]


def slow_state(rng, starts, steps=STEPS, change=0.04):
    """Flags, a category and numbers that wander, all of which change slowly."""
    state = {f"f{index}": held(rng, rng.random(steps) < 0.5, change, starts) for index in range(6)}
    state["place"] = held(rng, rng.choice(list("pqrstu"), steps), change, starts)
    memory = np.exp(-change * np.arange(int(5 / change)))
    for name in "xy":
        state[name] = np.convolve(rng.normal(size=steps + len(memory) - 1), memory, "valid").round(3)
    return state


def named(actions):
    return np.char.add("a", np.asarray(actions, int).astype(str))


def episodic(lengths, state, actions):
    return {"episode": np.repeat(np.arange(len(lengths)), lengths), **state, "action": named(actions)}


def repeating(rng, lengths=(200,) * 30, actions=3, change=0.05):
    starts, steps = np.cumsum(lengths) - lengths, sum(lengths)
    choices = rng.integers(actions, size=steps)
    choices[0] = 0
    return episodic(lengths, slow_state(rng, starts, steps), held(rng, choices, change, starts))


def one_long_episode(rng):
    return {name: column for name, column in repeating(rng, (STEPS,), change=0.02).items() if name != "episode"}


def uneven_episodes(rng):
    return repeating(rng, np.minimum(rng.pareto(1, 80) * 20 + 2, 1_500).astype(int), change=0.01)


def many_actions(rng):
    return repeating(rng, actions=500, change=0.2)


def wandering(rng):
    """Its place follows from its own moves, so that the state does foretell an action that ignores it."""
    starts = np.arange(0, STEPS, 100)
    moves = held(rng, rng.integers(4, size=STEPS), 0.15, starts)
    places, x, y = [], 0, 0
    for step, move in enumerate(moves):
        x, y = (4, 4) if step % 100 == 0 else (x, y)
        places.append((x, y))
        x, y = min(max(x + (1, -1, 0, 0)[move], 0), 8), min(max(y + (0, 0, 1, -1)[move], 0), 8)
    return episodic((100,) * len(starts), dict(zip("xy", np.array(places).T, strict=True)), moves)


def coin_flips(rng, episodes=40, length=150):
    """Each episode has its own columns and, unrelated to them, its own leaning."""
    state = {f"f{index}": np.repeat(rng.random(episodes) < 0.5, length) for index in range(10)}
    leaning = np.repeat(rng.beta(0.5, 0.5, episodes), length)
    return episodic((length,) * episodes, state, rng.random(episodes * length) < leaning)


def shared_tasks(rng, tasks=25, trials=8, length=30):
    """The columns and the leaning belong to the task, whose episodes are scattered over the log."""
    task = np.repeat(rng.permutation(np.arange(tasks * trials) % tasks), length)
    state = {f"f{index}": (rng.random(tasks) < 0.5)[task] for index in range(8)}
    actions = rng.random(len(task)) < rng.beta(0.5, 0.5, tasks)[task]
    return {"task_id": task, **episodic((length,) * (tasks * trials), state, actions)}


def independent_rows(rng, rows=1_500):
    return {
        "income": rng.lognormal(10, 1, rows).round(),
        "age": rng.integers(18, 80, rows),
        "town": np.char.add("t", rng.integers(40, size=rows).astype(str)),
        **{f"f{index}": rng.random(rows) < share for index, share in enumerate((0.5, 0.2, 0.01))},
        "action": named(rng.choice(3, rows, p=(0.05, 0.35, 0.6))),
    }


def counted(rng):
    """A million independent steps, as a count for each state and action."""
    cases = np.arange(2**7 * 3)
    shares = np.repeat(rng.dirichlet(np.ones(2**7)), 3) * np.tile((0.2, 0.3, 0.5), 2**7)
    state = {f"f{index}": cases // 3 >> index & 1 == 1 for index in range(7)}
    return {**state, "action": named(cases % 3), "count": rng.multinomial(1_000_000, shares)}


def habit(rng, lengths=(200,) * 30, change=0.04):
    """Takes a0 half of the time, and three times in four where f0 and f1 hold."""
    state = slow_state(rng, np.cumsum(lengths) - lengths, change=change)
    return episodic(lengths, state, rng.random(STEPS) >= np.where(state["f0"] & state["f1"], 0.75, 0.5))


IGNORING = {
    "repeats its actions": repeating,
    "repeats its moves on a grid": wandering,
    "coin flips for each episode": coin_flips,
    "one long episode": one_long_episode,
    "episodes of very unlike length": uneven_episodes,
    "500 actions": many_actions,
    "episodes that share a task": shared_tasks,
    "independent rows": independent_rows,
    "counts of steps": counted,
}
HABITS = {
    "columns last about 50 steps": habit,
    "the same, in one long episode": lambda rng: habit(rng, (STEPS,)),
    "columns last about 200 steps": lambda rng: habit(rng, change=0.01),
}


def reported(agent, seed):
    """For a rule and for a ranking, the columns that the answer names."""
    columns = agent(np.random.default_rng(seed))
    policy = whenwhy.load(pa.table(columns), count="count" if "count" in columns else None)
    rule, ranking = (policy.ask(question, baseline=False).to_dict() for question in QUESTIONS.values())
    in_rules = {name for name in columns for found in rule["rules"] if name in str(found["literals"])}
    return {"a rule": in_rules, "a ranking": set(ranking["ranking"])}


def tally(agent, seeds, is_counted):
    return Counter(kind for seed in seeds for kind, names in reported(agent, seed).items() if is_counted(names))


def is_the_habit(names):
    return names >= {"f0", "f1"}


def run(arguments):
    def rows(agents, is_counted, is_met):
        for name, agent in agents.items():
            found = tally(agent, range(RUNS), is_counted)
            yield [name, *(f"{found[kind]}{'' if is_met(found[kind] / RUNS) else ' (missed)'}" for kind in QUESTIONS)]

    print(f"\nRuns of {RUNS} in which an agent that ignores its state is given (target: at most {MOST_FALSE:.0%}):")
    table(["agent", *QUESTIONS], rows(IGNORING, bool, lambda share: share <= MOST_FALSE))
    print(f"\nRuns of {RUNS} in which both columns of a habit are named by (target: at least {LEAST_FOUND:.0%}):")
    table(["state", *QUESTIONS], rows(HABITS, is_the_habit, lambda share: share >= LEAST_FOUND))
