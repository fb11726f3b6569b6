from itertools import permutations

import numpy as np
import pytest
from builders import fitted_readers, random_readers

from doubleread.config.load import settings_with
from doubleread.pairing.comparison import compare_pairings
from doubleread.pairing.simulate import STRATEGIES, daily_reads
from doubleread.pairing.strategies import Schedule, draw_rosters, sorted_pairs
from doubleread.results.tables import wide
from doubleread.stats.streams import stream

RATES = np.array([[0.9, 0.5, 0.7, 0.6, 0.8, 0.4], [0.01, 0.02, 0.03, 0.04, 0.06, 0.05]])


@pytest.mark.parametrize(
    ("strategy", "pairs"),
    [
        ("similar_tpr", [[5, 1], [3, 2], [4, 0]]),
        ("similar_fpr", [[0, 1], [2, 3], [5, 4]]),
        ("opposite_tpr", [[5, 2], [1, 4], [3, 0]]),
        ("opposite_fpr", [[0, 3], [1, 5], [2, 4]]),
    ],
)
def test_pairs_are_formed_as_in_figure_1(strategy, pairs):
    assert sorted_pairs(strategy, np.array([[3, 1, 4, 0, 5, 2]]), RATES).tolist() == [pairs]


def test_total_strategies_rank_on_tpr_plus_slope_times_fpr():
    rates = random_readers(10, np.random.default_rng(0), correlation=0.8).rates
    total = rates[0] + np.polyfit(rates[1], rates[0], 1)[0] * rates[1]
    assert sorted_pairs("similar_total", np.arange(10)[None], rates).ravel().tolist() == np.argsort(total).tolist()


def test_random_pairing_is_the_mean_over_every_order_of_the_roster():
    model, roster = random_readers(9, np.random.default_rng(0)), [7, 2, 4, 0, 8, 5]
    literal = Schedule.of(np.array(list(permutations(roster))).reshape(-1, 2)).rates(model.either)
    assert Schedule.random(np.array([roster])).rates(model.either) == pytest.approx(literal)


def compared(readers, prevalence=0.05, **pairing):
    model, settings = random_readers(readers, np.random.default_rng(0)), settings_with(pairing=pairing).pairing
    return model, settings, compare_pairings(fitted_readers(None, model, prevalence=prevalence), settings, 0.95, 1)


@pytest.mark.parametrize(("readers", "batches"), [(2, 32), (7, 32), (30, 32), (30, 5)])
def test_the_simulated_year_agrees_with_its_expectation_for_any_number_of_readers(readers, batches):
    table = compared(readers, days=150, exams_per_day=600, batches_per_day=batches)[2]["pairing"]
    value, low, high = (wide(table, column) for column in ("value", "low", "high"))
    assert list(value.index) == list(STRATEGIES)
    for rate in ("tpr", "fpr"):
        assert ((value[rate] - value[f"expected_{rate}"]).abs() < high[rate] - low[rate]).all()
        assert (value[f"expected_{rate}"].drop("single") > value.loc["single", f"expected_{rate}"]).all()


def test_the_closed_form_intervals_equal_a_literal_bootstrap_of_the_examinations():
    model, settings, tables = compared(20, prevalence=0.3, days=6, exams_per_day=1000)
    rng = stream(1, "test", "pairing")
    rosters = draw_rosters(20, 6, 16, rng)
    days = daily_reads(model, 0.3, rosters, 1000, settings.batches_per_day, rng)
    cancer, reads = (np.concatenate(each, axis=-1) for each in zip(*days, strict=True))
    flagged = (1 - (1 - reads[0]) * (1 - reads[1]))[:, cancer]
    similar, random = (flagged[STRATEGIES.index(name)] for name in ("similar_tpr", "random"))
    picks = np.random.default_rng(0).integers(len(similar), size=(6000, len(similar)))
    row = tables["pairing"].query("name == 'similar_tpr' and metric == 'tpr'").iloc[0]
    assert row["value"] == pytest.approx(similar.mean())
    for values, prefix in ((similar, ""), (similar - random, "difference_")):
        literal = np.quantile(values[picks].mean(axis=1), [0.025 / 6, 1 - 0.025 / 6])
        assert row[[f"{prefix}low", f"{prefix}high"]].tolist() == pytest.approx(literal, abs=0.06 * np.ptp(literal))


def test_the_sampled_counts_add_up_and_follow_the_rates():
    tables = compared(20, days=40)[2]
    counts = tables["pairing_counts"].set_index(["class", "name"])
    exams = counts[["concordant_negative", "discordant", "concordant_positive"]].sum(axis=1)
    assert (exams["cancer"] + exams["no_cancer"] == 40 * 4000).all()
    rates = (counts["flagged"] / exams)["no_cancer"]
    assert rates.tolist() == pytest.approx(wide(tables["pairing"])["fpr"][rates.index].tolist(), abs=0.001)
