"""Compare AI scores where a pathway operates: the same routes at the same specificities, paired, on all the data."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from doubleread.pathways.engine import replay
from doubleread.pathways.inference import Comparison, Estimate
from doubleread.pathways.judging import Judged
from doubleread.pathways.metrics import FOUND, METRICS
from doubleread.pathways.sample import Sample
from doubleread.scores.thresholds import Lookup, Scores
from doubleread.stats.roc import Ranking


class Rival(NamedTuple):
    """How many more cancers the leading score finds than this one, and how many more false recalls it makes."""

    score: str
    cancers: Estimate
    false_recalls: Estimate

    @property
    def behind(self) -> bool:
        return self.cancers.low > 0


class Vendors:
    """Neither the split nor the thresholds that it gave to one score favour that score here."""

    def __init__(self, judged: Judged, scores: list[str]) -> None:
        self._judged, self._names = judged, scores
        self._episodes = judged.cohort.episodes[judged.cohort.episodes["in_pathways"]]

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of(self._episodes, self._judged.tuner.programme, self._judged.tuner.device_min_episodes)

    @cached_property
    def _scores(self) -> dict[str, Scores]:
        return {name: Scores.of(self._episodes, name) for name in self._names}

    def _auc(self, name: str) -> float:
        """On the sample's bins, which are alike on every device. An episode with no score is left out."""
        bins, scores = self._sample.bins[name], self._scores[name]
        weight = np.bincount(2 * bins.astype(int) + scores.cancer, scores.weight * ~np.isnan(scores.score))
        place, cancer = np.divmod(np.arange(len(weight)), 2)
        return float(Ranking.of(place, cancer == 1, cancer == 0).auc(weight[:, None])[0])

    def compare(self, pathway: str) -> tuple[str, list[Rival]]:
        """The leading score for a pathway, and each other against it. The intervals allow for every pair.

        It has the highest AUC among those that are not shown to find fewer cancers there than another.
        """
        tuned, names = self._judged.tuned[pathway], self._names
        own = self._scores[tuned.score]
        below = np.bincount(tuned.plan(own).bands[0], own.weight * ~own.cancer, len(tuned.routes) + 1)[:-1].cumsum()
        plans = {}
        for name, scores in self._scores.items():
            thresholds = Lookup(scores, self._judged.tuner.device_min_episodes).at_specificity(below[:-1] / below[-1])
            plans[f"with {name}"] = replace(tuned, score=name, thresholds=thresholds).plan(scores)
        replayed = replay(self._sample, plans)
        level = 1 - (1 - self._judged.replayed.level) / (len(names) * (len(names) - 1) / 2)

        def rivals(leader: str) -> list[Rival]:
            pairs = {
                name: Comparison(replayed.course(f"with {leader}"), replayed.course(f"with {name}"), level)
                for name in names
                if name != leader
            }
            return [Rival(name, pair.change(FOUND), pair.change(METRICS["fp"])) for name, pair in pairs.items()]

        against = {name: rivals(name) for name in names}
        leader = max(names, key=lambda name: (all(each.cancers.high >= 0 for each in against[name]), self._auc(name)))
        return leader, against[leader]
