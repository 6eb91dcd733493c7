"""Generated logs, and the brute force that everything is checked against."""

import io
import random
import statistics
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from whenwhy.logic.formulas import And, Flag, Not, Or
from whenwhy.logic.terms import Percentile

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared logs are absent")
STATISTICS = {
    "mean": statistics.fmean,
    "median": statistics.median,
    Percentile(90): lambda numbers: np.percentile(numbers, 90),
    "total": sum,
    "lowest": min,
    "highest": max,
    "range": lambda numbers: max(numbers) - min(numbers),
    "deviation": statistics.stdev,
    "distinct": lambda numbers: len(set(numbers)),
}


def as_document(pairs, fluents, actions=()):
    trace = {"state": [sorted(state) for state, _ in pairs], "action": [action for _, action in pairs]}
    return {"fluents": list(fluents), "actions": sorted({*actions, *trace["action"]}), "traces": {"0": trace}}


@st.composite
def logs(draw, most_fluents=5, most_steps=30):
    """(pairs, fluents). States repeat, and may have several actions."""
    fluents = [f"f{index}" for index in range(draw(st.integers(1, most_fluents)))]
    actions = st.sampled_from(["go", "stay", "turn"][: draw(st.integers(1, 3))])
    steps = st.tuples(st.frozensets(st.sampled_from(fluents)), actions)
    return draw(st.lists(steps, min_size=1, max_size=most_steps)), fluents


def formulas(fluents):
    def grow(parts):
        joined = st.tuples(st.sampled_from(["and", "or"]), st.lists(parts, min_size=2, max_size=3))
        return parts.map(lambda part: ["not", part]) | joined.map(lambda pair: [pair[0], *pair[1]])

    return st.recursive(st.sampled_from(fluents), grow, max_leaves=6)


def in_words(formula):
    if isinstance(formula, str):
        return formula
    if formula[0] == "not":
        return f"not ({in_words(formula[1])})"
    return "(" + f" {formula[0]} ".join(map(in_words, formula[1:])) + ")"


def as_formula(nested):
    if isinstance(nested, str):
        return Flag(nested)
    parts = tuple(map(as_formula, nested[1:]))
    return Not(*parts) if nested[0] == "not" else {"and": And, "or": Or}[nested[0]](parts)


def holds(formula, state):
    if formula is None or isinstance(formula, str):
        return formula is None or formula in state
    if formula[0] == "not":
        return not holds(formula[1], state)
    return (all if formula[0] == "and" else any)(holds(part, state) for part in formula[1:])


def names_in(formula):
    if formula is None or isinstance(formula, str):
        return {formula} - {None}
    return set().union(*map(names_in, formula[1:]))


def subsets(names):
    return [frozenset(chosen) for size in range(len(names) + 1) for chosen in combinations(names, size)]


def equivalent(one, other):
    if one is None or other is None:
        return one is other
    return all(holds(one, state) == holds(other, state) for state in subsets(names_in(one) | names_in(other)))


def counts(pairs):
    pairs = [(frozenset(state), action) for state, action in pairs]
    return {"models": len(set(pairs)), "steps": len(pairs)}


def models_of(nodes):
    """Enumerates a plain NNF, checking on the way that it is decomposable, deterministic and smooth."""
    found = []
    for kind, variable, children in nodes:
        models = [frozenset([variable])] if kind == "literal" else [frozenset()] if kind == "and" else []
        for child in children:
            if kind == "and":
                assert not set(map(abs, models[0])) & set(map(abs, found[child][0]))
                models = [mine | theirs for mine in models for theirs in found[child]]
            else:
                models = models + found[child]
        assert len(set(models)) == len(models)
        assert len({frozenset(map(abs, model)) for model in models}) <= 1
        found.append(models)
    return found[-1]


def on_and_off(pairs, action, given=None):
    steps = Counter(pairs)
    states = {state for state, _ in pairs}
    most = {state: max(n for (other, _), n in steps.items() if other == state) for state in states}
    on = {state for state in states if holds(given, state) and steps[state, action] == most[state]}
    return on, states - on


def all_terms(fluents):
    for signs in product([None, True, False], repeat=len(fluents)):
        yield [name if sign else ["not", name] for name, sign in zip(fluents, signs, strict=True) if sign is not None]


def minimum_size(on, off, fluents):
    """(terms, literals) of the smallest DNF, by dynamic programming over every valid term."""
    options = [
        (frozenset(state for state in on if holds(["and", *term], state)), len(term))
        for term in all_terms(fluents)
        if not any(holds(["and", *term], state) for state in off)
    ]
    literals, size = {frozenset(): 0}, 0
    while frozenset(on) not in literals:
        grown = {}
        for (covered, used), (more, length) in product(literals.items(), options):
            grown[covered | more] = min(grown.get(covered | more, 1000), used + length)
        literals, size = grown, size + 1
    return size, literals[frozenset(on)]


def planted(seed, steps=2000, fluents=12, noise=0.0):
    """An agent that goes when (f0 and not f1) or (f2 and f3 and f4), and is otherwise random at rate `noise`."""
    rng = random.Random(seed)
    pairs = []
    for _ in range(steps):
        state = frozenset(f"f{index}" for index in range(fluents) if rng.random() < 0.5)
        goes = ("f0" in state and "f1" not in state) or {"f2", "f3", "f4"} <= state
        pairs.append((state, rng.choice(["go", "stay"]) if rng.random() < noise else "go" if goes else "stay"))
    return pairs


def episode_rows(seed, episodes=12):
    """Records with episodes of one to seven steps, missing values, and the episodes' rows interleaved."""
    rng = random.Random(seed)

    def sometimes(value):
        return None if rng.random() < 0.15 else value

    queues = [
        [
            {
                "episode": episode + 3,
                "step": step + 1,
                "wet": sometimes(rng.random() < 0.5),
                "x": sometimes(rng.randrange(5) / 2),
                "y": rng.randrange(2, 6) / 2,
                "light": sometimes(rng.choice(["red", "green", "amber"])),
                "action": rng.choice(["go", "go", "stay", "turn"]),
                "reward": rng.randrange(-2, 4),
            }
            for step in range(rng.choice([1, 1, 3, 5, 7]))
        ]
        for episode in range(episodes)
    ]
    turns = [queue for queue in queues for _ in queue]
    rng.shuffle(turns)
    return [queue.pop(0) for queue in turns]


def by_episode(rows):
    episodes = {}
    for row in rows:
        episodes.setdefault(str(row["episode"]), []).append(row)
    return episodes


def said(answer):
    """Its text on one line, wherever it was wrapped."""
    return " ".join(str(answer).split())


def written(write_to):
    write_to(data := io.BytesIO())
    return data.getvalue()


def without(rows, *names):
    return [{name: value for name, value in row.items() if name not in names} for row in rows]
