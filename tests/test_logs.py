import csv
import gzip
import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas
import polars
import pyarrow as pa
import pytest
from helpers import EXAMPLES, SHARED, as_document, needs_shared

import whenwhy
from whenwhy.logs import distinct

FIELD = SHARED / "logs/field"
rng = random.Random(0)
ROWS = [
    {
        "episode": i // 20,
        "speed": round(rng.uniform(-2, 2), 2),
        "wet": rng.random() < 0.4,
        "light": rng.choice(["red", "grün"]),
    }
    for i in range(200)
]
ROWS = [row | {"action": "brake" if row["speed"] >= 0.5 and row["wet"] else "go", "reward": 1} for row in ROWS]
QUESTIONS = [
    "When do you brake?",
    "What do you do when speed > -0.25 and light is not red?",
    "Why at episode 3, step 4?",
]


def answers(source, questions=QUESTIONS, **options):
    policy = whenwhy.load(source, **options)
    return [policy.ask(question).to_dict() for question in questions]


def as_text(rows=ROWS, separator=",", cell=str, ending="\n"):
    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    return "".join(separator.join(line) + ending for line in lines)


@pytest.fixture(scope="module")
def expected():
    return answers(pa.Table.from_pylist(ROWS))


def test_a_table_gives_the_rule_and_exact_counts(expected):
    assert expected[0]["rules"][0]["literals"] == ["wet", ["not", "speed < 0.5"]]
    assert expected[1]["scope"]["steps"] == sum(row["speed"] > -0.25 and row["light"] != "red" for row in ROWS)
    assert expected[2]["action"] == ROWS[64]["action"]


def decimal_comma(value):
    return str(value).replace(".", ",")


SAVED_AS = {
    "clean.csv": as_text().encode(),
    "tabs.tsv": as_text(separator="\t").encode(),
    "spaces.txt": as_text(separator="   ").encode(),
    "semicolons.csv": as_text(separator=";", cell=decimal_comma).encode(),
    "quoted.csv": as_text(cell=lambda value: f'"{decimal_comma(value)}"').encode(),
    "padded.csv": as_text(separator=", ").encode(),
    "bom.csv": as_text(ending="\r\n").encode("utf-8-sig"),
    "utf16.csv": as_text(separator="\t", ending="\r\n").encode("utf-16"),
    "ansi.csv": as_text().encode("cp1252"),
    "title.csv": ("Run 7, by night\n\n" + as_text()).encode(),
    "padded title.csv": ("Run 7,,,,,\n,,,,,\n" + as_text()).encode(),
    "blank rows.csv": (as_text(ROWS[:40]) + "\n,,,,,\n  \n" + as_text(ROWS[40:]).partition("\n")[2]).encode(),
    "two headers.csv": (as_text(ROWS[:40]) + as_text(ROWS[40:])).encode(),
    "case.CSV": as_text().replace("action", "Action").replace("True", "YES").replace("False", "no").encode(),
    "totals.csv": (as_text() + "Total,3.5,,,,200\n").encode(),
    "minus.csv": as_text().replace("-", "−").encode(),
    "units.csv": as_text(cell=lambda value: f"{value} m/s" if isinstance(value, float) else str(value)).encode(),
    "slips.csv": as_text().replace(",go,", ",Go.,", 1).replace(",brake,", ",BRAKE,", 2).encode(),
    "nan.jsonl": "".join(json.dumps(row | {"reward": float("nan")}) + "\n" for row in ROWS).encode(),
    "log.csv.gz": gzip.compress(as_text().encode()),
    "log.jsonl": "".join(json.dumps(row) + "\n" for row in ROWS).encode(),
    "records.json": json.dumps(ROWS, indent=1).encode(),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them(name, write, expected):
    assert answers(write(name, SAVED_AS[name])) == expected
    assert whenwhy.load(write(name, SAVED_AS[name])).info()["episodes"] == 10


def test_frames_parquet_arrays_and_several_files(tmp_path, write, expected):
    frame = pandas.DataFrame(ROWS)
    frame.to_parquet(tmp_path / "log.parquet")
    np.savez(tmp_path / "log.npz", **{name: np.array(frame[name].tolist()) for name in frame})
    parts = [write("part2.csv", as_text(ROWS[:100])), write("part10.csv", as_text(ROWS[100:]))]
    categorical = frame.astype({"light": "category", "action": "category"})
    sources = [frame, categorical, polars.DataFrame(ROWS), tmp_path / "log.parquet", tmp_path / "log.npz"]
    for source in [*sources, parts, tmp_path / "part*.csv"]:
        assert answers(source) == expected


def test_merging_many_batches_changes_nothing(monkeypatch, expected):
    monkeypatch.setattr(distinct, "_BUFFERED_CELLS", 30)
    assert answers(pa.Table.from_batches(pa.Table.from_pylist(ROWS).to_batches(7))) == expected


def test_pairs_of_raw_states(expected):
    pairs = [({key: row[key] for key in ("speed", "wet", "light")}, row["action"]) for row in ROWS]
    assert answers(pairs, QUESTIONS[:1])[0] == expected[0]


def test_a_generator_may_reuse_its_state():
    def steps():
        state = set()
        for fluent in "abc":
            state.add(fluent)
            yield state, "go"

    assert whenwhy.load(steps()).condition().models == 3


def test_planning_logs_agree_in_every_format(write):
    pairs = [({"on(a b)"}, "lift_a"), ({"holding(a)", "clear(b)"}, "drop_a"), ({"clear(b)"}, "lift_a")]
    trajectory = """(:trajectory ; a comment
      (:state (on a b)) (:action (lift a)) (:state (HOLDING a) (clear b)) (:action (drop a))
      (:state (clear b)) (:action (lift a)) (:state (holding a)))"""
    sources = [
        write("log.json", json.dumps(as_document(pairs, ["on(a b)", "holding(a)", "clear(b)"]))),
        write("plans", trajectory),
        write("log.csv", "trace_id,lift_a,drop_a,on(a b),holding(a),clear(b)\n0,1,0,1,0,0\n0,0,1,0,1,1\n0,1,0,0,0,1\n"),
        write("log.jsonl", "".join(json.dumps({"state": sorted(s), "action": a}) + "\n" for s, a in pairs)),
    ]
    questions = ["What can you do?", "Show me lift_a"]
    assert [answers(source, questions) for source in sources] == [answers(pairs, questions)] * 4


def test_counted_rows_and_the_dask_recipe(tmp_path):
    frame = pandas.DataFrame(ROWS)[["wet", "light", "action"]]
    frame.loc[::9, "light"] = None
    for part in range(2):
        frame[part::2].to_parquet(tmp_path / f"part{part}.parquet")
    arguments = [tmp_path / "part*.parquet", tmp_path / "counted.parquet", *frame]
    subprocess.run([sys.executable, EXAMPLES / "aggregate_with_dask.py", *arguments], check=True)
    assert answers(tmp_path / "counted.parquet", QUESTIONS[:1], count="steps") == answers(frame, QUESTIONS[:1])


@pytest.mark.parametrize(
    ("words", "test"),
    [
        ("speed < -0.3", lambda x: x < -0.3),
        ("speed is at least 0.43", lambda x: x >= 0.43),
        ("speed is between 1 and 2", lambda x: 1 <= x <= 2),
        ("-0.3 <= speed < 0.1", lambda x: -0.3 <= x < 0.1),
        ("speed is above 1 but below 1.5", lambda x: 1 < x < 1.5),
        ("speed isn't negative", lambda x: x >= 0),
        ("speed is 1 or more", lambda x: x >= 1),
        (f"speed != {ROWS[0]['speed']}", lambda x: x != ROWS[0]["speed"]),
    ],
)
def test_any_threshold_is_exact(words, test):
    (answer,) = answers(pa.Table.from_pylist(ROWS), [f"How often do you go when {words}?"])
    assert answer["scope"]["steps"] == sum(test(row["speed"]) for row in ROWS)


def test_a_missing_value_is_neither_true_nor_false(write):
    policy = whenwhy.load(write("log.csv", "wet,x,action\ntrue,1.5,a\nfalse,n/a,b\n,7,a\nNA,,b\ntrue,2,\n"))
    steps = [policy.condition(given=given).steps for given in ("wet", "not wet", "wet is missing", "x < 3", "x >= 3")]
    assert steps == [1, 1, 2, 1, 1]
    assert policy.condition(false=["wet"]).models == 1
    assert "unknown in 2 steps" in str(policy.ask("What do you do when not wet?"))
    assert policy.info()["dropped"] == {"no action": 1}


def test_rules_never_take_missing_for_false():
    rows = [{"wet": wet, "action": "go" if wet is False else "stay"} for wet in [True, False, None] * 20]
    (answer,) = answers(pa.Table.from_pylist(rows), ["When do you go?"])
    assert answer["rules"] == [{"action": "go", "literals": [["not", "wet"]], "steps": 20, "of": 20}]


def test_codes_vectors_and_one_hot_actions(write):
    log = whenwhy.read_log(write("a.csv", "state,action,next_state,done\n381,3.0,5,False\n5,3,381,True\n5,1,5,False\n"))
    assert (log.fluents, log.actions, log.timeline.episodes) == (("state = 5", "state = 381"), ("1", "3"), ("0", "1"))
    log = whenwhy.read_log(write("b.csv", "obs,action_up,action_down\n[ 0.1  -2e-3],1,0\n[0.7 4.],0,1\n"))
    assert (list(log.records.quantities), log.actions) == (["obs[0]", "obs[1]"], ("down", "up"))


def test_a_doubtful_name_is_bookkeeping_only_if_it_counts_up(write):
    text = "id,row,t,action\n" + "".join(f"{i},{i * 5 % 3},{i % 2},{'xy'[i % 2]}\n" for i in range(12))
    policy = whenwhy.load(write("log.csv", text))
    assert policy.info()["left_out"] == {"id": "bookkeeping"}
    with pytest.raises(whenwhy.QuestionError, match="'id' is not part of the state"):
        policy.ask("What do you do when id > 3?")


def test_steps_are_cited_as_the_table_numbers_them(write):
    policy = whenwhy.load(write("log.csv", "episode,step,wet,action\n7,1,0,a\n9,1,0,a\n7,2,1,b\n9,2,0,a\n"))
    assert policy.ask("Show me b").to_dict()["cases"][0]["at"] == [{"episode": "7", "step": 2}]


def test_a_column_that_gives_the_action_away_is_flagged():
    rows = [row | {"pedal": row["action"].upper()} for row in ROWS]
    assert whenwhy.load(pa.Table.from_pylist(rows)).info()["giveaways"] == {"pedal": 1}
    assert whenwhy.load(pa.Table.from_pylist(ROWS)).info()["giveaways"] == {}


def test_predicates_replace_the_raw_state(write):
    predicates = {"odd": lambda state: state % 2 == 1}
    for source in ([(n, "xy"[n % 2]) for n in range(6)], write("log.csv", "state,action\n2,x\n3,y\n4,x\n")):
        assert whenwhy.load(source, predicates=predicates).ask("When do you y?").to_dict()["rules"][0]["literals"] == [
            "odd"
        ]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a log was unpickled",)


def test_final_observations_are_dropped_and_nothing_is_unpickled(tmp_path, write):
    obs = np.array([[0.5], [5.5], [99], [5.5], [99]])
    np.savez(tmp_path / "log.npz", obs=obs, acts=[0, 1, 1], indices=[2], infos=np.array([Trap()] * 3))
    policy = whenwhy.load(tmp_path / "log.npz")
    assert policy.condition(given="obs > 50").steps == 0
    assert policy.ask("Show me 1").to_dict()["cases"][0]["at"] == [
        {"episode": "0", "step": 1},
        {"episode": "1", "step": 0},
    ]
    with pytest.raises(whenwhy.LogError, match="pickle"):
        whenwhy.load(write("log.pkl", pickle.dumps(Trap())))


@pytest.mark.filterwarnings("ignore")
def test_minari_and_the_recorder_agree(tmp_path, monkeypatch):
    import gymnasium
    import minari
    from minari.data_collector import EpisodeBuffer

    from whenwhy.recorder import Recorder

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, buffers = Recorder(gymnasium.make("CartPole-v1"), tmp_path / "log.jsonl"), []
    for seed in range(3):
        steps, is_over = [(env.reset(seed=seed)[0],)], False
        while not is_over:
            action = int(steps[-1][0][2] > 0)
            steps.append((*env.step(action)[:4], action))
            is_over = steps[-1][2]
        _, rewards, ends, cuts, actions = map(list, zip(*steps[1:], strict=True))
        observations = np.array([step[0] for step in steps])
        buffers.append(EpisodeBuffer(None, None, None, observations, actions, rewards, ends, cuts))
    env.close()
    minari.create_dataset_from_buffers("cart/pole-v0", buffers, env=gymnasium.make("CartPole-v1"))
    for source, column in [
        (tmp_path / "cart/pole-v0", "observation"),
        (tmp_path / "log.jsonl", "state"),
        (env.pairs, "state"),
    ]:
        (answer,) = answers(source, ["When do you do 0?"])
        assert (answer["total"]["steps"], answer["exact"]) == (len(env.pairs), {"0": True})
        assert answer["rules"][0]["literals"] == [f"{column}[2] < 0"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "the file is empty"),
        ("a.json", '{"traces":\n {', "line 2, column 3: not valid JSON"),
        ("a.json", '{"fluents": []}', 'must be an object with a "traces" member'),
        ("a.json", '{"traces": {}}', "no steps"),
        ("a.json", '{"traces": {"7": {"state": [[]], "action": ["a", "b"]}}}', "trace 7: 1 states but 2 actions"),
        ("a.json", '{"traces": {"7": {"state": ["wet"], "action": ["a"]}}}', "trace 7, step 0: a state is a list"),
        ("a.json", '{"traces": {"7": {"state": [[]], "action": [null]}}}', "trace 7, step 0: None is not an action"),
        ("a.json", '{"fluents": ["x"], "traces": {"7": {"state": [["y"]], "action": ["a"]}}}', "'y' is not listed"),
        ("a.json", '{"traces": {"7": {}, "7": {}}}', "'7' appears twice"),
        ("a.jsonl", '{"x": 1, "action": 1}\n\n{"x": oops}\n', "line 3"),
        ("a.csv", "x,action\n1.5,a\n2,b\noops,a\n", "data row 3: 'x' holds numbers, but this cell is 'oops'"),
        ("a.csv", 'x,action\n"1,234",a\n"2,500",b\n', "decimal comma or a thousands separator"),
        ("a.csv", "x;y;action\n0,5;1.234;a\n", "decimal points or thousands separators"),
        ("a.csv", "x,y,action\n1,2,a\n1,b\n3,4,a\n", "line 3: 2 cells under a header of 3"),
        ("a.csv", "x,action,decision\n1,a,b\n", "choose with --action"),
        ("a.csv", "x,y\n1,a\n", "Name it with --action"),
        ("a.csv", "x,x,action\n1,2,a\n", "two columns are named 'x'"),
        ("a.csv", "x,action\n", "no steps"),
        ("a.csv", "obs,action\n[1 2],a\n[3 4],a\n[5 6 7],b\n", "data row 3: 'obs' has 3 numbers here and 2 elsewhere"),
        ("a.csv.gz", gzip.compress(b"x,action\n1,a\n")[:-9], "ended before"),
        ("a.parquet", b"PAR1 and no more", "cannot read this table"),
        ("a.npz", b"PK\3\4 and no more", "truncated or corrupt"),
        ("plan", "(:trajectory\n(:state (a))\n(:state (b)))", "line 3: expected (:action ...)"),
    ],
)
def test_a_malformed_log_gets_one_message(name, content, message, write, cli):
    path = write(name, content)
    result = cli("info", path)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"whenwhy: {path}: ")
    assert message in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[actions\n", "not valid TOML"),
        ("[verbs]\n", "unexpected 'verbs'"),
        ("[actions]\ngo = 3", 'expected "a phrase"'),
    ],
)
def test_a_malformed_glossary(content, message, write):
    with pytest.raises(whenwhy.LogError, match=message):
        whenwhy.load([(set(), "go")], glossary=write("words.toml", content))


def test_a_glossary_names_codes_and_components(write):
    glossary = write(
        "words.toml", '[Actions]\r\n0 = "go left"\r\n[columns]\r\nstate = ["place", "pole angle"]', "utf-16"
    )
    policy = whenwhy.load([([0.5, x / 10], int(x >= 3)) for x in range(-9, 9)], glossary=glossary)
    assert str(policy.ask("When did you go left?")).startswith("I go left exactly when pole angle < 0.3.")
    assert policy.ask("How often is the pole angle below -0.5?").to_dict()["matches"]["steps"] == 4


@needs_shared
@pytest.mark.parametrize(
    ("name", "options", "column"),
    [
        ("lunarlander_dqn.csv", {}, "action"),
        ("taxi_q_medium.csv", {}, "action"),
        ("cartpole_random_vector_cells.csv", {}, "action"),
        ("blackjack_strategies.csv", {"state": "score,score_dealer,hard"}, "decision"),
        ("sb_expert_cartpole.npz", {}, "actions"),
        ("imitation_cartpole_final.npz", {}, "acts"),
    ],
)
def test_field_logs(name, options, column):
    if name.endswith(".npz"):
        actions = list(map(str, np.load(FIELD / name)[column].ravel()))
    else:
        actions = [row[column] for row in csv.DictReader((FIELD / name).read_text().splitlines())]
    answer = whenwhy.load(FIELD / name, **options).ask("What can you do?", baseline=False).to_dict()
    assert {action: n["steps"] for action, n in answer["actions"].items()} == {
        a: actions.count(a) for a in set(actions)
    }
    assert bool(answer["rules"]) == ("random" not in name)


@needs_shared
def test_known_facts_of_the_shared_logs():
    assert whenwhy.load(FIELD / "lunarlander_dqn.csv").condition(given="vel y < -0.3").steps == 1220
    assert whenwhy.load(FIELD / "amlgym_9_blocksworld_traj").condition().steps == 36
    (bug,) = answers(FIELD / "taxi_q_medium.csv", ["When do you do 2?"])
    assert bug["rules"][0] == {"action": "2", "literals": ["state = 381"], "steps": 6187, "of": 6187}
    # The authors' CSV has the distinct cases of their JSON, though not its step counts.
    table, traces = (whenwhy.load(SHARED / f"logs/paper/blocks-p1.{kind}") for kind in ("csv", "json"))
    assert table.condition().counts == traces.condition().counts
    assert table.ask("When do you pick-up_b5_b4?").baselines == traces.ask("When do you pick-up_b5_b4?").baselines
    assert table.condition(true=["put-on-block-nodet_b3_b4"]).steps == 504


@needs_shared
def test_the_cartpole_experts_rules_hold_on_unseen_episodes():
    data = np.load(FIELD / "sb_expert_cartpole.npz")
    obs, actions, is_seen = data["obs"], data["actions"].ravel(), np.cumsum(data["episode_starts"]) <= 50
    (answer,) = answers(zip(obs[is_seen], actions[is_seen], strict=True), ["When do you do 1?"])

    def truth(literal):
        return obs[:, int(literal[6])] < float(literal.split()[-1]) if isinstance(literal, str) else ~truth(literal[1])

    assert answer["rules"]
    for rule in answer["rules"]:
        unseen = actions[np.all([truth(literal) for literal in rule["literals"]], axis=0) & ~is_seen]
        assert unseen.mean() == pytest.approx(rule["steps"] / rule["of"], abs=0.06)


def vocabulary(source, **options):
    log = whenwhy.read_log(source, **options)
    return set(log.fluents), set(log.actions)


@pytest.mark.parametrize(
    ("source", "fluents", "actions"),
    [
        ([{"wet": 1, "action": "L"}, {"wet": 0, "action": "R"}], {"wet"}, {"L", "R"}),
        ([pandas.DataFrame({"wet": [wet], "action": [wet]}) for wet in (0, 1)], {"wet"}, {"0", "1"}),
        ([((1, 0, "N"), "L"), ((0, 1, "N"), "R")], {"state[0]", "state[1]"}, {"L", "R"}),
        ([(["X", "X", last], last) for last in "XO"], {"state[2] = X", "state[2] = O"}, {"X", "O"}),
        ([(2**62 + n, n) for n in range(2)], {f"state = {2**62}", f"state = {2**62 + 1}"}, {"0", "1"}),
        ([(np.array(n + 4), np.array([n])) for n in range(2)], {"state = 4", "state = 5"}, {"0", "1"}),
        (pandas.DataFrame({"wet": [0, 1], "action": ["L", "R"]}).set_index("wet"), {"wet"}, {"L", "R"}),
        (
            pandas.DataFrame({"x": pandas.cut([1, 9], [0, 5, 10]), "action": [1, "a"]}),
            {"x = (0, 5]", "x = (5, 10]"},
            {"1", "a"},
        ),
        ([{"wet": n, "action": {"name": "go", "arg": n + 2}} for n in (0, 1)], {"wet"}, {"go_2", "go_3"}),
        ("gene,action\nAa,Bxc4\naa,bxc4\n", {"gene = Aa", "gene = aa"}, {"Bxc4", "bxc4"}),
        ("branch,action\n01,a\n001,b\n", {"branch = 01", "branch = 001"}, {"a", "b"}),
        ("terminal,run,action\nA,1,a\nB,0,b\n", {"terminal = A", "terminal = B", "run"}, {"a", "b"}),
        ("s,s',terminateds,action\n0,1,0,a\n1,0,1,b\n", {"s"}, {"a", "b"}),
        ('obs,action\n"[[0 1] [1 1]]",a\n"[[1 1] [1 1]]",b\n', {"obs[0]"}, {"a", "b"}),
    ],
)
def test_nothing_is_run_together_or_lost(source, fluents, actions, write):
    assert vocabulary(write("log.csv", source) if isinstance(source, str) else source) == (fluents, actions)


def test_components_and_patterns_can_be_chosen(write):
    log = write("log.csv", "obs,wet,action\n[0 1],1,a\n[1 0],0,b\n")
    assert vocabulary(log, ignore="obs[0]")[0] == {"obs[1]", "wet"}
    assert vocabulary(log, state="obs[0]")[0] == {"obs[0]"}
    assert vocabulary(log, state="*")[0] == {"obs[0]", "obs[1]", "wet"}


def test_a_partitioned_folder_keeps_its_partition_column(tmp_path, expected):
    pandas.DataFrame(ROWS).to_parquet(tmp_path / "log", partition_cols=["wet"])
    (tmp_path / "log/notes.txt").write_text("not a log")
    assert answers(tmp_path / "log", QUESTIONS[:1]) == expected[:1]
    assert whenwhy.load(tmp_path / "log").info()["notes"] == ["skipped notes.txt"]


def test_json_keys_may_come_and_go(write):
    rows = [{"wet": True, "action": "a", "info": {"r": 1}}] + [{"wet": False, "action": "b"}] * 150_000  # two blocks
    log = write("log.jsonl", "\n".join(map(json.dumps, [*rows, {"dark": True, "action": "c"}])))
    assert vocabulary(log)[0] == {"wet", "wet is missing", "dark", "dark is missing"}


@pytest.mark.parametrize(
    ("contents", "place"),
    [
        (["episode,x,action\n1,0,a\n2,0,a\n", "episode,x,action\n1,0,a\n2,1,b\n"], ("log1-2", 0)),
        (["x,action\n0,a\n", "x,action\n0,a\n1,b\n"], ("log1", 1)),
        (["env_id,done,x,action\n0,0,0,a\n1,0,0,a\n0,1,0,a\n1,1,1,b\n0,0,0,a\n"], ("2", 1)),
    ],
)
def test_episodes_across_files_and_environments(contents, place, write):
    policy = whenwhy.load([write(f"log{index}.csv", text) for index, text in enumerate(contents)])
    assert policy.ask("Show me b").findings.cases[0].places == (place,)
    assert policy.ask("Why at episode {}, step {}?".format(*place)).to_dict()["action"] == "b"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"obs": [[1], [2]], "actions": [0, 1]}\n' * 2, "a whole episode in each row"),
        ("a.csv", "x,action\n" + "True,a\nFalse,b\n" * 20 + "Ture,a\n", "data row 41"),
        ("a.csv", "x,action\n{'y': 1},a\n", "records written as text"),
    ],
)
def test_what_would_be_misread_is_refused(name, content, message, write):
    with pytest.raises(whenwhy.LogError, match=message):
        whenwhy.load(write(name, content))


def test_measurements_that_seldom_repeat_are_all_counted():
    x = np.random.default_rng(0).normal(size=120_000)
    x[:50] = x[50:100]
    policy = whenwhy.load(pandas.DataFrame({"x": x, "action": x > 0}))
    assert policy.ask("How often is x < 0.37?").to_dict()["matches"]["steps"] == (x < 0.37).sum()


def test_points_among_bare_whole_numbers_are_ambiguous(write):
    rows = "".join(f"{amount};go\n" for amount in ["850", *(f"{n}.{n}79" for n in range(1, 10)), "11.179"])
    with pytest.raises(whenwhy.LogError, match="thousands separators"):
        whenwhy.read_log(write("log.csv", "amount;action\n" + rows))
    assert whenwhy.read_log(write("log.csv", f"amount;action\n{rows}0.125;stay\n")).steps.sum() == 12


def test_dollars_have_thousands_separators(write):
    log = whenwhy.read_log(write("log.csv", 'pay,action\n"$1,126",a\n"$35,968",b\n$40,a\n'))
    assert sorted(log.records.quantities["pay"]) == [40, 1126, 35968]
