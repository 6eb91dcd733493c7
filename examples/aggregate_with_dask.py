"""Counts a log's distinct rows where it lives, for a log too big for one machine.

python examples/aggregate_with_dask.py 'steps/*.parquet' counted.parquet STATE_COLUMN... action
whenwhy chat counted.parquet --count steps
"""

import sys

import dask.dataframe as dd

source, target, *columns = sys.argv[1:]
# dropna=False keeps the rows that have a missing value; by default they would vanish.
counts = dd.read_parquet(source, columns=columns).groupby(columns, dropna=False).size()
counts.compute().rename("steps").reset_index().to_parquet(target, index=False)
