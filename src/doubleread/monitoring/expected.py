"""What a pathway should show once it is live, by device, and how much that moves from month to month."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from doubleread.config.lock_file import Expected, Rate
from doubleread.pathways.engine import Replay
from doubleread.pathways.locked import Place, key_of, place_of
from doubleread.pathways.routes import ARBITRATIONS
from doubleread.stats.intervals import combined, wilson, z_value
from doubleread.stats.variation import allowed_variation

UNSCORED, ARBITRATED, RECALLED, DETECTED = "unscored", "arbitration_rate", "recall_rate", "detection_rate"
BANDS, BY_LOT = "bands", "by_lot"
# The least variation that is allowed for, whatever the past months show. A band of 40% moves by 1.2 points, and a
# recall rate of 4% by 0.17.
ORDINARY = {BANDS: 0.03, UNSCORED: 0.1, ARBITRATED: 0.02, RECALLED: 0.02, DETECTED: 0.02}
OF_READERS = (ARBITRATED, RECALLED, DETECTED)
_FEWEST_EPISODES = 200  # of a device or another level, for rates of its own
_FEWEST_MONTHS, _FEWEST_EVENTS = 6, 5  # to measure variation; expected in a month that counts


def band(number: int) -> str:
    """From 0, for the lowest scores."""
    return f"band_{number + 1}"


def kind_of(metric: str) -> str:
    return BANDS if metric.removeprefix("band_").isdigit() or metric == BY_LOT else metric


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
    bands = {band(n): np.where(banded, plan.bands[0] == n, np.nan) for n in range(count) if count > 1}
    rates = {metric: np.where(banded | ~scored, rate[cells.of_episode], np.nan) for metric, rate in of_cells.items()}
    return pd.DataFrame(bands | {UNSCORED: 1.0 * ~scored} | rates)


@dataclass(frozen=True)
class Estimator:
    """Rates that may leave the building beside any other table. A count under `least` is given as half of that.

    The counts of a part of the cohort get normal noise, with a deviation of half of `least`. Rounding would not do: it
    sets hard bounds, which an exact total or another table's rounded counts can close. The noise follows from the
    `secret` and the episodes, so asking again gives the same answer.

    `doubt` is the reach of an error in a metric that more episodes would not lessen, such as the modelled arbiter's.
    """

    level: float
    least: int
    secret: bytes
    doubt: dict[str, float]

    def rate(self, metric: str, chance: np.ndarray, weight: np.ndarray, part: bool = True) -> Rate:
        """From each episode's `chance` to count. The whole cohort is no `part`, and its figures are public."""
        flipped = np.average(chance, weights=weight) > 0.5  # so that two bands get the same noise, and add up to 1
        rarer, least = 1 - chance if flipped else chance, self.least if self.least > 1 else 0
        deviation, seed = least / 2 if part else 0, sha256(self.secret + rarer.tobytes()).digest()
        count, episodes = np.random.default_rng(int.from_bytes(seed)).normal([rarer.sum(), len(rarer)], deviation)
        per_event = (np.average(weight, weights=rarer) / weight.mean() if rarer.any() else 1) / episodes
        share = float(min(per_event * (least / 2 if count < least else count), 1))
        # The episodes of equal weight that would be as precise. A rare side may have lighter weights than the rest.
        spread = (rarer - share) ** 2 if count >= least and rarer.any() else np.ones(len(rarer))
        low, high = wilson(share, episodes * weight.mean() * (weight @ spread) / (weight**2 @ spread), self.level)
        errors = z_value(self.level) * deviation * per_event, self.doubt.get(metric, 0.0)
        reach = np.array([share if count < least else share - low, high - share])
        low, high = np.clip(combined(share, reach, np.full(2, np.hypot(*errors))), 0, 1)
        if flipped:
            share, low, high = 1 - share, 1 - high, 1 - low
        return Rate(value=significant(share), low=significant(low), high=significant(high))

    def rates(self, chance: pd.DataFrame, weight: np.ndarray, part: bool = True) -> dict[str, Rate]:
        """Each rate that has episodes enough."""
        counted = {metric: chance[metric].notna().to_numpy() for metric in chance}
        return {
            metric: self.rate(metric, chance[metric].to_numpy()[rows], weight[rows], part)
            for metric, rows in counted.items()
            if rows.sum() >= (max(_FEWEST_EPISODES, 4 * self.least) if part else 1)
        }


def _vague(rate: Rate, level: float) -> Rate:
    """Others' rate, as a guess at one level's: no more precise than that of the fewest episodes."""
    low, high = wilson(rate.value, _FEWEST_EPISODES, level)
    return Rate(
        value=rate.value, low=min(significant(float(low)), rate.low), high=max(significant(float(high)), rate.high)
    )


def by_level(
    levels: pd.DataFrame, chance: pd.DataFrame, weight: np.ndarray, personal: np.ndarray, estimator: Estimator
) -> Iterator[tuple[dict[str, str], dict[str, Rate]]]:
    """The rates of each level of a grouping, or of each combination if `levels` has several columns.

    Levels whose episodes are `personal` would show one reader's work, so they get their joint rates of reading.
    """
    joint = estimator.rates(chance.filter(OF_READERS)[personal], weight[personal])
    joint = {metric: _vague(rate, estimator.level) for metric, rate in joint.items()}
    for names, rows in levels.groupby(list(levels), observed=True).indices.items():
        rates = estimator.rates(chance.iloc[rows], weight[rows])
        if personal[rows].any():
            rates = {metric: rate for metric, rate in rates.items() if metric not in OF_READERS} | joint
        if len(rows) >= _FEWEST_EPISODES:
            yield dict(zip(levels, map(str, np.atleast_1d(names)), strict=True)), rates


def standard_error(rate: Rate, level: float) -> float:
    return (rate.high - rate.low) / (2 * z_value(level))


def stratum_rates(expected: Expected, strata: Sequence[Place], metric: str) -> np.ndarray:
    """Each stratum's rate and its standard error, (2, strata): its own, or its device's, or that of all."""
    known = {place_of(entry): entry.rates[metric] for entry in expected.by_device if metric in entry.rates}
    figures = []
    for version, device in (map(key_of, place) for place in strata):
        nearest = ((version, device), (None, device), (version, None), (None, None))
        rate = next((known[place] for place in nearest if place in known), None)
        figures.append((rate.value, standard_error(rate, expected.level)) if rate else (0, 0))
    return np.array(figures).T


def _months(
    chance: np.ndarray, weight: np.ndarray, month: np.ndarray, stratum: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each stratum with months enough, their rates and the variances that chance gives those."""
    counted = (month >= 0) & ~np.isnan(chance)
    for number in np.unique(stratum[counted]):
        rows = np.flatnonzero(counted & (stratum == number))
        events, weights, months = chance[rows], weight[rows], month[rows]
        share = np.average(events, weights=weights)
        spread = np.average(weights * (events - share) ** 2, weights=weights)
        enough = np.bincount(months) * min(share, 1 - share) >= _FEWEST_EVENTS
        if enough.sum() >= _FEWEST_MONTHS and spread:
            size = np.bincount(months, weights)[enough]
            yield np.bincount(months, weights * events)[enough] / size, spread / size


def variation(episodes: pd.DataFrame, chance: pd.DataFrame, stratum: np.ndarray) -> dict[str, float]:
    """How much each rate varies from month to month. A difference between the strata is no part of that."""
    if "date" not in episodes:
        return {metric: ORDINARY[kind_of(metric)] for metric in chance}
    month, _ = pd.factorize(episodes["date"].to_numpy().astype("datetime64[M]"))  # −1 where there is no date
    device = episodes["device"].cat.codes.to_numpy() if "device" in episodes else np.zeros_like(stratum)
    weight, found = episodes["weight"].to_numpy(), {}
    for metric in chance:
        months = _months(chance[metric].to_numpy(), weight, month, device if metric == UNSCORED else stratum)
        found[metric] = round(allowed_variation(ORDINARY[kind_of(metric)], months), 3)
    return found
