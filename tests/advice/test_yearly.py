"""A year's figures against counts made straight from the episodes."""

import numpy as np
import pandas as pd
import pytest
from advised import advised
from builders import with_columns
from worlds import World

from doubleread.config.load import load_study
from doubleread.errors import InputError
from doubleread.ingest.datacheck import data_check

COHORT = World(prevalence=0.02).cohort(20_000, np.random.default_rng(0), {"a": 0.9, "b": 0.85})
TRIAGE = {"p": {"routes": ["clear", "standard"], "thresholds": [0.2]}}
HUMAN = {"read": 6, "arbitration": 15, "assessment": 450}


def year(**sections):
    tables = advised(COHORT, pathways=TRIAGE, **{"episodes_per_year": 50_000} | sections).tables
    return tables["yearly"].set_index(["name", "metric"]).sort_index()


def cleared(score):
    """What a year's episodes below the threshold hold."""
    rows = COHORT.episodes[COHORT.episodes[f"score:{score}"] <= 0.2]
    counts = {"episodes": len(rows), "arbitrations": rows["arbitrated"].sum(), "recalls": rows["final_recall"].sum()}
    return pd.Series(counts | {"detected": (rows["outcome"] == "screen_detected").sum()}) * 50_000 / 20_000


def saving(score):
    return cleared(score)[["episodes", "arbitrations", "recalls"]] @ [2 * 6, 15, 450]


def test_counts_hours_and_each_vendor_s_money():
    prices = {"ai_read": {"a": 2.5, "b": 1.8}, "ai_per_year": 40_000}
    table = year(costs=HUMAN | prices, minutes={"read": 0.75, "arbitration": 3})
    for score, price in prices["ai_read"].items():
        own, gone = table.loc[f"p@{score}"], cleared(score)
        assert own.loc["band_1", "value"] == pytest.approx(gone["episodes"])
        assert own.loc["cancers_lost", "difference"] == pytest.approx(gone["detected"])
        assert own.loc["hours", "difference"] == pytest.approx(
            -(1.5 * gone["episodes"] + 3 * gone["arbitrations"]) / 60
        )
        assert own.loc["cost", "difference"] == pytest.approx(50_000 * price + 40_000 - saving(score))
        assert own.loc["break_even_price", "value"] == pytest.approx((saving(score) - 40_000) / 50_000)


@pytest.mark.parametrize(
    ("prices", "priced"),
    [
        ({}, []),
        ({"ai_read": 0}, ["a", "b"]),
        ({"ai_per_year": 9}, ["a", "b"]),
        ({"ai_read": {"a": 2}}, ["a"]),
        ({"ai_read": {"a": 2}, "ai_per_year": 9}, ["a"]),
        ({"ai_per_year": {"b": 9}}, ["b"]),
    ],
)
def test_an_ai_with_no_price_has_no_net_cost_but_a_price_at_which_it_pays(prices, priced):
    table = year(costs=HUMAN | prices)
    assert [score for score in "ab" if (f"p@{score}", "cost") in table.index] == priced
    for score in set("ab") - set(priced):
        value, low, high = table.loc[(f"p@{score}", "break_even_price"), ["value", "low", "high"]]
        assert low < value == pytest.approx(saving(score) / 50_000)
        assert value < high


def test_a_yearly_fee_is_not_spread_over_a_year_of_unknown_size():
    table = year(costs=HUMAN | {"ai_read": 1, "ai_per_year": 9}, episodes_per_year=None)
    assert table.loc[("nominal", "episodes"), "value"] == 100_000
    assert ("p@a", "cost") not in table.index


@pytest.mark.parametrize("kind", ["days", "years", "a stray date"])
def test_the_size_of_a_year_comes_from_the_dates(kind):
    dates = pd.Series(pd.Timestamp("2016-01-01") + pd.to_timedelta(np.arange(20_000) * 1461 // 20_000, "D"))
    if kind == "years":
        dates = pd.to_datetime(dates.dt.year.astype(str))
    if kind == "a stray date":
        dates[0] = pd.Timestamp("1900-01-01")
    check = data_check(with_columns(COHORT, date=dates))["data_check"].set_index("metric")["value"]
    assert check["episodes_per_year"] == pytest.approx(5000, rel=0.005)


def test_a_price_for_an_unknown_vendor_is_refused():
    with pytest.raises(InputError, match='"aj" has a price'):
        load_study(overrides={"costs": HUMAN | {"ai_read": {"aj": 2}}})
