"""The trade between sensitivity, recall rate and workload that a search passes through."""

import numpy as np

_RECALL_BINS, _WORKLOAD_BINS = 60, 24
_WIDEST_RECALL = 3  # times the comparator's recall rate
_MOST_READS = 3


class Frontier:
    """Keeps the most sensitive point in each bin of recall rate and workload: millions of points become hundreds."""

    def __init__(self, recall_rate: float) -> None:
        self._per_recall = _RECALL_BINS / min(1.0, _WIDEST_RECALL * max(recall_rate, 0.01))
        self._best = np.full((3, (_RECALL_BINS + 1) * (_WORKLOAD_BINS + 1)), -1.0)

    def add(self, sensitivity: np.ndarray, recall_rate: np.ndarray, reads: np.ndarray) -> None:
        recall_bin = np.minimum((recall_rate * self._per_recall).astype(np.int32), _RECALL_BINS)
        bins = recall_bin * (_WORKLOAD_BINS + 1) + (reads * (_WORKLOAD_BINS / _MOST_READS)).astype(np.int32)
        better = np.flatnonzero(sensitivity > self._best[0, bins])
        np.maximum.at(self._best[0], bins[better], sensitivity[better])
        better = better[sensitivity[better] == self._best[0, bins[better]]]
        better = better[np.argsort(recall_rate[better], kind="stable")]
        better = better[np.unique(bins[better], return_index=True)[1]]
        self._best[1:, bins[better]] = recall_rate[better], reads[better]

    def points(self) -> np.ndarray:
        """Sensitivity, recall rate and reads per episode, (points, 3), of those that no other beats on all three."""
        kept = self._best[:, : _RECALL_BINS * (_WORKLOAD_BINS + 1)]
        kept = kept[:, kept[0] >= 0].T
        loss = (kept * [-1, 1, 1]).round(10)
        beaten = ((loss[:, None] >= loss).all(axis=2) & (loss[:, None] > loss).any(axis=2)).any(axis=1)
        return kept[~beaten]
