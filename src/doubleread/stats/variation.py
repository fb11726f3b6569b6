"""How much a rate varies from month to month beyond chance, on the probit scale."""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

_SHOWN = 1.5  # standard errors by which the measured variance must pass the ordinary


def allowed_variation(ordinary: float, strata: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    """The `ordinary` standard deviation, unless the months clearly show more. Then it is theirs, and a little more.

    Each of the `strata` has its months' rates, and their variances by chance. What is left is estimated as by
    DerSimonian and Laird (1986), and raised by its standard error.
    """
    cochran, spread, freedom = 0.0, 0.0, 0
    for rates, variance in strata:
        precision, mean = 1 / variance, np.average(rates, weights=1 / variance)
        slope = NormalDist().pdf(NormalDist().inv_cdf(mean))
        cochran += precision @ (rates - mean) ** 2
        spread += slope**2 * (precision.sum() - precision @ precision / precision.sum())
        freedom += len(rates) - 1
    if not freedom:
        return ordinary
    excess, by_chance, error = (cochran - freedom) / spread, freedom / spread, np.sqrt(2 / freedom)
    if excess <= ordinary**2 + _SHOWN * error * by_chance:
        return ordinary
    return min(float(np.sqrt(excess * (1 + error))), 1)
