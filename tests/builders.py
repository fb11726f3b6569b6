"""Small cohorts with a known truth."""

from itertools import combinations
from statistics import NormalDist

import numpy as np
import pandas as pd

from doubleread.cohort import NO_READ, Cohort, CohortInfo
from doubleread.config.vocabulary import OUTCOMES
from doubleread.papers.cohorts.assemble import double_read_cohort
from doubleread.readers.model import ReaderModel
from doubleread.readers.model_file import FittedReaders
from doubleread.readers.patterns import Reads


def random_readers(count, rng, sigma=(8.0, 5.0), spread=(0.3, 0.18), correlation=0.4):
    """Readers with a TPR near 76% and an FPR near 4.5%."""
    v, e = rng.standard_normal((2, count))
    standard = [0.7 + spread[0] * (correlation * v + np.sqrt(1 - correlation**2) * e), -1.7 + spread[1] * v]
    sigma = np.array(sigma)
    names = tuple(f"R{number:03d}" for number in range(count))
    return ReaderModel(names, np.array(standard) * np.sqrt(sigma**2 + 2.9)[:, None], sigma)


def all_pairs(count):
    return np.array(list(combinations(range(count), 2)))


def read_cases(truth, teams, cancers, others, rng):
    """Equations 1 and 2, literally: each case goes to one of the `teams`, (teams, readers of a case)."""
    kind = np.repeat([0, 1], [cancers, others])
    readers = teams[rng.integers(len(teams), size=len(kind))]
    logit = truth.effects[kind[:, None], readers] + (truth.sigma[kind] * rng.standard_normal(len(kind)))[:, None]
    recalls = rng.logistic(size=readers.shape) < logit
    episode = np.repeat(np.arange(len(kind)), readers.shape[1])
    return Reads(truth.readers, episode, readers.ravel(), recalls.ravel(), kind == 0, np.ones(len(kind)))


def cohort_of(reads, **columns):
    """A double-read cohort in which the arbiter is always right."""
    readers, recalls = reads.reader.reshape(-1, 2), reads.recall.reshape(-1, 2).astype(np.int8)
    disagreed = recalls[:, 0] != recalls[:, 1]
    columns = {
        "outcome": pd.Categorical(np.where(reads.cancer, "screen_detected", "normal"), OUTCOMES),
        "recall_3": np.where(disagreed, reads.cancer, NO_READ).astype(np.int8),
        "final_recall": np.where(disagreed, reads.cancer, recalls[:, 0]).astype(np.int8),
        "arbitrated": disagreed,
        "development": False,
        "in_pathways": False,
    } | columns
    return double_read_cohort(CohortInfo("test"), columns, reads.names, readers, recalls)


def fitted_readers(posterior, model=None, **changes):
    facts = {"cohort": "test", "synthetic": True, "prevalence": 0.01, "arbitration": "disagreements"}
    facts |= {"estimator": "shrunk", "sites": {}, "pools": {}, "final_recalls": None, "cautions": []}
    return FittedReaders(model=model or posterior.point(), posterior=posterior, **facts | changes)


def screening(clients, rng, prevalence=0.02, arbitration="disagreements", readers=6):
    """A scored cohort in which women come one to three times, and look alike each time to readers and AI."""
    client = np.repeat(np.arange(clients), rng.integers(1, 4, clients))
    n = len(client)
    cancer = rng.random(n) < prevalence
    look = np.where(cancer, 2.6, 0) + 0.8 * rng.standard_normal(clients)[client] + 0.6 * rng.standard_normal(n)
    first = rng.integers(readers, size=n)
    seats = np.column_stack([first, (first + rng.integers(1, readers, n)) % readers])
    recalls = look[:, None] + 0.6 * rng.standard_normal((n, 2)) > np.linspace(1.7, 2.3, readers)[seats]
    arbitrated = recalls.any(axis=1) if arbitration == "any_recall" else recalls[:, 0] != recalls[:, 1]
    third = look + 0.6 * cancer + 0.5 * rng.standard_normal(n) > 1.7
    final = np.where(arbitrated, third, recalls[:, 0])
    outcome = np.select([cancer & final, cancer, final], ["screen_detected", "interval", "benign"], "normal")
    columns = {
        "outcome": pd.Categorical(outcome, OUTCOMES),
        "recall_3": np.where(arbitrated, third, NO_READ).astype(np.int8),
        "final_recall": final.astype(np.int8),
        "arbitrated": arbitrated,
        "development": client % 3 == 0,
        "in_pathways": True,
        "client": client,
        "score:ai": 0.7 * look + 0.7 * cancer + 0.7 * rng.standard_normal(n),
    }
    names = tuple(f"R{number}" for number in range(readers))
    info = CohortInfo("test", arbitration=arbitration)
    return double_read_cohort(info, columns, names, seats, recalls.astype(np.int8))


def two_scores(cancers, correlation, rng, others=1000):
    """Binormal scores, and the true lead of the second in AUC. The more alike they are, the smaller it is."""
    cancer, own = np.arange(cancers + others) < cancers, np.sqrt(1 - correlation**2)
    first, second = rng.standard_normal((2, len(cancer)))
    shifts = 2, 2 + 0.4 * own
    scores = {
        "score:ai": first + shifts[0] * cancer,
        "score:other": correlation * first + own * second + shifts[1] * cancer,
    }
    low, high = (NormalDist().cdf(shift / np.sqrt(2)) for shift in shifts)
    return pd.DataFrame({"cancer": cancer, "weight": 1.0, **scores}), high - low


def with_columns(cohort, **columns):
    return Cohort(cohort.info, cohort.episodes.assign(**columns), cohort.reads)
