"""Replay pathways on a set of episodes: exact expectations, in the sample and in its bootstrap replicates.

Wherever an axis is called `rows`, row 0 is the sample and the rest are its replicates.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from doubleread.config.settings import Arbiter
from doubleread.pathways.imputation import Imputation, RecordedArbiters, imputed_recalls, recalls
from doubleread.pathways.metrics import Totals
from doubleread.pathways.records import Kinds
from doubleread.pathways.routes import ARBITRATIONS, EFFECTS, READS, STANDARD, Route, Routes, route_effects
from doubleread.pathways.sample import Sample
from doubleread.stats.counting import distinct_rows
from doubleread.stats.resampling import resampled_cells

CURRENT = "current"


@dataclass(frozen=True)
class Plan:
    """A pathway laid over a set of episodes.

    `bands` is each episode's band, (1, episodes); or (2, episodes) where it depends on which reader is kept.
    """

    routes: Routes
    bands: np.ndarray
    arbiter: Arbiter = "other_reader"

    def take(self, rows: np.ndarray) -> "Plan":
        return replace(self, bands=self.bands[:, rows])

    @classmethod
    def everywhere(cls, route: Route, episodes: int) -> "Plan":
        return cls((route,), np.zeros((1, episodes), dtype=np.int8))


@dataclass(frozen=True)
class Cells:
    """A cell is the episodes that share a pattern of records and a band in every pathway.

    `kind`, `weight` and `episodes` are (cells,). `size` is the weight of each kind, (rows, kinds), and `heaviest`
    the largest weight of one of its episodes, (kinds,).
    """

    kinds: Kinds
    kind: np.ndarray
    weight: np.ndarray
    episodes: np.ndarray
    size: np.ndarray
    heaviest: np.ndarray

    def effective(self, kinds: np.ndarray) -> float:
        """The number of episodes of these kinds, had all the largest weight: an unseen loss may lie among those."""
        size = self.size[0] @ kinds
        return float(size and size / self.heaviest[kinds].max())


@dataclass(frozen=True)
class Course:
    """What one pathway does under one imputed arbiter, from its `effects` by kind and by cell (see `Replay`)."""

    cells: Cells
    effects: np.ndarray
    cell_effects: np.ndarray
    imputation: Imputation

    @cached_property
    def recalls(self) -> np.ndarray:
        """(rows, kinds)"""
        return recalls(self.effects, self.imputation.rates)

    @cached_property
    def cell_recalls(self) -> np.ndarray:
        """The chance of recall of an episode in each cell of the sample, (cells,)."""
        return recalls(self.cell_effects, self.imputation.rates[0, self.cells.kind])

    @cached_property
    def imputed_recalls(self) -> np.ndarray:
        """The imputed arbiter's recalls in the sample at the low limit, the rate and the high limit, (3, kinds)."""
        rates, low, high = self.imputation
        return imputed_recalls(self.effects[0], np.array([low, rates[0], high]))

    @cached_property
    def totals(self) -> Totals:
        """(rows,) each."""
        reads, arbitrations = self.effects[:, READS].sum(axis=1), self.effects[:, ARBITRATIONS].sum(axis=1)
        return Totals.of(self.cells.kinds, self.cells.size, self.recalls, reads, arbitrations)


@dataclass(frozen=True)
class Replay:
    """Pathways on the same episodes, the current one first.

    Each pathway has its `effects` totalled by kind, (rows, EFFECTS, kinds), and its `cell_effects` for one episode
    of each cell, (EFFECTS, cells).
    """

    plans: Mapping[str, Plan]
    cells: Cells
    effects: dict[str, np.ndarray]
    cell_effects: dict[str, np.ndarray]
    arbiters: RecordedArbiters
    level: float

    @property
    def pathways(self) -> list[str]:
        """The names of all but the current pathway."""
        return [name for name in self.plans if name != CURRENT]

    def course(self, name: str, arbiter: Arbiter | None = None) -> Course:
        """A pathway under this `arbiter`, or under its own."""
        imputation = self.arbiters.imputation(arbiter or self.plans[name].arbiter, self.level)
        return Course(self.cells, self.effects[name], self.cell_effects[name], imputation)

    @cached_property
    def current(self) -> Course:
        return self.course(CURRENT)


def _cell_effects(sample: Sample, plan: Plan, example: np.ndarray) -> np.ndarray:
    """A plan's effect on the episodes at `example`, averaged over the readers who may be kept, (EFFECTS, cells)."""
    by_seat = route_effects(plan.routes, sample.programme, sample.records)
    bands = np.broadcast_to(plan.bands[: len(by_seat), example], (len(by_seat), len(example)))
    pattern = sample.pattern[example]
    return np.mean([effects[band, :, pattern] for effects, band in zip(by_seat, bands, strict=True)], axis=0).T


def _sums_by(key: np.ndarray, keys: int, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`values`, (n, cells), times `weights`, (rows, cells), summed over the cells with each `key`: (n, rows, keys)."""
    by_cell = weights.T
    return np.stack([values[:, key == each] @ by_cell[key == each] for each in range(keys)], axis=-1)


def replay(
    sample: Sample,
    plans: Mapping[str, Plan],
    replicates: int = 0,
    rng: np.random.Generator | None = None,
    level: float = 0.95,
    arbiters: RecordedArbiters | None = None,
) -> Replay:
    """Replay the `plans` and the current pathway. Replicates resample clients, each with all her episodes.

    Arbiters are imputed from this sample's records, unless it is a part of one whose `arbiters` are given.
    """
    plans, records = {CURRENT: Plan.everywhere(STANDARD, len(sample)), **plans}, sample.records
    cell, example = distinct_rows([sample.pattern, *(bands for plan in plans.values() for bands in plan.bands)])
    pattern, weight = sample.pattern[example], np.bincount(cell, sample.weight)
    kind, kinds = records.kind[pattern], len(records.kinds)
    cell_effects = {name: _cell_effects(sample, plan, example) for name, plan in plans.items()}
    all_effects = np.concatenate(list(cell_effects.values()))

    def totalled(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_pattern = _sums_by(pattern, len(records), np.ones((1, len(example))), weights)
        return by_pattern, _sums_by(kind, kinds, all_effects, weights)

    chunks = [totalled(weight[None])]
    if replicates and rng:
        chunks += map(totalled, resampled_cells(cell, sample.weight, sample.client, len(example), replicates, rng))
    (by_pattern,), totals = (np.concatenate(parts, axis=1) for parts in zip(*chunks, strict=True))
    effects = totals.reshape(len(plans), EFFECTS, -1, kinds).swapaxes(1, 2)

    heaviest = np.zeros(kinds)
    np.maximum.at(heaviest, records.kind[sample.pattern], sample.weight)
    cells = Cells(records.kinds, kind, weight, np.bincount(cell), records.by_kind(by_pattern), heaviest)
    squares = np.bincount(sample.pattern, sample.weight**2, len(records))
    arbiters = arbiters or RecordedArbiters.of(records, by_pattern, squares)
    return Replay(plans, cells, dict(zip(plans, effects, strict=True)), cell_effects, arbiters, level)
