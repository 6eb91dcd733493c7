"""Rules fitted on the first 70% of a log and scored on the rest, beside other learners; and the time of a search."""

import time
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from measure import duration, table
from policies import KEPT_ASIDE, TUNED_ON, numeric_logs

import whenwhy
from whenwhy.engine.rules import explain
from whenwhy.log.evaluation import holds
from whenwhy.logic.formulas import Do, any_of

FITTED_SHARE = 0.7
GENERATED_STEPS = 6_000


class Case(NamedTuple):
    name: str
    log: whenwhy.Log
    target: float | None = None  # the least mean F1 that is wanted
    size: int | None = None  # of the part of the log that is used
    scored: range | None = None  # the steps that are not fitted, if not the last ones
    earlier: float | None = None  # the first release's mean F1, whose gap to boosted trees should be halved


def log_of(columns, action):
    episode = np.arange(len(action)) // 100
    return whenwhy.read_log(pa.table({**columns, "action": action, "episode": episode}), state=list(columns))


def generated_cases():
    rng = np.random.default_rng(0)
    unit = rng.normal(size=(5, GENERATED_STEPS))
    angle, spin, load, place, speed = scaled = unit * [[0.05], [0.2], [300], [1], [10]]
    columns = dict(zip(["angle", "spin", "load", "place", "speed"], scaled, strict=True))
    yield Case("linear, unlike scales", log_of(columns, angle + 0.5 * spin - 0.0004 * load > 0.03), 0.99)
    yield Case("inside a circle", log_of(columns, place**2 + (speed / 10) ** 2 < 1))
    for seed, earlier in enumerate((0.817, 0.816, 0.82, 0.847, 0.868)):
        weights = np.random.default_rng(seed)
        scores = weights.normal(size=(3, 8)) @ np.tanh(weights.normal(size=(8, 4)) @ unit[:4])
        yield Case(f"neural network {seed + 1}", log_of(columns, scores.argmax(axis=0)), earlier=earlier)
    x, y, goal_x, goal_y = rng.integers(20, size=(4, GENERATED_STEPS))
    move = np.select([x < goal_x, x > goal_x, y < goal_y, y > goal_y], ["east", "west", "north", "south"], "stay")
    yield Case("towards a target", log_of({"x": x, "y": y, "goal_x": goal_x, "goal_y": goal_y}, move), 1)
    level, other = rng.random((2, GENERATED_STEPS))
    band = (10 * level).astype(int)
    yield Case("ten bands, ten actions", log_of({"level": level, "other": other}, band), 0.99)
    yield Case("ten bands, two actions", log_of({"level": level, "other": other}, band % 2), 0.99)


def real_cases(paper):
    traffic = whenwhy.read_log(paper / "traffic-p2-full.json")
    yield Case("traffic-p2-full", traffic, 0.67, scored=range(traffic.steps.episodes.starts[70], len(traffic.steps)))
    yield Case("traffic-p2", whenwhy.read_log(paper / "traffic-p2.json"))
    field = paper.parent / "field"
    if field.is_dir():
        yield Case("sb_expert_cartpole, 20,000 steps", whenwhy.read_log(field / "sb_expert_cartpole.npz"), 0.9, 20_000)
        yield Case("imitation_cartpole_final", whenwhy.read_log(field / "imitation_cartpole_final.npz"))
        lander = whenwhy.read_log(field / "lunarlander_dqn.csv")
        for start, earlier in (0, 0.479), (0.233, 0.509), (0.467, 0.525), (0.7, 0.533):
            scored = range(*(int(share * len(lander.steps)) for share in (start, start + 1 - FITTED_SHARE)))
            yield Case(f"lunarlander_dqn, scored from {start:.0%}", lander, scored=scored, earlier=earlier)


def policy_cases(policies, first_seed):
    for name, columns, action, earlier in numeric_logs(policies, first_seed):
        yield Case(name, log_of(columns, action), earlier=earlier)


def f1(true, predicted):
    return 2 * np.count_nonzero(true & predicted) / (np.count_nonzero(true) + np.count_nonzero(predicted))


def scored(case):
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    steps = case.log.steps
    size, rows = case.size or len(steps), np.arange(len(steps))
    is_scored = np.isin(rows, case.scored or range(int(FITTED_SHARE * size), size))
    is_fitted = ~is_scored & (rows < size)
    true, codes = steps.action.codes[is_scored], np.unique(steps.action.codes[is_scored])
    scores, literals, seconds, exact = [], [], [], []
    for code in codes:
        action, is_done = Do.one(steps.action.names[code]), steps.action.codes == code
        start = time.perf_counter()
        found = explain(case.log, is_done & is_fitted, ~is_done & is_fitted, about=action)
        seconds.append(time.perf_counter() - start)
        scores.append(f1(true == code, holds(steps, any_of(rule.formula for rule in found.rules))[is_scored]))
        literals.append(sum(len(rule.literals) for rule in found.rules))
        exact.append(found.is_exact and scores[-1] == 1)
    states = np.column_stack([steps.columns[name].as_numbers().values for name in steps.state])
    rivals = []
    for model in (
        make_pipeline(StandardScaler(), LogisticRegression()),
        HistGradientBoostingClassifier(random_state=0),
    ):
        predicted = model.fit(states[is_fitted], steps.action.codes[is_fitted]).predict(states[is_scored])
        rivals.append(np.mean([f1(true == code, predicted == code) for code in codes]))
    target = round((case.earlier + rivals[-1]) / 2, 3) if case.earlier else case.target
    ours = "exact" if all(exact) else f"{np.mean(scores):.3f}"
    if target and np.mean(scores) < target:
        ours += " (missed)"
    theirs = (f"{rival:.3f}" for rival in rivals)
    return [case.name, ours, target or "-", *theirs, f"{np.mean(literals):.1f}", duration(np.mean(seconds))]


def large_logs():
    """Two planted rules, with 5% of the actions flipped."""
    rng = np.random.default_rng(0)
    for steps, width in (3_000_000, 6), (20_000, 400):
        columns = {f"x{index}": rng.random(steps, np.float32) for index in range(width)}
        goes = ((columns["x1"] > 0.9) | (columns["x2"] < 0.3) & (columns["x3"] > 0.5)) ^ (rng.random(steps) < 0.05)
        log = log_of(columns, goes)
        start = time.perf_counter()
        found = explain(log, goes, ~goes)
        yield [steps, width, len(found.rules), duration(time.perf_counter() - start)]


def run(arguments):
    header = ["log", "our mean F1", "target", "logistic regression", "boosted trees", "literals an action", "a search"]
    table(header, map(scored, [*real_cases(arguments.logs), *generated_cases()]))
    table(["tuned on", *header[1:]], map(scored, policy_cases(TUNED_ON, 100)))
    table(["kept aside", *header[1:]], map(scored, policy_cases(KEPT_ASIDE, 200)))
    table(["steps", "numeric columns", "rules found (2)", "a search"], large_logs())
