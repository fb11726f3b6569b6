"""What the programme recorded of its episodes, reduced to the few distinct patterns."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ
from doubleread.config.vocabulary import Arbitration, KeptReader
from doubleread.stats.counting import distinct_rows


@dataclass(frozen=True)
class Programme:
    arbitration: Arbitration
    kept_reader: KeptReader

    @property
    def seats(self) -> int:
        """How many of the two readers may be the one who is kept, each with equal chance."""
        return 1 if self.kept_reader == "first" else 2

    def calls_arbiter(self, one: np.ndarray, other: np.ndarray | bool) -> np.ndarray:
        return one | other if self.arbitration == "any_recall" else one != other


@dataclass(frozen=True)
class Records:
    """Distinct patterns, each field (patterns,) but `reads`, which is (2, patterns).

    `outcome` indexes `vocabulary.OUTCOMES`. `arbiter` is the recorded arbiter's decision: the third read, else the
    final decision where the programme arbitrated, else `NO_READ`.
    """

    outcome: np.ndarray
    cancer: np.ndarray
    reads: np.ndarray
    arbitrated: np.ndarray
    final: np.ndarray
    arbiter: np.ndarray

    def __len__(self) -> int:
        return len(self.outcome)


@dataclass(frozen=True)
class Sample:
    """A set of episodes: the pattern in `records` that each has, its weight and, where known, its client."""

    programme: Programme
    records: Records
    pattern: np.ndarray
    weight: np.ndarray
    client: np.ndarray | None

    @classmethod
    def of(cls, episodes: pd.DataFrame, programme: Programme) -> "Sample":
        outcome = episodes["outcome"].cat.codes.to_numpy()
        names = ("cancer", "recall_1", "recall_2", "arbitrated", "final_recall")
        flags = np.array([episodes[name].to_numpy() == 1 for name in names])
        third = episodes["recall_3"].to_numpy()
        arbiter = np.where((third == NO_READ) & flags[3], flags[4], third)
        pattern, example = distinct_rows([outcome, *flags, arbiter - NO_READ])
        cancer, first, second, arbitrated, final = flags[:, example]
        records = Records(outcome[example], cancer, np.array([first, second]), arbitrated, final, arbiter[example])
        client = episodes["client"].to_numpy() if "client" in episodes else None
        return cls(programme, records, pattern, episodes["weight"].to_numpy(), client)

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
