"""Tables on the chosen thresholds: what they are, how they did in development, and what else was on offer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.pathways.engine import CURRENT, Replay, replay
from doubleread.pathways.locked import lock_notes
from doubleread.pathways.metrics import METRICS
from doubleread.pathways.tuning import NO_POINT, SKIPPED, Tuned, Tuner
from doubleread.results.tables import Tables, table_of
from doubleread.scores.thresholds import Lookup, Scores

_FEW_CANCERS = 100
_UNSURE = (
    "Some thresholds keep the constraints on the development set's estimates, but with its {cancers:,} cancers none "
    "does so with confidence. Raise `development.share`, or state the thresholds."
)
_ON_THE_TEST_SET = (
    "Other pathways choose their thresholds on the development set, so beside them it is judged on the test set. The "
    "table `locked` has it on all episodes."
)
_SIDE_BY_SIDE = ("sensitivity", "specificity", "detection_rate", "recall_rate", "ppv", "found_sensitivity")
_PER_EPISODE = {"reads_per_episode": "human_reads", "arbitration_rate": "arbitrations"}


def _rates(replayed: Replay, name: str) -> dict[str, float]:
    totals = replayed.course(name).totals
    per_episode = {rate: (METRICS[count](totals) / totals.episodes)[0] for rate, count in _PER_EPISODE.items()}
    return {metric: METRICS[metric](totals)[0] for metric in _SIDE_BY_SIDE} | per_episode


def _development_rows(tuner: Tuner, usable: dict[str, Tuned], test: Replay) -> list[tuple]:
    rows = []
    if tuner.ready:
        plans = {name: each.plan(tuner.lookup(each.score).development) for name, each in usable.items()}
        development = replay(tuner.sample, plans)
        for name in (CURRENT, *test.pathways):
            before, after = _rates(development, name), _rates(test, name)
            rows += [(name, metric, before[metric], after[metric]) for metric in before]
    return rows


def _threshold_rows(tuner: Tuner, name: str, tuned: Tuned) -> Iterator[tuple]:
    assert tuned.thresholds is not None
    lookup = tuner.lookup(tuned.score)
    for (version, device), own, thresholds in zip(lookup.development.strata, lookup.own, tuned.thresholds, strict=True):
        source = ("own" if own else "pooled") if tuned.uses_development else "stated"
        source = "locked" if tuned.pathway.locked else source
        for step, threshold in enumerate(thresholds[~np.isnan(thresholds)]):
            below, above = (route.name for route in tuned.routes[step : step + 2])
            yield name, tuned.score, device, step + 1, below, above, threshold, source, version


def _ai_alone_rows(name: str, tuned: Tuned, split: str, episodes: pd.DataFrame) -> Iterator[tuple]:
    """The sensitivity and specificity of the AI on its own at each of a pathway's thresholds, where it scored."""
    scores = Scores.of(episodes, tuned.score)
    cell = 2 * tuned.plan(scores).bands[0] + scores.cancer
    below = np.bincount(cell, scores.weight, 2 * len(tuned.routes) + 2).reshape(-1, 2)[:-1].cumsum(axis=0)
    for step, (cleared, missed) in enumerate(below[:-1] / below[-1]):
        yield name, tuned.score, step + 1, split, 1 - missed, cleared


def operating_point_tables(tuner: Tuner, tuned: dict[str, Tuned], test: pd.DataFrame, replayed: Replay) -> Tables:
    """The tables `thresholds`, `operating_points`, `development`, `search` and `frontier`."""
    usable = {name: each for name, each in tuned.items() if not each.obstacle}
    splits = {"development": tuner.episodes, "test": test} if tuner.ready else {"test": test}
    searched = {name: (each.pathway.search, each.found) for name, each in tuned.items() if each.found}
    rows = {
        "thresholds": [row for name, each in usable.items() for row in _threshold_rows(tuner, name, each)],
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
    return {name: table_of(name, own) for name, own in rows.items()}


def _band_notes(tuner: Tuner, tuned: Tuned, test: pd.DataFrame) -> Iterator[str]:
    """Say where the bands are not what the config would lead one to expect."""
    used = np.bincount(tuned.plan(Scores.of(test, tuned.score)).bands[0], minlength=len(tuned.routes))
    if empty := [route.name for route, count in zip(tuned.routes, used, strict=False) if not count]:
        yield f"No test episode takes the route {' or '.join(empty)}, so the result says nothing about it."
    given = tuned.pathway.thresholds
    if given and given.score is None:
        scores = Scores.of(tuner.episodes, tuned.score)
        weight = scores.weight * (~scores.cancer if given.specificity else 1)
        below = np.bincount(tuned.plan(scores).bands[0], weight, len(tuned.routes) + 1)[:-1].cumsum()
        reached = below[:-1] / below[-1]
        if np.abs(reached - given.values).max() > 0.005:
            asked, got = (", ".join(f"{share:.3g}" for share in shares) for shares in (given.values, reached))
            yield f"The scores are tied, so the nearest level to the stated {asked} is {got}."


def _stratum_notes(lookup: Lookup, test: Scores) -> Iterator[tuple[str, str]]:
    in_use = np.unique(test.stratum[~np.isnan(test.score)])
    versions, devices = np.divmod(in_use, len(test.devices))

    def quoted(names: tuple[str, ...], places: np.ndarray) -> str:
        return ", ".join(f'"{names[each]}"' for each in np.unique(places))

    if pooled := quoted(test.devices, devices[~lookup.own[in_use] & lookup.known[versions]]):
        yield "devices", f"Too little development data, or none, so the pooled threshold applies to: {pooled}."
    if unknown := quoted(test.versions, versions[~lookup.known[versions]]):
        yield "versions", f"Too little development data for a threshold, so these go the standard way: {unknown}."


def tuning_notes(tuner: Tuner, tuned: dict[str, Tuned], test: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for name, each in tuned.items():
        if each.obstacle == SKIPPED:
            yield name, "Skipped: its thresholds need a development set with cancers. Give one, or state the scores."
        elif each.objection:
            yield name, f"It does not apply: {each.objection}"
        elif each.obstacle == NO_POINT and each.found:
            yield (
                name,
                f"None of the {each.found.sets:,} sets of thresholds keeps the constraints, so it has no result.",
            )
        elif each.obstacle:
            yield name, _UNSURE.format(cancers=tuner.episodes["cancer"].sum())
        else:
            yield from ((name, note) for note in _band_notes(tuner, each, test))
        if lock := each.pathway.locked:
            notes = lock_notes(lock, test, each.score, tuner.programme, each.reused)
            yield from ((name, note) for note in (*notes, *[_ON_THE_TEST_SET] * bool(len(tuner.episodes))))
    cancers = int(tuner.episodes["cancer"].sum())
    if 0 < cancers < _FEW_CANCERS and any(each.found for each in tuned.values()):
        yield "development", f"Thresholds were searched on only {cancers} cancers, so they may be far from the best."
    for score in dict.fromkeys(each.score for each in tuned.values() if each.uses_development and not each.obstacle):
        yield from _stratum_notes(tuner.lookup(score), Scores.of(test, score))
