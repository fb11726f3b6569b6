"""Maximise a smooth function inside a box, given its gradient and Hessian."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_FLAT = 1e-8


class Expansion(NamedTuple):
    """A function's value, gradient (n,) and Hessian (n, n) at a point."""

    value: float
    gradient: np.ndarray
    hessian: np.ndarray


Function = Callable[[np.ndarray], Expansion]


def with_prior(likelihood: Function, mean: np.ndarray | float, precision: np.ndarray, weight: float = 1) -> Function:
    """`weight` × a log-likelihood, plus normal priors around `mean`, with a `precision` for each parameter."""

    def evaluate(point: np.ndarray) -> Expansion:
        value, gradient, hessian = (weight * part for part in likelihood(point))
        pull = precision * (point - mean)
        return Expansion(value - pull @ (point - mean) / 2, gradient - pull, hessian - np.diag(precision))

    return evaluate


def _uphill(gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Newton's step. Where the function is not concave, curvature is taken by its size, which leads off a saddle."""
    try:
        np.linalg.cholesky(curvature - _FLAT * np.eye(len(gradient)))
        return np.linalg.solve(curvature, gradient)
    except np.linalg.LinAlgError:
        bends, axes = np.linalg.eigh(curvature)
        along = gradient @ axes
        return axes @ np.clip(along / np.maximum(np.abs(bends), _FLAT), -1, 1)


def maximise(function: Function, start: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, float]:
    """The maximum and its value, by Newton steps that are halved until they gain.

    SciPy's bounded methods either ignore the Hessian or take hundreds of evaluations where this takes about ten.
    """
    point = np.clip(start, lower, upper)
    here = function(point)
    for _ in range(500):
        free = ~(((point <= lower) & (here.gradient < 0)) | ((point >= upper) & (here.gradient > 0)))
        step = np.zeros_like(point)
        step[free] = _uphill(here.gradient[free], -here.hessian[np.ix_(free, free)])
        step /= max(1.0, np.abs(step).max())
        # Stop when the gain on offer is no more than the rounding error of the value.
        while step @ here.gradient > 1e-8 + 1e-12 * abs(here.value):
            trial = np.clip(point + step, lower, upper)
            if (there := function(trial)).value > here.value:
                break
            step /= 2
        else:
            return point, here.value
        point, here = trial, there
    raise ArithmeticError("The fit did not converge in 500 steps.")
