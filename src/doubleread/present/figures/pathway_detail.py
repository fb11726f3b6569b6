"""The pathways in detail: the search's frontier, subgroups, and readers who give way to the AI."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from doubleread.present.figures.common import MEASURES, forest, legend_above, name_lines
from doubleread.present.figures.names import short
from doubleread.present.figures.style import BLACK, BLUE, GREEN, GREY, VERMILLION, tiles
from doubleread.results.loaded import CohortResults

_INTERACTIONS = {"positive": (GREEN, "-"), "neutral": (BLUE, "--"), "negative": (VERMILLION, ":")}
_MOST_LINES = 400


def _titles(table: pd.DataFrame, width: int) -> list[str]:
    """The pathways' names, each over as many lines as it needs, broken at an underscore where it has one."""
    wrapper = textwrap.TextWrapper(width + 2, expand_tabs=False, replace_whitespace=False)
    names = short(table["name"].unique(), 2 * width)
    return [wrapper.fill(name.replace("_", "_\t")).replace("\t", "") for name in names]


def frontier_figure(results: CohortResults) -> Figure:
    frontier = results.tables["frontier"]
    chosen = 100 * results.tables["development"].pivot(index="name", columns="metric", values="development")
    pathways = frontier.groupby("name", sort=False)
    abreast = 5 if len(pathways) > 8 else 4
    figure, axes = tiles(len(pathways), abreast, 1.7, 1.0, sharex=True, sharey=True)
    look = {"cmap": "viridis", "vmin": 0, "vmax": frontier["reads_per_episode"].max(), "linewidths": 0}
    for (plot,), (name, points), title in zip(axes, pathways, _titles(frontier, 18), strict=True):
        points = points.sort_values("reads_per_episode", ascending=False)
        x, y = 100 * points["recall_rate"], 100 * points["found_sensitivity"]
        drawn = plot.scatter(x, y, 4, points["reads_per_episode"], **look)
        marks = (("current", "Current pathway", "x", BLACK), (name, "Chosen point", "+", VERMILLION))
        for key, label, marker, colour in marks:
            if key in chosen.index:
                at = chosen.loc[key, ["recall_rate", "found_sensitivity"]]
                plot.plot(*at, marker, color=colour, markersize=7, markeredgewidth=1.2, label=label)
        plot.set_title(title, fontsize=6.5)
    low, high = chosen.loc["current", "found_sensitivity"] - 25, 100 * frontier["found_sensitivity"].max() + 2
    axes[0, 0].set_ylim(max(0, low), min(101, high))
    figure.colorbar(drawn, ax=axes, label="Human reads per episode", aspect=30, pad=0.015)
    for (plot,) in axes[-abreast:]:
        plot.set_xlabel("Recall rate (%)")
        plot.tick_params(labelbottom=True)
    figure.supylabel("Cancers found in the development set (%)")
    legend_above(figure, axes[0, 0])
    return figure


def _level_labels(levels: pd.DataFrame) -> list[str]:
    """`group: level`, for rows that are in order of their group."""
    groups = levels.groupby("group", sort=False)["level"]
    heads = short(levels["group"].unique(), 14)
    pairs = zip(heads, groups, strict=True)
    return short([f"{head}: {level}" for head, (_, own) in pairs for level in short(own, 28 - len(head))], 30)


def subgroups_figure(results: CohortResults) -> Figure:
    """A panel for each pathway, with a line for each level."""
    table = results.tables["subgroups"]
    pathways, abreast = table["name"].nunique(), 4
    every = table[["group", "level"]].drop_duplicates()
    every = every.iloc[np.argsort(pd.factorize(every["group"])[0], kind="stable")]
    levels = every[: _MOST_LINES // -(-pathways // abreast)]
    extent = np.fmax(table["difference_low"].abs(), table["difference_high"].abs()).groupby(table["metric"])
    reach = extent.quantile(0.9).combine(table["difference"].abs().groupby(table["metric"]).max(), max)
    zoom = max(n for n in (1, 2, 5, 10, 20) if n == 1 or n * reach.get("specificity", 0) <= reach.max())
    looks = {"sensitivity": (VERMILLION, "o", -0.17, 1, "upper"), "specificity": (BLUE, "s", 0.17, zoom, "lower")}
    edge = 110 * reach.max() + 0.1
    ticks = [tick for tick in MaxNLocator(4, symmetric=True).tick_values(-edge, edge) if abs(tick) < edge]
    between_groups = np.flatnonzero(~levels["group"].duplicated())[1:] - 0.5

    figure, axes = tiles(pathways, abreast, 0.55 + 0.115 * len(levels), 0.7)
    placed = table.merge(levels.assign(line=range(len(levels))), how="left").groupby("name", sort=False)
    for (plot,), (_, rows), title in zip(axes, placed, _titles(table, 20), strict=True):
        plot.set(xlim=(-edge, edge), xticks=ticks, ylim=(len(levels) - 0.4, -0.6), yticks=[])
        plot.axvline(0, color="black", linewidth=0.6)
        plot.hlines(between_groups, -edge, edge, color=GREY, linewidth=0.4)
        for measure, (colour, marker, shift, factor, scale) in looks.items():
            part, label = rows[rows["metric"] == measure], f"{measure.capitalize()} ({scale} scale)"
            look: dict = {"color": colour, "marker": marker, "markersize": 2, "linewidth": 0.6, "label": label}
            forest(plot, part, part["line"] + shift, 100 * factor, **look)
        plot.set_title(title, fontsize=6)
        plot.tick_params(axis="x", labelsize=6, labelcolor=VERMILLION)
        below = plot.get_xaxis_text1_transform(14)[0]
        for tick in ticks:
            text = f"{tick / zoom:g}".replace("-", "−")
            plot.text(tick, 0, text, transform=below, size=6, color=BLUE, ha="center", va="top")
    for (plot,) in axes[::abreast]:
        name_lines(plot, _level_labels(levels))
    cut = f"; the first {len(levels)} levels" if len(levels) < len(every) else ""
    legend_above(figure, axes[0, 0], title=f"Change from the current pathway by subgroup, in points{cut}")
    return figure


def interaction_figure(results: CohortResults) -> Figure:
    """A pathway's sensitivity stands above its specificity."""
    table = results.tables["interaction"]
    table = table[table.groupby("name")["human_reads"].transform("max") > 0]
    current = results.tables["pathways"].set_index(["name", "metric"])["value"]["current"]
    pathways = [list(rows.groupby("interaction", sort=False)) for _, rows in table.groupby("name", sort=False)]
    abreast = 6 if len(pathways) > 8 else 4
    figure, axes = tiles(len(pathways), abreast, 2.1, 0.8, each=2)
    for plots, measure, ticks in zip(axes.T, MEASURES, ([], [0, 0.5, 1]), strict=True):
        columns = ["p", measure, f"{measure}_min", f"{measure}_max"]
        span = 100 * np.append(table[columns[1:]], current[measure])
        for i, (plot, parts) in enumerate(zip(plots, pathways, strict=True)):
            plot.set(xticks=ticks, ylim=(np.nanmin(span) - 0.5, np.nanmax(span) + 0.5))
            plot.axhline(100 * current[measure], color=BLACK, linewidth=0.6, label="Current pathway")
            for kind, part in parts:
                colour, line = _INTERACTIONS[kind]
                p, value, low, high = (part[column].to_numpy() for column in columns)
                plot.plot(p, 100 * value, line, color=colour, label=kind.capitalize())
                plot.fill([*p, *p[::-1]], 100 * np.append(low, high[::-1]), color=colour, alpha=0.14, linewidth=0)
            plot.tick_params(labelsize=6)
            if i % abreast:
                plot.set_yticks([])
            else:
                plot.set_ylabel(f"{measure.capitalize()} (%)", fontsize=6.5)
    for plot, title in zip(axes[:, 0], _titles(table, 17), strict=True):
        plot.set_title(title, fontsize=6)
    legend_above(figure, axes[0, 0], title="By the chance p (across) that a reader who disagrees with the AI gives way")
    return figure
