"""Log-likelihoods of one class of case, with analytic gradients and Hessians.

Each takes `theta`, (readers + 1,): the reader effects divided by `scale(sigma)`, then log sigma. In a sparse design
sigma can run off to infinity while the readers' rates stay well determined; on this scale the two do not fight.
"""

from collections.abc import Callable

import numpy as np

from doubleread.readers.patterns import Patterns
from doubleread.readers.quadrature import expit, nodes, scale
from doubleread.stats.newton import Expansion

Likelihood = Callable[[np.ndarray], Expansion]

_CHUNK = 200_000  # array elements handled at once: small enough to stay in the processor's cache


def unpack(theta: np.ndarray) -> tuple[np.ndarray, float]:
    """The logit-scale reader effects and sigma of equation 1."""
    sigma = float(np.exp(theta[-1]))
    return theta[:-1] * scale(sigma), sigma


class _Sum:
    """Adds up terms that each depend on a few readers' logit-scale effects and on sigma."""

    def __init__(self, theta: np.ndarray) -> None:
        self.theta, self.value = theta, 0.0
        self.gradient, self.hessian = np.zeros(len(theta)), np.zeros((len(theta), len(theta)))

    def add(self, readers: np.ndarray, value: np.ndarray, gradient: np.ndarray, hessian: np.ndarray) -> None:
        """`readers` is (terms, m); the derivatives are (terms, m + 1) and (terms, m + 1, m + 1), sigma's last."""
        index = np.column_stack([readers, np.full(len(readers), len(self.theta) - 1)])
        self.value += float(value.sum())
        np.add.at(self.gradient, index.ravel(), gradient.ravel())
        np.add.at(self.hessian.ravel(), (index[:, :, None] * len(self.theta) + index[:, None]).ravel(), hessian.ravel())

    def in_theta(self) -> Expansion:
        """The chain rule from (effects, sigma) to `theta`."""
        standard, sigma = self.theta[:-1], float(np.exp(self.theta[-1]))
        c = float(scale(sigma))
        c1 = sigma**2 / c
        c2 = 2 * c1 - c1**2 / c
        along = np.append(standard * c1, sigma)
        by_effect, by_sigma = self.gradient[:-1], self.gradient[-1]
        hessian = self.hessian * c**2
        hessian[:-1, -1] = hessian[-1, :-1] = c * self.hessian[:-1] @ along + c1 * by_effect
        hessian[-1, -1] = along @ self.hessian @ along + c2 * by_effect @ standard + sigma * by_sigma
        return Expansion(self.value, np.append(c * by_effect, self.gradient @ along), hessian)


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


def exact_likelihood(patterns: Patterns, coarse: bool = False) -> Likelihood:
    """The true marginal likelihood: each pattern's product of Bernoulli terms, integrated over the case effect."""

    def evaluate(theta: np.ndarray) -> Expansion:
        effects, sigma = unpack(theta)
        total = _Sum(theta)
        for block in patterns.blocks:
            m = block.readers.shape[1]
            z, weights = nodes(sigma, m, coarse)
            logit = effects[:, None] + sigma * z
            log_recall = -np.logaddexp(0, -logit)
            log_chance = np.stack([log_recall - logit, log_recall])
            chance = np.exp(log_chance)
            residual, variance = np.stack([-chance[1], chance[0]]), chance[0] * chance[1]
            powers = np.vander(z, 3, increasing=True)
            size = max(1, _CHUNK // (m * len(z)))
            for start in range(0, len(block.count), size):
                part = slice(start, start + size)
                readers, recalls, count = block.readers[part], block.recalls[part].astype(int), block.count[part]
                joint = log_chance[recalls, readers].sum(axis=1)
                peak = joint.max(axis=1)
                posterior = np.exp(joint - peak[:, None]) * weights
                marginal = posterior.sum(axis=1)
                posterior = (posterior / marginal[:, None])[:, None]
                scores = np.empty((len(count), m + 1, len(z)))
                scores[:, :m] = residual[recalls, readers]
                scores[:, m] = scores[:, :m].sum(axis=1) * z
                weighted = scores * posterior
                gradient = weighted.sum(axis=2)
                curvature = ((variance[readers] * posterior) @ powers)[:, :, None] * np.eye(m)[..., None]
                hessian = weighted @ scores.transpose(0, 2, 1) - gradient[:, :, None] * gradient[:, None]
                hessian -= _with_sigma(curvature)
                value = peak + np.log(marginal)
                total.add(readers, count * value, count[:, None] * gradient, count[:, None, None] * hessian)
        return total.in_theta()

    return evaluate


def _add_binomial(
    total: _Sum,
    readers: np.ndarray,
    counts: tuple[np.ndarray, np.ndarray],
    chance: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    """Add binomial terms, given the moments of their chance's derivatives by the logits: (terms, m[, m], 3)."""
    events, others = counts[0], counts[1] - counts[0]
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    slope, bend = events / chance - others / (1 - chance), -events / chance**2 - others / (1 - chance) ** 2
    gradient = np.column_stack([first[..., 0], first[..., 1].sum(axis=1)])
    hessian = bend[:, None, None] * gradient[:, :, None] * gradient[:, None]
    hessian += slope[:, None, None] * _with_sigma(second)
    total.add(readers, events * np.log(chance) + others * np.log1p(-chance), slope[:, None] * gradient, hessian)


def paper_likelihood(patterns: Patterns, usable_pairs: np.ndarray | None = None) -> Likelihood:
    """Equation 8 of Gommers 2024: binomial terms for each reader's rate and for each pair's disagreement.

    The first factor of each sum is the count of events; the paper misprints it as the count of cases. Every read
    enters twice, so the curvature gives no standard errors. `usable_pairs` is a (readers, readers) mask.
    """
    by_reader, by_pair = patterns.by_reader(), patterns.by_pair()
    usable = np.arange(len(by_pair.count))
    if usable_pairs is not None:
        usable = usable[usable_pairs[tuple(by_pair.readers.T)]]

    def evaluate(theta: np.ndarray) -> Expansion:
        effects, sigma = unpack(theta)
        z, weights = nodes(sigma)
        moments = weights[:, None] * np.vander(z, 3, increasing=True)
        p = expit(effects[:, None] + sigma * z)
        lean, p1 = 1 - 2 * p, p * (1 - p)
        p2 = p1 * lean
        total = _Sum(theta)
        singles = np.arange(len(effects))[:, None]
        _add_binomial(total, singles, by_reader, p @ weights, (p1 @ moments)[:, None], (p2 @ moments)[:, None, None])
        for part in np.array_split(usable, 1 + len(usable) * len(z) // _CHUNK):
            readers = by_pair.readers[part]
            j, k = readers.T
            first = np.stack([p1[j] * lean[k] @ moments, p1[k] * lean[j] @ moments], axis=1)
            second = np.empty((len(part), 2, 2, 3))
            second[:, 0, 0], second[:, 1, 1] = p2[j] * lean[k] @ moments, p2[k] * lean[j] @ moments
            second[:, 0, 1] = second[:, 1, 0] = -2 * p1[j] * p1[k] @ moments
            counts = by_pair.disagreed[part], by_pair.count[part]
            _add_binomial(total, readers, counts, (p[j] + p[k] * lean[j]) @ weights, first, second)
        return total.in_theta()

    return evaluate
