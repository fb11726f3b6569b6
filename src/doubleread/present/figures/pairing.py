"""The pairing strategies: the paper's simulated year, and the advice."""

from matplotlib.figure import Figure

from doubleread.present.figures.common import forest, legend_above, limits, name_lines, zero_line
from doubleread.present.figures.style import GREEN, panels, strategy_style
from doubleread.results import labels
from doubleread.results.loaded import CohortResults


def pairing_figure(results: CohortResults) -> Figure:
    table = results.tables["pairing"]
    figure, axes = panels(1, 2, 3.2)
    for name in labels.STRATEGIES:
        tpr, fpr = (table[(table["name"] == name) & (table["metric"] == metric)] for metric in ("tpr", "fpr"))
        for each, column in zip(axes[0], ("value", "difference"), strict=True):
            if len(tpr) and len(fpr) and (column == "value" or name != "single"):
                bars = {"xerr": limits(fpr, column), "yerr": limits(tpr, column), "elinewidth": 0.6}
                each.errorbar(100 * fpr[column].fillna(0), 100 * tpr[column].fillna(0), **bars, **strategy_style(name))
    axes[0, 0].set(
        title="Flags in the simulated year", xlabel="False-positive rate (%)", ylabel="True-positive rate (%)"
    )
    axes[0, 1].set(
        title="Paired difference from random", xlabel="Change in FPR (points)", ylabel="Change in TPR (points)"
    )
    legend_above(figure, axes[0, 0], 4)
    return figure


def advice_figure(results: CohortResults) -> Figure:
    table, frontier = results.tables["pairing_advice"], results.tables["pairing_frontier"]
    figure, axes = panels(1, 1, 3.8)
    plot = axes[0, 0]
    plot.axhline(0, color="black", linewidth=0.5)
    plot.axvline(0, color="black", linewidth=0.5)
    line = {"color": GREEN, "linewidth": 1, "label": "Frontier of optimal pairing"}
    plot.plot(100 * frontier["fpr_difference"], 100 * frontier["tpr_difference"], **line)
    for name in [name for name in labels.STRATEGIES if name != "single"]:
        tpr, fpr = (table[(table["name"] == name) & (table["metric"] == metric)].fillna(0) for metric in ("tpr", "fpr"))
        bars = {
            "xerr": limits(fpr),
            "yerr": limits(tpr),
            "elinewidth": 0.7,
            "markersize": 8 if name == "similar_fpr" else 5.5,
        }
        plot.errorbar(100 * fpr["difference"], 100 * tpr["difference"], **bars, **strategy_style(name))
    plot.set(
        title="What each strategy would change, against random pairing (up and left is better)",
        xlabel="Change in false-positive rate, before arbitration (points)",
        ylabel="Change in true-positive rate (points)",
    )
    legend_above(figure, plot)
    return figure


def consequences_figure(results: CohortResults) -> Figure:
    table = results.tables["pairing_advice"].set_index(["metric", "name"])
    names = [name for name in labels.STRATEGIES if name not in ("random", "single")]
    shown = {
        "cancers_per_100k": ("Cancers flagged", "per 100,000", 1),
        "arbitrations_per_100k": ("Arbitrations", "per 100,000", 1),
        "tpr_sd": ("Spread of pairs' TPR", "points of SD", 100),
        "final_cancers_per_100k": ("Cancers recalled (projected)", "per 100,000", 1),
        "final_false_recalls_per_100k": ("False recalls (projected)", "per 100,000", 1),
    }
    shown = {metric: what for metric, what in shown.items() if metric in table.index}
    shown["fpr_sd"] = ("Spread of pairs' FPR", "points of SD", 100)
    figure, axes = panels(2, len(shown) // 2, 3.9, sharey=True)
    for each, (metric, (title, unit, factor)) in zip(axes.ravel(), shown.items(), strict=True):
        zero_line(each)
        for y, name in enumerate(names):
            forest(each, table.loc[[(metric, name)]], y, factor, markersize=4.5, **strategy_style(name))
        each.set_title(title, fontsize=8)
        each.set_xlabel(f"Change from random, {unit}", fontsize=7)
    name_lines(axes[0, 0], [labels.STRATEGIES[name] for name in names])
    return figure
