"""In replacement, an AI threshold for each human whom it reads with, as Gommers 2024 proposes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from doubleread.cohort import Cohort
from doubleread.pathways.engine import Replay, replay
from doubleread.pathways.imputation import mean_rates
from doubleread.pathways.inference import Comparison
from doubleread.pathways.metrics import GAINED, LOST, METRICS
from doubleread.pathways.routes import REPLACEMENT, route_effects
from doubleread.pathways.sample import Sample
from doubleread.pathways.search import FOUND, FP, quantities
from doubleread.pathways.tuning import Tuned, Tuner
from doubleread.results.tables import Row, Tables, metric_table, table_of
from doubleread.scores.thresholds import Scores

_POINTS = 400
_EXCHANGE_RATES = np.append(0, np.geomspace(1e-5, 10, 120))
_GAINS = [METRICS[name] for name in ("sensitivity", "specificity", "tp", "fp", "arbitrations")] + [GAINED, LOST]


class _Chosen(NamedTuple):
    """`thresholds` is (readers + 1, strata), the last row for an unidentified reader; the others (readers + 1,)."""

    cancers: np.ndarray
    own_weight: np.ndarray
    thresholds: np.ndarray


def seat_readers(cohort: Cohort) -> np.ndarray:
    """Each episode's first and second reader, (2, episodes), by their category; one past the last if unknown."""
    reads = cohort.reads
    readers = np.full((2, len(cohort.episodes)), len(reads["reader"].cat.categories), dtype=np.int32)
    readers[reads["position"].to_numpy() - 1, reads["episode"].to_numpy()] = reads["reader"].cat.codes.to_numpy()
    return readers


def shrunk_points(tp: np.ndarray, fp: np.ndarray, common: int, own_weight: np.ndarray) -> np.ndarray:
    """Each reader's grid point, from the cancers and false recalls that each point gives them, (readers, points).

    At an exchange rate between the two, each reader has a best point, and moves `own_weight` of the way there from
    the `common` one. The rate taken is the one that finds most cancers with no more false recalls than before.
    """
    readers, distance = np.arange(len(tp)), np.abs(np.arange(tp.shape[1]) - common)
    best, points = (tp[:, common].sum(), -fp[:, common].sum()), np.full(len(tp), common)
    for rate in _EXCHANGE_RATES:
        preferred = np.argmax((tp - rate * fp).round(9) - 1e-13 * distance, axis=1)
        moved = np.rint(common + own_weight * (preferred - common)).astype(int)
        found, false = tp[readers, moved].sum(), fp[readers, moved].sum()
        if false <= fp[:, common].sum() and (found, -false) > best:
            best, points = (found, -false), moved
    return points


def _choose(tuner: Tuner, tuned: Tuned, readers: np.ndarray, count: int, prior_cancers: float) -> _Chosen:
    assert tuned.thresholds is not None
    sample, scores = tuner.sample, Scores.of(tuner.episodes, tuned.score)
    # The common threshold joins the grid, which is bent around it so that it rises on every device.
    grid, common_threshold = tuner.grid(tuned.score, _POINTS), tuned.thresholds
    common = int(np.median((grid < common_threshold).sum(axis=1)[~np.isnan(grid[:, 0])]))
    lower, upper = np.minimum(grid[:, :common], common_threshold), np.maximum(grid[:, common:], common_threshold)
    grid = np.hstack([lower, common_threshold, upper])
    bins, points = scores.bands(grid), grid.shape[1]

    # What sending an episode below the threshold, in place of above it, does to the cancers found and false recalls.
    key, records = np.minimum(bins, points), sample.records
    (rates,) = mean_rates(sample, tuned.score, tuner.model(tuned.score), [tuned.arbiter], key, points + 1)
    totals, cancers = np.zeros((2, count + 1, points + 1)), np.zeros(count + 1)
    for seat, effects in enumerate(route_effects(REPLACEMENT, sample.programme, records)):
        no, yes = (quantities(records, effect[None], rates, tuned.found_share) for effect in effects)
        for total, change in zip(totals, (no - yes)[[FOUND, FP]], strict=True):
            np.add.at(total, (readers[seat], key), sample.weight * change[key, sample.pattern])
        cancers += np.bincount(readers[seat], sample.weight * sample.cancer, count + 1)
    found, false = totals[..., :points].cumsum(axis=2)
    own_weight = cancers / np.maximum(cancers + prior_cancers, 1e-9)
    own_weight[-1] = 0
    return _Chosen(cancers, own_weight, grid.T[shrunk_points(found, false, common, own_weight)])


def reader_threshold_tables(
    cohort: Cohort,
    tuner: Tuner,
    tuned: dict[str, Tuned],
    test: pd.DataFrame,
    sample: Sample,
    whole: Replay,
    prior_cancers: float,
    rng: np.random.Generator,
) -> Tables:
    """`reader_thresholds`, and `reader_threshold_gain`: the test-set difference from the common threshold."""
    eligible = {name: option for name, option in tuned.items() if option.routes == REPLACEMENT and not option.obstacle}
    rows: list[tuple] = []
    gains: list[Row] = []
    if eligible and tuner.ready and len(cohort.reads):
        seats, names = seat_readers(cohort), cohort.reads["reader"].cat.categories
        readers = seats[:, test.index]
        for name, pathway in eligible.items():
            assert pathway.thresholds is not None
            chosen = _choose(tuner, pathway, seats[:, tuner.episodes.index], len(names), prior_cancers)
            scores = Scores.of(test, pathway.score)
            common, above = whole.plans[name], scores.score > chosen.thresholds[readers, scores.stratum]
            bands = np.where(common.bands < len(REPLACEMENT), above, common.bands)
            plans = {"common": common, name: replace(common, bands=bands)}
            both = replay(sample, plans, whole.side_replicates, rng, whole.level, whole)
            for arbiter in plans[name].arbiters_shown:
                gain = Comparison(both.course(name, arbiter), both.course("common", arbiter), whole.level)
                gains += gain.rows(f"{name}/{arbiter.label}", _GAINS)
            rows += [
                (name, reader, device, cancers, weight, threshold, shared, version)
                for reader, cancers, weight, thresholds in zip(names, *chosen, strict=False)
                for (version, device), threshold, (shared,) in zip(
                    scores.strata, thresholds, pathway.thresholds, strict=True
                )
            ]
    return {"reader_thresholds": table_of("reader_thresholds", rows), "reader_threshold_gain": metric_table(gains)}
