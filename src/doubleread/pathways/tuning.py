"""From the pathways in a config to thresholds for each device."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from doubleread.cohort import NO_SCORE, SCORE, Cohort
from doubleread.config.base import suggestion
from doubleread.config.pathway import SEARCH_CONFIDENCE, Pathway
from doubleread.config.settings import Costs, Detection, Margins
from doubleread.errors import InputError
from doubleread.facts import Fact
from doubleread.pathways.applicability import is_offered, objections
from doubleread.pathways.arbiter_model import ArbiterModel
from doubleread.pathways.arbiters import Imputer, imputer
from doubleread.pathways.constraints import Caution
from doubleread.pathways.engine import Plan
from doubleread.pathways.imputation import mean_rates
from doubleread.pathways.locked import score_for, usable_thresholds
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import AI_CHECK_NO, STANDARD, Routes, has_extra_read, routes_named, uses_ai
from doubleread.pathways.sample import Sample
from doubleread.pathways.search import Binned, Found, grid_size, search_thresholds
from doubleread.results.estimates import Step, Verdict
from doubleread.scores.thresholds import Lookup, Scores


def threshold_warnings(cohort: Cohort, pathways: dict[str, Pathway]) -> Iterator[str]:
    """Stated thresholds that lie outside the scores, as when one is a percentage and the other a fraction."""
    for score in cohort.scores:
        low, high = cohort.episodes[SCORE + score].agg(["min", "max"])
        for name, pathway in pathways.items():
            stated = pathway.thresholds.score if pathway.thresholds and pathway.score in (None, score) else None
            if outside := ", ".join(f"{value:g}" for value in stated or () if not low <= value < high):
                yield f'The pathway {name} has an empty band: "{score}" runs {low:g} to {high:g}, not to {outside}.'


@dataclass(frozen=True)
class Move:
    """How a lock came to another score: the band shares that it `wanted` and `reached`, and the devices that it lacks.

    `old` is the lock on its own score, where enough episodes have both to compare them.
    """

    wanted: np.ndarray
    reached: np.ndarray
    unknown_devices: list[str]
    old: "Tuned | None"


@dataclass(frozen=True)
class Tuned:
    """A pathway for one AI score. `thresholds` is (strata, bands - 1), or None with the `obstacle` that says why.

    One that is unfit for the programme has the `objection` to it. With several scores, the pathway has a name for each,
    and `in_config` is its name in the config.
    """

    pathway: Pathway
    routes: Routes
    score: str
    found_share: float
    thresholds: np.ndarray | None = None
    found: Found | None = None
    obstacle: Verdict | None = None
    objection: Fact | None = None
    in_config: str = ""
    reused: bool = False  # it is locked, and judged on episodes that chose it
    pooled: np.ndarray | None = None  # where its thresholds come from data: the strata that borrow their version's
    steps: list[Step] = field(default_factory=list)  # of a ladder, which stands at the `step` of that place
    step: int = 0
    step_thresholds: np.ndarray | None = None  # of a ladder that is not locked: (steps, strata, bands - 1)
    for_capacity: bool = False
    move: Move | None = None

    @property
    def uses_development(self) -> bool:
        return self.pathway.uses_development

    @property
    def arbiter(self) -> Imputer:
        return imputer(self.pathway.arbiter)

    @property
    def uses_ai(self) -> bool:
        return uses_ai(self.routes)

    def plan(self, scores: Scores) -> Plan:
        """Episodes with no score fall in one more band, and go the standard way."""
        assert self.thresholds is not None
        bands = scores.bands(self.thresholds) * self.uses_ai
        return Plan((*self.routes, STANDARD), bands[None], self.score, self.arbiter, self.found_share)


@dataclass
class Tuner:
    """Chooses thresholds on the development `episodes`, and on nothing else."""

    episodes: pd.DataFrame
    programme: Programme
    device_min_episodes: int
    detection: Detection
    margins: Margins
    costs: Costs | None = None

    def __post_init__(self) -> None:
        self.sample = Sample.of(self.episodes, self.programme, self.device_min_episodes)
        self.programme, self.extra_reads = self.sample.programme, "extra_read" in self.episodes
        self.ready = self.episodes["cancer"].nunique() == 2
        self.lookup, self.model, self.grid = cache(self._lookup), cache(self._model), cache(self._grid)

    def _lookup(self, score: str) -> Lookup:
        return Lookup(Scores.of(self.episodes, score), self.device_min_episodes)

    def _model(self, score: str) -> ArbiterModel:
        return ArbiterModel.of(self.sample, score)

    def _grid(self, score: str, points: int) -> np.ndarray:
        return self.lookup(score).grid(points)

    def binned(self, score: str, arbiter: Imputer, grid: np.ndarray, extra: bool = False) -> Binned:
        """The episodes between the thresholds of a `grid`, (strata, points), with `extra` reads or without."""
        sample, points = self.sample, grid.shape[1]
        bins = np.minimum(self.lookup(score).development.bands(grid), points)
        rates = mean_rates(sample, score, self.model(score), arbiter.in_search(), bins, points + 1, extra)
        weight, (usual, fewest, most) = sample.totals(bins, points + 1), rates
        return Binned(self.programme, sample.records, weight, usual, fewest, most, arbiter.in_search()[1].upheld)

    @cached_property
    def _spared(self) -> float:
        """The margin on specificity, as a difference of rates."""
        sample, recalled = self.sample, self.sample.records.final[self.sample.pattern]
        return self.margins.on_specificity(np.average(~recalled, weights=sample.weight * ~sample.cancer))

    def caution(self, stated: float | None, found_share: float) -> Caution | None:
        """Under the papers' assumption the search is theirs too, on the estimates, unless a confidence is stated."""
        confidence = stated or (0.5 if found_share == 1 else SEARCH_CONFIDENCE)
        if confidence == 0.5:
            return None
        cancer, weight = self.sample.cancer, self.sample.weight
        share, heaviest = min(self.detection.cautious_share, found_share), (weight[cancer].max(), weight[~cancer].max())
        return Caution(confidence, self.margins.sensitivity, self._spared, share, heaviest)

    def mean_reader_specificity(self) -> float:
        records, weight = self.sample.records, self.sample.totals()[0]
        return float(1 - np.average(records.reads.mean(axis=0), weights=weight * ~records.cancer))

    def tune(self, pathway: Pathway, score: str) -> Tuned:
        lookup, any_recall = self.lookup(score), self.programme.arbitration == "any_recall"
        routes = routes_named((any_recall and pathway.any_recall_routes) or pathway.routes, pathway.by_lot)
        if pathway.ladder and self.programme.readers == 1 and len(routes) > 2:  # there is no second read to save
            routes = tuple(route for route in routes if route is not AI_CHECK_NO)
        found_share = self.detection.found_share if pathway.found_share is None else pathway.found_share
        tuned = Tuned(pathway, routes, score, found_share)
        if objection := next(objections(pathway, routes, self.programme, self.extra_reads), None):
            return replace(tuned, obstacle=Verdict.UNFIT, objection=objection)
        if len(routes) == 1:
            return replace(tuned, thresholds=np.empty((len(lookup.development.strata), 0)))
        if pathway.ladder or pathway.keep:  # `climbing.climb` or `moving.move` gives it thresholds
            return tuned
        if pathway.locked:
            return replace(tuned, thresholds=usable_thresholds(pathway.locked, self.episodes, score))
        if tuned.uses_development and not lookup.ready:
            return replace(tuned, obstacle=Verdict.NO_DEVELOPMENT)
        tuned = replace(tuned, pooled=~lookup.tuned_alone if tuned.uses_development else None)
        if pathway.thresholds:
            return replace(tuned, thresholds=lookup.fixed(pathway.thresholds))
        grid = self.grid(score, grid_size(pathway.search, len(routes) - 1))
        binned = self.binned(score, tuned.arbiter, grid, has_extra_read(routes))
        caution = self.caution(pathway.search.confidence, tuned.found_share)
        found = search_thresholds(binned, routes, tuned.found_share, pathway.search, caution, self.costs, self._spared)
        if found.points is None:
            return replace(
                tuned, found=found, obstacle=Verdict.LITTLE_DEVELOPMENT if found.hopeful else Verdict.NO_POINT
            )
        return replace(tuned, found=found, thresholds=grid[:, found.points])

    def tune_all(self, pathways: dict[str, Pathway], scores: list[str]) -> dict[str, Tuned]:
        """With several scores, a pathway that names none is tried with each, as `<pathway>@<score>`."""
        tuned: dict[str, Tuned] = {}
        for name, pathway in pathways.items():
            if pathway.score not in (None, *scores) and scores != [NO_SCORE]:
                raise InputError(
                    f'pathways.{name}: no score is named "{pathway.score}". {suggestion(str(pathway.score), scores)}'
                )
            with_ai = uses_ai(routes_named(pathway.routes, pathway.by_lot))
            lacks_score = with_ai and scores == [NO_SCORE]
            if lacks_score and (pathway.locked or pathway.score):
                raise InputError(
                    f"pathways.{name}: it needs an AI's score. Map `score` under `columns`, or take it out."
                )
            if lacks_score or not is_offered(pathway, self.programme, self.extra_reads):
                continue
            tried_with = [pathway.score] if pathway.score else scores if with_ai else scores[:1]
            tried_with = [score_for(name, pathway, scores)] if pathway.locked and with_ai else tried_with
            for score in tried_with:
                option = name if len(tried_with) == 1 else f"{name}@{score}"
                tuned[option] = replace(self.tune(pathway, score), in_config=name.partition("@")[0])
        return tuned
