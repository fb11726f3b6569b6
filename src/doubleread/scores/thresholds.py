"""Thresholds for each device, looked up on the development set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE
from doubleread.config.settings import Thresholds

POOLED = "all"


@dataclass(frozen=True)
class Scores:
    """One AI's score for each episode, with the episode's class, weight and device (its place in `devices`)."""

    score: np.ndarray
    cancer: np.ndarray
    weight: np.ndarray
    device: np.ndarray
    devices: tuple[str, ...]

    @classmethod
    def of(cls, episodes: pd.DataFrame, name: str) -> "Scores":
        columns = (episodes[column].to_numpy() for column in (SCORE + name, "cancer", "weight"))
        score, cancer, weight = columns
        if "device" not in episodes:
            return cls(score, cancer, weight, np.zeros(len(score), dtype=np.int8), (POOLED,))
        return cls(
            score, cancer, weight, episodes["device"].cat.codes.to_numpy(), tuple(episodes["device"].cat.categories)
        )

    def bands(self, thresholds: np.ndarray) -> np.ndarray:
        """Each episode's band under rising `thresholds`, (devices, n). A score on a threshold is in the lower band."""
        if thresholds.shape[1] < 16:
            return sum(
                (self.score > column[self.device] for column in thresholds.T), np.zeros(len(self.score), np.int8)
            )
        bands = np.empty(len(self.score), dtype=np.int16)
        for device, own in enumerate(thresholds):
            rows = np.flatnonzero(self.device == device)
            bands[rows] = np.searchsorted(own, self.score[rows])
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
    """Turns a specificity or a quantile into a threshold for each device.

    A device with under `least` cancer-free development episodes, or with none, gets the pooled threshold.
    """

    development: Scores
    least: int

    @property
    def own(self) -> np.ndarray:
        """Which devices have thresholds of their own, (devices,)."""
        scores = self.development
        counts = np.bincount(scores.device[~scores.cancer], scores.weight[~scores.cancer], len(scores.devices))
        return (counts >= self.least) | (len(scores.devices) == 1)

    def _at(self, among: np.ndarray, shares: np.ndarray) -> np.ndarray:
        scores = self.development
        pooled = score_nearest(scores.score[among], scores.weight[among], shares)
        thresholds = np.tile(pooled, (len(scores.devices), 1))
        for device in np.flatnonzero(self.own) if len(scores.devices) > 1 else ():
            rows = among & (scores.device == device)
            thresholds[device] = score_nearest(scores.score[rows], scores.weight[rows], shares)
        return thresholds

    def at_specificity(self, levels: np.ndarray) -> np.ndarray:
        return self._at(~self.development.cancer, levels)

    def fixed(self, given: Thresholds) -> np.ndarray:
        """The thresholds that a config states, (devices, n)."""
        values = np.array(given.values)
        if given.score is not None:
            return np.tile(values, (len(self.development.devices), 1))
        if given.specificity is not None:
            return self.at_specificity(values)
        return self._at(np.ones_like(self.development.cancer), values)

    def grid(self, points: int) -> np.ndarray:
        """Up to `points` candidate thresholds, (devices, points), from below every score to above every score.

        They lie evenly along the pooled ROC curve, so they are dense where the cancers are, and at each of them every
        device has the same specificity.
        """
        scores = self.development
        clear = scores.weight * ~scores.cancer
        along = clear / clear.sum() + (scores.weight - clear) / (scores.weight - clear).sum()
        pooled = score_at(scores.score, along, np.linspace(0, 1, points)[:-1])
        levels = np.cumsum(np.bincount(np.searchsorted(pooled, scores.score), clear, points))[:-1] / clear.sum()
        grid = np.column_stack([self.at_specificity(levels), np.full(len(scores.devices), np.inf)])
        return grid[:, np.append(True, (grid[:, 1:] != grid[:, :-1]).any(axis=0))]
