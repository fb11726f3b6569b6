"""Choose the step of each ladder, and the options that would just fit a programme's capacity."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from doubleread.config.pathway import Pathway
from doubleread.config.settings import PathwaySettings
from doubleread.pathways.groups import Groups
from doubleread.pathways.ladder import SHARES, Ladder, count_ladder, thresholds_at
from doubleread.pathways.metrics import Totals, work_metric
from doubleread.pathways.routes import AI_CHECK_NO, ARBITRATIONS, CLEAR, READS, STANDARD, route_effects
from doubleread.pathways.sample import Sample
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.estimates import Step, Verdict
from doubleread.rule import Rule
from doubleread.scores.thresholds import Lookup, Scores

NO_AI = "no_ai_for_capacity"


def _at_step(tuned: Tuned, ladder: Ladder, step: int) -> Tuned:
    return replace(tuned, thresholds=ladder.thresholds[step], steps=ladder.steps, step=step)


def _locked(tuned: Tuned, steps: list[Step], halfway: list[Step]) -> Tuned:
    """A locked ladder has one step, or none if no score is low enough.

    Whether a score is better than lot shows best `halfway` up, so a lower step is judged there on that.
    """
    if not steps:
        return replace(tuned, obstacle=Verdict.NO_POINT)
    (step,), telling = steps, max([*steps, *halfway], key=lambda step: step.share)
    evidence = step.evidence._replace(cancers_by_ai=telling.evidence.cancers_by_ai)
    return replace(tuned, steps=[step._replace(evidence=evidence)])


def _without_ai(tuner: Tuner, sample: Sample, settings: PathwaySettings, saving: float) -> Iterator[tuple[str, Tuned]]:
    """One reader for a share of the episodes that is drawn by lot, if any share would give this `saving` of work."""
    effects = route_effects((STANDARD, AI_CHECK_NO), sample.programme, sample.records).mean(axis=0) @ sample.totals()[0]
    today, one_reader = work_metric(settings.minutes)(Totals.of_work(effects[:, READS], effects[:, ARBITRATIONS]))
    if sample.programme.readers == 2 and saving * today <= today - one_reader:
        share = min(np.ceil(1000 * saving * today / (today - one_reader)) / 1000, 1)
        tuned = tuner.tune(Pathway(routes=[AI_CHECK_NO.name], by_lot=share), next(iter(sample.bins)))
        yield NO_AI, replace(tuned, in_config=NO_AI, for_capacity=True)


def climb(
    tuner: Tuner,
    ladders: dict[str, Tuned],
    episodes: pd.DataFrame,
    sample: Sample,
    groups: Groups,
    settings: PathwaySettings,
) -> Iterator[tuple[str, Tuned]]:
    """Each of the `ladders` at the highest step that the rule allows, on all the `episodes`. One that is
    locked stays at its step.

    With `recommend.capacity`, each also comes at the lowest step that fits it, as `<ladder>_for_capacity`.
    """
    scores = dict.fromkeys(tuned.score for tuned in ladders.values())
    lookups = {score: Lookup(Scores.of(episodes, score), tuner.device_min_episodes) for score in scores}
    # A shorter ladder has the upper thresholds of the longest, so one sort serves all.
    by_score = {
        score: thresholds_at(SHARES, (CLEAR, AI_CHECK_NO, STANDARD), lookup) for score, lookup in lookups.items()
    }
    saving = 1 - (settings.recommend.capacity or 1)

    def count(tuned: Tuned, thresholds: np.ndarray) -> Ladder:
        scored = lookups[tuned.score].development
        return count_ladder(sample, scored, thresholds, tuned.routes, settings.minutes, groups, len(scores))

    for name, tuned in ladders.items():
        lookup, thresholds = lookups[tuned.score], by_score[tuned.score][..., 1 - len(tuned.routes) :]
        if tuned.thresholds is not None:
            halfway = count(tuned, thresholds[[len(thresholds) // 2]])
            yield name, _locked(tuned, count(tuned, tuned.thresholds[None]).steps, halfway.steps)
            continue
        ladder = count(tuned, thresholds)
        if not ladder.steps:
            yield name, replace(tuned, obstacle=Verdict.NO_POINT)
            continue
        tuned = replace(tuned, pooled=~lookup.tuned_alone, step_thresholds=ladder.thresholds)
        rule = Rule.for_pathways(ladder.steps[0].today, settings.inference.margins, settings.recommend.worthwhile)
        yield name, _at_step(tuned, ladder, rule.highest_step(ladder.steps))
        fitting = [place for place, step in enumerate(ladder.steps) if step.work_saved >= saving]
        if saving and fitting:
            in_config = f"{tuned.in_config}_for_capacity"
            fitted = replace(_at_step(tuned, ladder, fitting[0]), in_config=in_config, for_capacity=True)
            yield in_config + name.removeprefix(tuned.in_config), fitted
    if saving:
        yield from _without_ai(tuner, sample, settings, saving)
