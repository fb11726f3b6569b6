"""Intervals for a pathway's measures and for their paired differences."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from doubleread.config.settings import Arbiter, Costs
from doubleread.pathways.engine import CURRENT, Replay
from doubleread.pathways.imputation import Imputation, imputed_recalls
from doubleread.results.tables import Row
from doubleread.stats.intervals import combined, percentile_interval, tango, wider, wilson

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


def _from_rates(replay: Replay, name: str, imputation: Imputation, outcomes: np.ndarray) -> np.ndarray:
    """How far down and up the limits on the imputed rates can move the share of these `outcomes` that is recalled."""
    effect, (rates, low, high) = replay.effects[name][0], imputation
    recalled = imputed_recalls(effect, np.array([low, rates[0], high])) @ outcomes
    return np.diff(recalled) / (replay.size[0] @ outcomes)


def recall_change(
    replay: Replay,
    name: str,
    imputation: Imputation,
    outcomes: np.ndarray,
    pairs: float,
    level: float,
    base: str = CURRENT,
) -> Change:
    """The change from `base` in the share of these `outcomes` that is recalled, of which there are `pairs`.

    The interval is the wider of the bootstrap's and a score bound: Tango's, on the expected numbers of discordant
    episodes, with the limits of the imputed rates added in.
    """
    if not pairs:
        return Change(np.nan, np.nan, np.nan)
    rates, base_rates = imputation.rates, replay.rates(base)
    with np.errstate(invalid="ignore"):
        change = (replay.recalls(name, rates) - replay.recalls(base, base_rates)) @ outcomes / (replay.size @ outcomes)
    share = replay.cell_weight * outcomes[replay.cell_outcome] / (replay.size[0] @ outcomes)
    moved = replay.cell_recalls(name, rates) - replay.cell_recalls(base, base_rates)
    low, high = tango(share @ np.maximum(moved, 0), share @ np.maximum(-moved, 0), pairs, level)
    # Between two pathways with the same imputed arbiter, only the difference in imputed decisions is at stake.
    imputed = _from_rates(replay, name, imputation, outcomes) - _from_rates(replay, base, imputation, outcomes)
    score = combined(change[0], np.diff([low, change[0], high]), imputed if imputed.sum() >= 0 else imputed[::-1])
    return Change(change[0], *wider(percentile_interval(change[1:], level), score))


def accuracy_change(replay: Replay, name: str, measure: str, imputation: Imputation, level: float) -> Change:
    """The change in sensitivity or specificity."""
    kind, sign, _ = _PROPORTIONAL[measure]
    return recall_change(replay, name, imputation, outcomes_of(replay, kind), replay.effective[kind], level).scaled(
        sign
    )


def _score_bounds(
    replay: Replay, name: str, metrics: dict[str, np.ndarray], imputation: Imputation, level: float, base: str
) -> Callable[[str], tuple[np.ndarray, np.ndarray] | None]:
    """For a metric that has them, how far the score bounds reach down and up: from its value, and from its change."""

    @cache
    def of_recalls(kind: int) -> np.ndarray:
        outcomes, pairs = outcomes_of(replay, kind), replay.effective[kind]
        if not pairs:
            return np.zeros((2, 2))
        size = replay.size[0] @ outcomes
        share = metrics[("tp", "fp", "assessments")[kind]][0] / size
        low, high = map(float, wilson(share, pairs, level))
        low, high = np.clip(
            combined(share, np.diff([low, share, high]), _from_rates(replay, name, imputation, outcomes)), 0, 1
        )
        change = recall_change(replay, name, imputation, outcomes, pairs, level, base)
        return size * np.diff([[low, share, high], [change.low, change.difference, change.high]])

    def reach(metric: str) -> tuple[np.ndarray, np.ndarray] | None:
        if metric == "ppv" and (recalled := metrics["assessments"][0]):
            by_tp, by_fp = metrics["fp"][0] * of_recalls(CANCERS), metrics["tp"][0] * of_recalls(OTHERS)[:, ::-1]
            low, high = map(
                float, wilson(metrics["ppv"][0], recalled * replay.effective[ALL] / replay.size[0].sum(), level)
            )
            return np.diff([low, metrics["ppv"][0], high]), np.hypot(by_tp, by_fp)[1] / recalled**2
        if metric not in _PROPORTIONAL:
            return None
        kind, sign, among = _PROPORTIONAL[metric]
        unit = 1 if among is None else replay.size[0] @ outcomes_of(replay, among) or np.nan
        return tuple(of_recalls(kind)[:, ::sign] / unit)

    return reach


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
    bounds, rows = _score_bounds(replay, name, metrics, replay.imputation(name, level, arbiter), level, base), []
    for metric in only or metrics:
        draws = (metrics[metric], metrics[metric] - reference[metric])
        value, change = (
            (each[0], *wider(percentile_interval(each[1:], level), (each[0] - down, each[0] + up)))
            for each, (down, up) in zip(draws, bounds(metric) or np.zeros((2, 2)), strict=True)
        )
        row = {"name": name, "metric": metric, **dict(zip(("value", "low", "high"), value, strict=True))}
        rows.append(row if name == base else row | Change(*change).as_row())
    return rows
