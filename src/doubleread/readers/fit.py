"""Maximum-likelihood fits of the reader model: the `paper` and `exact` estimators."""

from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from doubleread.cohort import Exclusion
from doubleread.errors import InputError
from doubleread.readers.likelihood import Likelihood, exact_likelihood, paper_likelihood, unpack
from doubleread.readers.model import ReaderModel
from doubleread.readers.patterns import Classes, Patterns, Reads
from doubleread.stats.newton import maximise

SIGMA_BOUNDS = (0.05, 50.0)
LOG_SIGMA_BOUNDS = np.log(SIGMA_BOUNDS)
_STANDARD_BOUND = 6.0


@dataclass(frozen=True)
class Fit:
    """A model, the reads that it rests on, and the log-likelihood of the cancers and of the non-cancers."""

    model: ReaderModel
    log_likelihood: np.ndarray
    reads: Reads
    exclusions: tuple[Exclusion, ...] = ()


def starting_point(patterns: Patterns) -> np.ndarray:
    """Probits of the readers' observed rates, and a sigma between a reader study's and a programme's."""
    recalls, reads = patterns.by_reader()
    overall = (recalls.sum() + 0.5) / (reads.sum() + 1)
    return np.array([*map(NormalDist().inv_cdf, (recalls + overall) / (reads + 1)), np.log(3)])


def maximum(likelihood: Likelihood, start: np.ndarray) -> tuple[np.ndarray, float]:
    """The best `theta` within the bounds on sigma, and the value there."""
    bound = np.full(len(start) - 1, _STANDARD_BOUND)
    low, high = LOG_SIGMA_BOUNDS
    return maximise(likelihood, start, np.append(-bound, low), np.append(bound, high))


def require_both_classes(classes: Classes) -> None:
    for label, patterns in zip(("cancer", "non-cancer"), classes, strict=True):
        if not any(block.readers.shape[1] > 1 for block in patterns.blocks):
            raise InputError(
                f"No {label} was read by two identified readers, so the reader model cannot be fitted. "
                "Check codes.outcome and the reader columns, or leave pairing out of `analyses`."
            )


def _fit(reads: Reads, usable_pairs: np.ndarray | None = None, exclusions: tuple[Exclusion, ...] = ()) -> Fit:
    classes = reads.patterns
    require_both_classes(classes)
    fitted = []
    for patterns in classes:
        likelihood = exact_likelihood(patterns) if usable_pairs is None else paper_likelihood(patterns, usable_pairs)
        theta, value = maximum(likelihood, starting_point(patterns))
        effects, sigma = unpack(theta)
        fitted.append((np.where(patterns.by_reader()[1] > 0, effects, np.nan), sigma, value))
    all_effects, sigmas, values = map(np.array, zip(*fitted, strict=True))
    return Fit(ReaderModel(reads.names, all_effects, sigmas), values, reads, exclusions)


def fit_exact(reads: Reads) -> Fit:
    """Maximise the true marginal likelihood, as `lme4::glmer(y ~ 0 + reader + (1 | case), binomial)` does."""
    return _fit(reads)


def _in_usable_pairs(reads: Reads, usable: np.ndarray) -> Reads:
    keep = np.zeros(len(reads.episode), dtype=bool)
    for positions in reads.by_case():
        for one, other in combinations(positions.T, 2):
            together = usable[reads.reader[one], reads.reader[other]]
            keep[one] |= together
            keep[other] |= together
    return reads.where(keep)


def _lost(reason: str, before: Reads, after: Reads) -> Exclusion:
    gone = before.was_read & ~after.was_read
    return Exclusion("pairing", reason, int(gone.sum()), int(before.cancer[gone].sum()))


def fit_paper(reads: Reads, min_pair_cancers: int) -> Fit:
    """Maximise equation 8 after the paper's exclusions: pairs with few cancers, readers with no or only recalls."""
    pairs = reads.where(reads.cancer[reads.episode]).patterns[0].tallies["either"]
    cancers = np.zeros((len(reads.names),) * 2)
    cancers[tuple(pairs.readers.T)] = pairs.cases
    usable = cancers + cancers.T >= min_pair_cancers
    kept = in_pairs = _in_usable_pairs(reads, usable)
    while len(kept.episode):
        recalls, totals = np.array([patterns.by_reader("cases") for patterns in kept.patterns]).swapaxes(0, 1)
        one_sided = ((recalls == 0) | (recalls == totals)).any(axis=0) & totals.any(axis=0)
        if not one_sided.any():
            break
        usable[one_sided] = usable[:, one_sided] = False
        kept = _in_usable_pairs(kept, usable)
    if not len(kept.episode):
        raise InputError(
            f"The `paper` estimator's exclusions leave no pair: it needs {min_pair_cancers} cancers a pair, and "
            "readers who both recalled and cleared. Set reader_model.estimator to shrunk, which excludes nobody."
        )
    exclusions = (
        _lost(f"pair with under {min_pair_cancers} cancers", reads, in_pairs),
        _lost("reader with no recalls or only recalls", in_pairs, kept),
    )
    return _fit(kept, usable, exclusions)
