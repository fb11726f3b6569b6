"""Control charts: a row for each rate, and a column for each device. Below are the groups with an alarm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from doubleread.present.figures.common import legend_above, short
from doubleread.present.figures.style import BLUE, GREY, VERMILLION, WIDTH
from doubleread.results.alarms import with_blanks
from doubleread.results.labels import monitored
from doubleread.results.loaded import CohortResults

_MOST_DEVICES, _MOST_BANDS, _MOST_GROUPS, _ABREAST = 5, 3, 6, 3
_LIMITS = "#DDE8F0"
_VALUE: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 1.8, "linewidth": 0.7}
_ALARM: dict[str, Any] = {
    "color": VERMILLION,
    "marker": "D",
    "markersize": 3.5,
    "linestyle": "",
    "zorder": 4,
}
_BLANK: dict[str, Any] = {"color": GREY, "marker": "|", "markersize": 3, "linestyle": ""}


def _foremost(table: pd.DataFrame, column: str, most: int) -> list[str]:
    """The values of `column` to draw: those with an alarm, and then the largest, in the table's order."""
    ranked = table.groupby(column, sort=False).agg({"alarm": "any", "episodes": "sum"})
    kept = ranked.sort_values(["alarm", "episodes"], ascending=False, kind="stable").index[:most]
    return [name for name in ranked.index if name in kept]


def shown_charts(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The rates and the devices that there is room for. Of two bands, the second mirrors the first."""
    table = table[~table["metric"].str.startswith("off_route_")]
    bands = table[table["metric"].str.startswith("band_")]
    kept = ["band_1"] if bands["metric"].nunique() == 2 else _foremost(bands, "metric", _MOST_BANDS)
    metrics = [metric for metric in table["metric"].unique() if metric in kept or not metric.startswith("band_")]
    return metrics, sorted(_foremost(table, "device", _MOST_DEVICES), key=lambda name: (name == "all", name))


def _chart(axes: Axes, rows: pd.DataFrame, months: pd.PeriodIndex) -> None:
    rows = rows.set_index("month").reindex(months.astype(str))
    value, expected, low, high = (100 * rows[column].to_numpy(float) for column in ("value", "expected", "low", "high"))
    place, alarm = np.arange(len(months)), rows["alarm"].eq(True).to_numpy()
    edges = np.column_stack([place - 0.5, place + 0.5]).ravel()
    axes.fill_between(edges, low.repeat(2), high.repeat(2), color=_LIMITS, linewidth=0)
    axes.plot(edges, expected.repeat(2), color="black", linewidth=0.5)
    axes.plot(place, value, **_VALUE)
    axes.plot(place[alarm], value[alarm], **_ALARM)
    for among, look in ((~alarm, _BLANK), (alarm, _ALARM)):
        blank = place[np.isnan(value) & ~np.isnan(expected) & among]
        axes.plot(blank, np.full(len(blank), 0.12), transform=axes.get_xaxis_transform(), **look)


def _label_months(axes: Axes, months: pd.PeriodIndex, columns: int) -> None:
    ticks = np.arange(0, len(months), -(-len(months) // max(10 // columns, 2)))
    axes.set_xticks(ticks, months.astype(str)[ticks], fontsize=6)


def _draw_groups(part: SubFigure, charts: list[pd.DataFrame], months: pd.PeriodIndex, count: int) -> None:
    """Some of the `count` charts of levels that have an alarm."""
    some = f" ({len(charts)} of {count} charts)" if count > len(charts) else ""
    part.suptitle(f"Groups with an alarm{some}", size=8)
    grid = part.subplots(-(-len(charts) // _ABREAST), _ABREAST, squeeze=False).ravel()
    names = [f"{rows['group'].iloc[0]}: {rows['level'].iloc[0]}" for rows in charts]
    titles = dict(zip(dict.fromkeys(names), short(dict.fromkeys(names), 38), strict=True))
    for axes, rows, name in zip(grid, charts, names, strict=False):
        _chart(axes, rows, months)
        axes.set_title(titles[name], fontsize=7)
        axes.set_ylabel(monitored(rows["metric"].iloc[0]) + ", %")
        axes.yaxis.set_major_locator(MaxNLocator(3))
        _label_months(axes, months, _ABREAST)
    for spare in grid[len(charts) :]:
        spare.set_axis_off()


def _draw_devices(part: SubFigure, table: pd.DataFrame, months: pd.PeriodIndex) -> None:
    metrics, devices = shown_charts(table)
    grid = part.subplots(len(metrics), len(devices), squeeze=False, sharex=True, sharey="row")
    for row, metric in zip(grid, metrics, strict=True):
        for axes, device in zip(row, devices, strict=True):
            rows = table[(table["metric"] == metric) & (table["device"] == device)]
            _chart(axes, rows, months)
            if rows.empty:
                axes.spines[:].set_visible(False)
                axes.tick_params(length=0)
        row[0].set_ylabel(monitored(metric) + ", %", rotation=0, ha="right", va="center")
        row[0].set_ymargin(0.15)
        row[0].yaxis.set_major_locator(MaxNLocator(3))
    for axes, title in zip(grid[0], short(devices, 70 // len(devices)), strict=True):
        axes.set_title("All devices" if title == "all" else title, fontsize=8)
    _label_months(grid[0, 0], months, len(devices))


def monitoring_figure(results: CohortResults) -> Figure:
    table = with_blanks(results.tables["monitoring"])
    months = pd.period_range(table["month"].min(), table["month"].max(), freq="M")
    of_devices, of_groups = table[table["group"] == ""], table[table["group"] != ""]
    alarmed = [rows for _, rows in of_groups.groupby(["group", "level", "metric"]) if rows["alarm"].any()]
    # Recalls come first, since they are what happened to the women; then the alarms that lasted longest.
    alarmed.sort(key=lambda rows: (rows["metric"].iloc[0] != "recall_rate", -rows["alarm"].sum()))
    drawn = alarmed[:_MOST_GROUPS]
    heights = [0.5 + 0.55 * len(shown_charts(of_devices)[0])] if len(of_devices) else []
    heights += [0.25 + 1.2 * -(-len(drawn) // _ABREAST)] if drawn else []
    figure = Figure(figsize=(WIDTH, 0.25 + sum(heights)), layout="constrained")
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).ravel()
    if len(of_devices):
        _draw_devices(parts[0], of_devices, months)
    if drawn:
        _draw_groups(parts[-1], drawn, months, len(alarmed))
    keys = [Line2D([], [], label="The month", **_VALUE), Line2D([], [], color="black", linewidth=0.5, label="Expected")]
    keys += [Line2D([], [], label="Alarm, on the month or on several", **_ALARM)]
    if table["value"].isna().any():
        keys.append(Line2D([], [], label="A count too small to share", **_BLANK))
    legend_above(figure, [*keys[:2], Patch(color=_LIMITS, label="One month's limits"), *keys[2:]])
    return figure
