"""Replay pathways on a set of episodes: exact expectations, in the sample and in its bootstrap replicates.

Wherever an axis is called `rows`, row 0 is the sample and the rest are its replicates.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np

from doubleread.pathways.arbiter_model import ArbiterModel
from doubleread.pathways.arbiters import MODELLED, NEVER_RECALL, Imputation, Imputer, RecordedArbiters, simple_arbiters
from doubleread.pathways.imputation import imputed_recalls, recalls
from doubleread.pathways.metrics import Totals
from doubleread.pathways.records import Kinds
from doubleread.pathways.routes import ARBITRATIONS, READS, STANDARD, Route, Routes, has_extra_read, possible_changes
from doubleread.pathways.sample import Sample
from doubleread.pathways.tally import Tally, summing
from doubleread.stats.counting import distinct_rows
from doubleread.stats.resampling import resampled_cells

CURRENT = "current"
_SIDE_REPLICATES = 500


@dataclass(frozen=True)
class Plan:
    """A pathway laid over a set of episodes, with what it assumes.

    `bands` is each episode's band, (1, episodes); or (2, episodes) where it depends on which reader is kept. The
    modelled arbiter goes by the plan's `score`.
    """

    routes: Routes
    bands: np.ndarray
    score: str
    arbiter: Imputer
    found_share: float

    @property
    def arbiters(self) -> tuple[Imputer, ...]:
        """The arbiter's range, across which the pathway must be safe."""
        return self.arbiter.range(self.routes)

    @property
    def arbiters_shown(self) -> list[Imputer]:
        """The arbiter's range, and for comparison the modelled arbiter and the simple ones."""
        return list(dict.fromkeys([*self.arbiters, MODELLED[0], *simple_arbiters(self.routes)]))

    def shares(self, weight: np.ndarray) -> list[tuple[int, Route, float]]:
        """Each band that has episodes: its place, its route and its share. A route by lot comes as its parts."""
        shares = np.bincount(self.bands[0], weight, len(self.routes)) / weight.sum()
        return [
            (band, part, shares[band] * of_band)
            for band, route in enumerate(self.routes)
            for part, of_band in route.parts or [(route, 1)]
            if shares[band] * of_band
        ]

    def take(self, rows: np.ndarray) -> "Plan":
        return replace(self, bands=self.bands[:, rows])

    @classmethod
    def everywhere(cls, route: Route, sample: Sample, score: str) -> "Plan":
        return cls((route,), np.zeros((1, len(sample)), np.int8), score, NEVER_RECALL, 1)


@dataclass(frozen=True)
class Cells:
    """A cell is the episodes that share a pattern of records and a band in every pathway.

    `of_episode` is each episode's cell. `kind`, `weight` and `episodes` are (cells,). `size` is the weight of each
    kind, (rows, kinds), and `heaviest` the largest weight of one of its episodes, (kinds,).
    """

    kinds: Kinds
    of_episode: np.ndarray
    kind: np.ndarray
    weight: np.ndarray
    episodes: np.ndarray
    size: np.ndarray
    heaviest: np.ndarray

    def effective(self, kinds: np.ndarray) -> float:
        """The number of episodes of these kinds, had all the largest weight: an unseen loss may lie among those."""
        size = self.size[0] @ kinds
        return float(size and size / self.heaviest[kinds].max())


@dataclass(frozen=True, eq=False)
class Course:
    """What one pathway does under one imputed arbiter.

    `effects` are totals, (rows, EFFECTS, kinds), and `cell_recalls` the chance of recall of an episode in each cell
    of the sample. `can_gain` and `can_lose` say whether its routes could ever add to the programme's recalls, or
    drop one.
    """

    cells: Cells
    effects: np.ndarray
    imputation: Imputation
    cell_recalls: np.ndarray
    can_gain: bool
    can_lose: bool
    found_share: float
    upheld: float

    @cached_property
    def recalls(self) -> np.ndarray:
        """(rows, kinds)"""
        return recalls(self.effects, self.imputation.rates, self.upheld)

    @cached_property
    def imputed_recalls(self) -> np.ndarray:
        """The imputed arbiter's recalls in the sample at the low limit, the rate and the high limit, (3, kinds)."""
        rates, low, high = self.imputation
        return imputed_recalls(self.effects[0], np.array([low, rates[0], high]))

    @cached_property
    def totals(self) -> Totals:
        """(rows,) each."""
        reads, arbitrations = (self.effects[:, row] @ np.ones(len(self.cells.kinds)) for row in (READS, ARBITRATIONS))
        return Totals.of(self.cells.kinds, self.cells.size, self.recalls, reads, arbitrations, self.found_share)


@dataclass(frozen=True)
class Replay:
    """Pathways on the same episodes, the current one first, with a tally and the arbiter's `model` for each score.

    `changes` has the `can_gain` and `can_lose` of each pathway's `Course`.
    """

    plans: Mapping[str, Plan]
    cells: Cells
    tallies: dict[str, Tally]
    recorded: RecordedArbiters
    model: Callable[[str], ArbiterModel]
    changes: dict[str, tuple[bool, bool]]
    level: float
    _courses: dict[tuple[str, Imputer], Course] = field(default_factory=dict)

    @property
    def pathways(self) -> list[str]:
        """The names of all but the current pathway, and but those led by a `/`, which only serve to compare with."""
        return [name for name in self.plans if name != CURRENT and not name.startswith("/")]

    @property
    def side_replicates(self) -> int:
        """For analyses on the side, of which there are many and on which no verdict rests."""
        return min(len(self.cells.size) - 1, _SIDE_REPLICATES)

    @property
    def current(self) -> Course:
        return self.course(CURRENT)

    def course(self, name: str, arbiter: Imputer | None = None) -> Course:
        """A pathway under this `arbiter`, or under its own."""
        plan = self.plans[name]
        tally = self.tallies[plan.score]
        arbiter = (arbiter or plan.arbiter) if name in tally.imputing else NEVER_RECALL
        if (name, arbiter) not in self._courses:
            by_kind = arbiter.by_kind(self.recorded, self.level, has_extra_read(plan.routes))
            imputation, cell_rates = arbiter.in_cells(tally, name, by_kind)
            cell_recalls = recalls(tally.cell_effects[name], cell_rates, arbiter.upheld)[tally.own_cell]
            can_gain, can_lose = self.changes[name]
            self._courses[name, arbiter] = Course(
                self.cells,
                tally.effects[name],
                imputation,
                cell_recalls,
                can_gain,
                can_lose,
                plan.found_share,
                arbiter.upheld,
            )
        return self._courses[name, arbiter]


def replay(
    sample: Sample,
    plans: Mapping[str, Plan],
    replicates: int = 0,
    rng: np.random.Generator | None = None,
    level: float = 0.95,
    whole: Replay | None = None,
) -> Replay:
    """Replay the `plans` and the current pathway. Replicates resample clients, each with all her episodes.

    Arbiters are imputed from this sample's records, unless it is a part of a `whole`, with no fewer replicates.
    """
    first_score = next((plan.score for plan in plans.values()), next(iter(sample.bins)))
    plans, records = {CURRENT: Plan.everywhere(STANDARD, sample, first_score), **plans}, sample.records
    by_score: dict[str, dict[str, tuple[Routes, np.ndarray]]] = {}
    for name, plan in plans.items():
        by_score.setdefault(plan.score, {})[name] = plan.routes, plan.bands
    own_cells = {score: Tally.cells_of(sample, score, of_score) for score, of_score in by_score.items()}
    cell, example = distinct_rows(own_cell for own_cell, _ in own_cells.values())
    pattern, weight = sample.pattern[example], np.bincount(cell, sample.weight)
    model = whole.model if whole else cache(partial(ArbiterModel.of, sample))
    tallies = {
        score: Tally(
            sample,
            score,
            by_score[score],
            own_cell[example],
            own_example,
            model,
            whole.tallies[score] if whole else None,
        )
        for score, (own_cell, own_example) in own_cells.items()
    }

    to_patterns, chunks = summing(pattern, len(records)), []

    def add(weights: np.ndarray, rng: np.random.Generator | None = None) -> None:
        chunks.append((to_patterns @ weights).T)
        for tally in tallies.values():
            tally.add(weights, rng)

    add(weight[:, None])
    if replicates and rng:
        for chunk in resampled_cells(cell, sample.weight, sample.client, len(example), replicates, rng):
            add(chunk.T, rng)
    by_pattern, heaviest = np.concatenate(chunks), np.zeros(len(records.kinds))
    np.maximum.at(heaviest, records.kind[sample.pattern], sample.weight)
    cells = Cells(
        records.kinds, cell, records.kind[pattern], weight, np.bincount(cell), records.by_kind(by_pattern), heaviest
    )
    if whole:
        recorded = whole.recorded.first(len(cells.size))
        return Replay(
            plans,
            cells,
            tallies,
            recorded,
            model,
            whole.changes | dict.fromkeys(plans.keys() - whole.plans, (True, True)),
            level,
        )
    recorded = RecordedArbiters.of(records, by_pattern, np.bincount(sample.pattern, sample.weight**2, len(records)))
    taken = {name: [plan.routes[band] for band in np.unique(plan.bands[:, example])] for name, plan in plans.items()}
    changes = {name: possible_changes(tuple(routes), sample.programme, records) for name, routes in taken.items()}
    return Replay(plans, cells, tallies, recorded, model, changes, level)
