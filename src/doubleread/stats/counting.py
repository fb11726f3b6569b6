"""Count first, then compute: collapse rows to the distinct ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def numbered(key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each non-negative key's place among the distinct ones, in sorted order, and one position that has each."""
    # Counting is several times quicker than hashing, where the keys are few enough.
    few = key.max(initial=0) < 2 * len(key)
    codes = ((np.bincount(key.view(np.int64)) > 0).cumsum() - 1)[key] if few else pd.factorize(key, sort=True)[0]
    example = np.empty(codes.max(initial=-1) + 1, dtype=np.int64)
    example[codes] = np.arange(len(codes))
    return codes, example


def distinct_rows(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of non-negative integer columns, in sorted order.

    Returns each row's number, and for each number the position of one row that has it.
    """
    key, size = np.zeros(1, dtype=np.int64), 1
    for column in columns:
        span = int(column.max(initial=0)) + 1
        if size * span >= 2**62:
            key, uniques = pd.factorize(key, sort=True)
            size = len(uniques)
        key, size = key * span + column, size * span
    return numbered(key)


def rounding_unit(limit: int) -> int:
    """The limit, or its first multiple from 5 up: finer rounding is undone by sums such as one device's two sites."""
    return limit * -(-5 // limit) if limit else 1
