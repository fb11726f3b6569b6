"""Tables on the chosen thresholds: what they are, how they did in development, and what else was on offer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.facts import Count, Fact, Name
from doubleread.pathways.applicability import like_a_trial
from doubleread.pathways.engine import CURRENT, Replay, replay
from doubleread.pathways.locked import lock_notes, origin_notes
from doubleread.pathways.metrics import METRICS
from doubleread.pathways.moving import move_cautions
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.estimates import Verdict
from doubleread.results.tables import Tables, table_of
from doubleread.scores.thresholds import POOLED, Lookup, Scores

_FEW_CANCERS = 100
_SIDE_BY_SIDE = ("sensitivity", "specificity", "detection_rate", "recall_rate", "ppv", "found_sensitivity")
_PER_EPISODE = {"reads_per_episode": "human_reads", "arbitration_rate": "arbitrations"}


def _rates(replayed: Replay, name: str) -> dict[str, float]:
    totals = replayed.course(name).totals
    per_episode = {rate: (METRICS[count](totals) / totals.episodes)[0] for rate, count in _PER_EPISODE.items()}
    return {metric: METRICS[metric](totals)[0] for metric in _SIDE_BY_SIDE} | per_episode


def _development_rows(tuner: Tuner, usable: dict[str, Tuned], test: Replay) -> list[tuple]:
    rows = []
    if tuner.ready:
        plans = {name: option.plan(tuner.lookup(option.score).development) for name, option in usable.items()}
        development = replay(tuner.sample, plans)
        for name in (CURRENT, *test.pathways):
            before, after = _rates(development, name), _rates(test, name)
            rows += [(name, metric, before[metric], after[metric]) for metric in before]
    return rows


def _threshold_rows(tuner: Tuner, name: str, tuned: Tuned) -> Iterator[tuple]:
    assert tuned.thresholds is not None
    if tuned.pathway.by_lot is not None:
        yield name, None, POOLED, 1, tuned.pathway.routes[0], "standard", tuned.pathway.by_lot, "lot", POOLED
    for place, (version, device) in enumerate(tuner.lookup(tuned.score).development.strata):
        source = "locked" if tuned.pathway.locked else "stated" if tuned.pooled is None else "own"
        source = "moved" if tuned.move else source
        source = "pooled" if tuned.pooled is not None and tuned.pooled[place] else source
        thresholds = tuned.thresholds[place]
        for step, threshold in enumerate(thresholds[~np.isnan(thresholds)]):
            below, above = (route.name for route in tuned.routes[step : step + 2])
            yield name, tuned.score, device, step + 1, below, above, threshold, source, version


def thresholds_table(tuner: Tuner, pathways: dict[str, Tuned]) -> pd.DataFrame:
    usable = {name: tuned for name, tuned in pathways.items() if not tuned.obstacle}
    return table_of(
        "thresholds", (row for name, tuned in usable.items() for row in _threshold_rows(tuner, name, tuned))
    )


def _ai_alone_rows(name: str, tuned: Tuned, split: str, episodes: pd.DataFrame) -> Iterator[tuple]:
    """The sensitivity and specificity of the AI on its own at each of a pathway's thresholds, where it scored."""
    scores = Scores.of(episodes, tuned.score)
    cell = 2 * tuned.plan(scores).bands[0] + scores.cancer
    below = np.bincount(cell, scores.weight, 2 * len(tuned.routes) + 2).reshape(-1, 2)[:-1].cumsum(axis=0)
    for step, (cleared, missed) in enumerate(below[:-1] / below[-1]):
        yield name, tuned.score, step + 1, split, 1 - missed, cleared


def operating_point_tables(tuner: Tuner, tuned: dict[str, Tuned], test: pd.DataFrame, replayed: Replay) -> Tables:
    """The tables `operating_points`, `development`, `search` and `frontier`."""
    usable = {name: option for name, option in tuned.items() if not option.obstacle}
    splits = {"development": tuner.episodes, "test": test} if tuner.ready else {"test": test}
    searched = {name: (option.pathway.search, option.found) for name, option in tuned.items() if option.found}
    rows = {
        "operating_points": [
            row for item in usable.items() for split in splits.items() for row in _ai_alone_rows(*item, *split)
        ],
        "development": _development_rows(tuner, usable, replayed),
        "search": [(name, how.goal, how.against, got.sets, got.qualified) for name, (how, got) in searched.items()],
        "frontier": [
            (name, flagged, recall_rate, reads, found)
            for name, (how, got) in searched.items()
            if how.against == "current"
            for found, recall_rate, reads, flagged in got.frontier
        ],
    }
    return {name: table_of(name, of_table) for name, of_table in rows.items()}


def _band_notes(tuner: Tuner, tuned: Tuned, test: pd.DataFrame) -> Iterator[Fact]:
    """Say where the bands are not what the config would lead one to expect."""
    used = np.bincount(tuned.plan(Scores.of(test, tuned.score)).bands[0], minlength=len(tuned.routes))
    if empty := [route.name for route, count in zip(tuned.routes, used, strict=False) if not count]:
        yield Fact("empty_bands", routes=empty)
    given = tuned.pathway.thresholds
    if given and given.score is None:
        scores = Scores.of(tuner.episodes, tuned.score)
        weight = scores.weight * (~scores.cancer if given.specificity else 1)
        below = np.bincount(tuned.plan(scores).bands[0], weight, len(tuned.routes) + 1)[:-1].cumsum()
        reached = below[:-1] / below[-1]
        if np.abs(reached - given.values).max() > 0.005:
            yield Fact("tied_scores", asked=given.values, reached=reached.tolist())


def _stratum_notes(lookup: Lookup, test: Scores) -> Iterator[tuple[str, Fact]]:
    in_use = np.unique(test.stratum[~np.isnan(test.score)])
    versions, devices = np.divmod(in_use, len(test.devices))

    # A device's threshold is pooled only if none of its versions has its own.
    pooled = np.setdiff1d(devices[lookup.known[versions]], devices[lookup.tuned_alone[in_use]])
    if len(pooled):
        yield "devices", Fact("pooled_threshold", devices=[Name(test.devices[device]) for device in pooled])
    if len(unknown := np.unique(versions[~lookup.known[versions]])):
        yield "versions", Fact("unknown_versions", versions=[Name(test.versions[version]) for version in unknown])


def _pathway_notes(tuner: Tuner, name: str, tuned: Tuned, test: pd.DataFrame) -> Iterator[Fact]:
    if tuned.objection:
        yield tuned.objection
    elif tuned.obstacle == Verdict.NO_DEVELOPMENT:
        yield Fact("needs_development")
    elif tuned.obstacle == Verdict.NO_POINT:
        yield Fact("no_qualifying_point", sets=tuned.found.sets) if tuned.found else Fact("no_steps")
    elif tuned.obstacle:
        yield Fact("little_development", cancers=Count(int(tuner.episodes["cancer"].sum())))
    else:
        yield from _band_notes(tuner, tuned, test)
        yield from like_a_trial(tuned.routes)
    if lock := tuned.pathway.locked:
        if tuned.pathway.keep:
            yield from (*move_cautions(name, tuned), *origin_notes(lock, tuner.programme))
        else:
            yield from lock_notes(name, lock, test, tuned.score, tuner.programme, tuned.reused)
        if len(tuner.episodes) and not tuned.steps:
            yield Fact("locked_on_test_set")


def tuning_notes(tuner: Tuner, tuned: dict[str, Tuned], test: pd.DataFrame) -> Iterator[tuple[str, Fact]]:
    for name, pathway in tuned.items():
        yield from ((name, note) for note in _pathway_notes(tuner, name, pathway, test))
    cancers = int(tuner.episodes["cancer"].sum())
    if 0 < cancers < _FEW_CANCERS and any(pathway.found for pathway in tuned.values()):
        yield "development", Fact("searched_on_few", cancers=Count(cancers))
    for score in dict.fromkeys(
        option.score for option in tuned.values() if option.uses_development and not option.obstacle
    ):
        yield from _stratum_notes(tuner.lookup(score), Scores.of(test, score))
