"""Reads a table's action: one column, several one-hot columns, or several that make up one action."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from .. import limits
from ..errors import LogError
from . import cells, roles
from .build import Labels


def read(columns: Mapping[str, pa.Array], rows: cells.Rows) -> Labels:
    values = {name: cells.numbers(column) for name, column in columns.items()} if len(columns) > 1 else {}
    if values and all(
        np.isin(column[~np.isnan(column)], (0, 1)).all() and (column >= 0).any() for column in values.values()
    ):
        chosen = np.array([column == 1 for column in values.values()])
        if (several := chosen.sum(axis=0) > 1).any():
            names = [name for name, on in zip(values, chosen[:, several.argmax()], strict=True) if on]
            raise LogError(
                f"{rows.locate(int(several.argmax()))}: {roles.listing(names)} are all 1, in one-hot action columns"
            )
        return Labels(np.where(chosen.any(axis=0), chosen.argmax(axis=0), -1), list(map(roles.one_hot_name, columns)))
    first, *rest = map(cells.labels, columns.values())
    if rest:  # a name and its arguments, joined as the paper joins them
        combinations, codes = np.unique([part.codes for part in (first, *rest)], axis=1, return_inverse=True)
        words = (
            [part.names[code] for part, code in zip((first, *rest), row, strict=True) if code >= 0]
            for row in combinations.T
        )
        first = Labels(np.where(first.codes < 0, -1, codes.ravel()), ["_".join(name) for name in words])
    fractions = sum(bool(re.search(r"\d[.,]\d{3}", name)) for name in first.names)
    if fractions > max(50, len(first.codes) / 10):
        raise LogError(
            f"the actions in {roles.listing(list(columns))} are continuous: bin them into a few choices first"
        )
    limits.check("actions", len(first.names), limits.FLUENTS)
    return cells.fold_case(first, rows)


def find_one_hot(candidates: Mapping[str, pa.Array], all_columns: list[str]) -> list[str]:
    """In a planning table, the fluents have brackets and the one-hot actions do not."""
    plain = [name for name in candidates if "(" not in name]
    if 1 < len(plain) < len(candidates) and (np.sum([cells.numbers(candidates[n]) for n in plain], axis=0) == 1).all():
        return plain
    raise not_found(all_columns)


def not_found(all_columns: list[str]) -> LogError:
    return LogError(
        f"cannot tell which column is the action among {roles.listing(all_columns, 12)}. "
        "Name it with --action, or list them all there if they are one-hot"
    )
