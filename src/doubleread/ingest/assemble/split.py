"""Each episode's key, which fixes its place in the cohort, and the development set. Neither follows row order."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from doubleread.config.source import Development
from doubleread.ingest.hashing import hash_text, mix
from doubleread.ingest.parse.cells import Levels
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.values import DEVELOPMENT


def content_hashes(values: Mapping[str, np.ndarray], levels: Mapping[str, Levels]) -> np.ndarray:
    """A hash of what each row holds."""
    keys = np.zeros(len(values["selected"]), np.uint64)
    for role in sorted(values):
        column = values[role]
        if role.startswith("reader"):
            column = hash_text(pa.array([*levels["reader"].names, ""]))[column]
        elif role in levels:
            column = hash_text(pa.array([*map(str.casefold, levels[role].names), ""]))[column]
        elif column.dtype.kind == "f":
            column = np.nan_to_num(column.astype(float), nan=np.inf).view(np.uint64)
        keys = mix(keys, column)
    return keys


def content_keys(hashes: np.ndarray) -> np.ndarray:
    """A key for rows with no id: the hash of what the row holds, and of how many rows before it hold the same."""
    return mix(hashes, pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy())


def development_set(values: Mapping[str, np.ndarray], keys: np.ndarray, rule: Development) -> np.ndarray:
    if rule.file:
        return values["development_file"]
    if rule.before:
        return values["date"] < np.datetime64(rule.before, "D").astype(int)
    if rule.where:
        return np.logical_and.reduce([values[DEVELOPMENT + header] == 1 for header in rule.where])
    if "client" in values:
        keys = np.where(values["client"] == BLANK, keys, values["client"].view(np.uint64))
    # Stirred again, so that the development set is not simply the start of the cohort.
    return mix(keys) < np.uint64(int((rule.share or 0) * 2**64))
