"""Alarms for months with nothing to chart. A chart with no data is silent, and that must not pass for good news."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from doubleread.cohort import Live
from doubleread.ingest.assemble.tables import MISSING_LEVEL
from doubleread.ingest.parse.dates import only_years
from doubleread.results.alarms import ALL, Alarm, Kind

_FEWEST = 30  # episodes in a month, below which chance alone can empty it
_HARDLY_ANY = 0.1  # of a usual month's episodes
_LEAST_ELAPSED = 0.5  # of the last month, before its episodes are missed


def _alarms(kind: Kind, device: str, metric: str, months: pd.DataFrame) -> Iterator[Alarm]:
    """One for each run of `months` that are a `gap`. It is ongoing until a later month is `sound`."""
    gaps = months[months["gap"]]
    run_number = (~months["gap"]).cumsum()[months["gap"]]
    for _, run in gaps.groupby(run_number):
        first, last, latest = run.index[0], run.index[-1], months.index[-1]
        ongoing = not months["sound"][months.index > last].any()
        found = Kind.FEW_EPISODES if kind == Kind.NO_EPISODES and run["observed"].any() else kind
        figures = run[["observed", "expected"]].iloc[-1].astype(float)
        yield Alarm(found, device, metric, str(first), str(first), str(last), str(latest), ongoing, *figures)


def _volume(counts: pd.Series, elapsed: np.ndarray) -> pd.DataFrame:
    """Each month's episodes beside the median of the earlier months that had any. `elapsed` is its share so far."""
    usual = counts.where(counts > 0).expanding().median().shift()
    expected = usual * elapsed
    gap = (usual >= _FEWEST) & (elapsed >= _LEAST_ELAPSED) & (counts <= _HARDLY_ANY * expected)
    sound = ~gap & (counts > _HARDLY_ANY * usual)
    return pd.DataFrame({"gap": gap, "sound": sound, "observed": counts, "expected": expected})


def _exclusions(counts: pd.Series, excluded: pd.Series) -> pd.DataFrame:
    gap = (counts >= _FEWEST) & (2 * excluded > counts)
    sound = (counts >= _FEWEST) & ~gap
    return pd.DataFrame({"gap": gap, "sound": sound, "observed": counts - excluded, "expected": counts})


def _decisions(overdue: pd.Series, decided: pd.Series) -> pd.DataFrame:
    """The latest month's decisions may be yet to come, so that month can prolong an alarm but cannot raise one."""
    gap = (overdue >= _FEWEST) & (decided == 0)
    gap.iloc[-1] &= len(gap) > 1 and gap.iloc[-2]
    return pd.DataFrame({"gap": gap, "sound": decided >= _FEWEST, "observed": decided, "expected": overdue})


def gap_alarms(live: Live, overdue: np.ndarray, decided: np.ndarray) -> Iterator[Alarm]:
    """For each episode, `overdue` says that a read is missing and late, and `decided` that it has any on record."""
    kept = live.episodes.filter(["date", "device"]).assign(overdue=overdue, decided=decided, excluded=False)
    rows = pd.concat([kept, live.excluded.assign(overdue=False, decided=False, excluded=True)]).assign(episodes=1)
    if only_years(rows["date"].to_numpy().astype("datetime64[D]").astype(float)):
        return
    last_day, month = rows["date"].max(), rows.pop("date").dt.to_period("M")
    months = pd.period_range(month.min(), month.max())
    elapsed = np.append(np.ones(len(months) - 1), last_day.day / last_day.days_in_month)

    def by_month(chosen: np.ndarray) -> pd.DataFrame:
        return rows[chosen].groupby(month.array[chosen]).sum(numeric_only=True).reindex(months, fill_value=0)

    whole = by_month(np.ones(len(rows), bool))
    volume = _volume(whole["episodes"], elapsed)
    volume["gap"] |= whole["episodes"] == 0
    yield from _alarms(Kind.NO_EPISODES, ALL, "episodes", volume)
    yield from _alarms(Kind.NO_DECISIONS, ALL, "decisions", _decisions(whole["overdue"], whole["decided"]))
    names = sorted(set(rows["device"])) if "device" in rows else []
    devices = {name: by_month((rows["device"] == name).to_numpy()) for name in names} if len(names) > 1 else {}
    for device, counts in (devices or {ALL: whole}).items():
        yield from _alarms(Kind.EXCLUDED, device, "episodes", _exclusions(counts["episodes"], counts["excluded"]))
        if device not in (ALL, MISSING_LEVEL):
            of_device = _volume(counts["episodes"], elapsed)
            of_device["gap"] &= ~volume["gap"]  # the programme's alarm speaks for its devices
            yield from _alarms(Kind.NO_EPISODES, device, "episodes", of_device)
