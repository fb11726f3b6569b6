import numpy as np
import pytest
from scipy import integrate, optimize
from scipy.stats import norm

from doubleread.stats.simultaneous import joint_level


def dunnett(count, correlation, level):
    """For equally correlated estimates, by integrating over the factor that they share."""

    def all_below(critical):
        def given(shared):
            return norm.cdf((critical - np.sqrt(correlation) * shared) / np.sqrt(1 - correlation)) ** count

        return integrate.fixed_quad(lambda shared: norm.pdf(shared) * given(shared), -8, 8, n=200)[0]

    return optimize.brentq(lambda critical: all_below(critical) - (1 + level) / 2, 0, 6)


def critical(draws, level):
    return norm.ppf((1 + joint_level(draws, level)) / 2)


@pytest.mark.parametrize(
    ("count", "correlation", "level"), [(8, 0, 0.95), (5, 0.5, 0.95), (20, 0.9, 0.95), (6, 0.7, 0.8)]
)
def test_it_matches_dunnett_s_integral_whatever_the_units(count, correlation, level):
    shared, own = np.split(np.random.default_rng(1).standard_normal((20_000, count + 1)), [1], axis=1)
    draws = (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own + 5) * np.logspace(-3, 3, count)
    assert critical(draws, level) == pytest.approx(dunnett(count, correlation, level), abs=0.04)


@pytest.mark.parametrize("copies", [1, 7])
def test_copies_of_one_estimate_need_no_correction(copies):
    draws = np.random.default_rng(1).standard_normal((500, 1)).repeat(copies, axis=1)
    assert critical(draws, 0.95) == pytest.approx(1.96, abs=0.04)
    assert joint_level(draws, 0.95) >= 0.95


def test_estimates_that_never_vary_count_as_independent():
    draws = np.zeros((500, 6))
    draws[0, 0] = np.nan
    assert critical(draws, 0.95) == pytest.approx(dunnett(6, 0, 0.95), abs=0.04)
