"""Move a lock to another score: on each device, the thresholds that give that score the lock's band shares.

They are quantiles, so they use no outcome, and are taken from all the episodes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from doubleread.cohort.versions import with_version_of
from doubleread.config.lock_file import Lock
from doubleread.config.pathway import Thresholds
from doubleread.errors import InputError
from doubleread.facts import Fact, Name
from doubleread.ingest.spelling import in_quotes
from doubleread.pathways.ladder import band_shares
from doubleread.pathways.locked import key_of, strata_of, thresholds_for
from doubleread.pathways.tuning import Move, Tuned
from doubleread.results.estimates import BandChange
from doubleread.scores.thresholds import Lookup, Scores
from doubleread.stats.intervals import effective_size, wilson

_FEWEST_ON_A_DEVICE = 200  # episodes; as many as a lock needs to give a device's own shares
_NEAR_ENOUGH = 0.01  # to a band's share


def _stated_shares(lock: Lock, device: str | None) -> np.ndarray | None:
    """What the lock expects of each band on this device, or else on all: the share and its limits, (3, bands)."""
    if not lock.expected:
        return None
    names = [f"band_{number + 1}" for number in range(len(lock.routes))]
    entries = [entry for entry in lock.expected.by_device if not entry.score_version and set(names) <= set(entry.rates)]
    rates = next((entry for entry in entries if key_of(entry.device) == key_of(device)), entries[0]).rates
    shares = np.array([[rates[name].value, rates[name].low, rates[name].high] for name in names]).T
    # A lock gives no count as nil, so its thresholds must tell which bands take no episode.
    edges = np.array([[-np.inf, *entry.scores, np.inf] for entry in lock.thresholds])
    return shares * (edges[:, :-1] < edges[:, 1:]).any(axis=0)


@dataclass(frozen=True)
class _Shares:
    """Finds a lock's band shares. `bands` is each episode's under the old score: past the last where it has none."""

    lock: Lock
    bands: np.ndarray
    weight: np.ndarray

    def among(self, rows: np.ndarray, device: str | None) -> np.ndarray | None:
        """The old score's shares in these `rows`, which match the two scores exactly. But where those differ from the
        lock's beyond chance, as after a drift, the lock's hold. None if there are neither.
        """
        count, stated = len(self.lock.routes), _stated_shares(self.lock, device)
        rows = rows & (self.bands < count)
        if rows.sum() >= _FEWEST_ON_A_DEVICE:
            seen = np.bincount(self.bands[rows], self.weight[rows], count) / self.weight[rows].sum()
            if stated is None or not self.lock.expected:
                return seen
            low, high = wilson(seen, effective_size(self.weight[rows]), self.lock.expected.level)
            if ((low <= stated[2] + 1e-9) & (high >= stated[1])).all():
                return seen
        return None if stated is None else stated[0] / stated[0].sum()


def _overall_shares(name: str, moved: Tuned, shares: _Shares) -> np.ndarray:
    overall = shares.among(np.ones(len(shares.bands), bool), None)
    if overall is None and (top := shares.lock.ladder_share) is not None:
        overall = np.diff(band_shares(np.array([top]), moved.routes)[0], prepend=0, append=1)
    if overall is None:
        raise InputError(
            f"pathways.{name}: its lock states no band shares, and these episodes lack the score that would show them. "
            "Run the lock on episodes with its own score, and lock it again from there."
        )
    return overall


def _thresholds_at(lookup: Lookup, shares: np.ndarray) -> np.ndarray:
    """Each stratum's thresholds for its own band `shares`, (strata, bands)."""
    below = shares.cumsum(axis=1)[:, :-1].round(12).clip(0, 1)
    quantiles, place = np.unique(below, return_inverse=True)
    every = lookup.fixed(Thresholds(quantile=quantiles.tolist()))
    thresholds = np.take_along_axis(every, place.reshape(below.shape), axis=1)
    return np.where((below == 1) & ~np.isnan(thresholds), np.inf, thresholds)


def move(name: str, moved: Tuned, episodes: pd.DataFrame, least: int, old_score: str | None) -> Tuned:
    """The pathway with thresholds, but for a device that the lock lacks. `least` is `tuning.device_min_episodes`."""
    lock, scores = moved.pathway.locked, Scores.of(episodes, moved.score)
    assert lock
    old, old_bands = None, np.full(len(scores), len(lock.routes))
    if old_score:
        as_locked = moved.pathway.model_copy(update={"keep": None, "score": old_score})
        thresholds = thresholds_for(lock, with_version_of(episodes, old_score))
        old = replace(moved, pathway=as_locked, score=old_score, thresholds=thresholds)
        old_bands = old.plan(Scores.of(episodes, old_score)).bands[0]

    lookup, shares = Lookup(scores, min(least, _FEWEST_ON_A_DEVICE)), _Shares(lock, old_bands, scores.weight)
    devices = [device for _, device in strata_of(with_version_of(episodes, moved.score))]
    overall = _overall_shares(name, moved, shares)
    wanted = np.tile(overall, (len(devices), 1))
    for place in np.flatnonzero(lookup.tuned_alone):
        on_device = scores.stratum % len(scores.devices) == place % len(scores.devices)
        if (of_device := shares.among(on_device, devices[place])) is not None:
            wanted[place] = of_device

    known = {key_of(entry.device) for entry in lock.thresholds}
    lacking = np.array([bool(device) and not known & {None, key_of(device)} for device in devices])
    unknown = list(dict.fromkeys(str(device) for device, lacks in zip(devices, lacking, strict=True) if lacks))
    if lacking.all():
        raise InputError(
            f"pathways.{name}: its lock knows none of these devices: {', '.join(map(in_quotes, unknown))}. Spell the "
            "names as the lock does, or choose thresholds anew."
        )
    thresholds = np.where(lacking[:, None], np.nan, _thresholds_at(lookup, wanted))
    weight = np.bincount(scores.stratum, scores.weight * ~np.isnan(scores.score), len(devices))
    weight *= ~np.isnan(thresholds).any(axis=1)
    if not weight.any():
        raise InputError(f'pathways.{name}: too few episodes have the score "{moved.score}" to move a lock to it.')
    moved = replace(moved, thresholds=thresholds, pooled=~lookup.tuned_alone)
    bands = moved.plan(scores).bands[0]
    reached = np.bincount(bands, scores.weight, len(lock.routes) + 1)[:-1] / weight.sum()
    paired = np.maximum(bands, old_bands) < len(lock.routes)
    can_pair = episodes["cancer"][paired].nunique() == 2
    return replace(moved, move=Move(weight @ wanted / weight.sum(), reached, unknown, old if can_pair else None))


def move_cautions(name: str, tuned: Tuned) -> Iterator[Fact]:
    """What kept a move from being whole, or from being compared with the old score."""
    if not (made := tuned.move):
        return
    if made.unknown_devices:
        strata = [Fact("stratum", score_version=None, device=Name(device)) for device in made.unknown_devices]
        yield Fact("lock_lacks_thresholds", name=name, strata=strata)
    if np.abs(made.reached - made.wanted).max() > _NEAR_ENOUGH:
        yield Fact("shares_not_reached", name=name, wanted=made.wanted.tolist(), reached=made.reached.tolist())
    if not made.old:
        yield Fact("no_old_score", name=name)


def band_changes(moved: Tuned, episodes: pd.DataFrame) -> Iterator[BandChange]:
    """The episodes in each pair of an old and a new band, unweighted."""
    assert moved.move and moved.move.old
    old, new = (tuned.plan(Scores.of(episodes, tuned.score)).bands[0].astype(int) for tuned in (moved.move.old, moved))
    bands = [(str(number), route.name) for number, route in enumerate(moved.routes, 1)] + [("unscored", "standard")]
    cell, cancer = old * len(bands) + new, episodes["cancer"].to_numpy()
    everyone, cancers = (np.bincount(cells, minlength=len(bands) ** 2) for cells in (cell, cell[cancer]))
    for before in np.unique(old):
        for after in np.unique(new):
            place = before * len(bands) + after
            yield BandChange(*bands[before], *bands[after], int(everyone[place]), int(cancers[place]))
