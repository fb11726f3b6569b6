"""A cohort's results as they may be shared. A table or a column that the catalogue does not declare is private."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import pandas as pd

from doubleread.cohort import role_of
from doubleread.facts import Count, Name, with_changed
from doubleread.results.catalogue import TABLES
from doubleread.results.loaded import CohortResults
from doubleread.results.specs import Meaning, TableSpec
from doubleread.results.tables import table_of
from doubleread.sharing.bands import safe_band_changes
from doubleread.sharing.groups import safe_changes, safe_ladder, safe_vetoes
from doubleread.sharing.levels import safe_levels
from doubleread.sharing.series import safe_alarms, safe_charts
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
    return table[parts | (meaning == Meaning.WHOLE) | ((meaning == Meaning.LEVEL) & ~table["metric"].isin(personal))]


def _safe_strata(table: pd.DataFrame, column: str, levels: Collection[tuple[str, str]]) -> pd.DataFrame:
    """The devices or versions not among these `levels` become one, in each pathway where their rows are alike."""
    shown = [level for group, level in levels if role_of(group) == column]
    hidden = table[~table[column].isin(shown)]
    if hidden.empty:
        return table
    unnamed = hidden.assign(**{column: "all" if len(hidden) == len(table) else "others"})
    copies = unnamed.groupby(list(table), dropna=False)[column].transform("size")
    alike = (copies == hidden.groupby("name")[column].transform("nunique")).groupby(hidden["name"]).transform("all")
    return pd.concat([table.drop(hidden.index), unnamed[alike].drop_duplicates()]).sort_index()


@dataclass(frozen=True)
class _Sharer:
    """A level is named anywhere only if a table by level shows it, so the other tables wait for those two."""

    results: CohortResults
    limit: int
    scores: Collection[str]

    def _by_level(self, name: str) -> pd.DataFrame:
        """Less the groupings whose levels are people. It has no rows if the cohort lacks this table."""
        table = self.results.tables[name] if name in self.results.tables else table_of(name, [])
        return table.loc[~table["group"].isin(self.results.info.personal_groupings), TABLES[name].columns]

    @cached_property
    def rates(self) -> pd.DataFrame:
        return safe_levels(self._by_level("subgroups"), self.limit, self.results.info.personal_levels)

    @cached_property
    def changes(self) -> pd.DataFrame:
        return safe_changes(
            self._by_level("subgroup_cancers"), self.rates, self.limit, self.results.info.personal_levels
        )

    @cached_property
    def shown(self) -> set[tuple[str, str]]:
        """The groupings and levels that have rates."""
        return set(zip(self.rates["group"], self.rates["level"], strict=True))

    @cached_property
    def names(self) -> set[str]:
        """Those from the user's files that a fact may hold."""
        return {*self.scores, *chain(*self.shown), *self.changes["group"], *self.changes["level"]}

    def _safe_field(self, field: Count | Name) -> Count | Name:
        """A fact's count is rounded, or withheld if it is small."""
        if isinstance(field, Name):
            return field if field.text in self.names else Name(None)
        if self.limit < 2:
            return field
        small = is_small(field.value, self.limit)
        return Count(None, under=self.limit) if small else Count(rounded(field.value, self.limit))

    def _by_meaning(self, table: pd.DataFrame, spec: TableSpec) -> pd.DataFrame:
        if spec.meaning(Meaning.LEVEL):
            raise TypeError(f"The table {spec.name} has figures by level, so it needs a rule of its own to be shared.")
        if spec.sections:
            return _safe_sections(table, spec, self.results.info.personal_groupings, self.limit)
        if parts := spec.meaning(Meaning.PART):
            table[parts] = _safe_parts(table[parts], self.limit)
        if "measure" in table:  # the number behind a group's veto is an exact ratio of that group's counts
            table["value"] = table["value"].mask(table["measure"].isin(["cancers_in_a_group", "spared_in_a_group"]))
        for column in spec.meaning(Meaning.FACTS):
            vetted = table[column].map(partial(safe_vetoes, changes=self.changes, limit=self.limit))
            table[column] = vetted.map(partial(with_changed, change=self._safe_field))
        for column in spec.meaning(Meaning.CONTRAST):
            # A curve or an area for one outcome would show its few cases one by one.
            outcomes = self.results.tables["outcome_counts"]
            if is_small(outcomes[outcomes["split"] == "test"].groupby("outcome")["episodes"].sum(), self.limit).any():
                table = table[table[column] == "auc"]
        return table

    def table(self, name: str) -> pd.DataFrame:
        """Some tables have a rule of their own. For the rest, it all follows from what their columns mean."""
        table = self.results.tables[name][TABLES[name].columns]
        match name:
            case "subgroups":
                return self.rates
            case "subgroup_cancers":
                return self.changes
            case "thresholds":
                return _safe_strata(_safe_strata(table, "device", self.shown), "score_version", self.shown)
            case "ladder":
                return safe_ladder(table, self.limit)
            case "band_changes":
                return safe_band_changes(table, self.limit)
            case "monitoring":
                return safe_charts(table, self.shown, self.limit)
            case "alarms":
                return safe_alarms(table, self.shown, self.table("monitoring"))
        return self._by_meaning(table, TABLES[name])


def shareable(results: CohortResults, rules: SharingRules, only: Collection[str] = TABLES) -> CohortResults:
    """The tables that are declared as shared."""
    sharer = _Sharer(results, rules.min_count, rules.scores)
    names = [name for name in results.tables if name in only and TABLES[name].shared]
    return replace(results, tables={name: sharer.table(name).reset_index(drop=True) for name in names})
