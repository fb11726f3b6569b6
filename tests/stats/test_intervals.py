import numpy as np
import pytest
from scipy import optimize, stats

from doubleread.stats.intervals import agresti_coull, percentile_interval, tango, wilson, z_value
from doubleread.stats.streams import stream
from doubleread.stats.verdicts import standing, verdict


@pytest.mark.parametrize(("events", "trials"), [(0, 20), (7, 31), (49, 49)])
def test_wilson_equals_scipy(events, trials):
    expected = stats.binomtest(events, trials).proportion_ci(0.95, "wilson")
    assert wilson(events / trials, trials, 0.95) == pytest.approx(tuple(expected), abs=1e-12)


def test_agresti_coull_adds_two_successes_and_two_failures_when_z_is_2():
    centre, low, high = agresti_coull(3, 16, 2 * stats.norm.cdf(2) - 1)
    assert (centre, high - low) == pytest.approx((5 / 20, 4 * np.sqrt(0.25 * 0.75 / 20)))


def test_bonferroni_divides_the_tail():
    assert z_value(0.95, 6) == pytest.approx(stats.norm.isf(0.025 / 6))


@pytest.mark.parametrize(("gained", "lost", "pairs"), [(12, 5, 100), (1, 7, 21), (3, 0, 49)])
def test_tango_limits_are_where_a_numerically_fitted_score_test_rejects(gained, lost, pairs):
    for delta in tango(gained / pairs, lost / pairs, pairs, 0.95):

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


def test_percentile_interval_skips_undefined_replicates():
    assert percentile_interval(np.append(np.arange(1001.0), np.nan), 0.5) == (250, 750)


@pytest.mark.parametrize(
    ("found", "spared", "expected"),
    [
        ((0.01, 0.03), (-0.01, 0.01), "better"),
        ((-0.01, 0.01), (-0.01, 0.01), "non-inferior"),
        ((-0.015, -0.005), (0.01, 0.02), "trade-off within the margins"),
        ((-0.05, -0.01), (0.01, 0.02), "trade-off"),
        ((-0.05, -0.01), (-0.01, 0.01), "worse"),
        ((-0.07, 0.07), (0.01, 0.02), "too little data to tell"),
    ],
)
def test_verdicts(found, spared, expected):
    assert verdict(standing(*found, 0.02), standing(*spared, 0.02)) == expected


def test_streams_depend_on_the_seed_and_on_each_name():
    keys = [(1, "a", "b"), (2, "a", "b"), (1, "b", "a"), (1, "ab"), (1, "a", "b")]
    assert len({stream(*key).random() for key in keys}) == 4
