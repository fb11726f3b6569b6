"""A cohort's results as they may be shared. A table that is not listed here stays at home."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import pandas as pd

from doubleread.results.loaded import CohortResults
from doubleread.sharing import small_counts

# Tables that hold whole-cohort figures alone.
_AS_THEY_ARE = (
    *("reader_model", "validation", "pairing", "pairing_vs_single"),
    *("pairing_advice", "pairing_verdicts", "pairing_frontier", "reading_points", "matched_points"),
    *("pathways", "verdicts", "arbiter", "arbiter_verdicts", "tipping", "thresholds", "development", "search"),
    *("frontier", "score_comparison", "detection", "interaction", "reader_threshold_gain"),
)
NOTES = ("data_notes", "reader_notes", "pairing_notes", "advice_notes", "score_notes", "pathway_notes")
_SUPPRESSED: dict[str, Callable[[pd.DataFrame, int], pd.DataFrame]] = {
    "data_check": small_counts.safe_data_check,
    "exclusions": small_counts.safe_exclusions,
    "model_exclusions": small_counts.safe_exclusions,
    "subgroups": small_counts.safe_subgroups,
}
_BY_OUTCOME = ("ai_reader", "score_areas", "roc_curves")


@dataclass(frozen=True)
class Rules:
    """`id_groups` are the subgroups that are columns of ids, and `files` the names of the input files."""

    min_count: int
    id_groups: Collection[str] = ()
    files: Collection[str] = ()

    @classmethod
    def of(cls, params: dict) -> "Rules":
        return cls(params["min_count"], params["id_groups"], params["files"])


def _without_files(notes: pd.DataFrame, files: Collection[str]) -> pd.DataFrame:
    for file in sorted(files, key=len, reverse=True):
        notes = notes.assign(note=[note.replace(file, "an input file") for note in notes["note"]])
    return notes


def shareable(results: CohortResults, rules: Rules) -> CohortResults:
    """The listed tables, with small counts withheld."""
    given = results.tables
    tables = {name: given[name] for name in _AS_THEY_ARE if name in given}
    tables |= {name: _without_files(given[name], rules.files) for name in NOTES if name in given}
    tables |= {name: safe(given[name], rules.min_count) for name, safe in _SUPPRESSED.items() if name in given}
    if "subgroups" in tables:
        by_id = tables["subgroups"]["group"].isin([*rules.id_groups, *results.info.reader_groups])
        tables["subgroups"] = tables["subgroups"][~by_id]
    if "outcome_counts" in given:
        # A curve or an area for one outcome would show its few cases one by one.
        sizes = given["outcome_counts"].query("split == 'test'").groupby("outcome")["episodes"].sum()
        whole_only = bool((sizes < rules.min_count).any())
        tables |= {name: given[name].query("metric == 'auc'") if whole_only else given[name] for name in _BY_OUTCOME}
    return replace(results, tables=tables)
