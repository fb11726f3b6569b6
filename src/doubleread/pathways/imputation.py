"""The arbiter's decision, or the extra read, where none was recorded."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.settings import Arbiter, ArbiterRates
from doubleread.pathways.arbiter_model import ArbiterModel, chance_of_recall, places, stratum_of
from doubleread.pathways.records import Kinds, Records
from doubleread.pathways.routes import IMPUTED, RECORDED_RECALLS, STAND_IN_RECALL
from doubleread.pathways.sample import BINS, Sample
from doubleread.stats.intervals import wilson

Imputer = Arbiter | Literal["modelled_halved", "modelled_doubled"]
# No record says whether an arbiter treats an AI's flag like a colleague's, so the modelled odds are varied.
MODELLED: dict[Imputer, float] = {"modelled": 1, "modelled_halved": 0.5, "modelled_doubled": 2}
_NAMED_RATES = {
    "always_recall": ArbiterRates(cancer=1, no_cancer=1),
    "never_recall": ArbiterRates(cancer=0, no_cancer=0),
}


def arbiter_label(arbiter: Imputer) -> str:
    return arbiter if isinstance(arbiter, str) else f"rates({arbiter.cancer:g} {arbiter.no_cancer:g})"


class Imputation(NamedTuple):
    """An imputed arbiter's recall `rates`, (rows, kinds), and the limits on them, (kinds,)."""

    rates: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def fixing(self, kinds: np.ndarray, rate: float) -> "Imputation":
        return Imputation(*(np.where(kinds, rate, each) for each in self))


@dataclass(frozen=True)
class RecordedArbiters:
    """The weight of the recorded arbitrations, and of those that recalled, (rows, kinds) each.

    `squares`, (kinds,), is the sum of their squared weights in the sample, which is row 0. `extra` has the same
    for the extra reads. In a pathway that has those, they go before the arbitrations for what the programme cleared.
    """

    kinds: Kinds
    seen: np.ndarray
    recalled: np.ndarray
    squares: np.ndarray
    extra: "RecordedArbiters | None" = None

    @classmethod
    def of(cls, records: Records, totals: np.ndarray, squares: np.ndarray | None = None) -> "RecordedArbiters":
        """From the weight of each pattern, (rows, patterns), and where weights vary the sum of their squares."""
        squares = totals[0] if squares is None else squares

        def among(asked: np.ndarray, recalled: np.ndarray) -> "RecordedArbiters":
            by_kind = records.by_kind
            return cls(records.kinds, by_kind(totals * asked), by_kind(totals * recalled), by_kind(squares * asked))

        extra = among(records.extra != NO_READ, records.extra == 1)
        return replace(among(records.asked, records.arbiter_recalled), extra=extra)

    def first(self, rows: int) -> "RecordedArbiters":
        return replace(
            self, seen=self.seen[:rows], recalled=self.recalled[:rows], extra=self.extra and self.extra.first(rows)
        )

    def alike(self, arbiter: Imputer) -> np.ndarray:
        """The kinds that share a rate under `by_outcome` or `pooled`, (kinds, kinds)."""
        key = self.kinds.outcome if arbiter == "by_outcome" else self.kinds.cancer
        return key[:, None] == key

    def rates(self, arbiter: Imputer) -> np.ndarray:
        """The imputed arbiter's recall rate, (rows, kinds). NaN means that the replaced reader's read stands in.

        With no recorded arbitration to go by, `by_outcome` falls back on `pooled`, and that on `other_reader`.
        """
        arbiter = _NAMED_RATES.get(arbiter, arbiter) if isinstance(arbiter, str) else arbiter
        if isinstance(arbiter, ArbiterRates):
            return np.broadcast_to(np.where(self.kinds.cancer, arbiter.cancer, arbiter.no_cancer), self.seen.shape)
        if arbiter == "other_reader":
            return np.full(self.seen.shape, np.nan)
        seen, recalled = self.seen @ self.alike(arbiter), self.recalled @ self.alike(arbiter)
        fallback = self.rates("pooled" if arbiter == "by_outcome" else "other_reader")
        return np.divide(recalled, seen, out=fallback, where=seen > 0)

    def imputation(self, arbiter: Imputer, level: float = 0.95, extra: bool = False) -> Imputation:
        """Those rates, with Wilson limits on the ones that are estimated.

        Three recorded arbiters who all cleared give a rate of 0 in every replicate, which is no proof of 0. With no
        record at all, the limits are 0 and 1.
        """
        if extra and self.extra:
            own = ~self.kinds.recalled & (self.extra.seen[0] @ self.alike("pooled") > 0)
            both = zip(self.extra.imputation(arbiter, level), self.imputation(arbiter, level), strict=True)
            return Imputation(*(np.where(own, *each) for each in both))
        rates = self.rates(arbiter)
        if arbiter not in ("by_outcome", "pooled"):
            return Imputation(rates, rates[0], rates[0])
        outcome = self.alike("by_outcome")
        per_weight = (self.seen[0] @ outcome) / np.maximum(self.squares @ outcome, 1e-300)
        effective = (self.seen[0] * per_weight) @ self.alike(arbiter)
        low, high = wilson(np.nan_to_num(rates[0]), effective, level)
        return Imputation(rates, np.where(effective > 0, low, 0), np.where(effective > 0, high, 1))


def mean_rates(
    sample: Sample,
    score: str,
    model: ArbiterModel,
    arbiters: Iterable[Imputer],
    key: np.ndarray,
    keys: int,
    extra: bool = False,
) -> np.ndarray:
    """Each arbiter's recall rate, or NaN, among the episodes of each `key` and pattern: (arbiters, keys, patterns)."""
    records, patterns = sample.records, np.arange(len(sample.records))
    by_bin = sample.totals(BINS * key.astype(np.int64) + sample.bins[score], BINS * keys).reshape(keys, BINS, -1)
    recorded, weight = RecordedArbiters.of(records, by_bin.sum(axis=(0, 1))[None]), by_bin.sum(axis=1)
    place = places(records, patterns, stratum_of(records, patterns, np.arange(BINS)[:, None]), extra)
    log_odds = (np.append(model.log_odds, model.extra.log_odds) if extra else model.log_odds)[place]

    def rates(arbiter: Imputer) -> np.ndarray:
        if arbiter not in MODELLED:
            return np.broadcast_to(recorded.imputation(arbiter, extra=extra).rates[0, records.kind], weight.shape)
        return np.einsum("kbp,bp->kp", by_bin, chance_of_recall(log_odds, MODELLED[arbiter])) / weight.clip(1e-300)

    return np.array([rates(arbiter) for arbiter in arbiters])


def imputed_recalls(effect: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """From effects, (..., EFFECTS, n), and the imputed arbiter's rates, (..., n)."""
    return np.where(np.isnan(rates), effect[..., STAND_IN_RECALL, :], effect[..., IMPUTED, :] * rates)


def recalls(effect: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """All expected recalls, recorded and imputed."""
    recorded = [effect[..., row, :] for row in RECORDED_RECALLS]
    return sum(recorded[1:], recorded[0]) + imputed_recalls(effect, rates)
