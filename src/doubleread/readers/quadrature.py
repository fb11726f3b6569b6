"""Expectations over the case effect (Gommers 2024, equations 3, 6 and 11)."""

import numpy as np

# Variance of the normal distribution that is closest to the logistic one.
LOGISTIC_VARIANCE = 2.9


def expit(logit: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logit, -700)))


def scale(sigma: np.ndarray | float) -> np.ndarray:
    """Reader effects divided by this are close to probits of the readers' rates, whatever sigma is."""
    return np.sqrt(np.square(sigma) + LOGISTIC_VARIANCE)


def nodes(sigma: float, reads: int = 2, coarse: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced nodes on the standard normal, and their weights.

    In screening, sigma is so large that a reader's response is nearly a step, on which Gauss-Hermite nodes fail.
    The spacing follows the step's width, which narrows with the `reads` of one case. Errors are below 1e-10, or
    about 1e-5 with `coarse`, which is ample for a posterior draw.
    """
    sharpness = sigma * max(1.0, np.sqrt(reads / 3))
    step, reach = (min(0.7, 1.3 / sharpness), 6.0) if coarse else (min(0.5, 0.7 / sharpness), 8.5)
    half = int(reach / step)
    z = step * np.arange(-half, half + 1)
    weights = np.exp(-(z**2) / 2)
    return z, weights / weights.sum()


def rates(effects: np.ndarray, sigma: float, coarse: bool = False) -> np.ndarray:
    """Each reader's chance of recalling a case, (readers,), from logit-scale `effects` (equation 3)."""
    z, weights = nodes(sigma, coarse=coarse)
    return expit(effects[:, None] + sigma * z) @ weights


def either_rates(effects: np.ndarray, sigma: float, coarse: bool = False) -> np.ndarray:
    """The chance that either of two readers recalls a case, (readers, readers) (equation 11)."""
    z, weights = nodes(sigma, coarse=coarse)
    cleared = expit(-effects[:, None] - sigma * z) * np.sqrt(weights)
    return 1 - cleared @ cleared.T


def effects_for(target: np.ndarray, sigma: float) -> np.ndarray:
    """The logit-scale effects that give the `target` rates: the inverse of `rates`."""
    grid = np.linspace(-7, 7, 2001) * scale(sigma)
    return np.interp(target, rates(grid, sigma), grid)
