"""The reproduction table: its roles, its verdicts, and the published numbers that it compares with."""

import re
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd
import pytest

from doubleread.config.vocabulary import COUNTRIES
from doubleread.papers.formatted import marked
from doubleread.papers.published import CALIBRATED_CELLS, published
from doubleread.papers.reproduction.entries import Entry
from doubleread.papers.reproduction.gommers import table_2_entries
from doubleread.papers.reproduction.table import judged, reproduction_page, reproduction_table, role_summary
from doubleread.results.loaded import CohortResults
from doubleread.results.tables import metric_table, read_table, write_table


def printed_table_2(country):
    """The paper's own Table 2 in the shape of our `pairing` table."""
    facts, rows = published("gommers2024")[country], []
    for name, rates in facts["table_2"].items():
        for kind, (metric, rate) in enumerate(zip(("tpr", "fpr"), rates, strict=True)):
            if rate is not None:
                around = [rate - facts["half_width"][kind], rate + facts["half_width"][kind]]
                low, high = around if name == "random" else facts["intervals"][name][kind]
                cells = {"value": rate, "low": low, "high": high, "difference": rate - facts["table_2"]["random"][kind]}
                rows.append({"name": name, "metric": metric} | {key: cell / 100 for key, cell in cells.items()})
    return metric_table(rows)


def compared(pairing, country):
    return judged(table_2_entries(CohortResults(None, {"pairing": pairing}), country)).set_index("quantity")


@pytest.mark.parametrize("country", COUNTRIES)
def test_the_published_rates_sit_in_the_middle_of_their_intervals_and_agree_with_themselves(country):
    printed = printed_table_2(country)
    assert ((printed["low"] + printed["high"]) / 2).to_numpy() == pytest.approx(printed["value"], abs=1.1e-4)
    table = compared(printed, country).query("kind != 'asterisk'")
    assert table["ours"].to_numpy() == pytest.approx(table["published"].to_numpy())
    assert table["agrees"].all()
    assert (table.query("kind == 'rate'")["role"] == "calibrated").sum() == len(CALIBRATED_CELLS)
    starred = marked(printed, "random").query("apart and metric == 'tpr'")["name"]
    assert set(starred) == set(published("gommers2024")[country]["asterisks"][0])


def test_a_miss_is_a_miss_and_the_copied_row_is_scored_alike():
    printed = printed_table_2("sweden")
    printed.loc[(printed["name"] == "opposite_fpr") & (printed["metric"] == "fpr"), ["value", "difference"]] += 0.0007
    table = compared(printed, "sweden")
    assert table.loc["Opposite FPR: FPR, %", "agrees"]
    assert not table.loc["Opposite FPR: FPR minus random, points", "agrees"]
    row = table.loc["Total similars: FPR minus random, points"]
    assert (row["role"], row["baseline_row"], row["baseline_agrees"]) == ("held out", "similar_tpr", False)
    assert row["baseline"] == pytest.approx(4.67 - 4.74)
    assert table.query("role == 'calibrated'")["baseline"].isna().all()


def test_table_4_as_published_follows_from_its_own_counts():
    for row in published("frazer2022")["table_4"].values():
        assert row["tp"] + row["fp"] == row["assessments"]
        assert (row["tp"] + row["fn"], row["tn"] + row["fp"]) == (4642, 504467)
        assert 100 * row["tp"] / 4642 == pytest.approx(row["sensitivity"], abs=0.05)
        cost = 9.68 * (row["human_reads"] + row["arbitrations"]) + 1333 * row["assessments"]
        assert cost == pytest.approx(row["cost"], rel=1e-4)


def test_roles_are_counted_apart_and_a_missing_number_is_no_agreement(tmp_path):
    cases = [(1.0, 0.1, "held out"), (2.0, 0.1, "held out"), (nan, 0.1, "calibrated"), (1.0, nan, "not reproducible")]
    table = judged(Entry("Table 1", "count", "n", 1.0, *case) for case in cases).assign(paper="A paper")
    write_table(table, tmp_path / "reproduction.csv", synthetic=True)
    summary = role_summary(read_table(tmp_path / "reproduction.csv"))
    assert summary["role"].tolist() == ["calibrated", "held out", "not reproducible"]
    assert summary[["numbers", "agree", "miss", "not_compared"]].to_numpy().tolist() == [
        [1, 0, 0, 1],
        [2, 1, 1, 0],
        [1, 0, 0, 1],
    ]
    pd.testing.assert_frame_equal(summary, role_summary(table))


def test_ours_comes_from_the_run_and_never_from_the_paper(results):
    """A small programme of our own, passed off as bundled cohorts under other names, must not agree."""
    cohorts = [replace(results, info=replace(results.info, name=name)) for name in ("one", "two")]
    table = reproduction_table(cohorts, {"one": "norway", "two": "victoria"})
    assert table.groupby("cohort")["paper"].first().to_dict() == {"one": "Gommers 2024", "two": "Frazer 2022"}
    rows = table.set_index(["cohort", "quantity"]).sort_index()
    assert rows.index.is_unique
    assert rows.loc[("two", "AUC: all cancers"), "ours"] == results.tables["ai_reader"]["value"][0]
    assert not rows.loc[("two", "current: tp"), "agrees"]
    assert np.isnan(rows.loc[("two", "band_pass: tp"), "ours"])
    assert table.query("role == 'not reproducible'")["agrees"].isna().all()
    misses = reproduction_page(table).partition("## Misses")[2].partition("\n## ")[0]
    assert len(re.findall(r"^\| (one|two) ", misses, re.MULTILINE)) == (~table["agrees"]).sum() > 100
