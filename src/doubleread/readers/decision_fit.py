"""Fit the model of the final decision to the recorded ones, given the readers.

The slope on the case is only seen through the readers who flagged and cleared it, so its posterior is far from normal.
It is taken on a grid, with a normal posterior for the other terms at each point.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit, softmax

from doubleread.cohort import NO_READ, Cohort
from doubleread.readers.decisions import CERTAIN, Decisions, cases, typical_effects
from doubleread.readers.equations import flag_chance, skill_slope
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Reads
from doubleread.stats.counting import distinct_rows
from doubleread.stats.intervals import kish
from doubleread.stats.newton import Expansion, maximise, with_prior

_BINS = 24  # of readers, by their effects
# An arbiter who guesses has a slope of 0, one like the readers 1, and a sharper one more.
_SLOPES = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.15, 1.3, 1.5, 1.75, 2, 2.4, 3])
_SLOPE_PRIOR = softmax(np.log(np.gradient(_SLOPES)) - (_SLOPES - 1) ** 2 / 2)
# The other terms: the intercept, a double flag, the pair's leniency and the gap between its readers. The last two are
# absent where the arbiter goes by the images alone, so each prior is a mixture of a narrow and a wide normal one.
_PRIOR_SDS = np.array(list(product([4.0], [2.0], [0.03, 1.0], [0.05, 0.4])))
_PRIOR_SHARES = np.outer([0.7, 0.3], [0.9, 0.1]).ravel()
# The same people decide on both classes, and cancers are few. So their priors lie around the fit to the others.
_CARRIED_SLOPE, _CARRIED_SDS = 0.4, np.array([[4.0, 2.0, 0.2, 0.1]])


@dataclass(frozen=True)
class _Cells:
    """One class's arbitrated episodes by their readers' bins and flags.

    `terms` is (cells, 4), `likely` each cell's posterior over the nodes of `case`, and `counts` (recalled and cleared,
    cells), at their effective size.
    """

    terms: np.ndarray
    case: np.ndarray
    likely: np.ndarray
    counts: np.ndarray

    def expand(self, slope: float, point: np.ndarray) -> Expansion:
        """The log-likelihood, with Fisher's information for its curvature."""
        chance = expit((self.terms @ point)[:, None] + slope * self.case)
        recall = np.einsum("cn,cn->c", chance, self.likely).clip(1e-12, 1 - 1e-12)
        rise = np.einsum("cn,cn->c", chance * (1 - chance), self.likely)
        (recalled, cleared), variance = self.counts, recall * (1 - recall)
        information = (self.terms.T * (recalled + cleared) * rise**2 / variance) @ self.terms
        gradient = (recalled / recall - cleared / (1 - recall)) * rise @ self.terms
        return Expansion(recalled @ np.log(recall) + cleared @ np.log1p(-recall), gradient, -information)


def _cells(posterior: Posterior, kind: int, seats: np.ndarray, double: np.ndarray, counts: np.ndarray) -> _Cells:
    """Bin the episodes: `seats` is (flagger and partner, episodes), `counts` (recalled and cleared, episodes)."""
    typical = typical_effects(posterior)[:, kind].mean()
    leniency = posterior.effects[:, kind].mean(axis=0) - typical
    bins = np.rint((leniency - leniency.min()) / (np.ptp(leniency) or 1) * (_BINS - 1)).astype(int)
    cell, example = distinct_rows([*bins[seats], double])
    one, other = (np.bincount(cell, seat) / np.bincount(cell) for seat in leniency[seats])
    both, (case, weights) = double[example], cases(typical, posterior.sigma[:, kind].mean(), _SLOPES[-1])
    skill = np.zeros(len(leniency)) if posterior.skill is None else posterior.skill.mean(axis=0)

    def flags(lenient: np.ndarray, seat: np.ndarray) -> np.ndarray:
        """The chance that the mean reader in this seat of each cell flags each node, (cells, nodes)."""
        flag, skilled = flag_chance(lenient[:, None], 1, case), np.bincount(cell, skill[seat]) / np.bincount(cell)
        return (flag + skilled[:, None] * skill_slope(flag, case, weights)).clip(0, 1)

    partner = flags(other, seats[1])
    likely = flags(one, seats[0]) * np.where(both[:, None], partner, 1 - partner) * weights + 1e-300
    likely /= likely.sum(axis=1, keepdims=True)
    terms, used = (
        np.column_stack([np.ones(len(one)), both, (one + other) / 2, (one - other) * ~both]),
        likely.max(axis=0) > 1e-7,
    )
    return _Cells(terms, case[used], likely[:, used], np.array([np.bincount(cell, count) for count in counts]))


def _draw(
    cells: _Cells,
    slope_prior: np.ndarray,
    centre: np.ndarray,
    sds: np.ndarray,
    shares: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draws of the slope and the four terms, (draws, 5). The terms' prior is a mixture of normals around `centre`."""
    point, parts, widest = centre, [], sds.max(axis=0) ** -2
    for slope, chance in zip(_SLOPES, slope_prior, strict=True):
        penalised = with_prior(partial(cells.expand, slope), centre, widest)
        point, _ = maximise(penalised, point, centre - CERTAIN, centre + CERTAIN)
        (value, gradient, hessian), off = cells.expand(slope, point), point - centre
        for sd, share in zip(sds, shares, strict=True):
            covariance, pull = np.linalg.inv(np.diag(sd**-2) - hessian), gradient - off / sd**2
            peak = value - (off / sd) @ (off / sd) / 2 + pull @ covariance @ pull / 2
            evidence = peak + np.linalg.slogdet(covariance)[1] / 2 + np.log(chance * share / sd.prod())
            parts.append((evidence, slope, point + covariance @ pull, np.linalg.cholesky(covariance)))
    evidences, slopes, means, roots = map(np.array, zip(*parts, strict=True))
    chosen = rng.choice(len(parts), draws, p=softmax(evidences))
    terms = means[chosen] + (roots[chosen] @ rng.standard_normal((draws, len(centre), 1)))[..., 0]
    return np.column_stack([slopes[chosen], terms])


def fit_decisions(
    cohort: Cohort, reads: Reads, posterior: Posterior, counts: list | None, rng: np.random.Generator
) -> Decisions | None:
    """Fit the final decision on the episodes that two identified readers read; `counts` are `programme.final_recalls`.

    What the programme's rule does not send to an arbiter, or what is always decided one way, keeps a constant chance.
    """
    pairs = [positions for positions in reads.by_case() if positions.shape[1] == 2]
    if counts is None or not pairs:
        return None
    coefficients = Decisions.constant(np.array(counts), len(posterior), rng).coefficients
    by_rule = (1, 2) if cohort.info.arbitration == "any_recall" else (1,)
    judged = [flags for flags in by_rule if (np.abs(coefficients[:, :, flags, 0]) != CERTAIN).any()]
    positions = pairs[0][np.isin(reads.recall[pairs[0]].sum(axis=1), judged)]
    flagged, episode = reads.recall[positions], reads.episode[positions[:, 0]]
    seats = reads.reader[np.where(flagged[:, 0], positions.T, positions.T[::-1])]
    final, weight = cohort.episodes["final_recall"].to_numpy()[episode], reads.weight[episode]
    sampled = cohort.episodes["weight"].to_numpy()[episode]
    prior = _SLOPE_PRIOR, np.zeros(4), _PRIOR_SDS, _PRIOR_SHARES
    for kind in (1, 0):
        decided = (final != NO_READ) & (reads.cancer[episode] == (kind == 0))
        if not decided.any():
            continue
        weights = sampled[decided]
        effective = weight[decided] * kish(weights.sum(), (weights**2).sum()) / weights.sum()
        outcomes = effective * [final[decided], 1 - final[decided]]
        cells = _cells(posterior, kind, seats[:, decided], flagged[decided].all(axis=1), outcomes)
        slope, intercept, double, leniency, gap = _draw(cells, *prior, len(posterior), rng).T
        for flags in judged:
            terms = intercept + double * (flags == 2), slope, leniency, gap * (flags == 1)
            coefficients[:, kind, flags] = np.column_stack(terms)
        near = np.exp(-((_SLOPES[:, None] - slope) ** 2) / (2 * _CARRIED_SLOPE**2)).mean(axis=1) * np.gradient(_SLOPES)
        prior = near, np.array([0, 0, leniency.mean(), gap.mean()]), _CARRIED_SDS, np.ones(1)
    return Decisions(coefficients)
