"""The devices, sites and subgroups in which a pathway does harm, and clearly more than elsewhere."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from doubleread.pathways.engine import Course
from doubleread.stats.intervals import net_reach, z_value


class WeakSpot(NamedTuple):
    """`measure` is `cancers` found or `false recalls`. `harm` is how many times the level's count of today it is."""

    group: str
    level: str
    measure: str
    harm: float


def _clearly_worse(
    today: np.ndarray, harms: np.ndarray, benefits: np.ndarray, worth: float, weight: float, z: float, tail: float
) -> np.ndarray:
    """For each level, from its counts. A score bound is too bold on a few events, so an exact test must agree."""
    rest_today, rest_harms, rest_benefits = (each.sum() - each for each in (today, harms, benefits))
    with np.errstate(invalid="ignore", divide="ignore"):
        here, elsewhere = (worth * benefits - harms) / today, (worth * rest_benefits - rest_harms) / rest_today
        up = net_reach(benefits, harms, worth, z, weight)[1] / today
        down = net_reach(rest_benefits, rest_harms, worth, z, weight)[0] / rest_today
        chance = betainc(harms / weight, rest_harms / weight + 1, today / today.sum())
    return np.where((here < 0) & (here - elsewhere + np.hypot(up, down) < 0) & (chance < tail), -here, 0)


def weak_spots(course: Course, weight: np.ndarray, groups: Mapping[str, pd.Series], level: float) -> Iterator[WeakSpot]:
    """With Bonferroni's correction for both measures in every level of every one of the `groups`."""
    cells, kinds = course.cells, course.cells.kinds
    kind, recall = cells.kind[cells.of_episode], course.cell_recalls[cells.of_episode]
    detected, missed, falsely_recalled, rightly_cleared = (
        weight * each[kind]
        for each in (kinds.detected, kinds.missed, ~kinds.cancer & kinds.recalled, ~kinds.cancer & ~kinds.recalled)
    )
    measures = {
        "cancers": (detected, detected * (1 - recall), missed * recall, course.found_share, kinds.cancer),
        "false recalls": (
            falsely_recalled,
            rightly_cleared * recall,
            falsely_recalled * (1 - recall),
            1,
            ~kinds.cancer,
        ),
    }
    tests = len(measures) * sum(levels.nunique() for levels in groups.values())
    for group, levels in groups.items():
        for measure, (*counts, worth, among) in measures.items():
            today, harms, benefits = (np.bincount(levels.cat.codes, each) for each in counts)
            heaviest, tail = cells.heaviest[among].max(), (1 - level) / (2 * tests)
            harm = _clearly_worse(today, harms, benefits, worth, heaviest, z_value(level, tests), tail)
            yield from (WeakSpot(group, levels.cat.categories[i], measure, harm[i]) for i in np.flatnonzero(harm))
