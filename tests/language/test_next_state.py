"""Where a log has columns such as `next_x`, only they say where an episode ends up."""

import random
from functools import cache
from statistics import mean

import pytest
from helpers import by_episode

import whenwhy


@cache
def rows():
    rng, found = random.Random(1), []
    for episode in range(60):
        x = y = 0
        for _ in range(12):
            action = rng.choice(["right", "up", "right", "up", "wait"])
            ahead = {"next_x": min(4, x + (action == "right")), "next_y": min(4, y + (action == "up"))}
            found.append({"episode": episode, "x": x, "y": y, "action": action, "reward": rng.randint(-3, 3), **ahead})
            x, y = ahead.values()
            if x == y == 4:
                break
    return found


@cache
def policy():
    return whenwhy.load(rows())


COUNTS = {
    "How many episodes reach x=4?": lambda steps: any(row["next_x"] == 4 for row in steps),
    "How many episodes end at x=4?": lambda steps: steps[-1]["next_x"] == 4,
    "How many episodes end at x=4 and y=4?": lambda steps: steps[-1]["next_x"] == steps[-1]["next_y"] == 4,
}


@pytest.mark.parametrize("question", COUNTS)
def test_a_count_of_episodes(question):
    assert policy().ask(question).value == sum(map(COUNTS[question], by_episode(rows()).values())) > 0


def test_the_next_state_after_an_action_is_in_its_own_row():
    expected = mean(row["next_x"] for row in rows() if row["action"] == "right")
    assert policy().ask("What is the mean next_x after right?").value == pytest.approx(expected)


def test_a_reward_after_an_action_may_be_its_own_or_the_next():
    with pytest.raises(whenwhy.QuestionError) as refusal:
        policy().ask("What is the mean reward after wait?")
    assert "What is the mean reward when you wait?" in refusal.value.suggestions
