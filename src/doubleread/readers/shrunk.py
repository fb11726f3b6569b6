"""The `shrunk` estimator: reader effects partially pooled, with the population's spread estimated too.

The likelihood of each class is replaced by a normal one whose slope and curvature are those of the exact likelihood
averaged over the posterior (a variational approximation; taking them at the mode instead would bias sigma down).
Under it, the spread of the readers has a one-dimensional posterior and all else is normal, so draws are independent.
Non-cancers are fitted first. Each draw of them then serves as a predictor of the cancer effects, which is how a
reader's FPR informs their TPR. Cancers, a hundred times fewer, are not fed back.
"""

from typing import NamedTuple

import numpy as np

from doubleread.readers.fit import LOG_SIGMA_BOUNDS, maximum, require_both_classes, starting_point
from doubleread.readers.likelihood import Likelihood, exact_likelihood, unpack
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Patterns, Reads
from doubleread.stats.newton import with_prior

# Priors, for effects divided by `scale(sigma)`. Published programmes have spreads of about 0.1 to 0.4.
_LOG_SIGMA_MEAN, _LOG_SIGMA_SD = np.log(4), 1.25
_COEFFICIENT_SD = np.array([3.0, 0.25])  # of the population's mean, and of the link
_SPREAD_MEAN = 0.25  # of an exponential distribution
_SPREADS = np.geomspace(0.001, 3, 240)

# The sizes of the steps, and the draws that each mirrors. Among many readers, a draw's noise largely cancels by itself.
_THOROUGH = (1, 1 / 2, 1 / 2, 1 / 2, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 6, 1 / 7), 4
_BRISK, _MANY_READERS = ((1, 2 / 3, 1 / 2, 1 / 2, 1 / 3), 2), 300
_DRAWS_PER_STEP = 64
_CLOSEST_TIE, _NARROW_SPREAD = 1 / 3, 0.05  # see `_tie`


class _Draws(NamedTuple):
    theta: np.ndarray  # (draws, readers + 1)
    coefficients: np.ndarray  # (draws, predictors)
    spread: np.ndarray  # (draws,)


def design_effect(patterns: Patterns) -> float:
    """How far sampling weights overstate the information in the reads: 1 without weights, w if all are w."""
    recalls, reads = (total.sum() for total in patterns.by_reader())
    square_recalls, square_reads = (total.sum() for total in patterns.by_reader("square"))
    rate = (recalls + 0.5) / (reads + 1)
    squared = square_recalls * (1 - rate) ** 2 + (square_reads - square_recalls) * rate**2
    return float(squared / (recalls * (1 - rate) ** 2 + (reads - recalls) * rate**2))


def _integrated_out(precision: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """pull' × precision⁻¹ × pull − log det precision, from (p, p, ...) and (p, ...), by eliminating a term at a time.

    For thousands of matrices of one or two rows, that is many times quicker than numpy's solver.
    """
    if not len(pull):
        return np.zeros(())
    pivot, carried = precision[0, 0], precision[1:, 0] / precision[0, 0]
    rest = _integrated_out(precision[1:, 1:] - carried[:, None] * precision[0, 1:], pull[1:] - carried * pull[0])
    return pull[0] ** 2 / pivot - np.log(pivot) + rest


def _draw_population(
    information: np.ndarray, evidence: np.ndarray, x: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, (draws, p), and the spread, (draws,), with the effects integrated out.

    On each axis the log-likelihood of an effect u is evidence × u - information × u² / 2, and u is normal around
    coefficients × `x`, which is (draws, p, axes).
    """
    draws, p, _ = x.shape
    pooling = 1 / (1 + information[:, None] * _SPREADS**2)  # (axes, spreads)
    # Given the spread, the coefficients are normal, as in a ridge regression. Trailing axes are (draws, spreads).
    by_term = x.swapaxes(0, 1)
    prior = np.diag(_COEFFICIENT_SD[:p] ** -2)[..., None, None]
    precision = (by_term[:, None] * by_term) @ (information[:, None] * pooling) + prior
    pull = by_term @ (evidence[:, None] * pooling)

    from_effects = np.log(pooling).sum(axis=0) + _SPREADS**2 * (evidence**2 @ pooling)
    from_coefficients = _integrated_out(precision, pull)
    log_prior = np.log(_SPREADS) - _SPREADS / _SPREAD_MEAN  # a cell of the grid is as wide as its spread is large
    log_posterior = (from_effects + from_coefficients) / 2 + log_prior
    # With Gumbel noise added, each spread is the largest as often as it is probable.
    chosen = np.argmax(log_posterior + rng.gumbel(size=log_posterior.shape), axis=1)

    at_chosen = ..., np.arange(draws), chosen
    covariance = np.linalg.inv(precision[at_chosen].T)
    noise = np.linalg.cholesky(covariance) @ rng.standard_normal((draws, p, 1))
    return (covariance @ pull[at_chosen].T[..., None] + noise)[..., 0], _SPREADS[chosen]


def draw_effects(
    centre: np.ndarray, slope: np.ndarray, precision: np.ndarray, predictors: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Draws of readers' effects, and of their population's coefficients and spread, under a normal likelihood with
    this `slope` and `precision` at `centre`.

    `predictors` is (draws, readers, p): in each draw the effects are predictors × coefficients + spread × noise.
    """
    # Turn to the axes, (readers, axes), on which the likelihood factorises.
    information, axes = np.linalg.eigh(precision)
    information = np.maximum(information, 0)
    evidence = slope @ axes + information * (centre @ axes)
    x = predictors.transpose(0, 2, 1) @ axes
    coefficients, spread = _draw_population(information, evidence, x, rng)

    # The effects, given the population: all are (draws, axes). `pooling` is the population's share of the mean.
    prior_mean, prior_variance = np.einsum("dp,dpa->da", coefficients, x), spread[:, None] ** 2
    pooling = 1 / (1 + information * prior_variance)
    mean, deviation = pooling * (prior_mean + prior_variance * evidence), np.sqrt(pooling * prior_variance)
    noise = rng.standard_normal(mean.shape) @ axes  # drawn by reader, so that the axes' arbitrary signs cancel
    return (mean + deviation * noise) @ axes.T, coefficients, spread


def _draw(
    centre: np.ndarray, slope: np.ndarray, precision: np.ndarray, predictors: np.ndarray, rng: np.random.Generator
) -> _Draws:
    """Posterior draws under the normal likelihood of `theta` with this `slope` and `precision` at `centre`."""
    # The effects, with log sigma integrated out.
    sigma_precision, cross = max(precision[-1, -1], _LOG_SIGMA_SD**-2), precision[:-1, -1]
    marginal_slope = slope[:-1] - cross * slope[-1] / sigma_precision
    marginal_precision = precision[:-1, :-1] - np.outer(cross, cross) / sigma_precision
    effects, coefficients, spread = draw_effects(centre[:-1], marginal_slope, marginal_precision, predictors, rng)

    # Log sigma, given the effects.
    log_sigma = centre[-1] + (slope[-1] - (effects - centre[:-1]) @ cross) / sigma_precision
    log_sigma += rng.standard_normal(len(spread)) / np.sqrt(sigma_precision)
    return _Draws(np.column_stack([effects, log_sigma.clip(*LOG_SIGMA_BOUNDS)]), coefficients, spread)


def _tie(precision: np.ndarray) -> float:
    """The share of the information on log sigma that the readers' effects could explain away.

    With a few cancers a reader, a larger sigma and more distinct readers fit almost equally well, and the likelihood is
    far from normal along that ridge. Near a share of 1 its normal stand-in has no peak, and the draws would run away.
    """
    cross = precision[:-1, -1]
    of_effects = precision[:-1, :-1] + np.eye(len(cross)) / _SPREADS[-1] ** 2
    return abs(cross @ np.linalg.solve(of_effects, cross)) / max(precision[-1, -1], _LOG_SIGMA_SD**-2)


def _loosened(precision: np.ndarray) -> np.ndarray:
    """The same `precision`, with a `_tie` of at most `_CLOSEST_TIE`."""
    loosened, factor = precision.copy(), np.sqrt(_CLOSEST_TIE / max(_tie(precision), _CLOSEST_TIE))
    loosened[-1, :-1] = loosened[:-1, -1] = factor * precision[:-1, -1]
    return loosened


def _start(likelihood: Likelihood, observed: np.ndarray) -> np.ndarray:
    """The mode with the readers' spread fixed at its prior mean; or at a narrow one, if that mode lies up the ridge."""
    is_effect = np.arange(len(observed)) < len(observed) - 1

    def mode_at(spread: float) -> np.ndarray:
        return maximum(with_prior(likelihood, np.median(observed[:-1]), is_effect / spread**2), observed)[0]

    mode = mode_at(_SPREAD_MEAN)
    return mode if _tie(-likelihood(mode).hessian) <= _CLOSEST_TIE else mode_at(_NARROW_SPREAD)


def _fit_class(patterns: Patterns, overstated: float, predictors: np.ndarray, rng: np.random.Generator) -> _Draws:
    """Match the normal likelihood to the true one over its own draws, in ever smaller steps; then draw from it."""
    is_sigma = np.arange(patterns.n_readers + 1) == patterns.n_readers
    exact = exact_likelihood(patterns, coarse=True)
    likelihood = with_prior(exact, _LOG_SIGMA_MEAN, is_sigma / _LOG_SIGMA_SD**2, 1 / overstated)
    centre = _start(likelihood, starting_point(patterns))
    points, slope, precision = centre[None], np.zeros(len(centre)), np.zeros((len(centre), len(centre)))
    steps, mirrored = _BRISK if patterns.n_readers > _MANY_READERS else _THOROUGH
    for step in steps:
        _, gradients, hessians = zip(*map(likelihood, points), strict=True)
        mean_precision = -np.mean(hessians, axis=0)
        mean_slope = np.mean(gradients, axis=0) + mean_precision @ (points.mean(axis=0) - centre)
        slope = slope + step * (mean_slope - slope)
        precision = _loosened(precision + step * (mean_precision - precision))
        theta = _draw(centre, slope, precision, predictors[:_DRAWS_PER_STEP], rng).theta
        # Restate the same likelihood at the draws' mean, and mirror a few draws in that to cancel their noise.
        moved = theta.mean(axis=0) - centre
        centre, slope = centre + moved, slope - precision @ moved
        points = np.concatenate([theta[:mirrored], 2 * centre - theta[:mirrored]])
        points[:, -1] = points[:, -1].clip(*LOG_SIGMA_BOUNDS)
    return _draw(centre, slope, precision, predictors, rng)


def fit_shrunk(reads: Reads, draws: int, rng: np.random.Generator, recent: Reads | None = None) -> Posterior:
    """Draws from the posterior of every reader's two effects. It needs no exclusions.

    `recent` is the same reads with the older ones discounted. Unlike a sampling weight, a discount loses information.
    """
    cancers, others = classes = (recent or reads).patterns
    require_both_classes(classes)
    overstated, ones = [design_effect(patterns) for patterns in reads.patterns], np.ones((draws, len(reads.names), 1))
    clear = _fit_class(others, overstated[1], ones, rng)
    tendency = (clear.theta[:, :-1] - clear.coefficients) / clear.spread[:, None]  # (draws, readers), in spreads
    cancer = _fit_class(cancers, overstated[0], np.concatenate([ones, tendency[..., None]], axis=2), rng)
    effects, sigma = unpack(np.stack([cancer.theta, clear.theta], axis=1))
    population = np.column_stack([clear.coefficients, clear.spread, cancer.coefficients, cancer.spread])
    return Posterior(reads.names, effects, sigma, population)
