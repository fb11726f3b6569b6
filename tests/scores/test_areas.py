"""Areas and their intervals, against sums over every pair and a bootstrap that copies rows."""

import numpy as np
import pandas as pd
import pytest
from builders import screening, two_scores
from hypothesis import given, settings
from hypothesis import strategies as st

from doubleread.results.tables import metric_table
from doubleread.scores.areas import EPISODE_CONTRASTS, Contrast, area_rows
from doubleread.stats.roc import Ranking, auc_score_interval, rank_bins, roc_curve, thinned

ROWS = st.lists(st.tuples(st.integers(0, 6), st.sampled_from("pnx"), st.floats(0.1, 5)), max_size=25)


def literal_auc(score, positive, negative, weight):
    wins = np.sign(score[positive][:, None] - score[negative]) / 2 + 0.5
    return np.average(wins, weights=np.outer(weight[positive], weight[negative]))


def literal_precision(score, positive, negative, weight):
    flagged = [weight * (score >= own) for own in score[positive]]
    return np.average([each @ positive / (each @ (positive | negative)) for each in flagged], weights=weight[positive])


def areas(episodes, scores=("ai",), contrasts=EPISODE_CONTRASTS, replicates=200):
    rows = area_rows(episodes, list(scores), contrasts, replicates, 0.95, np.random.default_rng(0))
    return metric_table(rows).set_index(["name", "metric"])


@settings(deadline=None, derandomize=True)
@given(ROWS)
def test_areas_and_curve_equal_their_definitions_with_ties_and_weights(rows):
    score, kind, weight = map(np.array, zip(*rows, (3, "p", 1.0), (2, "n", 1.0), strict=True))
    given = score.astype(float), kind == "p", kind == "n"
    ranking, auc = Ranking.of(*given), literal_auc(*given, weight)
    assert ranking.auc(weight[:, None]) == pytest.approx(auc)
    assert ranking.average_precision(weight[:, None]) == pytest.approx(literal_precision(*given, weight))
    fpr, tpr = roc_curve(rank_bins(*given[:2]), weight * given[1], weight * given[2])
    assert np.trapezoid(tpr, fpr) == pytest.approx(auc)


def test_counting_first_changes_no_area_of_either_score():
    rng = np.random.default_rng(1)
    episodes = screening(700, rng, prevalence=0.1).episodes
    episodes["score:coarse"] = (episodes["score:ai"] + rng.normal(size=len(episodes))).round()
    episodes["weight"] = rng.choice([1.0, 2.5], len(episodes))
    table = areas(episodes, ["ai", "coarse"])
    assert set(table.loc["ai"].index) == set(EPISODE_CONTRASTS) - {
        "auc_next_round",
        "auc_screen_detected_vs_no_abnormality",
    }
    for (name, metric), row in table.iterrows():
        contrast, cancer, outcome = EPISODE_CONTRASTS[metric], episodes["cancer"], episodes["outcome"]
        positive = (outcome == contrast.cancers if contrast.cancers else cancer).to_numpy()
        negative = (outcome == contrast.others if contrast.others else ~cancer).to_numpy()
        literal = literal_precision if contrast.precision else literal_auc
        expected = literal(episodes[f"score:{name}"].to_numpy(), positive, negative, episodes["weight"].to_numpy())
        assert row["value"] == pytest.approx(expected)
    change = table.loc["coarse", "value"] - table.loc["ai", "value"]
    assert table.loc["coarse", "difference"].to_numpy() == pytest.approx(change.to_numpy())
    assert table.loc["ai", "difference"].isna().all()


def test_intervals_resample_whole_clients_and_pair_the_scores():
    rng, clients = np.random.default_rng(2), 300
    cancer = np.arange(clients) < 90
    first = rng.normal(size=clients) + 1.2 * cancer
    second = first + 0.8 * rng.normal(size=clients)
    women = pd.DataFrame({"cancer": cancer, "weight": 1.0, "score:ai": first, "score:other": second})
    # Four copies of each woman's episode tell no more than one.
    episodes = women.loc[women.index.repeat(4)].reset_index(names="client")
    table = areas(episodes, ["ai", "other"], {"auc": Contrast()}, 2000)

    draws = rng.integers(clients, size=(1500, clients))
    literal = np.array(
        [
            [literal_auc(s[rows], cancer[rows], ~cancer[rows], np.ones(clients)) for rows in draws]
            for s in (first, second)
        ]
    )
    limits = table.loc[("ai", "auc"), ["low", "high"]].to_numpy()
    assert limits == pytest.approx(np.quantile(literal[0], [0.025, 0.975]), abs=0.006)
    limits = table.loc[("other", "auc"), ["difference_low", "difference_high"]].to_numpy()
    assert limits == pytest.approx(np.quantile(literal[1] - literal[0], [0.025, 0.975]), abs=0.006)


def test_five_perfectly_ranked_cancers_prove_little():
    score = np.arange(500.0)
    episodes = pd.DataFrame({"cancer": score >= 495, "weight": 1.0, "score:ai": score, "score:twin": 2 * score})
    table = areas(episodes, ["ai", "twin"], {"auc": Contrast(), "pr_auc": Contrast(precision=True)})
    assert table["value"].to_numpy() == pytest.approx(1)
    assert (table["low"] < 0.85).all()
    assert (table.loc["twin", "difference_low"] < -0.15).all()


@pytest.mark.parametrize(("cancers", "correlation"), [(15, 0.5), (15, 0.99), (200, 0.999)])
def test_a_paired_interval_covers_and_is_no_wider_than_the_scores_call_for(cancers, correlation):
    rng, found = np.random.default_rng(5), []
    for _ in range(80):
        episodes, truth = two_scores(cancers, correlation, rng)
        found.append(areas(episodes, ["ai", "other"], {"auc": Contrast()}).loc["other"].filter(like="difference"))
    change, low, high = pd.concat(found).to_numpy().T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert cancers < 100 or np.mean(high - low) < 1.5 * 3.92 * change.std()


def test_the_score_interval_covers_with_ten_cancers():
    rng, cancer, truth = np.random.default_rng(3), np.arange(210) < 10, 0.9615  # the AUC of a shift of 2.5
    aucs = [literal_auc(rng.normal(size=210) + 2.5 * cancer, cancer, ~cancer, np.ones(210)) for _ in range(400)]
    limits = np.array([auc_score_interval(auc, 10, 200, 0.95) for auc in aucs])
    assert np.mean((limits[:, 0] <= truth) & (truth <= limits[:, 1])) >= 0.93


def test_a_thinned_curve_keeps_its_ends_and_its_area():
    rng = np.random.default_rng(4)
    cancer = rng.random(50_000) < 0.1
    score = np.maximum(rng.normal(size=len(cancer)) + 2 * cancer, 0)  # half of the scores tie at the floor
    fpr, tpr = roc_curve(rank_bins(score, cancer), 1.0 * cancer, 1.0 * ~cancer)
    kept = thinned(fpr, tpr, 300)
    assert len(kept) <= 310 < len(fpr)
    assert (fpr[kept[[0, -1]]].tolist(), tpr[kept[[0, -1]]].tolist()) == ([0, 1], [0, 1])
    assert np.trapezoid(tpr[kept], fpr[kept]) == pytest.approx(np.trapezoid(tpr, fpr), abs=1e-4)
