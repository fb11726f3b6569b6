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
from doubleread.stats.intervals import effective_size
from doubleread.stats.roc import Ranking, auc_score_interval


class Rival(NamedTuple):
    """How many more cancers the leading score finds than this one, and how many more false recalls it makes.

    It is `outranked` where its whole interval for the AUC lies below the leader's.
    """

    score: str
    cancers: Estimate
    false_recalls: Estimate
    outranked: bool

    @property
    def behind(self) -> bool:
        return self.cancers.low > 0

    @property
    def weaker(self) -> bool:
        """At timid thresholds no score loses many cancers, so those alone would let a weak one pass for an equal."""
        return self.behind or self.outranked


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

    def _auc(self, name: str) -> Estimate:
        """On the sample's bins, which are alike on every device. An episode with no score is left out."""
        bins, scores = self._sample.bins[name], self._scores[name]
        scored = scores.weight * ~np.isnan(scores.score)
        sizes = effective_size(scored[scores.cancer]), effective_size(scored[~scores.cancer])
        if not all(sizes):
            return Estimate(0, 0, 1)
        weight = np.bincount(2 * bins.astype(int) + scores.cancer, scored)
        place, cancer = np.divmod(np.arange(len(weight)), 2)
        auc = float(Ranking.of(place, cancer == 1, cancer == 0).auc(weight[:, None])[0])
        return Estimate(auc, *auc_score_interval(auc, *sizes, self._judged.replayed.level))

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
        replayed, aucs = replay(self._sample, plans), {name: self._auc(name) for name in names}
        level = 1 - (1 - self._judged.replayed.level) / (len(names) * (len(names) - 1) / 2)

        def rivals(leader: str) -> list[Rival]:
            pairs = {
                name: Comparison(replayed.course(f"with {leader}"), replayed.course(f"with {name}"), level)
                for name in names
                if name != leader
            }
            return [
                Rival(name, pair.change(FOUND), pair.change(METRICS["fp"]), aucs[name].high < aucs[leader].low)
                for name, pair in pairs.items()
            ]

        against = {name: rivals(name) for name in names}
        leader = max(names, key=lambda name: (all(each.cancers.high >= 0 for each in against[name]), aucs[name].value))
        return leader, against[leader]
