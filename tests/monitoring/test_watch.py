"""A live file as people would make it, read and watched against a lock."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from lives import WORLD, episodes, extract, finished, load, lock_of

import doubleread as dr
from doubleread.cli.check import check
from doubleread.config.lock_file import read_lock
from doubleread.errors import InputError
from doubleread.monitoring.conduct import conduct
from doubleread.monitoring.watch import watch_cohort
from doubleread.pathways.records import Programme
from doubleread.pathways.routes import ROUTES
from doubleread.present.brief.live import status
from doubleread.results.loaded import CohortResults
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say

BANDS = {"routes": ["clear", "ai_reader_no", "standard"], "thresholds": {"quantile": [0.4, 0.8]}}
READS = ["recall_1", "recall_2", "recall_3"]
LAST = "2025-04"


@pytest.fixture(scope="module")
def past():
    return extract(episodes(40_000, 1))


@pytest.fixture(scope="module")
def chosen(past, tmp_path_factory):
    return lock_of(tmp_path_factory.mktemp("lock"), past, BANDS)


@pytest.fixture(scope="module")
def cases():
    return episodes(20_000, 2, start="2025-01", months=4)


def as_read(cases, chosen):
    """The records of the three routes, written out, with each episode's `band` and `final_recall`."""
    limits = {each.device: each.scores for each in read_lock(chosen["chosen"]["locked"]).thresholds}
    band = (cases[["score:ai"]].to_numpy() > np.stack(cases["device"].map(limits))).sum(axis=1)
    band = np.where(cases["score:ai"].isna(), 2, band)
    asked = np.choose(band, [False, cases["first"], cases["asked"]])
    final = np.choose(band, [False, cases["first"] & cases["third"], cases["final"]])
    table = extract(cases.assign(asked=asked, final=final)).assign(band=band, final_recall=1 * final)
    table.loc[band < 1, "recall_1"] = table.loc[band < 2, "recall_2"] = pd.NA
    return table.assign(outcome=table["outcome"].where(final))


@pytest.fixture(scope="module")
def live(cases, chosen):
    return as_read(cases, chosen)


@pytest.fixture
def watch(past, chosen, tmp_path):
    def watched(table, monitor="live.csv", before=past[:1500], in_words=True, **cohort):
        table.drop(columns="band", errors="ignore").to_csv(tmp_path / "live.csv", index=False)
        loaded = load(tmp_path, before, chosen, monitor=monitor, **cohort)
        config = loaded.config
        return dr.monitor(loaded) if in_words else watch_cohort("north", config.source, config.monitor, config.watched)

    return watched


def raised(tables):
    return set(tables["alarms"][["month", "device", "metric"]].itertuples(index=False, name=None))


def notes(tables):
    return " ".join(note if isinstance(note, str) else say(note) for note in tables["monitoring_notes"]["note"])


def in_last(table, device=None):
    return (table["date"] >= LAST) & (device is None or table["device"] == device)


def redated(table, day):
    return table.assign(date=table["date"].mask(table.index == 0, pd.Timestamp(day)))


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


def test_dates_and_scores_alone_will_do(watch, live):
    shifted = live.assign(score=live["score"] + 0.3 * in_last(live, "Make B"))
    bare = watch(shifted[["date", "device", "score"]])
    assert (LAST, "Make B", "band_1") in raised(bare)
    assert {alarm[:2] for alarm in raised(bare)} == {(LAST, "Make B")}
    assert "Recalls are not charted for any month" in notes(bare)
    blank = watch(shifted.assign(**dict.fromkeys([*READS, "final_recall", "outcome"], "")))
    pd.testing.assert_frame_equal(blank["monitoring"], bare["monitoring"])


def test_other_layouts_give_the_same_charts(watch, live, tmp_path):
    plain = watch(live)["monitoring"]
    pd.testing.assert_frame_equal(watch(live.drop(columns="final_recall").sample(frac=1))["monitoring"], plain)

    live[in_last(live)].drop(columns="score").to_csv(tmp_path / "april.csv", index=False)
    live[["episode", "score"]].rename(columns={"score": "Risk"}).to_csv(tmp_path / "vendor.csv", index=False)
    parts = {"file": ["live.csv", "april.csv"], "join": "vendor.csv", "columns": {"score": "Risk"}}
    pd.testing.assert_frame_equal(watch(live[~in_last(live)].drop(columns="score"), parts)["monitoring"], plain)

    long = live.melt(live.columns.difference(READS), READS, "position", "recall")
    long = pd.concat([long.dropna(subset="recall"), live[live["band"] == 0].drop(columns=READS)])
    per_read = {"file": "live.csv", "columns": {"recall": "recall", "position": "position"}}
    pd.testing.assert_frame_equal(watch(long.assign(position=long["position"].str[-1]), per_read)["monitoring"], plain)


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


def test_an_outcome_that_is_excluded_takes_no_recall_away(watch, live):
    tables = watch(
        live.assign(outcome=np.where(live["final_recall"], "pending", "")), codes={"outcome": {"exclude": "pending"}}
    )
    assert raised(tables) == set()
    assert "Detection is not charted for any month" in notes(tables)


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


def test_where_holds_for_live_rows_unless_it_chooses_the_past(watch, live, past):
    table = live.assign(year=2025, kind=np.where(live.index < 7, "diagnostic", "screen"))
    tables = watch(table, before=past[:1500].assign(year=2020, kind="screen"), where={"year": 2020, "kind": "screen"})
    assert '`where` on "year", so that is not applied' in notes(tables)
    assert "7 episodes are not selected" in notes(tables)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="date"), "date"),
        (lambda table: table.drop(columns="score"), "score"),
        (lambda table: table.drop(columns="device"), "thresholds by `device`"),
        (lambda table: table.assign(date=table["date"].mask(table.index % 2 == 0)), "have no date"),
        (lambda table: pd.concat([table, table[:3]]), "duplicate episode"),
        (lambda table: table.assign(recall_1="maybe"), "not in codes.recall"),
        (lambda table: table[:0], "no rows"),
        (lambda table: redated(table, "2052-01-01"), r"line 2\b.*2052-01-01, which is in the future"),
        (lambda table: redated(table, "2015-01-01"), "years away from all the other dates"),
        (lambda table: pd.concat([table, table[:50]]).drop(columns="episode"), "episodes are listed more than once"),
    ],
)
def test_a_bad_live_file_is_refused_with_its_cause(watch, live, spoil, message):
    with pytest.raises(InputError, match=message):
        watch(spoil(live[:200]))


def test_the_config_must_say_which_locked_pathway_is_live(past, chosen, tmp_path):
    with pytest.raises(InputError, match="needs a locked pathway"):
        load(tmp_path, past[:9], {"p": BANDS}, monitor="past.csv")
    with pytest.raises(InputError, match="Name the locked pathway that went live"):
        load(tmp_path, past[:9], chosen | {"other": chosen["chosen"]}, monitor="past.csv")


@pytest.mark.parametrize("rule", ["disagreements", "any_recall"])
@pytest.mark.parametrize("name", [name for name, route in ROUTES.items() if not route.reads_extra])
def test_what_a_literal_replay_leaves_is_on_its_route_and_another_decision_is_not(name, rule):
    """The literal replay knows nothing of the routes' records."""
    world = replace(WORLD, arbitration=rule, prevalence=0.3)
    cases = episodes(600, 0, world=world)
    final, reads = world.replayed(cases, [name, name], [0], "ai")
    two = name in ("standard", "safety_net") or "ai_arbiter" in name or ("ai_check" in name and reads > 1)
    third = reads - 1 - np.asarray(two) > 0
    records = {"recall_1": np.where(reads > 0, cases["first"], -1), "recall_2": np.where(two, cases["second"], -1)}
    records = pd.DataFrame(records | {"recall_3": np.where(third, cases["third"], -1)})
    band, own = np.zeros(len(cases), int), ((ROUTES[name],), Programme(rule, "first"))
    done = conduct(records, band, *own)
    assert not done["off_route"].any()
    assert (done["recalled"] == final).all()
    assert (done["arbitrated"] == third).all()
    assert conduct(records.assign(final_recall=1 - final), band, *own)["off_route"].all()


def test_an_extra_read_after_single_reading_has_its_own_records():
    records = pd.DataFrame([(1, -1), (0, 0), (0, 1), (0, -1), (1, 0)], columns=["recall_1", "extra_read"])
    done = conduct(records, np.zeros(5, int), (ROUTES["extra_read"],), Programme("none", "first", 1))
    assert done["off_route"].tolist() == [0, 0, 0, 1, 1]
    assert done["unfinished"].tolist() == [False, False, False, True, False]
    assert done["recalled"][:3].tolist() == [1, 0, 1]


def test_what_is_shared_has_no_small_count_and_names_no_withheld_device(watch, live, past, tmp_path):
    few = (live.index % 500 == 0) & (live["device"] == "Make A")
    table = live.assign(score=live["score"].mask(few), device=live["device"].mask(live.index % 97 == 0, "Dr Secret"))
    tables = watch(table, in_words=False)
    run = finished(tmp_path, load(tmp_path, past, {"p": BANDS}))
    results = CohortResults(run.cohort.info, tables | {"subgroups": run.tables["subgroups"]})
    shared = shareable(results, SharingRules(10))
    assert "Dr Secret" in tables["alarms"].to_csv()
    assert "Secret" not in "".join(each.to_csv() for each in shared.tables.values()) + status(shared)
    assert set(shared.tables["monitoring"]["device"]) == {"all", "Make A", "Make B"}
    assert "withheld" in set(shared.tables["alarms"]["device"])

    exact, safe = (
        tables["monitoring"].query("episodes >= 10 and device != 'Dr Secret'").reset_index(),
        shared.tables["monitoring"],
    )
    counts = (exact["value"] * exact["episodes"]).round()
    assert counts.between(1, 9).any()
    assert safe["value"].isna().equals(np.minimum(counts, exact["episodes"] - counts) < 10)
    given_back = safe[["value", "low", "high"]].mul(safe["episodes"], axis=0).assign(size=safe["episodes"])
    assert (given_back.fillna(0).round(6) % 10 == 0).all(axis=None)
    charted = safe.set_index(["month", "device", "metric"])["value"]
    for alarm in shared.tables["alarms"].itertuples():
        np.testing.assert_equal(alarm.observed, charted.get((alarm.until, alarm.device, alarm.metric), np.nan))
        assert ("It was" in say(alarm.message)) == pd.notna(alarm.observed)

    people = replace(results, info=replace(results.info, personal_groupings=("device",)))
    assert set(shareable(people, SharingRules(10)).tables["monitoring"]["device"]) == {"all"}


def test_alarms_on_devices_that_are_people_are_shared_with_no_name(watch, live, past, tmp_path):
    tables = watch(live[["date", "score"]].assign(device="Dr Secret"), in_words=False)
    info = replace(load(tmp_path, past[:1500], {"p": BANDS}).data.info, personal_groupings=("device",))
    shared = shareable(CohortResults(info, tables), SharingRules(10))
    assert shared.tables["monitoring"].empty
    assert list(shared.tables["alarms"]["device"]) == ["withheld"]
    assert "Secret" not in shared.tables["alarms"].to_csv()
    assert "on one machine, which the analyst's private summary names" in status(shared)


def test_dates_and_scores_will_do_where_the_date_is_part_of_the_key(watch, live, past):
    columns = {role: role for role in past} | {"episode": ["episode", "date"]}
    table = live[["date", "device", "score"]]
    pd.testing.assert_frame_equal(watch(table, columns=columns)["monitoring"], watch(table)["monitoring"])


def facts(tables):
    columns = ["kind", "device", "since", "until", "ongoing"]
    return set(tables["alarms"][columns].itertuples(index=False, name=None))


def test_two_days_of_a_new_month_end_no_alarm(watch, live):
    table = live.assign(score=live["score"] + 0.3 * ((live["date"] >= "2025-03") & (live["device"] == "Make B")))
    alarms = watch(table[table["date"] < "2025-04-03"][["date", "device", "score"]])["alarms"]
    assert (alarms["until"] == "2025-03").any()
    assert alarms["ongoing"].all()
    assert set(alarms["device"]) == {"Make B"}


@pytest.mark.parametrize("digits", [0, 2, 6])
def test_files_that_overlap_are_refused_but_those_of_two_sites_are_not(watch, live, tmp_path, digits):
    table, files = live[["date", "device", "score"]].round({"score": digits}), ["live.csv", "more.csv"]
    for overlapping in (table, table[table["date"] >= "2025-02-28"]):
        overlapping.to_csv(tmp_path / "more.csv", index=False)
        with pytest.raises(InputError, match=r"live\.csv and more\.csv overlap"):
            watch(table[table["date"] < "2025-03"], files)
    table[1::2].to_csv(tmp_path / "more.csv", index=False)
    assert watch(table[::2], files)["monitoring"].query("metric == 'unscored'")["episodes"].sum() == len(table)


def test_scores_that_bunch_within_a_day_are_not_taken_for_copies(watch, live):
    rng = np.random.default_rng(0)
    score = rng.beta(0.5, 4, len(live)) + rng.normal(0, 0.005, 366)[live["date"].dt.day_of_year]
    table = live[["date", "device"]].assign(score=score.round(4))
    assert watch(table)["monitoring"].query("metric == 'unscored'")["episodes"].sum() == len(table)
    with pytest.raises(InputError, match="listed more than once"):
        watch(pd.concat([table, table[in_last(table)]]))


def test_an_ai_that_is_stuck_on_one_score_raises_an_alarm_and_no_stop(watch, live):
    table = live[["date", "device", "score"]].assign(score=live["score"].mask(in_last(live, "Make A"), -9.0))
    assert (LAST, "Make A", "band_1") in raised(watch(table))


def test_a_file_that_is_listed_twice_is_named(watch, live):
    with pytest.raises(InputError, match=r"live\.csv is listed twice"):
        watch(live[:200], ["live.csv", "./live.csv"])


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


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("      recall_rate:", "      recal_rate:", 'unknown rate "recal_rate". Did you mean "recall_rate"'),
        ("{band_1:", "{band1:", 'expected.variation has the unknown rate "band1"'),
        ("    ppv:", "    pvp:", 'expected.accuracy has the unknown rate "pvp"'),
        ("      unscored:", "      # unscored:", "lacks unscored"),
    ],
)
def test_a_rate_that_is_misspelt_in_a_lock_is_named_once(chosen, tmp_path, old, new, message):
    (tmp_path / "lock.yaml").write_text(Path(chosen["chosen"]["locked"]).read_text().replace(old, new))
    with pytest.raises(InputError, match=message) as refused:
        read_lock(tmp_path / "lock.yaml")
    assert len(refused.value.problems) == 1


def test_the_check_stops_on_a_lock_for_another_version(past, chosen, tmp_path):
    lock = yaml.safe_load(Path(chosen["chosen"]["locked"]).read_text())
    lock["thresholds"] = [entry | {"score_version": "1.4"} for entry in lock["thresholds"]]
    (tmp_path / "lock.yaml").write_text(yaml.safe_dump(lock))
    for version, said in (("2.0", "none for these episodes"), ("1.4", "can be used")):
        load(tmp_path, past[:1500].assign(score_version=version), {"chosen": {"locked": "lock.yaml"}})
        done = CliRunner().invoke(check, [str(tmp_path / "study.yaml")])
        assert said in done.output + str(done.exception)
        assert bool(done.exit_code) == (version == "2.0")


def test_no_status_is_silent_on_the_fall_in_cancers_that_could_be_seen(watch, live, past, tmp_path):
    info = load(tmp_path, past[:1500], {"p": BANDS}).data.info
    for table, said in (
        (live, "a smaller fall is not ruled out"),
        (live[:100], "too few mammograms as yet to show any fall"),
        (live.drop(columns="outcome"), "Cancers found are not monitored"),
    ):
        assert said in status(shareable(CohortResults(info, watch(table, in_words=False)), SharingRules(10)))
        assert said in CliRunner().invoke(check, [str(tmp_path / "study.yaml")]).output


def test_issues_that_differ_by_three_episodes_are_shared_alike(watch, live, past, tmp_path):
    """So nothing can be learnt by subtracting one from the other."""
    info = load(tmp_path, past[:1500], {"p": BANDS}).data.info
    first = live.groupby([live["date"].dt.month, "device"]).head(1000).drop(columns="episode")
    failed = first[:24].assign(recall_1="TR", score=np.arange(24))
    unscored = (
        first[first["final_recall"] == 0]
        .query("band == 2")[-3:]
        .assign(score=np.nan, recall_1=0, recall_2=0, recall_3=pd.NA)
    )
    issues = [pd.concat([first, failed[:21]]), pd.concat([first, failed, unscored])]
    private = [watch(issue, in_words=False, codes={"recall": {"exclude": "TR"}}) for issue in issues]
    assert "24 episodes have a technical recall" in notes(private[1])
    earlier, later = (shareable(CohortResults(info, tables), SharingRules(10)).tables for tables in private)
    assert "20 episodes have a technical recall" in notes(later)
    for name in earlier:  # a limit, rounded as it is, may cross to the next ten
        pd.testing.assert_frame_equal(
            *(issue[name].drop(columns=["low", "high"], errors="ignore") for issue in (earlier, later))
        )
