"""A set of episodes as the pathways see it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ
from doubleread.pathways.records import Programme, Records
from doubleread.stats.counting import distinct_rows


@dataclass(frozen=True)
class Sample:
    """The pattern in `records` that each episode has, its weight and, where known, its client."""

    programme: Programme
    records: Records
    pattern: np.ndarray
    weight: np.ndarray
    client: np.ndarray | None

    @classmethod
    def of(cls, episodes: pd.DataFrame, programme: Programme) -> "Sample":
        outcome = episodes["outcome"].cat.codes.to_numpy()
        names = ("cancer", "recall_1", "recall_2", "arbitrated", "final_recall")
        cancer, first, second, arbitrated, final = flags = np.array([episodes[name].to_numpy() == 1 for name in names])
        third = episodes["recall_3"].to_numpy()
        arbiter = np.where((third == NO_READ) & arbitrated, final, third)
        pattern, one = distinct_rows([outcome, *flags, arbiter - NO_READ])
        reads, asked = np.array([first[one], second[one]]), arbiter[one] != NO_READ
        records = Records(outcome[one], cancer[one], reads, arbitrated[one], final[one], asked, arbiter[one] == 1)
        client = episodes["client"].to_numpy() if "client" in episodes else None
        return cls(programme, records, pattern, episodes["weight"].to_numpy(), client)

    def __len__(self) -> int:
        return len(self.pattern)

    @property
    def cancer(self) -> np.ndarray:
        return self.records.cancer[self.pattern]

    def take(self, rows: np.ndarray) -> "Sample":
        client = None if self.client is None else self.client[rows]
        return replace(self, pattern=self.pattern[rows], weight=self.weight[rows], client=client)

    def totals(self, key: np.ndarray | int = 0, keys: int = 1) -> np.ndarray:
        """The weight of each pattern for each value of a per-episode `key`, (keys, patterns)."""
        index = np.asarray(key, dtype=np.int64) * len(self.records) + self.pattern
        return np.bincount(index, self.weight, keys * len(self.records)).reshape(keys, -1)
