"""The pairing strategies: the paper's simulated year, and the advice."""

from matplotlib.figure import Figure

from doubleread.present.figures.common import forest, legend_above, name_lines, plot_strategies, zero_line
from doubleread.present.figures.style import GREEN, panels, strategy_style
from doubleread.results import labels
from doubleread.results.loaded import CohortResults


def pairing_figure(results: CohortResults) -> Figure:
    table = results.tables["pairing"]
    figure, ((year, paired),) = panels(1, 2, 3.2)
    plot_strategies(year, table, "value", size=0.9)
    plot_strategies(paired, table[table["name"] != "single"], "difference", size=0.9)
    year.set(title="Flags in the simulated year", xlabel="False-positive rate (%)", ylabel="True-positive rate (%)")
    paired.set(title="Paired difference from random", xlabel="Change in FPR (points)", ylabel="Change in TPR (points)")
    legend_above(figure, year, 4)
    return figure


def advice_figure(results: CohortResults) -> Figure:
    table, frontier = results.tables["pairing_advice"], results.tables["pairing_frontier"]
    figure, ((plot,),) = panels(1, 1, 3.8)
    plot.axhline(0, color="black", linewidth=0.5, zorder=1)
    plot.axvline(0, color="black", linewidth=0.5, zorder=1)
    line = {"color": GREEN, "linewidth": 1, "label": "Frontier of optimal pairing"}
    plot.plot(100 * frontier["fpr_difference"], 100 * frontier["tpr_difference"], **line)
    # Drawn larger, since the optimal pairing often lies on top of it.
    plot_strategies(plot, table[table["name"] == "similar_fpr"], "difference", size=1.6)
    plot_strategies(plot, table[~table["name"].isin(["similar_fpr", "single"])], "difference", size=1.1)
    plot.set_title("What each strategy would change, against random pairing (up and left is better)")
    plot.set_xlabel("Change in false-positive rate, before arbitration (points)")
    plot.set_ylabel("Change in true-positive rate (points)")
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
        "fpr_sd": ("Spread of pairs' FPR", "points of SD", 100),
    }
    shown = {metric: what for metric, what in shown.items() if metric in table.index}
    figure, axes = panels(2, len(shown) // 2, 3.9, sharey=True)
    for each, (metric, (title, unit, factor)) in zip(axes.ravel(), shown.items(), strict=True):
        zero_line(each)
        rows = table.loc[metric].loc[names]
        for y, name in enumerate(names):
            forest(each, rows[y : y + 1], y, factor, markersize=4.5, **strategy_style(name))
        each.set_title(title, fontsize=8)
        each.set_xlabel(f"Change from random, {unit}", fontsize=7)
    name_lines(axes[0, 0], [labels.STRATEGIES[name] for name in names])
    return figure
