"""Any step of a ladder can be locked, and another unit judges it by the ladder's own exact test."""

from importlib import import_module

import numpy as np
import pytest
from click.testing import CliRunner
from lives import TRIAGE, episodes, extract, finished, load
from scipy.stats import beta

import doubleread as dr
from doubleread.config.lock_file import read_lock
from doubleread.errors import InputError
from doubleread.monitoring.lock import as_yaml, make_lock
from doubleread.results.tables import wide

PATHWAYS = {"ladder": None, "ladder_ai_alone": None, "triage": TRIAGE}


@pytest.fixture(scope="module")
def past():
    return extract(episodes(24_000, 1))


@pytest.fixture(scope="module")
def later():
    return extract(episodes(24_000, 2, start="2022-01"))


@pytest.fixture(scope="module")
def run(past, tmp_path_factory):
    folder = tmp_path_factory.mktemp("past")
    return finished(folder, load(folder, past, PATHWAYS, recommend={"capacity": 0.9}))


def written(folder, lock):
    (folder / "lock.yaml").write_text(as_yaml(lock), encoding="utf-8")
    return {"chosen": {"locked": "lock.yaml"}}


def said(run, monkeypatch, folder, *arguments):
    command = import_module("doubleread.cli.lock")
    monkeypatch.setattr(command, "_find_cohort", str)
    monkeypatch.setattr(command, "_finished_run", lambda cohort: run)
    return (
        CliRunner().invoke(command.lock, [*arguments, "--output", folder / "said.yaml"], catch_exceptions=False).output
    )


def one_reader(table, lock):
    """The episodes in the lowest band whose first reader clears them."""
    limits = {entry.device: entry.scores[0] for entry in lock.thresholds}
    return (table["score"] <= table["device"].map(limits)) & (table["recall_1"] == 0)


@pytest.mark.parametrize("share", [0.3, 0.98])
def test_a_step_expects_what_it_does_to_all_the_episodes(run, past, share):
    lock = make_lock(run, "ladder", {}, share)
    for entry in lock.thresholds:
        scores = past["score"][past["device"] == entry.device]
        assert (scores <= entry.scores[0]).mean() == pytest.approx(share, abs=1e-3)
    alone, detected = one_reader(past, lock), past["outcome"] == "screen_detected"
    reads = np.where(alone, 1, 2 + past["recall_3"].notna())
    assert lock.ladder_share == share
    assert lock.expected.accuracy["reads_per_episode"].value == pytest.approx(reads.mean(), rel=6e-4)
    assert lock.expected.accuracy["detection_rate"].value == pytest.approx((detected & ~alone).mean(), rel=6e-4)
    assert lock.expected.by_device[0].rates["detection_rate"].value == lock.expected.accuracy["detection_rate"].value


def test_without_a_share_it_is_the_run_s_step(run):
    (share,) = run.tables["ladder"].query("name == 'ladder' and chosen")["share"]
    lock = make_lock(run, "ladder", {})
    assert (lock.ladder_share, lock.origin.recommended) == (share, True)
    assert lock == make_lock(run, "ladder", {}, share)
    assert make_lock(run, "ladder", {}, share - 0.1).origin.verdict == "passes"
    assert make_lock(run, "ladder_for_capacity", {}).ladder_share < share


def test_the_command_says_what_speaks_against_a_step(run, monkeypatch, tmp_path):
    words = said(run, monkeypatch, tmp_path, "ladder_ai_alone", "--share", "0.99")
    assert "the data speak against this step" in words
    assert "nearest below" in words
    assert read_lock(tmp_path / "said.yaml").origin.verdict == "unsafe"


def test_a_unit_too_small_to_advise_can_lock_a_pooled_share(past, monkeypatch, tmp_path):
    small = finished(tmp_path, load(tmp_path, past[::8], {"ladder": None}))
    assert set(small.tables["choices"]["choice"]) == {"current"}
    words = said(small, monkeypatch, tmp_path, "ladder", "--share", "0.4")
    assert "too few to show this step safe" in words
    assert "speak against" not in words


def test_the_command_names_a_group_s_veto(past, monkeypatch, tmp_path):
    missed = (past["outcome"] == "screen_detected") & (past["recall_1"] == 0)
    weak = missed & (missed.cumsum() <= 8)
    table = past.assign(area=np.where(weak | (past.index % 20 == 0), "hill", "town"), score=past["score"] - 9 * weak)
    vetoed = finished(tmp_path, load(tmp_path, table, {"ladder": None}, subgroups=["area"]))
    assert "a group vetoes" in said(vetoed, monkeypatch, tmp_path, "ladder", "--share", "0.5")


def test_a_share_needs_a_ladder_and_a_step(run):
    with pytest.raises(InputError, match="are: ladder, ladder_ai_alone"):
        make_lock(run, "triage", {}, 0.5)
    with pytest.raises(InputError, match="lowest step"):
        make_lock(run, "ladder", {}, 0.01)


@pytest.mark.parametrize("others", [{}, {"triage": TRIAGE}])
def test_another_unit_judges_it_exactly_and_on_all_its_episodes(run, later, tmp_path, others):
    lock = make_lock(run, "ladder", {}, 0.5)
    tables = dr.recommend(load(tmp_path, later, written(tmp_path, lock) | others))
    lost = (one_reader(later, lock) & (later["outcome"] == "screen_detected")).sum()
    cancers = later["outcome"].isin(["screen_detected", "interval"]).sum()
    (step,) = tables["ladder"].itertuples()
    assert (step.cancers, step.cancers_lost) == (cancers, lost)
    assert step.cancers_lost_high == pytest.approx(cancers * beta.ppf(0.975, lost + 1, cancers - lost))
    assert tables["recommendation"].set_index("question")["choice"]["pathway_human_sees_all"] == "chosen"
    assert wide(tables["locked"]).loc["chosen", "band_1"] == pytest.approx(0.5, abs=0.02)
    assert not tables["locked"][["differs", "reused"]].any(axis=None)
    assert tables["trial"].query("name == 'chosen'")["women"].notna().sum() == 4


def test_its_own_episodes_confirm_nothing_and_a_bold_step_fails_elsewhere(run, past, later, tmp_path):
    chosen = written(tmp_path, make_lock(run, "ladder_ai_alone", {}, 0.98))
    again, elsewhere = (dr.recommend(load(tmp_path, table, chosen)) for table in (past, later))
    assert again["locked"]["reused"].all()
    assert "very episodes that chose it" in again["recommendation"]["reason"][0]
    assert elsewhere["verdicts"]["verdict"].tolist() == ["unsafe"]
    assert "too few" not in elsewhere["recommendation"]["reason"][0]


def as_read(table, alone):
    """The records of episodes of which those that are `alone` got one reader."""
    second, third = table["recall_2"].mask(alone), table["recall_3"].mask(alone)
    return table.assign(recall_2=second, recall_3=third).drop(columns="outcome")


def alarms(folder, past, live, chosen):
    live.to_csv(folder / "live.csv", index=False)
    return dr.monitor(load(folder, past[:1500], chosen, monitor="live.csv"))["alarms"]


def test_a_live_ladder_raises_no_alarm(run, past, later, tmp_path):
    lock = make_lock(run, "ladder", {}, 0.6)
    assert alarms(tmp_path, past, as_read(later, one_reader(later, lock)), written(tmp_path, lock)).empty


@pytest.mark.parametrize("dropped", [[], ["score"]], ids=["with a score", "with none"])
def test_a_lock_by_lot_is_judged_and_watched(run, later, tmp_path, dropped):
    lock, later = make_lock(run, "no_ai_for_capacity", {}), later.drop(columns=dropped)
    chosen = written(tmp_path, lock)
    assert "score:" not in (tmp_path / "lock.yaml").read_text()
    tables = dr.recommend(load(tmp_path, later, chosen))
    at_risk = ((later["recall_1"] == 0) & (later["outcome"] == "screen_detected")).sum()
    assert wide(tables["pathways"]).loc["chosen", "cancers_lost"] == pytest.approx(lock.by_lot * at_risk)
    assert not tables["locked"]["reused"].any()

    lot, cleared = np.random.default_rng(0).random(len(later)), later["recall_1"] == 0
    assert alarms(tmp_path, later, as_read(later, cleared & (lot < lock.by_lot)), chosen).empty
    creeping = lot < lock.by_lot + 0.15 * (later["date"] >= "2023-07-01")
    raised = alarms(tmp_path, later, as_read(later, cleared & creeping), chosen).query("metric == 'by_lot'")
    assert set(raised["month"]) == {"2023-07"}
    assert "draw the lot" in raised["message"].iloc[0]
    assert "off_route" in set(alarms(tmp_path, later, as_read(later, ~cleared), chosen)["metric"])
    with pytest.raises(InputError, match="need reads or decisions"):
        alarms(tmp_path, later, later[["date", "device"]], chosen)
