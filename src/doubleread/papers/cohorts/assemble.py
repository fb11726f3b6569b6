"""Steps that every synthetic cohort shares."""

from typing import Any

import numpy as np
import pandas as pd

from doubleread.cohort import Cohort, CohortInfo
from doubleread.papers.published import CANCERS


def weighted_choice(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The positions of `count` items drawn without replacement, each in proportion to its weight."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)[: max(count, 0)]


def dates_within(first: str, last: str, count: int, rng: np.random.Generator) -> np.ndarray:
    days = np.arange(np.datetime64(first), np.datetime64(last) + 1).astype("datetime64[s]")
    return days[rng.integers(len(days), size=count)]


def double_read_cohort(
    info: CohortInfo, columns: dict[str, Any], names: tuple[str, ...], readers: np.ndarray, recalls: np.ndarray
) -> Cohort:
    """A cohort from its episodes' `columns`, and from their `readers` and `recalls`, (episodes, 2) each."""
    episodes = pd.DataFrame(columns | {"recall_1": recalls[:, 0], "recall_2": recalls[:, 1], "weight": 1.0})
    episodes["cancer"] = episodes["outcome"].isin(CANCERS)
    reads = {
        "episode": np.repeat(np.arange(len(episodes), dtype=np.int32), 2),
        "reader": pd.Categorical.from_codes(readers.ravel(), names),
        "recall": recalls.ravel() == 1,
        "position": np.tile(np.array([1, 2], dtype=np.int8), len(episodes)),
    }
    return Cohort(info, episodes, pd.DataFrame(reads))
