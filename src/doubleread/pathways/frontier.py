"""The trade between cancers found, recall rate and workload that a search passes through."""

import numpy as np

from doubleread.pathways.constraints import FOUND, MOST_READS, RECALL_RATE, reads_per_episode
from doubleread.pathways.metrics import Totals

_RECALL_BINS, _WORKLOAD_BINS = 60, 24
_WIDEST_RECALL = 3  # times the comparator's recall rate


class Frontier:
    """Keeps the point that finds most cancers in each bin of recall rate and workload: millions become hundreds."""

    def __init__(self, recall_rate: float) -> None:
        self._per_recall = _RECALL_BINS / min(1.0, _WIDEST_RECALL * max(recall_rate, 0.01))
        self._best = np.full((4, (_RECALL_BINS + 1) * (_WORKLOAD_BINS + 1)), -1.0)

    def add(self, totals: Totals) -> None:
        found, recall_rate, reads = FOUND(totals), RECALL_RATE(totals), reads_per_episode(totals)
        recall_bin = np.minimum((recall_rate * self._per_recall).astype(np.intp), _RECALL_BINS)
        workload_bin = np.minimum((reads * (_WORKLOAD_BINS / MOST_READS)).astype(np.intp), _WORKLOAD_BINS)
        bins = recall_bin * (_WORKLOAD_BINS + 1) + workload_bin
        better = np.flatnonzero(found > self._best[0].take(bins))
        np.maximum.at(self._best[0], bins[better], found[better])
        better = better[found[better] == self._best[0, bins[better]]]
        better = better[np.argsort(recall_rate[better], kind="stable")]
        better = better[np.unique(bins[better], return_index=True)[1]]
        self._best[1:, bins[better]] = recall_rate[better], reads[better], totals.tp[better] / totals.cancers

    def points(self) -> np.ndarray:
        """Found sensitivity, recall rate and reads per episode of those that no other beats on all three, and then
        their sensitivity: (points, 4).
        """
        kept = self._best[:, : _RECALL_BINS * (_WORKLOAD_BINS + 1)]
        kept = kept[:, kept[0] >= 0].T
        loss = (kept[:, :3] * [-1, 1, 1]).round(10)
        beaten = ((loss[:, None] >= loss).all(axis=2) & (loss[:, None] > loss).any(axis=2)).any(axis=1)
        return kept[~beaten]
