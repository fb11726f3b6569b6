"""The cohort as a paper describes it: the flow of exclusions, and Table 1.

The whole cohort's counts are exact, and those of its parts are shared rounded. So a part is given as the range in which
its count lies, and the flow is worked out from the cohort, up and down, so that it adds up.
"""

import numpy as np
import pandas as pd

from doubleread.ingest.datacheck import check_lines
from doubleread.present.blocks import Flow, Step, Table
from doubleread.results import labels
from doubleread.results.catalogue import TABLES
from doubleread.results.loaded import CohortResults
from doubleread.results.specs import Meaning
from doubleread.sharing.small_counts import rounded_from

_ANALYSES = {"pairing": "Pairing analysis", "pathways": "AI analyses"}
_LABELS = {"clients": "Women", "cancer_rate": "Cancers, found or missed", "detection_rate": "Cancers recalled"}


def _range(count: float, min_count: int) -> np.ndarray:
    """The least and the most that a shared count of a part of the cohort may be."""
    if min_count < 2:
        return np.array([count, count])
    if pd.isna(count):
        return np.array([1, min_count - 1])
    least, most = rounded_from(np.array(count), min_count)
    return np.array([max(least, min_count), most] if count else [0, most if most >= min_count else 0])


def _ranges(episodes: float, cancers: float, min_count: int) -> np.ndarray:
    """(episodes and cancers, least and most)"""
    return np.array([_range(episodes, min_count), _range(cancers, min_count)])


def _text(ends: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{max(end, 0):,.0f}" for end in ends))


def _size(ranges: np.ndarray) -> str:
    return f"{_text(ranges[0])} episodes, {_text(ranges[1])} cancers"


def _split(results: CohortResults, everyone: np.ndarray, min_count: int) -> list[Step]:
    counts = results.values("data_check", "split")
    if counts["development_episodes"] == 0 or not (results.has("development") or results.has("ai_reader")):
        return []
    test = _ranges(counts["test_episodes"], counts["test_cancers"], min_count)
    if results.has("development") and "weighted_episodes" not in results.size:  # the page has its exact counts anyway
        today = results.values("pathways", "current")
        cancers = today["tp"] + today["fn"]
        test = _ranges(cancers + today["fp"] + today["tn"], cancers, min_count=0)
    development = everyone - test[:, ::-1]
    return [Step("Development set, to choose thresholds", _size(development)), Step("Test set", _size(test))]


def flow_of(results: CohortResults, min_count: int) -> Flow:
    table = results.tables["exclusions"][1:]
    cohort = _ranges(results.size["episodes"], results.size["cancers"], min_count=0)

    def left_out(analysis: str) -> tuple[np.ndarray, list[str]]:
        lines = table[table["analysis"] == analysis]
        ranges = [_ranges(line.episodes, line.cancers, min_count) for line in lines.itertuples()]
        reasons = [f"{reason}: {_size(ends)}" for reason, ends in zip(lines["reason"], ranges, strict=True)]
        return sum(ranges, np.zeros((2, 2))), reasons or ["None"]

    gone, reasons = left_out("all")
    trunk = [Step("In the records", _size(cohort + gone)), Step("The cohort", _size(cohort), reasons)]
    ran = {"pairing": results.has("pairing_advice"), "pathways": results.has("ai_reader") or results.has("verdicts")}
    branches, split = [], []
    for analysis in filter(ran.get, _ANALYSES):
        gone, reasons = left_out(analysis)
        branches.append([Step(_ANALYSES[analysis], _size(left := cohort - gone[:, ::-1]), reasons)])
        split = _split(results, left, min_count) if analysis == "pathways" else []
    caption = "The flow of episodes from the records to each analysis."
    if table.empty:
        caption += " No episode was excluded."
    if any(" to " in step.size for steps in (trunk, *branches, split) for step in steps):
        caption += " To protect small counts, a part of the cohort is given as the range in which its count lies."
    if split and results.has("ladder"):
        caption += " Ladders use both sets."
    return Flow(trunk, branches, split, caption)


def table_one(results: CohortResults, min_count: int) -> Table:
    check, meanings = results.tables["data_check"], TABLES["data_check"].sections
    left_out = check["name"].isin(["levels", "split"]) | (check["metric"] == "reads_for_pairing")
    check, rows = check[~left_out & ((check["value"] != 0) | (check["name"] == "programme"))], []
    for name, part in check.groupby("name", sort=False):
        lines = list(check_lines(part))
        rows.append([lines[0][0]])
        for (_, label, figure), metric, value in zip(lines, part["metric"], part["value"], strict=True):
            label = (labels.OUTCOMES if name == "outcomes" else _LABELS).get(metric, label.replace("`", ""))
            figure = _text(_range(value, min_count)) if meanings[name] == Meaning.PART else figure
            rows.append([label[0].upper() + label[1:], figure])
    about = "A range is where a rounded count lies." if min_count > 1 else "No small count is withheld in this report."
    return Table("Table 1: the cohort", about, ["Characteristic", "Value"], rows)
