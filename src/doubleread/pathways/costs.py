"""What pathways cost, in money and in hours. It comes from their saved totals, so new prices replay nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doubleread.config.settings import Costs, Minutes
from doubleread.pathways.metrics import Totals
from doubleread.results.files import atomic
from doubleread.results.tables import Tables, metric_table
from doubleread.stats.intervals import percentile_interval, wider

COSTED_TABLES = ("pathways", "score_comparison")


@dataclass(frozen=True)
class Workload:
    """Each pathway's totals in the sample and its replicates, the current one first; and the score of each that
    needs an AI.
    """

    totals: dict[str, Totals]
    with_ai: dict[str, str]

    def save(self, path: str | Path) -> None:
        draws = [list(vars(each).values()) for each in self.totals.values()]
        with atomic(path) as scratch, open(scratch, "wb") as file:
            np.savez(file, names=list(self.totals), draws=draws, with_ai=list(self.with_ai.items()))

    @classmethod
    def load(cls, path: str | Path) -> "Workload":
        with np.load(path) as saved:
            totals = (Totals(*draws) for draws in saved["draws"])
            return cls(dict(zip(saved["names"].tolist(), totals, strict=True)), dict(saved["with_ai"].tolist()))


def human_cost(totals: Totals, costs: Costs) -> Any:
    assessments = totals.tp + totals.fp
    return costs.read * totals.reads + costs.arbitration * totals.arbitrations + costs.assessment * assessments


def first_score(name: str, names: list[str]) -> str:
    """Among `names`, the same pathway with the first AI score: the base of `score_comparison`."""
    return next(each for each in names if each.partition("@")[0] == name.partition("@")[0])


def _priced(workload: Workload, costs: Costs) -> dict[str, np.ndarray]:
    """An AI with no price adds nothing, and neither does a yearly fee: `yearly` allows for both."""
    prices = {name: costs.ai_prices(score) or (0, 0) for name, score in workload.with_ai.items()}
    return {
        name: human_cost(totals, costs) + prices.get(name, (0, 0))[0] * totals.episodes
        for name, totals in workload.totals.items()
    }


def with_costs(
    tables: Tables, workload: Workload, costs: Costs | None, minutes: Minutes | None, level: float
) -> Tables:
    """The `COSTED_TABLES` of these `tables`, with rows for `cost` and `hours` after each name's own, where known."""
    names, measures = list(workload.totals), {"cost": _priced(workload, costs)} if costs else {}
    if minutes:
        measures["hours"] = {
            name: (minutes.read * totals.reads + minutes.arbitration * totals.arbitrations) / 60
            for name, totals in workload.totals.items()
        }

    def estimate(draws: np.ndarray) -> tuple[float, float, float]:
        return draws[0], *wider(percentile_interval(draws[1:], level), (draws[0], draws[0]))

    def costed(table: pd.DataFrame, bases: dict[str, str]) -> pd.DataFrame:
        rows = [
            (name, metric, *estimate(of[name]), *(estimate(of[name] - of[base]) if base != name else ()))
            for metric, of in measures.items()
            for name, base in bases.items()
            if name in set(table["name"])
        ]
        both = metric_table([*table.to_dict("records"), *(dict(zip(table, row, strict=False)) for row in rows)])
        return both.sort_values("name", key=lambda column: column.map(names.index), kind="stable", ignore_index=True)

    bases = dict.fromkeys(names, names[0]), {name: first_score(name, names) for name in names}
    return {name: costed(tables[name], own) for name, own in zip(COSTED_TABLES, bases, strict=True)}
