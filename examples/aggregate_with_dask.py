"""Counts a log's distinct rows where it lives, for a log too big for one machine.

python examples/aggregate_with_dask.py 'steps/*.parquet' counted.parquet STATE_COLUMN...
whenwhy chat counted.parquet --count steps

Counted rows have no order. So if the log has `episode` and `step` columns, each row is first given its previous action,
and its episode's outcome if there is a `success` column.
"""

import argparse

import dask.dataframe as dd

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("source", help="Parquet files with an action column")
parser.add_argument("target", help="the Parquet file to write")
parser.add_argument("state", nargs="+", help="the columns to keep")
arguments = parser.parse_args()

log = dd.read_parquet(arguments.source)
columns = list(dict.fromkeys([*arguments.state, "action"]))
outcome = ["success"] if "success" in log.columns else []


def with_history(rows):
    rows = rows.sort_values(["episode", "step"])
    episodes = rows.groupby("episode")
    rows["previous_action"] = rows["action"].astype("string").groupby(rows["episode"]).shift().fillna("none")
    for name in outcome:
        rows[name] = episodes[name].transform("max")
    return rows


if {"episode", "step"} <= set(log.columns):
    # The shuffle brings all of an episode's rows to one partition.
    log = log[list(dict.fromkeys(["episode", "step", *columns, *outcome]))].shuffle("episode")
    log = log.map_partitions(with_history)
    columns += ["previous_action", *outcome]

# dropna=False keeps the rows that have a missing value; by default they would vanish.
counts = log.groupby(columns, dropna=False).size()
counts.compute().rename("steps").reset_index().to_parquet(arguments.target, index=False)
