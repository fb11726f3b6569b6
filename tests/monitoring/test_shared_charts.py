"""What may leave the building of the charts and alarms, and what the status says of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from click.testing import CliRunner
from live_files import BANDS, notes
from lives import finished, load

from doubleread.cli.check import check
from doubleread.present.brief.live import status
from doubleread.results.loaded import CohortResults
from doubleread.sharing.disclosure import SharingRules, shareable
from doubleread.words import say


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


def test_alarms_on_devices_that_are_people_are_shared_with_no_name(watch, live, info):
    tables = watch(live[["date", "score"]].assign(device="Dr Secret"), in_words=False)
    info = replace(info, personal_groupings=("device",))
    shared = shareable(CohortResults(info, tables), SharingRules(10))
    assert shared.tables["monitoring"].empty
    assert list(shared.tables["alarms"]["device"]) == ["withheld"]
    assert "Secret" not in shared.tables["alarms"].to_csv()
    assert "on one machine, which the analyst's private summary names" in status(shared)


def test_no_status_is_silent_on_the_fall_in_cancers_that_could_be_seen(watch, live, info, tmp_path):
    for table, said in (
        (live, "a smaller fall is not ruled out"),
        (live[:100], "too few mammograms as yet to show any fall"),
        (live.drop(columns="outcome"), "Cancers found are not monitored"),
    ):
        assert said in status(shareable(CohortResults(info, watch(table, in_words=False)), SharingRules(10)))
        assert said in CliRunner().invoke(check, [str(tmp_path / "study.yaml")]).output


def test_issues_that_differ_by_three_episodes_are_shared_alike(watch, live, info):
    """So nothing can be learnt by subtracting one from the other."""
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
