"""Count the live episodes by month, device and subgroup, beside what their lock expects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from doubleread.cohort import GROUP, SCORE, Live
from doubleread.config.lock_file import Expected, Lock
from doubleread.config.vocabulary import OUTCOMES
from doubleread.errors import InputError
from doubleread.facts import Count, Fact, Name
from doubleread.ingest.assemble.tables import MISSING_LEVEL
from doubleread.monitoring.charts import NO_THRESHOLD, OFF_ROUTE, Chart, control_tables, visible_fall_table
from doubleread.monitoring.conduct import conduct, drawn_by_lot
from doubleread.monitoring.expected import (
    ARBITRATED,
    BY_LOT,
    DETECTED,
    ORDINARY,
    RECALLED,
    UNSCORED,
    band,
    kind_of,
    stratum_rates,
)
from doubleread.monitoring.gaps import gap_alarms
from doubleread.monitoring.groups import is_by_group, level_places, level_rates
from doubleread.pathways.locked import GROUPINGS, Place, key_of, lock_fit_notes, strata_of, thresholds_for
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import STANDARD, routes_named, uses_ai
from doubleread.results.alarms import ALL
from doubleread.results.tables import Tables, notes_table
from doubleread.scores.thresholds import Scores
from doubleread.stats.control import Series

_GRACE = pd.Timedelta(days=14)  # before the file's last date, in which reading may still be under way
_MOST_PENDING = 0.1  # of a month's decisions, or of its recalled women's outcomes
_OF_THE_PROGRAMME = (ARBITRATED, RECALLED, DETECTED)
_FOUND_AT_SCREENING = [OUTCOMES.index("screen_detected"), OUTCOMES.index("cancer")]


@dataclass(frozen=True)
class Counted:
    """Each episode's part in a rate. It is `among` those counted, and then an event (1), none (0) or pending (NaN).

    Pending episodes are weighed against those `at_stake`.
    """

    among: np.ndarray
    event: np.ndarray
    at_stake: np.ndarray | bool = True


def _detection(episodes: pd.DataFrame, recalled: np.ndarray, among: np.ndarray) -> Counted:
    """A woman who was not recalled needs no outcome. A plain `cancer` is screen-detected unless she was cleared."""
    outcome = episodes["outcome"].to_numpy()
    found = (outcome == _FOUND_AT_SCREENING[0]) | ((outcome == _FOUND_AT_SCREENING[1]) & (recalled != 0))
    return Counted(among, np.where((outcome >= 0) | (recalled == 0), found, np.nan), recalled != 0)


def _decision_columns(episodes: pd.DataFrame) -> pd.DataFrame:
    return episodes.filter(regex="recall|arbitrated|extra_read")


def _decisions(
    episodes: pd.DataFrame, month: np.ndarray, bands: np.ndarray, covered: np.ndarray, lock: Lock
) -> tuple[dict[str, Counted], np.ndarray]:
    """The rates, and which episodes are off their route and overdue. A month with no decision at all has no rates."""
    columns = _decision_columns(episodes)
    if columns.empty:
        unknown = np.full(len(bands), np.nan)
        detection = {DETECTED: _detection(episodes, unknown, covered)} if "outcome" in episodes else {}
        return detection, np.zeros(len(bands), bool)
    assumed = lock.assumptions
    programme = Programme(assumed.arbitration, "first", assumed.readers)
    routes = routes_named(lock.routes, lock.by_lot)
    done = conduct(episodes, bands, (*routes, STANDARD), programme)
    on_record = np.isin(month, month[(columns >= 0).any(axis="columns")])
    recent = (episodes["date"] > episodes["date"].max() - _GRACE).to_numpy()
    under_way = done["unfinished"].to_numpy() & recent
    judged, off_route, recalled = on_record & ~under_way, done["off_route"].to_numpy(), done["recalled"].to_numpy()
    arbitration_shows = list(columns) != ["final_recall"]
    counted = {
        ARBITRATED: Counted(on_record & covered & arbitration_shows, done["arbitrated"].to_numpy()),
        RECALLED: Counted(on_record & covered, recalled),
        **({DETECTED: _detection(episodes, recalled, covered)} if "outcome" in episodes else {}),
        OFF_ROUTE: Counted(judged, off_route),
    }
    if lock.by_lot is not None:  # a recent episode may only seem to have one reader
        drawn = drawn_by_lot(episodes, routes[0], programme)
        counted[BY_LOT] = Counted(~np.isnan(drawn) & ~recent, drawn)
    names = [*map(band, range(len(lock.routes))), "no_band"] if len(lock.routes) > 1 else []
    for number, name in enumerate(names):
        counted[f"{OFF_ROUTE}_{name}"] = Counted(judged & (bands == number), off_route)
    return counted, ~under_way & ((off_route == 1) | np.isnan(recalled))


def _series(
    counted: Counted, month: np.ndarray, part: np.ndarray, expected: np.ndarray, error: np.ndarray, variation: float
) -> Iterator[tuple[Any, Series]]:
    """The months of each `part` of the episodes. An episode with no `expected` rate is left out."""
    events = {"events": counted.event == 1, "pending": np.isnan(counted.event), "at_stake": counted.at_stake}
    rows = pd.DataFrame({"part": part, "month": month, "size": 1, "expected": expected, "error": error, **events})
    totals = rows[counted.among & ~np.isnan(expected)].groupby(["part", "month"]).sum()
    for name, months in totals[totals["pending"] <= _MOST_PENDING * totals["at_stake"]].groupby("part"):
        size, happened, pending, *sums = months[["size", "events", "pending", "expected", "error"]].to_numpy().T
        share, charted = (sums[0] / size).clip(0, 1), months.index.get_level_values("month").to_numpy()
        yield name, Series(charted, size, happened, pending, share, sums[1] / size, variation)


@dataclass(frozen=True)
class Grid:
    """`keys` has each episode's month, device and place in `strata`. The lock knows so many `devices`.

    `places` has each episode's level in each grouping. It is `complete` where its month records all that the lock has.
    """

    keys: pd.DataFrame
    strata: list[Place]
    expected: Expected
    devices: int
    places: dict[str, np.ndarray]
    complete: np.ndarray

    def pooled(self) -> "Grid":
        return replace(self, keys=self.keys.assign(device=ALL, stratum=0), strata=[(None, None)], devices=1)

    def charts(self, metric: str, counted: Counted) -> Iterator[Chart]:
        """What is expected follows the month's own mix of devices and versions, and for a level that of groups too."""
        rate, error = stratum_rates(self.expected, self.strata, metric)[:, self.keys["stratum"]]
        variation = self.expected.variation.get(metric, ORDINARY.get(kind_of(metric), ORDINARY[UNSCORED]))
        month, devices = self.keys["month"].to_numpy(), self.keys["device"].to_numpy()
        whole = [np.full(len(month), ALL)] if metric in _OF_THE_PROGRAMME and self.devices > 1 else []
        for part in (*whole, devices):
            for device, series in _series(counted, month, part, rate, error, variation):
                yield Chart(str(device), metric, series)
        places = self.places if is_by_group(metric) else {}
        for grouping, *figures in level_rates(self.expected, places, metric, rate, self.complete):
            allowed = grouping.variation.get(metric, variation)
            for place, series in _series(counted, month, places[grouping.group], figures[0], figures[1], allowed):
                yield Chart("", metric, series, grouping.group, grouping.levels[place].level)


def _recorded(episodes: pd.DataFrame, month: np.ndarray, group: str) -> np.ndarray:
    """Which episodes are of a month that has any level of this grouping."""
    filled = (episodes[GROUP + group] != MISSING_LEVEL).to_numpy() if GROUP + group in episodes else []
    return np.isin(month, month[filled])


def _grid(episodes: pd.DataFrame, month: np.ndarray, stratum: np.ndarray, lock: Lock) -> Grid:
    """Devices may rightly differ, so they are pooled unless the lock knows them."""
    assert lock.expected
    known = {each.device for each in (*lock.thresholds, *lock.expected.by_device)} - {None}
    devices = len(known) * ("device" in episodes)
    keys = pd.DataFrame(
        {"month": month, "device": episodes["device"].astype(str) if devices else ALL, "stratum": stratum}
    )
    by_device, groupings = lock.expected.by_device, lock.expected.by_group or []
    has_strata = all(name in episodes for name in GROUPINGS if any(getattr(entry, name) for entry in by_device))
    complete = has_strata & np.all([_recorded(episodes, month, grouping.group) for grouping in groupings], axis=0)
    places = {
        grouping.group: level_places(grouping, episodes[GROUP + grouping.group])
        for grouping in groupings
        if GROUP + grouping.group in episodes
    }
    return Grid(keys, strata_of(episodes), lock.expected, max(devices, 1), places, complete)


def _group_notes(episodes: pd.DataFrame, grid: Grid) -> Iterator[Fact]:
    """Which groupings are watched, and what of them is not."""
    month, watched = grid.keys["month"].to_numpy(), []
    for grouping in grid.expected.by_group or ():
        name, recorded = Name(grouping.group), _recorded(episodes, month, grouping.group)
        if not recorded.all():
            lacking = np.unique(month[~recorded]).astype("datetime64[M]").astype(str).tolist()
            yield Fact("live_group_absent", group=name, months=lacking if recorded.any() else [])
        if recorded.any():
            watched.append(name)
            unknown = (grid.places[grouping.group] < 0) & (episodes[GROUP + grouping.group] != MISSING_LEVEL)
            if unknown.any():
                yield Fact("live_levels_unknown", group=name, episodes=Count(int(unknown.sum())))
    yield Fact("live_groups_watched", groups=watched, in_lock=bool(grid.expected.by_group))


def _notes(live: Live, lock: Lock, charted: pd.DataFrame) -> Iterator[Fact]:
    yield from live.notes
    yield from lock_fit_notes(lock.pathway, lock, live.episodes, live.score)
    if "device" in live.episodes:
        seen = {None, *map(key_of, {*live.episodes["device"].unique(), *live.excluded["device"].unique()})}
        if absent := sorted({str(entry.device) for entry in lock.thresholds if key_of(entry.device) not in seen}):
            yield Fact("live_devices_absent", devices=list(map(Name, absent)))
    if lock.origin and (lock.origin.synthetic or lock.origin.enriched):
        yield Fact("live_lock_not_real")
    months = set(charted["month"])
    for metric in (RECALLED, DETECTED):
        if lacking := sorted(months - set(charted["month"][charted["metric"] == metric])):
            yield Fact("live_not_charted", metric=metric, months=lacking if len(lacking) < len(months) else [])


def watch(live: Live, lock: Lock) -> Tables:
    """`monitoring`, `alarms`, `visible_fall` and `monitoring_notes`."""
    episodes, count = live.episodes, len(lock.routes)
    scores = Scores.of(episodes.assign(cancer=False, weight=1.0), live.score)
    routes, scored = routes_named(lock.routes, lock.by_lot), episodes[SCORE + live.score].notna().to_numpy()
    bands = scores.bands(thresholds_for(lock, episodes)) * uses_ai(routes)
    banded, month = bands < count, episodes["date"].to_numpy().astype("datetime64[M]").astype(int)
    counted = {band(each): Counted(banded, bands == each) for each in range(count) if count > 1}
    if uses_ai(routes):
        counted[UNSCORED] = Counted(np.ones(len(bands), bool), ~scored)
    if (scored & ~banded).any():
        counted[NO_THRESHOLD] = Counted(scored, ~banded)
    rates, overdue = _decisions(episodes, month, bands, banded | ~scored, lock)
    counted |= rates
    gaps = gap_alarms(live, overdue, (_decision_columns(episodes) >= 0).any(axis="columns").to_numpy())

    grid = _grid(episodes, month, scores.stratum, lock)
    pooled = [metric for metric in counted if metric.startswith(f"{OFF_ROUTE}_")]
    if 2 * ((grid.keys["device"] == MISSING_LEVEL) & ~scored).sum() > (~scored).sum():  # the AI reports the device
        pooled.append(UNSCORED)
    grids = {metric: grid.pooled() if metric in pooled else grid for metric in counted}
    charts = [chart for metric in counted for chart in grids[metric].charts(metric, counted[metric])]
    if not charts:
        raise InputError(f"monitor: {lock.pathway} uses no AI, so its episodes need reads or decisions. Add those.")
    levels = sum(len(grouping.levels) for grouping in grid.expected.by_group or ())
    tables = control_tables(charts, routes, grid.devices, gaps, levels)
    notes = [*_notes(live, lock, tables["monitoring"]), *_group_notes(episodes, grid)]
    return tables | {
        "visible_fall": visible_fall_table(charts, routes, grid.devices),
        "monitoring_notes": notes_table(("monitor", note) for note in notes),
    }
