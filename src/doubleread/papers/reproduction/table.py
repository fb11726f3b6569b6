"""Gather the comparisons of the bundled cohorts, judge them, and count them by role."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields

import pandas as pd

from doubleread.config.vocabulary import COUNTRIES
from doubleread.papers.reproduction.entries import ROLES, Entry
from doubleread.papers.reproduction.frazer import victoria_entries
from doubleread.papers.reproduction.gommers import country_entries
from doubleread.present.footnotes import Cohorts

_ROUNDING = 1e-9
_NO_CAUSE = "We know of no cause but chance in rebuilding the cohort: other seeds miss other numbers."


def _within(table: pd.DataFrame, column: str) -> pd.Series:
    """Blank where there is no number or no tolerance."""
    excess = (table[column] - table["published"]).abs() - table["tolerance"]
    return (excess <= _ROUNDING).astype("boolean").mask(excess.isna())


def judged(entries: Iterable[Entry]) -> pd.DataFrame:
    """The entries as rows, with `agrees` and `baseline_agrees`."""
    table = pd.DataFrame(map(asdict, entries), columns=[field.name for field in fields(Entry)])
    table = table.astype(dict.fromkeys(["published", "ours", "tolerance", "baseline", "own_search"], float))
    table.insert(table.columns.get_loc("role") + 1, "agrees", _within(table, "ours"))
    table.insert(table.columns.get_loc("baseline") + 1, "baseline_agrees", _within(table, "baseline"))
    reasons = table.pop("if_missed").astype(object).fillna(table["note"]).fillna(_NO_CAUSE)
    return table.assign(note=table["note"].astype(object).where(table["agrees"].fillna(True), reasons))


def reproduction_table(cohorts: Cohorts, rebuilds: Mapping[str, str]) -> pd.DataFrame:
    """`rebuilds` gives, for each cohort's name, the bundled cohort that it is."""
    parts = []
    for results in cohorts:
        bundled = rebuilds[results.info.name]
        country = bundled in COUNTRIES
        part = judged(country_entries(results, bundled) if country else victoria_entries(results))
        part.insert(0, "paper", "Gommers 2024" if country else "Frazer 2022")
        part.insert(2, "cohort", results.info.name)
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def tally(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group: its published `numbers`, and how many `agree`, `miss` or were `not_compared`."""
    agrees = table["agrees"].astype("boolean")
    counts = {"numbers": 1, "agree": agrees.fillna(False), "miss": ~agrees.fillna(True), "not_compared": agrees.isna()}
    return table[by].assign(**counts).groupby(by, sort=False).sum().astype(int).reset_index()


def role_summary(table: pd.DataFrame) -> pd.DataFrame:
    """The `tally` for each paper and role, from the table as made or as read from its CSV file."""
    papers = list(table["paper"].unique())
    order = {name: place for names in (papers, ROLES) for place, name in enumerate(names)}
    return tally(table, ["paper", "role"]).sort_values(["paper", "role"], key=lambda c: c.map(order), ignore_index=True)
