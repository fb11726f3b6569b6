"""Count the live episodes by month, device and subgroup, beside what their lock expects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from doubleread.cohort import GROUP, NO_SCORE, SCORE, Live
from doubleread.config.lock_file import Expected, Grouping, Lock
from doubleread.config.monitor import Monitor
from doubleread.config.pathway import Pathway
from doubleread.config.source import Source, score_names
from doubleread.config.vocabulary import OUTCOMES
from doubleread.errors import InputError
from doubleread.facts import Count, Fact, Name
from doubleread.ingest.assemble.tables import MISSING_LEVEL
from doubleread.ingest.live import read_live
from doubleread.ingest.roles import columns_of
from doubleread.monitoring.charts import NO_THRESHOLD, OFF_ROUTE, Chart, control_tables, visible_fall_table
from doubleread.monitoring.conduct import conduct, drawn_by_lot
from doubleread.monitoring.expected import (
    ARBITRATED,
    BY_LOT,
    DETECTED,
    OF_READERS,
    ORDINARY,
    RECALLED,
    UNSCORED,
    band,
    kind_of,
    stratum_rates,
)
from doubleread.monitoring.gaps import gap_alarms
from doubleread.monitoring.groups import is_by_group, level_places, level_rates
from doubleread.pathways.locked import GROUPINGS, key_of, lock_fit_notes, score_for, strata_of, thresholds_for
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import STANDARD, routes_named, uses_ai
from doubleread.results.alarms import ALL
from doubleread.results.tables import Tables, notes_table
from doubleread.scores.thresholds import Scores
from doubleread.stats.control import Series

_GRACE = pd.Timedelta(days=14)  # before the file's last date, in which reading may still be under way
_MOST_PENDING = 0.1  # of a month's decisions, or of its recalled women's outcomes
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
) -> Iterator[tuple[int, Series]]:
    """The months of each `part` of the episodes, by its number. An episode with no `expected` rate is left out."""
    rows = counted.among & ~np.isnan(expected)
    summed = np.broadcast_arrays(1, counted.event == 1, np.isnan(counted.event), counted.at_stake, expected, error)
    totals = pd.DataFrame(np.array(summed).T[rows]).groupby([part[rows], month[rows]]).sum()
    parts, months = (totals.index.get_level_values(key).to_numpy() for key in (0, 1))
    size, events, pending, at_stake, rates, errors = totals.to_numpy().T
    rates, errors = (rates / size).clip(0, 1), errors / size
    for number in np.unique(parts):
        if (kept := (parts == number) & (pending <= _MOST_PENDING * at_stake)).any():
            counts = size[kept], events[kept], pending[kept]
            yield number, Series(months[kept], *counts, rates[kept], errors[kept], variation)


def _recorded(episodes: pd.DataFrame, month: np.ndarray, group: str) -> np.ndarray:
    """Which episodes are of a month that has any level of this grouping."""
    filled = (episodes[GROUP + group] != MISSING_LEVEL).to_numpy() if GROUP + group in episodes else []
    return np.isin(month, month[filled])


def _has_all_groupings(episodes: pd.DataFrame, month: np.ndarray, expected: Expected) -> np.ndarray:
    """Which episodes are of a month that records all that the lock has rates by."""
    has_strata = all(name in episodes for name in GROUPINGS if any(getattr(row, name) for row in expected.by_device))
    recorded = [_recorded(episodes, month, grouping.group) for grouping in expected.by_group or ()]
    return has_strata & np.all(recorded, axis=0)


def _charts(
    rates: Mapping[str, Counted],
    episodes: pd.DataFrame,
    month: np.ndarray,
    scores: Scores,
    expected: Expected,
    devices: int,
) -> Iterator[Chart]:
    """Each rate for the programme, for each of the lock's `devices` and for each level, as far as it is charted so.

    What is expected follows the month's own mix of devices and versions, and for a level that of groups too.
    """
    together = np.zeros(len(month), int), np.array([ALL])  # each episode's part, and the parts' names
    apart = pd.factorize(episodes["device"].astype(str), sort=True) if devices else together
    without_device = (apart[1] == MISSING_LEVEL)[apart[0]]
    ai_reports_device = without_device[np.isnan(scores.score)].sum() > np.isnan(scores.score).sum() / 2
    present = [grouping for grouping in expected.by_group or () if GROUP + grouping.group in episodes]
    places = {grouping.group: level_places(grouping, episodes[GROUP + grouping.group]) for grouping in present}
    complete = _has_all_groupings(episodes, month, expected)
    for metric, counted in rates.items():
        if metric.startswith(f"{OFF_ROUTE}_") or (metric == UNSCORED and ai_reports_device):
            splits = [together]
            rate, error = stratum_rates(expected, [(None, None)], metric).repeat(len(month), axis=1)
        else:
            splits = [together, apart] if metric in OF_READERS and devices > 1 else [apart]
            rate, error = stratum_rates(expected, strata_of(episodes), metric)[:, scores.stratum]
        variation = expected.variation.get(metric, ORDINARY.get(kind_of(metric), ORDINARY[UNSCORED]))
        for part, names in splits:
            for number, series in _series(counted, month, part, rate, error, variation):
                yield Chart(str(names[number]), metric, series)
        for grouping, *figures in level_rates(expected, places if is_by_group(metric) else {}, metric, rate, complete):
            allowed = grouping.variation.get(metric, variation)
            for place, series in _series(counted, month, places[grouping.group], figures[0], figures[1], allowed):
                yield Chart("", metric, series, grouping.group, grouping.levels[place].level)


def _group_notes(episodes: pd.DataFrame, month: np.ndarray, groupings: Sequence[Grouping]) -> Iterator[Fact]:
    """Which groupings are watched, and what of them is not."""
    watched = []
    for grouping in groupings:
        name, recorded = Name(grouping.group), _recorded(episodes, month, grouping.group)
        if not recorded.all():
            lacking = np.unique(month[~recorded]).astype("datetime64[M]").astype(str).tolist()
            yield Fact("live_group_absent", group=name, months=lacking if recorded.any() else [])
        if recorded.any():
            watched.append(name)
            levels = episodes[GROUP + grouping.group]
            if unknown := ((level_places(grouping, levels) < 0) & (levels != MISSING_LEVEL)).sum():
                yield Fact("live_levels_unknown", group=name, episodes=Count(int(unknown)))
    yield Fact("live_groups_watched", groups=watched, in_lock=bool(groupings))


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
    assert lock.expected
    episodes, count = live.episodes, len(lock.routes)
    scores = Scores.of(episodes.assign(cancer=False, weight=1.0), live.score)
    routes, scored = routes_named(lock.routes, lock.by_lot), episodes[SCORE + live.score].notna().to_numpy()
    bands = scores.bands(thresholds_for(lock, episodes)) * uses_ai(routes)
    banded, month = bands < count, episodes["date"].to_numpy().astype("datetime64[M]").astype(int)
    counted = {band(number): Counted(banded, bands == number) for number in range(count) if count > 1}
    if uses_ai(routes):
        counted[UNSCORED] = Counted(np.ones(len(bands), bool), ~scored)
    if (scored & ~banded).any():
        counted[NO_THRESHOLD] = Counted(scored, ~banded)
    rates, overdue = _decisions(episodes, month, bands, banded | ~scored, lock)
    counted |= rates
    gaps = gap_alarms(live, overdue, (_decision_columns(episodes) >= 0).any(axis="columns").to_numpy())

    # Devices may rightly differ, so they are pooled unless the lock knows them.
    known = {entry.device for entry in (*lock.thresholds, *lock.expected.by_device)} - {None}
    devices, groupings = len(known) if "device" in episodes else 0, lock.expected.by_group or []
    charts = list(_charts(counted, episodes, month, scores, lock.expected, devices))
    if not charts:
        raise InputError(f"monitor: {lock.pathway} uses no AI, so its episodes need reads or decisions. Add those.")
    tables = control_tables(charts, routes, devices, gaps, sum(len(grouping.levels) for grouping in groupings))
    notes = [*_notes(live, lock, tables["monitoring"]), *_group_notes(episodes, month, groupings)]
    return tables | {
        "visible_fall": visible_fall_table(charts, routes, devices),
        "monitoring_notes": notes_table(("monitor", note) for note in notes),
    }


def watch_cohort(name: str, source: Source, monitor: Monitor, pathway: Pathway) -> Tables:
    """Read a cohort's `monitor`, and watch it against its locked `pathway`."""
    assert pathway.locked
    assert pathway.locked.expected
    score = NO_SCORE
    if uses_ai(routes_named(pathway.routes, pathway.by_lot)):
        scores = score_names(source, columns_of(source)) if source.file else [pathway.locked.score]
        score = score_for(str(monitor.pathway), pathway, scores)
    groupings = pathway.locked.expected.by_group or []
    return watch(read_live(name, source, monitor, score, groupings), pathway.locked)
