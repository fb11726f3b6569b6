"""From the pathways in a config to thresholds for each device."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from doubleread.cohort import SCORE, Cohort
from doubleread.config.base import suggestion
from doubleread.config.settings import Costs, Pathway
from doubleread.errors import InputError
from doubleread.pathways.engine import Plan
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import Routes, routes_named
from doubleread.pathways.sample import Sample
from doubleread.pathways.search import Found, grid_size, search_thresholds
from doubleread.scores.thresholds import Lookup, Scores

NO_POINT = "no qualifying point"
SKIPPED = "needs development data"


def threshold_warnings(cohort: Cohort, pathways: dict[str, Pathway]) -> Iterator[str]:
    """Stated thresholds that lie outside the scores, as when one is a percentage and the other a fraction."""
    for score in cohort.scores:
        low, high = cohort.episodes[SCORE + score].agg(["min", "max"])
        for name, pathway in pathways.items():
            stated = pathway.thresholds.score if pathway.thresholds and pathway.score in (None, score) else None
            if outside := ", ".join(f"{each:g}" for each in stated or () if not low <= each < high):
                yield f'The pathway {name} has an empty band: "{score}" runs {low:g} to {high:g}, not to {outside}.'


@dataclass(frozen=True)
class Tuned:
    """A pathway for one AI score. `thresholds` is (devices, bands - 1), or None with the `obstacle` that says why."""

    pathway: Pathway
    score: str
    thresholds: np.ndarray | None
    found: Found | None = None
    obstacle: str = ""

    @property
    def routes(self) -> Routes:
        return routes_named(self.pathway.routes)

    @property
    def uses_development(self) -> bool:
        given = self.pathway.thresholds
        return self.pathway.searched or (given is not None and given.score is None)

    def plan(self, scores: Scores) -> Plan:
        assert self.thresholds is not None
        return Plan(self.routes, scores.bands(self.thresholds)[None], self.pathway.arbiter)


@dataclass
class Tuner:
    """Chooses thresholds on the development `episodes`, and on nothing else."""

    episodes: pd.DataFrame
    programme: Programme
    device_min_episodes: int
    costs: Costs | None = None
    _grids: dict[tuple[str, int], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sample = Sample.of(self.episodes, self.programme)
        self.ready = bool(self.episodes["cancer"].any() and not self.episodes["cancer"].all())

    def lookup(self, score: str) -> Lookup:
        return Lookup(Scores.of(self.episodes, score), self.device_min_episodes)

    def grid(self, score: str, points: int) -> tuple[np.ndarray, np.ndarray]:
        """Candidate thresholds, (devices, points), and each episode's first point at or above its score."""
        if (score, points) not in self._grids:
            lookup = self.lookup(score)
            grid = lookup.grid(points)
            self._grids[score, points] = grid, lookup.development.bands(grid)
        return self._grids[score, points]

    def mean_reader_specificity(self) -> float:
        records, weight = self.sample.records, self.sample.totals()[0]
        return float(1 - np.average(records.reads.mean(axis=0), weights=weight * ~records.cancer))

    def tune(self, pathway: Pathway, score: str) -> Tuned:
        lookup = self.lookup(score)
        if len(pathway.routes) == 1:
            return Tuned(pathway, score, np.empty((len(lookup.development.devices), 0)))
        skipped = Tuned(pathway, score, None, obstacle=SKIPPED)
        if skipped.uses_development and not self.ready:
            return skipped
        if pathway.thresholds:
            return Tuned(pathway, score, lookup.fixed(pathway.thresholds))
        grid, bins = self.grid(score, grid_size(pathway.search, len(pathway.routes) - 1))
        routes = routes_named(pathway.routes)
        found = search_thresholds(self.sample, bins, grid.shape[1], routes, pathway.arbiter, pathway.search, self.costs)
        if found.points is None:
            return Tuned(pathway, score, None, found, NO_POINT)
        return Tuned(pathway, score, grid[:, found.points], found)

    def tune_all(self, pathways: dict[str, Pathway], scores: list[str]) -> dict[str, Tuned]:
        """With several scores, a pathway that names none is tried with each, as `<pathway>@<score>`."""
        tuned: dict[str, Tuned] = {}
        for name, pathway in pathways.items():
            if pathway.score not in (None, *scores):
                raise InputError(
                    f'pathways.{name}: no score is named "{pathway.score}". {suggestion(str(pathway.score), scores)}'
                )
            own = [pathway.score] if pathway.score else scores
            tuned |= {name if len(own) == 1 else f"{name}@{score}": self.tune(pathway, score) for score in own}
        return tuned
