"""Alarms for months with nothing to chart. A chart with no data is silent, and that must not pass for good news."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from doubleread.cohort import Live
from doubleread.ingest.assemble.tables import MISSING_LEVEL
from doubleread.ingest.parse.dates import only_years
from doubleread.results.alarms import ALL, Alarm, Kind

_FEWEST = 30  # episodes in a month, below which chance alone can empty it
_HARDLY_ANY = 0.1  # of a usual month's episodes
_LEAST_ELAPSED = 0.5  # of the last month, before its episodes are missed


class Months(NamedTuple):
    """(months,) each: which are a `gap`, which are `sound` and so end an alarm, and their episodes."""

    gap: np.ndarray
    sound: np.ndarray
    observed: np.ndarray
    expected: np.ndarray


def _volume(counts: np.ndarray, elapsed: np.ndarray) -> Months:
    """Each month's episodes beside the median of the earlier months that had any. `elapsed` is its share so far."""
    usual = pd.Series(np.where(counts > 0, counts, np.nan)).expanding().median().shift().to_numpy()
    expected = usual * elapsed
    gap = (usual >= _FEWEST) & (elapsed >= _LEAST_ELAPSED) & (counts <= _HARDLY_ANY * expected)
    return Months(gap, ~gap & (counts > _HARDLY_ANY * usual), counts, expected)


def _exclusions(counts: np.ndarray, excluded: np.ndarray) -> Months:
    gap = (counts >= _FEWEST) & (2 * excluded > counts)
    return Months(gap, (counts >= _FEWEST) & ~gap, counts - excluded, counts)


def _decisions(overdue: np.ndarray, decided: np.ndarray) -> Months:
    """The latest month's decisions may be yet to come, so that month can prolong an alarm but cannot raise one."""
    gap = (overdue >= _FEWEST) & (decided == 0)
    gap[-1] &= len(gap) > 1 and gap[-2]
    return Months(gap, decided >= _FEWEST, decided, overdue)


def gap_alarms(live: Live, overdue: np.ndarray, decided: np.ndarray) -> Iterator[Alarm]:
    """For each episode, `overdue` says that a read is missing and late, and `decided` that it has any on record."""
    kept = live.episodes.filter(["date", "device"]).assign(overdue=overdue, decided=decided, excluded=False)
    rows = pd.concat([kept, live.excluded.assign(overdue=False, decided=False, excluded=True)])
    days, last_day = rows["date"].to_numpy().astype("datetime64[D]"), rows["date"].max()
    if only_years(days.astype(float)):
        return
    month = days.astype("datetime64[M]")
    names = np.arange(month.min(), month.max() + 1).astype(str).tolist()
    elapsed = np.append(np.ones(len(names) - 1), last_day.day / last_day.days_in_month)

    def by_month(chosen: np.ndarray | pd.Series) -> np.ndarray:
        return np.bincount((month - month.min()).astype(int), chosen)

    def alarms(kind: Kind, device: str, metric: str, months: Months) -> Iterator[Alarm]:
        """One for each run of months that are a gap. It is ongoing until a later month is sound."""
        for first, end in np.flatnonzero(np.diff(months.gap, prepend=False, append=False)).reshape(-1, 2):
            found = Kind.FEW_EPISODES if kind == Kind.NO_EPISODES and months.observed[first:end].any() else kind
            when, ongoing = (names[first], names[first], names[end - 1], names[-1]), not months.sound[end:].any()
            yield Alarm(found, device, metric, *when, ongoing, months.observed[end - 1], months.expected[end - 1])

    everyone = np.ones(len(rows), bool)
    volume = _volume(by_month(everyone), elapsed)
    volume.gap[volume.observed == 0] = True
    yield from alarms(Kind.NO_EPISODES, ALL, "episodes", volume)
    decisions = _decisions(by_month(rows["overdue"]), by_month(rows["decided"]))
    yield from alarms(Kind.NO_DECISIONS, ALL, "decisions", decisions)
    devices = {name: rows["device"] == name for name in sorted(rows["device"].unique())} if "device" in rows else {}
    for device, chosen in (devices if len(devices) > 1 else {ALL: everyone}).items():
        counts, excluded = by_month(chosen), by_month(chosen & rows["excluded"])
        yield from alarms(Kind.EXCLUDED, device, "episodes", _exclusions(counts, excluded))
        if device not in (ALL, MISSING_LEVEL):
            of_device = _volume(counts, elapsed)
            of_device.gap[volume.gap] = False  # the programme's alarm speaks for its devices
            yield from alarms(Kind.NO_EPISODES, device, "episodes", of_device)
