"""The arbiter's decision where none was recorded."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.settings import Arbiter, ArbiterRates
from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.records import Records
from doubleread.pathways.routes import AI_RECALL, ARBITER_RECALL, IMPUTED, READER_RECALL, STAND_IN_RECALL
from doubleread.stats.intervals import wilson

_NAMED_RATES = {
    "always_recall": ArbiterRates(cancer=1, no_cancer=1),
    "never_recall": ArbiterRates(cancer=0, no_cancer=0),
}


def arbiter_label(arbiter: Arbiter) -> str:
    return arbiter if isinstance(arbiter, str) else f"rates({arbiter.cancer:g} {arbiter.no_cancer:g})"


def by_outcome(records: Records) -> np.ndarray:
    """Which outcome each pattern has, as a (patterns, outcomes) indicator."""
    return np.eye(len(OUTCOMES))[records.outcome]


class Imputation(NamedTuple):
    """An imputed arbiter's recall `rates`, (rows, outcomes), and the limits on them, (outcomes,)."""

    rates: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def fixing(self, outcomes: np.ndarray, rate: float) -> "Imputation":
        return Imputation(*(np.where(outcomes, rate, each) for each in self))


@dataclass(frozen=True)
class RecordedArbiters:
    """How many recorded arbitrations there are, and how many of them recalled, (..., outcomes) each.

    `cancer`, (outcomes,), marks the outcomes that count as cancer.
    """

    seen: np.ndarray
    recalled: np.ndarray
    cancer: np.ndarray

    @classmethod
    def of(cls, records: Records, totals: np.ndarray) -> "RecordedArbiters":
        """From the weight of each pattern, (..., patterns)."""
        outcome = by_outcome(records)
        seen, recalled = totals * (records.arbiter != NO_READ), totals * (records.arbiter == 1)
        return cls(seen @ outcome, recalled @ outcome, records.cancer @ outcome > 0)

    def rates(self, arbiter: Arbiter) -> np.ndarray:
        """The imputed arbiter's recall rate, (..., outcomes). NaN means that the replaced reader's read stands in.

        With no recorded arbitration to go by, `by_outcome` falls back on `pooled`, and that on `other_reader`.
        """
        arbiter = _NAMED_RATES.get(arbiter, arbiter) if isinstance(arbiter, str) else arbiter
        if isinstance(arbiter, ArbiterRates):
            return np.broadcast_to(np.where(self.cancer, arbiter.cancer, arbiter.no_cancer), self.seen.shape)
        if arbiter == "other_reader":
            return np.full(self.seen.shape, np.nan)
        same_class = self.cancer[:, None] == self.cancer
        with np.errstate(invalid="ignore"):
            pooled = (self.recalled @ same_class) / (self.seen @ same_class)
            return pooled if arbiter == "pooled" else np.where(self.seen > 0, self.recalled / self.seen, pooled)

    def imputation(self, arbiter: Arbiter, per_weight: np.ndarray, level: float) -> Imputation:
        """The rates in a sample (row 0) and its replicates, with Wilson limits on those that are estimated.

        Three recorded arbiters who all cleared give a rate of 0 in every replicate, which is no proof of 0. With no
        record at all, the limits are 0 and 1. `per_weight`, (outcomes,), turns weights into effective numbers.
        """
        rates = self.rates(arbiter)
        if arbiter not in ("by_outcome", "pooled"):
            return Imputation(rates, rates[0], rates[0])
        seen = self.seen[0] * per_weight
        seen = seen if arbiter == "by_outcome" else seen @ (self.cancer[:, None] == self.cancer)
        low, high = wilson(np.nan_to_num(rates[0]), seen, level)
        return Imputation(rates, np.where(seen > 0, low, 0), np.where(seen > 0, high, 1))


def imputed_recalls(effect: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """From effects, (..., EFFECTS, n), and the imputed arbiter's rates, (..., n)."""
    return np.where(np.isnan(rates), effect[..., STAND_IN_RECALL, :], effect[..., IMPUTED, :] * rates)


def recorded_recalls(effect: np.ndarray) -> np.ndarray:
    return effect[..., AI_RECALL, :] + effect[..., READER_RECALL, :] + effect[..., ARBITER_RECALL, :]


def recalls(effect: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """All expected recalls, recorded and imputed."""
    return recorded_recalls(effect) + imputed_recalls(effect, rates)
