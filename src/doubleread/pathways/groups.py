"""What a pathway does to each group: a type of tumour, a subgroup of women, a site or a device."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import betainc

from doubleread.pathways.engine import Course
from doubleread.results.estimates import GroupChange
from doubleread.stats.intervals import Estimate, net_reach, z_value


class Counts(NamedTuple):
    """Of one measure, for each level of a grouping: `today`'s count, the `harms` and the `benefits`.

    A benefit has a `worth` beside a harm. The `heaviest` episode behind the counts has this weight.
    """

    today: np.ndarray
    harms: np.ndarray
    benefits: np.ndarray
    worth: float
    heaviest: float


@dataclass(frozen=True)
class Groups:
    """The `levels` of each grouping among some episodes. An episode with no level, as with no tumour, is in none."""

    levels: Mapping[str, pd.Series]
    cancer: np.ndarray
    level: float

    @cached_property
    def _tests(self) -> int:
        """Each level is tested on cancers, and on false recalls if it has women without cancer."""
        return sum(levels.nunique() + levels[~self.cancer].nunique() for levels in self.levels.values())

    def sums(self, weight: np.ndarray, column: np.ndarray, rows: np.ndarray | slice) -> dict[str, sparse.csr_array]:
        """For each grouping, the `weight` of these `rows` of the episodes by level and by their `column`."""

        def by_level(levels: pd.Series) -> sparse.csr_array:
            codes = levels.cat.codes.to_numpy()[rows]
            shape = len(levels.cat.categories), column.max(initial=0) + 1
            return sparse.csr_array((weight * (codes >= 0), (codes.clip(0), column)), shape)

        return {group: by_level(levels) for group, levels in self.levels.items()}

    def changes(self, group: str, measure: str, counts: Counts, can_harm: bool = True) -> Iterator[GroupChange]:
        """For each level that has something at stake. Bonferroni's correction allows for every level of every grouping.

        A score bound is too bold on a few events, so an exact test must agree that a level is clearly worse off.
        """
        today, harms, benefits, worth, weight = counts
        z, tail = z_value(self.level, self._tests), (1 - self.level) / (2 * self._tests)
        rest_today, rest_harms, rest_benefits = (count.sum() - count for count in (today, harms, benefits))
        net = worth * benefits - harms
        with np.errstate(invalid="ignore", divide="ignore"):
            here, elsewhere = net / today, (worth * rest_benefits - rest_harms) / rest_today
            up = net_reach(benefits, harms, worth, z, weight)[1] / today
            down = net_reach(rest_benefits, rest_harms, worth, z, weight)[0] / rest_today
            chance = betainc(harms / weight, rest_harms / weight + 1, today / today.sum())
            # Were there no harm elsewhere, both tests would see so many harms here.
            least_seen = weight * np.maximum(np.log(tail) / np.log(today / today.sum()), z**2) / today
            clearly_worse = (here < 0) & (here - elsewhere + np.hypot(up, down) < 0) & (chance < tail)
        below, above = net_reach(benefits, harms, worth, z_value(self.level), weight)
        for place in np.flatnonzero(today + harms + benefits > 1e-9):
            yield GroupChange(
                group,
                self.levels[group].cat.categories[place],
                measure,
                today[place],
                harms[place],
                worth * benefits[place],
                Estimate(net[place], net[place] - below[place] * can_harm, net[place] + above[place]),
                bool(clearly_worse[place]),
                least_seen[place] if can_harm and rest_today[place] > 1e-9 else 0,
            )


def cancers_changed(course: Course) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For an episode of each cell: its chance to be a cancer that is lost, or newly flagged, and what such a flag is
    worth. A cancer that an extra read confirmed is found for certain.
    """
    kind, kinds, recall = course.cells.kind, course.cells.kinds, course.cell_recalls
    worth = np.where(kinds.confirmed[kind], 1, course.found_share)
    return kinds.detected[kind] * (1 - recall), kinds.missed[kind] * recall, worth


def group_changes(
    course: Course, groups: Groups, sums: Mapping[str, sparse.csr_array], scale: float
) -> list[GroupChange]:
    """Under a pathway's own arbiter and found share. `sums` has each level's weight in each of the course's cells, in
    the weights as they were before the `scale`.
    """
    cells, kinds, recall = course.cells, course.cells.kinds, course.cell_recalls
    detected, falsely_recalled = kinds.detected[cells.kind], (~kinds.cancer & kinds.recalled)[cells.kind]
    rightly_cleared = (~kinds.cancer & ~kinds.recalled)[cells.kind]
    lost, flagged, worth_of_flag = cancers_changed(course)
    share = max(course.found_share, 1e-9)
    by_cell = {
        "cancers": (detected, lost, flagged * worth_of_flag / share),
        "spared": (falsely_recalled, rightly_cleared * recall, falsely_recalled * (1 - recall)),
    }
    terms = {
        "cancers": (share, kinds.cancer, bool(course.can_lose), bool(course.can_gain)),
        "spared": (1, ~kinds.cancer, bool(course.can_gain), bool(course.can_lose)),
    }
    changes: list[GroupChange] = []
    for group, weight in sums.items():
        for measure, (worth, among, can_harm, can_benefit) in terms.items():
            today, harms, benefits = (weight @ count for count in by_cell[measure])
            # Where nothing can be gained, no doubt about gains may excuse a loss.
            counts = Counts(today, harms, benefits, worth * can_benefit, cells.heaviest[among].max() / scale)
            sizes = dict(zip(groups.levels[group].cat.categories, weight @ (1.0 * among[cells.kind]), strict=True))
            changes += [
                change._replace(
                    size=sizes[change.level],
                    weight=counts.heaviest,
                    worth=worth,
                    can_harm=can_harm,
                    can_benefit=can_benefit,
                )
                for change in groups.changes(group, measure, counts, can_harm)
            ]
    return changes
