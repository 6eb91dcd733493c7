"""One log, saved in every way, reads the same. What cannot be read is refused for its true cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import pickle
import random
import sqlite3
import subprocess
import sys
import zipfile

import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest
from helpers import EXAMPLES, SHARED, as_document, needs_shared, written
from log_views import actions, lines, places, state, table, values, view

from whenwhy import LogError, limits
from whenwhy.readers.formats import columnar, json_lines
from whenwhy.readers.sources import read_steps

rng = random.Random(0)
ROWS = [
    {
        "episode": row // 20,
        "speed": round(rng.uniform(-2, 2), 2),
        "wet": rng.random() < 0.4,
        "light": rng.choice(["red", "grün"]),
        "action": rng.choice(["brake", "go"]),
        "reward": 1,
    }
    for row in range(200)
]
EXPECTED = (
    {name: [row[name] for row in ROWS] for name in ("speed", "wet", "light")},
    [row["action"] for row in ROWS],
    [(str(row // 20), row % 20) for row in range(200)],
)
CSV, FRAME = table(ROWS), pandas.DataFrame(ROWS)
BODY = CSV.partition("\n")[2]


def decimal_comma(value):
    return str(value).replace(".", ",")


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


SAVED_AS = {
    "clean.csv": CSV,
    "tabs.tsv": table(ROWS, "\t"),
    "spaces.txt": table(ROWS, "   "),
    "semicolons.csv": table(ROWS, ";", decimal_comma),
    "quoted.csv": table(ROWS, cell=lambda value: f'"{decimal_comma(value)}"'),
    "padded.csv": table(ROWS, ", "),
    "bom.csv": table(ROWS, ending="\r\n").encode("utf-8-sig"),
    "utf16.csv": table(ROWS, "\t", ending="\r\n").encode("utf-16"),
    "ansi.csv": CSV.encode("cp1252"),
    "title.csv": "Run 7, by night\n\n" + CSV,
    "padded title.csv": "Run 7,,,,,\n,,,,,\n" + CSV,
    "blank rows.csv": table(ROWS[:40]) + "\n,,,,,\n  \n" + table(ROWS[40:]).partition("\n")[2],
    "two headers.csv": table(ROWS[:40]) + table(ROWS[40:]),
    "comments.csv": "# made by night\n" + CSV + "# 200 rows, all told\n",
    "savetxt.csv": "# " + CSV,
    "savetxt.txt": "# seed 7\n# " + table(ROWS, " "),
    "trailing everywhere.csv": table(ROWS, ending=",\n"),
    "trailing in rows.csv": CSV.replace(",1\n", ",1,\n"),
    "trailing in the header.csv": CSV.replace("reward\n", "reward,\n"),
    "trailing once.csv": CSV.replace(",1\n", ",1,\n", 1),
    "case.CSV": CSV.replace("action", "Action").replace("True", "YES").replace("False", "no"),
    "totals.csv": CSV + "Total,3.5,81,,,200\n",
    "minus.csv": CSV.replace("-", "−"),
    "units.csv": table(ROWS, cell=lambda value: f"{value} m/s" if isinstance(value, float) else str(value)),
    "slips.csv": CSV.replace(",go,", ",Go.,", 1).replace(",brake,", ",BRAKE,", 2),
    "log.csv.gz": gzip.compress(CSV.encode()),
    "log.csv.bz2": bz2.compress(CSV.encode()),
    "log.jsonl.xz": lzma.compress(lines(ROWS).encode()),
    "log.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "log.zip": zipped({"log.csv": CSV}),
    "log.jsonl": lines(ROWS),
    "nan.jsonl": lines(row | {"reward": float("nan")} for row in ROWS),
    "records.json": json.dumps(ROWS, indent=1),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them(name, write):
    path = write(name, SAVED_AS[name])
    assert view(path) == EXPECTED
    if "nan" not in name:
        assert read_steps(path).episodes.returns.tolist() == [20] * 10


WRITERS = {
    "pandas.parquet": FRAME.to_parquet,
    "categories.parquet": FRAME.astype({"light": "category", "episode": "category"}).to_parquet,
    "small groups.parquet": lambda path: FRAME.to_parquet(path, row_group_size=7),
    "polars.parquet": polars.DataFrame(ROWS).write_parquet,
    "polars.arrow": polars.DataFrame(ROWS).cast({"light": polars.Categorical}).write_ipc,
    "stream.arrow": polars.DataFrame(ROWS).write_ipc_stream,
    "log.feather": FRAME.to_feather,
    "log.npz": lambda path: np.savez(path, **{name: np.array(FRAME[name].tolist()) for name in FRAME}),
    "log.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files_as_libraries_write_them(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert view(tmp_path / name) == EXPECTED


@pytest.mark.parametrize("options", [{}, {"compression": "zstd", "row_group_size": 1001}, "polars"])
def test_many_parquet_flags_are_read_as_few_are(options, tmp_path, monkeypatch):
    monkeypatch.setattr(columnar, "_MANY_FLAGS", 0)
    coins = np.random.default_rng(0).random((3, 5003)) < 0.5
    columns = {"wet": coins[0], "always": [True] * 5003, "gaps": pa.array(coins[1], mask=coins[2]), "action": coins[2]}
    log = pa.table({"in": pa.StructArray.from_arrays([pa.array(coins[1])], ["wet"]), **columns})
    if options == "polars":
        polars.from_arrow(log).write_parquet(tmp_path / "log")
    else:
        pyarrow.parquet.write_table(log, tmp_path / "log", **{"data_page_version": "1.0"} | options)
    assert view(tmp_path / "log") == view(log)


def test_frames_records_and_several_files(tmp_path, write):
    parts = [write("part2.csv", table(ROWS[:110])), write("part10.csv", table(ROWS[110:]))]
    arrow = pa.Table.from_pylist(ROWS)
    frames = [FRAME, FRAME.astype({"light": "category"}), FRAME.set_index("episode"), FRAME.convert_dtypes()]
    in_pieces = [pa.Table.from_batches(arrow.to_batches(7)), pa.concat_tables([arrow[:3], arrow]).slice(3)]
    for source in [*frames, *in_pieces, polars.DataFrame(ROWS), ROWS, [FRAME[:50], FRAME[50:]], parts, tmp_path]:
        assert view(source) == EXPECTED
    assert view(tmp_path / "part*.csv") == EXPECTED


def test_a_file_with_no_header_is_named_by_the_user(write):
    assert view(write("log.csv", BODY), names=list(ROWS[0])) == EXPECTED
    with pytest.raises(LogError, match="--names"):
        read_steps(write("log.csv", BODY))
    with pytest.raises(LogError, match="--names has 2 names for 6 columns"):
        read_steps(write("log.csv", BODY), names="wet,action")
    with pytest.raises(LogError, match="already has a header"):
        read_steps(write("log.csv", CSV), names="a,b,c,d,action,f")


def test_the_sheet_with_the_log_is_found(tmp_path):
    with pandas.ExcelWriter(tmp_path / "log.xlsx") as book:
        pandas.DataFrame({"setting": ["seed"], "value": [7]}).to_excel(book, sheet_name="About", index=False)
        pandas.DataFrame({"x": [1.125, 900], "action": [1, 2]}).to_excel(book, sheet_name="Steps", index=False)
    steps = read_steps(tmp_path / "log.xlsx")
    assert (state(steps), actions(steps)) == ({"x": [1.125, 900]}, ["1", "2"])
    assert steps.origin.notes == ("read the sheet Steps",)


def test_list_columns_of_polars(tmp_path):
    frame = polars.DataFrame({"obs": [[0.5, 2], [1.5, 3]], "facts": [["wet"], []], "action": ["a", "b"]})
    frame.write_parquet(tmp_path / "log.parquet")
    frame.write_ipc(tmp_path / "log.arrow")
    for source in (frame, frame.cast({"obs": polars.Array(polars.Float32, 2)}), *tmp_path.iterdir()):
        assert view(source)[0] == {"obs[0]": [0.5, 1.5], "obs[1]": [2, 3], "wet": [True, False]}


def test_planning_logs_agree_in_every_format(write):
    pairs = [({"on(a b)"}, "lift_a"), ({"holding(a)", "clear(b)"}, "drop_a"), ({"clear(b)"}, "lift_a")]
    trajectory = """(:trajectory ; a comment
      (:state (on a b)) (:action (lift a)) (:state (HOLDING a) (clear b) (not (on a b))) (:action (drop a))
      (:state (clear b)) (:action (lift a)) (:transition_status (success)) (:state (holding a)))"""
    sources = [
        write("log.json", json.dumps(as_document(pairs, ["on(a b)", "holding(a)", "clear(b)"]))),
        write("plans", trajectory),
        write("log.csv", "trace_id,lift_a,drop_a,on(a b),holding(a),clear(b)\n0,1,0,1,0,0\n0,0,1,0,1,1\n0,1,0,0,0,1\n"),
        write("log.jsonl", lines({"state": sorted(facts), "action": action} for facts, action in pairs)),
    ]
    truths = {name: [name in facts for facts, _ in pairs] for name in ("on(a b)", "holding(a)", "clear(b)")}
    for source in [pairs, *sources]:
        assert view(source) == (truths, ["lift_a", "drop_a", "lift_a"], [("0", 0), ("0", 1), ("0", 2)])


def test_numeric_fluents_and_fluents_that_a_file_lacks(write):
    one = write(
        "one", "(:trajectory (:state (= (load v) 2.5) (open)) (:action (go)) (:state (= (load v) -1)) (:action (go)))"
    )
    two = write("two", "(:trajectory (:state (shut)) (:action (stay)))")
    assert view([one, two])[0] == {"open()": [1, 0, 0], "shut()": [0, 0, 1], "load(v)": [2.5, -1, None]}


def test_declared_names_that_never_occur_are_kept():
    steps = read_steps(as_document([({"wet"}, "go")], ["wet", "dark"], ["stay"]))
    assert (state(steps), list(steps.action.names)) == ({"dark": [False], "wet": [True]}, ["go", "stay"])


def test_json_keys_may_come_and_go(write, monkeypatch):
    monkeypatch.setattr(json_lines, "_BLOCK_CHARACTERS", 1)
    rows = [{"x": 1, "action": 1, "info": {"r": 1}}, {"x": 0.5, "action": "b"}, {"dark": True, "action": "c"}]
    assert view(write("log.jsonl", lines(rows)))[:2] == ({"x": [1, 0.5, None], "dark": [None, None, True]}, list("1bc"))


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
def test_partition_folders_give_their_columns(kind, tmp_path):
    rows = [
        {"episode": row // 4, "step": row % 4, "zone": ["up town", "a/b", None][row % 3], "action": row}
        for row in range(12)
    ]
    for zone, folder in [("up town", "up%20town"), ("a/b", "a%2Fb"), (None, "__HIVE_DEFAULT_PARTITION__")]:
        part = pandas.DataFrame([row for row in rows if row["zone"] == zone]).drop(columns="zone")
        (path := tmp_path / f"zone={folder}" / f"part.{kind}").parent.mkdir()
        if kind == "parquet":
            part.to_parquet(path)
        else:
            path.write_text(part.to_csv(index=False) if kind == "csv" else part.to_json(orient="records", lines=True))
    steps = read_steps(tmp_path)
    assert state(steps) == {"zone": [row["zone"] for row in rows]}
    assert places(steps) == [(str(row["episode"]), row["step"]) for row in rows]


def test_a_folder_gives_each_of_its_logs_once(tmp_path, write):
    for name, content in {
        "a.csv": "x,action\n1,a\n",
        "a.csv.gz": gzip.compress(b"x,action\n1,a\n"),
        "_b.csv": "x,action\n2,b\n",
        "c.csv.gz": gzip.compress(b"action,x\nc,3\n"),
        "empty.csv": "",
        "header.csv": "x,action\n",
        "README.md": "# Logs",
        "config.json": "{}",
        "_SUCCESS": "",
    }.items():
        write(name, content)
    steps = read_steps(tmp_path)
    assert sorted(zip(state(steps)["x"], actions(steps), strict=True)) == [(1, "a"), (2, "b"), (3, "c")]
    assert steps.origin.notes == ("skipped config.json, README.md", "skipped a.csv.gz, which is a.csv compressed")


def test_a_log_saved_in_two_formats_counts_once(tmp_path, write):
    FRAME.to_parquet(write("log.csv", CSV).with_suffix(".parquet"))
    assert view(tmp_path) == EXPECTED


def test_files_of_different_columns_are_no_one_log(write):
    with pytest.raises(LogError, match="differ in their columns: x, y"):
        read_steps([write("a.csv", "x,action\n1,a\n"), write("b.csv", "y,action\n1,a\n")])


def test_a_cell_may_span_lines(write):
    steps = read_steps(write("log.csv", 'obs,say,action\n"[1. 2.\n 3.]","a, ""b""",x\n"[4. 5.\n 6.]",5" disk,y\n'))
    assert state(steps) == {"obs[0]": [1, 4], "obs[1]": [2, 5], "obs[2]": [3, 6], "say": ['a, "b"', '5" disk']}


def test_a_header_longer_than_the_part_that_is_sniffed(write):
    names = [f"{'f' * 3000}{index}" for index in range(400)]
    text = "\n".join([",".join([*names, "action"]), "1," * 400 + "x", "0," * 400 + "y"])
    assert read_steps(write("wide.csv", text)).state == names


def test_a_long_file_whose_cells_change_late(write):
    names = ["red"] * 400_000 + [f"n{index}" for index in range(70_000)] + ["grün"]
    steps = read_steps(write("log.csv", "light,action\n" + "".join(f"{name},go on\n" for name in names), "cp1252"))
    assert np.array_equal(np.array(steps.columns["light"].names)[steps.columns["light"].codes], names)


def sqlite():
    with sqlite3.connect(":memory:") as database:
        return database.execute("CREATE TABLE log (action)").connection.serialize()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "the file is empty"),
        ("a.json", '{"traces":\n {', "line 2, column 3: not valid JSON"),
        ("a.json", '{"fluents": []}', "found no steps"),
        ("a.json", '{"traces": {}}', "no steps"),
        ("a.json", '{"traces": {"7": {"state": [[]], "action": ["a", "b"]}}}', "trace 7: 1 states but 2 actions"),
        ("a.json", '{"traces": {"7": {"state": ["wet"], "action": ["a"]}}}', "trace 7, step 0: a state is a list"),
        ("a.json", '{"traces": {"7": {"state": [[]], "action": [null]}}}', "trace 7, step 0: None is not an action"),
        ("a.json", '{"traces": {"7": {"state": [[], []], "action": ["a", []]}}}', "trace 7, step 1: fluents and"),
        ("a.json", '{"fluents": ["x"], "traces": {"7": {"state": [["y"]], "action": ["a"]}}}', "'y' is not listed"),
        ("a.json", '{"traces": {"7": {}, "7": {}}}', "'7' appears twice"),
        ("a.jsonl", '{"x": 1, "action": 1}\n\n{"x": oops}\n', "line 3"),
        ("a.jsonl", '{"obs": "QUJD", "actions": [1, 0], "rewards": [1, 1]}\n', "'obs' are compressed"),
        ("a.csv", "x,y,action\n1,2,a\n1,b\n3,4,a\n", "line 3: 2 cells under a header of 3"),
        ("a.csv", "tag,action\n#a,x\n#b,y,z\n#c,x\n#d,x,y\n#e,x\n", "line 3: 3 cells under a header of 2"),
        ("a.csv", 'action,note\na,"x\ny"\nb,"open\nc,\nd,\n', "line 4: a quotation mark is never closed"),
        ("a.csv", 'action,note\na,"one\nb,\nc,"two\nd,\n', "line 2: a quotation mark is never closed"),
        ("a.csv", 'note,action\n"open,a\nx,b\ny,c\n', "line 2: a quotation mark is never closed"),
        ("a.csv", "x,action,decision\n1,a,b\n", "choose with --action"),
        ("a.csv", "x,y\n1,a\n", "Name it with --action"),
        ("a.csv", "x,x,action\n1,2,a\n", "two columns are named 'x'"),
        ("a.csv", "x,action\n", "no steps"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "Git LFS pointer"),
        ("a.csv", "<!DOCTYPE html>\n<html>, </html>", "a web page"),
        ("a.csv.gz", gzip.compress(b"x,action\n1,a\n")[:-9], "ended before"),
        ("a.parquet", b"PAR1 and no more", "cannot read this table"),
        ("a.npz", b"PK\3\4 and no more", "truncated or corrupt"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "unzip it"),
        ("a.npy", written(lambda file: np.save(file, np.ones(3))), "one NumPy array"),
        ("a.db", sqlite(), "an SQLite database"),
        ("a.orc", written(lambda file: pyarrow.orc.write_table(pa.Table.from_pylist(ROWS), file)), "an ORC file"),
        ("a.pkl", pickle.dumps(ROWS), "a pickle"),
        ("plan", "(:trajectory\n(:state (a))\n(:state (b)))", "line 3: expected (:action ...)"),
        ("plan", "(:trajectory\n(:state (= (a) b)))", "line 2: expected a numeric fluent"),
        ("domain.pddl", "(define (domain a))", "a PDDL domain"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_malformed_log_gets_one_message(name, content, message, write, cli):
    path = write(name, content)
    result = cli("info", path)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"whenwhy: {path}: ")
    assert message in result.err


@pytest.mark.parametrize(("limit", "message"), [("FLUENTS", "fluents"), ("CELLS", "cells"), ("TEXT_BYTES", "bytes")])
def test_limits(limit, message, monkeypatch, write):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(LogError, match=f"too many {message}.*the limit is 5"):
        read_steps(write("log.json.gz", gzip.compress((EXAMPLES / "tireworld.json").read_bytes())))


@pytest.mark.parametrize("content", [b"a,action\n" + b"1,x\n" * 9999, b'{"action": 1}\n' * 9999], ids=["csv", "jsonl"])
def test_a_table_may_inflate_only_so_far(content, monkeypatch, write):
    monkeypatch.setattr(limits, "TEXT_BYTES", 1000)
    with pytest.raises(LogError, match="too many bytes once decompressed"):
        read_steps(write("log.gz", gzip.compress(content)))
    assert len(read_steps(write("log.gz", gzip.compress(content, compresslevel=0)))) == 9999


def test_reading_imports_no_more_than_it_needs(tmp_path, write):
    FRAME.assign(obs=[[1.5, 2]] * 200, at=pandas.Timestamp(0)).to_parquet(tmp_path / "log.parquet")
    texts = [write(name, SAVED_AS[name]) for name in ("totals.csv", "utf16.csv", "log.jsonl", "records.json")]
    vectors = write("cells.csv", "obs,facts,action\n[1 2],['wet'],a\n[3 4],[],b\n")
    program = """if True:
        import sys
        from whenwhy.readers.sources import read_steps
        read_steps(sys.argv[1]), read_steps([({"wet"}, "go")])
        assert "pyarrow" not in sys.modules
        for path in sys.argv[2:]:
            read_steps(path)
            assert "pandas" not in sys.modules, path"""
    paths = [EXAMPLES / "tireworld.json", tmp_path / "log.parquet", vectors, *texts]
    subprocess.run([sys.executable, "-c", program, *paths], check=True)


def test_a_ragged_row_in_a_large_file_ends_the_process_cleanly(write):
    path = write("log.csv", "x,y,action\n1,2,a\n1,b\n" + "0.25,0.5,go\n" * 1_000_000)
    result = subprocess.run([sys.executable, "-m", "whenwhy", "info", path], capture_output=True, text=True, timeout=60)
    assert (result.returncode, "line 3: 2 cells" in result.stderr) == (2, True)


@needs_shared
@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("lunarlander_dqn.csv", "action"),
        ("taxi_q_medium.csv", "action"),
        ("cartpole_random_vector_cells.csv", "action"),
        ("blackjack_strategies.csv", "decision"),
        ("sb_expert_cartpole.npz", "actions"),
        ("imitation_cartpole_final.npz", "acts"),
    ],
)
def test_field_logs(name, column):
    path = SHARED / "logs/field" / name
    if name.endswith(".npz"):
        expected = list(map(str, np.load(path)[column].ravel()))
    else:
        expected = [row[column] for row in csv.DictReader(path.read_text().splitlines())]
    assert actions(read_steps(path)) == expected


@needs_shared
def test_known_facts_of_the_shared_logs():
    field = SHARED / "logs/field"
    assert sum(value < -0.3 for value in values(read_steps(field / "lunarlander_dqn.csv").columns["vel y"])) == 1220
    assert len(read_steps(field / "amlgym_9_blocksworld_traj")) == 36
    expert = field / "sb_expert_cartpole.npz"
    assert read_steps(expert).episodes.returns.tolist() == np.load(expert)["episode_returns"].tolist()


@pytest.mark.parametrize(("header", "options"), [("choice", {}), ("pick", {"action": "pick"})])
def test_a_row_with_the_word_action_is_no_header(header, options, write):
    path = write("log.csv", f"genre,{header}\ndrama,skip\naction,watch\ncomedy,skip\n")
    assert view(path, **options)[:2] == ({"genre": ["drama", "action", "comedy"]}, ["skip", "watch", "skip"])


def test_a_dataset_folder_with_tables_and_videos_beside_its_steps(tmp_path, write):
    for folder in ("data", "meta", "videos"):
        (tmp_path / folder).mkdir()
    write("data/steps.csv", "x,action\n2,a\n")
    for name in ("meta/tasks.csv", "videos/left.mp4", "videos/right.mp4"):
        write(name, "task,length\n0,1\n")
    assert view(tmp_path)[:2] == ({"x": [2]}, ["a"])


def test_hashes_in_json_lines_stay_apart(write):
    path = write("log.jsonl", lines([{"board": 2**64 - last, "action": "a"} for last in (1, 2)]))
    assert view(path)[0] == {"board": [str(2**64 - 1), str(2**64 - 2)]}
