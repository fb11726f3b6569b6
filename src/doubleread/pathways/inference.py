"""Intervals for a pathway's metrics and for their paired differences, as docs/methods.md derives them.

Each is the wider of a bootstrap interval and a score bound. A *reach* is how far a bound lies below and above its
estimate, (2,).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from doubleread.pathways.engine import Course
from doubleread.pathways.metrics import EVERYONE, Among, Metric
from doubleread.results.tables import Row
from doubleread.stats.intervals import combined, percentile_interval, tango, wider, wilson

NO_REACH = np.zeros(2)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: np.ndarray, level: float, reach: np.ndarray = NO_REACH) -> "Estimate":
        """From a statistic in the sample and its replicates, (rows,), and the `reach` of its score bound."""
        bound = draws[0] - reach[0], draws[0] + reach[1]
        return cls(draws[0] + 0.0, *wider(percentile_interval(draws[1:], level), bound))

    @property
    def reach(self) -> np.ndarray:
        return _reach(self.low, self.value, self.high)

    def as_difference(self) -> Row:
        return {"difference": self.value, "difference_low": self.low, "difference_high": self.high}


def _reach(low: float, centre: float, high: float) -> np.ndarray:
    return np.array([centre - low, high - centre], dtype=float)


def _imputed_reach(course: Course, kinds: np.ndarray) -> np.ndarray:
    """How far the limits on the imputed rates can move the recalls among these `kinds`."""
    return _reach(*course.imputed_recalls @ kinds)


def recall_reach(course: Course, kinds: np.ndarray, level: float) -> np.ndarray:
    """The score bound on the recalls among these `kinds`: Wilson's, with the limits of the imputed rates added in."""
    size, recalls = course.cells.size[0] @ kinds, course.recalls[0] @ kinds
    if not size:
        return NO_REACH
    low, high = size * np.array(wilson(recalls / size, course.cells.effective(kinds), level))
    low, high = np.clip(combined(recalls, _reach(low, recalls, high), _imputed_reach(course, kinds)), 0, size)
    return _reach(low, recalls, high)


def recall_change(course: Course, base: Course, kinds: np.ndarray, level: float) -> Estimate:
    """The change from `base` in the recalls among these `kinds`.

    Its score bound is Tango's, on the expected discordant episodes, with the limits of the imputed rates added in.
    """
    cells, sizes = course.cells, course.cells.size @ kinds
    if not (size := sizes[0]):
        return Estimate(0, 0, 0)
    moved = (course.cell_recalls - base.cell_recalls) * cells.weight * kinds[cells.kind]
    gained, lost = moved.clip(min=0).sum(), -moved.clip(max=0).sum()
    low, high = size * np.array(tango(gained / size, lost / size, cells.effective(kinds), level))
    # Between two pathways with the same imputed arbiter, only the difference in imputed decisions is at stake.
    imputed = _imputed_reach(course, kinds) - _imputed_reach(base, kinds)
    reach = np.hypot(_reach(low, gained - lost, high), imputed if imputed.sum() >= 0 else imputed[::-1])
    with np.errstate(invalid="ignore"):
        shares = (course.recalls - base.recalls) @ kinds / sizes
    return Estimate.of(size * shares, level, reach)


@dataclass(frozen=True)
class Comparison:
    """A pathway's `course` against a `base` on the same episodes and replicates."""

    course: Course
    base: Course
    level: float
    _changes: dict[Among, np.ndarray] = field(default_factory=dict)

    def _through(self, metric: Metric, reach_of_recalls: Callable[[Among], np.ndarray]) -> np.ndarray:
        """Carry the reach of the recalls in each class through to the metric, as independent errors."""
        sample, squares = self.course.totals.map(itemgetter(0)), np.zeros(2)
        for among in metric.among:
            slope, reach = metric.slope(sample, among), reach_of_recalls(among)
            squares += np.square(slope * (reach if slope >= 0 else reach[::-1]))
        return np.sqrt(squares)

    def _value_reach(self, among: Among) -> np.ndarray:
        return recall_reach(self.course, among.kinds(self.course.cells.kinds), self.level)

    def _change_reach(self, among: Among) -> np.ndarray:
        if among not in self._changes:
            kinds = among.kinds(self.course.cells.kinds)
            self._changes[among] = recall_change(self.course, self.base, kinds, self.level).reach
        return self._changes[among]

    def value(self, metric: Metric) -> Estimate:
        draws, cells = metric(self.course.totals), self.course.cells
        if not metric.of_recalls:
            return Estimate.of(draws, self.level, self._through(metric, self._value_reach))
        recalls = cells.effective(EVERYONE.kinds(cells.kinds)) * self.course.recalls[0].sum() / cells.size[0].sum()
        low, high = map(float, wilson(draws[0], recalls, self.level))
        return Estimate.of(draws, self.level, _reach(low, draws[0], high))

    def change(self, metric: Metric) -> Estimate:
        draws = metric(self.course.totals) - metric(self.base.totals)
        return Estimate.of(draws, self.level, self._through(metric, self._change_reach))

    def rows(self, name: str, metrics: Iterable[Metric]) -> list[Row]:
        """In the shared shape. The base itself has no differences."""
        return [
            {"name": name, "metric": metric.name, **self.value(metric)._asdict()}
            | ({} if self.course is self.base else self.change(metric).as_difference())
            for metric in metrics
        ]
