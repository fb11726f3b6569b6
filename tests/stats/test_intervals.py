import numpy as np
import pytest
from scipy import optimize, stats

from doubleread.stats.bisection import edge
from doubleread.stats.intervals import (
    agresti_coull,
    combined,
    effective_size,
    percentile_interval,
    tango,
    wider,
    wilson,
    z_value,
)
from doubleread.stats.streams import stream


@pytest.mark.parametrize(("events", "trials"), [(0, 20), (7, 31), (49, 49)])
def test_wilson_equals_scipy(events, trials):
    expected = stats.binomtest(events, trials).proportion_ci(0.95, "wilson")
    assert wilson(events / trials, trials, 0.95) == pytest.approx(tuple(expected), abs=1e-12)


def test_wilson_holds_its_proportion_and_stays_between_0_and_1_despite_rounding():
    trials = np.arange(1, 500)
    for proportion, end, limit in ((0, 0, 0), (-1e-9, 0, 0), (1, 1, 1), (1 + 1e-9, 1, 1)):
        limits = wilson(proportion, trials, 0.95)
        assert limits[end] == pytest.approx(limit, abs=1e-15)
        assert ((limits[0] >= 0) & (limits[0] <= limit) & (limit <= limits[1]) & (limits[1] <= 1)).all()
        assert (limits[1 - end] == wilson(limit, trials, 0.95)[1 - end]).all()


def test_wilson_knows_nothing_without_trials():
    assert wilson(0.3, 0, 0.95) == pytest.approx((0, 1))


def test_agresti_coull_adds_nine_trials_and_half_as_many_events_when_z_is_3():
    half = 3 * np.sqrt(0.3 * 0.7 / 25)
    assert agresti_coull(3, 16, 2 * stats.norm.cdf(3) - 1) == pytest.approx((0.3, 0.3 - half, 0.3 + half))


def test_agresti_coull_stays_between_0_and_1():
    _, low, high = agresti_coull([0, 16], 16, 0.95)
    assert (low[0], high[1]) == (0, 1)


@pytest.mark.parametrize(("weights", "size"), [([7, 7, 7], 3), ([1, 1, 4], 2), ([0.001, 0.003], 1.6), ([], 0)])
def test_the_effective_size_is_kish_s(weights, size):
    assert effective_size(np.array(weights, dtype=float)) == pytest.approx(size)


def test_bonferroni_divides_the_tail():
    assert z_value(0.95, 6) == pytest.approx(stats.norm.isf(0.025 / 6))


@pytest.mark.parametrize(("gained", "lost", "pairs"), [(12, 5, 100), (1, 7, 21), (3, 0, 49), (0, 30, 31)])
def test_tango_limits_are_where_a_numerically_fitted_score_test_rejects(gained, lost, pairs):
    low, high = tango(gained / pairs, lost / pairs, pairs, 0.95)
    assert low < (gained - lost) / pairs < high
    for delta in (low, high):

        def misfit(q, delta=delta):
            return -stats.multinomial.logpmf(
                [gained, lost, pairs - gained - lost], pairs, [q + delta, q, 1 - 2 * q - delta]
            )

        bounds = max(0, -delta) + 1e-12, (1 - delta) / 2 - 1e-12
        q = optimize.minimize_scalar(misfit, bounds=bounds, method="bounded", options={"xatol": 1e-12}).x
        score = (gained - lost - pairs * delta) / np.sqrt(pairs * (2 * q + delta * (1 - delta)))
        assert abs(score) == pytest.approx(1.959964, abs=1e-4)


def test_with_49_cancers_and_none_discordant_a_loss_of_seven_points_stays_possible():
    assert tango(0, 0, 49, 0.95) == pytest.approx((-0.0727, 0.0727), abs=1e-4)


def test_tango_stays_between_minus_1_and_1_when_every_pair_is_discordant():
    # With no concordant pair the difference is 2p - 1 for a binomial p, and the score interval is Wilson's.
    for gained in (0, 0.3, 1):
        expected = 2 * np.array(wilson(gained, 10, 0.95)) - 1
        assert tango(gained, 1 - gained, 10, 0.95) == pytest.approx(expected, abs=1e-9)


def test_percentile_interval_skips_undefined_replicates():
    assert percentile_interval(np.append(np.arange(1001.0), [np.nan, np.inf]), 0.5) == (250, 750)
    assert np.isnan(percentile_interval(np.full(5, np.nan), 0.95)).all()


@pytest.mark.parametrize("count", [1, 2, 39, 40, 42, 400, 999])
def test_percentile_interval_rounds_outward_to_a_replicate(count):
    replicates = np.random.default_rng(count).standard_normal(count)
    expected = np.quantile(replicates, 0.025, method="lower"), np.quantile(replicates, 0.975, method="higher")
    assert percentile_interval(replicates, 0.95) == expected


@pytest.mark.parametrize(
    ("one", "other", "both"), [((1, 3), (2, 4), (1, 4)), ((1, 4), (2, 3), (1, 4)), ((np.nan, np.nan), (2, 3), (2, 3))]
)
def test_the_wider_interval_holds_both(one, other, both):
    assert wider(one, other) == wider(other, one) == both


def test_independent_errors_add_in_squares_on_each_side():
    assert combined(10, np.array([3, 2]), np.array([4, 3]), np.array([0, 6])) == (5, 17)


def test_the_edge_is_found_from_either_side_and_the_condition_holds_there():
    for outside in (-3, 3):
        found = edge(lambda x: x * x <= 2, 0, outside)
        assert found == pytest.approx(np.sign(outside) * np.sqrt(2), abs=1e-12)
        assert found * found <= 2


def test_streams_depend_on_the_seed_and_on_each_name():
    keys = [(1, "a", "b"), (2, "a", "b"), (1, "b", "a"), (1, "ab"), (1, "a", "b")]
    assert len({stream(*key).random() for key in keys}) == 4
