"""The totals of the pathways that go by one score, added up a chunk of replicates at a time."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from scipy import sparse

from doubleread.pathways.arbiter_model import STRATA, ArbiterModel, places, strata
from doubleread.pathways.arbiters import MODELLED, Modelled
from doubleread.pathways.routes import EFFECTS, IMPUTED, Routes, has_extra_read, route_effects
from doubleread.pathways.sample import Sample
from doubleread.stats.counting import distinct_rows

Banded = Mapping[str, tuple[Routes, np.ndarray]]


def summing(key: np.ndarray, keys: int) -> sparse.csr_array:
    """The matrix that sums the rows with each `key`, (keys, rows)."""
    return sparse.csr_array((np.ones(len(key)), (key, np.arange(len(key)))), shape=(keys, len(key)))


def _imputes(plans: Banded) -> list[str]:
    """Those with extra reads come last."""
    names = [name for name, (routes, _) in plans.items() if any(route.imputes for route in routes)]
    return sorted(names, key=lambda name: has_extra_read(plans[name][0]))


def _cell_effects(sample: Sample, routes: Routes, bands: np.ndarray, example: np.ndarray) -> np.ndarray:
    """The effect on the episodes at `example`, averaged over the readers who may be kept, (EFFECTS, cells)."""
    by_seat = route_effects(routes, sample.programme, sample.records)
    bands = np.broadcast_to(bands[: len(by_seat), example], (len(by_seat), len(example)))
    pattern = sample.pattern[example]
    return np.mean([effects[band, :, pattern] for effects, band in zip(by_seat, bands, strict=True)], axis=0).T


class Tally:
    """Each score has cells of its own, so that the work grows with the number of scores and not with their product.

    `own_cell` gives the own cell for each of the replay's, and `example` an episode of each own cell. A part of a
    sample takes its modelled arbiter from the tally of the `whole`.
    """

    @staticmethod
    def cells_of(sample: Sample, score: str, plans: Banded) -> tuple[np.ndarray, np.ndarray]:
        """Each episode's own cell and an example of each. They are sorted by kind."""
        bins = [sample.bins[score]] if _imputes(plans) else []
        bands = (banding for _, bands in plans.values() for banding in bands)
        return distinct_rows([sample.records.kind[sample.pattern], sample.pattern, *bins, *bands])

    def __init__(
        self,
        sample: Sample,
        score: str,
        plans: Banded,
        own_cell: np.ndarray,
        example: np.ndarray,
        model: Callable[[str], ArbiterModel],
        whole: "Tally | None",
    ) -> None:
        self.own_cell, self.imputing, self._whole = own_cell, _imputes(plans), whole
        self.kind = sample.records.kind[sample.pattern[example]]
        self.cell_effects = {name: _cell_effects(sample, *plan, example) for name, plan in plans.items()}
        self._edges = np.searchsorted(self.kind, np.arange(len(sample.records.kinds) + 1))
        stacked = np.vstack([*self.cell_effects.values()])
        self._occurs = stacked.any(axis=1)
        self._merging, self._all_effects = summing(own_cell, len(example)), stacked[self._occurs]
        self._effects: list[np.ndarray] = []
        self._chances: list[np.ndarray] = []
        self._modelled: dict[Modelled, list[np.ndarray]] = {arbiter: [] for arbiter in MODELLED}
        if self.imputing:
            self._extra = {name: has_extra_read(plans[name][0]) for name in self.imputing}
            self._models, self._places, self._imputed = [], {}, {}
            for extra in (False, True)[: 1 + any(self._extra.values())]:
                stratum, decision = strata(sample, score, example, extra)
                to_strata = summing(3 * stratum + decision, 3 * int(np.prod(STRATA)))
                self._models.append((model(score).extra if extra else model(score), to_strata))
                if names := [name for name in self.imputing if self._extra[name] == extra]:
                    self._places[extra] = places(sample.records, sample.pattern[example], stratum, extra)
                    self._imputed[extra] = np.array([self.cell_effects[name][IMPUTED] for name in names])

    def _by_kind(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`values`, (n, cells), times `weights`, (cells, rows), summed within each kind: (n, rows, kinds)."""
        parts = map(slice, self._edges, self._edges[1:])
        return np.stack([values[:, part] @ weights[part] for part in parts], axis=-1)

    def add(self, weights: np.ndarray, rng: np.random.Generator | None) -> None:
        """The weights of the replay's cells, (cells, rows): first the sample's, then with an `rng` its replicates'."""
        weights = self._merging @ weights
        self._effects.append(self._by_kind(self._all_effects, weights))
        if not self.imputing:
            return
        self._chances.append(self._next_chances(weights, rng))
        for chance, chunks in zip(self._chances[-1], self._modelled.values(), strict=True):
            parts = [self._by_kind(self._imputed[extra], weights * chance[at]) for extra, at in self._places.items()]
            chunks.append(np.concatenate(parts))

    def _next_chances(self, weights: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
        """The `chances` in the rows with these `weights`."""
        if self._whole:
            done = sum(chunk.shape[-1] for chunk in self._chances)
            return self._whole.chances[..., done : done + weights.shape[1]]
        by_model = [
            model.refitted((to_strata @ weights).T.reshape(-1, *STRATA, 3), rng) if rng else model.log_odds[None]
            for model, to_strata in self._models
        ]
        log_odds = np.hstack(by_model).T
        return np.array([arbiter.chance(log_odds) for arbiter in MODELLED])

    @cached_property
    def chances(self) -> np.ndarray:
        """Each modelled arbiter's chance of a recall, (arbiters, strata, rows)."""
        return np.concatenate(self._chances, axis=-1)

    @cached_property
    def effects(self) -> dict[str, np.ndarray]:
        """Each pathway's totals, (rows, EFFECTS, kinds)."""
        occurring = np.concatenate(self._effects, axis=1)
        totals = np.zeros((self._occurs.size, *occurring.shape[1:]))
        totals[self._occurs] = occurring
        by_pathway = totals.reshape(len(self.cell_effects), EFFECTS, *totals.shape[1:]).swapaxes(1, 2)
        return dict(zip(self.cell_effects, by_pathway, strict=True))

    def modelled(self, name: str, arbiter: Modelled) -> tuple[np.ndarray, np.ndarray]:
        """The recall rate of a modelled arbiter in this pathway: (rows, kinds) and (cells,)."""
        recalls = np.concatenate([chunk[self.imputing.index(name)] for chunk in self._modelled[arbiter]])
        rates = recalls / np.maximum(self.effects[name][:, IMPUTED], 1e-300)
        return rates, self._chances[0][MODELLED.index(arbiter), self._places[self._extra[name]], 0]
