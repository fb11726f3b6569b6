"""Means, correlation and regression. The last two stay quiet where there is nothing to fit."""

import numpy as np


def mean_and_spread(values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation over the last axis, under `shares` that add up to 1."""
    mean = values @ shares
    return mean, np.sqrt((values - mean[..., None]) ** 2 @ shares)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r; NaN with under three points, or no spread."""
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and x.std() > 1e-12 and y.std() > 1e-12 else np.nan


def regression_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares slope and intercept of y on x. The line is flat where x has no spread."""
    if not len(x):
        return np.nan, np.nan
    slope = float(np.cov(x, y, bias=True)[0, 1] / x.var()) if x.std() > 1e-12 else 0.0
    return slope, float(y.mean() - slope * x.mean())
