"""Steps keep their episodes, their order and the log's own numbers."""

import json
import pickle
import random

import h5py
import numpy as np
import pandas
import pytest
from helpers import without
from log_views import actions, lines, places, state, table, values, view

from whenwhy import LogError
from whenwhy.log.steps import Role
from whenwhy.readers.sources import read_steps


def episodes(rng):
    """Rows, whose actions all differ, for each of some episodes."""
    first, sizes = rng.choice([0, 1]), [rng.randint(1, 5) for _ in range(rng.randint(2, 6))]
    return [
        [
            {
                "episode": episode + 3,
                "step": first + step,
                "timestamp": f"2024-05-01T08:{10 * step + episode:02}:00",
                "reward": rng.randint(-3, 3),
                "done": step == size - 1,
                "x": rng.random(),
                "action": f"e{episode}s{step}",
            }
            for step in range(size)
        ]
        for episode, size in enumerate(sizes)
    ]


def interleaved(lists, rng):
    owners = [index for index, rows in enumerate(lists) for _ in rows]
    rng.shuffle(owners)
    queues = list(map(iter, lists))
    return [next(queues[owner]) for owner in owners]


def stretches(steps):
    return [list(part) for part in np.split(actions(steps), steps.episodes.starts[1:-1])]


@pytest.mark.parametrize("seed", range(25))
def test_order_follows_the_step_else_the_time_else_the_file(seed):
    rng = random.Random(seed)
    truth = episodes(rng)
    rows = [row for episode in truth for row in episode]
    expected = [[row["action"] for row in episode] for episode in truth]
    shuffled = rng.sample(rows, len(rows))
    steps = read_steps(without(shuffled, "timestamp"))
    assert places(steps) == [(str(row["episode"]), row["step"]) for row in rows]
    assert state(steps) == {"x": [row["x"] for row in rows]}
    assert steps.episodes.returns.tolist() == [sum(row["reward"] for row in episode) for episode in truth]
    for source in (
        without(shuffled, "step"),
        without(interleaved(truth, rng), "step", "timestamp"),
        without(rows, "episode", "step", "timestamp"),
        without(rows, "episode", "timestamp"),
    ):
        assert stretches(read_steps(source)) == expected
    lanes = [[row | {"env_id": lane} for episode in truth[lane::2] for row in episode] for lane in range(2)]
    assert sorted(stretches(read_steps(without(interleaved(lanes, rng), "episode", "step", "timestamp")))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("episode,step\n7,1\n7,\n7,3\n9,\n9,2", [("7", 1), ("7", 2), ("7", 3), ("9", 1), ("9", 2)]),
        ("episode,step\n1,10\n1,20\n2,10", [("1", 10), ("1", 20), ("2", 10)]),
        ("episode,x\n1.1,0\n1.10,0\nA,0", [("1.1", 0), ("1.10", 0), ("A", 0)]),
        ("episode,x\n4,0\n,0\n5,0\n,0", [("4", 0), ("4", 1), ("5", 0), ("5", 1)]),
        ("step,x\n1,0\n2,0\n1,0\n1,0\n2,0", [("0", 1), ("0", 2), ("1", 1), ("2", 1), ("2", 2)]),
        (
            "episode,step\n1,0\n1,1\n2,0\n1,0\n1,1",
            [("run1-1", 0), ("run1-1", 1), ("2", 0), ("run2-1", 0), ("run2-1", 1)],
        ),
        ("seed,episode,step\n8,1,0\n8,1,1\n9,1,0\n9,1,1", [("8-1", 0), ("8-1", 1), ("9-1", 0), ("9-1", 1)]),
        ("env_id,episode\n0,1\n1,1\n0,1\n1,1", [("0-1", 0), ("0-1", 1), ("1-1", 0), ("1-1", 1)]),
        ("ticket_id,step\nt7,1\nt9,1\nt7,2", [("t7", 1), ("t7", 2), ("t9", 1)]),
        ("task_id,step\n7,1\n7,2\n7,1\n8,1", [("0", 1), ("0", 2), ("1", 1), ("2", 1)]),
        ("order_id,done\n7,0\n7,1\n9,1", [("7", 0), ("7", 1), ("9", 0)]),
        ("episode,turn\n7,1\n9,1\n7,2", [("7", 1), ("7", 2), ("9", 1)]),
        (
            "episode,done\n1,0\n1,1\n2,1\n1,0\n1,1",
            [("run1-1", 0), ("run1-1", 1), ("2", 0), ("run2-1", 0), ("run2-1", 1)],
        ),
        ("episode,done\n1,1\n2,0\n1,0\n2,1", [("1", 0), ("1", 1), ("2", 0), ("2", 1)]),
        ("subject_id,trial\n7,1\n7,2\n9,1\n9,2", [("7", 1), ("7", 2), ("9", 1), ("9", 2)]),
        ("trial,step\n1,0\n2,0\n1,1\n2,1", [("1", 0), ("1", 1), ("2", 0), ("2", 1)]),
        ("worker,episode,step\n1,5,0\n2,5,1\n1,5,2\n2,5,3", [("5", 0), ("5", 1), ("5", 2), ("5", 3)]),
    ],
)
def test_the_logs_own_numbers(text, expected, write):
    header, *rows = text.split("\n")
    assert view(write("log.csv", f"{header},action\n" + "".join(f"{row},a\n" for row in rows)))[2] == expected


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"a.csv": [1, 2], "b.csv": [1, 2]}, ["a-1", "a-2", "b-1", "b-2"]),
        ({"a.csv": [1, 2], "b.csv": [3, 4]}, ["1", "2", "3", "4"]),
        ({"x/old/log.csv": [1, 2], "x/new/log.csv": [2]}, ["old-1", "old-2", "new-2"]),
        ({"a.csv": [0], "b.csv": [0]}, ["a", "b"]),
        ({"episode_007.csv": [0], "episode_012.csv": [0]}, ["7", "12"]),
        ({"p0.csv": [1, 1], "p1.csv": [1, 1], "p2.csv": [1, 2], "p3.csv": [2]}, ["1", "2"]),
    ],
)
def test_episodes_across_files(files, names, tmp_path):
    for name, numbers in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(table([{"episode": number, "action": "a"} for number in numbers]))
    assert read_steps([tmp_path / name for name in files]).episodes.names == names


def test_runs_end_to_end_with_nothing_to_part_them_get_a_note():
    for numbers, notes in [([1, 1, 1, 2, 2, 2] * 2, 1), ([1, 2] * 6, 0), ([1] * 6 + [2] * 6, 0)]:
        steps = read_steps([{"episode": number, "action": "a"} for number in numbers])
        assert (steps.episodes.names, len(steps.origin.notes)) == (["1", "2"], notes)


def test_a_counter_that_restarts_marks_episodes_and_stays_state():
    rows = [{"day": day, "hour": hour, "action": "a"} for day in range(1, 7) for hour in range(8, 11)]
    steps = read_steps(rows)
    assert (steps.state, places(steps)) == (["hour"], [(str(row["day"]), row["hour"]) for row in rows])
    grid = read_steps([{"row": row["day"], "col": row["hour"], "action": "a"} for row in rows])
    assert (grid.state, grid.episodes.are_marked) == (["row", "col"], False)


def test_success_in_each_row_is_no_episodes_success():
    steps = read_steps([{"x": 1, "action": "a", "success": row % 2} for row in range(4)])
    assert (steps.state, steps.episodes.success) == (["x"], None)


def test_a_log_may_mark_no_episodes(write):
    one, two = write("one.csv", "x,action\n0,a\n1,b\n"), write("two.csv", "x,action\n0,a\n")
    assert not read_steps(one).episodes.are_marked
    both = read_steps([one, two]).episodes
    assert (both.are_marked, both.names, values(both.log)) == (True, ["one", "two"], ["one", "two"])


def test_endings_and_outcomes(write):
    text = "terminated,truncated,reward,success,action\n0,0,1,0,a\n1,0,5,1,\n0,1,2,0,a\n1,1,3,,a\n0,0,4,0,a\n"
    found = read_steps(write("log.csv", text)).episodes
    assert values(found.ending) == ["terminated", "truncated", "terminated", "unfinished"]
    assert found.returns.tolist() == [6, 2, 3, 4]
    np.testing.assert_array_equal(found.success, [1, 0, np.nan, 0])


@pytest.mark.parametrize(
    ("name", "cells", "success"),
    [("failed", [0, 1, 0, 0], [0, 1]), ("outcome", [None, "win", None, "draw"], [1, 0]), ("died", [0, 1, 0, 0], None)],
)
def test_success_comes_from_a_column_that_says_so(name, cells, success):
    steps = read_steps([{"episode": row // 2, name: cell, "action": "a"} for row, cell in enumerate(cells)])
    assert steps.state == []
    assert (steps.episodes.success if success is None else steps.episodes.success.tolist()) == success


def test_an_episode_in_each_row(write):
    rows = [
        {"obs": [[1, 2], [3, 4], [9, 9]], "actions": [0, 1], "rewards": [1, 2], "success": True},
        {"obs": [[5, 6], [9, 9]], "actions": [1], "rewards": [7], "success": False},
    ]
    files = {
        "a.jsonl": lines(rows),
        "a.json": json.dumps({"episodes": rows}),
        "a.csv": pandas.DataFrame(rows).to_csv(index=False),
    }
    for source in (rows, *(write(name, text) for name, text in files.items())):
        assert view(source) == ({"obs[0]": [1, 3, 5], "obs[1]": [2, 4, 6]}, list("011"), [("0", 0), ("0", 1), ("1", 0)])
        found = read_steps(source).episodes
        assert (found.returns.tolist(), found.success.tolist()) == ([3, 7], [1, 0])
    nested = [{"episode": 4, "steps": [{"x": 2, "action": "a"}, {"x": 3, "action": "b"}]}]
    assert view(nested) == ({"x": [2, 3]}, ["a", "b"], [("4", 0), ("4", 1)])
    assert view(write("b.json", json.dumps([nested[0]["steps"]] * 2)))[2] == [("0", 0), ("0", 1), ("1", 0), ("1", 1)]
    assert view({"obs": [[2], [3], [9]], "actions": [0, 1]})[1] == ["0", "1"]
    assert len(read_steps([{"x": [1, 2], "action": [0, 2]}, {"x": [3], "action": [1]}])) == 3
    assert len(read_steps([{"obs": [1, 2], "action": [0, 2]}] * 3)) == 3


FIRST, SECOND = [{"x": 2, "action": "a"}, {"x": 3, "action": "b"}], [{"x": 4, "action": "c"}]


@pytest.mark.parametrize(
    "document",
    [
        {"7": FIRST, "9": SECOND},
        {"7": {"steps": FIRST}, "9": {"steps": SECOND}},
        {"7": {"x": [2, 3], "action": ["a", "b"]}, "9": {"x": [4], "action": ["c"]}},
        {"tags": ["new"], "version": 2, "episodes": [{"id": 7, "steps": FIRST}, {"id": 9, "steps": SECOND}]},
    ],
)
def test_episodes_in_json_keep_their_names(document, write):
    found = view(write("log.json", json.dumps(document)))
    assert found == ({"x": [2, 3, 4]}, list("abc"), [("7", 0), ("7", 1), ("9", 0)])


def test_a_file_for_each_episode_says_how_it_went(write):
    for number, steps in [(3, FIRST), (5, SECOND)]:
        path = write(f"episode_{number}.json", json.dumps({"success": number == 5, "seconds": number, "steps": steps}))
    write("summary.json", "{}")
    steps = read_steps(path.parent)
    assert (steps.state, steps.episodes.names, steps.episodes.success.tolist()) == (["x"], ["3", "5"], [0, 1])


def test_a_dictionary_of_arrays_is_a_table():
    columns = {"obs": np.array([[2, 3], [4, 5]]), "wet": pandas.Series([True, False]), "action": ("a", "b")}
    assert view(columns)[:2] == ({"obs[0]": [2, 4], "obs[1]": [3, 5], "wet": [True, False]}, ["a", "b"])
    assert state(read_steps({"x": np.array([2, 3, 9]), "actions": np.array([0, 1])})) == {"x": [2, 3]}


def test_a_row_may_hold_one_step_of_several_environments():
    rows = [{"step": t, "x": [t, t], "action": [t, 5 + t], "done": [t == 2, t == 0]} for t in range(3)]
    assert stretches(read_steps(rows)) == [list("012"), list("5"), list("67")]


@pytest.mark.parametrize("marks", [{"episode_ends": [2, 5]}, {"episode_lengths": [2, 3]}])
def test_flat_arrays_may_list_their_episodes(marks, tmp_path):
    np.savez(tmp_path / "log.npz", obs=np.arange(5), actions=np.arange(5), **marks)
    assert stretches(read_steps(tmp_path / "log.npz")) == [list("01"), list("234")]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a log was unpickled",)


def test_final_observations_are_dropped_and_nothing_is_unpickled(tmp_path, write):
    obs = np.array([[0.5], [5.5], [99], [5.5], [99]])
    np.savez(tmp_path / "log.npz", obs=obs, acts=[0, 1, 1], indices=[2], terminal=[True, False], infos=[Trap()] * 3)
    assert view(tmp_path / "log.npz") == ({"obs": [0.5, 5.5, 5.5]}, list("011"), [("0", 0), ("0", 1), ("1", 0)])
    assert values(read_steps(tmp_path / "log.npz").episodes.ending) == ["terminated", "truncated"]
    np.savez(tmp_path / "log.npz", obs=[Trap()], acts=[0])
    for path in (tmp_path / "log.npz", write("log.pkl", pickle.dumps(Trap()))):
        with pytest.raises(LogError, match="pickle"):
            read_steps(path)


@pytest.mark.parametrize(("lanes", "length"), [(3, 12), (12, 3)])
@pytest.mark.parametrize("steps_first", [False, True])
@pytest.mark.parametrize("evidence", ["smooth", "final", "flags"])
def test_an_axis_is_no_vector(lanes, length, steps_first, evidence, tmp_path):
    rng = np.random.default_rng(0)
    obs = rng.normal(size=(lanes, length + 1, 2))
    if evidence == "smooth":
        obs = 10 * rng.normal(size=(lanes, 1, 2)) + obs.cumsum(axis=1)
    arrays = {"obs": obs if evidence == "final" else obs[:, :-1], "actions": rng.integers(3, size=(lanes, length))}
    if evidence == "flags":
        arrays["dones"] = np.tile(np.arange(length) == length - 1, (lanes, 1))
    np.savez(tmp_path / "log.npz", **{name: a.swapaxes(0, 1) if steps_first else a for name, a in arrays.items()})
    steps = read_steps(tmp_path / "log.npz")
    assert state(steps)["obs[1]"] == obs[:, :-1, 1].ravel().tolist()
    assert stretches(steps) == arrays["actions"].astype(str).tolist()


@pytest.mark.parametrize(
    "mark", [{"lengths": [2, 3]}, {"mask": [[1, 1, 0], [1, 1, 1]]}, {"dones": [[0, 1, 0], [0, 0, 1]]}]
)
def test_padding_is_no_step(mark, tmp_path):
    chosen = np.array([[1, 2, 0], [3, 4, 5]])
    np.savez(tmp_path / "log.npz", obs=chosen, actions=chosen, **mark)
    assert stretches(read_steps(tmp_path / "log.npz")) == [list("12"), list("345")]


def test_a_vector_is_no_axis(tmp_path):
    np.savez(tmp_path / "log.npz", obs=np.arange(36).reshape(4, 3, 3), actions=np.eye(3)[[0, 2, 1, 2]])
    assert actions(read_steps(tmp_path / "log.npz")) == list("0212")


@pytest.mark.parametrize("layout", ["d4rl", "d3rlpy", "groups"])
def test_hdf5(layout, tmp_path):
    obs, chosen = np.arange(10.0).reshape(5, 2), np.array([0, 1, 1, 2, 0])
    with h5py.File(tmp_path / "log.h5", "w") as file:
        if layout == "d4rl":
            file.update({"observations": obs, "actions": chosen, "rewards": np.ones(5), "infos/goal": obs})
            file.update({"terminals": np.arange(5) == 1, "timeouts": np.arange(5) == 4, "metadata/algorithm": "SAC"})
            file["metadata/policy/weight"] = np.zeros((4, 2))
        else:
            file["num_episodes" if layout == "d3rlpy" else "total"] = 2
            for number, rows in enumerate([slice(0, 2), slice(2, 5)]):
                parts = {"observations": obs[rows], "actions": chosen[rows, None], "rewards": np.ones(5)[rows, None]}
                for name, part in (parts | {"terminated": number == 0}).items():
                    file[f"{name}_{number}" if layout == "d3rlpy" else f"data/demo_{number}/{name}"] = part
    steps = read_steps(tmp_path / "log.h5")
    assert state(steps) == {"observations[0]": obs[:, 0].tolist(), "observations[1]": obs[:, 1].tolist()}
    assert (stretches(steps), steps.episodes.returns.tolist()) == ([list("01"), list("120")], [2, 3])
    assert values(steps.episodes.ending)[0] == "terminated"


@pytest.mark.parametrize(
    ("groups", "names"),
    [(["Episode 2", "Episode 10"], ["2", "10"]), (["a/ep_0", "b/ep_0"], ["a-ep_0", "b-ep_0"]), (["log"], ["0"])],
)
@pytest.mark.parametrize("as_records", [False, True])
def test_no_hdf5_group_is_lost(groups, names, as_records, tmp_path):
    with h5py.File(tmp_path / "log.h5", "w") as file:
        for number, group in enumerate(groups, 2):
            if as_records:
                file[group] = np.rec.fromarrays([[number, 9], [0, 1]], names="x,action")
            else:
                file.update({f"{group}/x": [number, 9], f"{group}/action": [0, 1]})
    steps = read_steps(tmp_path / "log.h5")
    assert (state(steps), steps.episodes.names) == ({"x": [2, 9, 3, 9][: 2 * len(groups)]}, names)


@pytest.mark.parametrize("counter", ["seq", "sequenceNo", "event_idx"])
def test_a_sequence_number_that_restarts_shows_whose_steps_the_rows_are(counter):
    rows = [{"x": step % 2, "jobId": f"J{job}", counter: step, "action": "a"} for job in (7, 8) for step in (1, 2, 3)]
    steps = read_steps(rows)
    assert (steps.state, places(steps)) == (["x"], [(row["jobId"], row[counter]) for row in rows])
    assert counter in read_steps([row | {counter: 5 - row[counter]} for row in rows]).state


def test_a_first_key_that_comes_in_runs_names_the_episodes():
    def rows(length):
        return [{"dive_id": f"D{dive}", "x": x, "action": "a"} for dive in range(12) for x in range(length(dive))]

    assert len(read_steps(rows(lambda dive: 3 + dive % 4)).episodes) == 12
    for others in (rows(lambda _: 4), rows(lambda dive: 3 + dive % 4) * 2):
        assert read_steps(others).state == ["dive_id", "x"]


def test_a_key_with_short_runs_names_the_episodes_if_a_column_counts_their_rows():
    def rows(count):
        lengths = [1, 2, 1, 1, 3] * 4
        return [
            {"site": "a", "Inmate ID": f"P{chr(65 + number)}", "Hearing No": count(hearing), "action": "deny"}
            for number, length in enumerate(lengths)
            for hearing in range(length)
        ]

    assert len(read_steps(rows(lambda hearing: hearing + 1)).episodes) == 20
    assert not read_steps(rows(lambda hearing: 7 - 2 * hearing)).episodes.are_marked


def shifts(key, counter, lengths=(4, 7, 3, 6) * 3, name=lambda number: number, count=lambda step: step):
    return [
        {"site": "north", key: name(number), counter: count(step), "x": (number + step) % 3, "action": "a"}
        for number, length in enumerate(lengths)
        for step in range(length)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        shifts("shift", "step"),
        shifts("shift", "step", lengths=[5] * 12),
        sorted(shifts("shift", "step", name=lambda number: number * 37 % 101), key=lambda row: row["step"]),
        shifts("shift", "ply"),
        shifts("shift", "terminated", lengths=[5] * 12, count=lambda step: step == 4),
        shifts("shift", "visit", name=lambda number: f"P{number * 37 % 101}"),
        shifts("shift", "minute", lengths=[5] * 12, count=lambda step: step**2),
        shifts("shift", "time_s", count=lambda step: step / 10),
    ],
)
def test_a_column_of_any_name_numbers_the_episodes_where_a_counter_or_a_flag_agrees(rows):
    steps = read_steps(rows)
    assert steps.having_role(Role.EPISODE) == ["shift"]
    assert sorted(name for name, _ in places(steps)) == sorted(str(row["shift"]) for row in rows)


@pytest.mark.parametrize(
    "rows",
    [
        shifts("income", "step", name=lambda number: 1000 + number * 37 % 101),
        shifts("income", "step", name=lambda number: 10 * number),
        shifts("income", "step", name=lambda number: "abcdefghijkl"[number] * 5),
        shifts("income", "debt", lengths=range(3, 15)),
        shifts("income", "debt", lengths=[5] * 12),
    ],
)
def test_a_fact_about_each_episode_and_a_table_of_every_state_stay_state(rows):
    assert "income" in read_steps(rows).state


def test_runs_that_may_be_episodes_get_a_note():
    rows = shifts("stock", "slot", lengths=[5] * 12)
    assert read_steps(rows).origin.notes == ("if stock names the episodes, pass it as --episode",)
    assert not read_steps(rows, episode="stock").origin.notes


def test_days_with_slots_are_episodes_and_keep_their_dates():
    rows = shifts("date", "slot", lengths=[5] * 12, name=lambda number: f"2025-03-{number + 1:02}")
    assert list(read_steps(rows).episodes.names)[:2] == [rows[0]["date"], rows[5]["date"]]


def test_serial_numbers_in_runs_name_the_episodes_wherever_they_stand():
    rows = [
        {"load": number * step % 7, "incident": f"INC-{number}", "action": "ab"[step % 2]}
        for number in range(12)
        for step in range(3 + number % 4)
    ]
    assert read_steps(rows).having_role(Role.EPISODE) == ["incident"]


@pytest.mark.parametrize(("key", "clock"), [("SimRun", "load"), ("batch", "SimTime")])
def test_runs_are_episodes_by_the_last_word_of_their_name_or_of_a_clocks(key, clock):
    rows = [
        {key: n // 10, clock: n % 10 * 5 if "Time" in clock else n % 7, "wind": n * 0.37 % 9, "action": "a"}
        for n in range(150)
    ]
    assert read_steps(rows).having_role(Role.EPISODE) == [key]


def test_sorted_states_are_no_episodes_for_their_names_alone():
    table = [{"queue": n // 10, "wait_time": n % 10, "action": "ab"[n % 2]} for n in range(150)]
    sorted_rows = [
        {"wind": n * 0.37 % 9, "use_case": "abcdefghijklmno"[n // 10] * 3, "action": "a"} for n in range(150)
    ]
    assert [read_steps(rows).having_role(Role.EPISODE) for rows in (table, sorted_rows)] == [[], []]


def test_runs_of_one_length_are_episodes_beside_measurements():
    rows = [{"shift_id": f"S{n // 10}", "wind": n * 0.37 % 9, "action": "a"} for n in range(150)]
    assert read_steps(rows).having_role(Role.EPISODE) == ["shift_id"]


def test_models_that_each_ran_the_same_episodes_are_kept_apart():
    rows = [
        {"model": model, "episode": episode, "step": step, "x": step % 2, "action": "a"}
        for episode in range(3)
        for step in range(4)
        for model in ("ppo", "dqn")
    ]
    steps = read_steps(rows)
    assert sorted(steps.episodes.names) == ["dqn-0", "dqn-1", "dqn-2", "ppo-0", "ppo-1", "ppo-2"]
    assert "model" in steps.state


def test_episodes_follow_their_dates_and_else_the_numbers_in_their_names():
    dated = [{"episode": 7 * day % 10, "timestamp": f"2024-01-{day + 10}", "action": "a"} for day in range(10)]
    assert list(read_steps(dated).episodes.names) == [str(row["episode"]) for row in dated]
    names = [f"ep{number}" for number in range(1, 13)]
    assert list(read_steps([{"episode": name, "action": "a"} for name in sorted(names)]).episodes.names) == names
