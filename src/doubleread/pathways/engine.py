"""Replay pathways on a set of episodes: exact expectations, in the sample and in its bootstrap replicates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from doubleread.cohort import NO_READ
from doubleread.config.settings import Arbiter, Costs
from doubleread.pathways.imputation import Imputation, RecordedArbiters, by_outcome, recalls, recorded_recalls
from doubleread.pathways.records import Sample
from doubleread.pathways.routes import ARBITRATIONS, EFFECTS, IMPUTED, READS, route_effects
from doubleread.stats.counting import distinct_rows
from doubleread.stats.resampling import resampled_cells

CURRENT = "current"


@dataclass(frozen=True)
class Plan:
    """A pathway laid over a set of episodes.

    `bands` is each episode's band, (1, episodes); or (2, episodes) where it depends on which reader is kept.
    """

    routes: tuple[str, ...]
    bands: np.ndarray
    arbiter: Arbiter = "other_reader"

    def take(self, rows: np.ndarray) -> "Plan":
        return replace(self, bands=self.bands[:, rows])

    @classmethod
    def everywhere(cls, route: str, episodes: int) -> "Plan":
        return cls((route,), np.zeros((1, episodes), dtype=np.int8))


@dataclass(frozen=True)
class Replay:
    """Pathways on the same episodes. On each leading axis, row 0 is the sample and the rest are its replicates.

    A cell is the episodes that share a pattern of records and a band in every pathway. `cell_effects` holds each
    pathway's (EFFECTS, cells), and `effects` its totals, (rows, EFFECTS, outcomes). `size` is (rows, outcomes).
    `effective` is the effective number of cancers, of non-cancers and of both, and `arbiters_per_weight`
    that of the recorded arbitrations of each outcome, for each unit of their weight.
    """

    arbiters: dict[str, Arbiter]
    recorded: RecordedArbiters
    size: np.ndarray
    effects: dict[str, np.ndarray]
    cell_outcome: np.ndarray
    cell_weight: np.ndarray
    cell_episodes: np.ndarray
    cell_effects: dict[str, np.ndarray]
    effective: tuple[float, float, float]
    arbiters_per_weight: np.ndarray
    without_ai: set[str]

    @property
    def cancer(self) -> np.ndarray:
        """Which outcomes count as cancer, (outcomes,)."""
        return self.recorded.cancer

    @property
    def pathways(self) -> list[str]:
        """The names of all but the current pathway."""
        return [name for name in self.effects if name != CURRENT]

    def rates(self, name: str, arbiter: Arbiter | None = None) -> np.ndarray:
        """The imputed rates under `arbiter`, or under the pathway's own, (rows, outcomes)."""
        return self.recorded.rates(arbiter or self.arbiters[name])

    def imputation(self, name: str, level: float, arbiter: Arbiter | None = None) -> Imputation:
        """Those rates with their limits."""
        return self.recorded.imputation(arbiter or self.arbiters[name], self.arbiters_per_weight, level)

    def recalls(self, name: str, rates: np.ndarray) -> np.ndarray:
        """Expected recalls, (rows, outcomes)."""
        effects = self.effects[name]
        return recalls(effects, rates) if effects[0, IMPUTED].any() else recorded_recalls(effects)

    def cell_recalls(self, name: str, rates: np.ndarray) -> np.ndarray:
        """The chance of recall of an episode in each cell of the sample, (cells,)."""
        return recalls(self.cell_effects[name], rates[0, self.cell_outcome])

    def metrics(self, name: str, costs: Costs | None = None, arbiter: Arbiter | None = None) -> dict[str, np.ndarray]:
        """Every measure of a pathway, (rows,) each."""
        recalled = self.recalls(name, self.rates(name, arbiter))
        tp, fp = recalled @ self.cancer, recalled @ ~self.cancer
        cancers, others = self.size @ self.cancer, self.size @ ~self.cancer
        episodes = cancers + others
        reads, arbitrations = (self.effects[name][:, row].sum(axis=1) for row in (READS, ARBITRATIONS))
        with np.errstate(invalid="ignore", divide="ignore"):
            metrics = {
                "tp": tp,
                "fp": fp,
                "fn": cancers - tp,
                "tn": others - fp,
                "sensitivity": tp / cancers,
                "specificity": 1 - fp / others,
                "detection_rate": tp / episodes,
                "recall_rate": (tp + fp) / episodes,
                "ppv": tp / (tp + fp),
                "human_reads": reads + arbitrations,
                "arbitrations": arbitrations,
                "assessments": tp + fp,
            }
        if costs:
            metrics["cost"] = (
                human_cost(costs, reads, arbitrations, tp + fp)
                + (name not in self.without_ai) * costs.ai_read * episodes
            )
        return metrics


def human_cost(costs: Costs, reads: np.ndarray, arbitrations: np.ndarray, assessments: np.ndarray) -> np.ndarray:
    return costs.read * reads + costs.arbitration * arbitrations + costs.assessment * assessments


def _cautious_size(weights: np.ndarray) -> float:
    """The number of episodes, had all the largest weight: a loss that was not seen may lie in that very stratum."""
    return float(weights.sum() / weights.max()) if len(weights) else 0.0


def _by_effect(totals: np.ndarray) -> np.ndarray:
    """The same array with each effect's replicates together in memory, which is how they are read."""
    return np.ascontiguousarray(totals.swapaxes(0, 1)).swapaxes(0, 1)


def replay(
    sample: Sample, plans: Mapping[str, Plan], replicates: int = 0, rng: np.random.Generator | None = None
) -> Replay:
    """Replay the `plans` and the current pathway. Replicates resample clients, each with all her episodes."""
    plans = {CURRENT: Plan.everywhere("standard", len(sample.pattern)), **plans}
    records, seats = sample.records, sample.programme.seats
    cell, example = distinct_rows([sample.pattern, *(bands for plan in plans.values() for bands in plan.bands)])
    pattern, cells = sample.pattern[example], len(example)

    cell_effects = {}
    for name, plan in plans.items():
        effects = route_effects(plan.routes, sample.programme, records)
        bands = np.broadcast_to(plan.bands[:seats, example], (seats, cells))
        cell_effects[name] = effects[np.arange(seats)[:, None], bands, :, pattern].mean(axis=0).T

    values, outcome = np.concatenate(list(cell_effects.values())).T, records.outcome[pattern]
    # Cells are sorted by outcome and then by pattern, so each outcome's and each pattern's are one slice.
    edges = np.searchsorted(outcome, np.arange(by_outcome(records).shape[1] + 1))
    present, starts = np.unique(pattern, return_index=True)

    def summed(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_pattern = np.zeros((len(weights), len(records)))
        by_pattern[:, present] = np.add.reduceat(weights, starts, axis=1)
        return by_pattern, np.stack([weights[:, part] @ values[part] for part in map(slice, edges, edges[1:])], axis=-1)

    weight = np.bincount(cell, sample.weight)
    chunks = [summed(weight[None])]
    if replicates and rng:
        chunks += map(summed, resampled_cells(cell, sample.weight, sample.client, cells, replicates, rng))
    by_pattern, totals = map(np.concatenate, zip(*chunks, strict=True))
    cancer, recorded = sample.cancer, RecordedArbiters.of(records, by_pattern)
    squares = np.bincount(sample.pattern, sample.weight**2, len(records)) * (records.arbiter != NO_READ)
    return Replay(
        arbiters={name: plan.arbiter for name, plan in plans.items()},
        recorded=recorded,
        arbiters_per_weight=recorded.seen[0] / np.maximum(squares @ by_outcome(records), 1e-300),
        size=by_pattern @ by_outcome(records),
        effects={name: _by_effect(totals[:, i * EFFECTS : (i + 1) * EFFECTS]) for i, name in enumerate(plans)},
        cell_outcome=outcome,
        cell_weight=weight,
        cell_episodes=np.bincount(cell),
        cell_effects=cell_effects,
        effective=(
            _cautious_size(sample.weight[cancer]),
            _cautious_size(sample.weight[~cancer]),
            _cautious_size(sample.weight),
        ),
        without_ai={name for name, plan in plans.items() if plan.routes in (("standard",), ("single",))},
    )
