"""Intervals for a pathway's measures and for their paired differences."""

from typing import NamedTuple

import numpy as np

from doubleread.config.settings import Arbiter, Costs, Margins
from doubleread.pathways.engine import CURRENT, Replay
from doubleread.stats.intervals import percentile_interval, tango, wider, wilson
from doubleread.stats.verdicts import standing
from doubleread.tables import Row

CANCERS, OTHERS, ALL = range(3)
# A measure that rises or falls with the recalls in one class of episodes: that class, the sign, and the class that it
# is a share of (None for a count). Where few episodes are discordant a bootstrap collapses, so these get a score
# bound too.
_PROPORTIONAL = {
    "tp": (CANCERS, 1, None),
    "fn": (CANCERS, -1, None),
    "sensitivity": (CANCERS, 1, CANCERS),
    "detection_rate": (CANCERS, 1, ALL),
    "fp": (OTHERS, 1, None),
    "tn": (OTHERS, -1, None),
    "specificity": (OTHERS, -1, OTHERS),
    "assessments": (ALL, 1, None),
    "recall_rate": (ALL, 1, ALL),
}
MEASURES = {"sensitivity": CANCERS, "specificity": OTHERS}


class Change(NamedTuple):
    difference: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Change":
        low, high = sorted((factor * self.low, factor * self.high))
        return Change(factor * self.difference + 0.0, low, high)

    def as_row(self) -> Row:
        return {"difference": self.difference, "difference_low": self.low, "difference_high": self.high}


def outcomes_of(replay: Replay, kind: int) -> np.ndarray:
    return (replay.cancer, ~replay.cancer, np.ones_like(replay.cancer))[kind]


def recall_change(
    replay: Replay, name: str, rates: np.ndarray, outcomes: np.ndarray, pairs: float, level: float, base: str = CURRENT
) -> Change:
    """The change from `base` in the share of these `outcomes` that is recalled, of which there are `pairs`.

    The interval is the wider of the bootstrap's and Tango's, on the expected numbers of discordant episodes.
    """
    base_rates = replay.rates(base)
    with np.errstate(invalid="ignore"):
        change = (replay.recalls(name, rates) - replay.recalls(base, base_rates)) @ outcomes / (replay.size @ outcomes)
    if not pairs:
        return Change(np.nan, np.nan, np.nan)
    share = replay.cell_weight * outcomes[replay.cell_outcome] / (replay.size[0] @ outcomes)
    moved = replay.cell_recalls(name, rates) - replay.cell_recalls(base, base_rates)
    score = tango(share @ np.maximum(moved, 0), share @ np.maximum(-moved, 0), pairs, level)
    return Change(change[0], *wider(percentile_interval(change[1:], level), score))


def accuracy_change(
    replay: Replay, name: str, measure: str, rates: np.ndarray, level: float, base: str = CURRENT
) -> Change:
    """The change in sensitivity or specificity."""
    kind, sign, _ = _PROPORTIONAL[measure]
    return recall_change(replay, name, rates, outcomes_of(replay, kind), replay.effective[kind], level, base).scaled(
        sign
    )


def accuracy_standing(
    replay: Replay, name: str, measure: str, rates: np.ndarray, level: float, margins: Margins
) -> str:
    _, low, high = accuracy_change(replay, name, measure, rates, level)
    return standing(low, high, getattr(margins, measure))


def metric_rows(
    replay: Replay,
    name: str,
    level: float,
    costs: Costs | None = None,
    arbiter: Arbiter | None = None,
    base: str = CURRENT,
    only: tuple[str, ...] | None = None,
) -> list[Row]:
    """A pathway's rows in the shared shape, with their differences from `base`."""
    metrics, reference = replay.metrics(name, costs, arbiter), replay.metrics(base, costs)
    rates, rows = replay.rates(name, arbiter), []
    for metric in only or metrics:
        values, change = metrics[metric], metrics[metric] - reference[metric]
        interval, change_interval = percentile_interval(values[1:], level), percentile_interval(change[1:], level)
        if metric in _PROPORTIONAL and np.isfinite(values[0]):
            kind, sign, among = _PROPORTIONAL[metric]
            outcomes, pairs = outcomes_of(replay, kind), replay.effective[kind]
            unit = replay.size[0] @ outcomes / (1 if among is None else replay.size[0] @ outcomes_of(replay, among))
            bound = recall_change(replay, name, rates, outcomes, pairs, level, base).scaled(sign * unit)
            change_interval = wider(change_interval, (bound.low, bound.high))
            if pairs:
                low, high = wilson(values[0] / unit, pairs, level)
                interval = wider(interval, (float(low * unit), float(high * unit)))
        row = {"name": name, "metric": metric, "value": values[0], "low": interval[0], "high": interval[1]}
        rows.append(row if name == base else row | Change(change[0], *change_interval).as_row())
    return rows
