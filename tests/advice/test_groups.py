"""A group's veto, on cohorts whose every loss is counted out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import with_columns
from plain_programmes import Advised, Plain, counted

from doubleread.advice.pathways import review_list
from doubleread.pathways.groups import Counts, Groups
from doubleread.pathways.review import changed_cancers
from doubleread.present.figures.gallery import DRAWINGS
from doubleread.results.loaded import CohortResults
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say

BAND_PASS = {"p": {"routes": ["clear", "standard", "recall"], "thresholds": [0.5, 1.5]}}


def site(found=500, lost=0, flagged=0, added=0):
    return [
        ("screen_detected", 1, 0, lost),
        ("screen_detected", 1, 1, found - lost),
        ("interval", 0, 2, flagged),
        ("benign", 1, 1, found),
        ("normal", 0, 0, 2000),
        ("normal", 0, 2, added),
    ]


def advised(*sites):
    names = np.repeat([f"S{number}" for number in range(len(sites))], [sum(row[-1] for row in rows) for rows in sites])
    cohort = counted([row for rows in sites for row in rows])
    return Advised(with_columns(cohort, site=pd.Categorical(names)), BAND_PASS)


@pytest.mark.parametrize(
    ("first", "others", "expected"),
    [
        (site(lost=20), site(lost=1), [("S0", "cancers", pytest.approx(0.04))]),
        (site(added=40), site(added=3), [("S0", "spared", pytest.approx(0.08))]),
        (site(lost=22), site(lost=18), []),  # no worse than elsewhere
        (site(lost=18), site(lost=7), []),  # the score bound would say so, and the exact test does not
        (site(found=3, lost=1), site(lost=4), []),  # one cancer proves nothing
        (site(lost=20, flagged=50), site(flagged=150), []),  # it gains less there, but it gains
    ],
)
def test_a_group_is_worse_off_only_if_it_is_harmed_and_clearly_more_than_the_rest(first, others, expected):
    changes = advised(first, *[others] * 3).judged.by_group["p"]
    assert [(change.level, change.measure, change.harm) for change in changes if change.clearly_worse] == expected


@pytest.mark.parametrize(
    ("first", "words"),
    [
        (site(lost=22), 'where "site" is "S0", it loses 22 of the 500 cancers that are found today'),
        (site(added=90), 'where "site" is "S0", it gives 90 more false recalls than today\'s 500'),
        (site(lost=9), None),  # clearly worse off, but within the margin
        (site(added=45), None),
    ],
)
def test_a_harm_beyond_the_margin_vetoes_a_pathway_that_is_safe_on_average(first, words):
    result = advised(first, *[site(flagged=10)] * 5)
    verdict = result.verdicts.loc["p", "verdict"]
    assert (result.choice, verdict) == (("current", "harms a group") if words else ("p", "recommended"))
    assert (words or 'No group is clearly harmed beyond the margin, by "site"') in result.reason


def shared_of(result, **info):
    tables = result.facts | {"recommendation": result.facts["pathway_choice"]}
    return shareable(CohortResults(replace(result.judged.cohort.info, **info), tables), SharingRules(10))


def test_what_is_shared_of_a_veto_names_the_group_and_has_no_exact_count():
    result = advised(site(found=117, lost=7), *[site(flagged=10)] * 5)
    shared = shared_of(result).tables
    assert "loses 7 of the 117" in result.reason
    assert '"site" is "S0", it loses 5 to 7 of the 120 or so' in say(shared["recommendation"]["reason"][0])
    assert shared["verdicts"]["value"].isna().all()
    shared = shared_of(result, personal_levels={"site": ["S0"]}).tables
    assert "is (withheld), it loses some of" in say(shared["recommendation"]["reason"][0])
    assert "S0" not in set(shared["subgroup_cancers"]["level"])


def test_the_table_the_figure_and_the_list_to_review_count_as_the_recommendation_does():
    result = advised(site(lost=22, flagged=46, added=7), site(lost=3, flagged=9, added=91), site(flagged=31))
    table = result.facts["subgroup_cancers"].set_index("level")
    assert table["cancers_change"].tolist() == [1, 1.5, 15.5]
    assert table["false_recalls_change"].tolist() == [7, 91, 0]
    assert table["false_recalls_veto"].dropna().to_dict() == {"S1": "this pathway"}
    assert table.loc["S0", ["cancers_lost_low", "cancers_lost_high"]].tolist() == pytest.approx(
        [14.53, 33.31], abs=0.01
    )

    review = review_list(changed_cancers(result.judged), result.facts["choices"])
    assert review.groupby(["change", "band", "outcome"], observed=True).size().to_dict() == {
        ("gained", "3", "interval"): 86,
        ("lost", "1", "screen_detected"): 25,
    }
    by_site = review.pivot_table("counts_as", "site", "change", "sum", fill_value=0, observed=True)
    assert by_site.to_numpy().tolist() == table[["cancers_gained", "cancers_lost"]].to_numpy().tolist()

    shared = shared_of(result)
    ranges = shared.tables["subgroup_cancers"].set_index("level")
    for column in ("detected", "cancers_lost", "cancers_gained", "cancers_change", "false_recalls_change"):
        assert table[column].between(ranges[f"{column}_min"], ranges[f"{column}_max"]).all()
    exact, rounded = (DRAWINGS["subgroups"].make(results) for results in (replace(shared, tables=result.facts), shared))
    (line,) = (line for line in exact.axes[1].lines if line.get_label() == "cancers")
    assert line.get_xdata()[::5] == pytest.approx([0.2, 0.3, 3.1])
    assert {line.get_marker() for plot in rounded.axes for line in plot.lines} == {"None", "X"}
    assert [len(line.get_xdata()) for line in rounded.axes[2].lines if line.get_label() == "this pathway"] == [1]


def test_only_chosen_and_stated_pathways_are_listed_for_review():
    result = Advised(Plain(prevalence=0.1).draw(20_000, 0, ai=0.9), {"ladder": None, "ladder_ai_alone": None})
    changed, steps = changed_cancers(result.judged), result.facts["ladder"]
    assert review_list(changed, pd.DataFrame({"choice": ["current"]})).empty
    changed = changed.assign(stated=changed["pathway"] == "ladder")
    assert set(review_list(changed, pd.DataFrame({"choice": ["current"]}))["pathway"]) == {"ladder"}
    for option in result.estimates.options:
        lost = steps.loc[steps["name"] == option.name, "cancers_lost"].iloc[option.step]
        assert changed.loc[changed["pathway"] == option.name, "counts_as"].sum() == pytest.approx(lost)


def test_groups_that_are_too_small_or_not_given_are_said_to_be_unchecked():
    reason = advised(site(found=20), *[site()] * 3).reason
    assert 'Some groups by "site" are too small to tell' in reason
    assert "No types of tumour or groups of women were given" in reason


def test_groups_drawn_by_lot_are_hardly_ever_worse_off():
    rng, lost, alarms = np.random.default_rng(1), np.arange(2000) < 100, []
    for _ in range(200):
        lot = pd.Series(rng.integers(30, size=2000), dtype="category")
        counts = Counts(1.0 * np.bincount(lot), np.bincount(lot, lost), np.zeros(30), 0.5, 1)
        changes = Groups({"lot": lot}, np.ones(2000, bool), 0.95).changes("lot", "cancers", counts)
        alarms.append(any(change.clearly_worse for change in changes))
    assert np.mean(alarms) <= 0.05
