"""What an arbiter who was never asked would have said, learnt from those who were. docs/methods.md has the equations.

Within a class, a case looks suspicious by u ~ N(m(score), σ²). A reader flags it with chance F(u), and the arbiter
recalls it with chance F(a + b·u). How often two readers agree gives m and σ; the recorded arbitrations give a and b.
F lies between the normal curve and the logistic one, whose tails allow for more slips, and is fitted too.
A share of the cancers is hidden: people flag and recall those as they do healthy women with the same score.
An extra reader has a model of the same form, with an a and a b of their own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, ndtr, ndtri

from doubleread.cohort import NO_READ
from doubleread.pathways.records import Records
from doubleread.pathways.sample import BINS, UNSCORED, Sample
from doubleread.stats.newton import Expansion, maximise

LEAST_ARBITRATIONS = 10  # in a class; with fewer, it is not fitted
NOT_ASKED, CLEARED, RECALLED = range(3)
# A stratum is a class (cancer first), a bin of the score, and how many of the two readers flagged.
STRATA = (2, BINS, 3)

_U = np.linspace(-12, 12, 97)
_EDGES = np.concatenate([[-np.inf], (_U[1:] + _U[:-1]) / 2, [np.inf]])
_KINKS = np.array([-1.0, 0, 1, 2, 3])
# The parameters have independent normal priors, as (mean, SD). A reader's probit is a line in the score's normal
# rank, with a height, a slope and a change of slope at each kink.
_LINE = [(0, 2), (0.3, 0.7), *[(0, 0.25)] * len(_KINKS)]
_PRIOR = np.transpose([*_LINE, (0.3, 0.8), (0, 1.5), (0, 0.5), (0, 1.5)])
LOG_SIGMA, A, LOG_B, LOGIT_TAILS, HIDDEN = range(len(_LINE), len(_LINE) + 5)
# Cancers have two more, from `HIDDEN` on: the height and slope of the hidden share's log odds, in the same rank. The
# share is taken to lie between 1% and 27% at the middle cancer's score, and to fall as the score rises.
_HIDDEN_PRIOR = np.transpose([(-3, 1), (-1.2, 0.5)])
# The error in the log odds for cancers with a number of flags that was never put to the arbiter. It comes from the
# model's shape, so more episodes do not lessen it.
_EXTRAPOLATION_SD = 0.25
# The same people judge both classes, and cancers are few. So for them these two have priors around the others' fit.
_CARRIED_OVER, _CARRIED_SD = [LOG_B, LOGIT_TAILS], [0.2, 0.5]
# Until the extra reads show otherwise, an extra reader is taken to be roughly like the arbiter.
_LIKE_ARBITER, _LIKE_ARBITER_SD = [A, LOG_B], [0.7, 0.3]
_STEP = 1e-5


class Look(NamedTuple):
    """Whose decision is modelled: the arbiter's or an `extra` reader's, after so many `readers`."""

    readers: int = 2
    extra: bool = False


ARBITER = Look()


def _design(episodes: np.ndarray) -> np.ndarray:
    """The terms of that line for each bin, from the class's `episodes` in each, (BINS, terms)."""
    rank = ndtri((episodes.cumsum() - episodes / 2 + 0.5) / (episodes.sum() + 1))
    rank[UNSCORED] = 0
    return np.column_stack([np.ones(BINS), rank, np.maximum(rank[:, None] - _KINKS, 0)])


def _joint_chances(parameters: np.ndarray, design: np.ndarray, look: Look) -> np.ndarray:
    """The chance of each number of flags, of that number and a recall, and of that number and none, (3, BINS, 3)."""
    sigma, tails = np.exp(parameters[LOG_SIGMA]), expit(parameters[LOGIT_TAILS])

    def chance(u: np.ndarray) -> np.ndarray:
        return (1 - tails) * ndtr(u) + tails * expit(1.7 * u)

    mean = np.hypot(1, sigma) * (design @ parameters[:LOG_SIGMA])
    chance_of_u = np.diff(ndtr((_EDGES - mean[:, None]) / sigma))
    flag, clear, arbiter = chance(_U), chance(-_U), parameters[A] + np.exp(parameters[LOG_B]) * _U
    flags_given_u = np.array([clear**2, 2 * flag * clear, flag**2] if look.readers == 2 else [clear, 0 * flag, flag])
    # A flagged episode gets an extra read only after somebody has cleared it, who counts as one more reader.
    seen = flags_given_u * np.array([1 + 0 * clear, clear, clear]) if look.extra else flags_given_u
    given_u = np.array([flags_given_u, seen * chance(arbiter), seen * chance(-arbiter)])
    return chance_of_u @ given_u.swapaxes(1, 2) + 1e-14


def chances(
    parameters: np.ndarray, design: np.ndarray, look: Look = ARBITER, healthy: np.ndarray | None = None
) -> np.ndarray:
    """The log chance of each number of flags, and given that number the arbiter's log odds of recall, (2, BINS, 3).

    For cancers, `healthy` is the non-cancers' `ClassFit.joint`, which the hidden share of them follows.
    """
    joint = _joint_chances(parameters, design, look)
    if healthy is not None:
        hidden = expit(design[:, :2] @ parameters[HIDDEN:])[:, None]
        joint = (1 - hidden) * joint + hidden * healthy
    flags, recalls, clears = joint
    return np.log([flags, recalls / clears])


@dataclass(frozen=True)
class ClassFit:
    """The fit in one class, with what a change in its counts would do to it.

    `flags` and `log_odds` are those of `chances`, (BINS, 3), and `slopes` the derivatives of the latter, (BINS, 3,
    parameters). `influence` is how far one more episode moves the parameters, (BINS, 3, decisions, parameters), and
    `from_prior` how far the mean of each one's prior does, (parameters, parameters). `joint` is that of
    `_joint_chances`, for cases that are not hidden.
    """

    parameters: np.ndarray
    flags: np.ndarray
    log_odds: np.ndarray
    slopes: np.ndarray
    influence: np.ndarray
    from_prior: np.ndarray
    prior_sd: np.ndarray
    joint: np.ndarray

    @classmethod
    def of(
        cls, weight: np.ndarray, per_weight: float, prior: np.ndarray, look: Look, healthy: np.ndarray | None
    ) -> "ClassFit":
        """The posterior mode, by Fisher scoring. `weight` is (BINS, flags, decisions); `per_weight` makes it counts."""
        counts, (prior_mean, prior_sd) = weight * per_weight, prior
        episodes, asked = counts.sum(axis=2), counts[..., CLEARED] + counts[..., RECALLED]
        design, steps = _design(episodes.sum(axis=1)), _STEP * np.eye(len(prior_mean))
        steps = np.vstack([steps[0], steps[LOG_SIGMA:]])

        def expanded(parameters: np.ndarray) -> tuple[Expansion, np.ndarray, np.ndarray]:
            here = log_flags, log_odds = chances(parameters, design, look, healthy)
            moved = np.stack([chances(parameters + step, design, look, healthy) - here for step in steps], axis=-1)
            # Each term of the line moves a bin as its height does, times the term's value there.
            of_flags, of_odds = np.concatenate([moved[..., :1] * design[:, None], moved[..., 1:]], axis=-1) / _STEP
            recall, off_prior = expit(log_odds), (parameters - prior_mean) / prior_sd
            # The last axis of these two is the arbiter's decision: not asked, cleared, recalled.
            log_decision = np.stack([0 * recall, log_expit(-log_odds), log_expit(log_odds)], axis=-1)
            residual = np.stack([0 * recall, -recall, 1 - recall], axis=-1)
            scores = of_flags[:, :, None] + residual[..., None] * of_odds[:, :, None]
            expected_flags = episodes.sum(axis=1, keepdims=True) * np.exp(log_flags)
            information = (
                np.einsum("bf,bfp,bfq->pq", expected_flags, of_flags, of_flags)
                + np.einsum("bf,bfp,bfq->pq", asked * recall * (1 - recall), of_odds, of_odds)
                + np.diag(prior_sd**-2)
            )
            value = (counts * (log_flags[..., None] + log_decision)).sum() - off_prior @ off_prior / 2
            gradient = np.tensordot(counts, scores, 3) - off_prior / prior_sd
            return Expansion(value, gradient, -information), scores, of_odds

        reach = 6 * prior_sd
        mode, _ = maximise(lambda point: expanded(point)[0], prior_mean, prior_mean - reach, prior_mean + reach)
        at_mode, scores, slopes = expanded(mode)
        covariance, (log_flags, log_odds) = np.linalg.inv(-at_mode.hessian), chances(mode, design, look, healthy)
        scores[UNSCORED] = 0
        influence = per_weight * scores @ covariance
        from_prior, joint = covariance / prior_sd[:, None] ** 2, _joint_chances(mode, design, look)
        return cls(mode, np.exp(log_flags), log_odds, slopes, influence, from_prior, prior_sd, joint)


def stratum_of(records: Records, pattern: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """Numbered through `STRATA`."""
    place = (~records.cancer).astype(int)[pattern], bins, records.reads.sum(axis=0)[pattern]
    return np.ravel_multi_index(place, STRATA)


def strata(
    sample: Sample, score: str, rows: np.ndarray | slice = slice(None), extra: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The stratum of each of these episodes, and the arbiter's or the `extra` reader's decision on it.

    An arbiter's counts only where the programme's rule called for it: other episodes were referred for reasons that
    the reads don't show.
    """
    records, pattern = sample.records, sample.pattern[rows]
    by_rule = records.asked & sample.programme.calls_arbiter(*records.reads)
    decision = np.where(by_rule, CLEARED + records.arbiter_recalled, NOT_ASKED)
    if extra:
        decision = np.where(records.extra == NO_READ, NOT_ASKED, CLEARED + records.extra)
    return stratum_of(records, pattern, sample.bins[score][rows]), decision[pattern]


def places(records: Records, pattern: np.ndarray, stratum: np.ndarray, extra: bool) -> np.ndarray:
    """In a model's log odds, followed by those of its `extra`. Where a pathway has extra reads, those decide whatever
    the programme cleared.
    """
    return stratum + np.prod(STRATA) * (extra & ~records.final[pattern])


@dataclass(frozen=True)
class ArbiterModel:
    """The model for one score. `weight` is (*STRATA, decisions), and a class's fit None with too few arbitrations."""

    weight: np.ndarray
    fits: tuple[ClassFit | None, ...]
    sample: Sample
    score: str

    @classmethod
    def of(cls, sample: Sample, score: str, arbiter: "ArbiterModel | None" = None) -> "ArbiterModel":
        """The arbiter's model or, given that, the extra reader's."""
        look = Look(sample.programme.readers, extra=arbiter is not None)
        stratum, decision = strata(sample, score, extra=look.extra)
        weight, squares = (
            np.bincount(3 * stratum + decision, weights, 3 * np.prod(STRATA)).reshape(*STRATA, 3)
            for weights in (sample.weight, sample.weight**2)
        )
        weight[:, UNSCORED] = squares[:, UNSCORED] = 0
        asked, asked_squares = (total[..., CLEARED:].sum(axis=(1, 2, 3)) for total in (weight, squares))
        per_weight = asked / np.maximum(asked_squares, 1e-300)
        enough = asked * per_weight > LEAST_ARBITRATIONS - 1e-6

        def fit(side: int, others: ClassFit | None) -> ClassFit | None:
            prior, like = _PRIOR.copy(), arbiter.fits[side] if arbiter else None
            if like:
                prior[:, _LIKE_ARBITER] = like.parameters[_LIKE_ARBITER], _LIKE_ARBITER_SD
            if like and others and arbiter and arbiter.fits[1]:
                # One who is more reluctant than the arbiter to recall the healthy is likely to be so with cancers.
                prior[0, A] += others.parameters[A] - arbiter.fits[1].parameters[A]
            if others:
                prior[:, _CARRIED_OVER] = others.parameters[_CARRIED_OVER], _CARRIED_SD
                prior = np.hstack([prior, _HIDDEN_PRIOR])
            if not (enough[side] or like):
                return None
            to_counts = per_weight[side] or weight[side].sum() / squares[side].sum()
            return ClassFit.of(weight[side], to_counts, prior, look, others.joint if others else None)

        others = fit(1, None)
        return cls(weight, (fit(0, others), others), sample, score)

    @cached_property
    def extra(self) -> "ArbiterModel":
        return self.of(self.sample, self.score, self)

    @property
    def log_odds(self) -> np.ndarray:
        """The arbiter's log odds of recall in each stratum. NaN in a class that has no fit."""
        return np.ravel([fit.log_odds if fit else np.full(STRATA[1:], np.nan) for fit in self.fits])

    def refitted(self, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """`log_odds` for replicates of `weight`, (replicates, *STRATA, decisions), each one Newton step from the fit.

        No resampling shows how far the priors may be off, so each replicate draws their centres afresh, and an
        error of extrapolation.
        """
        shifts, carried = np.zeros((len(weights), *STRATA)), np.zeros((len(weights), len(_CARRIED_OVER)))
        for side in (1, 0):
            if fit := self.fits[side]:
                prior_means = fit.prior_sd * rng.standard_normal((len(weights), len(fit.prior_sd)))
                prior_means[:, _CARRIED_OVER] += carried
                moved = (
                    np.tensordot(weights[:, side] - self.weight[side], fit.influence, 3) + prior_means @ fit.from_prior
                )
                shifts[:, side] = np.tensordot(moved, fit.slopes, (1, 2))
                carried = moved[:, _CARRIED_OVER]
        never_asked = ~self.weight[0, ..., CLEARED:].any(axis=(0, 2))
        shifts[:, 0] += _EXTRAPOLATION_SD * rng.standard_normal((len(weights), 1, 1)) * never_asked
        return self.log_odds + shifts.reshape(len(weights), -1)


def chance_of_recall(log_odds: np.ndarray, factor: float) -> np.ndarray:
    """With the odds times this `factor`. Without a fit it is the widest range: 0 below a factor of 1, and 1 above.

    At a factor of 1 it is then NaN, for which the replaced reader's read stands in.
    """
    chance = expit(log_odds + np.log(factor))
    return chance if factor == 1 else np.nan_to_num(chance, nan=float(factor > 1))
