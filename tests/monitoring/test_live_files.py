"""Live files are read in any layout, or refused with their cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from live_files import BANDS, LAST, READS, in_last, notes, raised
from lives import load

from doubleread.cli.check import check
from doubleread.config.lock_file import read_lock
from doubleread.errors import InputError


def redated(table, day):
    return table.assign(date=table["date"].mask(table.index == 0, pd.Timestamp(day)))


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


def test_dates_and_scores_will_do_where_the_date_is_part_of_the_key(watch, live, past):
    columns = {role: role for role in past} | {"episode": ["episode", "date"]}
    table = live[["date", "device", "score"]]
    pd.testing.assert_frame_equal(watch(table, columns=columns)["monitoring"], watch(table)["monitoring"])


def test_an_outcome_that_is_excluded_takes_no_recall_away(watch, live):
    tables = watch(
        live.assign(outcome=np.where(live["final_recall"], "pending", "")), codes={"outcome": {"exclude": "pending"}}
    )
    assert raised(tables) == set()
    assert "Detection is not charted for any month" in notes(tables)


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


def test_a_file_that_is_listed_twice_is_named(watch, live):
    with pytest.raises(InputError, match=r"live\.csv is listed twice"):
        watch(live[:200], ["live.csv", "./live.csv"])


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


def test_the_config_must_say_which_locked_pathway_is_live(past, chosen, tmp_path):
    with pytest.raises(InputError, match="needs a locked pathway"):
        load(tmp_path, past[:9], {"p": BANDS}, monitor="past.csv")
    with pytest.raises(InputError, match="Name the locked pathway that went live"):
        load(tmp_path, past[:9], chosen | {"other": chosen["chosen"]}, monitor="past.csv")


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
