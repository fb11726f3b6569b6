"""A cohort's finished tables, which are all that figures and reports may read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path

import pandas as pd

from doubleread.cohort import CohortInfo
from doubleread.results.specs import SINGLE_AUDIT
from doubleread.results.tables import TableFolder


@dataclass(frozen=True)
class CohortResults:
    info: CohortInfo
    tables: Mapping[str, pd.DataFrame]

    def has(self, *names: str) -> bool:
        """Whether all of these tables exist and have rows."""
        return all(name in self.tables and not self.tables[name].empty for name in names)

    def values(self, table: str, name: str) -> dict[str, float]:
        """By metric, the values of one `name` in a table of the shared shape."""
        rows = self.tables[table][self.tables[table]["name"] == name]
        return dict(zip(rows["metric"], rows["value"], strict=True))

    @cached_property
    def size(self) -> dict[str, float]:
        """The data check's figures for the whole cohort, such as its `episodes`."""
        return self.values("data_check", "cohort")

    def as_audit(self) -> "CohortResults":
        """The audit of a single-reading programme, under the names that its tables have with double reading."""
        tables = {name: self.tables[single] for name, single in SINGLE_AUDIT.items() if single in self.tables}
        return CohortResults(self.info, tables) if tables else self


def advised_pathways(results: CohortResults) -> list[str]:
    """Those that are chosen, the leading one first, or else the one that came nearest; and those that are locked."""
    if not results.has("choices"):
        return []
    choices = results.tables["choices"].sort_values("leads", ascending=False, kind="stable")
    recommended = choices["choice"][choices["choice"] != "current"]
    locked = results.tables["locked"]["name"] if "locked" in results.tables else ()
    return list(dict.fromkeys([*(recommended if len(recommended) else choices["runner_up"][:1].dropna()), *locked]))


def imputed_shares(results: CohortResults) -> pd.DataFrame:
    """For each pathway with a result, the shares of episodes with an imputed `arbiter` and an imputed `extra_read`."""
    verdicts = results.tables["verdicts"].dropna(subset="imputed_share").set_index("name")
    figures = results.tables["arbiter"].set_index(["name", "metric"])["value"].to_dict()
    parts = ("extra_read_share", "imputed_share_of_extra_reads")
    extra = [prod(figures.get((f"{name}/modelled", part), 0) for part in parts) for name in verdicts.index]
    return pd.DataFrame({"arbiter": verdicts["imputed_share"] - extra, "extra_read": extra}, dtype=float).round(7)


def load_results(paths: Iterable[str | Path]) -> list[CohortResults]:
    """From files in results/<cohort>/: each cohort's data/cohort.json, and any of its tables."""
    files = [Path(path) for path in paths]
    return [
        CohortResults(
            CohortInfo.load(info),
            TableFolder(path for path in files if path.suffix == ".csv" and path.parents[1] == info.parents[1]),
        )
        for info in files
        if info.name == "cohort.json"
    ]
