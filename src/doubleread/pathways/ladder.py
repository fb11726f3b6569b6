"""A ladder: at each step, a larger share of the lowest scores gets one reader, or none. The rest is read as today.

The thresholds are quantiles within each device and version, so they use no outcome. Every decision is on record, so
nothing is imputed. The only harm is the cancers lost, and each step's losses include the last one's. So the steps can
be tested in order on all the episodes, with no development set and no correction for their number.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from doubleread.config.pathway import Thresholds
from doubleread.config.settings import Minutes
from doubleread.pathways.groups import Counts, Groups
from doubleread.pathways.metrics import Totals, work_metric
from doubleread.pathways.routes import ARBITRATIONS, READS, RECORDED_RECALLS, STANDARD, Routes, route_effects
from doubleread.pathways.sample import Sample
from doubleread.results.estimates import Evidence, GroupChange, Step, Today
from doubleread.scores.thresholds import Lookup, Scores
from doubleread.stats.intervals import Estimate, clopper_pearson, effective_size, wilson

SHARES = np.arange(1, 50) / 50
_GAP = 0.6  # between one band's upper end and the next one's, in normal deviates of the share


def band_shares(shares: np.ndarray, routes: Routes) -> np.ndarray:
    """The share of the scores below each threshold, at each of the steps with these `shares`: (steps, thresholds)."""
    return ndtr(ndtri(shares)[:, None] - _GAP * np.arange(len(routes) - 1)[::-1]).round(10)


def thresholds_at(shares: np.ndarray, routes: Routes, lookup: Lookup) -> np.ndarray:
    """The thresholds of the steps with these `shares`, (steps, strata, thresholds)."""
    below = band_shares(shares, routes)
    quantiles, place = np.unique(below, return_inverse=True)
    return lookup.fixed(Thresholds(quantile=quantiles.tolist()))[:, place.reshape(below.shape)].swapaxes(0, 1)


def cancers_lost(lost: float, today: Today, effective_cancers: float, level: float) -> Estimate:
    """The change in cancers found, as a share of today's, with exact binomial limits among all the cancers.

    For the limits a fractional loss is rounded up, and weighted cancers count as their effective number.
    """
    whole = np.ceil(lost * effective_cancers / today.cancers - 1e-9)
    low, high = clopper_pearson(whole, effective_cancers, level)
    return Estimate(lost, min(low * today.cancers, lost), high * today.cancers).times(-1 / today.found)


def lead_over_lot(lost: float, by_lot: float, at_risk: float, per_cancer: float, level: float) -> Estimate:
    """How many fewer cancers are `lost` than shuffled scores would lose `by_lot`, with exact limits on the former.

    It is at most the cancers `at_risk`, each of which has the weight `per_cancer`.
    """
    low, high = clopper_pearson(lost / per_cancer, max(at_risk, 1e-9) / per_cancer, level)
    return Estimate(by_lot - lost, by_lot - at_risk * high, by_lot - at_risk * low)


@dataclass(frozen=True)
class Ladder:
    """One ladder for one score: its `steps`, and their `thresholds`, (steps, strata, thresholds)."""

    steps: list[Step]
    thresholds: np.ndarray


def _route_totals(sample: Sample, routes: Routes) -> np.ndarray:
    """What one episode of each pattern adds on each route: (routes, 4, patterns).

    The four are the cancers found, the false recalls, the reads and the arbitrations.
    """
    records = sample.records
    effects = route_effects(routes, sample.programme, records).mean(axis=0)
    recalled = effects[:, RECORDED_RECALLS].sum(axis=1)
    detected = records.kinds.detected[records.kind]
    return np.stack([recalled * detected, recalled * ~records.cancer, effects[:, READS], effects[:, ARBITRATIONS]], 1)


def _losses_by_group(groups: Groups, rows: np.ndarray, weight: np.ndarray, lost: np.ndarray) -> list[list[GroupChange]]:
    """At each step, the change in each level that is clearly worse off at any.

    `rows` are the cancers that are found today, each with its `weight`, and its chance to be `lost`, (steps, rows).
    """
    by_step: list[list[GroupChange]] = [[] for _ in lost]
    for group, by_level in groups.sums(weight, np.arange(len(rows)), rows).items() if len(rows) else ():
        today = by_level.sum(axis=1)
        for changes, harms in zip(by_step, lost @ by_level.T, strict=True):
            # No step can gain a cancer, so no doubt about gains may excuse its losses.
            counts = Counts(today, harms, benefits=0 * harms, worth=0, heaviest=weight.max())
            changes += groups.changes(group, "cancers", counts)
    worse_off = {(change.group, change.level) for changes in by_step for change in changes if change.clearly_worse}
    return [[change for change in changes if (change.group, change.level) in worse_off] for changes in by_step]


def count_ladder(
    sample: Sample,
    scores: Scores,
    thresholds: np.ndarray,
    routes: Routes,
    minutes: Minutes | None,
    groups: Groups,
    scores_tried: int,
) -> Ladder:
    """Count the steps with these `thresholds`, (steps, strata, thresholds), on the `sample`. Ties make fewer steps."""
    # Every stratum's thresholds rise in the same order, so one pass over the episodes serves all the steps.
    by_stratum = thresholds.swapaxes(0, 1).reshape(len(scores.strata), -1)
    order = np.lexsort(by_stratum)
    bins = scores.bands(by_stratum[:, order])
    weight = sample.totals(bins, len(order) + 2)
    last_bin = np.argsort(order).reshape(len(thresholds), -1)  # below each threshold of each step
    below = weight.cumsum(axis=0)[last_bin]
    in_band = np.diff(below, axis=1, prepend=0)  # (steps, bands but the last, patterns)
    scored, everyone = weight[:-1].sum(axis=0), weight.sum(axis=0)

    (as_today,) = _route_totals(sample, (STANDARD,))
    drops = as_today - _route_totals(sample, routes[:-1])
    found, false_recalls, reads, arbitrations = as_today @ everyone
    cancers, others = everyone @ sample.records.cancer, everyone @ ~sample.records.cancer
    today = Today(*np.maximum([cancers, found, false_recalls, others, reads + arbitrations], 1e-9).tolist())
    today = today._replace(unscored=float(weight[-1].sum()))
    effective_cancers, per_cancer = effective_size(sample.weight[sample.cancer]), sample.weight[sample.cancer].mean()
    at_risk = drops[:, 0] @ scored  # the cancers that each route would lose, if it took every scored episode
    work, level = work_metric(minutes), groups.level

    rows = np.flatnonzero(as_today[0, sample.pattern])
    band = (bins[rows] > last_bin[:, :, None]).sum(axis=1)
    chance_lost = np.vstack([drops[:, 0], np.zeros(len(sample.records))])[band, sample.pattern[rows]]
    by_group = _losses_by_group(groups, rows, sample.weight[rows], chance_lost)

    def step(place: int) -> Step:
        weight = in_band[place]
        lost, spared, fewer_reads, fewer_arbitrations = np.einsum("bqp,bp->q", drops, weight)
        shares = weight.sum(axis=1) / max(scored.sum(), 1e-9)
        # Shuffled scores would lose each band's share of the cancers at risk. The limits allow for every score tried.
        by_ai = lead_over_lot(lost, shares @ at_risk, at_risk.max(), per_cancer, 1 - (1 - level) / scores_tried)
        evidence = Evidence(
            cancers=cancers_lost(lost, today, effective_cancers, level),
            spared=_share(spared / today.false_recalls, today.false_recalls / sample.weight.max(), level),
            reads_saved=_share((fewer_reads + fewer_arbitrations) / today.reads, len(sample), level),
            cancers_by_ai=by_ai.times(1 / today.found),
            spared_by_ai=Estimate(0, 0, 0),
        )
        work_saved = work(Totals.of_work(fewer_reads, fewer_arbitrations)) / work(Totals.of_work(reads, arbitrations))
        counts = weight.sum(axis=0) @ as_today[0], at_risk.max(), effective_cancers
        return Step(round(shares.sum(), 2), today, lost, work_saved, evidence, by_group[place], *counts)

    _, firsts = np.unique(in_band.sum(axis=2), axis=0, return_index=True)
    distinct = [place for place in np.sort(firsts) if in_band[place].any()]
    return Ladder([step(place) for place in distinct], thresholds[distinct])


def _share(share: float, trials: float, level: float) -> Estimate:
    low, high = wilson(share, trials, level)
    return Estimate(share, float(low), float(high))
