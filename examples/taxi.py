"""Trains a Taxi agent by Q-learning, records it, and questions it. Needs `pip install 'whenwhy[gym]'`."""

import gymnasium
import numpy as np

import whenwhy
from whenwhy.recorder import Recorder

STANDS = [(0, 0), (0, 4), (4, 0), (4, 3)]
ABOARD = 4
ACTIONS = ["go south", "go north", "go east", "go west", "pick up", "drop off"]


def train(env, episodes=2500):
    values = np.zeros((env.observation_space.n, env.action_space.n))
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        is_over = False
        while not is_over:
            # Every step costs something, so untried actions look best and greed alone explores.
            action = int(values[state].argmax())
            following, reward, has_ended, is_cut_short, _ = env.step(action)
            values[state, action] = reward + 0.95 * values[following].max() * (not has_ended)
            state, is_over = following, has_ended or is_cut_short
    return values


def predicates(decode):
    """Taxi packs its state into one number. These say what the number means."""

    def goal(state):
        _, _, passenger, destination = decode(state)
        return STANDS[destination if passenger == ABOARD else passenger]

    def place(state):
        return tuple(decode(state))[:2]

    return {
        "aboard": lambda state: tuple(decode(state))[2] == ABOARD,
        "at goal": lambda state: place(state) == goal(state),
        "goal north": lambda state: goal(state)[0] < place(state)[0],
        "goal south": lambda state: goal(state)[0] > place(state)[0],
        "goal east": lambda state: goal(state)[1] > place(state)[1],
        "goal west": lambda state: goal(state)[1] < place(state)[1],
    }


def main():
    env = gymnasium.make(max(name for name in gymnasium.registry if name.startswith("Taxi-v")))
    values = train(env)
    recorder = Recorder(env)
    for episode in range(200):
        state, _ = recorder.reset(seed=episode)
        is_over = False
        while not is_over:
            state, _, has_ended, is_cut_short, _ = recorder.step(int(values[state].argmax()))
            is_over = has_ended or is_cut_short

    policy = whenwhy.load(recorder.pairs, predicates=predicates(env.unwrapped.decode), glossary={"actions": ACTIONS})
    for question in ["When do you drop off?", "Why didn't you pick up when at goal and aboard?"]:
        print(f"> {question}\n{policy.ask(question)}\n")


if __name__ == "__main__":
    main()
