import literal
import numpy as np
import pandas as pd
import pytest
from advised import analyse_pathways
from builders import screening, with_columns

from doubleread.config.load import settings_with
from doubleread.config.pathway import ArbiterRates
from doubleread.pathways.analysis import uncosted_tables
from doubleread.pathways.costs import Workload, with_costs
from doubleread.pathways.judging import judge
from doubleread.pathways.reader_thresholds import shrunk_points
from doubleread.pathways.records import Programme
from doubleread.pathways.tuning import threshold_warnings
from doubleread.results.catalogue import tables_of
from doubleread.results.estimates import Verdict
from doubleread.results.tables import wide
from doubleread.scores.thresholds import score_nearest

REPLACEMENT = {"routes": ["ai_reader_no", "ai_reader_yes"], "thresholds": [1.0]}
RANDOM = Programme("disagreements", "random")
LADDERS = ["ladder", "ladder_ai_alone"]  # they are judged on all the episodes


@pytest.fixture(scope="module")
def cohort():
    return screening(9000, np.random.default_rng(0), prevalence=0.04)


@pytest.fixture(scope="module")
def defaults(cohort):
    return analysed(with_columns(cohort, site=pd.Categorical(np.where(cohort.episodes["client"] % 2, "x", "y"))))


def analysed(cohort, **sections):
    return analyse_pathways(cohort, settings_with(**{"inference": {"bootstrap": 300}} | sections), "random")


def test_every_default_pathway_gets_a_result_or_a_reason(defaults):
    assert set(defaults) == {*tables_of("pathways"), *tables_of("costs"), *tables_of("judge_pathways")}
    verdicts = defaults["verdicts"].set_index("name")["verdict"]
    assert list(verdicts.index) == [name for name, each in settings_with().pathways.items() if not each.only_for]
    assert set(defaults["pathways"]["name"]) == {
        "current",
        *verdicts.index[~verdicts.isin([Verdict.NO_POINT, Verdict.LITTLE_DEVELOPMENT])],
    }
    assert "cost" not in set(defaults["pathways"]["metric"])


def test_a_safety_net_has_no_other_reader(cohort):
    tables = analysed(cohort, pathways={"safety_net": {"arbiter": "other_reader"}})
    assert "never_recall" in tables["pathway_notes"].query("name == 'safety_net'")["note"].str.cat()
    in_range = tables["arbiter"].query("metric == 'in_range' and value == 1")["name"]
    assert in_range.tolist() == [f"safety_net/{arbiter}" for arbiter in ("never_recall", "by_outcome", "pooled")]


def test_thresholds_come_from_the_development_set_alone(cohort, defaults):
    episodes = cohort.episodes
    scrambled = episodes["score:ai"].where(episodes["development"], -episodes["score:ai"])
    before, after = (
        tables["thresholds"].query("name not in @LADDERS").reset_index(drop=True)
        for tables in (defaults, analysed(with_columns(cohort, **{"score:ai": scrambled})))
    )
    pd.testing.assert_frame_equal(before, after)


def test_no_qualifying_point_is_said_and_never_replaced_by_the_nearest(cohort):
    tables = analysed(cohort, pathways={"alone": {"routes": ["clear", "recall"]}})
    assert set(tables["pathways"]["name"]) == {"current"}
    assert tables["verdicts"]["verdict"].item() == "no qualifying point"


def test_without_development_data_only_stated_scores_are_used(cohort):
    pathways = {"fixed": REPLACEMENT, "band_pass": None, "triage_to_single": None}
    verdicts = analysed(with_columns(cohort, development=False), pathways=pathways)["verdicts"]
    assert (verdicts["verdict"] == "needs development data").tolist() == [False, True, True]


def test_the_most_sensitive_of_equally_specific_thresholds_is_taken():
    assert score_nearest(np.array([1.0, 2, 2, 9]), np.ones(4), np.array([0, 0.25, 0.6, 0.99, 1])).tolist() == [
        -np.inf,
        1,
        2,
        2,
        9,
    ]


def test_each_device_gets_its_own_threshold_unless_it_has_too_little_data(cohort):
    episodes = cohort.episodes
    device = np.where(episodes.index % 2, "A", "B").astype(object)
    device[episodes.index % 50 == 0] = "rare"
    device[(episodes.index % 50 == 2) & ~episodes["development"]] = "unseen"
    shifted = with_columns(
        cohort, device=pd.Categorical(device), **{"score:ai": episodes["score:ai"] + 5 * (device == "B")}
    )
    tables = analysed(shifted, pathways={"p": REPLACEMENT | {"thresholds": {"specificity": [0.9]}}})
    thresholds = tables["thresholds"].set_index("device")
    assert thresholds["source"].tolist() == ["own", "own", "pooled", "pooled"]
    assert thresholds["threshold"]["B"] - thresholds["threshold"]["A"] == pytest.approx(5, abs=0.15)
    assert '"rare" and "unseen"' in tables["pathway_notes"].query("name == 'devices'")["note"].str.cat()


def test_clients_are_resampled_whole(cohort):
    def width(each):
        row = analysed(each, pathways={"p": REPLACEMENT}, inference={"bootstrap": 2000})["pathways"]
        row = row.query("name == 'p' and metric == 'arbitrations'").iloc[0]
        return (row["difference_high"] - row["difference_low"]) / row["value"]

    episodes = cohort.episodes
    fourfold = type(cohort)(cohort.info, episodes.loc[episodes.index.repeat(4)].reset_index(drop=True))
    assert width(fourfold) == pytest.approx(width(cohort), rel=0.1)


def test_a_pathway_that_is_better_under_one_arbiter_only_is_judged_under_the_worst(cohort):
    # With an arbiter who is never wrong, replacement gains; the recorded arbiters' pooled rate costs specificity.
    tables = analysed(cohort, pathways={"p": REPLACEMENT | {"arbiter": {"cancer": 1, "no_cancer": 0}}})
    spared = wide(tables["arbiter"], "difference")["specificity"]
    assert spared["p/rates(1 0)"] > 0 > spared["p/pooled"]
    assert tables["verdicts"]["verdict"].item() == "unsafe"
    assert tables["evidence"]["spared"].item() < -0.1
    arbiter = wide(tables["arbiter"])
    assert (arbiter["sensitivity"].idxmin(), arbiter["specificity"].idxmin()) == ("p/worst_case",) * 2

    tip = tables["tipping"].query("`class` == 'no_cancer'").iloc[0]
    test, rates = cohort.split()[1], ArbiterRates(cancer=1, no_cancer=tip["break_even_rate"])
    false_recalls = literal.replay(test, REPLACEMENT["routes"], [1.0], rates, RANDOM)[1]
    assert false_recalls == pytest.approx((test["final_recall"] & ~test["cancer"]).sum())


def test_imputed_rates_are_estimated_again_in_each_replicate(cohort):
    def width(arbiter):
        row = analysed(cohort, pathways={"p": REPLACEMENT | {"thresholds": [-9], "arbiter": arbiter}})["pathways"]
        return np.ptp(row.query("name == 'p' and metric == 'fp'")[["low", "high"]].to_numpy())

    assert width("pooled") > 3 * width({"cancer": 0.9, "no_cancer": 0.3})


def test_detection_splits_the_change_and_finds_the_share_at_which_the_gain_vanishes(cohort):
    pathway = {"p": {"routes": ["clear", "standard", "recall"], "thresholds": [1.3, 2.0]}}
    tables = analysed(cohort, pathways=pathway)
    rows = tables["detection"].query("arbiter == 'pooled'").set_index("kind")
    test = cohort.split()[1]
    now = (
        np.select([test["score:ai"] > 2.0, test["score:ai"] > 1.3], [1, test["final_recall"]], 0) - test["final_recall"]
    )
    for kind in ("screen_detected", "interval"):
        assert rows["difference"][kind] == pytest.approx(now[test["outcome"] == kind].sum())
    assert rows["difference"]["found"] == pytest.approx(
        wide(tables["pathways"], "difference").loc["p", "cancers_found"]
    )
    at_edge = analysed(cohort, pathways=pathway, detection={"found_share": rows["vanishing_share"]["found"]})
    assert at_edge["detection"].query("kind == 'found'")["difference"].tolist() == pytest.approx([0] * 6, abs=1e-9)


def test_interaction_at_p_zero_is_the_plain_pathway(defaults):
    plain = wide(defaults["pathways"])
    still = defaults["interaction"].query("p == 0 and name != 'single_with_ai'")
    assert set(still["name"]) == set(plain.index) - {"current", *LADDERS}
    for metric in ("sensitivity", "specificity", "human_reads", "arbitrations"):
        assert still[metric].tolist() == pytest.approx(plain[metric][still["name"]].tolist())


def test_interaction_equals_the_readers_coin_flips(cohort):
    pathway = {"p": {"routes": ["standard"], "arbiter": "always_recall"}}
    table = analysed(cohort, pathways=pathway, interaction={"p": [0.3], "threshold": 1.5})["interaction"]
    table = table.set_index(["name", "interaction"])["sensitivity"]
    cancers = cohort.split()[1].query("cancer")
    ai, arbiter = cancers["score:ai"] > 1.5, cancers["recall_3"].replace(-1, 1)
    for kind, swayed in (("positive", ai), ("negative", ~ai), ("neutral", True)):
        one, two = (cancers[read] + 0.3 * swayed * (ai - cancers[read]) for read in ("recall_1", "recall_2"))
        assert table["single_with_ai", kind] == pytest.approx((one + two).mean() / 2)
        assert table["p", kind] == pytest.approx((one * two + (one + two - 2 * one * two) * arbiter).mean())


def test_subgroups_add_up_to_the_whole(defaults):
    rows = defaults["subgroups"].query("metric == 'sensitivity' and name not in @LADDERS")
    cancers = (rows["difference"] * rows["episodes"]).groupby(rows["name"]).sum()
    assert cancers.tolist() == pytest.approx(
        wide(defaults["pathways"], "difference")["tp"][cancers.index].tolist(), abs=1e-9
    )


def test_several_scores_are_compared_on_the_same_episodes(cohort):
    noisy = cohort.episodes["score:ai"] + np.random.default_rng(0).normal(0, 3, len(cohort.episodes))
    tables = analysed(with_columns(cohort, **{"score:noisy": noisy}), pathways={"standalone": None})
    values, row = wide(tables["pathways"]), tables["score_comparison"].query("metric == 'sensitivity'").iloc[0]
    assert row["difference"] == pytest.approx(np.diff(values["sensitivity"][["standalone@ai", "standalone@noisy"]])[0])
    assert row["difference_high"] < 0


def test_reader_thresholds_move_toward_each_reader_s_best_point_by_their_weight():
    fp = np.tile([40.0, 30, 20, 10, 0], (2, 1))
    tp = np.array([[14.0, 12, 10, 8, 6], [10, 10, 10, 10, 10]])
    assert [shrunk_points(tp, fp, 2, np.full(2, weight)).tolist() for weight in (0, 0.5, 1)] == [[2, 2], [1, 3], [0, 4]]


def test_the_gain_from_reader_thresholds_equals_a_literal_replay(cohort):
    tables = analysed(cohort, pathways={"p": REPLACEMENT}, tuning={"reader_prior_cancers": 5})
    own = tables["reader_thresholds"].set_index("reader")["threshold"]
    assert own.nunique() > 1
    test, totals = cohort.split()[1], 0
    for seat, (kept, other) in enumerate((("recall_1", "recall_2"), ("recall_2", "recall_1"))):
        threshold = own[cohort.reads["reader"][seat::2]].to_numpy()[test.index]
        seated = test.assign(recall_1=test[kept], recall_2=test[other], **{"score:ai": test["score:ai"] - threshold})
        totals += literal.replay(seated, REPLACEMENT["routes"], [0], "pooled", Programme("disagreements", "first")) / 2
    assert wide(tables["reader_threshold_gain"]).loc["p/pooled", ["tp", "fp"]].tolist() == pytest.approx(totals[:2])


def test_the_decisions_and_the_simulated_runs_agree_with_the_expectation(defaults):
    values, decisions = wide(defaults["pathways"]).drop(LADDERS), defaults["decisions"]
    assert decisions.query("cancer").groupby("name")["recalled"].sum()[values.index].tolist() == pytest.approx(
        values["tp"].tolist()
    )
    assert decisions.groupby("name")["episodes"].sum().round(3).nunique() == 1
    runs = defaults["pathway_runs"].query("metric == 'sensitivity'").set_index("name")
    assert runs["mean"].tolist() == pytest.approx(values["sensitivity"][runs.index].tolist(), abs=0.002)
    assert runs["sd"]["band_pass"] == 0 < runs["sd"]["replacement"]


def test_tied_scores_take_the_nearest_level_on_every_device(cohort):
    episodes = cohort.episodes
    deciles = np.ceil(10 * episodes["score:ai"].rank(pct=True) + 0.02).clip(1, 10)
    tied = with_columns(cohort, **{"score:ai": deciles})
    pathways, tuning = {"triage_to_single": None, "safety_net": None, "ai_arbiter": None}, {"device_min_episodes": 100}
    one = analysed(tied, pathways=pathways)
    assert one["thresholds"]["threshold"].tolist()[:2] == [9, 9]
    assert "nearest level" in " ".join(one["pathway_notes"].query("name == 'safety_net'")["note"])
    four = analysed(
        with_columns(tied, device=pd.Categorical((episodes.index % 4).astype(str))), pathways=pathways, tuning=tuning
    )
    assert wide(four["pathways"]).to_numpy() == pytest.approx(wide(one["pathways"]).to_numpy())


def test_an_empty_band_is_said(cohort):
    notes = analysed(cohort, pathways={"p": REPLACEMENT | {"thresholds": [99]}})["pathway_notes"]
    assert "ai_reader_yes" in notes.query("name == 'p'")["note"].str.cat()
    (warning,) = threshold_warnings(cohort, settings_with(pathways={"p": REPLACEMENT | {"thresholds": [99]}}).pathways)
    assert "not to 99" in warning


def test_a_few_heavy_weights_widen_the_score_bound(cohort):
    lowest = cohort.split()[1].query("cancer")["score:ai"].min()
    triage = {"routes": ["clear", "standard"], "thresholds": [lowest - 0.01]}
    cancers = cohort.split()[1].query("cancer").index
    weight = np.where(cohort.episodes.index.isin(cancers[:10]), 10.0, 1)
    table = analysed(with_columns(cohort, weight=weight), pathways={"p": triage})["pathways"]
    size = weight[cancers].sum() / 10
    assert wide(table, "difference_low").loc["p", "sensitivity"] == pytest.approx(-3.8415 / (size + 3.8415), abs=1e-5)


def test_plain_cancers_that_the_programme_missed_are_potential_too(cohort):
    outcome = cohort.episodes["outcome"]
    sections = {"pathways": {"p": REPLACEMENT}, "detection": {"found_share": 0.2}}
    typed, plain = (
        analysed(each, **sections)["detection"].query("arbiter == 'pooled'").set_index("kind")["difference"]
        for each in (cohort, with_columns(cohort, outcome=outcome.mask(cohort.episodes["cancer"], "cancer")))
    )
    assert plain.to_dict() == pytest.approx(typed.to_dict())


def test_with_no_recorded_arbiter_the_range_runs_from_the_worst_case_to_the_best(cohort):
    tables = analysed(
        with_columns(cohort, arbitrated=False, recall_3=np.int8(-1)),
        pathways={"p": REPLACEMENT | {"arbiter": "pooled"}},
    )
    extremes = wide(tables["arbiter"], "difference")["sensitivity"][["p/worst_case", "p/best_case"]]
    assert tables["verdicts"].loc[0, ["sensitivity_min", "sensitivity_max"]].tolist() == pytest.approx(
        extremes.tolist()
    )
    assert "fall back on `other_reader`" in tables["pathway_notes"].query("name == 'p'")["note"].str.cat()


def test_a_pathway_without_the_ai_pays_nothing_for_it(cohort):
    costs = {"read": 1, "arbitration": 2, "assessment": 100, "ai_read": 5}
    pathways = {"p": {"routes": ["standard"]}, "sorted": {"routes": ["standard"] * 2, "thresholds": [0]}}
    cost = wide(analysed(cohort, pathways=pathways, costs=costs)["pathways"], "difference")["cost"]
    assert cost[["p", "sorted"]].tolist() == pytest.approx([0, 5 * len(cohort.split()[1])])


def test_costs_from_a_saved_workload_equal_those_worked_out_at_once(cohort, tmp_path):
    noisy = cohort.episodes["score:ai"] + np.random.default_rng(0).normal(0, 1, len(cohort.episodes))
    two = with_columns(cohort, **{"score:noisy": noisy})
    sections = {"pathways": {"=p": REPLACEMENT}, "inference": {"bootstrap": 300}}
    priced = settings_with(**sections, costs={"read": 1, "arbitration": 2, "assessment": 100, "ai_read": 5})
    tables, workload = uncosted_tables(judge(two, settings_with(**sections), "random"), settings_with(**sections))
    workload.save(tmp_path / "workload.npz")
    later = with_costs(tables, Workload.load(tmp_path / "workload.npz"), priced.costs, None, 0.95)
    for name, table in later.items():
        pd.testing.assert_frame_equal(table, analyse_pathways(two, priced, "random")[name])
    cost = wide(later["pathways"])["cost"]
    (row,) = later["score_comparison"].query("metric == 'cost'").itertuples()
    assert row.difference_low < row.difference == pytest.approx(cost["=p@noisy"] - cost["=p@ai"])
