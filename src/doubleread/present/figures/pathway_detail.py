"""The pathways in detail: the search's frontier, subgroups, and readers who give way to the AI."""

import textwrap

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from doubleread.present.figures.common import forest, grid_shape, hide_rest, legend_above, name_lines
from doubleread.present.figures.pathways import MEASURES
from doubleread.present.figures.style import BLACK, BLUE, GREEN, GREY, VERMILLION, panels, short
from doubleread.results.loaded import CohortResults

_INTERACTIONS = {"positive": (GREEN, "-"), "neutral": (BLUE, "--"), "negative": (VERMILLION, ":")}
_MOST_LINES = 400


def _wrapped(name: str, width: int) -> str:
    """A pathway's name over two lines at most, broken at an underscore where it has one."""
    return "\n".join(textwrap.wrap(short(name, 2 * width).replace("_", "_ "), width + 2)).replace("_ ", "_")


def frontier_figure(results: CohortResults) -> Figure:
    frontier = results.tables["frontier"]
    chosen = results.tables["development"].pivot(index="name", columns="metric", values="development")
    names = frontier["name"].unique()
    rows, columns = grid_shape(len(names), 5 if len(names) > 8 else 4)
    figure, axes = panels(rows, columns, 1.0 + 1.7 * rows, sharex=True, sharey=True)
    for plot, name in zip(axes.ravel(), names, strict=False):
        points = frontier[frontier["name"] == name].sort_values("reads_per_episode", ascending=False)
        colours = {
            "c": points["reads_per_episode"],
            "cmap": "viridis",
            "vmin": 0,
            "vmax": frontier["reads_per_episode"].max(),
        }
        drawn = plot.scatter(100 * points["recall_rate"], 100 * points["sensitivity"], 4, linewidths=0, **colours)
        for key, label, marker, colour in (
            ("current", "Current pathway", "x", BLACK),
            (name, "Chosen point", "+", VERMILLION),
        ):
            if key in chosen.index:
                at = 100 * chosen.loc[key, ["recall_rate", "sensitivity"]]
                plot.plot(*at, marker, color=colour, markersize=7, markeredgewidth=1.2, label=label)
        plot.set_title(_wrapped(name, 18), fontsize=6.5)
    axes[0, 0].set_ylim(
        max(0, 100 * chosen.loc["current", "sensitivity"] - 25), min(101, 100 * frontier["sensitivity"].max() + 2)
    )
    figure.colorbar(drawn, ax=axes, label="Human reads per episode", aspect=30, pad=0.015)
    hide_rest(axes, len(names))
    for plot in axes.ravel()[max(0, len(names) - columns) : len(names)]:
        plot.set_xlabel("Recall rate (%)")
        plot.tick_params(labelbottom=True)
    figure.supylabel("Sensitivity on the development set (%)")
    legend_above(figure, axes[0, 0])
    return figure


def subgroups_figure(results: CohortResults) -> Figure:
    """A panel for each pathway, with a line for each level."""
    table = results.tables["subgroups"]
    table = table.assign(line=table["group"].str.slice(0, 14) + ": " + table["level"])
    names = table["name"].unique()
    rows, columns = grid_shape(len(names), 4)
    lines = table["line"].unique().tolist()[: _MOST_LINES // rows]
    extent = np.fmax(table["difference_low"].abs(), table["difference_high"].abs())
    reach = (
        extent.groupby(table["metric"])
        .quantile(0.9)
        .combine(table["difference"].abs().groupby(table["metric"]).max(), max)
    )
    zoom = {
        "sensitivity": 1,
        "specificity": max(n for n in (1, 2, 5, 10, 20) if n == 1 or n * reach.get("specificity", 0) <= reach.max()),
    }
    figure, axes = panels(rows, columns, 0.7 + rows * (0.55 + 0.115 * len(lines)), sharex=True)
    for plot, name in zip(axes.ravel(), names, strict=False):
        plot.axvline(0, color="black", linewidth=0.6)
        for measure, colour, marker, shift in zip(MEASURES, (VERMILLION, BLUE), "os", (-0.17, 0.17), strict=True):
            part = table[(table["name"] == name) & (table["metric"] == measure) & table["line"].isin(lines)]
            style: dict = {"color": colour, "marker": marker, "markersize": 2, "elinewidth": 0.6}
            label = f"{measure.capitalize()} ({'upper' if shift < 0 else 'lower'} scale)"
            forest(
                plot,
                part,
                [lines.index(line) + shift for line in part["line"]],
                100 * zoom[measure],
                label=label,
                **style,
            )
        first_of_group = np.flatnonzero(~table.drop_duplicates("line")["group"][: len(lines)].duplicated())
        plot.hlines(first_of_group[1:] - 0.5, 0, 1, transform=plot.get_yaxis_transform(), color=GREY, linewidth=0.4)
        plot.set(yticks=[], ylim=(len(lines) - 0.4, -0.6))
        plot.set_title(_wrapped(name, 20), fontsize=6)
        plot.tick_params(axis="x", which="both", labelbottom=True, labelsize=6, labelcolor=VERMILLION)
        plot.xaxis.remove_overlapping_locs = False
        plot.tick_params(axis="x", which="minor", pad=12, labelcolor=BLUE)
    for plot in axes[:, 0]:
        name_lines(plot, lines, 30)
    edge, shared = 110 * reach.max() + 0.1, axes[0, 0]
    ticks = [tick for tick in MaxNLocator(4, symmetric=True).tick_values(-edge, edge) if abs(tick) < edge]
    shared.set(xlim=(-edge, edge), xticks=ticks)
    shared.set_xticks(ticks, [f"{tick / zoom['specificity']:g}".replace("-", "−") for tick in ticks], minor=True)
    hide_rest(axes, len(names))
    cut = f"; the first {len(lines)} levels" if len(lines) < table["line"].nunique() else ""
    legend_above(figure, axes[0, 0], title=f"Change from the current pathway by subgroup, in points{cut}")
    return figure


def interaction_figure(results: CohortResults) -> Figure:
    """A pathway's sensitivity stands above its specificity."""
    table = results.tables["interaction"]
    table = table[table.groupby("name")["human_reads"].transform("max") > 0]
    current = results.tables["pathways"].set_index(["name", "metric"])["value"]["current"]
    names = table["name"].unique()
    rows, columns = grid_shape(len(names), 6 if len(names) > 8 else 4)
    figure, axes = panels(2 * rows, columns, 0.8 + 2.1 * rows)
    for offset, measure in enumerate(MEASURES):
        span = 100 * np.array([table[f"{measure}_min"].min(), table[f"{measure}_max"].max(), current[measure]])
        for i, (plot, name) in enumerate(zip(axes[offset::2].ravel(), names, strict=False)):
            plot.axhline(100 * current[measure], color=BLACK, linewidth=0.6, label="Current pathway")
            for kind, (colour, line) in _INTERACTIONS.items():
                part = table[(table["name"] == name) & (table["interaction"] == kind)]
                plot.plot(part["p"], 100 * part[measure], line, color=colour, label=kind.capitalize())
                band = 100 * part[f"{measure}_min"], 100 * part[f"{measure}_max"]
                plot.fill_between(part["p"], *band, color=colour, alpha=0.14, linewidth=0)
            plot.set(xticks=[0, 0.5, 1] if offset else [], ylim=(span.min() - 0.5, span.max() + 0.5))
            plot.tick_params(labelsize=6)
            if not offset:
                plot.set_title(_wrapped(name, 17), fontsize=6)
            if i % columns:
                plot.set_yticks([])
            else:
                plot.set_ylabel(f"{measure.capitalize()} (%)", fontsize=6.5)
        hide_rest(axes[offset::2], len(names))
    legend_above(figure, axes[0, 0], title="By the chance p (across) that a reader who disagrees with the AI gives way")
    return figure
