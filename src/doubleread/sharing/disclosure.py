"""A cohort's results as they may be shared. It all follows from each table's `TableSpec`; the undeclared is private."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from doubleread.cohort import role_of
from doubleread.facts import Count, Fact, Name, with_changed
from doubleread.results.catalogue import TABLES
from doubleread.results.loaded import CohortResults
from doubleread.results.specs import Meaning, TableSpec
from doubleread.sharing.bands import safe_band_changes
from doubleread.sharing.groups import safe_changes, safe_ladder, safe_vetoes
from doubleread.sharing.levels import safe_levels
from doubleread.sharing.series import safe_alarms, safe_names, safe_series
from doubleread.sharing.small_counts import is_small, rounded


@dataclass(frozen=True)
class SharingRules:
    """What sharing needs of the config: the limit, and the names of the AI `scores`."""

    min_count: int
    scores: Collection[str] = ()


def _safe_parts(counts: pd.DataFrame, limit: int) -> pd.DataFrame:
    return rounded(counts, limit).mask(is_small(counts, limit)) if limit > 1 else counts


def _safe_sections(table: pd.DataFrame, spec: TableSpec, personal: Collection[str], limit: int) -> pd.DataFrame:
    row = table["name"] + "/" + table["metric"]
    meaning = row.where(row.isin(spec.sections), table["name"]).map(spec.sections)
    parts, figures = meaning == Meaning.PART, spec.meaning(Meaning.WHOLE)
    table.loc[parts, figures] = _safe_parts(table.loc[parts, figures], limit)
    return table[parts | (meaning == Meaning.WHOLE) | ((meaning == Meaning.GROUP) & ~table["metric"].isin(personal))]


def _safe_counts(results: CohortResults, spec: TableSpec, limit: int, rates: pd.DataFrame | None) -> pd.DataFrame:
    """`rates` is the shared table `subgroups`, if that has been made already."""
    table, personal = results.tables[spec.name][spec.columns], results.info.personal_groupings
    if spec.sections:
        return _safe_sections(table, spec, personal, limit)
    if spec.meaning(Meaning.RATE):
        return safe_series(table, spec, limit)
    if groups := spec.meaning(Meaning.GROUP):
        table, levels = table[~table[groups[0]].isin(personal)], results.info.personal_levels
        if not spec.meaning(Meaning.RANGED):
            return safe_levels(table, spec, limit, levels)
        if rates is None and results.has("subgroups"):
            rates = _safe_counts(results, TABLES["subgroups"], limit, None)
        return safe_changes(table, rates, limit, levels)
    if spec.name == "ladder":
        return safe_ladder(table, limit)
    if spec.name == "band_changes":
        return safe_band_changes(table, limit)
    if parts := spec.meaning(Meaning.PART):
        table[parts] = _safe_parts(table[parts], limit)
    if "measure" in table:  # the number behind a group's veto is an exact ratio of that group's counts
        table["value"] = table["value"].mask(table["measure"].isin(["cancers_in_a_group", "spared_in_a_group"]))
    for column in spec.meaning(Meaning.CONTRAST):
        # A curve or an area for one outcome would show its few cases one by one.
        outcomes = results.tables["outcome_counts"]
        if is_small(outcomes[outcomes["split"] == "test"].groupby("outcome")["episodes"].sum(), limit).any():
            table = table[table[column] == "auc"]
    return table


def _safe_strata(table: pd.DataFrame, column: str, shown: Collection[str]) -> pd.DataFrame:
    """The devices or versions that are not `shown` become one, in each pathway where their rows are all the same."""
    hidden = table[~table[column].isin(shown)]
    if hidden.empty:
        return table
    unnamed = hidden.assign(**{column: "all" if len(hidden) == len(table) else "others"})
    copies = unnamed.groupby(list(table), dropna=False)[column].transform("size")
    alike = (copies == hidden.groupby("name")[column].transform("nunique")).groupby(hidden["name"]).transform("all")
    return pd.concat([table.drop(hidden.index), unnamed[alike].drop_duplicates()]).sort_index()


def _safe_facts(facts: Fact | list[Fact], allowed: Collection[str], limit: int) -> Fact | list[Fact]:
    """The facts with only the `allowed` names from the user's files, and with counts rounded, or withheld if small."""

    def safe(field: Count | Name) -> Count | Name:
        if isinstance(field, Name):
            return field if field.text in allowed else Name(None)
        if limit < 2:
            return field
        return Count(None, under=limit) if is_small(field.value, limit) else Count(rounded(field.value, limit))

    return with_changed(facts, safe)


def shareable(results: CohortResults, rules: SharingRules, only: Collection[str] = TABLES) -> CohortResults:
    """The tables that are declared as shared. A level is named anywhere only if a table by level shows it."""
    specs = [TABLES[name] for name in results.tables if name in only and TABLES[name].shared]
    tables: dict[str, pd.DataFrame] = {}
    for spec in specs:
        tables[spec.name] = _safe_counts(results, spec, rules.min_count, tables.get("subgroups"))
    shown = {
        (group, level)
        for spec in specs
        if spec.meaning(Meaning.LEVEL) and not spec.meaning(Meaning.RANGED)
        for group, level in tables[spec.name][spec.meaning(Meaning.GROUP) + spec.meaning(Meaning.LEVEL)].to_numpy()
    }
    allowed = {*rules.scores, *(name for pair in shown for name in pair)}
    changes = tables.get("subgroup_cancers")
    allowed |= set() if changes is None else {*changes["group"], *changes["level"]}
    for spec in specs:
        table = tables[spec.name]
        if spec.meaning(Meaning.WATCHED):
            table = safe_names(table, spec, shown)
        else:
            for meaning, grouping in ((Meaning.DEVICE, "device"), (Meaning.VERSION, "score_version")):
                for column in spec.meaning(meaning):
                    table = _safe_strata(table, column, [level for group, level in shown if role_of(group) == grouping])
        for column in spec.meaning(Meaning.FACTS):
            table[column] = table[column].map(partial(safe_vetoes, changes=changes, limit=rules.min_count))
            table[column] = table[column].map(partial(_safe_facts, allowed=allowed, limit=rules.min_count))
        tables[spec.name] = table.reset_index(drop=True)
    if "alarms" in tables:
        tables["alarms"] = safe_alarms(tables["alarms"], tables["monitoring"])
    return replace(results, tables=tables)
