"""ROC and precision-recall curves, and the areas under them, for weighted scores with ties."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from doubleread.stats.bisection import edge
from doubleread.stats.intervals import z_value


def rank_bins(score: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Each score's place among the positives' distinct scores: odd on one of them, even in a gap between two.

    No area can tell the scores of one bin apart, so a run of negatives may be counted as one.
    """
    steps = np.unique(score[positive])
    below = np.searchsorted(steps, score)
    return 2 * below + (np.append(steps, np.nan)[below] == score)


@dataclass(frozen=True)
class Ranking:
    """How some positives rank among some negatives. Each matrix is (the positives' distinct scores, rows), rising.

    `at` places the positives. `passed` places each negative at the first score that beats it, and half of it at a
    score that it ties. `reached` places it at the last score that it equals or beats.
    """

    at: sparse.csr_array
    passed: sparse.csr_array
    reached: sparse.csr_array

    @classmethod
    def of(cls, score: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> "Ranking":
        bins = rank_bins(score, positive)
        steps = int(bins[positive].max()) // 2 + 1

        def placed(among: np.ndarray, step: np.ndarray, size: int) -> sparse.csr_array:
            rows = np.flatnonzero(among & (step >= 0))
            return sparse.csr_array((np.ones(len(rows)), (step[rows], rows)), shape=(size, len(score)))

        # `passed` has one more step, for the negatives that no positive beats.
        passed = (placed(negative, bins // 2, steps + 1) + placed(negative, (bins + 1) // 2, steps + 1)) / 2
        return cls(placed(positive, bins // 2, steps), passed, placed(negative, (bins - 1) // 2, steps))

    def auc(self, weights: np.ndarray) -> np.ndarray:
        """The chance that a positive outscores a negative, ties counting half, from weights of (rows, samples)."""
        found, beaten = self.at @ weights, np.cumsum(self.passed @ weights, axis=0)
        with np.errstate(invalid="ignore"):
            return np.einsum("ks,ks->s", found, beaten[:-1]) / (found.sum(axis=0) * beaten[-1])

    def average_precision(self, weights: np.ndarray) -> np.ndarray:
        """The area under the precision-recall curve as a sum of steps, since a straight line would overstate it."""
        found = (self.at @ weights)[::-1]
        true = np.cumsum(found, axis=0)
        flagged = true + np.cumsum((self.reached @ weights)[::-1], axis=0)
        with np.errstate(invalid="ignore"):
            return np.einsum("ks,ks->s", found, true / np.maximum(flagged, np.finfo(float).tiny)) / true[-1]


def auc_score_interval(auc: float, positives: float, negatives: float, level: float) -> tuple[float, float]:
    """Newcombe's score interval for an AUC, which keeps its width where the classes do not overlap.

    It holds each area from which `auc` lies within z standard errors, by Hanley and McNeil's variance at that area
    with both sample sizes replaced by their mean.
    """
    allowed, mean_size = z_value(level) ** 2 / (positives * negatives), (positives + negatives) / 2

    def accepted(area: float) -> bool:
        variance = area * (1 - area) * (1 + (mean_size - 1) * ((1 - area) / (2 - area) + area / (1 + area)))
        return (auc - area) ** 2 <= allowed * variance

    return edge(accepted, auc, 0), edge(accepted, auc, 1)


def roc_curve(bins: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates from (0, 0) to (1, 1), given `rank_bins` and each row's weight in each class."""
    steps = np.array([np.bincount(bins, weight)[::-1] for weight in (negative, positive)])
    false, true = np.pad(np.cumsum(steps[:, steps.any(axis=0)], axis=1), ((0, 0), (1, 0)))
    return false / false[-1], true / true[-1]


def thinned(fpr: np.ndarray, tpr: np.ndarray, points: int) -> np.ndarray:
    """The positions of about `points` points evenly along a curve, with both ends of every long stride."""
    stretch = np.floor((fpr + tpr) * points / 2)
    crosses, long = np.diff(stretch) > 0, np.diff(fpr + tpr) > 2 / points
    return np.unique([0, *(np.flatnonzero(crosses) + 1), *np.flatnonzero(long), len(fpr) - 1])
