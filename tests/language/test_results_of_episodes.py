"""What is true of a whole episode, in logs that write it down at only one of its rows."""

import random
import statistics

import pytest
from helpers import by_episode

import whenwhy


def rollouts(last_action="wait"):
    rng, rows = random.Random(2), []
    for episode in range(40):
        length, is_won, total = rng.randint(3, 8), rng.random() < 0.5, 0
        for step in range(length):
            is_last, total = step == length - 1, total + rng.randint(-3, 3)
            action = last_action if is_last else rng.choice(["charge", "move", "scan"])
            ending = {"done": is_last, "success": is_won and is_last, "cum_reward": total}
            rows.append({"episode": episode, "step": step, "ready": step >= 1, "action": action, **ending})
    return rows


@pytest.mark.parametrize("last_action", ["wait", None])
def test_a_success_rate_is_of_episodes_wherever_its_condition_holds(last_action):
    rows = rollouts(last_action)
    policy, episodes = whenwhy.load(rows), by_episode(rows).values()
    charging = [steps for steps in episodes if any(row["action"] == "charge" for row in steps)]
    for question, among in (("What is the success rate?", episodes), ("Success rate when you charge?", charging)):
        assert policy.ask(question).value == statistics.mean(steps[-1]["success"] for steps in among)


def test_a_sum_so_far_is_taken_at_the_end():
    finals = [steps[-1]["cum_reward"] for steps in by_episode(rollouts()).values()]
    answer = whenwhy.load(rollouts()).ask("What is the mean cum_reward per episode?")
    assert answer.value == pytest.approx(statistics.mean(finals))


def test_a_state_comes_before_the_action_of_its_own_step():
    actions = ["scan", "charge", "move"]
    rows = [{"episode": n // 3, "ready": n % 3 > 0, "action": actions[n % 3]} for n in range(30)]
    assert whenwhy.load(rows).ask("Are you always ready before you charge?").verdict is True
    assert whenwhy.load(rows).ask("Are you always ready before you scan?").verdict is False
