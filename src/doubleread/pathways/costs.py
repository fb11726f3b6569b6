"""What pathways cost. It is worked out from their saved totals, so that new prices replay nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doubleread.config.settings import Costs
from doubleread.pathways.metrics import Totals
from doubleread.results.files import atomic
from doubleread.results.tables import Tables, metric_table
from doubleread.stats.intervals import percentile_interval, wider

COSTED_TABLES = ("pathways", "score_comparison")


@dataclass(frozen=True)
class Workload:
    """Each pathway's totals in the sample and its replicates, the current one first, and those that need the AI."""

    totals: dict[str, Totals]
    with_ai: list[str]

    def save(self, path: str | Path) -> None:
        draws = [list(vars(each).values()) for each in self.totals.values()]
        with atomic(path) as scratch, open(scratch, "wb") as file:
            np.savez(file, names=list(self.totals), draws=draws, with_ai=self.with_ai)

    @classmethod
    def load(cls, path: str | Path) -> "Workload":
        with np.load(path) as saved:
            totals = (Totals(*draws) for draws in saved["draws"])
            return cls(dict(zip(saved["names"].tolist(), totals, strict=True)), saved["with_ai"].tolist())


def human_cost(totals: Totals, costs: Costs) -> Any:
    assessments = totals.tp + totals.fp
    return costs.read * totals.reads + costs.arbitration * totals.arbitrations + costs.assessment * assessments


def first_score(name: str, names: list[str]) -> str:
    """Among `names`, the same pathway with the first AI score: the base of `score_comparison`."""
    return next(each for each in names if each.partition("@")[0] == name.partition("@")[0])


def with_costs(tables: Tables, workload: Workload, costs: Costs | None, level: float) -> Tables:
    """The `COSTED_TABLES` of these `tables`, with a row `cost` after each name's own if there are `costs`."""
    if not costs:
        return {name: tables[name] for name in COSTED_TABLES}
    names = list(workload.totals)
    cost = {
        name: human_cost(totals, costs) + (name in workload.with_ai) * costs.ai_read * totals.episodes
        for name, totals in workload.totals.items()
    }

    def estimate(draws: np.ndarray) -> tuple[float, float, float]:
        return draws[0], *wider(percentile_interval(draws[1:], level), (draws[0], draws[0]))

    def costed(table: pd.DataFrame, bases: dict[str, str]) -> pd.DataFrame:
        rows = [
            (name, "cost", *estimate(cost[name]), *(estimate(cost[name] - cost[base]) if base != name else ()))
            for name, base in bases.items()
            if name in set(table["name"])
        ]
        both = metric_table([*table.to_dict("records"), *(dict(zip(table, row, strict=False)) for row in rows)])
        return both.sort_values("name", key=lambda column: column.map(names.index), kind="stable", ignore_index=True)

    bases = dict.fromkeys(names, names[0]), {name: first_score(name, names) for name in names}
    return {name: costed(tables[name], own) for name, own in zip(COSTED_TABLES, bases, strict=True)}
