"""What a pathway should show once it is live, by device, and how much that moves from month to month."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from doubleread.config.lock_file import Rate, Rates
from doubleread.pathways.engine import Replay
from doubleread.pathways.locked import GROUPINGS
from doubleread.pathways.routes import ARBITRATIONS
from doubleread.stats.intervals import combined, effective_size, wilson
from doubleread.stats.variation import allowed_variation

UNSCORED, ARBITRATED, RECALLED, DETECTED = "unscored", "arbitration_rate", "recall_rate", "detection_rate"
BANDS = "bands"
# The least variation that is allowed for, whatever the past months show. A band of 40% moves by 1.2 points, and a
# recall rate of 4% by 0.17.
ORDINARY = {BANDS: 0.03, UNSCORED: 0.1, ARBITRATED: 0.02, RECALLED: 0.02, DETECTED: 0.02}
_FEWEST_EPISODES = 200  # of a device, for rates of its own
_FEWEST_MONTHS, _FEWEST_EVENTS = 6, 5  # to measure variation; expected in a month that counts


def band(number: int) -> str:
    """From 0, for the lowest scores."""
    return f"band_{number + 1}"


def kind_of(metric: str) -> str:
    return BANDS if metric.removeprefix("band_").isdigit() else metric


def significant(value: float) -> float:
    return float(f"{value:.4g}")


def chances(replayed: Replay, name: str, scored: np.ndarray) -> pd.DataFrame:
    """Each episode's chance to count in each rate; NaN where it is not among those that the rate is a share of."""
    plan, course, cells = replayed.plans[name], replayed.course(name), replayed.cells
    tally, count = replayed.tallies[plan.score], len(plan.routes) - 1
    banded = plan.bands[0] < count
    found = cells.kinds.detected + np.where(cells.kinds.confirmed, 1, plan.found_share) * cells.kinds.missed
    of_cells = {
        ARBITRATED: tally.cell_effects[name][ARBITRATIONS][tally.own_cell],
        RECALLED: course.cell_recalls,
        DETECTED: course.cell_recalls * found[cells.kind],
    }
    bands = {band(each): np.where(banded, plan.bands[0] == each, np.nan) for each in range(count) if count > 1}
    rates = {metric: np.where(banded | ~scored, own[cells.of_episode], np.nan) for metric, own in of_cells.items()}
    return pd.DataFrame(bands | {UNSCORED: 1.0 * ~scored} | rates)


@dataclass(frozen=True)
class Estimator:
    """Rates from counts that are rounded to multiples of `unit`. One under `least` is given as half of that.

    `doubt` is the reach of an error in a metric that more episodes would not lessen, such as the modelled arbiter's.
    """

    level: float
    least: int
    unit: int
    doubt: dict[str, float]

    def _blurred(self, count: float) -> float:
        return self.least / 2 if count < self.least else self.unit * np.floor(count / self.unit + 0.5)

    def _share(self, chance: np.ndarray, weight: np.ndarray) -> float:
        """The weighted share, with the rarer side's count blurred."""
        rarer = chance if np.average(chance, weights=weight) < 0.5 else 1 - chance
        each = np.average(weight, weights=rarer) if rarer.any() else weight.mean()
        share = each * self._blurred(rarer.sum()) / (weight.mean() * self._blurred(len(weight)))
        return float(min(share, 0.5) if rarer is chance else max(1 - share, 0.5))

    def rate(self, metric: str, chance: np.ndarray, weight: np.ndarray) -> Rate:
        share = self._share(chance, weight) if self.least > 1 else float(np.average(chance, weights=weight))
        size, spread = effective_size(weight), (chance - share) ** 2
        if min(chance.sum(), (1 - chance).sum()) >= max(self.least, 1):  # a rare side may have lighter weights
            size = weight.sum() * (weight @ spread) / (weight**2 @ spread)
        low, high = wilson(share, self._blurred(size) if self.least > 1 else size, self.level)
        low, high = low * (chance.sum() >= self.least), high if (1 - chance).sum() >= self.least else np.ones(())
        ends = combined(share, np.array([share - low, high - share]), np.full(2, self.doubt.get(metric, 0.0)))
        return Rate(value=significant(share), low=significant(max(ends[0], 0)), high=significant(min(ends[1], 1)))

    def rates(self, chance: pd.DataFrame, weight: np.ndarray, **stratum: str) -> Rates:
        """A version has no unscored episodes of its own, since those record none."""
        counted = {metric: chance[metric].notna().to_numpy() for metric in chance}
        rates = {
            metric: self.rate(metric, chance[metric].to_numpy()[rows], weight[rows])
            for metric, rows in counted.items()
            if rows.sum() >= (_FEWEST_EPISODES if stratum else 1)
            and not (metric == UNSCORED and "score_version" in stratum)
        }
        return Rates(**stratum, rates=rates)


def by_device(episodes: pd.DataFrame, chance: pd.DataFrame, estimator: Estimator) -> Iterator[Rates]:
    """For all the episodes, for each device, and for each of its score versions if there are several."""
    weight, devices = episodes["weight"].to_numpy(), ["device"] * ("device" in episodes)
    yield estimator.rates(chance, weight)
    versions = episodes["score_version"][chance[UNSCORED].to_numpy() == 0] if "score_version" in episodes else ()
    for columns in (devices, [*devices, GROUPINGS[0]] * (len(set(versions)) > 1)):
        groups = episodes.groupby(columns, observed=True).indices if columns else {}
        for levels, rows in groups.items():
            stratum = dict(zip(columns, map(str, np.atleast_1d(levels)), strict=True))
            if (own := estimator.rates(chance.iloc[rows], weight[rows], **stratum)).rates:
                yield own


def _months(rows: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each stratum with months enough, their rates and the variances that chance gives those."""
    for _, own in rows.dropna().groupby("stratum"):
        chance, weight, place = own["chance"].to_numpy(), own["weight"].to_numpy(), pd.factorize(own["month"])[0]
        share, size = np.average(chance, weights=weight), np.bincount(place, weight)
        enough = np.bincount(place) * min(share, 1 - share) >= _FEWEST_EVENTS
        if enough.sum() >= _FEWEST_MONTHS and (spread := np.average(weight * (chance - share) ** 2, weights=weight)):
            yield (np.bincount(place, weight * chance) / size)[enough], spread / size[enough]


def variation(episodes: pd.DataFrame, chance: pd.DataFrame, stratum: np.ndarray) -> dict[str, float]:
    """Of each rate. A difference between the strata is no part of it."""
    month = episodes["date"].to_numpy().astype("datetime64[M]") if "date" in episodes else np.nan
    device = episodes["device"].cat.codes.to_numpy() if "device" in episodes else 0
    rows, found = pd.DataFrame({"month": month, "weight": episodes["weight"].to_numpy()}), {}
    for metric in chance:
        own = rows.assign(chance=chance[metric].to_numpy(), stratum=device if metric == UNSCORED else stratum)
        found[metric] = round(allowed_variation(ORDINARY[kind_of(metric)], _months(own)), 3)
    return found
