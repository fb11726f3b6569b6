"""Each fault in a live file raises its own alarm, and a sound file raises none."""

import numpy as np
import pandas as pd
import pytest
from live_files import LAST, READS, as_read, in_last, notes, raised


def facts(tables):
    columns = ["kind", "device", "since", "until", "ongoing"]
    return set(tables["alarms"][columns].itertuples(index=False, name=None))


def test_with_no_change_there_is_no_alarm_and_each_rate_is_the_file_s(watch, live):
    tables = watch(live)
    assert raised(tables) == set()
    rates = {"band_1": live["band"] == 0, "band_3": live["band"] == 2, "arbitration_rate": live["recall_3"].notna()}
    rates |= {
        "recall_rate": live["final_recall"],
        "detection_rate": live["outcome"] == "screen_detected",
        "off_route": 0,
    }
    counted = pd.DataFrame(rates).groupby([live["date"].dt.strftime("%Y-%m"), live["device"]]).mean().stack()
    charted = tables["monitoring"].set_index(["month", "device", "metric"])
    np.testing.assert_allclose(charted["value"][counted.index], counted)
    whole = charted.groupby("metric")[["value", "expected"]].mean().loc[list(rates)]
    np.testing.assert_allclose(whole["value"], whole["expected"], rtol=0.12)


def test_a_month_more_changes_no_earlier_row(watch, live):
    fewer, more = (watch(table)["monitoring"] for table in (live[~in_last(live)], live))
    pd.testing.assert_frame_equal(more[: len(fewer)], fewer)


def test_episodes_that_left_their_route_are_counted_and_their_band_is_named(watch, live):
    skipped = in_last(live, "Make A") & (live["band"] == 2) & (live.index % 2 == 0)
    tables = watch(live.assign(recall_2=live["recall_2"].mask(skipped)))
    assert raised(tables) == {(LAST, "Make A", "off_route"), (LAST, "all", "off_route_band_3")}
    row = tables["monitoring"].set_index(["month", "device", "metric"]).loc[LAST, "Make A", "off_route"]
    assert row["value"] == pytest.approx(skipped.sum() / in_last(live, "Make A").sum())


def test_reading_that_is_still_under_way_raises_no_alarm(watch, live):
    waiting = (live["date"] >= "2025-04-20") & live["recall_3"].notna()
    tables = watch(live.assign(**{each: live[each].mask(waiting) for each in ("recall_3", "final_recall", "outcome")}))
    assert raised(tables) == set()
    assert f"Detection is not charted for {LAST}" in notes(tables)


def test_failures_of_the_ai_raise_their_own_alarm_alone(watch, cases, chosen):
    failed = cases["score:ai"].mask(in_last(cases, "Make A") & (cases.index % 10 == 0))
    assert raised(watch(as_read(cases.assign(**{"score:ai": failed}), chosen))) == {(LAST, "Make A", "unscored")}


def test_readers_who_recall_more_raise_an_alarm(watch, cases, chosen):
    more = (cases["date"] >= "2025-02") & (np.random.default_rng(0).random(len(cases)) < 0.025)
    eager = cases.assign(**{each: cases[each] | more for each in ("first", "second", "third", "final")})
    eager["asked"] = eager["first"] != eager["second"]
    assert ("2025-02", "all", "recall_rate") in raised(watch(as_read(eager, chosen)))


def test_a_new_device_is_named_and_gets_no_band(watch, live):
    renamed = live.assign(device=live["device"].mask(in_last(live, "Make B"), "Newcomer"))
    tables = watch(renamed)
    assert (LAST, "Newcomer", "no_threshold") in raised(tables)
    assert 'no thresholds for device "Newcomer"' in notes(tables)
    assert "band_1" not in set(tables["monitoring"].query("device == 'Newcomer'")["metric"])


def test_two_days_of_a_new_month_end_no_alarm(watch, live):
    table = live.assign(score=live["score"] + 0.3 * ((live["date"] >= "2025-03") & (live["device"] == "Make B")))
    alarms = watch(table[table["date"] < "2025-04-03"][["date", "device", "score"]])["alarms"]
    assert (alarms["until"] == "2025-03").any()
    assert alarms["ongoing"].all()
    assert set(alarms["device"]) == {"Make B"}


def test_an_ai_that_is_stuck_on_one_score_raises_an_alarm_and_no_stop(watch, live):
    table = live[["date", "device", "score"]].assign(score=live["score"].mask(in_last(live, "Make A"), -9.0))
    assert (LAST, "Make A", "band_1") in raised(watch(table))


def test_months_with_no_episodes_raise_one_alarm(watch, live):
    absent = live["date"].between("2025-02", "2025-03-31")
    tables = watch(live[~absent])
    assert facts(tables) == {("no_episodes", "all", "2025-02", "2025-03", False)}
    assert "2025-02 and 2025-03 have no episodes." in tables["alarms"]["message"][0]
    assert facts(watch(live[~absent | (live.index % 100 == 0)])) == {
        ("few_episodes", "all", "2025-02", "2025-03", False)
    }


def test_a_device_that_stops_reporting_raises_an_alarm_once_half_a_month_is_over(watch, live):
    table = live[~in_last(live, "Make B")]
    assert facts(watch(table)) == {("no_episodes", "Make B", LAST, LAST, True)}
    assert facts(watch(table[table["date"] < "2025-04-04"])) == set()
    assert 'The lock names "Make B", from which there are no episodes' in notes(watch(live[live["device"] == "Make A"]))


@pytest.mark.parametrize("since", ["2025-01", LAST])
def test_a_device_with_only_technical_recalls_raises_an_alarm(watch, live, since):
    failed = (live["device"] == "Make B") & (live["date"] >= since)
    table = live.assign(recall_1=live["recall_1"].astype(object).mask(failed, "TR"))
    assert facts(watch(table, codes={"recall": {"exclude": "TR"}})) == {("excluded", "Make B", since, LAST, True)}


def test_months_that_nobody_read_raise_an_alarm_but_the_latest_may_be_late(watch, live):
    def unread(since):
        table = live.drop(columns=["final_recall", "outcome"])
        return table.assign(**{read: table[read].mask(table["date"] >= since) for read in READS})

    assert facts(watch(unread("2025-03"))) == {("no_decisions", "all", "2025-03", LAST, True)}
    assert facts(watch(unread(LAST))) == set()
