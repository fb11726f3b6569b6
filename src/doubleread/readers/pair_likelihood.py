"""The exact likelihood of many patterns of two reads, by matrix products. `likelihood.py` has the general form."""

from collections.abc import Callable
from itertools import product

import numpy as np

from doubleread.readers.equations import decision_variable, flag_chance, nodes
from doubleread.readers.patterns import Block
from doubleread.stats.newton import Expansion
from doubleread.stats.products import pair_matrix, paired_dots


def pair_likelihood(block: Block, coarse: bool) -> Callable[[np.ndarray, float], Expansion]:
    """The log-likelihood as a function of the logit-scale effects and sigma, with its derivatives by those."""
    groups: list[tuple[int, int, np.ndarray, np.ndarray, np.ndarray]] = []
    for a, b in product((0, 1), repeat=2):
        rows = (block.recalls == (a, b)).all(axis=1)
        j, k = np.ascontiguousarray(block.readers[rows].T, dtype=np.int64)
        groups.append((a, b, j, k, block.count[rows]))

    def evaluate(effects: np.ndarray, sigma: float) -> Expansion:
        n, (z, weights) = len(effects), nodes(sigma, 2, coarse)
        logit = decision_variable(effects[:, None], sigma, z)
        clear, flag = flag_chance(-logit, 0, 0 * z), flag_chance(logit, 0, 0 * z)
        # A read's chance and its two derivatives by the logit: (cleared and flagged, readers, nodes) each. Each of
        # the two reads of a case carries the root of a node's weight.
        chance, residual = np.stack([clear, flag]) * np.sqrt(weights), np.stack([-flag, clear])
        rise, bend = chance * residual, chance * (residual**2 - clear * flag)
        both = np.concatenate([chance, rise], axis=2)
        value, gradient, hessian = 0.0, np.zeros(n + 1), np.zeros((n + 1, n + 1))
        for a, b, j, k, count in groups:
            marginal = np.maximum(paired_dots(chance[a], chance[b], j, k), 1e-300)
            by_j, by_k = (
                paired_dots(rise[a], chance[b], j, k) / marginal,
                paired_dots(chance[a], rise[b], j, k) / marginal,
            )
            by_sigma = paired_dots(np.hstack([rise[a] * z, chance[a] * z]), both[b], j, k) / marginal
            value += float(count @ np.log(marginal))
            gradient[n] += count @ by_sigma
            # The upper triangle, with half of the diagonal.
            hessian.ravel()[j * (n + 1) + k] += count * (paired_dots(rise[a], rise[b], j, k) / marginal - by_j * by_k)
            hessian[n, n] -= count @ by_sigma**2 / 2
            pull = pair_matrix(count / marginal, j, k, n)
            for own, readers, score, partners in ((a, j, by_j, pull @ both[b]), (b, k, by_k, pull.T @ both[a])):
                their_chance, their_rise = np.hsplit(partners, 2)
                alone, together = bend[own] * their_chance, bend[own] * their_chance + rise[own] * their_rise
                gradient[:n] += (rise[own] * their_chance).sum(axis=1)
                hessian[range(n), range(n)] += (alone.sum(axis=1) - np.bincount(readers, count * score**2, n)) / 2
                hessian[:n, n] += together @ z - np.bincount(readers, count * score * by_sigma, n)
                hessian[n, n] += together.sum(axis=0) @ z**2 / 2
        return Expansion(value, gradient, hessian + hessian.T)

    return evaluate
