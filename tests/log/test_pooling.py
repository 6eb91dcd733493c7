import numpy as np
import pytest
from log_views import actions, column, values

import whenwhy
from whenwhy.log.pooling import pool
from whenwhy.log.steps import Role

OLD = {
    "episode": [1, 1, 2],
    "sky": ["sun", "rain", "sun"],
    "load": [True, False, True],
    "gone": [1.5, 2, 3],
    "action": list("aba"),
}
NEW = {"episode": [1, 1], "sky": ["fog", "sun"], "load": [2.5, 0.5], "added": ["x", "y"], "action": list("ca")}


def steps(columns, **options):
    return whenwhy.read_log(columns, **options).steps


def test_unlike_columns_categories_and_actions_are_joined():
    both = pool(steps(OLD), steps(NEW))
    assert actions(both) == list("abaca")
    assert column(both, "sky") == ["sun", "rain", "sun", "fog", "sun"]
    assert values(both.columns["load"].as_labels()) == ["1", "0", "1", "2.5", "0.5"]
    assert values(both.columns["gone"].as_labels()) == ["1.5", "2", "3", None, None]
    assert column(both, "added") == [None, None, None, "x", "y"]


def test_a_column_that_one_log_lacks_is_in_no_rule():
    both = pool(steps(OLD), steps(NEW))
    assert sorted(both.state) == ["load", "sky"]
    assert both.roles["gone"] == both.roles["added"] == Role.IGNORED


def test_episodes_stay_apart_and_know_their_log():
    both = pool(steps(OLD), steps(NEW), ("v1", "v2"))
    assert list(both.episodes.names) == ["v1-1", "v1-2", "v2-1"]
    assert values(both.episodes.log) == ["v1", "v1", "v2"]
    assert both.number_of(np.arange(5)).tolist() == [0, 1, 0, 0, 1]


def test_logs_that_cannot_be_compared_are_refused():
    with pytest.raises(whenwhy.LogError, match="share no state column: one has x, and the other y"):
        pool(*(steps({name: [1, 2], "action": list("ab")}) for name in "xy"))
    with pytest.raises(whenwhy.LogError, match="holds counts"):
        pool(
            steps({"x": [1, 2], "action": list("ab"), "n": [3, 4]}, count="n"),
            steps({"x": [1, 2], "action": list("ab")}),
        )
