"""Intervals for proportions and their differences. Counts may be fractional."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from doubleread.stats.bisection import edge

NO_REACH = np.zeros(2)


class Estimate(NamedTuple):
    """A value with the limits of its interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray, level: float, reach: np.ndarray = NO_REACH) -> "Estimate":
        """From a statistic in the sample and its replicates, (rows,), and the `reach` of its score bound."""
        bound = draws[0] - reach[0], draws[0] + reach[1]
        return cls(draws[0] + 0.0, *wider(percentile_interval(draws[1:], level), bound))

    @property
    def reach(self) -> np.ndarray:
        """How far the limits lie below and above the value, (2,)."""
        return np.array([self.value - self.low, self.high - self.value], dtype=float)

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value + 0.0, *sorted((factor * self.low + 0.0, factor * self.high + 0.0)))

    def as_columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def z_value(level: float, comparisons: int = 1) -> float:
    """The normal quantile of a two-sided interval, Bonferroni-corrected for `comparisons`."""
    return NormalDist().inv_cdf(1 - (1 - level) / (2 * comparisons))


def kish(total: ArrayLike, square: ArrayLike) -> np.ndarray:
    """Kish's effective number of observations, from the sums of their weights and of their squared weights."""
    return np.square(total) / np.maximum(square, np.finfo(float).tiny)


def effective_size(weights: np.ndarray) -> float:
    return float(kish(weights.sum(), (weights**2).sum()))


def agresti_coull(events: ArrayLike, trials: ArrayLike, level: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjusted proportion of Agresti and Coull (1998), with its lower and upper limit."""
    z = z_value(level)
    size = np.asarray(trials) + z**2
    centre = (np.asarray(events) + z**2 / 2) / size
    half = z * np.sqrt(centre * (1 - centre) / size)
    return centre, np.clip(centre - half, 0, 1), np.clip(centre + half, 0, 1)


def wilson(proportion: ArrayLike, trials: ArrayLike, level: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval, which keeps its width at a proportion of 0 or 1."""
    z, p, n = z_value(level), np.clip(proportion, 0, 1), np.asarray(trials, dtype=float)
    centre = (p * n + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return np.clip(centre - half, 0, p), np.clip(centre + half, p, 1)


def clopper_pearson(events: float, trials: float, level: float) -> tuple[float, float]:
    """The exact binomial limits on a proportion."""
    from scipy.special import betaincinv  # late, since most jobs that import this module need no scipy

    tail = (1 - level) / 2
    low = betaincinv(events, trials - events + 1, tail) if events > 1e-9 else 0
    return float(low), float(betaincinv(events + 1, trials - events, 1 - tail) if events < trials - 1e-9 else 1)


def tango(gained: float, lost: float, pairs: float, level: float) -> tuple[float, float]:
    """Tango's (1998) score interval for a paired difference of proportions, `gained - lost`.

    `gained` and `lost` are the shares of the `pairs` that are discordant in each direction. With none discordant
    the interval is ±z²/(n + z²), where a bootstrap would collapse to a point.
    """
    up, down, allowed = float(gained), float(lost), z_value(level) ** 2 / float(pairs)

    def accepted(delta: float) -> bool:
        # The likeliest share of lost pairs, if the difference is delta, solves 2q² + bq = down × delta × (1 - delta).
        b = -up - down + (2 - up + down) * delta
        lost_if_true = (max(b**2 + 8 * down * delta * (1 - delta), 0) ** 0.5 - b) / 4
        variance = 2 * lost_if_true + delta * (1 - delta)
        return (up - down - delta) ** 2 <= allowed * variance

    return edge(accepted, up - down, -1), edge(accepted, up - down, 1)


def percentile_interval(replicates: np.ndarray, level: float) -> tuple[float, float]:
    """The central `level` of the replicates in which the statistic is defined; NaN if it is in none."""
    ordered = np.sort(replicates[np.isfinite(replicates)])
    if not len(ordered):
        return np.nan, np.nan
    tail = (len(ordered) - 1) * (1 - level) / 2
    return float(ordered[int(tail)]), float(ordered[-1 - int(tail)])


def wider(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    """The smallest interval that holds both."""
    return float(np.fmin(one[0], other[0])), float(np.fmax(one[1], other[1]))


def combined(centre: float, *reaches: np.ndarray) -> tuple[float, float]:
    """An interval from independent errors, each given as its reach down and up (Zou and Donner's method)."""
    down, up = np.sqrt(np.square(reaches).sum(axis=0))
    return centre - down, centre + up


def ratio(top: Estimate, bottom: Estimate, correlation: float) -> Estimate:
    """The ratio of two positive estimates, with Fieller's limits from the ends of their own intervals.

    The low limit is nil where the `top` may be nil, and the high limit is infinite where the `bottom` may be.
    """

    def quadratic(top_reach: float, bottom_reach: float) -> tuple[float, float, float]:
        square, constant = bottom.value**2 - bottom_reach**2, top.value**2 - top_reach**2
        cross = top.value * bottom.value - correlation * top_reach * bottom_reach
        return square, cross + np.sqrt(max(cross**2 - square * constant, 0)), constant

    _, root, constant = quadratic(top.reach[0], bottom.reach[1])
    low = constant / root if top.low > 0 else 0
    square, root, _ = quadratic(top.reach[1], bottom.reach[0])
    return Estimate(top.value / bottom.value, low, root / square if bottom.low > 0 else np.inf)


def net_reach(gains: ArrayLike, losses: ArrayLike, worth: float, z: float, weight: float = 1) -> np.ndarray:
    """How far `worth × gains − losses` may lie below and above its estimate, (2, ...), where both count rare events.

    Each count has Poisson's score bound, as if all its events had this `weight`, and the two are independent.
    """
    gain, loss = (z * np.sqrt(weight * np.maximum(count, 0) + (weight * z / 2) ** 2) for count in (gains, losses))
    skew = weight * z**2 / 2
    return np.array([np.hypot(worth * (gain - skew), loss + skew), np.hypot(worth * (gain + skew), loss - skew)])
