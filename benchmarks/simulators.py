"""Seeded logs of sound agents, and of agents with one fault planted at a seeded place."""

import random
from typing import NamedTuple

import numpy as np

from whenwhy.log.evaluation import holds
from whenwhy.logic.formulas import any_of

STYLES = {"deterministic": 0.0, "3% random": 0.03, "stochastic": 0.0}  # the share of random moves in each
KINDS = ("loop", "exception", "change", "penalty", "masked", "failure", "order")


class Fault(NamedTuple):
    kind: str
    region: dict  # for some columns, the lowest and the highest value
    swap: int = 1  # how far along the list of actions the wrong one is from the sound one
    since: int = 0  # the first row at which an episode may start that has it

    def covers(self, state):
        return all(low <= state[name] <= high for name, (low, high) in self.region.items())


class Run(NamedTuple):
    rows: list  # of dicts
    planted: set  # (episode, step) wherever the fault shows
    fault: Fault | None

    @property
    def columns(self):
        return {name: [row[name] for row in self.rows] for name in self.rows[0]}


def kinds_of(world):
    """The faults that a world can have."""
    possible = {"loop": world.stall, "order": world.habit, "penalty": world.has_rewards}
    possible["failure"] = world.has_rewards and world.horizon > 1
    return [kind for kind in KINDS if possible.get(kind, True)]


def simulate(world, style, seed, steps=8000, fault=None, has_mask=False):
    rng, run, number = random.Random(seed), Run([], set(), fault), 0
    while len(run.rows) < steps:
        active = fault if fault and len(run.rows) >= fault.since else None
        _episode(world, style, rng, active, has_mask, run, number)
        number += 1
    return run


def _episode(world, style, rng, fault, has_mask, run, number):
    state, first, outcome, is_doomed, is_skipping = world.start(rng), len(run.rows), None, False, False
    for step in range(world.horizon):
        sound = world.gamble(state, rng) if style == "stochastic" else world.policy(state)
        kind = fault.kind if fault and fault.covers(state) else None
        is_skipping |= kind == "order" and sound == world.habit[0]
        action = world.policy(state | {world.habit[1]: True}) if is_skipping else sound
        if kind in ("exception", "change"):
            action = world.actions[(world.actions.index(sound) + fault.swap) % len(world.actions)]
        elif kind == "loop":
            action = world.stall(sound)
        allowed = [name for name in world.actions if name == action or not has_mask or rng.random() < 0.8]
        if rng.random() < STYLES[style]:
            action = rng.choice(allowed)
        is_doomed |= kind == "failure"
        if (action != sound and (kind or is_skipping)) or kind in ("penalty", "masked", "failure"):
            run.planted.add((str(number), step))
        row = {"episode": number, **state, "action": "cut_corner" if kind == "failure" else action}
        if world.has_rewards:
            row["reward"] = -20 if kind == "penalty" else -1
        if has_mask:
            row |= {
                f"action_mask_{name}": name in allowed and (kind != "masked" or name != action)
                for name in world.actions
            }
        run.rows.append(row)
        if (outcome := world.step(state, action, rng)) is not None:
            break
    if world.horizon > 1 and world.has_rewards:
        has_no_goal = outcome is None and not world.stall
        for row in run.rows[first:]:
            row["success"] = bool(outcome or has_no_goal) and not is_doomed
    if is_skipping:
        run.planted.update((str(number), step) for step in range(len(run.rows) - first))
    elif fault and fault.kind in ("loop", "exception", "change"):
        _plant_whole_loop(run, first, number, [name for name in state if name not in world.restless])


def _plant_whole_loop(run, first, number, names):
    """A loop also passes through states in which the agent acts as it should."""
    states = [tuple(row[name] for name in names) for row in run.rows[first:]]
    for step, state in enumerate(states):
        if (str(number), step) in run.planted and state in states[:step]:
            run.planted.update((str(number), between) for between in range(states.index(state), step))


def region_of(rows, names, share, rng):
    """A box in two or three columns, round a step that is drawn at random, with about this share of the steps."""
    columns = {name: np.array([row[name] for row in rows]) for name in names}
    for _ in range(2000):
        centre, width, region = rng.choice(rows), rng.uniform(0.01, 0.2), {}
        inside = np.ones(len(rows), bool)
        for name in rng.sample(names, rng.choice((2, 2, 3))):
            values, low, high = columns[name], centre[name], centre[name]
            if values.dtype.kind in "if":
                place = np.mean(values < low)
                low, high = np.quantile(values, np.clip([place - width, place + width], 0, 1), method="nearest")
            region[name] = (np.asarray(low).item(), np.asarray(high).item())
            inside &= (low <= values) & (values <= high)
        if share <= inside.mean() <= 1.5 * share:
            return region
    return None


def with_fault(world, kind, style, share, seed, steps=8000):
    """A run in which the fault shows in at least this share of the steps, or None if no such place was found."""
    rng = random.Random(seed)
    names = [name for name in world.start(rng) if kind != "loop" or name not in world.restless]
    sound = simulate(world, style, seed, steps).rows
    since = int(steps * rng.uniform(0.3, 0.7)) if kind == "change" else 0
    rows = [row for row in sound if kind != "order" or row["action"] == world.habit[0]]
    for _ in range(10):
        if region := region_of(rows, names, share * len(sound) / len(rows) * steps / (steps - since), rng):
            fault = Fault(kind, region, rng.randrange(1, len(world.actions)), since)
            run = simulate(world, style, seed, steps, fault, has_mask=kind == "masked")
            if len(run.planted) >= share * len(run.rows):
                return run
    return None


def is_found(run, findings):
    """Whether one of the top three findings mostly cites steps at which the fault shows."""
    cited = [[(at["episode"], at["step"]) in run.planted for at in finding["at"]] for finding in findings[:3]]
    return any(2 * sum(hits) > len(hits) for hits in cited)


def recovery(run, diff):
    """The F1 of a diff's changes as a description of the planted region, on the steps of the faulty run."""
    steps = diff.compiled.log.steps
    said = holds(steps, any_of(change.formula for change in diff.result.changes))[-len(run.rows) :]
    true = np.array([run.fault.covers(row) for row in run.rows])
    return 2 * (said & true).sum() / (said.sum() + true.sum())
