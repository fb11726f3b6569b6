"""Verdicts on cohorts whose every loss and gain is put there by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from doubleread.cohort import NO_READ, Cohort, CohortInfo
from doubleread.config.load import settings_with
from doubleread.config.vocabulary import OUTCOMES
from doubleread.pathways.analysis import analyse_pathways
from doubleread.pathways.inference import Estimate
from doubleread.pathways.verdicts import BEYOND, Standings, cancer_standing, overall_verdict
from doubleread.results.tables import wide

BAND_PASS = {"routes": ["clear", "standard", "recall"], "thresholds": [0.5, 1.5]}
TRIAGE = {"routes": ["clear", "standard"], "thresholds": [0.5]}


def programme(lost=0, flagged=0, spared=0, recalled_in_vain=0, detected=2000):
    """Band-pass drops the `lost` and the `spared`, and flags so many interval cancers."""
    groups = [
        ("screen_detected", 1, 1, detected - lost),
        ("screen_detected", 1, 0, lost),
        ("interval", 0, 2, flagged),
        ("interval", 0, 1, 500 - flagged),
        ("interval", 1, 0, recalled_in_vain),
        ("benign", 1, 0, spared),
        ("benign", 1, 1, 1000 - spared),
        ("normal", 0, 0, 9000),
        ("normal", 0, 1, 9000),
    ]
    outcome, recall, score = (
        np.repeat(column, [group[3] for group in groups]) for column in list(zip(*groups, strict=True))[:3]
    )
    episodes = pd.DataFrame(dict.fromkeys(("recall_1", "recall_2", "final_recall"), recall.astype(np.int8))).assign(
        outcome=pd.Categorical(outcome, OUTCOMES), cancer=np.isin(outcome, ["screen_detected", "interval"])
    )
    fixed = {"recall_3": NO_READ, "arbitrated": False, "weight": 1.0, "development": False, "in_pathways": True}
    return Cohort(CohortInfo("test"), episodes.assign(**fixed, **{"score:ai": score.astype(float)}))


def analysed(cohort, pathway=BAND_PASS, **sections):
    return analyse_pathways(cohort, settings_with(pathways={"p": pathway}, inference={"bootstrap": 500}, **sections))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"lost": 10, "flagged": 150}, "better"),
        ({"lost": 48, "flagged": 107}, "non-inferior"),  # a gain at par only
        ({"lost": 45, "flagged": 160}, "non-inferior"),  # a gain at a half, and not at 0.3
        ({"lost": 20, "spared": 500}, "trade-off within the margins"),
        ({"lost": 45, "spared": 500}, "trade-off"),  # the interval passes the margin, and the estimate does not
        ({"lost": 100}, "unsafe"),
        ({"lost": 325, "spared": 900}, "unsafe"),
        ({"spared": 500}, "better"),
        ({"spared": 500, "recalled_in_vain": 200}, "better"),
    ],
)
def test_verdicts_rest_on_the_cancers_found(counts, expected):
    assert analysed(programme(**counts))["verdicts"]["verdict"].item() == expected


def test_the_shares_are_the_config_s_or_the_pathway_s_own():
    cohort = programme(lost=45, flagged=160)
    assert analysed(cohort, detection={"cautious_share": 0.5})["verdicts"]["verdict"].item() == "better"
    row = analysed(cohort, BAND_PASS | {"found_share": 0.1})["verdicts"].iloc[0]
    assert row[["cancers_lost", "cancers_gained", "cautious_share"]].tolist() == pytest.approx([45, 16, 0.1])


def test_lost_gained_and_found_add_up_and_split_by_tumour_type():
    cohort = programme(lost=48, flagged=107, recalled_in_vain=7)
    kind = pd.Categorical(np.where(cohort.episodes.index % 2, "invasive", "in situ"))
    tables = analysed(replace(cohort, episodes=cohort.episodes.assign(**{"group:type": kind})))
    values, changes = (wide(tables["pathways"], column).loc["p"] for column in ("value", "difference"))
    assert values[["cancers_lost", "cancers_gained", "cancers_found"]].tolist() == [48, 53.5, 2005.5]
    assert changes[["cancers_found", "tp"]].tolist() == [5.5, 107 - 48 - 7]
    split = tables["subgroup_cancers"].set_index("level")
    assert split["cancers_lost"].to_dict() == {"in situ": 24, "invasive": 24}
    assert split["cancers_gained"].to_dict() == {"in situ": 27, "invasive": 26.5}
    assert (split["cancers_lost_low"] < 24).all() and (split["cancers_lost_high"] > 24).all()


@pytest.mark.parametrize("lost", [0, 1, 30])
def test_a_pathway_that_only_removes_recalls_shows_no_gain(lost):
    table = analysed(programme(lost=lost, flagged=50), TRIAGE)["pathways"]
    low, high = (wide(table, f"difference_{end}").loc["p"] for end in ("low", "high"))
    assert (high[["tp", "sensitivity", "cancers_found", "fp", "assessments", "recall_rate"]] <= 1e-9).all()
    assert low["cancers_gained"] == high["cancers_gained"] == 0
    assert low["cancers_found"] < -lost - 3


def test_a_pathway_that_only_adds_recalls_shows_no_loss():
    table = analysed(programme(flagged=1), {"routes": ["standard", "recall"], "thresholds": [1.5]})["pathways"]
    low, high = (wide(table, f"difference_{end}").loc["p"] for end in ("low", "high"))
    assert (low[["tp", "cancers_found", "fp"]] >= -1e-9).all()
    assert high["cancers_lost"] == 0 < high["fp"]


def test_an_enriched_sample_gets_figures_and_no_verdict():
    cohort = programme(lost=10, flagged=150)
    tables = analysed(replace(cohort, info=replace(cohort.info, enriched=True)))
    assert wide(tables["pathways"]).loc["p", "cancers_lost"] == 10
    assert {*tables["verdicts"]["verdict"], *tables["arbiter_verdicts"]["verdict"]} == {
        "no verdict: an enriched sample"
    }
    assert tables["arbiter_verdicts"]["sensitivity"].isna().all()
    assert "sample: consecutive" in tables["pathway_notes"].query("name == 'sample'")["note"].item()


@pytest.mark.parametrize(
    ("found", "cautious_low", "expected"),
    [
        ((0.02, 0.001, 0.04), 0.001, "superior"),
        ((0.02, 0.001, 0.04), 0, "non-inferior"),
        ((-0.02, -0.03, -0.01), -0.04, "inferior"),
        ((-0.021, -0.03, -0.01), -0.04, BEYOND),
        ((-0.03, -0.07, 0.01), -0.08, "inconclusive"),
    ],
)
def test_the_standing_on_cancers(found, cautious_low, expected):
    assert cancer_standing(Estimate(*found), Estimate(0, cautious_low, 1), 0.02) == expected


@pytest.mark.parametrize(
    ("halved", "doubled", "modelled", "simple"),
    [
        (("superior", "superior"), ("superior", "non-inferior"), "better", "better"),
        (("non-inferior", "superior"), ("superior", "non-inferior"), "non-inferior", "better"),
        (("superior", "superior"), ("superior", "inferior"), "trade-off", "depends on the arbiter"),
        ((BEYOND, "superior"), ("inferior", "superior"), "unsafe", "depends on the arbiter"),
        (("inferior", "superior"), ("inconclusive", "superior"), "trade-off", "depends on the arbiter"),
        (
            ("inconclusive", "superior"),
            ("lower, within the margin", "superior"),
            "too little data to tell",
            "depends on the arbiter",
        ),
        (
            ("lower, within the margin", "superior"),
            ("non-inferior", "superior"),
            "trade-off within the margins",
            "depends on the arbiter",
        ),
    ],
)
def test_the_modelled_arbiter_takes_each_measure_at_its_worst(halved, doubled, modelled, simple):
    standings = [Standings(*halved), Standings(*doubled)]
    assert (overall_verdict("modelled", standings), overall_verdict("pooled", standings)) == (modelled, simple)
