"""A set of episodes as the pathways see it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ, SCORE
from doubleread.pathways.records import Programme, Records
from doubleread.scores.thresholds import Lookup, Scores
from doubleread.stats.counting import distinct_rows

BINS = 42
UNSCORED = BINS - 1


def _bins(scores: Scores, device_min_episodes: int | None) -> np.ndarray:
    """Bins of the score that lie evenly along its ROC curve, alike on every device."""
    lookup = Lookup(scores, device_min_episodes or 1)
    if not (device_min_episodes and lookup.ready):
        return np.full(len(scores.score), UNSCORED, np.int8)
    grid = lookup.grid(UNSCORED)
    bands = scores.bands(grid)
    return np.where(bands > grid.shape[1], UNSCORED, bands).astype(np.int8)


@dataclass(frozen=True)
class Sample:
    """The pattern in `records` that each episode has, its weight, its client if known, and its bin of each score."""

    programme: Programme
    records: Records
    pattern: np.ndarray
    weight: np.ndarray
    client: np.ndarray | None
    bins: dict[str, np.ndarray]

    @classmethod
    def of(cls, episodes: pd.DataFrame, programme: Programme, device_min_episodes: int | None = 1) -> "Sample":
        """The `programme` has one reader if the episodes have no second read.

        Only an imputed arbiter needs the bins of the scores. With `device_min_episodes` as None, none are made.
        """
        outcome, readers = episodes["outcome"].cat.codes.to_numpy(), 1 + ("recall_2" in episodes)
        names = ("cancer", "recall_1", f"recall_{readers}", "arbitrated", "final_recall")
        cancer, first, second, arbitrated, final = flags = np.array([episodes[name].to_numpy() == 1 for name in names])
        third = episodes["recall_3"].to_numpy()
        arbiter = np.where((third == NO_READ) & arbitrated, final, third)
        extra = np.where(final, NO_READ, episodes.get("extra_read", np.int8(NO_READ)))
        pattern, one = distinct_rows([outcome, *flags, arbiter - NO_READ, extra - NO_READ])
        reads, asked = np.array([first[one], second[one]]), arbiter[one] != NO_READ
        decisions = arbitrated[one], final[one], asked, arbiter[one] == 1, extra[one]
        programme, records = replace(programme, readers=readers), Records(outcome[one], cancer[one], reads, *decisions)
        client = episodes["client"].to_numpy() if "client" in episodes else None
        scores = [column.removeprefix(SCORE) for column in episodes if column.startswith(SCORE)]
        bins = {score: _bins(Scores.of(episodes, score), device_min_episodes) for score in scores}
        return cls(programme, records, pattern, episodes["weight"].to_numpy(), client, bins)

    def __len__(self) -> int:
        return len(self.pattern)

    @property
    def cancer(self) -> np.ndarray:
        return self.records.cancer[self.pattern]

    def take(self, rows: np.ndarray) -> "Sample":
        client = None if self.client is None else self.client[rows]
        bins = {score: of_score[rows] for score, of_score in self.bins.items()}
        return replace(self, pattern=self.pattern[rows], weight=self.weight[rows], client=client, bins=bins)

    def totals(self, key: np.ndarray | int = 0, keys: int = 1) -> np.ndarray:
        """The weight of each pattern for each value of a per-episode `key`, (keys, patterns)."""
        index = np.asarray(key, dtype=np.int64) * len(self.records) + self.pattern
        return np.bincount(index, self.weight, keys * len(self.records)).reshape(keys, -1)
