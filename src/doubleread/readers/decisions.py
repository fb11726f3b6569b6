"""The programme's final decision, given the two reads. docs/methods.md has the equations.

A single flag from two like readers is a borderline case, and one from a lenient reader beside a strict one is mostly
not. So the chance of a recall is logistic in how suspicious the case is, and in who flagged it and who cleared it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from doubleread.readers.equations import flag_chance, nodes, scale, skill_slope
from doubleread.readers.model import Posterior
from doubleread.stats.products import interpolation

INTERCEPT, CASE, LENIENCY, GAP = range(4)
_NEGLIGIBLE = 1e-9
CERTAIN = 40.0  # the log odds of a rule


def typical_effects(posterior: Posterior) -> np.ndarray:
    """The logit-scale effects of the population's mean reader, (draws, 2 classes)."""
    return posterior.population[:, [2, 0]] * scale(posterior.sigma)


def cases(typical: float, sigma: float, slope: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes on how suspicious a case is, which is the typical reader's log odds of a flag, and their weights.

    They are as close as the readers need, or an arbiter who is sharper by the `slope`.
    """
    z, weights = nodes(sigma * max(1.0, slope / 1.5), coarse=True)
    return typical + sigma * z, weights


def pair_recalls(coefficients: np.ndarray, leniency: np.ndarray, case: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance of a final recall for every two readers, in one class and one draw, as (2 × readers, 2 × readers).

    The chance is linear in each reader's skill. The first half of each axis has it at average skill, and the second
    half has its slope.
    `leniency` is each reader's effect less the typical one. `coefficients` is (0 to 2 flags, terms).
    """
    flag = flag_chance(leniency[:, None], 1, case)  # (readers, nodes)
    slope = skill_slope(flag, case, weights)
    flag, clear, readers = np.vstack([flag, slope]), np.vstack([1 - flag, -slope]), len(leniency)
    total = np.zeros((2 * readers, 2 * readers))
    for terms, one, other in zip(coefficients, (clear, 2 * flag, flag), (clear, clear, flag), strict=True):
        if not terms[CASE:].any():
            total += expit(terms[INTERCEPT]) * (one * weights) @ other.T
            continue
        # The odds against a recall are a product of one factor each for the flagger, the partner and the case.
        sides = (terms[LENIENCY] / 2 + sign * terms[GAP] for sign in (1, -1))
        first, second = (np.exp(np.clip(-side * leniency, -200, 200)) for side in sides)
        arises = one.max(axis=0) * other.max(axis=0) * weights > _NEGLIGIBLE
        by_case = np.exp(np.clip(-terms[INTERCEPT] - terms[CASE] * case[arises], -200, 200))
        recall = 1 / (1 + first[:, None, None] * np.outer(second, by_case))  # (flaggers, partners, nodes)
        # Both of a reader's rows meet the same chances of recall.
        halves = 2, readers, len(by_case)
        flagger, partner = (side.compress(arises, axis=1).reshape(halves) for side in (one * weights, other))
        with_partner = (recall[:, None] * partner).reshape(readers, len(total), len(by_case))
        total += (with_partner @ flagger.transpose(1, 2, 0)).transpose(2, 0, 1).reshape(total.shape)
    return (total + total.T) / 2


@dataclass(frozen=True)
class Decisions:
    """Draws of the `coefficients` of the log odds of a final recall, (draws, 2 classes, 0 to 2 flags, terms)."""

    coefficients: np.ndarray

    def factors(self, posterior: Posterior, kind: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each draw, two arrays, (readers, points), whose product is each pair's chance of a final recall.

        That chance is smooth in the two readers' effects, so it is worked out at a few points and interpolated.
        """
        typical = typical_effects(posterior)[:, kind]
        for draw, leniency in enumerate(posterior.effects[:, kind] - typical[:, None]):
            points, carry = interpolation(leniency, min(8 + int(0.7 * np.ptp(leniency)), 40))
            grid = cases(typical[draw], posterior.sigma[draw, kind], self.coefficients[draw, kind, :, CASE].max())
            skill = 0 if posterior.skill is None else posterior.skill[draw, :, None]
            carry = np.hstack([carry, skill * carry])
            yield carry @ pair_recalls(self.coefficients[draw, kind], points, *grid), carry

    @classmethod
    def constant(cls, counts: np.ndarray, draws: int, rng: np.random.Generator) -> "Decisions":
        """Chances that depend on the number of flags alone, from `counts`, (2 classes, 3, recalled and episodes).

        They have Jeffreys's prior. What was always or never done, in both classes, is a rule and not an estimate.
        """
        recalled, cleared = counts[..., 0], np.maximum(counts[..., 1] - counts[..., 0], 0)
        odds = rng.gamma(recalled + 0.5, size=(draws, 2, 3)) / rng.gamma(cleared + 0.5, size=(draws, 2, 3))
        log_odds = np.where((cleared < 1e-6).all(axis=0), CERTAIN, np.log(odds))
        never = (recalled == 0).all(axis=0) | (recalled == 0) & (np.arange(3) == 0)
        return cls(np.where(never, -CERTAIN, log_odds)[..., None] * np.eye(4)[INTERCEPT])
