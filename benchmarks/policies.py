"""Generated agents whose states are numbers."""

import numpy as np

STEPS = 6_000


def mixed_states(rng, width):
    """Columns of unlike scales that go together a little, and the same on one scale."""
    unit = (np.eye(width) + 0.2 * rng.normal(size=(width, width))) @ rng.normal(size=(width, STEPS))
    return unit * 10 ** rng.uniform(-1.5, 1.5, (width, 1)), unit


def network(rng, width, hidden, actions, activation=np.tanh):
    """With no hidden layer, the best of some linear scores."""
    states, layer = mixed_states(rng, width)
    for size in hidden:
        layer = activation(rng.normal(size=(size, len(layer))) @ layer / len(layer) ** 0.5 * 2)
    scores = rng.normal(size=(actions, len(layer))) @ layer
    return states, (scores - scores.mean(axis=1, keepdims=True)).argmax(axis=0)


def relu(layer):
    return np.maximum(layer, 0)


def rollouts(rng, start, choose, move):
    """Episodes of 100 steps, side by side. A tenth of the moves go astray, so that the states spread out."""
    state, states, actions = start(STEPS // 100), [], []
    for _ in range(100):
        states.append(state)
        actions.append(action := choose(*state))
        state = np.array(move(np.where(rng.random(len(action)) < 0.1, rng.permutation(action), action), *state))
    return np.stack(states, axis=-1).reshape(len(state), -1), np.stack(actions, axis=-1).ravel()


def controller(rng, levels):
    """A PD controller that follows a drifting target, with a few levels of force."""
    gain, damping = rng.uniform(1, 3), rng.uniform(0.5, 1.5)

    def choose(place, speed, target):
        return np.digitize(gain * (target - place) - damping * speed, 0.6 * (np.arange(1, levels) - levels / 2))

    def move(action, place, speed, target):
        force = 2 * action / (levels - 1) - 1
        return place + 0.1 * speed, speed + 0.1 * force, target + rng.normal(0, 0.15, len(place))

    return rollouts(rng, lambda size: rng.normal(size=(3, size)), choose, move)


def mountain_car(rng):
    """Pushes right between two curves."""
    bend = rng.uniform(0.06, 0.12)

    def choose(place, speed):
        low = np.minimum(-bend * (place + 0.25) ** 2 + 0.03, 0.3 * (place + 0.9) ** 4 - 0.008)
        return (low < speed) & (speed < 0.07 - 0.07 * (place + 0.38) ** 2)

    def move(action, place, speed):
        speed = np.clip(speed + 0.001 * (2 * action - 1) - 0.0025 * np.cos(3 * place), -0.07, 0.07)
        return np.clip(place + speed, -1.2, 0.6), np.where(np.abs(place + speed + 0.3) > 0.9, 0, speed)

    return rollouts(rng, lambda size: rng.uniform([[-1], [-0.04]], [[0.2], [0.04]], (2, size)), choose, move)


def swing_up(rng):
    """Pumps energy into a pendulum, and balances it near the top."""
    damping = rng.uniform(0.2, 0.5)

    def choose(cos, sin, spin):
        pumps = spin * (spin**2 / 2 + 10 * (cos - 1)) < 0
        return np.where(cos > 0.8, sin + damping * spin < 0, pumps)

    def move(action, cos, sin, spin):
        spin = spin + 0.05 * (10 * sin + 3 * (2 * action - 1))
        angle = np.arctan2(sin, cos) + 0.05 * spin
        return np.cos(angle), np.sin(angle), spin

    def start(size):
        angle = rng.uniform(-np.pi, np.pi, size)
        return np.array([np.cos(angle), np.sin(angle), rng.normal(size=size)])

    return rollouts(rng, start, choose, move)


def lander(rng):
    """Fires the main engine or a side one, whichever is needed more."""
    lean, hover = rng.uniform(0.3, 0.7, 2)

    def choose(x, y, speed_x, speed_y, angle, spin):
        turn = 0.5 * (np.clip(lean * x + speed_x, -0.4, 0.4) - angle) - spin
        lift = 0.5 * (hover * np.abs(x) - y - speed_y)
        return np.select([(lift > np.abs(turn)) & (lift > 0.05), turn < -0.05, turn > 0.05], [2, 3, 1], 0)

    def move(action, x, y, speed_x, speed_y, angle, spin):
        thrust, turn = 0.07 * (action == 2), 0.04 * (1 * (action == 1) - (action == 3))
        gusts = rng.normal(0, 0.01, (3, len(x)))
        speed_x, speed_y, spin = np.add(gusts, [speed_x - thrust * angle, speed_y + thrust - 0.03, spin + turn])
        return x + 0.02 * speed_x, y + 0.02 * speed_y, speed_x, speed_y, angle + 0.05 * spin, spin

    def start(size):
        return rng.normal([[0], [1.2], [0], [-0.2], [0], [0]], [[0.3], [0.2], [0.3], [0.2], [0.1], [0.1]], (6, size))

    return rollouts(rng, start, choose, move)


# The name, the policy, its share of random actions, and the first release's mean F1. A network is named by its layers.
TUNED_ON = [
    ("network 4-8-3", lambda rng: network(rng, 4, [8], 3), 0, 0.81),
    ("network 4-16-2", lambda rng: network(rng, 4, [16], 2), 0.05, 0.834),
    ("network 6-32-4", lambda rng: network(rng, 6, [32], 4), 0, 0.671),
    ("network 8-64-64-4, ReLU", lambda rng: network(rng, 8, [64, 64], 4, relu), 0.1, 0.552),
    ("network 3-16-16-3, ReLU", lambda rng: network(rng, 3, [16, 16], 3, relu), 0, 0.835),
    ("network 2-16-3", lambda rng: network(rng, 2, [16], 3), 0.05, 0.89),
    ("linear scores 4-3", lambda rng: network(rng, 4, [], 3), 0.1, 0.789),
    ("linear scores 8-5", lambda rng: network(rng, 8, [], 5), 0, 0.726),
    ("PD controller, 3 levels", lambda rng: controller(rng, 3), 0.1, 0.51),
    ("mountain car", mountain_car, 0, 0.786),
    ("swing-up", swing_up, 0.05, 0.83),
    ("lander", lander, 0, 0.406),
]
KEPT_ASIDE = [
    ("network 4-8-3", lambda rng: network(rng, 4, [8], 3), 0.05, 0.814),
    ("network 5-12-2", lambda rng: network(rng, 5, [12], 2), 0, 0.828),
    ("network 6-24-24-3", lambda rng: network(rng, 6, [24, 24], 3), 0, 0.761),
    ("network 10-64-4, ReLU", lambda rng: network(rng, 10, [64], 4, relu), 0.05, 0.651),
    ("network 4-32-32-5, ReLU", lambda rng: network(rng, 4, [32, 32], 5, relu), 0.1, 0.673),
    ("network 3-8-4", lambda rng: network(rng, 3, [8], 4), 0, 0.806),
    ("linear scores 3-6", lambda rng: network(rng, 3, [], 6), 0, 0.76),
    ("linear scores 6-4", lambda rng: network(rng, 6, [], 4), 0.2, 0.691),
    ("PD controller, 5 levels", lambda rng: controller(rng, 5), 0.05, 0.312),
    ("mountain car", mountain_car, 0.1, 0.76),
    ("swing-up", swing_up, 0, 0.855),
    ("lander", lander, 0.1, 0.358),
]


def numeric_logs(policies, first_seed):
    for seed, (name, policy, noise, earlier) in enumerate(policies, first_seed):
        rng = np.random.default_rng(seed)
        states, actions = policy(rng)
        actions = np.where(rng.random(len(actions)) < noise, rng.permutation(actions), actions)
        columns = {f"x{index}": state for index, state in enumerate(states)}
        yield f"{name}, {noise:.0%} random", columns, actions.astype(int), earlier
