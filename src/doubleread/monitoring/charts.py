"""From monthly counts to the tables `monitoring` and `alarms`. All the charts share one risk of a false alarm."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from doubleread.monitoring.expected import ARBITRATED, BANDS, DETECTED, OF_READERS, RECALLED, UNSCORED, kind_of
from doubleread.pathways.routes import Routes
from doubleread.results.alarms import ALL, Alarm, Kind, alarms_table, band_of
from doubleread.results.tables import Tables, table_of
from doubleread.stats.control import Control, Series, control, recovered, visible_fall
from doubleread.words import route_label

NO_THRESHOLD, OFF_ROUTE = "no_threshold", "off_route"
_QUIET = 3  # months without a signal, after which the next one is a new alarm if the last has ended
# How a chart's risk is shared among windows of so many months.
_SUDDEN, _STEADY, _SLOW = {1: 0.8, 3: 0.15, 12: 0.05}, {1: 0.1, 3: 0.8, 12: 0.1}, {1: 0.2, 3: 0.3, 12: 0.5}


@dataclass(frozen=True)
class Design:
    """How a kind of rate is charted. Up to a `tolerated` share is as good as expected.

    `below` and `above` are the risks of a false alarm in 24 months, which all charts of the kind share.
    """

    windows: Mapping[int, float]
    below: float
    above: float
    tolerated: float = 0


# The risks add up to 4.8%. The recall rate of the whole programme gets most, since a change there is hardest to see.
DESIGNS = {
    BANDS: Design(_SUDDEN, 0.005, 0.005),
    UNSCORED: Design(_SUDDEN, 0, 0.002, tolerated=0.005),
    NO_THRESHOLD: Design(_SUDDEN, 0, 0.0005, tolerated=0.005),
    ARBITRATED: Design(_STEADY, 0.0015, 0.0015),
    RECALLED: Design(_STEADY, 0.005, 0.023),
    DETECTED: Design(_SLOW, 0.003, 0.0005),
    OFF_ROUTE: Design(_SUDDEN, 0, 0.001, tolerated=0.005),
}
# The levels of all subgroups and sites share a further 0.19%. They have few episodes a month, so windows are longer.
GROUP_DESIGNS = {
    BANDS: Design({1: 0.4, 3: 0.3, 6: 0.3}, 0.0003, 0.0003),
    RECALLED: Design({1: 0.05, 3: 0.2, 6: 0.65, 12: 0.1}, 0.0002, 0.0011),
}
_GENERAL = 0.5  # of a level's change: if the other levels changed so much too, the change is not that level's
_FOR_THE_WHOLE = 0.85  # of the risk of a rate that is charted both for all devices together and for each


class Chart(NamedTuple):
    """It is of a `device`, of `ALL`, or else of a `level` of a `group`."""

    device: str
    metric: str
    series: Series
    group: str = ""
    level: str = ""


def _design(chart: Chart, parts: int, bands: int) -> Design:
    """The design of this one chart, with its own part of the risks.

    `parts` counts the lock's devices or levels, so a new month changes no old alarm. Two bands are one chart.
    """
    kind, parts = OFF_ROUTE if chart.metric.startswith(OFF_ROUTE) else kind_of(chart.metric), max(parts, 1)
    share = 1 / parts
    if kind == BANDS and bands > 2:
        share = 1 / (parts * bands)
    elif kind == OFF_ROUTE:
        share = 1 / (parts + bands + 1)
    elif kind in OF_READERS and parts > 1 and not chart.group:
        share = _FOR_THE_WHOLE if chart.device == ALL else (1 - _FOR_THE_WHOLE) / parts
    design = (GROUP_DESIGNS if chart.group else DESIGNS)[kind]
    return replace(design, below=share * design.below, above=share * design.above)


def _month(number: int) -> str:
    return str(np.datetime64(int(number), "M"))


def _runs(series: Series, found: Control, side: int, design: Design) -> Iterator[tuple[int, int, bool]]:
    """The places of the first and last signal of each alarm on one side, and whether it is ongoing."""
    signals, months = np.flatnonzero(found.side == side).tolist(), len(series.month)
    risk, first = design.below if side < 0 else design.above, None
    for last, following in pairwise([*signals, months]):
        first = last if first is None else first
        if following < months and series.month[following] - series.month[last] <= _QUIET:
            continue
        ended = recovered(series, slice(found.since[first], last + 1), following, side, risk, design.windows)
        if ended or following == months:
            yield first, last, not ended
            first = None


def _change(charts: Iterable[Chart], months: np.ndarray) -> float:
    """How far the events of these `months` are from those expected, as a share of those."""
    events = expected = 0.0
    for series in (chart.series for chart in charts):
        within = np.isin(series.month, months)
        events, expected = events + series.events @ within, expected + (series.size * series.expected) @ within
    return events / expected - 1 if expected else 0


def _is_general(alarm: Alarm, months: np.ndarray, charts: Sequence[Chart], raised: Iterable[Alarm]) -> bool:
    """Whether a level's alarm only repeats one that is `raised` for a device or the programme, as all levels' would."""
    if not any(
        (other.group, other.kind, other.metric) == ("", alarm.kind, alarm.metric)
        and (other.since <= alarm.until and alarm.since <= other.until)
        for other in raised
    ):
        return False
    grouping = [chart for chart in charts if (chart.group, chart.metric) == (alarm.group, alarm.metric)]
    of_level = _change((chart for chart in grouping if chart.level == alarm.level), months)
    of_others = _change((chart for chart in grouping if chart.level != alarm.level), months)
    return of_others * of_level >= _GENERAL * of_level**2


def control_tables(
    charts: Sequence[Chart], routes: Routes, devices: int, gaps: Iterable[Alarm] = (), levels: int = 0
) -> Tables:
    """The lock knows so many `devices` and `levels`. The alarms on `gaps` in the data join those of the charts."""
    rows, alarms = list[tuple](), list(gaps)
    latest = _month(max(chart.series.month[-1] for chart in charts))
    for chart in sorted(charts, key=lambda chart: bool(chart.group)):
        device, metric, series, group, level = chart
        design, months = _design(chart, levels if group else devices, len(routes)), list(map(_month, series.month))
        lenient = replace(series, expected=np.maximum(series.expected, design.tolerated))
        found, shares = control(lenient, design.below, design.above, design.windows), series.events / series.size
        route = route_label(routes[number - 1].name) if (number := band_of(metric)) else ""
        mirrors_band_1 = len(routes) == 2 and metric == "band_2"
        signals = (found.side != 0) & (not (group and mirrors_band_1))
        for side, kind in () if mirrors_band_1 else ((-1, Kind.FELL), (1, Kind.ROSE)):
            for first, last, ongoing in _runs(lenient, found, side, design):
                when = months[first], months[found.since[first]], months[last], latest
                figures = shares[last], series.expected[last]
                alarm = Alarm(kind, device, metric, *when, ongoing, *figures, route, group, level)
                if group and _is_general(alarm, series.month[found.since[first] : last + 1], charts, alarms):
                    signals[first : last + 1] &= found.side[first : last + 1] != side
                else:
                    alarms.append(alarm)
        rates = shares, series.expected, found.low / series.size, found.high / series.size
        for month, *cells in zip(months, *rates, series.size.astype(int), signals, strict=True):
            rows.append((month, device, metric, *cells, group, level))
    return {"monitoring": table_of("monitoring", sorted(rows, key=lambda row: row[0])), "alarms": alarms_table(alarms)}


def visible_fall_table(charts: Sequence[Chart], routes: Routes, devices: int) -> pd.DataFrame:
    """The fall that the largest chart of detection could have seen. There is no row if detection is not charted."""
    detection = [chart for chart in charts if chart.metric == DETECTED]
    if not detection:
        return table_of("visible_fall", [])
    chart = max(detection, key=lambda chart: (chart.device == ALL, chart.series.size.sum()))
    design, months = _design(chart, devices, len(routes)), chart.series.month
    fall, first = visible_fall(chart.series, design.below, design.windows)
    return table_of("visible_fall", [(_month(months[first]), _month(months[-1]), fall)])
