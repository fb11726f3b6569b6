"""Thresholds for each device and score version, looked up on the development set."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE, version_column
from doubleread.config.pathway import Thresholds

POOLED = "all"
_LEAST_OF_A_VERSION = 100  # cancer-free episodes; no other version's threshold can stand in, so few must do


def _codes(episodes: pd.DataFrame, column: str) -> tuple[np.ndarray, tuple[str, ...]]:
    if column not in episodes:
        return np.zeros(len(episodes), dtype=np.intp), (POOLED,)
    return episodes[column].cat.codes.to_numpy().astype(np.intp), tuple(episodes[column].cat.categories)


@dataclass(frozen=True)
class Scores:
    """One AI's score for each episode, NaN where it gave none, with the episode's class, weight and `stratum`.

    That is its place in `strata`, which are the pairs of a score version and a device.
    """

    score: np.ndarray
    cancer: np.ndarray
    weight: np.ndarray
    stratum: np.ndarray
    versions: tuple[str, ...]
    devices: tuple[str, ...]

    @classmethod
    def of(cls, episodes: pd.DataFrame, name: str) -> "Scores":
        score, cancer, weight = (episodes[column].to_numpy() for column in (SCORE + name, "cancer", "weight"))
        (version, versions), (device, devices) = (
            _codes(episodes, version_column(episodes, name)),
            _codes(episodes, "device"),
        )
        return cls(score, cancer, weight, version * len(devices) + device, versions, devices)

    def __len__(self) -> int:
        return len(self.score)

    @property
    def strata(self) -> list[tuple[str, str]]:
        return list(product(self.versions, self.devices))

    @cached_property
    def version(self) -> np.ndarray:
        return self.stratum // len(self.devices)

    def bands(self, thresholds: np.ndarray) -> np.ndarray:
        """Each episode's band under n rising `thresholds`, (strata, n). A score on a threshold is in the lower band.

        An episode with no score, or whose stratum has no thresholds, gets n + 1.
        """
        count = thresholds.shape[1]
        if count < 16:
            bands = sum((self.score > column[self.stratum] for column in thresholds.T), np.zeros(len(self), np.int8))
        else:
            bands = np.empty(len(self), dtype=np.int16)
            for stratum, rising in enumerate(thresholds):
                rows = np.flatnonzero(self.stratum == stratum)
                bands[rows] = np.searchsorted(rising, self.score[rows])
        bands[np.isnan(self.score) | np.isnan(thresholds).any(axis=1)[self.stratum]] = count + 1
        return bands


def score_at(score: np.ndarray, weight: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The lowest thresholds with at least these `shares` of the weight at or below them.

    Among equally specific thresholds, the lowest is the most sensitive.
    """
    order = np.argsort(score)
    below = np.cumsum(weight[order]) / weight.sum()
    found = score[order][np.minimum(np.searchsorted(below, shares - 1e-10), len(score) - 1)]
    return np.where(shares > 0, found, -np.inf)


def score_nearest(score: np.ndarray, weight: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The scores with most nearly these `shares` of the weight at or below them.

    With tied scores, such as 1 to 10, rounding up would jump a whole score. Only a share of 0 or 1 leaves nothing on
    one side.
    """
    values, place = np.unique(score, return_inverse=True)
    below = np.cumsum(np.bincount(place, weight)) / weight.sum()
    nearest = np.searchsorted((below[:-1] + below[1:]) / 2, shares)
    found = values[np.where(shares < 1 - 1e-10, np.minimum(nearest, max(len(values) - 2, 0)), -1)]
    return np.where(shares > 0, found, -np.inf)


@dataclass(frozen=True)
class Lookup:
    """Turns a specificity or a quantile into a threshold for each stratum, from the episodes that have a score.

    A device with under `least` cancer-free development episodes, or with none, gets the pooled threshold of its
    score version. A version with too few gets none.
    """

    development: Scores
    least: int

    @cached_property
    def _scored(self) -> np.ndarray:
        return ~np.isnan(self.development.score)

    @cached_property
    def _cancer_free(self) -> np.ndarray:
        """The weight of the scored non-cancers, (versions, devices)."""
        scores = self.development
        weight = np.bincount(scores.stratum, scores.weight * (self._scored & ~scores.cancer), len(scores.strata))
        return weight.reshape(len(scores.versions), -1)

    @property
    def tuned_alone(self) -> np.ndarray:
        """Which strata have thresholds of their own, (strata,)."""
        return (self._cancer_free >= self.least).ravel() | (len(self.development.devices) == 1)

    @property
    def known(self) -> np.ndarray:
        """Which versions have thresholds, (versions,)."""
        weight = self._cancer_free.sum(axis=1)
        return weight >= _LEAST_OF_A_VERSION if np.count_nonzero(weight) > 1 else weight > 0

    @property
    def ready(self) -> bool:
        """Whether there are cancers and non-cancers to go by."""
        return bool(self.known[self.development.version[self._scored & self.development.cancer]].any())

    def _at(self, among: np.ndarray, shares: np.ndarray) -> np.ndarray:
        scores, among = self.development, among & self._scored

        def nearest(rows: np.ndarray) -> np.ndarray:
            return score_nearest(scores.score[rows & among], scores.weight[rows & among], shares)

        thresholds = np.full((len(scores.versions), len(scores.devices), len(shares)), np.nan)
        for version, alone in enumerate(self.tuned_alone.reshape(thresholds.shape[:2])):
            if self.known[version]:
                if len(alone) == 1 or not alone.all():
                    thresholds[version] = nearest(scores.version == version)
                for device in np.flatnonzero(alone) if len(alone) > 1 else ():
                    thresholds[version, device] = nearest(scores.stratum == version * len(alone) + device)
        return thresholds.reshape(-1, len(shares))

    def at_specificity(self, levels: np.ndarray) -> np.ndarray:
        return self._at(~self.development.cancer, levels)

    def fixed(self, given: Thresholds) -> np.ndarray:
        """The thresholds that a config states, (strata, n)."""
        values = np.array(given.values)
        if given.score is not None:
            return np.tile(values, (len(self.development.strata), 1))
        if given.specificity is not None:
            return self.at_specificity(values)
        return self._at(np.ones_like(self.development.cancer), values)

    def grid(self, points: int) -> np.ndarray:
        """Up to `points` candidate thresholds, (strata, points), from below every score to above every score.

        They lie evenly along the ROC curve of the version with most cancers, so they are dense where the cancers are.
        At each of them every stratum has the same specificity.
        """
        scores = self.development
        cancers = np.bincount(scores.version, self._scored & scores.cancer, len(scores.versions))
        rows = self._scored & (scores.version == np.argmax(cancers * self.known))
        score, cancer, clear = scores.score[rows], *(scores.weight[rows] * (scores.cancer[rows] == c) for c in (1, 0))
        pooled = score_at(score, clear / clear.sum() + cancer / cancer.sum(), np.linspace(0, 1, points)[:-1])
        levels = np.cumsum(np.bincount(np.searchsorted(pooled, score), clear, points))[:-1] / clear.sum()
        grid = np.column_stack([self.at_specificity(levels), np.full(len(scores.strata), np.inf)])
        return grid[:, np.append(True, (grid[:, 1:] > grid[:, :-1]).any(axis=0))]
