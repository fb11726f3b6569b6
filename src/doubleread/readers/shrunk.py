"""The `shrunk` estimator: reader effects partially pooled, with the population's spread estimated too.

The likelihood of each class is replaced by a normal one whose slope and curvature are those of the exact likelihood
averaged over the posterior (a variational approximation; taking them at the mode instead would bias sigma down).
Under it, the spread of the readers has a one-dimensional posterior and all else is normal, so draws are independent.
Non-cancers are fitted first. Each draw of them then serves as a predictor of the cancer effects, which is how a
reader's FPR informs their TPR. Cancers, a hundred times fewer, are not fed back.
"""

from dataclasses import dataclass

import numpy as np

from doubleread.readers.fit import SIGMA_BOUNDS, maximum, require_both_classes, starting_point
from doubleread.readers.likelihood import Likelihood, exact_likelihood
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Patterns, Reads
from doubleread.readers.quadrature import scale
from doubleread.stats.newton import Expansion

# Priors, for effects divided by `scale(sigma)`. Published programmes have spreads of about 0.1 to 0.4.
_LOG_SIGMA_MEAN, _LOG_SIGMA_SD = np.log(4), 1.25
_COEFFICIENT_SD = np.array([3.0, 0.25])  # of the population's mean, and of the link
_SPREAD_MEAN = 0.25  # of an exponential distribution
_SPREADS = np.geomspace(0.001, 3, 240)

_STEP_SIZES = (1, 1 / 2, 1 / 2, 1 / 2, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6, 1 / 7)
_MIRRORED_DRAWS = 4
_DRAWS_PER_STEP = 64


@dataclass(frozen=True)
class _Draws:
    """`theta` is (draws, readers + 1), `coefficients` (draws, predictors) and `spread` (draws,)."""

    theta: np.ndarray
    coefficients: np.ndarray
    spread: np.ndarray


def design_effect(patterns: Patterns) -> float:
    """How far sampling weights overstate the information in the reads: 1 without weights, w if all are w."""
    recalls, reads = (total.sum() for total in patterns.by_reader())
    square_recalls, square_reads = (total.sum() for total in patterns.by_reader("square"))
    rate = (recalls + 0.5) / (reads + 1)
    squared = square_recalls * (1 - rate) ** 2 + (square_reads - square_recalls) * rate**2
    return float(squared / (recalls * (1 - rate) ** 2 + (reads - recalls) * rate**2))


def _with_sigma_prior(patterns: Patterns) -> Likelihood:
    likelihood, weight = exact_likelihood(patterns, coarse=True), 1 / design_effect(patterns)

    def evaluate(theta: np.ndarray) -> Expansion:
        value, gradient, hessian = likelihood(theta)
        gradient, hessian, away = weight * gradient, weight * hessian, theta[-1] - _LOG_SIGMA_MEAN
        gradient[-1] -= away / _LOG_SIGMA_SD**2
        hessian[-1, -1] -= 1 / _LOG_SIGMA_SD**2
        return Expansion(weight * value - (away / _LOG_SIGMA_SD) ** 2 / 2, gradient, hessian)

    return evaluate


def _penalised_mode(likelihood: Likelihood, start: np.ndarray) -> np.ndarray:
    """Where to begin: the mode with the readers' spread fixed at its prior mean."""
    precision = np.append(np.full(len(start) - 1, _SPREAD_MEAN**-2), 0)
    middle = np.median(start[:-1])

    def penalised(theta: np.ndarray) -> Expansion:
        value, gradient, hessian = likelihood(theta)
        pull = precision * (theta - middle)
        return Expansion(value - pull @ (theta - middle) / 2, gradient - pull, hessian - np.diag(precision))

    return maximum(penalised, start)[0]


def _draw(
    centre: np.ndarray, slope: np.ndarray, precision: np.ndarray, predictors: np.ndarray, rng: np.random.Generator
) -> _Draws:
    """Posterior draws under the normal likelihood with this `slope` and `precision` at `centre`.

    `predictors` is (draws, readers, p): in each draw the effects are predictors × coefficients + spread × noise.
    """
    draws, _, p = predictors.shape
    # Integrate log sigma out, and turn to the axes on which the likelihood factorises.
    sigma_precision, cross = max(precision[-1, -1], _LOG_SIGMA_SD**-2), precision[:-1, -1]
    information, axes = np.linalg.eigh(precision[:-1, :-1] - np.outer(cross, cross) / sigma_precision)
    information = np.maximum(information, 0)
    evidence = (slope[:-1] - cross * slope[-1] / sigma_precision) @ axes + information * (centre[:-1] @ axes)
    x = predictors.transpose(0, 2, 1) @ axes

    # For each draw and each spread on the grid, integrate the effects and then the coefficients out.
    pooling = 1 / (1 + information[:, None] * _SPREADS**2)
    quadratic = np.moveaxis((x[:, :, None] * x[:, None]) @ (information[:, None] * pooling), -1, 1)
    quadratic = quadratic + np.diag(_COEFFICIENT_SD[:p] ** -2)
    linear = np.moveaxis(x @ (evidence[:, None] * pooling), -1, 1)
    mean = np.linalg.solve(quadratic, linear[..., None])[..., 0]
    fit = np.log(pooling).sum(axis=0) + _SPREADS**2 * (evidence**2 @ pooling)
    fit = fit + (mean * linear).sum(axis=-1) - np.linalg.slogdet(quadratic)[1]
    log_posterior = fit / 2 + np.log(_SPREADS) - _SPREADS / _SPREAD_MEAN
    chosen = np.argmax(log_posterior + rng.gumbel(size=log_posterior.shape), axis=1)

    each = np.arange(draws)
    root = np.linalg.cholesky(np.linalg.inv(quadratic[each, chosen]))
    coefficients = mean[each, chosen] + (root @ rng.standard_normal((draws, p, 1)))[..., 0]
    spread, pooled = _SPREADS[chosen, None], pooling[:, chosen].T
    effects = (pooled * (np.einsum("dp,dpr->dr", coefficients, x) + spread**2 * evidence)) @ axes.T
    # The noise is turned onto the axes and back, so that it does not depend on their arbitrary signs.
    effects += (spread * np.sqrt(pooled) * (rng.standard_normal(pooled.shape) @ axes)) @ axes.T
    log_sigma = centre[-1] + (slope[-1] - (effects - centre[:-1]) @ cross) / sigma_precision
    log_sigma += rng.standard_normal(draws) / np.sqrt(sigma_precision)
    return _Draws(np.column_stack([effects, _bounded(log_sigma)]), coefficients, spread[:, 0])


def _bounded(log_sigma: np.ndarray) -> np.ndarray:
    return np.clip(log_sigma, np.log(SIGMA_BOUNDS[0]), np.log(SIGMA_BOUNDS[1]))


def _fit_class(patterns: Patterns, predictors: np.ndarray, rng: np.random.Generator) -> _Draws:
    likelihood = _with_sigma_prior(patterns)
    centre = _penalised_mode(likelihood, starting_point(patterns))
    points, slope, precision = centre[None], np.zeros(len(centre)), np.zeros((len(centre), len(centre)))
    for step in _STEP_SIZES:
        expansions = [likelihood(point) for point in points]
        new_precision = -np.mean([each.hessian for each in expansions], axis=0)
        new_slope = np.mean([each.gradient for each in expansions], axis=0)
        slope += step * (new_slope + new_precision @ (points.mean(axis=0) - centre) - slope)
        precision += step * (new_precision - precision)
        theta = _draw(centre, slope, precision, predictors[:_DRAWS_PER_STEP], rng).theta
        moved = theta.mean(axis=0) - centre
        centre, slope = centre + moved, slope - precision @ moved
        points = np.concatenate([theta[:_MIRRORED_DRAWS], 2 * centre - theta[:_MIRRORED_DRAWS]])
        points[:, -1] = _bounded(points[:, -1])
    return _draw(centre, slope, precision, predictors, rng)


def fit_shrunk(reads: Reads, draws: int, rng: np.random.Generator) -> Posterior:
    """Draws from the posterior of every reader's two effects. It needs no exclusions."""
    cancers, others = classes = reads.patterns
    require_both_classes(classes)
    ones = np.ones((draws, len(reads.names), 1))
    clear = _fit_class(others, ones, rng)
    tendency = (clear.theta[:, :-1] - clear.coefficients) / clear.spread[:, None]
    cancer = _fit_class(cancers, np.concatenate([ones, tendency[..., None]], axis=2), rng)
    theta = np.stack([cancer.theta, clear.theta], axis=1)
    sigma = np.exp(theta[..., -1])
    population = np.column_stack([clear.coefficients, clear.spread, cancer.coefficients, cancer.spread])
    return Posterior(reads.names, theta[..., :-1] * scale(sigma)[..., None], sigma, population)
