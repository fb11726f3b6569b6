"""Intervals that hold for many correlated estimates at once."""

from statistics import NormalDist

import numpy as np

_DRAWS = 40_000


def joint_level(draws: np.ndarray, level: float) -> float:
    """The level for each of several two-sided intervals, so that all their lower limits hold at once as surely as one
    does at `level`. The same goes for their upper limits.

    This is the max-T of normal estimates with the correlations of their `draws`, (replicates, estimates). One that
    never varies in the replicates may still do so in truth, and counts as independent of the rest.
    """
    spread = np.nan_to_num(draws - np.nanmean(draws, axis=0))
    size = np.linalg.norm(spread, axis=0)
    spread = spread / np.where(size > 1e-12, size, np.inf)
    correlation = spread.T @ spread
    np.fill_diagonal(correlation, 1)
    variances, axes = np.linalg.eigh(correlation)
    # These draws only integrate, so they are the same in every run.
    normal = np.random.default_rng(0).standard_normal((_DRAWS, len(axes))) @ (axes * np.sqrt(variances.clip(0))).T
    critical = np.quantile(normal.max(axis=1), (1 + level) / 2)
    return float(np.clip(2 * NormalDist().cdf(critical) - 1, level, 1 - (1 - level) / len(axes)))
