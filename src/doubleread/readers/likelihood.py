"""Log-likelihoods of one class of case, with analytic gradients and Hessians.

Each takes `theta`, (readers + 1,): the reader effects divided by `scale(sigma)`, then log sigma. In a sparse design
sigma can run off to infinity while the readers' rates stay well determined; on this scale the two do not fight.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from doubleread.readers.equations import decision_variable, disagreement, either_chance, flag_chance, nodes, scale
from doubleread.readers.patterns import Block, Patterns, Tally
from doubleread.stats.newton import Expansion
from doubleread.stats.products import pair_matrix, paired_dots

Likelihood = Callable[[np.ndarray], Expansion]
# Terms that each depend on m readers' logit-scale effects and on sigma: those readers, (terms, m), the values, and
# their derivatives, (terms, m + 1) and (terms, m + 1, m + 1), with sigma's last.
_Terms = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

_CHUNK = 30_000  # array elements handled at once: small enough to stay in the processor's cache


def unpack(theta: np.ndarray) -> tuple[np.ndarray, Any]:
    """The logit-scale reader effects, (..., readers), and sigma, (...), of equation 1."""
    sigma = np.exp(theta[..., -1])
    return theta[..., :-1] * scale(sigma)[..., None], sigma


def _chunks(rows: np.ndarray, width: int) -> list[np.ndarray]:
    size = max(1, _CHUNK // width)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _total(theta: np.ndarray, groups: Iterable[_Terms], summed: Expansion | None = None) -> Expansion:
    """The sum of the terms and of any that are `summed` already, and its derivatives by `theta`."""
    n = len(theta)
    value, gradient, hessian = summed or (0.0, np.zeros(n), np.zeros((n, n)))
    for readers, values, first, second in groups:
        index = np.column_stack([readers, np.full(len(readers), n - 1)])
        value += float(values.sum())
        np.add.at(gradient, index.ravel(), first.ravel())
        np.add.at(hessian.ravel(), (index[:, :, None] * n + index[:, None]).ravel(), second.ravel())

    # The chain rule to `theta`, in which effects = standard × c. c1 and c2 are the derivatives of c by log sigma.
    standard, sigma = theta[:-1], np.exp(theta[-1])
    c = scale(sigma)
    c1 = sigma**2 / c
    c2 = 2 * c1 - c1**2 / c
    along = np.append(standard * c1, sigma)  # how the effects and sigma move with log sigma
    in_theta = hessian * c**2
    in_theta[:-1, -1] = in_theta[-1, :-1] = c * hessian[:-1] @ along + c1 * gradient[:-1]
    in_theta[-1, -1] = along @ hessian @ along + c2 * gradient[:-1] @ standard + sigma * gradient[-1]
    return Expansion(value, np.append(c * gradient[:-1], gradient @ along), in_theta)


def _with_sigma(moments: np.ndarray) -> np.ndarray:
    """Second derivatives by effects and sigma, from those by the readers' logits.

    `moments` is (terms, m, m, 3): their expectations times 1, z and z². A logit is effect + sigma z.
    """
    terms, m = moments.shape[:2]
    hessian = np.empty((terms, m + 1, m + 1))
    hessian[:, :m, :m] = moments[..., 0]
    hessian[:, :m, m] = hessian[:, m, :m] = moments[..., 1].sum(axis=2)
    hessian[:, m, m] = moments[..., 2].sum(axis=(1, 2))
    return hessian


def _case_posterior(log_joint: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each pattern's log chance at each node: its log marginal chance, and each node's share of that."""
    peak = log_joint.max(axis=1)
    joint = np.exp(log_joint - peak[:, None])
    marginal = joint @ weights
    return peak + np.log(marginal), joint * np.outer(1 / marginal, weights)


def _louis(
    residual: np.ndarray, variance: np.ndarray, posterior: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Derivatives of each pattern's log marginal chance, from its reads' Bernoulli terms, (m, patterns, nodes).

    Over the `posterior` of the case effect, the gradient is the mean score, and the Hessian is the scores' covariance
    less the mean information (Louis's identity).
    """
    scores = np.concatenate([residual, [residual.sum(axis=0) * z]])  # (m + 1, patterns, nodes)
    weighted = scores * posterior
    gradient = (weighted @ np.ones(len(z))).T  # (patterns, m + 1)
    covariance = weighted.transpose(1, 0, 2) @ scores.transpose(1, 2, 0) - gradient[:, :, None] * gradient[:, None]
    information = (variance * posterior) @ np.vander(z, 3, increasing=True)  # (m, patterns, 3)
    return gradient, covariance - _with_sigma(np.einsum("jpk,ij->pijk", information, np.eye(len(residual))))


def pair_likelihood(block: Block, n: int, coarse: bool) -> Callable[[np.ndarray, float], Expansion]:
    """The exact log-likelihood of patterns of two reads among `n` readers, in logit-scale effects and sigma.

    Each pattern's chance is a sum over the nodes of one factor for each read, so matrix products give all at once.
    """
    # These are (2 seats, patterns). A read's row is its reader's number if she cleared the case, and n more if not.
    reader, flagged = np.ascontiguousarray(block.readers.T, dtype=np.int64), np.ascontiguousarray(block.recalls.T)
    partner_row, sign = (reader + n * flagged)[::-1].copy(), np.where(flagged, 1.0, -1.0)
    count, pair = block.count, reader[0] * (n + 1) + reader[1]

    def by_reader(values: np.ndarray) -> np.ndarray:
        return np.bincount(reader.ravel(), values.ravel(), n)

    def evaluate(effects: np.ndarray, sigma: float) -> Expansion:
        z, weights = nodes(sigma, 2, coarse)
        clear, flag = flag_chance(-effects[:, None], -sigma, z), flag_chance(effects[:, None], sigma, z)
        # Each of the two reads carries the root of a node's weight. `chance` has a row for each read. `rise` and
        # `bend` are the derivatives of a flag's chance by the logit, (readers, nodes); a clear's have the other sign.
        chance, rise = np.vstack([clear, flag]) * np.sqrt(weights), clear * flag * np.sqrt(weights)
        bend = rise * (clear - flag)
        marginal = np.maximum(paired_dots(chance, chance, *partner_row), 1e-300)
        per_chance = sign / marginal
        score = paired_dots(rise, chance, reader, partner_row) * per_chance
        by_sigma = (paired_dots(rise * z, chance, reader, partner_row) * per_chance).sum(axis=0)
        crossed = paired_dots(rise, rise, *reader) * per_chance[0] * sign[1] - score[0] * score[1]

        # Sums over each reader's partners, (readers, nodes).
        partners = pair_matrix(count * per_chance, reader, partner_row, (n, 2 * n))
        alone = bend * (partners @ chance)
        together = alone + rise * (partners @ np.vstack([-rise, rise]))

        # The upper triangle, with half of the diagonal.
        hessian, counted = np.bincount(pair, count * crossed, (n + 1) ** 2).reshape(n + 1, n + 1), count * score
        hessian[range(n), range(n)] += (alone.sum(axis=1) - by_reader(counted * score)) / 2
        hessian[:n, n] = together @ z - by_reader(counted * by_sigma)
        hessian[n, n] = (together.sum(axis=0) @ z**2 - count @ by_sigma**2) / 2
        gradient = np.append(by_reader(counted), count @ by_sigma)
        return Expansion(float(count @ np.log(marginal)), gradient, hessian + hessian.T)

    return evaluate


def exact_likelihood(patterns: Patterns, coarse: bool = False) -> Likelihood:
    """The true marginal likelihood: each pattern's product of Bernoulli terms, integrated over the case effect."""
    of_two = next((block for block in patterns.blocks if block.readers.shape[1] == 2), None)
    pairs = pair_likelihood(of_two, patterns.n_readers, coarse) if of_two else None

    def terms(effects: np.ndarray, sigma: float) -> Iterator[_Terms]:
        for block in (block for block in patterns.blocks if block is not of_two):
            m = block.readers.shape[1]
            z, weights = nodes(sigma, m, coarse)
            logit = decision_variable(effects[:, None], sigma, z)
            log_flag = -np.logaddexp(0, -logit)
            log_chance = np.stack([log_flag - logit, log_flag])  # (2 for cleared and flagged, readers, nodes)
            clear, flag = np.exp(log_chance)
            residual, variance = np.stack([-flag, clear]), clear * flag
            for part in _chunks(np.arange(len(block.count)), m * len(z)):
                readers, recalls, count = block.readers[part].T, block.recalls[part].T.astype(int), block.count[part]
                value, posterior = _case_posterior(log_chance[recalls, readers].sum(axis=0), weights)
                gradient, hessian = _louis(residual[recalls, readers], variance[readers], posterior, z)
                yield readers.T, count * value, count[:, None] * gradient, count[:, None, None] * hessian

    return lambda theta: _total(theta, terms(*unpack(theta)), pairs(*unpack(theta)) if pairs else None)


def _binomial(tally: Tally, rows: np.ndarray, chance: np.ndarray, first: np.ndarray, second: np.ndarray) -> _Terms:
    """Binomial terms and their derivatives, given the moments of their chance's by the logits: (terms, m[, m], 3)."""
    events, others = tally.events[rows], (tally.count - tally.events)[rows]
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    slope, bend = events / chance - others / (1 - chance), -events / chance**2 - others / (1 - chance) ** 2
    gradient = np.column_stack([first[..., 0], first[..., 1].sum(axis=1)])
    hessian = bend[:, None, None] * gradient[:, :, None] * gradient[:, None]
    hessian += slope[:, None, None] * _with_sigma(second)
    value = events * np.log(chance) + others * np.log1p(-chance)
    return tally.readers[rows, : first.shape[1]], value, slope[:, None] * gradient, hessian


def paper_likelihood(patterns: Patterns, usable_pairs: np.ndarray | None = None) -> Likelihood:
    """Equation 8 of Gommers 2024: binomial terms for each reader's rate and for each pair's disagreement.

    The first factor of each sum is the count of events; the paper misprints it as the count of cases. Every read
    enters twice, so the curvature gives no standard errors. `usable_pairs` is a (readers, readers) mask.
    """
    singles, pairs = patterns.tallies["rate"], patterns.tallies["disagreement"]
    usable = np.arange(len(pairs.count)) if usable_pairs is None else np.flatnonzero(usable_pairs[*pairs.readers.T])

    def terms(effects: np.ndarray, sigma: float) -> Iterator[_Terms]:
        z, weights = nodes(sigma)
        moments = weights[:, None] * np.vander(z, 3, increasing=True)
        # All are (readers, nodes). p1 and p2 are the derivatives of p by the logit, and `lean` is that of a pair's
        # disagreement by the partner's p.
        p = flag_chance(effects[:, None], sigma, z)
        lean, p1 = 1 - 2 * p, p * (1 - p)
        p2 = p1 * lean
        j = singles.readers[:, 0]
        yield _binomial(singles, np.arange(len(j)), p[j] @ weights, p1[j, None] @ moments, p2[j, None, None] @ moments)
        for part in _chunks(usable, len(z)):
            j, k = pairs.readers[part].T
            chance = disagreement(either_chance(p[j], p[k]), p[j], p[k]) @ weights
            first = np.stack([p1[j] * lean[k] @ moments, p1[k] * lean[j] @ moments], axis=1)
            second = np.empty((len(part), 2, 2, 3))
            second[:, 0, 0], second[:, 1, 1] = p2[j] * lean[k] @ moments, p2[k] * lean[j] @ moments
            second[:, 0, 1] = second[:, 1, 0] = -2 * p1[j] * p1[k] @ moments
            yield _binomial(pairs, part, chance, first, second)

    return lambda theta: _total(theta, terms(*unpack(theta)))
