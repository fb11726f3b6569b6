"""Choose each pathway's thresholds, and replay it on the episodes that can judge it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from doubleread.cohort import Cohort
from doubleread.config.pathway import old_score
from doubleread.config.settings import PathwaySettings
from doubleread.config.vocabulary import KeptReader
from doubleread.errors import InputError
from doubleread.pathways.climbing import climb
from doubleread.pathways.engine import Plan, Replay, replay
from doubleread.pathways.groups import Groups, group_changes
from doubleread.pathways.locked import is_reused, with_stand_in
from doubleread.pathways.moving import move
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import STANDARD, mixture
from doubleread.pathways.sample import Sample
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.estimates import GroupChange
from doubleread.scores.thresholds import Scores
from doubleread.stats.streams import stream

SHUFFLED = "/shuffled {}"
OLD = "/old"


@dataclass(frozen=True)
class Judged:
    """The `tuned` pathways, `replayed` on the `test` episodes. Each that has thresholds has its `SHUFFLED` twin there.

    Ladders need no development set, so they are judged `on_all` the episodes. There every weight is multiplied by a
    `scale`, so that their counts are for as many episodes as the test set has, like the other pathways'.

    Each moved lock is also `paired` with its `OLD` self, on all the episodes that have both scores.
    """

    cohort: Cohort
    tuner: Tuner
    tuned: dict[str, Tuned]
    test: pd.DataFrame
    sample: Sample
    scores: dict[str, Scores]
    groups: Groups
    replayed: Replay
    scale: float = 1
    on_all: "Judged | None" = None
    paired: "dict[str, Judged]" = field(default_factory=dict)

    @property
    def parts(self) -> list["Judged"]:
        return [self.on_all, self] if self.on_all else [self]

    def pathways(self) -> Iterator[tuple[str, Tuned, "Judged"]]:
        """Every pathway, the ladders first, with the part that judges it."""
        return ((name, tuned, part) for part in self.parts for name, tuned in part.tuned.items())

    @cached_property
    def by_group(self) -> dict[str, list[GroupChange]]:
        """What each pathway of this part does to each group, in the episodes as they were counted."""
        replayed = self.replayed
        sums = self.groups.sums(self.sample.weight / self.scale, replayed.cells.of_episode, slice(None))
        names = (name for name in self.tuned if name in replayed.plans)
        return {name: group_changes(replayed.course(name), self.groups, sums, self.scale) for name in names}

    def cautious_share(self, name: str) -> float:
        """The found share at which a pathway must still be safe."""
        return min(self.tuner.detection.cautious_share, self.tuned[name].found_share)


def _shuffled(plan: Plan, weight: np.ndarray) -> Plan:
    """What the plan would do, on average, if the scores were dealt out at random among the episodes that have one."""
    *shares, _ = np.bincount(plan.bands[0], weight, len(plan.routes))
    unscored = plan.bands == len(shares)
    return replace(plan, routes=(mixture(plan.routes[:-1], shares), STANDARD), bands=unscored.astype(np.int8))


def judge(cohort: Cohort, settings: PathwaySettings, kept_reader: KeptReader) -> Judged:
    """Searched and stated thresholds are chosen on the development set, and judged on the rest."""
    if settings.judged_on_all or not cohort.scores:
        cohort = replace(cohort, episodes=cohort.episodes.assign(development=False))
    if not cohort.scores:
        cohort = replace(cohort, episodes=with_stand_in(cohort.episodes))
    development, test = cohort.split()
    if test["cancer"].nunique() < 2:
        raise InputError(f"{cohort.info.name}: the test set needs both cancers and non-cancers. Change `development`.")
    programme, least = Programme(cohort.info.arbitration, kept_reader), settings.tuning.device_min_episodes
    inference = settings.inference
    tuner = Tuner(development, programme, least, settings.detection, inference.margins, settings.costs)

    def groups_of(episodes: pd.DataFrame) -> Groups:
        levels = {group: episodes[column] for group, column in cohort.groupings.items()}
        return Groups(levels, episodes["cancer"].to_numpy(), inference.level)

    def replayed(tuned: dict[str, Tuned], episodes: pd.DataFrame, sample: Sample, step: str, tries: int = 1) -> Judged:
        tuned = {name: replace(way, reused=is_reused(way.pathway, episodes, way.score)) for name, way in tuned.items()}
        scores = {name: Scores.of(episodes, name) for name in cohort.scores}
        plans = {name: pathway.plan(scores[pathway.score]) for name, pathway in tuned.items() if not pathway.obstacle}
        twins = {
            SHUFFLED.format(name): _shuffled(plans[name], sample.weight) for name in plans if not tuned[name].steps
        }
        rng = stream(settings.seed, cohort.info.name, step)
        level = 1 - (1 - inference.level) / tries if tries > 1 else inference.level
        together = replay(sample, plans | twins, inference.bootstrap, rng, level)
        return Judged(cohort, tuner, tuned, episodes, sample, scores, groups_of(episodes), together)

    def paired(pairs: dict[str, dict[str, Tuned]]) -> Iterator[tuple[str, Judged]]:
        for name, pair in pairs.items():
            banded = [way.plan(Scores.of(everyone, way.score)).bands[0] < len(way.routes) for way in pair.values()]
            both = everyone[np.all(banded, axis=0)]
            yield name, replayed(pair, both, Sample.of(both, programme, least), "switch", len(pairs))

    tuned = tuner.tune_all(settings.pathways, cohort.scores)
    everyone = cohort.episodes[cohort.episodes["in_pathways"]]
    for name, way in tuned.items():
        if way.pathway.keep and not way.obstacle:
            tuned[name] = move(name, way, everyone, least, old_score(way.pathway, settings.pathways, cohort.scores))
    pairs = {name: {name: way, OLD: way.move.old} for name, way in tuned.items() if way.move and way.move.old}
    ladders = {name: pathway for name, pathway in tuned.items() if pathway.pathway.on_a_ladder and not pathway.obstacle}
    others = {name: pathway for name, pathway in tuned.items() if name not in ladders}
    judged = replayed(others, test, Sample.of(test, programme, least), "pathways")
    judged = replace(judged, paired=dict(paired(pairs)))
    if not (ladders or settings.recommend.capacity):
        return judged
    sample, scale = Sample.of(everyone, programme, None), test["weight"].sum() / everyone["weight"].sum()
    climbed = dict(climb(tuner, ladders, everyone, sample, groups_of(everyone), settings))
    on_all = replayed(climbed, everyone, replace(sample, weight=scale * sample.weight), "ladders")
    return replace(judged, on_all=replace(on_all, scale=scale))
