"""Registry shapes: breasts, attempts, several files, joins, selections, reader studies and images."""

import numpy as np
import pandas as pd
import pytest
from ingest.extracts import assert_same, excluded, notes, per_read, read, table, unscored

from doubleread.config import Source
from doubleread.errors import InputError


def per_breast(wide):
    """The findings are in the left breast; the right one is clear."""
    right = wide.assign(side="R", outcome="normal", recall_1="0", recall_2="0", recall_3="", score="0.01")
    return pd.concat([wide.assign(side="left"), right], ignore_index=True)


@pytest.mark.parametrize("layout", [lambda rows: rows, per_read])
@pytest.mark.parametrize("step", [1, -1])
def test_either_breast_decides(folder, layout, step):
    assert_same(folder.read(layout(per_breast(table()))[::step]), folder.read(table()))


@pytest.mark.parametrize("layout", [lambda rows: rows, per_read])
def test_a_blank_breast_is_no_decision_unless_the_other_is_recalled(folder, layout):
    rows = per_breast(table())
    rows.loc[[100, 104], "recall_1"] = rows.loc[105, "outcome"] = rows.loc[106, "score"] = ""
    assert excluded(folder.read(layout(rows), unscored="exclude")) == {
        ("all", "Unknown outcome"): (1, 0),
        ("all", "Missing read"): (1, 0),
        ("pathways", "No AI score"): (1, 0),
    }


@pytest.mark.parametrize("layout", [lambda rows: rows, per_read])
def test_the_last_attempt_counts(folder, layout):
    earlier = layout(table(20).assign(attempt="9", recall_1="1", score="0.33"))
    rows = pd.concat([layout(table(attempt=["10"])), earlier])
    cohort = folder.read(rows)
    pd.testing.assert_frame_equal(cohort.episodes, folder.read(table()).episodes)
    assert cohort.info.checks == {"rows_of_other_attempts": len(earlier)}
    assert "`attempt` if they are repeats" in folder.refusal(rows.drop(columns="attempt"))


def test_a_breast_that_is_repeated_alone_leaves_the_other_as_it_was(folder):
    rows = per_breast(table(attempt=["1"]))
    repeated = rows[100:120].assign(attempt="2")
    rows.loc[100:119, "recall_1"] = "1"
    assert folder.episodes(pd.concat([rows, repeated])).equals(folder.episodes(table()))


def test_a_joined_score_is_needed_for_each_breast(folder):
    rows = per_breast(table())
    join = folder.save(rows[["episode", "side", "score"]].drop(0), "scores.csv")
    assert unscored(folder.read(rows.drop(columns="score"), join=join)) == (1, 1)


def test_a_joined_score_follows_the_last_attempt(folder):
    rows = pd.concat([table(attempt=["2"]), table(20, attempt=["1"], score=["0.33"])])
    join = folder.save(rows[["episode", "attempt", "score"]], "scores.csv")
    assert folder.episodes(rows.drop(columns="score"), join=join).equals(folder.episodes(table()))


def test_joins_add_columns_and_may_divide_the_episodes(folder):
    rows = table(device=["X", "Y"])
    parts = [rows[["episode", "score"]][:30], rows[["episode", "score"]][30:], rows[["device", "episode"]][::-1]]
    joins = [folder.save(part, f"join{n}.csv") for n, part in enumerate(parts)]
    assert_same(folder.read(rows.drop(columns=["score", "device"]), join=joins), folder.read(rows))


def test_unmatched_rows_of_a_join_are_counted(folder):
    join = folder.save(table(110)[["episode", "score"]][2:], "scores.csv")
    cohort = folder.read(table().drop(columns="score"), join=join)
    assert cohort.info.checks == {"joined_rows_without_episode": 10}
    assert unscored(cohort) == (2, 2)


def test_a_join_must_match_and_must_not_contradict(folder):
    scores = table()[["episode", "score"]]
    strangers = folder.save(scores.assign(episode=scores["episode"].str[1:]), "strangers.csv")
    twice = folder.save(pd.concat([scores, scores[:1].assign(score="0.1")]), "twice.csv")
    other = folder.save(scores.assign(score="0.3"), "other.csv")
    assert "007 is not 7" in folder.refusal(table().drop(columns="score"), join=strangers)
    assert "line 102): differs" in folder.refusal(table().drop(columns="score"), join=twice)
    assert "rename one of the two" in folder.refusal(table(), join=other)


def test_a_stacked_file_needs_every_column(folder):
    files = [folder.save(table()[:50], "a.csv"), folder.save(table()[50:].drop(columns="recall_3"), "b.csv")]
    with pytest.raises(InputError, match=r'b\.csv: no column "recall_3"'):
        read(files)


def test_where_counts_what_it_leaves_out_and_does_not_judge_it(folder):
    rows = table(region=["North"] * 70 + ["South"] * 30)
    rows.loc[99, "recall_1"] = "a southern code"
    assert excluded(folder.read(rows, where={"region": "north"})) == {("all", "Not selected by `where`"): (30, 9)}
    assert 'no row has "Nort"' in folder.refusal(rows, where={"region": ["North", "Nort"]})


def test_where_can_choose_rows_of_a_join(folder):
    scores = pd.concat([table(version=["new"]), table(version=["old"], score=["0.3"])])[["episode", "version", "score"]]
    found = folder.episodes(table().drop(columns="score"), join=folder.save(scores, "ai.csv"), where={"version": "new"})
    assert found.equals(folder.episodes(table()))


def test_where_holds_for_a_join_whose_regions_reuse_ids(folder):
    north, south = table(region=["North"]), table(120, region=["South"], score=["0.3"])
    join = folder.save(pd.concat([north[1:], south])[["episode", "region", "score"]], "ai.csv")
    cohort = folder.read(pd.concat([north, south]).drop(columns="score"), join=join, where={"region": "North"})
    assert excluded(cohort) == {("all", "Not selected by `where`"): (20, 6)}
    assert unscored(cohort) == (1, 1)


def test_scores_on_two_scales_are_noted(folder):
    rows = table()
    percentages = rows[50:].assign(score=(100 * rows["score"][50:].astype(float)).round())
    cohort = read([folder.save(rows[:50], "a.csv"), folder.save(percentages, "b.csv")])
    assert '"score" reaches "90" in one file and only "0.9" in another' in notes(cohort)


def test_each_score_is_missing_on_its_own(folder):
    rows = table(other=["9", "7", "7", "9", "1", "2", "2", "3", "4", "5"])
    rows.loc[0, "other"] = rows.loc[5, "score"] = ""
    columns = {name: name for name in table(1)} | {"score": {"b": "other", "a": "score"}}
    cohort = folder.read(rows, columns=columns)
    assert cohort.scores == ["b", "a"]
    assert (cohort.episodes["in_pathways"].sum(), cohort.scored.sum(), len(cohort.reads)) == (100, 98, 200)
    assert cohort.episodes[["score:a", "score:b"]].count().tolist() == [99, 99]


def test_a_reader_study_has_reads_alone(folder):
    rows = per_read(table()).drop(columns=["position", "score"])
    rows.loc[4, "recall"] = ""
    cohort = folder.read(rows)
    assert not cohort.double_read
    assert (len(cohort.reads), set(cohort.reads["position"])) == (219, {0})
    assert cohort.info.checks == {"reads_without_decision": 1}
    assert_same(folder.read(rows[::-1]), cohort)
    rows.loc[:30, "recall"] = ""
    assert "accept_exclusions: [missing_read]" in folder.refusal(rows)


def test_development_by_date_by_column_and_by_file(folder):
    rows = table(date=["2018-12-31"] * 40 + ["2019-01-01"] * 60, part=["dev"] * 40 + ["test"] * 60)
    by_date = folder.read(rows, development={"before": "2019-01-01"})
    assert sorted(by_date.split()[0]["episode"]) == rows["episode"][:40].tolist()
    assert_same(folder.read(rows, development={"where": {"part": "dev"}}), by_date)
    earlier = folder.save(rows[:40], "earlier.csv")
    assert_same(folder.read(rows[40:], development={"file": earlier}), by_date)
    assert "40 of its episode ids are in `file` too" in folder.refusal(rows, development={"file": earlier})
    assert "development set has no episodes" in folder.refusal(rows, development={"before": "2010-01-01"})


@pytest.fixture
def scored():
    """Outcomes, scores by episode, side, view and model, and the same with one row for each."""
    in_breast = np.zeros((20, 2), int)
    in_breast[:5, 1] = 1
    scores = (np.random.default_rng(0).random((20, 2, 2, 3)) + 0.4 * in_breast[..., None, None]).round(3)
    episodes = [f"e{number:02d}" for number in range(20)]
    keys = {"episode": episodes, "side": ["L", "R"], "view": ["CC", "MLO"], "model": ["a", "b", "c"]}
    rows = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    outcomes = pd.DataFrame({"episode": episodes, "outcome": in_breast[:, 1]})
    return outcomes, scores, rows.assign(score=scores.ravel(), truth=in_breast.repeat(6))


def images(folder, rows, **columns):
    return {"file": folder.save(rows, "images.csv"), "columns": {"breast_cancer": "truth"} | columns}


def test_images_are_combined_by_view_then_breast_then_model(folder, scored):
    outcomes, scores, rows = scored
    cohort = folder.read(outcomes, images=images(folder, rows, model="model"))
    order = cohort.episodes["episode"].str[1:].astype(int)
    np.testing.assert_allclose(cohort.episodes["score:ai"], scores.mean(axis=2).max(axis=1).mean(axis=1)[order])
    np.testing.assert_allclose(cohort.breasts["score:ai"], scores.mean(axis=(2, 3))[order].ravel())
    assert cohort.breasts.groupby("episode")["cancer"].any().tolist() == cohort.episodes["cancer"].tolist()

    by_column = rows.pivot(index=["episode", "side", "view", "truth"], columns="model", values="score").reset_index()
    assert_same(folder.read(outcomes, images=images(folder, by_column[::-1], score=["c", "a", "b"])), cohort)


def test_a_missing_view_is_averaged_over_but_a_missing_model_is_no_score(folder, scored):
    outcomes, scores, rows = scored
    rows = rows.drop(rows.query("episode == 'e07' and side == 'L' and model == 'b'").index)
    rows.loc[0, "score"] = scores[0, 0, 0, 0] = np.nan
    cohort = folder.read(outcomes, images=images(folder, rows, model="model"))
    score = cohort.episodes.set_index("episode")["score:ai"]
    assert score["e00"] == pytest.approx(np.nanmean(scores[0], axis=1).max(axis=0).mean())
    assert excluded(cohort) == {("pathways", "No AI score"): (1, 0)}
    assert (cohort.info.checks, len(cohort.breasts)) == ({"image_scores_missing": 1}, 38)


def test_models_are_not_quietly_taken_for_views(folder, scored):
    outcomes, _, rows = scored
    assert "Map `model`" in folder.refusal(outcomes, images=images(folder, rows))


def test_a_source_survives_as_params():
    source = Source(
        file=["a.csv"],
        columns={"episode": "id", "score": "s"},
        images={"file": "i.csv", "columns": {"score": ["m", "n"]}, "name": "net"},
        codes={"arbitrated": {"yes": "Y", "no": ""}},
        missing={"s": -1},
        development={"before": "2019-01-01"},
        accept_exclusions="no_score",
    )
    assert Source(**source.as_params()) == source
    assert source.files == ["a.csv", "i.csv"]


def test_with_no_ids_each_cancer_is_known_by_its_file_and_line(folder):
    rows = table(200).drop(columns="episode")
    files = [folder.save(rows[50 * part : 50 * (part + 1)], f"{part}.csv") for part in range(4)]
    episodes = read(files[:2], development={"file": files[2:]}).episodes
    cancers = rows.index[rows["outcome"] != "normal"]
    assert set(episodes["origin"].dropna()) == {f"{row // 50}.csv, line {row % 50 + 2}" for row in cancers}
    assert episodes["origin"].notna().equals(episodes["cancer"])
    assert episodes["origin"].str.match("[23]", na=False).equals(episodes["cancer"] & episodes["development"])
