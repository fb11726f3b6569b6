"""From monthly counts to the tables `monitoring` and `alarms`. All the charts share one risk of a false alarm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from doubleread.ingest.spelling import in_quotes
from doubleread.monitoring.expected import ARBITRATED, BANDS, DETECTED, RECALLED, UNSCORED, kind_of
from doubleread.pathways.routes import Routes
from doubleread.results.tables import Tables, table_of
from doubleread.stats.control import Control, Series, control

ALL = "all"
NO_THRESHOLD, OFF_ROUTE = "no_threshold", "off_route"
_QUIET = 3  # months without a signal, after which the next one is a new alarm
# How a chart's risk is shared among windows of so many months.
_SUDDEN, _STEADY, _SLOW = {1: 0.8, 3: 0.15, 12: 0.05}, {1: 0.1, 3: 0.8, 12: 0.1}, {1: 0.2, 3: 0.3, 12: 0.5}


class Side(NamedTuple):
    """The `risk` of a false alarm in 24 months that all charts of a kind share, and what to `check` after one."""

    risk: float = 0
    check: str = ""


@dataclass(frozen=True)
class Kind:
    """`what` takes the band. Up to a `tolerated` share is as good as expected."""

    what: str
    windows: Mapping[int, float]
    fell: Side
    rose: Side
    tolerated: float = 0


_SCORES = "Check for a new version of the AI or of the device's software, for a service, and for a change in who came."
_READING = "Check the shares of the bands first, then any change of readers, of arbiters or of their habits."
_MISSING = "Check that the decisions are complete, and whether cancers are being cleared. " + _READING
_FAILURES = "Check the AI's log of failures and the transfer of images, and that these women were read as before."
_UNKNOWN = "Check that these women were read as before, and lock thresholds for the new device or version."
_ROUTING = "Check the work lists' rules against the lock, that every read is recorded, and recall whoever was missed."
_FEWER_FOUND = "Check that the outcomes are complete, then audit what the AI or one reader cleared."
_MORE_FOUND = "Check the coding of outcomes, and for a change in who came."
# The risks add up to 4.8%. The recall rate of the whole programme gets most, since a change there is hardest to see.
KINDS = {
    BANDS: Kind("The share of episodes in {}", _SUDDEN, Side(0.005, _SCORES), Side(0.005, _SCORES)),
    UNSCORED: Kind("The share of episodes with no score", _SUDDEN, Side(), Side(0.002, _FAILURES), 0.005),
    NO_THRESHOLD: Kind(
        "The share of episodes that the lock has no thresholds for", _SUDDEN, Side(), Side(0.0005, _UNKNOWN), 0.005
    ),
    ARBITRATED: Kind("The rate of arbitration", _STEADY, Side(0.0015, _READING), Side(0.0015, _READING)),
    RECALLED: Kind("The recall rate", _STEADY, Side(0.005, _MISSING), Side(0.023, _READING)),
    DETECTED: Kind("The rate of cancer detection", _SLOW, Side(0.003, _FEWER_FOUND), Side(0.0005, _MORE_FOUND)),
    OFF_ROUTE: Kind(
        "The share of episodes that did not take their route", _SUDDEN, Side(), Side(0.001, _ROUTING), 0.005
    ),
}
_FOR_THE_WHOLE = 0.85  # of the risk of a rate that is charted both for all devices together and for each


class Chart(NamedTuple):
    device: str
    metric: str
    series: Series


def kind_for(metric: str) -> Kind:
    return KINDS[OFF_ROUTE if metric.startswith(OFF_ROUTE) else kind_of(metric)]


def _share_of_risk(chart: Chart, devices: int, bands: int) -> float:
    """It goes by the lock's devices, so that a new month never changes an earlier alarm. Two bands are one chart."""
    if kind_of(chart.metric) == BANDS:
        return 1 / (devices * (bands if bands > 2 else 1))
    if chart.metric.startswith(OFF_ROUTE):
        return 1 / (devices + bands + 1)
    if devices > 1 and chart.metric in (ARBITRATED, RECALLED, DETECTED):
        return _FOR_THE_WHOLE if chart.device == ALL else (1 - _FOR_THE_WHOLE) / devices
    return 1 / devices


def _month(number: int) -> str:
    return str(np.datetime64(int(number), "M"))


def _subject(chart: Chart, routes: Routes) -> str:
    what, number = kind_for(chart.metric).what, chart.metric.rpartition("band_")[2]
    if number.isdigit():
        label = routes[int(number) - 1].label
        where = f"band {number} ({label[0].lower()}{label[1:]})"
        what = what.format(where) if "{}" in what else f"{what}, in {where},"
    elif chart.metric.startswith(f"{OFF_ROUTE}_"):
        what += ", among those with no band,"
    return what if chart.device == ALL else f"{what} on the device {in_quotes(chart.device)}"


def _alarms(chart: Chart, found: Control, routes: Routes) -> Iterator[tuple]:
    """One for each run of signals on one side."""
    kind, months = kind_for(chart.metric), chart.series.month
    for side, verb, own in ((-1, "fell below", kind.fell), (1, "rose above", kind.rose)):
        signals = np.flatnonzero(found.side == side)
        for run in np.split(signals, np.flatnonzero(np.diff(months[signals]) > _QUIET) + 1) if len(signals) else ():
            since, first, last = (_month(months[each]) for each in (found.since[run[0]], run[0], run[-1]))
            ongoing = bool(run[-1] == len(months) - 1)
            when = f"in {first}" if since == first else f"over the months from {since} to {first}"
            later = "" if first == last else f", and {'still is' if ongoing else 'last was'} outside them in {last}"
            message = f"{_subject(chart, routes)} {verb} its limits {when}{later}. {own.check}"
            yield first, chart.device, chart.metric, message, since, last, ongoing


def control_tables(charts: Sequence[Chart], routes: Routes, devices: int) -> Tables:
    """`devices` is how many the lock knows. Alarms that are still ongoing come first, the earliest at the top."""
    rows, alarms = list[tuple](), list[tuple]()
    for chart in charts:
        kind, series, share = kind_for(chart.metric), chart.series, _share_of_risk(chart, devices, len(routes))
        lenient = replace(series, expected=np.maximum(series.expected, kind.tolerated))
        found = control(lenient, share * kind.fell.risk, share * kind.rose.risk, kind.windows)
        if len(routes) > 2 or chart.metric != "band_2":
            alarms += _alarms(chart, found, routes)
        rates = series.events / series.size, series.expected, found.low / series.size, found.high / series.size
        for month, *figures in zip(series.month, *rates, series.size.astype(int), found.side != 0, strict=True):
            rows.append((_month(month), chart.device, chart.metric, *figures))
    alarms.sort(key=lambda row: (not row[-1], row[0]))
    return {
        "monitoring": table_of("monitoring", sorted(rows, key=lambda row: row[0])),
        "alarms": table_of("alarms", alarms),
    }
