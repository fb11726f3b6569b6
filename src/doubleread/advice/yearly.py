"""What each option would change in one year at this programme: the results, scaled to its size."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from doubleread.advice.year_size import size_of_a_year
from doubleread.config.settings import Costs, Minutes
from doubleread.pathways.costs import CORRELATION
from doubleread.pathways.metrics import Totals, priced_metrics
from doubleread.results.tables import METRIC_COLUMNS, Tables, table_of, wide
from doubleread.stats.intervals import Estimate, ratio

CHOICES = ("pathway_choice", "pairing_choice")
_ESTIMATES = list(METRIC_COLUMNS[2:])
_OF_PATHWAYS = ("cancers_found", "cancers_lost", "cancers_gained", "fp", "human_reads", "arbitrations", "hours")
_OF_PAIRING = {
    "cancers_found": "final_cancers_per_100k",
    "fp": "final_false_recalls_per_100k",
    "arbitrations": "arbitrations_per_100k",
}
_Figures = dict[str, np.ndarray]  # each metric's `_ESTIMATES`


def _by_name(table: pd.DataFrame, scale: float) -> Iterator[tuple[str, _Figures]]:
    for name, rows in table.groupby("name", sort=False):
        yield name, dict(zip(rows["metric"], scale * rows[_ESTIMATES].to_numpy(), strict=True))


def _without_limits(value: float, difference: float = np.nan) -> np.ndarray:
    return np.array([value, np.nan, np.nan, difference, np.nan, np.nan])


def _at_worst(figures: _Figures, evidence: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """The limits that safety was judged on, from an option's gains as shares of today's."""
    for metric, worst in (("cancers_found", evidence["cancers_low"]), ("fp", -evidence["spared_low"])):
        value, _, _, difference, *_ = figures[metric]
        as_today = value - difference  # in the episodes that this option was judged on
        yield f"{metric}_at_worst", as_today * _without_limits(1 + worst, worst)


def _money(cost: np.ndarray, prices: tuple[float, float] | None, episodes: float, known: bool) -> _Figures:
    """An AI with no price, or with a yearly fee where the size of a year is not `known`, has no net cost."""
    per_episode, fee = prices or (0, 0)
    priced = prices is not None and (known or not fee)
    change, low, high = cost[3:] + fee * priced
    pays_up_to = per_episode - np.array([change, high, low, np.nan, np.nan, np.nan]) / episodes
    return {"break_even_price": pays_up_to, "cost_before_ai": cost - per_episode * episodes} | (
        {"cost": cost + fee} if priced else {}
    )


def _pathways(
    tables: Mapping[str, pd.DataFrame], episodes: float, known: bool, costs: Costs | None
) -> Iterator[tuple[str, _Figures]]:
    bands, today = tables["bands"], wide(tables["pathways"]).loc["current"]
    scale, evidence = episodes / today[["tp", "fp", "fn", "tn"]].sum(), tables["evidence"].set_index("name")
    scores = bands.dropna(subset="score").groupby("name")["score"].first()
    for name, figures in _by_name(tables["pathways"], scale):
        kept = {metric: figures[metric] for metric in _OF_PATHWAYS if metric in figures}
        if costs:
            prices = costs.ai_prices(scores[name]) if name in scores else None
            without_ai = dict.fromkeys(("cost", "cost_before_ai"), figures["cost"])
            kept |= _money(figures["cost"], prices, episodes, known) if name in scores else without_ai
            if "cost" in kept and CORRELATION in figures and kept["cost"][3] > 0 < kept["cancers_found"][3]:
                money, cancers = (Estimate(*kept[metric][3:]) for metric in ("cost", "cancers_found"))
                per_cancer = ratio(money, cancers, figures[CORRELATION][0] / scale)
                kept["cost_per_extra_cancer"] = np.array([*per_cancer, np.nan, np.nan, np.nan])
        if name in evidence.index:
            kept |= dict(_at_worst(kept, evidence.loc[name]))
            fewest_cancers = kept["cancers_found_at_worst"][3]
            if "cost_per_extra_cancer" in kept and fewest_cancers > 0:
                kept["cost_per_extra_cancer_at_worst"] = _without_limits(kept["cost"][5] / fewest_cancers)
        for band in bands[bands["name"] == name].itertuples():
            kept[f"band_{band.band}"] = _without_limits(episodes * band.share)
        yield name, kept


def _pairing(
    tables: Mapping[str, pd.DataFrame], episodes: float, costs: Costs | None, minutes: Minutes | None
) -> Iterator[tuple[str, _Figures]]:
    """Sums add their parts' limits, so their intervals are a little wide."""
    advice, judged = tables["pairing_advice"], tables["pairing_verdicts"].dropna(subset="cancers").set_index("name")
    reads = 2 * episodes * np.repeat([1, 0], 3)
    for name, per_100k in _by_name(advice[advice["name"] != "single"], episodes / 100_000):
        figures = {metric: per_100k[theirs] for metric, theirs in _OF_PAIRING.items() if theirs in per_100k}
        arbitrations = figures["arbitrations"]
        figures["human_reads"] = reads + arbitrations
        totals = Totals.of_work(reads, arbitrations, figures.get("cancers_found", 0), figures.get("fp", 0))
        figures |= {
            metric.name: metric(totals) for metric in priced_metrics(costs if "fp" in figures else None, minutes)[::-1]
        }
        if name in judged.index:
            figures |= dict(_at_worst(figures, judged.loc[name]))
        yield name, figures


def summarise(
    tables: Mapping[str, pd.DataFrame], episodes_per_year: float | None, costs: Costs | None, minutes: Minutes | None
) -> Tables:
    """The advice of all a cohort's analyses in one table, and what following it would change in a year.

    The first row of `yearly` has the `size_of_a_year`.
    """
    answers = [row for part in CHOICES if part in tables for row in tables[part].to_dict("records")]
    basis, episodes = size_of_a_year(tables["data_check"], episodes_per_year)
    options = [("year", basis, {"episodes": _without_limits(episodes)})]
    if "pathways" in tables:
        options += [("pathways", *option) for option in _pathways(tables, episodes, basis != "nominal", costs)]
    if "pairing_advice" in tables:
        options += [("pairing", *option) for option in _pairing(tables, episodes, costs, minutes)]
    rows = [
        (analysis, name, metric, *values) for analysis, name, figures in options for metric, values in figures.items()
    ]
    return {"recommendation": table_of("recommendation", answers), "yearly": table_of("yearly", rows)}
