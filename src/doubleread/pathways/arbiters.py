"""The ways to impute an arbiter's decision, or an extra read, where none was recorded. Each is an `Imputer`."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.pathway import Arbiter
from doubleread.pathways.arbiter_model import STRATA, chance_of_recall
from doubleread.pathways.records import Kinds, Records
from doubleread.pathways.routes import Routes
from doubleread.stats.intervals import wilson


class Imputation(NamedTuple):
    """An imputed arbiter's recall `rates`, (rows, kinds), and the limits on them, (kinds,).

    A rate of NaN means that the replaced reader's read stands in.
    """

    rates: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def exact(cls, rates: np.ndarray) -> "Imputation":
        return cls(rates, rates[0], rates[0])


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
        extra = self.extra and self.extra.first(rows)
        return replace(self, seen=self.seen[:rows], recalled=self.recalled[:rows], extra=extra)

    def alike(self, by: str) -> np.ndarray:
        """Which kinds share their `outcome`, or their class (`cancer`): (kinds, kinds)."""
        key = getattr(self.kinds, by)
        return key[:, None] == key

    def lacks(self, by: str) -> np.ndarray:
        """The kinds with no recorded decision among those that are alike to them."""
        return self.seen[0] @ self.alike(by) == 0


class Tallied(Protocol):
    """What an imputer needs of a `Tally`."""

    kind: np.ndarray

    def modelled(self, name: str, arbiter: "Modelled") -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(frozen=True)
class Imputer:
    """The plainest of them lets the replaced reader's read stand in. The others refine it."""

    label: str
    upheld: float = field(default=1, kw_only=True)  # the share of the recalls that stand, where only the AI flags

    def by_kind(self, recorded: RecordedArbiters, level: float = 0.95, extra: bool = False) -> Imputation:
        """Its rate for each kind of episode, in a pathway with `extra` reads or without."""
        return Imputation.exact(np.full(recorded.seen.shape, np.nan))

    def in_cells(self, tally: Tallied, name: str, by_kind: Imputation) -> tuple[Imputation, np.ndarray]:
        """What it imputes in the pathway of this `name`, and its rate in each of the tally's cells."""
        return by_kind, by_kind.rates[0, tally.kind]

    def in_strata(self, log_odds: np.ndarray, place: np.ndarray, by_pattern: np.ndarray) -> np.ndarray:
        """Its rate in each bin of the score and pattern, whose `place` in the model's `log_odds` is given."""
        return np.broadcast_to(by_pattern, place.shape)

    def in_search(self) -> tuple["Imputer", "Imputer", "Imputer"]:
        """Itself, and those who recall the fewest and the most, which a search must be sure of."""
        return self, self, self

    def range(self, routes: Routes) -> tuple["Imputer", ...]:
        """The arbiters under which a pathway with these routes must be safe."""
        simple = simple_arbiters(routes)
        return simple if self in (OTHER_READER, *simple) else (*simple, self)


@dataclass(frozen=True)
class Fixed(Imputer):
    """Recalls stated shares of the cancers and of the others."""

    cancer: float
    no_cancer: float

    def by_kind(self, recorded: RecordedArbiters, level: float = 0.95, extra: bool = False) -> Imputation:
        rates = np.where(recorded.kinds.cancer, self.cancer, self.no_cancer)
        return Imputation.exact(np.broadcast_to(rates, recorded.seen.shape))


@dataclass(frozen=True)
class Recorded(Imputer):
    """Recalls as often as the recorded arbiters did among episodes that are alike `by` outcome or class.

    With no recorded arbitration to go by, it does as its `fallback`.
    """

    by: str
    fallback: Imputer

    def by_kind(self, recorded: RecordedArbiters, level: float = 0.95, extra: bool = False) -> Imputation:
        """With Wilson's limits, which are 0 and 1 where there is no record at all.

        Three recorded arbiters who all cleared give a rate of 0 in every replicate, which is no proof of 0.
        """
        if extra and recorded.extra:
            by_extra_reader = ~recorded.kinds.recalled & ~recorded.extra.lacks("cancer")
            both = zip(self.by_kind(recorded.extra, level), self.by_kind(recorded, level), strict=True)
            return Imputation(*(np.where(by_extra_reader, *parts) for parts in both))
        alike, same_outcome = recorded.alike(self.by), recorded.alike("outcome")
        seen, recalled = recorded.seen @ alike, recorded.recalled @ alike
        rates = np.divide(recalled, seen, out=self.fallback.by_kind(recorded).rates, where=seen > 0)
        per_weight = (recorded.seen[0] @ same_outcome) / np.maximum(recorded.squares @ same_outcome, 1e-300)
        effective = (recorded.seen[0] * per_weight) @ alike
        low, high = wilson(np.nan_to_num(rates[0]), effective, level)
        return Imputation(rates, np.where(effective > 0, low, 0), np.where(effective > 0, high, 1))


@dataclass(frozen=True)
class Modelled(Imputer):
    """The arbiter of `arbiter_model.py`, with the odds of recall times `odds`.

    No record says whether an arbiter treats an AI's flag like a colleague's, so the odds are varied. The sceptical end
    of the range recalls half as many of the flags that only the AI raised, whether the decision is recorded or imputed.
    """

    odds: float

    def chance(self, log_odds: np.ndarray) -> np.ndarray:
        """From the model's log odds, (strata, ...), which an extra reader's may follow."""
        chance = chance_of_recall(log_odds, self.odds)
        if self.upheld < 1:
            no_reader_flagged = slice(0, int(np.prod(STRATA)), STRATA[-1])
            chance[no_reader_flagged] = self.upheld * np.nan_to_num(chance_of_recall(log_odds[no_reader_flagged], 1))
        return chance

    def in_cells(self, tally: Tallied, name: str, by_kind: Imputation) -> tuple[Imputation, np.ndarray]:
        rates, cell_rates = tally.modelled(name, self)
        return Imputation.exact(rates), cell_rates

    def in_strata(self, log_odds: np.ndarray, place: np.ndarray, by_pattern: np.ndarray) -> np.ndarray:
        return self.chance(log_odds)[place]

    def in_search(self) -> tuple[Imputer, Imputer, Imputer]:
        return MODELLED

    def range(self, routes: Routes) -> tuple[Imputer, ...]:
        return MODELLED


MODELLED = Modelled("modelled", 1), Modelled("modelled_halved", 0.5, upheld=0.5), Modelled("modelled_doubled", 2)
OTHER_READER, NEVER_RECALL = Imputer("other_reader"), Fixed("never_recall", 0, 0)
POOLED = Recorded("pooled", "cancer", OTHER_READER)
BY_OUTCOME = Recorded("by_outcome", "outcome", POOLED)
EXTREMES = Fixed("best_case", 1, 0), Fixed("worst_case", 0, 1)
_NAMED = (*MODELLED, OTHER_READER, NEVER_RECALL, Fixed("always_recall", 1, 1), POOLED, BY_OUTCOME)


def imputer(setting: Arbiter) -> Imputer:
    """The one that a pathway's `arbiter` names, or whose rates it states."""
    if isinstance(setting, str):
        return next(arbiter for arbiter in _NAMED if arbiter.label == setting)
    return Fixed(f"rates({setting.cancer:g} {setting.no_cancer:g})", setting.cancer, setting.no_cancer)


def stand_ins(routes: Routes) -> list[bool]:
    """For each route that imputes, whether it replaces a reader who can stand in. None can for an extra read."""
    return [route.replaces == "a reader" and not route.reads_extra for route in routes if route.imputes]


def simple_arbiters(routes: Routes) -> tuple[Imputer, ...]:
    """Three that err in known ways. Where nobody is replaced, no other reader can stand in."""
    nobody_replaced = stand_ins(routes) and not any(stand_ins(routes))
    return NEVER_RECALL if nobody_replaced else OTHER_READER, BY_OUTCOME, POOLED
