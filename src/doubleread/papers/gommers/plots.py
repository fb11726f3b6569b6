"""Figures 4 to 8 and A1: the fitted readers, and the simulated year under each strategy."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from doubleread.papers.formatted import number
from doubleread.papers.overlap import marked
from doubleread.present.figures import style
from doubleread.present.footnotes import Cohorts, title
from doubleread.results import labels
from doubleread.results.tables import wide

_ABREAST = 3
_AXES = {
    "tpr": ("TPR (%)", 100),
    "fpr": ("FPR (%)", 100),
    "detection_rate": ("Cancers flagged per 1,000", 1000),
    "recall_rate": ("Examinations flagged per 1,000", 1000),
}
_FITTED: dict[str, dict[str, Any]] = {
    "disagreement": {"color": style.SKY, "marker": "o", "label": "A pair's rate of disagreement"},
    "rate": {"color": "#00466E", "marker": "^", "label": "A reader's TPR (cancers) or FPR (no cancer)"},
}


def _cohort_panels(cohorts: Cohorts, each: int, height: float) -> tuple[Figure, np.ndarray]:
    """Axes of (cohorts, `each`): a titled column for every cohort, three abreast. A lone cohort's lie side by side."""
    if len(cohorts) == 1:
        figure, panels = style.panels(1, each, 3.9)
    else:
        columns = min(len(cohorts), _ABREAST)
        blocks = -(-len(cohorts) // columns)
        figure, grid = style.panels(blocks * each, columns, blocks * each * height + 0.7)
        panels = grid.reshape(blocks, each, columns).swapaxes(1, 2).reshape(-1, each)
    for spare in panels[len(cohorts) :].flat:
        spare.remove()
    for axes, results in zip(panels[:, 0], cohorts, strict=False):
        axes.set_title(style.short(title(results), 24))
    for axes in panels.flat:
        axes.locator_params(nbins=5)
    return figure, panels[: len(cohorts)]


def _legend(figure: Figure, handles: list[Any], columns: int) -> None:
    figure.legend(handles=handles, loc="outside upper center", ncols=columns, handletextpad=0.5, columnspacing=1.4)


def fit_figure(cohorts: Cohorts) -> Figure:
    figure, panels = _cohort_panels(cohorts, 2, 2.25)
    for pair, results in zip(panels, cohorts, strict=True):
        fit = results.tables["model_fit"]
        model = wide(results.tables["reader_model"]).reindex(columns=["r_rate", "r_disagreement"])
        for axes, (kind, name) in zip(pair, {"cancer": "cancers", "no_cancer": "no cancer"}.items(), strict=True):
            for quantity, look in _FITTED.items():
                rows = 100 * fit[(fit["class"] == kind) & (fit["quantity"] == quantity)].select_dtypes("number")
                axes.vlines(rows["modelled"], rows["low"], rows["high"], color=look["color"], lw=0.4, alpha=0.45)
                axes.plot(rows["modelled"], rows["observed"], linestyle="", markersize=2.4, mew=0, **look)
            top = 100 if kind == "cancer" else 105 * fit.loc[fit["class"] == kind, ["high", "modelled"]].max(axis=None)
            axes.plot([0, top], [0, top], color=style.GREY, linewidth=0.6, zorder=0)
            axes.set(xlim=(0, top), ylim=(0, top), xlabel=f"Modelled, {name} (%)", ylabel="Observed (%)")
            readers, pairs = (number(r, 3) for r in model.loc[kind])
            text = f"Readers r = {readers}\nPairs r = {pairs}"
            axes.text(0.99, 0.02, text, transform=axes.transAxes, ha="right", va="bottom", fontsize=6.5)
    _legend(figure, [Line2D([], [], linestyle="", **look) for look in reversed(_FITTED.values())], 2)
    return figure


def readers_figure(cohorts: Cohorts) -> Figure:
    figure, panels = _cohort_panels(cohorts, 1, 2.05)
    for (axes,), results in zip(panels, cohorts, strict=True):
        readers = 100 * wide(results.tables["readers"])[["tpr", "fpr"]].dropna()
        line = wide(results.tables["reader_model"]).loc["cancer"]
        slope, intercept = line["tpr_slope_on_fpr"], 100 * line["tpr_intercept"]
        axes.plot(readers["fpr"], readers["tpr"], "o", color=style.BLUE, markersize=3.4, mew=0, alpha=0.75)
        ends = np.array([readers["fpr"].min(), readers["fpr"].max()])
        label = f"TPR = {number(intercept, 1)} {'−' if slope < 0 else '+'} {abs(slope):.2f} × FPR"
        axes.plot(ends, intercept + slope * ends, color=style.VERMILLION, label=label)
        low, high = axes.get_ylim()
        axes.set(xlabel="Modelled FPR (%)", ylabel="Modelled TPR (%)", ylim=(low - 0.12 * (high - low), min(high, 101)))
        axes.legend(loc="lower right", borderaxespad=0, handlelength=1.2)
    return figure


def _draw_strategies(axes: Axes, rows: pd.DataFrame, across: str, up: str) -> None:
    axes.set(xlabel=_AXES[across][0], ylabel=_AXES[up][0])
    measured = rows.set_index(["name", "metric"])
    for name in labels.STRATEGIES:
        if (name, across) in measured.index and (name, up) in measured.index:
            look = style.strategy_style(name)
            x, y = (
                measured.loc[(name, metric), ["value", "low", "high"]] * _AXES[metric][1] for metric in (across, up)
            )
            for metric, xs, ys in ((across, x.iloc[1:], [y["value"]] * 2), (up, [x["value"]] * 2, y.iloc[1:])):
                width = 1.9 if measured.loc[(name, metric), "apart"] else 0.6
                axes.plot(xs, ys, color=look["color"], linewidth=width, solid_capstyle="butt", zorder=1)
            # A total strategy can coincide with its twin by TPR, whose smaller square then lies on top.
            size, layer = {"D": (5.6, 2), "s": (3.8, 3)}.get(look["marker"], (5, 2))
            axes.plot(x["value"], y["value"], markersize=size, zorder=layer, **look)


def strategies_figure(cohorts: Cohorts, source: str, reference: str, across: str = "fpr", up: str = "tpr") -> Figure:
    """Two measures of the table `source`, with a bold interval where it clears the `reference`'s."""
    figure, panels = _cohort_panels(cohorts, 1, 2.5)
    for (axes,), results in zip(panels, cohorts, strict=True):
        _draw_strategies(axes, marked(results.tables[source], reference), across, up)
    shown = [name for name in labels.STRATEGIES if name != "optimal" and (name != "single" or name == reference)]
    # A legend fills column by column, so this sets each similar strategy above its opposite.
    shown.sort(key=lambda name: name.partition("_")[2] or "~")
    handles = [Line2D([], [], **style.strategy_style(name)) for name in shown]
    bold = Line2D([], [], color=style.GREY, linewidth=1.9, label=f"No overlap with {reference}")
    _legend(figure, [*handles, bold], 4 + (reference == "single"))
    return figure


def _draw_changes(axes: Axes, counts: pd.DataFrame, noun: str) -> None:
    random = counts.loc["random"]
    change = counts.loc[[name for name in labels.STRATEGIES if name in counts.index and name != "random"]] - random
    rows = np.arange(len(change))
    axes.barh(rows - 0.19, change["concordant_positive"], 0.38, color=style.BLUE, label="Concordant: both flag")
    axes.barh(rows + 0.19, change["discordant"], 0.38, color=style.ORANGE, label="Discordant: one flags")
    axes.plot(change["flagged"], rows, "D", color=style.BLACK, markersize=3.6, label="Net change")
    axes.axvline(0, color=style.BLACK, linewidth=0.6)
    axes.set_yticks(rows, [labels.STRATEGIES[name] for name in change.index])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"Change in {noun} (examinations)")
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10], min_n_ticks=3)
    axes.tick_params(axis="y", length=0)
    for row, net in enumerate(change["flagged"]):
        share = f" ({number(100 * net / random['flagged'], 1, signed=True)}%)" if random["flagged"] else ""
        text = number(net, signed=True) + share
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center", fontsize=6.5)
    both, one = number(random["concordant_positive"]), number(random["discordant"])
    text = f"Random: {both} concordant + {one} discordant"
    axes.text(0, 1.02, text, transform=axes.transAxes, va="bottom", fontsize=6.5, color="#555555")


def counts_figure(cohorts: Cohorts) -> Figure:
    figure, grid = style.panels(len(cohorts), 2, 2 * len(cohorts) + 0.7)
    for pair, results in zip(grid, cohorts, strict=True):
        counts = results.tables["pairing_counts"].set_index(["class", "name"])
        _draw_changes(pair[0], counts.loc["cancer"], "true positives")
        _draw_changes(pair[1], counts.loc["no_cancer"], "false positives")
        pair[0].set_title(style.short(title(results)), pad=13)
        pair[1].tick_params(labelleft=False)
    _legend(figure, grid[0, 0].get_legend_handles_labels()[0], 3)
    return figure
